//! The survey of an expression leaves out no value or failure that evaluation gives.

use spine_core::feel::eval::Scope;
use spine_core::feel::survey::{survey, survey_closely};
use spine_core::feel::{check, parse};
use spine_core::shape::{Form, Shape};
use spine_core::value::Value;
use spine_core::{Decimal, json};
use spine_random::Rng;

use crate::arithmetic::any_decimal;
use crate::support;

const SCHEMA: &str = r#"{"type": "object", "required": ["any", "unit", "small", "cents", "tiny", "huge", "few", "list"], "properties": {
    "any": {"type": "number"},
    "unit": {"type": "number", "exclusiveMinimum": 0, "maximum": 1},
    "small": {"type": "integer", "minimum": -3, "maximum": 7},
    "cents": {"type": "number", "minimum": -2.5, "exclusiveMaximum": 100, "multipleOf": 0.25},
    "tiny": {"type": "number", "minimum": -1e-27, "maximum": 1e-20},
    "huge": {"type": "number", "minimum": 1e27},
    "few": {"enum": [-0.5, 2, 30]},
    "list": {"type": "array", "maxItems": 3, "items": {"type": "number", "minimum": -0.5, "maximum": 2.5}}
}}"#;
const FACTS: [&str; 7] = ["any", "unit", "small", "cents", "tiny", "huge", "few"];
const CONSTANTS: [&str; 16] =
    ["0", "1", "2", "3", "7", "-3", "-0.5", "0.25", "2.5", "-2.5", "30", "99.75", "1e-28", "-1e-27", "1e-20", "1e27"];

fn expression(rng: &mut Rng, depth: usize) -> String {
    if depth == 0 {
        return if rng.one_in(3) { rng.pick(&CONSTANTS) } else { rng.pick(&FACTS) }.to_owned();
    }
    let (shallower, fact, constant) = (rng.below(depth), rng.pick(&FACTS), rng.pick(&CONSTANTS));
    let (a, b) = (expression(rng, depth - 1), expression(rng, shallower));
    let (sign, operator) = (rng.pick(&["<", "<=", ">", ">=", "=", "!="]), rng.pick(&["+", "-", "*", "/"]));
    match rng.below(18) {
        16 | 17 => format!("modulo({a}, {b})"),
        12 => format!("{}(if {fact} {sign} {constant} then [{a}] else list)", rng.pick(&["min", "max", "sum"])),
        13 => format!("{}(append(list[item > 1], {a}))", rng.pick(&["min", "max", "sum"])),
        14 => {
            let rounding =
                rng.pick(&["round up", "round down", "round half up", "round half down", "floor", "ceiling"]);
            format!("{rounding}({a}, {})", rng.pick(&["0", "2", "27"]))
        }
        15 => format!("{}({a}, {fact}, {b})", rng.pick(&["min", "max", "sum"])),
        0..4 => format!("({a} {operator} {b})"),
        4 => format!("{}({a})", rng.pick(&["-", "abs", "floor", "ceiling"])),
        5 => format!("decimal({a}, {})", rng.pick(&["0", "1", "27", "-1", "small"])),
        6 | 7 => format!("{}({a}, {b})", rng.pick(&["min", "max", "sum"])),
        8 => format!("({}(list) {operator} {b})", rng.pick(&["min", "max", "sum", "count"])),
        9 => format!("(if {fact} {sign} {constant} then {a} {operator} {fact} else {fact})"),
        10 => format!("(if not({fact} in (0..{constant}]) or small {sign} 0 then {fact} else {b} {operator} small)"),
        _ => format!("(if {a} {sign} {b} and {fact} {sign} {constant} then {fact} else {b} {operator} {fact})"),
    }
}

fn member(rng: &mut Rng, shape: &Shape) -> Value {
    let set = match shape.inner() {
        Form::Scalar(_, set) => set,
        Form::List(list) => return Value::List((0..rng.below(4)).map(|_| member(rng, &list.item)).collect()),
        other => panic!("the schema has no {other:?}"),
    };
    let candidate = || match rng.below(8) {
        0 => rng.pick(&[Decimal::MIN, Decimal::MAX]),
        1..4 => any_decimal(rng),
        _ => spine_core::number::parse(rng.pick(&CONSTANTS)).unwrap(),
    };
    std::iter::repeat_with(candidate).map(Value::Number).find(|value| set.contains(value)).unwrap()
}

