//! Working back from the values of columns to facts that give them.
//!
//! This is a guess. The caller confirms it with the row scan before anyone sees it.

use spine_core::domain::{Interval, Set};
use spine_core::feel::eval::Scope;
use spine_core::feel::expr::{Expr, Op, Type};
use spine_core::feel::functions::Operation;
use spine_core::feel::ops;
use spine_core::feel::path::Path;
use spine_core::feel::syntax::Test;
use spine_core::schema::Format;
use spine_core::shape::{Form, Object, Shape};
use spine_core::table::Table;
use spine_core::temporal::Unit;
use spine_core::value::Value;
use spine_core::{Decimal, json, read};

/// Bounds the trial and error on one example.
const MOST_TRIES: usize = 2_000;
const LONGEST_LIST: usize = 100;

/// JSON facts that may give each column its value in `targets`.
pub fn facts(table: &Table, targets: &[Value]) -> Option<String> {
    let mut draft = Draft::new(&table.facts, &|_, _| true);
    let mut columns: Vec<_> = table
        .columns
        .iter()
        .zip(targets)
        .filter(|(column, _)| !column.is_step || column.is_in_grid())
        .map(|(column, target)| (&column.formula.expr, target))
        .filter(|(expr, _)| expr.ty.is_scalar())
        .collect();
    columns.sort_by_key(|(expr, _)| expr.as_path().is_none());
    for (expr, target) in columns {
        draft.solve(expr, target);
    }
    valid_json(&table.facts, draft.values)
}

pub struct Draft<'a> {
    shape: &'a Object,
    pub values: Vec<Value>,
    /// Whether a fact may be given a value.
    allows: &'a dyn Fn(&Path, &Value) -> bool,
    /// Facts that an earlier column depends on.
    fixed: Vec<&'a Path>,
    tries: usize,
}

impl<'a> Draft<'a> {
    pub fn new(shape: &'a Object, allows: &'a dyn Fn(&Path, &Value) -> bool) -> Self {
        Self { shape, values: fields(shape), allows, fixed: Vec::new(), tries: 0 }
    }

    pub fn value(&self, expr: &Expr) -> Option<Value> {
        Scope::of_facts(&self.values).value(expr)
    }

    /// Gives a fact a value that `solve` may still change.
    pub fn preset(&mut self, path: &Path, value: Value) {
        if *path.get(&self.values) != value {
            assign_field(self.shape, &mut self.values, &path.names().collect::<Vec<_>>(), value);
        }
    }

    /// Changes free facts until the expression gives the target, or else changes nothing.
    pub fn solve(&mut self, expr: &'a Expr, target: &Value) -> bool {
        let is_solved = |draft: &Self| draft.value(expr).as_ref() == Some(target);
        let solved = is_solved(self)
            || plans(expr, target, self).into_iter().any(|plan| {
                let (values, fixed) = (self.values.clone(), self.fixed.len());
                self.tries += 1;
                let works = self.tries < MOST_TRIES && plan.into_iter().all(|step| self.take(step)) && is_solved(self);
                if !works {
                    self.values = values;
                    self.fixed.truncate(fixed);
                }
                works
            });
        self.fixed.extend(expr.paths().into_iter().filter(|_| solved));
        solved
    }

    fn take(&mut self, step: Step<'a>) -> bool {
        match step {
            Step::Solve(expr, target) => self.solve(expr, &target),
            Step::Assign(path, value) => {
                let is_scalar = path.ty.is_scalar() && !value.is_null();
                let is_allowed = !self.fixed.contains(&path)
                    && (self.allows)(path, &value)
                    && (!is_scalar || path.set().is_none_or(|set| set.contains(&value)));
                is_allowed
                    && assign_field(self.shape, &mut self.values, &path.names().collect::<Vec<_>>(), value).is_some()
            }
        }
    }
}

