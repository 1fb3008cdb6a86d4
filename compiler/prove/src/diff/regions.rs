//! The regions in which two versions of one table give different results.

use spine_core::error::{Error, ErrorKind};
use spine_core::feel::expr::Expr;
use spine_core::index::ClassSet;
use spine_core::index::cover::{Area, OutOfSteps, Region};
use spine_core::table::{HitPolicy, Table, Then};
use spine_core::value::Value;
use spine_core::{json, text};

use super::align::{Alignment, is_unchanged};
use super::world::World;
use super::{Change, Diff, MOST_CHANGES, Side, verdicts_json};
use crate::gaps::widen;
use crate::network::{
    Case, Choice, Ending, Found, Network, Part, Question, Reading, Run, Search, Stage, State, Subject, intersection,
};

/// A pair of rules that wins in more pieces than this is described by its cells alone.
const MOST_PIECES: usize = 8;

/// The two versions are the first two stages.
struct Comparison<'a> {
    world: &'a World<'a>,
    network: &'a Network<'a>,
    alignment: Alignment<'a>,
    /// Whether equal totals of the edited rules may still round differently among the rest.
    kept_rules_matter: bool,
    /// The places in each version of the outputs that both have.
    outputs: Vec<[usize; 2]>,
    /// Set where the outputs are not the same, so that every verdict differs.
    is_reshaped: bool,
    /// Whether something has been reported already, which a difference below may be part of.
    follows_a_change: bool,
}

pub fn compare(world: &World<'_>, pair: &[Part<'_>; 2], diff: &mut Diff) {
    let mut builder = world.builder();
    for part in pair.iter().chain(&world.parts_below(pair)) {
        builder.add(part, &|expr| expr);
    }
    let mut network = builder.finish();
    name_by_version(&mut network);
    if is_unchanged([&network.stages[0], &network.stages[1]]) {
        return;
    }
    let [old, new] = pair.each_ref().map(|part| &part.table.verdict);
    let outputs: Vec<_> = (0..old.len())
        .filter_map(|ours| Some([ours, new.iter().position(|new| new.name == old[ours].name)?]))
        .collect();
    let is_reshaped = outputs.len() < old.len().max(new.len());
    let (follows_a_change, mut found) = (!diff.is_equivalent(), Vec::new());
    let alignment = Alignment::new([&network.stages[0], &network.stages[1]]);
    let kept_rules_matter = alignment.kept_rules_matter();
    let mut comparison = Comparison {
        world,
        network: &network,
        alignment,
        kept_rules_matter,
        outputs,
        is_reshaped: false,
        follows_a_change,
    };
    let ended = comparison.search(&mut found, MOST_CHANGES);
    if is_reshaped && found.is_empty() {
        comparison.is_reshaped = true;
        _ = comparison.search(&mut found, 1);
        found.truncate(1);
        found.iter_mut().for_each(|(region, _)| *region = crate::network::everything(&network.dimensions));
    }
    let name = pair[1].name;
    match ended {
        Ok(false) => {}
        Ok(true) => diff.unproven.push(format!("`{name}` has more changes than these {MOST_CHANGES}")),
        Err(OutOfSteps) => diff.unproven.push(format!("the comparison of `{name}` ran out of steps")),
    }
    diff.changes.extend(
        merged(found).into_iter().map(|(region, change)| Change { region: comparison.cells(&region), ..change }),
    );
}

