//! The nearest facts that would give another verdict.

use std::sync::Arc;

use spine_core::domain::{Ordered, Set};
use spine_core::feel::cell::Cell;
use spine_core::index::cover::Steps;
use spine_core::policy::{Counted, Policy};
use spine_core::shape::{Form, Scalar, Shape};
use spine_core::value::Value;
use spine_core::{Decimal, json, text};

use crate::Effort;
use crate::example::{Draft, Example, Leaf, Run};
use crate::lower::{Lowering, Symbol};
use crate::search::{Answer, Goal, Question, Search};
use crate::term::{Num, Rational};
use crate::world::World;

/// The most facts that may vary.
pub const MOST_VARIED: usize = 40;
/// Sets of up to this many facts are each tried. Past that, only all of them together are.
const MOST_TOGETHER: usize = 3;
const MOST_ALTERNATIVES: usize = 20;

/// A case as it is, and what is wanted of it.
pub struct WhatIf<'a> {
    pub policy: &'a Policy,
    /// The facts, and then the edges' answers.
    pub values: Vec<Value>,
    /// The outputs that a person chose, by the place of the node. They stand wherever that person is still asked.
    pub decided: Vec<(usize, Vec<Value>)>,
    /// Outputs that are single values, each with a cell that it must pass.
    pub wanted: Vec<(Counted, Cell)>,
    /// Paths to facts, such as `order.total` or `members[2].earned`. One that goes through a list means every item.
    pub varied: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Alternatives {
    /// Those that change the fewest facts come first, and then those that change them least.
    pub found: Vec<Alternative>,
    /// Why there may be others, or nearer ones.
    pub doubt: Option<String>,
}

#[derive(Debug)]
pub struct Alternative {
    /// It has none if the case already gives what is wanted.
    pub changes: Vec<Changed>,
    /// The whole case, which has been run.
    pub example: Example,
}

#[derive(Debug)]
pub struct Changed {
    pub path: String,
    pub from: Value,
    pub to: Value,
}

/// A fact that may vary.
struct Varied<'a> {
    leaf: Leaf<'a>,
    /// With the step that a number moves by.
    shape: Shape,
    /// What a change of 1 counts for. It is one over the size of the fact, so that changes are relative.
    weight: Rational,
}

struct Finder<'a> {
    asked: &'a WhatIf<'a>,
    search: Search<'a>,
    start: Draft,
    varied: Vec<Varied<'a>>,
    steps: Steps,
    doubt: Option<String>,
}

impl WhatIf<'_> {
    /// An error says which path is wrong, and what to write.
    pub fn alternatives(&self, effort: Effort<'_>) -> Result<Alternatives, String> {
        let mut world = World::new(&[self.policy]);
        let mut start = Draft { values: self.values.clone(), overrides: Vec::new() };
        for (place, values) in &self.decided {
            let (node, outputs) =
                (&self.policy.nodes[*place], self.policy.nodes[*place].decision().map(|own| &own.table.outputs));
            let write = |(output, value): (&spine_core::table::Output, &Value), out: &mut String| {
                output.shape.write(value, out)
            };
            let named = outputs.into_iter().flatten().zip(values).map(|pair| (&pair.0.name, pair));
            start.overrides.push((node.id.clone(), json::written(|out| json::write_sorted(named, out, write))));
            world.decided.push((node.id.clone(), values.clone()));
        }
        let varied = self.varied_leaves(&world, &start)?.into_iter().map(|leaf| Varied::new(leaf, &start)).collect();
        let search = Search::new(&world, effort);
        Ok(Finder { asked: self, search, start, varied, steps: effort.share(1), doubt: None }.alternatives())
    }

    fn varied_leaves<'w>(&self, world: &'w World<'_>, start: &Draft) -> Result<Vec<Leaf<'w>>, String> {
        let leaves = start.leaves(&world.inputs[..self.policy.facts.fields.len()]);
        let names: Vec<String> = leaves.iter().map(|leaf| without_positions(&leaf.name)).collect();
        let mut varied: Vec<Leaf<'w>> = Vec::new();
        for path in self.varied.iter().map(|path| path.trim()) {
            let meant = leaves.iter().zip(&names).filter(|(leaf, name)| leaf.name == path || *name == path);
            let (singles, others): (Vec<_>, Vec<_>) =
                meant.map(|(leaf, _)| leaf).partition(|leaf| leaf.shape.as_scalar().is_some());
            if singles.is_empty() {
                let known = leaves.iter().zip(&names).filter(|(leaf, _)| leaf.shape.as_scalar().is_some());
                let help = text::suggest(path, known.map(|(_, name)| name.as_str()));
                let what = if others.is_empty() { "is no fact of this case" } else { "is not a single value" };
                return Err(format!("`{}` {what}: {help}", text::clip(path)));
            }
            for leaf in singles {
                if varied.iter().all(|known| known.address != leaf.address) {
                    varied.push(leaf.clone());
                }
            }
        }
        if varied.len() > MOST_VARIED {
            return Err(format!(
                "{} facts would vary, and the most is {MOST_VARIED}: name fewer, or single items",
                varied.len()
            ));
        }
        Ok(varied)
    }
}

