//! From a column's value to its class. A few thresholds are compared as they were written, and many are searched.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::domain::{Cut, Ordered};
use spine_core::index::keys::{self, Buckets};
use spine_core::index::words::Words;
use spine_core::index::{Classes, Layout};
use spine_core::shape::{Enum, Scalar};
use spine_core::value::Value;

use super::columns::is_integer;
use super::expression::{Holding, Local};
use super::literals::{Subject, bytes, cut, integer};

/// Up to this many cuts or words are simply compared.
const FEW: usize = 8;

/// A column that the rules test.
pub struct Tested<'a> {
    pub local: &'a Local,
    /// For the statics that belong to it.
    pub name: &'a str,
    pub classes: &'a Classes,
}

/// Some comparisons, after a statement that readies their `value`.
struct Thresholds {
    readying: Option<TokenStream>,
    subject: Subject,
    value: TokenStream,
}

impl Tested<'_> {
    /// Set if the variable is an enum whose variants are the classes, in order.
    pub fn as_enum(&self) -> Option<&std::sync::Arc<Enum>> {
        let Holding::Copy(shape) = &self.local.holding else { return None };
        let (Scalar::Enum(closed), _) = shape.as_scalar()? else { return None };
        self.strings().into_iter().eq(closed.words.iter().map(|word| &**word)).then_some(closed)
    }

    fn strings(&self) -> Vec<&str> {
        self.classes.definite().iter().filter_map(Value::as_str).collect()
    }

    /// The variable where it is not null, and the same as an operand.
    fn definite(&self) -> (TokenStream, TokenStream) {
        let value = if self.local.nullable { quote!(value) } else { self.local.variable.clone() };
        (value.clone(), Local { variable: value, ..self.local.clone() }.operand())
    }

    fn or_null(&self, null: &TokenStream, definite: TokenStream) -> TokenStream {
        let variable = &self.local.variable;
        if self.local.nullable { quote!(match #variable { None => #null, Some(value) => #definite }) } else { definite }
    }

    /// An expression for the class as one of these, with any statics that it needs added to `items`.
    pub fn one_of(&self, classes: &[TokenStream], items: &mut TokenStream) -> TokenStream {
        let definite = &classes[..self.classes.definite().len()];
        let Some((last, others)) = definite.split_last() else { return classes[0].clone() };
        let chosen = match &self.classes.layout {
            _ if others.is_empty() => Some(last.clone()),
            Layout::Ordered { set, cuts, .. } => {
                self.thresholds(set, cuts).and_then(|Thresholds { readying, subject, value }| {
                    let tests = cuts.iter().map(|cut| subject.is_below(&value, *cut)).collect::<Option<Vec<_>>>()?;
                    let chain = quote!(#(if #tests { #others } else)* { #last });
                    Some(if readying.is_some() { quote!({ #readying #chain }) } else { chain })
                })
            }
            Layout::Listed { .. } if (1..=FEW + 1).contains(&self.strings().len()) => {
                let ((_, word), words) = (self.definite(), self.strings());
                Some(quote!(match #word { #(#words => #others,)* _ => #last }))
            }
            _ => None,
        };
        match chosen {
            Some(chosen) => self.or_null(&classes[classes.len() - 1], chosen),
            None => {
                let number = self.number(items);
                quote!([#(#classes),*][#number])
            }
        }
    }

    /// An expression for the number of the class.
    pub fn number(&self, items: &mut TokenStream) -> TokenStream {
        let (value, operand) = self.definite();
        let name = format_ident!("{}_CLASSES", self.name.to_ascii_uppercase());
        let strings = self.strings();
        let definite = match &self.classes.layout {
            _ if self.classes.definite().len() <= 1 => quote!(0),
            _ if self.as_enum().is_some() => quote!(#value as usize),
            Layout::Ordered { set, cuts, .. } => {
                self.counted(set, cuts).unwrap_or_else(|| self.searched(set, cuts, &name, items))
            }
            Layout::Listed { .. } if strings.is_empty() => match self.classes.samples[1] {
                Value::Boolean(true) => quote!(usize::from(#value)),
                _ => quote!(usize::from(!#value)),
            },
            Layout::Listed { classes, .. } => listed(&operand, &strings[..classes.len()], &name, items),
            Layout::Alphabetical => quote!(rt::words::alphabetical(#operand, &[#(#strings),*])),
        };
        self.or_null(&integer(self.classes.count() - 1), definite)
    }

    /// `None` if the cuts are too many, or are times.
    fn thresholds(&self, set: &Ordered, cuts: &[Cut]) -> Option<Thresholds> {
        if cuts.len() > FEW || set.unit.is_some() {
            return None;
        }
        let (value, operand) = self.definite();
        let plain = |subject, value| Some(Thresholds { readying: None, subject, value });
        if set.is_date {
            return plain(Subject::Date, value);
        }
        if is_integer(&self.local.holding) && cuts.iter().all(|cut| Subject::Integer.threshold(cut.at).is_some()) {
            return plain(Subject::Integer, value);
        }
        let is_scaled = self.local.exact.is_some_and(|(_, is_scaled)| is_scaled);
        let is_decimal = matches!(self.local.holding, Holding::Copy(_));
        // A value whose scale is not known is scaled once, and not for each threshold.
        match keys::of_cuts(cuts, false).filter(|_| !is_scaled && (is_decimal || cuts.len() > 1)) {
            Some((scale, _)) if !is_integer(&self.local.holding) => {
                let scale = integer(scale);
                let readying = Some(quote!(let value = rt::Key::<#scale>::from(#value);));
                Some(Thresholds { readying, subject: Subject::Number, value: quote!(value) })
            }
            _ => plain(Subject::Number, operand),
        }
    }

    fn counted(&self, set: &Ordered, cuts: &[Cut]) -> Option<TokenStream> {
        let Thresholds { readying, subject, value } = self.thresholds(set, cuts)?;
        let tests = cuts.iter().map(|cut| subject.is_above(&value, *cut)).collect::<Option<Vec<_>>>()?;
        Some(quote!({ #readying #(usize::from(#tests))+* }))
    }

    fn searched(&self, set: &Ordered, cuts: &[Cut], name: &Ident, items: &mut TokenStream) -> TokenStream {
        let (value, operand) = self.definite();
        let Some((scale, keys)) = keys::of_cuts(cuts, set.is_whole() || is_integer(&self.local.holding)) else {
            let cuts = cuts.iter().copied().map(cut);
            items.extend(quote!(static #name: &[rt::Cut] = &[#(#cuts),*];));
            let place = if set.unit.is_some() { quote!(#value.amount) } else { quote!(#operand.decimal()) };
            return quote!(rt::keys::search_exactly(#place, #name));
        };
        let scale = integer(scale);
        let key = match self.local.holding {
            _ if is_integer(&self.local.holding) => quote!(rt::keys::of_integer(#value)),
            _ if set.is_date => quote!(rt::keys::of_integer(rt::day_number(#value))),
            _ if set.unit.is_some() => quote!(rt::keys::of_decimal(#value.amount, #scale)),
            Holding::Copy(_) => quote!(rt::keys::of_decimal(#value, #scale)),
            _ => quote!(#value.key(#scale)),
        };
        let Buckets { base, shift, probes, first, cuts } = Buckets::new(&keys);
        let (base, shift, probes) = (integer(base), integer(shift), integer(probes));
        let (first, cuts) = (bytes(&first), bytes(&cuts));
        items.extend(quote! {
            const #name: rt::keys::Buckets<&[u8]> =
                rt::keys::Buckets { base: #base, shift: #shift, probes: #probes, first: #first, cuts: #cuts };
        });
        quote!(#name.class(#key))
    }
}

fn listed(value: &TokenStream, words: &[&str], name: &Ident, items: &mut TokenStream) -> TokenStream {
    if words.len() <= FEW {
        return quote!(rt::words::position(#value, &[#(#words),*]));
    }
    let Words { slots, starts, text } = Words::new(words);
    let (slots, starts, text) = (bytes(&slots), bytes(&starts), bytes(&text));
    items.extend(quote! {
        const #name: rt::words::Words<&[u8]> = rt::words::Words { slots: #slots, starts: #starts, text: #text };
    });
    quote!(#name.class(#value))
}
