//! The functions of contexts. A context's keys are part of its type, so each is written out as fields.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::lets::Lets;
use super::structures::no_field;
use super::{Checked, Checker, converted};
use crate::diagnostic::Code;
use crate::feel::Problem;
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::syntax::{Ast, Comparison, Name, Syntax};
use crate::value::Value;

type Entries = BTreeMap<Arc<str>, Expr>;

fn entries_of(context: &Expr) -> Option<Entries> {
    let Type::Context(fields) = &context.ty else { return None };
    Some(fields.iter().map(|(key, _)| (key.clone(), context.entry(key))).collect())
}

/// The items of a list that is written out. Anything else stands for a list of itself.
fn written_items(ast: &Ast) -> &[Ast] {
    if let Syntax::List(items) = &ast.syntax { items } else { std::slice::from_ref(ast) }
}

/// Whether DMN could lack the entry where Spine has it as null.
fn may_be_absent(value: &Expr, context: &Ast) -> bool {
    value.nullable && value.ty != Type::Null && !matches!(context.syntax, Syntax::Context(_))
}

fn absent_or_null(key: &str, context: &Ast) -> Problem {
    let message = format!("`{key}` is optional, and Spine cannot tell an entry that is absent from one that is null");
    Problem::new(Code::Unsupported, &context.at, message, "write out a context of the entries that you want")
}

