//! Which values may be null, and which are constants.
//!
//! The compiler has the last word on null. What is found here only chooses between two ways to write
//! a thing, so a mistake costs an error at run time or a longer expression, never another verdict.

use spine_core::Decimal;
use spine_core::feel::functions::Builtin;
use spine_core::table::{Aggregation, HitPolicy};

use super::Planner;
use crate::dmn::feel::{Expr, Op, Var};
use crate::dmn::model::Table;
use crate::dmn::types::{Nulls, Type};
use crate::draft::Literal;

/// How many names are followed to find a constant.
const MOST_STEPS: usize = 8;

impl Nulls {
    fn anywhere(self) -> bool {
        self.own || self.inside
    }

    /// Of an item or a field.
    pub(super) fn of_part(self) -> Self {
        Self { own: self.inside, inside: self.inside }
    }
}

impl Planner<'_> {
    pub(super) fn nulls(&self, expr: &Expr) -> Nulls {
        if let Some(ty) = self.fact_type(expr) {
            return Nulls { own: ty.nullable, inside: ty.parts().any(|part| part.any(&|part| part.nullable)) };
        }
        let either = |parts: &[Expr]| {
            let each = parts.iter().map(|part| self.nulls(part));
            each.fold(Nulls::default(), |all, one| Nulls { own: all.own || one.own, inside: all.inside || one.inside })
        };
        let holding = |parts: &[Expr]| Nulls { own: false, inside: either(parts).anywhere() };
        let args = &expr.args[..];
        match &expr.op {
            Op::Literal(literal) => Nulls { own: *literal == Literal::Null, inside: false },
            Op::Var(Var::Local(local)) => self.locals[*local].nulls,
            Op::Var(Var::Node(node)) => Nulls { own: false, inside: self.nodes_with_nulls.contains(node) },
            Op::Var(_) => Nulls { own: true, inside: true },
            Op::Defined(_, nulls) => *nulls,
            Op::Field(_) => {
                let of = either(args);
                Nulls { own: of.anywhere(), ..of }
            }
            Op::Binary("and" | "or" | "<" | "<=" | ">" | ">=") | Op::In => Nulls { inside: false, ..either(args) },
            Op::If => either(&args[1..]),
            Op::Context(keys) if args.len() > keys.len() => either(&args[keys.len()..]),
            Op::Context(_) | Op::List => holding(args),
            Op::Loop("for", _) => holding(&args[1..]),
            Op::Interval => Nulls { own: false, inside: args[0].args.len() == 1 },
            Op::Filter => Nulls { own: !reads_item(&args[1]), ..either(&args[..1]) },
            Op::Call(..) => match expr.builtin() {
                Some(Builtin::Not | Builtin::String) => either(args),
                Some(Builtin::GetOrElse) => Nulls { own: either(&args[args.len().min(1)..]).own, ..either(args) },
                Some(Builtin::GetValue) => Nulls { own: true, ..either(args) },
                _ => holding(args),
            },
            _ => Nulls::default(),
        }
    }

    /// The type that a schema gives to a fact or a part of one.
    fn fact_type(&self, expr: &Expr) -> Option<Type> {
        match &expr.op {
            Op::Var(Var::Fact(fact)) => Some(self.plan.facts[*fact].ty.clone()),
            Op::Var(Var::Local(local)) => {
                let local = &self.locals[*local];
                let ty = self.fact_type(&local.value)?;
                if local.is_item { ty.item().cloned() } else { Some(ty) }
            }
            Op::Field(name) => {
                let of = self.fact_type(&expr.args[0])?;
                let field = of.field(name);
                Some(Type { nullable: of.nullable || field.nullable, ..field })
            }
            Op::Filter if reads_item(&expr.args[1]) => self.fact_type(&expr.args[0]),
            _ => None,
        }
    }

    pub(super) fn may_give_null(&self, table: &Table) -> bool {
        let may_miss = table.default.is_none() && table.rules.iter().all(|rule| rule.cells.iter().any(Option::is_some));
        let miss_is_null = match table.policy {
            HitPolicy::Aggregate(aggregation) => matches!(aggregation, Aggregation::Min | Aggregation::Max),
            policy => self.hints.keeps_null && !policy.is_collecting(),
        };
        let mut results = (0..table.outputs.len()).flat_map(|output| table.results(output));
        (may_miss && miss_is_null) || results.any(|result| self.nulls(result).anywhere())
    }

    /// What a name stands for. The parameter of a library's function stands for any argument.
    pub(super) fn resolved<'e>(&'e self, mut expr: &'e Expr) -> &'e Expr {
        while let Op::Var(Var::Local(local)) = expr.op
            && !self.locals[local].is_item
            && !self.locals[local].is_parameter
        {
            expr = &self.locals[local].value;
        }
        expr
    }

    /// The value of whole or decimal arithmetic on literals.
    pub(super) fn constant(&self, expr: &Expr) -> Option<Decimal> {
        self.folded(expr, MOST_STEPS)
    }

    fn folded(&self, expr: &Expr, steps: usize) -> Option<Decimal> {
        let expr = self.resolved(expr);
        let operand = |at: usize| self.folded(&expr.args[at], steps.checked_sub(1)?);
        match expr.op {
            Op::Literal(Literal::Number(number)) => Some(number),
            Op::Negate => Some(-operand(0)?),
            Op::Binary("+") => operand(0)?.checked_add(operand(1)?),
            Op::Binary("-") => operand(0)?.checked_sub(operand(1)?),
            Op::Binary("*") => operand(0)?.checked_mul(operand(1)?),
            _ => None,
        }
    }
}

/// Whether a filter is sure to be a condition, and not a position.
fn reads_item(condition: &Expr) -> bool {
    condition.any(&|part| matches!(part.op, Op::Var(Var::Free(_))))
}
