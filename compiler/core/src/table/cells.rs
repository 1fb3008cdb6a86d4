//! Reading a column's cells.
//!
//! A cell that reads other values is tested through hidden columns, which are computed up front
//! like any other. `> limit` and `<= limit` share one, so the analysis knows that they fit together.

use std::borrow::Cow;
use std::collections::HashMap;

use super::declared::{Declared, Domain};
use super::{Column, columns};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::document::Node;
use crate::domain::Set;
use crate::feel::cell::{self, Cell, Subject};
use crate::feel::check::{self, Context};
use crate::feel::expr::{Expr, Type};
use crate::feel::functions::Builtin;
use crate::feel::syntax::{Ast, Comparison, Name, Syntax, Test};
use crate::feel::{Problem, parse};
use crate::language::Meaning;
use crate::library::Definitions;
use crate::limits;
use crate::temporal::Clock;
use crate::value::Value;

/// A place in a column's cells, and the hidden columns and cells that go with it.
pub(super) type Places = (u32, Vec<(usize, u32)>);

/// Parses each distinct cell of a column once.
pub(super) struct CellReader<'a> {
    name: &'a str,
    ty: Type,
    words: Option<&'a [Value]>,
    definitions: &'a Definitions,
    /// The clock that a column of times is on, by its facts or else by the cells so far.
    pub clock: Option<Clock>,
    pub cells: Vec<Cell>,
    known: HashMap<Cow<'a, str>, Places>,
}

/// What a hidden column computes, its name, and the cell that tests it.
type Hidden = (Expr, String, Cell);

impl<'a> CellReader<'a> {
    pub fn new(input: &'a Declared<'_>, column: Option<&'a Column>, definitions: &'a Definitions) -> Option<Self> {
        let domain = input.domain()?;
        let ty = domain.ty();
        let words = match (
            domain.set(),
            column.filter(|column| !column.formula.expr.is_open_string()).map(|column| &column.formula.set),
        ) {
            (Set::Listed(words), _) | (_, Some(Set::Listed(words))) if ty == Type::String => Some(&words[..]),
            // Without the column, there is no telling whether a bare word is one of its values.
            _ if ty == Type::String && column.is_none() => return None,
            _ => None,
        };
        let clock = column.and_then(|column| column.formula.set.clock());
        Some(Self { name: &input.name, ty, words, definitions, clock, cells: Vec::new(), known: HashMap::new() })
    }

    pub fn read(
        &mut self,
        node: &'a Node,
        context: Option<Context<'_>>,
        hidden: &mut Vec<Column>,
        report: &mut Diagnostics,
    ) -> Option<&Places> {
        let is_word =
            |plain: &str| self.words.is_some_and(|words| words.iter().any(|word| word.as_str() == Some(plain)));
        let text = match node.plain() {
            Some(plain) if node.is_null() && !plain.is_empty() && !is_word(plain) => Cow::Borrowed("null"),
            _ => report.keep(super::cell_text(node, self.ty == Type::String))?,
        };
        if text.trim() == "-" {
            return None;
        }
        if !self.known.contains_key(&text) {
            let (cell, tests) = report.keep(self.parse(&text, context).map_err(|problem| problem.within(node)))?;
            if self.definitions.language.has(Meaning::SeparateClocks) {
                let own = report.keep(cell.clock(self.clock).map_err(|problem| problem.within(node)))?;
                self.clock = self.clock.or(own);
            }
            // Only a cell that has been checked in a context has hidden tests.
            let places = tests.into_iter().filter_map(|test| Some(place(test, node, context?, hidden)));
            let places = report.keep(places.collect())?;
            self.cells.push(cell);
            self.known.insert(text.clone(), (self.cells.len() as u32 - 1, places));
        }
        self.known.get(&text)
    }

