//! From a graph to the nodes of a workflow, for the facts as they are known so far.

mod cells;
mod conditions;
mod decision;
mod expressions;
mod order;
mod response;
mod routes;
mod switch;
mod table;
mod transform;

use std::collections::BTreeSet;

use super::facts::Facts;
use super::graph::{Content, Edge, Graph};
use super::names::{self, Names};
use super::notes::{Notes, Place};
use super::term::{Entry, Term};
use super::translate::{Failure, Fault, Remark, Scope, Translated, Translator};
use crate::Error;
pub use cells::{Cell, Test};
pub use decision::{Decision, Logic, Named, Output, Table};
pub use order::order;
pub use response::RESULT;
use routes::{Choice, Route, Routes};

/// Closures may be nested this deep.
const VARIABLES: usize = 8;

pub struct Plan {
    pub decisions: Vec<Decision>,
    /// The id of the node that has the graph's response.
    pub response: String,
    pub notes: Notes,
    pub errors: Vec<Error>,
}

struct Planner<'a> {
    graph: &'a Graph<'a>,
    facts: &'a mut Facts,
    /// The tables and switches in which no rule may match.
    gaps: &'a BTreeSet<usize>,
    names: Names,
    variables: Vec<String>,
    /// The names of a loop's item and of its position.
    item: String,
    position: String,
    routes: Routes,
    /// In the order in which they run.
    finished: Vec<Finished>,
    plan: Plan,
}

struct Finished {
    node: usize,
    route: Route,
    output: Term,
}

/// The node that is being planned.
struct Step {
    node: usize,
    id: String,
    route: Route,
}

pub fn plan(graph: &Graph<'_>, order: &[usize], facts: &mut Facts, gaps: &BTreeSet<usize>) -> Plan {
    let mut names = Names::default();
    facts.shapes().iter().map(|(name, _)| name).chain(&facts.clock).for_each(|name| names.reserve(name));
    let mut take = |name: &str| names.take(&[name.to_owned()]);
    let mut planner = Planner {
        plan: Plan { decisions: Vec::new(), response: take("response"), notes: Notes::default(), errors: Vec::new() },
        variables: (0..VARIABLES).map(|_| take("each")).collect(),
        item: take("element"),
        position: take("nth"),
        graph,
        facts,
        gaps,
        names,
        routes: Routes::default(),
        finished: Vec::new(),
    };
    planner.run(order);
    planner.respond();
    planner.plan
}

