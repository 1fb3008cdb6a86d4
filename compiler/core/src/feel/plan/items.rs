//! Going through a list of facts where it is, rather than through a copy.
//!
//! In the body of such a loop, the item is one more root for paths.

use crate::feel::expr::{Expr, Op};
use crate::shape::{Field, Object};

const ROOT: &str = "item";

/// The body with paths in place of the local, if the list is a fact as it stands.
pub(super) fn in_place(list: &Expr, number: usize, body: &Expr) -> Option<Expr> {
    let item = list.as_path()?.item_shape()?;
    let scope = Object::new(ROOT, vec![Field::new(ROOT, item.clone())]);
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
                let read = Expr::at(scope, names(part, number)?)?;
                let is_alike = read.ty == part.ty && read.nullable == part.nullable;
                if !is_alike && part.op != Op::Local(number) {
                    return None;
                }
                let mut path = read.as_path()?.clone();
                path.item = Some(number);
                Op::Fact(path)
            }
        };
        Some(Expr { ty: part.ty.clone(), nullable: part.nullable, op })
    })
}

fn names(expr: &Expr, number: usize) -> Option<Vec<&str>> {
    match &expr.op {
        Op::Local(own) if *own == number => Some(vec![ROOT]),
        Op::Field(of, name) => Some([names(of, number)?, vec![name]].concat()),
        _ => None,
    }
}