    fn parse(&self, text: &str, context: Option<Context<'_>>) -> Result<(Cell, Vec<Hidden>), Problem> {
        let (language, definitions) = (self.definitions.language, Some(self.definitions));
        let subject = Subject { ty: &self.ty, words: self.words, language, definitions };
        let columns = context.map_or(&[][..], |context| context.columns);
        if self.words.is_some() && (!self.definitions.is_empty() || columns.iter().any(|column| column.step.is_some()))
        {
            subject.refuse_named_words(text, columns)?;
        }
        let as_constant = match Cell::parse(text, &subject) {
            Ok(cell) if self.ty.is_scalar() => return Ok((cell, Vec::new())),
            other => other.err(),
        };
        let has_subject = has_subject(text);
        let parsed = parse::unary_tests(text, &|word| subject.bare_word(word), Some(self.name));
        let (negated, tests) =
            parsed.map_err(|problem| as_constant.clone().filter(|_| !has_subject).unwrap_or(problem))?;
        let reads_values = tests.iter().flat_map(Test::ends).any(|(_, end)| self.reads_values(end));
        let Some(context) = context.filter(|_| reads_values || !self.ty.is_scalar()) else {
            return as_constant.filter(|_| !has_subject).map_or_else(|| Ok((Cell::any(text), Vec::new())), Err);
        };
        cell::refuse_separators(text, &tests)?;
        if let Some(problem) = as_constant.as_ref().filter(|problem| problem.code == Code::UnknownValue)
            && tests.iter().flat_map(Test::ends).all(|(_, end)| self.is_constant(end))
        {
            return Err(problem.clone());
        }
        // A name that nothing has is more likely a word that lacks its quotes.
        let is_word = |problem: &Problem| problem.code == Code::UnknownName && !names_new_facts(text, &tests, &self.ty);
        self.reading(text, negated, &tests, &subject, context)
            .map_err(|problem| as_constant.filter(|_| is_word(&problem)).unwrap_or(problem))
    }

    fn reads_values(&self, end: &Ast) -> bool {
        !end.paths().is_empty() || self.definitions.is_used_in(end)
    }

    /// Whether it is the same in every case.
    fn is_constant(&self, end: &Ast) -> bool {
        let names_constants = end.free_names().iter().all(|name| self.definitions.constant(&name.text).is_some());
        !self.reads_values(end)
            || self.definitions.is_used_in(end) && names_constants && self.definitions.dated_in([end]).is_empty()
    }

    fn reading(
        &self,
        text: &str,
        negated: bool,
        tests: &[Test<Ast>],
        subject: &Subject<'_>,
        context: Context<'_>,
    ) -> Result<(Cell, Vec<Hidden>), Problem> {
        let checked = |ast: &Ast| check::expression(text, ast, context);
        let column = Ast::new(0..0, Syntax::Path(vec![Name { text: self.name.to_owned(), at: 0..0 }]));
        let against = |comparison, value: Value, negated| Cell {
            tests: vec![Test::Compare(comparison, value)],
            negated,
            ..Cell::any(text)
        };
        let is_condition = |test: &Test<Ast>| matches!(test, Test::Compare(Comparison::Equal, end) if has_subject(&text[end.at.clone()]));
        if let [test] = tests
            && !is_condition(test)
            && (!negated || test.ends().count() == 1)
            && self.ty.is_scalar()
            && self.ty != Type::Boolean
        {
            let (mut own, mut hidden) = (Cell::any(text), Vec::new());
            for (comparison, end) in test.ends() {
                if self.is_constant(end) {
                    own = against(comparison, subject.constant(text, comparison, end)?, false);
                    continue;
                }
                let name = Name { text: Builtin::Compare.to_string(), at: end.at.clone() };
                match checked(&Ast::new(end.at.clone(), Syntax::Call(name, vec![column.clone(), end.clone()]))) {
                    Ok(sign) if comparison.is_ordering() || !sign.nullable => {
                        hidden.push((
                            sign,
                            format!("{} compared with {}", self.name, &text[end.at.clone()]),
                            against(comparison, 0.into(), negated),
                        ));
                    }
                    Err(problem) if comparison.is_ordering() => return Err(problem),
                    // A null can be equal, and a list holds its items.
                    _ => {}
                }
            }
            if !hidden.is_empty() {
                return Ok((own, hidden));
            }
        }
        let condition = |test: &Test<Ast>| match test {
            Test::Compare(_, end) if is_condition(test) => end.clone(),
            _ => Ast::new(0..text.len(), Syntax::Passes(column.clone().into(), vec![test.clone()])),
        };
        let expr = checked(&either(tests.iter().map(condition).collect(), text.len()))?;
        if expr.ty != Type::Boolean {
            return Err(Problem::new(
                Code::TypeMismatch,
                &(0..text.len()),
                format!("a cell with `?` must be true or false, but this is {}", expr.ty),
                "compare it with something",
            ));
        }
        let inner = if negated { text.trim().trim_start_matches("not").trim_start() } else { text.trim() };
        Ok((
            Cell::any(text),
            vec![(expr, format!("{} passes {inner}", self.name), against(Comparison::Equal, (!negated).into(), false))],
        ))
    }
}

