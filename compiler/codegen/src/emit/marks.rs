//! The marks of a plan as Rust: charges to `budget`, and values that are computed only once.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::budget::Charge;
use spine_core::feel::expr::{Expr, Type};
use spine_core::feel::plan::{Mark, Search};

use super::expression::Emitter;
use super::literals::integer;

/// How the code for a part gives its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Given {
    AsOperand,
    AsValue,
}

fn charge_path(charge: Charge) -> TokenStream {
    let name = format_ident!("{charge:?}");
    quote!(rt::Charge::#name)
}

fn cell(slot: usize) -> Ident {
    format_ident!("kept_{slot}")
}

impl Emitter<'_> {
    pub fn marked(&self, mark: &Mark, part: &Expr, given: Given) -> TokenStream {
        let inner = || if given == Given::AsValue { self.dynamic(part) } else { self.value(part) };
        let payment = match mark {
            Mark::Keeping(slots) => {
                let cells = slots.iter().copied().map(cell);
                let inner = inner();
                return quote!(({ #(let #cells = rt::Kept::default();)* #inner }));
            }
            Mark::Kept(slot) => {
                let cell = cell(*slot);
                return self.once(&quote!(#cell.get()), &quote!(#cell.keep), &quote!(), part, given);
            }
            Mark::Shared(slot) => {
                let slot = integer(*slot);
                return self.once(
                    &quote!(budget.shared.get(#slot)),
                    &quote!(budget.shared.keep),
                    &quote!(#slot,),
                    part,
                    given,
                );
            }
            Mark::Spend(steps) => {
                let steps = integer(*steps);
                quote!(budget.spend(#steps))
            }
            Mark::Charge(charge) => {
                let charge = charge_path(*charge);
                match given {
                    Given::AsValue => quote!(budget.charge(#charge, &charged)),
                    Given::AsOperand if part.ty == Type::String => quote!(budget.charge_text(#charge, charged)),
                    Given::AsOperand => quote!(budget.charge(#charge, &rt::Value::from(charged))),
                }
            }
            Mark::Search(Search { pattern, flags, finds_all }) => {
                let (pattern, flags) = (&**pattern, &**flags);
                let text = if given == Given::AsValue {
                    self.borrowed(&quote!(&charged), &Type::String)
                } else {
                    quote!(charged)
                };
                quote!(rt::charge_search(budget, #text, #pattern, #flags, #finds_all))
            }
        };
        let (inner, payment) = (inner(), self.tried(&payment));
        quote!(({ let charged = #inner; #payment; charged }))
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
        let computed = self.dynamic(part);
        let value = quote!((if let Some(known) = #get { known } else { #keep(#slot #computed) }));
        match given {
            Given::AsValue => value,
            Given::AsOperand if part.ty == Type::String => self.taken(&value, &part.slot()),
            Given::AsOperand => self.borrowed(&quote!(&#value), &part.slot()),
        }
    }

    /// Pays for a list of facts that `items` goes through where it lies.
    pub fn charged_items(&self, charge: Charge, items: &TokenStream, item: &Type) -> TokenStream {
        let charge = charge_path(charge);
        let steps = if *item == Type::String {
            quote!(#charge.of_texts(items.clone()))
        } else {
            quote!(#charge.of_scalars(items.len()))
        };
        let payment = self.tried(&quote!(budget.spend(#steps)));
        quote!(({ let items = #items; #payment; items }))
    }
}
