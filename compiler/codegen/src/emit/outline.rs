//! A workflow's outline, as static data.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use spine_core::policy::Policy;
use spine_core::policy::outline::{AgentOutline, DatedOutline, NodeOutline, Outline, TableOutline};
use spine_core::table::Cost;

use super::literals::{date, integer, optional};

/// The statics `NODES` and `PLAN`.
pub fn items(policy: &Policy) -> TokenStream {
    let Outline { name, version, snapshot, snapshot_sha256, language, nodes, edges, heading_bytes, dated } =
        Outline::of(policy);
    let [name, version, snapshot, snapshot_sha256] = [name, version, snapshot, snapshot_sha256].map(|own| text(&own));
    let (count, edges, heading_bytes) = (integer(nodes.len()), integer(edges), integer(heading_bytes));
    let (language, dated) = (format_ident!("{language:?}"), constants(&dated));
    let nodes = nodes.iter().map(|own| node(own, own.place < policy.edges().count()));
    quote! {
        use rt::Cow::Borrowed;

        static NODES: [rt::NodeOutline; #count] = [#(#nodes),*];

        static PLAN: rt::Plan = rt::Plan::compiled(rt::Outline {
            name: #name,
            version: #version,
            language: rt::Language::#language,
            nodes: Borrowed(&NODES),
            edges: #edges,
            heading_bytes: #heading_bytes,
            dated: #dated,
            snapshot_sha256: #snapshot_sha256,
            snapshot: #snapshot,
        });
    }
}

fn text(text: &str) -> TokenStream {
    quote!(Borrowed(#text))
}

fn node(
    NodeOutline { place, id, only_if, table: own, role, agent, review_of }: &NodeOutline,
    is_edge: bool,
) -> TokenStream {
    let (place, id, review_of) = (integer(*place), text(id), optional(review_of.map(integer)));
    let [only_if, role] = [only_if, role].map(|own| optional(own.as_deref().map(text)));
    let table = if is_edge { quote!(rt::TableOutline::NONE) } else { table(own) };
    let agent = optional(agent.as_ref().map(|AgentOutline { path, sees, schema }| {
        let (path, sees, schema) = (text(path), sees.iter().map(|fact| text(fact)), text(schema));
        quote!(rt::AgentOutline { path: #path, sees: Borrowed(&[#(#sees),*]), schema: #schema })
    }));
    quote!(rt::NodeOutline {
        place: #place,
        id: #id,
        only_if: #only_if,
        table: #table,
        role: #role,
        agent: #agent,
        review_of: #review_of,
    })
}

fn table(TableOutline { id, version, cost, provenance, review, from_model, dated }: &TableOutline) -> TokenStream {
    let [id, version, provenance, review, from_model] =
        [id, version, provenance, review, from_model].map(|own| text(own));
    let Cost { steps, steps_for_a_hit, bytes, bytes_for_a_hit } = *cost;
    let (cost, dated) = ([steps, steps_for_a_hit, bytes, bytes_for_a_hit].map(integer), constants(dated));
    quote!(rt::TableOutline {
        id: #id,
        version: #version,
        cost: rt::TableCost::of([#(#cost),*]),
        provenance: #provenance,
        review: #review,
        from_model: #from_model,
        dated: #dated,
    })
}

fn constants(dated: &[DatedOutline]) -> TokenStream {
    let constants = dated.iter().map(|DatedOutline { name, periods }| {
        let (days, values) =
            (periods.iter().map(|(from, _)| optional(from.map(date))), periods.iter().map(|own| text(&own.1)));
        let name = text(name);
        quote!(rt::DatedOutline { name: #name, periods: Borrowed(&[#((#days, #values)),*]) })
    });
    quote!(Borrowed(&[#(#constants),*]))
}
