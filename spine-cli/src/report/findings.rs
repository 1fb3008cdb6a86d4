//! What the compiler found, and what it proved.

use maud::{Markup, html};
use spine_compiler::internal::Sources;
use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::invariant::{Claim, Condition, Invariant};
use spine_core::value;
use spine_report::Text;

use super::{details, section};
use crate::exit::counted;

/// Past this many, the rest are folded away.
const OPEN: usize = 20;

#[derive(Clone, Copy)]
pub struct Findings<'a> {
    pub all: &'a [Diagnostic],
    /// A record's snapshot has no files to point into.
    pub sources: Option<&'a Sources>,
}

impl<'a> Findings<'a> {
    pub fn summary(self) -> String {
        let errors = self.all.iter().filter(|finding| finding.code.is_error()).count();
        match self.all.len() {
            0 => "no findings".to_owned(),
            all => format!("{}, {}", counted(errors, "error"), counted(all - errors, "warning")),
        }
    }

    pub fn in_file(self, file: u32) -> impl Iterator<Item = &'a Diagnostic> {
        self.all.iter().filter(move |finding| finding.span.file == file)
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

    pub fn invariants(self, invariants: &[Invariant]) -> Markup {
        html! {
            @if !invariants.is_empty() {
                div.scroll {
                    table.invariants {
                        thead { tr { th scope="col" { "Invariant" } th scope="col" { "Says" } th scope="col" { "Is" } } }
                        tbody {
                            @for invariant in invariants {
                                @let (class, state) = self.state(invariant);
                                tr {
                                    th scope="row" { (Text(&invariant.name)) }
                                    td { (claim(invariant)) }
                                    td { span class={ "mark " (class) } { (state) } }
                                }
                            }
                        }
                    }
                }
            }
        }
    }

    /// The compiler reports each invariant that it does not prove, by its name or at one of its terms.
    fn state(self, invariant: &Invariant) -> (&'static str, &'static str) {
        let name = format!("\"{}\"", invariant.name);
        let has = |code| self.in_file(invariant.span.file).any(|one| one.code == code && one.message.contains(&name));
        let is_refused =
            self.all.iter().any(|one| one.code.is_error() && invariant.terms().any(|term| term.span == one.span));
        match () {
            () if has(Code::Invariant) => ("bad", "false"),
            () if has(Code::UnprovenInvariant) || is_refused => ("bad", "not proved"),
            () if has(Code::DeadInvariant) => ("", "never applies"),
            () if invariant.is_checked_at_run_time => ("fact", "checked on every case"),
            () => ("verdict", "proved"),
        }
    }
}

fn claim(invariant: &Invariant) -> Markup {
    let all = |conditions: &[Condition]| {
        html! {
            @for (place, Condition { term, cell }) in conditions.iter().enumerate() {
                @if place > 0 { " and " }
                (Text(&term.name)) " is " code { (Text(&cell.text)) }
            }
        }
    };
    html! {
        @if !invariant.given.is_empty() { b { "If " } (all(&invariant.given)) b { ", then " } }
        @match &invariant.claim {
            Claim::Expect(expected) => (all(expected)),
            Claim::Monotonic(claim) => {
                (Text(&claim.output.name)) @if claim.never_falls { " never falls as " } @else { " never rises as " }
                (Text(&claim.input.name)) " rises"
            }
        }
    }
}
