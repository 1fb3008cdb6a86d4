//! Adding up what became of each case, in memory that does not grow with their number.

use std::collections::HashMap;

use spine_core::json::{self, Json};
use spine_core::{Decimal, limits};

use super::result::{Apart, Backtest, By, Example, Move, Pair, Reason, Shift};

/// Distinct pairs of values that are counted for one output.
const MOST_PAIRS: usize = 64;
const MOST_MOVES: usize = 20_000;

pub enum Finding {
    Unchanged,
    Changed { case: String, facts: String, nodes: Vec<Change> },
    Apart { case: String, reason: Reason, why: String },
}

impl Finding {
    pub fn of(changes: Result<Vec<Change>, super::SetApart>, case: impl Fn() -> String, facts: &[u8]) -> Self {
        match changes {
            Ok(nodes) if nodes.is_empty() => Self::Unchanged,
            Ok(nodes) => Self::Changed { case: case(), facts: String::from_utf8_lossy(facts).into_owned(), nodes },
            Err((reason, why)) => Self::Apart { case: case(), reason, why },
        }
    }
}

pub struct Change {
    pub node: String,
    pub old: Side,
    pub new: Side,
    /// Otherwise it is below the results, and only helps to explain them.
    pub is_result: bool,
}

/// How a node came out under one policy.
#[derive(Clone)]
pub struct Side {
    pub by: By,
    /// As canonical JSON.
    pub outputs: Option<String>,
}

impl Side {
    pub fn without_verdict(by: By) -> Self {
        Self { by, outputs: None }
    }

    /// The same outputs by another rule are no change.
    pub fn is_same(&self, other: &Self) -> bool {
        self.outputs == other.outputs && (self.outputs.is_some() || self.by == other.by)
    }
}

pub struct Tally {
    result: Backtest,
    /// A place in the result's moves.
    moves: HashMap<(String, By, By), usize>,
    examples: usize,
    listed: usize,
}

impl Tally {
    pub fn new(empty: Backtest, examples: usize, listed: usize) -> Self {
        Self { result: empty, moves: HashMap::new(), examples, listed }
    }

    pub fn add(&mut self, finding: Finding) {
        self.result.cases += 1;
        match finding {
            Finding::Unchanged => self.result.unchanged += 1,
            Finding::Changed { case, facts, nodes } => {
                self.result.changed += 1;
                for change in nodes {
                    if change.is_result {
                        self.add_shifts(&change);
                    }
                    self.add_move(change, &case, &facts);
                }
            }
            Finding::Apart { case, reason, why } => {
                let new = || Apart { reason, cases: 0, listed: Vec::new() };
                let apart = entry(&mut self.result.apart, |apart| apart.reason == reason, new);
                apart.cases += 1;
                if apart.listed.len() < self.listed {
                    apart.listed.push((case, why));
                }
            }
        }
    }

    fn add_move(&mut self, Change { node, old, new, .. }: Change, case: &str, facts: &str) {
        let (mut key, moves) = ((node, old.by, new.by), &mut self.result.moves);
        if moves.len() >= MOST_MOVES && !self.moves.contains_key(&key) {
            key = (key.0, By::Other, By::Other);
        }
        let place = *self.moves.entry(key).or_insert_with_key(|(node, from, to)| {
            moves.push(Move { node: node.clone(), from: from.clone(), to: to.clone(), cases: 0, examples: Vec::new() });
            moves.len() - 1
        });
        let found = &mut moves[place];
        found.cases += 1;
        if found.examples.len() < self.examples {
            let facts = json::written(|out| json::write_canonical_text(facts, out));
            found.examples.push(Example { case: case.to_owned(), facts, old: old.outputs, new: new.outputs });
        }
    }

    fn add_shifts(&mut self, Change { node, old, new, .. }: &Change) {
        let tapes = [old, new].map(|side| json::parse_to_depth(side.outputs.as_ref()?, 2 * limits::DEPTH).ok());
        let [Some(before), Some(after)] = &tapes else {
            let word = |side: &Side| {
                json::quoted(&side.outputs.as_ref().map_or(side.by.to_string(), |_| "a verdict".to_owned()))
            };
            return self.add_shift(node, None, [&word(old), &word(new)], None);
        };
        let (before, after) = (before.root(), after.root());
        let added = after.members().filter(|(name, _)| before.get(&name.string()).is_none());
        for name in before.members().chain(added).map(|(name, _)| name.string()) {
            let values = [before.get(&name), after.get(&name)];
            let [from, to] = values.map(|value| value.map(Json::source));
            if from != to {
                let [was, is] = values.map(|value| value?.as_number());
                let rise = is.zip(was).and_then(|(is, was)| is.checked_sub(was));
                self.add_shift(node, Some(&name), [from.unwrap_or("null"), to.unwrap_or("null")], rise);
            }
        }
    }

    fn add_shift(&mut self, node: &str, output: Option<&str>, [from, to]: [&str; 2], rise: Option<Decimal>) {
        let new = || Shift {
            node: node.to_owned(),
            output: output.map(str::to_owned),
            cases: 0,
            pairs: Vec::new(),
            net: Some(Decimal::ZERO),
        };
        let shift =
            entry(&mut self.result.shifts, |shift| shift.node == node && shift.output.as_deref() == output, new);
        shift.cases += 1;
        shift.net = shift.net.zip(rise).and_then(|(net, rise)| net.checked_add(rise));
        match shift.pairs.iter().position(|pair| pair.from == from && pair.to == to) {
            Some(place) => shift.pairs[place].cases += 1,
            None if shift.pairs.len() < MOST_PAIRS => {
                shift.pairs.push(Pair { from: from.into(), to: to.into(), cases: 1 })
            }
            None => {}
        }
    }

    pub fn finish(self) -> Backtest {
        let mut result = self.result;
        let most_first = std::cmp::Reverse;
        result.shifts.iter_mut().for_each(|shift| shift.pairs.sort_by_key(|pair| most_first(pair.cases)));
        result.shifts.sort_by_key(|shift| most_first(shift.cases));
        result.moves.sort_by_key(|found| most_first(found.cases));
        result.apart.sort_by_key(|apart| apart.reason);
        result
    }
}

fn entry<T>(items: &mut Vec<T>, is_it: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> &mut T {
    let place = items.iter().position(is_it).unwrap_or_else(|| {
        items.push(new());
        items.len() - 1
    });
    &mut items[place]
}