impl<'a> Comparison<'a> {
    /// Whether it stopped at `most` changes.
    fn search(&self, found: &mut Vec<(Region, Change)>, most: usize) -> Result<bool, OutOfSteps> {
        let mut search = Search::new(self.network);
        for start in self.starts(&mut search) {
            let is_open = |chosen: &[Option<Choice<'_>>]| self.may_differ(chosen);
            let mut visit = |search: &mut Search<'a>, state: &State<'a>| {
                self.describe(search, state, found)?;
                Ok(found.len() >= most)
            };
            if search.choose(start, &[0, 1], &is_open, &mut visit)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// States that between them hold every difference.
    fn starts(&self, search: &mut Search<'a>) -> Vec<State<'a>> {
        let alignment = &self.alignment;
        let may_have_verdict = |side, case: &Case| !alignment.fails_both(side, case);
        if self.is_reshaped {
            return vec![self.start(search, may_have_verdict)];
        }
        let [old, new] = alignment.stages.map(|stage| stage.part.table);
        let mut starts = if alignment.are_totals() {
            // What both versions add is left out here, and `is_alike` allows for it.
            search.ignored[0] = alignment.is_kept(0).collect();
            search.ignored[1] = alignment.is_kept(1).collect();
            vec![self.start(search, may_have_verdict)]
        } else if old.hit_policy.is_collecting() && old.hit_policy == new.hit_policy && alignment.has_same_default() {
            self.by_edited_rule(self.start(search, may_have_verdict))
        } else {
            let start = |kept: [Option<bool>; 2]| {
                self.start(search, |side, case| {
                    may_have_verdict(side, case) && kept[side].is_none_or(|is| alignment.keeps(side, case) == is)
                })
            };
            vec![start([Some(false), None]), start([Some(true), Some(false)])]
        };
        // Where a rule fails in both, the other version may still come to another error first.
        for shared in [[Some(true), None], [Some(false), Some(true)]] {
            starts.push(self.start(search, |side, case| {
                case.ending.error().is_some() && shared[side].is_none_or(|is| alignment.fails_both(side, case) == is)
            }));
        }
        starts
    }

    /// Everything, with the cases of the two versions that `keeps` chooses.
    fn start(&self, search: &Search<'a>, keeps: impl Fn(usize, &Case) -> bool) -> State<'a> {
        search.start(|at, case| match at {
            0 | 1 => !matches!(case.ending, Ending::Overridden | Ending::NoItems | Ending::Skipped) && keeps(at, case),
            _ => case.is_verdict(&self.network.stages[at]) || case.ending == Ending::Overridden,
        })
    }

    /// Cuts a state of two tables that collect into the parts where each edited rule matches.
    fn by_edited_rule(&self, mut rest: State<'a>) -> Vec<State<'a>> {
        let mut starts = Vec::new();
        for (side, stage) in self.alignment.stages.into_iter().enumerate() {
            for (area, _) in stage.areas.iter().zip(self.alignment.is_kept(side)).filter(|(_, is_kept)| !is_kept) {
                starts.push(State { region: intersection(&rest.region, area), ..rest.clone() });
                rest.excluded.push(area);
            }
        }
        // Elsewhere the same rules match, and only an error can differ.
        for side in [0, 1] {
            let mut failing = rest.clone();
            failing.cases[side].retain(|case| case.ending != Ending::Collected);
            starts.push(failing);
        }
        starts
    }

    fn may_differ(&self, chosen: &[Option<Choice<'_>>]) -> bool {
        let [Some(old), Some(new), ..] = chosen else { return true };
        match (old.case.ending.error(), new.case.ending.error()) {
            (None, None) => self.is_reshaped || !self.is_alike(old, new, &|expr| expr.clone()),
            (ours, theirs) => ours != theirs && !self.is_reshaped && !self.alignment.forestalls([old.case, new.case]),
        }
    }

    fn is_alike(&self, old: &Choice<'_>, new: &Choice<'_>, read: &dyn Fn(&Expr) -> Expr) -> bool {
        if self.kept_rules_matter && !self.alignment.adds_alike([old, new], read) {
            return false;
        }
        let policies = [0, 1].map(|side| self.network.stages[side].part.table.hit_policy);
        self.outputs.iter().all(|&[ours, theirs]| {
            let (Some(ours), Some(theirs)) = (old.outputs.get(ours), new.outputs.get(theirs)) else { return false };
            // Such a list is only what the table goes on to combine.
            let is_unfinished = |expr: &Expr, policy: HitPolicy| policy.aggregation().is_some() && !expr.ty.is_scalar();
            let is_comparable =
                policies[0] == policies[1] || !(is_unfinished(ours, policies[0]) || is_unfinished(theirs, policies[1]));
            is_comparable && read(ours).is_same(&read(theirs))
        })
    }

    /// Adds the changes where the two versions end as the state has chosen.
    fn describe(
        &self,
        search: &mut Search<'a>,
        state: &State<'a>,
        found: &mut Vec<(Region, Change)>,
    ) -> Result<(), OutOfSteps> {
        let classes: Vec<_> = self.network.dimensions.iter().map(|dimension| &dimension.classes).collect();
        let mut pieces: Vec<Region> = Vec::new();
        while let Some(part) = search.free_part(state, &pieces)?.filter(|_| pieces.len() <= MOST_PIECES) {
            // What cannot occur need not be cut out of a description.
            let is_rule = |area: &&Region| !self.network.impossible.iter().any(|other| std::ptr::eq(other, *area));
            let areas: Vec<Area<'_>> = state
                .excluded
                .iter()
                .copied()
                .filter(is_rule)
                .chain(&pieces)
                .map(|area| area.iter().collect())
                .collect();
            pieces.push(widen(&part, &state.region, &areas, &classes));
        }
        let is_partial = pieces.len() > MOST_PIECES;
        let pieces = if is_partial { vec![state.region.clone()] } else { pieces };
        for region in pieces.into_iter().flat_map(|piece| self.by_period(piece)) {
            let mut question = Differs { comparison: self, shown: None, is_below: false };
            let stages: Vec<usize> = (0..self.network.stages.len()).collect();
            let change = match search.find(State { region: region.clone(), ..state.clone() }, &stages, &mut question) {
                Found::OutOfSteps => return Err(OutOfSteps),
                Found::No => continue,
                _ if question.shown.is_none() && question.is_below && self.follows_a_change => continue,
                _ => question.shown.unwrap_or_else(|| self.doubtful(&region, &state.chosen)),
            };
            found.push((region, Change { is_partial, ..change }));
        }
        Ok(())
    }

    /// Cuts a region at each date on which a constant changes, if the versions have other values for some.
    fn by_period(&self, region: Region) -> Vec<Region> {
        let [old, new] = self.alignment.stages;
        let values = |stage: &Stage<'_>| -> Vec<_> {
            let periods = stage.part.table.constants.iter().flat_map(|constant| &constant.periods);
            periods.map(|period| (period.from, period.value.clone())).collect()
        };
        let date = old.date().or(new.date()).filter(|_| values(old) != values(new));
        let Some(date) = date.filter(|&date| region[date].classes().count() <= MOST_PIECES) else {
            return vec![region];
        };
        let period = |class| {
            let mut period = region.clone();
            period[date] = ClassSet::only(class);
            period
        };
        region[date].classes().map(period).collect()
    }

    fn node(&self) -> Option<String> {
        let part = &self.network.stages[1].part;
        part.decision.map(|_| part.name.to_owned())
    }

    fn doubtful(&self, region: &Region, chosen: &[Option<Choice<'_>>]) -> Change {
        let named = self.network.dimensions.iter().zip(region).filter(|(dimension, _)| !dimension.name.is_empty());
        let columns = named
            .map(|(one, classes)| (one.name.clone(), one.classes.samples[classes.hull().start as usize].clone()))
            .collect();
        let side = |at: usize| {
            let (table, choice) = (self.network.stages[at].part.table, chosen[at].as_ref());
            let words = choice.and_then(|choice| in_words(table, way_of(choice)));
            let rules = choice.iter().flat_map(|choice| &choice.rules).map(|&rule| rule as u32 + 1).collect();
            Side { result: words.unwrap_or_else(|| "a computed total".to_owned()), rules, json: "null".to_owned() }
        };
        Change {
            node: self.node(),
            region: Vec::new(),
            is_partial: false,
            old: side(0),
            new: side(1),
            columns,
            example: None,
        }
    }

    fn cells(&self, region: &Region) -> Vec<(String, String)> {
        let narrowed =
            self.network.dimensions.iter().zip(region).filter(|(one, classes)| **classes != one.classes.all());
        narrowed.map(|(one, classes)| (one.name.clone(), one.classes.describe_on(one.clock, classes))).collect()
    }
}

/// A column that the versions compute differently, as from another constant, is two values under one name.
fn name_by_version(network: &mut Network<'_>) {
    let [old, new] = [0, 1].map(|side| network.stages[side].columns.iter().flatten().copied().collect::<Vec<_>>());
    for &was in old.iter().filter(|at| !new.contains(at)) {
        let name = network.dimensions[was].name.clone();
        if let Some(&is) = new.iter().find(|&&at| !old.contains(&at) && network.dimensions[at].name == name) {
            network.dimensions[was].name = format!("{name} (old)");
            network.dimensions[is].name = format!("{name} (new)");
        }
    }
}

/// How a table ends: in an error, or in a place in its results. A table that collects has no one place.
type Way = Result<Option<usize>, ErrorKind>;

fn way_of(choice: &Choice<'_>) -> Way {
    choice.case.ending.error().map_or(Ok(choice.case.row), Err)
}

/// `None` for a table that collects, whose result is taken from the example.
fn in_words(table: &Table, way: Way) -> Option<String> {
    let row = match way {
        Ok(row) => table.results().nth(row?)?,
        Err(error) => return Some(format!("the error `{}`", error.code())),
    };
    let outputs = table.outputs.iter().zip(row).map(|(output, then)| match then {
        Then::Literal(value) => format!("{} = {value}", output.name),
        Then::Computed(formula) => format!("{} = {}", output.name, formula.text),
    });
    Some(outputs.collect::<Vec<_>>().join(", "))
}

/// How a version really ends on an example, and by which rules.
fn observed(part: &Part<'_>, run: &Result<Run<'_>, Error>) -> (Way, Vec<u32>) {
    let outcome = match run.as_ref().map(|run| run.verdict(part.name)) {
        Err(error) | Ok(Some(Err(error))) => return (Err(error.kind()), Vec::new()),
        Ok(verdict) => verdict.into_iter().flatten().flatten().next(),
    };
    let row = outcome.filter(|outcome| outcome.matched.is_none());
    let row = row.map(|outcome| outcome.rule.map_or(part.table.rules.len(), |rule| rule as usize - 1));
    (
        Ok(row),
        outcome.iter().flat_map(|outcome| outcome.matched.iter().flatten().chain(&outcome.rule)).copied().collect(),
    )
}

struct Differs<'a> {
    comparison: &'a Comparison<'a>,
    shown: Option<Change>,
    /// Whether an example already differs at a node below, which has its own change.
    is_below: bool,
}

/// What a version's table gave: each verdict's outputs by name, as JSON, or else the kind of error.
type Given = Result<Vec<Vec<(String, String)>>, ErrorKind>;

fn given(table: &Table, name: &str, run: &Result<Run<'_>, Error>) -> Option<Given> {
    let verdict = match run {
        Ok(run) => run.verdict(name)?,
        Err(refused) => return Some(Err(refused.kind())),
    };
    let outputs = |values: &[Value]| {
        let named = table.verdict.iter().zip(values);
        let mut named: Vec<_> = named
            .map(|(output, value)| (output.name.clone(), json::written(|out| output.shape.write(value, out))))
            .collect();
        named.sort();
        named
    };
    Some(verdict.as_ref().map(|all| all.iter().map(|one| outputs(&one.outputs)).collect()).map_err(Error::kind))
}

impl Question for Differs<'_> {
    fn settles(&self, reading: &Reading<'_>, region: &Region) -> Option<Vec<Expr>> {
        let [Some(old), Some(new), ..] = reading.chosen else { return None };
        let bounds = reading.bounds(region);
        let is_alike = !self.comparison.is_reshaped
            && self.comparison.is_alike(old, new, &|expr| bounds.simplified(&reading.spelt_out(expr)));
        is_alike.then(|| [&old.outputs[..], &new.outputs].concat())
    }

    fn confirm(&mut self, reading: &Reading<'_>, _: &Region, part: &Region) -> bool {
        let Comparison { world, network, outputs, is_reshaped, .. } = self.comparison;
        let subjects: [Subject<'_>; 2] = [world.old, world.new];
        for example in reading.examples(part) {
            let runs = subjects.map(|subject| subject.run(&example));
            if !example.overrides.is_empty() && !runs.iter().flatten().any(Run::keeps_invariants) {
                continue;
            }
            let at = |stage: usize, side: usize| {
                given(network.stages[stage].part.table, network.stages[stage].part.name, &runs[side])
            };
            let is_common = |name: &String| {
                *is_reshaped
                    || outputs.iter().any(|[ours, _]| network.stages[0].part.table.verdict[*ours].name == *name)
            };
            let [old, new] = [0, 1].map(|side| at(side, side));
            let [ours, theirs] = [&old, &new].map(|given| {
                let mut given = given.clone();
                given.iter_mut().flatten().flatten().for_each(|outputs| outputs.retain(|(name, _)| is_common(name)));
                given
            });
            self.is_below |= (2..network.stages.len()).any(|below| at(below, 0) != at(below, 1));
            let Some((old, new)) = old.zip(new).filter(|_| ours != theirs) else { continue };
            let ends = [0, 1].map(|side| observed(&network.stages[side].part, &runs[side]));
            // An example that ends as the region does is best. Any other is told as it really ends.
            let is_typical =
                ends.iter().zip(reading.chosen).all(|(end, chosen)| chosen.as_ref().map(way_of) == Some(end.0));
            if !is_typical && self.shown.is_some() {
                continue;
            }
            let words = [0, 1].map(|side| in_words(network.stages[side].part.table, ends[side].0));
            let side = |given: Given, side: usize| {
                let (_, rules) = ends[side].clone();
                let outputs = given.into_iter().flatten().flatten().map(|(name, json)| format!("{name} = {json}"));
                // Where a step or a constant has changed, the rules read the same.
                let result =
                    words[side].clone().filter(|_| words[0] != words[1]).unwrap_or_else(|| text::list(outputs));
                Side { result, rules, json: verdicts_json(subjects[side], &runs[side]) }
            };
            let mut columns: Vec<(String, Value)> = Vec::new();
            for (name, value) in [1, 0]
                .into_iter()
                .flat_map(|side| runs[side].iter().flat_map(move |run| run.columns(network.stages[side].part.name)))
            {
                columns.extend(columns.iter().all(|(known, _)| *known != name).then_some((name, value)));
            }
            let (node, old, new) = (self.comparison.node(), side(old, 0), side(new, 1));
            self.shown =
                Some(Change { node, region: Vec::new(), is_partial: false, old, new, columns, example: Some(example) });
            if is_typical {
                break;
            }
        }
        self.shown.is_some()
    }
}

/// Joins regions that have the same two results and differ in one dimension only.
fn merged(found: Vec<(Region, Change)>) -> Vec<(Region, Change)> {
    let mut kept: Vec<(Region, Change)> = Vec::new();
    for (mut region, mut change) in found {
        let key = |change: &Change| {
            (change.old.result.clone(), change.new.result.clone(), change.is_partial, change.example.is_some())
        };
        let own = key(&change);
        let joins = |a: &Region, b: &Region| a.iter().zip(b).filter(|(a, b)| a != b).count() <= 1;
        while let Some(place) = kept.iter().position(|(other, known)| joins(other, &region) && key(known) == own) {
            let (other, mut earlier) = kept.remove(place);
            region = region.iter().zip(&other).map(|(a, b)| ClassSet::union([a, b])).collect();
            for (side, more) in [(&mut earlier.old, change.old), (&mut earlier.new, change.new)] {
                side.rules.extend(more.rules);
                side.rules.sort_unstable();
                side.rules.dedup();
            }
            change = earlier;
        }
        kept.push((region, change));
    }
    kept.sort_by_key(|(region, _)| region.iter().map(|classes| classes.hull().start).collect::<Vec<_>>());
    kept
}
