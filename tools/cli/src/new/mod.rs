//! `spine new`: a policy folder that checks, passes its test and decides a case.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use spine_core::text::printable;

use crate::exit::{self, Exit, Outcome};

macro_rules! editor_schema {
    ($name:literal) => {
        (concat!(".editor/", $name), include_str!(concat!(env!("CARGO_MANIFEST_DIR"), env!("SPINE_SCHEMAS"), $name)))
    };
}

/// Stands for the table's id in the names and texts below.
const ID: &str = "__id__";
const FILES: [(&str, &str); 8] = [
    ("__id__.dmn.yaml", include_str!("table.yaml.in")),
    ("__id__.test.yaml", include_str!("test.yaml.in")),
    ("facts.json", include_str!("facts.json")),
    ("schemas/order.json", include_str!("order.json")),
    editor_schema!("library.schema.json"),
    editor_schema!("table.schema.json"),
    editor_schema!("test.schema.json"),
    editor_schema!("workflow.schema.json"),
];

#[derive(Args)]
pub struct New {
    /// The folder, which is made if need be. The table is named after it
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl New {
    pub fn run(self) -> Outcome {
        let id = id_of(&self.folder);
        let files = FILES.map(|(name, text)| (self.folder.join(name.replace(ID, &id)), text.replace(ID, &id)));
        if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            return Err(Exit::Invalid.because(format_args!("{} exists already: choose another folder", path.display())));
        }
        for (path, text) in &files {
            create(path, text)
                .map_err(|error| Exit::Failed.because(format_args!("cannot write {}: {error}", path.display())))?;
        }
        let folder = self.folder.display().to_string();
        exit::tell(&format!(
            "started a policy in {}. In that folder, try:\n  spine check .\n  spine test .\n  spine eval {id}.dmn.yaml --input facts.json\n",
            printable(&folder)
        ));
        Ok(())
    }
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(text.as_bytes())
}

/// The folder's name in snake case, which needs no quoting in a shell.
fn id_of(folder: &Path) -> String {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "policy".to_owned() } else { words.join("_") }
}
