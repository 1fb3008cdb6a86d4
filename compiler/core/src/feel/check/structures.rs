//! Lists and contexts: making them, looking inside them, and going through a list's items.

use super::{Checked, Checker, Local, converted};
use crate::diagnostic::Code;
use crate::feel::Problem;
use crate::feel::expr::{Each, Expr, Op, Type};
use crate::feel::functions::Builtin;
use crate::feel::syntax::{Ast, Comparison, Name, Syntax, Test};
use crate::value::Value;
use crate::{limits, text};

impl Checker<'_> {
    pub(super) fn list(&mut self, asts: &[Ast]) -> Checked {
        let items = asts.iter().map(|ast| self.check(ast)).collect::<Checked<Vec<_>>>()?;
        self.list_of(items, asts)
    }

    pub(super) fn list_of(&self, items: Vec<Expr>, asts: &[Ast]) -> Checked {
        let mut ty = Type::Null;
        for (item, ast) in items.iter().zip(asts) {
            ty = ty.unify(&item.ty).ok_or_else(|| self.mismatch(ast, &item.ty, &ty))?;
        }
        let item = ty.or_null(items.iter().any(|item| item.nullable));
        Ok(Expr::new(Type::List(item.into()), Op::List(items.into_iter().map(|item| converted(item, &ty)).collect())))
    }

    /// Each entry is a local of those after it. If only one is `wanted`, no context is built.
    pub(super) fn context(&mut self, entries: &[(Name, Ast)], wanted: Option<&Name>) -> Checked {
        let (first, mut values) = (self.locals.len(), Vec::new());
        for (name, ast) in entries {
            if self.locals.len() >= limits::DEPTH {
                let message = format!("more than {} entries of contexts are in scope here", limits::DEPTH);
                return Err(Problem::new(Code::Limit, &name.at, message, "compute some of them in a table below"));
            }
            if self.locals[first..].iter().any(|local| local.name == name.text) {
                return Err(Problem::new(
                    Code::Duplicate,
                    &name.at,
                    format!("the key `{}` appears twice", name.text),
                    "remove or rename one of them",
                ));
            }
            let value = self.check(ast)?;
            self.locals.push(Local { name: name.text.clone(), ty: value.slot(), is_open: false });
            values.push(value);
        }
        let locals = self.locals.split_off(first);
        let mut fields: Vec<_> = (first..)
            .zip(&locals)
            .map(|(number, local)| (local.name.as_str(), Expr::of(&local.ty, Op::Local(number))))
            .collect();
        fields.sort_by_key(|(name, _)| *name);
        let ty = Type::context(fields.iter().map(|(name, value)| (*name, value.slot())));
        let body = match wanted {
            Some(name) => fields
                .into_iter()
                .find(|(key, _)| *key == name.text)
                .map(|(_, local)| local)
                .ok_or_else(|| no_field(&ty, name))?,
            None => Expr::new(ty, Op::Context(fields.into_iter().map(|(name, local)| (name.into(), local)).collect())),
        };
        Ok(values.into_iter().enumerate().rfold(body, |body, (at, value)| Expr::with_local(first + at, value, body)))
    }

    pub(super) fn field_of(&mut self, of: &Ast, name: &Name) -> Checked {
        if let Syntax::Context(entries) = &of.syntax {
            return self.context(entries, Some(name));
        }
        let of = self.check(of)?;
        self.field(of, name)
    }

    /// A field of a context or of each item of a list, or a property such as `.year`.
    pub(super) fn field(&self, of: Expr, name: &Name) -> Checked {
        if of.ty.is_scalar()
            && let Some(property) = Builtin::property(&name.text)
        {
            return self.unless_null(vec![of], |operands| self.resolved(property, operands, &name.at));
        }
        let ty = match of.ty.item().map(Type::split) {
            Some((item, is_optional)) => {
                Type::List(item.field(&name.text).ok_or_else(|| no_field(item, name))?.or_null(is_optional).into())
            }
            None => of.ty.field(&name.text).ok_or_else(|| no_field(&of.ty, name))?.clone(),
        };
        let slot = ty.or_null(of.nullable);
        let field = of.field_of_constant(&name.text, &slot);
        Ok(self.narrowed(field.unwrap_or_else(|| Expr::of(&slot, Op::Field(of.into(), name.text.as_str().into())))))
    }

    /// A list, and the type of its items.
    fn items(&mut self, ast: &Ast) -> Checked<(Expr, Type)> {
        let list = self.definite(ast)?;
        let item = list.ty.item().filter(|item| **item != Type::Null).cloned();
        item.ok_or_else(|| self.mismatch(ast, &list.ty, "a list")).map(|item| (list, item))
    }

    /// The list, and the body with an item in scope as `name`.
    fn over(&mut self, list_ast: &Ast, name: &str, is_open: bool, body: &Ast) -> Checked<(Expr, Expr)> {
        let (list, ty) = self.items(list_ast)?;
        self.locals.push(Local { name: name.to_owned(), ty, is_open });
        let body = self.check(body);
        self.locals.pop();
        Ok((list, body?))
    }

    pub(super) fn filter(&mut self, list_ast: &Ast, condition_ast: &Ast) -> Checked {
        let (list, condition) = self.over(list_ast, "item", true, condition_ast)?;
        let reads_item = condition.leaves().iter().any(|leaf| leaf.op == Op::Local(self.locals.len()));
        match &condition.ty {
            Type::Boolean => {
                Ok(Expr::new(list.ty.clone(), Op::Each(Each::Filter, self.locals.len(), list.into(), condition.into())))
            }
            Type::Number if !reads_item => {
                let arguments = vec![list, self.made_definite(condition, condition_ast)?];
                super::calls::list_call(Builtin::ItemAt, arguments, &condition_ast.at).map(|item| self.if_within(item))
            }
            other => Err(self.mismatch(condition_ast, other, "a condition or a position")),
        }
    }

    pub(super) fn each(&mut self, each: Each, name: &Name, list: &Ast, body_ast: &Ast) -> Checked {
        let (list, body) = self.over(list, &name.text, false, body_ast)?;
        let (ty, body) = match (each, &body.ty) {
            (Each::For, _) => (Type::List(body.slot().into()), body),
            (_, Type::Boolean) => (Type::Boolean, self.made_definite(body, body_ast)?),
            (_, other) => return Err(self.mismatch(body_ast, other, Type::Boolean)),
        };
        Ok(Expr::new(ty, Op::Each(each, self.locals.len(), list.into(), body.into())))
    }

    /// The function must compare one key of two items, since any other order could depend on the algorithm.
    pub(super) fn sort(&mut self, ast: &Ast, arguments: &[Ast]) -> Checked {
        let refusal = || {
            let message =
                "`sort` takes a list, and a function that compares the same thing of two items with `<` or `>`";
            Problem::new(Code::Unsupported, &ast.at, message, "write `sort(list, function(a, b) a.price < b.price)`")
        };
        let [list, Ast { syntax: Syntax::Function(names, body), .. }] = arguments else { return Err(refusal()) };
        let ([first, second], Syntax::Passes(left, tests)) = (&names[..], &body.syntax) else { return Err(refusal()) };
        let [Test::Compare(comparison @ (Comparison::Less | Comparison::Greater), right)] = &tests[..] else {
            return Err(refusal());
        };
        let ((list, item), number) = (self.items(list)?, self.locals.len());
        let is_greater = *comparison == Comparison::Greater;
        for (own, other, is_descending) in [(first, second, is_greater), (second, first, !is_greater)] {
            let key = self.key(left, [own, other], &item)?;
            let reads_other = key.leaves().iter().any(|leaf| leaf.op == Op::Local(number + 1));
            if reads_other || key != self.key(right, [other, own], &item)? {
                continue;
            }
            if !key.ty.has_order() {
                return Err(self.mismatch(left, &key.ty, "a value that has an order"));
            }
            return Ok(Expr::new(
                list.ty.clone(),
                Op::Each(Each::Sort { is_descending }, number, list.into(), key.into()),
            ));
        }
        Err(refusal())
    }

    /// `list replace` with a function of an item and the new one.
    pub(super) fn replace_matches(&mut self, ast: &Ast, list: &Ast, test: (&[Name], &Ast), new_ast: &Ast) -> Checked {
        let ([old_name, new_name], body) = test else {
            let message = "the function of `list replace` takes an item and the new one";
            return Err(Problem::new(Code::TypeMismatch, &ast.at, message, "write `function(item, newItem) ...`"));
        };
        let ((list, item), first) = (self.items(list)?, self.locals.len());
        let new = converted(self.check(new_ast)?, &item);
        let slot = item.join(&new.slot()).ok_or_else(|| self.mismatch(new_ast, &new.ty, &item))?;
        // A null that is written out has no type to hold it in.
        let new = if new.ty == Type::Null { Expr::constant(&slot, Value::Null) } else { new };
        for (name, ty) in [(new_name, new.slot()), (old_name, item.clone())] {
            self.locals.push(Local { name: name.text.clone(), ty, is_open: false });
        }
        let matches = self.condition(body).and_then(|matches| self.made_definite(matches, body));
        self.locals.truncate(first);
        let chosen = matches?.choosing(Expr::of(&new.slot(), Op::Local(first)), Expr::of(&item, Op::Local(first + 1)));
        let replaced = Op::Each(Each::For, first + 1, list.into(), chosen.into());
        Ok(Expr::with_local(first, new, Expr::new(Type::List(slot.into()), replaced)))
    }

    fn key(&mut self, ast: &Ast, names: [&Name; 2], item: &Type) -> Checked {
        let outer = self.locals.len();
        self.locals.extend(names.map(|name| Local { name: name.text.clone(), ty: item.clone(), is_open: false }));
        let key = self.definite(ast);
        self.locals.truncate(outer);
        key
    }
}

pub(super) fn no_field(of: &Type, name: &Name) -> Problem {
    match of {
        Type::Context(fields) => {
            let help = text::suggest(&name.text, fields.iter().map(|(key, _)| &**key));
            Problem::new(Code::UnknownName, &name.at, format!("there is no field `{}`", name.text), help)
        }
        other => Problem::new(
            Code::TypeMismatch,
            &name.at,
            format!("{other} has no field `{}`", name.text),
            "remove this part of the path",
        ),
    }
}
