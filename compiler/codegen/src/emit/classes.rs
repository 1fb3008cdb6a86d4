//! From a column's value to the number of its class.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::index::keys::{self, Buckets};
use spine_core::index::words::Words;
use spine_core::index::{Classes, Layout};
use spine_core::value::Value;

use super::literals::{bytes, cut, integer};
use super::types::Named;

/// Up to this many cuts or words are simply compared.
const FEW: usize = 8;

/// A column in a local variable.
pub struct Held {
    pub variable: Ident,
    /// For the statics that belong to the column.
    pub constant: Ident,
    pub kind: Kind,
    /// Whether the variable is an `Option`.
    pub nullable: bool,
}

/// A column that is just a fact keeps the fact's type, where that is quicker to classify.
pub enum Kind {
    Operand,
    Integer,
    /// Its variants are the classes, in order.
    Enum(Named),
}

/// An expression for the class, with any statics that it needs added to `items`.
pub fn class(held: &Held, classes: &Classes, items: &mut TokenStream) -> TokenStream {
    let variable = &held.variable;
    let value = if held.nullable { quote!(value) } else { quote!(#variable) };
    let name = format_ident!("{}_CLASSES", held.constant);
    let strings: Vec<&str> = classes.definite().iter().filter_map(Value::as_str).collect();
    let definite = match (&classes.layout, &held.kind) {
        _ if classes.definite().len() == 1 => return quote!(usize::from(#variable.is_none())),
        (_, Kind::Enum(_)) => quote!(#value as usize),
        (Layout::Ordered { set, cuts, .. }, kind) => match keys::of_cuts(cuts, set.is_whole()) {
            Some((scale, cuts)) => {
                let scale = integer(scale);
                let key = match kind {
                    Kind::Integer => quote!(rt::keys::of_integer(#value)),
                    _ if set.is_date => quote!(rt::keys::of_integer(rt::day_number(#value))),
                    _ if set.unit.is_some() => quote!(rt::keys::of_decimal(#value.amount, #scale)),
                    _ => quote!(rt::keys::of_decimal(#value, #scale)),
                };
                keyed(&key, &cuts, &name, items)
            }
            None => {
                let cuts = cuts.iter().copied().map(cut);
                items.extend(quote!(static #name: &[rt::Cut] = &[#(#cuts),*];));
                let place = if set.unit.is_some() { quote!(#value.amount) } else { quote!(rt::operand(&#value)) };
                quote!(rt::keys::search_exactly(#place, #name))
            }
        },
        (Layout::Listed { .. }, _) if strings.is_empty() => match classes.samples[1] {
            Value::Boolean(true) => quote!(usize::from(#value)),
            _ => quote!(usize::from(!#value)),
        },
        (Layout::Listed { classes, .. }, _) => listed(&value, &strings[..classes.len()], &name, items),
        (Layout::Alphabetical, _) => quote!(rt::words::alphabetical(#value, &[#(#strings),*])),
    };
    let null = integer(classes.count() - 1);
    match (held.nullable, definite.to_string() == quote!(usize::from(value)).to_string()) {
        (false, _) => definite,
        (true, true) => quote!(#variable.map_or(#null, usize::from)),
        (true, false) => quote!(#variable.map_or(#null, |value| #definite)),
    }
}

fn keyed(key: &TokenStream, cuts: &[i64], name: &Ident, items: &mut TokenStream) -> TokenStream {
    if cuts.len() <= FEW {
        let cuts = cuts.iter().copied().map(integer);
        return quote!(rt::keys::count_below(#key, &[#(#cuts),*]));
    }
    let Buckets { base, shift, probes, first, cuts } = Buckets::new(cuts);
    let (base, shift, probes, first, cuts) =
        (integer(base), integer(shift), integer(probes), bytes(&first), bytes(&cuts));
    items.extend(quote! {
        const #name: rt::keys::Buckets<&[u8]> = rt::keys::Buckets { base: #base, shift: #shift, probes: #probes, first: #first, cuts: #cuts };
    });
    quote!(#name.class(#key))
}

fn listed(value: &TokenStream, words: &[&str], name: &Ident, items: &mut TokenStream) -> TokenStream {
    if words.len() <= FEW {
        return quote!(rt::words::position(#value, &[#(#words),*]));
    }
    let Words { slots, starts, text } = Words::new(words);
    let (slots, starts, text) = (bytes(&slots), bytes(&starts), bytes(&text));
    items.extend(quote!(const #name: rt::words::Words<&[u8]> = rt::words::Words { slots: #slots, starts: #starts, text: #text };));
    quote!(#name.class(#value))
}
