//! The signature of every operator and function.
//!
//! A name is looked up once, as a [`Builtin`]. Its arguments' types choose a [`Function`], and every
//! later stage goes by that function's [`Operation`].

mod builtin;
pub(super) mod operation;
mod overloads;
mod parameters;

use std::fmt;

pub use builtin::Builtin;
pub use operation::{ListOperation, Operation};
pub use overloads::Argument;
use overloads::FUNCTIONS;

use super::expr::Type;
use super::ops::Failure;
use crate::library::Definitions;
use crate::value::Value;

/// One overload of a builtin.
pub struct Function {
    pub builtin: Builtin,
    pub operation: Operation,
    pub parameters: &'static [Parameter],
    pub result: Type,
    /// Whether the Rust function returns a `Result`.
    pub fallible: bool,
    /// Whether it takes several times or date-times, which must then be on one clock.
    pub compares_times: bool,
    pub apply: fn(&[&Value]) -> Result<Value, Failure>,
}

pub struct Parameter {
    pub item: Type,
    pub is_list: bool,
}

impl Parameter {
    pub fn ty(&self) -> Type {
        if self.is_list { Type::List(Box::new(self.item.clone())) } else { self.item.clone() }
    }

    /// With `loosely`, days stand for numbers or durations, and a date-time for its date.
    pub fn accepts(&self, ty: &Type, loosely: bool) -> bool {
        let (item, is_list) = match ty {
            Type::List(item) => (&**item, true),
            _ => (ty, false),
        };
        let stands_for = matches!((item, &self.item), (Type::Days, Type::Number))
            || (!is_list && matches!((item, &self.item), (Type::Days, Type::Duration) | (Type::DateTime, Type::Date)));
        is_list == self.is_list && (*item == self.item || *item == Type::Null || (loosely && stands_for))
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.operation == other.operation
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.operation.rust_name())
    }
}

impl Builtin {
    /// What a call of this name means, unless a library has such a function.
    pub fn called(name: &str, definitions: Option<&Definitions>) -> Option<Self> {
        Self::named(name).filter(|_| definitions.is_none_or(|all| all.function(name).is_none()))
    }

    pub fn overloads(self) -> impl Iterator<Item = &'static Function> + Clone {
        FUNCTIONS.iter().filter(move |function| function.builtin == self)
    }

    /// Whether `f(a, b)` means `f([a, b])`.
    pub fn gathers_arguments(self) -> bool {
        let takes_list = |first: &Function| matches!(first.parameters, [Parameter { is_list: true, .. }]);
        self == Self::Mode || (self != Self::StringJoin && self.overloads().next().is_some_and(takes_list))
    }
}

impl Operation {
    /// Its first overload, for a call that no one wrote.
    pub fn function(self) -> &'static Function {
        let first = FUNCTIONS.iter().find(|function| function.operation == self);
        first.expect("rustc warns of an operation with no overload")
    }
}

/// Whether `value.name` is a function of a date, a time or a duration.
pub fn is_property(name: &str) -> bool {
    Builtin::property(name).is_some()
}

/// The names of all the functions, in order.
pub fn names() -> Vec<&'static str> {
    let functions = Builtin::ALL.iter().filter(|builtin| builtin.is_function());
    let mut names: Vec<_> = functions.map(|function| function.name()).collect();
    names.sort_unstable();
    names
}
