//! Types for facts that no schema declares, from how the table uses them.
//!
//! Inference only proposes. The checker then holds every expression to the result, so a wrong
//! guess gives a type error or refused facts, never a wrong verdict.

use std::borrow::Cow;

use super::arguments;
use super::expr::Type;
use super::functions::{Builtin, Function, Operation};
use super::syntax::{Ast, Each, Name, Syntax};
use crate::library::{Definitions, Takes};
use crate::value::Value;

/// An expression and the type that it must have.
pub struct Use<'a> {
    pub ast: &'a Ast,
    pub ty: Type,
    /// Whether names of columns are in scope.
    pub sees_columns: bool,
}

#[derive(Clone)]
pub struct Fact {
    pub names: Vec<Name>,
    /// The use that first mentions it.
    pub first_use: usize,
    pub ty: Option<Type>,
    /// Whether an expression compares it with null.
    pub is_tested_for_null: bool,
}

/// Every fact that the uses read, in the order of first mention.
///
/// The uses include each of the `steps`, whose type is worked out as a fact's is.
pub fn facts(
    uses: &[Use<'_>],
    columns: &[(&str, Type)],
    steps: &[(&str, &Ast)],
    definitions: &Definitions,
) -> Vec<Fact> {
    let (facts, locals) = Default::default();
    let mut solver = Solver { columns: &[], definitions, facts, locals, guessing: false, changed: false };
    let named: Vec<Ast> = steps.iter().map(|(name, _)| Ast::from_name(name)).collect();
    named.iter().for_each(|name| solver.gather(name, 0));
    let visible = |one: &Use<'_>| if one.sees_columns { columns } else { &[] };
    for (index, one) in uses.iter().enumerate() {
        solver.columns = visible(one);
        solver.gather(one.ast, index);
    }
    // A column that is just a fact states its type outright, so it goes first. Guesses go last.
    let (direct, computed): (Vec<_>, Vec<_>) = uses.iter().partition(|one| matches!(one.ast.syntax, Syntax::Path(_)));
    loop {
        solver.columns = &[];
        for (name, (_, ast)) in named.iter().zip(steps) {
            let declared = uses.iter().find(|one| std::ptr::eq(one.ast, *ast)).map(|one| &one.ty);
            solver.push_alike(vec![*ast, name], declared.filter(|ty| **ty != Type::Other));
        }
        for one in direct.iter().chain(&computed) {
            solver.columns = visible(one);
            solver.push(one.ast, Some(&one.ty).filter(|ty| **ty != Type::Other));
        }
        match (std::mem::take(&mut solver.changed), solver.guessing) {
            (false, true) => break,
            (changed, _) => solver.guessing = !changed,
        }
    }
    solver.facts.retain(|fact| steps.iter().all(|(step, _)| *step != fact.names[0].text));
    solver.facts
}

struct Solver<'a> {
    columns: &'a [(&'a str, Type)],
    definitions: &'a Definitions,
    facts: Vec<Fact>,
    /// While facts are gathered: the names that the expression itself has bound.
    locals: Vec<String>,
    guessing: bool,
    changed: bool,
}

