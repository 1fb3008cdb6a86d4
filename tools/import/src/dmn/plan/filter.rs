//! Filters, in which an item's field hides any other value of its name.
//!
//! Where the model does not say which fields the items have, their schema holds them to the reading
//! that was taken: it requires the names that were read as fields, and forbids the others.

use super::scope::{Binding, Scope};
use super::{Planned, Planner, Value};
use crate::dmn::feel::{Expr, ITEM, Op, SUBJECT, Var};
use crate::dmn::types::{Kind, Scalar, Type};

impl<'m> Planner<'m> {
    pub(super) fn filter(&mut self, args: &'m [Expr], scope: &Scope) -> Planned {
        let list = self.walk(&args[0], scope).and_then(|list| self.list(list))?;
        let (item, list) = (list.item_type(), list.expr);
        let inner = scope.with(ITEM, Binding::Item(item.clone(), self.filtered.len()));
        self.filtered.push(list.clone());
        let condition = self.uncertain(|planner| planner.walk(&args[1], &inner))?;
        self.guess(&condition, Scalar::Boolean);
        self.filtered.pop();
        if condition.ty.scalar() == Some(Scalar::Boolean) && item.scalar().is_none() {
            self.refuse_doubtful_names(&list, &item, &condition.expr)?;
        }
        self.refuse_counted_days(&condition.ty, &Scalar::Number.into())?;
        match condition.ty.scalar().map(Scalar::widened) {
            Some(Scalar::Number) if list.is_empty_list() => return Ok(Value::null()),
            Some(Scalar::Boolean) | None if list.is_empty_list() => {
                return Ok(Value { expr: list, ty: Type::list_of(item) });
            }
            _ => {}
        }
        let ty = match condition.ty.scalar() {
            Some(Scalar::Boolean) => Type::list_of(item),
            Some(_) => item,
            None => Type::default(),
        };
        Ok(Value { expr: Op::Filter.of([list, condition.expr]), ty })
    }

    /// Refuses what no schema can settle for untyped items.
    fn refuse_doubtful_names(&self, list: &Expr, item: &Type, condition: &Expr) -> Planned<()> {
        let is_untyped = |var: &Var| {
            let declared = if let Var::Fact(fact) = var { &self.plan.facts[*fact].declared } else { return false };
            declared.item().unwrap_or(declared).is_any()
        };
        if !list.reads().iter().any(is_untyped) {
            return Ok(());
        }
        let reads = condition.reads();
        let mut own = Vec::new();
        let mut outer = Vec::new();
        for var in &reads {
            match var {
                Var::Free(name) => own.push(name),
                Var::Fact(fact) => outer.push(&self.plan.facts[*fact].name),
                Var::Node(node) => outer.push(&self.plan.nodes[*node].title),
                Var::Local(_) => {}
            }
        }
        if own.is_empty()
            && let Some(name) = outer.first()
        {
            return Err(self.place.error(format!(
                "a filter reads `{name}` and nothing of its items, which have no type: \
                 for a field of the items, write `item.` before its name"
            )));
        }
        // An item that lacks an optional field leaves its name to a fact. The only name in a filter is no fact.
        let is_fact = |name: &str| self.plan.facts.iter().any(|fact| fact.name == name);
        let may_be_fact = |name: &str| is_fact(name) || !self.model.declares_inputs && own.len() > 1;
        match own.iter().find(|name| item.field(name).nullable && may_be_fact(name)) {
            None => Ok(()),
            Some(name) => Err(self.place.error(format!(
                "`{name}` may be null, so it could be a fact or a field of the filter's items, which have no type: \
                 write `item.{name}` for a field, or add an <inputData> of that name for a fact"
            ))),
        }
    }

    /// Makes the schema of untyped items forbid a name that is read from outside them.
    pub(super) fn keep_from_items(&mut self, name: &str, scope: &Scope) {
        if matches!(name, SUBJECT | ITEM) {
            return;
        }
        for (_, depth) in scope.items_hiding(name).filter(|(item, _)| matches!(item.kind, Kind::Object(_))) {
            let inner = self.filtered.split_off(depth);
            let item = Type::object([(name.to_owned(), Kind::Forbidden.into())]);
            self.expect(&inner[0], Type::list_of(item));
            self.filtered.extend(inner);
        }
    }
}
