//! Where a policy comes from, and how hard it is searched.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use spine_core::diagnostic::Code;
use spine_core::policy::Policy;
use spine_core::{Date, date};
use spine_project::{Checked, Effort, Loader, Refusal};

use crate::failure::{Failure, Outcome};

/// The class of this name in `spine_dmn._source`.
#[derive(FromPyObject)]
pub struct Source {
    pub path: PathBuf,
    /// Each file's path and text, once they have been read. The disk then has no say.
    files: Option<Vec<(PathBuf, String)>>,
    as_of: Option<String>,
}

impl Source {
    pub fn file(&self) -> PathBuf {
        if self.files.is_some() { self.path.clone() } else { spine_project::workflow_in(&self.path) }
    }

    pub fn as_of(&self) -> Outcome<Option<Date>> {
        let parse = |text: &String| date::parse(text).ok_or_else(|| Failure::usage(date::refusal(text)));
        self.as_of.as_ref().map(parse).transpose()
    }

    pub fn loader(&self) -> Outcome<Loader> {
        let mut loader = match &self.files {
            Some(files) => Loader::in_memory(files.iter().map(|(path, text)| (path.clone(), text.clone().into()))),
            None => Loader::default(),
        };
        loader.as_of = self.as_of()?;
        Ok(loader)
    }

    /// Nothing is proved, and it may be unreviewed.
    pub fn open(&self) -> Outcome<Arc<Policy>> {
        Ok(spine_project::open_with(self.loader()?, &self.file(), self.as_of()?)?)
    }
}

pub fn lints(names: &[String]) -> Outcome<Vec<Code>> {
    names.iter().map(|name| Code::lint(name).map_err(Failure::usage)).collect()
}

pub fn effort(budget: i64) -> Outcome<Effort<'static>> {
    Ok(Effort { budget: Effort::parse_budget(&budget.to_string()).map_err(Failure::usage)?, ..Effort::default() })
}

pub fn without_errors(checked: Checked) -> Outcome<Checked> {
    if checked.has_errors() {
        return Err(Refusal::Faulty((checked.loader.sources, checked.diagnostics)).into());
    }
    Ok(checked)
}
