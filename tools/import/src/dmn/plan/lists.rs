//! FEEL's functions of lists, and its loops.

use spine_core::feel::functions::Builtin;

use super::builtins::called;
use super::expressions::stored;
use super::scope::{Binding, Lets, Scope};
use super::{Planned, Planner, Value};
use crate::dmn::feel::{Binder, Expr, ITEM, Op, Var};
use crate::dmn::types::{Scalar, Type};

impl Value {
    /// A single value counts as a list of one.
    pub(super) fn listed(self) -> Self {
        if self.ty.is_any() || self.ty.item().is_some() {
            return self;
        }
        Self { ty: Type::list_of(self.ty.clone()), expr: Op::List.of([stored(self)]) }
    }

    pub(super) fn item_type(&self) -> Type {
        self.ty.item().cloned().unwrap_or_default()
    }

    /// Whether it is a list that is written out, whose items have no type in common.
    pub(super) fn is_mixed(&self) -> bool {
        self.expr.op == Op::List && !self.expr.args.is_empty() && self.item_type().is_any()
    }
}

fn innermost(ty: &Type) -> Type {
    ty.item().map_or_else(|| ty.clone(), innermost)
}

impl<'m> Planner<'m> {
    /// `ty` is the result's type, as far as the signature gives it.
    pub(super) fn on_lists(&mut self, builtin: Builtin, mut values: Vec<Value>, ty: Type) -> Planned {
        use Builtin::*;
        if builtin.gathers_arguments() && !values.is_empty() {
            return self.aggregate(builtin, values, ty);
        }
        let (lists, items) = match (builtin, values.len()) {
            (Concatenate | Union, all) => (all, all),
            (ListContains | IndexOf, 2) | (Append, 1..) => (1, 1),
            (InsertBefore | ListReplace, 3) => (1, 2),
            (DistinctValues | Reverse | Sublist | Remove, all @ 1..) => (1, all),
            (Flatten, 1) => return Ok(flattened(values.remove(0))),
            (StringJoin, 1 | 2) => return Ok(self.joined(values)),
            _ => return Ok(called(builtin, values, ty)),
        };
        for (at, value) in values.iter_mut().enumerate() {
            if at < lists {
                self.expect(&value.expr, Type::list_of(Type::default()));
                *value = value.clone().listed();
            } else if at >= items {
                value.expr = stored(value.clone());
            }
        }
        if let (ListContains | IndexOf, [list, item]) = (builtin, &values[..]) {
            return Ok(self.search(builtin, list.clone(), item, ty));
        }
        let types =
            values[..lists].iter().map(Value::item_type).chain(values[items..].iter().map(|one| one.ty.clone()));
        let ty = Type::list_of(Type::join(types.collect::<Vec<_>>().iter()).unconstrained());
        Ok(called(builtin, values, ty))
    }

    /// No item equals a value of another type.
    pub(super) fn search(&mut self, builtin: Builtin, mut list: Value, item: &Value, ty: Type) -> Value {
        self.expect(&list.expr, Type::list_of(item.ty.unconstrained()));
        self.expect(&item.expr, list.item_type().unconstrained());
        if list.ty.item().is_some_and(|own| own.conflicts_with(&item.ty)) {
            let (found, sought) = (list.item_type().describe(), item.ty.describe());
            self.note(format_args!("a {sought} is looked for in a list of {found}, and is never found"));
            return Value {
                expr: if builtin == Builtin::IndexOf { Op::List.of([]) } else { Expr::boolean(false) },
                ty,
            };
        }
        if builtin == Builtin::ListContains && list.is_mixed() {
            list.expr.args.retain(|own| !Type::of_constant(own).conflicts_with(&item.ty));
        }
        called(builtin, vec![list, item.clone()], ty)
    }

    /// A function of one list, or of several values.
    fn aggregate(&mut self, builtin: Builtin, mut values: Vec<Value>, ty: Type) -> Planned {
        use Builtin::*;
        let is_logic = matches!(builtin, All | Any);
        let is_list = matches!(&values[..], [only] if only.ty.scalar().is_none() && !only.expr.is_null());
        if !is_list {
            values.iter().for_each(|value| self.guess(value, if is_logic { Scalar::Boolean } else { Scalar::Number }));
        }
        let items: Vec<Type> =
            values.iter().map(|value| if is_list { value.item_type() } else { value.ty.clone() }).collect();
        let wanted = if matches!(builtin, Min | Max) { Type::join(items.iter()) } else { Scalar::Number.into() };
        for item in &items {
            self.refuse_counted_days(item, &wanted.clone().or(items[0].clone()))?;
        }
        if is_logic {
            let all = values.into_iter().map(|value| value.expr);
            let list = if is_list { Expr::all(all) } else { Op::List.of(all) };
            return Ok(Value { expr: self.verdict_of(builtin, list), ty: Scalar::Boolean.into() });
        }
        let ty = if builtin == Mode { Type::list_of(wanted) } else { ty.or(wanted.unconstrained()) };
        // The sum of nothing is 0 in Spine, and null in DMN.
        if builtin == Sum && is_list && (values[0].expr.op != Op::List || values[0].expr.args.is_empty()) {
            let mut lets = Lets::default();
            let list = self.bind("terms", values.remove(0), &mut lets).expr;
            let sum = Op::If.of([list.clone().has_count(0), Expr::null(), Expr::call(builtin, [list])]);
            return Ok(Value { expr: lets.around(sum), ty });
        }
        Ok(called(builtin, values, ty))
    }

