//! The recommendation, and the form that accepts or overrides it.

use maud::{Markup, html};
use spine_report::{Text, mark, value, with_parsed};
use spine_runtime::workflow::{AskPerson, Choice, Origin};

use super::Session;
use super::answer::{self, Answer};
use crate::auth::Role;

pub fn recommendation(ask: &AskPerson) -> Markup {
    html! {
        section.panel.verdict {
            dl.values {
                @for output in ask.outputs() {
                    dt { (Text(&output.name)) }
                    dd {
                        b { (with_parsed(&output.recommended, value)) }
                        @if output.from_model { " " (mark(Origin::Model)) }
                    }
                }
            }
            p.quiet {
                @match ask.matched_rule_index() {
                    Some(rule) => { "By rule " (rule) }
                    None => { "By the table's default" }
                }
                @if let Some(annotation) = ask.matched_rule_annotation() { ": " (Text(annotation)) }
            }
        }
    }
}

pub fn form(ask: &AskPerson, role: Option<&str>, session: &Session, answer: &Answer) -> Markup {
    if !session.caller.has(Role::Decide) {
        return html! { p.notice { "You can read this case. Deciding it needs the role " code { "decide" } "." } };
    }
    if !session.caller.acts_as(role) {
        let role = Text(role.unwrap_or_default());
        return html! { p.notice { "You can read this case. Deciding it needs a token that acts as " (role) "." } };
    }
    let outputs = ask.outputs();
    let outputs = || outputs.iter().enumerate();
    html! {
        form.panel method="post" autocomplete="off" {
            // Enter in a field presses a form's first button, and outside a dialog this one does nothing.
            // A disabled one would not do: from a checkbox, Chromium passes over it and presses the next.
            button hidden formmethod="dialog" {}
            (session.form_token())
            input type="hidden" name="node" value=(ask.node());
            h3 { "Decide as " bdi { (Text(&session.caller.name)) } }
            @for (place, output) in outputs().filter(|(_, output)| output.from_model) {
                label.confirm {
                    input type="checkbox" name={ "confirm-" (place) } checked[answer.has_confirmed(place)];
                    span {
                        "I have checked that " (Text(&output.name)) " is "
                        b { (with_parsed(&output.recommended, value)) } ", which comes from a model."
                    }
                }
            }
            p { button.primary name="action" value="accept" { "Accept the recommendation" } }
            @if outputs().any(|(_, output)| output.may_override) {
                details open[answer.is_override() || has_edits(ask, answer)] {
                    summary { "Override it" }
                    @for (place, output) in outputs().filter(|(_, output)| output.may_override) {
                        (field(place, output, answer))
                    }
                    div.field {
                        label for="reason" { "Your reason" }
                        textarea id="reason" name="reason" rows="3" { (answer.reason()) }
                    }
                    p { button name="action" value="override" { "Record the override" } }
                }
            }
        }
    }
}

fn has_edits(ask: &AskPerson, answer: &Answer) -> bool {
    let is_edited = |(place, output)| answer.typed(place).is_some_and(|typed| typed != answer::prefilled(output));
    ask.outputs().iter().enumerate().any(is_edited)
}

fn field(place: usize, output: &Choice, answer: &Answer) -> Markup {
    let name = format!("output-{place}");
    let current = answer.typed(place).map_or_else(|| answer::prefilled(output), str::to_owned);
    html! {
        div.field {
            label for=(name) { (Text(&output.name)) }
            @if output.values.is_some() {
                select id=(name) name=(name) {
                    @for json in options(output) {
                        option value=(json) selected[json == current] {
                            (Text(spine_runtime::from_json::<String>(json).unwrap_or_else(|_| json.to_owned())))
                            @if json == output.recommended { " (recommended)" }
                        }
                    }
                }
            } @else {
                input id=(name) name=(name) value=(current) aria-describedby={ (name) "-hint" };
                small id={ (name) "-hint" } { (Text(&output.domain)) @if output.is_optional { "; empty for none" } }
            }
        }
    }
}

/// The recommendation is always among them, or a browser would choose the first in its place.
fn options(output: &Choice) -> Vec<&str> {
    let mut options: Vec<&str> = output.values.iter().flatten().map(String::as_str).collect();
    for extra in output.is_optional.then_some("null").into_iter().chain([&*output.recommended]) {
        if !options.contains(&extra) {
            options.push(extra);
        }
    }
    options
}
