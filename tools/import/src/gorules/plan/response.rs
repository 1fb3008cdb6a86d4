//! The last node, which puts the graph's response together.

use std::collections::BTreeSet;

use super::{Decision, Finished, Logic, Named, Planner, Route, Step};
use crate::gorules::facts::{self, Absence};
use crate::gorules::graph::Content;
use crate::gorules::notes::Place;
use crate::gorules::term::{Each, Entry, Kind, Term, Type};
use crate::gorules::translate;

/// The response's output. ZEN has it under the same name.
pub const RESULT: &str = "result";

impl Planner<'_> {
    /// ZEN merges the outputs of the nodes that lead nowhere, as far as the first output node that it reaches.
    pub(super) fn respond(&mut self) {
        let graph = self.graph;
        let is_output = |finished: &Finished| matches!(graph.nodes[finished.node].content, Content::Output(_));
        let is_ending = |finished: &&Finished| graph.edges.iter().all(|edge| edge.source != finished.node);
        if let Some(output) = self.finished.iter().find(|finished| is_output(finished) && !is_ending(finished)) {
            self.plan
                .errors
                .push(graph.nodes[output.node].place.error("an output node ends the run; remove its outgoing edges"));
        }
        let endings: Vec<_> = self.finished.iter().filter(is_ending).collect();
        let mut counted = Vec::new();
        for (index, ending) in endings.iter().enumerate() {
            let may_precede =
                |earlier: &&&Finished| is_output(earlier) && !self.routes.exclude(&earlier.route, &ending.route);
            let cuts: Vec<_> = endings[..index]
                .iter()
                .filter(may_precede)
                .map(|earlier| self.routes.condition(&earlier.route))
                .collect();
            counted.push((
                ending.node,
                ending.route.clone(),
                Term::choose(Term::any(cuts), Term::null(), ending.output.clone()),
            ));
        }
        counted.sort_by_key(|(node, ..)| *node);
        let outputs: Vec<_> = counted.into_iter().map(|(_, route, output)| (route, output)).collect();
        let place = Place::default().within("the response");
        if let Some(key) = self.changed_in_place(&outputs) {
            let why =
                format!("ZEN's `{key}` depends on which of the last nodes share it; lead them to one output node");
            self.refuse(&place, &why);
        }
        let mut term = self.joined(&Route::Always, outputs, &place);
        self.refuse_a_race();
        if !term.is_too_large() {
            self.facts.settle(&term.ty);
            term = with_dates_as_text(term, &self.variables);
        }
        self.push(Decision {
            id: self.plan.response.clone(),
            node: None,
            name: "The graph's response".to_owned(),
            place: place.clone(),
            only_if: Term::boolean(true),
            for_each: None,
            logic: Logic::Value(Named { name: RESULT.to_owned(), term, place }, None),
        });
    }

    /// ZEN merges the endings in place. So if the first and the third share an object, what the second writes over
    /// in it is not undone. Whether they share it can depend on the request. Gives the key of such an object.
    fn changed_in_place(&self, outputs: &[(Route, Term)]) -> Option<String> {
        if outputs.len() < 3 || outputs.iter().any(|(_, output)| output.is_too_large()) {
            return None;
        }
        let entries = outputs.iter().flat_map(|(_, output)| output.entries());
        let keys: BTreeSet<_> =
            entries.filter(|entry| entry.value.ty.kind.is_object()).map(|entry| entry.key).collect();
        keys.into_iter().find_map(|key| {
            let inner = |(route, output): &(Route, Term)| Some((route.clone(), output.entry(&key)?.value));
            let objects: Vec<_> = outputs.iter().filter_map(inner).collect();
            let is_changed = (0..objects.len()).any(|second| self.changes_between_others(&objects, second));
            if is_changed { Some(key) } else { self.changed_in_place(&objects) }
        })
    }

    fn changes_between_others(&self, objects: &[(Route, Term)], second: usize) -> bool {
        let (route, patch) = &objects[second];
        let may_run_too = |other: &&(Route, Term)| !self.routes.exclude(route, &other.0);
        objects[second + 1..].iter().any(|third| may_run_too(&third))
            && objects[..second].iter().filter(may_run_too).any(|(_, first)| writes_over(patch, first))
    }

    /// A join pulls nodes forward in ZEN's order, and a switch can remove the join. So which ending is first may vary.
    fn refuse_a_race(&mut self) {
        let graph = self.graph;
        let route_of =
            |node| self.finished.iter().find(|finished| finished.node == node).map(|finished| &finished.route);
        let sources = |node| graph.edges.iter().filter(move |edge| edge.target == node);
        let has_join = (0..graph.nodes.len()).any(|node| sources(node).count() > 1);
        if !self.has_switch() || !has_join {
            return;
        }
        let is_ending =
            |node: &usize| sources(*node).count() > 0 && graph.edges.iter().all(|edge| edge.source != *node);
        let endings: Vec<_> = (0..graph.nodes.len()).filter(is_ending).collect();
        for &output in endings.iter().filter(|&&node| matches!(graph.nodes[node].content, Content::Output(_))) {
            let Some(route) = route_of(output) else { continue };
            let races = |other: &&usize| {
                **other != output
                    && route_of(**other).map_or(*route == Route::Always, |own| !self.routes.exclude(route, own))
            };
            if let Some(&other) = endings.iter().find(races) {
                let message = format!(
                    "ZEN stops here, and the switches decide whether `{}` has run by then; lead both to one output node",
                    graph.nodes[other].name
                );
                self.plan.errors.push(graph.nodes[output].place.error(message));
                return;
            }
        }
    }

    /// An output node's schema is that of an output of its own, so that it is enforced and drops no key.
    pub(super) fn validate(&mut self, step: &Step, schema: Option<&str>, input: &Term) {
        let Some(schema) = schema else { return };
        let place = self.graph.nodes[step.node].place.clone();
        match facts::declared(schema, &place, &mut self.plan.notes) {
            Ok(shape) if !input.is_too_large() => {
                let id = self.names.take(&[format!("valid_{}", step.id)]);
                let term = with_dates_as_text(input.clone(), &self.variables);
                let name = self.names.inside(&id).take(&["checked".to_owned()]);
                self.add(step, &id, None, Logic::Value(Named { name, term, place }, Some(shape.schema(Absence::Null))));
            }
            Ok(_) => {}
            Err(error) => self.plan.errors.push(error),
        }
    }
}

