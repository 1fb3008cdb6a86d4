//! What a declared type does to a value: DMN wraps or unwraps a list of one, takes a date for a
//! date-time, and turns a value that is not allowed into null.

use super::scope::{Lets, Scope};
use super::{Planned, Planner, Value};
use crate::dmn::engine::Engine;
use crate::dmn::feel::{Expr, Op};
use crate::dmn::types::{Kind, Scalar, Type};

impl<'m> Planner<'m> {
    pub(super) fn typed(&mut self, expr: &'m Expr, declared: &Type, scope: &Scope) -> Planned {
        let value = match &expr.bare().op {
            Op::Table(table) => self.table(table, declared, scope)?,
            _ => self.walk_any(expr, scope)?,
        };
        self.coerce(value, declared)
    }

    pub(super) fn coerce(&mut self, mut value: Value, declared: &Type) -> Planned {
        let is_open = declared.is_any() && declared.allowed.is_empty() && !declared.nullable;
        // Tools disagree on whether the type of a function is that of its result.
        if is_open || value.ty.closure().is_some() || self.is_overruled(declared, &value.ty) {
            return Ok(value);
        }
        self.expect(&value.expr, declared.unconstrained());
        let mut lets = Lets::default();
        if !value.ty.is_any() && !declared.is_any() {
            match (value.ty.item().cloned(), declared.item()) {
                (Some(ty), None) => value = Value { expr: self.only_item(value, &mut lets), ty },
                (None, Some(item)) => {
                    let converted = self.converted(value, item);
                    value = self.only_list(converted, &mut lets);
                }
                _ => {}
            }
            value = self.converted(value, declared);
        }
        if value.ty.conflicts_with(declared) {
            let (found, declared) = (value.ty.describe(), declared.describe());
            return Err(self.place.error(format!("the value's type is {found}, but it is declared as {declared}")));
        }
        // A fact may have more entries than its schema names.
        let written = self.resolved(&value.expr);
        let is_written_out = matches!(&written.op, Op::Context(keys) if keys.len() == written.args.len());
        if let Some(absent) = lacking(&value.ty, declared, written.reads().is_empty())
            .filter(|_| is_written_out || written.reads().is_empty())
        {
            return Err(self.place.error(format!("the value lacks `{absent}`, which its declared type has: add it")));
        }
        if value.ty.is_within(declared) {
            return Ok(Value { expr: lets.around(value.expr), ty: value.ty.or(declared.clone()) });
        }
        let value = self.bind("unchecked", value, &mut lets);
        let checked = Op::If.of([self.conforms(&value, declared), value.expr, Expr::null()]);
        Ok(Value { expr: lets.around(checked), ty: declared.clone() })
    }

    fn only_item(&mut self, list: Value, lets: &mut Lets) -> Expr {
        if list.expr.op == Op::List && list.expr.args.len() == 1 {
            return Expr::all(list.expr.args);
        }
        let may_be_null = self.nulls(&list.expr).own;
        let list = self.bind("list", list, lets).expr;
        let item = list.clone().only_item();
        if may_be_null { Op::If.of([list.equals(Expr::null()), Expr::null(), item]) } else { item }
    }

    /// Null is of every type, so it stays as it is.
    fn only_list(&mut self, item: Value, lets: &mut Lets) -> Value {
        if !self.nulls(&item.expr).own {
            return item.listed();
        }
        let item = self.bind("only", item, lets);
        let Value { expr, ty } = item.clone().listed();
        Value { expr: Op::If.of([item.expr.equals(Expr::null()), Expr::null(), expr]), ty }
    }

    fn converted(&mut self, value: Value, declared: &Type) -> Value {
        if value.ty.is(Scalar::Date) && declared.is(Scalar::DateTime) { self.at_midnight(value) } else { value }
    }

    /// Whether a value that is not null meets the constraints of a type.
    pub(super) fn conforms(&mut self, value: &Value, declared: &Type) -> Expr {
        let mut conditions = Vec::new();
        if !declared.allowed.is_empty() {
            conditions.push(Op::In.of([value.expr.clone()].into_iter().chain(declared.allowed.iter().cloned())));
        }
        let part = |planner: &mut Self, part: Value, declared: &Type| {
            let is_null = Op::Binary("=").of([part.expr.clone(), Expr::null()]);
            (!part.ty.is_within(declared)).then(|| Op::Binary("or").of([is_null, planner.conforms(&part, declared)]))
        };
        match &declared.kind {
            Kind::List(declared) => {
                let each = self.local("each", &value.expr, true);
                let item = Value { expr: each.read(), ty: value.ty.item().cloned().unwrap_or_default() };
                let every = |condition| Op::Loop("every", each).of([value.expr.clone(), condition]);
                conditions.extend(part(self, item, declared).map(every));
            }
            Kind::Object(fields) => {
                for (name, declared) in fields.iter() {
                    let field = Value { expr: value.expr.clone().field(name), ty: value.ty.field(name) };
                    conditions.extend(part(self, field, declared));
                }
            }
            _ => {}
        }
        Expr::all(conditions)
    }

    /// A modeller starts every type as `string`, and its engine may never look. Its `date` can
    /// have a time.
    pub(super) fn is_overruled(&mut self, declared: &Type, found: &Type) -> bool {
        let is_likely = matches!(
            (declared.scalar(), found.scalar()),
            (Some(Scalar::String), _) | (Some(Scalar::Date), Some(Scalar::DateTime))
        );
        // Drools checks no types unless it is told to, and its users write an instant as text.
        let is_text = self.model.engine == Engine::Drools && declared.is(Scalar::DateTime) && found.is(Scalar::String);
        let is_overruled = is_text || (self.model.is_loosely_typed && is_likely && declared.conflicts_with(found));
        if is_overruled {
            self.note_type(declared, found);
        }
        is_overruled
    }

    pub(super) fn note_type(&mut self, declared: &Type, found: &Type) {
        let (declared, found) = (declared.describe(), found.describe());
        self.note(format_args!("it is declared as {declared}, but is imported as {found}, which its values are"));
    }
}

/// A component of the declared type that a value's lacks. With `at_any_depth`, it may be one of a part.
fn lacking<'t>(found: &Type, declared: &'t Type, at_any_depth: bool) -> Option<&'t str> {
    match (&found.kind, &declared.kind) {
        (Kind::List(found), Kind::List(declared)) if at_any_depth => lacking(found, declared, true),
        (Kind::Object(_), Kind::Object(fields)) => fields.iter().find_map(|(name, ty)| match found.has_field(name) {
            true if at_any_depth => lacking(&found.field(name), ty, true),
            true => None,
            false => Some(name.as_str()),
        }),
        _ => None,
    }
}
