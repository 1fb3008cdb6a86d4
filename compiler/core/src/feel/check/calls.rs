//! Operators and functions: choosing an overload, and computing it at once if it is constant.

use std::ops::Range;

use super::{Checked, Checker, Local, identity, temporal_literal};
use crate::diagnostic::Code;
use crate::feel::expr::{Each, Expr, Op, Type};
use crate::feel::functions::{self, Builtin, Function, Operation};
use crate::feel::syntax::{Ast, Name, Syntax};
use crate::feel::{Problem, clocks, pattern};
use crate::language::Meaning;
use crate::value::Value;

impl Checker<'_> {
    pub(super) fn call(&mut self, ast: &Ast, name: &Name, asts: &[Ast]) -> Checked {
        let Some(builtin) = Builtin::called(&name.text, self.context.definitions) else {
            return self.call_defined(ast, name, asts);
        };
        match (builtin, asts) {
            (Builtin::GetOrElse, [value, otherwise]) => return self.get_or_else(value, otherwise),
            (
                Builtin::Date | Builtin::Time | Builtin::DateAndTime | Builtin::Duration | Builtin::At,
                [Ast { syntax: Syntax::Literal(Value::String(text)), at, .. }],
            ) => {
                return temporal_literal(builtin, text, at, self.context.language);
            }
            (Builtin::Time, [parts @ .., offset]) if parts.len() == 3 => {
                return self.time_with_offset(parts, offset, &ast.at);
            }
            (Builtin::Plus | Builtin::Minus, [start, by]) => {
                if let Some(text) = self.computed_duration(by) {
                    return self.with_duration(builtin, start, text, &ast.at);
                }
            }
            (Builtin::Is, [a, b]) => {
                return identity::are_identical(self.check(a)?, self.check(b)?, self.lets(), &ast.at);
            }
            (Builtin::ListContains, [list, value]) => {
                let (checked_list, checked_value) = (self.definite(list)?, self.check(value)?);
                return self.holds(checked_list, list, checked_value, value);
            }
            (Builtin::Count, [list_ast]) => {
                let list = self.definite(list_ast)?;
                list.ty.item().ok_or_else(|| self.mismatch(list_ast, &list.ty, "a list"))?;
                return Ok(Expr::new(Type::Number, Op::Count(list.into())));
            }
            (Builtin::Sort, _) => return self.sort(ast, asts),
            (Builtin::ListReplace, [list, Ast { syntax: Syntax::Function(names, body), .. }, new]) => {
                return self.replace_matches(ast, list, (names, body), new);
            }
            (Builtin::GetValue, [context, key]) => return self.get_value(context, key),
            (Builtin::GetEntries, [context]) => return self.get_entries(context),
            (Builtin::Context, [pairs]) => return self.context_from_pairs(pairs),
            (Builtin::ContextPut, [context, keys, value]) => return self.context_put(context, keys, value),
            (Builtin::ContextMerge, [_, ..]) => return self.context_merge(asts),
            (Builtin::ParseRange, [text]) => return self.range_from_text(text),
            (_, [first, second]) if builtin.is_relation() => return self.related(builtin, ast, [first, second]),
            (Builtin::Not, [only]) => {
                let operand = self.condition(only)?;
                return self.unless_null(vec![operand], |operands| self.resolved(builtin, operands, &ast.at));
            }
            (Builtin::Compare, [left, right]) => {
                let operands = vec![self.check(left)?, self.check(right)?];
                return self.unless_null(operands, |operands| self.resolved(builtin, operands, &ast.at));
            }
            (Builtin::String, [only]) => {
                let operand = converted(self.check(only)?, &Type::Duration);
                return self.unless_null(vec![operand], |operands| list_call(builtin, operands, &ast.at));
            }
            (Builtin::Flatten, [Ast { syntax: Syntax::List(parts), .. }]) if !parts.is_empty() => {
                return self.call(ast, name, parts);
            }
            _ => {}
        }
        let mut arguments = Vec::new();
        for (at, ast) in asts.iter().enumerate() {
            arguments.push(match (builtin, at) {
                (Builtin::Append, 1..) | (Builtin::InsertBefore | Builtin::ListReplace, 2) | (Builtin::IndexOf, 1) => {
                    self.check(ast)?
                }
                (Builtin::Number, 1..) if ast.is_null() => Expr::literal("".into()),
                _ => self.definite(ast)?,
            });
        }
        if matches!(builtin, Builtin::Matches | Builtin::Replace | Builtin::Split) {
            check_pattern(builtin, &arguments, asts)?;
        }
        if builtin.gathers_arguments()
            && arguments.iter().all(|argument| argument.ty.is_scalar())
            && !arguments.is_empty()
        {
            arguments = vec![self.list_of(arguments, asts)?];
        }
        let takes_values =
            builtin == Builtin::Mode || builtin.overloads().any(|function| function.parameters[0].is_list);
        if self.context.null_fails && takes_values {
            arguments = arguments.into_iter().map(|list| self.without_nulls(list)).collect();
        }
        match (builtin, &arguments[..]) {
            (Builtin::Range, [Expr { ty: Type::Date, .. }, Expr { ty: Type::Date, .. }]) => {
                self.days_through(arguments, &ast.at)
            }
            _ if builtin.on_lists().is_some() => list_call(builtin, arguments, &ast.at),
            _ => self.converted_call(builtin, arguments, &ast.at),
        }
    }

    pub(super) fn resolved(&self, builtin: Builtin, arguments: Vec<Expr>, at: &Range<usize>) -> Checked {
        let language = self.context.language;
        let mut function = overload(builtin, &arguments).ok_or_else(|| no_overload(builtin, &arguments, at))?;
        if function.result == Type::Months && !language.has(Meaning::WholeMonths) {
            function = match builtin {
                Builtin::Times => overload(Builtin::TimesOfLanguage1, &arguments),
                Builtin::DividedBy => overload(Builtin::DividedByOfLanguage1, &arguments),
                _ => None,
            }
            .unwrap_or(function);
        }
        if language.has(Meaning::NoProductOfDurations) && multiplies_durations(function, &arguments) {
            let message = format!("`{builtin}` takes a number here, and is given a duration in days");
            let help = "to make days a plain number, divide them by one day: `(end - start) / duration(\"P1D\")`";
            return Err(Problem::new(Code::TypeMismatch, at, message, help));
        }
        let clocks = arguments.iter().map(|argument| argument.as_literal()?.clock());
        if language.has(Meaning::SeparateClocks) && function.compares_times && clocks::are_mixed(clocks.clone()) {
            return Err(clocks::mixed(at, clocks));
        }
        if matches!(builtin, Builtin::TimeOffset | Builtin::Timezone) {
            return Ok(self.optional_part(function, arguments[0].clone()));
        }
        if function.operation == Operation::Modulo && !language.has(Meaning::ExactModulo) {
            function = Operation::ModuloOfLanguage1.function();
        }
        let arguments = arguments.into_iter().zip(function.parameters);
        Ok(applied(function, arguments.map(|(argument, parameter)| as_parameter(argument, parameter)).collect()))
    }

    fn get_or_else(&mut self, value_ast: &Ast, otherwise_ast: &Ast) -> Checked {
        let value = self.check(value_ast)?;
        let number = self.locals.len();
        self.locals.push(Local { name: String::new(), ty: value.slot(), is_open: false });
        let otherwise = self.check(otherwise_ast);
        self.locals.pop();
        let otherwise = otherwise?;
        let ty = value.ty.unify(&otherwise.ty).ok_or_else(|| self.mismatch(otherwise_ast, &otherwise.ty, &value.ty))?;
        if value.ty == Type::Null {
            return Ok(otherwise);
        }
        let (value, otherwise) = (converted(value, &ty), converted(otherwise, &ty));
        if !value.nullable {
            return Ok(value);
        }
        let choose = |tested: Expr, present: Expr| {
            let is_null = Expr::new(Type::Boolean, Op::IsNull(tested.into()));
            Expr { ty, nullable: otherwise.nullable, op: Op::If(is_null.into(), otherwise.into(), present.into()) }
        };
        // A name is written twice, so that proofs see what they would in an `if`.
        if matches!(value.op, Op::Fact(_) | Op::Column(_)) {
            return Ok(choose(value.clone(), Expr { nullable: false, ..value }));
        }
        let local = Expr::of(&value.slot(), Op::Local(number));
        Ok(Expr::with_local(number, value, choose(local.clone(), local.required())))
    }

    /// The dates from one to another, upwards or downwards.
    fn days_through(&self, mut ends: Vec<Expr>, at: &Range<usize>) -> Checked {
        let mut lets = self.lets();
        let first = lets.name(ends.remove(0));
        let span = applied(Operation::DaysBetween.function(), vec![ends.remove(0), first.clone()]);
        let one_day = Expr::new(Type::Days, Op::Literal(1.into()));
        let span = applied(Operation::Divide.function(), vec![span, one_day]);
        let steps = list_call(Builtin::Range, vec![Expr::literal(0.into()), span], at)?;
        let step = Expr::new(Type::Number, Op::Local(lets.next()));
        let day = applied(Operation::AddDays.function(), vec![first, step]);
        let days = Op::Each(Each::For, lets.next(), steps.into(), day.into());
        Ok(lets.around(Expr::new(Type::List(Type::Date.into()), days)))
    }

    /// A list that fails if any of its items is null.
    fn without_nulls(&self, list: Expr) -> Expr {
        let Some(slot @ Type::Optional(_)) = list.ty.item() else { return list };
        let (number, item) = (self.locals.len(), Expr::of(slot, Op::Local(self.locals.len())).required());
        Expr::new(Type::List(item.ty.clone().into()), Op::Each(Each::For, number, list.into(), item.into()))
    }
}

