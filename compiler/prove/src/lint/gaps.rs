//! Inputs that no rule matches.

use spine_core::diagnostic::{Code, Diagnostic, Fix};
use spine_core::document::{as_key, quoted};
use spine_core::index::cover::{Area, Cover, OutOfSteps, Region, cover};

use super::{Lint, MOST_FINDINGS, Shown, unproven};
use crate::example::Scanned;
use crate::grid::{corner, intersects, widen};
use crate::lower::{Lowering, Use};
use crate::search::{Answer, Doubt};

impl Lint<'_, '_> {
    pub(super) fn gaps(&mut self, found: &mut Vec<Diagnostic>) -> Result<(), Doubt> {
        if self.grid.is_complete() {
            return Ok(());
        }
        let (mut gaps, mut steps) = (Vec::<(Region, Shown)>::new(), self.grid.steps());
        let (everything, classes) = (self.grid.everything(), self.grid.classes());
        let mut ended = Ok(());
        while gaps.len() <= MOST_FINDINGS {
            let listed: Vec<Region> = gaps.iter().map(|(region, _)| region.clone()).collect();
            let areas: Vec<Area<'_>> =
                self.areas.iter().cloned().chain(listed.iter().map(|gap| gap.iter().collect())).collect();
            let uncovered = match cover(everything.clone(), &areas, (0..areas.len()).collect(), &mut steps) {
                Ok(Cover::By(_)) => break,
                Ok(Cover::Misses(part)) => Some(widen(corner(&part), &everything, &areas, &classes)),
                Err(OutOfSteps) => None,
            };
            if let Some(gap) = uncovered.as_ref().and_then(|gap| Some((gap.clone(), self.at_the_corner(gap, &is_gap)?)))
            {
                gaps.push(gap);
                continue;
            }
            match (self.other_gap(&listed), uncovered) {
                (Answer::Never, _) => break,
                (Answer::Found(drafts, shown), _) => {
                    let region = widen(self.point(&shown.1), &everything, &areas, &classes);
                    let shown =
                        self.polished(drafts, shown, &|scanned| is_gap(scanned) && self.is_in(scanned, &region));
                    gaps.push((region, shown));
                    continue;
                }
                (Answer::Open(doubt), Some(region)) => {
                    let message = format!("it is not known whether no rule of `{}` matches some inputs", self.table.id);
                    let label = format!("nothing covers {}, which may never happen", self.describe(&region));
                    found.push(unproven(self.table.rules_span, message, &doubt).label(label));
                }
                (Answer::Open(doubt), None) => ended = Err(doubt),
            }
            break;
        }
        let has_more = gaps.len() > MOST_FINDINGS;
        gaps.truncate(MOST_FINDINGS);
        gaps.sort_by_key(|(gap, _)| gap.iter().map(|classes| classes.hull().start).collect::<Vec<_>>());
        found.extend(gaps.into_iter().map(|(gap, shown)| self.with_example(self.gap(&gap), shown)));
        if let Some(last) = found.last_mut().filter(|_| has_more) {
            last.notes.push(format!("there are more gaps than these {MOST_FINDINGS}"));
        }
        ended
    }

    /// One that is outside those listed.
    fn other_gap(&mut self, listed: &[Region]) -> Answer<Shown> {
        let (grid, table) = (self.grid, self.table);
        let holds = |lowering: &mut Lowering<'_>, one: &Use| {
            let mut all = vec![one.decided.has_columns, one.decided.matches_nothing];
            for region in listed {
                let dimensions = grid.index.dimensions.iter().zip(region);
                let inside = dimensions.map(|(dimension, classes)| {
                    lowering.is_in_classes(&one.decided.columns[dimension.columns[0]], &dimension.classes, classes)
                });
                let inside: Vec<_> = inside.collect();
                all.push(!lowering.terms.all(inside));
            }
            lowering.terms.all(all)
        };
        let is_new = |scanned: &Scanned| {
            let point = super::point(grid, table, scanned);
            is_gap(scanned) && !listed.iter().any(|region| intersects(&point, region))
        };
        self.find(&holds, &is_new)
    }

    fn gap(&self, region: &Region) -> Diagnostic {
        let mut cells = self.cells(region);
        cells.retain(|(name, _)| self.table.columns.iter().any(|column| column.name == *name && !column.is_hidden));
        let when: Vec<String> =
            cells.iter().map(|(name, cell)| format!("{}: {}", as_key(name), quoted(cell))).collect();
        let when = format!("{{{}}}", when.join(", "));
        let help = format!("add a rule or a `default:`\n  - when: {when}");
        let message = format!("no rule of `{}` matches some inputs", self.table.id);
        Diagnostic::new(Code::Gap, self.table.rules_span, message, help)
            .label(format!("nothing covers {}", self.describe(region)))
            .fix(Fix::AddRule(when))
    }
}

fn is_gap(scanned: &Scanned) -> bool {
    scanned.matching.as_ref().is_some_and(Vec::is_empty)
}
