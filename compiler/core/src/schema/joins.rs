//! The one type that several subschemas share: the places of a tuple, or the branches of a plain union.

use std::sync::Arc;

use super::shapes::bounded;
use super::{Format, Id, JsonType, Schema};
use crate::domain::{Ordered, Set};
use crate::shape::{Form, List, Scalar, Shape};

/// A shape that reads each value of either, and whose set holds it.
pub(super) fn shapes(a: Shape, b: Shape) -> Option<Shape> {
    let form = match (&a.form, &b.form) {
        (Form::Scalar(a, own), Form::Scalar(b, other)) => scalars((a, own), (b, other))?,
        (Form::Object(own), Form::Object(other)) if Arc::ptr_eq(own, other) => a.form,
        (Form::Union(own), Form::Union(other)) if Arc::ptr_eq(own, other) => a.form,
        (Form::List(own), Form::List(other)) => {
            let item = shapes(own.item.clone(), other.item.clone()).unwrap_or(Shape::new(Form::Opaque));
            let max = own.max.zip(other.max).map(|(own, other)| own.max(other));
            Form::List(Arc::new(List {
                item,
                min: own.min.min(other.min),
                max,
                is_tuple: own.is_tuple && other.is_tuple,
            }))
        }
        _ => return None,
    };
    Some(Shape { form, nullable: a.nullable || b.nullable })
}

fn scalars((a, own): (&Scalar, &Set), (b, other): (&Scalar, &Set)) -> Option<Form> {
    use Scalar::{Enum, Integer, Number, NumberOrString, String};
    let scalar = match (a, b) {
        _ if a.is_same(b) => a.clone(),
        (Integer | Number, Integer | Number) => Number,
        (Integer | Number | NumberOrString, Integer | Number | NumberOrString) => NumberOrString,
        (Enum(own), Enum(other)) if own.words == other.words => return Some(Shape::scalar(a.clone()).form),
        (String | Enum(_), String | Enum(_)) => return Some(Shape::scalar(String).form),
        _ => return None,
    };
    // Where they differ in step or in clock, neither holds of both.
    let set = match (own, other) {
        (Set::Ordered(x), Set::Ordered(y)) if a.is_same(b) && x.step == y.step && x.clock == y.clock => {
            own.union(other)
        }
        _ => scalar.full_set(),
    };
    Some(Form::Scalar(scalar, set))
}

impl Schema {
    /// The type of a union of numbers, as `int | float` is, or of strings.
    pub(super) fn plain_union(&self, parts: &[Id]) -> Option<Form> {
        let branches = parts.iter().map(|&part| self.branches(part)).find(|branches| branches.len() > 1)?;
        let all_within =
            |types: &[JsonType]| branches.iter().all(|&branch| self.types(branch).iter().all(|ty| types.contains(ty)));
        let own = parts.iter().map(|&part| &self[part]);
        if all_within(&[JsonType::Integer]) {
            return Some(Form::Scalar(Scalar::Integer, bounded(Ordered::integers(), own)));
        }
        if all_within(&[JsonType::Integer, JsonType::Number]) {
            return Some(Form::Scalar(Scalar::Number, bounded(Ordered::numbers(), own)));
        }
        // As text, dates and times would not compare as they should.
        let mut inside = branches.iter().flat_map(|&branch| self.parts(branch));
        let has_moment = inside.any(|part| self[part].format.and_then(Format::scalar).is_some());
        (all_within(&[JsonType::String]) && !has_moment).then(|| Shape::scalar(Scalar::String).form)
    }
}
