//! The names that an invariant can use.

use std::sync::Arc;

use super::Term;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::domain::Set;
use crate::feel::check::{Ambiguity, Named};
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::path::Path;
use crate::feel::syntax::{Ast, Syntax};
use crate::policy::Policy;
use crate::shape::{Field, Form, Object, Scalar, Shape};
use crate::table::{Column, Output, Table, Then};
use crate::temporal::Clock;
use crate::text;
use crate::value::Value;

/// The field that holds a table's outputs, beside its facts. No file can spell this name.
pub const OUTPUTS: &str = "\0outputs";

pub struct Names<'a> {
    pub(super) scope: Arc<Object>,
    /// What a FEEL condition can read: these facts, and the columns and outputs that are `named`.
    pub(super) facts: Arc<Object>,
    /// In a table, one for each column and then one for each output of its `verdict`.
    pub(super) named: Vec<Named<'a>>,
    pub(super) verdict: &'a [Output],
    pub(super) ambiguous: Vec<Ambiguity>,
    pub(super) present: &'a [Op],
    outputs: Vec<Term>,
    columns: Vec<Term>,
    /// The facts that columns hold to a clock.
    clocks: Vec<(Path, Clock)>,
}

impl Table {
    /// The facts, and then the outputs of the verdict.
    pub fn scope(&self) -> Object {
        let outputs = Arc::new(Object::of_outputs(self.verdict.iter().map(Output::field).collect()));
        let outputs = Field::new(OUTPUTS, Shape::new(Form::Object(outputs)));
        Object::new("input", self.facts.fields.iter().cloned().chain([outputs]).collect())
    }

    /// An expression with each column that it reads spelt out.
    pub fn without_columns(&self, expr: &Expr) -> Expr {
        expr.replaced(&mut |part| match part.op {
            Op::Column(column) => Some(self.columns[column].formula.expr.clone()),
            _ => None,
        })
    }
}

impl<'a> Names<'a> {
    /// `places` says where facts are declared, and `present` which of them the node's `only_if` shows to be there.
    pub fn of_table(table: &'a Table, places: &[(&str, Span)], present: &'a [Op]) -> Self {
        let scope = Arc::new(table.scope());
        let output = |output: &Output| Some(path_term(&output.name, Expr::at(&scope, [OUTPUTS, &output.name])?));
        let column = |(place, column): (usize, &Column)| {
            column_term(&column.name, column, Expr { op: Op::Column(place), ..column.formula.expr.clone() })
        };
        Self {
            facts: table.facts.clone(),
            named: named_in(table),
            verdict: &table.verdict,
            ambiguous: ambiguous_in(table, places),
            present,
            outputs: table.verdict.iter().filter_map(output).collect(),
            columns: table
                .columns
                .iter()
                .enumerate()
                .filter(|(_, column)| has_own_name(table, column))
                .map(column)
                .collect(),
            clocks: table.columns.iter().filter_map(|column| held(&column.formula.expr, column)).collect(),
            scope,
        }
    }

    pub fn of_workflow(workflow: &'a Policy) -> Self {
        let (scope, mut outputs, mut columns) = (Arc::new(workflow.scope()), Vec::new(), Vec::new());
        let (mut clocks, mut named) = (Vec::new(), Vec::new());
        for (_, node, decision) in workflow.decisions() {
            let name = |own: &str| format!("{}.{own}", node.id);
            let output = |own| Some(path_term(&name(own), Expr::at(&scope, [node.id.as_str(), own])?));
            outputs.extend(decision.outputs.names().filter_map(output));
            // A `for_each` node has its columns once for each item.
            for column in decision
                .table
                .columns
                .iter()
                .filter(|column| has_own_name(&decision.table, column) && decision.for_each.is_none())
            {
                let expr = column.formula.expr.rebased(&scope, &|fact| Some(workflow.name_of(decision.source(fact)?)));
                clocks.extend(held(&expr, column));
                let expr = match Expr::at(&scope, [node.id.as_str()]).filter(|_| decision.only_if.is_some()) {
                    Some(verdict) => unless_skipped(verdict, expr),
                    None => expr,
                };
                // `NODE.NAME` is the output, if there is one of that name.
                if decision.outputs.position(&column.name).is_none() {
                    let name = name(&column.name).into();
                    named.push(Named { name, expr: expr.clone(), set: &column.formula.set, step: None });
                }
                columns.push(column_term(&name(&column.name), column, expr));
            }
        }
        Self {
            facts: scope.clone(),
            scope,
            named,
            verdict: &[],
            ambiguous: Vec::new(),
            present: &[],
            outputs,
            columns,
            clocks,
        }
    }

    /// Where a column and an output share a name, a result means the output.
    pub(super) fn find(&self, name: &str, span: Span, is_result: bool) -> Result<Term, Diagnostic> {
        let (first, second) = if is_result { (&self.outputs, &self.columns) } else { (&self.columns, &self.outputs) };
        let named = first.iter().chain(second).find(|term| term.name == name).cloned();
        let term = named.map_or_else(|| self.path(name, span), Ok)?;
        if !term.expr.ty.is_scalar() {
            let message = format!("`{name}` is {}, and an invariant tests single values", term.expr.ty);
            let help = "write a FEEL condition in place of the cells, as in `expect: count(reasons) > 0`";
            return Err(Diagnostic::new(Code::TypeMismatch, span, message, help));
        }
        Ok(Term { span, ..term })
    }

    /// A path to a list of numbers, such as a field of a list's items. Neither it nor they may be null.
    pub(super) fn numbers(&self, name: &str, span: Span) -> Option<Term> {
        let is_named =
            self.outputs.iter().chain(&self.columns).any(|term| term.name == name && term.expr.as_path().is_none());
        let term = self.path(name, span).ok().filter(|term| !is_named && !term.expr.nullable)?;
        (term.expr.ty.item() == Some(&Type::Number)).then_some(Term { span, ..term })
    }