/// A balanced `or`, so that many alternatives do not make it deep.
fn either(mut conditions: Vec<Ast>, length: usize) -> Ast {
    if conditions.len() == 1 {
        return conditions.remove(0);
    }
    let right = conditions.split_off(conditions.len() / 2);
    Ast::new(0..length, Syntax::Or(either(conditions, length).into(), either(right, length).into()))
}

fn place(
    (expr, name, cell): Hidden,
    node: &Node,
    context: Context<'_>,
    hidden: &mut Vec<Column>,
) -> Result<(usize, u32), Diagnostic> {
    let column = hidden.iter().position(|column| column.formula.expr == expr).unwrap_or(hidden.len());
    if context.columns.len() + column >= limits::COLUMNS {
        let message = format!(
            "the inputs, and the distinct values that cells compare them with, are more than {}",
            limits::COLUMNS
        );
        return Err(Diagnostic::new(
            Code::Limit,
            node.span,
            message,
            "compute a ratio or a difference in a column, and test that against constants",
        ));
    }
    if column == hidden.len() {
        let ty = expr.ty.clone();
        let formula = columns::formula(&name, &cell.text, node.span, expr, &Domain::of_type(&ty, &name), context)?;
        hidden.push(Column { is_hidden: true, ..Column::new(name, ty, formula) });
    }
    hidden[column].cells.push(cell);
    Ok((column, hidden[column].cells.len() as u32 - 1))
}

/// The parts of a cell that are outside its strings.
fn unquoted(text: &str) -> String {
    text.replace("\\\\", "").replace("\\\"", "").split('"').step_by(2).collect()
}

fn has_subject(text: &str) -> bool {
    text.contains('?') && unquoted(text).split('`').step_by(2).any(|part| part.contains('?'))
}

/// Whether an unknown name in the cell is plainly meant as a fact, and not as a word such as `N/A`.
fn names_new_facts(text: &str, tests: &[Test<Ast>], ty: &Type) -> bool {
    let is_explicit =
        |test: &Test<Ast>| !matches!(test, Test::Compare(Comparison::Equal, _)) || text.trim_start().starts_with('=');
    has_subject(text) || (!matches!(ty, Type::String | Type::Boolean) && tests.iter().all(is_explicit))
}

/// What a cell compares with, each with the type that it must have, and whether it may name new facts.
pub(super) fn operands(text: &str, input: &Declared<'_>) -> Vec<(Ast, Type, bool)> {
    let ty = input.domain().map_or(Type::Other, Domain::ty);
    let may_read = text.contains(|c: char| c.is_alphabetic() || c == '?')
        && unquoted(text).contains(|c: char| c.is_alphabetic() || c == '?');
    let Some(Ok((_, tests))) = may_read.then(|| parse::unary_tests(text, &|_| None, Some(&input.name))) else {
        return Vec::new();
    };
    let is_plain = names_new_facts(text, &tests, &ty);
    let operand = |(comparison, end): (Comparison, &Ast)| {
        let is_condition = comparison == Comparison::Equal && has_subject(&text[end.at.clone()]);
        (end.clone(), if is_condition { Type::Boolean } else { ty.clone() }, is_plain)
    };
    tests
        .iter()
        .flat_map(Test::ends)
        .filter(|(_, end)| !end.paths().is_empty() || !end.calls().is_empty())
        .map(operand)
        .collect()
}
