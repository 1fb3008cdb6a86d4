//! A graph's `tests`, as policy tests. Each compares the whole response.

use spine_core::json::{Json, Kind};

use super::WORKFLOW;
use crate::gorules::facts::Facts;
use crate::gorules::plan::RESULT;
use crate::yaml;

/// A number with this many digits may have been through a float.
const FLOAT_DIGITS: usize = 15;

/// `now` is what ZEN's clock would show.
pub fn cases(tests: &[(Json<'_>, Json<'_>)], facts: &Facts, response: &str, now: &str) -> String {
    let mut text = format!("workflow: ../{WORKFLOW}\n");
    if tests.iter().any(|(_, expected)| has_long_number(*expected)) {
        text += "# Some of the expected numbers were rounded to floats.\ntolerance: 1e-9\n";
    }
    text += "cases:\n";
    for (index, (request, expected)) in tests.iter().enumerate() {
        let mut input: Vec<_> = request.members().map(|(key, value)| member(&key.string(), value, 6)).collect();
        let absent = facts.shapes().iter().filter(|(name, shape)| !shape.is_required() && request.get(name).is_none());
        input.extend(absent.map(|(name, _)| format!("      {}: null\n", yaml::text(name))));
        input.extend(facts.clock.iter().map(|name| format!("      {name}: {}\n", yaml::quoted(now))));
        let input = if input.is_empty() { " {}\n".to_owned() } else { format!("\n{}", input.concat()) };
        text += &format!("  - name: test {}\n    input:{input}", index + 1);
        text += &format!("    expect:\n      {response}:\n{}", member(RESULT, *expected, 8));
    }
    text
}

/// An object has a line for each key.
fn member(key: &str, value: Json<'_>, indent: usize) -> String {
    let key = format!("{:indent$}{}:", "", yaml::text(key));
    let members: String = value.members().map(|(key, value)| member(&key.string(), value, indent + 2)).collect();
    if members.is_empty() { format!("{key} {}\n", inline(value)) } else { format!("{key}\n{members}") }
}

fn inline(value: Json<'_>) -> String {
    match value.kind() {
        Kind::String => yaml::quoted(&value.string()),
        Kind::Array => yaml::list(value.items().map(inline)),
        Kind::Object => {
            let members: Vec<_> = value.members().map(|(key, value)| (key.string(), inline(value))).collect();
            yaml::map(members.iter().map(|(key, value)| (&**key, value.clone())))
        }
        Kind::Null | Kind::Boolean | Kind::Number => value.source().to_owned(),
    }
}

fn has_long_number(value: Json<'_>) -> bool {
    let is_long =
        || value.source().contains('.') && value.source().bytes().filter(u8::is_ascii_digit).count() >= FLOAT_DIGITS;
    (value.kind() == Kind::Number && is_long())
        || value.items().chain(value.members().map(|(_, value)| value)).any(has_long_number)
}
