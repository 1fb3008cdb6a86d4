//! Places in a graph, and what the user is told about them.

use std::collections::HashMap;

use spine_core::text;

use crate::Error;

/// A node, or a part of one. The default is the whole file.
#[derive(Clone, Debug, Default)]
pub struct Place {
    within: String,
    /// Counted from 0.
    rule: Option<usize>,
}

impl Place {
    pub fn node(name: &str) -> Self {
        Self::default().within(&format!("node `{}`", text::clip(name)))
    }

    pub fn within(&self, part: &str) -> Self {
        let within = if self.within.is_empty() { part.to_owned() } else { format!("{}, {part}", self.within) };
        Self { within, rule: self.rule }
    }

    pub fn column(&self, name: &str) -> Self {
        self.within(&format!("column `{}`", text::clip(name)))
    }

    pub fn rule(&self, index: usize) -> Self {
        Self { within: self.within.clone(), rule: Some(index) }
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(described(&self.within, self.rule.as_slice()), message)
    }
}

/// What is said of several rules in one column is said once.
#[derive(Default)]
pub struct Notes {
    /// Each place and message, with its position among the notes and its rules.
    said: HashMap<(String, String), (usize, Vec<usize>)>,
}

impl Notes {
    pub fn add(&mut self, place: &Place, message: impl Into<String>) {
        let position = self.said.len();
        let (_, rules) = self.said.entry((place.within.clone(), message.into())).or_insert((position, Vec::new()));
        if rules.last() != place.rule.as_ref() {
            rules.extend(place.rule);
        }
    }

    pub fn sentences(&self) -> Vec<String> {
        let mut notes: Vec<_> = self.said.iter().collect();
        notes.sort_by_key(|(_, (position, _))| *position);
        let mut sentences = Vec::new();
        for ((within, message), (_, rules)) in notes {
            sentences.push(Error::new(described(within, rules), message).to_string());
        }
        sentences
    }
}

fn described(within: &str, rules: &[usize]) -> String {
    match rules {
        [] => within.to_owned(),
        [rule] => format!("{within}, rule {}", rule + 1),
        _ => format!("{within}, rules {}", text::list(rules.iter().map(|rule| rule + 1))),
    }
}
