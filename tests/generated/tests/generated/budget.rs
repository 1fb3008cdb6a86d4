//! Generated code, prepared code and the interpreter spend the same steps, and a plan changes no result.

use std::path::Path;

use spine_core::budget::Budget;
use spine_core::error::{Error, ErrorKind};
use spine_core::feel::eval::Scope;
use spine_core::feel::expr::{Expr, Op};
use spine_core::feel::plan::Mark;
use spine_core::table::{Evaluator, Table};
use spine_core::{json, limits};
use spine_generated::{Engine, FIXTURES, LOOPS, SPENDING_FIXTURES, SPENDING_LOOPS, Within};

use crate::engines::{self, Engines};

fn prepared(evaluator: &Evaluator, facts: &str, budget: &Budget) -> Result<String, Error> {
    let table = &evaluator.table;
    let facts = table.read_facts(facts.as_bytes())?;
    let outcome = evaluator.with_columns(&facts, budget, |scope| evaluator.decide(scope))?;
    Ok(json::written(|out| table.write_verdict(&outcome, out)))
}

fn interpreted(table: &Table, facts: &str, budget: &Budget) -> Result<String, Error> {
    let outcome = table.scan_within(&table.read_facts(facts.as_bytes())?, budget)?;
    Ok(json::written(|out| table.write_verdict(&outcome, out)))
}

/// Holds all three to the same result and the same steps left, with plenty, just enough, and too few.
/// It gives how many cases spent any.
fn spend_alike(folder: &Path, engine: &Engine, compiled: Within) -> usize {
    let engines = Engines::load(folder, engine);
    let mut spending = 0;
    for facts in engines::facts(folder, engine).iter().flat_map(|facts| cases(facts)) {
        let each = |steps: u64| {
            let budgets = [(); 3].map(|()| Budget::of(steps));
            let result = interpreted(&engines.evaluator.table, &facts, &budgets[0]);
            let others = [prepared(&engines.evaluator, &facts, &budgets[1]), compiled(&facts, &budgets[2])];
            for (other, budget) in others.iter().zip(&budgets[1..]) {
                let expected = (&result, budgets[0].left());
                assert_eq!((other, budget.left()), expected, "{} with {steps} steps on {facts}", engine.name);
            }
            (result, steps - budgets[0].left())
        };
        let (result, spent) = each(limits::STEPS);
        assert_eq!(result, engines.agreed(&facts));
        if spent > 0 {
            spending += 1;
            assert_eq!(each(spent).0, result);
            for too_few in [spent - 1, spent / 2] {
                assert_eq!(each(too_few).0.unwrap_err().kind(), ErrorKind::TooCostly);
            }
        }
    }
    spending
}

/// Some tables compute one expression for each `case`.
fn cases(facts: &str) -> Vec<String> {
    if !facts.contains(r#""case": 1,"#) {
        return vec![facts.to_owned()];
    }
    (1..200).map(|case| facts.replace(r#""case": 1"#, &format!(r#""case": {case}"#))).collect()
}

#[test]
fn the_fixtures_spend_alike() {
    for (name, compiled) in SPENDING_FIXTURES {
        let engine = FIXTURES.iter().find(|engine| engine.name == *name).unwrap();
        assert!(spend_alike(&engines::fixtures(), engine, *compiled) > 0, "{name}");
    }
}

#[test]
fn random_loops_spend_alike() {
    assert!(spend_alike(&engines::written("loops"), &LOOPS[0], SPENDING_LOOPS[0].1) > 800);
}

fn keeps_a_part(plan: &Expr) -> bool {
    matches!(plan.op, Op::Marked(Mark::Kept(_), _)) || plan.children().into_iter().any(keeps_a_part)
}

#[test]
fn a_plan_gives_the_value_or_the_first_error_of_its_expression() {
    let folder = engines::written("loops");
    let table = Engines::load(&folder, &LOOPS[0]).evaluator.table;
    let formulas: Vec<_> = table.rules.iter().filter_map(|rule| rule.then[0].formula()).collect();
    assert!(formulas.iter().filter(|formula| keeps_a_part(formula.planned())).count() > 40);
    let (mut values, mut failures) = (0, 0);
    for facts in engines::facts(&folder, &LOOPS[0]).iter().step_by(8) {
        let read = table.read_facts(facts.as_bytes()).unwrap();
        let scope = Scope::of_facts(&read);
        for formula in &formulas {
            // With the facts as literals and a budget at hand, the interpreter takes the expression as it stands.
            let literal = |part: &Expr| Some(part.fixed_at(scope.value(part.as_path().and(Some(part))?)?));
            let (written, budget) = (formula.expr.replaced(&mut { literal }), Budget::unlimited());
            let expected = scope.within(&budget).eval(&written);
            assert_eq!(scope.run(formula.planned()), expected, "{} on {facts}", formula.text);
            *if expected.is_ok() { &mut values } else { &mut failures } += 1;
        }
    }
    assert!(values > 4_000 && failures > 200, "{values} and {failures}");
}
