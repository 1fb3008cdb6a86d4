//! Why a question has no answer.

use std::io;
use std::path::{Path, PathBuf};

use spine_core::error::Error;
use spine_source::Faulty;

#[derive(Debug)]
pub enum Refusal {
    /// A policy's files have faults.
    Faulty(Faulty),
    Unreadable(PathBuf, io::Error),
    /// What was asked makes no sense. The text says why, and what to do.
    Invalid(String),
    /// The one case that was given is refused.
    Case(Error),
    /// Reading or writing failed part of the way through.
    Interrupted(io::Error),
}

impl Refusal {
    pub(crate) fn unreadable(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        |error| Self::Unreadable(path.to_owned(), error)
    }

    pub(crate) fn invalid(why: impl ToString) -> Self {
        Self::Invalid(why.to_string())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Case(error)
    }
}

impl From<Faulty> for Refusal {
    fn from(faulty: Faulty) -> Self {
        Self::Faulty(faulty)
    }
}
