//! Filling in `${VAR}` from the environment.

use std::env::{self, VarError};
use std::ops::Range;

use crate::file::next_variable;

use crate::error::Failure;

pub struct Filled {
    pub text: String,
    /// Where each variable's value stands in the text.
    pub places: Vec<Range<usize>>,
}

impl Filled {
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.places.iter().map(|place| &self.text[place.clone()])
    }
}

/// A value is never searched for more variables.
pub fn fill(key: &str, template: &str) -> Result<Filled, Failure> {
    let mut filled = Filled { text: String::new(), places: Vec::new() };
    let mut rest = template;
    while let Some(variable) = next_variable(rest) {
        let name = &rest[variable.start + 2..variable.end - 1];
        let value = env::var(name).map_err(|error| {
            let fault = if error == VarError::NotPresent { "is not set" } else { "is not UTF-8" };
            Failure::configuration(format!("`{key}` needs the environment variable {name}, which {fault}"))
        })?;
        filled.text += &rest[..variable.start];
        filled.places.push(filled.text.len()..filled.text.len() + value.len());
        filled.text += &value;
        rest = &rest[variable.end..];
    }
    filled.text += rest;
    Ok(filled)
}

/// A blank value is refused: an empty variable must not send facts to a default endpoint.
pub fn fill_setting(key: &str, template: &str) -> Result<Filled, Failure> {
    let filled = fill(key, template)?;
    match (filled.text.trim().is_empty(), filled.places.is_empty()) {
        (false, _) => Ok(filled),
        (true, true) => Err(Failure::configuration(format!("`{key}` is blank: give it a value, or remove it"))),
        (true, false) => Err(Failure::configuration(format!("`{key}` is blank, since {} is empty", template.trim()))),
    }
}
