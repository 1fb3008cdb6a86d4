//! Making an example plainer, one value at a time, for as long as it still shows what it must.

use spine_core::Decimal;
use spine_core::shape::{Field, Form};
use spine_core::value::Value;

use super::{Draft, Leaf, usual};

/// Each try runs the policy.
const MOST_TRIES: usize = 400;

/// The drafts are cases that belong together. Where they have the same value, they keep the same.
pub fn polish(inputs: &[Field], drafts: &mut Vec<Draft>, still_shows: &dyn Fn(&[Draft]) -> bool) {
    let mut tries = 0;
    let mut keeps = |drafts: &mut Vec<Draft>, changed: Vec<Draft>| {
        tries += 1;
        let is_kept = tries <= MOST_TRIES && still_shows(&changed);
        if is_kept {
            *drafts = changed;
        }
        is_kept
    };
    for place in (0..drafts[0].overrides.len()).rev() {
        let mut changed = drafts.clone();
        changed[0].overrides.remove(place);
        keeps(drafts, changed);
    }
    for case in 0..drafts.len() {
        let (mut leaves, mut at) = (drafts[case].leaves(inputs), 0);
        while let Some(leaf) = leaves.get(at) {
            let Some(value) = drafts[case].get(&leaf.address).cloned() else { break };
            let is_shared = drafts.iter().all(|draft| draft.get(&leaf.address) == Some(&value));
            let edits = if case == 0 || !is_shared { edits(leaf, &value, is_shared) } else { Vec::new() };
            let edited = |drafts: &[Draft], edit: &Edit| {
                let mut changed = drafts.to_vec();
                for (other, draft) in changed.iter_mut().enumerate() {
                    match (edit, draft.get_mut(&leaf.address)) {
                        (Edit::Drop(item), Some(Value::List(items))) if *item < items.len() => {
                            _ = items.make_mut().remove(*item)
                        }
                        (Edit::Set(new), Some(old)) if is_shared || other == case => *old = new.clone(),
                        _ => {}
                    }
                }
                changed
            };
            let kept = edits.iter().find(|edit| keeps(drafts, edited(drafts, edit)));
            // A list is tried again until no item can go.
            at += usize::from(!matches!(kept, Some(Edit::Drop(_))));
            if kept.is_some() && leaf.shape.as_scalar().is_none() {
                leaves = drafts[case].leaves(inputs);
            }
        }
    }
}

enum Edit {
    Set(Value),
    Drop(usize),
}

/// The plainest first.
fn edits(leaf: &Leaf<'_>, value: &Value, is_shared: bool) -> Vec<Edit> {
    match (leaf.shape.inner(), value) {
        (Form::List(list), Value::List(items)) if items.len() > list.min => {
            // Dropping any of some equal items gives the same list.
            let is_last_of_its_run = |&item: &usize| items.get(item + 1) != Some(&items[item]);
            (0..items.len()).rev().filter(is_last_of_its_run).map(Edit::Drop).collect()
        }
        (Form::Scalar(_, set), _) => {
            let plain = usual::value(leaf.shape, &leaf.spot);
            let rounder = if let Value::Number(number) = value { rounder(*number) } else { Vec::new() };
            let rounder = rounder.into_iter().map(Value::from).filter(|number| set.contains(number));
            let all = (plain != *value).then(|| std::iter::once(plain).chain(rounder));
            all.into_iter().flatten().map(Edit::Set).collect()
        }
        _ if is_shared && leaf.shape.may_be_null() && !value.is_null() => vec![Edit::Set(Value::Null)],
        _ => Vec::new(),
    }
}

/// Numbers that are smaller by far, or that are near it and have fewer digits. One of two digits is plain enough.
fn rounder(number: Decimal) -> Vec<Decimal> {
    let (number, ten) = (number.normalize(), Decimal::TEN);
    let sign = if number.is_sign_negative() { Decimal::NEGATIVE_ONE } else { Decimal::ONE };
    let mut units: Vec<Decimal> =
        std::iter::successors(Some(Decimal::new(1, 4)), |unit| unit.checked_mul(ten)).take(14).collect();
    units.retain(|unit| *unit <= number.abs().max(Decimal::ONE));
    let is_small = |unit: &&Decimal| **unit >= Decimal::ONE && **unit * ten * ten <= number.abs();
    let mut found: Vec<Decimal> = units.iter().filter(is_small).map(|unit| unit * sign).collect();
    if number.is_integer() && number.abs() < ten * ten {
        return found;
    }
    for unit in units.into_iter().rev() {
        let Some(count) = number.checked_div(unit).filter(|count| !count.is_integer()) else { break };
        found.extend(
            [count.trunc(), count.trunc() + sign]
                .into_iter()
                .filter_map(|count| Some(count.checked_mul(unit)?.normalize())),
        );
    }
    found.dedup();
    found
}
