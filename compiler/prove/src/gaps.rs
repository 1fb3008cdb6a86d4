//! Inputs that no rule matches.

use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::feel::conditions::Requirement;
use spine_core::feel::expr::Expr;
use spine_core::index::{ClassSet, Classes, Dimension, Layout};
use spine_core::json;

use super::{Analysis, MOST_FINDINGS};
use spine_core::index::cover::{Area, Cover, OutOfSteps, Region, cover};

impl Analysis<'_> {
    /// A case on which the node's `only_if` is not true never reaches the table.
    pub(super) fn gaps(&self, only_if: Option<&Expr>, found: &mut Vec<Diagnostic>) -> Result<(), OutOfSteps> {
        let ways = only_if.map(|condition| condition.ways(false)).unwrap_or_default();
        let skipped: Vec<Region> = ways.iter().filter_map(|way| self.all_meeting(way)).collect();
        let (mut gaps, mut steps) = (Vec::<Region>::new(), self.steps());
        let classes: Vec<_> = self.index.dimensions.iter().map(|dimension| &dimension.classes).collect();
        let has_more = loop {
            let areas: Vec<Area<'_>> = self
                .areas
                .iter()
                .cloned()
                .chain(skipped.iter().chain(&gaps).map(|area| area.iter().collect()))
                .collect();
            match cover(self.everything(), &areas, (0..areas.len()).collect(), &mut steps) {
                Ok(Cover::Misses(region)) if gaps.len() < MOST_FINDINGS => {
                    gaps.push(widen(&region, &self.everything(), &areas, &classes))
                }
                Ok(Cover::Misses(_)) => break Ok(true),
                Ok(Cover::By(_)) => break Ok(false),
                Err(out_of_steps) => break Err(out_of_steps),
            }
        };
        gaps.sort_by_key(|gap| gap.iter().map(|classes| classes.hull().start).collect::<Vec<_>>());
        found.extend(gaps.iter().map(|gap| self.gap(gap)));
        if let (Ok(true), Some(last)) = (&has_more, found.last_mut()) {
            last.notes.push(format!("there are more gaps than these {MOST_FINDINGS}"));
        }
        has_more.map(|_| ())
    }

    /// The classes whose every member meets these requirements. `None` if one is of a value that is no column.
    fn all_meeting(&self, requirements: &[Requirement]) -> Option<Region> {
        let mut region = self.everything();
        for Requirement { expr, cell, passes } in requirements {
            let formula = |dimension: &Dimension| &self.table.columns[dimension.columns[0]].formula;
            let place = self.index.dimensions.iter().position(|dimension| formula(dimension).expr.op == expr.op)?;
            let dimension = &self.index.dimensions[place];
            region[place] =
                region[place].difference(&dimension.classes.meeting(&formula(dimension).set, cell, !passes));
        }
        Some(region).filter(|region| !region.iter().any(ClassSet::is_empty))
    }

    fn gap(&self, region: &Region) -> Diagnostic {
        let mut cells = self.cells(region);
        cells.retain(|(name, _)| self.table.columns.iter().any(|column| column.name == *name && !column.is_hidden));
        let in_yaml = |text: &str| {
            if text.contains('"') { format!("'{}'", text.replace('\'', "''")) } else { json::quoted(text) }
        };
        let key = |name: &str| {
            if name.chars().all(|c| c.is_alphanumeric() || c == '_') { name.to_owned() } else { json::quoted(name) }
        };
        let when: Vec<String> = cells.iter().map(|(name, cell)| format!("{}: {}", key(name), in_yaml(cell))).collect();
        let help = format!("add a rule or a `default:`\n  - when: {{{}}}", when.join(", "));
        let message = format!("no rule of `{}` matches some inputs", self.table.id);
        let diagnostic = Diagnostic::new(Code::Gap, self.table.rules_span, message, help)
            .label(format!("nothing covers {}", self.describe(region)));
        self.with_example(diagnostic, region, |matching| matching.is_empty())
    }
}

/// Grows a corner of an uncovered part of `within` until it is one whole gap, as a person would see it.
pub(super) fn widen(part: &Region, within: &Region, areas: &[Area<'_>], dimensions: &[&Classes]) -> Region {
    let mut gap: Region = part.iter().map(|classes| ClassSet::only(classes.hull().start)).collect();
    for (at, classes) in dimensions.iter().enumerate() {
        let is_in_line = |area: &&Area<'_>| {
            area.iter().zip(&gap).enumerate().all(|(other, (accepted, gap))| other == at || accepted.intersects(gap))
        };
        let seed = gap[at].hull().start;
        let free = within[at].difference(&ClassSet::union(areas.iter().filter(is_in_line).map(|area| area[at])));
        gap[at] = match classes.null() {
            _ if free == within[at] || matches!(classes.layout, Layout::Listed { .. }) => free,
            Some(null) if null == seed => ClassSet::only(null),
            _ => {
                let definite = free.intersection(&ClassSet::of_run(0..classes.definite().len() as u32));
                definite.runs().iter().filter(|run| run.contains(&seed)).cloned().collect()
            }
        };
    }
    gap
}
