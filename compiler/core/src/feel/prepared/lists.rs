//! Lists that are gone through and not made. Each item is handed to what uses it, and paid for as if it were kept.

use super::place::{self, Place};
use super::scalars::Scalar;
use super::{Code, Prepared, budget};
use crate::budget::{Charge, VALUE};
use crate::feel::eval::Scope;
use crate::feel::expr::{Each, Expr, Op, Type};
use crate::feel::lists::{field, items};
use crate::feel::ops::Failure;
use crate::feel::plan::Mark;
use crate::language::Language;
use crate::scaled::Number;
use crate::shape::{Form, Shape};
use crate::value::Value;

type Sink<'a> = &'a mut dyn FnMut(&Value);
type Run = Box<dyn Fn(&Scope<'_>, Sink<'_>) -> Result<(), Failure> + Send + Sync>;

struct Feed {
    run: Run,
    /// Set if the items are facts of this shape, whose objects are by position.
    shape: Option<Shape>,
}

/// The list that a loop goes through, which exists before the first turn.
enum Source {
    /// The plan reads its items by their paths.
    Fact(Place),
    Computed(Prepared),
}

fn fact_items(list: &Value) -> Result<&[Value], Failure> {
    if list.is_null() { Err(Failure::Null) } else { items(list) }
}

impl Source {
    /// With the shape of the items, if they are facts.
    fn of(list: &Expr) -> Option<(Self, Option<Shape>)> {
        match list.as_path().and_then(|path| Some((path, path.item_shape()?))) {
            Some((path, shape)) => Some((Self::Fact(Place::outer(path)?), Some(shape.clone()))),
            None => Some((Self::Computed(Prepared::of(list)), None)),
        }
    }

    #[inline]
    fn with<T>(&self, scope: &Scope<'_>, go: impl FnOnce(&[Value]) -> Result<T, Failure>) -> Result<T, Failure> {
        match self {
            Self::Fact(place) => go(fact_items(place.get(scope))?),
            Self::Computed(list) => go(items(&*list.run(scope)?)?),
        }
    }
}

impl Feed {
    fn by(
        shape: Option<Shape>,
        run: impl Fn(&Scope<'_>, Sink<'_>) -> Result<(), Failure> + Send + Sync + 'static,
    ) -> Self {
        Self { run: Box::new(run), shape: shape.filter(|shape| shape.as_scalar().is_none()) }
    }

    fn of(list: &Expr) -> Self {
        Self::unmade(list).unwrap_or_else(|| {
            let list = Prepared::of(list);
            Self::by(None, move |scope, sink| {
                items(&*list.run(scope)?)?.iter().for_each(sink);
                Ok(())
            })
        })
    }

    /// Whether [`unmade`](Self::unmade) takes it. This is asked first, so that no part is prepared twice.
    fn is_unmade(list: &Expr) -> bool {
        match &list.op {
            _ if list.nullable || list.ty.item().is_none() => false,
            Op::Fact(path) => Place::outer(path).is_some() && within_item(list).is_some(),
            Op::Marked(Mark::Charge(_) | Mark::Keeping(_), list) => Self::is_unmade(list),
            Op::Field(of, _) => Self::is_unmade(of) && list.ty.item().is_some_and(|item| item.split().0.is_scalar()),
            Op::Each(each, _, source, body) => {
                let is_reached = source.as_path().is_none_or(|path| Place::outer(path).is_some());
                is_reached && (*each == Each::Filter || (*each == Each::For && body.ty.is_scalar()))
            }
            _ => false,
        }
    }

    fn unmade(list: &Expr) -> Option<Self> {
        Self::is_unmade(list).then_some(())?;
        Some(match &list.op {
            Op::Fact(path) => {
                let (place, (slots, shape)) = (Place::outer(path)?, within_item(list)?);
                Self::by(Some(shape.clone()), move |scope, sink| {
                    fact_items(place.get(scope))?.iter().for_each(|item| sink(place::below(item, &slots)));
                    Ok(())
                })
            }
            Op::Marked(Mark::Charge(charge), list) => Self::unmade(list)?.charged(*charge),
            Op::Marked(Mark::Keeping(slots), list) => {
                let (slots, Self { run, shape }) = (slots.clone(), Self::unmade(list)?);
                Self::by(shape, move |scope, sink| {
                    budget(scope)?.kept.forget_all(&slots);
                    run(scope, sink)
                })
            }
            Op::Field(of, name) => Self::unmade(of)?.field(name),
            Op::Each(each, number, list, body) => Self::each(*each, *number, list, body)?,
            _ => return None,
        })
    }

    fn charged(self, charge: Charge) -> Self {
        let Self { run, shape } = self;
        Self::by(shape.clone(), move |scope, sink| {
            let mut steps = charge.of_scalars(0);
            run(scope, &mut |item| {
                steps += match &shape {
                    _ if charge == Charge::Items => VALUE,
                    Some(shape) => shape.steps(item, charge),
                    None => charge.of(item),
                };
                sink(item);
            })?;
            budget(scope)?.spend_on(charge, steps)
        })
    }

