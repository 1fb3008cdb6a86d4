//! Functions that work on lists of any type. They take and give [`Value`]s, in generated code too.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::fmt;

use super::expr::Type;
use super::functions::{Builtin, ListOperation, operation};
use super::ops::{self, Failure};
use crate::value::Value;
use crate::{Decimal, limits};

type Computed<T = Value> = Result<T, Failure>;

pub struct ListFunction {
    pub builtin: Builtin,
    pub operation: ListOperation,
    /// What it takes, in words.
    pub takes: &'static str,
    /// The type of the result, if the arguments have types that it takes.
    pub result: fn(&[Type]) -> Option<Type>,
    pub apply: fn(&[Value]) -> Computed,
}

impl PartialEq for ListFunction {
    fn eq(&self, other: &Self) -> bool {
        self.operation == other.operation
    }
}

impl fmt::Debug for ListFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.operation.rust_name())
    }
}

macro_rules! list_functions {
    ($($builtin:ident $operation:ident $takes:literal: $arguments:pat => $result:expr;)*) => {
        static ALL: &[ListFunction] = &[$(ListFunction {
            builtin: Builtin::$builtin,
            operation: ListOperation::$operation,
            takes: $takes,
            result: |types| if let $arguments = types { $result } else { None },
            apply: operation::lists::$operation,
        }),*];
    };
}

list_functions! {
    Append Append "a list, and items of its type": [Type::List(item), more @ ..] => list_of(more.iter().chain([&**item]).map(Some));
    Concatenate Concatenate "lists of one type": lists @ [_, ..] => list_of(lists.iter().map(Type::item));
    Union Union "lists of one type": lists @ [_, ..] => list_of(lists.iter().map(Type::item));
    DistinctValues Union "a list": [list @ Type::List(_)] => Some(list.clone());
    Reverse Reverse "a list": [list @ Type::List(_)] => Some(list.clone());
    Flatten Flatten "lists and items of one type": parts @ [_, ..] => list_of(parts.iter().map(innermost).collect::<Vec<_>>().iter().map(Some));
    Sublist Sublist "a list, a position and perhaps a length":
        [list @ Type::List(_), Type::Number] | [list @ Type::List(_), Type::Number, Type::Number] => Some(list.clone());
    Remove Remove "a list and a position": [list @ Type::List(_), Type::Number] => Some(list.clone());
    InsertBefore InsertBefore "a list, a position and an item": [Type::List(item), Type::Number, new] => list_of([Some(&**item), Some(new)].into_iter());
    ListReplace Replace "a list, a position or a function, and an item": [Type::List(item), Type::Number, new] => list_of([Some(&**item), Some(new)].into_iter());
    Mode Mode "a list of numbers": [Type::List(item)] => matches!(**item, Type::Number | Type::Null).then(|| Type::List(Type::Number.into()));
    IndexOf IndexOf "a list and an item": [Type::List(item), wanted] => item.join(wanted).map(|_| Type::List(Type::Number.into()));
    Split Split "a string and a pattern": [Type::String, Type::String] => Some(Type::List(Type::String.into()));
    Range Counted "two numbers": [Type::Number, Type::Number] => Some(Type::List(Type::Number.into()));
    ItemAt ItemAt "a list and a position": [Type::List(item), Type::Number] => Some(item.or_null(true));
    String String "a single value": [only] => only.is_scalar().then_some(Type::String);
}

impl Builtin {
    pub fn on_lists(self) -> Option<&'static ListFunction> {
        ALL.iter().find(|function| function.builtin == self)
    }
}

fn list_of<'a>(mut items: impl Iterator<Item = Option<&'a Type>>) -> Option<Type> {
    let first = items.next()??.clone();
    items.try_fold(first, |all, item| all.join(item?)).map(|item| Type::List(item.into()))
}

fn innermost(ty: &Type) -> Type {
    let (definite, is_optional) = ty.split();
    definite.item().map_or_else(|| definite.clone(), innermost).or_null(is_optional)
}

pub fn items(list: &Value) -> Computed<&[Value]> {
    if let Value::List(items) = list { Ok(items) } else { Err(Failure::Mistyped) }
}

/// Every list or context that can be larger than its parts comes through here, so that none can double itself without end.
pub fn bounded(value: Value) -> Computed {
    if value.weight() > limits::COMPUTED { Err(Failure::TooLarge) } else { Ok(value) }
}

/// Adds to the list of a `for`, whose `weight` starts at 0. It fails as soon as the list is too large.
pub fn keep(list: &mut Vec<Value>, weight: &mut usize, item: Value) -> Computed<()> {
    *weight += item.weight();
    list.push(item);
    if *weight >= limits::COMPUTED { Err(Failure::TooLarge) } else { Ok(()) }
}

/// How often the body of a loop over `items` runs, if the loop itself runs `outer` times.
/// Only language 1 limits that.
pub(super) fn turns(outer: usize, items: usize) -> Computed<usize> {
    let turns = outer.saturating_mul(items);
    if outer > 1 && turns > limits::TURNS { Err(Failure::TooManyTurns) } else { Ok(turns) }
}

/// A field of a context, or that field of each item of a list.
pub fn field(of: &Value, name: &str) -> Value {
    match of {
        Value::Context(entries) => {
            entries.iter().find(|(key, _)| &**key == name).map_or(Value::Null, |(_, value)| value.clone())
        }
        Value::List(items) => Value::List(items.iter().map(|item| field(item, name)).collect()),
        _ => Value::Null,
    }
}

