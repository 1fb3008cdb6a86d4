//! A shape as the JSON Schema that Spine enforces.

use spine_core::json::quoted;

use super::{Form, Shape};

/// How a key that has no value arrives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Absence {
    /// As in a request.
    LeftOut,
    /// As in what a table computes.
    Null,
}

impl Shape {
    pub fn schema(&self, absence: Absence) -> String {
        self.written(!self.is_required, absence) + "\n"
    }

    fn written(&self, allows_null: bool, absence: Absence) -> String {
        let name = match self.form {
            Form::Unknown => return "{}".to_owned(),
            Form::Boolean => "boolean",
            Form::Number => "number",
            Form::Integer => "integer",
            Form::Text => "string",
            Form::List(_) => "array",
            Form::Object(_) => "object",
        };
        let mut members = vec![("type", if allows_null { format!(r#"["{name}", "null"]"#) } else { quoted(name) })];
        for (keyword, value) in &self.keywords {
            let null = if allows_null { ", null" } else { "" };
            members.push((keyword, if keyword == "enum" { format!("[{value}{null}]") } else { value.clone() }));
        }
        let inner = |shape: &Self| {
            let refuses_null = absence == Absence::LeftOut && (shape.refuses_null || self.is_listed);
            shape.written(!shape.is_required && !refuses_null, absence)
        };
        match &self.form {
            Form::List(item) => members.push(("items", inner(item))),
            Form::Object(fields) => {
                if !fields.is_empty() {
                    members
                        .push(("properties", object(fields.iter().map(|(name, shape)| (&**name, inner(shape))), true)));
                }
                let required: Vec<_> =
                    fields.iter().filter(|(_, shape)| shape.is_required).map(|(name, _)| quoted(name)).collect();
                if !required.is_empty() {
                    members.push(("required", format!("[{}]", required.join(", "))));
                }
                if self.is_closed || self.is_listed {
                    members.push(("additionalProperties", "false".to_owned()));
                }
            }
            _ => {}
        }
        let has_lines = members.iter().any(|(_, value)| value.contains('\n'));
        object(members.into_iter(), has_lines)
    }
}

/// The values are JSON already.
fn object<'a>(members: impl Iterator<Item = (&'a str, String)>, has_lines: bool) -> String {
    let members: Vec<_> = members.map(|(key, value)| format!("{}: {value}", quoted(key))).collect();
    if has_lines {
        format!("{{\n  {}\n}}", members.join(",\n").replace('\n', "\n  "))
    } else {
        format!("{{{}}}", members.join(", "))
    }
}
