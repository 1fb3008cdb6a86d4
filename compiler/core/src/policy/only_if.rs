//! `only_if`: the condition under which a node runs. Where it is not true, the node is null to those above.

use std::sync::Arc;

use super::{Node, Policy, Source};
use crate::budget::Budget;
use crate::diagnostic::{Diagnostic, Span};
use crate::document;
use crate::domain::Set;
use crate::error::{Error, ErrorKind, Site};
use crate::feel::check::{self, Ambiguity, Context};
use crate::feel::eval::Scope;
use crate::feel::expr::{Expr, Op};
use crate::feel::plan;
use crate::feel::prepared::Prepared;
use crate::library::{AsOf, Day, Definitions};
use crate::shape::Object;
use crate::table::{Expression, Formula};
use crate::value::Value;

#[derive(Debug)]
pub struct OnlyIf {
    /// It reads `facts`, and is never null.
    pub formula: Formula,
    /// What it reads, by the names that the node has for them.
    pub facts: Arc<Object>,
    /// One for each of those.
    pub sources: Vec<Source>,
    /// The same condition over the policy's `scope`.
    pub in_scope: Expr,
    /// What is not null wherever the node runs, over the policy's `scope`.
    pub present: Vec<Expr>,
    code: Prepared,
}

/// What a node's condition and its table can read.
pub(super) struct Reach<'a> {
    pub workflow: &'a Policy,
    pub inputs: &'a [(String, Source)],
    /// The facts of the workflow's date, each by the name of an input or else by one that no expression has.
    pub of_date: Vec<(String, Source)>,
    /// The workflow's date, over those.
    pub day: Option<Day>,
}

impl<'a> Reach<'a> {
    pub fn new(workflow: &'a Policy, inputs: &'a [(String, Source)], day: Option<&Day>) -> Self {
        let read = day.and_then(Day::formula).map(|date| date.expr.paths()).unwrap_or_default();
        let mut of_date = Vec::new();
        for (place, fact) in workflow.facts.names().enumerate() {
            if read.iter().any(|path| path.steps[0].name == fact) {
                let input = inputs.iter().find(|(_, source)| *source == Source::Fact(place));
                of_date.push(input.cloned().unwrap_or_else(|| (format!("{fact} (as_of)"), Source::Fact(place))));
            }
        }
        let name =
            |fact: &str| of_date.iter().find(|(_, source)| workflow.name_of(*source) == fact).map(|(name, _)| &**name);
        let day = day.map(|day| day.over(&workflow.inputs_of(&of_date), &name));
        Self { workflow, inputs, of_date, day }
    }

    /// The inputs, and then the other facts of the date.
    pub fn all(&self) -> Vec<(String, Source)> {
        let others = self.of_date.iter().filter(|fact| !self.inputs.contains(fact));
        self.inputs.iter().chain(others).cloned().collect()
    }

    /// `places` says where each input is named.
    pub fn condition(
        &self,
        written: &document::Node,
        places: &[(&str, Span)],
        definitions: &Definitions,
    ) -> Result<OnlyIf, Diagnostic> {
        if written.is_null() {
            return Err(written.expected("a condition", "write one after `only_if:`, or remove the key"));
        }
        let Expression { node, text, ast } = Expression::parse(written)?;
        let (workflow, all) = (self.workflow, self.all());
        let readable = workflow.inputs_of(&all);
        for (name, span) in places {
            if let Some(constant) = definitions.constant(name) {
                let meanings = [("an input", *span), ("a constant", constant.span)];
                return Err(Ambiguity { name: (*name).to_owned(), meanings }.declared());
            }
        }
        let definitions = definitions.on(self.day.as_ref().map(|day| day.over(&readable, &|_| None)).as_ref());
        let context = Context::of_facts(&readable, workflow.language).with(&definitions);
        let expr = check::condition(text, &ast, context).map_err(|problem| problem.within(node))?;

        let is_read = |(name, _): &(String, Source)| expr.paths().iter().any(|path| path.steps[0].name == *name);
        let read: Vec<_> = all.into_iter().filter(is_read).collect();
        let (facts, scope) = (workflow.inputs_of(&read), workflow.scope());
        let root = |name: &str| read.iter().find(|(own, _)| own == name).map(|(_, source)| workflow.name_of(*source));
        let in_scope = expr.renamed(&scope, &root);
        let mut formula =
            Formula::within("only_if", text, node.span, expr.renamed(&facts, &|_| None), Set::booleans(), context)?;
        formula.plan = Some(plan::of(&formula.expr, workflow.language));
        Ok(OnlyIf {
            formula,
            facts: Arc::new(facts),
            sources: read.iter().map(|(_, source)| *source).collect(),
            present: present(workflow, &scope, &in_scope),
            code: Prepared::new(&plan::of(&in_scope, workflow.language), &[], workflow.language),
            in_scope,
        })
    }

