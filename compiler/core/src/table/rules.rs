//! The rules of a table: first as they are written, then checked against its columns.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::cells::CellReader;
use super::declared::{Declared, Domain, Expression, Typing};
use super::{Column, Formula, Rule, Then, columns, keys};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::{Content, Entry, Keys, Node};
use crate::domain::Set;
use crate::feel::check::{Ambiguity, Context};
use crate::feel::expr::{Expr, Type};
use crate::number::{self, ParseError};
use crate::shape::{Form, Scalar};
use crate::value::Value;
use crate::{date, json, text};

/// The rules, with each cell and output matched to its column.
pub(super) struct Written<'a> {
    pub rules: Vec<WrittenRule<'a>>,
    pub default: Option<Vec<Slot<'a>>>,
    /// Each distinct computed output, with the place of its output.
    expressions: Vec<(usize, Expression<'a>)>,
    known: HashMap<(usize, &'a str), usize>,
    pub is_calculation: bool,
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
    pub fn read(top: &Keys<'a>, inputs: &[Declared<'_>], outputs: &[Declared<'a>], report: &mut Diagnostics) -> Self {
        let has_rules =
            top.get("default").is_some() || top.get("rules").is_some_and(|rules| !rules.one_or_many().is_empty());
        let is_calculation = !has_rules && outputs.iter().any(|output| output.own_expression().is_some());
        let mut written =
            Self { rules: Vec::new(), default: None, expressions: Vec::new(), known: HashMap::new(), is_calculation };
        if is_calculation {
            let then = written.calculated(outputs, report);
            let cells = vec![None; inputs.len()];
            written.rules.push(WrittenRule { span: top.span("outputs"), cells, then, annotation: None });
            return written;
        }
        let before = report.count();
        top.require("rules", report);
        if let Some(missing) = report.0.get_mut(before) {
            missing.help = "add `rules:`, or give each output an `expression`".to_owned();
        }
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

    fn calculated(&mut self, outputs: &[Declared<'a>], report: &mut Diagnostics) -> Vec<Slot<'a>> {
        let mut slots = Vec::new();
        for (place, output) in outputs.iter().enumerate() {
            if output.own_expression().is_none() {
                let message = format!("there is no value for the output `{}`", output.name);
                report.add(Code::MissingKey, output.span, message, "give it an `expression`, since there are no rules");
            }
            slots.push(self.own(place, output));
        }
        slots
    }

    /// What an output's own `expression` gives it.
    fn own(&mut self, place: usize, output: &Declared<'a>) -> Slot<'a> {
        let Some(expression) = output.own_expression().and(output.expression.as_ref()) else { return Slot::Absent };
        Slot::Computed(*self.known.entry((place, expression.text)).or_insert_with(|| {
            self.expressions.push((place, expression.clone()));
            self.expressions.len() - 1
        }))
    }

    /// Each result that is written as a plain value, with the place of its output.
    pub fn literals(&self) -> impl Iterator<Item = (usize, &'a Node)> {
        let literal = |(output, slot): (usize, &Slot<'a>)| {
            if let Slot::Literal(node) = slot { Some((output, *node)) } else { None }
        };
        self.slots().flat_map(move |slots| slots.iter().enumerate().filter_map(literal))
    }

    /// Whether an output is always just the value of this name.
    pub fn gives_only(&self, output: usize, name: &str) -> bool {
        let is_name = |slot: &Slot<'_>| matches!(slot, Slot::Computed(at) if self.expressions[*at].1.ast.is_name(name));
        self.slots().all(|slots| slots.get(output).is_none_or(is_name))
    }

    fn then(
        &mut self,
        node: &'a Node,
        span: Span,
        outputs: &[Declared<'a>],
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
            None if outputs[index].own_expression().is_some() => self.own(index, &outputs[index]),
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

    /// What each rule gives, and then the default.
    fn slots(&self) -> impl Iterator<Item = &[Slot<'a>]> {
        self.rules.iter().map(|rule| &rule.then[..]).chain(self.default.as_deref())
    }

    /// Checks the computed outputs, and settles the types of outputs that declare none.
    pub fn formulas(
        &self,
        outputs: &mut [Declared<'_>],
        context: Option<Context<'_>>,
        hidden_outputs: &[Ambiguity],
        is_ranked: bool,
        report: &mut Diagnostics,
    ) -> Vec<Option<Arc<Formula>>> {
        let typed = |(output, expression): (usize, &Expression<'_>)| {
            // In its own expression, as in `price: price * 0.9`, an output's name can only mean the other.
            let others = hidden_outputs.iter().filter(|hidden| hidden.name != outputs[output].name);
            let ambiguous: Vec<_> = context?.ambiguous.iter().chain(others).cloned().collect();
            columns::typed(expression, Context { ambiguous: &ambiguous, ..context? }, report)
        };
        let exprs: Vec<_> = self.expressions().map(typed).collect();
        for (place, output) in
            outputs.iter_mut().enumerate().filter(|(_, output)| matches!(output.typing, Typing::Inferred))
        {
            let own =
                self.expressions().zip(&exprs).filter(|((owner, _), _)| *owner == place).map(|(_, expr)| expr.as_ref());
            let literals = self.slots().filter_map(|slots| match slots.get(place)? {
                Slot::Absent => Some(None),
                Slot::Literal(node) => Some(Some(*node)),
                Slot::Computed(_) => None,
            });
            if let Some(own) = own.collect::<Option<Vec<_>>>() {
                report.keep(super::outputs::infer(output, &own, literals));
            }
        }
        let formula = |((output, expression), expr): ((usize, &Expression<'_>), Option<Expr>)| {
            let (output, context, mut expr) = (&outputs[output], context?, expr?);
            if context.null_fails && !output.optional {
                expr = expr.required();
            }
            let formula =
                columns::formula(&output.name, expression.text, expression.node.span, expr, output.domain()?, context);
            report.keep(formula.and_then(|formula| fits(output, formula, is_ranked))).map(Arc::new)
        };
        self.expressions().zip(exprs).map(formula).collect()
    }

    pub fn default(
        &self,
        outputs: &[Declared<'_>],
        formulas: &[Option<Arc<Formula>>],
        report: &mut Diagnostics,
    ) -> Option<Vec<Then>> {
        self.default.as_ref().map(|slots| results(slots, outputs, formulas, report))
    }

    /// The rules, with any hidden columns that their cells need.
    pub fn rules(
        &self,
        readers: &mut [Option<CellReader<'a>>],
        context: Option<Context<'_>>,
        outputs: &[Declared<'_>],
        formulas: &[Option<Arc<Formula>>],
        report: &mut Diagnostics,
    ) -> (Vec<Rule>, Vec<Column>) {
        let (mut rules, mut hidden) = (Vec::with_capacity(self.rules.len()), Vec::<Column>::new());
        for rule in &self.rules {
            let mut cells = vec![None; readers.len()];
            for (column, (node, reader)) in rule.cells.iter().zip(readers.iter_mut()).enumerate() {
                let Some((cell, tests)) = node
                    .zip(reader.as_mut())
                    .and_then(|(node, reader)| reader.read(node, context, &mut hidden, report))
                else {
                    continue;
                };
                cells[column] = Some(*cell);
                for &(first, cell) in tests {
                    // Two tests of one value in one rule need a column each. The index joins them again.
                    cells.resize(rule.cells.len() + hidden.len(), None);
                    let is_free = |&at: &usize| {
                        hidden[at].formula.expr == hidden[first].formula.expr && cells[rule.cells.len() + at].is_none()
                    };
                    let (free, test) =
                        ((first..hidden.len()).find(is_free), hidden[first].cells[cell as usize].clone());
                    let at = free.unwrap_or_else(|| {
                        let Column { name, ty, formula, .. } = &hidden[first];
                        let copy = Column::new(format!("{name} ({})", hidden.len()), ty.clone(), formula.clone());
                        hidden.push(Column { is_hidden: true, ..copy });
                        cells.push(None);
                        hidden.len() - 1
                    });
                    let cell = if at == first { cell } else { hidden[at].cells.len() as u32 };
                    hidden[at].cells.extend((at != first).then_some(test));
                    cells[rule.cells.len() + at] = Some(cell);
                }
            }
            rules.push(Rule {
                span: rule.span,
                cells,
                then: results(&rule.then, outputs, formulas, report),
                annotation: rule.annotation.clone(),
            });
        }
        rules.iter_mut().for_each(|rule| rule.cells.resize(readers.len() + hidden.len(), None));
        (rules, hidden)
    }
}

fn results(
    slots: &[Slot<'_>],
    outputs: &[Declared<'_>],
    formulas: &[Option<Arc<Formula>>],
    report: &mut Diagnostics,
) -> Vec<Then> {
    let one = |(slot, output): (&Slot<'_>, &Declared<'_>)| match (slot, output.domain()) {
        (Slot::Computed(index), _) => formulas[*index].clone().map(Then::Computed),
        (Slot::Literal(node), Some(domain)) if !(node.is_null() && output.optional) => {
            report.keep(declared_literal(node, domain)).map(Then::Literal)
        }
        _ => Some(Then::Literal(Value::Null)),
    };
    slots.iter().zip(outputs).filter_map(one).collect()
}

fn declared_literal(node: &Node, domain: &Domain) -> Result<Value, Diagnostic> {
    let Form::Scalar(scalar, set) = &domain.form else {
        return Err(node.expected("an expression", "write a list or a context in FEEL, as in `{expression: '[1, 2]'}`"));
    };
    let value = literal(node, scalar, set)?;
    if let Some((file, pointer)) = &domain.schema {
        let valid = crate::read::from_bytes(json::written(|out| value.write_json(out)).as_bytes(), |json, faults| {
            file.schema.validate_at(pointer, json, faults)
        });
        valid.map_err(|why| {
            Diagnostic::new(Code::InvalidValue, node.span, why.to_string(), "change the value, or the output's schema")
        })?;
    }
    Ok(value)
}

fn fits(output: &Declared<'_>, formula: Formula, is_ranked: bool) -> Result<Formula, Diagnostic> {
    let name = &output.name;
    if formula.expr.nullable && !output.optional {
        let help = "guard it with `if ... = null`, or make the output `optional: true`";
        return Err(Diagnostic::new(
            Code::TypeMismatch,
            formula.span,
            format!("this may be null, but `{name}` is not optional"),
            help,
        ));
    }
    if is_ranked && output.domain().is_some_and(|domain| domain.values.is_some()) {
        let message = format!("`{name}` ranks the rules of this table, so it cannot be computed");
        return Err(Diagnostic::new(Code::Unsupported, formula.span, message, "write one rule for each value"));
    }
    Ok(formula)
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
            _ if what == "input" && columns.is_empty() => {
                "add it to `inputs`, or declare its fact in `input_data` or in the node's `inputs`".to_owned()
            }
            _ => text::suggest(&entry.key, columns.iter().map(|column| column.name.as_str())),
        };
        report.add(Code::UnknownName, entry.key_span, format!("the table has no {what} `{}`", entry.key), help);
    }
    nodes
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
pub(crate) fn refuse_split_number(items: &[Node]) -> Result<(), Diagnostic> {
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
        Type::Time | Type::DateTime | Type::Duration | Type::Months => {
            let unit = ty.unit().unwrap_or(crate::temporal::Unit::Time);
            let help = format!("write it like {}, or compute it with `{{expression: ...}}`", unit.example());
            let refused = |why| {
                if text.contains('@') {
                    Diagnostic::new(Code::InvalidValue, node.span, why, &help)
                } else {
                    expected(&help)
                }
            };
            unit.parse_plain(text.trim()).map_err(refused)?.into()
        }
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
