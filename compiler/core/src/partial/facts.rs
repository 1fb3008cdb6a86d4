//! The facts that are known so far.

use std::sync::Arc;

use super::Interview;
use crate::error::{self, Error};
use crate::feel::eval::Scope;
use crate::feel::expr::Expr;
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
    /// Missing questions that a node below is known to answer with one of a few values.
    narrowed: Vec<(usize, Vec<Value>)>,
}

/// The facts that can be given or be missing, each on its own.
#[derive(Debug)]
pub(super) struct Questions {
    facts: Arc<Object>,
    /// Sorted, each with its dotted text.
    asked: Vec<(Path, String)>,
    /// What is read inside the facts that are asked for whole.
    inner_paths: Vec<Path>,
}

/// What is known of one whole fact.
#[derive(Clone, Copy)]
pub(super) enum Root<'a> {
    /// As the case gives it, if it does. It has been validated, though it may lack keys.
    Json(Option<Json<'a>>),
    Value(&'a Value),
    /// For each output of a node, the values that it can have, if those are known.
    Outputs(&'a [Option<Vec<Value>>]),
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

impl Known {
    pub(super) fn has(&self, question: usize) -> bool {
        self.states[question] == State::Given
    }

    pub(super) fn may_be_null(&self, question: usize) -> bool {
        self.states[question] != State::MissingButNotNull
    }

    pub(super) fn narrowed(&self, question: usize) -> Option<&[Value]> {
        self.narrowed.iter().find(|(own, _)| *own == question).map(|(_, values)| &values[..])
    }

    pub(super) fn give(&mut self, question: usize, path: &Path, value: Value) {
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

impl Questions {
    /// A list or a union is asked for whole, and so is an object that is used whole.
    pub fn new<'a>(facts: Arc<Object>, read: impl Iterator<Item = &'a Path>) -> Self {
        let whole = |path: &Path| {
            let is_object = |step: &&Step| matches!(step.shape.inner(), Form::Object(_));
            let names = path.names().take(path.steps.iter().take_while(is_object).count() + 1);
            Expr::at(&facts, names)?.as_path().cloned()
        };
        let mut inner_paths: Vec<Path> = read.cloned().collect();
        inner_paths.sort_by(|a, b| a.names().cmp(b.names()));
        inner_paths.dedup();
        let mut asked: Vec<Path> = inner_paths.iter().filter_map(whole).collect();
        asked.sort_by(|a, b| a.names().cmp(b.names()));
        asked.dedup_by(|inner, outer| inner.starts_with(&outer.steps));
        inner_paths.retain(|path| !asked.contains(path));
        Self { asked: asked.into_iter().map(|path| (path.clone(), path.text())).collect(), inner_paths, facts }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.asked.iter().map(|(path, _)| path)
    }

    pub fn path(&self, question: usize) -> &Path {
        &self.asked[question].0
    }

    pub fn text(&self, question: usize) -> &str {
        &self.asked[question].1
    }

    /// The questions that any of these paths is part of.
    pub fn read_by(&self, paths: &[&Path]) -> Vec<usize> {
        let is_read = |question: &usize| paths.iter().any(|path| path.starts_with(&self.path(*question).steps));
        (0..self.asked.len()).filter(is_read).collect()
    }

    pub fn missing(&self, known: &Known) -> impl Iterator<Item = usize> {
        (0..self.asked.len()).filter(|&question| !known.has(question))
    }

    /// What is left of an expression once the known facts are put in.
    pub fn remainder(&self, expr: &Expr, known: &Known) -> Expr {
        let is_known = |part: &Expr| self.read_by(&part.paths()).into_iter().all(|place| known.has(place));
        // A condition that is not settled yet may be all that keeps a null from being read.
        let value = |part: &Expr| Scope::of_facts(&known.facts).value(&Expr::of_path(part.as_path()?.clone()));
        expr.replaced(&mut |part| {
            Some(part.fixed_at(part.as_path().filter(|_| is_known(part)).and_then(|_| value(part))?))
        })
        .folded()
    }

    fn nothing_known(&self) -> Known {
        Known { facts: blank(&self.facts), states: vec![State::Missing; self.asked.len()], narrowed: Vec::new() }
    }

    /// `root` finds a fact by its name. An absent key is missing, even if it is optional. A null is known to be null.
    pub fn know<'a>(&self, root: impl Fn(&str) -> Root<'a>) -> Known {
        let mut known = self.nothing_known();
        for (question, path) in self.paths().enumerate() {
            match root(&path.steps[0].name) {
                Root::Json(json) => self.read_one(question, json, &mut known),
                Root::Value(value) => known.give(question, path, path.below(value).into_owned()),
                Root::Outputs(outputs) => match values_at(path, outputs) {
                    Some(mut values) if values.len() == 1 => known.give(question, path, values.remove(0)),
                    Some(values) => known.narrowed.push((question, values)),
                    None => {}
                },
            }
        }
        known
    }

    fn read_one(&self, question: usize, root: Option<Json<'_>>, known: &mut Known) {
        let (path, mut member) = (self.path(question), root);
        for at in 0..path.steps.len() {
            match (member, path.steps.get(at + 1)) {
                (Some(json), _) if json.is_null() => return known.give(question, path, Value::Null),
                (Some(json), Some(next)) => member = json.get(&next.name),
                (Some(json), None) => self.read_leaf(question, json, known),
                (None, _) if path.steps[at..].iter().any(|step| step.shape.may_be_null()) => return,
                (None, _) => return known.states[question] = State::MissingButNotNull,
            }
        }
    }

    fn read_leaf(&self, question: usize, json: Json<'_>, known: &mut Known) {
        let path = self.path(question);
        let is_whole = |value: &Value| {
            let mut inner = self.inner_paths.iter().filter(|inner| inner.starts_with(&path.steps));
            !inner.any(|inner| lacks(json, value, &inner.steps[path.steps.len()..]))
        };
        // It has been validated, so a failure here means that a part of it is missing.
        match path.leaf().shape.read(json, &mut Faults::quiet()).filter(is_whole) {
            Some(value) => known.give(question, path, value),
            None => known.states[question] = State::MissingButNotNull,
        }
    }
}

/// The distinct values that a path into a node's outputs can have.
fn values_at(path: &Path, outputs: &[Option<Vec<Value>>]) -> Option<Vec<Value>> {
    let output = path.steps.get(1).filter(|step| !step.in_list)?.slots[0]?;
    let mut values: Vec<Value> = Vec::new();
    for value in outputs.get(output)?.as_ref()? {
        let mut fields = vec![Value::Null; outputs.len()];
        fields[output] = value.clone();
        let value = path.below(&Value::Object(fields)).into_owned();
        if !values.iter().any(|known| known.is_identical(&value)) {
            values.push(value);
        }
    }
    Some(values)
}

impl Interview {
    pub fn read(&self, json: &[u8]) -> Result<Known, Error> {
        read::from_bytes(json, |json, faults| {
            faults.leniently(|faults| self.table.facts.read(json, faults));
            (faults.count() == 0).then(|| self.know(json))
        })
    }

    /// The same for facts that have been validated leniently.
    pub fn know(&self, facts: Json<'_>) -> Known {
        self.questions.know(|name| Root::Json(facts.get(name)))
    }

    /// `given` has an item for each question.
    pub fn take(&self, given: impl IntoIterator<Item = Option<Given>>) -> Result<Known, Error> {
        let mut known = self.questions.nothing_known();
        for (question, given) in given.into_iter().enumerate() {
            let path = self.questions.path(question);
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
