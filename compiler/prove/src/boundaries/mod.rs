//! Cases at the edges of every rule that can win, in each period of its dated values, and where a node is skipped.

mod confirm;
mod demands;

use spine_core::index::cover::{Area, Cover, Region, cover};
use spine_core::policy::{Decision, Policy};

use crate::Effort;
use crate::example::{Draft, Example};
use crate::grid::{Grid, Neighbours};
use crate::lower::{Lowering, Use};
use crate::search::{Answer, Goal, Question, Search};
use crate::term::Lit;
use crate::world::World;
use confirm::boundary;
use demands::{Demands, corner, member, periods};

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
                let has_hiders = table.hit_policy.first_wins();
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

fn reaches(lowering: &mut Lowering<'_>, one: &Use, row: usize, demands: &Demands) -> Lit {
    let mut all = vec![one.decided.row(row).map_or(Lit::FALSE, |row| row.wins)];
    for (column, set) in demands {
        let value = &one.decided.columns[*column];
        all.extend([lowering.is_in(value, set), value.is_null.is(set.is_empty())]);
    }
    lowering.terms.all(all)
}
