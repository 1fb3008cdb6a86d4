//! Trying sets of facts, the smallest first, and drawing each answer nearer.

use spine_core::feel::cell::Cell;
use spine_core::index::cover::Steps;
use spine_core::policy::{Counted, Policy};
use spine_core::text;
use spine_core::value::Value;

use super::pinned::pinned;
use super::varied::Varied;
use super::{Alternative, Alternatives, Changed, WhatIf};
use crate::example::{Draft, Run};
use crate::lower::{Lowering, Symbol};
use crate::search::{Answer, Goal, Question, Search};
use crate::term::Rational;

/// Sets of up to this many facts are each tried. Past that, only all of them together are.
const MOST_TOGETHER: usize = 3;
const MOST_ALTERNATIVES: usize = 20;

/// What becomes of the edge nodes that the case skips.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Agents {
    StaySkipped,
    MayBeAsked,
}

pub struct Finder<'a> {
    asked: &'a WhatIf<'a>,
    search: Search<'a>,
    start: Draft,
    varied: Vec<Varied<'a>>,
    /// The edge nodes that the case skips, and so has no answer from.
    unasked: Vec<usize>,
    steps: Steps,
    doubt: Option<String>,
}

impl<'a> Finder<'a> {
    pub fn new(asked: &'a WhatIf<'a>, search: Search<'a>, start: Draft, varied: Vec<Varied<'a>>) -> Self {
        let unasked = skipped_edges(asked.policy, &start);
        Self { asked, steps: search.effort.share(1), search, start, varied, unasked, doubt: None }
    }

    pub fn alternatives(mut self) -> Alternatives {
        let all: Vec<usize> = (0..self.varied.len()).collect();
        let mut found: Vec<(Vec<usize>, Draft)> = Vec::new();
        if self.gives_what_is_wanted(&self.start) {
            found.push((Vec::new(), self.start.clone()));
        } else if let Some(any) = self.any(&all) {
            for free in (1..=MOST_TOGETHER).flat_map(|count| subsets(all.len(), count)) {
                let is_needless = found.iter().any(|(fewer, _)| fewer.iter().all(|fact| free.contains(fact)));
                if !is_needless && found.len() < MOST_ALTERNATIVES && self.steps.0 > 0 {
                    let first = self.within(&self.start.clone(), &free, None);
                    found.extend(
                        first.map(|first| self.nearest(first, &free)).map(|draft| (self.changed(&draft), draft)),
                    );
                }
            }
            if found.is_empty() {
                let draft = self.nearest(any, &all);
                found.push((self.changed(&draft), draft));
            }
        }
        found.sort_by_cached_key(|(changed, draft)| (changed.len(), self.distance(draft)));
        found.dedup();
        Alternatives {
            found: found.iter().map(|(changed, draft)| self.alternative(changed, draft)).collect(),
            doubt: self.doubt,
        }
    }

    /// Any answer, with every fact free. If there is none and no doubt, that is proved.
    fn any(&mut self, all: &[usize]) -> Option<Draft> {
        let start = self.start.clone();
        if let Some(found) = self.within(&start, all, None) {
            return Some(found);
        }
        let finer = self.varied.iter_mut().map(Varied::drop_its_step).filter(|&is_finer| is_finer).count();
        if finer > 0 {
            self.doubt = None;
            if let Some(found) = self.within(&start, all, None) {
                self.varied.iter_mut().for_each(|varied| varied.step_through(&[&start, &found]));
                return Some(found);
            }
        }
        if self.doubt.is_none() && !self.unasked.is_empty() {
            let goal = |lowering: &mut Lowering<'_>| self.goal(lowering, &start, all, None, Agents::MayBeAsked);
            let mut search = Search::new(self.search.world, self.search.effort);
            if !search.rules_out(&goal, &mut search.effort.share(8)) {
                let ids = self.unasked.iter().map(|&place| format!("`{}`", self.asked.policy.nodes[place].id));
                self.doubt =
                    Some(format!("other facts may need an answer from {}, which this case skips", text::list(ids)));
            }
        }
        None
    }

    fn alternative(&self, changed: &[usize], draft: &Draft) -> Alternative {
        let change = |&fact: &usize| {
            let leaf = &self.varied[fact].leaf;
            let [from, to] = [&self.start, draft].map(|draft| draft.get(&leaf.address).cloned().into());
            Changed { path: leaf.name.clone(), from, to }
        };
        Alternative { changes: changed.iter().map(change).collect(), example: self.search.world.example(draft) }
    }

    fn changed(&self, draft: &Draft) -> Vec<usize> {
        let is_changed = |varied: &Varied<'_>| draft.get(&varied.leaf.address) != self.start.get(&varied.leaf.address);
        (0..self.varied.len()).filter(|&fact| is_changed(&self.varied[fact])).collect()
    }

    /// The changes, each relative to its fact. One that is not between two numbers or dates counts for 1.
    fn distance(&self, draft: &Draft) -> Rational {
        self.changed(draft).into_iter().fold(Rational::ZERO, |sum, fact| {
            let Varied { leaf, weight, .. } = &self.varied[fact];
            let [from, to] =
                [&self.start, draft].map(|draft| draft.get(&leaf.address).and_then(Value::ordinal).map(Rational::from));
            &sum + &from.zip(to).map_or(Rational::ONE, |(from, to)| &(&to - &from).abs() * weight)
        })
    }