#[test]
fn evaluation_stays_within_the_survey() {
    let file = support::schema(json::parse(SCHEMA).unwrap().root()).unwrap();
    let Form::Object(object) = &file.root.form else { panic!("the schema is an object") };
    let rng = &mut Rng(4);
    let all_facts: Vec<Vec<Value>> =
        (0..150).map(|_| object.fields.iter().map(|field| member(rng, &field.shape)).collect()).collect();
    let mut infallible = 0;
    for turn in 0..3000 {
        let mut text = expression(rng, 1 + turn % 3);
        if turn % 7 == 0 {
            text = format!("{text} {} {}", rng.pick(&["<", "<=", ">", ">=", "=", "!="]), rng.pick(&CONSTANTS));
        }
        let expr = check::expression(
            &text,
            &parse::expression(&text).unwrap(),
            check::Context::of_facts(object, spine_core::language::Language::CURRENT),
        )
        .unwrap();
        let surveyed = survey(&expr, &[]);
        let closely = survey_closely(&expr, &[]);
        infallible += usize::from(surveyed.failure.is_none());
        for facts in &all_facts {
            match Scope::of_facts(facts).eval(&expr) {
                Ok(value) => {
                    assert!(surveyed.set.contains(&value), "{text} is {value} on {facts:?}, not {}", surveyed.set);
                    assert!(closely.set.contains(&value), "{text} is {value} on {facts:?}, not {}", closely.set);
                }
                Err(failure) => {
                    assert!(surveyed.failure.and(closely.failure).is_some(), "{text} fails on {facts:?}: {failure}")
                }
            }
        }
    }
    assert!(infallible > 800, "the survey clears only {infallible} expressions");
}

const CALENDAR: &str = r#"{"type": "object", "required": ["day", "shift", "at", "span"], "properties": {
    "day": {"type": "string", "format": "date"},
    "shift": {"type": "integer", "minimum": -400, "maximum": 400},
    "at": {"type": "string", "format": "date-time"},
    "span": {"type": "string", "format": "feel:days-time-duration"}
}}"#;
const DAYS: [&str; 8] =
    ["0000-01-01", "2019-12-31", "2020-01-31", "2020-02-29", "2020-12-31", "2021-02-28", "2024-02-29", "9999-12-31"];

fn day(rng: &mut Rng, depth: usize) -> String {
    let constant = format!(r#"date("{}")"#, rng.pick(&DAYS));
    if depth == 0 {
        return if rng.one_in(3) { constant } else { "day".to_owned() };
    }
    let inner = day(rng, depth - 1);
    let count = rng.pick(&["1", "-13", "shift", "abs(shift)", "modulo(shift, 7)"]);
    match rng.below(4) {
        0 => format!(r#"({inner} {} {count} * duration("P1D"))"#, rng.pick(&["+", "-"])),
        1 => format!(r#"({inner} {} duration("{}"))"#, rng.pick(&["+", "-"]), rng.pick(&["P1M", "-P1Y"])),
        2 => format!("{}({inner}, {constant})", rng.pick(&["min", "max"])),
        _ => format!("min(max({inner}, {constant}), {})", day(rng, depth - 1)),
    }
}

fn of_calendar(rng: &mut Rng) -> String {
    let (depth, other_depth) = (rng.below(4), rng.below(3));
    let (one, other) = (day(rng, depth), day(rng, other_depth));
    let months = format!("years and months duration({one}, {other})");
    match rng.below(8) {
        0 => one,
        1 => format!("{one}.{}", rng.pick(&["year", "month", "day", "weekday"])),
        2 => format!("{}({one})", rng.pick(&["day of week", "day of year", "week of year", "month of year"])),
        3 => months,
        4 => format!("{months}.{}", rng.pick(&["years", "months"])),
        5 => format!("{}.{}", rng.pick(&["at", "(at + span)"]), rng.pick(&["hour", "minute", "second"])),
        6 => format!("{}.{}", rng.pick(&["span", "abs(span)"]), rng.pick(&["days", "hours", "minutes", "seconds"])),
        _ => format!(r#"day of week({one}) = "Friday" {} not({other}.year > 2020)"#, rng.pick(&["and", "or"])),
    }
}

#[test]
fn dates_and_times_stay_within_the_closer_survey() {
    let file = support::schema(json::parse(CALENDAR).unwrap().root()).unwrap();
    let Form::Object(object) = &file.root.form else { panic!("the schema is an object") };
    let rng = &mut Rng(5);
    let case = |_| {
        let text = format!(
            r#"{{"day": "{}", "shift": {}, "at": "2020-02-29T{}", "span": "{}"}}"#,
            rng.pick(&DAYS),
            rng.pick(&[-400, -1, 0, 6, 400]),
            rng.pick(&["00:00:00Z", "23:59:59.999-23:59", "12:30:00+05:30"]),
            rng.pick(&["PT0S", "-P1DT23H59M59.5S", "P400DT23H59M59.5S"]),
        );
        spine_core::read::from_bytes(text.as_bytes(), |json, faults| object.read(json, faults)).unwrap()
    };
    let all_facts: Vec<Vec<Value>> = (0..100).map(case).collect();
    let mut narrower = 0;
    for _ in 0..2000 {
        let text = of_calendar(rng);
        let context = check::Context::of_facts(object, spine_core::language::Language::CURRENT);
        let Ok(expr) = check::expression(&text, &parse::expression(&text).unwrap(), context) else { continue };
        let set = survey_closely(&expr, &[]).set;
        narrower += usize::from(set != survey(&expr, &[]).set);
        for facts in &all_facts {
            if let Ok(value) = Scope::of_facts(facts).eval(&expr) {
                assert!(set.contains(&value), "{text} is {value} on {facts:?}, not {set}");
            }
        }
    }
    assert!(narrower > 800, "only {narrower} sets are narrower");
}