impl Solver<'_> {
    fn column(&self, names: &[Name]) -> Option<&Type> {
        let is_named = |column: &str| {
            column.split('.').eq(names.iter().map(|name| name.text.as_str()))
                || matches!(names, [only] if only.text == column)
        };
        self.columns.iter().find(|(name, _)| is_named(name)).map(|(_, ty)| ty)
    }

    fn constant(&self, names: &[Name]) -> Option<Type> {
        let field = |of: Type, name: &Name| match of.split().0.item() {
            Some(item) => Some(Type::List(item.split().0.field(&name.text)?.clone().into())),
            None => of.split().0.field(&name.text).cloned(),
        };
        let whole = self.definitions.constant(&names[0].text)?.ty.clone();
        names[1..].iter().try_fold(whole, field).map(|ty| ty.split().0.clone())
    }

    fn fact(&self, ast: &Ast) -> Option<usize> {
        let Syntax::Path(names) = &ast.syntax else { return None };
        let is_same = |fact: &Fact| fact.names.iter().map(|name| &name.text).eq(names.iter().map(|name| &name.text));
        self.facts.iter().position(is_same).filter(|_| self.column(names).is_none())
    }

    fn gather(&mut self, ast: &Ast, first_use: usize) {
        if let Syntax::Path(names) = &ast.syntax
            && self.column(names).is_none()
            && self.fact(ast).is_none()
            && !self.locals.contains(&names[0].text)
            && self.definitions.constant(&names[0].text).is_none()
        {
            self.facts.push(Fact { names: names.clone(), first_use, ty: None, is_tested_for_null: false });
        }
        let children = ast.syntax.children();
        let outer = self.locals.len();
        for (at, child) in children.iter().enumerate() {
            self.locals.extend(match (&ast.syntax, at) {
                (Syntax::Context(entries), 1..) => Some(entries[at - 1].0.text.clone()),
                (Syntax::Each(_, name, ..), 1) => Some(name.text.clone()),
                (Syntax::Filter(..), 1) => Some("item".to_owned()),
                _ => None,
            });
            if let Syntax::Function(parameters, _) = &ast.syntax {
                self.locals.extend(parameters.iter().map(|name| name.text.clone()));
            }
            self.gather(child, first_use);
        }
        self.locals.truncate(outer);
        let tested = match &ast.syntax {
            Syntax::Passes(..) if children.iter().any(|child| child.is_null()) => &children[..],
            Syntax::Call(name, _) if name.text == Builtin::GetOrElse.name() => children.get(..1).unwrap_or_default(),
            _ => &[],
        };
        for child in tested {
            if let Some(fact) = self.fact(child) {
                self.facts[fact].is_tested_for_null = true;
            }
        }
    }

    /// The type of an expression, as far as it follows from what is known so far.
    fn peek(&self, ast: &Ast) -> Option<Type> {
        match &ast.syntax {
            Syntax::Literal(Value::Null) | Syntax::Field(..) | Syntax::Context(_) | Syntax::Each(Each::For, ..) => None,
            Syntax::Range(_) | Syntax::Invoke(..) => None,
            Syntax::Each(..) | Syntax::Function(..) | Syntax::InstanceOf(..) => Some(Type::Boolean),
            Syntax::Named(_, value) => self.peek(value),
            Syntax::Filter(list, inner) if self.peek(inner) == Some(Type::Number) => self.peek(list)?.item().cloned(),
            Syntax::Filter(list, _) => self.peek(list),
            Syntax::Literal(value) => Some(Type::of_literal(value)),
            Syntax::Path(names) => {
                let declared = self.column(names).cloned().or_else(|| self.constant(names));
                declared.or_else(|| self.facts[self.fact(ast)?].ty.clone())
            }
            Syntax::List(items) => items.iter().find_map(|item| self.peek(item)).map(|item| Type::List(item.into())),
            Syntax::And(..) | Syntax::Or(..) | Syntax::Passes(..) => Some(Type::Boolean),
            Syntax::If(_, then, otherwise) => self.peek(then).or_else(|| self.peek(otherwise)),
            Syntax::Call(name, arguments) => match (self.builtin(name)?, &self.in_order(name, arguments)[..]) {
                (
                    builtin @ (Builtin::Duration | Builtin::At),
                    [Ast { syntax: Syntax::Literal(Value::String(text)), at, .. }],
                ) => {
                    let literal = super::check::temporal_literal(builtin, text, at, self.definitions.language);
                    literal.ok().map(|literal| literal.ty)
                }
                (Builtin::Time, _) => Some(Type::Time),
                (Builtin::DateAndTime, _) => Some(Type::DateTime),
                (Builtin::Is, _) => Some(Type::Boolean),
                (Builtin::GetOrElse, either) => either.iter().find_map(|one| self.peek(one)),
                (Builtin::String, _) => Some(Type::String),
                (Builtin::Split, _) => Some(Type::List(Type::String.into())),
                (Builtin::Sort | Builtin::ListReplace, [list, ..]) => self.peek(list),
                (Builtin::Mode, _) => Some(Type::List(Type::Number.into())),
                (builtin, _) if builtin.is_relation() => Some(Type::Boolean),
                (Builtin::Count, _) => Some(Type::Number),
                (Builtin::Date, _) => Some(Type::Date),
                (Builtin::ListContains, _) => Some(Type::Boolean),
                (builtin, arguments) => {
                    agreed(self.candidates(builtin, arguments).into_iter().map(|function| function.result.clone()))
                }
            },
        }
    }

    fn builtin(&self, function: &Name) -> Option<Builtin> {
        Builtin::called(&function.text, Some(self.definitions))
    }

    /// The checker reports names that are wrong.
    fn in_order<'t>(&self, function: &Name, arguments: &'t [Ast]) -> Cow<'t, [Ast]> {
        arguments::in_order(function, arguments, Some(self.definitions)).unwrap_or(Cow::Borrowed(arguments))
    }

    /// The overloads that fit what is known of the arguments.
    fn candidates(&self, builtin: Builtin, arguments: &[Ast]) -> Vec<&'static Function> {
        let mut known: Vec<Option<Type>> = arguments.iter().map(|argument| self.peek(argument)).collect();
        // The checker makes a date a date-time here, and turns the sum round.
        match (builtin, &known[..]) {
            (Builtin::Minus, [Some(Type::Date), Some(Type::DateTime)] | [Some(Type::DateTime), Some(Type::Date)]) => {
                known.fill(Some(Type::DateTime));
            }
            (Builtin::Plus, [Some(Type::Duration), Some(Type::Date)]) => known.reverse(),
            _ => {}
        }
        let names_zone = known.get(1) == Some(&Some(Type::String));
        if arguments.len() > 1 && builtin.gathers_arguments() {
            known = vec![known.into_iter().flatten().next().map(|item| Type::List(item.into()))];
        }
        let fitting = |loosely: bool| {
            let fits = |function: &&Function| {
                let mut pairs = function.parameters.iter().zip(&known);
                // A fact is taken for a time or a duration only if another value or a column says so.
                function.parameters.len() == known.len()
                    && (names_zone || function.operation != Operation::SeenAt)
                    && pairs.all(|(parameter, ty)| {
                        ty.as_ref().map_or(!matches!(parameter.item, Type::Months | Type::Duration), |ty| {
                            parameter.accepts(ty, loosely)
                        })
                    })
            };
            builtin.overloads().filter(fits).collect::<Vec<_>>()
        };
        Some(fitting(false)).filter(|exact| !exact.is_empty()).unwrap_or_else(|| fitting(true))
    }

    /// Hands the type that an expression must have down to the facts in it.
    fn push(&mut self, ast: &Ast, expected: Option<&Type>) {
        match &ast.syntax {
            Syntax::Literal(_) => {}
            Syntax::Named(_, value) => self.push(value, expected),
            Syntax::Field(..)
            | Syntax::Context(_)
            | Syntax::Each(..)
            | Syntax::Function(..)
            | Syntax::Invoke(..)
            | Syntax::InstanceOf(..) => ast.syntax.children().into_iter().for_each(|child| self.push(child, None)),
            Syntax::Filter(list, inner) => {
                self.push(list, expected.filter(|ty| ty.item().is_some()));
                // A constant's items have no fields that a name could be.
                let has_scalars = self.peek(list).is_some_and(|list| list.item().is_some_and(Type::is_scalar));
                let is_position = has_scalars && self.definitions.is_used_in(list) && self.peek(inner).is_none();
                self.push(inner, is_position.then_some(&Type::Number));
            }
            Syntax::Path(_) => {
                let Some((fact, ty)) = self.fact(ast).zip(expected) else { return };
                let slot = &mut self.facts[fact].ty;
                // `count(a)` shows only that `a` is a list, and `sum(a)` then says more.
                if slot
                    .as_ref()
                    .is_none_or(|known| *known == Type::List(Type::Other.into()) && known != ty && !ty.is_scalar())
                {
                    (*slot, self.changed) = (Some(ty.clone()), true);
                }
            }
            Syntax::List(items) => self.push_alike(items.iter().collect(), item_of(expected)),
            Syntax::And(..) | Syntax::Or(..) => self.push_alike(ast.syntax.children(), Some(&Type::Boolean)),
            Syntax::If(condition, then, otherwise) => {
                self.push(condition, Some(&Type::Boolean));
                self.push_alike(vec![then, otherwise], expected);
            }
            Syntax::Passes(..) | Syntax::Range(_) => self.push_alike(ast.syntax.children(), None),
            Syntax::Call(name, arguments) => self.push_call(&name.text, &self.in_order(name, arguments), expected),
        }
    }

    fn push_alike(&mut self, asts: Vec<&Ast>, expected: Option<&Type>) {
        let ty = expected.cloned().or_else(|| asts.iter().find_map(|ast| self.peek(ast)));
        for ast in asts {
            self.push(ast, ty.as_ref());
        }
    }

    fn push_call(&mut self, name: &str, arguments: &[Ast], expected: Option<&Type>) {
        if let Some(function) = self.definitions.function(name) {
            for (parameter, argument) in function.parameters.iter().zip(arguments) {
                self.push(argument, if let Takes::Just(ty) = &parameter.takes { Some(ty) } else { None });
            }
            return;
        }
        let Some(builtin) = Builtin::named(name) else {
            // The checker reports the function. Its arguments need not be reported too.
            let guess = (self.guessing && name.starts_with(char::is_alphabetic)).then_some(&Type::Number);
            return arguments.iter().for_each(|argument| self.push(argument, guess));
        };
        match (builtin, arguments) {
            (Builtin::GetOrElse, either) => return self.push_alike(either.iter().collect(), expected),
            (Builtin::Count, [list]) => return self.push(list, Some(&Type::List(Type::Other.into()))),
            (Builtin::Append, [list, more @ ..]) => {
                let item = item_of(expected).cloned().or_else(|| more.iter().find_map(|item| self.peek(item)));
                self.push(list, item.clone().map(|item| Type::List(item.into())).as_ref());
                return self.push_alike(more.iter().collect(), item.as_ref());
            }
            (Builtin::Concatenate | Builtin::Union | Builtin::DistinctValues | Builtin::Reverse, lists) => {
                return self.push_alike(lists.iter().collect(), expected);
            }
            (Builtin::Sort, [list, order]) => {
                self.push(list, expected);
                return self.push(order, None);
            }
            (Builtin::Is, either) => return self.push_alike(either.iter().collect(), None),
            (Builtin::Split | Builtin::Duration, [text, ..]) => return self.push(text, Some(&Type::String)),
            (Builtin::Range, ends) => {
                let is_of_dates = ends.iter().any(|end| self.peek(end) == Some(Type::Date));
                return self
                    .push_alike(ends.iter().collect(), Some(if is_of_dates { &Type::Date } else { &Type::Number }));
            }
            (Builtin::Mode, [list]) => return self.push(list, Some(&Type::List(Type::Number.into()))),
            (Builtin::Mode, items) => return self.push_alike(items.iter().collect(), Some(&Type::Number)),
            (Builtin::ListReplace, [list, position, new]) => {
                let item = item_of(expected).cloned().or_else(|| self.peek(new));
                self.push(list, item.clone().map(|item| Type::List(item.into())).as_ref());
                self.push(position, Some(&Type::Number));
                return self.push(new, item.as_ref());
            }
            (Builtin::GetValue, [context, key]) => {
                self.push(context, None);
                return self.push(key, Some(&Type::String));
            }
            (_, operands) if builtin.is_relation() => {
                let points = operands.iter().flat_map(|operand| match operand.syntax {
                    Syntax::Range(_) => operand.syntax.children(),
                    _ => vec![operand],
                });
                return self.push_alike(points.collect(), None);
            }
            (Builtin::Date, [day]) => return self.push(day, Some(&Type::Date)),
            (Builtin::ListContains, [list, value]) => {
                self.push(list, self.peek(value).map(|item| Type::List(item.into())).as_ref());
                return self.push(value, item_of(self.peek(list).as_ref()).filter(|item| item.is_scalar()));
            }
            _ => {}
        }
        let mut candidates = self.candidates(builtin, arguments);
        if candidates.iter().any(|function| Some(&function.result) == expected) {
            candidates.retain(|function| Some(&function.result) == expected);
        }
        // With nothing else to go by, a fact is a date rather than a time.
        if candidates.iter().any(|function| {
            function.parameters.iter().all(|parameter| !matches!(parameter.item, Type::Time | Type::DateTime))
        }) {
            candidates.retain(|function| {
                function.parameters.iter().all(|parameter| !matches!(parameter.item, Type::Time | Type::DateTime))
            });
        }
        let are_paths = arguments.iter().all(|argument| matches!(argument.syntax, Syntax::Path(_)));
        let is_usual = |first: &&Function| {
            first.result == Type::Number || (first.operation == Operation::DaysBetween && are_paths)
        };
        if self.guessing && candidates.first().is_some_and(is_usual) {
            candidates.truncate(1);
        }
        let parameter = |index: usize| agreed(candidates.iter().map(|function| function.parameters[index].ty()));
        if arguments.len() > 1 && builtin.gathers_arguments() {
            return self.push_alike(arguments.iter().collect(), item_of(parameter(0).as_ref()));
        }
        for (index, argument) in arguments.iter().enumerate() {
            self.push(argument, parameter(index).as_ref());
        }
    }
}

fn item_of(list: Option<&Type>) -> Option<&Type> {
    if let Type::List(item) = list? { Some(item) } else { None }
}

fn agreed(mut types: impl Iterator<Item = Type>) -> Option<Type> {
    let first = types.next()?;
    types.all(|other| other == first).then_some(first)
}