/// All that follows the text must be literal, so that a fact is never read as a pattern.
fn check_pattern(function: Builtin, arguments: &[Expr], asts: &[Ast]) -> Checked<()> {
    let literal = |at: usize| {
        let Some(argument) = arguments.get(at) else { return Ok("") };
        argument.as_literal().and_then(Value::as_str).ok_or_else(|| {
            let message = format!("after its text, `{function}` takes only literal strings");
            Problem::new(Code::Unsupported, &asts[at].at, message, "to look for a computed string, use `contains`")
        })
    };
    let invalid = |at: usize, what: &str, why: String| {
        let help = "write it as in XPath, with each backslash doubled";
        Problem::new(Code::InvalidValue, &asts[at].at, format!("this {what} cannot be used: {why}"), help)
    };
    let flags = literal(if function == Builtin::Replace { 3 } else { 2 })?;
    if arguments.len() < 2 {
        return Ok(());
    }
    let regex = &pattern::compiled(literal(1)?, flags).map_err(|why| invalid(1, "pattern", why))?.regex;
    if function != Builtin::Matches && regex.is_match("").unwrap_or(true) {
        return Err(invalid(1, "pattern", "it matches the empty string".to_owned()));
    }
    if function == Builtin::Replace {
        pattern::pieces(literal(2)?, regex.captures_len()).map_err(|why| invalid(2, "replacement", why))?;
    }
    Ok(())
}