    /// What the condition shows not to be null, as the node's table names it.
    pub fn present(&self, only_if: &OnlyIf) -> Vec<Op> {
        let mut present = Vec::new();
        for (name, source) in self.inputs {
            let input = self.workflow.inputs_of(&[(name.clone(), *source)]);
            let is_of_input = |fact: &&Expr| fact.paths()[0].steps[0].name == self.workflow.name_of(*source);
            present.extend(
                only_if.present.iter().filter(is_of_input).map(|fact| fact.rebased(&input, &|_| Some(name)).op),
            );
        }
        present
    }
}

/// The facts that a condition tests for null, and the nodes whose own conditions are part of it.
fn present(workflow: &Policy, scope: &Object, condition: &Expr) -> Vec<Expr> {
    let shown = |condition: &Expr| {
        let facts = check::shown_present(condition).into_iter();
        facts.filter_map(|op| if let Op::Fact(path) = op { Some(Expr::of_path(path)) } else { None })
    };
    let (mut known, mut present): (_, Vec<Expr>) = (condition.conjuncts(), shown(condition).collect());
    let conditional = || workflow.nodes.iter().filter_map(|node| Some((node, node.only_if()?)));
    // A node that is not null has run, so its condition is true too.
    for (node, only_if) in conditional().rev() {
        if present.iter().any(|fact| fact.paths()[0].steps[0].name == node.id) {
            known.extend(only_if.in_scope.conjuncts());
            present.extend(shown(&only_if.in_scope));
        }
    }
    for (node, only_if) in conditional().filter(|(node, _)| !node.shape_if_run().may_be_null()) {
        let is_known = |part: &&Expr| {
            known.iter().any(|known| known.op == part.op)
                || part.as_tested_for_presence().is_some_and(|fact| present.iter().any(|known| known.op == fact.op))
        };
        if only_if.in_scope.conjuncts().iter().all(is_known) {
            present.extend(Expr::at(scope, [node.id.as_str()]));
        }
    }
    present
}

impl OnlyIf {
    /// How errors name it. `node` is the id of its node.
    pub fn site<'a>(&'a self, node: &'a str) -> Site<'a> {
        Site { table: node, name: "only_if", expression: &self.formula.text }
    }
}

impl Node {
    /// Whether it runs. `values` are those of the policy's `scope`, as far as the nodes before this one.
    #[inline]
    pub fn applies(&self, values: &[Value], budget: &Budget) -> Result<bool, Error> {
        let Some(only_if) = self.only_if() else { return Ok(true) };
        let truth = only_if.site(&self.id).computed(only_if.code.owned(&Scope::of_facts(values).within(budget)))?;
        Ok(truth == Value::Boolean(true))
    }
}

impl Policy {
    /// The date and its range, if the workflow's own conditions or invariants rest on that. A table checks its own.
    pub fn bounded_date(&self) -> Option<(&Formula, &Set)> {
        let date = self.dated.as_ref()?.day.formula()?;
        Some((date, date.check.as_ref()?))
    }

    pub fn check_date(&self, facts: &[Value]) -> Result<(), Error> {
        let Some((date, range)) = self.bounded_date() else { return Ok(()) };
        let site = Site { table: &self.name, name: AsOf::NAME, expression: &date.text };
        let day = site.computed(Scope::of_facts(facts).eval(&date.expr))?;
        if range.contains(&day) { Ok(()) } else { Err(site.outside(ErrorKind::InvalidFacts, &day, &range.to_string())) }
    }

    /// For each edge node, whether its agent is called. That rests on the facts alone.
    pub fn edges_called(&self, facts: &[Value]) -> Result<Vec<bool>, Error> {
        self.check_date(facts)?;
        let budget = Budget::in_language(self.language);
        let is_called = |(place, (node, _)): (usize, (&Node, _))| {
            node.applies(facts, &budget).map_err(|error| self.error_at(place, error))
        };
        self.edges().enumerate().map(is_called).collect()
    }

    /// The facts, and then what `answer` gives for each edge node. One that is skipped is null, and is not asked.
    pub fn with_answers(
        &self,
        mut facts: Vec<Value>,
        mut answer: impl FnMut(usize, &Node) -> Result<Value, Error>,
    ) -> Result<Vec<Value>, Error> {
        for (place, is_called) in self.edges_called(&facts)?.into_iter().enumerate() {
            facts.push(if is_called { answer(place, &self.nodes[place])? } else { Value::Null });
        }
        Ok(facts)
    }
}
