//! A large table: static rule bitsets, which rustc compiles in time that barely grows with them.

use proc_macro2::TokenStream;
use quote::quote;
use spine_core::index::bits::{self, Bits, Policy};
use spine_core::table::HitPolicy;
use spine_prove::Proved;

use super::collecting;
use super::literals::{bytes, integer};

/// An expression for the hit, or for the bits of all that match, given the class in each tested dimension.
pub fn hit(proved: &Proved, classes: &[TokenStream], items: &mut TokenStream) -> TokenStream {
    let Proved { table, index, .. } = proved;
    let dimensions = index.tested().map(|dimension| {
        let Bits { rows, chunks, shift, spans, starts, runs } = Bits::new(dimension, &index.precedence);
        let ([rows, spans, starts, runs], chunks, shift) = ([rows, spans, starts, runs].map(|data| bytes(&data)), integer(chunks), integer(shift));
        quote!(rt::bits::Bits { rows: #rows, chunks: #chunks, shift: #shift, spans: #spans, starts: #starts, runs: #runs })
    });
    let Policy { is_unique, precedence } =
        Policy::new(table.hit_policy == HitPolicy::Unique && !proved.is_disjoint(), &index.precedence);
    let (count, chunk, precedence) =
        (integer(classes.len()), integer(bits::chunk_words(table.rules.len())), bytes(&precedence));
    let words = collecting::rule_words(table);
    items.extend(quote! {
        /// For each column and each class of its values, the rules that accept it.
        const RULES: [rt::bits::Bits<&[u8]>; #count] = [#(#dimensions),*];
        const POLICY: rt::bits::Policy<&[u8]> = rt::bits::Policy { is_unique: #is_unique, precedence: #precedence };
    });
    match (collecting::finds_all(proved), integer(table.rules.len())) {
        (true, rules) if classes.is_empty() => quote!(rt::every_rule::<#words>(#rules)),
        (true, _) => quote!(rt::bits::find_all::<#chunk, #count, #words>(&RULES, [#(#classes),*])),
        (false, _) => quote!(rt::bits::find::<#chunk, #count>(&RULES, [#(#classes),*], &POLICY)),
    }
}
