//! `spine import` of a GoRules graph.

use spine_import::{Imported, gorules, sheet};
use spine_runtime::Timestamp;

use super::{Import, read, refused};
use crate::exit::{Exit, Outcome};

impl Import {
    pub(super) fn graph(&self) -> Outcome<Imported> {
        if self.tests.is_some() || self.null_on_no_match || self.sheet != sheet::Options::default() {
            return Err(
                Exit::Invalid.because("only --out and --force apply to a GoRules graph, which holds its own tests")
            );
        }
        let name = self.file.file_stem().unwrap_or_default().to_string_lossy();
        let options = gorules::Options { name: &name, now: &Timestamp::now().to_string() };
        gorules::import(&read(&self.file)?, options).map_err(|errors| refused(&self.file, &errors))
    }
}