    /// `all` or `any`. A null among the items makes it null, unless another item settles it.
    fn verdict_of(&mut self, builtin: Builtin, list: Expr) -> Expr {
        if !self.nulls(&list).inside {
            return Expr::call(builtin, [list]);
        }
        let (mut lets, settling) = (Lets::default(), builtin == Builtin::Any);
        let list = self.bind("conditions", Value { expr: list, ty: Type::default() }, &mut lets).expr;
        let has = |item: Expr| Expr::call(Builtin::ListContains, [list.clone(), item]);
        let unsettled = Op::If.of([has(Expr::null()), Expr::null(), Expr::boolean(!settling)]);
        lets.around(Op::If.of([has(Expr::boolean(settling)), Expr::boolean(settling), unsettled]))
    }

    /// `string join` passes over nulls, and takes a null delimiter for none.
    fn joined(&mut self, mut values: Vec<Value>) -> Value {
        if self.nulls(&values[0].expr).inside {
            let is_present = Op::Binary("!=").of([Var::Free(ITEM.to_owned()).into(), Expr::null()]);
            values[0].expr = Op::Filter.of([values[0].expr.clone(), is_present]);
        }
        if let Some(delimiter) = values.get_mut(1).filter(|delimiter| self.nulls(&delimiter.expr).own) {
            delimiter.expr = Expr::call(Builtin::GetOrElse, [delimiter.expr.clone(), Expr::string("")]);
        }
        called(Builtin::StringJoin, values, Scalar::String.into())
    }

    /// A function of two values, as `sort` and `list replace` take it.
    fn lambda(&mut self, function: &Value, parameters: [(Binder, Type); 2]) -> Planned<Expr> {
        let Some(closure) = function.ty.closure() else {
            return Err(self.place.error("`sort` takes a list and a function of two items"));
        };
        let values = parameters.iter().map(|(binder, ty)| Value { expr: binder.read(), ty: ty.clone() }).collect();
        // The compiler must see the comparison itself, so nothing in it is a call of the library.
        let outer = std::mem::replace(&mut self.inlines_all, true);
        let body = self.uncertain(|planner| planner.apply("function", closure, &[], values));
        self.inlines_all = outer;
        Ok(Op::Lambda(parameters.map(|(binder, _)| binder)).of([self.data(body?)?.expr]))
    }

    pub(super) fn sort(&mut self, list: Value, precedes: &Value) -> Planned {
        let list = self.list(list)?;
        let items = ["a", "b"].map(|name| (self.local(name, &list.expr, true), list.item_type()));
        let precedes = self.lambda(precedes, items)?;
        Ok(Value { expr: Expr::call(Builtin::Sort, [list.expr, precedes]), ty: list.ty })
    }

    pub(super) fn replace_matches(&mut self, list: Value, test: &Value, new: Value) -> Planned {
        let (list, new) = (self.list(list)?, self.data(new)?);
        let item = (self.local("old", &list.expr, true), list.item_type());
        let other = (self.local("new", &new.expr, false), new.ty.clone());
        let test = self.lambda(test, [item, other])?;
        let ty = Type::list_of(Type::join([list.item_type(), new.ty.clone()].iter()).unconstrained());
        Ok(Value { expr: Expr::call(Builtin::ListReplace, [list.expr, test, stored(new)]), ty })
    }

    /// What a loop or a filter goes through.
    pub(super) fn list(&mut self, value: Value) -> Planned {
        if value.ty.is_range() {
            return Err(self
                .place
                .error("a range is used as a list: to count, write `for i in 1..5`, with no brackets"));
        }
        self.expect(&value.expr, Type::list_of(Type::default()));
        Ok(self.data(value)?.listed())
    }

    pub(super) fn span(&mut self, args: &'m [Expr], scope: &Scope) -> Planned {
        let ends = self.all(args, scope)?;
        let item = if ends.iter().any(|end| end.ty.is(Scalar::Date)) { Scalar::Date } else { Scalar::Number };
        ends.iter().for_each(|end| self.expect(&end.expr, item.into()));
        Ok(Value { expr: Op::Span.of(ends.into_iter().map(|end| end.expr)), ty: Type::list_of(item.into()) })
    }

    pub(super) fn iteration(&mut self, word: &'static str, name: &str, args: &'m [Expr], scope: &Scope) -> Planned {
        let list = self.walk(&args[0], scope).and_then(|list| self.list(list))?;
        let item = self.local(name, &list.expr, true);
        let scope = scope.with(name, Binding::Value(Value { expr: item.read(), ty: list.item_type() }));
        let body = self.uncertain(|planner| planner.walk(&args[1], &scope))?;
        let ty = if word == "for" { Type::list_of(body.ty.clone()) } else { Scalar::Boolean.into() };
        let expr = match word {
            "for" if list.expr.is_empty_list() => list.expr,
            _ if list.expr.is_empty_list() => Expr::boolean(word == "every"),
            "some" | "every" if self.nulls(&body.expr).own => {
                let each = Op::Loop("for", item).of([list.expr, body.expr]);
                self.verdict_of(if word == "some" { Builtin::Any } else { Builtin::All }, each)
            }
            _ => Op::Loop(word, item).of([list.expr, stored(body)]),
        };
        Ok(Value { expr, ty })
    }
}

/// Lists that are joined only to be flattened need not have one type.
fn flattened(list: Value) -> Value {
    let ty = Type::list_of(innermost(&list.ty).unconstrained());
    let expr = match list.expr.builtin() {
        Some(Builtin::Append | Builtin::Concatenate) => Op::List.of(list.expr.args),
        _ => list.expr,
    };
    Value { expr: Expr::call(Builtin::Flatten, [expr]), ty }
}
