//! Deciding a policy while some of its facts are still missing.
//!
//! Invariant: a case is decided only if every way of filling in the facts gives those outputs.
//! Columns that are computed from the same missing fact are taken to be independent, so an
//! unknown answer may list more than can really happen, and never less. Before it is given, facts
//! with few values are tried.

mod chain;
mod condition;
mod facts;
mod fillings;
mod invariants;
mod node;
mod outcomes;
mod search;

use std::borrow::Cow;
use std::sync::Arc;

pub use chain::{ChainAnswer, ChainInterview, Standing};
use facts::Questions;
pub use facts::{Given, Known};
pub use node::NodeAnswer;

use crate::domain::{Ordered, Set};
use crate::error::{Error, ErrorKind};
use crate::feel::eval::Scope;
use crate::feel::expr::{Expr, Type};
use crate::feel::ops::Failure;
use crate::feel::path::Path;
use crate::feel::survey::survey_closely;
use crate::index::cover::Region;
use crate::index::{ClassSet, Index, Matcher, impossible};
use crate::invariant::Invariant;
use crate::json::{self, ObjectWriter};
use crate::table::{Column, Table};
use crate::value::Value;
use invariants::SoFar;
use outcomes::Outcomes;

/// A table, ready to say what it still needs to know.
#[derive(Debug)]
pub struct Interview {
    pub table: Arc<Table>,
    /// Chooses the invariants that can refuse a case.
    is_checked: fn(&Invariant) -> bool,
    index: Index,
    matcher: Matcher,
    impossible: Vec<Region>,
    questions: Questions,
    /// For each column, the questions that it reads.
    read_by_column: Vec<Vec<usize>>,
    /// What each rule gives and then the default, if all are literals. Equal rows are one allocation.
    literal_rows: Vec<Arc<[Value]>>,
    /// How many ways of filling in a case may be tried one by one.
    most_fillings: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The questions that can still matter. There are none if the case is decided.
    pub missing: Vec<usize>,
    pub possible: Vec<Possible>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Possible {
    Outputs(Arc<[Value]>),
    /// Each output, or the expression that needs a missing fact.
    Computed(Vec<Result<Value, String>>),
    Error(ErrorKind),
}

/// A dimension whose class is not known yet.
#[derive(Clone)]
struct Open<'a> {
    dimension: usize,
    classes: ClassSet,
    missing: Cow<'a, [usize]>,
}

/// What the interview of a proved table asks for, in order.
pub fn questions(table: &Table) -> Vec<Path> {
    let read = facts::paths(table, |invariant| invariant.is_checked_at_run_time);
    Questions::new(table.facts.clone(), read).paths().cloned().collect()
}

impl Interview {
    pub fn new(table: Arc<Table>) -> Self {
        Self::checking(table, |invariant| invariant.is_checked_without_proof)
    }

    /// For generated code, whose build has proved the invariants that are not marked `run_time`.
    pub fn of_proved(table: Arc<Table>) -> Self {
        Self::checking(table, |invariant| invariant.is_checked_at_run_time)
    }

    fn checking(table: Arc<Table>, is_checked: fn(&Invariant) -> bool) -> Self {
        let index = Index::new(&table);
        let questions = Questions::new(table.facts.clone(), facts::paths(&table, is_checked));
        let (matcher, impossible) = (Matcher::new(&table, &index), impossible::of_table(&table, &index));
        let literal_rows = outcomes::literal_rows(&table).unwrap_or_default();
        let most_fillings = fillings::most_for_table(&table, is_checked);
        let mut interview = Self {
            table,
            is_checked,
            index,
            matcher,
            impossible,
            questions,
            read_by_column: Vec::new(),
            literal_rows,
            most_fillings,
        };
        interview.read_by_column =
            interview.table.columns.iter().map(|column| interview.read_by(&column.formula.expr)).collect();
        interview
    }

    pub fn question(&self, place: usize) -> &str {
        self.questions.text(place)
    }

    fn read_by(&self, expr: &Expr) -> Vec<usize> {
        self.questions.read_by(&expr.paths())
    }

    /// The missing facts that an expression reads, directly or through columns.
    fn lacking(&self, expr: &Expr, known: &Known) -> Vec<usize> {
        let mut read = self.read_by(&self.table.without_columns(expr));
        read.retain(|&question| !known.has(question));
        read
    }

