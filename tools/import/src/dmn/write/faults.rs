//! From what the compiler refuses, back to the elements that it was written from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use spine_core::diagnostic::{Code, Diagnostic, Span};
use spine_core::{limits, text};
use spine_project::Sources;

use super::{LIBRARY, Layout};
use crate::Error;
use crate::dmn::feel::Op;
use crate::dmn::model::Invocable;
use crate::dmn::plan::Definition;
use crate::draft::{self, Part};

pub struct Faults {
    pub errors: Vec<Error>,
    /// The library's functions that may be to blame, each with the reason.
    pub functions: BTreeMap<Invocable, String>,
}

impl From<Vec<Error>> for Faults {
    fn from(errors: Vec<Error>) -> Self {
        Self { errors, functions: BTreeMap::new() }
    }
}

pub(super) fn among(found: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    found.iter().filter(|diagnostic| !Code::LINTS.contains(&diagnostic.code))
}

fn is_in(span: Span, path: &str, sources: &Sources) -> bool {
    Path::new(&sources.file(span).name).ends_with(path)
}

impl Layout<'_> {
    pub(super) fn node_of(&self, diagnostic: &Diagnostic, sources: &Sources) -> Option<usize> {
        (0..self.ids.len()).find(|&node| is_in(diagnostic.span, &self.table_path(node), sources))
    }

    /// The names of the library's functions that a node calls.
    pub(super) fn calls(&self, node: usize) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        for expr in self.plan.nodes[node].table.expressions() {
            expr.visit(&mut |part| {
                if let Op::Defined(name, _) = &part.op {
                    names.insert(name.as_str());
                }
            });
        }
        names
    }

    pub(super) fn refuse_faults(
        &self,
        found: &[Diagnostic],
        sources: &Sources,
        tables: &[draft::Table],
    ) -> Result<(), Faults> {
        let mut faults = Faults::from(Vec::new());
        for fault in among(found).take(limits::FAULTS) {
            let error = self.traced(fault, sources, tables);
            let blamed = self.blamed(fault, sources).into_iter();
            faults.functions.extend(blamed.map(|function| (function.invocable, error.message.clone())));
            faults.errors.push(error);
        }
        if faults.errors.is_empty() { Ok(()) } else { Err(faults) }
    }

    /// The functions that a fault points into, or else all that its table calls.
    fn blamed(&self, fault: &Diagnostic, sources: &Sources) -> Vec<&Definition> {
        let spans = fault.related.iter().map(|(span, _)| *span).chain([fault.span]);
        let spans = spans.filter(|span| is_in(*span, LIBRARY, sources));
        let pointed: Vec<_> = spans.filter_map(|span| self.function_at(span.start as usize)).collect();
        if !pointed.is_empty() {
            return pointed;
        }
        let called = self.node_of(fault, sources).map(|node| self.calls(node)).unwrap_or_default();
        self.plan.functions.iter().filter(|function| called.contains(function.name.as_str())).collect()
    }

    fn traced(&self, fault: &Diagnostic, sources: &Sources, tables: &[draft::Table]) -> Error {
        let message = message(fault, sources);
        let Some(node) = self.node_of(fault, sources) else {
            let fact = (0..self.schemas.len()).find(|&fact| is_in(fault.span, &self.schema_path(fact), sources));
            return fact.map_or(Error::in_file(&message), |fact| self.plan.facts[fact].place.error(&message));
        };
        let (table, mut end) = (&self.plan.nodes[node].table, 0);
        let part = tables[node].to_yaml_with_parts().into_iter().find(|(_, text)| {
            end += text.len();
            end > fault.span.start as usize
        });
        match part {
            Some((Part::Input(input), _)) => table.inputs[input].place.error(message),
            Some((Part::Output(output), _)) => table.outputs[output].place.error(message),
            Some((Part::Rule(rule), _)) => table.rules[rule].place.error(message),
            _ => table.place.error(message),
        }
    }
}

fn message(fault: &Diagnostic, sources: &Sources) -> String {
    let file = sources.file(fault.span);
    let quoted = text::clip(file.text.get(fault.span.start as usize..fault.span.end as usize).unwrap_or_default());
    let is_named = quoted.is_empty() || fault.message.contains(quoted.trim_matches(['"', '\'']));
    let message = if is_named { fault.message.clone() } else { format!("{}, in `{quoted}`", fault.message) };
    let is_near_miss = matches!(fault.code, Code::UnknownName | Code::UnknownValue);
    if is_near_miss { format!("{message}: {}", fault.help) } else { message }
}
