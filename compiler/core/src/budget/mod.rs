//! The steps that one evaluation may take, and the values that it keeps so as not to take them twice.
//!
//! Invariant: what is spent depends only on the policy and the case. [A plan](crate::feel::plan)
//! says where, and both the interpreter and generated code follow it, so they run out together.

mod charge;

use std::cell::{Cell, RefCell};

pub use charge::{Charge, VALUE};
use smallvec::SmallVec;

use crate::feel::ops::Failure;
use crate::language::{Language, Meaning};
use crate::limits;
use crate::value::Value;

#[derive(Debug)]
pub struct Budget {
    left: Cell<u64>,
    /// What computed outputs have been charged, which bounds their size in a record.
    outputs: Cell<u64>,
    /// Invariants have steps of their own, since code that has proved one does not check it.
    left_for_invariants: Cell<u64>,
    /// What the items of the current `for_each` node have in common.
    pub shared: Slots,
    /// What the interpreter's loops keep between their turns. Generated code has variables for it.
    pub(crate) kept: Slots,
}

impl Budget {
    #[inline]
    pub fn of(steps: u64) -> Self {
        let (shared, kept) = Default::default();
        Self { left: Cell::new(steps), outputs: Cell::new(0), left_for_invariants: Cell::new(steps), shared, kept }
    }

    /// Runs the plan of an invariant's condition.
    pub fn for_invariant<T>(&self, run: impl FnOnce(&Self) -> T) -> T {
        let budget = Self::of(self.left_for_invariants.get());
        let result = run(&budget);
        self.left_for_invariants.set(budget.left());
        result
    }

    #[inline]
    pub fn full() -> Self {
        Self::of(limits::STEPS)
    }

    #[inline]
    pub fn unlimited() -> Self {
        Self::of(u64::MAX)
    }

    #[inline]
    pub fn in_language(language: Language) -> Self {
        if language.has(Meaning::Budget) { Self::full() } else { Self::unlimited() }
    }

    /// After one failure nothing is left, so work that goes on past a failure stays bounded too.
    #[inline]
    pub fn spend(&self, steps: u64) -> Result<(), Failure> {
        let Some(left) = self.left.get().checked_sub(steps) else { return self.run_out() };
        self.left.set(left);
        Ok(())
    }

    #[cold]
    #[inline]
    fn run_out(&self) -> Result<(), Failure> {
        self.left.set(0);
        Err(Failure::TooCostly)
    }

    pub fn left(&self) -> u64 {
        self.left.get()
    }

    #[inline]
    pub fn charge(&self, charge: Charge, value: &Value) -> Result<(), Failure> {
        self.spend_on(charge, charge.of(value))
    }

    #[inline]
    pub fn spend_on(&self, charge: Charge, steps: u64) -> Result<(), Failure> {
        if charge == Charge::Output {
            self.outputs.set(self.outputs.get().saturating_add(steps));
        }
        self.spend(steps)
    }

    /// No fewer bytes than the JSON of the strings, lists and contexts that outputs have computed.
    #[inline]
    pub fn most_output_bytes(&self) -> u64 {
        self.outputs.get().saturating_mul(crate::json::MOST_ESCAPED)
    }
}

/// Values by number, each absent until it has been computed. Most are never used, and then cost nothing to drop.
#[derive(Debug, Default)]
pub struct Slots(RefCell<Option<SmallVec<[Option<Value>; 2]>>>);

impl Slots {
    #[inline]
    pub fn get(&self, slot: usize) -> Option<Value> {
        self.read(slot, Value::clone)
    }

    #[inline]
    pub fn read<T>(&self, slot: usize, read: impl FnOnce(&Value) -> T) -> Option<T> {
        self.0.borrow().as_ref()?.get(slot)?.as_ref().map(read)
    }

    #[inline]
    pub fn set(&self, slot: usize, value: Value) {
        let mut slots = self.0.borrow_mut();
        let slots = slots.get_or_insert_default();
        while slots.len() < slot {
            slots.push(None);
        }
        match slots.get_mut(slot) {
            Some(known) => *known = Some(value),
            None => slots.push(Some(value)),
        }
    }

    /// Gives the value back.
    pub fn keep(&self, slot: usize, value: Value) -> Value {
        self.set(slot, value.clone());
        value
    }

    pub fn forget_all(&self, slots: &[usize]) {
        let mut values = self.0.borrow_mut();
        for slot in slots {
            if let Some(value) = values.as_mut().and_then(|values| values.get_mut(*slot)) {
                *value = None;
            }
        }
    }

    #[inline]
    pub fn clear(&self) {
        *self.0.borrow_mut() = None;
    }
}