/// The facts as JSON. It tries other text wherever a schema refuses a string for its length, format or pattern.
pub fn valid_json(shape: &Object, mut values: Vec<Value>) -> Option<String> {
    let formats = [Format::Email, Format::Uuid, Format::Uri].map(|format| format.example().to_owned());
    let runs = (1..=40).flat_map(|length| ["a", "A", "1"].map(|letter| letter.repeat(length)));
    for candidate in formats.into_iter().chain(runs) {
        let text = json::written(|out| shape.write(&values, out));
        let Err(error) = read::from_bytes(text.as_bytes(), |json, faults| shape.read(json, faults)) else {
            return Some(text);
        };
        for fault in error.faults() {
            let names: Vec<String> =
                fault.pointer.split('/').skip(1).map(|name| name.replace("~1", "/").replace("~0", "~")).collect();
            assign_field(
                shape,
                &mut values,
                &names.iter().map(String::as_str).collect::<Vec<_>>(),
                candidate.as_str().into(),
            )?;
        }
    }
    None
}

enum Step<'a> {
    Solve(&'a Expr, Value),
    Assign(&'a Path, Value),
}

/// Ways in which the expression might be made to give the target.
fn plans<'a>(expr: &'a Expr, target: &Value, draft: &Draft<'a>) -> Vec<Vec<Step<'a>>> {
    let to = |expr: &'a Expr, value: &Value| Step::Solve(expr, value.clone());
    let (yes, no) = (Value::Boolean(true), Value::Boolean(false));
    let count = || target.ordinal().and_then(|count| usize::try_from(count).ok()).unwrap_or(0).min(LONGEST_LIST);
    match &expr.op {
        Op::Fact(path) => vec![vec![Step::Assign(path, target.clone())]],
        Op::If(condition, then, otherwise) => {
            vec![vec![to(condition, &yes), to(then, target)], vec![to(condition, &no), to(otherwise, target)]]
        }
        Op::And(a, b) | Op::Or(a, b) => {
            vec![vec![to(a, target)], vec![to(a, target), to(b, target)], vec![to(b, target)]]
        }
        Op::IsNull(value) => match value.as_path() {
            Some(path) if *target == no => vec![vec![Step::Assign(path, present(&path.leaf().shape))]],
            _ => vec![vec![to(value, &Value::Null)]],
        },
        Op::Passes(value, tests) => {
            let ends = tests.iter().flat_map(Test::ends).map(|(_, end)| end).take(8);
            let pairs = ends.flat_map(|end| [(&**value, end), (end, &**value)]);
            pairs
                .flat_map(|(one, other)| {
                    near(draft.value(other), one).into_iter().map(move |value| vec![Step::Solve(one, value)])
                })
                .collect()
        }
        Op::Count(list) => match list.as_path().map(|path| (path, path.leaf().shape.inner())) {
            Some((path, Form::List(list))) => {
                vec![vec![Step::Assign(path, Value::list(vec![sample(&list.item); count()]))]]
            }
            _ => Vec::new(),
        },
        Op::Holds(list, value) => {
            vec![vec![to(list, &Value::List(draft.value(value).into_iter().filter(|_| *target == yes).collect()))]]
        }
        Op::Call(function, arguments) => match (function.operation, &arguments[..]) {
            (Operation::Not, [only]) => vec![vec![to(only, if *target == yes { &no } else { &yes })]],
            (Operation::Compare, [a, b]) => {
                let pairs = [(b, a), (a, b)].into_iter();
                pairs
                    .flat_map(|(one, other)| {
                        near(draft.value(other), one).into_iter().map(move |value| vec![Step::Solve(one, value)])
                    })
                    .collect()
            }
            (Operation::StringLength, [only]) => vec![vec![to(only, &"a".repeat(count()).as_str().into())]],
            (Operation::Contains | Operation::StartsWith | Operation::EndsWith, [text, part]) => draft
                .value(part)
                .into_iter()
                .chain(["".into()])
                .map(|text_is| vec![Step::Solve(text, text_is)])
                .collect(),
            (Operation::Sum | Operation::Min | Operation::Max, [list]) => {
                let one_by_one = list.children().into_iter().map(|item| vec![to(item, target)]);
                one_by_one.chain([vec![to(list, &Value::list(vec![target.clone()]))]]).collect()
            }
            (Operation::Negate, [only]) => {
                target.ordinal().map(|target| vec![Step::Solve(only, ops::negate(target).into())]).into_iter().collect()
            }
            (operation, [first, ..])
                if matches!(operation, Operation::Abs | Operation::Floor | Operation::Ceiling)
                    || operation.is_rounding() =>
            {
                vec![vec![to(first, target)]]
            }
            (operation @ (Operation::Years | Operation::Months), [only]) => {
                let each = Decimal::from(if operation == Operation::Years { 12 } else { 1 });
                let months = target.ordinal().and_then(|count| count.checked_mul(each));
                months.map(|months| vec![Step::Solve(only, of_type(months, &only.ty))]).into_iter().collect()
            }
            (operation, [a, b]) => [(a, b, true), (b, a, false)]
                .into_iter()
                .flat_map(|(free, other, is_left)| inverse(operation, free, other, is_left, target, draft))
                .collect(),
            _ => Vec::new(),
        },
        Op::Required(value) => vec![vec![to(value, target)]],
        _ => Vec::new(),
    }
}

/// Holds one operand at some value, and solves for the other.
fn inverse<'a>(
    operation: Operation,
    free: &'a Expr,
    other: &'a Expr,
    is_left: bool,
    target: &Value,
    draft: &Draft<'a>,
) -> Vec<Vec<Step<'a>>> {
    let day = |value: &Value| if let Value::Date(day) = value { Some(*day) } else { None };
    let operand = |held: &Value| {
        let (t, h) = (target.ordinal()?, held.ordinal()?);
        let number = match (operation, is_left) {
            (Operation::AddMonths, true) | (Operation::MonthsAfter, false) => {
                return ops::subtract_months(day(target)?, Unit::Months.at(h)?).ok().map(Value::Date);
            }
            (Operation::SubtractMonths, true) => {
                return ops::add_months(day(target)?, Unit::Months.at(h)?).ok().map(Value::Date);
            }
            (Operation::MonthsBetween, _) => {
                let shift = if is_left { ops::subtract_months } else { ops::add_months };
                return shift(day(held)?, Unit::Months.at(t)?).ok().map(Value::Date);
            }
            (Operation::Add | Operation::AddDays | Operation::DaysAfter, _) => ops::subtract(t, h),
            (Operation::Subtract | Operation::SubtractDays | Operation::DaysBetween, true) => ops::add(t, h),
            (Operation::Subtract | Operation::SubtractDays | Operation::DaysBetween, false) => ops::subtract(h, t),
            (Operation::Multiply, _) => ops::divide(t, h),
            (Operation::Divide, true) => ops::multiply(t, h),
            (Operation::Divide, false) => ops::divide(h, t),
            _ => return None,
        };
        number.ok().map(|number| of_type(number, &free.ty))
    };
    let round = [1, 1000].into_iter().filter(|_| other.ty != Type::Date).map(Value::from);
    draft
        .value(other)
        .into_iter()
        .chain(round)
        .filter_map(|held| Some(vec![Step::Solve(other, held.clone()), Step::Solve(free, operand(&held)?)]))
        .collect()
}