fn writes_over(patch: &Term, base: &Term) -> bool {
    let differs = |new: Entry| match base.entry(&new.key) {
        Some(old) if old.value.ty.kind.is_object() && new.value.ty.kind.is_object() => {
            writes_over(&new.value, &old.value)
        }
        Some(old) => old.value != new.value,
        None => false,
    };
    patch != base && patch.entries().into_iter().any(differs)
}

fn with_dates_as_text(term: Term, variables: &[String]) -> Term {
    match (&term.ty.kind, variables.split_first()) {
        _ if !has_dates(&term.ty) => term,
        (Kind::Object(_), _) => {
            let converted = |entry: Entry| Entry { value: with_dates_as_text(entry.value.clone(), variables), ..entry };
            Term::object_if(term.is_present(), term.entries().into_iter().map(converted).collect())
        }
        (Kind::List(_), Some((variable, inner))) => {
            let item = with_dates_as_text(Term::local(variable, term.ty.item()), inner);
            Term::choose(term.is_present(), term.each(Each::For, variable, item), Term::null())
        }
        _ => translate::as_text(term),
    }
}

fn has_dates(ty: &Type) -> bool {
    match &ty.kind {
        Kind::List(item) => has_dates(item),
        kind => matches!(kind, Kind::Date) || ty.fields().iter().any(|field| has_dates(&field.ty)),
    }
}
