//! A DMN model as it is written, with its FEEL parsed.

use std::collections::{BTreeMap, BTreeSet};

use spine_core::table::HitPolicy;

use super::engine::Engine;
use super::feel::{Expr, Op};
use super::types::Type;
use super::xml::Place;
use crate::Error;

#[derive(Default)]
pub struct Model {
    pub name: String,
    pub place: Place,
    pub engine: Engine,
    pub inputs: Vec<Input>,
    /// Whether its inputs have variables. If not, any unknown name is a fact.
    pub declares_inputs: bool,
    /// Whether it is from Camunda's modeller, where a `typeRef` is often left at its default.
    pub is_loosely_typed: bool,
    /// Each comes after those that it requires.
    pub decisions: Vec<Decision>,
    /// Knowledge models.
    pub functions: Vec<Function>,
    pub services: Vec<Service>,
    /// One for each file. The model's own is last.
    pub modules: Vec<Module>,
    /// Its item definitions, if it has no decisions.
    pub types: Vec<(String, Type)>,
    /// The field names of every structure.
    pub fields: BTreeSet<String>,
    /// Literals that are written with capitals, such as `True`.
    pub recased: BTreeSet<String>,
    pub notes: Vec<String>,
}

pub struct Module {
    pub namespace: String,
    /// By the names that its expressions have for them.
    pub members: BTreeMap<String, Member>,
}

#[derive(Clone, Copy)]
pub enum Member {
    Input(usize),
    Decision(usize),
    Invocable(Invocable),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Invocable {
    Function(usize),
    Service(usize),
}

pub struct Input {
    /// As a fact.
    pub name: String,
    /// In its own file.
    pub variable: String,
    pub module: usize,
    pub ty: Type,
    pub place: Place,
}

pub struct Function {
    pub name: String,
    pub module: usize,
    pub description: Option<String>,
    /// An `Op::Function`, or why it cannot be read.
    pub logic: Expr,
    pub result: Type,
    pub place: Place,
}

pub struct Service {
    pub name: String,
    pub module: usize,
    pub inputs: Vec<usize>,
    /// The decisions whose values its caller gives.
    pub given: Vec<usize>,
    pub outputs: Vec<usize>,
    pub result: Type,
    /// Why it cannot be called.
    pub fault: Option<Error>,
    pub place: Place,
}

impl Model {
    /// The file that the command was given.
    pub fn own_module(&self) -> usize {
        self.modules.len() - 1
    }

    pub fn invocables(&self) -> impl Iterator<Item = Invocable> {
        (0..self.functions.len()).map(Invocable::Function).chain((0..self.services.len()).map(Invocable::Service))
    }

    pub fn name_of(&self, invocable: Invocable) -> &str {
        match invocable {
            Invocable::Function(function) => &self.functions[function].name,
            Invocable::Service(service) => &self.services[service].name,
        }
    }

    pub fn place_of(&self, invocable: Invocable) -> &Place {
        match invocable {
            Invocable::Function(function) => &self.functions[function].place,
            Invocable::Service(service) => &self.services[service].place,
        }
    }

    /// A service takes its inputs, and then the decisions that it is given.
    pub fn parameters(&self, invocable: Invocable) -> Result<Vec<(String, Type)>, Error> {
        match invocable {
            Invocable::Function(function) => match &self.functions[function].logic.bare().op {
                Op::Refused(fault) => Err(fault.clone()),
                _ => Ok(self.functions[function].logic.parameters().to_vec()),
            },
            Invocable::Service(service) => {
                let Service { inputs, given, fault, .. } = &self.services[service];
                let inputs = inputs.iter().map(|&input| (&self.inputs[input].variable, &self.inputs[input].ty));
                let given = given.iter().map(|&given| (&self.decisions[given].variable, &self.decisions[given].ty));
                let parameters = inputs.chain(given).map(|(name, ty)| (name.clone(), ty.clone())).collect();
                fault.clone().map_or(Ok(parameters), Err)
            }
        }
    }

    /// The fact by which a test gives an argument.
    pub fn argument_name(&self, invocable: Invocable, parameter: &str) -> String {
        format!("{parameter} of {}", self.name_of(invocable)).replace('.', " ")
    }

    /// The decisions that a service makes, in order.
    pub fn decisions_in(&self, service: &Service) -> BTreeSet<usize> {
        let (mut made, mut next) = (BTreeSet::new(), service.outputs.clone());
        while let Some(decision) = next.pop() {
            if !service.given.contains(&decision) && made.insert(decision) {
                next.extend(&self.decisions[decision].requires);
            }
        }
        made
    }
}

pub struct Decision {
    /// As a fact, and in tests.
    pub name: String,
    /// In its own file.
    pub variable: String,
    pub module: usize,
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
