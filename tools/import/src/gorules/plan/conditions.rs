//! The inputs of a table.
//!
//! Spine computes every column before it tries a rule, and stops if one fails. ZEN passes over a rule whose cell
//! fails. So each column and cell here is guarded against null, and what else can fail is noted.

use spine_core::{limits, text};

use super::decision::Rule;
use super::{Cell, Named, Planner, Table};
use crate::gorules::graph::Column;
use crate::gorules::names::Names;
use crate::gorules::notes::Place;
use crate::gorules::syntax::{self, Ast, Operator, SyntaxError};
use crate::gorules::term::{Op, Printer, Term};
use crate::gorules::translate::{Failure, Fault, Remark, Scope, Translated, Translator};

pub struct Builder {
    pub table: Table,
    pub scope: Scope,
    pub names: Names,
}

/// What a column tests.
struct Subject {
    /// Null where ZEN fails to compute it.
    term: Term,
    /// Where ZEN computes it.
    needs: Term,
    /// Whether it is null only where ZEN fails.
    fails_if_null: bool,
}

impl Builder {
    pub fn new(scope: Scope, names: Names, rules: usize) -> Self {
        Self { table: Table { rules: vec![Rule::default(); rules], ..Table::default() }, scope, names }
    }

    /// The cell goes in a column of this value that the rule does not yet test.
    fn put(&mut self, rule: usize, column: &Term, cell: Cell, label: &str, place: &Place) {
        let is_general = cell.tests.is_none();
        match cell.condition.as_boolean() {
            Some(true) => return,
            Some(false) => {
                return self.put_in(rule, &cell.condition.clone(), Cell::is_true(cell.condition), "never", place);
            }
            None if is_general && !(column.ty.kind.is_scalar() && cell.condition.has(&|part| part == column)) => {}
            None => return self.put_in(rule, column, cell, label, place),
        }
        self.put_in(rule, &cell.condition.clone(), Cell::is_true(cell.condition), label, place);
    }

    fn put_in(&mut self, rule: usize, column: &Term, cell: Cell, label: &str, place: &Place) {
        let Table { inputs, rules, .. } = &mut self.table;
        let is_free =
            |input: &usize| inputs[*input].term == *column && rules[rule].cells.iter().all(|(own, _)| own != input);
        let input = (0..inputs.len()).find(is_free).unwrap_or(inputs.len());
        // One more than the compiler allows is enough for it to refuse the table.
        if input > limits::COLUMNS {
            return;
        }
        if input == inputs.len() {
            let name = match column.op() {
                Op::Fact(name) if is_a_word(name) && inputs.iter().all(|input| input.term != *column) => {
                    self.names.reserve(name);
                    name.clone()
                }
                Op::Field(name) | Op::Output { name, .. } => self.names.take_for_path(name, "input"),
                _ => self.names.take_for_path(label, "input"),
            };
            inputs.push(Named { name, term: column.clone(), place: place.clone() });
        }
        rules[rule].cells.push((input, cell));
    }

    /// The rule matches only where this holds.
    pub fn require(&mut self, rule: usize, needs: &Term, label: &str, place: &Place) {
        let tested = |conjunct: &Term| conjunct.as_tested_for_presence().filter(|value| value.is_path()).cloned();
        let Some(values) = needs.conjuncts().iter().map(tested).collect::<Option<Vec<_>>>() else {
            return self.put(rule, needs, Cell::is_true(needs.clone()), &format!("has_{label}"), place);
        };
        for value in values {
            let Table { inputs, rules, .. } = &self.table;
            if !rules[rule].cells.iter().any(|(input, cell)| inputs[*input].term == value && cell.rejects_null()) {
                self.put(rule, &value, Cell::of(&value, Term::boolean(true), false), &format!("has_{label}"), place);
            }
        }
    }
}

