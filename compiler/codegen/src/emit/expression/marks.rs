//! The marks of a plan as Rust: charges to `budget`, and values that are computed only once.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::budget::Charge;
use spine_core::feel::expr::{Expr, Op, Type};
use spine_core::feel::path::Path;
use spine_core::feel::plan::{Mark, Search};

use super::dynamic::slot_type;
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
                if let Some((path, payment)) = self.paid_fact(part) {
                    let value = self.fact(path);
                    return quote!(({
                        if #cell.is_first() { #payment }
                        #cell.get().unwrap_or_else(|| #cell.keep(#value))
                    }));
                }
                self.once(&quote!(#cell.get()), &quote!(#cell.keep), &quote!(), part, given)
            }
            Mark::Shared(slot) if given == Given::AsOperand && part.ty != Type::String => {
                let (slot, ty, computed) = (integer(*slot), slot_type(&part.slot()), inner());
                quote!((match budget.shared.read(#slot, |known| rt::take::<#ty>(known)) {
                    Some(known) => known?,
                    None => rt::shared(budget, #slot, #computed),
                }))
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

    /// For a list among the facts, under any marks: its path, and the statements that pay for it.
    pub fn paid_fact<'e>(&self, list: &'e Expr) -> Option<(&'e Path, TokenStream)> {
        let (mark, part) = match &list.op {
            Op::Marked(mark, part) => (mark, part),
            Op::Fact(path) => {
                let is_plain = self.item_of(list).is_some() && !path.leaf().in_list && !list.is_narrowed();
                return is_plain.then(|| (path, TokenStream::new()));
            }
            _ => return None,
        };
        let (path, earlier) = self.paid_fact(part)?;
        let payment = match mark {
            Mark::Charge(charge) => {
                let (charge, access) = (charge_path(*charge), self.access(path, false));
                let list = access.receiver();
                quote!(#earlier rt::paid(budget, #charge, &#list[..])?;)
            }
            Mark::Spend(steps) => {
                let steps = integer(*steps);
                quote!(#earlier budget.spend(#steps)?;)
            }
            Mark::Kept(slot) => {
                let cell = cell(*slot);
                quote!(if #cell.is_first() { #earlier })
            }
            _ => return None,
        };
        Some((path, payment))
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
