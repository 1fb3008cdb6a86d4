//! Which outputs count, and the numbers that a case has in them.

use std::sync::Arc;

use spine_core::json::{self, Json, Kind};
use spine_core::limits;
use spine_core::policy::Policy;
use spine_core::shape::{Form, Scalar, Shape};

use super::exact::Exact;

/// The outputs whose changes count, by node.
pub struct Results<'a>(Vec<Counted<'a>>);

struct Counted<'a> {
    node: &'a str,
    outputs: Vec<&'a str>,
    numeric: Vec<Arc<Numeric>>,
}

/// A result that is a number, or a list of them, in either version.
#[derive(Debug, PartialEq, Eq)]
pub struct Numeric {
    pub node: String,
    pub output: String,
    /// Whether it is a list. A case's number is then the sum of its items.
    pub is_sum: bool,
}

/// A case's number in one result, under each version. It has one in at least one of them.
pub struct Amounts {
    pub result: Arc<Numeric>,
    pub old: Option<Exact>,
    pub new: Option<Exact>,
}

impl<'a> Results<'a> {
    /// Those that the new version declares, or else the old one. If neither does, those of both.
    /// An old result that is gone from the new version always counts.
    pub fn of(old: &'a Policy, new: &'a Policy) -> Self {
        let named = |policy: &'a Policy| policy.results().into_iter().map(|result| policy.names_of(result));
        let is_gone = |(node, output): &(&str, &str)| {
            let decision = new.position(node).and_then(|place| new.nodes[place].decision());
            decision.is_none_or(|decision| decision.table.verdict.iter().all(|kept| kept.name != *output))
        };
        let names: Vec<_> = match (old.declares_results(), new.declares_results()) {
            (_, true) => named(new).chain(named(old).filter(is_gone)).collect(),
            (true, false) => named(old).collect(),
            (false, false) => named(new).chain(named(old)).collect(),
        };
        let mut results: Vec<Counted<'a>> = Vec::new();
        for (node, output) in names {
            // A table has no nodes to name, and may change its id.
            let node = if new.lone_table().is_some() { new.name.as_str() } else { node };
            let empty = || Counted { node, outputs: Vec::new(), numeric: Vec::new() };
            let counted = super::entry(&mut results, |counted| counted.node == node, empty);
            if !counted.outputs.contains(&output) {
                counted.outputs.push(output);
                counted.numeric.extend(Numeric::of([old, new], node, output).map(Arc::new));
            }
        }
        Self(results)
    }

    /// Each as `NODE.OUTPUT`.
    pub fn names(&self) -> Vec<String> {
        let names =
            self.0.iter().map(|Counted { node, outputs, .. }| outputs.iter().map(move |name| format!("{node}.{name}")));
        names.flatten().collect()
    }

    pub fn numeric(&self) -> Vec<Arc<Numeric>> {
        self.0.iter().flat_map(|counted| counted.numeric.clone()).collect()
    }

    pub fn at(&self, node: &str) -> Option<&[&'a str]> {
        self.0.iter().find(|counted| counted.node == node).map(|counted| &counted.outputs[..])
    }

    /// `outputs_at` gives a node's old and new outputs, as JSON.
    pub fn amounts<'o>(&self, outputs_at: impl Fn(&str) -> [Option<&'o str>; 2]) -> Vec<Amounts> {
        let parse = |outputs: Option<&'o str>| json::parse_to_depth(outputs?, 2 * limits::DEPTH).ok();
        let mut amounts = Vec::new();
        for counted in self.0.iter().filter(|counted| !counted.numeric.is_empty()) {
            let [before, after] = outputs_at(counted.node);
            let old_tape = parse(before);
            let new_tape = (before != after).then(|| parse(after));
            for result in &counted.numeric {
                let read = |tape: &Option<json::Tape<'_>>| amount(tape.as_ref()?.root().get(&result.output)?);
                let old = read(&old_tape);
                let new = new_tape.as_ref().map_or_else(|| old.clone(), read);
                if old.is_some() || new.is_some() {
                    amounts.push(Amounts { result: result.clone(), old, new });
                }
            }
        }
        amounts
    }
}

impl Numeric {
    fn of(versions: [&Policy; 2], node: &str, output: &str) -> Option<Self> {
        let is_list_in = |policy: &Policy| {
            let decision = policy.nodes[place_of(policy, node)?].decision()?;
            let shape = &decision.table.verdict.iter().find(|known| known.name == output)?.shape;
            holds_numbers(shape).then(|| decision.for_each.is_some() || shape.as_scalar().is_none())
        };
        let is_sum = versions.into_iter().filter_map(is_list_in).max()?;
        Some(Self { node: node.to_owned(), output: output.to_owned(), is_sum })
    }

    pub fn name(&self) -> String {
        format!("{}.{}", self.node, self.output)
    }
}

/// A table on its own answers to any name.
pub fn place_of(policy: &Policy, node: &str) -> Option<usize> {
    if policy.lone_table().is_some() { Some(0) } else { policy.position(node) }
}

fn holds_numbers(shape: &Shape) -> bool {
    match shape.inner() {
        Form::Scalar(scalar, _) => is_number(scalar),
        Form::List(list) => holds_numbers(&list.item),
        _ => false,
    }
}

pub fn is_number(scalar: &Scalar) -> bool {
    matches!(scalar, Scalar::Number | Scalar::NumberOrString | Scalar::Integer | Scalar::Days)
}

/// A list's items that are null add nothing.
fn amount(value: Json<'_>) -> Option<Exact> {
    match value.kind() {
        Kind::Array => Some(value.items().filter_map(amount).fold(Exact::ZERO, |sum, item| &sum + &item)),
        _ => value.as_number().map(Exact::from),
    }
}
