//! What `include_tables!` expands to.

use std::path::{Path, PathBuf};

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use spine_core::diagnostic::Code;
use spine_prove::Effort;
use spine_source::{Loader, Style};
use syn::parse::{ParseStream, Parser};
use syn::{LitStr, Token};

use crate::emit::Runtime;
use crate::pipeline::{self, Compilation};

/// The input is `$crate, "path"`, and then perhaps `, allow(lint, ...)`.
pub fn expand<T: From<TokenStream> + Into<TokenStream>>(input: T) -> T {
    let expanded = arguments.parse2(input.into()).map(|(runtime, path, allow)| compile(runtime, &path, &allow));
    expanded.unwrap_or_else(|error| error.to_compile_error()).into()
}

fn arguments(input: ParseStream<'_>) -> syn::Result<(TokenTree, LitStr, Vec<Code>)> {
    let (runtime, _): (TokenTree, Token![,]) = (input.parse()?, input.parse()?);
    let path = input.parse()?;
    let mut allow = Vec::new();
    while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
        let option: syn::Ident = input.parse()?;
        if option != "allow" {
            return Err(syn::Error::new(
                option.span(),
                "expected `allow(...)`, as in `include_tables!(\"tables\", allow(gap))`",
            ));
        }
        let lints;
        syn::parenthesized!(lints in input);
        let span = lints.span();
        for name in lints
            .parse::<TokenStream>()?
            .to_string()
            .split(',')
            .map(|name| name.replace(' ', ""))
            .filter(|name| !name.is_empty())
        {
            allow.push(Code::lint(&name).map_err(|why| syn::Error::new(span, why))?);
        }
    }
    Ok((runtime, path, allow))
}

fn compile(runtime: TokenTree, path: &LitStr, allow: &[Code]) -> TokenStream {
    let base = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
    let runtime = Runtime::Macro(runtime.into());
    let budget = match pipeline::budget() {
        Ok(budget) => budget,
        Err(why) => return report(&why, true, path.span()),
    };
    let compilation = Compilation::new(Loader::new(&base), Path::new(&path.value()), allow, budget, &runtime);
    let watched = compilation
        .sources
        .paths()
        .filter_map(|file| std::path::absolute(file).ok()?.into_os_string().into_string().ok());
    let reports = compilation.diagnostics.iter().map(|diagnostic| {
        let text = compilation.sources.render(std::slice::from_ref(diagnostic), Style::Plain);
        report(text.trim_end(), diagnostic.code.is_error(), path.span())
    });
    let items = &compilation.tokens;
    let variable = Effort::VARIABLE;
    // Cargo builds again when a file that is included changes, or a variable that is read.
    quote! {
        const _: ::core::option::Option<&::core::primitive::str> = ::core::option_env!(#variable);
        #(const _: &[u8] = ::core::include_bytes!(#watched);)*
        #(#reports)*
        #items
    }
}

fn report(text: &str, is_error: bool, span: Span) -> TokenStream {
    if is_error {
        return quote_spanned!(span=> ::core::compile_error!(#text););
    }
    // On stable Rust, using something deprecated is the only way for a macro to warn.
    let note = format!("\n{text}");
    quote_spanned! {span=>
        const _: () = {
            #[deprecated(note = #note)]
            const SPINE_WARNING: () = ();
            SPINE_WARNING
        };
    }
}
