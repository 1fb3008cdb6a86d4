//! The recommendation, and the form that accepts or overrides it.

use maud::{Markup, html};
use spine_report::record::output;
use spine_report::{Text, mark, message, with_parsed};
use spine_runtime::workflow::Origin;

use super::answer::{Action, Answer, Asked, REASON, Slip};
use super::fields::{Control, Field, plain};
use super::wanted::wanted;
use crate::auth::Role;
use crate::cases::Question;
use crate::http::LONGEST_PROSE;
use crate::inbox::Session;

/// Longer text gets a box of several lines.
const ONE_LINE: usize = 40;

/// A value of one of the outputs of the node that asks.
pub fn value(question: &Question, asked: &Asked<'_>, json: &str) -> Markup {
    with_parsed(json, |value| output(&question.policy.checked, question.ask.node(), &asked.output.name, value))
}

pub fn recommendation(question: &Question, outputs: &[Asked<'_>]) -> Markup {
    html! {
        section.panel.verdict {
            dl.values {
                @for asked in outputs {
                    dt { (Text(&asked.output.name)) }
                    dd {
                        b { (value(question, asked, &asked.choice.recommended)) }
                        @if asked.choice.from_model { " " (mark(Origin::Model)) }
                    }
                }
            }
            @if let Some(annotation) = question.ask.matched_rule_annotation() { p { (Text(annotation)) } }
            p { a href="#reasoning" { "See why" } }
        }
    }
}

/// Every slip at the top of the page, each with a link to its field.
pub fn summary(slips: &[Slip]) -> Markup {
    html! {
        div.notice.bad role="alert" {
            p { b { "Not recorded." } }
            ul {
                @for slip in slips {
                    li {
                        @match &slip.field {
                            Some((name, label)) => { a href={ "#" (name) } { (Text(label)) } ": " (Text(&slip.words)) }
                            None => (message(&slip.words)),
                        }
                    }
                }
            }
        }
    }
}

pub struct Form<'a> {
    pub question: &'a Question,
    pub outputs: &'a [Asked<'a>],
    pub answer: &'a Answer,
    pub slips: &'a [Slip],
}

