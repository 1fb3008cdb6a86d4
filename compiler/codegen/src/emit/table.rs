//! The module of one table: its types, `evaluate`, and `decide` if it is total.

use std::sync::Arc;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use spine_core::feel::expr::Type;
use spine_core::index::Dimension;
use spine_core::shape::{Form, Object, Scalar};
use spine_core::table::{Column, Formula, HitPolicy, Output, Table, Then};
use spine_core::value::Value;
use spine_prove::Proved;

use super::classes::{self, Held, Kind};
use super::expression::{self, Emitter, Local};
use super::literals::integer;
use super::names::{Case, Scope};
use super::outputs::Outputs;
use super::paths::Input;
use super::types::{Strings, Types};
use super::{bitsets, collecting, docs, exhaustive, invariants, partial};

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
    let input = Input { fields: types.get(&table.facts).members.clone(), is_borrowed: false };
    let Evaluation { attributes, body, shared } = evaluation(proved, &input, &outputs, types);
    let Entries { body, decide, within } = entries(table, &quote!(Verdict), &attributes, body);
    let errors = errors();
    let partial = partial::items(table, snapshot, types);
    quote! {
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
        #within
        #shared
        #partial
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
    formulas(table).any(Formula::spends) || invariants::conditions(table).any(|computed| computed.plan.has_marks())
}

/// The function that evaluates a table, and what it needs, in a workflow or on its own.
pub struct Evaluation {
    pub attributes: TokenStream,
    /// It reads `input`. If that is borrowed, it also shows its columns to `trace`.
    pub body: TokenStream,
    /// The other items of the module.
    pub shared: TokenStream,
}

