//! A workflow's tables as one function, `decide`, which both `evaluate` and a run call.
//!
//! It returns at the first node that fails or stops. But invariants that are checked at run time must see every
//! node that can be reached, so a workflow that has any tries them all first, and looks at the results after.

use std::cell::RefCell;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::feel::plan;
use spine_core::invariant::{Invariant, Term};
use spine_core::policy::{Decision, Source};

use super::expression::{self, Emitter};
use super::literals::integer;
use super::paths::{Access, Input};
use super::reads::listed_outputs;
use super::workflow::Context;
use super::{invariants, node, only_if};

pub struct Chain<'a> {
    context: &'a Context<'a>,
    /// The fields of `Facts`.
    facts: &'a [Ident],
    looks_ahead: bool,
}

impl<'a> Chain<'a> {
    pub fn new(context: &'a Context<'a>, facts: &'a [Ident]) -> Self {
        let workflow = context.workflow;
        let has_marked = |invariants| invariants::marked(invariants).next().is_some();
        let mut humans = workflow.decisions().filter(|(_, _, decision)| decision.human.is_some());
        let looks_ahead = has_marked(&workflow.invariants)
            || (workflow.has_unproved() && humans.any(|(_, _, decision)| has_marked(&decision.table.invariants)));
        Self { context, facts, looks_ahead }
    }

    /// The variable that holds a node's answer or verdict.
    pub fn local(&self, place: usize) -> Ident {
        format_ident!("node_{}", self.context.modules[place])
    }

