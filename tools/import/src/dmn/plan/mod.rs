//! From a model to a flat graph of tables, with every name resolved and every call a library's or inlined.
//!
//! Every node of a workflow runs. So a table becomes a node only where DMN is sure to evaluate it,
//! and elsewhere (under an `if`, in a loop) it becomes an expression.

mod builtins;
mod calls;
mod coerce;
mod contexts;
mod expressions;
mod facts;
mod filter;
mod inline_table;
mod library;
mod lists;
mod no_hits;
mod nulls;
mod operators;
mod patterns;
mod scope;
mod services;
mod table;
mod times;
mod unary_tests;
mod unread;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

use spine_core::table::HitPolicy;

use super::feel::{Expr, Op, Var};
use super::model::{Decision, Invocable, Model, Output, Rule, Table};
use super::types::Type;
use super::xml::Place;
use crate::Error;
use calls::Closure;
pub use library::{Definition, Parameter};
use scope::{Local, Scope};

/// Facts learn their types from their uses, a step further in each round.
const MOST_ROUNDS: usize = 8;

type Planned<T = Value> = Result<T, Error>;

#[derive(Clone, Default)]
pub struct Plan {
    pub facts: Vec<Fact>,
    /// Each comes after those that it reads.
    pub nodes: Vec<Node>,
    /// How many of the first nodes are the workflow. The rest are for tests.
    pub in_workflow: usize,
    /// Each comes after those that it calls.
    pub functions: Vec<Definition>,
    /// The node that answers each question, where one does.
    pub answers: BTreeMap<Question, usize>,
    /// The nodes that give 0 or an empty list for no match, where null would change another's result.
    /// Each has its decision.
    pub null_matters: BTreeMap<usize, usize>,
    pub notes: Vec<String>,
}

/// What a test can ask for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    Decision(usize),
    /// A call with facts for its arguments, and perhaps one of a service's several outputs.
    Call(Invocable, Option<String>),
}

#[derive(Clone)]
pub struct Fact {
    pub name: String,
    pub ty: Type,
    /// What the model says of it.
    pub declared: Type,
    pub place: Place,
}

#[derive(Clone)]
pub struct Node {
    pub title: String,
    pub description: Option<String>,
    pub table: Table,
}

/// What is known besides the model.
#[derive(Default)]
pub struct Hints {
    /// Whether no match is to give null.
    pub keeps_null: bool,
    /// The decisions from which a test, or another decision, expects null.
    pub null_decisions: BTreeSet<usize>,
    /// The types of the values that tests give to facts.
    pub examples: Vec<(String, Type)>,
    pub questions: BTreeSet<Question>,
    /// What a library cannot hold, each with the compiler's reason.
    pub inlined: BTreeMap<Invocable, String>,
}

/// A planned expression, with as much of its type as is known.
#[derive(Clone)]
struct Value {
    expr: Expr,
    ty: Type,
}

impl Value {
    fn null() -> Self {
        Self { expr: Expr::null(), ty: Type::null() }
    }
}

struct Planner<'m> {
    model: &'m Model,
    hints: &'m Hints,
    plan: Plan,
    /// Those that have been planned, so that the next is the current one.
    decisions: Vec<Value>,
    locals: Vec<Local>,
    closures: Vec<Closure<'m>>,
    with_tables: BTreeSet<Invocable>,
    called: BTreeSet<Invocable>,
    nodes_with_nulls: BTreeSet<usize>,
    /// The nodes that give 0 or an empty list in place of null, each with its decision.
    never_null: BTreeMap<usize, usize>,
    /// The lists of the enclosing filters.
    filtered: Vec<Expr>,
    /// What is being planned, which is a decision or a call for tests.
    label: String,
    /// The innermost knowledge model or context entry, which names the nodes made in it.
    title: String,
    place: Place,
    /// Whether the expression is evaluated whenever its decision is.
    is_certain: bool,
    /// Whether a fact of unknown type takes the likeliest one.
    is_guessing: bool,
    has_learnt: bool,
    depth: usize,
    inlines_all: bool,
    /// The addresses of the bodies that are being planned.
    calls: Vec<usize>,
    inlined: usize,
}

pub fn plan(model: &Model, hints: &Hints) -> Result<Plan, Vec<Error>> {
    let mut planner = Planner {
        model,
        hints,
        plan: Plan::default(),
        decisions: Vec::new(),
        locals: Vec::new(),
        closures: Vec::new(),
        with_tables: library::with_tables(model),
        called: BTreeSet::new(),
        nodes_with_nulls: BTreeSet::new(),
        label: String::new(),
        inlines_all: false,
        never_null: BTreeMap::new(),
        filtered: Vec::new(),
        title: String::new(),
        place: Place::default(),
        is_certain: true,
        is_guessing: false,
        has_learnt: false,
        depth: 0,
        calls: Vec::new(),
        inlined: 0,
    };
    for input in &model.inputs {
        planner.fact(&input.name, &input.ty, &input.place);
    }
    for is_guessing in [false, true] {
        planner.is_guessing = is_guessing;
        for _ in 0..MOST_ROUNDS {
            planner.round()?;
            if !planner.has_learnt {
                break;
            }
        }
    }
    planner.define_uncalled();
    Ok(planner.plan)
}