    /// Halves the distance for as long as that can be done, over all the free facts and then over each alone.
    fn nearest(&mut self, mut best: Draft, free: &[usize]) -> Draft {
        let alone = free.chunks(1).filter(|_| free.len() > 1);
        for free in std::iter::once(free).chain(alone) {
            let grains = free
                .iter()
                .map(|&fact| self.varied[fact].step().map_or(Rational::ONE, |step| &step * &self.varied[fact].weight));
            let grain = grains.min().unwrap_or(Rational::ONE);
            let mut too_near = Rational::ZERO;
            loop {
                let distance = self.distance(&best);
                let grain = if free.len() > 1 { grain.clone().max(&distance / &1000.into()) } else { grain.clone() };
                if &distance - &too_near <= grain {
                    break;
                }
                let half = (&(&distance - &too_near) * &Rational::HALF).up_to(&grain);
                let limit = &distance - &half;
                match self.within(&best, free, Some(&limit)) {
                    Some(nearer) => best = nearer,
                    None => too_near = limit,
                }
            }
        }
        best
    }

    /// A case that gives what is wanted, differs from `base` only in the free facts, and is at most so far from the start.
    fn within(&mut self, base: &Draft, free: &[usize], limit: Option<&Rational>) -> Option<Draft> {
        let mut search = Search::new(self.search.world, self.search.effort);
        let with_changes = |found: &Draft| {
            let mut draft = base.clone();
            for address in free.iter().map(|&fact| &self.varied[fact].leaf.address) {
                *draft.get_mut(address)? = found.get(address)?.clone();
            }
            Some(draft).filter(|draft| {
                self.gives_what_is_wanted(draft) && limit.is_none_or(|limit| self.distance(draft) <= *limit)
            })
        };
        let question = Question {
            goal: &|lowering| self.goal(lowering, base, free, limit, Agents::StaySkipped),
            confirm: &|drafts| with_changes(&drafts[0]),
        };
        let mut share = Steps(self.steps.0.min(self.search.effort.share(8).0));
        let before = share.0;
        let answer = search.ask(&question, &mut share);
        self.steps.0 -= before - share.0;
        match answer {
            Answer::Found(_, draft) => return Some(draft),
            Answer::Open(doubt) => {
                _ = self.doubt.get_or_insert_with(|| format!("{}. To find out, {}", doubt.cause(), doubt.help()))
            }
            Answer::Never => {}
        }
        None
    }

    fn goal(
        &self,
        lowering: &mut Lowering<'_>,
        base: &Draft,
        free: &[usize],
        limit: Option<&Rational>,
        agents: Agents,
    ) -> Goal {
        let values: Vec<(&[usize], Symbol)> = free
            .iter()
            .map(|&fact| &self.varied[fact])
            .map(|one| (&one.leaf.address[..], lowering.input(&one.shape, &one.leaf.spot)))
            .collect();
        let mut others = base.clone();
        let mut distances = Vec::new();
        for (&fact, (address, value)) in free.iter().zip(&values) {
            let from = self.start.get(address).cloned().into();
            distances.push((self.varied[fact].distance(lowering, &from, value), Rational::ONE));
            others.get_mut(address).into_iter().for_each(|value| *value = from.clone());
        }
        let inputs = self.search.world.inputs.iter().zip(&base.values).enumerate();
        let mut inputs: Vec<Symbol> = inputs
            .map(|(place, (field, value))| pinned(lowering, &field.shape, value, &mut vec![place], &values))
            .collect();
        if agents == Agents::MayBeAsked {
            for answer in self.unasked.iter().map(|&place| self.search.world.edge(&self.asked.policy.nodes[place].id)) {
                inputs[answer] = lowering.inputs().swap_remove(answer);
            }
        }
        let case = lowering.case_of(0, inputs, false);
        let mut all = vec![lowering.completes(case), lowering.keeps_invariants(case)];
        if agents == Agents::StaySkipped {
            all.extend(self.unasked.iter().map(|&place| !lowering.is_called(case, place)));
        }
        for (result, cell) in &self.asked.wanted {
            let verdict = lowering.node(case, result.node).value.clone();
            let output = lowering.field(&verdict, self.asked.policy.names_of(*result).1);
            all.push(lowering.accepts(cell, &output));
        }
        let distance = lowering.terms.sum(distances, self.distance(&others));
        all.extend(limit.map(|limit| lowering.terms.below(distance, limit, false)));
        Goal { condition: lowering.terms.all(all), cases: vec![case] }
    }

    fn gives_what_is_wanted(&self, draft: &Draft) -> bool {
        let Ok(run) = Run::new(self.asked.policy, &self.search.world.example(draft)) else { return false };
        let is_given = |(result, cell): &(Counted, Cell)| {
            let output =
                run.outcomes(result.node).and_then(<[_]>::first).map(|outcome| &outcome.outputs[result.output]);
            cell.accepts(output.unwrap_or(&Value::Null))
        };
        let skipped = skipped_edges(self.asked.policy, draft);
        self.unasked.iter().all(|place| skipped.contains(place))
            && run.is_complete()
            && self.asked.wanted.iter().all(is_given)
            && run.keeps_invariants()
    }
}

fn skipped_edges(policy: &Policy, draft: &Draft) -> Vec<usize> {
    let called = policy.edges_called(&draft.values[..policy.facts.fields.len()]).unwrap_or_default();
    (0..called.len()).filter(|&place| !called[place]).collect()
}

/// Every choice of `count` among so many, each in order.
fn subsets(among: usize, count: usize) -> Vec<Vec<usize>> {
    let longer = |shorter: Vec<usize>| {
        (shorter.last().map_or(0, |last| last + 1)..among).map(move |next| [&shorter[..], &[next]].concat())
    };
    (0..count).fold(vec![Vec::new()], |all, _| all.into_iter().flat_map(longer).collect())
}
