//! Cases at the edges of every rule that can win, in each period of its dated values, and where a node is skipped.

use spine_core::domain::{Cut, Interval, Set};
use spine_core::index::ClassSet;
use spine_core::index::cover::{Area, Cover, Region, cover};
use spine_core::policy::{Decision, Policy};
use spine_core::table::{HitPolicy, Table};
use spine_core::value::Value;
use spine_core::{Date, date, json};

use crate::Effort;
use crate::example::{Draft, Example, Run};
use crate::grid::{Grid, Neighbours};
use crate::lower::{Lowering, Use};
use crate::search::{Answer, Goal, Question, Search};
use crate::term::Lit;
use crate::world::World;

/// The latest ones of a table each get a case for every rule.
const MOST_PERIODS: usize = 12;
/// Each case has one of so many shares of a question's steps.
const SHARES: usize = 20;

#[derive(Debug, Default)]
pub struct Boundaries {
    pub cases: Vec<Boundary>,
    /// Rules that may be live, but for which no facts were found.
    pub unreached: Vec<String>,
}

#[derive(Debug)]
pub struct Boundary {
    pub name: String,
    pub example: Example,
    /// The table or the node, and its outputs as JSON. A `for_each` node has lists of them.
    pub part: String,
    pub outputs: String,
    pub rule: Option<u32>,
    /// The human nodes that stop, each with the outputs that must be confirmed.
    pub asked: Vec<(String, Vec<String>)>,
}

/// What a case must come to at a node.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aim {
    /// By its place in the table's `results`.
    Row(usize),
    Skipped,
}

/// For some columns, the values that each must have.
type Demands = Vec<(usize, Set)>;

struct Node<'s, 'a> {
    search: &'s mut Search<'a>,
    place: usize,
    decision: &'a Decision,
    grid: &'a Grid,
    /// A case that the whole policy decides. Changing a few of its facts is the quick way to another.
    last: &'s mut Draft,
}

pub fn of(policy: &Policy) -> Boundaries {
    let world = World::new(&[policy]);
    let (search, last) = (&mut Search::new(&world, Effort::default()), &mut world.usual_draft());
    let mut boundaries = Boundaries::default();
    for (place, _, decision) in policy.decisions() {
        Node { search, place, decision, grid: world.versions[0].grid(place), last }.add_cases(&mut boundaries);
    }
    boundaries
}

impl Node<'_, '_> {
    fn add_cases(&mut self, boundaries: &mut Boundaries) {
        let (policy, grid) = (self.search.world.policy(), self.grid);
        let (id, areas) = (&policy.nodes[self.place].id, grid.areas());
        let neighbours = grid.neighbours(&areas);
        for row in 0..grid.table.results().count() {
            let what =
                if row < grid.table.rules.len() { format!("rule {}", row + 1) } else { "the default".to_owned() };
            let name = if policy.lone_table().is_none() { format!("{what} of {id}") } else { what };
            let mut found: Vec<Boundary> = Vec::new();
            let regions = self.regions(row, &areas, &neighbours);
            for (is_high, end) in [(false, "at its lower bounds"), (true, "at its upper bounds")] {
                let at_corner =
                    |region: &Region| self.case(Aim::Row(row), &corner(grid, region, is_high), false).ok().flatten();
                let case = regions
                    .iter()
                    .find_map(at_corner)
                    .filter(|case| found.iter().all(|known| known.example != case.example));
                found.extend(case.map(|case| Boundary { name: format!("{name}, {end}"), ..case }));
            }
            if found.is_empty() && !regions.is_empty() {
                self.add_any(Aim::Row(row), &name, "within its bounds", boundaries);
            }
            boundaries.cases.append(&mut found);
            for (period, demands) in periods(&grid.table) {
                let is_new = |case: &Boundary| {
                    boundaries.cases.iter().all(|known| known.example != case.example || known.part != case.part)
                };
                let case = self.case(Aim::Row(row), &demands, false).ok().flatten().filter(is_new);
                boundaries.cases.extend(case.map(|case| Boundary { name: format!("{name}, as of {period}"), ..case }));
            }
        }
        if self.decision.only_if.is_some() {
            self.add_any(Aim::Skipped, &format!("{id} is skipped"), "by its `only_if`", boundaries);
        }
    }

