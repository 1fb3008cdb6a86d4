//! Where a value lies, by slots alone.

use crate::feel::eval::Scope;
use crate::feel::expr::{Expr, Op};
use crate::feel::path::{Path, Step};
use crate::shape::{Form, Shape};
use crate::value::Value;

#[repr(u8)]
pub(super) enum Place {
    Literal(Value),
    Column(usize),
    /// A fact, and its field. Nearly every path is one of these.
    Field(usize, usize),
    /// A fact, and a field in each object below it.
    Fact(usize, Box<[usize]>),
    /// A local, and its field.
    LocalField(usize, usize),
    /// A local, and a field in each object below it.
    Local(usize, Box<[usize]>),
}

/// The slot of each step, unless one is taken in a union. `parent` is the shape before the first.
pub(super) fn slots<'a>(mut parent: &'a Shape, steps: &'a [Step]) -> Option<Box<[usize]>> {
    let slot = |step: &'a Step| {
        let is_object = matches!(std::mem::replace(&mut parent, &step.shape).inner(), Form::Object(_));
        step.slots[0].filter(|_| is_object)
    };
    steps.iter().map(slot).collect()
}

#[inline(always)]
fn field(parent: &Value, slot: usize) -> &Value {
    match parent {
        Value::Object(fields) => fields.get(slot).unwrap_or(&Value::Null),
        _ => &Value::Null,
    }
}

#[inline]
pub(super) fn below<'a>(root: &'a Value, slots: &[usize]) -> &'a Value {
    slots.iter().fold(root, |parent, slot| field(parent, *slot))
}

impl Place {
    /// `None` unless the expression gives a value just as it lies. An object among the facts would have to be named.
    pub fn of(expr: &Expr) -> Option<Self> {
        match &expr.op {
            Op::Literal(value) => Some(Self::Literal(value.clone())),
            Op::Column(column) => Some(Self::Column(*column)),
            Op::Local(number) => Some(Self::Local(*number, Box::default())),
            Op::Fact(path) if expr.ty.is_scalar() => Self::outer(path),
            _ => None,
        }
    }

    /// That of a path as far as its list, or of all of it if it has none.
    pub fn outer(path: &Path) -> Option<Self> {
        let outside = path.steps.iter().take_while(|step| !step.in_list).count();
        let slots = slots(&path.steps[0].shape, &path.steps[1..outside])?;
        Some(match (path.item, path.steps[0].slots[0]?, &slots[..]) {
            (Some(number), _, &[only]) => Self::LocalField(number, only),
            (Some(number), ..) => Self::Local(number, slots),
            (None, fact, &[only]) => Self::Field(fact, only),
            (None, fact, _) => Self::Fact(fact, slots),
        })
    }

    #[inline(always)]
    pub fn among<'a>(&self, facts: &'a [Value]) -> Option<&'a Value> {
        match self {
            Self::Field(fact, slot) => Some(field(facts.get(*fact)?, *slot)),
            Self::Fact(fact, slots) => Some(below(facts.get(*fact)?, slots)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn get<'a>(&'a self, scope: &Scope<'a>) -> &'a Value {
        match self {
            Self::Column(column) => &scope.columns[*column],
            Self::Field(fact, slot) => scope.facts.get(*fact).map_or(&Value::Null, |fact| field(fact, *slot)),
            Self::LocalField(number, slot) => scope.local(*number).map_or(&Value::Null, |local| field(local, *slot)),
            _ => self.rarer(scope),
        }
    }

    fn rarer<'a>(&'a self, scope: &Scope<'a>) -> &'a Value {
        match self {
            Self::Literal(value) => value,
            Self::Local(number, slots) => below(scope.local(*number).unwrap_or(&Value::Null), slots),
            _ => self.among(scope.facts).unwrap_or(&Value::Null),
        }
    }
}
