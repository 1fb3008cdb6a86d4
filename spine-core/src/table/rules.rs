//! The rules of a table: first as they are written, then checked against its columns.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::declared::{Declared, Expression};
use super::{Column, Formula, HitPolicy, Rule, Then, columns, keys};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::{Content, Entry, Keys, Node};
use crate::domain::Set;
use crate::feel::cell::{Cell, Subject};
use crate::feel::check::Named;
use crate::feel::expr::Type;
use crate::number::{self, ParseError};
use crate::shape::{Object, Scalar};
use crate::value::Value;
use crate::{date, json, text};

/// The rules, with each cell and output matched to its column.
pub(super) struct Written<'a> {
    pub rules: Vec<WrittenRule<'a>>,
    pub default: Option<Vec<Slot<'a>>>,
    /// Each distinct computed output, with the place of its output.
    expressions: Vec<(usize, Expression<'a>)>,
    known: HashMap<(usize, &'a str), usize>,
}

pub(super) struct WrittenRule<'a> {
    span: Span,
    pub cells: Vec<Option<&'a Node>>,
    pub then: Vec<Slot<'a>>,
    annotation: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Slot<'a> {
    Absent,
    Literal(&'a Node),
    Computed(usize),
}

impl<'a> Written<'a> {
    pub fn read(top: &Keys<'a>, inputs: &[Declared<'_>], outputs: &[Declared<'_>], report: &mut Diagnostics) -> Self {
        let mut written = Self { rules: Vec::new(), default: None, expressions: Vec::new(), known: HashMap::new() };
        top.require("rules", report);
        for node in top.items("rules", report) {
            let Some(rule) = node.keys("a rule", keys::RULE, report) else { continue };
            let cells = by_column(rule.entries("when", report), inputs, "input", report);
            let then = rule.require("then", report).map(|then| written.then(then, rule.span("then"), outputs, report));
            let annotation = rule.text("annotation", report);
            written.rules.push(WrittenRule {
                span: rule.span("when"),
                cells,
                then: then.unwrap_or_default(),
                annotation,
            });
        }
        written.default = top.get("default").map(|node| written.then(node, top.span("default"), outputs, report));
        written
    }

    fn then(
        &mut self,
        node: &'a Node,
        span: Span,
        outputs: &[Declared<'_>],
        report: &mut Diagnostics,
    ) -> Vec<Slot<'a>> {
        let before = report.count();
        let given = by_column(report.keep(node.entries()).unwrap_or_default(), outputs, "output", report);
        let is_faulty = report.count() > before;
        let slot = |(index, node): (usize, Option<&'a Node>)| match node {
            Some(node) if node.entries().is_ok() => {
                self.computed(index, node, report).map_or(Slot::Absent, Slot::Computed)
            }
            Some(node) => Slot::Literal(node),
            None if outputs[index].optional || is_faulty => Slot::Absent,
            None => {
                let name = &outputs[index].name;
                let help = format!("add `{name}:` with a value, or make the output `optional: true`");
                report.add(Code::MissingKey, span, format!("there is no value for the output `{name}`"), help);
                Slot::Absent
            }
        };
        given.into_iter().enumerate().map(slot).collect()
    }

    fn computed(&mut self, output: usize, node: &'a Node, report: &mut Diagnostics) -> Option<usize> {
        let node = node.keys("a computed output", &["expression"], report)?.require("expression", report)?;
        let key = (output, report.keep(node.text())?);
        if !self.known.contains_key(&key) {
            self.expressions.push((output, report.keep(Expression::parse(node))?));
            self.known.insert(key, self.expressions.len() - 1);
        }
        self.known.get(&key).copied()
    }

    pub fn expressions(&self) -> impl Iterator<Item = (usize, &Expression<'a>)> {
        self.expressions.iter().map(|(output, expression)| (*output, expression))
    }

    pub fn expression_text(&self, index: usize) -> &str {
        self.expressions[index].1.text
    }

    /// The rules, the default, and each column's distinct cells.
    pub fn check(
        &self,
        inputs: &[Declared<'_>],
        columns: &[Option<Column>],
        outputs: &[Declared<'_>],
        facts: Option<&Object>,
        hit_policy: Option<HitPolicy>,
        report: &mut Diagnostics,
    ) -> (Vec<Rule>, Option<Vec<Then>>, Vec<Vec<Cell>>) {
        let named: Option<Vec<_>> = columns.iter().map(|column| column.as_ref().map(named)).collect();
        let formulas: Vec<_> = self
            .expressions()
            .map(|(output, expression)| {
                computed(&outputs[output], expression, facts?, named.as_ref()?, hit_policy, report)
            })
            .collect();
        let then = |slots: &[Slot<'_>], report: &mut Diagnostics| {
            let one = |(slot, output): (&Slot<'_>, &Declared<'_>)| match (slot, &output.domain) {
                (Slot::Computed(index), _) => formulas[*index].clone().map(Then::Computed),
                (Slot::Literal(node), Some(domain)) if !(node.is_null() && output.optional) => {
                    report.keep(literal(node, &domain.scalar, &domain.set)).map(Then::Literal)
                }
                _ => Some(Then::Literal(Value::Null)),
            };
            slots.iter().zip(outputs).filter_map(one).collect::<Vec<_>>()
        };
        let mut readers: Vec<_> =
            inputs.iter().zip(columns).map(|(input, column)| CellReader::new(input, column.as_ref())).collect();
        let rules = self.rules.iter().map(|rule| {
            let cells = rule
                .cells
                .iter()
                .zip(&mut readers)
                .map(|(node, reader)| reader.as_mut()?.read((*node)?, report))
                .collect();
            Rule { span: rule.span, cells, then: then(&rule.then, report), annotation: rule.annotation.clone() }
        });
        let rules = rules.collect();
        let default = self.default.as_ref().map(|slots| then(slots, report));
        (
            rules,
            default,
            readers.into_iter().map(|reader| reader.map(|reader| reader.cells).unwrap_or_default()).collect(),
        )
    }
}

fn named(column: &Column) -> Named<'_> {
    Named {
        name: &column.name,
        ty: column.ty.clone(),
        nullable: column.formula.expr.nullable,
        set: &column.formula.set,
    }
}

fn computed(
    output: &Declared<'_>,
    expression: &Expression<'_>,
    facts: &Object,
    columns: &[Named<'_>],
    hit_policy: Option<HitPolicy>,
    report: &mut Diagnostics,
) -> Option<Arc<Formula>> {
    let (name, domain) = (&output.name, output.domain.as_ref()?);
    let formula = columns::formula(output, expression, domain, facts, columns, report)?;
    if formula.expr.nullable && !output.optional {
        let help = "guard it with `if ... = null`, or make the output `optional: true`";
        report.add(Code::TypeMismatch, formula.span, format!("this may be null, but `{name}` is not optional"), help);
    }
    if hit_policy == Some(HitPolicy::Priority) && domain.values.is_some() {
        let message = format!("`{name}` ranks the rules of a PRIORITY table, so it cannot be computed");
        report.add(Code::Unsupported, formula.span, message, "write one rule for each value");
    }
    Some(Arc::new(formula))
}

fn by_column<'a>(
    entries: &'a [Entry],
    columns: &[Declared<'_>],
    what: &str,
    report: &mut Diagnostics,
) -> Vec<Option<&'a Node>> {
    let mut nodes = vec![None; columns.len()];
    for entry in entries {
        if let Some(index) = columns.iter().position(|column| *column.name == *entry.key) {
            nodes[index] = Some(&entry.value);
            continue;
        }
        let help = match entry.value.plain() {
            Some("") => {
                "inside `{...}` a comma starts a new key: quote the whole value, and write decimals with a point"
                    .to_owned()
            }
            _ => text::suggest(&entry.key, columns.iter().map(|column| column.name.as_str())),
        };
        report.add(Code::UnknownName, entry.key_span, format!("the table has no {what} `{}`", entry.key), help);
    }
    nodes
}

/// Parses each distinct cell of a column once.
struct CellReader<'a> {
    ty: Type,
    words: Option<&'a [Value]>,
    cells: Vec<Cell>,
    known: HashMap<Cow<'a, str>, u32>,
}

impl<'a> CellReader<'a> {
    fn new(input: &'a Declared<'_>, column: Option<&'a Column>) -> Option<Self> {
        let domain = input.domain.as_ref()?;
        let ty = Type::of_scalar(&domain.scalar);
        let words = match (
            &domain.set,
            column.filter(|column| !column.formula.expr.is_open_string()).map(|column| &column.formula.set),
        ) {
            (Set::Listed(words), _) | (_, Some(Set::Listed(words))) if ty == Type::String => Some(&words[..]),
            // Without the column, there is no telling whether a bare word is one of its values.
            _ if ty == Type::String && column.is_none() => return None,
            _ => None,
        };
        Some(Self { ty, words, cells: Vec::new(), known: HashMap::new() })
    }

    fn read(&mut self, node: &'a Node, report: &mut Diagnostics) -> Option<u32> {
        let is_word =
            |plain: &str| self.words.is_some_and(|words| words.iter().any(|word| word.as_str() == Some(plain)));
        let text = match node.plain() {
            Some(plain) if node.is_null() && !plain.is_empty() && !is_word(plain) => Cow::Borrowed("null"),
            _ => report.keep(cell_text(node, self.ty == Type::String))?,
        };
        if text.trim() == "-" {
            return None;
        }
        if let Some(&known) = self.known.get(&text) {
            return Some(known);
        }
        let cell = Cell::parse(&text, &Subject { ty: &self.ty, words: self.words });
        self.cells.push(report.keep(cell.map_err(|problem| problem.within(node)))?);
        Some(*self.known.entry(text).or_insert(self.cells.len() as u32 - 1))
    }
}

/// The FEEL text of a cell. YAML reads an unquoted `[1..5]` or `["a", "b"]` as a list.
pub fn cell_text(node: &Node, holds_strings: bool) -> Result<Cow<'_, str>, Diagnostic> {
    let unreadable = |node: &Node| {
        node.expected(
            "a cell",
            "put the whole cell in quotes, as in \"[1..5)\" or \"> 5\"; write \"-\" to accept anything",
        )
    };
    match &node.content {
        Content::Scalar { text, .. } if !text.trim().is_empty() => Ok(Cow::Borrowed(text)),
        Content::List(items) if !items.is_empty() => {
            if !holds_strings {
                refuse_split_number(items)?;
            }
            let item = |item: &Node| match &item.content {
                Content::Scalar { text, quoted: true, .. } if holds_strings && !text.contains('"') => {
                    Ok(json::quoted(text))
                }
                _ => cell_text(item, holds_strings).map(Cow::into_owned),
            };
            Ok(Cow::Owned(format!("[{}]", items.iter().map(item).collect::<Result<Vec<_>, _>>()?.join(", "))))
        }
        _ => Err(unreadable(node)),
    }
}

