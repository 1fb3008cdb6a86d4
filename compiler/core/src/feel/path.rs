//! Paths into the facts, resolved to field positions.

use std::borrow::Cow;

use super::Problem;
use super::expr::Type;
use super::syntax::Name;
use crate::Decimal;
use crate::diagnostic::Code;
use crate::domain::Set;
use crate::shape::{Form, Object, Shape};
use crate::text;
use crate::value::Value;

#[derive(Clone, Debug)]
pub struct Path {
    pub steps: Vec<Step>,
    pub ty: Type,
    /// In a plan, it may start at the item of the loop with this number, and not at a fact.
    pub item: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub name: String,
    /// The shape of the field.
    pub shape: Shape,
    /// Whether the step is taken in each item of a list, as in `items.price`.
    pub in_list: bool,
    /// The field's position: once for an object, and once for each variant of a union.
    pub slots: Vec<Option<usize>>,
}

impl PartialEq for Path {
    fn eq(&self, other: &Self) -> bool {
        self.item == other.item && self.names().eq(other.names())
    }
}

impl Path {
    pub fn resolve(facts: &Object, names: &[Name]) -> Result<Self, Problem> {
        let mut steps: Vec<Step> = Vec::new();
        for name in names {
            let step = match steps.last() {
                None => field(facts, name, false).ok_or_else(|| unknown(name, "there is no fact", facts.names()))?,
                Some(parent) => child(parent, name)?,
            };
            steps.push(step);
        }
        let leaf = &steps[steps.len() - 1];
        if let [.., parent, _] = &steps[..] {
            parent.shape.note_field_read(&leaf.name);
        }
        leaf.shape.note_read();
        let item_may_be_null = steps.iter().any(|step| match step.shape.inner() {
            _ if step.in_list => step.shape.may_be_null(),
            Form::List(list) => list.item.may_be_null(),
            _ => false,
        });
        let ty = if leaf.in_list {
            Type::List(Type::of_shape(&leaf.shape).or_null(item_may_be_null).into())
        } else {
            Type::of_shape(&leaf.shape)
        };
        Ok(Self { steps, ty, item: None })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.steps.iter().map(|step| step.name.as_str())
    }

    pub fn text(&self) -> String {
        self.names().collect::<Vec<_>>().join(".")
    }

    pub fn leaf(&self) -> &Step {
        &self.steps[self.steps.len() - 1]
    }

    /// The steps up to the last that may be null. The path is null exactly if one of them is.
    pub fn nullable_prefix(&self) -> Option<&[Step]> {
        let last = self.steps.iter().rposition(|step| !step.in_list && step.shape.may_be_null())?;
        Some(&self.steps[..=last])
    }

    pub fn starts_with(&self, prefix: &[Step]) -> bool {
        self.names().take(prefix.len()).eq(prefix.iter().map(|step| &step.name))
    }

    /// The values of the scalar, or of the list's items, that the path ends at.
    pub fn set(&self) -> Option<&Set> {
        let form = match self.leaf().shape.inner() {
            Form::List(list) => list.item.inner(),
            form => form,
        };
        match form {
            Form::Scalar(_, set) => Some(set),
            _ => None,
        }
    }

    /// The fewest and the most items of the list that the path reads.
    pub fn length(&self) -> (usize, Option<usize>) {
        let list = self.steps.iter().find_map(|step| match step.shape.inner() {
            Form::List(list) => Some((list.min, list.max)),
            _ => None,
        });
        list.unwrap_or_default()
    }

    /// The shape of each item, if the path ends at a list and goes through none.
    pub fn item_shape(&self) -> Option<&Shape> {
        match self.leaf().shape.inner() {
            Form::List(list) if !self.leaf().in_list => Some(&list.item),
            _ => None,
        }
    }

    /// Whether the path ends at a tuple that always has a value at this position.
    pub fn has_place(&self, position: Decimal) -> bool {
        let Form::List(list) = self.leaf().shape.inner() else { return false };
        let is_within = position.is_integer() && (Decimal::ONE..=list.min.into()).contains(&position.abs());
        list.is_tuple && is_within && !self.leaf().in_list && !list.item.may_be_null()
    }

