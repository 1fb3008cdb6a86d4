//! Types as FEEL writes them: after `instance of`, for a parameter, and in a `typeRef`.

use spine_core::feel::syntax::TypeName;
use spine_core::{limits, text};

use super::print::escaped;
use crate::dmn::types::{Family, Kind, Scalar, Type};

/// Finds an item definition.
type Lookup<'a> = &'a mut dyn FnMut(&str) -> Option<Type>;

/// One of FEEL's own types, or a modeller's.
pub fn built_in(name: &str) -> Option<Type> {
    Some(match text::fold(name).as_str() {
        "" | "any" | "undefined" => Type::default(),
        "list" => Type::list_of(Type::default()),
        "context" => Family::Context.into(),
        "function" => Family::Function.into(),
        "range" => Family::Range.into(),
        "duration" => Family::Unnamed.into(),
        _ => Scalar::named(name)?.into(),
    })
}

/// A name, or one such as `list<tLoan>`. The parts of a context or a function are left open.
pub fn read(written: &str, lookup: Lookup<'_>) -> Option<Type> {
    let Some((word, inner)) = written.trim().split_once('<') else {
        return lookup(written.trim()).or_else(|| built_in(written));
    };
    if inner.matches('<').count() >= limits::DEPTH {
        return None;
    }
    match word.trim() {
        "list" => read(inner.strip_suffix('>')?, lookup).map(Type::list_of),
        "range" => read(inner.strip_suffix('>')?, lookup).map(Type::range_of),
        "context" => Some(Family::Unnamed.into()),
        "function" => Some(Family::Signature.into()),
        _ => None,
    }
}

pub fn lower(name: &TypeName, lookup: Lookup<'_>) -> Result<Type, String> {
    Ok(match name {
        TypeName::Named(name) if name.text == "Null" => Family::Null.into(),
        TypeName::Named(name) => {
            let found = lookup(&name.text).or_else(|| built_in(&name.text));
            found.ok_or_else(|| format!("there is no type `{}`", text::clip(&name.text)))?
        }
        TypeName::List(item) => Type::list_of(lower(item, lookup)?),
        TypeName::Range(ends) => Type::range_of(lower(ends, lookup)?),
        TypeName::Context(fields) => {
            let fields = fields.iter().map(|(key, field)| Ok((key.text.clone(), lower(field, lookup)?)));
            Type::object(fields.collect::<Result<Vec<_>, String>>()?)
        }
        TypeName::Function(..) => Family::Signature.into(),
    })
}

/// With item definitions written out. It is `None` where a part has no name in Spine's FEEL.
pub fn print(ty: &Type) -> Option<String> {
    let word = match (&ty.kind, ty.family) {
        (Kind::List(item), _) => return Some(format!("list<{}>", print(item)?)),
        (Kind::Object(_), _) if ty.is_range() => return Some(format!("range<{}>", print(&ty.field("start"))?)),
        (Kind::Object(fields), _) => {
            let fields = fields.iter().map(|(name, ty)| Some(format!("{}: {}", escaped(name), print(ty)?)));
            return Some(format!("context<{}>", fields.collect::<Option<Vec<_>>>()?.join(", ")));
        }
        (Kind::Scalar(Scalar::DateTime), _) => "date and time",
        (Kind::Scalar(Scalar::Duration), _) => "days and time duration",
        (Kind::Scalar(Scalar::Months), _) => "years and months duration",
        (Kind::Scalar(scalar), _) => scalar.widened().name(),
        (_, None) => "Any",
        (_, Some(Family::Context)) => "context",
        (_, Some(Family::Range)) => "range",
        (_, Some(Family::Function | Family::Signature)) => "function",
        (_, Some(Family::Null)) => "Null",
        (_, Some(Family::Unnamed)) => return None,
    };
    Some(word.to_owned())
}
