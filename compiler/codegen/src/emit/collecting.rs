//! Tables in which several rules count at once: those that collect, and an ANY that is not proved.

use std::sync::Arc;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use spine_core::feel::expr::Type;
use spine_core::shape::{Object, Scalar};
use spine_core::table::{HitPolicy, Table};
use spine_prove::Proved;

use super::computed::converted;
use super::expression::{at_site, operand_type};
use super::literals::integer;
use super::paths::Access;
use super::types::Types;

pub fn finds_all(proved: &Proved) -> bool {
    proved.table.hit_policy.is_collecting() || (proved.table.hit_policy == HitPolicy::Any && !proved.is_disjoint())
}

pub fn rule_words(table: &Table) -> TokenStream {
    integer(table.rules.len().div_ceil(64))
}

pub fn verdict_type(table: &Table) -> TokenStream {
    let words = rule_words(table);
    if table.hit_policy.is_listing() {
        let computed = integer(table.results().filter(|then| then.iter().any(|then| then.formula().is_some())).count());
        quote! {
            /// The outputs of every rule that matches.
            pub type Verdict = rt::Hits<Outputs, #words, #computed>;
        }
    } else if table.hit_policy.is_collecting() {
        quote! {
            /// The combined output, and the rules that went into it.
            pub type Verdict = rt::Aggregate<Outputs, #words>;
        }
    } else {
        quote! {
            /// The outputs, and the rule that gave them.
            pub type Verdict = rt::Verdict<Outputs>;
        }
    }
}

/// The result, given `matched` and a closure `row` from a rule to what it gives.
pub fn result(table: &Table, rows: &Arc<Object>, outputs: &Arc<Object>, types: &Types) -> TokenStream {
    let has_default = table.default.is_some();
    let Some(by) = table.hit_policy.aggregation() else { return quote!(rt::listed(matched, #has_default, row)) };
    let (by, output, row_shape) = (format_ident!("{by:?}"), &table.verdict[0], &table.outputs[0].shape);
    let (field, row_field) = (&types.get(outputs).members[0], &types.get(rows).members[0]);
    let is_integer = matches!(output.shape.as_scalar(), Some((Scalar::Integer, _)));
    let operand = Access::Place(quote!(row.#row_field)).opened(row_shape).operand(row_shape);
    // Only whether a string is there matters to a count, and a `Value` would copy it.
    let value = match table.hit_policy.name() {
        "COLLECT COUNT" if row_shape.nullable => quote!(row.#row_field.is_some().then_some(true)),
        "COLLECT COUNT" => quote!(true),
        _ => operand,
    };
    let ty = operand_type(&Type::of_shape(&output.shape));
    let ty = if output.shape.nullable { quote!(Option<#ty>) } else { ty };
    let scalar = output.shape.as_scalar().map(|(scalar, _)| scalar);
    let total = converted(scalar, output.shape.nullable, quote!(rt::take::<#ty>(&total)?));
    let total = at_site(&format_ident!("site"), total);
    let (id, name, policy) = (&table.id, &output.name, table.hit_policy.name());
    quote! {
        let site = rt::Site { table: #id, name: #name, expression: #policy };
        let value = |rule| row(rule).map(|row| rt::Value::from(#value));
        let total = rt::total_of(&matched, #has_default, rt::Aggregation::#by, #is_integer, site, value)?;
        Ok(rt::aggregate(Outputs { #field: #total }, matched, #has_default))
    }
}

/// What `rt::Hits` needs to know of a listing table's outputs.
pub fn listing(table: &Table, outputs: &Arc<Object>, literal: &TokenStream, types: &Types) -> Option<TokenStream> {
    let mut columns: Vec<_> = outputs.names().zip(types.get(outputs).members.iter()).collect();
    columns.sort_by_key(|(name, _)| *name);
    let columns = columns.into_iter().map(|(name, field)| quote!(.column(#name, rows.clone().map(|row| &row.#field))));
    table.hit_policy.is_listing().then(|| {
        quote! {
            impl rt::Listing for Outputs {
                const POLICY: rt::bits::Policy<&'static [u8]> = POLICY;

                #[inline]
                fn literal(rule: u32) -> Option<&'static Self> { #literal }

                fn write_columns<'a>(rows: impl ::core::iter::Iterator<Item = &'a Self> + ::core::clone::Clone, out: &mut String) {
                    rt::Fields::new(out) #(#columns)* .end();
                }
            }
        }
    })
}
