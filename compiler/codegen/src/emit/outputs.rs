//! What each rule gives: a static array of outputs, and code for those that are computed.

use std::collections::HashMap;
use std::sync::Arc;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::shape::{Object, Scalar};
use spine_core::table::{Formula, Output, Table, Then};
use spine_core::value::Value;

use super::expression::{self, Emitter, Local};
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
    /// Expressions for the outputs of `rule`, which is 0 for the default: the value itself, and a
    /// static reference to it if it is all literals.
    pub fn of_rule(&self, items: &mut TokenStream) -> (TokenStream, TokenStream) {
        let name = &self.types.get(self.shape).path;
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
            items.extend(quote!(#docs static OUTPUTS: [#name; #count] = [#(#rows),*];));
            return (
                if is_copy { quote!(OUTPUTS[#place]) } else { quote!(OUTPUTS[#place].clone()) },
                quote!(OUTPUTS.get(#place)),
            );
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
            enum Then { Literal(#name), #(#variants),* }
            #docs
            static OUTPUTS: [Then; #count] = [#(#entries),*];
        });
        let literal = if is_copy { quote!(*outputs) } else { quote!(outputs.clone()) };
        let reference = quote!(if let Then::Literal(outputs) = &OUTPUTS[#place] { Some(outputs) } else { None });
        (
            quote!(match &OUTPUTS[#place] { Then::Literal(outputs) => #literal, #(Then::#variants => #rows),* }),
            reference,
        )
    }

    fn row(&self, then: &[Then], sites: &mut Sites) -> TokenStream {
        let Named { path, members } = self.types.get(self.shape);
        let names = members.iter();
        let values = self.table.outputs.iter().zip(then).map(|(output, then)| match then {
            Then::Literal(Value::Null) => quote!(None),
            Then::Literal(value) => optional(self.literal(output, value), output.shape.nullable),
            Then::Computed(formula) => self.computed(output, formula, &sites.of(self.table, &output.name, formula)),
        });
        quote!(#path { #(#names: #values),* })
    }

    fn literal(&self, output: &Output, value: &Value) -> TokenStream {
        let Some((scalar, _)) = output.shape.as_scalar() else { return quote!(None) };
        match (scalar, value) {
            (Scalar::Integer, Value::Number(number)) => integer(number.normalize().mantissa()),
            (Scalar::Enum(closed), Value::String(word)) => {
                let Named { path, members } = self.types.get(closed);
                let variant = closed.words.iter().position(|known| known == word).map(|place| &members[place]);
                quote!(#path::#variant)
            }
            (Scalar::Temporal(unit), _) => {
                let (name, value) = (format_ident!("{unit:?}"), literals::operand(value));
                quote!(rt::#name::__new(#value))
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
        let value = emitter.value(formula.planned());
        let checked = match emitter.check(formula, &quote!(computed), &quote!(InvalidOutput)) {
            Some(check) => quote!({ let computed = #value; #check computed }),
            None => value,
        };
        if !output.is_conformed() {
            return optional(
                converted(output, formula.expr.nullable, checked, site),
                output.shape.nullable && !formula.expr.nullable,
            );
        }
        let value = if formula.expr.ty.is_scalar() { quote!(rt::Value::from(#checked)) } else { checked };
        let reader = self.types.field_reader(&output.field(), true);
        let reader = if output.shape.nullable { quote!(rt::nullable(#reader)) } else { reader };
        quote!(rt::conformed(&#value, #site, budget, #reader)?)
    }
}

/// From an operand, which is in its domain, to the type of a scalar output.
pub fn converted(output: &Output, is_option: bool, operand: TokenStream, site: &Ident) -> TokenStream {
    match output.shape.as_scalar() {
        Some((Scalar::Boolean | Scalar::Date, _)) => operand,
        Some((Scalar::Number | Scalar::NumberOrString | Scalar::Days, _)) if is_option => {
            quote!(rt::trimmed_option(#operand))
        }
        Some((Scalar::Number | Scalar::NumberOrString | Scalar::Days, _)) => quote!(rt::trimmed(#operand)),
        _ => quote!(#site.computed(rt::FromOperand::from_operand(#operand))?),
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
            self.items.extend(expression::site(&constant, table.site(name, formula)));
            constant
        };
        self.known.entry(Arc::as_ptr(formula)).or_insert_with(declare).clone()
    }
}
