//! Invariants, diffs, partial facts and generated cases on random policies, against trying every case.

mod boundaries;
mod diff;
mod invariants;
mod partial;
mod partial_arithmetic;

use std::path::Path;
use std::sync::Arc;

use spine_core::error::Error;
use spine_core::feel::eval::Scope;
use spine_core::invariant::Term;
use spine_core::policy::{Node, Policy};
use spine_core::table::Outcome;
use spine_core::value::Value;
use spine_core::{json, read};
use spine_project::{Example, Loader, Style};
use spine_random::{FIELDS, Forms};

/// What each table gave, which is nothing if it was skipped, or the code of its error. `None` above one that failed.
type Verdicts = Vec<Option<Result<Vec<Outcome>, &'static str>>>;

/// This many seeds of plain policies, and half as many of those with all the forms.
fn seeds(count: u64) -> impl Iterator<Item = u64> {
    (0..count).chain(Forms::FIRST_SEED..Forms::FIRST_SEED + count / 2)
}

fn load(path: &Path) -> Arc<Policy> {
    Loader::default()
        .one(path, Loader::policy)
        .unwrap_or_else(|(sources, faults)| panic!("{}", sources.render(&faults, Style::Plain)))
}

/// The files beside a path, for the message of a failure.
fn shown(path: &Path) -> String {
    let files = crate::support::files(path.parent().unwrap(), ".yaml");
    files.iter().map(|file| format!("# {}\n{}", file.display(), std::fs::read_to_string(file).unwrap())).collect()
}

/// A place among the values of each field of `f`, and then the edge's field.
fn all_choices(is_workflow: bool) -> Vec<[usize; 4]> {
    (0..if is_workflow { 135 } else { 45 }).map(|at| [at % 5, at / 5 % 3, at / 15 % 3, at / 45]).collect()
}

/// The facts, without the fields that are not `known`.
fn facts(choice: [usize; 4], known: [bool; 3]) -> String {
    let fields = (0..3).filter(|&at| known[at]).map(|at| format!(r#""{}":{}"#, FIELDS[at].0, FIELDS[at].1[choice[at]]));
    format!(r#"{{"f":{{{}}}}}"#, fields.collect::<Vec<_>>().join(","))
}

fn example(choice: [usize; 4]) -> Example {
    Example {
        facts: facts(choice, [true; 3]),
        edges: vec![("e".to_owned(), format!(r#"{{"d":{}}}"#, choice[3]))],
        overrides: Vec::new(),
    }
}

/// An example as a diagnostic writes it.
fn example_of(facts: &str, edges: Option<&str>) -> Example {
    let answer = |edges| Some(("e".to_owned(), json::parse(edges).unwrap().root().get("e")?.source().to_owned()));
    let edge = edges.and_then(answer);
    Example { facts: facts.to_owned(), edges: edge.into_iter().collect(), overrides: Vec::new() }
}

/// By the row scan: the verdicts, and the value of each term.
fn scanned(policy: &Policy, example: &Example, terms: &[&Term]) -> (Verdicts, Vec<Option<Value>>) {
    let facts = &policy.facts;
    let mut values = read::from_bytes(example.facts.as_bytes(), |json, faults| facts.read(json, faults)).unwrap();
    match policy.lone_table() {
        Some(table) => {
            let verdict = table.scan_unchecked(&values).map_err(|error| error.code());
            values.push(verdict.as_ref().map_or(Value::Null, |outcome| Value::Object(outcome.outputs.clone())));
            let value = |term: &&Term| {
                Scope::of_facts(&values).value(&term.expr).filter(|_| verdict.is_ok() || term.name.starts_with("f."))
            };
            let terms = terms.iter().map(value).collect();
            (vec![Some(verdict.map(|outcome| vec![outcome]))], terms)
        }
        None => {
            let answer = |_, node: &Node| {
                read::from_bytes(example.edges[0].1.as_bytes(), |json, faults| node.read_answer(json, faults))
            };
            let trial = policy.trial(policy.with_answers(values, answer).unwrap(), |_| None);
            let verdict = |verdict: &Option<Result<Vec<Outcome>, Error>>| {
                verdict.clone().map(|all| all.map_err(|error| error.code()))
            };
            (
                trial.verdicts[1..].iter().map(verdict).collect(),
                terms.iter().map(|term| policy.value_in(&trial, term)).collect(),
            )
        }
    }
}
