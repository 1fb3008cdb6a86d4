//! A fact's type as JSON Schema.

use spine_core::json;

use crate::dmn::feel::{Expr, Op};
use crate::dmn::types::{Kind, Scalar, Type};
use crate::draft::Literal;

/// Keywords, each with its JSON.
type Keywords = Vec<(&'static str, String)>;

pub fn document(title: &str, ty: &Type) -> String {
    let dialect = json::quoted("https://json-schema.org/draft/2020-12/schema");
    let heading = [("$schema", dialect), ("title", json::quoted(title))];
    block(heading.into_iter().chain(keywords(ty))) + "\n"
}

/// The type without the constraints that a schema cannot state.
pub fn enforceable(ty: &Type) -> Type {
    let kind = match &ty.kind {
        Kind::List(item) => Type::list_of(enforceable(item)).kind,
        Kind::Object(fields) => Type::object(fields.iter().map(|(name, ty)| (name.clone(), enforceable(ty)))).kind,
        kind => kind.clone(),
    };
    let allowed = if constraints(ty).is_some() { ty.allowed.clone() } else { [].into() };
    Type { kind, allowed, ..ty.clone() }
}

fn keywords(ty: &Type) -> Keywords {
    let format = |name: &str| ("string", vec![("format", json::quoted(name))]);
    let (name, mut keywords) = match &ty.kind {
        Kind::Any | Kind::Forbidden | Kind::Closure(_) => return constraints(ty).unwrap_or_default(),
        Kind::Scalar(Scalar::Date) => format("date"),
        Kind::Scalar(Scalar::Time) => format("feel:time"),
        Kind::Scalar(Scalar::DateTime) => format("feel:date-time"),
        Kind::Scalar(Scalar::Duration) => format("feel:days-time-duration"),
        Kind::Scalar(Scalar::Months) => format("feel:years-months-duration"),
        Kind::Scalar(scalar) => (scalar.name(), Vec::new()),
        Kind::List(item) => ("array", vec![("items", nested(item))]),
        Kind::Object(fields) => {
            let required = fields.iter().filter(|(_, ty)| !ty.nullable && ty.kind != Kind::Forbidden);
            let required = required.map(|(name, _)| json::quoted(name));
            let properties = block(fields.iter().map(|(name, ty)| (name.as_str(), nested(ty))));
            ("object", vec![("properties", properties), ("required", crate::yaml::list(required))])
        }
    };
    keywords.insert(0, ("type", if ty.nullable { format!(r#"["{name}", "null"]"#) } else { json::quoted(name) }));
    keywords.extend(constraints(ty).unwrap_or_default());
    keywords
}

fn constraints(ty: &Type) -> Option<Keywords> {
    if let Some(values) = ty.values() {
        let spelt = values.iter().chain(ty.nullable.then_some(&Literal::Null)).map(Literal::to_json);
        return Some(vec![("enum", crate::yaml::list(spelt))]);
    }
    let bound = |keyword, end: &Expr| match end.literal()? {
        Literal::Number(number) if !ty.is_any() => Some((keyword, number.to_string())),
        _ => None,
    };
    let [Expr { op, args }] = &ty.allowed[..] else { return None };
    Some(match op {
        Op::Compare(">=") => vec![bound("minimum", &args[0])?],
        Op::Compare(">") => vec![bound("exclusiveMinimum", &args[0])?],
        Op::Compare("<=") => vec![bound("maximum", &args[0])?],
        Op::Compare("<") => vec![bound("exclusiveMaximum", &args[0])?],
        Op::Range([from, to]) => vec![
            bound(if *from { "minimum" } else { "exclusiveMinimum" }, &args[0])?,
            bound(if *to { "maximum" } else { "exclusiveMaximum" }, &args[1])?,
        ],
        _ => return None,
    })
}

/// On one line, unless it holds an object.
fn nested(ty: &Type) -> String {
    if ty.kind == Kind::Forbidden {
        return "false".to_owned();
    }
    let keywords = keywords(ty);
    if keywords.iter().any(|(_, json)| json.contains('\n')) {
        return block(keywords.into_iter());
    }
    let members: Vec<_> = keywords.iter().map(|(key, json)| format!("\"{key}\": {json}")).collect();
    format!("{{{}}}", members.join(", "))
}

fn block<'a>(members: impl Iterator<Item = (&'a str, String)>) -> String {
    let members: Vec<_> = members.map(|(key, json)| format!("\n{}: {json}", json::quoted(key))).collect();
    format!("{{{}\n}}", members.join(",").replace('\n', "\n  "))
}
