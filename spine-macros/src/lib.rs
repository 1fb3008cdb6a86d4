//! The procedural half of `spine_runtime::include_tables!`. Use it through that macro.

#![forbid(unsafe_code)]

use proc_macro::TokenStream;

/// Takes `$crate`, a path and any options.
#[doc(hidden)]
#[proc_macro]
pub fn compile_tables(input: TokenStream) -> TokenStream {
    spine_compiler::expand(input)
}
