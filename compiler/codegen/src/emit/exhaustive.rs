//! A small table: one `match` over the classes of its columns, with no wildcard arm.
//!
//! rustc checks that the match is exhaustive, and runs it at compile time to fill a lookup array.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use spine_core::index::{ClassSet, Dimension, Layout};
use spine_core::table::{Hit, HitPolicy};
use spine_core::value::Value;
use spine_prove::Proved;

use super::classes::{Held, Kind};
use super::docs;
use super::literals::integer;
use super::names::{Case, Scope};
use super::types::{Named, Types};

const MOST_RULES: usize = 64;
const MOST_COMBINATIONS: usize = 4096;

pub fn is_small(proved: &Proved) -> bool {
    let combinations = proved
        .index
        .tested()
        .fold(1usize, |product, dimension| product.saturating_mul(dimension.classes.count() as usize));
    let is_small = proved.index.tested().next().is_none()
        || (combinations <= MOST_COMBINATIONS && proved.table.rules.len() <= MOST_RULES);
    is_small && !super::collecting::finds_all(proved)
}

/// An expression for the hit, given one for the class in each tested dimension.
pub fn hit(proved: &Proved, held: &[Held], classes: &[TokenStream], types: &mut Types) -> TokenStream {
    let grid = Grid::new(proved);
    if classes.is_empty() {
        return tokens(grid.hits[0]);
    }
    let axes: Vec<Axis> = grid
        .dimensions
        .iter()
        .map(|dimension| Axis::new(proved, dimension, &held[dimension.columns[0]], types))
        .collect();
    let tuple = |parts: Vec<TokenStream>| if parts.len() == 1 { quote!(#(#parts)*) } else { quote!((#(#parts),*)) };
    let arms = grid.arms(proved).into_iter().map(|(region, hit)| {
        let is_all = |(classes, dimension): (&ClassSet, &&Dimension)| *classes == dimension.classes.all();
        let is_catch_all = region.iter().zip(&grid.dimensions).all(is_all);
        let parts = axes.iter().zip(region.iter().zip(&grid.dimensions)).enumerate().map(|(at, (axis, part))| {
            let patterns = part.0.classes().map(|class| &axis.patterns[class as usize]);
            if is_all(part) && !(is_catch_all && at == 0) { quote!(_) } else { quote!(#(#patterns)|*) }
        });
        let (pattern, hit) = (tuple(parts.collect()), tokens(hit));
        quote!(#pattern => #hit)
    });
    let strides: Vec<usize> = (0..axes.len()).map(|at| grid.stride(at)).collect();
    let samples = axes.iter().zip(&strides).map(|(Axis { patterns, .. }, &stride)| {
        let (stride, count) =
            ((stride > 1).then(|| integer(stride)).map(|stride| quote!(/ #stride)), integer(patterns.len()));
        if patterns.len() == 1 { quote!(#(#patterns)*) } else { quote!([#(#patterns),*][at #stride % #count]) }
    });
    let (parameter, argument, count) =
        (tuple(axes.iter().map(|axis| axis.ty.clone()).collect()), tuple(samples.collect()), integer(grid.hits.len()));
    let names = grid.dimensions.iter().map(|dimension| docs::code(&proved.table.columns[dimension.columns[0]].name));
    let docs =
        docs::lines([format!("The table itself, over {}. Earlier arms win.", names.collect::<Vec<_>>().join(", "))]);
    types.items.extend(quote! {
        #docs
        #[allow(unreachable_patterns, clippy::match_bool, clippy::unnested_or_patterns)]
        const fn rule(classes: #parameter) -> rt::Hit {
            match classes { #(#arms),* }
        }

        /// `rule`, for every combination of classes.
        static HITS: [rt::Hit; #count] = {
            let mut hits = [rt::Hit::Nothing; #count];
            let mut at = 0;
            while at < #count {
                hits[at] = rule(#argument);
                at += 1;
            }
            hits
        };
    });
    let terms = classes.iter().zip(strides).map(|(class, stride)| {
        let stride = (stride > 1).then(|| integer(stride)).map(|stride| quote!(* #stride));
        quote!(#class #stride)
    });
    quote!(HITS[#(#terms)+*])
}

fn tokens(hit: Hit) -> TokenStream {
    match hit {
        Hit::Nothing => quote!(rt::Hit::Nothing),
        Hit::Rule(rule) => {
            let rule = integer(rule);
            quote!(rt::Hit::Rule(#rule))
        }
        Hit::Clash(first, second) => {
            let (first, second) = (integer(first), integer(second));
            quote!(rt::Hit::Clash(#first, #second))
        }
    }
}

/// One position in the matched tuple.
struct Axis {
    ty: TokenStream,
    patterns: Vec<TokenStream>,
}

impl Axis {
    fn new(proved: &Proved, dimension: &Dimension, held: &Held, types: &mut Types) -> Self {
        let classes = &dimension.classes;
        if let (Kind::Enum(Named { path, members }), false) = (&held.kind, held.nullable) {
            return Self {
                ty: path.clone(),
                patterns: members.iter().map(|variant| quote!(#path::#variant)).collect(),
            };
        }
        if let [first @ Value::Boolean(_), second @ Value::Boolean(_)] = &classes.samples[..] {
            return Self { ty: quote!(bool), patterns: [first, second].map(super::literals::operand).to_vec() };
        }
        let column = &proved.table.columns[dimension.columns[0]].name;
        let name = types.fresh_name(&format!("{column} class"));
        let cells: Vec<String> = (0..classes.count()).map(|class| classes.describe(&ClassSet::only(class))).collect();
        let is_ordered = !matches!(classes.layout, Layout::Listed { .. });
        let words: Vec<String> = cells.iter().map(|cell| in_words(cell, is_ordered)).collect();
        let variants: Vec<Ident> = Scope::new(Case::Camel, &[]).all(words.iter().map(String::as_str));
        let (docs, variant_docs) = (
            docs::lines([format!("What the rules can tell apart in {}.", docs::code(column))]),
            cells.iter().map(|cell| docs::lines([docs::code(cell)])),
        );
        types.items.extend(quote! {
            #docs
            #[derive(Clone, Copy)]
            enum #name { #(#variant_docs #variants),* }
        });
        Self { patterns: variants.iter().map(|variant| quote!(#name::#variant)).collect(), ty: quote!(#name) }
    }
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

/// The hit for every combination of classes. The last dimension changes fastest.
struct Grid<'a> {
    dimensions: Vec<&'a Dimension>,
    hits: Vec<Hit>,
}

impl<'a> Grid<'a> {
    fn new(proved: &'a Proved) -> Self {
        let mut grid = Self { dimensions: proved.index.tested().collect(), hits: Vec::new() };
        grid.hits =
            vec![Hit::Nothing; grid.dimensions.iter().map(|dimension| dimension.classes.count() as usize).product()];
        for &rule in &proved.index.precedence {
            for place in grid.places(&grid.region(rule)) {
                grid.hits[place] = match grid.hits[place] {
                    Hit::Nothing => Hit::Rule(rule + 1),
                    Hit::Rule(first) if proved.table.hit_policy == HitPolicy::Unique => Hit::Clash(first, rule + 1),
                    settled => settled,
                };
            }
        }
        grid
    }

    fn stride(&self, at: usize) -> usize {
        self.dimensions[at + 1..].iter().map(|dimension| dimension.classes.count() as usize).product()
    }

    fn region(&self, rule: u32) -> Vec<ClassSet> {
        self.dimensions.iter().map(|dimension| dimension.accepted(rule as usize).clone()).collect()
    }

    fn places(&self, region: &[ClassSet]) -> Vec<usize> {
        self.dimensions.iter().zip(region).fold(vec![0], |places, (dimension, classes)| {
            let count = dimension.classes.count() as usize;
            places
                .into_iter()
                .flat_map(|place| classes.classes().map(move |class| place * count + class as usize))
                .collect()
        })
    }

    /// Clashes, then each rule that ever wins, then what no rule matches.
    fn arms(&self, proved: &Proved) -> Vec<(Vec<ClassSet>, Hit)> {
        let wins = |rule: &&u32| self.hits.contains(&Hit::Rule(**rule + 1));
        let rules = proved.index.precedence.iter().filter(wins).map(|&rule| (self.region(rule), Hit::Rule(rule + 1)));
        self.regions(|hit| matches!(hit, Hit::Clash(..)))
            .into_iter()
            .chain(rules)
            .chain(self.regions(|hit| hit == Hit::Nothing))
            .collect()
    }

    /// A few large regions that together hold every wanted place, each with one hit throughout.
    fn regions(&self, is_wanted: fn(Hit) -> bool) -> Vec<(Vec<ClassSet>, Hit)> {
        let (mut regions, mut is_done) = (Vec::new(), vec![false; self.hits.len()]);
        for (place, &hit) in self.hits.iter().enumerate() {
            if is_done[place] || !is_wanted(hit) {
                continue;
            }
            let class_at = |(at, dimension): (usize, &&Dimension)| {
                ClassSet::only((place / self.stride(at)) as u32 % dimension.classes.count())
            };
            let mut region: Vec<ClassSet> = self.dimensions.iter().enumerate().map(class_at).collect();
            for (at, dimension) in self.dimensions.iter().enumerate() {
                let fits = |&class: &u32| {
                    let mut slice = region.clone();
                    slice[at] = ClassSet::only(class);
                    self.places(&slice).into_iter().all(|place| self.hits[place] == hit)
                };
                region[at] = (0..dimension.classes.count()).filter(fits).map(|class| class..class + 1).collect();
            }
            self.places(&region).into_iter().for_each(|place| is_done[place] = true);
            regions.push((region, hit));
        }
        regions
    }
}
