//! The strings that a policy compares each fact with. A function of strings has no formula, so examples try these.

use std::collections::HashMap;

use spine_core::feel::cell::Cell;
use spine_core::feel::expr::{Expr, Op, Type};
use spine_core::feel::functions::Operation;
use spine_core::number;
use spine_core::policy::Policy;
use spine_core::schema::matching;
use spine_core::table::Then;
use spine_core::value::Value;

use super::Spot;
use crate::world::{in_scope, invariants};

/// A fact that is compared with more strings than this is looked up, and is not taken apart.
const MOST_WORDS: usize = 100;
const LONGEST_RUN: i64 = 300;

/// By the last name on the way to a fact.
#[derive(Default)]
pub struct Hints(HashMap<String, Found>);

#[derive(Clone, Default)]
struct Found {
    words: Vec<String>,
    /// Whether it is given to a function that has no formula.
    is_called: bool,
}

impl Hints {
    pub fn of<'a>(policies: impl Iterator<Item = &'a Policy>) -> Self {
        let mut hints = Self::default();
        for policy in policies {
            for table in policy.tables() {
                table.columns.iter().for_each(|column| hints.add(&column.formula.expr, &column.cells));
                let outputs = table.results().flatten().filter_map(Then::formula);
                outputs.for_each(|formula| hints.add(&table.without_columns(&formula.expr), &[]));
            }
            policy.nodes.iter().filter_map(|node| node.only_if()).for_each(|only_if| hints.add(&only_if.in_scope, &[]));
            for condition in invariants(policy).iter().flat_map(|invariant| invariant.conditions()) {
                hints.add(&in_scope(policy, &condition.term), std::slice::from_ref(&condition.cell));
            }
        }
        hints
    }

    fn add(&mut self, expr: &Expr, cells: &[Cell]) {
        let ends = cells.iter().flat_map(|cell| &cell.tests).flat_map(|test| test.ends());
        let mut literals: Vec<&Value> = ends.map(|(_, end)| end).take(2 * MOST_WORDS).collect();
        let (mut found, mut names, mut pending, mut has_length) = (Found::default(), Vec::new(), vec![expr], false);
        while let Some(part) = pending.pop() {
            match &part.op {
                Op::Literal(Value::List(items)) => literals.extend(items.iter()),
                Op::Literal(value) => literals.push(value),
                Op::Fact(path) => names.push(path.leaf().name.as_str()),
                Op::Field(_, name) => names.push(name),
                Op::Call(function, arguments) if function.parameters[0].item == Type::String => {
                    found.is_called |= !matches!(function.operation, Operation::StartsWith | Operation::Compare);
                    has_length |= function.operation == Operation::StringLength;
                    if matches!(function.operation, Operation::Matches | Operation::MatchesWith) {
                        found.words.extend(
                            arguments[1].as_literal().and_then(Value::as_str).map(matching).unwrap_or_default(),
                        );
                    }
                }
                _ => {}
            }
            pending.extend(part.children());
        }
        found.words.extend(literals.iter().filter_map(|literal| literal.as_str()).map(str::to_owned));
        let lengths =
            literals.iter().filter(|_| has_length).filter_map(|literal| number::to_integer(literal.ordinal()?));
        let lengths =
            lengths.filter(|length| (0..LONGEST_RUN).contains(length)).flat_map(|length| [length, length + 1]);
        found.words.extend(lengths.map(|length| "a".repeat(length as usize)));
        for name in names {
            let known = self.0.entry(name.to_owned()).or_default();
            known.is_called |= found.is_called;
            for word in &found.words {
                if known.words.len() <= MOST_WORDS && !known.words.contains(word) {
                    known.words.push(word.clone());
                }
            }
        }
    }

    pub fn spellings(&self, spot: &Spot) -> Option<Vec<Value>> {
        let found = self.0.get(&spot.name).cloned().unwrap_or_default();
        if found.words.len() > MOST_WORDS {
            return None;
        }
        let words: Vec<&str> = found.words.iter().map(String::as_str).collect();
        let unchecked = || {
            let longer = words.iter().flat_map(|word| [word.to_string(), format!("{word}1"), word.to_lowercase()]);
            ["text", "", "1"].map(str::to_owned).into_iter().chain(longer).collect::<Vec<_>>()
        };
        let all = spot.spellings(&words).or_else(|| found.is_called.then(unchecked))?;
        Some(all.into_iter().map(Value::from).collect())
    }
}
