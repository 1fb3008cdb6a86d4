//! An input or an output as its table declares it.

use std::sync::Arc;

use super::{keys, rules};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::{Entry, Keys, Node, report_duplicates};
use crate::domain::{Ordered, Set};
use crate::feel::expr::Type;
use crate::feel::syntax::Ast;
use crate::feel::{cell, clocks, parse};
use crate::files::Files;
use crate::language::{Language, Meaning};
use crate::library::Definitions;
use crate::schema::SchemaFile;
use crate::shape::{Enum, Form, List, Naming, Scalar, Shape};
use crate::temporal::Unit;
use crate::value::Value;
use crate::{Decimal, text};

pub(super) struct Declared<'a> {
    pub name: String,
    pub span: Span,
    /// `None` if it has a fault, which has been reported.
    pub expression: Option<Expression<'a>>,
    pub typing: Typing,
    pub optional: bool,
    pub from_model: bool,
    pub is_step: bool,
    pub node: &'a Node,
}

/// What a declaration may name.
pub(super) struct Reader<'a> {
    pub files: &'a mut dyn Files,
    pub definitions: &'a Definitions,
}

#[derive(Clone)]
pub(crate) struct Expression<'a> {
    pub node: &'a Node,
    pub text: &'a str,
    pub ast: Ast,
}

#[derive(Clone)]
pub(super) struct Domain {
    pub form: Form,
    pub values: Option<Vec<Value>>,
    pub schema: Option<(Arc<SchemaFile>, String)>,
}

pub(super) enum Typing {
    Known(Domain),
    /// It is to follow from the expressions and values.
    Inferred,
    /// A fault has been reported.
    Faulty,
}

/// A scalar's domain, while its keys are read.
struct Values {
    scalar: Scalar,
    set: Set,
    values: Option<Vec<Value>>,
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
        reader: &mut Reader<'_>,
        report: &mut Diagnostics,
    ) -> Option<Self> {
        let keys = node.keys(what, known, report)?;
        let name = keys.required_text("name", report)?;
        let name_node = keys.get("name")?;
        let expression = match keys.get("expression") {
            Some(node) => report.keep(Expression::parse(node)),
            None => Some(Expression { node: name_node, text: name_node.text().ok()?, ast: Ast::from_name(&name) }),
        };
        let typing = Typing::read(&keys, &name, reader, report).unwrap_or(Typing::Faulty);
        Some(Self {
            name,
            span: name_node.span,
            expression,
            typing,
            optional: keys.flag("optional", report),
            from_model: keys.flag("from_model", report),
            is_step: false,
            node,
        })
    }

    /// An entry of `let`: an expression, or that with the keys of a column.
    pub fn step(Entry { key, key_span, value }: &'a Entry, reader: &mut Reader<'_>, report: &mut Diagnostics) -> Self {
        report.keep(parse::plain_name(key, "", *key_span));
        let keys = value.entries().ok().and_then(|_| value.keys("a `let`", keys::STEP, report));
        let (expression, typing) = match &keys {
            Some(keys) => (keys.require("expression", report), Typing::read(keys, key, reader, report)),
            None => (Some(value), Some(Typing::Inferred)),
        };
        Self {
            name: key.to_string(),
            span: *key_span,
            expression: expression.and_then(|node| report.keep(Expression::parse(node))),
            typing: typing.unwrap_or(Typing::Faulty),
            optional: false,
            from_model: false,
            is_step: true,
            node: value,
        }
    }
}

impl<'a> Declared<'a> {
    /// An output's own `expression`, which stands wherever a rule gives it no value.
    pub fn own_expression(&self) -> Option<&'a Node> {
        self.node.get("expression").filter(|node| !node.is_null())
    }

    /// Whether it only reads whatever else has its name.
    pub fn is_just_its_name(&self) -> bool {
        self.expression.as_ref().is_some_and(|expression| expression.ast.is_name(&self.name))
    }

    pub fn domain(&self) -> Option<&Domain> {
        if let Typing::Known(domain) = &self.typing { Some(domain) } else { None }
    }
}

impl Domain {
    pub fn of_type(ty: &Type, name: &str) -> Self {
        Self { form: ty.shape(name).form, values: None, schema: None }
    }

    pub fn ty(&self) -> Type {
        Type::of_shape(&Shape::new(self.form.clone()))
    }

    pub fn set(&self) -> &Set {
        if let Form::Scalar(_, set) = &self.form { set } else { &Set::Open }
    }
}