fn of_type(number: Decimal, ty: &Type) -> Value {
    if let Some(unit) = ty.unit() {
        return unit.at(number).into();
    }
    if *ty == Type::Date { spine_core::domain::Ordered::dates().value(number) } else { number.into() }
}

/// Values for `expr` that fall on each side of a comparison with `value`.
pub fn near(value: Option<Value>, expr: &Expr) -> Vec<Value> {
    let beside = value
        .iter()
        .filter_map(Value::ordinal)
        .flat_map(|at| [at.checked_add(Decimal::ONE), at.checked_sub(Decimal::ONE)]);
    let listed = expr.as_path().and_then(Path::set).and_then(Set::members).unwrap_or_else(|| vec!["other".into()]);
    let others = beside
        .flatten()
        .map(|number| of_type(number, &expr.ty))
        .chain(listed.into_iter().take(4).filter(|_| expr.ty == Type::String));
    value.iter().cloned().chain(others).collect()
}

fn fields(object: &Object) -> Vec<Value> {
    object.fields.iter().map(|field| sample(&field.shape)).collect()
}

fn sample(shape: &Shape) -> Value {
    if shape.may_be_null() { Value::Null } else { present(shape) }
}

pub fn present(shape: &Shape) -> Value {
    match shape.inner() {
        Form::Scalar(_, Set::Ordered(ordered)) => ordered.sample(Interval::ALL).unwrap_or(Value::Null),
        Form::Scalar(_, Set::Listed(values)) => values.first().cloned().unwrap_or(Value::Null),
        Form::Scalar(_, Set::Open) => "text".into(),
        Form::List(list) => {
            // Lists within lists would multiply, so only scalars are repeated.
            let most = if matches!(list.item.form, Form::Scalar(..)) { LONGEST_LIST } else { 1 };
            Value::list(vec![sample(&list.item); list.min.min(most)])
        }
        Form::Object(object) => Value::Object(fields(object)),
        Form::Union(union) => Value::Variant(0, fields(&union.variants[0]).into()),
        Form::Checked(_) | Form::Opaque => Value::Opaque("{}".into()),
    }
}

