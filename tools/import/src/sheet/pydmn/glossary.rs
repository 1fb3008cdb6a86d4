//! The variables of a workbook, and the names by which its cells may read them.

use std::collections::HashMap;

use spine_core::{limits, text};

use super::block::Area;
use crate::Error;

pub const CONCEPT: &str = "Business Concept";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(pub usize);

#[derive(Default)]
pub struct Glossary {
    names: Vec<String>,
    by_name: HashMap<String, Variable>,
    /// Each name, and each `Concept.attribute`, by its first word.
    spellings: HashMap<String, Vec<(String, Variable)>>,
    /// Whether a sheet lists the variables. Otherwise each heading makes one.
    is_closed: bool,
}

impl Glossary {
    pub fn read(area: &Area<'_>) -> Result<Self, Error> {
        let mut glossary = Self { is_closed: true, ..Self::default() };
        let mut concept = "";
        for row in 1..area.height {
            let text = |column| area.sheet.text(area.place(row, column));
            let fault = |message: String| area.sheet.fault_at(area.place(row, 0), message);
            concept = text(1).unwrap_or(concept);
            let Some((name, attribute)) = text(0).zip(text(2)).filter(|_| !concept.is_empty()) else {
                return Err(fault("this row needs a variable, a business concept and an attribute".to_owned()));
            };
            if glossary.by_name.contains_key(name) {
                return Err(fault(format!("the glossary has `{}` twice: keep one", text::clip(name))));
            }
            glossary.add(name, &format!("{concept}.{attribute}")).map_err(fault)?;
        }
        Ok(glossary)
    }

    fn add(&mut self, name: &str, item: &str) -> Result<Variable, String> {
        if name.is_empty() || name.contains(['`', '\n']) {
            return Err(format!("`{}` cannot name a variable: write a name on one line", text::clip(name)));
        }
        if self.names.len() == limits::DEFINITIONS {
            return Err(format!("the workbook has more than {} variables: split it", limits::DEFINITIONS));
        }
        let variable = Variable(self.names.len());
        self.names.push(name.to_owned());
        self.by_name.insert(name.to_owned(), variable);
        let item = item.replace(' ', "_").replace(|letter| !is_in_a_word(letter) && letter != '.', "");
        for spelling in [name.to_owned(), item] {
            self.spellings.entry(first_word(&spelling).to_owned()).or_default().push((spelling, variable));
        }
        Ok(variable)
    }

    /// The variable of a heading, which is made if no sheet lists them.
    pub fn declare(&mut self, name: &str) -> Result<Variable, String> {
        match self.named(name) {
            Err(_) if !self.is_closed => self.add(name, &format!("Data.{name}")),
            found => found,
        }
    }

    pub fn named(&self, name: &str) -> Result<Variable, String> {
        self.by_name.get(name).copied().ok_or_else(|| {
            let help = text::suggest(name, self.names.iter().map(String::as_str));
            format!("`{}` is not a variable of the workbook: {help}", text::clip(name))
        })
    }

    pub fn name(&self, variable: Variable) -> &str {
        &self.names[variable.0]
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The variable with the longest spelling that the text starts with, and what follows that.
    pub fn at_start<'t>(&self, text: &'t str) -> Option<(Variable, &'t str)> {
        let found = self.spellings.get(first_word(text))?.iter().filter_map(|(spelling, variable)| {
            let rest = text.strip_prefix(spelling.as_str())?;
            (!spelling.ends_with(is_in_a_word) || !rest.starts_with(is_in_a_word)).then_some((*variable, rest))
        });
        found.min_by_key(|(_, rest)| rest.len())
    }
}

pub fn is_in_a_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub fn first_word(text: &str) -> &str {
    &text[..text.find(|letter| !is_in_a_word(letter)).unwrap_or(text.len())]
}
