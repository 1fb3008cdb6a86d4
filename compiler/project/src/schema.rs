//! A JSON Schema for a value that has a type but no file, such as a table's output.

use spine_core::domain::{Interval, Set};
use spine_core::json::{self, ObjectWriter};
use spine_core::schema::Format;
use spine_core::shape::{Form, Object, Scalar, Shape};

/// The shape's own file, if it has one.
pub fn of(shape: &Shape) -> String {
    match &shape.form {
        Form::Checked(file) => file.text.clone(),
        _ => json::written(|out| write(shape, out)),
    }
}

/// From the type alone. It has no `$ref`, so it can stand inside any other schema.
pub fn write(shape: &Shape, out: &mut String) {
    let mut schema = ObjectWriter::new(out);
    if shape.may_be_null() && !matches!(shape.inner(), Form::Opaque) {
        let definite = json::written(|out| write(&Shape::new(shape.inner().clone()), out));
        schema.raw("anyOf", &format!(r#"[{definite},{{"type":"null"}}]"#));
        return schema.end();
    }
    match shape.inner() {
        Form::Scalar(scalar, set) => write_scalar(scalar, set, &mut schema),
        Form::List(list) => {
            schema.string("type", "array");
            write(&list.item, schema.key("items"));
        }
        Form::Object(object) => write_object(object, &mut schema),
        Form::Union(union) => json::write_array(&union.variants, schema.key("oneOf"), |variant, out| {
            let mut schema = ObjectWriter::new(out);
            write_object(variant, &mut schema);
            schema.end();
        }),
        Form::Checked(_) | Form::Opaque => {}
    }
    schema.end();
}

fn write_object(object: &Object, schema: &mut ObjectWriter<'_>) {
    schema.string("type", "object");
    json::write_object(object.fields.iter().map(|field| (&*field.name, &field.shape)), schema.key("properties"), write);
    let required = object.fields.iter().filter(|field| !field.shape.may_be_null());
    json::write_array(required.map(|field| &*field.name), schema.key("required"), json::write_string);
}

fn write_scalar(scalar: &Scalar, set: &Set, schema: &mut ObjectWriter<'_>) {
    let (ty, format) = match scalar {
        Scalar::Boolean | Scalar::Integer => (scalar.name(), None),
        Scalar::Number | Scalar::NumberOrString | Scalar::Days => ("number", None),
        Scalar::String | Scalar::Enum(_) => ("string", None),
        Scalar::Date => ("string", Some(scalar.name())),
        Scalar::Temporal(unit) => ("string", Some(Format::Feel(*unit).name())),
    };
    schema.string("type", ty);
    if let Some(format) = format {
        return schema.string("format", format);
    }
    match (set.members(), set) {
        _ if matches!(scalar, Scalar::Boolean) => {}
        (Some(values), _) => json::write_array(&values, schema.key("enum"), |value, out| value.write_json(out)),
        (_, Set::Ordered(numbers)) => {
            let Some(Interval { low, high }) = numbers.hull() else { return };
            let lowest = (if low.after { "exclusiveMinimum" } else { "minimum" }, low);
            let highest = (if high.after { "maximum" } else { "exclusiveMaximum" }, high);
            for (key, cut) in [lowest, highest].into_iter().filter(|(_, cut)| !numbers.is_end(*cut)) {
                schema.raw(key, &cut.at.to_string());
            }
        }
        _ => {}
    }
}
