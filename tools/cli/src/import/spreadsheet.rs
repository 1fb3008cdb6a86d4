//! `spine import` of a workbook or a CSV file.

use spine_import::{Imported, sheet};

use super::{Import, read, refused};
use crate::exit::{Exit, Outcome};

impl Import {
    pub(super) fn spreadsheet(&self) -> Outcome<Imported> {
        if self.tests.is_some() || self.null_on_no_match {
            return Err(Exit::Invalid.because("--tests and --null-on-no-match apply only to a DMN model"));
        }
        let name = self.file.file_stem().unwrap_or_default().to_string_lossy();
        sheet::import(&read(&self.file)?, &name, &self.sheet).map_err(|errors| refused(&self.file, &errors))
    }
}
