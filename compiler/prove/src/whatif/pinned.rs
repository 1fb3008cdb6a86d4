//! A case in which only some values are free.

use spine_core::shape::{Form, Object, Shape};
use spine_core::value::Value;

use crate::lower::{Item, Lowering, Symbol};
use crate::term::Lit;

/// A value as constants, but for the parts that are `free`. `address` is that of the value.
pub fn pinned(
    lowering: &mut Lowering<'_>,
    shape: &Shape,
    value: &Value,
    address: &mut Vec<usize>,
    free: &[(&[usize], Symbol)],
) -> Symbol {
    if let Some((_, symbol)) = free.iter().find(|(own, _)| own == address) {
        return symbol.clone();
    }
    let mut part = |lowering: &mut Lowering<'_>, place: usize, shape: &Shape, value: &Value| {
        address.push(place);
        let symbol = pinned(lowering, shape, value, address, free);
        address.pop();
        symbol
    };
    let (object, values): (&Object, &[Value]) = match (shape.inner(), value) {
        (Form::Object(object), Value::Object(values)) => (object, values),
        (Form::Union(union), Value::Variant(variant, values)) => (&union.variants[*variant as usize], values),
        (Form::List(list), Value::List(items)) => {
            let item = |(place, item)| Item::single(Lit::TRUE, part(lowering, place, &list.item, item));
            return Symbol::list(items.iter().enumerate().map(item));
        }
        _ => return lowering.literal(value),
    };
    let fields = object.fields.iter().zip(values).enumerate();
    Symbol::object(
        fields.map(|(place, (field, value))| (field.name.as_str(), part(lowering, place, &field.shape, value))),
    )
}
