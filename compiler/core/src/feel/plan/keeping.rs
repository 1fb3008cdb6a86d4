//! Finding the parts that come out the same in each turn of a loop, or for each item of a `for_each`.

use super::charges::is_unbounded;
use super::{ForEach, Mark, Planner, Slot, weight};
use crate::budget::Charge;
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::functions::Operation;
use crate::language::Meaning;

/// A part with a fixed cost below this is about as quick to compute as to look up.
const WORTH_KEEPING: u64 = 32;

impl Planner<'_> {
    /// The plan of a part that is computed once, for the outermost loop that it does not depend on.
    pub(super) fn kept(&mut self, expr: &Expr) -> Option<Expr> {
        let is_repeated = self.for_each.is_some() || self.binders.iter().any(|binder| binder.kept.is_some());
        if !is_repeated || !is_worth_keeping(expr) {
            return None;
        }
        // There, whether a loop fails depends on the loops around it.
        if !self.language.has(Meaning::Budget) && expr.has_loop() {
            return None;
        }
        let depth = self.depth(expr);
        if depth == 0 && self.for_each.is_some() {
            return Some(self.shared(expr));
        }
        let home = (depth.saturating_sub(1)..self.binders.len()).find(|&at| self.binders[at].kept.is_some())?;
        let once = self.outside(home, expr);
        let is_reusable = self.has_only_loops_from(home);
        let slot = slot_in(self.binders[home].kept.get_or_insert_default(), self.slots, expr, is_reusable);
        if slot == self.slots {
            self.slots += 1;
        }
        Some(once.marked(Mark::Kept(slot)))
    }

    fn shared(&mut self, expr: &Expr) -> Expr {
        let for_each = self.for_each.take();
        let once = self.outside(0, expr);
        self.for_each = for_each;

        let is_reusable = self.has_only_loops_from(0);
        let Some(ForEach { shared, .. }) = &mut self.for_each else { return once };
        let next = shared.len();
        once.marked(Mark::Shared(slot_in(shared, next, expr, is_reusable)))
    }

    /// Otherwise a part may read a name in a context, and two contexts give one name different values.
    fn has_only_loops_from(&self, home: usize) -> bool {
        self.binders[home..].iter().all(|binder| binder.is_loop)
    }

    /// Plans a part that the loops from `home` inwards do not repeat.
    fn outside(&mut self, home: usize, expr: &Expr) -> Expr {
        let set_aside: Vec<_> = self.binders[home..].iter_mut().map(|binder| binder.kept.take()).collect();
        let once = self.once(expr);
        for (binder, kept) in self.binders[home..].iter_mut().zip(set_aside) {
            binder.kept = kept;
        }
        once
    }

    /// The turns pay only to look it up, so it pays for itself.
    fn once(&mut self, expr: &Expr) -> Expr {
        let planned = self.charged(expr);
        let steps = weight(&planned);
        let planned = planned.marked(Mark::Spend(steps));
        if expr.ty == Type::String { planned.marked(Mark::Charge(Charge::Whole)) } else { planned }
    }

    /// How often it can change: 0 for never, 1 with the item of a `for_each`, and from 2 with each loop.
    pub(super) fn depth(&self, expr: &Expr) -> usize {
        self.depth_within(expr, &mut Vec::new())
    }

    /// `own` are the variables that the expression has bound itself.
    fn depth_within(&self, expr: &Expr, own: &mut Vec<usize>) -> usize {
        let variable = match &expr.op {
            Op::Local(number) => Some(*number),
            Op::Fact(path) => path.item,
            _ => None,
        };
        if let Some(number) = variable {
            let binder = self.binders.iter().rfind(|binder| binder.number == number);
            return binder.filter(|_| !own.contains(&number)).map_or(0, |binder| binder.depth);
        }
        match &expr.op {
            Op::Fact(_) | Op::Column(_) => usize::from(self.for_each.as_ref().is_some_and(|each| (each.varies)(expr))),
            Op::Let(number, value, body) | Op::Each(_, number, value, body) => {
                let of_value = self.depth_within(value, own);
                own.push(*number);
                let of_body = self.depth_within(body, own);
                own.pop();
                of_value.max(of_body)
            }
            _ => expr.children().into_iter().map(|child| self.depth_within(child, own)).max().unwrap_or(0),
        }
    }
}

/// The slot that holds the part already, or else `next`.
fn slot_in(slots: &mut Vec<Slot>, next: usize, part: &Expr, is_reusable: bool) -> usize {
    if is_reusable && let Some(known) = slots.iter().find(|slot| slot.part.as_ref() == Some(part)) {
        return known.number;
    }
    slots.push(Slot { number: next, part: is_reusable.then(|| part.clone()) });
    next
}

fn is_worth_keeping(expr: &Expr) -> bool {
    expr.ty != Type::Null && (grows_with_values(expr) || weight(expr) >= WORTH_KEEPING)
}

/// Whether its cost depends on the size of some value.
fn grows_with_values(expr: &Expr) -> bool {
    let children = expr.children();
    let is_own = match &expr.op {
        Op::Count(only) | Op::IsNull(only) if only.as_path().is_some() => return false,
        Op::Fact(_) => !expr.ty.is_scalar(),
        Op::Each(..) | Op::ListCall(..) | Op::Holds(..) => true,
        Op::Field(of, _) => of.ty.item().is_some(),
        Op::List(_) | Op::Context(_) => children.iter().any(|child| is_unbounded(child)),
        Op::Call(function, _) => {
            function.operation == Operation::Power || children.iter().any(|child| is_unbounded(child))
        }
        Op::Passes(value, _) => is_unbounded(value) && children[1..].iter().any(|end| is_unbounded(end)),
        _ => false,
    };
    is_own || children.into_iter().any(grows_with_values)
}
