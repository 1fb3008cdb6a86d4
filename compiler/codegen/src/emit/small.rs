//! A small table, as a reviewer would write it: one `match` over the classes of its columns.
//!
//! It has no wildcard arm, so rustc checks once more that every case is decided.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::index::{ClassSet, Layout};
use spine_core::table::Hit;
use spine_core::value::Value;
use spine_prove::Proved;

use super::classes::Tested;
use super::grid::Grid;
use super::names::{Case, Scope};
use super::types::{Named, Types};
use super::{collecting, docs, literals};

const MOST_RULES: usize = 64;
const MOST_COMBINATIONS: usize = 4096;
/// In all the columns of a table that tests each rule on its own.
const MOST_CLASSES: u32 = 256;

pub fn is_small(proved: &Proved) -> bool {
    let counts = || proved.index.tested().map(|dimension| dimension.classes.count());
    let has_few_rules = proved.table.rules.len() <= MOST_RULES;
    if collecting::finds_all(proved) {
        return has_few_rules && !proved.table.rules.is_empty() && counts().sum::<u32>() <= MOST_CLASSES;
    }
    let combinations = counts().fold(1usize, |product, count| product.saturating_mul(count as usize));
    counts().next().is_none() || (combinations <= MOST_COMBINATIONS && has_few_rules)
}

/// One position in the matched tuple.
pub struct Axis {
    /// The statement that finds the class, unless the column's own value is matched.
    pub statement: Option<TokenStream>,
    value: TokenStream,
    patterns: Vec<TokenStream>,
}

impl Axis {
    /// `column` is its name as it is written.
    pub fn new(tested: &Tested<'_>, column: &str, types: &mut Types) -> Self {
        let classes = tested.classes;
        let own = match (tested.as_enum(), classes.definite()) {
            (Some(closed), _) => {
                let Named { path, members } = types.get(closed);
                Some(members.iter().map(|variant| quote!(#path::#variant)).collect::<Vec<_>>())
            }
            (_, both @ [Value::Boolean(_), Value::Boolean(_)]) => Some(both.iter().map(literals::operand).collect()),
            _ => None,
        };
        if let Some(mut patterns) = own {
            if tested.local.nullable {
                patterns = patterns.into_iter().map(Some).chain([None]).map(literals::optional).collect();
            }
            return Self { statement: None, value: tested.local.variable.clone(), patterns };
        }

        let name = types.fresh_name(&format!("{column} class"));
        let cells: Vec<String> = (0..classes.count()).map(|class| classes.describe(&ClassSet::only(class))).collect();
        let is_ordered = !matches!(classes.layout, Layout::Listed { .. });
        let words: Vec<String> = cells.iter().map(|cell| in_words(cell, is_ordered)).collect();
        let variants: Vec<Ident> = Scope::new(Case::Camel, &[]).all(words.iter().map(String::as_str));
        let docs = docs::lines([format!("What the rules can tell apart in {}.", docs::code(column))]);
        types.items.extend(quote! {
            #docs
            #[derive(Clone, Copy)]
            enum #name { #(#variants),* }
        });
        let patterns: Vec<_> = variants.iter().map(|variant| quote!(#name::#variant)).collect();
        let (variable, class) = (format_ident!("{}_class", tested.name), tested.one_of(&patterns, &mut types.plumbing));
        Self { statement: Some(quote!(let #variable = #class;)), value: quote!(#variable), patterns }
    }

    fn pattern(&self, classes: &ClassSet) -> TokenStream {
        let patterns = classes.classes().map(|class| &self.patterns[class as usize]);
        quote!(#(#patterns)|*)
    }

    fn is_all(&self, classes: &ClassSet) -> bool {
        classes.classes().count() == self.patterns.len()
    }
}

fn tuple(parts: Vec<TokenStream>) -> TokenStream {
    if parts.len() == 1 { quote!(#(#parts)*) } else { quote!((#(#parts),*)) }
}

/// The `match`. `result` gives the expression for each hit. Earlier arms win.
pub fn decision(proved: &Proved, axes: &[Axis], mut result: impl FnMut(Hit) -> TokenStream) -> TokenStream {
    let arms = Grid::new(proved).arms(proved);
    if axes.is_empty() {
        return result(arms[0].1);
    }
    let pattern = |region: &Vec<ClassSet>| {
        let is_catch_all = axes.iter().zip(region).all(|(axis, classes)| axis.is_all(classes));
        let part = |(at, (axis, classes)): (usize, (&Axis, &ClassSet))| {
            if axis.is_all(classes) && !(is_catch_all && at == 0) { quote!(_) } else { axis.pattern(classes) }
        };
        tuple(axes.iter().zip(region).enumerate().map(part).collect())
    };
    let arms = arms.chunk_by(|a, b| a.1 == b.1).map(|alike| {
        let (patterns, result) = (alike.iter().map(|(region, _)| pattern(region)), result(alike[0].1));
        quote!(#(#patterns)|* => #result)
    });
    let subject = tuple(axes.iter().map(|axis| axis.value.clone()).collect());
    quote!(match #subject { #(#arms),* })
}

/// For a table in which several rules count: whether each matches, in order of precedence.
pub fn matched(proved: &Proved, axes: &[Axis]) -> TokenStream {
    let rules = proved.index.precedence.iter().map(|&rule| {
        let accepted = axes.iter().zip(proved.index.tested().map(|dimension| dimension.accepted(rule as usize)));
        let tests = accepted.filter(|(axis, classes)| !axis.is_all(classes)).map(|(axis, classes)| {
            let (value, pattern) = (&axis.value, axis.pattern(classes));
            if pattern.is_empty() { quote!(false) } else { quote!(matches!(#value, #pattern)) }
        });
        tests.reduce(|all, test| quote!(#all && #test)).unwrap_or_else(|| quote!(true))
    });
    quote!(rt::matched([#(#rules),*]))
}

/// `[1..2.5)` as "from 1 below 2 point 5".
fn in_words(cell: &str, is_ordered: bool) -> String {
    if cell.starts_with("not(") {
        return "other".to_owned();
    }
    let cell = cell.replace("date(", "").replace("\")", "\"");
    let words = match cell.split_once("..").filter(|_| is_ordered) {
        Some((low, high)) => format!(
            "{} {low} {} {high}",
            if low.starts_with('[') { "from" } else { "above" },
            if high.ends_with(']') { "to" } else { "below" }
        ),
        None if is_ordered && !cell.starts_with(['<', '>', 'n']) => format!("is {cell}"),
        None => cell,
    };
    if words.contains('"') { words } else { words.replace('.', " point ").replace('-', " minus ") }
}
