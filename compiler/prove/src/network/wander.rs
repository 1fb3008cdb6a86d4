//! Looking for cases by changing others, where facts cannot be worked out from the values of columns.
//!
//! A case is kept, to be changed further, if it puts some table's columns in classes that none did before.

use std::collections::HashSet;

use spine_core::domain::{Cut, Interval, Set};
use spine_core::feel::eval::Scope;
use spine_core::shape::{Form, Object, Shape};
use spine_core::value::Value;

use super::{Example, Network, Reading, Run, Subject};
use crate::witness;

const TRIES: usize = 20_000;
const STRIDES: [i64; 8] = [1, 2, 7, 31, 100, 366, 1_000, 100_000];
const LONGEST_LIST: usize = 24;

/// Shows `visit` cases near the seeds, until it says to stop. The same seeds always give the same cases.
pub fn wander(
    network: &Network<'_>,
    subject: Subject<'_>,
    seeds: &[&Example],
    visit: &mut dyn FnMut(&Example, &Run<'_>) -> bool,
) {
    let (fields, chosen) = (&network.world.fields[..network.inputs.1], vec![None; network.stages.len()]);
    let (reading, mut seen, mut dice) = (Reading::new(network, &chosen), HashSet::new(), Dice(0));
    let runs = seeds.iter().filter_map(|seed| subject.run(seed).ok());
    let mut kept: Vec<Vec<Value>> = runs.map(|run| run.values()[..fields.len()].to_vec()).collect();
    for _ in (0..TRIES).take_while(|_| !fields.is_empty() && !seeds.is_empty()) {
        // Later cases have got further, so they are chosen more often.
        let Some(mut values) = kept.get(dice.below(kept.len()).max(dice.below(kept.len()))).cloned() else { return };
        for _ in 0..=dice.below(2) {
            let at = dice.below(fields.len());
            dice.change(&fields[at].shape, &mut values[at]);
        }
        let Some(example) = reading.example(&values) else { continue };
        let Ok(run) = subject.run(&example) else { continue };
        if visit(&example, &run) {
            return;
        }
        let class = |at: &usize| {
            let dimension = &network.dimensions[*at];
            dimension.classes.find(&Scope::of_facts(run.values()).value(&dimension.expr)?)
        };
        let stages = network.stages.iter().enumerate();
        let marks = stages.map(|(at, stage)| {
            (
                at,
                stage.columns.iter().flatten().map(class).collect::<Vec<_>>(),
                run.tell(stage.part.name).filter(|told| told.len() < 64),
            )
        });
        if marks.fold(false, |is_new, mark| seen.insert(mark) | is_new) {
            kept.push(values);
        }
    }
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound.max(1)
    }

    fn change_field(&mut self, object: &Object, values: &mut [Value]) {
        let at = self.below(values.len());
        object.fields.get(at).into_iter().for_each(|field| self.change(&field.shape, &mut values[at]));
    }

    fn change(&mut self, shape: &Shape, value: &mut Value) {
        match (shape.inner(), &mut *value) {
            (_, Value::Null) => *value = witness::present(shape),
            _ if shape.may_be_null() && self.below(8) == 0 => *value = Value::Null,
            (Form::Object(object), Value::Object(values)) => self.change_field(object, values),
            (Form::Union(union), Value::Variant(variant, values)) => {
                self.change_field(&union.variants[*variant as usize], values)
            }
            (Form::List(list), Value::List(items)) => match (self.below(4), self.below(items.len())) {
                (0, at) if items.len() > list.min => _ = items.make_mut().remove(at),
                (1, at) if !items.is_empty() => self.change(&list.item, &mut items.make_mut()[at]),
                (_, at) if items.len() < list.max.unwrap_or(LONGEST_LIST) => {
                    let item = items.get(at).cloned().unwrap_or_else(|| witness::present(&list.item));
                    items.make_mut().push(item);
                }
                _ => {}
            },
            (Form::Scalar(_, Set::Listed(values)), _) => *value = values.get(self.below(values.len())).cloned().into(),
            (Form::Scalar(_, Set::Ordered(set)), _) => {
                let stride = STRIDES[self.below(STRIDES.len())] * [1, -1][self.below(2)];
                let target = value.ordinal().and_then(|at| at.checked_add(stride.into()));
                let member = target.and_then(|at| set.sample(Interval { low: Cut::before(at), ..Interval::ALL }));
                *value = member.or_else(|| set.sample_from_top()).into();
            }
            _ => {}
        }
    }
}
