//! The questions, in order. Each function gives `None` if the person leaves without deciding.

use spine_core::json;

use super::keyboard::Keyboard;
use super::screen;
use crate::workflow::{AskPerson, Choice, Graph};
use crate::{Decision, RawJson, from_json, to_json};

const KEEP: &str = "keep";

pub struct Dialogue<'a, G: Graph> {
    ask: &'a AskPerson<G>,
    outputs: Vec<Choice>,
    keyboard: Keyboard<'a>,
}

/// One pass through the questions.
enum Attempt {
    Decided(Decision),
    /// The person answered "no", and chooses again.
    Withdrawn,
}

impl<'a, G: Graph> Dialogue<'a, G> {
    pub fn new(ask: &'a AskPerson<G>, keyboard: Keyboard<'a>) -> Self {
        Self { ask, outputs: ask.outputs(), keyboard }
    }

    pub fn decision(mut self) -> Option<Decision> {
        let name = self.name()?;
        let may_override = self.outputs.iter().any(|output| output.may_override);
        let words: &[&str] = if may_override { &["accept", "override"] } else { &["accept"] };
        loop {
            let attempt = match self.choose("Your decision", words)? {
                "accept" => self.confirm_figures(Decision::by(&name), &[])?,
                _ => self.overriding(&name)?,
            };
            if let Attempt::Decided(decision) = attempt {
                match self.ask.check(&decision) {
                    Ok(()) => return Some(decision),
                    Err(slip) => screen::say(&slip.to_string()),
                }
            }
        }
    }

    fn name(&mut self) -> Option<String> {
        loop {
            let name = self.keyboard.answer("Your name:")?;
            if !name.chars().any(char::is_alphanumeric) {
                screen::say("A name needs a letter or a digit.");
            } else if self.agrees(&format!("Decide as \"{name}\"?"))? {
                return Some(name);
            }
        }
    }

    fn overriding(&mut self, name: &str) -> Option<Attempt> {
        let (mut decision, mut changed) = (Decision::by(name), Vec::new());
        for output in self.outputs.clone().into_iter().filter(|output| output.may_override) {
            if let Some(value) = self.new_value(name, &output)? {
                decision = decision.set(&output.name, &value);
                changed.push((output, value));
            }
        }
        if changed.is_empty() {
            screen::say("Nothing was changed, so this is not an override.");
            return Some(Attempt::Withdrawn);
        }
        let names: Vec<&str> = changed.iter().map(|(output, _)| output.name.as_str()).collect();
        let Attempt::Decided(decision) = self.confirm_figures(decision, &names)? else {
            return Some(Attempt::Withdrawn);
        };
        let reason = self.keyboard.answer("Your reason:")?;
        screen::say(&format!("OVERRIDE by {name}: {reason}"));
        for (output, value) in &changed {
            screen::indented(&format!("{} = {}, in place of {}", output.name, to_json(value), output.recommended));
        }
        let is_agreed = self.agrees("Record this override?")?;
        Some(if is_agreed { Attempt::Decided(decision.reason(&reason)) } else { Attempt::Withdrawn })
    }

    /// The inner `None` keeps the recommendation.
    fn new_value(&mut self, name: &str, output: &Choice) -> Option<Option<RawJson>> {
        // Where "keep" is itself a value, the recommendation is kept by typing it.
        let can_keep = output.declared(KEEP).is_none();
        let domain = output.values.as_ref().map_or_else(|| output.domain.clone(), |values| values.join(", "));
        let null = if output.is_optional && !domain.contains("null") { ", or null" } else { "" };
        let keep = if can_keep { format!("`{KEEP}` for") } else { "recommended:".to_owned() };
        let question = format!("{} ({domain}{null}; {keep} {}):", output.name, output.recommended);
        // With every figure confirmed, `check` can fault only this value.
        let figures = self.outputs.iter().filter(|output| output.from_model);
        let otherwise_valid = figures.fold(Decision::by(name), |decision, figure| decision.confirm(&figure.name));
        loop {
            let typed = self.keyboard.answer(&question)?;
            if can_keep && typed.eq_ignore_ascii_case(KEEP) {
                return Some(None);
            }
            let checked = from_json::<RawJson>(output.as_json(&typed)).and_then(|value| {
                let trial = otherwise_valid.clone().set(&output.name, &value);
                // Only a change needs a reason, and `200.0` is no change from `200`.
                let is_change = self.ask.check(&trial).is_err();
                self.ask.check(&trial.reason("to come")).map(|()| is_change.then_some(value))
            });
            match checked {
                Ok(value) => return Some(value),
                Err(slip) => screen::say(&slip.to_string()),
            }
        }
    }

    /// Asks about each of a model's figures that the person has not replaced.
    fn confirm_figures(&mut self, mut decision: Decision, replaced: &[&str]) -> Option<Attempt> {
        for Choice { name, recommended, from_model, .. } in self.outputs.clone() {
            if from_model && !replaced.contains(&name.as_str()) {
                if !self.agrees(&format!("{name} = {recommended} comes from a model. Confirm it?"))? {
                    return Some(Attempt::Withdrawn);
                }
                decision = decision.confirm(&name);
            }
        }
        Some(Attempt::Decided(decision))
    }

    fn agrees(&mut self, question: &str) -> Option<bool> {
        self.choose(question, &["yes", "no"]).map(|word| word == "yes")
    }

    /// Takes a word or its first letter. There is no default.
    fn choose<'w>(&mut self, question: &str, words: &[&'w str]) -> Option<&'w str> {
        loop {
            let typed = self.keyboard.answer(&format!("{question} ({}):", words.join("/")))?.to_lowercase();
            match words.iter().find(|word| **word == typed || word[..1] == typed) {
                Some(word) => return Some(word),
                None => screen::say(&format!("Type {}.", words.join(" or "))),
            }
        }
    }
}

impl Choice {
    /// The declared value that was meant, as JSON. Letter case counts only where it tells two apart.
    fn declared(&self, typed: &str) -> Option<&String> {
        let (values, quoted) = (self.values.as_ref()?, json::quoted(typed));
        let mut alike = values.iter().filter(|value| value.to_lowercase() == quoted.to_lowercase());
        values.iter().find(|value| **value == quoted).or_else(|| alike.next().filter(|_| alike.next().is_none()))
    }

    /// What a person typed. Text needs no quotes. Whatever is not JSON
    /// becomes a string, for `check` to refuse in the output's terms.
    fn as_json(&self, typed: &str) -> String {
        let may_be_json = !self.is_text || typed.starts_with('"') || (self.is_optional && typed == "null");
        match self.declared(typed) {
            Some(value) => value.clone(),
            None if may_be_json && crate::from_json::<crate::RawJson>(typed).is_ok() => typed.to_owned(),
            None => json::quoted(typed),
        }
    }
}