impl Typing {
    fn read(keys: &Keys<'_>, name: &str, reader: &mut Reader<'_>, report: &mut Diagnostics) -> Option<Self> {
        let implied = keys.get("decimals").map(|_| "number".to_owned());
        let stated = keys.text("type", report).map(|name| text::fold(&name)).or(implied);
        let (allowed, why): (&[&str], _) = match (keys.get("schema"), stated.as_deref()) {
            (Some(_), _) => (&[], "beside `schema`"),
            (_, None) => (&[], "without a `type`"),
            (_, Some("list")) => (&["type", "items"], "for a list"),
            (_, Some("context")) => (&["type"], "for a context"),
            (_, Some("number")) => (&["type", "range", "decimals", "values"], "for a single value"),
            _ if keys.get("decimals").is_some() => (&["type", "range", "values"], "unless the type is `number`"),
            _ => (&["type", "range", "values"], "for a single value"),
        };
        if let Some(key) = ["type", "items", "range", "decimals", "values"]
            .into_iter()
            .find(|key| keys.get(key).is_some() && !allowed.contains(key))
        {
            report.add(
                Code::InvalidValue,
                keys.span(key),
                format!("`{key}` has no meaning {why}"),
                "remove it, or give the `type` that it is for",
            );
            return None;
        }
        Some(Self::Known(match (keys.get("schema"), stated.as_deref(), keys.get("items")) {
            (Some(target), ..) => {
                let (file, pointer) = pointed_at(target, reader.files, report)?;
                file.note_read(pointer);
                let Some(Shape { form, .. }) = file.shape_at(pointer).cloned() else {
                    let help = text::suggest(pointer, file.shapes.iter().map(|(pointer, _)| pointer.as_str()));
                    report.add(
                        Code::UnknownName,
                        target.span,
                        format!("the schema has no subschema at `#{pointer}`"),
                        help,
                    );
                    return None;
                };
                let values = if let Form::Scalar(Scalar::Enum(_), set) = &form { set.members() } else { None };
                Domain { form, values, schema: Some((file, pointer.to_owned())) }
            }
            (_, Some("list"), Some(items)) => {
                let item = Shape::scalar(report.keep(scalar(items))?);
                Domain {
                    form: Form::List(Arc::new(List { item, min: 0, max: None, is_tuple: false })),
                    values: None,
                    schema: None,
                }
            }
            (_, None | Some("list" | "context"), _) => return Some(Self::Inferred),
            _ => Values::read(keys, name, reader, report).map(|Values { scalar, set, values }| Domain {
                form: Form::Scalar(scalar, set),
                values,
                schema: None,
            })?,
        }))
    }
}

/// The file and the pointer of `file.json#/pointer`.
fn pointed_at<'a>(
    target: &'a Node,
    schemas: &mut dyn Files,
    report: &mut Diagnostics,
) -> Option<(Arc<SchemaFile>, &'a str)> {
    let text = report.keep(target.text())?;
    let (path, pointer) = text.split_once('#').unwrap_or((text, ""));
    Some((schemas.schema(path, target, report)?, pointer))
}

impl Values {
    fn read(keys: &Keys<'_>, name: &str, reader: &mut Reader<'_>, report: &mut Diagnostics) -> Option<Self> {
        let scalar = report.keep(keys.get("type").map_or(Ok(Scalar::Number), scalar))?;
        let mut domain = Self { set: scalar.full_set(), scalar, values: None };
        if let Some(node) = keys.get("decimals") {
            domain.set = report.keep(decimals(node))?;
        }
        if let Some(node) = keys.get("range") {
            domain.set = report.keep(domain.range(node, reader.definitions))?;
        }
        match keys.get("values") {
            Some(node) if node.entries().is_ok() => domain.share(node, reader.files, report)?,
            Some(node) => domain.list(node, name, reader.definitions.language, report)?,
            None => {}
        }
        Some(domain)
    }

    fn range(&self, node: &Node, definitions: &Definitions) -> Result<Set, Diagnostic> {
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
        let range = cell::range(&text, &Type::of_scalar(&self.scalar), all, definitions)
            .map_err(|problem| problem.within(node))?;
        if range.is_empty() {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                node.span,
                "this range holds no value",
                "put the lower bound first",
            ));
        }
        Ok(range)
    }

    fn list(&mut self, node: &Node, name: &str, language: Language, report: &mut Diagnostics) -> Option<()> {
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
        match &mut self.set {
            Set::Ordered(set) if !language.has(Meaning::SeparateClocks) => set.clock = None,
            _ if clocks::are_mixed(values.iter().map(Value::clock)) => {
                report.add(Code::TypeMismatch, node.span, "only some of these times have an offset", clocks::HELP);
            }
            _ => {}
        }
        if matches!(self.scalar, Scalar::String) {
            let words = values.iter().filter_map(Value::as_str).map(Arc::from).collect();
            self.scalar =
                Scalar::Enum(Arc::new(Enum { naming: Naming { name: name.to_owned(), ..Naming::default() }, words }));
        }
        self.values = Some(values);
        (report.count() == before).then_some(())
    }

    /// `values: {schema: "file.json#/pointer"}`.
    fn share(&mut self, node: &Node, schemas: &mut dyn Files, report: &mut Diagnostics) -> Option<()> {
        let target = node.keys("`values`", &["schema"], report)?.require("schema", report)?;
        let (file, pointer) = pointed_at(target, schemas, report)?;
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
                    format!("the schema has no enum of strings at `#{pointer}`"),
                    help,
                );
            }
        }
        None
    }
}

/// The numbers that have no more than so many decimal places.
fn decimals(node: &Node) -> Result<Set, Diagnostic> {
    let step = node.text().ok().and_then(|text| Decimal::try_new(1, text.trim().parse().ok()?).ok());
    let step = step.ok_or_else(|| node.expected("a number of decimal places", "write a whole number from 0 to 28"))?;
    Ok(Set::Ordered(Ordered { step: Some(step), ..Ordered::numbers() }))
}

pub(crate) fn scalar(node: &Node) -> Result<Scalar, Diagnostic> {
    let name = node.text()?;
    Ok(match name.trim().to_ascii_lowercase().as_str() {
        "number" => Scalar::Number,
        "integer" => Scalar::Integer,
        "string" => Scalar::String,
        "boolean" => Scalar::Boolean,
        "date" => Scalar::Date,
        "days" => Scalar::Days,
        "time" => Scalar::Temporal(Unit::Time),
        "date-time" | "datetime" | "date and time" => Scalar::Temporal(Unit::DateTime),
        "duration" => Scalar::Temporal(Unit::Duration),
        "months" => Scalar::Temporal(Unit::Months),
        _ => return Err(node.expected("a type", &text::suggest(name, keys::TYPES.iter().copied()))),
    })
}
