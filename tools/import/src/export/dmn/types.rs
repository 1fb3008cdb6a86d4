//! The types of facts, as item definitions.

use spine_core::shape::{Form, Scalar, Shape};
use spine_core::temporal::Unit;

use super::cells::domain;
use super::feel::Printed;
use super::names::Names;
use super::xml::Element;

pub fn type_ref(scalar: &Scalar) -> &'static str {
    match scalar {
        Scalar::Number | Scalar::NumberOrString | Scalar::Integer | Scalar::Days => "number",
        Scalar::Temporal(Unit::DateTime) => "date and time",
        Scalar::Temporal(Unit::Duration) => "days and time duration",
        Scalar::Temporal(Unit::Months) => "years and months duration",
        _ => scalar.name(),
    }
}

/// Fills an `<itemDefinition>` or an `<itemComponent>`.
///
/// DMN has no integers and lets any value be null, so Spine's own attributes keep those for an import.
pub fn define(element: Element, shape: &Shape, names: &mut Names) -> Printed<Element> {
    let element = element.with_some("spine:optional", shape.may_be_null().then_some("true"));
    match shape.inner() {
        Form::List(list) if !matches!(list.item.inner(), Form::List(_)) => {
            content(element.with("isCollection", "true"), &list.item, names)
        }
        _ => content(element, shape, names),
    }
}

fn content(element: Element, shape: &Shape, names: &mut Names) -> Printed<Element> {
    let fields: Vec<(&str, Option<Shape>)> = match shape.inner() {
        Form::Scalar(scalar, set) => {
            let allowed = domain(set).map(|tests| if shape.may_be_null() { tests + ", null" } else { tests });
            return Ok(element
                .with_some("spine:integer", matches!(scalar, Scalar::Integer).then_some("true"))
                .holding([Element::of_text("typeRef", type_ref(scalar))])
                .holding(allowed.map(|tests| Element::of_feel("allowedValues", tests))));
        }
        Form::Object(object) => object.fields.iter().map(|field| (&*field.name, Some(field.shape.clone()))).collect(),
        Form::Union(union) => union.names().into_iter().map(|name| (name, union.field(name))).collect(),
        _ => Vec::new(),
    };
    let any = fields.is_empty().then(|| Element::of_text("typeRef", "Any"));
    let component = |(name, shape): (&str, Option<Shape>)| {
        let shape = shape.unwrap_or(Shape { form: Form::Opaque, nullable: true });
        define(Element::new("itemComponent").with("name", names.of(name)?), &shape, names)
    };
    Ok(element.holding(any).holding(fields.into_iter().map(component).collect::<Printed<Vec<_>>>()?))
}
