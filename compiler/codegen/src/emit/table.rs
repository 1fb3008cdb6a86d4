//! The module of one table: its types, `evaluate`, and `decide` if it is total.

use std::sync::Arc;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use spine_core::shape::Object;
use spine_core::table::{Formula, Hit, HitPolicy, Output, Table, Then};
use spine_prove::Proved;

use super::classes::Tested;
use super::columns::Columns;
use super::literals::{bytes, integer};
use super::outputs::Outputs;
use super::paths::Input;
use super::small::{self, Axis};
use super::types::{Strings, Types};
use super::{bitsets, collecting, docs, expression, invariants, lookup, partial};

pub fn items(proved: &Proved, snapshot: &str, types: &mut Types) -> TokenStream {
    let table = &*proved.table;
    let of_one_verdict = if table.hit_policy.is_listing() { &table.outputs } else { &table.verdict };
    let outputs = Arc::new(Object::of_outputs(of_one_verdict.iter().map(Output::field).collect()));
    types.declare_struct(
        &table.facts,
        &format_ident!("Input"),
        &docs::lines(["The facts that the table reads."]),
        Strings::Owned,
    );
    let input = Input::of_fields(&quote!(input), &types.get(&table.facts).members);
    let Evaluation { attributes, body } = evaluation(proved, &input, false, &outputs, types);
    let Entries { body, decide, within } = entries(table, &quote!(Verdict), &attributes, body);
    let errors = errors();
    let partial = partial::items(table, snapshot, types);
    let items = types.take_items();
    quote! {
        #within

        /// Finds the rule that decides the case.
        #errors
        #attributes
        pub fn evaluate(input: &Input) -> Result<Verdict, rt::Error> {
            #body
        }

        /// What `evaluate` gives for each input, in order.
        #[must_use]
        pub fn evaluate_batch(inputs: &[Input]) -> Vec<Result<Verdict, rt::Error>> {
            inputs.iter().map(evaluate).collect()
        }

        #decide
        #partial
        #items
    }
}

pub fn errors() -> TokenStream {
    quote! {
        ///
        /// # Errors
        ///
        /// If a value cannot be computed or is outside its domain, if the case is too costly, or if
        /// it falls in a gap or an overlap that was allowed.
    }
}

/// The ways into a table, apart from a workflow's graph.
pub struct Entries {
    /// That of `evaluate`.
    pub body: TokenStream,
    pub decide: Option<TokenStream>,
    /// The function that both call, if they differ in their budgets.
    pub within: Option<TokenStream>,
}

/// `body` reads `input`, and `budget` if the table spends any.
pub fn entries(table: &Table, result: &TokenStream, attributes: &TokenStream, body: TokenStream) -> Entries {
    let decide = |evaluated: TokenStream| {
        table.total.map(|_| {
            quote! {
                /// Decides the case. The table is proved to be total and has no budget here, so this cannot fail.
                #[inline]
                #[must_use]
                pub fn decide(input: &Input) -> #result {
                    rt::total(#evaluated)
                }
            }
        })
    };
    if !spends(table) {
        return Entries { body, decide: decide(quote!(evaluate(input))), within: None };
    }
    let within = quote! {
        #[doc(hidden)]
        #attributes
        pub fn evaluate_within(input: &Input, budget: &rt::Budget) -> Result<#result, rt::Error> {
            #body
        }
    };
    Entries {
        body: quote!(evaluate_within(input, &rt::Budget::full())),
        decide: decide(quote!(evaluate_within(input, &rt::Budget::unlimited()))),
        within: Some(within),
    }
}

/// Whether the cost of any formula depends on the facts.
pub fn spends(table: &Table) -> bool {
    let formulas = table.results().flatten().filter_map(Then::formula);
    table.columns.iter().map(|column| &column.formula).chain(formulas).any(Formula::spends)
        || invariants::conditions(table).any(|computed| computed.plan.has_marks())
}

