//! The module of a workflow: a module for each node, and the graph that joins them.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use spine_core::policy::{Edge, Node, Policy, Source};
use spine_prove::ProvedPolicy;

use super::names::{Case, Scope};
use super::types::{Strings, Types};
use super::{docs, graph, literals, node, only_if};

/// What every part of a workflow's module needs to know.
pub struct Context<'a> {
    pub workflow: &'a Policy,
    /// The module of each node.
    pub modules: Vec<Ident>,
    /// The types of the schemas and of the nodes so far, as any of those modules names them.
    pub types: Types,
}

pub fn items(proved: &ProvedPolicy, schemas: &Types) -> TokenStream {
    let workflow = &*proved.policy;
    let modules =
        Scope::new(Case::Snake, &["rt", "schemas", "graph"]).all(workflow.nodes.iter().map(|node| node.id.as_str()));
    let mut context = Context { workflow, modules, types: schemas.for_module() };
    let mut nodes: Vec<TokenStream> = workflow
        .edges()
        .zip(&context.modules)
        .map(|((node, edge), name)| gated(node, edge, name, &context.types))
        .collect();
    for ((place, node, decision), table) in workflow.decisions().zip(&proved.tables) {
        let (mut types, name) = (context.types.fork(), &context.modules[place]);
        let items = node::items(node, decision, table, &context, &mut types);
        let (docs, source) = (docs::table(&decision.table), docs::lines(docs::source(node.source.as_ref())));
        nodes.push(quote!(#docs #source pub mod #name { use super::rt; #items }));
        context.types.import(&types, &quote!(#name));
    }
    let graph = graph::items(&context);
    let waiting = context.has_people().then(|| quote!(Waiting,));
    quote! {
        pub use graph::{Facts, Graph, Verdicts, #waiting evaluate, resume, start};

        /// A run of this workflow, and what it needs next.
        pub type Step = rt::Step<Graph>;

        #(#nodes)*

        mod graph { use super::rt; #graph }
    }
}

impl Context<'_> {
    /// The type that has been validated as a node's input.
    pub fn input_type(&self, source: Source) -> TokenStream {
        match source {
            Source::Fact(place) => self.types.rust_type(&self.workflow.facts.fields[place].shape, Strings::Owned),
            Source::Node(place) => {
                let module = &self.modules[place];
                let name = if self.workflow.is_edge(source) { quote!(Gated) } else { quote!(Decided) };
                if self.may_be_skipped(source) {
                    quote!(Option<super::#module::#name>)
                } else {
                    quote!(super::#module::#name)
                }
            }
        }
    }

    pub fn has_people(&self) -> bool {
        self.workflow.nodes.iter().any(|node| node.human().is_some())
    }

    /// The variant of `Waiting` for the human node at a place.
    pub fn waiting_variant(&self, place: usize) -> Ident {
        Scope::new(Case::Camel, &[]).all(self.workflow.nodes.iter().map(|node| node.id.as_str())).swap_remove(place)
    }

    pub fn may_be_skipped(&self, source: Source) -> bool {
        matches!(source, Source::Node(place) if self.workflow.nodes[place].only_if().is_some())
    }
}

fn gated(node: &Node, edge: &Edge, name: &Ident, types: &Types) -> TokenStream {
    let what = if edge.work_unit.is_some() { "the result of a review" } else { "an agent's answer" };
    let about = format!("The edge node {}, where {what} comes in.", docs::code(&node.id));
    let docs = docs::lines(std::iter::once(about).chain(docs::source(node.source.as_ref())));
    let (inner, only_if) = (&types.get(&edge.gate).path, only_if::items(node, types));
    // Proofs assume that a review's result is one that its terms could have led to.
    let readers = match &edge.work_unit {
        Some(unit) => {
            let threshold = literals::optional(unit.threshold().map(literals::decimal));
            quote!(rt::reviewed(#threshold))
        }
        None => quote!(rt::FromJson::read, rt::FromJson::scan),
    };
    quote! {
        #docs
        pub mod #name {
            use super::rt;

            /// An answer that has crossed this node's gate. The only way to make one is from JSON.
            #[derive(Clone, Debug, PartialEq, Eq)]
            pub struct Gated(#inner);

            #only_if

            rt::sealed!(Gated, #inner, #readers);
        }
    }
}
