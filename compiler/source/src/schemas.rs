//! Schemas that are checked on their own, before any policy names them.

use std::path::{Path, PathBuf};

use spine_core::diagnostic::Diagnostics;

use crate::Loader;

/// A JSON file with one of these at its top is a schema. No table, library or workflow has any.
const KEYWORDS: &[&str] = &["$schema", "$ref", "$defs", "type", "properties", "enum", "anyOf", "oneOf", "allOf"];

impl Loader {
    /// The path, if it is a schema. For a folder with no policy in it, the files in its `schemas`.
    pub fn lone_schemas(path: &Path) -> Vec<PathBuf> {
        let mut loader = Self::default();
        // What is wrong with a file is reported when it is checked.
        let unheard = &mut Diagnostics::default();
        let mut files = vec![path.to_owned()];
        if loader.store.is_folder(path) {
            if !loader.find(&files, crate::Kind::Policy, unheard).is_empty() {
                return Vec::new();
            }
            let folder = path.join("schemas");
            files = loader.store.names_in(&folder).into_iter().flatten().map(|name| folder.join(name)).collect();
        }
        files.retain(|file| {
            let is_json = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
            let document = if is_json { loader.document(file, None, unheard) } else { None };
            document.is_some_and(|document| KEYWORDS.iter().any(|keyword| document.get(keyword).is_some()))
        });
        files
    }

    pub fn check_schema(&mut self, path: &Path, report: &mut Diagnostics) {
        if let Some(document) = self.document(path, None, report) {
            self.schema_in(path, &document, report);
        }
    }
}
