//! Running a compiled schema on facts that were read from typed data, and never were JSON.
//!
//! Like generated code, it only accepts. What it does not accept goes to the validator as JSON.

use std::collections::HashSet;

use super::{Check, regex};
use crate::budget::Charge;
use crate::domain::Cut;
use crate::scaled::Number;
use crate::shape::{Form, Object, Shape};
use crate::value::Value;

type Test = Box<dyn Fn(&Value) -> bool + Send + Sync>;

/// The tests of a policy's facts against their schemas.
pub struct FactTests(Vec<FactTest>);

struct FactTest {
    place: usize,
    shape: Shape,
    most_steps: u64,
    test: Test,
}

impl FactTests {
    pub fn new(facts: &Object) -> Self {
        let of_fact = |(place, shape): (usize, &Shape)| {
            let Form::Checked(file) = &shape.form else { return None };
            let test = test_of(file.compiled("", &file.root));
            Some(FactTest { place, shape: shape.clone(), most_steps: file.most_steps(), test })
        };
        Self(facts.fields.iter().map(|field| &field.shape).enumerate().filter_map(of_fact).collect())
    }

    /// Whether they are certain to be valid. Each must have its fact's shape.
    #[inline]
    pub fn pass(&self, facts: &[Value]) -> bool {
        self.0.iter().all(|FactTest { place, shape, most_steps, test }| {
            shape.steps(&facts[*place], Charge::Whole) <= *most_steps && test(&facts[*place])
        })
    }
}

fn test_of(check: Check) -> Test {
    let each = |checks: Vec<Check>| -> Vec<Test> { checks.into_iter().map(test_of).collect() };
    match check {
        // Times are not read without their JSON.
        Check::Unknown | Check::OnClock(_) => Box::new(|_| false),
        Check::All(checks) => {
            let tests = each(checks);
            Box::new(move |value| tests.iter().all(|test| test(value)))
        }
        Check::Any(checks) => {
            let tests = each(checks);
            Box::new(move |value| tests.iter().any(|test| test(value)))
        }
        Check::Optional(is_null_valid, check) => {
            let test = test_of(*check);
            Box::new(move |value| if value.is_null() { is_null_valid } else { test(value) })
        }
        Check::Above(cut) => beside(cut, true),
        Check::Below(cut) => beside(cut, false),
        Check::Multiple(step) => {
            let step = Number::of(step);
            of_number(move |number| number.is_multiple_of(step))
        }
        Check::OneOf(values) => Box::new(move |value| values.contains(value)),
        Check::Characters(min, max) => of_text(move |text| is_between(text.chars().count(), min, max)),
        Check::Pattern(source) => {
            let pattern = regex(&source).ok();
            of_text(move |text| pattern.as_ref().is_some_and(|pattern| pattern.is_match(text).unwrap_or(false)))
        }
        Check::Format(format) => of_text(move |text| format.scalar().is_none() && format.accepts(text)),
        Check::Readable => Box::new(|value| matches!(value, Value::Date(day) if day.year() >= 0)),
        Check::Items(min, max) => of_items(move |items| is_between(items.len(), min, max)),
        Check::Distinct => of_items(|items| items.iter().collect::<HashSet<_>>().len() == items.len()),
        Check::Each(start, check) => {
            let test = test_of(*check);
            of_items(move |items| items.iter().skip(start).all(&test))
        }
        Check::Item(place, check) => {
            let test = test_of(*check);
            of_items(move |items| items.get(place).is_none_or(&test))
        }
        Check::Field(slot, check) => {
            let test = test_of(*check);
            Box::new(move |value| match value {
                Value::Object(fields) => test(&fields[slot]),
                Value::Variant(_, fields) => test(&fields[slot]),
                _ => false,
            })
        }
        Check::Variants(checks) => {
            let tests = each(checks);
            Box::new(move |value| matches!(value, Value::Variant(variant, _) if tests[*variant as usize](value)))
        }
    }
}

fn beside(cut: Cut, is_above: bool) -> Test {
    let at = Number::of(cut.at);
    of_number(move |number| is_above == if cut.after { number > at } else { number >= at })
}

fn is_between(count: usize, min: usize, max: Option<usize>) -> bool {
    count >= min && max.is_none_or(|max| count <= max)
}

fn of_number(test: impl Fn(Number) -> bool + Send + Sync + 'static) -> Test {
    Box::new(move |value| matches!(value, Value::Number(number) if test(Number::of(*number))))
}

fn of_text(test: impl Fn(&str) -> bool + Send + Sync + 'static) -> Test {
    Box::new(move |value| value.as_str().is_some_and(&test))
}

fn of_items(test: impl Fn(&[Value]) -> bool + Send + Sync + 'static) -> Test {
    Box::new(move |value| matches!(value, Value::List(items) if test(items)))
}
