//! Frames, through Arrow's C stream interface.
//!
//! A row's JSON defines what it means, and is the only source of faults. [`values`] and [`flat`] are quicker ways
//! to the same verdicts.

mod builder;
mod cells;
mod flat;
mod header;
mod json;
mod moments;
mod results;
mod stream;
mod values;

use std::io;
use std::num::NonZero;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arrow_array::{RecordBatch, RecordBatchReader};
use pyo3::prelude::*;
use spine_core::error::Error;
use spine_core::policy::{Indexed, Policy};
use spine_core::schema::FactTests;
use spine_core::shape::Object;
use spine_core::value::Value;
use spine_project::{Case, Given, Refusal, evaluate, rows};

use crate::failure::{Failure, Outcome};
use crate::questions::given;
use cells::Column;
use flat::Classified;
use header::Header;
use results::{Layout, Results};
pub use stream::{Batches, Frame, import, is_stream};
use values::FactReader;

/// A task takes long enough that handing it over costs nothing, and a small frame still makes several.
const ROWS_OF_A_TABLE: usize = 16_384;
const ROWS_OF_A_WORKFLOW: usize = 1_024;
/// How often Ctrl-C is looked for. Each look waits for the interpreter.
const BETWEEN_SIGNALS: Duration = Duration::from_millis(100);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    cases: bool,
    error_column: Option<String>,
    threads: Option<NonZero<usize>>,
    scale: Option<i64>,
}

pub fn row_shape(policy: &Policy, given: Given) -> Arc<Object> {
    match given {
        Given::Facts => policy.facts.clone(),
        Given::Cases => Arc::new(spine_project::shape_of_case(policy)),
    }
}

fn header_for(policy: &Policy, names: &[String], given: Given) -> Outcome<Header> {
    if given == Given::Facts
        && let Some((node, _)) = policy.edges().find(|(node, _)| node.only_if().is_none())
    {
        let help = "pass `cases=True`, with the facts under `input` and the answers under `edges`";
        return Err(Failure::usage(format!("`{}` needs an agent's answer, and no agent is called: {help}", node.id)));
    }
    Ok(Header::of_facts(names, &row_shape(policy, given))?)
}

pub fn columns_read(policy: &Policy, names: &[String], given: Given) -> Outcome<Vec<usize>> {
    Ok(header_for(policy, names, given)?.columns())
}

fn names_of(batches: &Batches) -> Vec<String> {
    batches.schema().fields().iter().map(|field| field.name().clone()).collect()
}

pub fn evaluate(indexed: &Indexed, batches: Batches, options: &Options) -> Outcome<Frame> {
    let (policy, given) = (&*indexed.policy, given(options.cases));
    let job = Job {
        indexed,
        given,
        shape: row_shape(policy, given),
        header: header_for(policy, &names_of(&batches), given)?,
        tests: FactTests::new(&policy.facts),
        layout: Layout::new(policy, options.error_column.as_deref(), options.scale)?,
    };
    let rows_a_task = if policy.lone_table().is_some() { ROWS_OF_A_TABLE } else { ROWS_OF_A_WORKFLOW };

    let mut interruption = None;
    let mut last_look = Instant::now();
    let tasks = stream::slices(batches, rows_a_task).map_while(|task| {
        if last_look.elapsed() > BETWEEN_SIGNALS {
            interruption = Python::attach(|py| py.check_signals()).err();
            last_look = Instant::now();
        }
        interruption.is_none().then_some(task)
    });
    let (mut parts, mut failure) = (Vec::new(), None);
    let collect = |part: Outcome<Results>| {
        // The error only stops the workers.
        parts.push(part.map_err(|why| failure = Some(why)).or(Err(io::ErrorKind::InvalidData))?);
        Ok(())
    };
    let ended = rows::in_order(options.threads, tasks, |(first, batch)| job.decide(first, &batch), collect);
    if let Some(failure) = failure.or(interruption.map(Failure::Raised)) {
        return Err(failure);
    }
    ended.map_err(Refusal::Interrupted)?;
    job.layout.frame(parts)
}

struct Job<'a> {
    indexed: &'a Indexed,
    given: Given,
    shape: Arc<Object>,
    header: Header,
    tests: FactTests,
    layout: Layout,
}

impl Job<'_> {
    /// `first` is the place of the batch's first row in the frame.
    fn decide(&self, first: usize, batch: &RecordBatch) -> Outcome<Results> {
        let rows = self.header.rows(batch);
        let reader = (self.given == Given::Facts).then(|| FactReader::new(&rows, &self.shape));
        let table = reader.as_ref().filter(|_| self.indexed.policy.lone_table().is_some());
        let flat = table.and_then(|reader| Classified::new(self.indexed.evaluator(0), reader, batch.num_rows()));
        let mut results = self.layout.empty();
        // Each row's values take the room of the last one's.
        let mut facts = Vec::new();
        for row in 0..batch.num_rows() {
            if let Some(outcome) = flat.as_ref().and_then(|flat| flat.outcome(row)) {
                results.add_verdict(&outcome.outputs);
                continue;
            }
            let is_read = reader.as_ref().is_some_and(|reader| reader.fill(row, &mut facts) && self.tests.pass(&facts));
            let decided = match is_read {
                true => self.of_values(&mut facts, &mut results),
                false => self.of_json(&rows, row, &mut results),
            };
            match decided {
                Ok(()) => {}
                Err(error) if self.layout.has_error_column() => results.add_error(&error),
                Err(error) => return Err(Failure::AtRow(first + row, error)),
            }
        }
        results.shrink();
        Ok(results)
    }

    #[inline]
    fn of_values(&self, facts: &mut Vec<Value>, results: &mut Results) -> Result<(), Error> {
        let policy = &*self.indexed.policy;
        if policy.lone_table().is_some() {
            results.add_verdict(&self.indexed.evaluator(0).outcome(facts)?.outputs);
            return Ok(());
        }
        *facts = self.of_case(Case::of_facts(policy, std::mem::take(facts))?, results)?;
        Ok(())
    }

    #[cold]
    fn of_json(&self, rows: &Column<'_>, row: usize, results: &mut Results) -> Result<(), Error> {
        let text = json::of_row(rows, row, &[&self.shape], self.given)?;
        self.of_case(Case::read(&self.indexed.policy, text.as_bytes(), self.given)?, results).map(drop)
    }

    /// Gives back the case's values.
    fn of_case(&self, case: Case, results: &mut Results) -> Result<Vec<Value>, Error> {
        let evaluation = evaluate::decide(self.indexed, case).evaluation;
        if let Some(error) = evaluation.error() {
            return Err(error.clone());
        }
        results.add_evaluation(&self.layout, &self.indexed.policy, &evaluation);
        Ok(evaluation.into_values())
    }
}

/// Calls `line` with each row's JSON, for two versions of a policy to read. It has their facts, and `more` columns.
pub fn for_each_line(
    batches: Batches,
    shapes: [&Object; 2],
    given: Given,
    more: &[&str],
    mut line: impl FnMut(Result<String, Error>),
) -> Outcome<()> {
    let header = Header::of_versions(&names_of(&batches), &shapes, more)?;
    for slice in stream::slices(batches, ROWS_OF_A_TABLE) {
        let (_, batch) = slice.map_err(Refusal::Interrupted)?;
        let rows = header.rows(&batch);
        (0..batch.num_rows()).for_each(|row| line(json::of_row(&rows, row, &shapes, given)));
    }
    Ok(())
}