    fn field(self, name: &str) -> Self {
        let (Self { run, shape }, name) = (self, name.to_owned());
        if let Some(Form::Object(object)) = shape.as_ref().map(Shape::inner)
            && let Some(slot) = object.position(&name)
        {
            return Self::by(None, move |scope, sink| run(scope, &mut |item| sink(place::below(item, &[slot]))));
        }
        Self::by(None, move |scope, sink| {
            run(scope, &mut |item| match &shape {
                Some(shape) => sink(&field(&shape.named(item), &name)),
                None => sink(&field(item, &name)),
            })
        })
    }

    fn each(each: Each, number: usize, list: &Expr, body: &Expr) -> Option<Self> {
        let (source, shape) = Source::of(list)?;
        if each == Each::For {
            let body = Prepared::of(body);
            return Some(Self::by(None, move |scope, sink| {
                source.with(scope, |items| {
                    items.iter().try_for_each(|item| {
                        scope.binding(number, item, |scope| body.owned(scope)).map(|value| sink(&value))
                    })
                })
            }));
        }
        let condition = Code::is_true(body);
        Some(Self::by(shape, move |scope, sink| {
            source.with(scope, |items| {
                for item in items {
                    if scope.binding(number, item, |scope| condition.get(scope))? {
                        sink(item);
                    }
                }
                Ok(())
            })
        }))
    }
}

/// For a list among the facts: the slots that its path takes in each item, and the shape that it ends at.
fn within_item(list: &Expr) -> Option<(Box<[usize]>, &Shape)> {
    let steps = &list.as_path()?.steps;
    let (outside, inside) = steps.split_at(steps.iter().take_while(|step| !step.in_list).count());
    let Form::List(list) = outside.last()?.shape.inner() else { return None };
    Some((place::slots(&list.item, inside)?, inside.last().map_or(&list.item, |leaf| &leaf.shape)))
}

/// The list as a value, if it is one that can be fed.
pub(super) fn collected(list: &Expr) -> Option<Prepared> {
    // A list of scalars among the facts is shared, and not copied.
    let is_shared = |list: &Expr| list.as_path().and_then(|path| path.item_shape()?.as_scalar()).is_some();
    if is_shared(list) || matches!(&list.op, Op::Marked(_, part) if is_shared(part)) {
        return None;
    }
    let Feed { run, shape } = Feed::unmade(list)?;
    Some(Prepared::by(move |scope| {
        let mut kept = Vec::new();
        run(scope, &mut |item| kept.push(shape.as_ref().map_or_else(|| item.clone(), |shape| shape.named(item))))?;
        Ok(Value::list(kept))
    }))
}

pub(super) fn count(list: &Expr) -> Code<Number> {
    if let Some(place) = list.as_path().and_then(Place::outer) {
        return Code::by(move |scope| Ok(fact_items(place.get(scope))?.len().into()));
    }
    if !Feed::is_unmade(list) {
        // The interpreter counts a fact where it lies.
        let whole = Expr::new(Type::Number, Op::Count(list.clone().into()));
        let count = Prepared::interpreted(&whole, Language::CURRENT);
        return Code::by(move |scope| Number::of_value(&count.owned(scope)?));
    }
    let Feed { run, .. } = Feed::of(list);
    Code::by(move |scope| {
        let mut count = 0i64;
        run(scope, &mut |_| count += 1).map(|()| count.into())
    })
}

/// The list fails before its sum does.
pub(super) fn sum(list: &Expr) -> Code<Number> {
    let Feed { run, .. } = Feed::of(list);
    Code::by(move |scope| {
        let mut total = Ok(Number::ZERO);
        run(scope, &mut |item| total = total.and_then(|total| total.plus(Number::of_value(item)?)))?;
        total
    })
}

pub(super) fn extreme(list: &Expr, choose: fn(Number, Number) -> Number) -> Code<Number> {
    let Feed { run, .. } = Feed::of(list);
    Code::by(move |scope| {
        let mut best = Ok(None);
        run(scope, &mut |item| {
            best = best
                .and_then(|best| Number::of_value(item).map(|item| Some(best.map_or(item, |best| choose(best, item)))));
        })?;
        best?.ok_or(Failure::EmptyList)
    })
}

/// Whether the list holds a scalar or, if `is_negated`, lacks it.
pub(super) fn holds(list: &Expr, wanted: Value, is_negated: bool) -> Code<bool> {
    let Feed { run, shape } = Feed::of(list);
    Code::by(move |scope| {
        let mut is_found = false;
        run(scope, &mut |item| {
            is_found |= shape.as_ref().map_or_else(|| *item == wanted, |shape| shape.named(item) == wanted);
        })?;
        Ok(is_found != is_negated)
    })
}

/// `some` if `wanted` is true, and otherwise `every`.
pub(super) fn search(wanted: bool, number: usize, list: &Expr, body: &Expr) -> Option<Code<bool>> {
    if body.nullable {
        return None;
    }
    let ((source, _), body) = (Source::of(list)?, Code::<bool>::of(body));
    Some(Code::by(move |scope| {
        source.with(scope, |items| {
            for item in items {
                if scope.binding(number, item, |scope| body.get(scope))? == wanted {
                    return Ok(wanted);
                }
            }
            Ok(!wanted)
        })
    }))
}
