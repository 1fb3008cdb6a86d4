//! The words of an exported workbook, which its writer and its reader share.
//!
//! Users keep these workbooks, so whatever this version writes must always be read the same.

use spine_core::{date, json, number};

use super::grid::{Content, trim};

pub const VERSION: &str = "1";
pub const VERSION_KEY: &str = "Spine workbook format";
pub const RULES_SHEET: &str = "Rules";
pub const DECLARATIONS_SHEET: &str = "Spine declarations";
/// Starts the line above the rules that tells an exported sheet from any other.
pub const MARK: &str = "Exported by Spine.";
pub const HIT_POLICY: &str = "Hit policy:";
pub const RULE: &str = "Rule";
pub const DEFAULT: &str = "Default";
pub const INPUT: &str = "Input";
pub const OUTPUT: &str = "Output";
pub const ANNOTATION: &str = "Annotation";
/// The key of a row that says that the table has no rules.
pub const CALCULATION: &str = "calculation";
/// The key of a row that holds the path of a schema or a library, and then its text.
pub const FILE: &str = "file";
pub const FEEL: &str = "FEEL:";

/// The expression in a cell such as `FEEL: weight * 0.8`.
pub fn feel_of(text: &str) -> Option<&str> {
    text.strip_prefix(FEEL).map(str::trim)
}

/// Whether text could be taken for something else, here or by a spreadsheet that opens it as CSV.
pub fn needs_quotes(text: &str) -> bool {
    !matches!(Content::of_text(text.into()), Some(Content::Text(_)))
        || trim(text) != text
        || text.starts_with(['=', '+', '-', '@', '"', '“', '„', '–', '—', '−'])
        || text.starts_with(FEEL)
        || text.contains(|letter: char| letter.is_control() && letter != '\n')
}

pub fn spelt(text: &str) -> String {
    if needs_quotes(text) { json::quoted(text) } else { text.to_owned() }
}

/// Whether a path stays inside the folder that is imported to, on any system.
pub fn is_inside(path: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-' | '.' | ' ');
    let is_step = |step: &str| !step.is_empty() && !step.starts_with('.') && step.chars().all(is_plain);
    path.split('/').all(is_step)
}

/// Whether text without quotes is a number, a boolean or a date, where no type says otherwise.
pub fn is_typed(text: &str) -> bool {
    number::parse(text).is_ok() || date::is_iso(text.as_bytes()) || matches!(&*text.to_lowercase(), "true" | "false")
}

/// Such as `1,5`, which is two alternatives in FEEL and one number to much of the world.
pub fn is_tight_pair(feel: &str) -> bool {
    feel.trim_start_matches('-')
        .split_once(',')
        .is_some_and(|(left, right)| number::is_digits(left) && number::is_digits(right))
}

/// Whether a condition needs `FEEL:` before it. Quotes would make a string of it.
pub fn needs_marking(feel: &str) -> bool {
    needs_quotes(feel) && !feel.starts_with('"') && number::parse(feel).is_err()
}