    fn add_any(&mut self, aim: Aim, name: &str, how: &str, boundaries: &mut Boundaries) {
        match self.case(aim, &Demands::new(), true) {
            Ok(case) => boundaries.cases.extend(case.map(|case| Boundary { name: format!("{name}, {how}"), ..case })),
            Err(()) => boundaries.unreached.push(name.to_owned()),
        }
    }

    /// A row's own area, and then a part of it that no other rule hides. There are none if the grid shows it to be dead.
    fn regions(&self, row: usize, areas: &[Area<'_>], neighbours: &Neighbours<'_>) -> Vec<Region> {
        let (table, steps) = (&self.grid.table, &mut self.grid.steps());
        let (whole, mut rivals) = match self.grid.index.precedence.iter().position(|&rule| rule as usize == row) {
            Some(position) => {
                let has_hiders = matches!(table.hit_policy, HitPolicy::First | HitPolicy::Priority);
                let rivals = has_hiders.then(|| neighbours.earlier(position, steps).ok()).flatten();
                (areas[row].iter().copied().cloned().collect(), rivals.unwrap_or_default())
            }
            None => (self.grid.everything(), (0..table.rules.len()).collect()),
        };
        rivals.extend(table.rules.len()..areas.len());
        match cover(Region::clone(&whole), areas, rivals, steps) {
            Ok(Cover::By(_)) => Vec::new(),
            Ok(Cover::Misses(part)) if part != whole => vec![whole, part],
            _ => vec![whole],
        }
    }

    /// `None` if there is no such case. It is an error if that is not known, which only a `thorough` search can tell.
    fn case(&mut self, aim: Aim, demands: &Demands, is_thorough: bool) -> Result<Option<Boundary>, ()> {
        let (world, place, grid) = (self.search.world, self.place, self.grid);
        let confirm = |drafts: &[Draft]| boundary(world, place, aim, demands, &drafts[0]);
        if let Some(case) = confirm(&[self.last_with(demands)]) {
            return Ok(Some(case));
        }
        let goal = |lowering: &mut Lowering<'_>| {
            let case = lowering.case(0, true);
            let node = lowering.node_with(case, place, &grid.index.precedence);
            let is_reached = match aim {
                Aim::Row(row) => node.some_use(lowering, |lowering, one| reaches(lowering, one, row, demands)),
                Aim::Skipped => !node.runs,
            };
            let all = [is_reached, lowering.completes(case), lowering.keeps_invariants(case)];
            Goal { condition: lowering.terms.all(all), cases: vec![case] }
        };
        let (question, steps) = (Question { goal: &goal, confirm: &confirm }, &mut self.search.effort.share(SHARES));
        let found = match is_thorough.then(|| self.search.ask(&question, steps)) {
            None => self.search.example(&question, steps),
            Some(Answer::Found(drafts, case)) => Some((drafts, case)),
            Some(Answer::Never) => None,
            Some(Answer::Open(_)) => return Err(()),
        };
        Ok(found.map(|(mut drafts, case)| {
            *self.last = drafts.swap_remove(0);
            case
        }))
    }

    /// The last case, with a value that is demanded in each column that is just a fact.
    fn last_with(&self, demands: &Demands) -> Draft {
        let (world, mut draft) = (self.search.world, self.last.clone());
        for (column, set) in demands {
            let path = self.grid.table.columns[*column].formula.expr.as_path();
            let input =
                path.and_then(|path| world.input(world.policy().name_of(self.decision.source(&path.steps[0].name)?)));
            if let Some((path, input)) = path.zip(input) {
                draft.assign((input, &world.inputs[input]), path, member(set));
            }
        }
        draft
    }
}

/// The empty set stands for null.
fn member(set: &Set) -> Value {
    match set {
        Set::Ordered(ordered) => ordered.sample(Interval::ALL).into(),
        _ => set.members().and_then(|members| members.into_iter().next()).into(),
    }
}

fn reaches(lowering: &mut Lowering<'_>, one: &Use, row: usize, demands: &Demands) -> Lit {
    let mut all = vec![one.decided.row(row).map_or(Lit::FALSE, |row| row.wins)];
    for (column, set) in demands {
        let value = &one.decided.columns[*column];
        all.extend([lowering.is_in(value, set), value.is_null.is(set.is_empty())]);
    }
    lowering.terms.all(all)
}

