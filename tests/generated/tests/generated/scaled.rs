//! Scaled integers, held to `Decimal` at the edges of an `i64`, of a decimal's 96 bits, and of facts' bounds.

use spine_core::error::ErrorKind;
use spine_core::feel::ops::{self, Failure, Rounding};
use spine_core::feel::survey::exact::Exact;
use spine_core::scaled::{self, Key, Number};
use spine_core::{Date, Decimal};
use spine_generated::ARITHMETIC;
use spine_random::Rng;

use crate::engines::{self, Engines};

const ROUNDINGS: [Rounding; 7] = {
    use Rounding::*;
    [HalfEven, Up, Down, HalfUp, HalfDown, Floor, Ceiling]
};

fn at_an_edge(rng: &mut Rng) -> Decimal {
    let edge = match rng.below(6) {
        0 => rng.pick(&[1 << 31, 1 << 32, 3_037_000_500, 1 << 62, 1 << 63, 1 << 64, (1 << 96) - 3]),
        1 => (1 << 63) / 10i128.pow(rng.below(19) as u32),
        2 => rng.pick(&[1, 2, 5, 25, 15_625]) * 10i128.pow(rng.below(24) as u32),
        3 => i128::from(rng.bits() >> rng.below(64)),
        _ => rng.below(40) as i128,
    };
    let most_places = rng.pick(&[1, 4, 4, 29]);
    let units = (edge + rng.pick(&[-2, -1, 0, 0, 0, 1, 2])) * rng.pick(&[1, 1, -1]);
    Decimal::from_i128_with_scale(units, rng.below(most_places) as u32)
}

#[test]
fn every_operation_gives_the_value_or_the_failure_of_decimals() {
    let rng = &mut Rng(1);
    for _ in 0..60_000 {
        let (a, b) = (at_an_edge(rng), at_an_edge(rng));
        let (x, y) = (Number::of(a), Number::of(b));
        let (rounding, places) = (rng.pick(&ROUNDINGS), rng.pick(&[0, 0, 1, 2, 2, 8, 9, 18, 28]));
        let same = |what: &str, scaled: Result<Number, Failure>, expected: Result<Decimal, Failure>| {
            let shown = scaled.map(|number| number.trimmed().to_string());
            let expected = expected.map(|decimal| decimal.normalize().to_string());
            assert_eq!(shown, expected, "{a} {what} {b}, {rounding:?} at {places}");
        };
        same("+", x.plus(y), ops::add(a, b));
        same("-", x.minus(y), ops::subtract(a, b));
        same("*", x.times(y), ops::multiply(a, b));
        same("/", x.over(y), ops::divide(a, b));
        assert_eq!(scaled::trimmed(a).to_string(), a.normalize().to_string());
        assert_eq!(scaled::trimmed(-a).to_string(), (-a).normalize().to_string());
        assert_eq!(x.decimal().to_string(), a.to_string());
        same("negated", Ok(x.negated()), Ok(-a));
        same("abs", Ok(x.abs()), Ok(a.abs()));
        same("whole", x.whole(), ops::integer(a));
        same("rounded", x.round(rounding, places), rounding.apply(a, places.into()));
        let quotient = ops::divide(a, b).and_then(|quotient| rounding.apply(quotient, places.into()));
        same("rounded over", x.round_over(y, rounding, places), quotient);
        assert_eq!(x.cmp(&y), a.cmp(&b), "{a} and {b}");
        if b.scale() <= 6 && b.abs() < Decimal::from(10i64.pow(12)) {
            assert_eq!(
                [Key::<6>::from(x), Key::from(a)].map(|key| key.partial_cmp(&y)),
                [Some(a.cmp(&b)); 2],
                "{a} {b}"
            );
        }
        if b > Decimal::ZERO {
            assert_eq!(x.is_multiple_of(y), spine_core::number::is_multiple(a, b), "{a} and {b}");
        }
    }
}

#[test]
fn an_age_is_the_years_of_the_months_between_two_days() {
    let rng = &mut Rng(2);
    let mut day = || {
        let year = rng.pick(&[0, 1, 1999, 2000, 2001, 2023, 2024, 9999]);
        Date::new(year, rng.pick(&[1, 2, 3, 11, 12]), rng.pick(&[1, 2, 15, 28, 29, 30, 31])).ok()
    };
    for (from, to) in (0..20_000).filter_map(|_| day().zip(day())) {
        let expected = ops::years(ops::months_between(from, to).unwrap());
        assert_eq!(Decimal::from(ops::years_between(from, to)), expected, "{from} to {to}");
    }
}

#[test]
fn arithmetic_at_the_bounds_of_its_facts_agrees_with_the_row_scan() {
    let folder = engines::written("arithmetic");
    let (mut exact, mut inexact, mut values, mut failures) = (0, 0, 0, 0);
    for engine in ARITHMETIC {
        let engines = Engines::load(&folder, engine);
        for formula in engines.evaluator.table.rules.iter().filter_map(|rule| rule.then[0].formula()) {
            *if Exact::of(&formula.expr, &|_| None).is_some() { &mut exact } else { &mut inexact } += 1;
        }
        for facts in engines::facts(&folder, engine) {
            match engines.agreed(&facts) {
                Ok(_) => values += 1,
                Err(error) if error.kind() == ErrorKind::Arithmetic => failures += 1,
                Err(error) => panic!("{error} on {facts}"),
            }
        }
    }
    let counts = [exact, inexact, values, failures];
    assert!(exact > 20 && inexact > 100 && values > 5_000 && failures > 200, "{counts:?}");
}