fn selection(arguments: &[Value], length: Option<&Value>) -> Computed<std::ops::Range<usize>> {
    ops::selection(
        items(&arguments[0])?.len(),
        arguments[1].ordinal().ok_or(Failure::Mistyped)?,
        length.and_then(Value::ordinal),
    )
}

/// The place of the one item that a position selects.
fn place(arguments: &[Value]) -> Computed<usize> {
    selection(arguments, None)?.next().ok_or(Failure::OutOfRange)
}

pub fn append(arguments: &[Value]) -> Computed {
    bounded(Value::list([items(&arguments[0])?, &arguments[1..]].concat()))
}

pub fn concatenate(lists: &[Value]) -> Computed {
    bounded(Value::list(lists.iter().map(items).collect::<Computed<Vec<_>>>()?.concat()))
}

pub fn union(lists: &[Value]) -> Computed {
    let (all, mut seen) = (concatenate(lists)?, HashSet::new());
    Ok(Value::List(items(&all)?.iter().filter(|item| seen.insert(*item)).cloned().collect()))
}

pub fn reverse(arguments: &[Value]) -> Computed {
    Ok(Value::List(items(&arguments[0])?.iter().rev().cloned().collect()))
}

pub fn flatten(parts: &[Value]) -> Computed {
    fn add_leaves(values: &[Value], leaves: &mut Vec<Value>) {
        for value in values {
            match value {
                Value::List(items) => add_leaves(items, leaves),
                leaf => leaves.push(leaf.clone()),
            }
        }
    }
    let mut leaves = Vec::new();
    add_leaves(parts, &mut leaves);
    bounded(Value::list(leaves))
}

pub fn sublist(arguments: &[Value]) -> Computed {
    Ok(Value::list(items(&arguments[0])?[selection(arguments, arguments.get(2))?].to_vec()))
}

pub fn remove(arguments: &[Value]) -> Computed {
    let (before, after) = items(&arguments[0])?.split_at(place(arguments)?);
    Ok(Value::list([before, &after[1..]].concat()))
}

pub fn insert_before(arguments: &[Value]) -> Computed {
    let (before, after) = items(&arguments[0])?.split_at(place(arguments)?);
    bounded(Value::list([before, &arguments[2..], after].concat()))
}

pub fn replace(arguments: &[Value]) -> Computed {
    let (before, after) = items(&arguments[0])?.split_at(place(arguments)?);
    bounded(Value::list([before, &arguments[2..], &after[1..]].concat()))
}

/// The commonest numbers, least first.
pub fn mode(arguments: &[Value]) -> Computed {
    let numbers = items(&arguments[0])?.iter().map(|item| item.ordinal().ok_or(Failure::Mistyped));
    let mut numbers = numbers.collect::<Computed<Vec<_>>>()?;
    numbers.sort();
    let runs = numbers.chunk_by(|a, b| a == b);
    let longest = runs.clone().map(<[Decimal]>::len).max();
    Ok(Value::List(runs.filter(|run| Some(run.len()) == longest).map(|run| run[0].into()).collect()))
}

pub fn index_of(arguments: &[Value]) -> Computed {
    Ok(Value::List(
        (1i64..)
            .zip(items(&arguments[0])?)
            .filter(|(_, item)| **item == arguments[1])
            .map(|(position, _)| position.into())
            .collect(),
    ))
}

pub fn split(arguments: &[Value]) -> Computed {
    let (text, pattern) = arguments[0].as_str().zip(arguments[1].as_str()).ok_or(Failure::Mistyped)?;
    bounded(Value::List(ops::split(text, pattern)?.into_iter().map(Value::from).collect()))
}

/// The whole numbers from one to another, upwards or downwards.
pub fn counted(ends: &[Value]) -> Computed {
    let end = |at: usize| ops::whole(ends[at].ordinal().ok_or(Failure::Mistyped)?);
    let (first, last) = (end(0)?, end(1)?);
    if first.abs_diff(last) >= limits::ITEMS as u64 {
        return Err(Failure::OutOfRange);
    }
    let steps = last - first;
    Ok(Value::List((0..=steps.abs()).map(|step| (first + step * steps.signum()).into()).collect()))
}

/// Items, each after its key. Those with equal keys keep their order.
pub fn sorted(mut keyed: Vec<(Value, Value)>, is_descending: bool) -> Value {
    keyed.sort_by(|(a, _), (b, _)| if is_descending { b.compare(a) } else { a.compare(b) }.unwrap_or(Ordering::Equal));
    Value::List(keyed.into_iter().map(|(_, item)| item).collect())
}

/// Null past either end.
pub fn item_at(arguments: &[Value]) -> Computed {
    let position = arguments[1].ordinal().ok_or(Failure::Mistyped)?;
    Ok(nth(items(&arguments[0])?, position)?.cloned().unwrap_or(Value::Null))
}

/// The same for a list of any type.
#[inline]
pub fn nth<T>(items: &[T], position: Decimal) -> Computed<Option<&T>> {
    match ops::selection(items.len(), position, None) {
        Ok(places) => Ok(items.get(places.start)),
        Err(Failure::OutOfRange) => Ok(None),
        Err(failure) => Err(failure),
    }
}

pub fn string(arguments: &[Value]) -> Computed {
    Ok(match &arguments[0] {
        text @ Value::String(_) => text.clone(),
        Value::Date(day) => day.to_string().into(),
        Value::Temporal(temporal) => temporal.to_string().into(),
        other => other.to_string().into(),
    })
}
