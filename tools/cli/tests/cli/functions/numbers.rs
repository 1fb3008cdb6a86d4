//! Exponentials, logarithms and statistics.

use super::{assert_answers, evaluated};

/// Each answer is that of Python's `decimal` at 60 digits, rounded to 22 digits and 28 places.
#[test]
fn every_digit_that_is_kept_is_right() {
    assert_answers(&[
        ("[exp(0), log(1), stddev(3, 3, 3)]", "[1,0,0]"),
        ("exp(1)", "2.71828182845904523536"),
        ("exp(-1)", "0.3678794411714423215955"),
        ("exp(0.5)", "1.648721270700128146849"),
        ("exp(10)", "22026.46579480671651696"),
        ("exp(66)", "46071866343312915426770000000"),
        ("exp(-20.25)", "0.0000000016052280551856116087"),
        ("all(for n in -600..600 return exp(n / 10) > 0)", "true"),
        ("exp(0.0000000001)", "1.000000000100000000005"),
        ("[log(2), log(0.5)]", "[0.6931471805599453094172,-0.6931471805599453094172]"),
        ("log(3.0000001)", "1.098612322001442469173"),
        ("log(79228162514264337593543950335)", "66.54212933375474970405"),
        ("log(0.0000000000000000000000000001)", "-64.4723826038332791525"),
        ("stddev([2, 4, 7, 5])", "2.081665999466132735282"),
        ("stddev(1e20, 3e20)", "141421356237309504880.2"),
        ("stddev(1e-15, 2e-15)", "0.0000000000000007071067811865"),
        ("[mode([]), mode(2.50, 1, 2.5), mode(6)]", "[[],[2.5],[6]]"),
    ]);
}

#[test]
fn what_has_no_value_is_an_error() {
    for (expression, message) in [
        ("log(0)", "only a number above zero"),
        ("log(-1)", "only a number above zero"),
        ("exp(67)", "overflow"),
        ("exp(1e20)", "overflow"),
        ("exp(-1e20)", "underflow"),
        ("stddev([1])", "two numbers or more"),
        ("list replace([1], 2, 0)", "out of range"),
    ] {
        evaluated(expression).assert_fails(3, message);
    }
}
