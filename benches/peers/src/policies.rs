//! Whole calls and whole policies. Each graph in `graphs` gives the same answers, without checking any schema.

use std::hint::black_box;

use serde_json::{Value, json};
use spine_benches::calls::{self, pass};
use spine_benches::rows;
use spine_dmn::samples::{food_benefit, motor};
use spine_runtime::{Decimal, Outcome, ToJson, to_json};
use tokio::runtime::Runtime;
use zen_engine::{Decision, Variable};

use crate::{is_wanted, race, zen};

/// Rows of facts, and what Spine answers to each, as zen-engine's graph gives it.
type Cases = Vec<(String, Value)>;

pub fn compare(tokio: &Runtime) {
    println!("| policy | zen-engine | by hand | compiled | zen over it | loaded | over compiled |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let policies: [(&str, fn() -> Cases); 4] =
        [("shipping", shipping), ("affordability", affordability), ("motor", motor), ("benefit", benefit)];
    for (name, cases) in policies.into_iter().filter(|(name, _)| is_wanted(name)) {
        let decision = zen::policy(name);
        let variables = checked(&decision, cases(), tokio);
        let mut by_zen = || {
            tokio.block_on(async {
                for variable in &variables {
                    black_box(decision.evaluate(variable.clone()).await.unwrap());
                }
            });
        };
        // A policy's facts are ready, as zen-engine's are. A table's are built and validated in each call.
        let named = |way: &str| pass(&format!("{name}/{way}"));
        let mut compiled = named("ready").or_else(|| named("compiled")).unwrap();
        let [by_hand, loaded] = ["by-hand", "loaded"].map(named);
        let is_there = [by_hand.is_some(), loaded.is_some()];
        let [mut by_hand, mut loaded] = [by_hand, loaded].map(|pass| pass.unwrap_or_else(|| Box::new(|| ())));
        let [zen, by_hand, compiled, loaded] =
            race(rows::COUNT, [&mut by_zen, &mut by_hand, &mut compiled, &mut loaded]);
        let by_hand = if is_there[0] { format!("{by_hand:.1}") } else { String::new() };
        let loaded = if is_there[1] { format!("{loaded:.0} | {:.1}", loaded / compiled) } else { "|".to_owned() };
        println!("| {name} | {zen:.0} | {by_hand} | {compiled:.1} | {:.0} | {loaded} |", zen / compiled);
    }
    println!();
}

/// The rows as zen-engine takes them, once it has given Spine's answer to each.
fn checked(decision: &Decision, cases: Cases, tokio: &Runtime) -> Vec<Variable> {
    let check = |(row, expected): (String, Value)| {
        let variable: Variable = serde_json::from_str(&row).unwrap();
        let answer = tokio.block_on(decision.evaluate(variable.clone())).unwrap().result.to_value();
        for (key, expected) in expected.as_object().unwrap() {
            assert!(are_alike(&answer[key], expected), "{key} is {}, not {expected}, for {row}", answer[key]);
        }
        variable
    };
    cases.into_iter().map(check).collect()
}

/// One engine writes 4.5 where the other has 4.50.
fn are_alike(theirs: &Value, ours: &Value) -> bool {
    let number = |value: &Value| value.to_string().parse::<Decimal>().ok();
    theirs == ours || number(ours).is_some_and(|ours| number(theirs) == Some(ours))
}

fn value(of: &impl ToJson) -> Value {
    serde_json::from_str(&to_json(of)).unwrap()
}

fn shipping() -> Cases {
    let case = |order| (format!(r#"{{"order": {}}}"#, to_json(order)), value(&calls::ship(order).unwrap().outputs));
    rows::orders().iter().map(case).collect()
}

fn affordability() -> Cases {
    let case =
        |fields| (format!(r#"{{"application": {}}}"#, to_json(fields)), value(&calls::afford(fields).unwrap().outputs));
    rows::applications().iter().map(case).collect()
}

fn motor() -> Cases {
    let case = |row: String| {
        let (outcome, price, failed) = match motor::evaluate(&spine_runtime::from_json(&row).unwrap()).unwrap() {
            Outcome::Decided(all) => (value(&all.underwriting.outputs), all.price, all.eligibility),
            Outcome::Waiting(motor::Waiting::Underwriting { underwriting, price, eligibility, .. }) => {
                (value(underwriting.recommended()), price, eligibility)
            }
        };
        let (total, reasons) = (value(&price.map(|price| price.outputs.total)), value(&failed));
        (row, json!({"outcome": outcome["outcome"], "total": total, "reasons": reasons["outputs"]["reason"]}))
    };
    rows::quotes().into_iter().map(case).collect()
}

fn benefit() -> Cases {
    let case = |row: String| {
        let (mut answer, reasons) =
            match food_benefit::evaluate(&spine_runtime::from_json(&row).unwrap(), None).unwrap() {
                Outcome::Decided(all) => (value(&all.determination.outputs), all.reasons),
                Outcome::Waiting(food_benefit::Waiting::Determination { determination, reasons, .. }) => {
                    (value(determination.recommended()), reasons)
                }
                Outcome::Waiting(_) => panic!("no row has a pay stub"),
            };
        answer["reasons"] = reasons.iter().map(|hit| value(hit.outputs)).collect();
        (row, answer)
    };
    rows::households().into_iter().map(case).collect()
}
