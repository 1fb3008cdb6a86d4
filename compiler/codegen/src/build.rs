//! The API for build scripts.

use std::fmt;
use std::path::{Path, PathBuf};

use spine_core::diagnostic::Code;
use spine_source::{Loader, Style};

use crate::emit::Runtime;
use crate::pipeline::{self, Compilation};

/// A finding that can be allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Lint {
    /// Some input matches no rule. If allowed, such an input is an error at run time.
    Gap,
    /// Two rules of a `UNIQUE` table match one input. If allowed, that is an error at run time.
    Overlap,
    /// A rule can never win.
    DeadRule,
    /// The analysis ran out of steps.
    Unproven,
}

/// Compiles a folder of tables, or one table, in a build script.
#[derive(Clone, Debug)]
#[must_use = "nothing is compiled until `compile` is called"]
pub struct Build {
    path: PathBuf,
    allow: Vec<Code>,
    file_name: String,
}

impl Build {
    /// A relative path starts from the package's root, where Cargo runs build scripts.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().to_owned(), allow: Vec::new(), file_name: "spine".to_owned() }
    }

    /// Allows a finding in every table.
    pub fn allow(mut self, lint: Lint) -> Self {
        self.allow.push(match lint {
            Lint::Gap => Code::Gap,
            Lint::Overlap => Code::Overlap,
            Lint::DeadRule => Code::DeadRule,
            Lint::Unproven => Code::Unproven,
        });
        self
    }

    /// Names the result, where one script compiles several folders. Include it with
    /// `include_tables!(name = "...")`.
    pub fn name(mut self, name: &str) -> Self {
        name.clone_into(&mut self.file_name);
        self
    }

    /// Writes formatted Rust to `OUT_DIR`. On a fault it prints every diagnostic and ends the
    /// script, which fails the build.
    pub fn compile(&self) {
        if let Err(error) = self.try_compile() {
            eprintln!("{error}");
            std::process::exit(1);
        }
    }

    /// Writes formatted Rust to `OUT_DIR`, and gives Cargo the warnings and the files to watch.
    ///
    /// # Errors
    ///
    /// If a table or schema has a fault, or the result cannot be written.
    pub fn try_compile(&self) -> Result<(), Error> {
        let out_dir = std::env::var_os("OUT_DIR")
            .ok_or_else(|| Error("OUT_DIR is not set: call this from build.rs".to_owned()))?;
        let budget = pipeline::budget().map_err(Error)?;
        let compilation = Compilation::new(Loader::default(), &self.path, &self.allow, budget, &Runtime::Included);
        for path in [self.path.as_path()].into_iter().chain(compilation.sources.paths()) {
            // A line break in a name would end the instruction and start another.
            println!("cargo::rerun-if-changed={}", path.display().to_string().replace(['\n', '\r'], "?"));
        }
        println!("cargo::rerun-if-env-changed={}", spine_prove::Effort::VARIABLE);
        let rendered = compilation.sources.render(&compilation.diagnostics, Style::Plain);
        if compilation.has_errors() {
            return Err(Error(rendered));
        }
        for line in rendered.lines() {
            println!("cargo::warning={line}");
        }
        let target = Path::new(&out_dir).join(format!("{}.rs", self.file_name));
        let written = std::fs::write(&target, compilation.formatted());
        written.map_err(|error| Error(format!("cannot write {}: {error}", target.display())))
    }
}

/// Why nothing was compiled. It displays as the diagnostics, with their excerpts.
#[derive(Clone)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

// `main` and `unwrap` print this form, so it is the diagnostics too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}
