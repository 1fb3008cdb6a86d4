//! The interpreter for typed expressions.

use std::borrow::Cow;

use super::clocks;
use super::expr::{Each, Expr, Op};
use super::functions::Function;
use super::lists::{self, items};
use super::ops::{self, Failure};
use super::path::Path;
use super::plan::{self, Mark};
use super::syntax::Test;
use crate::budget::{Budget, Slots};
use crate::language::{Language, Meaning};
use crate::value::Value;

type Evaluated<'a> = Result<Cow<'a, Value>, Failure>;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub facts: &'a [Value],
    pub columns: &'a [Cow<'a, Value>],
    local: Option<&'a Local<'a>>,
    language: Language,
    /// It is there whenever a plan is being run.
    budget: Option<&'a Budget>,
}

struct Local<'a> {
    number: usize,
    value: &'a Value,
    /// How often the loops around it run in all, in language 1.
    turns: usize,
    outer: Option<&'a Local<'a>>,
}

impl<'a> Scope<'a> {
    pub fn new(facts: &'a [Value], columns: &'a [Cow<'a, Value>]) -> Self {
        Self { facts, columns, local: None, language: Language::CURRENT, budget: None }
    }

    #[inline]
    pub fn in_language(self, language: Language) -> Self {
        Self { language, ..self }
    }

    /// All the plans that it runs then draw on this budget. Otherwise each has its own.
    #[inline]
    pub fn within(self, budget: &'a Budget) -> Self {
        Self { budget: Some(budget), ..self }
    }

    #[inline]
    pub(crate) fn budget(self) -> Option<&'a Budget> {
        self.budget
    }

