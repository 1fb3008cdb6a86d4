//! Generated types and operands as expressions handle them whole, and what that costs.

use std::borrow::Cow;
use std::sync::Arc;

use spine_core::budget::{Budget, Charge, VALUE};
use spine_core::feel::ops::Failure;
use spine_core::scaled::Number;
use spine_core::temporal::Temporal;
use spine_core::value::Value;

use crate::{Date, Decimal, RawJson};

pub trait ToValue {
    fn to_value(&self) -> Value;

    /// What [`Charge::of`] gives for that value, without making it.
    #[inline]
    fn steps(&self, charge: Charge) -> u64 {
        charge.of_scalar()
    }
}

macro_rules! scalars {
    ($($ty:ty),*) => {$(
        impl ToValue for $ty {
            fn to_value(&self) -> Value {
                (*self).into()
            }
        }
    )*};
}

scalars!(bool, i64, Decimal, Date, Temporal);

impl ToValue for Number {
    fn to_value(&self) -> Value {
        (*self).into()
    }

    #[inline]
    fn steps(&self, charge: Charge) -> u64 {
        if charge == Charge::Exponent { charge.of(&self.to_value()) } else { charge.of_scalar() }
    }
}

impl ToValue for Value {
    fn to_value(&self) -> Value {
        self.clone()
    }

    fn steps(&self, charge: Charge) -> u64 {
        charge.of(self)
    }
}

macro_rules! texts {
    ($($ty:ty: $variant:ident, |$value:ident| $text:expr;)*) => {$(
        impl ToValue for $ty {
            fn to_value(&self) -> Value {
                let $value = self;
                Value::$variant($text.into())
            }

            #[inline]
            fn steps(&self, charge: Charge) -> u64 {
                let $value = self;
                charge.of_text($text)
            }
        }
    )*};
}

texts! {
    str: String, |text| text;
    String: String, |text| text.as_str();
    Cow<'static, str>: String, |text| &**text;
    RawJson: Opaque, |json| json.as_str();
}

impl<T: ToValue + ?Sized> ToValue for &T {
    fn to_value(&self) -> Value {
        T::to_value(self)
    }

    #[inline]
    fn steps(&self, charge: Charge) -> u64 {
        T::steps(self, charge)
    }
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::to_value)
    }

    #[inline]
    fn steps(&self, charge: Charge) -> u64 {
        self.as_ref().map_or(charge.of_scalar(), |value| value.steps(charge))
    }
}

impl<T: ToValue> ToValue for [T] {
    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }

    #[inline]
    fn steps(&self, charge: Charge) -> u64 {
        let mut cost = Cost::new(charge);
        for item in self {
            cost.add(item);
        }
        cost.steps
    }
}

impl<T: ToValue> ToValue for Vec<T> {
    fn to_value(&self) -> Value {
        self[..].to_value()
    }

    #[inline]
    fn steps(&self, charge: Charge) -> u64 {
        self[..].steps(charge)
    }
}

/// The entries of a context, which are given in the order of their names.
#[derive(Default)]
pub struct Entries(Vec<(Arc<str>, Value)>);

impl Entries {
    pub fn value(mut self, name: &str, value: Value) -> Self {
        self.0.push((name.into(), value));
        self
    }

    pub fn field(self, name: &str, value: &impl ToValue) -> Self {
        self.value(name, value.to_value())
    }

    pub fn unless_none(self, name: &str, value: &Option<impl ToValue>) -> Self {
        match value.to_value() {
            Value::Null => self,
            value => self.value(name, value),
        }
    }

    pub fn end(self) -> Value {
        Value::Context(self.0.into())
    }
}

/// The charge for a list or a context that is never made, counted a part at a time.
pub struct Cost {
    charge: Charge,
    pub steps: u64,
}

impl Cost {
    #[inline]
    pub fn new(charge: Charge) -> Self {
        Self { charge, steps: charge.of_scalars(0) }
    }

    #[inline]
    pub fn add(&mut self, item: &impl ToValue) {
        self.steps += if self.charge == Charge::Items { VALUE } else { item.steps(self.charge) };
    }

    #[inline]
    pub fn field(self, name: &str, value: &impl ToValue) -> Self {
        Self { steps: self.steps + self.charge.of_name(name) + value.steps(self.charge), ..self }
    }

    #[inline]
    pub fn unless_none(self, name: &str, value: &Option<impl ToValue>) -> Self {
        if value.is_some() { self.field(name, value) } else { self }
    }

    #[inline]
    pub fn pay(self, budget: &Budget) -> Result<(), Failure> {
        budget.spend_on(self.charge, self.steps)
    }
}

/// Pays for a value, and gives it back.
#[inline]
pub fn paid<T: ToValue>(budget: &Budget, charge: Charge, value: T) -> Result<T, Failure> {
    budget.spend_on(charge, value.steps(charge)).map(|()| value)
}

/// The same for a number of steps.
#[inline]
pub fn spent<T>(budget: &Budget, steps: u64, value: T) -> Result<T, Failure> {
    budget.spend(steps).map(|()| value)
}

/// Keeps an operand for the other items of a `for_each`, and gives it back.
#[inline]
pub fn shared<T: ToValue>(budget: &Budget, slot: usize, operand: T) -> T {
    budget.shared.set(slot, operand.to_value());
    operand
}
