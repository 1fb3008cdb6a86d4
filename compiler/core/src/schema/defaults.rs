//! The value that an absent property takes.
//!
//! Invariant: a default is valid against its property's schema, so proofs hold for it as for any value.

use super::{Id, Schema};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::shape::{DefaultValue, Form, Shape};
use crate::{limits, read};

/// Reads the defaults of one file, innermost first.
#[derive(Default)]
pub(super) struct Defaults {
    /// How many values those so far are made of.
    weight: usize,
}

impl Defaults {
    /// `declarations` are the property's subschemas, and `shape` is that of the first.
    pub fn of_property(
        &mut self,
        schema: &Schema,
        name: &str,
        declarations: &[Id],
        shape: &Shape,
    ) -> Result<Option<DefaultValue>, Diagnostic> {
        for &later in &declarations[1..] {
            schema.refuse_lost_defaults(later, shape)?;
        }
        let Some((json, span)) = schema.default_of(declarations) else { return Ok(None) };
        // Each object in a default takes the defaults of its own properties, so sizes multiply.
        if json.matches('{').count().saturating_mul(self.weight) > limits::COMPUTED {
            return Err(too_large(*span));
        }
        let value = read::from_bytes(json.as_bytes(), |json, faults| {
            for &id in declarations {
                schema.validate_by(id, json, faults)?;
            }
            shape.read(json, faults)
        });
        let value = value.map_err(|why| {
            let message = format!("the `default` of `{name}` does not fit its schema: {why}");
            Diagnostic::new(Code::InvalidValue, *span, message, "correct the default, or remove it")
        })?;
        self.weight += value.weight();
        if self.weight > limits::COMPUTED {
            return Err(too_large(*span));
        }
        Ok(Some(DefaultValue { json: json.clone(), value }))
    }
}

impl Schema {
    pub(super) fn default_of(&self, declarations: &[Id]) -> Option<&(String, Span)> {
        let mut parts = declarations.iter().flat_map(|&id| self.parts(id));
        // An absent property is null anyway. Pydantic writes this for `age: int = None` too.
        parts.find_map(|part| self[part].default.as_ref()).filter(|(json, _)| json != "null")
    }

    /// A value's shape comes from one of its subschemas. Refuses a default in another, `id`, that the shape lacks.
    pub(super) fn refuse_lost_defaults(&self, id: Id, shape: &Shape) -> Result<(), Diagnostic> {
        let parts = self.parts(id);
        let objects = match &shape.form {
            Form::Object(object) => std::slice::from_ref(object),
            Form::Union(union) => &union.variants[..],
            Form::List(list) => {
                let mut items = parts.iter().filter_map(|&part| self[part].items);
                return items.try_for_each(|items| self.refuse_lost_defaults(items, &list.item));
            }
            _ => &[],
        };
        for (name, property) in parts.iter().flat_map(|&part| &self[part].properties) {
            for field in objects.iter().filter_map(|object| Some(&object.fields[object.position(name)?])) {
                if let Some((_, span)) =
                    self.default_of(&[*property]).filter(|_| !field.required && field.default.is_none())
                {
                    let message = format!("`{name}` is declared again, with no `default`, so this one would not apply");
                    let help = "give the default wherever the property is declared";
                    return Err(Diagnostic::new(Code::UnsupportedKeyword, *span, message, help));
                }
                self.refuse_lost_defaults(*property, &field.shape)?;
            }
        }
        Ok(())
    }
}

fn too_large(span: Span) -> Diagnostic {
    let message = format!("with those inside it, this `default` may have more than {} values", limits::COMPUTED);
    Diagnostic::new(Code::Limit, span, message, "use a smaller default, and pass the rest in as facts")
}
