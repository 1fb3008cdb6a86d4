//! The nearest facts that would give a case another verdict.

use maud::{Markup, html};
use spine_core::json;
use spine_core::policy::{Counted, Trial};
use spine_project::whatif::{Alternative, Alternatives, Changed, Wish};

use super::Case;
use crate::format::Format;
use crate::values::{absent, inline, literal, pair};
use crate::{Text, with_parsed, words};

impl Case<'_> {
    pub(super) fn what_if(&self, wish: &Wish<'_>, alternatives: &Alternatives) -> Markup {
        html! {
            p {
                "Wanted: "
                @for (place, wanted) in wish.wanted.iter().enumerate() {
                    @let (output, cell) = wanted.split_once('=').unwrap_or((wanted, ""));
                    @if place > 0 { ", and " }
                    bdi { (Text(output.trim())) } " is " code { (words::cell_text(cell)) }
                }
                ". Free to change: " bdi { (Text(wish.varied.join(", "))) } "."
            }
            @for alternative in &alternatives.found { section.panel { (self.alternative(alternative)) } }
            @if let Some(doubt) = &alternatives.doubt {
                p.notice {
                    @if alternatives.found.is_empty() { "None was found, but there may be one: " }
                    @else { "There may be others, or nearer ones: " }
                    (words::message(doubt))
                }
            } @else if alternatives.found.is_empty() {
                p.notice { "No values of those facts give that." }
            }
        }
    }

    fn alternative(&self, alternative: &Alternative) -> Markup {
        if alternative.changes.is_empty() {
            return html! { p { "The case gives that as it is." } };
        }
        html! {
            p {
                @for (place, Changed { path, from, to }) in alternative.changes.iter().enumerate() {
                    @let format = Format::along(path, &|name| self.format.named(name));
                    @if place == 0 { "If " } @else { ", and " }
                    bdi { (Text(path)) }
                    @if to.is_null() { " had " } @else { " were " }
                    b { (literal(to, &format)) } ", not " (literal(from, &format))
                }
                ", the results would be:"
            }
            @if let Ok(trial) = alternative.example.trial(self.workflow) {
                p.pairs {
                    @for result in self.workflow.results() {
                        @let (node, output) = self.workflow.names_of(result);
                        @let value = self.result_of(&trial, result).unwrap_or_else(|| absent("no verdict"));
                        (pair(&format!("{node}.{output}"), value))
                    }
                }
                @if self.workflow.nodes.iter().any(|node| node.human().is_some()) {
                    p.quiet { small { "A person who is asked may still decide otherwise." } }
                }
            }
        }
    }

    fn result_of(&self, trial: &Trial, result: Counted) -> Option<Markup> {
        let decision = self.workflow.nodes[result.node].decision()?;
        let outcomes = trial.verdicts[result.node].as_ref()?.as_ref().ok()?;
        if trial.is_skipped(result.node) {
            return Some(absent("skipped"));
        }
        let output = &decision.table.verdict[result.output];
        let values = outcomes.iter().map(|outcome| &outcome.outputs[result.output]);
        let written = json::written(|out| match decision.for_each {
            Some(_) => json::write_array(values, out, |value, out| output.shape.write(value, out)),
            None => values.for_each(|value| output.shape.write(value, out)),
        });
        let format = self.format.table(result.node).verdict.field(&output.name);
        Some(with_parsed(&written, |value| inline(value, &format)))
    }
}
