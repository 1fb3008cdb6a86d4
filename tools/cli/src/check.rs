//! `spine check` and `spine generate`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use spine_compiler::Compilation;
use spine_core::diagnostic::Code;
use spine_core::text::counted;
use spine_project::{Checked, Loader, Style};

use crate::budget::Budget;
use crate::exit::{self, Exit, Outcome};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Args)]
struct Allow {
    /// Allow a finding: gap, overlap, dead-rule, failing-rule or unproven
    #[arg(long, value_name = "LINT", value_delimiter = ',', value_parser = Code::lint)]
    allow: Vec<Code>,
}

#[derive(Args)]
pub struct Check {
    /// Tables, schemas, or folders to search for tables; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    lints: Allow,
    #[command(flatten)]
    budget: Budget,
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
    #[command(flatten)]
    budget: Budget,
}

/// The policies under some paths, and their agents' files.
pub fn with_agents(paths: &[PathBuf], allow: &[Code], budget: Budget) -> Checked {
    let mut checked = budget.spend(|effort| spine_project::check_with(Loader::default(), paths, allow, effort));
    checked.read_more(spine_agents::file::of_policy);
    checked
}

impl Check {
    pub fn run(self) -> Outcome {
        let mut policies = Vec::new();
        let mut schemas = Vec::new();
        for path in self.paths {
            match Loader::lone_schemas(&path) {
                found if found.is_empty() => policies.push(path),
                found => schemas.extend(found),
            }
        }
        let mut checked = with_agents(&policies, &self.lints.allow, self.budget);
        checked.add_schemas(&schemas);
        let printed = match self.format {
            Format::Json => exit::print(&checked.render(Style::Json)),
            Format::Text => {
                let errors = checked.diagnostics.iter().filter(|diagnostic| diagnostic.code.is_error()).count();
                let mut tables = counted(checked.policies.iter().map(|policy| policy.tables.len()).sum(), "table");
                if !schemas.is_empty() {
                    tables += &format!(" and {}", counted(schemas.len(), "schema"));
                }
                let warnings = counted(checked.diagnostics.len() - errors, "warning");
                let rendered = checked.render(exit::style());
                exit::tell(&format!("{rendered}checked {tables}: {}, {warnings}\n", counted(errors, "error")));
                Ok(())
            }
        };
        if checked.has_errors() { Err(Exit::Invalid.reported()) } else { printed }
    }
}

impl Generate {
    pub fn run(self) -> Outcome {
        let compilation = Compilation::of(&self.path, &self.lints.allow, self.budget.times);
        exit::tell(&compilation.sources.render(&compilation.diagnostics, exit::style()));
        if compilation.has_errors() { Err(Exit::Invalid.reported()) } else { exit::print(&compilation.formatted()) }
    }
}
