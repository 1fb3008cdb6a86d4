//! Typed expressions as Rust. Operands are evaluated in the interpreter's order, so both fail alike.
//!
//! A scalar is an operand: a `Number`, a `bool`, a `&str`, a `Date` or a `Temporal`. [`lists`] keeps lists of those,
//! or of facts, as they are. Whatever else there is becomes an `rt::Value`, in [`dynamic`].

mod calls;
mod conditions;
mod dynamic;
mod lists;
mod marks;
mod places;
mod text;

use std::cell::{Cell, RefCell};

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use spine_core::error::Site;
use spine_core::feel::expr::{Expr, Op, Type};
use spine_core::feel::survey::exact::Exact;
use spine_core::shape::Shape;
use spine_core::value::Value;

pub use conditions::operator;
pub use dynamic::operand_type;
pub use lists::Item;
use marks::Given;

use super::literals;
use super::paths::Input;
use super::types::Types;

/// How a variable holds its value.
#[derive(Clone)]
pub enum Holding {
    /// As an operand if it is a scalar, and otherwise as an `rt::Value`.
    Plain,
    /// As a copy of a fact with this shape.
    Copy(Shape),
    /// As a reference to an object among the facts.
    Fact(Shape),
    /// As an `rt::Listed`.
    Items(Item),
}

/// A column's value, as later code reads it.
#[derive(Clone)]
pub struct Local {
    pub variable: TokenStream,
    pub nullable: bool,
    pub holding: Holding,
    /// What is known of its size and its places, and whether it is held with just those places.
    pub exact: Option<(Exact, bool)>,
}

