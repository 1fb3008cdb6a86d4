//! Contexts, and FEEL's functions of them.

use spine_core::feel::functions::Builtin;
use spine_core::limits;

use super::builtins::called;
use super::expressions::stored;
use super::scope::{Binding, Lets, Scope};
use super::{Planned, Planner, Value};
use crate::dmn::engine::Engine;
use crate::dmn::feel::{Binder, Expr, Op};
use crate::dmn::types::{Kind, Scalar, Type};
use crate::draft::Literal;

impl<'m> Planner<'m> {
    pub(super) fn record<'k>(&mut self, fields: impl Iterator<Item = (&'k String, Value)>) -> Planned {
        let entries = fields.map(|(key, value)| (self.local(key, &Expr::null(), false), value)).collect();
        self.object(entries)
    }

    /// A function is in its type alone.
    fn object(&self, entries: Vec<(Binder, Value)>) -> Planned {
        let ty = Type::object(entries.iter().map(|(key, value)| (key.name.clone(), value.ty.clone())));
        if ty.size() > limits::SUBSCHEMAS {
            return Err(self.place.error("this value has too many fields, counting those inside others"));
        }
        let entries = entries.into_iter().filter(|(_, value)| value.ty.closure().is_none());
        let (keys, values): (Vec<_>, Vec<_>) = entries.map(|(key, value)| (key, stored(value))).unzip();
        Ok(Value { expr: Op::Context(keys).of(values), ty })
    }

    pub(super) fn context(&mut self, keys: &[Binder], values: &'m [Expr], scope: &Scope) -> Planned {
        if keys.len() > limits::COLUMNS {
            return Err(self.place.error(format!("a context can have at most {} entries", limits::COLUMNS)));
        }
        let (mut scope, mut entries, mut lets) = (scope.clone(), Vec::new(), Lets::default());
        for (at, (Binder { name, .. }, expr)) in keys.iter().zip(values).enumerate() {
            if name.contains('`') || keys[..at].iter().any(|earlier| earlier.name == *name) {
                return Err(self.place.error(format!("the key \"{name}\" appears twice, or holds a backtick")));
            }
            let value = self.titled(name, |planner| planner.entry(expr, &scope))?;
            let key = self.local(name, &value.expr, false);
            // A figure keeps its name. Text does not, since a pattern or a key must be a literal.
            let is_named = !value.expr.is_plain() || matches!(value.expr.op, Op::Literal(Literal::Number(_)));
            let expr = if is_named { key.read() } else { value.expr.clone() };
            scope = scope.with(name, Binding::Value(Value { expr, ty: value.ty.clone() }));
            lets.push(key.clone(), value.expr.clone());
            entries.push((key, value));
        }
        if let Some(result) = values.get(keys.len()) {
            let result = self.walk_any(result, &scope)?;
            return Ok(self.within(lets, result));
        }
        let Value { expr, ty } = self.object(entries)?;
        Ok(Value { expr, ty: self.capturing(&lets, &ty) })
    }

    /// Drools checks the type of an entry only if it is told to, so a wrong one goes unseen for years.
    fn entry(&mut self, expr: &'m Expr, scope: &Scope) -> Planned {
        let is_unchecked = self.model.engine == Engine::Drools && !matches!(expr.bare().op, Op::Table(_));
        let (Op::Typed(declared), true) = (&expr.op, is_unchecked) else { return self.walk_any(expr, scope) };
        let value = self.walk_any(&expr.args[0], scope)?;
        let item = |ty: &Type| ty.item().unwrap_or(ty).clone();
        if value.ty.closure().is_none() && item(&value.ty).conflicts_with(&item(declared)) {
            self.note_type(declared, &value.ty);
            return Ok(value);
        }
        self.coerce(value, declared)
    }

    /// `None` if the function is not one of contexts.
    pub(super) fn on_contexts(&mut self, builtin: Builtin, values: &[Value]) -> Planned<Option<Value>> {
        use Builtin::*;
        if !matches!(builtin, GetEntries | GetValue | Context | ContextPut | ContextMerge) {
            return Ok(None);
        }
        if let (GetValue, [context, key]) = (builtin, values)
            && let Some(key) = key
                .expr
                .text()
                .filter(|key| context.ty.scalar().is_none() && context.ty.item().is_none() && !key.contains('`'))
        {
            return self.field(context.clone(), key).map(Some);
        }
        // The schema of a fact with no type has only the fields that are named somewhere.
        if let Some(fact) = values.first().and_then(|context| self.untyped_fact(&context.expr)) {
            return Err(self.place.error(format!("`{builtin}` needs to know every entry: give `{fact}` a type")));
        }
        let ty = match (builtin, values) {
            (GetEntries, [context]) => return self.entries(context.clone()).map(Some),
            (GetValue, [context, _]) => Type::join(context.ty.parts()).unconstrained(),
            (Context, [pairs]) => {
                let (pairs, ty) = (self.resolved(&pairs.expr).clone(), pairs.clone().listed().item_type());
                let written = if pairs.op == Op::List { &pairs.args[..] } else { std::slice::from_ref(&pairs) };
                let fields =
                    written.iter().map(|pair| Some((key_of(pair)?.to_owned(), ty.field("value").unconstrained())));
                let ty = fields.collect::<Option<Vec<_>>>().map(Type::object).unwrap_or_default();
                return Ok(Some(Value { expr: Expr::call(Context, [pairs]), ty }));
            }
            (ContextPut, [context, keys, value]) => {
                let keys = self.resolved(&keys.expr).clone();
                let path = if keys.op == Op::List { &keys.args[..] } else { std::slice::from_ref(&keys) };
                let path: Option<Vec<&str>> = path.iter().map(Expr::text).collect();
                let ty = path.map(|path| with_entry(&context.ty, &path, &value.ty)).unwrap_or_default();
                let expr = Expr::call(ContextPut, [context.expr.clone(), keys, stored(value.clone())]);
                return Ok(Some(Value { expr, ty }));
            }
            (ContextMerge, [contexts]) => contexts.clone().listed().item_type().unconstrained(),
            (ContextMerge, _) if !self.model.engine.is_camunda() => {
                return Err(self.place.error("`context merge` takes one list of contexts"));
            }
            _ => Type::default(),
        };
        Ok(Some(called(builtin, values.to_vec(), ty)))
    }

    /// DMN lists entries as they are written, and Spine by name. One that may be absent is left for the compiler to refuse.
    fn entries(&mut self, context: Value) -> Planned {
        let may_be_absent = |ty: &Type| ty.nullable && *ty != Type::null();
        if !matches!(context.ty.kind, Kind::Object(_)) || context.ty.parts().any(may_be_absent) {
            return Ok(called(Builtin::GetEntries, vec![context], Type::default()));
        }
        let (mut lets, keys) = (Lets::default(), ["key", "value"].map(str::to_owned));
        let context = self.bind("entries", context, &mut lets);
        let mut pairs = Vec::new();
        for name in context.ty.names() {
            let key = Value { expr: Expr::string(name), ty: Scalar::String.into() };
            let value = Value { expr: context.expr.clone().field(name), ty: context.ty.field(name) };
            pairs.push(self.record(keys.iter().zip([key, value]))?);
        }
        let ty = Type::list_of(Type::join(pairs.iter().map(|pair| &pair.ty)));
        let list = Op::List.of(pairs.into_iter().map(|pair| pair.expr));
        let may_be_null = self.nulls(&context.expr).own;
        let list = if may_be_null { Op::If.of([context.expr.equals(Expr::null()), Expr::null(), list]) } else { list };
        Ok(Value { expr: lets.around(list), ty })
    }
}

fn key_of(pair: &Expr) -> Option<&str> {
    let Op::Context(keys) = &pair.op else { return None };
    pair.args[keys.iter().position(|key| key.name == "key")?].text()
}

fn with_entry(context: &Type, path: &[&str], value: &Type) -> Type {
    let Some((key, rest)) = path.split_first() else { return value.clone() };
    let Kind::Object(fields) = &context.kind else { return Type::default() };
    let (mut fields, entry) = (fields.to_vec(), with_entry(&context.field(key), rest, value));
    match fields.iter_mut().find(|field| field.0 == *key) {
        Some(field) => field.1 = entry,
        None => fields.push(((*key).to_owned(), entry)),
    }
    Type::object(fields)
}
