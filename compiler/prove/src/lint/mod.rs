//! What a table's rules leave undone: gaps, overlaps, rules that never win, and what `total` forbids.
//!
//! The grid rules out what it can. Whatever is left needs an example that the scan has run, or is put to the solver.

mod dated;
mod dead;
mod gaps;
mod overlaps;
mod total;
mod words;

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use spine_core::index::cover::{Area, Region, Steps};
use spine_core::index::{ClassSet, Dimension};
use spine_core::table::Table;

use crate::example::{Draft, Example, Run, Scanned};
use crate::grid::{Grid, intersects};
use crate::lower::{Lowering, Use};
use crate::search::{Answer, Doubt, Goal, Question, Search};
use crate::term::Lit;
use crate::world::World;
use crate::{Claims, Status};

pub use dated::of_workflow as undated;

/// The most gaps, and the most overlaps, that are reported for one table.
const MOST_FINDINGS: usize = 20;

/// A table at a node, or on its own.
pub struct Lint<'s, 'a> {
    search: &'s mut Search<'a>,
    place: usize,
    grid: &'a Grid,
    table: &'a Table,
    areas: Vec<Area<'a>>,
    /// What is left for the solver, in the search that is under way.
    steps: Steps,
}

/// An example, and the evaluation of the table that matters in it.
type Shown = (Example, Scanned);

impl<'s, 'a> Lint<'s, 'a> {
    pub fn new(search: &'s mut Search<'a>, place: usize) -> Self {
        let grid = search.world.versions[0].grid(place);
        Self { search, place, grid, table: &grid.table, areas: grid.areas(), steps: Steps(0) }
    }

    pub fn check(mut self, allow: &[Code], report: &mut Diagnostics) -> Claims {
        let table = self.table;
        let may_have_gap = table.default.is_none() && !table.hit_policy.is_collecting();
        let mut claims = Claims { complete: Status::Proved, unambiguous: Status::Proved, invariants: Vec::new() };
        if may_have_gap || self.may_be_undated() {
            claims.complete = self.run(Code::Gap, allow, report, |lint, found| {
                lint.undated(found);
                if may_have_gap { lint.gaps(found) } else { Ok(()) }
            });
        }
        if table.hit_policy.may_clash() {
            claims.unambiguous = self.run(Code::Overlap, allow, report, Self::overlaps);
        }
        self.run(Code::DeadRule, allow, report, Self::dead_rules);
        self.check_total(&claims, report);
        claims
    }

    fn run(
        &mut self,
        code: Code,
        allow: &[Code],
        report: &mut Diagnostics,
        search: impl FnOnce(&mut Self, &mut Vec<Diagnostic>) -> Result<(), Doubt>,
    ) -> Status {
        let table = self.table;
        let is_allowed = |code| allow.contains(&code) || table.allow.contains(&code);
        // A total table needs the search, whatever it allows.
        if is_allowed(code) && (table.total.is_none() || code == Code::DeadRule) {
            return Status::Allowed;
        }
        self.steps = self.search.effort.share(1);
        let mut found = Vec::new();
        if let Err(doubt) = search(self, &mut found) {
            let message = format!("the search for any `{}` in `{}` was left open", code.name(), table.id);
            found.push(unproven(table.rules_span, message, &doubt));
        }
        let status = match &found[..] {
            [] => Status::Proved,
            _ if found.iter().any(|finding| finding.code == code) => Status::False,
            _ => Status::Unproven,
        };
        report.0.extend(found.into_iter().filter(|finding| !is_allowed(code) && !is_allowed(finding.code)));
        status
    }

    /// Whether the table stands alone, and its columns are its facts. Every class of the grid is then real.
    fn is_plain(&self) -> bool {
        self.search.world.policy().lone_table().is_some() && self.grid.is_plain()
    }

    /// Looks for an evaluation of the table in which `holds` does, and which `shows` accepts when it is scanned.
    fn find(
        &mut self,
        holds: &dyn Fn(&mut Lowering<'_>, &Use) -> Lit,
        shows: &dyn Fn(&Scanned) -> bool,
    ) -> Answer<Shown> {
        let (place, rules, world) = (self.place, &self.grid.index.precedence, self.search.world);
        let goal = |lowering: &mut Lowering<'_>| {
            let case = lowering.case(0, true);
            let found = lowering.node_with(case, place, rules).some_use(lowering, holds);
            let starts = !lowering.start_failure(case).any(&mut lowering.terms);
            Goal { condition: lowering.terms.and(starts, found), cases: vec![case] }
        };
        let confirm = |drafts: &[Draft]| scanned(world, place, &drafts[0], shows);
        self.search.ask(&Question { goal: &goal, confirm: &confirm }, &mut self.steps)
    }

    fn polished(&self, drafts: Vec<Draft>, shown: Shown, shows: &dyn Fn(&Scanned) -> bool) -> Shown {
        let confirm = |drafts: &[Draft]| scanned(self.search.world, self.place, &drafts[0], shows);
        self.search.polished(drafts, shown, &confirm).1
    }

    /// The quick way to an example: each column that is just a fact gets the first value of the region.
    fn at_the_corner(&self, region: &Region, shows: &dyn Fn(&Scanned) -> bool) -> Option<Shown> {
        let world = self.search.world;
        world.policy().lone_table()?;
        let mut draft = world.usual_draft();
        for (dimension, classes) in self.grid.index.dimensions.iter().zip(region) {
            let column = &self.table.columns[dimension.columns[0]];
            if let Some(path) = column.formula.expr.as_path().filter(|_| column.ty.is_scalar()) {
                let (fact, value) =
                    (world.fact(&path.steps[0].name), &dimension.classes.samples[classes.hull().start as usize]);
                // A string that no cell tests is better left as its schema wants it.
                if dimension.classes.count() > 1 || value.as_str().is_none() {
                    draft.assign((fact, &world.inputs[fact]), path, value.clone());
                }
            }
        }
        scanned(world, self.place, &draft, &|scanned| shows(scanned) && self.is_in(scanned, region))
    }

    fn point(&self, scanned: &Scanned) -> Region {
        point(self.grid, self.table, scanned)
    }

    fn is_in(&self, scanned: &Scanned, region: &Region) -> bool {
        intersects(&self.point(scanned), region)
    }
}

/// The class of each column's value.
fn point(grid: &Grid, table: &Table, scanned: &Scanned) -> Region {
    let class = |dimension: &Dimension| match &scanned.columns[dimension.columns[0]] {
        Some(value) if table.columns[dimension.columns[0]].ty.is_scalar() => {
            ClassSet::only(dimension.classes.class_of(value))
        }
        _ => dimension.classes.all(),
    };
    grid.index.dimensions.iter().map(class).collect()
}

fn scanned(world: &World<'_>, place: usize, draft: &Draft, shows: &dyn Fn(&Scanned) -> bool) -> Option<Shown> {
    let example = world.example(draft);
    let scanned = Run::new(world.policy(), &example).ok()?.scans(place).into_iter().find(shows)?;
    Some((example, scanned))
}

fn unproven(span: Span, message: String, doubt: &Doubt) -> Diagnostic {
    let finding = Diagnostic::new(Code::Unproven, span, message, "accept this with `allow: [unproven]`");
    doubt.explain(finding.note(doubt.cause()).note("a gap or an overlap is still an error at run time"))
}