    /// What the nodes below, or else the columns that are plain facts, hold the parts of an expression to.
    fn ranges<'a>(&'a self, expr: &'a Expr, known: &Known) -> Vec<(&'a Expr, Ordered)> {
        let narrowed = |leaf: &'a Expr| {
            let path = leaf.as_path().filter(|_| matches!(leaf.ty, Type::Number | Type::Date) && !leaf.nullable)?;
            let question = self.questions.paths().position(|asked| asked == path)?;
            // A guard may be all that keeps this leaf from being null, and that says nothing of the fact elsewhere.
            let values = known.narrowed(question).filter(|values| !values.iter().any(Value::is_null))?;
            Some((leaf, path.set()?.only(values)))
        };
        let mut sets: Vec<(&Expr, Set)> = expr.leaves().into_iter().filter_map(narrowed).collect();
        for formula in self.table.columns.iter().map(|column| &column.formula) {
            let is_plain = formula.expr.as_path().is_some() && formula.expr.ty.is_scalar();
            if is_plain && sets.iter().all(|(part, _)| part.op != formula.expr.op) {
                sets.push((&formula.expr, formula.set.clone()));
            }
        }
        let ordered = |(part, set)| if let Set::Ordered(set) = set { Some((part, set)) } else { None };
        sets.into_iter().filter_map(ordered).collect()
    }

    /// It is an error only if every way of filling in the facts is.
    pub fn answer(&self, known: &Known) -> Result<Answer, Error> {
        let answer = self.searched(known, &mut 0)?;
        self.tried(known, &answer.missing).unwrap_or(Ok(answer))
    }

    /// The answer by classes and bounds. It adds what its searches take to `steps`.
    fn searched(&self, known: &Known, steps: &mut usize) -> Result<Answer, Error> {
        let (table, mut open, mut may_fail) = (&*self.table, Vec::new(), Vec::<usize>::new());
        let mut faults = Vec::new();
        let mut columns = vec![Cow::Borrowed(&Value::Null); table.columns.len()];
        for (place, dimension) in self.index.dimensions.iter().enumerate() {
            let (first, classes) = (dimension.columns[0], &dimension.classes);
            let (expr, read) = (&table.columns[first].formula.expr, &self.read_by_column[first]);
            if read.iter().all(|&question| known.has(question)) {
                for &column in &dimension.columns {
                    columns[column] = table.column_alone(column, &known.facts)?;
                }
                continue;
            }
            if let Some(path) = expr.as_path() {
                let may_be_null =
                    known.may_be_null(read[0]) || path.steps.len() > self.questions.path(read[0]).steps.len();
                let count = if may_be_null { classes.samples.len() } else { classes.definite().len() };
                let few =
                    known.narrowed(read[0]).filter(|_| path == self.questions.path(read[0]) && expr.ty.is_scalar());
                let class_of = |value| classes.find(value).map(|class| class..class + 1);
                let narrowed = few.and_then(|values| values.iter().map(class_of).collect());
                let classes = narrowed.unwrap_or_else(|| ClassSet::of_run(0..count as u32));
                open.push(Open { dimension: place, classes, missing: read.into() });
                continue;
            }
            let rest = self.questions.remainder(expr, known);
            if rest.paths().is_empty() {
                let Column { name, formula, .. } = &table.columns[first];
                let value = table.site(name, formula).computed(Scope::of_facts(&[]).eval(&rest))?.into_owned();
                for &column in &dimension.columns {
                    let (name, formula) = (&table.columns[column].name, &table.columns[column].formula);
                    columns[column] =
                        table.within_domain(name, formula, Cow::Owned(value.clone()), ErrorKind::InvalidFacts)?;
                }
                continue;
            }
            let (surveyed, missing) = (survey_closely(&rest, &self.ranges(&rest, known)), self.read_by(&rest));
            if surveyed.may_go_wrong() {
                may_fail.extend(&missing);
                faults.push(surveyed.fault.map_or(ErrorKind::Arithmetic, Failure::kind));
            }
            let reached = classes.touching(&surveyed.set, rest.nullable);
            open.push(Open {
                dimension: place,
                classes: if reached.is_empty() { classes.all() } else { reached },
                missing: missing.into(),
            });
        }

        let mut outcomes = Outcomes::new(self, known, &columns);
        for kind in faults {
            outcomes.add(Possible::Error(kind));
        }
        outcomes.missing.extend(may_fail);
        search::explore(self, &open, &columns, &mut outcomes);
        SoFar { interview: self, known, columns: &columns }.add_refusals(&open, &mut outcomes);
        *steps += outcomes.steps;
        outcomes.answer()
    }

    /// Writes an answer as `spine eval --partial` prints it.
    pub fn write(&self, answer: &Answer, out: &mut String) {
        let mut object = ObjectWriter::new(out);
        if let Some(outputs) = answer.decided() {
            object.string("status", "decided");
            self.table.write_outputs(outputs, object.key("outputs"));
        } else {
            object.string("status", "unknown");
            json::write_array(&answer.missing, object.key("missing"), |&at, out| {
                json::write_string(self.question(at), out)
            });
            json::write_array(&answer.possible, object.key("possible"), |one, out| self.write_possible(one, out));
        }
        object.end();
    }

    pub fn write_possible(&self, possible: &Possible, out: &mut String) {
        match possible {
            Possible::Outputs(outputs) => self.table.write_outputs(outputs, out),
            Possible::Computed(outputs) => {
                let named = self.table.verdict.iter().zip(outputs).map(|pair| (&pair.0.name, pair));
                json::write_sorted(named, out, |(output, value), out| match value {
                    Ok(value) => output.shape.write(value, out),
                    Err(text) => json::write_object([("expression", text.as_str())], out, json::write_string),
                });
            }
            Possible::Error(kind) => out.extend([r#"{"error":{"code":""#, kind.code(), r#""}}"#]),
        }
    }
}

impl Answer {
    pub fn decided(&self) -> Option<&[Value]> {
        if let ([], [Possible::Outputs(outputs)]) = (&self.missing[..], &self.possible[..]) {
            Some(outputs)
        } else {
            None
        }
    }
}