impl Checker<'_> {
    /// A string that is the same for every case.
    pub(super) fn known_text(&mut self, ast: &Ast, what: &str) -> Checked<Arc<str>> {
        let text = self.definite(ast)?;
        if text.ty != Type::String {
            return Err(self.mismatch(ast, &text.ty, Type::String));
        }
        let is_constant = text.leaves().iter().all(|leaf| leaf.as_literal().is_some());
        match if is_constant { text.folded() } else { text }.op {
            Op::Literal(Value::String(text)) => Ok(text),
            _ => {
                let message = format!("{what} decides a type, so it cannot be computed");
                Err(Problem::new(Code::Unsupported, &ast.at, message, "write a literal string, or a constant"))
            }
        }
    }

    fn entries(&self, context: Expr, ast: &Ast, lets: &mut Lets) -> Checked<Entries> {
        let context = lets.name(context);
        entries_of(&context).ok_or_else(|| self.mismatch(ast, &context.ty, "a context"))
    }

    /// The same entries, with one type between them.
    fn alike(&self, entries: Entries, ast: &Ast) -> Checked<Vec<(Arc<str>, Expr)>> {
        let mut ty = Type::Null;
        for (key, value) in &entries {
            ty = ty.unify(&value.ty).ok_or_else(|| {
                let message = format!("`{key}` is {}, and an entry before it is {ty}", value.ty);
                Problem::new(Code::TypeMismatch, &ast.at, message, "write out a context whose entries have one type")
            })?;
        }
        Ok(entries.into_iter().map(|(key, value)| (key, converted(value, &ty))).collect())
    }

    pub(super) fn get_value(&mut self, context_ast: &Ast, key_ast: &Ast) -> Checked {
        let (context, key) = (self.check(context_ast)?, self.definite(key_ast)?);
        if key.ty != Type::String {
            return Err(self.mismatch(key_ast, &key.ty, Type::String));
        }
        if !matches!(context.ty, Type::Context(_)) {
            return Err(self.mismatch(context_ast, &context.ty, "a context"));
        }
        if let Some(text) = key.as_literal().and_then(Value::as_str) {
            return self.field(context, &Name { text: text.to_owned(), at: key_ast.at.clone() });
        }
        let mut lets = self.lets();
        let entries = self.entries(context, context_ast, &mut lets)?;
        let value = looked_up(&self.alike(entries, context_ast)?, &lets.name(key));
        if value.ty == Type::Null {
            return Err(self.mismatch(context_ast, &Type::Null, "a context that holds a value"));
        }
        Ok(lets.around(value))
    }

    pub(super) fn get_entries(&mut self, ast: &Ast) -> Checked {
        let (context, mut lets) = (self.definite(ast)?, self.lets());
        let entries = self.entries(context, ast, &mut lets)?;
        if let Some((key, _)) = entries.iter().find(|(_, value)| may_be_absent(value, ast)) {
            return Err(absent_or_null(key, ast));
        }
        let pair = |(key, value): (Arc<str>, Expr)| {
            Expr::context_of([("key".into(), Expr::literal(Value::String(key))), ("value".into(), value)])
        };
        let pairs: Vec<Expr> = self.alike(entries, ast)?.into_iter().map(pair).collect();
        let item = pairs.iter().fold(Type::Null, |all, pair| all.join(&pair.ty).unwrap_or(all));
        Ok(lets.around(Expr::new(Type::List(item.into()), Op::List(pairs))))
    }

    /// `context([{key: "a", value: 1}])`.
    pub(super) fn context_from_pairs(&mut self, ast: &Ast) -> Checked {
        let mut entries = Entries::new();
        for pair in written_items(ast) {
            let key = match &pair.syntax {
                Syntax::Context(written) => written.iter().find(|(name, _)| name.text == "key"),
                _ => None,
            };
            let Some((_, key_ast)) = key else {
                let message = "the keys of a context are part of its type, so its entries must be written out";
                let help = "write `context([{key: \"a\", value: 1}])`, or just `{a: 1}`";
                return Err(Problem::new(Code::Unsupported, &pair.at, message, help));
            };
            let key = self.known_text(key_ast, "a key")?;
            let value = self.field_of(pair, &Name { text: "value".to_owned(), at: pair.at.clone() })?;
            if entries.insert(key.clone(), value).is_some() {
                let message = format!("the key `{key}` appears twice");
                return Err(Problem::new(Code::Duplicate, &key_ast.at, message, "remove or rename one of them"));
            }
        }
        Ok(Expr::context_of(entries))
    }

    pub(super) fn context_put(&mut self, context_ast: &Ast, keys_ast: &Ast, value: &Ast) -> Checked {
        let (context, mut lets) = (self.definite(context_ast)?, self.lets());
        let mut entries = self.entries(context, context_ast, &mut lets)?;
        let Some((last, path)) = written_items(keys_ast).split_last() else {
            return Err(Problem::new(Code::InvalidValue, &keys_ast.at, "there is no key", "give at least one"));
        };
        let mut around = Vec::new();
        for ast in path {
            let key = self.known_text(ast, "a key")?;
            let Some(inner) = entries.get(&key).cloned() else {
                let name = Name { text: key.to_string(), at: ast.at.clone() };
                return Err(no_field(&Expr::context_of(entries).ty, &name));
            };
            let inner = self.entries(self.made_definite(inner, ast)?, ast, &mut lets)?;
            around.push((key, std::mem::replace(&mut entries, inner)));
        }
        entries.insert(self.known_text(last, "a key")?, self.check(value)?);
        let whole = around.into_iter().rfold(Expr::context_of(entries), |inner, (key, mut outer)| {
            outer.insert(key, inner);
            Expr::context_of(outer)
        });
        Ok(lets.around(whole))
    }

    /// A later entry replaces an earlier one.
    pub(super) fn context_merge(&mut self, arguments: &[Ast]) -> Checked {
        let (mut merged, mut lets) = (Entries::new(), self.lets());
        for ast in if let [only] = arguments { written_items(only) } else { arguments } {
            if lets.next() >= crate::limits::DEPTH {
                let message = format!("more than {} contexts are in scope here", crate::limits::DEPTH);
                return Err(Problem::new(Code::Limit, &ast.at, message, "merge some of them under `let`"));
            }
            let context = self.definite(ast)?;
            for (key, value) in self.entries(context, ast, &mut lets)? {
                if merged.contains_key(&key) && may_be_absent(&value, ast) {
                    return Err(absent_or_null(&key, ast));
                }
                merged.insert(key, value);
            }
        }
        Ok(lets.around(Expr::context_of(merged)))
    }
}

/// A binary search of entries that are in order. It gives null for any other key.
fn looked_up(entries: &[(Arc<str>, Expr)], key: &Expr) -> Expr {
    let null = Expr::literal(Value::Null);
    let key_is =
        |comparison, own: &Arc<str>| key.clone().compared(comparison, Expr::literal(Value::String(own.clone())));
    match entries {
        [] => null,
        [(_, value)] if value.ty == Type::Null => null,
        [(own, value)] => key_is(Comparison::Equal, own).choosing(value.clone(), null),
        _ => {
            let (before, after) = entries.split_at(entries.len() / 2);
            let [earlier, later] = [before, after].map(|half| looked_up(half, key));
            if earlier.ty == Type::Null && later.ty == Type::Null {
                return null;
            }
            key_is(Comparison::Less, &after[0].0).choosing(earlier, later)
        }
    }
}
