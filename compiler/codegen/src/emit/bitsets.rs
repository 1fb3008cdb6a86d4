//! A large table: static rule bitsets, which rustc compiles in time that barely grows with them.

use proc_macro2::TokenStream;
use quote::quote;
use spine_core::index::bits::{self, Bits, Policy};
use spine_core::table::HitPolicy;
use spine_prove::Proved;

use super::collecting;
use super::literals::{bytes, integer};

/// The constant that says which rule each bit stands for.
pub fn policy(proved: &Proved) -> TokenStream {
    let is_unique = proved.table.hit_policy == HitPolicy::Unique && !proved.is_disjoint();
    let precedence = bytes(&Policy::new(is_unique, &proved.index.precedence).precedence);
    quote!(const POLICY: rt::bits::Policy<&[u8]> = rt::bits::Policy { is_unique: #is_unique, precedence: #precedence };)
}

/// An expression for the hit, or for the bits of all that match, given the class in each tested dimension.
pub fn hit(proved: &Proved, classes: &[TokenStream], items: &mut TokenStream) -> TokenStream {
    let Proved { table, index, .. } = proved;
    let dimensions = index.tested().map(|dimension| {
        let Bits { rows, chunks, shift, spans, starts, runs } = Bits::new(dimension, &index.precedence);
        let [rows, spans, starts, runs] = [rows, spans, starts, runs].map(|data| bytes(&data));
        let (chunks, shift) = (integer(chunks), integer(shift));
        quote!(rt::bits::Bits { rows: #rows, chunks: #chunks, shift: #shift, spans: #spans, starts: #starts, runs: #runs })
    });
    let (count, chunk) = (integer(classes.len()), integer(bits::chunk_words(table.rules.len())));
    let words = collecting::rule_words(table);
    items.extend(quote! {
        /// For each column and each class of its values, the rules that accept it.
        const RULES: [rt::bits::Bits<&[u8]>; #count] = [#(#dimensions),*];
    });
    match (collecting::finds_all(proved), integer(table.rules.len())) {
        (true, rules) if classes.is_empty() => quote!(rt::every_rule::<#words>(#rules)),
        (true, _) => quote!(rt::bits::find_all::<#chunk, #count, #words>(&RULES, [#(#classes),*])),
        (false, _) => quote!(rt::bits::find::<#chunk, #count>(&RULES, [#(#classes),*], &POLICY)),
    }
}
