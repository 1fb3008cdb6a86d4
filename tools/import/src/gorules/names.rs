//! Names for what the import creates. In a table a name means one thing, so none may be a fact's or a node's.

use std::collections::BTreeSet;

use spine_core::text;

/// Short enough for a file's name on any system, with a suffix.
const LONGEST: usize = 64;
/// Names that no file can have on Windows, and those that FEEL or Spine keep for themselves.
const RESERVED: &[&str] = &["con", "prn", "aux", "nul", "provenance", "item", "as_of"];

/// The names of a workflow's facts and nodes, or of a table's columns.
#[derive(Default)]
pub struct Names {
    /// With those of the workflow, for a table.
    taken: BTreeSet<String>,
    /// Two that differ only in case or in underscores are the same in generated Rust.
    folded: BTreeSet<String>,
}

impl Names {
    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.to_owned());
        self.folded.insert(text::fold(name));
    }

    /// For the table of one node, which does not read itself.
    pub fn inside(&self, node: &str) -> Self {
        Self { taken: self.taken.iter().filter(|name| *name != node).cloned().collect(), folded: BTreeSet::new() }
    }

    /// The first of the wishes that is free, or else the last with a number.
    pub fn take(&mut self, wishes: &[String]) -> String {
        let last = wishes.last().map_or("value", String::as_str);
        let numbered = (2..).map(|number| format!("{last}_{number}"));
        let is_free = |name: &String| {
            !self.taken.contains(name) && !self.folded.contains(&text::fold(name)) && !RESERVED.contains(&name.as_str())
        };
        let name = wishes.iter().cloned().chain(numbered).find(is_free).unwrap_or_default();
        self.reserve(&name);
        name
    }

    /// For the value at a dotted path: its last key if that is free, and else the whole.
    pub fn take_for_path(&mut self, path: &str, prefix: &str) -> String {
        let whole = word(path);
        let last = word(path.rsplit('.').next().unwrap_or(path));
        self.take(&[last, whole.clone(), format!("{prefix}_{whole}")])
    }
}

/// `Fee set?` and `feeSet` become `fee_set`.
pub fn snake(name: &str) -> String {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
        previous = letter;
    }
    word(&spaced)
}

/// One word that starts with a letter.
fn word(name: &str) -> String {
    let name: String = name.chars().take(LONGEST).collect();
    let parts: Vec<_> = name.split(|letter: char| !letter.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
    match parts.join("_") {
        word if word.starts_with(char::is_alphabetic) => word,
        word if word.is_empty() => "value".to_owned(),
        word => format!("value_{word}"),
    }
}
