//! What the compiler found.

use maud::{Markup, html};
use spine_core::diagnostic::Diagnostic;
use spine_core::text::counted;
use spine_core::value;
use spine_project::Sources;

use super::{details, section};
use crate::Text;

/// Past this many, the rest are folded away.
const OPEN: usize = 20;

#[derive(Clone, Copy)]
pub struct Findings<'a> {
    pub all: &'a [Diagnostic],
    /// A record's snapshot has no files to point into.
    pub sources: Option<&'a Sources>,
}

impl Findings<'_> {
    pub fn summary(self) -> String {
        let errors = self.all.iter().filter(|finding| finding.code.is_error()).count();
        match self.all.len() {
            0 => "no findings".to_owned(),
            all => format!("{}, {}", counted(errors, "error"), counted(all - errors, "warning")),
        }
    }

    /// Errors come first.
    pub fn section(self) -> Markup {
        let mut all: Vec<&Diagnostic> = self.all.iter().collect();
        all.sort_by_key(|finding| !finding.code.is_error());
        let (open, folded) = all.split_at(all.len().min(OPEN));
        let content = html! {
            @for finding in open { (self.one(finding)) }
            @for part in folded.chunks(10 * OPEN) {
                details { summary { (part.len()) " more" } @for finding in part { (self.one(finding)) } }
            }
        };
        html! { @if !all.is_empty() { (section("findings", "Findings", content)) } }
    }

    fn one(self, finding: &Diagnostic) -> Markup {
        let place = self.sources.map(|sources| {
            let file = sources.file(finding.span);
            format!("{}, line {}", file.name, file.position(finding.span.start).0)
        });
        let example = value::describe(finding.example.iter().map(|(name, value)| (name.as_str(), value)));
        let given = |text: &'_ str| !text.is_empty();
        let rows = [("example", Some(&*example).filter(|text| given(text))), ("facts", finding.facts.as_deref())];
        let rows = (rows.into_iter())
            .chain(finding.more.iter().map(|(key, json)| (*key, Some(json.as_str()))))
            .chain(finding.notes.iter().map(|note| ("note", Some(note.as_str()))))
            .chain([("help", Some(finding.help.as_str())), ("in", place.as_deref())]);
        html! {
            section.panel.finding.bad[finding.code.is_error()] {
                h3 {
                    span.mark.bad[finding.code.is_error()] {
                        @if finding.code.is_error() { "error: " } @else { "warning: " } (finding.code.name())
                    }
                    " " (Text(&finding.message))
                }
                @if given(&finding.label) { p { (Text(&finding.label)) } }
                (details(rows))
            }
        }
    }
}
