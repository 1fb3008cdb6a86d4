//! Going through a list of facts where it is, rather than through a copy.
//!
//! In the body of such a loop, the item is one more root for paths.

use proc_macro2::TokenStream;
use quote::ToTokens;
use spine_core::feel::expr::{Expr, Op};
use spine_core::feel::path::Path;
use spine_core::shape::{Field, Form, Object};

use super::expression::local;

/// With the local's number after it. No file can spell this name.
const ITEM: &str = "\0item";

/// The reference that a path starts from, if that is an item.
pub fn root(path: &Path) -> Option<TokenStream> {
    Some(local(path.steps[0].name.strip_prefix(ITEM)?.parse().ok()?).into_token_stream())
}

/// The body with paths in place of the local, if the list is a fact as it stands.
pub fn in_place(list: &Expr, number: usize, body: &Expr) -> Option<Expr> {
    let leaf = list.as_path()?.leaf();
    let (Form::List(list), false) = (leaf.shape.inner(), leaf.in_list) else { return None };
    let scope = Object::new("item", vec![Field::new(format!("{ITEM}{number}"), list.item.clone())]);
    Some(with_paths(body, number, &scope))
}

fn with_paths(expr: &Expr, number: usize, scope: &Object) -> Expr {
    expr.replaced(&mut |part| {
        let outside = |value: &Expr| Box::new(with_paths(value, number, scope));
        let op = match &part.op {
            // These bind the number again, for their bodies.
            Op::Let(own, value, body) if *own == number => Op::Let(number, outside(value), body.clone()),
            Op::Each(each, own, list, body) if *own == number => Op::Each(*each, number, outside(list), body.clone()),
            _ => {
                let path = Expr::at(scope, names(part, number, &scope.fields[0].name)?)?;
                let is_alike = (&path.ty, path.nullable) == (&part.ty, part.nullable);
                (is_alike || part.op == Op::Local(number)).then_some(path.op)?
            }
        };
        Some(Expr { ty: part.ty.clone(), nullable: part.nullable, op })
    })
}

fn names<'a>(expr: &'a Expr, number: usize, root: &'a str) -> Option<Vec<&'a str>> {
    match &expr.op {
        Op::Local(own) if *own == number => Some(vec![root]),
        Op::Field(of, name) => Some([names(of, number, root)?, vec![name]].concat()),
        _ => None,
    }
}
