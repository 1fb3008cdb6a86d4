//! Which outputs changed, from what and to what.

use spine_core::json::{self, Json};
use spine_core::limits;

use super::pairs::{self, Pairs};
use crate::backtest::entry;
use crate::backtest::exact::Exact;
use crate::backtest::finding::{Change, Fate, Side};
use crate::backtest::result::{Count, Shift};

/// One output that changed in one case.
pub struct Shifted<'a> {
    node: &'a str,
    output: Option<String>,
    pair: String,
    /// If both values are numbers.
    change: Option<Exact>,
}

pub fn of(fate: &Fate) -> Vec<Shifted<'_>> {
    let Fate::Changed(_, compared) = fate else { return Vec::new() };
    let mut shifted = Vec::new();
    compared.changes.iter().filter(|change| change.is_result).for_each(|change| gather(change, &mut shifted));
    shifted
}

fn gather<'a>(Change { node, old, new, .. }: &'a Change, shifted: &mut Vec<Shifted<'a>>) {
    let tapes = [old, new].map(|side| json::parse_to_depth(side.outputs.as_ref()?, 2 * limits::DEPTH).ok());
    let [Some(before), Some(after)] = &tapes else {
        let word = |side: &Side| match side.outputs {
            Some(_) => json::quoted("a verdict"),
            None => json::quoted(&side.by.to_string()),
        };
        return shifted.push(Shifted { node, output: None, pair: pairs::key(&word(old), &word(new)), change: None });
    };
    let (before, after) = (before.root(), after.root());
    let added = after.members().filter(|(name, _)| before.get(&name.string()).is_none());
    for name in before.members().chain(added).map(|(name, _)| name.string()) {
        let values = [before.get(&name), after.get(&name)];
        let [from, to] = values.map(|value| value.map(Json::source));
        if from != to {
            let [was, is] = values.map(|value| value?.as_number().map(Exact::from));
            shifted.push(Shifted {
                node,
                output: Some(name.into_owned()),
                pair: pairs::key(from.unwrap_or("null"), to.unwrap_or("null")),
                change: is.zip(was).map(|(is, was)| &is - &was),
            });
        }
    }
}

/// Each shift so far, without its pairs, and those.
#[derive(Default)]
pub struct Shifts(Vec<(Shift, Pairs)>);

impl Shifts {
    pub fn add(&mut self, shifted: &[Shifted<'_>], weight: &Exact, most_pairs: usize) {
        for Shifted { node, output, pair, change } in shifted {
            let new = || Shift {
                node: (*node).to_owned(),
                output: output.clone(),
                count: Count::default(),
                pairs: Vec::new(),
                shortfall: None,
                has_leader: false,
                net: Some(Exact::ZERO),
            };
            let is_it = |(shift, _): &(Shift, Pairs)| shift.output == *output && shift.node == *node;
            let (shift, pairs) = entry(&mut self.0, is_it, || (new(), Pairs::default()));
            shift.count.add_case(weight);
            shift.net = shift.net.as_ref().zip(change.as_ref()).map(|(net, change)| net + change);
            pairs.add(pair, weight, most_pairs);
        }
    }

    pub fn finish(self) -> Vec<Shift> {
        let with_pairs = |(shift, pairs): (Shift, Pairs)| {
            let has_leader = pairs.has_leader();
            let (pairs, shortfall) = pairs.finish();
            Shift { pairs, shortfall, has_leader, ..shift }
        };
        let mut shifts: Vec<Shift> = self.0.into_iter().map(with_pairs).collect();
        shifts.sort_by_key(|shift| (shift.count.rank(), shift.name()));
        shifts
    }
}