    /// Evaluates [a plan](plan).
    #[inline]
    pub fn run(self, plan: &'a Expr) -> Evaluated<'a> {
        if self.budget.is_some() { self.eval(plan) } else { self.run_alone(plan).map(Cow::Owned) }
    }

    fn run_alone(self, plan: &Expr) -> Result<Value, Failure> {
        let budget = Budget::in_language(self.language);
        Scope { budget: Some(&budget), ..self }.eval(plan).map(Cow::into_owned)
    }

    pub fn of_facts(facts: &'a [Value]) -> Self {
        Self::new(facts, &[])
    }

    #[inline]
    pub fn eval(self, expr: &'a Expr) -> Evaluated<'a> {
        match &expr.op {
            Op::Literal(value) => Ok(Cow::Borrowed(value)),
            Op::Fact(path) if expr.ty.is_scalar() => as_typed(expr, path.below(self.root(path)?)),
            Op::Column(index) => Ok(Cow::Borrowed(&*self.columns[*index])),
            Op::Call(function, arguments) => self.call_with(function, arguments).map(Cow::Owned),
            Op::Marked(mark, part) => self.marked(mark, part),
            _ => self.compute(expr),
        }
    }

    /// `None` if it cannot be computed.
    pub fn value(self, expr: &'a Expr) -> Option<Value> {
        self.eval(expr).ok().map(Cow::into_owned)
    }

    fn compute(self, expr: &'a Expr) -> Evaluated<'a> {
        Ok(Cow::Owned(match &expr.op {
            Op::Literal(_) | Op::Column(_) | Op::Call(..) | Op::Marked(..) => return self.eval(expr),
            Op::Fact(path) => path.named(&*as_typed(expr, path.below(self.root(path)?))?),
            Op::Local(number) => return self.local(*number).map(Cow::Borrowed),
            Op::Let(number, value, body) => self.with(*number, &*self.eval(value)?, self.turns(), body)?,
            Op::Required(value) => {
                return Some(self.eval(value)?).filter(|value| !value.is_null()).ok_or(Failure::Null);
            }
            Op::If(condition, then, otherwise) => {
                return self.eval(if self.truth(condition)? == Some(true) { then } else { otherwise });
            }
            Op::List(items) => lists::bounded(Value::list(self.all(items)?))?,
            Op::Context(entries) => {
                let entries = entries.iter().map(|(name, value)| Ok((name.clone(), self.eval(value)?.into_owned())));
                lists::bounded(Value::Context(entries.collect::<Result<_, _>>()?))?
            }
            Op::Field(of, name) => lists::field(&*self.eval(of)?, name),
            // Proofs evaluate expressions as they are written, and a loop must have a budget there too.
            Op::Each(..) if self.budget.is_none() => self.run_alone(&plan::of(expr, self.language))?,
            Op::Each(each, number, list, body) => self.each(*each, *number, list, body)?,
            Op::ListCall(function, arguments) => {
                let arguments = self.all(arguments)?;
                if function.operation.compares() && expr.compared_times().is_some() {
                    self.check_clocks(&arguments)?;
                }
                (function.apply)(&arguments)?
            }
            Op::And(left, right) | Op::Or(left, right) => {
                let decisive = matches!(expr.op, Op::Or(..));
                match self.truth(left)? {
                    left if left == Some(decisive) => left.into(),
                    left => ops::connect(decisive, left, self.truth(right)?).into(),
                }
            }
            Op::IsNull(value) => self.unconverted(value)?.is_null().into(),
            Op::Passes(value, tests) => self.passes(&*self.eval(value)?, tests, value.ty.holds_times())?.into(),
            Op::Count(list) => Value::Number(items(&*self.unconverted(list)?)?.len().into()),
            Op::Holds(list, wanted) => {
                let (list, value) = (self.eval(list)?, self.eval(wanted)?);
                if wanted.ty.holds_times() {
                    self.check_clocks([&*list, &*value])?;
                }
                items(&list)?.contains(&value).into()
            }
        }))
    }

    #[inline]
    fn root(self, path: &Path) -> Result<&'a Value, Failure> {
        match path.item {
            Some(number) => self.local(number),
            None => Ok(path.root(self.facts)),
        }
    }

    /// Runs something with a value bound to a local. It counts no turns, so it is not for language 1.
    #[inline]
    pub(super) fn binding<T>(&self, number: usize, value: &Value, run: impl FnOnce(&Scope<'_>) -> T) -> T {
        run(&Scope { local: Some(&Local { number, value, turns: 1, outer: self.local }), ..*self })
    }

    #[inline]
    pub(super) fn local(self, number: usize) -> Result<&'a Value, Failure> {
        let mut locals = std::iter::successors(self.local, |local| local.outer);
        locals.find(|local| local.number == number).map(|local| local.value).ok_or(Failure::Mistyped)
    }

    fn marked(self, mark: &Mark, part: &'a Expr) -> Evaluated<'a> {
        let budget = self.budget.ok_or(Failure::Mistyped)?;
        let value = match mark {
            Mark::Kept(slot) => return self.kept(&budget.kept, *slot, part),
            Mark::Shared(slot) => return self.kept(&budget.shared, *slot, part),
            Mark::Keeping(slots) => {
                budget.kept.forget_all(slots);
                return self.eval(part);
            }
            _ => self.eval(part)?,
        };
        mark.pay(&value, budget)?;
        Ok(value)
    }

    fn kept(self, slots: &Slots, slot: usize, part: &'a Expr) -> Evaluated<'a> {
        Ok(Cow::Owned(match slots.get(slot) {
            Some(value) => value,
            None => slots.keep(slot, self.eval(part)?.into_owned()),
        }))
    }

    fn call_with(self, function: &Function, arguments: &'a [Expr]) -> Result<Value, Failure> {
        match arguments {
            [only] => self.call(function, &[&*self.eval(only)?]),
            [a, b] => self.call(function, &[&*self.eval(a)?, &*self.eval(b)?]),
            _ => self.call(function, &self.all(arguments)?.iter().collect::<Vec<_>>()),
        }
    }

    #[inline]
    fn call(self, function: &Function, arguments: &[&Value]) -> Result<Value, Failure> {
        if function.compares_times {
            self.check_clocks(arguments.iter().copied())?;
        }
        (function.apply)(arguments)
    }

    fn check_clocks<'v>(self, values: impl IntoIterator<Item = &'v Value>) -> Result<(), Failure> {
        if self.language.has(Meaning::SeparateClocks) { clocks::check(values) } else { Ok(()) }
    }

    /// For uses that want only its length, or whether it is null, so that a fact need not be copied.
    fn unconverted(self, expr: &'a Expr) -> Evaluated<'a> {
        match expr.as_path() {
            Some(path) => as_typed(expr, path.outer(self.root(path)?)),
            None => self.eval(expr),
        }
    }

    fn all(self, exprs: &'a [Expr]) -> Result<Vec<Value>, Failure> {
        // Collecting would leave room to spare, which the budget does not count.
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            values.push(self.eval(expr)?.into_owned());
        }
        Ok(values)
    }

    fn turns(self) -> usize {
        self.local.map_or(1, |local| local.turns)
    }

    fn with(self, number: usize, value: &Value, turns: usize, body: &Expr) -> Result<Value, Failure> {
        let local = Local { number, value, turns, outer: self.local };
        Scope { local: Some(&local), ..self }.eval(body).map(Cow::into_owned)
    }

    fn truth(self, expr: &'a Expr) -> Result<Option<bool>, Failure> {
        Ok(if let Value::Boolean(value) = *self.eval(expr)? { Some(value) } else { None })
    }

    fn each(self, each: Each, number: usize, list: &'a Expr, body: &Expr) -> Result<Value, Failure> {
        // The plan reads the items of a fact where they lie, so only those that are kept become contexts.
        let in_place = list.as_path().and_then(Path::item_shape);
        let list = if in_place.is_some() { self.unconverted(list)? } else { self.eval(list)? };
        let copy = |item: &Value| in_place.map_or_else(|| item.clone(), |shape| shape.named(item));
        let items = items(&list)?;
        let turns = if self.language.has(Meaning::Budget) { 1 } else { lists::turns(self.turns(), items.len())? };

        if let Each::Sort { is_descending } = each {
            let keyed = items.iter().map(|item| Ok((self.with(number, item, turns, body)?, copy(item))));
            let keyed = keyed.collect::<Result<Vec<_>, _>>()?;
            self.check_clocks(keyed.iter().map(|(key, _)| key))?;
            return Ok(lists::sorted(keyed, is_descending));
        }
        let (mut kept, mut weight) = (Vec::new(), 0);
        for item in items {
            match (each, self.with(number, item, turns, body)?) {
                (Each::For, value) => lists::keep(&mut kept, &mut weight, value)?,
                (Each::Filter, Value::Boolean(true)) => kept.push(copy(item)),
                (Each::Some, found @ Value::Boolean(true)) | (Each::Every, found @ Value::Boolean(false)) => {
                    return Ok(found);
                }
                _ => {}
            }
        }
        Ok(if matches!(each, Each::For | Each::Filter) { Value::list(kept) } else { (each == Each::Every).into() })
    }

    fn passes(self, value: &Value, tests: &'a [Test<Expr>], holds_times: bool) -> Result<bool, Failure> {
        'tests: for test in tests {
            for (comparison, end) in test.ends() {
                let end = self.eval(end)?;
                if holds_times {
                    self.check_clocks([value, &*end])?;
                }
                if comparison.holds(value, &end) != Some(true) {
                    continue 'tests;
                }
            }
            return Ok(true);
        }
        Ok(false)
    }
}

/// A node's `only_if` can show that a fact is not null. On its own, the node's table may be given one that is.
#[inline]
pub(crate) fn as_typed<'a>(fact: &Expr, value: Cow<'a, Value>) -> Evaluated<'a> {
    if value.is_null() && fact.is_narrowed() { Err(Failure::Null) } else { Ok(value) }
}
