//! The plain value that an example gives a fact that does not matter.

use spine_core::domain::{Interval, Ordered, Set};
use spine_core::shape::{Form, Object, Shape};
use spine_core::temporal::{DAY, Unit};
use spine_core::value::Value;
use spine_core::{Date, Decimal, date, read};

use super::Spot;

const USUAL_DAY: Date = Date::constant(2025, 1, 1);
const LONGEST_LIST: usize = 500;

pub fn value(shape: &Shape, spot: &Spot) -> Value {
    if shape.may_be_null() { Value::Null } else { present(shape, spot) }
}

pub fn present(shape: &Shape, spot: &Spot) -> Value {
    let spot = spot.entering(shape);
    match shape.inner() {
        Form::Scalar(_, set) => single(set, &spot),
        Form::List(list) if list.min == 0 => Value::list(Vec::new()),
        Form::List(list) => {
            let repeated = || Value::list(vec![value(&list.item, &spot); list.min.min(LONGEST_LIST)]);
            // An item has the names of its list, so only the whole list has an example.
            let is_untyped = matches!(list.item.inner(), Form::Checked(_) | Form::Opaque);
            (list.is_tuple || is_untyped).then(|| of_schema(shape, &spot)).flatten().unwrap_or_else(repeated)
        }
        Form::Object(object) => Value::Object(fields(object, &spot)),
        Form::Union(union) => Value::Variant(0, fields(&union.variants[0], &spot).into()),
        Form::Checked(_) | Form::Opaque => of_schema(shape, &spot).unwrap_or(Value::Opaque("{}".into())),
    }
}

/// For a value whose shape does not say what is valid.
fn of_schema(shape: &Shape, spot: &Spot) -> Option<Value> {
    let names: Vec<&str> = spot.names.iter().map(String::as_str).collect();
    let example = spot.file.as_ref()?.example(&names)?;
    read::from_bytes(example.as_bytes(), |json, faults| shape.read(json, faults)).ok()
}

pub fn fields(object: &Object, spot: &Spot) -> Vec<Value> {
    object.fields.iter().map(|field| value(&field.shape, &spot.at(&field.name))).collect()
}

pub fn single(set: &Set, spot: &Spot) -> Value {
    match set {
        Set::Ordered(ordered) => number(ordered).unwrap_or(Value::Null),
        Set::Listed(values) => values.first().cloned().unwrap_or(Value::Null),
        Set::Open => spot.spellings(&[]).and_then(|all| all.into_iter().next()).unwrap_or("text".to_owned()).into(),
    }
}

fn number(set: &Ordered) -> Option<Value> {
    let plain = Decimal::from(match set.unit {
        Some(Unit::DateTime) => date::to_days(USUAL_DAY) * DAY,
        _ if set.is_date => date::to_days(USUAL_DAY),
        _ => 0,
    });
    if set.contains(plain) { Some(set.value(plain)) } else { set.sample(Interval::ALL) }
}
