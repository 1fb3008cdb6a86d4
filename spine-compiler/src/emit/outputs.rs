//! What each rule gives: a static array of outputs, and code for those that are computed.

use std::collections::HashMap;
use std::sync::Arc;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::shape::{Object, Scalar};
use spine_core::table::{Formula, Output, Table, Then};
use spine_core::value::Value;

use super::expression::{Emitter, Local};
use super::literals::{self, integer};
use super::paths::Input;
use super::types::{self, Named, Types};

pub struct Outputs<'a> {
    pub table: &'a Table,
    pub shape: &'a Arc<Object>,
    pub types: &'a Types,
    pub input: &'a Input,
    pub columns: &'a [Local],
}

impl Outputs<'_> {
    /// An expression for the outputs of `rule`, which is 0 for the default.
    pub fn of_rule(&self, items: &mut TokenStream) -> TokenStream {
        let table = self.table;
        let results: Vec<&[Then]> =
            table.default.as_deref().into_iter().chain(table.rules.iter().map(|rule| &rule.then[..])).collect();
        let (count, place) = (
            integer(results.len()),
            if table.default.is_some() { quote!(rule as usize) } else { quote!(rule as usize - 1) },
        );
        let docs = super::docs::lines([if table.default.is_some() {
            "What the default gives, and then each rule."
        } else {
            "What each rule gives."
        }]);
        let is_copy = types::is_copy(self.shape);
        let is_literal = |then: &[Then]| then.iter().all(|then| then.formula().is_none());
        let mut sites = Sites::default();
        if results.iter().all(|then| is_literal(then)) {
            let rows = results.iter().map(|then| self.row(then, &mut sites));
            items.extend(quote!(#docs static OUTPUTS: [Outputs; #count] = [#(#rows),*];));
            return if is_copy { quote!(OUTPUTS[#place]) } else { quote!(OUTPUTS[#place].clone()) };
        }

        let (mut variants, mut rows, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        let mut entry = |then: &&[Then]| {
            let row = self.row(then, &mut sites);
            if is_literal(then) {
                return quote!(Then::Literal(#row));
            }
            let variant = known.entry(row.to_string()).or_insert_with(|| {
                rows.push(row);
                variants.push(format_ident!("Formula{}", rows.len()));
                variants.len() - 1
            });
            let variant = &variants[*variant];
            quote!(Then::#variant)
        };
        let entries: Vec<TokenStream> = results.iter().map(&mut entry).collect();
        let sites = sites.items;
        items.extend(quote! {
            #sites
            enum Then { Literal(Outputs), #(#variants),* }
            #docs
            static OUTPUTS: [Then; #count] = [#(#entries),*];
        });
        let literal = if is_copy { quote!(*outputs) } else { quote!(outputs.clone()) };
        quote!(match &OUTPUTS[#place] { Then::Literal(outputs) => #literal, #(Then::#variants => #rows),* })
    }

    fn row(&self, then: &[Then], sites: &mut Sites) -> TokenStream {
        let names = self.types.get(self.shape).members.iter();
        let values = self.table.outputs.iter().zip(then).map(|(output, then)| match then {
            Then::Literal(Value::Null) => quote!(None),
            Then::Literal(value) => optional(self.literal(output, value), output.nullable),
            Then::Computed(formula) => self.computed(output, formula, &sites.of(self.table, &output.name, formula)),
        });
        quote!(Outputs { #(#names: #values),* })
    }

    fn literal(&self, output: &Output, value: &Value) -> TokenStream {
        match (&output.scalar, value) {
            (Scalar::Integer, Value::Number(number)) => integer(number.normalize().mantissa()),
            (Scalar::Enum(closed), Value::String(word)) => {
                let Named { path, members } = self.types.get(closed);
                let variant = closed.words.iter().position(|known| known == word).map(|place| &members[place]);
                quote!(#path::#variant)
            }
            (Scalar::String, _) => {
                let text = literals::operand(value);
                quote!(rt::Cow::Borrowed(#text))
            }
            _ => literals::operand(value),
        }
    }

    fn computed(&self, output: &Output, formula: &Formula, site: &Ident) -> TokenStream {
        let emitter = Emitter { types: self.types, input: self.input, columns: self.columns, site };
        let value = emitter.value(&formula.expr);
        let checked = match emitter.check(formula, &quote!(computed), &quote!(InvalidOutput)) {
            Some(check) => quote!({ let computed = #value; #check computed }),
            None => value,
        };
        let converted = match output.scalar {
            Scalar::Integer | Scalar::Enum(_) | Scalar::String => {
                emitter.tried(&quote!(rt::FromOperand::from_operand(#checked)))
            }
            Scalar::Boolean | Scalar::Date => checked,
            _ if formula.expr.nullable => quote!(rt::trimmed_option(#checked)),
            _ => quote!(rt::trimmed(#checked)),
        };
        optional(converted, output.nullable && !formula.expr.nullable)
    }
}

fn optional(value: TokenStream, is_optional: bool) -> TokenStream {
    if is_optional { quote!(Some(#value)) } else { value }
}

/// A constant that names each distinct formula in errors.
#[derive(Default)]
struct Sites {
    known: HashMap<*const Formula, Ident>,
    items: TokenStream,
}

impl Sites {
    fn of(&mut self, table: &Table, name: &str, formula: &Arc<Formula>) -> Ident {
        let constant = format_ident!("FORMULA_{}", self.known.len() + 1);
        let declare = || {
            self.items.extend(site(&constant, table, name, formula));
            constant
        };
        self.known.entry(Arc::as_ptr(formula)).or_insert_with(declare).clone()
    }
}

pub fn site(constant: &Ident, table: &Table, name: &str, formula: &Formula) -> TokenStream {
    let (table, expression) = (&table.id, &formula.text);
    quote!(const #constant: rt::Site<'static> = rt::Site { table: #table, name: #name, expression: #expression };)
}
