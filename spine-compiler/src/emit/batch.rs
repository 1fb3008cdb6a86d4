//! `evaluate_batch`.

use proc_macro2::TokenStream;
use quote::quote;
use spine_core::index::bits;
use spine_core::table::HitPolicy;

use super::literals::integer;
use super::table::Body;
use super::{collecting, exhaustive};
use crate::pipeline::Proved;

pub fn items(proved: &Proved, body: &Body, attributes: &TokenStream) -> TokenStream {
    let Proved { table, is_disjoint, .. } = proved;
    // The passes each read the columns, so those must cost nothing to read.
    let is_staged = !exhaustive::is_small(proved)
        && !collecting::finds_all(proved)
        && bits::chunk_words(table.rules.len()) == bits::WIDE
        && (table.hit_policy != HitPolicy::Unique || *is_disjoint)
        && table.columns.iter().all(|column| column.formula.expr.as_path().is_some());
    let Body { columns, classes, class_names, ending, .. } = body;
    let count = integer(class_names.len());
    let (attributes, each) = match is_staged {
        true => {
            let each = quote! {
                let classes = |input: &Input| -> Result<[usize; #count], rt::Error> { #columns #classes Ok([#(#class_names),*]) };
                let verdict = |input: &Input, hit: rt::Hit| -> Result<Verdict, rt::Error> { #columns #ending };
                rt::batch(inputs, &RULES, &POLICY, classes, verdict)
            };
            (Some(attributes), each)
        }
        false => (None, quote!(rt::each(inputs, evaluate))),
    };
    quote! {
        /// What `evaluate` gives for each input, in order. For a large table it is quicker than a loop.
        #attributes
        #[must_use]
        pub fn evaluate_batch(inputs: &[Input]) -> Vec<Result<Verdict, rt::Error>> {
            #each
        }
    }
}