impl Form<'_> {
    pub fn render(&self, session: &Session) -> Markup {
        let Self { question, outputs, answer, .. } = *self;
        let role = question.case.role.as_deref();
        if !session.caller.has(Role::Decide) {
            return html! { p.notice { "You can read this case. Deciding it needs the role " code { "decide" } "." } };
        }
        if !session.caller.acts_as(role) {
            let role = Text(role.unwrap_or_default());
            return html! { p.notice { "You can read this case. Deciding it needs a token that acts as " (role) "." } };
        }
        let changeable: Vec<_> = outputs.iter().filter(|asked| asked.choice.may_override).collect();
        let is_overriding = answer.action().is_some_and(|action| action != Action::Accept)
            || !answer.reason().is_empty()
            || changeable.iter().any(|asked| asked.field.is_edited(answer));
        html! {
            form.panel method="post" action=(super::path(&question.case.id)) autocomplete="off" {
                // Enter in a field presses a form's first button, and outside a dialog this one does nothing.
                // A disabled one would not do: from a checkbox, Chromium passes over it and presses the next.
                button hidden formmethod="dialog" {}
                (session.form_token())
                input type="hidden" name="node" value=(question.ask.node());
                h3 { "Decide as " bdi { (Text(&session.caller.name)) } }
                @for asked in outputs {
                    @if let Some(name) = &asked.confirmation { (self.confirmation(asked, name)) }
                }
                p { button.primary name="action" value="accept" { "Accept the recommendation" } }
                @if !changeable.is_empty() {
                    details open[is_overriding] {
                        summary { "Override it" }
                        @for asked in changeable { (self.field(&asked.field)) }
                        (self.reason())
                        p { button name="action" value="override" { "Review the override" } }
                        p.quiet { small { "You will see what it leads to before it is recorded." } }
                    }
                }
            }
        }
    }

    fn slips_at(&self, name: &str) -> impl Iterator<Item = &Slip> {
        self.slips.iter().filter(move |slip| slip.field.as_ref().is_some_and(|(field, _)| field == name))
    }

    /// The value of `aria-invalid`.
    fn invalid(&self, name: &str) -> Option<&'static str> {
        self.slips_at(name).next().map(|_| "true")
    }

    /// What stands under a field: its slips, or else its hint.
    fn note(&self, name: &str, hint: &str) -> Markup {
        html! {
            div id={ (name) "-note" } {
                @for slip in self.slips_at(name) { p.slip { (Text(&slip.words)) } }
                @if self.invalid(name).is_none() && !hint.is_empty() { small { (Text(hint)) } }
            }
        }
    }

    fn confirmation(&self, asked: &Asked<'_>, name: &str) -> Markup {
        html! {
            label.confirm {
                input type="checkbox" id=(name) name=(name) checked[self.answer.get(name).is_some()]
                    aria-invalid=[self.invalid(name)] aria-describedby={ (name) "-note" };
                span {
                    "I have checked that " (Text(&asked.output.name)) " is "
                    b { (value(self.question, asked, &asked.choice.recommended)) } ", which comes from a model."
                }
            }
            (self.note(name, ""))
        }
    }

    fn reason(&self) -> Markup {
        html! {
            div.field {
                label for=(REASON) { "Your reason" }
                // With `maxlength`, a browser would cut a pasted text and not say so.
                textarea id=(REASON) name=(REASON) rows="3" aria-invalid=[self.invalid(REASON)] aria-describedby={ (REASON) "-note" } {
                    (self.answer.reason())
                }
                (self.note(REASON, &format!("Up to {LONGEST_PROSE} characters")))
            }
        }
    }

    fn field(&self, field: &Field) -> Markup {
        let name = &field.name;
        let (current, invalid, note) = (field.current(self.answer), self.invalid(name), format!("{name}-note"));
        let or_none = if field.shape.may_be_null() { ". Leave it empty for none" } else { "" };
        let lines = || html! { textarea id=(name) name=(name) rows="3" aria-invalid=[invalid] aria-describedby=(note) { (current) } };
        let (control, hint) = match &field.control {
            Control::Members(members) => return self.group(field, members.iter().map(|member| &member.field), ""),
            Control::Items(items) => {
                return self.group(field, items.iter(), "Fill in the last item to add it. Empty an item to remove it");
            }
            Control::Fixed => return self.group(field, [].into_iter(), "This can be changed only through the API"),
            Control::Select(options) => {
                let select = html! {
                    select id=(name) name=(name) aria-invalid=[invalid] aria-describedby=(note) { (options_of(field, options, current)) }
                };
                (select, String::new())
            }
            Control::Lines(item) => (lines(), format!("On each line, give {}", wanted(item))),
            Control::Text => {
                let is_long = current.contains(['\n', '\r']) || field.prefilled.chars().count() > ONE_LINE;
                let input = html! { input id=(name) name=(name) value=(current) aria-invalid=[invalid] aria-describedby=(note); };
                (if is_long { lines() } else { input }, format!("Give {}{or_none}", wanted(&field.shape)))
            }
        };
        html! { div.field { label for=(name) { (Text(&field.label)) } (control) (self.note(name, &hint)) } }
    }

    fn group<'f>(&self, field: &Field, parts: impl Iterator<Item = &'f Field>, hint: &str) -> Markup {
        html! {
            fieldset.field id=(field.name) {
                legend { (Text(&field.label)) }
                (self.note(&field.name, hint))
                @for part in parts { (self.field(part)) }
            }
        }
    }
}

/// The recommendation is always among them, or a browser would choose the first in its place.
fn options_of(field: &Field, options: &[String], current: &str) -> Markup {
    let mut options: Vec<&str> = options.iter().map(String::as_str).collect();
    for extra in field.shape.may_be_null().then_some("").into_iter().chain([&*field.prefilled]) {
        if !options.contains(&extra) {
            options.push(extra);
        }
    }
    html! {
        @for json in options {
            option value=(json) selected[json == current] {
                @if json.is_empty() { "No value" } @else { (with_parsed(json, |value| html! { (Text(plain(value))) })) }
                @if json == field.prefilled { " (recommended)" }
            }
        }
    }
}
