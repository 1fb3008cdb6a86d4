//! Lists that are constants, whose items and lengths are all known.

use super::calls::is_whole;
use super::{Surveyor, everything};
use crate::Decimal;
use crate::domain::{Cut, Interval, Set};
use crate::feel::expr::{Expr, Op};
use crate::feel::functions::ListOperation;
use crate::feel::ops::Failure;
use crate::value::Value;

/// With more items than this, a list may hold any value of its type.
const MOST_ITEMS: usize = 1_024;

impl Expr {
    /// Each list that it can be, if it is a constant. A dated one has several.
    pub fn constant_lists(&self) -> Option<Vec<&[Value]>> {
        match &self.op {
            Op::Literal(Value::List(items)) => Some(vec![items]),
            Op::If(_, later, earlier) => Some([later.constant_lists()?, earlier.constant_lists()?].concat()),
            _ => None,
        }
    }
}

impl<'a> Surveyor<'a> {
    /// `None` unless the expression is such a list, or an item of one.
    pub(super) fn of_constant_list(&mut self, expr: &'a Expr) -> Option<Set> {
        // The clocks of times are followed operand by operand.
        if expr.ty.holds_times() {
            return None;
        }
        let (item, is_required) = match &expr.op {
            Op::Literal(Value::List(items)) => return Some(set_of(expr, items.iter())),
            Op::Required(item) => (&**item, true),
            _ => (expr, false),
        };
        let Op::ListCall(function, arguments) = &item.op else { return None };
        let (ListOperation::ItemAt, [list, position]) = (function.operation, &arguments[..]) else { return None };
        let lists = list.constant_lists()?;
        self.set(list);
        let positions = self.set(position);
        if !is_whole(&positions) {
            self.may_fail(Failure::NotWhole);
        }
        if is_required
            && !has_item_at(&lists, &positions)
            && self.present.iter().chain(&self.given).all(|known| known.op != item.op)
        {
            self.may_fail(Failure::Null);
        }
        // A position below zero counts from the end.
        let is_reached = |place: i64, length: i64| {
            positions.contains(&place.into()) || positions.contains(&(place - 1 - length).into())
        };
        let mut reached = Vec::new();
        for items in lists {
            let placed = (1..).zip(items).filter(|(place, _)| is_reached(*place, items.len() as i64));
            reached.extend(placed.map(|(_, item)| item).take(MOST_ITEMS + 1));
        }
        Some(set_of(list, reached.into_iter()))
    }
}

/// Whether each list has an item, other than null, at every one of these positions.
pub fn has_item_at(lists: &[&[Value]], positions: &Set) -> bool {
    let Set::Ordered(ordered) = positions else { return false };
    let shortest = lists.iter().map(|items| items.len()).min().unwrap_or(0);
    let outside = [
        Interval { high: Cut::before(Decimal::ONE), ..Interval::ALL },
        Interval { low: Cut::after(shortest.into()), ..Interval::ALL },
    ];
    is_whole(positions)
        && outside.into_iter().all(|side| ordered.sample(side).is_none())
        && !lists.iter().copied().flatten().any(Value::is_null)
}

fn set_of<'v>(list: &Expr, items: impl Iterator<Item = &'v Value>) -> Set {
    let Some((item, _)) = list.ty.item().map(|item| item.split()).filter(|(item, _)| item.is_scalar()) else {
        return Set::Open;
    };
    let values: Vec<Value> = items.filter(|item| !item.is_null()).take(MOST_ITEMS + 1).cloned().collect();
    if values.is_empty() || values.len() > MOST_ITEMS { everything(item) } else { everything(item).only(&values) }
}
