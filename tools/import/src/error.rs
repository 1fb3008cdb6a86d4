//! Why a file is refused.

use std::fmt;

/// A fault in the file that is being imported or exported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The sheet and cell, or the line and element. Empty if the whole file is at fault.
    pub place: String,
    pub message: String,
}

impl Error {
    pub fn new(place: impl fmt::Display, message: impl Into<String>) -> Self {
        Self { place: place.to_string(), message: message.into() }
    }

    pub fn in_file(message: impl Into<String>) -> Self {
        Self::new("", message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place.as_str() {
            "" => formatter.write_str(&self.message),
            place => write!(formatter, "{place}: {}", self.message),
        }
    }
}

impl std::error::Error for Error {}

impl From<Error> for Vec<Error> {
    fn from(error: Error) -> Self {
        vec![error]
    }
}
