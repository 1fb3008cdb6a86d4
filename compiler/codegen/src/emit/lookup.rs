//! A large table that tests one value: the rule that wins in each of its classes.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;
use spine_core::table::HitPolicy;
use spine_prove::Proved;

use super::collecting;
use super::literals::bytes;

/// Whether a class always has one winner or none.
pub fn fits(proved: &Proved) -> bool {
    let may_clash = proved.table.hit_policy == HitPolicy::Unique && !proved.is_disjoint();
    proved.index.tested().count() == 1 && !may_clash && !collecting::finds_all(proved)
}

/// An expression for the hit.
pub fn hit(proved: &Proved, class: &TokenStream, items: &mut TokenStream) -> TokenStream {
    let dimension = proved.index.tested().next().expect("the table fits");
    let mut winners = vec![[0; 4]; dimension.classes.count() as usize];
    let mut open: BTreeSet<u32> = (0..dimension.classes.count()).collect();
    for &rule in &proved.index.precedence {
        for run in dimension.accepted(rule as usize).runs() {
            while let Some(&class) = open.range(run.clone()).next() {
                open.remove(&class);
                winners[class as usize] = (rule + 1).to_le_bytes();
            }
        }
    }
    let winners = bytes(winners.as_flattened());
    items.extend(quote! {
        /// For each class of the column's values, a `u32`: the rule that wins, or 0.
        static WINNERS: &[u8] = #winners;
    });
    quote!(rt::winner(WINNERS, #class))
}
