//! The marks of a plan as Rust: charges to `budget`, and values that are computed only once.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::budget::Charge;
use spine_core::feel::expr::{Expr, Type};
use spine_core::feel::plan::{Mark, Search};

use super::{Emitter, bare};
use crate::emit::literals::integer;

/// How the code for a part gives its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Given {
    AsOperand,
    AsValue,
}

pub fn charge_path(charge: Charge) -> TokenStream {
    let name = format_ident!("{charge:?}");
    quote!(rt::Charge::#name)
}

fn cell(slot: usize) -> Ident {
    format_ident!("kept_{slot}")
}

/// The statements that give a loop its empty slots.
pub fn keeping(slots: &[usize]) -> TokenStream {
    let cells = slots.iter().copied().map(cell);
    quote!(#(let #cells = rt::Kept::default();)*)
}

impl Emitter<'_> {
    pub(super) fn marked(&self, mark: &Mark, part: &Expr, given: Given) -> TokenStream {
        let inner = || bare(if given == Given::AsValue { self.dynamic(part) } else { self.value(part) });
        match mark {
            Mark::Keeping(slots) => {
                let (cells, inner) = (keeping(slots), inner());
                quote!(({ #cells #inner }))
            }
            Mark::Kept(slot) => {
                let cell = cell(*slot);
                self.once(&quote!(#cell.get()), &quote!(#cell.keep), &quote!(), part, given)
            }
            Mark::Shared(slot) => {
                let slot = integer(*slot);
                self.once(&quote!(budget.shared.get(#slot)), &quote!(budget.shared.keep), &quote!(#slot,), part, given)
            }
            Mark::Spend(steps) => {
                let (steps, inner) = (integer(*steps), inner());
                quote!(rt::spent(budget, #steps, #inner)?)
            }
            Mark::Charge(charge) => {
                let (charge, inner) = (charge_path(*charge), inner());
                quote!(rt::paid(budget, #charge, #inner)?)
            }
            Mark::Search(Search { pattern, flags, finds_all }) => {
                let (pattern, flags, inner) = (&**pattern, &**flags, inner());
                let text = match given {
                    Given::AsValue => self.borrowed(&quote!(&searched), &Type::String),
                    Given::AsOperand => quote!(searched),
                };
                quote!(({
                    let searched = #inner;
                    rt::charge_search(budget, #text, #pattern, #flags, #finds_all)?;
                    searched
                }))
            }
        }
    }

    /// `keep` is called with `slot` and the value, and gives the value back.
    fn once(
        &self,
        get: &TokenStream,
        keep: &TokenStream,
        slot: &TokenStream,
        part: &Expr,
        given: Given,
    ) -> TokenStream {
        let computed = bare(self.dynamic(part));
        let value = quote!((if let Some(known) = #get { known } else { #keep(#slot #computed) }));
        match given {
            Given::AsValue => value,
            Given::AsOperand if part.ty == Type::String => self.taken(&value, &part.slot()),
            Given::AsOperand => self.borrowed(&quote!(&#value), &part.slot()),
        }
    }
}