    #[inline]
    pub fn get<'a>(&self, facts: &'a [Value]) -> Cow<'a, Value> {
        self.below(self.root(facts))
    }

    #[inline]
    pub fn root<'a>(&self, facts: &'a [Value]) -> &'a Value {
        self.steps[0].slots[0].and_then(|slot| facts.get(slot)).unwrap_or(&Value::Null)
    }

    /// Follows the path only as far as its list. That has the same length, and is null in the same cases.
    pub fn outer<'a>(&self, root: &'a Value) -> Cow<'a, Value> {
        let outside = self.steps.iter().take_while(|step| !step.in_list).count();
        follow(root, &self.steps[1..outside])
    }

    /// The value that `get` gave, with its objects as contexts.
    pub fn named(&self, value: &Value) -> Value {
        match (self.leaf(), value) {
            (Step { in_list: true, shape, .. }, Value::List(items)) if shape.as_scalar().is_none() => {
                Value::List(items.iter().map(|item| shape.named(item)).collect())
            }
            (Step { shape, .. }, _) => shape.named(value),
        }
    }

    /// Follows the path from the value of its first step.
    #[inline]
    pub fn below<'a>(&self, root: &'a Value) -> Cow<'a, Value> {
        follow(root, &self.steps[1..])
    }
}

#[inline]
fn follow<'a>(mut value: &'a Value, steps: &[Step]) -> Cow<'a, Value> {
    for (taken, step) in steps.iter().enumerate() {
        let (fields, variant) = match value {
            Value::Object(fields) => (&**fields, 0),
            Value::Variant(variant, fields) => (&**fields, *variant as usize),
            Value::List(items) => return Cow::Owned(project(items, &steps[taken..])),
            _ => return Cow::Borrowed(&Value::Null),
        };
        value = step.slots[variant].and_then(|slot| fields.get(slot)).unwrap_or(&Value::Null);
    }
    Cow::Borrowed(value)
}

fn project(items: &[Value], steps: &[Step]) -> Value {
    Value::List(items.iter().map(|item| follow(item, steps).into_owned()).collect())
}

fn field(object: &Object, name: &Name, in_list: bool) -> Option<Step> {
    let slot = object.position(&name.text)?;
    Some(Step { name: name.text.clone(), shape: object.fields[slot].shape.clone(), in_list, slots: vec![Some(slot)] })
}

fn child(parent: &Step, name: &Name) -> Result<Step, Problem> {
    let (form, in_list) = match parent.shape.inner() {
        Form::List(list) if !parent.in_list => (list.item.inner(), true),
        form => (form, parent.in_list),
    };
    let lacks = format!("`{}` has no field", parent.name);
    let refuse = |code, why: &str, help: &str| {
        Problem::new(code, &name.at, format!("`{}` cannot be read: {why}", name.text), help)
    };
    match form {
        Form::Object(object) => field(object, name, in_list).ok_or_else(|| unknown(name, &lacks, object.names())),
        Form::Union(union) => {
            let slots: Vec<_> = union.variants.iter().map(|variant| variant.position(&name.text)).collect();
            if slots.iter().all(Option::is_none) {
                return Err(unknown(name, &lacks, union.names().into_iter()));
            }
            let help = "give it one type in every variant, sharing an enum or object through `$ref`";
            let shape = union
                .field(&name.text)
                .ok_or_else(|| refuse(Code::TypeMismatch, "its type differs between variants", help))?;
            Ok(Step { name: name.text.clone(), shape, in_list, slots })
        }
        Form::List(_) => {
            Err(refuse(Code::Unsupported, "it is in a list inside a list", "pass the values in as one list"))
        }
        Form::Opaque => {
            let why = format!("the schema gives `{}` no single type", parent.name);
            Err(refuse(
                Code::TypeMismatch,
                &why,
                "give it `\"type\": \"object\"` and `properties`, or list its keys as an `enum` under `propertyNames`",
            ))
        }
        _ => Err(refuse(
            Code::TypeMismatch,
            &format!("`{}` is not an object", parent.name),
            "remove this part of the path",
        )),
    }
}

fn unknown<'a>(name: &Name, lacks: &str, known: impl Iterator<Item = &'a str> + Clone) -> Problem {
    Problem::new(Code::UnknownName, &name.at, format!("{lacks} `{}`", name.text), text::suggest(&name.text, known))
}
