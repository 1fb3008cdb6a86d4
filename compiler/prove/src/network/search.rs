//! Choosing a case for each stage, until a question is answered or no choice is left.

use std::borrow::Cow;

use spine_core::Decimal;
use spine_core::domain::Interval;
use spine_core::feel::eval::Scope;
use spine_core::feel::expr::{Expr, Op, Type};
use spine_core::feel::functions::Operation;
use spine_core::index::ClassSet;
use spine_core::index::cover::{Area, Cover, OutOfSteps, Region, Steps, cover};
use spine_core::table::{Aggregation, HitPolicy};

use super::{Case, Ending, Example, Network, Reading, Run, Stage, Subject, everything, intersection, intersects};

/// After this many parts that are neither ruled out nor confirmed, a search gives up.
const MOST_DOUBTS: usize = 12;
const STEPS_FOR_A_READING: usize = 400;
const STEPS_FOR_AN_EXAMPLE: usize = 20_000;
/// A try that fails has solved every formula many times over.
const STEPS_FOR_A_PART: usize = 4_000;

#[derive(Clone)]
pub struct Choice<'a> {
    pub case: &'a Case,
    /// The rules that give the verdict, from 0.
    pub rules: Vec<usize>,
    /// What each output is. Where a table collects what it computes, it is the list of those.
    pub outputs: Cow<'a, [Expr]>,
}

#[derive(Clone)]
pub struct State<'a> {
    pub region: Region,
    pub excluded: Vec<&'a Region>,
    pub chosen: Vec<Option<Choice<'a>>>,
    /// For each stage, the cases that are still in play.
    pub cases: Vec<Vec<&'a Case>>,
}

pub trait Question {
    /// Whether these choices can still lead to an answer.
    fn is_open(&self, _: &[Option<Choice<'_>>]) -> bool {
        true
    }

    /// If there is no answer in a region: the expressions whose values show that.
    fn settles(&self, _: &Reading<'_>, _: &Region) -> Option<Vec<Expr>> {
        None
    }

    /// Whether an example from `part` is an answer when it is run. `whole` holds it, and is not all free.
    fn confirm(&mut self, reading: &Reading<'_>, whole: &Region, part: &Region) -> bool;
}

/// Runs each example, until `shows` makes something of one.
pub struct Tried<'a, T> {
    pub subject: Subject<'a>,
    pub shows: &'a dyn Fn(&Example, &Run<'_>) -> Option<T>,
    pub shown: Option<T>,
}

impl<T> Question for Tried<'_, T> {
    fn confirm(&mut self, reading: &Reading<'_>, _: &Region, part: &Region) -> bool {
        self.shown =
            reading.examples(part).find_map(|example| (self.shows)(&example, &self.subject.run(&example).ok()?));
        self.shown.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    Yes,
    No,
    /// Something could not be ruled out, and no example of it was found.
    Doubt,
    OutOfSteps,
}

