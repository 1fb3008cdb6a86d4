//! Operators and functions.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use spine_core::feel::expr::{Expr, Op, Type};
use spine_core::feel::functions::{Function, Operation, Parameter};
use spine_core::feel::shortcuts::Rounded;
use spine_core::feel::survey::exact::Exact;
use spine_core::shape::Scalar;
use spine_core::value::Value;

use super::{Emitter, bare};
use crate::emit::literals::integer;

fn is_number(ty: &Type) -> bool {
    matches!(ty, Type::Number | Type::Days)
}

impl Emitter<'_> {
    pub(super) fn call(&self, expr: &Expr, function: &Function, arguments: &[Expr]) -> TokenStream {
        if self.exact(expr).is_some() {
            return self.exactly(expr);
        }
        if let Some(rounded) = expr.as_rounded() {
            return self.rounded(&rounded);
        }
        if let Some((from, to)) = expr.as_years_between() {
            let [from, to] = [from, to].map(|day| bare(self.value(day)));
            return quote!(rt::Number::from(rt::ops::years_between(#from, #to)));
        }
        if expr.ty == Type::String {
            let text = self.text_call(function, arguments);
            return quote!(arena.text(#text));
        }
        self.on_operands(expr, function.operation, arguments).unwrap_or_else(|| self.by_ops(function, arguments))
    }

    /// Set if the expression can neither round nor overflow.
    pub fn exact(&self, expr: &Expr) -> Option<Exact> {
        Exact::of(expr, &|column| Some(self.columns[column].exact?.0))
    }

    /// An exact expression, with just the places that it is known to have.
    fn exactly(&self, expr: &Expr) -> TokenStream {
        let is_scaled = match &expr.op {
            Op::Call(function, arguments) => {
                let [left, right] = [0, 1].map(|place| self.exactly(&arguments[place]));
                return match function.operation {
                    Operation::Add => quote!((#left + #right)),
                    Operation::Subtract => quote!((#left - #right)),
                    Operation::Multiply => quote!((#left * #right)),
                    _ => quote!((#left / #right)),
                };
            }
            Op::Fact(path) => matches!(path.leaf().shape.as_scalar(), Some((Scalar::Integer, _))),
            Op::Column(column) => self.columns[*column].exact.is_some_and(|(_, is_scaled)| is_scaled),
            _ => true,
        };
        let (value, places) = (self.value(expr), integer(self.exact(expr).map_or(0, |exact| exact.places)));
        if is_scaled { value } else { quote!(#value.with_places(#places)) }
    }

    fn rounded(&self, Rounded { value, divisor, rounding, places }: &Rounded<'_>) -> TokenStream {
        let (value, rounding, places) = (self.value(value), format_ident!("{rounding:?}"), integer(*places));
        match divisor.map(|divisor| bare(self.value(divisor))) {
            Some(divisor) => quote!(#value.round_over(#divisor, rt::Rounding::#rounding, #places)?),
            None => quote!(#value.round(rt::Rounding::#rounding, #places)?),
        }
    }

    /// The calls that have a shorter way than the function in `ops`.
    fn on_operands(&self, expr: &Expr, operation: Operation, arguments: &[Expr]) -> Option<TokenStream> {
        use Operation::*;
        let method = |name: &str| {
            let (name, receiver) = (format_ident!("{name}"), self.value(&arguments[0]));
            let rest = arguments[1..].iter().map(|argument| bare(self.value(argument)));
            quote!(#receiver.#name(#(#rest),*))
        };
        let tried = |call: TokenStream| quote!(#call?);
        Some(match (operation, &arguments[0].op) {
            (Add, _) => tried(method("plus")),
            (Subtract, _) => tried(method("minus")),
            (Multiply, _) => tried(method("times")),
            (Divide, _) => tried(method("over")),
            (Negate, _) => method("negated"),
            (Abs, _) => method("abs"),
            (Integer, _) => tried(method("whole")),
            (Not, _) => {
                let value = self.value(&arguments[0]);
                quote!((!#value))
            }
            (Compare, _) if is_number(&arguments[0].ty) => method("compared"),
            (Sum, _) => self.sum(&arguments[0]),
            (Min | Max, Op::List(items)) if is_number(&expr.ty) => {
                let name = format_ident!("{}", operation.rust_name());
                let mut items = items.iter().map(|item| self.value(item));
                let first = items.next()?;
                let rest = items.map(bare);
                quote!(#first #(.#name(#rest))*)
            }
            (Min | Max, _) if is_number(&expr.ty) => {
                let (name, items) =
                    (format_ident!("{}", operation.rust_name()), self.operands(&arguments[0], &expr.ty));
                quote!(rt::ops::#name(#items)?)
            }
            (Matches | MatchesWith, _) => {
                let (pattern, text) = (pattern(arguments, 2)?, bare(self.value(&arguments[0])));
                quote!(#pattern.is_match(#text)?)
            }
            _ => return None,
        })
    }

    /// A call that gives a `String` or a `&str`.
    pub(super) fn text_call(&self, function: &Function, arguments: &[Expr]) -> TokenStream {
        match pattern(arguments, 3) {
            Some(pattern) if matches!(function.operation, Operation::Replace | Operation::ReplaceWith) => {
                let [text, replacement] = [0, 2].map(|place| bare(self.value(&arguments[place])));
                quote!(#pattern.replace(#text, #replacement)?)
            }
            _ => self.by_ops(function, arguments),
        }
    }

    /// The functions in `ops` take and give numbers as decimals.
    fn by_ops(&self, function: &Function, arguments: &[Expr]) -> TokenStream {
        let argument = |(argument, Parameter { item, is_list }): (&Expr, &Parameter)| {
            let given = if *is_list { self.operands(argument, item) } else { self.value(argument) };
            match (is_number(item), is_list) {
                (true, true) => quote!(#given.map(rt::Number::decimal)),
                (true, false) => quote!(#given.decimal()),
                (false, _) => bare(given),
            }
        };
        let arguments = arguments.iter().zip(function.parameters).map(argument);
        let name = format_ident!("{}", function.operation.rust_name());
        let call = match (function.compares_times, function.parameters.len()) {
            (false, _) => quote!(rt::ops::#name(#(#arguments),*)),
            (true, 1) => quote!(rt::ops::#name(rt::clocks::checked(#(#arguments)*)?)),
            (true, _) => {
                quote!(({ let [first, second] = rt::clocks::checked([#(#arguments),*])?; rt::ops::#name(first, second) }))
            }
        };
        let call = if function.fallible { quote!(#call?) } else { call };
        if is_number(&function.result) { quote!(rt::Number::of(#call)) } else { call }
    }
}

/// The second argument as a pattern that is compiled once. `flags` is the place of those, if there are any.
fn pattern(arguments: &[Expr], flags: usize) -> Option<TokenStream> {
    let text = |argument: &Expr| argument.as_literal().and_then(Value::as_str).map(str::to_owned);
    let (pattern, flags) = (text(arguments.get(1)?)?, arguments.get(flags).map_or(Some(String::new()), text)?);
    Some(quote!(({ static PATTERN: rt::Pattern = rt::Pattern::new(#pattern, #flags); &PATTERN }).get()?))
}
