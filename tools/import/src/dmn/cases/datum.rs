//! A value in a test case.

use std::rc::Rc;

use spine_core::temporal::Unit;
use spine_core::{json, number};

use crate::dmn::types::{Kind, Scalar, Type};
use crate::dmn::xml::Element;
use crate::draft::Literal;
use crate::{Error, yaml};

#[derive(Clone, PartialEq)]
pub enum Datum {
    Null,
    /// As it is written, with its `xsi:type` if it has one.
    Simple(String, Option<Scalar>),
    List(Vec<Datum>),
    Object(Vec<(String, Datum)>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Json,
    Yaml,
}

fn is_nil(element: Element<'_>) -> bool {
    matches!(element.foreign_attribute("nil"), Some("true" | "1"))
}

impl Datum {
    /// From the element that holds a `<value>`, a `<list>` or some `<component>`s.
    pub fn read(holder: Element<'_>) -> Result<Self, Error> {
        let content = holder.child("value").or(holder.child("list"));
        if is_nil(holder) || content.is_some_and(is_nil) {
            return Ok(Self::Null);
        }
        if let Some(list) = holder.child("list") {
            return list.children("item").map(Self::read).collect::<Result<_, _>>().map(Self::List);
        }
        let Some(value) = content else {
            // A context may have the key "".
            let field = |one: Element<'_>| Ok((one.name().unwrap_or_default(), Self::read(one)?));
            let fields = holder.children("component").map(field);
            let fields = fields.collect::<Result<Vec<_>, Error>>()?;
            return Ok(if fields.is_empty() { Self::Null } else { Self::Object(fields) });
        };
        let text = value.text();
        let scalar = match value.foreign_attribute("type").and_then(|name| name.rsplit(':').next()) {
            None => None,
            Some("duration") => Some(Scalar::of_temporal(text.trim())),
            Some(name) => Some(Scalar::named(name).ok_or_else(|| value.error(format!("there is no type `{name}`")))?),
        };
        Ok(Self::Simple(text, scalar))
    }

    pub fn field(&self, name: &str) -> &Self {
        let Self::Object(fields) = self else { return &Self::Null };
        fields.iter().find(|field| field.0 == name).map_or(&Self::Null, |field| &field.1)
    }

    pub fn ty(&self) -> Type {
        match self {
            Self::Null => Type::default(),
            Self::Simple(_, scalar) => scalar.map(|scalar| scalar.widened().into()).unwrap_or_default(),
            Self::List(items) => Type::list_of(items.iter().map(Self::ty).find(|ty| !ty.is_any()).unwrap_or_default()),
            Self::Object(fields) => Type::object(fields.iter().map(|(name, datum)| (name.clone(), datum.ty()))),
        }
    }

    /// Makes optional each part of a type that this value leaves null.
    pub fn admit(&self, ty: &mut Type) {
        match (self, &mut ty.kind) {
            (Self::Null, _) => ty.nullable = true,
            (Self::List(items), Kind::List(ty)) => items.iter().for_each(|item| item.admit(Rc::make_mut(ty))),
            (Self::Object(_), Kind::Object(fields)) => {
                Rc::make_mut(fields).iter_mut().for_each(|(name, ty)| self.field(name).admit(ty));
            }
            _ => {}
        }
    }

    /// As DMN converts it to `ty`, which also types the parts that state none.
    pub fn write(&self, ty: &Type, syntax: Syntax) -> String {
        match self {
            Self::Null => "null".to_owned(),
            // A test file would read these as text.
            Self::Simple(_, Some(Scalar::Number | Scalar::Integer | Scalar::Boolean)) if ty.is(Scalar::String) => {
                "null".to_owned()
            }
            Self::List(items) if items.len() == 1 && !ty.is_any() && ty.item().is_none() => items[0].write(ty, syntax),
            Self::Simple(..) | Self::Object(_) if ty.item().is_some() => {
                Self::List(vec![self.clone()]).write(ty, syntax)
            }
            Self::Simple(text, scalar) => simple(text, scalar.or(ty.scalar()), syntax),
            Self::List(items) => {
                let ty = ty.item().cloned().unwrap_or_default();
                yaml::list(items.iter().map(|item| item.write(&ty, syntax)))
            }
            Self::Object(fields) => {
                syntax.map(fields.iter().map(|(name, datum)| (name.as_str(), datum.write(&ty.field(name), syntax))))
            }
        }
    }
}

impl Syntax {
    pub fn map<'a>(self, entries: impl Iterator<Item = (&'a str, String)>) -> String {
        match self {
            Self::Yaml => yaml::map(entries),
            Self::Json => json::written(|out| json::write_object(entries, out, |value, out| out.push_str(&value))),
        }
    }
}

/// What does not fit its type stays text, for the test to fail on.
fn simple(text: &str, scalar: Option<Scalar>, syntax: Syntax) -> String {
    let temporal = |unit: Unit| unit.parse(text.trim()).map_or_else(|| text.to_owned(), |value| value.to_string());
    let text = match (scalar.map(Scalar::widened), text.trim()) {
        (Some(Scalar::Boolean), "1") | (Some(Scalar::Boolean) | None, "true") => return "true".to_owned(),
        (Some(Scalar::Boolean), "0") | (Some(Scalar::Boolean) | None, "false") => return "false".to_owned(),
        (Some(Scalar::Number), digits) => match number::parse(digits) {
            Ok(number) => return Literal::Number(number).to_json(),
            Err(_) if number::is_json(digits) => return digits.to_owned(),
            Err(_) => text.to_owned(),
        },
        (Some(Scalar::Date), day) => day.to_owned(),
        (Some(Scalar::Time), _) => temporal(Unit::Time),
        (Some(Scalar::DateTime), _) => temporal(Unit::DateTime),
        (Some(Scalar::Duration), _) => temporal(Unit::Duration),
        (Some(Scalar::Months), _) => temporal(Unit::Months),
        _ => text.to_owned(),
    };
    if syntax == Syntax::Json { json::quoted(&text) } else { yaml::text(&text) }
}
