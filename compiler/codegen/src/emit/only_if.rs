//! A node's `only_if`, as a function in its module.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::policy::{Node, OnlyIf, Source};

use super::expression::{self, Emitter};
use super::paths::Access;
use super::reads::Reads;
use super::types::Types;

pub fn items(node: &Node, types: &Types) -> Option<TokenStream> {
    let only_if = node.only_if()?;
    let (reads, site) = (Reads::new(&only_if.facts), format_ident!("ONLY_IF"));
    let (declaration, tested) = reads.declaration(&quote!(Tested), types);
    let plan = only_if.formula.planned().shortened(&[]);
    let truth = expression::at_site(&site, Emitter::new(types, &reads.input(), &[]).value(&plan));
    let site = expression::may_fail(&truth).then(|| expression::site(&site, only_if.site(&node.id)));
    let arena = expression::arena_for(&truth);
    Some(quote! {
        #[inline]
        pub(super) fn applies(input: &#tested, budget: &rt::Budget) -> Result<bool, rt::Error> {
            #arena
            Ok(#truth)
        }

        #declaration
        #site
    })
}

/// A call of `applies` in `module`, with a `budget`.
pub fn call(only_if: &OnlyIf, module: &Ident, lend: &dyn Fn(Source) -> Access) -> TokenStream {
    let tested =
        Reads::new(&only_if.facts).value(&quote!(super::#module::Tested), |place| lend(only_if.sources[place]));
    quote!(super::#module::applies(&#tested, budget))
}
