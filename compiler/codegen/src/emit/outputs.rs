//! What each rule gives.

use std::collections::HashMap;
use std::sync::Arc;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use spine_core::shape::{Object, Scalar};
use spine_core::table::{Formula, Output, Table, Then};
use spine_core::value::Value;

use super::columns;
use super::computed::{Computed, optional};
use super::expression::{self, Emitter, Local, bare};
use super::literals::{self, integer};
use super::paths::Input;
use super::types::{self, Named, Types};

/// In a longer table, numbers are written in the form that compiles soonest.
const MOST_WRITTEN_PLAINLY: usize = 100;

pub struct Outputs<'a> {
    table: &'a Table,
    shape: &'a Arc<Object>,
    types: &'a Types,
    input: &'a Input,
    columns: &'a [Local],
    /// The code of each distinct formula.
    formulas: HashMap<*const Formula, TokenStream>,
    /// The constants and statics that the code needs.
    pub items: TokenStream,
}

impl<'a> Outputs<'a> {
    pub fn new(
        table: &'a Table,
        shape: &'a Arc<Object>,
        types: &'a Types,
        input: &'a Input,
        columns: &'a [Local],
    ) -> Self {
        Self { table, shape, types, input, columns, formulas: HashMap::new(), items: TokenStream::new() }
    }

    /// Expressions for the outputs of `rule`, which is 0 for the default: the value itself, and a
    /// static reference to it if it is all literals.
    pub fn of_any_rule(&mut self) -> (TokenStream, TokenStream) {
        let (table, name) = (self.table, self.types.get(self.shape).path.clone());
        let results = table.default.as_deref().into_iter().chain(table.rules.iter().map(|rule| &rule.then[..]));
        let (mut distinct, place) = self.distinct(results.collect());
        let is_copy = types::is_copy(self.shape);
        let count = integer(distinct.len());
        if distinct.iter().all(|then| is_literal(then)) {
            let rows: Vec<_> = distinct.iter().map(|then| self.row(then)).collect();
            self.items.extend(self.outputs_static(quote!([#name; #count]), &rows));
            let clone = (!is_copy).then(|| quote!(.clone()));
            return (quote!(OUTPUTS[#place] #clone), quote!(OUTPUTS.get(#place)));
        }

        let (mut variants, mut rows) = (Vec::new(), Vec::new());
        let mut known = HashMap::new();
        let entries: Vec<_> = distinct
            .drain(..)
            .map(|then| {
                let row = self.row(then);
                if is_literal(then) {
                    return quote!(Then::Literal(#row));
                }
                let variant = known.entry(row_key(then)).or_insert_with(|| {
                    rows.push(row);
                    variants.push(format_ident!("Formula{}", rows.len()));
                    variants.len() - 1
                });
                let variant = &variants[*variant];
                quote!(Then::#variant)
            })
            .collect();
        self.items.extend(quote!(enum Then { Literal(#name), #(#variants),* }));
        self.items.extend(self.outputs_static(quote!([Then; #count]), &entries));
        let literal = if is_copy { quote!(*outputs) } else { quote!(outputs.clone()) };
        let reference = quote!(if let Then::Literal(outputs) = &OUTPUTS[#place] { Some(outputs) } else { None });
        (
            quote!(match &OUTPUTS[#place] { Then::Literal(outputs) => #literal, #(Then::#variants => #rows),* }),
            reference,
        )
    }

    /// A time in a zone is not a constant.
    fn outputs_static(&self, ty: TokenStream, rows: &[TokenStream]) -> TokenStream {
        let is_zoned = |then: &Then| matches!(then, Then::Literal(Value::Temporal(time)) if time.zone.is_some());
        if self.table.results().flatten().any(is_zoned) {
            return quote!(static OUTPUTS: rt::LazyLock<#ty> = rt::LazyLock::new(|| [#(#rows),*]););
        }
        quote!(static OUTPUTS: #ty = [#(#rows),*];)
    }

    /// The rows to hold, and the place of `rule` among them. Where many rules give the same, it is held once.
    fn distinct(&mut self, results: Vec<&'a [Then]>) -> (Vec<&'a [Then]>, TokenStream) {
        let place = if self.table.default.is_some() { quote!(rule as usize) } else { quote!(rule as usize - 1) };
        let (mut distinct, mut known, mut places) = (Vec::new(), HashMap::new(), Vec::new());
        for &then in &results {
            let place = known.entry(row_key(then)).or_insert_with(|| {
                distinct.push(then);
                distinct.len() as u32 - 1
            });
            places.extend(place.to_le_bytes());
        }
        if results.len() <= MOST_WRITTEN_PLAINLY || 2 * distinct.len() > results.len() {
            return (results, place);
        }
        let places = literals::bytes(&places);
        self.items.extend(quote! {
            /// For each rule, a `u32`: its place in `OUTPUTS`.
            static PLACES: &[u8] = #places;
        });
        (distinct, quote!(rt::keys::u32_at(PLACES, #place)))
    }

    pub fn row(&mut self, then: &[Then]) -> TokenStream {
        let Named { path, members } = self.types.get(self.shape);
        let names = members.iter();
        let values = self.table.outputs.iter().zip(then).map(|(output, then)| match then {
            Then::Literal(Value::Null) => quote!(None),
            Then::Literal(value) => optional(self.literal(output, value), output.shape.nullable),
            Then::Computed(formula) => self.formula(output, formula),
        });
        quote!(#path { #(#names: #values),* })
    }

    fn literal(&self, output: &Output, value: &Value) -> TokenStream {
        let Some((scalar, _)) = output.shape.as_scalar() else { return quote!(None) };
        match (scalar, value) {
            (Scalar::Integer, Value::Number(number)) => integer(number.normalize().mantissa()),
            (_, Value::Number(number)) if self.table.rules.len() <= MOST_WRITTEN_PLAINLY => literals::decimal(*number),
            (_, Value::Number(number)) => literals::decimal_in_units(*number),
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
            _ => bare(literals::operand(value)),
        }
    }

    fn formula(&mut self, output: &Output, formula: &Arc<Formula>) -> TokenStream {
        if let Some(known) = self.formulas.get(&Arc::as_ptr(formula)) {
            return known.clone();
        }
        let site = format_ident!("FORMULA_{}", self.formulas.len() + 1);
        let emitter = Emitter::new(self.types, self.input, self.columns);
        let plan = columns::shortened(self.table, self.columns.len(), formula);
        let computed = Computed { output, formula, plan: &plan, site: &site, emitter: &emitter };
        let code = computed.code();
        if expression::may_fail(&code) {
            self.items.extend(expression::site(&site, self.table.site(&output.name, formula)));
        }
        self.formulas.insert(Arc::as_ptr(formula), code.clone());
        code
    }
}

fn is_literal(row: &[Then]) -> bool {
    row.iter().all(|then| then.formula().is_none())
}

/// It is the same for two rows just if their code is.
fn row_key(row: &[Then]) -> String {
    let key = |then: &Then| match then {
        Then::Literal(value) => format!("{value:?},"),
        Then::Computed(formula) => format!("{:p},", Arc::as_ptr(formula)),
    };
    row.iter().map(key).collect()
}