impl Planner<'_> {
    fn run(&mut self, order: &[usize]) {
        let graph = self.graph;
        let ids: Vec<_> = order.iter().map(|&node| self.id_for(node)).collect();
        for (&node, id) in order.iter().zip(ids) {
            let edges: Vec<_> = graph.edges.iter().filter(|edge| edge.target == node).collect();
            // The edge that was drawn first is merged last, and so wins.
            let incoming: Vec<_> = edges.iter().rev().filter_map(|edge| self.followed(edge)).collect();
            let route =
                if edges.is_empty() { Route::Always } else { self.routes.any(incoming.iter().map(|(route, _)| route)) };
            if route == Route::never() {
                continue;
            }
            let input = self.joined(&route, incoming, &graph.nodes[node].place);
            let step = Step { node, id, route };
            let mut output = self.output(&step, input, edges.is_empty());
            if output.is_too_large() {
                self.refuse(&graph.nodes[node].place, "its output grows too large; split the graph");
                output = Term::unknown();
            }
            self.facts.settle(&output.ty);
            let is_end = step.route == Route::Always && matches!(graph.nodes[node].content, Content::Output(_));
            self.finished.push(Finished { node, route: step.route, output });
            if is_end {
                break;
            }
        }
        for node in (0..graph.nodes.len()).filter(|&node| self.finished.iter().all(|finished| finished.node != node)) {
            self.plan.notes.add(&graph.nodes[node].place, "ZEN never reaches it, so it is left out");
        }
    }

    fn id_for(&mut self, node: usize) -> String {
        let node = &self.graph.nodes[node];
        let name = names::snake(&node.name);
        if matches!(node.content, Content::Input(_) | Content::Output(_)) {
            return name;
        }
        self.names.take(&[name.clone(), format!("{name}_node")])
    }

    fn output(&mut self, step: &Step, input: Term, is_orphan: bool) -> Term {
        let graph = self.graph;
        let node = &graph.nodes[step.node];
        match &node.content {
            Content::Input(_) => return self.facts.request(),
            _ if is_orphan && self.has_switch() => self.refuse(
                &node.place,
                "no edge leads to it, so whether ZEN runs it depends on the switches; connect it to the input node",
            ),
            Content::Refused(why) => self.refuse(&node.place, why),
            Content::Output(schema) => self.validate(step, schema.as_deref(), &input),
            Content::Switch(switch) => self.switch(step, switch, &input),
            Content::Table(_) | Content::Expressions(_) => return self.transformed(step, &input),
        }
        input
    }

    fn has_switch(&self) -> bool {
        self.graph.nodes.iter().any(|node| matches!(node.content, Content::Switch(_)))
    }

    /// When the edge is followed, and what it carries. `None` if it never is.
    fn followed(&self, edge: &Edge) -> Option<(Route, Term)> {
        let source = self.finished.iter().find(|finished| finished.node == edge.source)?;
        let Content::Switch(switch) = &self.graph.nodes[edge.source].content else {
            return Some((source.route.clone(), source.output.clone()));
        };
        let branches =
            (0..switch.statements.len()).filter(|&branch| Some(&switch.statements[branch].id) == edge.handle.as_ref());
        let route = Route::After(branches.map(|branch| Choice { switch: edge.source, branch }).collect());
        (route != Route::never()).then(|| (self.routes.any([&route]), source.output.clone()))
    }

    /// Merges the outputs whose routes are followed, in order, in a run that follows `route`.
    fn joined(&mut self, route: &Route, mut outputs: Vec<(Route, Term)>, place: &Place) -> Term {
        outputs.dedup();
        let is_sure = self.routes.implies(route, &self.routes.any(outputs.iter().map(|(own, _)| own)));
        let gives_lists = outputs.iter().any(|(_, output)| output.ty.kind.is_list());
        let mut joined = if gives_lists { Term::null() } else { Term::object(Vec::new()) };
        for (index, (own, output)) in outputs.iter().enumerate() {
            let is_first = outputs[..index].iter().all(|(earlier, _)| self.routes.exclude(earlier, own));
            let merged = if is_first { output.as_input() } else { self.merged(&joined, output, place) };
            // If one of them is sure to be followed, the first stands where no later one is.
            let stands_in =
                index == 0 && is_sure && outputs[1..].iter().all(|(later, _)| self.routes.exclude(own, later));
            let is_followed = stands_in || self.routes.implies(route, own);
            joined = if is_followed { merged } else { Term::choose(self.routes.condition(own), merged, joined) };
            if joined.is_too_large() {
                break;
            }
        }
        joined
    }

    fn merged(&mut self, base: &Term, patch: &Term, place: &Place) -> Term {
        if let Err(why) = self.facts.refuse_nulls_merged_into(base, patch) {
            self.refuse(place, &why);
        }
        base.merged(patch)
    }

    fn scope(&self, step: &Step, root: &Term) -> Scope {
        let mut nodes = Vec::new();
        if self.graph.reads_nodes {
            for Finished { node, route, output } in self.finished.iter().rev() {
                let has_run = if self.routes.implies(&step.route, route) {
                    Term::boolean(true)
                } else {
                    self.routes.condition(route)
                };
                let output = Term::choose(has_run.clone(), output.clone(), Term::null());
                nodes.push(Entry::given_if(&self.graph.nodes[*node].name, output, has_run));
            }
        }
        Scope { root: root.clone(), subject: None, nodes: Term::object(nodes) }
    }

    fn translator(&mut self, scope: &Scope, failure: Failure) -> Translator<'_> {
        Translator::new(self.facts, scope.clone(), &self.variables, failure)
    }

    /// For an expression whose failure ends ZEN's run.
    fn strictly(
        &mut self,
        scope: &Scope,
        is_in_every_run: bool,
        place: &Place,
        translate: impl FnOnce(&mut Translator<'_>) -> Translated,
    ) -> Term {
        let mut translator =
            self.translator(scope, if is_in_every_run { Failure::EndsEveryRun } else { Failure::EndsThisRun });
        let term = translate(&mut translator);
        for remark in translator.remarks {
            if let Remark::Differs(how) = remark {
                self.plan.notes.add(place, how);
            }
        }
        term.unwrap_or_else(|fault| {
            match fault {
                Fault::Fails(why) => self.refuse(place, &format!("ZEN fails here too: {why}; correct the expression")),
                Fault::Refused(why) => self.refuse(place, &why),
            }
            Term::unknown()
        })
    }

    /// An output node ends ZEN's run, so a node after one may not be reached.
    fn is_in_every_run(&self, step: &Step) -> bool {
        let is_output = |finished: &Finished| matches!(self.graph.nodes[finished.node].content, Content::Output(_));
        step.route == Route::Always && !self.finished.iter().any(is_output)
    }

    fn add(&mut self, step: &Step, id: &str, for_each: Option<(String, Term)>, logic: Logic) {
        let node = &self.graph.nodes[step.node];
        self.push(Decision {
            id: id.to_owned(),
            node: Some(step.node),
            name: node.name.clone(),
            place: node.place.clone(),
            only_if: self.routes.only_if(&step.route),
            for_each,
            logic,
        });
    }

    fn push(&mut self, decision: Decision) {
        self.plan.errors.extend(decision.faults());
        self.plan.decisions.push(decision);
    }

    /// Computes the term in a node of its own, beside the step's. Gives that node's output.
    fn computed(&mut self, step: &Step, name: &str, term: Term) -> Term {
        if !term.ty.can_be_kept() {
            return term;
        }
        let id = self.names.take(&[format!("{}_{name}", step.id)]);
        let name = self.names.inside(&id).take(&[name.to_owned()]);
        let output = Term::output(&id, &name, term.ty.clone());
        let place = self.graph.nodes[step.node].place.clone();
        self.add(step, &id, None, Logic::Value(Named { name, term, place }, None));
        output
    }

    fn refuse(&mut self, place: &Place, why: &str) {
        self.plan.errors.push(place.error(why));
    }
}
