//! One JSON object on a line: reading it strictly, and signing it.

use spine_core::json::{self, Json, ObjectWriter, Tape};
use spine_core::{limits, text};

use crate::{FORMAT, PublicKey, SigningKey};

/// A line wraps a record, which wraps values that may each be as deep as the limit allows.
const DEPTH: usize = limits::DEPTH + 10;

pub fn parse(text: &str) -> Result<Tape<'_>, String> {
    let tape = json::parse_to_depth(text, DEPTH).map_err(|error| format!("it is not JSON: {}", error.message))?;
    match tape.duplicates().first() {
        Some(&offset) => Err(format!("the key at `{}` appears twice", text::clip(&tape.root().pointer_to(offset)))),
        None => Ok(tape),
    }
}

/// Exactly these members. Any other would be unsigned text in a file that is called verified.
pub fn members<'a, const N: usize>(object: Json<'a>, keys: [&str; N]) -> Result<[Json<'a>; N], String> {
    if let Some((key, _)) = object.members().find(|(key, _)| !keys.contains(&&*key.string())) {
        return Err(format!("`{}` does not belong in it", text::clip(&key.string())));
    }
    let mut values = [object; N];
    for (value, key) in values.iter_mut().zip(keys) {
        *value = object.get(key).ok_or_else(|| format!("`{key}` is missing"))?;
    }
    Ok(values)
}

pub fn string(value: Json<'_>) -> Result<String, String> {
    value.as_str().map(Into::into).ok_or_else(|| format!("expected a string, found {}", value.describe()))
}

/// It is small enough to add to without overflow.
pub fn count(value: Json<'_>) -> Result<u64, String> {
    let count = value.source().parse::<i64>().ok().and_then(|count| u64::try_from(count).ok());
    count.ok_or_else(|| format!("expected a whole number, found {}", value.describe()))
}

/// The kind is signed too, so that no statement can pass for one of another kind.
fn message(kind: &str, canonical: &str) -> String {
    format!("{FORMAT} {kind}\n{canonical}")
}

/// `{KIND: statement, "key", "signature"}`. The statement is canonical JSON.
pub fn sign(kind: &str, statement: &str, key: &SigningKey) -> String {
    json::written(|out| {
        let mut line = ObjectWriter::new(out);
        line.raw(kind, statement);
        line.string("key", &key.public().to_string());
        line.string("signature", &key.sign(&message(kind, statement)));
        line.end();
    })
}

#[derive(PartialEq, Eq)]
pub enum Signed {
    Truly,
    Falsely,
    ByAnother(String),
}

/// The statement on a line that [`sign`] wrote, and who stands behind it.
pub fn open<'a>(kind: &str, line: Json<'a>, keys: &[PublicKey]) -> Result<(Json<'a>, Signed), String> {
    let [statement, named, signature] = members(line, [kind, "key", "signature"])?;
    let (named, signature) = (string(named)?, string(signature)?);
    let signed = match keys.iter().find(|key| key.to_string() == named) {
        Some(key) if key.has_signed(&message(kind, &statement.canonical()), &signature) => Signed::Truly,
        Some(_) => Signed::Falsely,
        None => Signed::ByAnother(text::clip(&named).into_owned()),
    };
    Ok((statement, signed))
}
