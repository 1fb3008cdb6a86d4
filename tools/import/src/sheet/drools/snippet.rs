//! The few forms of Drools' code that a table can hold: comparisons of a field, and setters.

use spine_core::{number, text};

use crate::sheet::constant::Constant;
use crate::sheet::words::unquoted;

/// Those of two characters come first.
const SIGNS: [&str; 6] = ["==", "!=", "<=", ">=", "<", ">"];

pub struct Comparison {
    /// A path, from the name of the pattern's object.
    pub field: String,
    /// As FEEL spells it.
    pub sign: &'static str,
    pub operand: Operand,
}

pub enum Operand {
    Constant(Constant),
    /// A global, or a field with no object before it.
    Name(String),
}

/// What a pattern such as `$trip: Trip` or `Trip()` calls its object.
pub fn object(pattern: &str) -> Result<String, String> {
    let (binding, ty) = pattern.split_once(':').map_or((None, pattern), |(name, ty)| (Some(name.trim()), ty));
    let ty = ty.trim().trim_start_matches('/').trim_end_matches("()");
    let name = binding.map_or_else(|| uncapitalised(ty), |name| name.trim_start_matches('$').to_owned());
    if is_path(ty) && is_path(&name) && !name.contains('.') { Ok(name) } else { Err(untranslatable(pattern)) }
}

/// The code that Drools makes of a column's snippet and one cell.
fn filled(snippet: &str, cell: &str) -> String {
    if snippet.contains("$param") {
        return snippet.replace("$param", cell);
    }
    let parts: Vec<&str> = cell.split(',').map(str::trim).take(9).collect();
    let numbered = parts.iter().enumerate();
    numbered.fold(snippet.to_owned(), |code, (at, part)| code.replace(&format!("${}", at + 1), part))
}

pub fn comparisons(object: &str, snippet: &str, cell: &str) -> Result<Vec<Comparison>, String> {
    // Drools puts the cell in quotes, and converts it to the type of the field.
    let value = || constant(cell).map_or_else(|| spine_core::json::quoted(cell), |value| value.to_feel());
    let code = match snippet {
        _ if is_path(snippet) => format!("{snippet} == {}", value()),
        _ if SIGNS.iter().any(|sign| snippet.ends_with(sign)) => format!("{snippet} {}", value()),
        _ => filled(snippet, cell),
    };
    let parts = outside_quotes(&code, &[",", "&&"]).into_iter();
    parts.map(|part| comparison(object, part)).collect::<Option<_>>().ok_or_else(|| untranslatable(&code))
}

fn comparison(object: &str, code: &str) -> Option<Comparison> {
    let (field, rest) = code.split_at(code.find(['=', '!', '<', '>'])?);
    let sign = SIGNS.into_iter().find(|sign| rest.starts_with(sign))?;
    let (field, written) = (field.trim(), rest[sign.len()..].trim());
    let field = field.strip_prefix(&format!("${object}.")).unwrap_or(field);
    let operand = match constant(written) {
        // Text with an order may be a number or a date in quotes.
        Some(Constant::Text(text)) if sign.starts_with(['<', '>']) => {
            Operand::Constant(Constant::Number(number::parse(&text).ok()?))
        }
        Some(value) => Operand::Constant(value),
        None if is_path(written) && !written.contains('.') => Operand::Name(written.to_owned()),
        None => return None,
    };
    let sign = if sign == "==" { "=" } else { sign };
    is_path(field).then(|| Comparison { field: format!("{object}.{field}"), sign, operand })
}

/// The path and the value of each field that the action sets. `object` stands above the snippet.
pub fn settings(object: Option<&str>, snippet: &str, cell: &str) -> Result<Vec<(String, Constant)>, String> {
    let code = filled(snippet, cell);
    let modified = code.strip_prefix("modify").and_then(|rest| {
        let (object, block) = rest.trim_start().strip_prefix('(')?.split_once(')')?;
        Some((object, block.trim().trim_end_matches(';').trim_end().strip_prefix('{')?.strip_suffix('}')?))
    });
    let (object, calls) = modified.map_or((object, code.as_str()), |(object, calls)| (Some(object), calls));
    let setting = |call: &str| {
        let (method, argument) = call.strip_suffix(')')?.split_once('(')?;
        let (object, method) = method.split_once('.').or(object.map(|object| (object, method)))?;
        let field = method.trim().strip_prefix("set").filter(|field| field.starts_with(char::is_uppercase))?;
        let path = format!("{}.{}", object.trim().trim_start_matches('$'), uncapitalised(field));
        Some((path, constant(argument.trim())?)).filter(|(path, _)| is_path(path))
    };
    let calls = outside_quotes(calls, &[";", ","]).into_iter().filter(|call| !call.is_empty());
    calls.map(setting).collect::<Option<_>>().ok_or_else(|| untranslatable(&code))
}

fn constant(code: &str) -> Option<Constant> {
    match code {
        "null" => Some(Constant::Null),
        "true" | "false" => Some(Constant::Boolean(code == "true")),
        // To Java, `010` is 8.
        _ if matches!(code.as_bytes(), [b'0', b'0'..=b'9', ..]) => None,
        _ => unquoted(code).map(Constant::Text).or_else(|| number::parse(code).ok().map(Constant::Number)),
    }
}

/// The parts between those separators that stand in no string.
fn outside_quotes<'a>(code: &'a str, separators: &[&str]) -> Vec<&'a str> {
    let (mut parts, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for (at, letter) in code.char_indices() {
        is_quoted ^= letter == '"' && !code[..at].ends_with('\\');
        let separator = separators.iter().find(|separator| code[at..].starts_with(**separator));
        if let Some(separator) = separator.filter(|_| !is_quoted && at >= start) {
            parts.push(code[start..at].trim());
            start = at + separator.len();
        }
    }
    parts.push(code[start..].trim());
    parts
}

fn is_path(code: &str) -> bool {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    code.split('.').all(|step| step.starts_with(char::is_alphabetic) && step.chars().all(is_word))
}

fn uncapitalised(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

pub fn untranslatable(code: &str) -> String {
    let help = "a table can only compare a field with a value, and set a field to one";
    format!("`{}` is Drools code, which Spine cannot run: {help}", text::clip(code))
}
