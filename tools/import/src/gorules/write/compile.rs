//! Putting the files through the compiler, so that what is written is known to compile.

use std::collections::BTreeSet;
use std::path::Path;

use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::{limits, text};
use spine_project::{Checked, Loader, Sources, Style, check};

use super::{Files, Trace, WORKFLOW};
use crate::Error;

pub struct Findings {
    /// The graph's nodes in which no rule may match, and that have no `default` yet.
    pub gaps: BTreeSet<usize>,
    /// Those gaps as the compiler renders them, or else whatever else it found.
    pub rendered: String,
}

impl Files {
    pub fn findings(&self) -> Result<Findings, Vec<Error>> {
        let Checked { loader: Loader { sources, .. }, diagnostics, .. } =
            check(self.folder.loader(), &[WORKFLOW.into()], &[]);
        let faults = diagnostics.iter().filter(|diagnostic| !Code::LINTS.contains(&diagnostic.code));
        let errors: Vec<_> = faults.take(limits::FAULTS).map(|fault| self.traced(fault, &sources)).collect();
        if !errors.is_empty() {
            return Err(errors);
        }
        let mut gaps = BTreeSet::new();
        let mut shown = Vec::new();
        for finding in diagnostics.iter().filter(|finding| matches!(finding.code, Code::Gap | Code::Unproven)) {
            let file = sources.file(finding.span);
            if let Some(node) = self.trace(&file.name).and_then(|trace| trace.may_miss) {
                gaps.insert(node);
                shown.push(finding.clone());
            }
        }
        Ok(Findings {
            rendered: sources.render(if gaps.is_empty() { &diagnostics } else { &shown }, Style::Plain),
            gaps,
        })
    }

    fn trace(&self, file: &str) -> Option<&Trace> {
        self.traces.iter().find(|(path, _)| Path::new(path) == Path::new(file)).map(|(_, trace)| trace)
    }

    /// The fault, at the part of the graph that it was written from.
    fn traced(&self, fault: &Diagnostic, sources: &Sources) -> Error {
        let file = sources.file(fault.span);
        let start = fault.span.start as usize;
        let quoted = text::clip(file.text.get(start..fault.span.end as usize).unwrap_or_default());
        let message = format!("in Spine's form, {} (at `{quoted}`); {}", fault.message, fault.help);
        let place = self.trace(&file.name).and_then(|trace| trace.places.iter().rfind(|(offset, _)| *offset <= start));
        place.map_or(Error::in_file(&message), |(_, place)| place.error(&message))
    }
}
