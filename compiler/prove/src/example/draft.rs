//! An example as values, which can still be changed.

use spine_core::feel::path::Path;
use spine_core::shape::{Field, Form, Object, Shape};
use spine_core::value::Value;

use super::{Spot, usual};

#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    /// One for each of the world's inputs.
    pub values: Vec<Value>,
    /// As in an [`Example`](super::Example).
    pub overrides: Vec<(String, String)>,
}

/// A single value, a list or an optional object, somewhere in a draft.
#[derive(Clone)]
pub struct Leaf<'a> {
    /// The place of the input, and then of each field or item on the way.
    pub address: Vec<usize>,
    /// As FEEL writes it, such as `members[1].earned`.
    pub name: String,
    pub shape: &'a Shape,
    pub spot: Spot,
}

impl Draft {
    pub fn get(&self, address: &[usize]) -> Option<&Value> {
        address[1..].iter().try_fold(self.values.get(address[0])?, |value, &place| match value {
            Value::Object(parts) => parts.get(place),
            Value::Variant(_, parts) => parts.get(place),
            Value::List(parts) => parts.get(place),
            _ => None,
        })
    }

    pub fn get_mut(&mut self, address: &[usize]) -> Option<&mut Value> {
        address[1..].iter().try_fold(self.values.get_mut(address[0])?, |value, &place| match value {
            Value::Object(parts) => parts.get_mut(place),
            Value::Variant(_, parts) => parts.get_mut(place),
            Value::List(parts) => parts.make_mut().get_mut(place),
            _ => None,
        })
    }

    /// Each comes before those inside it.
    pub fn leaves<'a>(&self, inputs: &'a [Field]) -> Vec<Leaf<'a>> {
        let mut leaves = Vec::new();
        for (place, (field, value)) in inputs.iter().zip(&self.values).enumerate() {
            let spot = Spot::named(&field.name);
            add_leaves(
                Leaf { address: vec![place], name: field.name.clone(), shape: &field.shape, spot },
                value,
                &mut leaves,
            );
        }
        leaves
    }

    /// Gives a value to the single fact at a path, which starts at this input.
    pub fn assign(&mut self, input: (usize, &Field), path: &Path, new: Value) {
        let (place, field) = input;
        let names: Vec<&str> = path.names().skip(1).collect();
        assign(&field.shape, &Spot::named(&field.name), &mut self.values[place], &names, new);
    }
}

fn add_leaves<'a>(mut leaf: Leaf<'a>, value: &Value, leaves: &mut Vec<Leaf<'a>>) {
    leaf.spot = leaf.spot.entering(leaf.shape);
    leaves.push(leaf.clone());
    let address = |place: usize| [&leaf.address[..], &[place]].concat();
    let (object, values): (&'a Object, &[Value]) = match (leaf.shape.inner(), value) {
        (Form::Object(object), Value::Object(values)) => (object, values),
        (Form::Union(union), Value::Variant(variant, values)) => (&union.variants[*variant as usize], values),
        (Form::List(list), Value::List(items)) => {
            for (place, item) in items.iter().enumerate() {
                let name = format!("{}[{}]", leaf.name, place + 1);
                add_leaves(
                    Leaf { address: address(place), name, shape: &list.item, spot: leaf.spot.clone() },
                    item,
                    leaves,
                );
            }
            return;
        }
        _ => return,
    };
    for (place, (field, value)) in object.fields.iter().zip(values).enumerate() {
        let (name, spot) = (format!("{}.{}", leaf.name, field.name), leaf.spot.at(&field.name));
        add_leaves(Leaf { address: address(place), name, shape: &field.shape, spot }, value, leaves);
    }
}

fn assign(shape: &Shape, spot: &Spot, value: &mut Value, names: &[&str], new: Value) -> Option<()> {
    let Some((name, rest)) = names.split_first() else {
        return (!new.is_null() || shape.may_be_null()).then(|| *value = new);
    };
    if value.is_null() {
        if new.is_null() {
            return Some(());
        }
        *value = usual::present(shape, spot);
    }
    let spot = spot.entering(shape);
    let in_object = |object: &Object, values: &mut [Value]| {
        let place = object.position(name)?;
        assign(&object.fields[place].shape, &spot.at(name), &mut values[place], rest, new.clone())
    };
    let assigned = match (shape.inner(), &mut *value) {
        (Form::Object(object), Value::Object(values)) => in_object(object, values),
        (Form::Union(union), Value::Variant(current, values)) => {
            let tagged = union.tags.words.iter().position(|word| *name == union.tag && new.as_str() == Some(word));
            if let Some(variant) = tagged.filter(|variant| *variant != *current as usize) {
                (*current, *values) = (variant as u32, usual::fields(&union.variants[variant], &spot).into());
            }
            in_object(&union.variants[*current as usize], values)
        }
        _ => None,
    };
    // A field that cannot be null itself is null if its parent is.
    assigned.or_else(|| (new.is_null() && shape.may_be_null()).then(|| *value = Value::Null))
}
