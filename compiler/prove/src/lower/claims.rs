//! The terms of invariants, and which cases a question is about at all.

use spine_core::feel::expr::Expr;
use spine_core::invariant::{Condition, Invariant, Term};
use spine_core::table::Table;

use super::expr::Scope;
use super::{CaseId, Cause, Failure, Form, Lowering, Symbol, Use};
use crate::term::{Lit, Num};
use crate::world::{at_or_below, in_scope, invariants, nodes_of};

/// The value of a term.
pub struct Valued {
    pub has_value: Lit,
    pub value: Symbol,
}

impl Lowering<'_> {
    /// That the case starts, and that none of these nodes, nor any below them, ends in a way that is set aside.
    pub fn is_in_question(&mut self, case: CaseId, nodes: &[usize], sets_aside: fn(Cause) -> bool) -> Lit {
        let mut all = vec![!self.start_failure(case).by(&mut self.terms, sets_aside)];
        for place in at_or_below(self.policy(case), nodes) {
            let node = self.node(case, place);
            let is_aside = node.failure.by(&mut self.terms, sets_aside);
            all.push(self.terms.implies(node.is_reached, !is_aside));
        }
        self.terms.all(all)
    }

    /// That every node has a verdict.
    pub fn completes(&mut self, case: CaseId) -> Lit {
        let mut all = vec![!self.start_failure(case).any(&mut self.terms)];
        all.extend(self.policy(case).decisions().map(|(place, ..)| self.node(case, place).has_verdict));
        self.terms.all(all)
    }

    /// That none of the policy's own invariants would stop a run.
    pub fn keeps_invariants(&mut self, case: CaseId) -> Lit {
        let mut all = Vec::new();
        for invariant in invariants(self.policy(case)).iter().filter(|invariant| !invariant.expected().is_empty()) {
            let (is_given, is_as_expected) =
                (self.meets(case, &invariant.given), self.meets(case, invariant.expected()));
            all.push(self.terms.implies(is_given, is_as_expected));
        }
        self.terms.all(all)
    }

    /// A term of the policy's own invariants.
    pub fn term(&mut self, case: CaseId, term: &Term) -> Valued {
        let policy = self.policy(case);
        let verdicts: Vec<Lit> =
            nodes_of(policy, term).into_iter().map(|place| self.node(case, place).has_verdict).collect();
        let has_verdicts = self.terms.all(verdicts);
        let valued = self.valued(term, &in_scope(policy, term), &self.scope(case));
        Valued { has_value: self.terms.and(has_verdicts, valued.has_value), ..valued }
    }

    /// Any expression over the policy's `scope` that reads no node.
    pub fn over_inputs(&mut self, case: CaseId, expr: &Expr) -> (Symbol, Failure) {
        let scope = self.scope(case);
        self.apart(|lowering| lowering.expr(expr, &mut Scope::new(&scope, &[])))
    }

    fn valued(&mut self, term: &Term, expr: &Expr, scope: &[Symbol]) -> Valued {
        self.enter("", &term.name, term.span);
        let (value, failure) = self.apart(|lowering| lowering.expr(expr, &mut Scope::new(scope, &[])));
        if term.computed.is_none() {
            return Valued { has_value: !failure.by(&mut self.terms, |cause| !cause.is_set_aside()), value };
        }
        let fails = failure.by(&mut self.terms, |cause| cause != Cause::Calendar);
        Valued { has_value: Lit::TRUE, value: Symbol { is_null: self.terms.or(value.is_null, fails), ..value } }
    }

    /// Whether each has a value that its cell accepts.
    pub fn meets(&mut self, case: CaseId, conditions: &[Condition]) -> Lit {
        self.all_accept(conditions, |lowering, term| lowering.term(case, term))
    }

    fn all_accept(&mut self, conditions: &[Condition], mut value: impl FnMut(&mut Self, &Term) -> Valued) -> Lit {
        let mut all = Vec::new();
        for Condition { term, cell } in conditions {
            let valued = value(self, term);
            all.extend([valued.has_value, self.accepts(cell, &valued.value)]);
        }
        self.terms.all(all)
    }

    /// Whether one use of a table breaks one of the table's own invariants.
    pub fn breaks(&mut self, table: &Table, one: &Use, invariant: &Invariant) -> Lit {
        let outputs = table.verdict.iter().map(|output| output.name.as_str()).zip(one.decided.outputs.clone());
        let scope = [&one.decided.facts[..], &[Symbol::object(outputs)]].concat();
        let mut value =
            |lowering: &mut Self, term: &Term| lowering.valued(term, &table.without_columns(&term.expr), &scope);
        let is_given = self.all_accept(&invariant.given, &mut value);
        let is_as_expected = self.all_accept(invariant.expected(), &mut value);
        self.terms.and(is_given, !is_as_expected)
    }

    /// A value's place in the order of its term, and whether it has one.
    pub fn rank(&mut self, term: &Term, valued: &Valued) -> (Lit, Num) {
        let has_rank = self.terms.and(valued.has_value, !valued.value.is_null);
        let Some(words) = &term.words else { return (has_rank, self.number(&valued.value)) };
        let present = Symbol::of(valued.value.form.clone());
        let mut arms = Vec::new();
        for (rank, word) in (0..).zip(words).filter(|_| present.form != Form::Null) {
            arms.push((self.is_literal(&present, word), self.terms.integer(rank)));
        }
        let is_listed = self.terms.any(arms.iter().map(|arm| arm.0));
        arms.push((!is_listed, Num::ZERO));
        (self.terms.and(has_rank, is_listed), self.terms.choice(arms))
    }
}