/// YAML splits an unquoted `[1,000]` into two items, and the cell would accept 1 and 0.
fn refuse_split_number(items: &[Node]) -> Result<(), Diagnostic> {
    let is_group = |text: &str| text.starts_with('0') && text.get(..3).is_some_and(number::is_digits);
    let is_split = |pair: &&[Node]| pair[0].span.end + 1 == pair[1].span.start && pair[1].plain().is_some_and(is_group);
    items.windows(2).find(is_split).map_or(Ok(()), |pair| {
        let span = Span { end: pair[1].span.end, ..pair[0].span };
        Err(Diagnostic::new(Code::FeelSyntax, span, "this comma splits a number in two", "write 1000, with no comma"))
    })
}

/// A value as `then` and `values` hold it: plain text, never FEEL.
pub fn literal(node: &Node, scalar: &Scalar, set: &Set) -> Result<Value, Diagnostic> {
    let ty = Type::of_scalar(scalar);
    let expected = |help: &str| node.expected(&ty.to_string(), help);
    let text =
        node.text().map_err(|_| expected("write a single value; only an `optional: true` output can be null"))?;
    let value = match ty {
        Type::Boolean => node.boolean()?.into(),
        Type::String => text.into(),
        Type::Date => date::parse(text.trim())
            .ok_or_else(|| expected("write a real day as YYYY-MM-DD, or compute it with `{expression: ...}`"))?
            .into(),
        _ => match number::parse(text.trim()) {
            Ok(value) => value.into(),
            Err(ParseError::DoesNotFit) => return Err(expected(number::FITS)),
            Err(ParseError::Malformed) => {
                return Err(expected(
                    "write digits and a point, as in 1000.50, or compute it with `{expression: ...}`",
                ));
            }
        },
    };
    match set {
        _ if set.contains(&value) => Ok(value),
        Set::Listed(values) if ty == Type::String => {
            let help = text::suggest(text, values.iter().filter_map(Value::as_str));
            Err(Diagnostic::new(Code::UnknownValue, node.span, format!("{value} is not one of the values"), help))
        }
        _ => Err(node.expected(&set.to_string(), "change the value, or widen the declared domain")),
    }
}
