//! A table's columns, each computed into a variable and held to its domain.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::feel::expr::{Expr, Op, Type};
use spine_core::feel::survey::exact::Exact;
use spine_core::shape::{Form, Scalar, Shape};
use spine_core::table::{Column, Formula, Table};

use super::expression::{self, Emitter, Holding, Local};
use super::literals::{self, integer};
use super::names::{Case, Scope};
use super::paths::Input;
use super::types::Types;

/// The other variables of generated code. Those with a number at the end are not listed.
const RESERVED: &[&str] = &[
    "arena",
    "arguments",
    "both",
    "budget",
    "columns",
    "computed",
    "each",
    "end",
    "first",
    "found",
    "inner",
    "input",
    "item",
    "items",
    "kept",
    "kept_weight",
    "keyed",
    "known",
    "left",
    "list",
    "matched",
    "next",
    "out",
    "outputs",
    "place",
    "result",
    "row",
    "rule",
    "searched",
    "second",
    "site",
    "subject",
    "total",
    "trace",
    "value",
    "variant",
    "verdict",
    "wanted",
];

pub struct Columns {
    /// The statements that compute them.
    pub statements: TokenStream,
    pub locals: Vec<Local>,
    /// For the constants and types that belong to each.
    pub names: Vec<String>,
    /// The constants that name them in errors.
    pub sites: TokenStream,
}

impl Columns {
    pub fn of(table: &Table, input: &Input, types: &Types) -> Self {
        let variables = Scope::new(Case::Snake, &[]).all(table.columns.iter().map(|column| column.name.as_str()));
        let mut columns =
            Self { statements: quote!(), locals: Vec::new(), names: Vec::new(), sites: TokenStream::new() };
        for (place, variable) in variables.into_iter().enumerate() {
            columns.bind(table, place, &distinct(&variable), input, types);
        }
        columns
    }

    fn bind(&mut self, table: &Table, place: usize, variable: &Ident, input: &Input, types: &Types) {
        let column @ Column { name, formula, .. } = &table.columns[place];
        let plain_name = variable.to_string().trim_start_matches("r#").to_owned();
        let site = format_ident!("{}_SITE", plain_name.to_ascii_uppercase());
        self.names.push(plain_name);
        let mut local = Local {
            variable: quote!(#variable),
            nullable: formula.expr.nullable,
            holding: Holding::Plain,
            exact: None,
        };
        if column.is_read_in_place() {
            return self.locals.push(local);
        }

        let (emitter, plan) = (Emitter::new(types, input, &self.locals), shortened(table, place, formula));
        let value;
        (value, local.holding) = match emitter.place(&plan).filter(|(_, shape)| is_copied(shape)) {
            Some((access, shape)) => (access.copied(), Holding::Copy(Shape { nullable: plan.nullable, ..shape })),
            None => emitter.held(&plan),
        };
        local.exact = match emitter.exact(&plan).filter(|_| matches!(plan.op, Op::Call(..))) {
            Some(exact) => Some((exact, true)),
            None if matches!(column.ty, Type::Number | Type::Days) => {
                Exact::of_set(&formula.set).map(|exact| (exact, is_integer(&local.holding)))
            }
            None => None,
        };
        let value = expression::at_site(&site, value);
        let check = check(formula, &local.operand(), &site, &quote!(InvalidFacts));
        if check.is_some() || expression::may_fail(&value) {
            self.sites.extend(expression::site(&site, table.site(name, formula)));
        }
        self.statements.extend(quote!(let #variable = #value; #check));
        self.locals.push(local);
    }

    /// The closure that gives errors the values of the columns.
    pub fn for_errors(&self, table: &Table) -> TokenStream {
        let shown = || table.columns.iter().zip(&self.locals).filter(|(column, _)| column.is_shown());
        let (names, variables) = (shown().map(|(column, _)| &column.name), shown().map(|(_, local)| &local.variable));
        let count = integer(shown().count());
        quote!(let columns = move || -> [(&str, rt::Value); #count] { [#((#names, rt::ToValue::to_value(&#variables))),*] };)
    }

    /// Shows them to a workflow's record.
    pub fn traced(&self, table: &Table) -> TokenStream {
        let mut shown: Vec<_> =
            table.columns.iter().zip(&self.locals).filter(|(column, _)| column.is_shown()).collect();
        shown.sort_by_key(|(column, _)| &column.name);
        let arguments = |are_shared: bool| {
            let columns = shown.iter().filter(|(column, _)| column.is_shared == are_shared);
            let strings = columns.clone().filter(|(column, _)| column.ty == Type::String);
            let strings = strings.map(|(_, local)| local.operand());
            let fields = columns.map(|(Column { name, .. }, Local { variable, .. })| quote!(.field(#name, &#variable)));
            quote!(&[#(rt::text_length(#strings)),*], move |out| rt::Fields::new(out) #(#fields)* .end())
        };
        let own = arguments(false);
        if !shown.iter().any(|(column, _)| column.is_shared) {
            return quote!(trace.columns(#own););
        }
        let shared = arguments(true);
        quote!(trace.columns(#own); trace.shared_columns(#shared);)
    }
}

/// A formula's plan, reading any of the first so many columns that computes a part of it.
pub fn shortened(table: &Table, columns: usize, formula: &Formula) -> Expr {
    let earlier: Vec<&Expr> = table.columns[..columns].iter().map(|column| column.formula.planned()).collect();
    formula.planned().shortened(&earlier)
}

/// No two columns get the same name, and none gets that of another variable.
fn distinct(name: &Ident) -> Ident {
    let text = name.to_string();
    let is_numbered = text.trim_end_matches(|letter: char| letter.is_ascii_digit()).ends_with('_');
    let is_taken = RESERVED.contains(&text.as_str()) || is_numbered;
    if is_taken || text.ends_with("_class") || text.ends_with("_column") {
        format_ident!("{name}_column")
    } else {
        name.clone()
    }
}

/// A column that is just such a fact keeps the fact's type, which is quicker to classify.
fn is_copied(shape: &Shape) -> bool {
    matches!(shape.form, Form::Scalar(Scalar::Integer | Scalar::Number | Scalar::Enum(_), _))
}

pub fn is_integer(holding: &Holding) -> bool {
    matches!(holding, Holding::Copy(shape) if matches!(shape.as_scalar(), Some((Scalar::Integer, _))))
}

/// The statement that refuses a result outside its declared domain.
pub fn check(formula: &Formula, operand: &TokenStream, site: &Ident, kind: &TokenStream) -> Option<TokenStream> {
    let set = formula.check.as_ref()?;
    let (is_in, described) = (literals::is_in(set), set.to_string());
    let operand = if formula.expr.nullable { operand.clone() } else { quote!(Some(#operand)) };
    Some(quote!(rt::require(#site, rt::ErrorKind::#kind, #operand, #described, |value| #is_in)?;))
}