pub fn evaluation(proved: &Proved, input: &Input, outputs: &Arc<Object>, types: &mut Types) -> Evaluation {
    let table = &*proved.table;
    types.declare_struct(
        outputs,
        &format_ident!("Outputs"),
        &docs::lines(["What the table decides."]),
        Strings::Shared,
    );
    let body = body(proved, input, outputs, types);
    let (id, version, heading) = (&table.id, &table.version, spine_core::verdict::heading(&table.id, &table.version));
    let annotations = (1..).zip(&table.rules).filter_map(|(number, rule)| {
        let (number, annotation) = (integer(number), rule.annotation.as_ref()?);
        Some(quote!((#number, #annotation)))
    });
    let allowances = expression::allowances(formulas(table).map(Formula::planned));
    let declarations = std::mem::take(&mut types.items);
    let verdict = collecting::verdict_type(table);
    let shared = quote! {
        #verdict

        #declarations

        impl rt::TableOutputs for Outputs {
            const ID: &'static str = #id;
            const VERSION: &'static str = #version;
            const HEADING: &'static str = #heading;
            const ANNOTATIONS: &'static [(u32, &'static str)] = &[#(#annotations),*];
        }
    };
    // Inlining a large table into another crate would copy its bitsets there.
    let inline = exhaustive::is_small(proved).then(|| quote!(#[inline]));
    Evaluation { attributes: quote!(#allowances #[allow(unused_variables)] #inline), body, shared }
}

fn body(proved: &Proved, input: &Input, shape: &Arc<Object>, types: &mut Types) -> TokenStream {
    let table = &*proved.table;
    let mut items = TokenStream::new();
    let held = hold(proved, types);
    let locals: Vec<Local> = held.iter().map(local).collect();
    let of_column = |place: usize| Emitter { types, input, columns: &locals[..place], site: &held[place].constant };
    let columns: Vec<_> =
        (0..held.len()).map(|at| bind(table, at, &held[at], &locals[at], &of_column(at), &mut items)).collect();

    let (class_names, class_values): (Vec<_>, Vec<_>) = proved
        .index
        .tested()
        .map(|Dimension { columns, classes, .. }| {
            let (held, name) = (
                &held[columns[0]],
                format_ident!("{}_class", held[columns[0]].constant.to_string().to_ascii_lowercase()),
            );
            (quote!(#name), if classes.count() == 1 { quote!(0) } else { classes::class(held, classes, &mut items) })
        })
        .unzip();
    let hit = match exhaustive::is_small(proved) {
        true => exhaustive::hit(proved, &held, &class_names, types),
        false => bitsets::hit(proved, &class_names, &mut items),
    };

    let id = &table.id;
    let shown = || table.columns.iter().zip(held.iter().zip(&locals)).filter(|(column, _)| column.is_shown());
    let (names, operands) = (shown().map(|(column, _)| &column.name), shown().map(|(_, (_, local))| &local.operand));
    let count = integer(shown().count());
    let trace = input.is_borrowed.then(|| trace(table, &held, &locals));

    // The rules of an aggregate give something else than its verdict holds.
    let rows = table.hit_policy.aggregation().map_or_else(
        || shape.clone(),
        |_| Arc::new(Object::of_outputs(table.outputs.iter().map(Output::field).collect())),
    );
    if !types.has(&rows) {
        types.declare_struct(&rows, &format_ident!("Row"), &quote!(#[doc(hidden)]), Strings::Shared);
    }
    let (row, literal) = Outputs { table, shape: &rows, types, input, columns: &locals }.of_rule(&mut items);
    items.extend(collecting::listing(table, shape, &literal, types));
    let row_type = &types.get(&rows).path;
    let all = collecting::finds_all(proved)
        .then(|| quote!(let matched = #hit; let row = |rule: u32| -> Result<#row_type, rt::Error> { Ok(#row) };));
    let (hit, outputs) = if all.is_some() {
        (quote!(rt::Hit::agreed(rt::rules(&matched, &POLICY), row)?), quote!(row(rule)?))
    } else {
        (hit, row)
    };
    let (nothing, is_any) = (
        if table.default.is_some() { quote!(0) } else { quote!(return Err(rt::no_match(#id, &columns()))) },
        table.hit_policy == HitPolicy::Any,
    );
    let ending = match table.results().next() {
        _ if table.hit_policy.is_collecting() => collecting::result(table, &rows, shape, types),
        None => quote!(Err(rt::no_match(#id, &columns()))),
        Some(_) => quote! {
            let rule = match #hit {
                rt::Hit::Rule(rule) => rule,
                rt::Hit::Nothing => #nothing,
                rt::Hit::Clash(first, second) => return Err(rt::multiple_match(#id, #is_any, first, second, &columns())),
            };
            Ok(rt::verdict(#outputs, rule))
        },
    };
    let emitter = Emitter { types, input, columns: &locals, site: &format_ident!("INVARIANT") };
    let ending = invariants::checked(table, ending, types.get(shape), &emitter);
    if !Arc::ptr_eq(&rows, shape) {
        types.forget(&rows);
    }
    types.items.extend(items);
    let arena = formulas(table)
        .any(|formula| expression::may_use_arena(formula.planned()))
        .then(|| quote!(let arena = rt::Arena::default();));
    quote! {
        #arena
        #(#columns)*
        #trace
        let columns = move || -> [(&str, rt::Value); #count] { [#((#names, rt::Value::from(#operands))),*] };
        #(let #class_names = #class_values;)*
        #all
        #ending
    }
}

/// Shows the columns to a workflow's record.
fn trace(table: &Table, held: &[Held], locals: &[Local]) -> TokenStream {
    let mut shown: Vec<_> = table.columns.iter().zip(held).zip(locals).collect();
    shown.retain(|((column, _), _)| column.is_shown());
    shown.sort_by_key(|((column, _), _)| &column.name);
    let arguments = |are_shared: bool| {
        let columns = shown.iter().filter(|((column, _), _)| column.is_shared == are_shared);
        let strings = columns.clone().filter(|((column, _), _)| column.ty == Type::String);
        let strings = strings.map(|(_, local)| &local.operand);
        let fields = columns.map(|((Column { name, .. }, Held { variable, .. }), _)| quote!(.field(#name, &#variable)));
        quote!(&[#(rt::text_length(#strings)),*], |out| { rt::Fields::new(out) #(#fields)* .end(); })
    };
    let own = arguments(false);
    if !shown.iter().any(|((column, _), _)| column.is_shared) {
        return quote!(trace.columns(#own););
    }
    let shared = arguments(true);
    quote!(trace.columns(#own); trace.shared_columns(#shared);)
}

fn formulas(table: &Table) -> impl Iterator<Item = &Formula> {
    table.columns.iter().map(|column| &column.formula).chain(table.results().flatten().filter_map(Then::formula))
}

fn hold(proved: &Proved, types: &Types) -> Vec<Held> {
    let columns = &proved.table.columns;
    let names: Vec<String> = columns.iter().map(|column| format!("{} column", column.name)).collect();
    let constants = Scope::new(Case::Shouting, &[]).all(names.iter().map(String::as_str));
    let held = columns.iter().zip(constants).enumerate().map(|(at, (column, constant))| {
        let samples = proved
            .index
            .dimensions
            .iter()
            .find(|dimension| dimension.columns.contains(&at))
            .map(|dimension| dimension.classes.definite());
        let kind = match column.formula.expr.as_path().map(|path| path.leaf().shape.inner()) {
            Some(Form::Scalar(Scalar::Integer, _)) => Kind::Integer,
            Some(Form::Scalar(Scalar::Enum(closed), _))
                if samples
                    .into_iter()
                    .flatten()
                    .filter_map(Value::as_str)
                    .eq(closed.words.iter().map(|word| &**word)) =>
            {
                Kind::Enum(types.get(closed).clone())
            }
            _ => Kind::Operand,
        };
        let variable = format_ident!("{}", constant.to_string().to_ascii_lowercase());
        Held { variable, constant, kind, nullable: column.formula.expr.nullable }
    });
    held.collect()
}

fn local(Held { variable, kind, nullable, .. }: &Held) -> Local {
    Local {
        operand: if matches!(kind, Kind::Operand) { quote!(#variable) } else { quote!(rt::copied_operand(#variable)) },
        nullable: *nullable,
    }
}

/// Computes a column and holds it to its domain. The emitter has the columns before it.
fn bind(
    table: &Table,
    place: usize,
    held: &Held,
    local: &Local,
    emitter: &Emitter<'_>,
    items: &mut TokenStream,
) -> TokenStream {
    let (Held { variable, constant, .. }, column) = (held, &table.columns[place]);
    let formula = &column.formula;
    let value = match (&held.kind, formula.expr.as_path()) {
        _ if column.is_read_in_place() => return TokenStream::new(),
        (Kind::Integer | Kind::Enum(_), Some(path)) => emitter.access(path, held.nullable).copied(),
        _ => emitter.value(formula.planned()),
    };
    let check = emitter.check(formula, &local.operand, &quote!(InvalidFacts));
    if check.is_some() || formula.expr.as_path().is_none() || formula.expr.is_narrowed() {
        items.extend(expression::site(constant, table.site(&column.name, formula)));
    }
    quote!(let #variable = #value; #check)
}
