//! Comparing two totals by the rules that only one of them has.
//!
//! Where nothing rounds, the totals are equal if those rules add up to the same. Where a sum may
//! round, it also matters when each term is added, among those that both versions have.

use spine_core::feel::expr::Expr;
use spine_core::index::cover::Region;
use spine_core::table::{Aggregation, HitPolicy};

use super::align::Alignment;
use crate::network::{Choice, intersection, intersects, may_round};

enum Term {
    /// A rule of both versions, by its place in the old one. It may or may not match.
    Kept(usize),
    Own(Expr),
}

impl Term {
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Kept(ours), Self::Kept(theirs)) => ours == theirs,
            (Self::Own(ours), Self::Own(theirs)) => ours.is_same(theirs),
            _ => false,
        }
    }
}

impl Alignment<'_> {
    /// Whether both are totals from which the search can leave out the rules that are kept.
    pub fn are_totals(&self) -> bool {
        let [old, new] = self.stages.map(|stage| stage.part.table);
        matches!(old.hit_policy, HitPolicy::Aggregate(Aggregation::Sum | Aggregation::Count))
            && old.hit_policy == new.hit_policy
            && old.default.is_none()
            && new.default.is_none()
    }

    /// Whether the rules that are left out may make the totals round differently.
    pub fn kept_rules_matter(&self) -> bool {
        self.are_totals() && self.stages.iter().any(|stage| may_round(stage.part.table))
    }

    /// Given that the chosen rules add up to the same, whether they still do among those that are kept.
    pub fn adds_alike(&self, choices: [&Choice<'_>; 2], read: &dyn Fn(&Expr) -> Expr) -> bool {
        let mut region = intersection(&choices[0].case.area, &choices[1].case.area);
        for (stage, choice) in self.stages.iter().zip(choices) {
            for &rule in &choice.rules {
                region = intersection(&region, &stage.areas[rule]);
            }
        }
        let [mut old, new] = [0, 1].map(|side| self.terms(side, &choices[side].rules, &region, read));
        let is_same = |old: &[Term]| old.len() == new.len() && old.iter().zip(&new).all(|(a, b)| a.is_same(b));
        if is_same(&old) || old.iter().all(|term| matches!(term, Term::Own(_))) {
            return true;
        }
        // The first two are added to each other, which gives the same either way round.
        if old.len() >= 2 {
            old.swap(0, 1);
        }
        is_same(&old)
    }

    /// What a version may add in the region, in order.
    fn terms(&self, side: usize, matched: &[usize], region: &Region, read: &dyn Fn(&Expr) -> Expr) -> Vec<Term> {
        let stage = self.stages[side];
        let mut terms = Vec::new();
        for (rule, twin) in self.twins[side].iter().enumerate() {
            match *twin {
                Some(twin) if intersects(&stage.areas[rule], region) => terms.push(Term::Kept([rule, twin][side])),
                None if matched.contains(&rule) => terms.push(Term::Own(read(&stage.rows[rule].outputs[0]))),
                _ => {}
            }
        }
        terms.retain(|term| !matches!(term, Term::Own(expr) if expr.as_literal() == Some(&0.into())));
        terms
    }
}
