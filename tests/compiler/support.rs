//! Compiling tables and schemas that are given as text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use spine_core::diagnostic::{Diagnostic, Diagnostics};
use spine_core::document::Node;
use spine_core::json::Json;
use spine_core::schema::SchemaFile;
use spine_project::{Checked, Loader, check};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn compile(path: PathBuf) -> Checked {
    check(Loader::default(), &[path], &[])
}

pub fn compile_text(yaml: &str) -> Checked {
    check(Loader::in_memory([("policy/t.dmn.yaml".into(), yaml.into())]), &["policy".into()], &[])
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