/// Says whether to stop.
type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Search<'a>, &State<'a>) -> Result<bool, OutOfSteps>;
type IsOpen<'v> = &'v dyn Fn(&[Option<Choice<'_>>]) -> bool;

pub struct Search<'a> {
    pub network: &'a Network<'a>,
    pub steps: Steps,
    /// For each stage, rules that are left out of what it collects.
    pub ignored: Vec<Vec<bool>>,
}

impl<'a> Search<'a> {
    pub fn new(network: &'a Network<'a>) -> Self {
        let rules: usize = network.stages.iter().map(|stage| stage.areas.len()).sum();
        let ignored = network.stages.iter().map(|stage| vec![false; stage.areas.len()]).collect();
        Self { network, steps: Steps(60_000_000 + 100_000 * rules), ignored }
    }

    /// So that one hard rule does not use up the steps of all the others.
    pub fn steps_for_one_rule() -> Steps {
        Steps(10_000_000)
    }

    /// Everything, with the cases that `keeps` chooses for each stage.
    pub fn start(&self, keeps: impl Fn(usize, &Case) -> bool) -> State<'a> {
        let stages = self.network.stages.iter().enumerate();
        State {
            region: everything(&self.network.dimensions),
            excluded: self.network.impossible.iter().collect(),
            chosen: vec![None; self.network.stages.len()],
            cases: stages
                .map(|(place, stage)| stage.cases.iter().filter(|case| keeps(place, case)).collect())
                .collect(),
        }
    }

    /// Chooses for the stages listed, and asks the question of what is left.
    pub fn find(&mut self, state: State<'a>, stages: &[usize], question: &mut dyn Question) -> Found {
        let (question, mut doubts) = (std::cell::RefCell::new(question), 0);
        let is_open = |chosen: &[Option<Choice<'_>>]| question.borrow().is_open(chosen);
        let mut settle =
            |search: &mut Self, state: &State<'a>| search.settle(state, *question.borrow_mut(), &mut doubts);
        match self.choose(state, stages, &is_open, &mut settle) {
            Ok(true) => Found::Yes,
            _ if doubts > 0 => Found::Doubt,
            Ok(false) => Found::No,
            Err(OutOfSteps) => Found::OutOfSteps,
        }
    }

    /// Visits each way of choosing for the stages listed that leaves something.
    pub fn choose(
        &mut self,
        mut state: State<'a>,
        stages: &[usize],
        is_open: IsOpen<'_>,
        visit: Visit<'_, 'a>,
    ) -> Result<bool, OutOfSteps> {
        let open: Vec<usize> = stages.iter().copied().filter(|&stage| state.chosen[stage].is_none()).collect();
        for &stage in &open {
            self.steps.spend(state.cases[stage].len() * 2)?;
            state.cases[stage].retain(|case| intersects(&case.area, &state.region));
            for &output in self.network.stages[stage].outputs.iter().flatten() {
                let given = ClassSet::union(state.cases[stage].iter().map(|case| &case.area[output]));
                state.region[output] = state.region[output].intersection(&given);
            }
        }
        if open.iter().any(|&stage| state.cases[stage].is_empty()) || self.free_part(&state, &[])?.is_none() {
            return Ok(false);
        }
        // The stage that has lost the most of its cases is the likeliest to end the search.
        let share = |stage: usize| state.cases[stage].len() * 1024 / self.network.stages[stage].cases.len();
        let Some(place) = open.iter().copied().min_by_key(|&stage| (state.cases[stage].len() > 1, share(stage))) else {
            return visit(self, &state);
        };
        self.steps.spend(STEPS_FOR_A_READING)?;
        if Reading::new(self.network, &state.chosen).conflict(&state.region).is_some() {
            return Ok(false);
        }
        let stage = &self.network.stages[place];
        for case in std::mem::take(&mut state.cases[place]) {
            let row = case.row.filter(|_| case.ending.error().is_none());
            let outputs = Cow::Borrowed(row.map_or(&[][..], |row| &stage.rows[row].outputs));
            let rules = row.filter(|&row| row < stage.areas.len()).into_iter().collect();
            state.chosen[place] = Some(Choice { case, rules, outputs });
            if case.ending != Ending::Collected && !is_open(&state.chosen) {
                continue;
            }
            self.steps
                .spend(stage.areas.len() + state.excluded.len() + state.cases.iter().map(Vec::len).sum::<usize>())?;
            let mut next = State { region: intersection(&state.region, &case.area), ..state.clone() };
            next.excluded.extend(stage.rivals(case).map(|rule| &stage.areas[rule]));
            next.excluded.retain(|area| intersects(area, &next.region));
            let is_done = if case.ending == Ending::Collected {
                self.collect(next, place, &mut |search, state| {
                    Ok(is_open(&state.chosen) && search.choose(state.clone(), stages, is_open, visit)?)
                })?
            } else {
                self.choose(next, stages, is_open, visit)?
            };
            if is_done {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Visits each set of rules that can match together in a table that collects.
    fn collect(&mut self, state: State<'a>, place: usize, visit: Visit<'_, 'a>) -> Result<bool, OutOfSteps> {
        let stage = &self.network.stages[place];
        let rules = stage.precedence.iter().map(|&rule| rule as usize).filter(|&rule| !self.ignored[place][rule]);
        let mut pending = vec![(state, Vec::new(), rules.collect::<Vec<_>>())];
        while let Some((mut state, matched, mut rest)) = pending.pop() {
            self.steps.spend(rest.len() * 4 + 64)?;
            rest.retain(|&rule| intersects(&stage.areas[rule], &state.region));
            if !self.may_total(stage, &matched, &rest, &state.region) || self.free_part(&state, &[])?.is_none() {
                continue;
            }
            if rest.is_empty() {
                let outputs = collected(stage, &matched);
                state.region = stage.giving(&outputs, &state.region, &self.network.dimensions, |_| true);
                state.chosen[place] = state.chosen[place].take().map(|choice| Choice {
                    rules: matched,
                    outputs: outputs.into(),
                    ..choice
                });
                if visit(self, &state)? {
                    return Ok(true);
                }
                continue;
            }
            let rule = rest.remove(0);
            let with = State { region: intersection(&state.region, &stage.areas[rule]), ..state.clone() };
            state.excluded.push(&stage.areas[rule]);
            let more = [&matched[..], &[rule]].concat();
            pending.extend([(state, matched, rest.clone()), (with, more, rest)]);
        }
        Ok(false)
    }

    /// Whether a sum can still come to a value in the region, with some of the `rest` added.
    fn may_total(&self, stage: &Stage<'_>, matched: &[usize], rest: &[usize], region: &Region) -> bool {
        let table = stage.part.table;
        let is_summed = table.hit_policy == HitPolicy::Aggregate(Aggregation::Sum) && table.default.is_none();
        let sum = |rules: &[usize], part: fn(Decimal) -> Decimal, from: Decimal| {
            rules.iter().try_fold(from, |sum, &rule| {
                sum.checked_add(part(stage.rows[rule].outputs[0].as_literal()?.ordinal()?))
            })
        };
        let is_out_of_reach = || {
            let (at, so_far) = (stage.outputs[0].filter(|_| is_summed)?, sum(matched, |points| points, Decimal::ZERO)?);
            let least = sum(rest, |points| points.min(Decimal::ZERO), so_far)?;
            let most = sum(rest, |points| points.max(Decimal::ZERO), so_far)?;
            Some(
                self.network.dimensions[at]
                    .classes
                    .members(&region[at])?
                    .sample(Interval::closed(least, most))
                    .is_none(),
            )
        };
        is_out_of_reach() != Some(true)
    }

    /// Part of the state's region that nothing excludes.
    pub fn free_part(&mut self, state: &State<'_>, more: &[Region]) -> Result<Option<Region>, OutOfSteps> {
        let areas: Vec<Area<'_>> =
            state.excluded.iter().copied().chain(more).map(|area| area.iter().collect()).collect();
        Ok(match cover(state.region.clone(), &areas, (0..areas.len()).collect(), &mut self.steps)? {
            Cover::Misses(part) => Some(part),
            Cover::By(_) => None,
        })
    }

    fn settle(
        &mut self,
        state: &State<'a>,
        question: &mut dyn Question,
        doubts: &mut usize,
    ) -> Result<bool, OutOfSteps> {
        let (reading, mut blocked) = (Reading::new(self.network, &state.chosen), Vec::new());
        let ruled_out = |question: &dyn Question, part: &Region| {
            let causes = reading.conflict(part).or_else(|| question.settles(&reading, part))?;
            Some(reading.all_like(part, &causes))
        };
        while let Some(part) = self.free_part(state, &blocked)? {
            self.steps.spend(STEPS_FOR_A_READING)?;
            if let Some(area) = ruled_out(question, &part) {
                blocked.push(area);
                continue;
            }
            self.steps.spend(STEPS_FOR_AN_EXAMPLE)?;
            if question.confirm(&reading, &state.region, &part) {
                return Ok(true);
            }
            // What a whole part leaves open, each of its classes may still settle.
            let corner = part.iter().map(|classes| ClassSet::only(classes.hull().start)).collect();
            blocked.push(ruled_out(question, &corner).unwrap_or_else(|| {
                *doubts += 1;
                part
            }));
            if *doubts >= MOST_DOUBTS {
                return Err(OutOfSteps);
            }
            let weight = if self.network.is_brief { 8 } else { 1 };
            self.steps.spend(reading.excess() * STEPS_FOR_A_PART * weight)?;
        }
        Ok(false)
    }
}

/// The outputs of a table that collects, if just these rules match.
fn collected(stage: &Stage<'_>, matched: &[usize]) -> Vec<Expr> {
    let table = stage.part.table;
    let default = stage.rows.get(stage.areas.len()).filter(|_| matched.is_empty());
    let rows: Vec<_> = matched.iter().map(|&rule| &stage.rows[rule]).chain(default).collect();
    let is_literal = table.results().flatten().all(|then| then.formula().is_none()) || rows.is_empty();
    let numbers = matched.iter().map(|&rule| rule as u32 + 1).collect();
    let outcome = is_literal.then(|| table.outcome_of_all(numbers, Scope::of_facts(&[])).ok()).flatten();
    let output = |(place, output): (usize, &spine_core::table::Output)| {
        let items: Vec<Expr> = rows.iter().map(|row| row.outputs[place].clone()).collect();
        let function = match table.hit_policy.aggregation() {
            Some(Aggregation::Sum) => Some(Operation::Sum.function()),
            Some(Aggregation::Min) => Some(Operation::Min.function()),
            Some(Aggregation::Max) => Some(Operation::Max.function()),
            _ => None,
        };
        let are_numbers = items.iter().all(|item| !item.nullable && matches!(item.ty, Type::Number | Type::Days));
        let list = Expr::new(Type::List(Type::of_shape(&table.outputs[place].shape).into()), Op::List(items));
        let ty = Type::of_shape(&output.shape);
        match (&outcome, function.filter(|_| are_numbers)) {
            (Some(outcome), _) => Expr { ty, ..list }.fixed_at(outcome.outputs[place].clone()),
            (_, Some(function)) => Expr::new(ty, Op::Call(function, vec![list])).folded(),
            _ => list,
        }
    };
    table.verdict.iter().enumerate().map(output).collect()
}
