//! Lemmas that compare terms with each other: which way a function goes, and the sign of a product.
//!
//! There are only so many of these for one question, and each is added once a model breaks it.

use std::cmp::Ordering;

use spine_core::index::cover::{OutOfSteps, Steps};

use super::Model;
use super::points::tangents;
use crate::term::{Curve, Lit, Num, Number, Rational, Terms};

/// Terms from different formulas seldom have to do with each other, so a round takes only a few such pairs.
const MOST_STRANGERS: usize = 4;

/// A clause that always holds.
pub type Lemma = Vec<Lit>;

pub fn broken_by(model: &Model, terms: &mut Terms, steps: &mut Steps) -> Result<Vec<Lemma>, OutOfSteps> {
    let is_function =
        |number: &Num| matches!(terms[*number].number, Number::Rising(..) | Number::Product(..) | Number::Call(..));
    let functions: Vec<Num> = model.relevant.iter().copied().filter(is_function).collect();
    steps.spend(functions.len() * (4 * functions.len() + model.relevant.len()))?;
    let pairs = functions.iter().flat_map(|&a| functions.iter().filter(move |&&b| a != b).map(move |&b| (a, b)));
    // The same formula in two cases, or in two versions.
    let (twins, strangers): (Vec<_>, Vec<_>) = pairs.partition(|&(a, b)| terms[a].origin == terms[b].origin);

    let mut lemmas: Vec<Lemma> = twins.into_iter().filter_map(|(a, b)| of_pair(model, terms, a, b)).collect();
    for &function in &functions {
        lemmas.extend(of_one(model, terms, function));
    }
    if lemmas.is_empty() {
        // Branching settles two floors that are not twins.
        let is_floor = |terms: &Terms, number: Num| matches!(terms[number].number, Number::Rising(Curve::Floor, _));
        let found =
            strangers.into_iter().filter_map(|(a, b)| (!is_floor(terms, a)).then(|| of_pair(model, terms, a, b))?);
        lemmas.extend(found.take(MOST_STRANGERS));
    }
    steps.spend(200 * lemmas.len())?;
    Ok(lemmas)
}

fn of_one(model: &Model, terms: &mut Terms, number: Num) -> Vec<Lemma> {
    match terms[number].number {
        Number::Product(a, b) => {
            let marks = |factor: Num| {
                let range = &terms[factor].range;
                let ends =
                    [&range.low, &range.high].into_iter().flatten().filter(|end| end.abs() < 1_000_000_000.into());
                [Rational::ZERO, Rational::ONE].into_iter().chain(ends.cloned()).collect::<Vec<_>>()
            };
            let (ours, theirs) = (marks(a), marks(b));
            let mut points = ours.iter().flat_map(|x| theirs.iter().map(move |y| [x.clone(), y.clone()]));
            points.find_map(|point| tangents(model, terms, number, [a, b], point)).unwrap_or_default()
        }
        Number::Rising(Curve::Rounded, exact) => past_a_decimal(model, terms, number, exact).into_iter().collect(),
        _ => Vec::new(),
    }
}

/// Rounding never takes a number past a decimal, since that rounds to itself.
fn past_a_decimal(model: &Model, terms: &mut Terms, near: Num, exact: Num) -> Option<Lemma> {
    let (from, to) = (model.value(terms, exact), model.value(terms, near));
    if from == to {
        return None;
    }
    let is_passed = |terms: &Terms, other: Num| {
        let at = model.value(terms, other);
        (from <= at && at < to || from >= at && at > to) && terms.is_decimal(other)
    };
    let mut passed = model.relevant.iter().copied().find(|&other| is_passed(terms, other));
    for &ground in &model.grounds {
        passed = passed.or_else(|| terms.other_side(ground, near).filter(|&other| is_passed(terms, other)));
    }
    let passed = passed?;
    Some(match from < to {
        true => vec![!terms.at_most(exact, passed), terms.at_most(near, passed)],
        false => vec![!terms.at_most(passed, exact), terms.at_most(passed, near)],
    })
}

/// A lemma that puts `a` at or below `b`, if the model breaks one.
fn of_pair(model: &Model, terms: &mut Terms, a: Num, b: Num) -> Option<Lemma> {
    let value = |number: Num| model.value(terms, number);
    match (&terms[a].number, &terms[b].number) {
        (&Number::Rising(curve, x), &Number::Rising(same, y)) if curve == same && value(x) <= value(y) => {
            // A packed date also leaves out days that do not exist, so it rises at least as fast as the day.
            let [low, high] = match curve {
                Curve::Calendar if &value(a) - &value(x) > &value(b) - &value(y) => {
                    [terms.minus(a, x), terms.minus(b, y)]
                }
                _ if value(a) > value(b) => [a, b],
                _ => return None,
            };
            Some(vec![!terms.at_most(x, y), terms.at_most(low, high)])
        }
        (Number::Call(callee, ours), Number::Call(same, theirs)) if callee == same && value(a) > value(b) => {
            let pairs: Vec<(Num, Num)> = ours.iter().copied().zip(theirs.iter().copied()).collect();
            pairs.iter().all(|&(x, y)| value(x) == value(y)).then_some(())?;
            let mut lemma: Lemma = pairs.into_iter().map(|(x, y)| !terms.equal(x, y)).collect();
            lemma.push(terms.at_most(a, b));
            Some(lemma)
        }
        (&Number::Product(x, y), &Number::Product(u, v)) if value(a) >= value(b) => {
            let ways = [[x, y, u, v], [y, x, v, u], [x, y, v, u], [y, x, u, v]];
            ways.into_iter().find_map(|factors| of_products(model, terms, [a, b], factors))
        }
        _ => None,
    }
}

/// `u * v - x * y` is `(u - x) * v + x * (v - y)`, and so is not negative if neither of those is.
fn of_products(model: &Model, terms: &mut Terms, [a, b]: [Num; 2], [x, y, u, v]: [Num; 4]) -> Option<Lemma> {
    let order = |from: Num, to: Num| model.value(terms, to).cmp(&model.value(terms, from));
    let parts = [[(x, u), (Num::ZERO, v)], [(y, v), (Num::ZERO, x)]]
        .map(|part| part.map(|(from, to)| (from, to, order(from, to))));
    let signs = parts.map(|[change, factor]| change.2 as i8 * factor.2 as i8);
    let is_strict = order(a, b).is_eq();
    if signs.contains(&-1) || is_strict && signs == [0, 0] {
        return None;
    }
    let mut lemma = vec![if is_strict { terms.less(a, b) } else { terms.at_most(a, b) }];
    for part in parts {
        // Where one side is zero, the other's sign does not matter.
        let zero = part.iter().find(|side| side.2.is_eq());
        for &(from, to, order) in zero.map_or(&part[..], std::slice::from_ref) {
            let (low, high) = if order == Ordering::Less { (to, from) } else { (from, to) };
            lemma.push(!match order {
                Ordering::Equal => terms.equal(low, high),
                _ if is_strict => terms.less(low, high),
                _ => terms.at_most(low, high),
            });
        }
    }
    Some(lemma)
}
