//! A schema's defaults. DMN has none, and takes an absent value for null.

use spine_core::feel::path::Path;
use spine_core::shape::{Field, Form, Object, Shape};
use spine_core::value::Value;

/// What a path is wherever DMN would give null for it, if that is always one single value.
pub fn of_path(path: &Path) -> Option<&Value> {
    let mut default = None;
    for pair in path.steps.windows(2) {
        let Form::Object(parent) = pair[0].shape.inner() else { return None };
        if default.is_some() || pair[0].shape.may_be_null() {
            return None;
        }
        let field = &parent.fields[parent.position(&pair[1].name)?];
        default = field.default.as_ref().map(|default| (field, &default.value));
    }
    default.filter(|(field, _)| is_single(field)).map(|(_, value)| value)
}

/// Whether the facts have a default that `of_path` does not give.
pub fn any_is_lost(facts: &Object) -> bool {
    facts.fields.iter().any(|fact| loses(&fact.shape, true))
}

/// `is_plain` says that only objects which are always given lead here.
fn loses(shape: &Shape, is_plain: bool) -> bool {
    let of_fields = |object: &Object, is_plain: bool| {
        object.fields.iter().any(|field| match field.default {
            Some(_) => !(is_plain && is_single(field)),
            None => loses(&field.shape, is_plain),
        })
    };
    match shape.inner() {
        Form::Object(object) => of_fields(object, is_plain && !shape.may_be_null()),
        Form::Union(union) => union.variants.iter().any(|variant| of_fields(variant, false)),
        Form::List(list) => loses(&list.item, false),
        _ => false,
    }
}

fn is_single(field: &Field) -> bool {
    field.shape.as_scalar().is_some() && !field.shape.nullable
}