impl Planner<'_> {
    pub(super) fn add_column(&mut self, builder: &mut Builder, column: &Column, place: &Place) {
        let subject = match column.field.as_deref() {
            _ if column.cells.is_empty() => return,
            None | Some("$") => None,
            Some(field) => Some(self.subject(&builder.scope, place, syntax::expression(field))),
        };
        let label = column.field.as_deref().filter(|field| field.split('.').all(is_a_word)).unwrap_or(&column.name);
        for (rule, text) in &column.cells {
            match &subject {
                Some(subject) => self.add_test(builder, *rule, subject, syntax::cell(text), label, place),
                None if column.field.is_some() => self.add_condition(builder, *rule, syntax::cell(text), label, place),
                None => self.add_condition(builder, *rule, syntax::expression(text), label, place),
            }
        }
    }

    /// A whole condition is split into tests of the values that it compares, where those cannot stop the run.
    pub(super) fn add_condition(
        &mut self,
        builder: &mut Builder,
        rule: usize,
        parsed: Result<Ast, SyntaxError>,
        label: &str,
        place: &Place,
    ) {
        let ast = parsed.as_ref().ok().cloned();
        let (condition, is_plain) = self.holds(&builder.scope, &place.rule(rule), parsed);
        let Some(ast) = ast.filter(|_| is_plain && condition.as_boolean().is_none()) else {
            return builder.put(rule, &condition, Cell::is_true(condition.clone()), label, place);
        };
        for (value, test) in split(ast) {
            if let Some(value) = value {
                let subject = self.subject(&builder.scope, &place.rule(rule), Ok(value));
                self.add_test(builder, rule, &subject, Ok(test), label, place);
            } else {
                let (condition, _) = self.holds(&builder.scope, &place.rule(rule), Ok(test));
                builder.put(rule, &condition, Cell::is_true(condition.clone()), label, place);
            }
        }
    }

    fn subject(&mut self, scope: &Scope, place: &Place, field: Result<Ast, SyntaxError>) -> Subject {
        let (guarded, _) = self.leniently(scope, place, |translator| translator.guarded(&field?));
        let (value, needs) = guarded.unwrap_or((Term::null(), Term::boolean(false)));
        Subject { fails_if_null: !value.ty.nullable, term: Term::choose(needs.clone(), value, Term::null()), needs }
    }

    fn add_test(
        &mut self,
        builder: &mut Builder,
        rule: usize,
        subject: &Subject,
        parsed: Result<Ast, SyntaxError>,
        label: &str,
        place: &Place,
    ) {
        let column = &subject.term;
        let scope = Scope { subject: Some(column.clone()), ..builder.scope.clone() };
        let ast = parsed.as_ref().ok().cloned();
        let (if_present, _) = self.leniently(&scope, &place.rule(rule), |translator| {
            translator.present.push(column.clone());
            translator.holds(&parsed?)
        });
        let accepts_null = match &ast {
            Some(ast) if !subject.fails_if_null => {
                let mut translator = self.translator(&scope, Failure::IsPassedOver);
                translator.absent = Some(column.clone());
                match translator.holds(ast) {
                    Ok(condition) => condition.as_boolean(),
                    Err(Fault::Fails(_)) => Some(false),
                    Err(Fault::Refused(_)) => None,
                }
            }
            _ => Some(false),
        };
        let cell = match (accepts_null, ast) {
            (None, Some(ast)) => {
                let condition = self.translator(&scope, Failure::IsPassedOver).holds(&ast);
                Cell::general(condition.unwrap_or(Term::boolean(false)))
            }
            _ => Cell::of(column, if_present.unwrap_or(Term::boolean(false)), accepts_null == Some(true)),
        };
        let rejects_failure = subject.fails_if_null || accepts_null == Some(false);
        builder.put(rule, column, cell, label, place);
        if !rejects_failure {
            builder.require(rule, &subject.needs, label, place);
        }
    }

    /// Where the condition is true in ZEN, and whether there is nothing to remark on it.
    pub(super) fn holds(&mut self, scope: &Scope, place: &Place, parsed: Result<Ast, SyntaxError>) -> (Term, bool) {
        let (condition, is_plain) = self.leniently(scope, place, |translator| translator.holds(&parsed?));
        (condition.unwrap_or(Term::boolean(false)), is_plain)
    }

    /// The value of an output's cell. ZEN passes over the rule where it fails, so the rule tests for that.
    pub(super) fn result(
        &mut self,
        builder: &mut Builder,
        rule: usize,
        scope: &Scope,
        text: &str,
        label: &str,
        place: &Place,
    ) -> Term {
        let (guarded, _) =
            self.leniently(scope, &place.rule(rule), |translator| translator.guarded(&syntax::expression(text)?));
        let (value, needs) = guarded.unwrap_or((Term::null(), Term::boolean(false)));
        if needs.as_boolean().is_none() {
            let condition = Printer::default().print(&needs);
            let message =
                format!("ZEN passes over the rule unless `{}`, so the rule now tests for that", text::clip(&condition));
            self.plan.notes.add(&place.rule(rule), message);
        }
        builder.require(rule, &needs, label, place);
        value
    }

    /// `None` if ZEN always fails on it, or it is refused. Also gives whether there is nothing to remark on it.
    fn leniently<T>(
        &mut self,
        scope: &Scope,
        place: &Place,
        translate: impl FnOnce(&mut Translator<'_>) -> Translated<T>,
    ) -> (Option<T>, bool) {
        let mut translator = self.translator(scope, Failure::IsPassedOver);
        let translated = translate(&mut translator);
        let remarks = translator.remarks;
        let is_plain = remarks.is_empty();
        for remark in remarks {
            let message = match remark {
                Remark::Stops(condition) => format!("where {condition}, ZEN passes over the rule and Spine stops"),
                Remark::Differs(how) => how,
            };
            self.plan.notes.add(place, message);
        }
        match &translated {
            Ok(_) => {}
            Err(Fault::Fails(why)) => {
                self.plan.notes.add(place, format!("ZEN fails here and passes over the rule, as Spine will: {why}"))
            }
            Err(Fault::Refused(why)) => self.refuse(place, why),
        }
        (translated.ok(), is_plain)
    }
}

