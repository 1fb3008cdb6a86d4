//! The members of a JSON body. Each stays as text until it is read, so no digit is lost.

use spine_core::json::{self, Kind};
use spine_core::{error, read, text};
use spine_runtime::FromJson;

use crate::problem::{Problem, Result};

const LONGEST_NAME: usize = 200;
pub const LONGEST_PROSE: usize = 2000;

pub struct Fields(Vec<(String, String)>);

impl Fields {
    /// No body at all is an object with no members.
    pub(super) fn read(body: &[u8], known: &[&str]) -> Result<Self> {
        let malformed = |error| {
            let mut problem = Problem::rejected("", &error);
            (problem.status, problem.code) = (400, "malformed");
            problem
        };
        let not_utf8 = |offset: usize| {
            let why = format!("byte {} cannot be read: send UTF-8 with no byte order mark", offset + 1);
            malformed(error::rejected(vec![error::fault("", why)]))
        };
        let text = match str::from_utf8(body) {
            Ok("") => "{}",
            Ok(text) if text.starts_with('\u{FEFF}') => return Err(not_utf8(0)),
            Ok(text) => text,
            Err(why) => return Err(not_utf8(why.valid_up_to())),
        };
        let tape = json::parse(text).map_err(|why| malformed(read::malformed(text, &why)))?;
        let root = tape.root();
        if root.kind() != Kind::Object {
            return Err(Problem::invalid("", format!("expected an object, found {}", root.describe())));
        }
        if let Some(&offset) = tape.duplicates().first() {
            return Err(Problem::invalid(&root.pointer_to(offset), "this key appears twice in its object"));
        }
        let member = |(key, value): (json::Json<'_>, json::Json<'_>)| match key.string() {
            key if known.contains(&&*key) => Ok((key.into_owned(), value.source().to_owned())),
            key => {
                let why = format!("unknown key: {}", text::suggest(&key, known.iter().copied()));
                Err(Problem::invalid(&json::pointer_step(&key), why))
            }
        };
        root.members().map(member).collect::<Result<_>>().map(Self)
    }

    /// The JSON of a member, unless it is absent or null.
    pub fn raw(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(known, json)| known == key && json != "null").map(|(_, json)| json.as_str())
    }

    pub fn optional<T: FromJson>(&self, key: &str) -> Result<Option<T>> {
        let read =
            |json| spine_runtime::from_json(json).map_err(|why| Problem::rejected(&json::pointer_step(key), &why));
        self.raw(key).map(read).transpose()
    }

    pub fn required<T: FromJson>(&self, key: &str) -> Result<T> {
        self.optional(key)?.ok_or_else(|| Problem::invalid(&json::pointer_step(key), format!("`{key}` is required")))
    }

    pub fn name(&self, key: &str) -> Result<String> {
        let name: String = self.required(key)?;
        check_name(&json::pointer_step(key), &name).map(|()| name)
    }

    /// An optional remark, with any control character spelt out.
    pub fn remark(&self, key: &str) -> Result<Option<String>> {
        match self.optional::<String>(key)? {
            Some(remark) if remark.chars().count() > LONGEST_PROSE => {
                Err(Problem::invalid(&json::pointer_step(key), format!("give at most {LONGEST_PROSE} characters")))
            }
            remark => Ok(remark.map(|remark| text::printable(remark.trim()).into_owned()).filter(|it| !it.is_empty())),
        }
    }
}

/// A name is a short line of text that is safe to store and to show.
pub fn check_name(pointer: &str, name: &str) -> Result<()> {
    if name.trim().is_empty() || name.chars().count() > LONGEST_NAME || name.chars().any(text::is_control) {
        let why = format!("give 1 to {LONGEST_NAME} characters, with no control characters");
        return Err(Problem::invalid(pointer, why));
    }
    Ok(())
}
