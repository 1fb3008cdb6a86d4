//! `spine import` of a DMN model.

use spine_import::{Imported, dmn};

use super::{Import, read, refused};
use crate::exit::Outcome;

impl Import {
    pub(super) fn model(&self) -> Outcome<Imported> {
        let (model, tests) = (read(&self.file)?, self.tests.as_deref().map(read).transpose()?);
        let options = dmn::Options {
            tests: tests.as_deref(),
            null_on_no_match: self.null_on_no_match,
            path: Some(&self.file),
            root: self.root.as_deref(),
        };
        dmn::import(&model, options).map_err(|refusal| match refusal {
            dmn::Refusal::Model(errors) => refused(&self.file, &errors),
            dmn::Refusal::Tests(error) => refused(self.tests.as_ref().unwrap_or(&self.file), &[error]),
        })
    }
}
