//! Names for what an import creates.

use super::feel::is_plain_name;

/// Short enough for a file's name on any system, with a suffix.
const LONGEST: usize = 64;
/// Names that no file can have on Windows, and the one that no expression can read.
const UNUSABLE: &[&str] = &["con", "prn", "aux", "nul", "provenance"];

/// `Pre-bureau RiskCategory` becomes `pre_bureau_risk_category`.
pub fn snake(name: &str) -> String {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for letter in name.chars().filter(|letter| !matches!(letter, '\'' | '’')).take(LONGEST) {
        if letter.is_uppercase() && previous.is_lowercase() || !letter.is_alphanumeric() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|lower| lower.is_alphanumeric()));
        previous = letter;
    }
    let id = spaced.split_whitespace().collect::<Vec<_>>().join("_");
    let is_usable = id.starts_with(char::is_alphabetic) && !UNUSABLE.contains(&id.as_str());
    if is_usable { id } else { format!("dmn_{id}").trim_end_matches('_').to_owned() }
}

/// The name, or else the name with the first number that makes it free.
pub fn unique(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// A name that an expression can read without backticks.
pub fn plain(name: &str) -> String {
    let plain = [name.to_owned(), snake(name)].into_iter().find(|name| is_plain_name(name));
    plain.unwrap_or_else(|| format!("dmn_{}", snake(name)))
}
