//! What an override leads to, before it is final. The run is taken on as it would be, and nothing is stored.

use maud::{Markup, html};
use spine_core::json;
use spine_report::Text;

use super::answer::{Answer, Asked, Filled};
use super::fields::{Control, plain};
use super::form::value;
use super::later;
use super::unusual::{self, Unusual};
use crate::auth::Role;
use crate::cases::{Handover, Outcome, Question, State};
use crate::inbox::{Session, layout};
use crate::problem::Result;

pub struct Preview<'a> {
    pub question: &'a Question,
    pub outputs: &'a [Asked<'a>],
    pub answer: &'a Answer,
    pub filled: &'a Filled,
    pub handover: &'a Handover,
    pub is_superseded: bool,
}

impl Preview<'_> {
    pub fn render(&self, session: &Session) -> Result<Markup> {
        let Self { question, outputs, answer, filled, .. } = *self;
        let unusual = unusual::unusual(question.table(), question.ask.matched_rule_index(), outputs, &filled.changes);
        let usual = self.with_usual_values(&unusual);
        let is_issued = matches!(self.handover, Handover::End(ending) if ending.outcome == Outcome::Emit);
        let sees_all = session.caller.has(Role::Read) || (is_issued && !self.is_superseded);
        let later = later::verdicts(question, &filled.decision, sees_all)?;
        Ok(html! {
            div.preview {
                h2 { "Check your override" }
                p { "Nothing is recorded yet. Once it is, it cannot be undone." }
                section.panel.verdict {
                    h3 { bdi { (Text(question.ask.node())) } }
                    (self.values(&unusual))
                    p { "Your reason: " bdi.string { (Text(answer.reason())) } }
                }
                @if !unusual.is_empty() { (self.warning(&unusual)) }
                h2 { "What it leads to" }
                @for verdict in later { (verdict) }
                p { b { (self.what_follows()) } }
                div.row {
                    @if let Some(usual) = &usual {
                        (self.form(session, usual, html! { button.primary name="action" value="override" { "Use the table's values" } }))
                    }
                    (self.form(session, answer, html! {
                        input type="hidden" name="previewed" value=(filled.digest);
                        button.primary[unusual.is_empty()] name="action" value="record" {
                            "Record the override" @if !unusual.is_empty() { " as it is" }
                        }
                    }))
                    (self.form(session, answer, html! { button name="action" value="edit" { "Change it" } }))
                }
            }
        })
    }

    fn values(&self, unusual: &[Unusual]) -> Markup {
        html! {
            table.beside {
                thead { tr { td {} th scope="col" { "Your decision" } th scope="col" { "Recommended" } } }
                tbody {
                    @for (place, (asked, change)) in self.outputs.iter().zip(&self.filled.changes).enumerate() {
                        tr {
                            th scope="row" { (Text(&asked.output.name)) }
                            td {
                                b { (value(self.question, asked, change.as_ref().unwrap_or(&asked.choice.recommended))) } " "
                                @if change.is_some() {
                                    span.mark.flag { "changed" }
                                } @else {
                                    span.mark.bad[unusual.iter().any(|kept| kept.place == place)] { "not changed" }
                                }
                            }
                            td { (value(self.question, asked, &asked.choice.recommended)) }
                        }
                    }
                }
            }
        }
    }

    fn warning(&self, unusual: &[Unusual]) -> Markup {
        let Self { question, outputs, filled, .. } = *self;
        html! {
            div.notice.bad role="alert" {
                p {
                    "Some values are still those of the recommendation. The table does not give them with "
                    @for (nth, place) in unusual::choices(outputs, &filled.changes).into_iter().enumerate() {
                        @if nth > 0 { " and " }
                        b { (value(question, &outputs[place], filled.changes[place].as_deref().unwrap_or_default())) }
                    }
                    "."
                }
                ul {
                    @for Unusual { place, usual } in unusual {
                        @let asked = &outputs[*place];
                        li {
                            (Text(&asked.output.name)) " is still " b { (value(question, asked, &asked.choice.recommended)) } ". "
                            @match usual {
                                Some(usual) => { "The table gives " b { (value(question, asked, usual)) } "." }
                                None => "In the table it depends on the case.",
                            }
                        }
                    }
                }
            }
        }
    }

    /// The answer with the table's own values in place of the unusual ones, where it has one that a field can hold.
    fn with_usual_values(&self, unusual: &[Unusual]) -> Option<Answer> {
        let typed = |kept: &Unusual| {
            let (field, usual) = (&self.outputs[kept.place].field, json::parse(kept.usual.as_ref()?).ok()?);
            let text = match field.control {
                Control::Select(_) if !usual.root().is_null() => usual.root().canonical(),
                Control::Select(_) | Control::Text => plain(usual.root()),
                _ => return None,
            };
            Some((field.name.clone(), text))
        };
        let mut fields: Vec<_> = unusual.iter().filter_map(typed).collect();
        if fields.is_empty() {
            return None;
        }
        let others: Vec<_> =
            self.answer.0.iter().filter(|(name, _)| fields.iter().all(|(new, _)| new != name)).cloned().collect();
        fields.extend(others);
        Some(Answer(fields))
    }

    fn form(&self, session: &Session, answer: &Answer, button: Markup) -> Markup {
        let typed = answer.0.iter().filter(|(name, _)| !["action", "form_token", "previewed"].contains(&name.as_str()));
        html! {
            form method="post" action=(super::path(&self.question.case.id)) {
                (session.form_token())
                (layout::hidden(typed))
                (button)
            }
        }
    }

    fn what_follows(&self) -> Markup {
        html! {
            @match self.handover {
                Handover::Rest(rest) if rest.state == State::AwaitingPerson => {
                    "The case then waits for " (Text(rest.role.as_deref().unwrap_or("a person"))) " at "
                    (Text(rest.node.as_deref().unwrap_or_default())) "."
                }
                Handover::Rest(_) => "The case then goes on to its models or their reviewers.",
                Handover::End(ending) if ending.outcome == Outcome::Emit && self.is_superseded => {
                    "The case then ends, and nothing is issued, since a later case supersedes it."
                }
                Handover::End(ending) if ending.outcome == Outcome::Emit => "The case then ends, and its results are issued.",
                Handover::End(ending) => {
                    "The case then ends, and nothing is issued: " (layout::outcome_words(ending.outcome).to_lowercase())
                    @if let Some(reason) = &ending.reason { " (" (Text(reason)) ")" } "."
                }
            }
        }
    }
}
