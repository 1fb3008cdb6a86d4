//! A workflow's graph as straight-line calls, for the runtime's step function to drive.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use spine_core::policy::{Decision, Source};

use super::literals::integer;
use super::paths::Access;
use super::types::Strings;
use super::workflow::Context;
use super::{docs, node, only_if};

pub fn items(context: &Context<'_>) -> TokenStream {
    let Context { workflow, modules, .. } = context;
    let mut types = context.types.fork();
    types.declare_struct(
        &workflow.facts,
        &format_ident!("Facts"),
        &docs::lines(["The facts of record. No agent can supply one."]),
        Strings::Owned,
    );
    let facts = types.get(&workflow.facts).members.clone();
    let facts_struct = std::mem::take(&mut types.items);

    let edges = &modules[..workflow.edges().count()];
    let edge_places = (0..edges.len()).map(integer);
    let local = |place: usize| format_ident!("node_{}", modules[place]);
    let answers = workflow.edges().zip(edges).enumerate().map(|(place, ((node, _), edge))| {
        let variable = local(place);
        match node.only_if() {
            Some(_) => quote!(#[allow(clippy::map_clone)] let #variable = &answers.#edge.as_deref().map(Clone::clone);),
            None => quote!(let #variable = rt::answered(answers.#edge.as_ref())?;),
        }
    });
    let is_called = is_called(context, &facts);
    let calls = workflow.decisions().map(|(place, _, decision)| call(context, place, decision, &facts, &local));
    let decided = &modules[edges.len()..];
    let decided_locals = (edges.len()..modules.len()).map(local);
    let verdict_docs = workflow.decisions().map(|(_, node, _)| {
        let only_if = node.only_if().map(|only_if| format!(", if {}", docs::code(&only_if.formula.text)));
        docs::lines([docs::code(&node.id) + &only_if.unwrap_or_default()])
    });
    let verdict_types = workflow.decisions().map(|(place, _, decision)| {
        let module = &modules[place];
        let verdict = match (&decision.for_each, &decision.human) {
            (Some(_), _) => quote!(Vec<super::#module::Verdict>),
            (_, Some(_)) => quote!(rt::Determination<super::#module::Outputs>),
            _ => quote!(super::#module::Verdict),
        };
        if decision.only_if.is_some() { quote!(Option<#verdict>) } else { verdict }
    });
    let (snapshot, sha256) = (&workflow.snapshot, &workflow.snapshot_sha256);
    quote! {
        /// Starts a run. The caller supplies the time, and answers each step until it is done.
        ///
        /// # Errors
        ///
        /// If a table fails before the run needs anything. The error holds the run's record.
        pub fn start(facts: Facts, now: rt::Timestamp) -> Result<super::Step, rt::Error> {
            rt::start(Graph, facts, now)
        }

        /// Takes up a parked run, under the policy that it began with.
        ///
        /// # Errors
        ///
        /// If the text is damaged, or is not a run that is waiting.
        pub fn resume(parked: impl AsRef<[u8]>) -> Result<rt::Resumed<Graph>, rt::Error> {
            rt::resume(Graph, parked.as_ref())
        }

        /// The verdict of each node.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct Verdicts { #(#verdict_docs pub #decided: #verdict_types),* }

        /// This workflow, compiled.
        #[derive(Clone, Copy, Debug)]
        pub struct Graph;

        #[derive(Default)]
        pub struct Answers { #(#edges: Option<super::#edges::Gated>),* }

        static PLAN: rt::Compiled = rt::Compiled::new(#sha256, #snapshot);

        #[allow(unused_variables)]
        impl rt::Graph for Graph {
            type Facts = Facts;
            type Answers = Answers;
            type Verdicts = Verdicts;

            fn evaluate(&self, facts: &Facts, answers: &Answers, pass: &mut rt::Pass<'_>) -> Result<Verdicts, rt::Stop> {
                #(#answers)*
                #(#calls)*
                Ok(Verdicts { #(#decided: #decided_locals),* })
            }

            fn gate(&self, node: usize, json: rt::Json<'_>, answers: &mut Answers, faults: &mut rt::Faults) {
                #(if node == #edge_places { answers.#edges = rt::FromJson::read(json, faults); })*
            }

            #is_called

            rt::compiled_graph!(PLAN);
        }

        #facts_struct
    }
}

/// The method that says which agents are called, unless all always are.
fn is_called(context: &Context<'_>, facts: &[Ident]) -> Option<TokenStream> {
    let lend = |source: Source| {
        let field = &facts[context.workflow.slot_of(source)];
        Access::Place(quote!(facts.#field))
    };
    let edges = context.workflow.edges().zip(&context.modules).enumerate();
    let tests = edges.filter_map(|(place, ((node, _), module))| {
        let (place, applies) = (integer(place), only_if::call(node.only_if()?, module, &lend));
        Some(quote!(if node == #place { return #applies; }))
    });
    let tests: Vec<TokenStream> = tests.collect();
    (!tests.is_empty()).then(|| {
        quote! {
            fn is_called(&self, node: usize, facts: &Facts, budget: &rt::Budget) -> Result<bool, rt::Error> {
                #(#tests)*
                Ok(true)
            }
        }
    })
}

fn call(
    context: &Context<'_>,
    place: usize,
    decision: &Decision,
    facts: &[Ident],
    local: &dyn Fn(usize) -> Ident,
) -> TokenStream {
    // The outputs of a node that gives a list are gathered before the call, and not again for each item.
    let gathered = |below: usize| format_ident!("outputs_of_{}", context.modules[below]);
    let mut gatherings = Vec::new();
    for below in (0..place).filter(|&below| decision.reads().any(|source| source == Source::Node(below))) {
        if let Some(outputs) = gathered_outputs(context, below, &local(below)) {
            let variable = gathered(below);
            gatherings.push(quote!(let #variable = #outputs;));
        }
    }
    let lend_source = |source: Source| match source {
        Source::Fact(fact) => {
            let field = &facts[fact];
            Access::Place(quote!(facts.#field))
        }
        Source::Node(below) => {
            let variable = local(below);
            match context.workflow.nodes[below].decision() {
                None => Access::Reference(quote!(#variable)),
                Some(_) if gathered_outputs(context, below, &variable).is_some() => {
                    Access::Place(gathered(below).into_token_stream())
                }
                Some(_) => Access::Place(quote!(#variable.outputs)),
            }
        }
    };
    let lend = |name: &str| decision.source(name).map_or_else(|| Access::Reference(quote!(item)), lend_source);
    let (module, variable, number) = (&context.modules[place], local(place), integer(place));
    let reads = node::reads(decision, &quote!(super::#module::), &lend);
    let run = quote!(super::#module::run(&#reads, trace));
    let call = match (node::list(decision, &lend, &context.types), &decision.human) {
        (Some(list), _) => quote!(pass.each(#number, #list, |item, trace| #run)),
        (_, Some(_)) => quote!(pass.determination(#number, |trace| #run)),
        _ => quote!(pass.policy(#number, |trace| #run)),
    };
    let call = match decision.only_if.as_ref().map(|only_if| only_if::call(only_if, module, &lend_source)) {
        Some(applies) => quote!(if pass.runs(#number, |budget| #applies)? { Some(#call?) } else { None }),
        None => quote!(#call?),
    };
    quote!(#(#gatherings)* let #variable = #call;)
}

/// A copy of the outputs in `variable`, if its node gives a list or may be skipped.
fn gathered_outputs(context: &Context<'_>, node: usize, variable: &Ident) -> Option<TokenStream> {
    let decision = context.workflow.nodes[node].decision()?;
    let listed = |verdicts: TokenStream| {
        if decision.for_each.is_some() {
            return Some(quote!(#verdicts.iter().map(|verdict| Clone::clone(&verdict.outputs)).collect::<Vec<_>>()));
        }
        let hits = quote!(#verdicts.iter().map(|hit| Clone::clone(hit.outputs)).collect::<Vec<_>>());
        decision.table.hit_policy.is_listing().then_some(hits)
    };
    if decision.only_if.is_none() {
        return listed(quote!(#variable));
    }
    let outputs = listed(quote!(decided)).unwrap_or_else(|| quote!(Clone::clone(&decided.outputs)));
    Some(quote!(#variable.as_ref().map(|decided| #outputs)))
}
