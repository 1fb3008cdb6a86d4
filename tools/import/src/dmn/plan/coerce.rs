//! What a declared type does to a value: DMN wraps or unwraps a list of one, and turns a value
//! that is not allowed into null.

use super::scope::{Lets, Scope};
use super::{Planned, Planner, Value};
use crate::dmn::feel::{Expr, Op};
use crate::dmn::types::{Kind, Scalar, Type};

impl<'m> Planner<'m> {
    pub(super) fn typed(&mut self, expr: &'m Expr, declared: &Type, scope: &Scope<'m>) -> Planned {
        let value = match &expr.bare().op {
            Op::Table(table) => self.table(table, declared, scope)?,
            _ => self.walk(expr, scope)?,
        };
        self.coerce(value, declared)
    }

    pub(super) fn coerce(&mut self, mut value: Value, declared: &Type) -> Planned {
        if *declared == Type::default() || self.is_overruled(declared, &value.ty) {
            return Ok(value);
        }
        self.expect(&value.expr, declared.unconstrained());
        let mut lets = Lets::default();
        if !value.ty.is_any() && !declared.is_any() {
            match (value.ty.item().cloned(), declared.item()) {
                (Some(ty), None) => value = Value { expr: self.bind("list", value, &mut lets).expr.only_item(), ty },
                (None, Some(_)) => value = Value { expr: Op::List.of([value.expr]), ty: Type::list_of(value.ty) },
                _ => {}
            }
        }
        if value.ty.conflicts_with(declared) {
            let (found, declared) = (value.ty.describe(), declared.describe());
            return Err(self.place.error(format!("the value's type is {found}, but it is declared as {declared}")));
        }
        // Only of a context that is written out is it certain that it has no other entries.
        let is_written_out = matches!(&value.expr.op, Op::Context(keys) if keys.len() == value.expr.args.len());
        if let Some(absent) = declared.names().find(|name| is_written_out && !value.ty.has_field(name)) {
            return Err(self.place.error(format!("the value lacks `{absent}`, which its declared type has: add it")));
        }
        if value.ty.is_within(declared) {
            return Ok(Value { expr: lets.around(value.expr), ty: value.ty.or(declared.clone()) });
        }
        let value = self.bind("unchecked", value, &mut lets);
        let checked = Op::If.of([self.conforms(&value, declared), value.expr, Expr::null()]);
        Ok(Value { expr: lets.around(checked), ty: declared.clone() })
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
        let is_overruled = self.model.is_loosely_typed && is_likely && declared.conflicts_with(found);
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