/// The function that evaluates a table, in a workflow or on its own. What it needs is among the module's types.
pub struct Evaluation {
    pub attributes: TokenStream,
    /// It reads `input`. In a node, it also tells `trace` of its columns and its invariants.
    pub body: TokenStream,
}

pub fn evaluation(
    proved: &Proved,
    input: &Input,
    is_node: bool,
    outputs: &Arc<Object>,
    types: &mut Types,
) -> Evaluation {
    let table = &*proved.table;
    types.items.extend(collecting::verdict_type(table));
    let docs = docs::lines(["What the table decides."]);
    types.declare_struct(outputs, &format_ident!("Outputs"), &docs, Strings::Shared);

    let columns = Columns::of(table, input, types);
    types.plumbing.extend(columns.sites.clone());
    let decision = decision(proved, input, &columns, outputs, types);
    let decision = invariants::of_table(table, decision, is_node, outputs, input, &columns.locals, types);
    let (statements, traced) = (&columns.statements, is_node.then(|| columns.traced(table)));
    let for_errors = expression::reads(&decision, "columns").then(|| columns.for_errors(table));
    let body = quote!(#statements #traced #for_errors #decision);
    let arena = expression::arena_for(&body);

    types.plumbing.extend(identity(table));
    // Inlining a large table into another crate would copy its bitsets there.
    let attributes = if small::is_small(proved) { quote!(#[inline]) } else { quote!() };
    Evaluation { attributes, body: quote!(#arena #body) }
}

fn identity(table: &Table) -> TokenStream {
    let (id, version, heading) = (&table.id, &table.version, spine_core::verdict::heading(&table.id, &table.version));
    let (mut text, mut places) = (String::new(), Vec::new());
    for (number, rule) in (1u32..).zip(&table.rules) {
        if let Some(annotation) = &rule.annotation {
            let start = text.len() as u32;
            text.push_str(annotation);
            places.extend([number, start, text.len() as u32].map(u32::to_le_bytes).as_flattened());
        }
    }
    let places = bytes(&places);
    quote! {
        impl rt::TableOutputs for Outputs {
            const ID: &str = #id;
            const VERSION: &str = #version;
            const HEADING: &str = #heading;
            const ANNOTATIONS: rt::Annotations = rt::Annotations { text: #text, places: #places };
        }
    }
}

/// Statements that find the rules, and an expression for the table's `Result`.
fn decision(proved: &Proved, input: &Input, columns: &Columns, shape: &Arc<Object>, types: &mut Types) -> TokenStream {
    let table = &*proved.table;
    // The rules of an aggregate give something else than its verdict holds.
    let rows = match table.hit_policy.aggregation() {
        Some(_) => Arc::new(Object::of_outputs(table.outputs.iter().map(Output::field).collect())),
        None => shape.clone(),
    };
    if !types.has(&rows) {
        types.declare_struct(&rows, &format_ident!("Row"), &quote!(#[doc(hidden)]), Strings::Shared);
    }
    let (classes, rules) = classes(proved, columns, types);

    let mut outputs = Outputs::new(table, &rows, types, input, &columns.locals);
    let mut listing = None;
    let result = match rules {
        Rules::Matched(axes) => small::decision(proved, &axes, |hit| match (hit, &table.default) {
            (Hit::Rule(rule), _) => verdict(&outputs.row(&table.rules[rule as usize - 1].then), &integer(rule)),
            (Hit::Nothing, Some(default)) => verdict(&outputs.row(default), &quote!(0)),
            (Hit::Nothing, None) => no_match(table),
            (Hit::Clash(first, second), _) => clash(table, &integer(first), &integer(second)),
        }),
        Rules::One(_) if table.results().next().is_none() => no_match(table),
        Rules::One(hit) => one_hit(table, &hit, &outputs.of_any_rule().0),
        Rules::All(matched) => {
            let (row, literal) = outputs.of_any_rule();
            listing = collecting::listing(table, shape, &literal, types);
            let result = match table.results().next() {
                _ if table.hit_policy.is_collecting() => collecting::result(table, &rows, shape, types),
                None => no_match(table),
                Some(_) => {
                    one_hit(table, &quote!(rt::Hit::agreed(rt::rules(&matched, &POLICY), row)?), &quote!(row(rule)?))
                }
            };
            let row_type = &types.get(&rows).path;
            quote! {
                let matched = #matched;
                let row = |rule: u32| -> Result<#row_type, rt::Error> { Ok(#row) };
                #result
            }
        }
    };
    let items = outputs.items;
    types.plumbing.extend(quote!(#items #listing));
    if !Arc::ptr_eq(&rows, shape) {
        types.forget(&rows);
    }
    quote!(#classes #result)
}

/// How the rules that count are found from the classes.
enum Rules {
    /// By a `match`.
    Matched(Vec<Axis>),
    /// By an expression for the `rt::Hit`.
    One(TokenStream),
    /// By an expression for the bits of all that match.
    All(TokenStream),
}

/// The statements that find the class of each column that is tested.
fn classes(proved: &Proved, columns: &Columns, types: &mut Types) -> (TokenStream, Rules) {
    let tested = proved.index.tested().map(|dimension| {
        let first = dimension.columns[0];
        let tested = Tested { local: &columns.locals[first], name: &columns.names[first], classes: &dimension.classes };
        (tested, proved.table.columns[first].name.as_str())
    });
    let (is_small, finds_all) = (small::is_small(proved), collecting::finds_all(proved));
    let is_lookup = !is_small && lookup::fits(proved);
    if finds_all || !(is_small || is_lookup) {
        types.plumbing.extend(bitsets::policy(proved));
    }
    if is_small {
        let axes: Vec<Axis> = tested.map(|(tested, column)| Axis::new(&tested, column, types)).collect();
        let statements = axes.iter().filter_map(|axis| axis.statement.clone()).collect();
        return (statements, if finds_all { Rules::All(small::matched(proved, &axes)) } else { Rules::Matched(axes) });
    }
    let (mut statements, mut classes) = (TokenStream::new(), Vec::new());
    for (tested, _) in tested {
        let (variable, class) = (format_ident!("{}_class", tested.name), tested.number(&mut types.plumbing));
        statements.extend(quote!(let #variable = #class;));
        classes.push(quote!(#variable));
    }
    if is_lookup {
        return (statements, Rules::One(lookup::hit(proved, &classes[0], &mut types.plumbing)));
    }
    let found = bitsets::hit(proved, &classes, &mut types.plumbing);
    (statements, if finds_all { Rules::All(found) } else { Rules::One(found) })
}

fn one_hit(table: &Table, hit: &TokenStream, outputs: &TokenStream) -> TokenStream {
    let (no_match, clash) = (no_match(table), clash(table, &quote!(first), &quote!(second)));
    let nothing = if table.default.is_some() { quote!(0) } else { quote!(return #no_match) };
    let verdict = verdict(outputs, &quote!(rule));
    quote! {
        let rule = match #hit {
            rt::Hit::Rule(rule) => rule,
            rt::Hit::Nothing => #nothing,
            rt::Hit::Clash(first, second) => return #clash,
        };
        #verdict
    }
}

fn verdict(outputs: &TokenStream, rule: &TokenStream) -> TokenStream {
    quote!(Ok(rt::by_rule(#rule, #outputs)))
}

fn no_match(table: &Table) -> TokenStream {
    let id = &table.id;
    quote!(Err(rt::no_match(#id, &columns())))
}

fn clash(table: &Table, first: &TokenStream, second: &TokenStream) -> TokenStream {
    let (id, is_any) = (&table.id, table.hit_policy == HitPolicy::Any);
    quote!(Err(rt::multiple_match(#id, #is_any, #first, #second, &columns())))
}