    fn path(&self, name: &str, span: Span) -> Result<Term, Diagnostic> {
        let path = match Ast::from_name(name).syntax {
            Syntax::Path(names) if names[0].text != OUTPUTS => Path::resolve(&self.scope, &names).ok(),
            _ => None,
        };
        let term = |path: Path| {
            // A column that is just this fact may hold it to a clock.
            let held = self.clocks.iter().find(|(fact, _)| *fact == path).map(|(_, clock)| *clock);
            let term = path_term(name, Expr::of_path(path));
            Term { clock: term.clock.or(held), ..term }
        };
        path.map(term).ok_or_else(|| {
            let mut known: Vec<String> =
                self.outputs.iter().chain(&self.columns).map(|term| term.name.clone()).collect();
            add_paths(&self.scope, "", &mut known);
            let message = format!("there is no fact, column or output `{name}`");
            Diagnostic::new(Code::UnknownName, span, message, text::suggest(name, known.iter().map(String::as_str)))
        })
    }
}

/// A step that is an output too goes by the output, since that is what a person may change.
fn has_own_name(table: &Table, column: &Column) -> bool {
    let is_output = !table.hit_policy.is_collecting() && table.verdict.iter().any(|output| output.name == column.name);
    !(column.is_hidden || column.is_step && is_output)
}

/// A node that is skipped has no columns.
fn unless_skipped(verdict: Expr, column: Expr) -> Expr {
    let is_skipped = Expr::new(Type::Boolean, Op::IsNull(verdict.into()));
    let (ty, null) = (column.ty.clone(), Expr::literal(Value::Null));
    Expr { ty, nullable: true, op: Op::If(is_skipped.into(), null.into(), column.into()) }
}

/// An output that is just a column takes its name, since that is what a person may change.
fn named_in(table: &Table) -> Vec<Named<'_>> {
    let mut named = Vec::new();
    for (place, column) in table.columns.iter().enumerate() {
        let is_named = !column.is_hidden && table.verdict.iter().all(|output| output.name != column.name);
        let own = column.named(place, true);
        named.push(if is_named { own } else { Named { name: "".into(), ..own } });
    }
    for Output { name, shape, .. } in &table.verdict {
        let expr = Expr::of(&Type::of_shape(shape).or_null(shape.may_be_null()), Op::Column(named.len()));
        let set = shape.as_scalar().map_or(&Set::Open, |(_, set)| set);
        named.push(Named { name: name.into(), expr, set, step: None });
    }
    named
}

fn ambiguous_in(table: &Table, places: &[(&str, Span)]) -> Vec<Ambiguity> {
    let fact = |name: &str| {
        let fact = Expr::at(&table.facts, [name]).filter(|fact| fact.ty.is_scalar())?;
        let span = places.iter().find(|(own, _)| *own == name).map_or(table.id_span, |(_, span)| *span);
        Some((("a fact", span), fact))
    };
    let mut ambiguous = Vec::new();
    for column in table.columns.iter().filter(|column| !column.is_hidden) {
        if let Some((fact, _)) = fact(&column.name).filter(|(_, fact)| fact.op != column.formula.expr.op) {
            ambiguous.push(Ambiguity { name: column.name.clone(), meanings: [("a column", column.span), fact] });
        }
    }
    for (place, output) in table.outputs.iter().enumerate() {
        let column = table.columns.iter().find(|column| column.name == output.name);
        let column = column.map(|column| (("a column", column.span), column.formula.expr.clone()));
        let Some((other, value)) = column.or_else(|| fact(&output.name)) else { continue };
        let is_same = |then: &Then| then.formula().is_some_and(|own| table.without_columns(&own.expr).op == value.op);
        if !table.results().all(|row| is_same(&row[place])) {
            ambiguous.push(Ambiguity { name: output.name.clone(), meanings: [("an output", output.span), other] });
        }
    }
    ambiguous
}

/// Schemas that share their parts can have very many paths, and a suggestion needs only some.
const MOST_SUGGESTED: usize = 2_000;

fn add_paths(object: &Object, prefix: &str, known: &mut Vec<String>) {
    for field in object.fields.iter().filter(|field| field.name != OUTPUTS) {
        let path = format!("{prefix}{}", field.name);
        match field.shape.inner() {
            _ if known.len() >= MOST_SUGGESTED => return,
            Form::Object(inner) => add_paths(inner, &format!("{path}."), known),
            _ if known.contains(&path) => {}
            _ => known.push(path),
        }
    }
}

fn held(expr: &Expr, column: &Column) -> Option<(Path, Clock)> {
    Some((expr.as_path()?.clone(), column.formula.set.clock()?))
}

fn path_term(name: &str, expr: Expr) -> Term {
    let words = match expr.as_path().and_then(|path| path.leaf().shape.as_scalar()) {
        Some((closed @ Scalar::Enum(_), _)) => closed.full_set().members(),
        _ => None,
    };
    let clock = expr.as_path().and_then(Path::set).and_then(Set::clock);
    Term { name: name.to_owned(), span: Span::default(), expr, words, clock, computed: None }
}

fn column_term(name: &str, column: &Column, expr: Expr) -> Term {
    let is_closed = column.ty == Type::String && !column.formula.expr.is_open_string();
    let words: Option<Vec<Value>> = match &column.formula.set {
        Set::Listed(words) if is_closed => Some(words.to_vec()),
        _ => None,
    };
    let words = path_term(name, column.formula.expr.clone()).words.or(words);
    let words = column.values.clone().filter(|_| words.is_some()).or(words);
    Term { words, clock: column.formula.set.clock(), ..path_term(name, expr) }
}
