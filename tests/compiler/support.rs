//! Compiling tables and schemas that are given as text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use spine_compiler::internal::{Compilation, Settings};
use spine_core::diagnostic::{Diagnostic, Diagnostics};
use spine_core::document::Node;
use spine_core::json::Json;
use spine_core::schema::SchemaFile;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn compile(path: PathBuf) -> Compilation {
    Compilation::new(&Settings { paths: vec![path], ..Settings::default() })
}

pub fn compile_text(yaml: &str) -> Compilation {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("t.dmn.yaml"), yaml).unwrap();
    compile(folder.path().to_owned())
}

pub fn schema(json: Json<'_>) -> Result<Arc<SchemaFile>, Vec<Diagnostic>> {
    let mut report = Diagnostics::default();
    SchemaFile::check("s", &Node::from_json(json, 0), &mut report).ok_or(report.0)
}

/// The files directly in a folder whose names end in this way, in order.
pub fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let all = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = all.filter(|path| path.to_str().unwrap().ends_with(ending)).collect();
    files.sort();
    assert!(!files.is_empty(), "{} has no {ending} file", folder.display());
    files
}