impl<'m> Planner<'m> {
    fn round(&mut self) -> Result<(), Vec<Error>> {
        self.plan = Plan { facts: std::mem::take(&mut self.plan.facts), ..Plan::default() };
        (self.decisions, self.locals, self.has_learnt, self.inlined) = (Vec::new(), Vec::new(), false, 0);
        self.never_null.clear();
        self.closures.clear();
        self.called.clear();
        self.nodes_with_nulls.clear();
        let model = self.model;
        let own = || model.decisions.iter().filter(|decision| decision.module == model.own_module());
        let needed: BTreeSet<usize> = own().flat_map(|decision| decision.depends_on.iter().copied()).collect();
        for (index, decision) in model.decisions.iter().enumerate() {
            (self.label, self.title, self.place) = (decision.label.clone(), String::new(), decision.place.clone());
            let is_asked = self.hints.questions.iter().any(|question| {
                matches!(question, Question::Decision(asked) if *asked == index || model.decisions[*asked].depends_on.contains(&index))
            });
            let is_needed = decision.module == model.own_module() || needed.contains(&index) || is_asked;
            let value = if is_needed { self.decision(decision)? } else { Value::null() };
            self.decisions.push(value);
        }
        self.plan.in_workflow = self.plan.nodes.len();
        for question in &self.hints.questions {
            if let Question::Call(invocable, output) = question {
                let node = self.tested(*invocable, output.as_deref())?;
                self.plan.answers.insert(question.clone(), node);
            }
        }
        self.expect_null_in_totals();
        Ok(())
    }

    fn decision(&mut self, decision: &'m Decision) -> Planned {
        let Some(logic) = &decision.logic else {
            self.note("it has no logic, so it has no table; where it is read, it is a fact");
            let fact = self.fact(&decision.name, &decision.ty, &decision.place);
            return self.read_fact(fact);
        };
        let (index, first) = (self.decisions.len(), self.plan.nodes.len());
        let value = self.typed(logic, &decision.ty, &Scope::of(decision.module, Some(index), None))?;
        if value.ty.holds_function() {
            self.note("a function is no part of a verdict, so each in it is inlined where it is called");
            if value.ty.parts().all(|part| part.closure().is_some()) {
                return Ok(value);
            }
        }
        let is_own_table = self.plan.nodes.len() > first && value.expr == self.reading(self.plan.nodes.len() - 1);
        if !is_own_table {
            let declared = if decision.ty.conflicts_with(&value.ty) { &Type::default() } else { &decision.ty };
            self.calculation(value.expr, declared.unconstrained())?;
        }
        let node = self.plan.nodes.len() - 1;
        self.plan.nodes[node].title = decision.label.clone();
        self.plan.nodes[node].description = decision.description.clone();
        self.plan.answers.insert(Question::Decision(index), node);
        Ok(Value { expr: self.reading(node), ty: value.ty })
    }

    /// Gives the expression by which others read the new node.
    fn node(&mut self, mut table: Table) -> Planned<Expr> {
        if self.plan.nodes.len() >= spine_core::limits::NODES {
            return Err(self.place.error(format!("the model needs more than {} tables", spine_core::limits::NODES)));
        }
        table.expressions_mut().try_for_each(|expr| self.detach(expr))?;
        let part = if self.title.is_empty() { "table" } else { &self.title };
        let title = format!("{}: {part}", self.label);
        if self.may_give_null(&table) {
            self.nodes_with_nulls.insert(self.plan.nodes.len());
        }
        self.plan.nodes.push(Node { title, description: None, table });
        Ok(self.reading(self.plan.nodes.len() - 1))
    }

    fn calculation(&mut self, expr: Expr, ty: Type) -> Planned<Expr> {
        let place = self.place.clone();
        self.node(Table {
            policy: HitPolicy::Unique,
            inputs: Vec::new(),
            outputs: vec![Output { name: Table::VALUE.to_owned(), ty, place: place.clone() }],
            rules: vec![Rule { cells: Vec::new(), then: vec![expr], annotation: None, place: place.clone() }],
            default: None,
            place,
        })
    }

    fn reading(&self, node: usize) -> Expr {
        match &self.plan.nodes[node].table.outputs[..] {
            [only] => Expr::from(Var::Node(node)).field(&only.name),
            _ => Var::Node(node).into(),
        }
    }

    /// A node cannot see the locals around it, so each one that it reads becomes a node too.
    fn detach(&mut self, expr: &mut Expr) -> Planned<()> {
        for var in expr.reads() {
            let Var::Local(local) = var else { continue };
            if self.locals[local].node.is_none() {
                let Local { name, value, .. } = self.locals[local].clone();
                let outer = std::mem::replace(&mut self.title, name);
                let reading = if value.is_plain() && value.reads().is_empty() {
                    value
                } else {
                    self.calculation(value, Type::default())?
                };
                self.locals[local].node = Some(reading);
                self.title = outer;
            }
            self.locals[local].node.iter().for_each(|node| expr.replace(&Op::Var(var.clone()), node));
        }
        Ok(())
    }

    fn note(&mut self, note: impl std::fmt::Display) {
        let note = format!("{}: {note}", self.place);
        if !self.plan.notes.contains(&note) {
            self.plan.notes.push(note);
        }
    }

    fn at<T>(&mut self, place: &Place, plan: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place, place.clone());
        let planned = plan(self);
        self.place = outer;
        planned
    }

    fn titled<T>(&mut self, title: &str, plan: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.title, title.to_owned());
        let planned = plan(self);
        self.title = outer;
        planned
    }

    /// Plans what is evaluated only sometimes, or several times.
    fn uncertain<T>(&mut self, plan: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_certain, false);
        let planned = plan(self);
        self.is_certain = outer;
        planned
    }
}

impl Plan {
    /// The facts and nodes that a node reads.
    pub fn inputs(&self, node: usize) -> BTreeSet<Var> {
        let reads = self.nodes[node].table.expressions().flat_map(Expr::reads);
        reads.filter(|var| matches!(var, Var::Fact(_) | Var::Node(_))).collect()
    }
}
