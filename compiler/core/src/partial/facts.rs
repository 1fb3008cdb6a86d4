//! The facts that are known so far.

use super::Interview;
use crate::error::{self, Error};
use crate::feel::path::{Path, Step};
use crate::invariant::Invariant;
use crate::json::{self, Json};
use crate::read::{self, Faults};
use crate::shape::{Form, Object};
use crate::table::{Table, Then};
use crate::value::Value;

#[derive(Clone, Debug)]
pub struct Known {
    /// The table's facts, with null for whatever is missing.
    pub(super) facts: Vec<Value>,
    /// One for each question.
    states: Vec<State>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Given,
    Missing,
    /// Everything that could have made it null is there.
    MissingButNotNull,
}

/// One fact, as generated code hands it over.
pub enum Given {
    Scalar(Value),
    Json(String),
}

pub(super) fn paths(table: &Table, is_checked: fn(&Invariant) -> bool) -> impl Iterator<Item = &Path> {
    let formulas =
        table.columns.iter().map(|column| &column.formula).chain(table.results().flatten().filter_map(Then::formula));
    let checked = table.invariants.iter().filter(move |one| is_checked(one)).flat_map(|one| one.conditions());
    let exprs = formulas.map(|formula| &formula.expr).chain(checked.map(|condition| &condition.term.expr));
    exprs.flat_map(|expr| expr.paths())
}

/// The paths that a table reads, sorted. A list or a union is asked for whole, and so is an object that is used whole.
pub(super) fn questions(table: &Table, is_checked: fn(&Invariant) -> bool) -> Vec<Path> {
    let whole = |path: &Path| {
        let is_object = |step: &&Step| matches!(step.shape.inner(), Form::Object(_));
        let names = path.names().take(path.steps.iter().take_while(is_object).count() + 1);
        crate::feel::expr::Expr::at(&table.facts, names)?.as_path().cloned()
    };
    let mut paths: Vec<Path> = paths(table, is_checked).filter_map(whole).collect();
    paths.sort_by(|a, b| a.names().cmp(b.names()));
    paths.dedup_by(|inner, outer| inner.starts_with(&outer.steps));
    paths
}

impl Known {
    pub(super) fn has(&self, question: usize) -> bool {
        self.states[question] == State::Given
    }

    pub(super) fn may_be_null(&self, question: usize) -> bool {
        self.states[question] != State::MissingButNotNull
    }

    fn give(&mut self, question: usize, path: &Path, value: Value) {
        let Some((leaf, parents)) = path.steps.split_last() else { return };
        let mut fields = &mut self.facts;
        for parent in parents {
            let value = &mut fields[parent.slots[0].unwrap_or_default()];
            if let (Value::Null, Form::Object(object)) = (&*value, parent.shape.inner()) {
                *value = Value::Object(blank(object));
            }
            let Value::Object(inner) = value else { return };
            fields = inner;
        }
        (fields[leaf.slots[0].unwrap_or_default()], self.states[question]) = (value, State::Given);
    }
}

/// Whether the JSON of a value leaves out a key on the way, which it could have had.
fn lacks(json: Json<'_>, value: &Value, steps: &[Step]) -> bool {
    let (step, fields, variant) = match (steps.first(), value) {
        (Some(step), Value::Object(fields)) => (step, &**fields, 0),
        (Some(step), Value::Variant(variant, fields)) => (step, &**fields, *variant as usize),
        _ => return false,
    };
    step.slots[variant]
        .is_some_and(|slot| json.get(&step.name).is_none_or(|json| lacks(json, &fields[slot], &steps[1..])))
}

fn blank(object: &Object) -> Vec<Value> {
    vec![Value::Null; object.fields.len()]
}

impl Interview {
    fn nothing_known(&self) -> Known {
        Known { facts: blank(&self.table.facts), states: vec![State::Missing; self.questions.len()] }
    }

    /// An absent key is missing, even if it is optional. A null is known to be null.
    pub fn read(&self, json: &[u8]) -> Result<Known, Error> {
        read::from_bytes(json, |json, faults| {
            faults.leniently(|faults| {
                self.table.facts.read(json, faults);
                let mut known = self.nothing_known();
                (0..self.questions.len()).for_each(|question| self.read_one(question, json, &mut known, faults));
                Some(known)
            })
        })
    }

    fn read_one(&self, question: usize, mut json: Json<'_>, known: &mut Known, faults: &Faults) {
        let path = &self.questions[question].0;
        for (at, step) in path.steps.iter().enumerate() {
            match json.get(&step.name) {
                Some(member) if member.is_null() => return known.give(question, path, Value::Null),
                Some(member) => json = member,
                None if path.steps[at..].iter().any(|step| step.shape.may_be_null()) => return,
                None => return known.states[question] = State::MissingButNotNull,
            }
        }
        // Its faults have been reported, so a failure here means that a part of it is missing.
        let is_whole = |value: &Value| {
            let mut inner = self.inner_paths.iter().filter(|inner| inner.starts_with(&path.steps));
            faults.count() == 0 && !inner.any(|inner| lacks(json, value, &inner.steps[path.steps.len()..]))
        };
        match path.leaf().shape.read(json, &mut Faults::quiet()).filter(is_whole) {
            Some(value) => known.give(question, path, value),
            None => known.states[question] = State::MissingButNotNull,
        }
    }

    /// `given` has an item for each question.
    pub fn take(&self, given: impl IntoIterator<Item = Option<Given>>) -> Result<Known, Error> {
        let mut known = self.nothing_known();
        for (question, given) in given.into_iter().enumerate() {
            let path = &self.questions[question].0;
            let value = match given {
                None => continue,
                Some(Given::Json(json)) if json == "null" => Value::Null,
                Some(Given::Json(json)) => {
                    read::from_bytes(json.as_bytes(), |json, faults| path.leaf().shape.read(json, faults))?
                }
                Some(Given::Scalar(value)) => value,
            };
            if let Some((_, set)) =
                path.leaf().shape.as_scalar().filter(|(_, set)| !value.is_null() && !set.contains(&value))
            {
                let pointer: String = path.names().map(json::pointer_step).collect();
                return Err(error::rejected(vec![error::fault(pointer, format!("expected {set}, found {value}"))]));
            }
            known.give(question, path, value);
        }
        Ok(known)
    }
}
