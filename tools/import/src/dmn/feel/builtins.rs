//! The standard's names for the parameters of Spine's functions, and their types in DMN's terms.

use spine_core::feel::expr::Type as Checked;
use spine_core::feel::functions::Builtin;

use crate::dmn::types::{Scalar, Type};

/// A type is left open where it varies.
pub struct Signature {
    pub names: &'static [&'static str],
    pub parameters: Vec<Type>,
    pub result: Type,
}

pub fn signature(builtin: Builtin, arguments: usize) -> Option<Signature> {
    let names = *builtin.parameter_names().iter().find(|names| names.len() == arguments)?;
    let overloads = builtin.overloads().filter(|function| function.parameters.len() == arguments);
    let Some(first) = overloads.clone().next() else { return Some(without_overloads(builtin, names)) };
    let parameter = |at: usize| {
        let item = agreed(overloads.clone().map(|function| &function.parameters[at].item));
        if first.parameters[at].is_list { Type::list_of(item) } else { item }
    };
    // Like `date` and `time`, it is handed its one argument as that is, and only a guess is made.
    let converts = builtin == Builtin::DateAndTime && arguments == 1;
    let parameters = if converts { vec![Type::default()] } else { (0..arguments).map(parameter).collect() };
    Some(Signature { names, parameters, result: agreed(overloads.map(|function| &function.result)) })
}

/// What `value.name` is, for a date, a time or a duration.
pub fn property(name: &str) -> Option<Type> {
    Builtin::property(name).map(|property| agreed(property.overloads().map(|function| &function.result)))
}

fn agreed<'a>(types: impl Iterator<Item = &'a Checked>) -> Type {
    let scalar = |ty: &Checked| match ty {
        Checked::Boolean => Some(Scalar::Boolean),
        Checked::Number => Some(Scalar::Number),
        Checked::String => Some(Scalar::String),
        Checked::Date => Some(Scalar::Date),
        Checked::Time => Some(Scalar::Time),
        Checked::DateTime => Some(Scalar::DateTime),
        Checked::Days | Checked::Duration => Some(Scalar::Duration),
        Checked::Months => Some(Scalar::Months),
        _ => None,
    };
    let common = types.map(scalar).reduce(|all, next| all.filter(|_| all == next));
    common.flatten().map(Type::from).unwrap_or_default()
}

/// The checker computes the types of these, so it has none to look up.
fn without_overloads(builtin: Builtin, names: &'static [&'static str]) -> Signature {
    let (any, list) = (Type::default, || Type::list_of(Type::default()));
    let (number, string) = (|| Type::from(Scalar::Number), || Type::from(Scalar::String));
    let (mut parameters, result) = match builtin {
        Builtin::Duration => (vec![string()], any()),
        Builtin::String => (vec![any()], string()),
        Builtin::Split => (vec![string(), string()], Type::list_of(string())),
        Builtin::Count => (vec![list()], number()),
        Builtin::ListContains => (vec![list(), any()], Scalar::Boolean.into()),
        Builtin::IndexOf => (vec![list(), any()], Type::list_of(number())),
        Builtin::Flatten => (vec![any()], list()),
        Builtin::Mode => (vec![Type::list_of(number())], Type::list_of(number())),
        Builtin::ParseRange => (vec![string()], Type::range_of(any())),
        Builtin::GetValue => (vec![any(), string()], any()),
        _ if builtin.is_relation() => (Vec::new(), Scalar::Boolean.into()),
        Builtin::InsertBefore | Builtin::ListReplace => (vec![list(), number(), any()], list()),
        Builtin::DistinctValues | Builtin::Reverse => (vec![list()], list()),
        Builtin::Sublist | Builtin::Remove => (vec![list(), number(), number()], list()),
        _ => (Vec::new(), any()),
    };
    parameters.resize(names.len(), any());
    Signature { names, parameters, result }
}
