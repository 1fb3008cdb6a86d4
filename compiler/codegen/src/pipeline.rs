//! The whole compiler: read, prove, emit. The macro, build.rs and `spine generate` all call it.

use std::env;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;
use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::policy::report_shared_names;
use spine_prove::{Effort, prove};
use spine_source::{Gathered, Loader, Sources, Untyped};

use crate::emit::{self, Runtime};

/// One namespace of generated code, and what was found on the way.
pub struct Compilation {
    /// Every file that was read.
    pub sources: Sources,
    /// In the order of their files and lines.
    pub diagnostics: Vec<Diagnostic>,
    /// It is emitted even where there are errors, so that they cause no more in the code that uses it.
    pub(crate) tokens: TokenStream,
}

impl Compilation {
    /// The code finds the runtime by its usual name. `budget` is how many times the usual steps each proof may take.
    pub fn of(path: &Path, allow: &[Code], budget: u32) -> Self {
        Self::new(Loader::default(), path, allow, budget, &Runtime::Named)
    }

    pub(crate) fn new(mut loader: Loader, path: &Path, allow: &[Code], budget: u32, runtime: &Runtime) -> Self {
        let mut report = Diagnostics::default();
        let Gathered { schemas, policies, .. } = loader.gather(&[PathBuf::from(path)], Untyped::Refused, &mut report);
        report_shared_names("table id or workflow name", policies.iter().map(|policy| &**policy), &mut report);

        let effort = Effort { is_brief: true, budget, ..Effort::default() };
        let proved: Vec<_> = policies.into_iter().map(|policy| prove(policy, allow, effort, &mut report)).collect();
        let tokens = emit::modules(&schemas, &proved, runtime);
        Self { sources: loader.sources, diagnostics: report.sorted(), tokens }
    }

    /// Whether the code must not be used.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.code.is_error())
    }

    /// The code, laid out to be read.
    pub fn formatted(&self) -> String {
        emit::format(&self.tokens)
    }
}

/// The budget that the environment gives a build, or why it is none.
pub(crate) fn budget() -> Result<u32, String> {
    let Some(text) = env::var_os(Effort::VARIABLE) else { return Ok(1) };
    Effort::parse_budget(&text.to_string_lossy()).map_err(|why| format!("{} is {text:?}, but {why}", Effort::VARIABLE))
}