impl Local {
    pub fn operand(&self) -> TokenStream {
        let variable = &self.variable;
        if let Holding::Copy(_) = self.holding { quote!(rt::operand(&#variable)) } else { variable.clone() }
    }
}

/// Emits one formula. Its code may read `budget` and `arena`, and may fail with a `?` on an `rt::Failure`.
pub struct Emitter<'a> {
    pub types: &'a Types,
    input: &'a Input,
    columns: &'a [Local],
    /// The `Let`s and loops around the part that is being emitted, innermost last.
    locals: RefCell<Vec<(usize, Holding)>>,
    temporaries: Cell<usize>,
}

pub fn local(number: usize) -> Ident {
    format_ident!("local_{number}")
}

impl<'a> Emitter<'a> {
    pub fn new(types: &'a Types, input: &'a Input, columns: &'a [Local]) -> Self {
        Self { types, input, columns, locals: RefCell::default(), temporaries: Cell::new(0) }
    }

    /// A scalar as an operand, in an `Option` if it may be null. Anything else is an `rt::Value`.
    pub fn value(&self, expr: &Expr) -> TokenStream {
        if !expr.ty.is_scalar() {
            return self.dynamic(expr);
        }
        if let Some((access, shape)) = self.place(expr) {
            return access.operand(&shape);
        }
        match &expr.op {
            Op::Literal(Value::Null) => {
                let ty = operand_type(&expr.ty);
                quote!(None::<#ty>)
            }
            Op::Literal(value) => literals::operand(value),
            Op::Column(index) => match (&self.columns[*index], self.columns[*index].operand()) {
                (Local { nullable: true, .. }, operand) if !expr.nullable => quote!(rt::present(#operand)?),
                (_, operand) => operand,
            },
            Op::Marked(mark, part) => self.marked(mark, part, Given::AsOperand),
            Op::Local(number) => local(*number).into_token_stream(),
            Op::Let(number, value, body) => {
                let bound = self.bound(*number, value, || bare(self.lifted(body, expr.nullable, &expr.ty)));
                quote!((#bound))
            }
            Op::Required(value) => {
                let value = bare(self.lifted(value, true, &expr.ty));
                quote!(rt::required(#value)?)
            }
            Op::Call(function, arguments) => self.call(expr, function, arguments),
            Op::And(left, right) | Op::Or(left, right) => self.connected(expr, left, right),
            Op::If(condition, then, otherwise) => {
                let condition = bare(self.is_true(condition));
                let [then, otherwise] =
                    [then, otherwise].map(|branch| bare(self.lifted(branch, expr.nullable, &expr.ty)));
                quote!((if #condition { #then } else { #otherwise }))
            }
            Op::IsNull(value) => self.is_null(value),
            Op::Passes(value, tests) => self.passes(value, tests),
            Op::Count(list) => self.count(list),
            Op::Holds(list, value) => self.holds(list, value),
            Op::Each(each, number, list, body) => self.each(*each, *number, list, body),
            Op::Fact(_) | Op::Field(..) | Op::ListCall(..) | Op::List(_) | Op::Context(_) => {
                self.item_at(expr).unwrap_or_else(|| self.taken(&self.dynamic(expr), &expr.slot()))
            }
        }
    }

    /// The value of a column or of a `Let`, and how its variable holds it.
    pub fn held(&self, expr: &Expr) -> (TokenStream, Holding) {
        match self.listed(expr) {
            Some((list, item)) => (list, Holding::Items(item)),
            None => (bare(self.value(expr)), Holding::Plain),
        }
    }

    /// A block that binds a local, and then has what `body` emits.
    pub fn bound(&self, number: usize, value: &Expr, body: impl FnOnce() -> TokenStream) -> TokenStream {
        let (local, (value, holding)) = (local(number), self.held(value));
        let body = self.with_local(number, holding, body);
        quote!({ let #local = #value; #body })
    }

    fn with_local<T>(&self, number: usize, holding: Holding, emit: impl FnOnce() -> T) -> T {
        self.locals.borrow_mut().push((number, holding));
        let emitted = emit();
        self.locals.borrow_mut().pop();
        emitted
    }

    /// The variable that a column or a local is in.
    fn variable(&self, expr: &Expr) -> Option<(TokenStream, Holding)> {
        match expr.op {
            Op::Column(index) => Some((self.columns[index].variable.clone(), self.columns[index].holding.clone())),
            Op::Local(number) => {
                let locals = self.locals.borrow();
                let holding = locals.iter().rfind(|(known, _)| *known == number)?.1.clone();
                Some((local(number).into_token_stream(), holding))
            }
            _ => None,
        }
    }

    /// A name that no other part of the formula has.
    fn temporary(&self, name: &str) -> Ident {
        self.temporaries.set(self.temporaries.get() + 1);
        format_ident!("{name}_{}", self.temporaries.get())
    }

    /// `ty` is what a null stands for here.
    fn lifted(&self, expr: &Expr, to_option: bool, ty: &Type) -> TokenStream {
        let value = self.value(expr);
        match (expr.ty == Type::Null, to_option && !expr.nullable) {
            (true, _) => {
                let ty = operand_type(ty);
                if expr.as_literal().is_some() { quote!(None::<#ty>) } else { quote!(#value.and(None::<#ty>)) }
            }
            (_, true) => {
                let value = bare(value);
                quote!(Some(#value))
            }
            _ => value,
        }
    }
}

/// An expression without the parentheses around it, for where it stands alone.
pub fn bare(tokens: TokenStream) -> TokenStream {
    let mut trees = tokens.clone().into_iter();
    match (trees.next(), trees.next()) {
        (Some(TokenTree::Group(group)), None) if group.delimiter() == Delimiter::Parenthesis => group.stream(),
        _ => tokens,
    }
}

fn has(tokens: &TokenStream, is_wanted: &dyn Fn(&TokenTree) -> bool) -> bool {
    tokens.clone().into_iter().any(|tree| match &tree {
        TokenTree::Group(group) => has(&group.stream(), is_wanted),
        _ => is_wanted(&tree),
    })
}

pub fn may_fail(code: &TokenStream) -> bool {
    has(code, &|tree| matches!(tree, TokenTree::Punct(mark) if mark.as_char() == '?'))
}

pub fn reads(code: &TokenStream, variable: &str) -> bool {
    has(code, &|tree| matches!(tree, TokenTree::Ident(name) if name == variable))
}

/// The statement that gives some code its `arena`, if it needs one.
pub fn arena_for(code: &TokenStream) -> Option<TokenStream> {
    reads(code, "arena").then(|| quote!(let arena = rt::Arena::default();))
}

/// A formula's code, where a failure is an `rt::Error` at its site.
pub fn at_site(site: &Ident, code: TokenStream) -> TokenStream {
    let code = bare(code);
    if may_fail(&code) { quote!(#site.of(|| Ok(#code))?) } else { code }
}

/// The constant that names a formula in errors.
pub fn site(constant: &Ident, Site { table, name, expression }: Site<'_>) -> TokenStream {
    quote!(const #constant: rt::Site = rt::Site { table: #table, name: #name, expression: #expression };)
}