/// The lowest value of each column that the region narrows, or the highest.
fn corner(grid: &Grid, region: &Region, is_high: bool) -> Demands {
    let mut demands = Demands::new();
    for (dimension, classes) in grid.index.dimensions.iter().zip(region) {
        let column = &grid.table.columns[dimension.columns[0]];
        let is_tested = dimension.classes.count() > 1
            && (*classes != dimension.classes.all() || column.formula.expr.as_path().is_some());
        if !is_tested || column.is_hidden {
            continue;
        }
        let class = if is_high { classes.hull().end - 1 } else { classes.hull().start };
        let top = dimension
            .classes
            .members(&ClassSet::only(class))
            .filter(|_| is_high)
            .and_then(|members| members.sample_from_top());
        let value = top.unwrap_or_else(|| dimension.classes.samples[class as usize].clone());
        let is_any_other = column.formula.set == Set::Open && class + 1 == dimension.classes.definite().len() as u32;
        if !is_any_other {
            demands.push((
                dimension.columns[0],
                Set::Listed(Some(value).filter(|value| !value.is_null()).into_iter().collect()),
            ));
        }
    }
    demands
}

/// Each but the first, in words and as a demand of the table's date.
fn periods(table: &Table) -> Vec<(String, Demands)> {
    let column = table.columns.iter().position(|column| column.is_date);
    let Some((column, dated)) = column.zip(table.dated.as_ref()) else { return Vec::new() };
    let Set::Ordered(days) = &table.columns[column].formula.set else { return Vec::new() };
    let cut = |day: &Date| Cut::before(date::to_days(*day).into());
    let cuts: Vec<Cut> =
        [Interval::ALL.low].into_iter().chain(dated.changes().iter().map(cut)).chain([Interval::ALL.high]).collect();
    let periods = cuts.windows(2).map(|ends| days.restrict([Interval { low: ends[0], high: ends[1] }]));
    let periods: Vec<_> = periods
        .filter_map(|period| Some((days.describe(period.hull()?), vec![(column, Set::Ordered(period))])))
        .skip(1)
        .collect();
    periods[periods.len().saturating_sub(MOST_PERIODS)..].to_vec()
}

/// The case, as yet with no name, if it comes to the aim and the whole policy decides it.
fn boundary(world: &World<'_>, place: usize, aim: Aim, demands: &Demands, draft: &Draft) -> Option<Boundary> {
    let (policy, example) = (world.policy(), world.example(draft));
    let run = Run::new(policy, &example).ok().filter(|run| run.is_complete() && run.keeps_invariants())?;
    let (decision, outcomes) = (policy.nodes[place].decision()?, run.outcomes(place)?);
    let table = &decision.table;
    let is_reached = match aim {
        Aim::Skipped => run.is_skipped(place),
        Aim::Row(row) => run.scans(place).iter().any(|scanned| {
            let is_met = |(column, set): &(usize, Set)| {
                scanned.columns[*column]
                    .as_ref()
                    .is_some_and(|value| if value.is_null() { set.is_empty() } else { set.contains(value) })
            };
            let is_row = |outcome: &spine_core::table::Outcome| {
                let mut rules = outcome.matched.iter().flatten().chain(&outcome.rule);
                if row == table.rules.len() { outcome.is_default } else { rules.any(|&rule| rule as usize == row + 1) }
            };
            scanned.outcome.as_ref().is_ok_and(is_row) && demands.iter().all(is_met)
        }),
    };
    is_reached.then_some(())?;
    let mut asked = Vec::new();
    for (at, node, own) in policy.decisions() {
        let is_overridden = example.overrides.iter().any(|(id, _)| *id == node.id);
        let stops = own.human.is_some()
            && run.scans(at).iter().flat_map(|scanned| &scanned.outcome).any(|outcome| own.stops_for(&outcome.outputs));
        if is_overridden && !stops {
            return None;
        }
        let confirmed = own.table.outputs.iter().filter(|output| output.from_model).map(|output| output.name.clone());
        asked.extend(stops.then(|| (node.id.clone(), confirmed.collect())));
    }
    let outputs = json::written(|out| match decision.for_each {
        _ if aim == Aim::Skipped => out.push_str("null"),
        Some(_) => table.write_outputs_by_name(outcomes.iter().map(|outcome| &outcome.outputs[..]), out),
        None => table.write_outputs(&outcomes[0].outputs, out),
    });
    let rule = outcomes.first().and_then(|outcome| outcome.rule).filter(|_| policy.lone_table().is_some());
    Some(Boundary { name: String::new(), example, part: policy.nodes[place].id.clone(), outputs, rule, asked })
}
