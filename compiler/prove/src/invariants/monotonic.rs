//! Two cases that differ in one input. What the input does not reach is the same terms in both.

use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::feel::eval::Scope;
use spine_core::feel::expr::{Expr, Op};
use spine_core::index::cover::Steps;
use spine_core::invariant::Monotonic;
use spine_core::json;
use spine_core::value::{self, Value};

use super::{Proof, Tried, rise};
use crate::example::{Draft, Example};
use crate::lower::Lowering;
use crate::search::{Goal, Question, Search};
use crate::world::in_scope;

impl Proof<'_> {
    pub(super) fn monotonic(
        &self,
        claim: &Monotonic,
        search: &mut Search<'_>,
        steps: &mut Steps,
    ) -> Result<(), Diagnostic> {
        let input = in_scope(self.policy, &claim.input);
        if input.paths().iter().any(|path| path.steps[0].slots[0] >= Some(self.world.inputs.len())) {
            let message = format!("`{}` comes from a table, so it cannot be raised on its own", claim.input.name);
            let help = "name a fact or an edge's field, or state this in the table that reads it";
            return Err(Diagnostic::new(Code::Unsupported, claim.input.span, message, help));
        }
        let held = if claim.items.is_some() || input.as_path().is_some() {
            Vec::new()
        } else {
            self.held_still(claim, &input)
        };
        let pairs = |lowering: &mut Lowering<'_>| rise::pairs(lowering, claim, &input, &held);
        let goal = |lowering: &mut Lowering<'_>| {
            let Goal { condition, cases } = pairs(lowering);
            let (mut all, mut ranks) = (vec![condition], Vec::new());
            for &case in &cases {
                let output = lowering.term(case, &claim.output);
                let (has_rank, rank) = lowering.rank(&claim.output, &output);
                let starts = !lowering.start_failure(case).any(&mut lowering.terms);
                all.extend([starts, self.is_given(lowering, case), has_rank]);
                ranks.push(rank);
            }
            let (low, high) = if claim.never_falls { (ranks[1], ranks[0]) } else { (ranks[0], ranks[1]) };
            all.push(lowering.terms.less(low, high));
            Goal { condition: lowering.terms.all(all), cases }
        };
        let confirm =
            |drafts: &[Draft]| self.broken_by_pair(claim, &held, [self.given(&drafts[0])?, self.given(&drafts[1])?]);
        self.settle(search, &Question { goal: &goal, confirm: &confirm }, steps)?;
        if !held.is_empty() && search.rules_out(&pairs, &mut search.effort.share(8)) {
            let label = format!("`{}` cannot rise while the other columns stay as they are", claim.input.name);
            return Err(self.cannot_be_proved(label, "name the fact that it is computed from"));
        }
        Ok(())
    }

    /// Of the table whose column is the input: the others that rules test and that read only inputs, over the policy's scope.
    fn held_still(&self, claim: &Monotonic, input: &Expr) -> Vec<Expr> {
        let owner = match self.policy.lone_table() {
            Some(_) => Some(0),
            None => claim.input.name.split_once('.').and_then(|(node, _)| self.policy.position(node)),
        };
        let Some(decision) = owner.and_then(|place| self.policy.nodes[place].decision()) else { return Vec::new() };
        let is_input = |name: &str| {
            decision.source(name).is_some_and(|source| self.policy.slot_of(source) < self.world.inputs.len())
        };
        let (scope, mut held) = (self.policy.scope(), Vec::new());
        for column in decision.table.columns.iter().filter(|column| column.is_in_grid() || column.is_hidden) {
            let own = &column.formula.expr;
            if column.ty.is_scalar() && own.paths().iter().all(|path| is_input(&path.steps[0].name)) {
                held.push(own.rebased(&scope, &|name| Some(self.policy.name_of(decision.source(name)?))));
            }
        }
        // A node that may be skipped has its columns behind a test of that.
        held.retain(|column| {
            !column.contains(input)
                && !input
                    .children()
                    .iter()
                    .any(|part| matches!(input.op, Op::If(..)) && input.nullable && part.op == column.op)
        });
        held
    }

    /// The finding, if these two cases break the claim.
    fn broken_by_pair(&self, claim: &Monotonic, held: &[Expr], [first, second]: [Tried<'_>; 2]) -> Option<Diagnostic> {
        let both = |expr: &Expr| [&first, &second].map(|(_, run)| Scope::of_facts(run.values()).value(expr));
        held.iter().map(both).all(|[before, after]| before == after).then_some(())?;
        let cause = match claim.items.as_ref().map(both) {
            Some([Some(Value::List(before)), Some(Value::List(after))]) => {
                let mut changed = (1..).zip(before.iter().zip(after.iter())).filter(|(_, (from, to))| from != to);
                let (place, (from, to)) =
                    changed.next().filter(|_| before.len() == after.len() && changed.next().is_none())?;
                (from.ordinal()? < to.ordinal()?)
                    .then(|| format!("item {place} of `{}` rises from {from} to {to}", claim.input.name))?
            }
            _ => {
                let (from, to) = (first.1.value(&claim.input)?, second.1.value(&claim.input)?);
                let start = value::describe([(claim.input.name.as_str(), &from)]);
                (claim.input.rank(&from)? < claim.input.rank(&to)?).then(|| format!("{start} rises to {to}"))?
            }
        };
        let (was, is) = (first.1.value(&claim.output)?, second.1.value(&claim.output)?);
        claim.is_broken_by(&was, &is).then_some(())?;
        let verb = if claim.never_falls { "falls" } else { "rises" };
        let label = format!("`{}` {verb} from {was} to {is} as {cause}", claim.output.name);
        let mut finding = self.broken(claim.output.span, label, &first);
        finding.more.push(("then", as_json(&second.0)));
        Some(finding.note(format!("then {}", self.path(&second.1))))
    }
}

fn as_json(example: &Example) -> String {
    let members = std::iter::once(("facts", example.facts.clone())).chain(example.more());
    json::written(|out| json::write_object(members, out, |json, out| out.push_str(&json)))
}
