//! Inputs that two rules of a UNIQUE table both match, or on which two of an ANY table disagree.

use std::cmp::Reverse;

use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::error::ErrorKind;
use spine_core::table::HitPolicy;
use spine_core::text;
use spine_core::value::Value;

use super::network::Ending;
use super::{Analysis, MOST_FINDINGS};
use spine_core::index::cover::{Cover, OutOfSteps, Region, Steps, cover};

/// Past this many pairs, more would not change what is reported.
const MOST_PAIRS: usize = 100_000;

impl Analysis<'_> {
    pub(super) fn overlaps(&self, found: &mut Vec<Diagnostic>) -> Result<(), OutOfSteps> {
        let mut partners = vec![Vec::new(); self.table.rules.len()];
        let ended = self.pair_up(&mut partners);
        // The rule in most pairs is likely the one at fault, so it is reported once for them all.
        while let Some(rule) = (0..partners.len())
            .filter(|&rule| !partners[rule].is_empty())
            .max_by_key(|&rule| (partners[rule].len(), Reverse(rule)))
        {
            if let Some(last) = found.get_mut(MOST_FINDINGS - 1) {
                last.notes.push(format!("there are more overlaps than these {MOST_FINDINGS}"));
                break;
            }
            let others = std::mem::take(&mut partners[rule]);
            for &other in &others {
                partners[other].retain(|&partner| partner != rule);
            }
            found.extend(
                self.common(rule, others[0], &mut self.steps())?.map(|region| self.overlap(rule, &others, &region)),
            );
        }
        ended
    }

    fn pair_up(&self, partners: &mut [Vec<usize>]) -> Result<(), OutOfSteps> {
        let (neighbours, mut steps, mut pairs) = (self.neighbours(), self.steps(), 0);
        for rule in 0..partners.len() {
            for other in neighbours.earlier(rule, &mut steps)? {
                if !self.agree(rule, other)
                    && (self.impossible().is_empty() || self.common(rule, other, &mut steps)?.is_some())
                {
                    partners[rule].push(other);
                    partners[other].push(rule);
                    pairs += 1;
                }
            }
            if pairs > MOST_PAIRS {
                break;
            }
        }
        Ok(())
    }

    /// Whether two rules of an ANY table are certain to give the same outputs.
    fn agree(&self, a: usize, b: usize) -> bool {
        self.table.hit_policy == HitPolicy::Any && self.table.rules[a].then == self.table.rules[b].then
    }

    /// Inputs that can occur and that both rules match.
    fn common(&self, a: usize, b: usize, steps: &mut Steps) -> Result<Option<Region>, OutOfSteps> {
        let both = self.areas[a].iter().zip(&self.areas[b]).map(|(a, b)| a.intersection(b)).collect();
        Ok(match cover(both, &self.areas, self.impossible().collect(), steps)? {
            Cover::Misses(region) => Some(region),
            Cover::By(_) => None,
        })
    }

    /// Facts on which two rules of an ANY table compute different outputs, and the columns that they give.
    fn disagreement(&self, pair: [u32; 2]) -> Option<(String, Vec<(String, Value)>)> {
        let (id, clash) = (&self.table.id, Ending::Clash(pair[0] as usize - 1, pair[1] as usize - 1));
        self.search(|ending| *ending == clash, &|example, run| {
            let is_clash = run.verdict(id)?.as_ref().err()?.kind() == ErrorKind::MultipleMatch;
            is_clash.then(|| (example.facts.clone(), run.columns(id)))
        })
    }

    fn overlap(&self, rule: usize, others: &[usize], region: &Region) -> Diagnostic {
        let pair = [rule.min(others[0]) as u32 + 1, rule.max(others[0]) as u32 + 1];
        let message = format!("rules {} and {} of `{}` match the same inputs", pair[0], pair[1], self.table.id);
        let help = "narrow one of the rules, or use `hit_policy: FIRST` if the earlier one should win";
        let mut diagnostic = Diagnostic::new(Code::Overlap, self.table.rules[rule].span, message, help)
            .label(format!("both match {}", self.describe(region)))
            .related(self.table.rules[others[0]].span, format!("rule {}", others[0] + 1));
        if let [_, rest @ ..] = others
            && !rest.is_empty()
        {
            diagnostic.notes.push(format!(
                "rule {} also overlaps rule {}",
                rule + 1,
                text::list(rest.iter().map(|other| other + 1))
            ));
        }
        diagnostic.rules = pair.to_vec();
        if self.table.hit_policy == HitPolicy::Any {
            diagnostic.message.push_str(", and give different outputs");
            let mut pairs = self.table.rules[rule].then.iter().zip(&self.table.rules[others[0]].then);
            if !pairs.any(|(a, b)| a != b && a.formula().or(b.formula()).is_none()) {
                if let Some((facts, columns)) = self.disagreement(pair) {
                    (diagnostic.facts, diagnostic.example) = (Some(facts), columns);
                    return diagnostic;
                }
                diagnostic.code = Code::Unproven;
                diagnostic.message = format!(
                    "rules {} and {} of `{}` match the same inputs, and may compute different outputs",
                    pair[0], pair[1], self.table.id
                );
            }
        }
        self.with_example(diagnostic, region, |matching| pair.iter().all(|rule| matching.contains(rule)))
    }
}
