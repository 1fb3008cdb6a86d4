//! `spine check` and `spine generate`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use spine_compiler::Compilation;
use spine_core::diagnostic::Code;
use spine_core::text::counted;
use spine_project::{Effort, Style};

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

impl Check {
    pub fn run(self) -> Outcome {
        let check = |effort: Effort<'_>| spine_project::check_paths(&self.paths, &self.lints.allow, effort);
        let (mut checked, schemas) = self.budget.spend(check);
        checked.read_more(spine_agents::file::of_policy);
        let printed = match self.format {
            Format::Json => exit::print(&checked.render(Style::Json)),
            Format::Text => {
                let errors = checked.diagnostics.iter().filter(|diagnostic| diagnostic.code.is_error()).count();
                let mut tables = counted(checked.policies.iter().map(|policy| policy.tables.len()).sum(), "table");
                if schemas > 0 {
                    tables += &format!(" and {}", counted(schemas, "schema"));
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
