//! Finding what `--by` or `--weight` names: a fact, or else a column of the rows that no policy reads.

use spine_core::json::{self, Json, Kind};
use spine_core::policy::Policy;
use spine_core::shape::Form;
use spine_core::text::{self, clip};

use crate::backtest::counted::is_number;
use crate::rows::{Column, Converter, Declared, Facts, Rows};
use crate::{Given, Refusal};

/// What there is to name.
pub struct Known<'a> {
    /// The new version first.
    pub versions: &'a [&'a Policy],
    pub given: Given,
    /// The rows, with how each version reads them.
    pub rows: Option<(&'a Rows, [&'a Converter; 2])>,
    /// The first case of a JSON file, which shows the keys that the file has. It is broken only if all are.
    pub first: Option<&'a str>,
}

pub struct Field {
    /// As in `--by order.zone`.
    argument: String,
    source: Source,
    /// Whether a string in it stands for a number.
    pub is_number: bool,
}

/// A key, and the JSON that a schema puts there if it is absent.
type Step = (String, Option<String>);

enum Source {
    Path {
        steps: Vec<Step>,
        /// Whether only the old version declares it, so that only its reading of a CSV row has it.
        is_old: bool,
    },
    Column(Column),
}

impl Known<'_> {
    /// A fact's path comes first, then the file's own column, and then a table's name for a fact.
    pub(super) fn field(&self, flag: &str, name: &str, needs_number: bool) -> Result<Field, Refusal> {
        let argument = format!("{flag} {}", clip(name));
        let name = name.strip_prefix("input.").filter(|_| self.given == Given::Cases).unwrap_or(name);
        let facts: Vec<Facts> = self.versions.iter().map(|policy| Facts::of(policy, Given::Facts)).collect();
        let by_path = facts.iter().find_map(|facts| facts.declared_at(name));
        if by_path.is_none()
            && let Some(source) = self.undeclared(name, needs_number)
        {
            return Ok(Field { argument, source, is_number: false });
        }
        let Some(Declared { steps, shape }) =
            by_path.or_else(|| facts.iter().find_map(|facts| facts.declared_as(name)))
        else {
            return Err(Refusal::Invalid(format!("`{argument}` {}", self.unknown(name, &facts))));
        };
        let is_number = match shape.as_scalar() {
            Some((scalar, _)) if needs_number && !is_number(scalar) => {
                return Err(Refusal::Invalid(format!("`{argument}` must name a number, and that fact is not one")));
            }
            Some((scalar, _)) => is_number(scalar),
            None if matches!(shape.inner(), Form::Opaque) => false,
            None => {
                let singles = self.singles(&facts);
                let inside = singles.iter().map(String::as_str).filter(|path| path.starts_with(&format!("{name}.")));
                let help = match inside.clone().next() {
                    Some(_) => text::suggest("", inside),
                    None => "name a fact that each case has once".to_owned(),
                };
                return Err(Refusal::Invalid(format!(
                    "`{argument}` names a list or an object, not a single value: {help}"
                )));
            }
        };
        let path: Vec<&str> = steps.iter().map(|(key, _)| key.as_str()).collect();
        let is_old = facts[0].declared_at(&path.join(".")).is_none();
        Ok(Field { argument, source: self.path(steps, is_old), is_number })
    }

    fn path(&self, mut steps: Vec<Step>, is_old: bool) -> Source {
        if self.given == Given::Cases {
            steps.insert(0, ("input".to_owned(), None));
        }
        Source::Path { steps, is_old }
    }

    fn undeclared(&self, name: &str, needs_number: bool) -> Option<Source> {
        if let Some(column) = self.rows.and_then(|(rows, readers)| rows.spare_column(name, readers, needs_number)) {
            return Some(Source::Column(column));
        }
        let path = self.keys_of_first().into_iter().find(|path| path.join(".") == name)?;
        Some(self.path(path.into_iter().map(|key| (key, None)).collect(), false))
    }

    /// The path of each single value in the first case.
    fn keys_of_first(&self) -> Vec<Vec<String>> {
        let Some(tape) = self.first.and_then(|first| json::parse(first).ok()) else { return Vec::new() };
        let facts = if self.given == Given::Cases { tape.root().get("input") } else { Some(tape.root()) };
        let mut paths = Vec::new();
        facts.into_iter().for_each(|facts| gather_paths(facts, &[], &mut paths));
        paths
    }

    /// The names of everything that could serve.
    fn singles(&self, facts: &[Facts]) -> Vec<String> {
        let mut names: Vec<String> = facts.iter().flat_map(Facts::single_paths).collect();
        names.extend(self.rows.iter().flat_map(|(rows, readers)| rows.spare_names(*readers)));
        names.extend(self.keys_of_first().iter().map(|path| path.join(".")));
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        names
    }

    fn unknown(&self, name: &str, facts: &[Facts]) -> String {
        if self.first.is_some_and(|first| json::parse(first).is_err()) {
            return "is no fact of the policy, and no case can be read as JSON to find it in: \
                leave the flag out to see what is wrong with them"
                .to_owned();
        }
        let elsewhere = match (self.first, self.rows) {
            (Some(_), _) => ", and no key of the first case",
            (None, Some(_)) => ", and no other column of the file",
            (None, None) => "",
        };
        let singles = self.singles(facts);
        let last_steps = singles.iter().filter_map(|path| Some(path.rsplit_once('.')?.1));
        let by_last_step = text::nearest(name, last_steps)
            .and_then(|step| singles.iter().find(|path| path.ends_with(&format!(".{step}"))));
        let names = singles.iter().map(String::as_str);
        let help = match (text::nearest(name, names.clone()), by_last_step) {
            (None, Some(path)) => format!("did you mean `{path}`?"),
            _ => text::suggest(name, names),
        };
        format!("names no single fact of the policy{elsewhere}: {help}")
    }
}

