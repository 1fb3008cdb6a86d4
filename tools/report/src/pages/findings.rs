//! What the compiler found.

use maud::{Markup, html};
use spine_core::diagnostic::Diagnostic;
use spine_core::json::Json;
use spine_core::text::counted;
use spine_project::Sources;

use super::section;
use crate::format::Format;
use crate::values::{field, literal, pair};
use crate::{Text, with_parsed, words};

/// Past this many, the rest are folded away.
const OPEN: usize = 20;

#[derive(Clone, Copy)]
pub struct Findings<'a, 'p> {
    pub all: &'a [Diagnostic],
    /// A record's snapshot has no files to point into.
    pub sources: Option<&'a Sources>,
    /// Of a fact or a node, by its name.
    pub format: &'a dyn Fn(&str) -> Format<'p>,
}

impl Findings<'_, '_> {
    pub fn summary(self) -> String {
        let errors = self.all.iter().filter(|finding| finding.code.is_error()).count();
        match self.all.len() {
            0 => "no findings".to_owned(),
            all => format!("{}, {}", counted(errors, "error"), counted(all - errors, "warning")),
        }
    }

    pub fn section(self) -> Markup {
        html! { @if !self.all.is_empty() { (section("findings", "Findings", self.list())) } }
    }

    /// Errors come first.
    pub fn list(self) -> Markup {
        let mut all: Vec<&Diagnostic> = self.all.iter().collect();
        all.sort_by_key(|finding| !finding.code.is_error());
        let (open, folded) = all.split_at(all.len().min(OPEN));
        html! {
            @for finding in open { (self.one(finding)) }
            @for part in folded.chunks(10 * OPEN) {
                details { summary { (part.len()) " more" } @for finding in part { (self.one(finding)) } }
            }
        }
    }

    fn one(self, finding: &Diagnostic) -> Markup {
        let place = self.sources.map(|sources| {
            let file = sources.file(finding.span);
            format!("{}, line {}", file.name, file.position(finding.span.start).0)
        });
        let message = |text: &str| words::message_with(text, &|name| Format::along(name, self.format));
        let (help, lines) = finding.help.split_once('\n').unwrap_or((&finding.help, ""));
        html! {
            section.panel.finding.bad[finding.code.is_error()] {
                h3 {
                    span.mark.bad[finding.code.is_error()] {
                        @if finding.code.is_error() { "error: " } @else { "warning: " } (finding.code.name())
                    }
                    " " (words::message(&finding.message))
                }
                @if !finding.label.is_empty() { p { (message(&finding.label)) } }
                dl.values {
                    @if !finding.example.is_empty() {
                        dt { "example" }
                        dd.pairs {
                            @for (name, value) in &finding.example {
                                (pair(name, literal(value, &Format::along(name, self.format))))
                            }
                        }
                    }
                    @for note in &finding.notes { dt { "note" } dd.string { (message(note)) } }
                    // Its further lines are to be pasted into the file, so they stay as they are written.
                    dt { "help" } dd { (words::message(help)) @if !lines.is_empty() { pre { (Text(lines)) } } }
                    @if let Some(place) = place { dt { "in" } dd { bdi.string { (Text(place)) } } }
                }
                @if let Some(facts) = &finding.facts {
                    details {
                        summary { "The whole case" }
                        (with_parsed(facts, |facts| self.part("facts", facts)))
                        @for (key, json) in &finding.more { (with_parsed(json, |part| self.part(key, part))) }
                    }
                }
            }
        }
    }

    /// A part of a finding's case, by the key that `spine check` gives it.
    fn part(self, key: &str, part: Json<'_>) -> Markup {
        let heading = match key {
            // The note tells of the rules that bear on it.
            "nodes" => return html! {},
            "then" => {
                return html! {
                    h4 { "And a second case, to compare" }
                    @for (key, part) in part.members() { (self.part(&key.string(), part)) }
                };
            }
            "facts" => "Facts",
            "edges" => "Models' answers",
            "answers" => "What people decide",
            other => other,
        };
        html! {
            p.label { (Text(heading)) }
            dl.values.case {
                @for (name, value) in part.members() {
                    // Who decides, and why, is made up.
                    @let value = value.get("outputs").filter(|_| key == "answers").unwrap_or(value);
                    (field(&name.string(), value, &(self.format)(&name.string()), html! {}))
                }
            }
        }
    }
}
