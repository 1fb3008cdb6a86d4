//! Rewriting typed expressions, so that proofs can follow a value from one table into another.

use std::convert::Infallible;

use super::eval::Scope;
use super::expr::{Expr, Op};
use super::path::Path;
use super::survey::survey;
use super::syntax::Name;
use crate::shape::Object;
use crate::value::Value;

impl Expr {
    /// Reads a path of `scope`, if there is one by these names.
    pub fn at<'a>(scope: &Object, names: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let names: Vec<Name> = names.into_iter().map(|text| Name { text: text.to_owned(), at: 0..0 }).collect();
        Path::resolve(scope, &names).ok().map(Self::of_path)
    }

    pub fn of_path(path: Path) -> Self {
        Self { ty: path.ty.clone(), nullable: path.nullable_prefix().is_some(), op: Op::Fact(path) }
    }

    /// A constant that stands where this expression did.
    pub fn fixed_at(&self, value: Value) -> Self {
        Self { ty: self.ty.clone(), nullable: value.is_null(), op: Op::Literal(value) }
    }

    /// Replaces each outermost part for which `replacement` gives something.
    pub fn replaced(&self, replacement: &mut dyn FnMut(&Self) -> Option<Self>) -> Self {
        replacement(self).unwrap_or_else(|| self.with_children(&mut |child| child.replaced(replacement)))
    }

    /// The same expression over `scope`, in which `root` names each of its facts.
    pub fn rebased<'a>(&self, scope: &Object, root: &dyn Fn(&str) -> Option<&'a str>) -> Self {
        self.replaced(&mut |part| {
            let mut names: Vec<&str> = part.as_path()?.names().collect();
            names[0] = root(names[0]).unwrap_or(names[0]);
            Self::at(scope, names)
        })
    }

    /// The same for an expression that is to be evaluated, where what its conditions have shown still holds.
    pub fn renamed<'a>(&self, scope: &Object, root: &dyn Fn(&str) -> Option<&'a str>) -> Self {
        self.replaced(&mut |part| part.as_path().map(|_| Self { nullable: part.nullable, ..part.rebased(scope, root) }))
    }

    pub fn contains(&self, part: &Self) -> bool {
        self.op == part.op || self.children().into_iter().any(|child| child.contains(part))
    }

    /// Computes whatever is constant. It fails wherever this would. It may not read columns.
    pub fn folded(&self) -> Self {
        let expr = self.with_children(&mut Self::folded);
        let truth = |expr: &Self| expr.as_literal().map(|value| *value == Value::Boolean(true));
        match &expr.op {
            Op::Literal(_) | Op::Fact(_) => expr,
            Op::If(condition, then, otherwise) if truth(condition).is_some() => {
                let taken = if truth(condition) == Some(true) { then } else { otherwise };
                Self { ty: expr.ty.clone(), ..(**taken).clone() }
            }
            Op::And(left, right) | Op::Or(left, right) if expr.reads_facts() => {
                let decisive = Value::Boolean(matches!(expr.op, Op::Or(..)));
                let is_decided = left.as_literal() == Some(&decisive)
                    || right.as_literal() == Some(&decisive) && !survey(left, &[]).may_go_wrong();
                if is_decided { expr.fixed_at(decisive) } else { expr }
            }
            _ if expr.reads_facts() => expr,
            _ => match Scope::of_facts(&[]).eval(&expr).map(std::borrow::Cow::into_owned) {
                Ok(value) => expr.fixed_at(value),
                Err(_) => expr,
            },
        }
    }

    pub(crate) fn with_children(&self, map: &mut dyn FnMut(&Self) -> Self) -> Self {
        let mut boxed = |child: &Self| Box::new(map(child));
        let op = match &self.op {
            Op::Literal(_) | Op::Fact(_) | Op::Column(_) | Op::Local(_) => self.op.clone(),
            Op::Let(number, value, body) => Op::Let(*number, boxed(value), boxed(body)),
            Op::Required(value) => Op::Required(boxed(value)),
            Op::List(items) => Op::List(items.iter().map(map).collect()),
            Op::Context(entries) => {
                Op::Context(entries.iter().map(|(name, value)| (name.clone(), map(value))).collect())
            }
            Op::Field(of, name) => Op::Field(boxed(of), name.clone()),
            Op::Each(each, number, list, body) => Op::Each(*each, *number, boxed(list), boxed(body)),
            Op::ListCall(function, arguments) => Op::ListCall(function, arguments.iter().map(map).collect()),
            Op::Call(function, arguments) => Op::Call(function, arguments.iter().map(map).collect()),
            Op::And(left, right) => Op::And(boxed(left), boxed(right)),
            Op::Or(left, right) => Op::Or(boxed(left), boxed(right)),
            Op::If(condition, then, otherwise) => Op::If(boxed(condition), boxed(then), boxed(otherwise)),
            Op::IsNull(value) => Op::IsNull(boxed(value)),
            Op::Passes(value, tests) => {
                let value = boxed(value);
                let Ok(tests) = tests.iter().map(|test| test.try_map(|_, end| Ok::<_, Infallible>(map(end)))).collect();
                Op::Passes(value, tests)
            }
            Op::Marked(mark, part) => Op::Marked(mark.clone(), boxed(part)),
            Op::Count(list) => Op::Count(boxed(list)),
            Op::Holds(list, value) => Op::Holds(boxed(list), boxed(value)),
        };
        Self { ty: self.ty.clone(), nullable: self.nullable, op }
    }
}
