//! A DMN model as it is written, with its FEEL parsed.

use std::collections::BTreeSet;

use spine_core::table::HitPolicy;

use super::engine::Engine;
use super::feel::Expr;
use super::types::Type;
use super::xml::Place;

#[derive(Default)]
pub struct Model {
    pub name: String,
    pub engine: Engine,
    pub inputs: Vec<Input>,
    /// Whether its inputs have variables. If not, any unknown name is a fact.
    pub declares_inputs: bool,
    /// Whether it is from Camunda's modeller, where a `typeRef` is often left at its default.
    pub is_loosely_typed: bool,
    /// Each comes after those that it requires.
    pub decisions: Vec<Decision>,
    /// Knowledge models by name. Each is an `Op::Function`.
    pub functions: Vec<(String, Expr)>,
    pub services: Vec<(String, Place)>,
    /// The field names of every structure.
    pub fields: BTreeSet<String>,
    /// Literals that are written with capitals, such as `True`.
    pub recased: BTreeSet<String>,
}

pub struct Input {
    pub name: String,
    pub ty: Type,
    pub place: Place,
}

pub struct Decision {
    pub name: String,
    pub ty: Type,
    /// The element's own name, which may not be its variable's.
    pub label: String,
    pub description: Option<String>,
    /// The names by which others may read it, with its own first.
    pub aliases: Vec<Alias>,
    pub requires: BTreeSet<usize>,
    /// The decisions that it requires, directly or through others.
    pub depends_on: BTreeSet<usize>,
    /// `None` if a person or another system makes it.
    pub logic: Option<Expr>,
    pub place: Place,
}

/// A name by which a decision is read.
#[derive(Clone)]
pub struct Alias {
    pub name: String,
    pub naming: Naming,
}

/// Which part of a decision an alias is taken from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Variable,
    Label,
    Id,
    OnlyOutput,
    /// One of several.
    Output,
}

impl Naming {
    /// Whether it names what the decision gives, as Camunda 7 does, and not the decision itself.
    pub fn is_result(self) -> bool {
        matches!(self, Self::Variable | Self::OnlyOutput | Self::Output)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub policy: HitPolicy,
    pub inputs: Vec<Column>,
    pub outputs: Vec<Output>,
    pub rules: Vec<Rule>,
    /// One for each output.
    pub default: Option<Vec<Expr>>,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub value: Expr,
    pub ty: Type,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub name: String,
    pub ty: Type,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// Each is an `Op::Cell`, or `None` to accept anything.
    pub cells: Vec<Option<Expr>>,
    pub then: Vec<Expr>,
    pub annotation: Option<String>,
    pub place: Place,
}

impl Table {
    /// The name of an output that the model leaves unnamed.
    pub const VALUE: &str = "value";

    /// What each rule gives for one output, and then the default.
    pub fn results(&self, output: usize) -> impl Iterator<Item = &Expr> {
        self.rules.iter().map(|rule| &rule.then).chain(&self.default).map(move |then| &then[output])
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &Expr> {
        self.rules.iter().filter_map(move |rule| rule.cells[column].as_ref())
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let rules = self.rules.iter_mut().flat_map(|rule| rule.cells.iter_mut().flatten().chain(&mut rule.then));
        self.inputs.iter_mut().map(|input| &mut input.value).chain(rules).chain(self.default.iter_mut().flatten())
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let rules = self.rules.iter().flat_map(|rule| rule.cells.iter().flatten().chain(&rule.then));
        self.inputs.iter().map(|input| &input.value).chain(rules).chain(self.default.iter().flatten())
    }
}