/// The parts that `and` joins. Each is a value and a test of it as `$`, or else a condition as it stands.
fn split(ast: Ast) -> Vec<(Option<Ast>, Ast)> {
    let mut split: Vec<(Option<Ast>, Ast)> = Vec::new();
    for part in if let Ast::All(parts) = ast { parts } else { vec![ast] } {
        match (as_test(&part), split.last_mut()) {
            (Some((value, test)), Some((Some(earlier), tests @ Ast::Binary(..)))) if value == earlier => {
                *tests = Ast::All(vec![tests.clone(), test]);
            }
            (Some((value, test)), _) => split.push((Some(value.clone()), test)),
            (None, _) => split.push((None, part.clone())),
        }
    }
    split
}

fn as_test(ast: &Ast) -> Option<(&Ast, Ast)> {
    let is = |truth| Ast::binary(Operator::Equal, Ast::subject(), Ast::Boolean(truth));
    match ast {
        Ast::Binary(operator, value, other) if operator.is_comparison() && other.is_literal() => {
            Some((value, Ast::binary(*operator, Ast::subject(), Ast::clone(other))))
        }
        Ast::Name(_) | Ast::Member(..) => Some((ast, is(true))),
        Ast::Not(inner) if matches!(**inner, Ast::Name(_) | Ast::Member(..)) => Some((inner, is(false))),
        Ast::Any(parts) => {
            let (values, tests): (Vec<_>, Vec<_>) =
                parts.iter().map(as_test).collect::<Option<Vec<_>>>()?.into_iter().unzip();
            // A null is no boolean, so ZEN fails at `x or ...` where it would go on past `x == true or ...`.
            let are_comparisons = parts.iter().all(|part| matches!(part, Ast::Binary(..)));
            (are_comparisons && values.iter().all(|value| *value == values[0])).then(|| (values[0], Ast::Any(tests)))
        }
        _ => None,
    }
}

fn is_a_word(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}
