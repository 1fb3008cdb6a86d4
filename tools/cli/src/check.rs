//! `spine check` and `spine generate`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use spine_compiler::internal::{Compilation, Loader, Runtime, Settings, Style};
use spine_core::diagnostic::Code;

use crate::exit::{self, Exit, Outcome, counted};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Args)]
struct Allow {
    /// Allow a finding: gap, overlap, dead-rule or unproven
    #[arg(long, value_name = "LINT", value_delimiter = ',', value_parser = Code::lint)]
    allow: Vec<Code>,
}

#[derive(Args)]
pub struct Check {
    /// Tables, or folders to search for them; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    lints: Allow,
    /// With `json`, each finding is one object on a line of stdout
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Args)]
pub struct Generate {
    /// A table, or a folder to search for them
    path: PathBuf,
    #[command(flatten)]
    lints: Allow,
}

impl Check {
    pub fn run(self) -> Outcome {
        let compilation =
            Compilation::new(&Settings { paths: self.paths, allow: self.lints.allow, ..Settings::default() });
        let Compilation { loader: Loader { sources, .. }, policy, diagnostics } = &compilation;
        let printed = match self.format {
            Format::Json => exit::print(&sources.render(diagnostics, Style::Json)),
            Format::Text => {
                let errors = diagnostics.iter().filter(|diagnostic| diagnostic.code.is_error()).count();
                let (checked, warnings) = (
                    counted(
                        policy.tables.len()
                            + policy.workflows.iter().map(|workflow| workflow.tables.len()).sum::<usize>(),
                        "table",
                    ),
                    counted(diagnostics.len() - errors, "warning"),
                );
                let rendered = sources.render(diagnostics, exit::style());
                exit::tell(&format!("{rendered}checked {checked}: {}, {warnings}\n", counted(errors, "error")));
                Ok(())
            }
        };
        if compilation.has_errors() { Err(Exit::Invalid.reported()) } else { printed }
    }
}

impl Generate {
    pub fn run(self) -> Outcome {
        let compilation = Compilation::of_one_module(&Settings {
            paths: vec![self.path],
            allow: self.lints.allow,
            ..Settings::default()
        });
        exit::tell(&compilation.loader.sources.render(&compilation.diagnostics, exit::style()));
        if compilation.has_errors() {
            Err(Exit::Invalid.reported())
        } else {
            exit::print(&compilation.formatted(&Runtime::Named))
        }
    }
}
