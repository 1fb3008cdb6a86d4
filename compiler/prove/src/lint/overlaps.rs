//! Inputs that two rules of a UNIQUE table both match, or on which two of an ANY table disagree.

use std::cmp::Reverse;

use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::error::ErrorKind;
use spine_core::index::cover::{OutOfSteps, Region};
use spine_core::table::HitPolicy;
use spine_core::text;

use super::{Lint, MOST_FINDINGS, Shown, unproven};
use crate::example::Scanned;
use crate::lower::{Cause, Lowering, Use};
use crate::search::{Answer, Doubt};
use crate::term::Lit;

/// Past this many pairs, more would not change what is reported.
const MOST_PAIRS: usize = 100_000;

impl Lint<'_, '_> {
    pub(super) fn overlaps(&mut self, found: &mut Vec<Diagnostic>) -> Result<(), Doubt> {
        if self.grid.is_disjoint() {
            return Ok(());
        }
        let pairs = self.grid.overlapping_pairs(MOST_PAIRS).map_err(|OutOfSteps| Doubt::OUT_OF_STEPS)?;
        let is_exact = self.is_plain() && self.table.results().flatten().all(|then| then.formula().is_none());
        let clashes =
            |lowering: &mut Lowering<'_>, one: &Use| one.failure.by(&mut lowering.terms, |cause| cause == Cause::Clash);
        if !is_exact && matches!(self.find(&clashes, &is_clash), Answer::Never) {
            return Ok(());
        }
        let mut partners = vec![Vec::new(); self.table.rules.len()];
        for [first, second] in &pairs {
            partners[*second].push(*first);
            partners[*first].push(*second);
        }
        // The rule in most pairs is likely the one at fault, so it is reported once for them all.
        while let Some(rule) = (0..partners.len())
            .filter(|&rule| !partners[rule].is_empty())
            .max_by_key(|&rule| (partners[rule].len(), Reverse(rule)))
        {
            if let Some(last) = found.get_mut(MOST_FINDINGS - 1) {
                last.notes.push(format!("there are more overlaps than these {MOST_FINDINGS}"));
                return Ok(());
            }
            let others = std::mem::take(&mut partners[rule]);
            for &other in &others {
                partners[other].retain(|&partner| partner != rule);
            }
            found.extend(self.overlaps_of(rule, &others, is_exact)?);
        }
        if pairs.len() >= MOST_PAIRS && found.is_empty() { Err(Doubt::OUT_OF_STEPS) } else { Ok(()) }
    }

    /// One finding for all the partners of a rule. If the grid `is_exact`, one example speaks for them all.
    fn overlaps_of(&mut self, rule: usize, others: &[usize], is_exact: bool) -> Result<Option<Diagnostic>, Doubt> {
        let (mut first, mut rest, mut open) = (None, Vec::new(), None);
        for &other in others {
            if first.is_some() && is_exact {
                rest.push(other + 1);
                continue;
            }
            let pair = [rule.min(other), rule.max(other)];
            let common = self.grid.common(pair, &mut self.grid.steps()).map_err(|OutOfSteps| Doubt::OUT_OF_STEPS)?;
            let Some(region) = common else { continue };
            match self.clash(pair, &region, first.is_none()) {
                Ok(None) => {}
                Ok(Some(_)) if first.is_some() => rest.push(other + 1),
                Ok(Some(shown)) => first = Some(self.with_example(self.overlap(rule, other, &region), shown)),
                Err(doubt) if self.steps.0 == 0 && first.is_none() => return Err(doubt),
                Err(doubt) => {
                    let known = self.overlap(rule, other, &region);
                    let finding = unproven(known.span, format!("it is not known whether {}", known.message), &doubt);
                    open = open.or(Some(finding.label(&known.label)));
                }
            }
        }
        let also = format!("rule {} also overlaps rule {}", rule + 1, text::list(&rest));
        Ok(first.map(|finding| if rest.is_empty() { finding } else { finding.note(also) }).or(open))
    }

    fn clash(&mut self, pair: [usize; 2], region: &Region, is_shown: bool) -> Result<Option<Shown>, Doubt> {
        let (table, is_any) = (self.table, self.table.hit_policy == HitPolicy::Any);
        let shows = |scanned: &Scanned| {
            is_clash(scanned) && pair.iter().all(|rule| scanned.matching.iter().flatten().any(|own| own == rule))
        };
        if let Some(shown) = self.at_the_corner(region, &shows) {
            return Ok(Some(shown));
        }
        let holds = |lowering: &mut Lowering<'_>, one: &Use| {
            let [Some(first), Some(second)] = pair.map(|rule| one.decided.row(rule)) else { return Lit::FALSE };
            let agrees = if is_any && !table.outputs.is_empty() {
                lowering.agree(&first.outputs, &second.outputs)
            } else {
                Lit::FALSE
            };
            let clashes = one.failure.by(&mut lowering.terms, |cause| cause == Cause::Clash);
            lowering.terms.all([clashes, first.matches, second.matches, !agrees])
        };
        match self.find(&holds, &shows) {
            Answer::Never => Ok(None),
            Answer::Found(drafts, shown) => {
                Ok(Some(if is_shown { self.polished(drafts, shown, &shows) } else { shown }))
            }
            Answer::Open(doubt) => Err(doubt),
        }
    }

    fn overlap(&self, rule: usize, other: usize, region: &Region) -> Diagnostic {
        let pair = [rule.min(other) as u32 + 1, rule.max(other) as u32 + 1];
        let outputs = if self.table.hit_policy == HitPolicy::Any { ", and give different outputs" } else { "" };
        let message =
            format!("rules {} and {} of `{}` match the same inputs{outputs}", pair[0], pair[1], self.table.id);
        let help = "narrow one of the rules, or use `hit_policy: FIRST` if the earlier one should win";
        let mut finding = Diagnostic::new(Code::Overlap, self.table.rules[rule].span, message, help)
            .label(format!("both match {}", self.describe(region)))
            .related(self.table.rules[other].span, format!("rule {}", other + 1));
        finding.rules = pair.to_vec();
        finding
    }
}

fn is_clash(scanned: &Scanned) -> bool {
    scanned.outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::MultipleMatch)
}
