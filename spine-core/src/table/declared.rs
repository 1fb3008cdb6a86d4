//! An input or an output as its table declares it.

use std::sync::Arc;

use super::{Schemas, keys, rules};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::document::{Keys, Node, report_duplicates};
use crate::domain::{Interval, Set};
use crate::feel::expr::Type;
use crate::feel::syntax::Ast;
use crate::feel::{cell, parse};
use crate::shape::{Enum, Form, Naming, Scalar};
use crate::text;
use crate::value::Value;

pub(super) struct Declared<'a> {
    pub name: String,
    pub name_node: &'a Node,
    /// `None` if it has a fault, which has been reported. The same goes for `domain`.
    pub expression: Option<Expression<'a>>,
    pub domain: Option<Domain>,
    pub optional: bool,
    pub from_model: bool,
    pub node: &'a Node,
}

pub(super) struct Expression<'a> {
    pub node: &'a Node,
    pub text: &'a str,
    pub ast: Ast,
}

#[derive(Clone)]
pub(super) struct Domain {
    pub scalar: Scalar,
    pub set: Set,
    pub values: Option<Vec<Value>>,
}

impl<'a> Expression<'a> {
    pub fn parse(node: &'a Node) -> Result<Self, Diagnostic> {
        let text = node.text()?;
        Ok(Self { node, text, ast: parse::expression(text).map_err(|problem| problem.within(node))? })
    }
}

impl<'a> Declared<'a> {
    pub fn read(
        node: &'a Node,
        what: &'a str,
        known: &[&str],
        schemas: &mut dyn Schemas,
        report: &mut Diagnostics,
    ) -> Option<Self> {
        let keys = node.keys(what, known, report)?;
        let name = keys.required_text("name", report)?;
        let name_node = keys.get("name")?;
        let expression = match keys.get("expression") {
            Some(node) => report.keep(Expression::parse(node)),
            None => Some(Expression { node: name_node, text: name_node.text().ok()?, ast: Ast::from_name(&name) }),
        };
        let domain = Domain::read(&keys, &name, schemas, report);
        Some(Self {
            name,
            name_node,
            expression,
            domain,
            optional: keys.flag("optional", report),
            from_model: keys.flag("from_model", report),
            node,
        })
    }
}

impl Domain {
    fn read(keys: &Keys<'_>, name: &str, schemas: &mut dyn Schemas, report: &mut Diagnostics) -> Option<Self> {
        let type_node = keys.require("type", report)?;
        let scalar = report.keep(scalar(type_node))?;
        let mut domain = Self { set: scalar.full_set(), scalar, values: None };
        if let Some(node) = keys.get("range") {
            domain.set = report.keep(domain.range(node))?;
        }
        match keys.get("values") {
            Some(node) if node.entries().is_ok() => domain.share(node, schemas, report)?,
            Some(node) => domain.list(node, name, report)?,
            None => {}
        }
        Some(domain)
    }

    fn range(&self, node: &Node) -> Result<Set, Diagnostic> {
        let Set::Ordered(all) = &self.set else {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                node.span,
                "only numbers and dates have a `range`",
                "list the `values` instead",
            ));
        };
        let text = rules::cell_text(node, false)?;
        if text.trim() == "-" {
            return Ok(self.set.clone());
        }
        let range = cell::range(&text, &Type::of_scalar(&self.scalar), all).map_err(|problem| problem.within(node))?;
        if range.sample(Interval::ALL).is_none() {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                node.span,
                "this range holds no value",
                "put the lower bound first",
            ));
        }
        Ok(Set::Ordered(range))
    }

    fn list(&mut self, node: &Node, name: &str, report: &mut Diagnostics) -> Option<()> {
        let items = report.keep(node.items())?;
        let read = |item: &Node| match item.is_null() {
            true => Err(item.expected("a value", "write `optional: true` to allow null, or quote the word")),
            false => rules::literal(item, &self.scalar, &self.set),
        };
        let values: Vec<_> = items.iter().map(|item| report.keep(read(item))).collect();
        let values: Vec<Value> = values.into_iter().collect::<Option<_>>()?;
        let spelt: Vec<String> = values.iter().map(Value::to_string).collect();
        let before = report.count();
        report_duplicates("value", spelt.iter().map(String::as_str).zip(items.iter().map(|item| item.span)), report);
        if values.is_empty() {
            report.add(
                Code::InvalidValue,
                node.span,
                "`values` is empty",
                "list at least one value, or remove the key",
            );
        }
        self.set = self.set.only(&values);
        if matches!(self.scalar, Scalar::String) {
            let words = values.iter().filter_map(Value::as_str).map(Arc::from).collect();
            self.scalar =
                Scalar::Enum(Arc::new(Enum { naming: Naming { name: name.to_owned(), ..Naming::default() }, words }));
        }
        self.values = Some(values);
        (report.count() == before).then_some(())
    }

    /// `values: {schema: "file.json#/pointer"}`.
    fn share(&mut self, node: &Node, schemas: &mut dyn Schemas, report: &mut Diagnostics) -> Option<()> {
        let target = node.keys("`values`", &["schema"], report)?.require("schema", report)?;
        let text = report.keep(target.text())?;
        let (path, pointer) = text.split_once('#').unwrap_or((text, ""));
        let file = schemas.schema(path, target, report)?;
        match file.shape_at(pointer).map(|shape| &shape.form) {
            Some(Form::Scalar(shared @ Scalar::Enum(_), set)) if matches!(self.scalar, Scalar::String) => {
                *self = Self { scalar: shared.clone(), set: set.clone(), values: set.members() };
                return Some(());
            }
            Some(Form::Scalar(Scalar::Enum(_), _)) => {
                report.add(
                    Code::TypeMismatch,
                    target.span,
                    "this is an enum of strings, but the type is not `string`",
                    "write `type: string`",
                );
            }
            _ => {
                let enums =
                    file.shapes.iter().filter(|(_, shape)| matches!(shape.form, Form::Scalar(Scalar::Enum(_), _)));
                let help = text::suggest(pointer, enums.map(|(pointer, _)| pointer.as_str()));
                report.add(
                    Code::UnknownName,
                    target.span,
                    format!("`{path}` has no enum of strings at `#{pointer}`"),
                    help,
                );
            }
        }
        None
    }
}

fn scalar(node: &Node) -> Result<Scalar, Diagnostic> {
    let name = node.text()?;
    Ok(match name.trim().to_ascii_lowercase().as_str() {
        "number" => Scalar::Number,
        "integer" => Scalar::Integer,
        "string" => Scalar::String,
        "boolean" => Scalar::Boolean,
        "date" => Scalar::Date,
        "days" => Scalar::Days,
        _ => return Err(node.expected("a type", &text::suggest(name, keys::TYPES.iter().copied()))),
    })
}
