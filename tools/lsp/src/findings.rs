//! Diagnostics as an editor shows them.

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString, TextEdit};
use spine_core::diagnostic::Diagnostic;
use spine_core::text::printable;
use spine_core::value;
use spine_project::editing::Draft;

use crate::places::{Place, Placer, uri_of};

/// More than these in one policy help nobody, and would keep the editor waiting.
const MOST_FINDINGS: usize = 1_000;

#[derive(Clone, PartialEq)]
pub struct Finding {
    pub file: std::path::PathBuf,
    pub shown: lsp_types::Diagnostic,
    /// Its title, and a change to the same file.
    pub fix: Option<(String, TextEdit)>,
}

pub fn of(draft: &Draft, diagnostics: &[Diagnostic]) -> Vec<Finding> {
    let mut placer = Placer::new(&draft.loader.sources);
    let finding = |diagnostic: &Diagnostic| {
        let Place { file, range } = placer.first_line(diagnostic.span);
        let related = diagnostic.related.iter().filter_map(|(span, label)| {
            let Place { file, range } = placer.first_line(*span);
            let location = Location::new(uri_of(&file)?, range);
            Some(DiagnosticRelatedInformation { location, message: printable(label).into_owned() })
        });
        let shown = lsp_types::Diagnostic {
            range,
            severity: Some(if diagnostic.code.is_error() {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            }),
            code: Some(NumberOrString::String(diagnostic.code.name().to_owned())),
            source: Some("spine".to_owned()),
            message: message(diagnostic),
            related_information: Some(related.collect()),
            ..Default::default()
        };
        let fix = draft
            .edit_for(diagnostic)
            .map(|edit| (printable(&edit.title).into_owned(), TextEdit::new(placer.whole(edit.span).range, edit.text)));
        Finding { file, shown, fix }
    };
    diagnostics.iter().take(MOST_FINDINGS).map(finding).collect()
}

fn message(diagnostic: &Diagnostic) -> String {
    let mut lines = vec![diagnostic.headline()];
    if !diagnostic.example.is_empty() {
        let example = value::describe(diagnostic.example.iter().map(|(name, value)| (name.as_str(), value)));
        lines.push(format!("example: {example}"));
    }
    lines.extend(diagnostic.facts.iter().map(|facts| format!("facts: {facts}")));
    lines.extend(diagnostic.more.iter().map(|(key, json)| format!("{key}: {json}")));
    lines.extend(diagnostic.notes.iter().map(|note| format!("note: {note}")));
    lines.extend(format!("help: {}", diagnostic.help).split('\n').map(str::to_owned));
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}
