//! A node's `only_if`, as a function in its module.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::policy::{Node, OnlyIf, Source};

use super::expression::{self, Emitter};
use super::names::{Case, Scope};
use super::paths::{Access, Input};
use super::types::{Strings, Types};

pub fn items(node: &Node, types: &Types) -> Option<TokenStream> {
    let only_if = node.only_if()?;
    let (fields, plan, site) = (fields(only_if), only_if.formula.planned(), format_ident!("ONLY_IF"));
    let field_types = only_if.facts.fields.iter().map(|field| types.rust_type(&field.shape, Strings::Owned));
    let (declared, elided) = if fields.is_empty() { Default::default() } else { (quote!(<'a>), quote!(<'_>)) };
    let input = Input { fields: fields.clone().into(), is_borrowed: true };
    let truth = Emitter { types, input: &input, columns: &[], site: &site }.value(plan);
    let arena = expression::may_use_arena(plan).then(|| quote!(let arena = rt::Arena::default();));
    let (allowances, declaration) =
        (expression::allowances([plan].into_iter()), expression::site(&site, only_if.site(&node.id)));
    Some(quote! {
        pub(super) struct Tested #declared { #(pub #fields: &'a #field_types),* }

        #declaration

        #allowances
        #[allow(unused_variables, clippy::unnecessary_wraps, clippy::needless_question_mark)]
        pub(super) fn applies(input: &Tested #elided, budget: &rt::Budget) -> Result<bool, rt::Error> {
            #arena
            Ok(#truth)
        }
    })
}

/// A call of `applies` in `module`, with a `budget`.
pub fn call(only_if: &OnlyIf, module: &Ident, lend: &dyn Fn(Source) -> Access) -> TokenStream {
    let (fields, values) = (fields(only_if), only_if.sources.iter().map(|source| lend(*source).reference()));
    let fields = fields
        .iter()
        .zip(values)
        .map(|(field, value)| if *field == value.to_string() { value } else { quote!(#field: #value) });
    quote!(super::#module::applies(&super::#module::Tested { #(#fields),* }, budget))
}

fn fields(only_if: &OnlyIf) -> Vec<Ident> {
    Scope::new(Case::Snake, &[]).all(only_if.facts.names())
}
