//! Facts that are refused by a node that an invariant does not rest on. They are no case for it either.

use spine_core::domain::Set;
use spine_core::feel::eval::Scope;
use spine_core::feel::expr::Expr;
use spine_core::policy::Policy;

use crate::example::Run;
use crate::lower::{CaseId, Lowering, reads_only_facts};
use crate::term::Lit;

/// A column that is just a fact, and has a narrower domain, in a node that always runs.
pub struct Refusal<'a> {
    /// Over the policy's scope.
    fact: Expr,
    domain: &'a Set,
    /// The invariant's nodes that come first. If one of them fails, that is how the case ends.
    earlier: Vec<usize>,
}

/// `nodes` are those that the invariant rests on.
pub fn outside<'a>(policy: &'a Policy, nodes: &[usize]) -> Vec<Refusal<'a>> {
    let scope = policy.scope();
    let mut refusals = Vec::new();
    for (place, _, decision) in policy.decisions() {
        if nodes.contains(&place) || decision.only_if.is_some() || decision.for_each.is_some() {
            continue;
        }
        for column in &decision.table.columns {
            let expr = &column.formula.expr;
            let Some(domain) = &column.formula.check else { continue };
            if expr.as_path().is_some() && reads_only_facts(decision, expr) && !expr.ty.holds_times() {
                let fact = expr.rebased(&scope, &|name| Some(policy.name_of(decision.source(name)?)));
                let earlier = nodes.iter().copied().filter(|&node| node < place).collect();
                refusals.push(Refusal { fact, domain, earlier });
            }
        }
    }
    refusals
}

impl Refusal<'_> {
    pub fn stops(&self, lowering: &mut Lowering<'_>, case: CaseId) -> Lit {
        let (value, _) = lowering.over_inputs(case, &self.fact);
        let mut all = vec![!value.is_null, !lowering.is_in(&value, self.domain)];
        all.extend(self.earlier.iter().map(|&place| lowering.node(case, place).has_verdict));
        lowering.terms.all(all)
    }

    pub fn stopped(&self, run: &Run<'_>) -> bool {
        let value = Scope::of_facts(run.values()).value(&self.fact);
        let is_outside = value.is_some_and(|value| !value.is_null() && !self.domain.contains(&value));
        is_outside && self.earlier.iter().all(|&place| run.outcomes(place).is_some())
    }
}