fn without_positions(name: &str) -> String {
    let mut parts = name.split('[');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |plain, part| plain + part.split_once(']').map_or(part, |(_, rest)| rest))
}

impl<'a> Varied<'a> {
    fn new(leaf: Leaf<'a>, start: &Draft) -> Self {
        let (mut shape, mut weight) = (leaf.shape.clone(), Rational::ONE);
        let now = start.get(&leaf.address).and_then(Value::ordinal);
        if let Some((scalar, Set::Ordered(set))) = leaf.shape.as_scalar() {
            // With no step, nothing would be nearest to a strict bound.
            let places = now.map_or(0, |now| now.normalize().scale()).max(if set.unit.is_some() { 0 } else { 2 });
            let step = set.step.or(Some(Decimal::new(1, places)));
            shape = Shape {
                form: Form::Scalar(scalar.clone(), Set::Ordered(Ordered { step, ..set.clone() })),
                nullable: shape.may_be_null(),
            };
            let size = match scalar {
                Scalar::Date => 365.into(),
                Scalar::Temporal(unit) if unit.has_clock() => spine_core::temporal::DAY.into(),
                _ => Rational::from(now.unwrap_or_default().abs().ceil()).max(Rational::ONE),
            };
            weight = &Rational::ONE / &size;
        }
        Self { leaf, shape, weight }
    }

    fn step(&self) -> Option<Rational> {
        if let Some((_, Set::Ordered(set))) = self.shape.as_scalar() { set.step.map(Rational::from) } else { None }
    }
}

impl Finder<'_> {
    fn alternatives(mut self) -> Alternatives {
        let all: Vec<usize> = (0..self.varied.len()).collect();
        let mut found: Vec<(Vec<usize>, Draft)> = Vec::new();
        if self.gives_what_is_wanted(&self.start) {
            found.push((Vec::new(), self.start.clone()));
        } else if let Some(any) = self.within(&self.start.clone(), &all, None) {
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
            goal: &|lowering| self.goal(lowering, base, free, limit),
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

    fn goal(&self, lowering: &mut Lowering<'_>, base: &Draft, free: &[usize], limit: Option<&Rational>) -> Goal {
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
        let inputs = inputs
            .map(|(place, (field, value))| pinned(lowering, &field.shape, value, &mut vec![place], &values))
            .collect();
        let case = lowering.case_of(0, inputs, false);
        let mut all = vec![lowering.completes(case), lowering.keeps_invariants(case)];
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
        run.is_complete() && self.asked.wanted.iter().all(is_given) && run.keeps_invariants()
    }
}

impl Varied<'_> {
    fn distance(&self, lowering: &mut Lowering<'_>, from: &Value, to: &Symbol) -> Num {
        let is_same = lowering.is_literal(to, from);
        let Some(from) = from.ordinal() else { return lowering.terms.pick(is_same, Num::ZERO, Num::ONE) };
        let number = lowering.number(to);
        let change = lowering.terms.shifted(number, -&Rational::from(from));
        let size = lowering.terms.size(change);
        let weighed = lowering.terms.scaled(size, &self.weight);
        lowering.terms.pick(to.is_null, Num::ONE, weighed)
    }
}

/// A value as constants, but for the parts that are `free`. `address` is that of the value.
fn pinned(
    lowering: &mut Lowering<'_>,
    shape: &Shape,
    value: &Value,
    address: &mut Vec<usize>,
    free: &[(&[usize], Symbol)],
) -> Symbol {
    if let Some((_, symbol)) = free.iter().find(|(own, _)| own == address) {
        return symbol.clone();
    }
    let mut part = |lowering: &mut Lowering<'_>, place: usize, shape: &Shape, value: &Value| {
        address.push(place);
        let symbol = pinned(lowering, shape, value, address, free);
        address.pop();
        symbol
    };
    let (object, values): (&Arc<spine_core::shape::Object>, &[Value]) = match (shape.inner(), value) {
        (Form::Object(object), Value::Object(values)) => (object, values),
        (Form::Union(union), Value::Variant(variant, values)) => (&union.variants[*variant as usize], values),
        (Form::List(list), Value::List(items)) => {
            let item = |(place, item)| {
                crate::lower::Item::single(crate::term::Lit::TRUE, part(lowering, place, &list.item, item))
            };
            return Symbol::list(items.iter().enumerate().map(item));
        }
        _ => return lowering.literal(value),
    };
    let fields = object.fields.iter().zip(values).enumerate();
    Symbol::object(
        fields.map(|(place, (field, value))| (field.name.as_str(), part(lowering, place, &field.shape, value))),
    )
}

/// Every choice of `count` among so many, each in order.
fn subsets(among: usize, count: usize) -> Vec<Vec<usize>> {
    let longer = |shorter: Vec<usize>| {
        (shorter.last().map_or(0, |last| last + 1)..among).map(move |next| [&shorter[..], &[next]].concat())
    };
    (0..count).fold(vec![Vec::new()], |all, _| all.into_iter().flat_map(longer).collect())
}
