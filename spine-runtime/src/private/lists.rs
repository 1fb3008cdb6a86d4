//! Lists whose items generated code keeps as they are: operands, or references to facts.

use std::cell::OnceCell;

use smallvec::SmallVec;
use spine_core::budget::{Budget, Charge};
use spine_core::feel::lists;
use spine_core::feel::ops::Failure;
use spine_core::scaled::Number;
use spine_core::value::Value;

use super::{Cost, ToValue};

/// It is on the stack unless it is long.
pub type Short<T> = SmallVec<[T; 8]>;

#[inline]
pub fn gathered<T>(items: impl IntoIterator<Item = T>) -> Short<T> {
    let mut list = Short::new();
    for item in items {
        list.push(item);
    }
    list
}

/// A list in a variable. It is made a value once, if at all, since reading it again costs no steps.
pub struct Listed<T> {
    items: Short<T>,
    value: OnceCell<Value>,
}

impl<T: ToValue> Listed<T> {
    #[inline]
    pub fn new(items: Short<T>) -> Self {
        Self { items, value: OnceCell::new() }
    }

    pub fn value(&self) -> Value {
        self.value.get_or_init(|| self.items[..].to_value()).clone()
    }
}

impl<T> std::ops::Deref for Listed<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

/// Pays for a list that is gone through where it lies, and gives it back.
#[inline]
pub fn paid_items<I>(budget: &Budget, charge: Charge, items: I) -> Result<I, Failure>
where
    I: Iterator<Item: ToValue> + Clone,
{
    let mut cost = Cost::new(charge);
    for item in items.clone() {
        cost.add(&item);
    }
    cost.pay(budget).map(|()| items)
}

/// Counted from 1, or back from -1. It is `None` past either end.
#[inline]
pub fn item_at<T>(items: &[T], position: Number) -> Result<Option<&T>, Failure> {
    match position.to_integer().map(usize::try_from) {
        Some(Ok(position @ 1..)) => Ok(items.get(position - 1)),
        _ => lists::nth(items, position.decimal()),
    }
}

/// The two types differ at most in their lifetimes.
#[inline]
pub fn holds<T: PartialEq<U>, U>(items: impl IntoIterator<Item = T>, wanted: Option<U>) -> bool {
    wanted.is_some_and(|wanted| items.into_iter().any(|item| item == wanted))
}

/// A sum that is taken while its list is computed. It fails only at the end, as it would after the list.
pub struct Sum {
    total: Number,
    failure: Option<Failure>,
}

impl Sum {
    pub const EMPTY: Self = Self { total: Number::ZERO, failure: None };

    #[inline]
    pub fn add(&mut self, item: Number) {
        match self.total.plus(item) {
            Ok(total) => self.total = total,
            Err(failure) => self.failure = self.failure.or(Some(failure)),
        }
    }

    #[inline]
    pub fn total(self) -> Result<Number, Failure> {
        self.failure.map_or(Ok(self.total), Err)
    }
}

/// The list of an output, if each item fits its type.
#[inline]
pub fn converted<T: Copy, U>(items: &[T], convert: impl Fn(T) -> Result<U, Failure>) -> Option<Vec<U>> {
    let mut list = Vec::with_capacity(items.len());
    for item in items {
        list.push(convert(*item).ok()?);
    }
    Some(list)
}
