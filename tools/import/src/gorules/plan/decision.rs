//! A node of the workflow that is about to be written.

use super::cells::Cell;
use crate::Error;
use crate::gorules::notes::Place;
use crate::gorules::term::{Kind, Op, Term, Type};

pub struct Decision {
    pub id: String,
    /// The graph's node that it comes from.
    pub node: Option<usize>,
    pub name: String,
    pub place: Place,
    pub only_if: Term,
    /// The name of an item, and the path of the list.
    pub for_each: Option<(String, Term)>,
    pub logic: Logic,
}

pub enum Logic {
    /// Each is a step, and an output too.
    Steps(Vec<Named>),
    /// A calculation of one output, with the text of the schema that it must fit.
    Value(Named, Option<String>),
    Table(Table),
}

pub struct Named {
    pub name: String,
    pub term: Term,
    pub place: Place,
}

#[derive(Default)]
pub struct Table {
    pub collects: bool,
    pub inputs: Vec<Named>,
    pub outputs: Vec<Output>,
    pub rules: Vec<Rule>,
    /// The name of an output that has the rule's number. It is written only if it is read, or there is no other.
    pub numbering: String,
    pub has_default: bool,
}

pub struct Output {
    pub name: String,
    pub ty: Type,
    pub place: Place,
}

#[derive(Clone, Default)]
pub struct Rule {
    /// Each with the index of its input.
    pub cells: Vec<(usize, Cell)>,
    /// Each with the index of its output.
    pub then: Vec<(usize, Term)>,
    pub annotation: Option<String>,
}

impl Decision {
    /// Refuses each term that FEEL cannot have.
    pub fn faults(&self) -> Vec<Error> {
        let fault = |named: &Named| Some(named.place.error(fault_in(&named.term)?));
        match &self.logic {
            Logic::Steps(steps) => steps.iter().filter_map(fault).collect(),
            Logic::Value(value, _) => fault(value).into_iter().collect(),
            Logic::Table(table) => {
                let mut faults: Vec<_> = table.inputs.iter().filter_map(fault).collect();
                for (index, rule) in table.rules.iter().enumerate() {
                    let cells = rule.cells.iter().map(|(input, cell)| (&table.inputs[*input].place, &cell.condition));
                    let results = rule.then.iter().map(|(output, term)| (&table.outputs[*output].place, term));
                    faults.extend(
                        cells.chain(results).filter_map(|(place, term)| Some(place.rule(index).error(fault_in(term)?))),
                    );
                }
                faults
            }
        }
    }
}

fn fault_in(term: &Term) -> Option<String> {
    if term.is_too_large() {
        return Some("its value grows too large; split the graph".to_owned());
    }
    let has_backtick = |part: &Term| match part.op() {
        Op::Fact(name) | Op::Field(name) => name.contains('`'),
        Op::Object(entries) => entries.iter().any(|entry| entry.key.contains('`')),
        _ => false,
    };
    if term.has(&has_backtick) {
        return Some("a key has a backtick, which no name in FEEL can have; rename it".to_owned());
    }
    // An output of several types can be passed on as it is, but not joined with any other value.
    let mixes = |part: &Term| {
        let sides = &part.parts()[usize::from(*part.op() == Op::If)..];
        matches!(part.op(), Op::If | Op::List | Op::Call(_))
            && part.ty.mixture().is_some()
            && sides.iter().any(|side| !matches!(side.ty.kind, Kind::Null) && side.ty.mixture().is_none())
    };
    let how = term.has(&mixes).then(|| term.ty.mixture().unwrap_or("has a part of two types".to_owned()))?;
    Some(format!(
        "its value {how}, and in Spine a value has one type; use null for the odd one, or give it a key of its own"
    ))
}