fn gather_paths(object: Json<'_>, parent: &[String], paths: &mut Vec<Vec<String>>) {
    for (key, value) in object.members() {
        let path = [parent, &[key.string().into_owned()]].concat();
        match value.kind() {
            Kind::Object => gather_paths(value, &path, paths),
            Kind::Array => {}
            _ => paths.push(path),
        }
    }
}

impl Field {
    /// `take` is given the value, unless it is absent or null. Its error is the rest of a sentence about the field.
    pub fn read<T>(
        &self,
        [old, new]: [&[u8]; 2],
        row: &[u8],
        take: impl FnOnce(Option<Json<'_>>) -> Result<T, String>,
    ) -> Result<T, String> {
        let taken = match &self.source {
            Source::Path { steps, is_old } => {
                let case = if new.is_empty() || *is_old && !old.is_empty() { old } else { new };
                let tape = str::from_utf8(case).ok().and_then(|case| json::parse(case).ok());
                follow(tape.as_ref().map(json::Tape::root), steps, take)
            }
            Source::Column(column) => match column.json(row) {
                Ok(cell) => within(cell.as_deref(), &[], take),
                Err(why) => Err(format!("cannot be read: {why}")),
            },
        };
        taken.map_err(|why| format!("`{}` {why}", self.argument))
    }
}

fn follow<T>(mut value: Option<Json<'_>>, steps: &[Step], take: impl FnOnce(Option<Json<'_>>) -> T) -> T {
    for (at, (key, default)) in steps.iter().enumerate() {
        let Some(object) = value.filter(|value| value.kind() == Kind::Object) else { return take(None) };
        value = object.get(key);
        if value.is_none() {
            return within(default.as_deref(), &steps[at + 1..], take);
        }
    }
    take(value.filter(|value| !value.is_null()))
}

/// Follows the steps in a text of JSON that has its defaults already.
fn within<T>(text: Option<&str>, steps: &[Step], take: impl FnOnce(Option<Json<'_>>) -> T) -> T {
    let tape = text.and_then(|text| json::parse(text).ok());
    let value = tape.as_ref().and_then(|tape| steps.iter().try_fold(tape.root(), |value, (key, _)| value.get(key)));
    take(value.filter(|value| !value.is_null()))
}
