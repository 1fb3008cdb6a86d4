//! Computed strings. A chain of `+` is written into one buffer, and pays for each string that it would have made.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use spine_core::feel::expr::{Expr, Op};
use spine_core::feel::functions::Operation;
use spine_core::feel::plan::Mark;

use super::marks::charge_path;
use super::{Emitter, bare};

/// Whether computing it makes a string that a buffer could take.
fn makes_text(expr: &Expr) -> bool {
    match &expr.op {
        Op::Call(..) => true,
        Op::Marked(Mark::Charge(_), inner) | Op::Let(_, _, inner) => makes_text(inner),
        Op::If(_, then, otherwise) => makes_text(then) || makes_text(otherwise),
        _ => false,
    }
}

impl Emitter<'_> {
    /// A string that is never null, as a `String` of its own.
    pub fn owned_text(&self, expr: &Expr) -> TokenStream {
        let text = self.temporary("text");
        let written = self.write(expr, &text);
        quote!(({ let mut #text: String; #written #text }))
    }

    /// Statements that set `text`.
    fn write(&self, expr: &Expr, text: &Ident) -> TokenStream {
        match &expr.op {
            Op::Marked(Mark::Charge(charge), inner) => {
                let (written, charge) = (self.write(inner, text), charge_path(*charge));
                quote!(#written rt::paid(budget, #charge, &#text)?;)
            }
            Op::Let(number, value, body) => self.bound(*number, value, || self.write(body, text)),
            Op::If(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (bare(self.is_true(condition)), self.write(then, text), self.write(otherwise, text));
                quote!(if #condition { #then } else { #otherwise })
            }
            Op::Call(function, arguments) if function.operation == Operation::Concatenate => {
                let start = if makes_text(&arguments[0]) {
                    self.write(&arguments[0], text)
                } else {
                    let first = bare(self.value(&arguments[0]));
                    quote!(#text = rt::with_room(#first);)
                };
                let more = if makes_text(&arguments[1]) {
                    let more = self.owned_text(&arguments[1]);
                    quote!(&#more)
                } else {
                    bare(self.value(&arguments[1]))
                };
                quote!(#start rt::ops::append(&mut #text, #more)?;)
            }
            Op::Call(function, arguments) => {
                let call = self.text_call(function, arguments);
                quote!(#text = #call.into();)
            }
            _ => {
                let value = self.value(expr);
                quote!(#text = #value.to_owned();)
            }
        }
    }
}