    /// The body of `decide`.
    pub fn body(&self) -> TokenStream {
        let workflow = self.context.workflow;
        let (mut tried, mut settled) = (TokenStream::new(), TokenStream::new());
        for (place, _, decision) in workflow.decisions() {
            let (variable, call) = (self.local(place), self.call(place, decision));
            if self.looks_ahead {
                tried.extend(quote!(let #variable = rt::attempt(|| #call);));
                settled.extend(quote!(let #variable = #variable?;));
            } else {
                settled.extend(quote!(let #variable = #call?;));
            }
            settled.extend(decision.human.as_ref().map(|_| self.waiting(place, decision)));
        }
        let checks = self.checks();
        let fields = self.verdicts_before(workflow.nodes.len());
        let verdicts = quote!(Verdicts { #fields });
        let decided = if self.context.has_people() { quote!(rt::Outcome::Decided(#verdicts)) } else { verdicts };
        quote!(#tried #checks #settled Ok(#decided))
    }

    /// A field for the verdict of each table node before a place.
    fn verdicts_before(&self, end: usize) -> TokenStream {
        let nodes = self.context.workflow.decisions().take_while(|(place, ..)| *place < end);
        let fields = nodes.map(|(place, _, decision)| {
            let (field, variable) = (&self.context.modules[place], self.local(place));
            match (&decision.human, &decision.only_if) {
                (None, _) => quote!(#field: #variable,),
                (Some(_), None) => quote!(#field: #variable.determination(),),
                (Some(_), Some(_)) => quote!(#field: #variable.map(|asked| asked.determination()),),
            }
        });
        fields.collect()
    }

    fn waiting(&self, place: usize, decision: &Decision) -> TokenStream {
        let (own, variable, number) = (&self.context.modules[place], self.local(place), integer(place));
        let (variant, before) = (self.context.waiting_variant(place), self.verdicts_before(place));
        let waiting = quote! {
            let waiting = Waiting::#variant { #before #own: #variable.recommendation() };
            return Ok(rt::Outcome::Waiting(waiting));
        };
        let has_run = decision.only_if.as_ref().map(|_| quote!(let #variable = #variable.ok_or(rt::Halted)?;));
        quote!(if pass.waits_at(&NODES[#number]) { #has_run #waiting })
    }

    /// A block that gives the node's `Result`.
    fn call(&self, place: usize, decision: &Decision) -> TokenStream {
        let lend_source = |source| self.lend(source);
        let lend = |name: &str| decision.source(name).map_or_else(|| Access::Reference(quote!(item)), lend_source);
        let (module, number) = (&self.context.modules[place], integer(place));
        let reads = node::lent_to(decision, &quote!(super::#module::), &lend);
        let (node, run) = (quote!(&NODES[#number]), quote!(super::#module::run(&#reads, trace)));
        let looks_ahead = self.looks_ahead;
        let call = match (node::list(decision, &lend, &self.context.types), &decision.human) {
            (Some(list), _) => quote!(pass.each(#node, #list, |item, trace| #run)),
            (_, Some(_)) => quote!(pass.ask(#node, #looks_ahead, super::#module::stops_for, |trace| #run)),
            _ => quote!(pass.table(#node, |trace| #run)),
        };
        let call = match decision.only_if.as_ref().map(|only_if| only_if::call(only_if, module, &lend_source)) {
            Some(applies) => quote!((if pass.runs(#node, |budget| #applies)? { #call.map(Some) } else { Ok(None) })),
            None => call,
        };
        let read = (0..place).filter(|&below| decision.reads().any(|source| source == Source::Node(below)));
        let opened = self.opened(read);
        if opened.is_empty() { call } else { quote!({ #opened let verdict = #call; verdict }) }
    }

    /// Statements that ready the table nodes at these places to be lent.
    fn opened(&self, places: impl Iterator<Item = usize>) -> TokenStream {
        let mut statements = TokenStream::new();
        for place in places {
            let (node, variable) = (&self.context.workflow.nodes[place], self.local(place));
            let Some(decision) = node.decision() else { continue };
            if self.looks_ahead {
                statements.extend(quote!(let #variable = rt::reached(&#variable)?;));
            }
            if listed_outputs(&node.shape()).is_none() {
                continue;
            }
            let outputs = if decision.for_each.is_some() { quote!(&each.outputs) } else { quote!(each.outputs) };
            let gathered = quote!(rt::gathered(#variable.iter().map(|each| #outputs)));
            statements.extend(match decision.only_if {
                Some(_) => quote!(let #variable = #variable.as_ref().map(|#variable| #gathered);),
                None => quote!(let #variable = #gathered;),
            });
        }
        statements
    }

    /// The way to a fact, or to a node that has been opened.
    pub fn lend(&self, source: Source) -> Access {
        let place = match source {
            Source::Fact(fact) => {
                let field = &self.facts[fact];
                return Access::Place(quote!(facts.#field));
            }
            Source::Node(place) => place,
        };
        let (node, variable) = (&self.context.workflow.nodes[place], self.local(place));
        let is_list = listed_outputs(&node.shape()).is_some();
        let is_human = node.human().is_some();
        match (node.decision(), node.only_if()) {
            (None, None) => Access::Place(quote!((**#variable))),
            (None, Some(_)) => Access::Maybe(quote!(#variable.map(|answer| &**answer))),
            (_, None) if is_human => Access::Reference(quote!(#variable.outputs())),
            (_, Some(_)) if is_human => Access::Maybe(quote!(#variable.as_ref().map(|asked| asked.outputs()))),
            (_, None) if is_list => Access::Place(quote!(#variable[..])),
            (_, Some(_)) if is_list => Access::Maybe(quote!(#variable.as_deref())),
            (_, None) => Access::Place(quote!(#variable.outputs)),
            (_, Some(_)) => Access::Maybe(quote!(#variable.as_ref().map(|verdict| &verdict.outputs))),
        }
    }

    /// The facts, and then the nodes, as the workflow's own expressions read them.
    pub fn scope(&self) -> Input {
        let facts = (0..self.facts.len()).map(Source::Fact);
        let sources = facts.chain((0..self.context.workflow.nodes.len()).map(Source::Node));
        Input { roots: sources.map(|source| self.lend(source)).collect() }
    }

    /// The workflow's invariants that are marked to be checked at run time.
    fn checks(&self) -> TokenStream {
        let (workflow, scope) = (self.context.workflow, self.scope());
        let costly = RefCell::new(Vec::new());
        let term = |term: &Term| {
            let emitter = Emitter::new(&self.context.types, &scope, &[]);
            let value = match &term.computed {
                Some(computed) => invariants::unless_failed(emitter.value(&computed.plan.shortened(&[]))),
                None => invariants::unless_failed(emitter.value(&plan::of(&term.expr, workflow.language))),
            };
            let value = if term.computed.is_some() { quote!(Some(#value)) } else { value };
            let mut read = workflow.nodes_read(term);
            read.sort_unstable();
            read.dedup();
            let opened = self.opened(read.into_iter());
            let value = quote!(rt::attempt(|| { #opened let value = #value; Ok(value) }).ok().flatten());
            if !expression::reads(&value, "budget") {
                return value;
            }
            // It is paid for once, however often it is named.
            let mut costly = costly.borrow_mut();
            let place = costly.iter().position(|name| *name == term.name).unwrap_or_else(|| {
                costly.push(term.name.clone());
                costly.len() - 1
            });
            let cell = format_ident!("term_{place}");
            quote!(#cell.get_or_init(|| #value).clone())
        };
        let checks = invariants::marked(&workflow.invariants).map(|invariant| {
            let last = integer(workflow.last_node_read(invariant));
            invariants::check(invariant, &term, &|error| quote!(pass.break_invariant(NODES[#last].locate(#error));))
        });
        let checks: TokenStream = checks.collect();
        if checks.is_empty() {
            return checks;
        }
        let arena = expression::arena_for(&checks);
        let budget = expression::reads(&checks, "budget").then(|| quote!(let budget = &rt::Budget::full();));
        let cells = (0..costly.borrow().len()).map(|place| format_ident!("term_{place}"));
        let has_column = invariants::marked(&workflow.invariants).any(Invariant::reads_column);
        let (name, last) = (&workflow.name, integer(workflow.nodes.len() - 1));
        let nodes = workflow.decisions().map(|(place, ..)| self.local(place));
        let ran_out = (budget.is_some() && has_column).then(|| {
            quote!(if budget.left() == 0 #(&& #nodes.is_ok())* {
                pass.break_invariant(NODES[#last].locate(rt::out_of_steps(#name)));
            })
        });
        quote!({ #arena #budget #(let #cells = ::core::cell::OnceCell::new();)* #checks #ran_out })
    }
}