pub(super) fn list_call(builtin: Builtin, arguments: Vec<Expr>, at: &Range<usize>) -> Checked {
    let function = builtin.on_lists().ok_or_else(|| no_overload(builtin, &arguments, at))?;
    let ty = (function.result)(&arguments.iter().map(Expr::slot).collect::<Vec<_>>());
    Ok(Expr::of(&ty.ok_or_else(|| no_overload(builtin, &arguments, at))?, Op::ListCall(function, arguments)))
}

fn overload(builtin: Builtin, arguments: &[Expr]) -> Option<&'static Function> {
    use Builtin::{DateAndTime, DayOfWeek, DayOfYear, MonthOfYear, WeekOfYear, YearsAndMonthsDuration};
    // Only a function of the calendar may drop a date-time's time.
    let is_calendar = builtin.is_property()
        || matches!(builtin, DayOfWeek | DayOfYear | WeekOfYear | MonthOfYear | DateAndTime | YearsAndMonthsDuration);
    let drops_time = |function: &Function| {
        function
            .parameters
            .iter()
            .zip(arguments)
            .any(|(parameter, argument)| (&parameter.item, &argument.ty) == (&Type::Date, &Type::DateTime))
    };
    let fitting = |loosely| {
        builtin.overloads().filter(|function| is_calendar || !drops_time(function)).find(|function| {
            let mut pairs = function.parameters.iter().zip(arguments);
            function.parameters.len() == arguments.len()
                && pairs.all(|(parameter, argument)| parameter.accepts(&argument.ty, loosely))
        })
    };
    fitting(false).or_else(|| fitting(true))
}

/// Days may stand for a number, as in `rent / (end - start)`, but not as the factor of another duration.
fn multiplies_durations(function: &Function, arguments: &[Expr]) -> bool {
    let is_duration =
        |argument: &Expr| matches!(argument.ty, Type::Days | Type::Duration | Type::Months) && !is_growth(argument);
    match function.operation {
        Operation::Multiply
        | Operation::Times
        | Operation::Scaled
        | Operation::Divided
        | Operation::TimesMonths
        | Operation::MonthsScaled
        | Operation::MonthsDivided => arguments.iter().all(is_duration),
        Operation::Power => is_duration(&arguments[0]),
        Operation::Product => arguments[0].ty.item() == Some(&Type::Days),
        _ => false,
    }
}

