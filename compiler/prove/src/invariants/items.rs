//! Looking for two cases that break a monotonic claim, and differ in the value of one item of a list.

use spine_core::diagnostic::Diagnostic;
use spine_core::feel::path::Path;
use spine_core::invariant::Monotonic;
use spine_core::value::Value;

use super::Proof;
use crate::network::{CORNERS, Example, Reading, Run, everything, wander};
use crate::witness::Draft;

const MOST_CASES: usize = 1_000;
const RISES: [i64; 3] = [1, 100, 10_000];

impl Proof<'_> {
    /// `items` is the list of those values, over the world.
    pub(super) fn broken_by_an_item(self, claim: &Monotonic, items: &Path) -> Option<Diagnostic> {
        let mut builder = self.subject.builder();
        self.parts_for(self.invariant.terms()).iter().for_each(|part| _ = builder.add(part, &|expr| expr));
        let network = builder.finish();
        let (chosen, region) = (vec![None; network.stages.len()], everything(&network.dimensions));
        let reading = Reading::new(&network, &chosen);
        let corner = |corner: &u64| reading.example(&reading.draft(&region, &|at, _| corner >> (at % 64) & 1 == 1));
        let seeds: Vec<Example> = CORNERS.iter().filter_map(corner).collect();

        let with_a_rise = |example: &Example, first: &Run<'_>, rise: i64| {
            let Value::List(mut values) = items.get(first.values()).into_owned() else { return None };
            let from = values.first()?.ordinal()?;
            let to = from.checked_add(rise.into())?;
            values.make_mut()[0] = to.into();
            let mut draft = Draft::new(&network.world, &|_, _| true);
            draft.values[..network.inputs.1].clone_from_slice(&first.values()[..network.inputs.1]);
            draft.preset(items, Value::List(values));
            let then = reading.example(&draft.values)?;
            let second = self.subject.run(&then).ok()?;
            let cause =
                format!("the first of `{}` rises from {} to {}", claim.input.name, from.normalize(), to.normalize());
            self.broken_by_pair(claim, &cause, [(example, first), (&then, &second)])
        };
        let (mut shown, mut tried) = (None, 0);
        wander(&network, self.subject, &Vec::from_iter(&seeds), &mut |example, run| {
            shown = RISES.into_iter().find_map(|rise| with_a_rise(example, run, rise));
            tried += 1;
            shown.is_some() || tried >= MOST_CASES
        });
        shown
    }
}
