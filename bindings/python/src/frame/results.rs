//! The columns of a frame of results, and what each row puts in them.

use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::{Field, Schema};
use spine_core::error::Error;
use spine_core::policy::{Counted, Decision, Ending, Evaluation, Policy};
use spine_core::shape::{Form, Scalar, Shape};
use spine_core::table::Then;
use spine_core::value::Value;
use spine_core::{Decimal, domain::Set};

use super::builder::{Builder, Kind, Places};
use super::stream::Frame;
use crate::failure::{Failure, Outcome};

pub struct Layout(Vec<ResultColumn>);

struct ResultColumn {
    name: String,
    holds: Holds,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    Verdict(Counted),
    Status,
    /// The node at which the row waits for a person.
    Waiting,
    /// What is recommended to them. It has columns of its own, so that it is never taken for a verdict.
    Recommended(Counted),
    Error,
}

/// Some rows, with a builder for each column.
pub struct Results {
    builders: Vec<Builder>,
    has_error_column: bool,
}

impl Layout {
    /// `scale` is the places of a number whose own the policy does not bound. With one, the schema never depends on the rows.
    pub fn new(policy: &Policy, error_column: Option<&str>, scale: Option<i64>) -> Outcome<Self> {
        if scale.is_some_and(|scale| !(0..=Decimal::MAX_SCALE.into()).contains(&scale)) {
            return Err(Failure::usage(format!("`scale` is from 0 to {}", Decimal::MAX_SCALE)));
        }
        let scale = scale.map(|scale| scale as u32);
        let of_output = |prefix: &str, holds: fn(Counted) -> Holds, result: Counted| {
            let (node, output) = policy.names_of(result);
            let name =
                if policy.lone_table().is_some() { output.to_owned() } else { format!("{prefix}{node}.{output}") };
            let decision = policy.nodes[result.node].decision().expect("only a table has outputs");
            ResultColumn { name, holds: holds(result), kind: kind_of(decision, result.output, scale) }
        };
        let of_text = |name: &str, holds| ResultColumn { name: name.to_owned(), holds, kind: Kind::Text };

        let mut columns: Vec<_> =
            policy.results().into_iter().map(|result| of_output("", Holds::Verdict, result)).collect();
        let outputs = policy.named_outputs().into_iter().map(|(_, output)| output);
        let recommended: Vec<_> = outputs.filter(|output| policy.nodes[output.node].human().is_some()).collect();
        if !recommended.is_empty() {
            columns.extend([of_text("status", Holds::Status), of_text("waiting_at", Holds::Waiting)]);
            columns.extend(recommended.into_iter().map(|output| of_output("recommended.", Holds::Recommended, output)));
        }
        columns.extend(error_column.map(|name| of_text(name, Holds::Error)));
        for (place, column) in columns.iter().enumerate() {
            if columns[..place].iter().any(|earlier| earlier.name == column.name) {
                return Err(Failure::usage(format!("two columns would be named `{}`: rename one", column.name)));
            }
        }
        Ok(Self(columns))
    }

    pub fn has_error_column(&self) -> bool {
        self.0.last().is_some_and(|column| column.holds == Holds::Error)
    }

    pub fn empty(&self) -> Results {
        let builders = self.0.iter().map(|column| Builder::new(&column.kind)).collect();
        Results { builders, has_error_column: self.has_error_column() }
    }

    pub fn frame(&self, parts: Vec<Results>) -> Outcome<Frame> {
        let field = |(place, column): (usize, &ResultColumn)| {
            let builders: Vec<&Builder> = parts.iter().map(|part| &part.builders[place]).collect();
            Field::new(&column.name, column.kind.data_type(&builders), true)
        };
        let schema = Arc::new(Schema::new(self.0.iter().enumerate().map(field).collect::<Vec<_>>()));
        let batch = |part: Results| {
            let options = RecordBatchOptions::new().with_row_count(part.builders.first().map(Builder::len));
            let finish = |(builder, field): (Builder, &Arc<Field>)| {
                builder.finish(field.data_type()).map_err(|why| Failure::usage(format!("in `{}`, {why}", field.name())))
            };
            let arrays = part.builders.into_iter().zip(schema.fields()).map(finish).collect::<Outcome<_>>()?;
            Ok(RecordBatch::try_new_with_options(schema.clone(), arrays, &options)
                .expect("each array has its field's type"))
        };
        Ok(Frame { batches: parts.into_iter().map(batch).collect::<Outcome<_>>()?, schema })
    }
}

fn kind_of(decision: &Decision, output: usize, scale: Option<u32>) -> Kind {
    let places = Places { of_rules: places_of_rules(decision, output), scale };
    let kind = Kind::of(&decision.table.verdict[output].shape, places);
    if decision.for_each.is_some() { Kind::List(Box::new(kind)) } else { kind }
}

/// The most decimal places that the rules can give an output. A sum, a least or a list of them has no more.
fn places_of_rules(decision: &Decision, output: usize) -> Option<u32> {
    let is_number = |shape: &Shape| matches!(shape.inner(), Form::Scalar(Scalar::Number | Scalar::Days, _));
    let may_override = decision.human.as_ref().is_some_and(|human| human.may_override[output]);
    if may_override || !is_number(&decision.table.outputs[output].shape) {
        return None;
    }
    let places = |row: &[Then]| match &row[output] {
        Then::Literal(Value::Number(number)) => Some(number.normalize().scale()),
        Then::Literal(_) => Some(0),
        Then::Computed(formula) => match &formula.set {
            Set::Ordered(numbers) => numbers.places(),
            _ => None,
        },
    };
    decision.table.results().try_fold(0, |most, row| Some(places(row)?.max(most)))
}

impl Results {
    /// Of a table on its own, whose columns are its outputs.
    #[inline]
    pub fn add_verdict(&mut self, outputs: &[Value]) {
        for (builder, output) in self.builders.iter_mut().zip(outputs) {
            builder.add(output);
        }
        if self.has_error_column {
            self.builders[outputs.len()].add_null();
        }
    }

    pub fn add_evaluation(&mut self, layout: &Layout, policy: &Policy, evaluation: &Evaluation) {
        let waiting = if let Ending::Waiting(place) = evaluation.ending { Some(place) } else { None };
        for (builder, column) in self.builders.iter_mut().zip(&layout.0) {
            match (column.holds, waiting) {
                (Holds::Verdict(Counted { node, output }), _) => {
                    let has_items = policy.nodes[node].decision().is_some_and(|node| node.for_each.is_some());
                    match evaluation.verdict(node).filter(|_| !evaluation.is_skipped(node)) {
                        Some(items) if has_items => builder.add_list(items.iter().map(|item| &item.outputs[output])),
                        Some([verdict]) => builder.add(&verdict.outputs[output]),
                        _ => builder.add_null(),
                    }
                }
                (Holds::Status, _) => builder.add_text(if waiting.is_some() { "waiting" } else { "completed" }),
                (Holds::Waiting, Some(place)) => builder.add_text(&policy.nodes[place].id),
                (Holds::Recommended(Counted { node, output }), Some(place)) if node == place => {
                    builder.add(evaluation.recommendation().map_or(&Value::Null, |made| &made.outputs[output]));
                }
                _ => builder.add_null(),
            }
        }
    }

    /// There must be a column for it.
    pub fn add_error(&mut self, error: &Error) {
        if let Some((last, others)) = self.builders.split_last_mut() {
            others.iter_mut().for_each(Builder::add_null);
            last.add_text(&format!("{}: {error}", error.code()));
        }
    }

    pub fn shrink(&mut self) {
        self.builders.iter_mut().for_each(Builder::shrink);
    }
}
