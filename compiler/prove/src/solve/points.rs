//! Lemmas about what a function gives at or near one point.
//!
//! There is no end to these. But where a function's arguments have only so many values, they settle it exactly.

use super::Model;
use super::lemmas::Lemma;
use crate::term::{Curve, Month, Num, Number, PACKED_MONTH, Rational, Terms, rounded, rounding_error};

/// A point with more decimal places is likely no figure of the policy's.
const PLAIN_PLACES: i32 = 5;

/// None if the model has the number's true value.
pub fn broken_by(model: &Model, terms: &mut Terms, number: Num) -> Vec<Lemma> {
    match terms[number].number {
        Number::Product(a, b) => {
            let at_edges = [a, b].map(|factor| shortened(model.edge(terms, factor)));
            let exact = [a, b].map(|factor| model.value(terms, factor));
            // Each lemma at a long fraction makes the next model's fractions longer still.
            let is_short =
                |point: &[Rational; 2]| point.iter().all(|value| !value.is_big() && value.places().is_some());
            let mut points = [at_edges, exact.clone().map(shortened), exact].into_iter().filter(is_short);
            points.find_map(|point| tangents(model, terms, number, [a, b], point)).unwrap_or_default()
        }
        Number::Rising(Curve::Rounded, exact) => of_rounding(model, terms, number, exact),
        Number::Rising(Curve::Calendar, day) => of_calendar(model, terms, number, day),
        Number::Call(..) => of_call(model, terms, number).into_iter().collect(),
        _ => Vec::new(),
    }
}

pub fn shortened(value: Rational) -> Rational {
    if value.places().is_some_and(|places| places <= 8) {
        value
    } else {
        value.nearest(&Rational::power_of_ten(-PLAIN_PLACES))
    }
}

/// `(a - x) * (b - y)` has the sign of its factors, and is linear in `a`, `b` and their product.
/// It gives the lemmas that say so, if the model breaks one.
pub fn tangents(
    model: &Model,
    terms: &mut Terms,
    product: Num,
    [a, b]: [Num; 2],
    [x, y]: [Rational; 2],
) -> Option<Vec<Lemma>> {
    let [at_a, at_b, at_product] = [a, b, product].map(|number| model.value(terms, number));
    let excess = &(&at_product - &(&at_a * &y)) - &(&x * &(&at_b - &y));
    if excess.sign() as i8 == at_a.cmp(&x) as i8 * at_b.cmp(&y) as i8 {
        return None;
    }
    let excess = terms.sum(vec![(product, Rational::ONE), (a, -&y), (b, -&x)], &x * &y);
    let mut lemmas = Vec::new();
    for is_strict in [false, true] {
        let mut sides = |number, at| [terms.below(number, at, is_strict), terms.above(number, at, is_strict)];
        let [ours, theirs, signs] = [sides(a, &x), sides(b, &y), sides(excess, &Rational::ZERO)];
        for (own, other) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            lemmas.push(vec![!ours[own], !theirs[other], signs[usize::from(own == other)]]);
        }
    }
    Some(lemmas)
}

fn of_rounding(model: &Model, terms: &mut Terms, near: Num, exact: Num) -> Vec<Lemma> {
    let (from, to) = (model.value(terms, exact), model.value(terms, near));
    let truth = rounded(&from);
    if truth == to {
        return Vec::new();
    }
    // Rounding never falls, so what it gives at one point bounds it on both sides.
    let around = |terms: &mut Terms, point: &Rational, value: &Rational| {
        let from_below = vec![!terms.below(exact, point, false), terms.below(near, value, false)];
        vec![from_below, vec![!terms.above(exact, point, false), terms.above(near, value, false)]]
    };
    let passed = (-PLAIN_PLACES..=0).rev().find_map(|power| {
        let unit = Rational::power_of_ten(power);
        let point = if to > truth { from.up_to(&unit) } else { from.down_to(&unit) };
        let is_passed = if to > truth { point < to } else { point > to };
        (is_passed && rounded(&point) == point).then_some(point)
    });
    let mut lemmas = passed.map(|point| around(terms, &point, &point)).unwrap_or_default();
    // The error comes first only where no plain figure is passed, since it takes long fractions.
    let power = (1..=7).map(|count| 4 * count).find(|&power| from.abs() <= Rational::power_of_ten(power));
    if let Some(power) = power.filter(|&power| lemmas.is_empty() && (&to - &from).abs() > rounding_error(power)) {
        let size = Rational::power_of_ten(power);
        lemmas.push(vec![!terms.between(exact, &-&size, &size), terms.is_near(near, exact, &rounding_error(power))]);
    }
    if lemmas.is_empty() { around(terms, &from, &truth) } else { lemmas }
}

fn of_calendar(model: &Model, terms: &mut Terms, packed: Num, day: Num) -> Vec<Lemma> {
    let (at, said) = (model.value(terms, day).floor(), model.value(terms, packed).floor());
    let truth = Month::packed(&at).unwrap_or(said.clone());
    let (is_wrong, is_far_out) = (truth != said, (&truth - &said).abs() > PACKED_MONTH.into());
    let Some((at, said)) = at.to_integer().zip(said.to_integer().filter(|said| is_wrong && said.abs() < 1 << 50))
    else {
        return Vec::new();
    };
    // The lead of the packed date over the day never falls, and is the same all through a month.
    let lead = terms.minus(packed, day);
    let mut lemmas = Vec::new();
    if is_far_out {
        lemmas.push(vec![terms.keeps_pace(packed, day)]);
    }
    for month in [Month::of_day(at), Month(said.div_euclid(PACKED_MONTH))] {
        let own = Rational::from(month.0 * PACKED_MONTH - month.first_day());
        lemmas.push(vec![!terms.above(day, &month.first_day().into(), false), terms.above(lead, &own, false)]);
        lemmas.push(vec![!terms.below(day, &month.next().first_day().into(), true), terms.below(lead, &own, false)]);
    }
    lemmas
}

fn of_call(model: &Model, terms: &mut Terms, number: Num) -> Option<Lemma> {
    let Number::Call(callee, arguments) = terms[number].number.clone() else { return None };
    let values: Vec<Rational> = arguments.iter().map(|&argument| model.value(terms, argument)).collect();
    let truth = terms.apply(&callee, &values).filter(|truth| *truth != model.value(terms, number))?;
    let mut lemma: Lemma = arguments.iter().zip(&values).map(|(&argument, value)| !terms.is(argument, value)).collect();
    lemma.push(terms.is(number, &truth));
    Some(lemma)
}
