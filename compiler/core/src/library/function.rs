//! A function of a library, as it is declared.

use std::fmt;

use super::keys;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::{Entry, Node, report_duplicates};
use crate::feel::expr::Type;
use crate::feel::functions::Builtin;
use crate::feel::parse;
use crate::feel::syntax::Ast;
use crate::json::{self, ObjectWriter};
use crate::shape::Scalar;
use crate::table::scalar;

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub span: Span,
    pub source: Option<String>,
    pub parameters: Vec<Parameter>,
    pub body: Node,
    pub text: String,
    pub ast: Ast,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub span: Span,
    pub takes: Takes,
    pub is_integer: bool,
    pub is_optional: bool,
    /// Its `type`, and the `items` of a list.
    written: (String, Option<String>),
}

#[derive(Debug)]
pub enum Takes {
    Just(Type),
    /// The body is checked against whichever each call gives.
    AnyList,
    AnyContext,
}

impl Function {
    pub(super) fn read(Entry { key, key_span, value }: &Entry, report: &mut Diagnostics) -> Option<Self> {
        let before = report.count();
        if Builtin::named(key).is_some_and(|builtin| !builtin.gives_way()) {
            let message = format!("`{key}` could mean this function or FEEL's own");
            report.add(Code::Duplicate, *key_span, message, "give it another name");
        }
        let keys = value.keys("a function", keys::FUNCTION, report)?;
        let declared = keys.get("parameters").map(|node| node.entries_in_order(report)).unwrap_or_default();
        report_duplicates("parameter", declared.iter().map(|entry| (&*entry.key, entry.key_span)), report);
        let parameters = declared.into_iter().filter_map(|entry| Parameter::read(entry, report)).collect();
        let body = keys.require("expression", report)?;
        let text = report.keep(body.text())?;
        let ast = report.keep(parse::expression(text).map_err(|problem| problem.within(body)))?;
        let function = Self {
            name: key.to_string(),
            span: *key_span,
            source: keys.text("source", report),
            parameters,
            body: body.clone(),
            text: text.to_owned(),
            ast,
        };
        (report.count() == before).then_some(function)
    }

    /// As in `with_tax(net)`.
    pub fn usage(&self) -> String {
        let names: Vec<&str> = self.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        format!("{}({})", self.name, names.join(", "))
    }

    /// The names that its body reads, other than its parameters.
    pub(super) fn free_names(&self) -> impl Iterator<Item = &str> {
        let names = self.ast.free_names().into_iter().map(|name| name.text.as_str());
        names.filter(|name| self.parameters.iter().all(|parameter| parameter.name != *name))
    }

    /// What `read` gives the same function for. A digest leaves its source out.
    pub(super) fn write(&self, with_source: bool, out: &mut String) {
        let mut object = ObjectWriter::new(out);
        object.string("expression", self.text.trim());
        // A list keeps their order, which canonical JSON does not keep for keys.
        json::write_array(&self.parameters, object.key("parameters"), |parameter, out| {
            json::write_object([(&parameter.name, parameter)], out, Parameter::write);
        });
        if let Some(source) = self.source.as_ref().filter(|_| with_source) {
            object.string("source", source);
        }
        object.end();
    }
}

impl Parameter {
    fn read(Entry { key, key_span, value }: &Entry, report: &mut Diagnostics) -> Option<Self> {
        let (ty, items, is_optional) = match value.entries() {
            Ok(_) => {
                let keys = value.keys("a parameter", keys::PARAMETER, report)?;
                (keys.require("type", report)?, keys.get("items"), keys.flag("optional", report))
            }
            Err(_) => (value, None, false),
        };
        let word = |node: &Node| node.text().map(|word| word.trim().to_ascii_lowercase());
        let written = (report.keep(word(ty))?, report.keep(items.map(word).transpose())?);
        let takes = report.keep(match (written.0.as_str(), items) {
            ("list", None) => Ok(Takes::AnyList),
            ("list", Some(items)) => item_type(items).map(|item| Takes::Just(Type::List(item.into()))),
            (_, Some(items)) => Err(items.expected("no `items`", "remove it, or write `type: list`")),
            ("context", None) => Ok(Takes::AnyContext),
            (_, None) => scalar(ty).map(|scalar| Takes::Just(Type::of_scalar(&scalar))),
        })?;
        let is_integer = written.0 == "integer";
        Some(Self { name: key.to_string(), span: *key_span, takes, is_integer, is_optional, written })
    }

    fn write(&self, out: &mut String) {
        let mut object = ObjectWriter::new(out);
        if let Some(items) = &self.written.1 {
            object.string("items", items);
        }
        object.raw("optional", if self.is_optional { "true" } else { "false" });
        object.string("type", &self.written.0);
        object.end();
    }
}

fn item_type(node: &Node) -> Result<Type, Diagnostic> {
    match scalar(node)? {
        // Nothing would hold each item to that.
        Scalar::Integer => Err(node.expected("a type of item", "write `items: number`")),
        other => Ok(Type::of_scalar(&other)),
    }
}

impl fmt::Display for Takes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Just(ty) => ty.fmt(f),
            Self::AnyList => f.write_str("a list"),
            Self::AnyContext => f.write_str("a context"),
        }
    }
}
