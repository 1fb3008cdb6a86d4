//! Names that FEEL can read. Spine takes any text as a name, and DMN does not.

use std::collections::BTreeMap;

use crate::dmn::RESERVED;

/// Each name that has been written, with the name that it stands for.
#[derive(Default)]
pub struct Names(BTreeMap<String, String>);

impl Names {
    pub fn of(&mut self, name: &str) -> Result<String, String> {
        let written = legal(name);
        match self.0.entry(written.clone()).or_insert_with(|| name.to_owned()) {
            other if other != name => Err(format!("`{name}` and `{other}` are both `{written}` in DMN: rename one")),
            _ => Ok(written),
        }
    }

    pub fn changes(&self) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .filter(|(written, name)| written != name)
            .map(|(written, name)| format!("`{name}` is `{written}`"))
    }
}

pub fn legal(name: &str) -> String {
    let is_part = |letter: char| letter.is_alphanumeric() || letter == '_';
    let words: Vec<&str> = name.split(|letter| !is_part(letter)).filter(|word| !word.is_empty()).collect();
    let starts_well = words.first().is_some_and(|word| !word.starts_with(char::is_numeric));
    match words.iter().any(|word| RESERVED.contains(word)) {
        false if starts_well => words.join(" "),
        true if starts_well && words.len() > 1 => words.join("_"),
        _ => format!("_{}", words.join("_")),
    }
}