fn assign_field(object: &Object, values: &mut [Value], names: &[&str], new: Value) -> Option<()> {
    let (name, rest) = names.split_first()?;
    let slot = object.position(name)?;
    assign(&object.fields[slot].shape, &mut values[slot], rest, new)
}

fn assign(shape: &Shape, value: &mut Value, names: &[&str], new: Value) -> Option<()> {
    if names.is_empty() {
        return (!new.is_null() || shape.may_be_null()).then(|| *value = new);
    }
    if value.is_null() {
        *value = present(shape);
    }
    let assigned = match (shape.inner(), &mut *value, &new) {
        (Form::Object(object), Value::Object(values), _) => assign_field(object, values, names, new.clone()),
        (Form::Union(union), Value::Variant(current, values), _) => {
            let has_field = |variant: &usize| union.variants[*variant].position(names[0]).is_some() != new.is_null();
            let variant = match new.as_str().filter(|_| names == [union.tag.as_str()]) {
                Some(tag) => union.tags.words.iter().position(|word| &**word == tag)?,
                None => std::iter::once(*current as usize)
                    .chain(0..union.variants.len())
                    .find(has_field)
                    .unwrap_or(*current as usize),
            };
            if variant != *current as usize {
                (*current, *values) = (variant as u32, fields(&union.variants[variant]).into());
            }
            assign_field(&union.variants[variant], values, names, new.clone())
                .or((new.is_null() && has_field(&variant)).then_some(()))
        }
        (Form::List(list), Value::List(items), Value::List(column)) => {
            items.make_mut().resize(column.len(), present(&list.item));
            items
                .make_mut()
                .iter_mut()
                .zip(column.iter())
                .try_for_each(|(item, new)| assign(&list.item, item, names, new.clone()))
        }
        (Form::List(list), Value::List(items), _) => {
            assign(&list.item, items.make_mut().get_mut(names[0].parse::<usize>().ok()?)?, &names[1..], new.clone())
        }
        _ => None,
    };
    // A field that cannot be null itself is null if its parent is.
    assigned.or_else(|| (new.is_null() && shape.may_be_null()).then(|| *value = Value::Null))
}
