//! `instance of`. Types are known at load, so all that is left for run time is what is null or empty.

use super::calls::applied;
use super::{Checked, Checker};
use crate::diagnostic::Code;
use crate::feel::Problem;
use crate::feel::expr::{Each, Expr, Op, Type};
use crate::feel::functions::Operation;
use crate::feel::syntax::{Ast, Name, TypeName};
use crate::text;

/// Whether a value of a type is an instance.
type Accepts = fn(&Type) -> bool;

const NAMED: [(&str, Accepts); 14] = [
    ("Any", |_| true),
    ("Null", |_| false),
    ("number", |ty| *ty == Type::Number),
    ("string", |ty| *ty == Type::String),
    ("boolean", |ty| *ty == Type::Boolean),
    ("date", |ty| *ty == Type::Date),
    ("time", |ty| *ty == Type::Time),
    ("date and time", |ty| *ty == Type::DateTime),
    ("days and time duration", |ty| matches!(ty, Type::Days | Type::Duration)),
    ("years and months duration", |ty| *ty == Type::Months),
    ("list", |ty| ty.item().is_some()),
    ("context", |ty| matches!(ty, Type::Context(_)) && ty.range_of().is_none()),
    ("range", |ty| ty.range_of().is_some()),
    ("function", |_| false),
];

fn named(name: &Name) -> Checked<Accepts> {
    let found = NAMED.iter().find(|(own, _)| *own == name.text).map(|(_, accepts)| *accepts);
    found.ok_or_else(|| {
        let help = text::suggest(&name.text, NAMED.iter().map(|(own, _)| *own));
        Problem::new(Code::UnknownName, &name.at, format!("there is no type `{}`", text::clip(&name.text)), help)
    })
}

/// A type that nothing is held against must exist too.
fn check_names(wanted: &TypeName) -> Checked<()> {
    match wanted {
        TypeName::Named(name) => named(name).map(drop),
        TypeName::List(inner) | TypeName::Range(inner) => check_names(inner),
        TypeName::Context(fields) => fields.iter().try_for_each(|(_, field)| check_names(field)),
        TypeName::Function(parameters, result) => parameters.iter().chain([&**result]).try_for_each(check_names),
    }
}

fn truth(is: bool) -> Expr {
    Expr::literal(is.into())
}

impl Checker<'_> {
    pub(super) fn instance_of(&mut self, ast: &Ast, wanted: &TypeName) -> Checked {
        check_names(wanted)?;
        let value = self.check(ast)?;
        if value.ty == Type::Null {
            return Ok(truth(matches!(wanted, TypeName::Named(name) if name.text == "Null")));
        }
        let mut lets = self.lets();
        let value = lets.name(value);
        let is_null = value.clone().tested_for_null();
        if matches!(wanted, TypeName::Named(name) if name.text == "Null") {
            return Ok(lets.around(is_null));
        }
        let conforms = self.conforms(value.clone(), wanted, lets.next(), ast)?;
        if !value.nullable {
            return Ok(lets.around(conforms));
        }
        // In this form it guards what follows, as `value != null` does.
        let is_present = applied(Operation::Not.function(), vec![is_null]);
        Ok(lets.around(Expr::all_hold(vec![is_present, conforms])))
    }

    /// Whether a value is an instance, given that it is not null. `number` is free for a local.
    fn conforms(&self, value: Expr, wanted: &TypeName, number: usize, ast: &Ast) -> Checked {
        if value.ty == Type::Other && !matches!(wanted, TypeName::Named(name) if name.text == "Any") {
            let message = format!("`{}` has a value with no static type, so that cannot be tested", self.source(ast));
            return Err(Problem::new(Code::Unsupported, &ast.at, message, "give it one type in its schema"));
        }
        // Inside a list or a context, null is of every type.
        let inner = |part: Expr, wanted: &TypeName| {
            if part.ty == Type::Null {
                return Ok(truth(true));
            }
            let conforms = self.conforms(part.clone(), wanted, number + 1, ast)?;
            let is_settled = !part.nullable || conforms == truth(true);
            Ok(if is_settled { conforms } else { part.tested_for_null().choosing(truth(true), conforms) })
        };
        Ok(match (wanted, &value.ty) {
            (TypeName::Named(name), ty) => truth(named(name)?(ty)),
            (TypeName::Range(ends), ty) => match (&**ends, ty.range_of()) {
                (TypeName::Named(name), Some(ty)) => truth(named(name)?(&ty)),
                _ => truth(false),
            },
            (TypeName::List(wanted), Type::List(item)) => match inner(Expr::of(item, Op::Local(number)), wanted)? {
                always if always == truth(true) => always,
                each => Expr::new(Type::Boolean, Op::Each(Each::Every, number, value.required().into(), each.into())),
            },
            (TypeName::Context(fields), ty @ Type::Context(_)) => {
                let field = |(key, wanted): &(Name, TypeName)| match ty.field(&key.text) {
                    Some(_) => inner(value.entry(&key.text), wanted),
                    None => Ok(truth(false)),
                };
                let conditions = fields.iter().map(field).collect::<Checked<Vec<_>>>()?;
                Expr::all_hold(conditions.into_iter().filter(|condition| *condition != truth(true)).collect())
            }
            _ => truth(false),
        })
    }
}
