//! Calls of ZEN's functions.

use super::access::whole;
use super::{Fault, Translated, Translator, dates, refused};
use crate::gorules::syntax::Ast;
use crate::gorules::term::{Kind, Term};

/// What `number` and `isNumeric` take for a number, in a string that has been trimmed.
const NUMERIC: &str = "^[+\\-]?([0-9][0-9_]*\\.?[0-9_]*|\\.[0-9][0-9_]*)([eE][+\\-]?[0-9]+)?$";

impl Translator<'_> {
    pub(super) fn call(&mut self, function: &str, arguments: &[Ast]) -> Translated {
        let on_number = |name, number: Term| Term::call(name, [number], Kind::Number);
        let on_text = |name, text: Term| Term::call(name, [text], Kind::Text);
        Ok(match (function, arguments) {
            ("abs", [number]) => on_number("abs", self.number(number)?),
            ("floor", [number]) => on_number("floor", self.number(number)?),
            ("ceil", [number]) => on_number("ceiling", self.number(number)?),
            ("round", [number, places @ ..]) if places.len() < 2 => {
                self.rounded("round half up", number, places.first())?
            }
            ("trunc", [number, places @ ..]) if places.len() < 2 => {
                self.rounded("round down", number, places.first())?
            }
            ("sum", [list]) => self.aggregate("sum", list)?,
            ("avg", [list]) => self.aggregate("mean", list)?,
            ("median", [list]) => self.aggregate("median", list)?,
            ("mode", [list]) => self.aggregate("mode", list)?,
            ("min", [list]) => self.aggregate("min", list)?,
            ("max", [list]) => self.aggregate("max", list)?,
            ("upper", [text]) => on_text("upper case", self.text(text)?),
            ("lower", [text]) => on_text("lower case", self.text(text)?),
            ("trim", [text]) => on_text("trim", self.text(text)?),
            ("startsWith", [text, part]) => {
                Term::call("starts with", [self.text(text)?, self.text(part)?], Kind::Boolean)
            }
            ("endsWith", [text, part]) => Term::call("ends with", [self.text(text)?, self.text(part)?], Kind::Boolean),
            ("matches", [text, pattern]) => self.matches(text, pattern)?,
            ("split", [text, separator]) => self.split(text, separator)?,
            ("contains", [whole, part]) => self.contains(whole, part)?,
            ("len", [value]) => self.length(value)?,
            ("flatten", [list]) => {
                let list = self.list(list)?;
                self.flattened(list)?
            }
            ("merge" | "mergeDeep", [list]) => self.merge(list, function == "mergeDeep")?,
            ("keys" | "values", [object]) => self.listed(object, function == "keys")?,
            ("string", [value]) => self.string(value)?,
            ("number", [value]) => self.converted_to_number(value)?,
            ("bool", [value]) => self.converted_to_boolean(value)?,
            ("isNumeric", [value]) => self.is_numeric(value)?,
            ("type", [value]) => self.type_name(value)?,
            ("rand", [_]) => {
                return Err(refused("`rand`, since a verdict must replay", "pass the number in the request"));
            }
            ("fuzzyMatch" | "extract", [_, _]) => {
                return Err(refused(&format!("`{function}`"), "compute it first, and pass the result in the request"));
            }
            _ => self.date_function(function, arguments)?,
        })
    }

    fn rounded(&mut self, function: &'static str, number: &Ast, places: Option<&Ast>) -> Translated {
        let number = self.number(number)?;
        let places = places.map_or(Ok(Term::number(0)), |places| self.number(places))?;
        let places = self.only_if(places.clone().compare(">=", Term::number(0)), whole(places))?;
        Ok(Term::call(function, [number, places], Kind::Number))
    }

    fn contains(&mut self, whole: &Ast, part: &Ast) -> Translated {
        let Some(whole) = self.known(whole, &Kind::any_list())? else { return Ok(Term::unknown()) };
        if whole.ty.kind.is_list() {
            let part = self.value(part)?;
            return self.list_contains(whole, part);
        }
        let whole = self.needed_as(dates::as_text(whole), Kind::Text)?;
        Ok(Term::call("contains", [whole, self.text(part)?], Kind::Boolean))
    }

    fn length(&mut self, ast: &Ast) -> Translated {
        let Some(value) = self.known(ast, &Kind::any_list())? else { return Ok(Term::unknown()) };
        if value.ty.kind.is_list() {
            return Ok(self.needed_as(value, Kind::any_list())?.count());
        }
        Ok(Term::call("byte_length", [self.needed_as(dates::as_text(value), Kind::Text)?], Kind::Number))
    }

    fn converted_to_number(&mut self, ast: &Ast) -> Translated {
        let Some(value) = self.known(ast, &Kind::Text)? else { return Ok(Term::unknown()) };
        match value.ty.kind {
            Kind::Boolean => Ok(Term::choose(self.checked_as(value, Kind::Boolean)?, Term::number(1), Term::number(0))),
            Kind::Text => {
                self.stops("the string is no number");
                let trimmed = Term::call("trim", [self.needed_as(value, Kind::Text)?], Kind::Text);
                Ok(Term::call("number", [trimmed], Kind::Number))
            }
            _ => self.checked_as(value, Kind::Number),
        }
    }

    fn converted_to_boolean(&mut self, ast: &Ast) -> Translated {
        let Some(value) = self.known(ast, &Kind::Boolean)? else { return Ok(Term::unknown()) };
        let is_true = match value.ty.kind {
            Kind::Boolean if value.ty.nullable => return Ok(value.compare("=", Term::boolean(true))),
            Kind::Boolean => return Ok(value),
            Kind::Number => value.clone().compare("=", Term::number(0)).negated(),
            // In ZEN, the empty string is true and any other word is false.
            Kind::Text => Term::any([
                Term::call("trim", [value.clone()], Kind::Text).compare("=", Term::text("true")),
                Term::call("string length", [value.clone()], Kind::Number).compare("=", Term::number(0)),
            ]),
            _ => Term::boolean(true),
        };
        Ok(Term::all([has_a_value(value), is_true]))
    }

    fn is_numeric(&mut self, ast: &Ast) -> Translated {
        let Some(value) = self.known(ast, &Kind::Text)? else { return Ok(Term::unknown()) };
        let is_numeric = match value.ty.kind {
            Kind::Text => {
                let trimmed = Term::call("trim", [value.clone()], Kind::Text);
                Term::call("matches", [trimmed, Term::text(NUMERIC)], Kind::Boolean)
            }
            ref kind => Term::boolean(matches!(kind, Kind::Number)),
        };
        Ok(Term::all([has_a_value(value), is_numeric]))
    }

    fn type_name(&mut self, ast: &Ast) -> Translated {
        let Some(value) = self.known(ast, &Kind::Text)? else { return Ok(Term::unknown()) };
        let name = match value.ty.kind {
            Kind::Text if value.ty.is_declared_date => "date",
            Kind::Boolean => "bool",
            Kind::Number => "number",
            Kind::Text => "string",
            Kind::Date => "date",
            Kind::List(_) => "array",
            Kind::Object(_) => "object",
            Kind::Null | Kind::Unknown | Kind::Mixed(_) => "null",
        };
        Ok(Term::choose(has_a_value(value), Term::text(name), Term::text("null")))
    }
}

/// It computes the value even if its type gives the answer, so that Spine stops where ZEN does.
fn has_a_value(mut value: Term) -> Term {
    value.ty.nullable |= value.ty.kind.is_scalar() && !value.is_path() && !value.is_literal_data();
    value.is_present()
}

pub(super) fn unknown_function(name: &str, arguments: &[Ast]) -> Fault {
    let arguments = spine_core::text::counted(arguments.len(), "argument");
    Fault::Fails(format!("ZEN has no function `{name}` that takes {arguments}"))
}