/// Whether it is like `1 + rate * (end - start) / 365`, which has the type of days but is a plain factor.
fn is_growth(expr: &Expr) -> bool {
    use Operation::{Add, Divide, Multiply, Subtract};
    let operation = |expr: &Expr| if let Op::Call(function, _) = expr.op { Some(function.operation) } else { None };
    let is_scaled_days = |expr: &Expr| expr.ty == Type::Days && matches!(operation(expr), Some(Multiply | Divide));
    let operands = expr.children();
    matches!(operation(expr), Some(Add | Subtract))
        && operands.iter().any(|operand| operand.ty == Type::Number)
        && operands.into_iter().any(is_scaled_days)
}

fn as_parameter(argument: Expr, parameter: &functions::Parameter) -> Expr {
    match (&argument.ty, parameter.ty()) {
        (Type::Null, ty) => Expr { ty, ..argument },
        (Type::DateTime, Type::Date) => applied(Operation::DayOf.function(), vec![argument]),
        (_, ty) => converted(argument, &ty),
    }
}

/// A failure is left for run time, where a condition may guard it.
pub(super) fn applied(function: &'static Function, arguments: Vec<Expr>) -> Expr {
    let constants: Option<Vec<&Value>> = arguments.iter().map(Expr::as_literal).collect();
    let folded = constants.and_then(|constants| (function.apply)(&constants).ok());
    Expr::new(function.result.clone(), folded.map_or(Op::Call(function, arguments), Op::Literal))
}

/// Turns days into a duration, if that is what is wanted. Nothing else needs converting.
pub(crate) fn converted(expr: Expr, to: &Type) -> Expr {
    if expr.ty != Type::Days || *to != Type::Duration {
        return expr;
    }
    let convert = Operation::DaysAsDuration.function();
    if !expr.nullable {
        return applied(convert, vec![expr]);
    }
    // No other local is read inside this one, so its number cannot clash.
    let local = Expr { ty: Type::Days, nullable: true, op: Op::Local(0) };
    let is_null = Expr::new(Type::Boolean, Op::IsNull(local.clone().into()));
    let op = Op::If(is_null.into(), Expr::literal(Value::Null).into(), applied(convert, vec![local.required()]).into());
    Expr::with_local(0, expr, Expr { ty: Type::Duration, nullable: true, op })
}

fn no_overload(builtin: Builtin, arguments: &[Expr], at: &Range<usize>) -> Problem {
    let help = match (builtin, arguments, builtin.on_lists()) {
        (_, _, Some(function)) => format!("it takes {}", function.takes),
        (Builtin::Plus | Builtin::Minus, [Expr { ty: Type::Date, .. }, Expr { ty: Type::Number, .. }], _) => {
            "give the number a unit: `n * duration(\"P1D\")` or `n * duration(\"P1M\")`".to_owned()
        }
        (Builtin::Duration, ..) => "it takes a string, such as \"P30D\"".to_owned(),
        (Builtin::GetOrElse, ..) => "it takes a value, and what to give if that is null".to_owned(),
        (Builtin::Count, ..) => "it takes one list".to_owned(),
        (Builtin::ListContains, ..) => "it takes a list and a value".to_owned(),
        (Builtin::Compare, ..) => "compare values of one type".to_owned(),
        _ if builtin.overloads().next().is_none() => {
            format!("write `{builtin}({})`", builtin.parameter_names().first().unwrap_or(&&[][..]).join(", "))
        }
        _ => {
            let takes = |function: &Function| {
                function.parameters.iter().map(|one| one.ty().to_string()).collect::<Vec<_>>().join(" and ")
            };
            format!("it takes {}", builtin.overloads().take(3).map(takes).collect::<Vec<_>>().join("; or "))
        }
    };
    let name = if builtin == Builtin::Compare { "a comparison".to_owned() } else { format!("`{builtin}`") };
    misapplied(&name, arguments, at, help)
}

fn misapplied(name: &str, arguments: &[Expr], at: &Range<usize>, help: String) -> Problem {
    let given: Vec<String> = arguments.iter().map(|argument| argument.ty.to_string()).collect();
    let given = if given.is_empty() { "nothing".to_owned() } else { given.join(" and ") };
    Problem::new(Code::TypeMismatch, at, format!("{name} cannot be applied to {given}"), help)
}
