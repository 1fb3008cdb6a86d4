//! Every pair of cases in which a monotonic claim's input rises, and nothing else changes.

use spine_core::feel::expr::Expr;
use spine_core::feel::path::{Path, Step};
use spine_core::invariant::Monotonic;
use spine_core::shape::{Form, List};

use crate::example::Spot;
use crate::lower::{Item, Lowering, Symbol};
use crate::search::Goal;
use crate::term::Lit;

/// `input` is the claim's, over the policy's scope. The expressions that are `held` must be the same in both.
pub fn pairs(lowering: &mut Lowering<'_>, claim: &Monotonic, input: &Expr, held: &[Expr]) -> Goal {
    let mut inputs = [lowering.inputs(), lowering.inputs()];
    let mut all = Vec::new();
    match claim.items.as_ref().and_then(Expr::as_path) {
        Some(path) => all.push(raise_an_item(lowering, path, &mut inputs)),
        None => all.extend(input.paths().into_iter().map(|path| free(lowering, path, &mut inputs[1]))),
    }
    let cases = inputs.map(|inputs| lowering.case_of(0, inputs, false));
    if claim.items.is_none() {
        let [(has_first, from), (has_second, to)] = cases.map(|case| {
            let value = lowering.term(case, &claim.input);
            lowering.rank(&claim.input, &value)
        });
        all.extend([has_first, has_second, lowering.terms.less(from, to)]);
    }
    for column in held {
        let [(before, fails), (after, fails_after)] = cases.map(|case| lowering.over_inputs(case, column));
        let ways =
            [fails.any(&mut lowering.terms), fails_after.any(&mut lowering.terms), lowering.are_equal(&before, &after)];
        all.push(lowering.terms.any(ways));
    }
    Goal { condition: lowering.terms.all(all), cases: cases.to_vec() }
}

/// The steps of a path as far as its list, and those that it takes in each item.
fn split(path: &Path) -> (&[Step], &[Step]) {
    path.steps.split_at(path.steps.iter().take_while(|step| !step.in_list).count())
}

fn spot(steps: &[Step]) -> Spot {
    steps[1..].iter().fold(Spot::named(&steps[0].name).entering(&steps[0].shape), |spot, step| spot.at(&step.name))
}

/// Lets the value at a path be anything. It gives what must still hold.
fn free(lowering: &mut Lowering<'_>, path: &Path, inputs: &mut [Symbol]) -> Lit {
    let (mut steps, _) = split(path);
    // With another tag, a union has other fields. Those that it keeps stay as they are.
    let union = match steps {
        [.., parent, last] => {
            if let Form::Union(union) = parent.shape.inner() {
                Some(union).filter(|union| union.tag == last.name)
            } else {
                None
            }
        }
        _ => None,
    };
    steps = &steps[..steps.len() - usize::from(union.is_some())];
    let before = get(lowering, inputs, steps);
    let after = lowering.input(&steps[steps.len() - 1].shape, &spot(steps));
    let mut all = Vec::new();
    for name in union.iter().flat_map(|union| union.names().into_iter().filter(|name| *name != union.tag)) {
        let (ours, theirs) = (lowering.field(&before, name), lowering.field(&after, name));
        let ways = [ours.is_null, theirs.is_null, lowering.are_identical(&ours, &theirs)];
        all.push(lowering.terms.any(ways));
    }
    set(lowering, inputs, steps, after);
    lowering.terms.all(all)
}

/// Gives any one item of a list another number in the second case. It gives whether that is greater.
fn raise_an_item(lowering: &mut Lowering<'_>, path: &Path, inputs: &mut [Vec<Symbol>; 2]) -> Lit {
    let (outer, inner) = split(path);
    let Form::List(list) = outer[outer.len() - 1].shape.inner() else { return Lit::TRUE };
    let before = if lowering.is_probed(list) {
        let items = one_and_the_rest(lowering, list, &spot(outer));
        set(lowering, &mut inputs[0], outer, Symbol::list(items.clone()));
        items
    } else {
        let list = get(lowering, &inputs[0], outer);
        lowering.items(&list).to_vec()
    };
    let raised = lowering.input(inner.last().map_or(&list.item, |step| &step.shape), &spot(&path.steps));
    let singles = before.iter().filter(|item| item.probe.is_none()).count();
    let (mut after, mut ways) = (before.clone(), Vec::new());
    let names: Vec<&str> = inner.iter().map(|step| step.name.as_str()).collect();
    for (item, is_it) in after.iter_mut().take(singles).zip(lowering.one_of(singles.max(1), 0, true)) {
        let old = names.iter().fold(item.value.clone(), |of, name| lowering.field(&of, name));
        let (from, to) = (lowering.number(&old), lowering.number(&raised));
        let all = [is_it, item.is_there, lowering.terms.less(from, to)];
        ways.push(lowering.terms.all(all));
        let new = lowering.pick(is_it, raised.clone(), old);
        item.value = lowering.with_field(&item.value, &names, new);
    }
    set(lowering, &mut inputs[1], outer, Symbol::list(after));
    lowering.terms.any(ways)
}

fn one_and_the_rest(lowering: &mut Lowering<'_>, list: &List, spot: &Spot) -> Vec<Item> {
    let one = Item::single(Lit::TRUE, lowering.input(&list.item, spot));
    let rest =
        lowering.probed_item(&list.item, spot, (list.min.saturating_sub(1), list.max.map(|max| max - 1)), 0, true);
    lowering.rests.extend(rest.probe);
    vec![one, rest]
}

fn get(lowering: &mut Lowering<'_>, inputs: &[Symbol], steps: &[Step]) -> Symbol {
    let root = inputs[steps[0].slots[0].unwrap_or_default()].clone();
    steps[1..].iter().fold(root, |of, step| lowering.field(&of, &step.name))
}

fn set(lowering: &mut Lowering<'_>, inputs: &mut [Symbol], steps: &[Step], new: Symbol) {
    let names: Vec<&str> = steps[1..].iter().map(|step| step.name.as_str()).collect();
    let root = &mut inputs[steps[0].slots[0].unwrap_or_default()];
    *root = lowering.with_field(root, &names, new);
}
