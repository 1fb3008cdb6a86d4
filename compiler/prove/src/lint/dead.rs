//! Rules that can never win, or that can only fail.

use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::index::ClassSet;
use spine_core::index::cover::{Cover, OutOfSteps, Steps, cover};
use spine_core::table::{HitPolicy, Then};
use spine_core::text;

use super::Lint;
use crate::example::Scanned;
use crate::grid::Grid;
use crate::lower::{Lowering, Use};
use crate::search::{Answer, Doubt};
use crate::term::Lit;

/// So that one hard rule does not use up the steps of all the others.
const STEPS_FOR_ONE_RULE: usize = 5_000_000;
/// The solver needs an example for each rule, so it is spared longer tables.
const MOST_SOLVED_RULES: usize = 300;

/// How far a rule must get.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Matches,
    Wins,
    /// It wins, and its outputs can be computed.
    Succeeds,
}

impl Lint<'_, '_> {
    pub(super) fn dead_rules(&mut self, found: &mut Vec<Diagnostic>) -> Result<(), Doubt> {
        let ended = self.dead_in_the_grid(found).map_err(|OutOfSteps| Doubt::OUT_OF_STEPS);
        if !self.search.effort.is_brief && self.table.rules.len() <= MOST_SOLVED_RULES && !self.table.is_calculation {
            self.dead_by_the_solver(found);
        }
        ended
    }

    fn dead_in_the_grid(&self, found: &mut Vec<Diagnostic>) -> Result<(), OutOfSteps> {
        // Under the other policies no rule hides another: they overlap, agree, or both count.
        let neighbours = self.has_hiders().then(|| self.grid.neighbours(&self.areas));
        let (mut steps, mut ended) = (self.grid.steps(), Ok(()));
        let impossible = self.table.rules.len()..self.areas.len();
        for (position, rule) in self.grid.index.precedence.iter().map(|&rule| rule as usize).enumerate() {
            let area = &self.areas[rule];
            if let Some(dimension) = area.iter().position(|accepted| accepted.is_empty()) {
                found.push(self.empty(rule, dimension));
                continue;
            }
            // Most rules win at a corner, which is quick to try.
            let wins_at = |corner: fn(&ClassSet) -> u32| {
                let corner: Vec<u32> = area.iter().map(|own| corner(own)).collect();
                let holds_it = |other: usize| self.areas[other].iter().zip(&corner).all(|(own, at)| own.contains(*at));
                !impossible.clone().any(holds_it)
                    && neighbours.as_ref().is_none_or(|all| !all.any_earlier(position, &corner, holds_it))
            };
            if wins_at(|own| own.hull().start) || wins_at(|own| own.hull().end - 1) {
                continue;
            }
            let mut among = neighbours.as_ref().map_or(Ok(Vec::new()), |all| all.earlier(position, &mut steps))?;
            among.extend(impossible.clone());
            let mut share = Steps(STEPS_FOR_ONE_RULE);
            match cover(area.iter().copied().cloned().collect(), &self.areas, among, &mut share) {
                Ok(Cover::By(mut hiders)) => {
                    hiders.retain(|hider| !impossible.contains(hider));
                    found.push(self.hidden(rule, &hiders));
                }
                Ok(Cover::Misses(_)) => {}
                Err(out_of_steps) => ended = Err(out_of_steps),
            }
            steps.spend(STEPS_FOR_ONE_RULE - share.0)?;
        }
        ended
    }

    fn has_hiders(&self) -> bool {
        self.table.hit_policy.first_wins()
    }

    /// A rule that is neither shown to win nor proved dead goes unmentioned, since nothing rests on that.
    fn dead_by_the_solver(&mut self, found: &mut Vec<Diagnostic>) {
        let may_fail =
            |then: &Then| then.formula().is_some_and(|formula| formula.check.is_some() || formula.failure.is_some());
        let is_in_doubt = |&rule: &usize| {
            let is_reported = found.iter().any(|finding| finding.rules[0] as usize == rule + 1);
            !is_reported && (!self.is_plain() || self.table.rules[rule].then.iter().any(may_fail))
        };
        let mut unseen: Vec<usize> = (0..self.table.rules.len()).filter(is_in_doubt).collect();
        self.steps = self.search.effort.share(32);
        while !unseen.is_empty() {
            match self.reach(&unseen, Standing::Succeeds) {
                Answer::Found(_, (_, scanned)) => {
                    unseen.retain(|&rule| !self.stands(&scanned, rule, Standing::Succeeds))
                }
                Answer::Never => break,
                Answer::Open(_) => return,
            }
        }
        for rule in unseen {
            match self.reach(&[rule], Standing::Wins) {
                Answer::Never => found.push(self.unreached(rule)),
                Answer::Found(_, shown) => found.extend(self.failing(rule, shown)),
                Answer::Open(_) => {}
            }
        }
    }

    /// Looks for a case in which one of these rules gets so far.
    fn reach(&mut self, rules: &[usize], standing: Standing) -> Answer<super::Shown> {
        let (grid, has_hiders) = (self.grid, self.has_hiders());
        let holds = |lowering: &mut Lowering<'_>, one: &Use| {
            let mut ways = Vec::new();
            for row in one.decided.rows.iter().filter(|row| rules.contains(&row.place)) {
                let wins = if has_hiders && standing != Standing::Matches { row.wins } else { row.matches };
                ways.push(
                    lowering.terms.and(wins, if standing == Standing::Succeeds { !row.fails } else { Lit::TRUE }),
                );
            }
            let any = lowering.terms.any(ways);
            lowering.terms.and(one.decided.has_columns, any)
        };
        self.find(&holds, &|scanned| rules.iter().any(|&rule| stands(grid, scanned, rule, standing)))
    }

    fn stands(&self, scanned: &Scanned, rule: usize, standing: Standing) -> bool {
        stands(self.grid, scanned, rule, standing)
    }

    fn unreached(&mut self, rule: usize) -> Diagnostic {
        if let Some(Answer::Found(_, (_, scanned))) = self.has_hiders().then(|| self.reach(&[rule], Standing::Matches))
        {
            let hider = scanned.winners(self.table, &self.grid.index.precedence)[0];
            let mut finding = self.hidden(rule, &[hider]);
            finding.label = format!("another rule wins wherever it matches, such as rule {}", hider + 1);
            return finding;
        }
        self.dead(rule, "no case that can happen matches it".to_owned(), "correct its cells, or remove the rule")
    }

    fn failing(&self, rule: usize, shown: super::Shown) -> Option<Diagnostic> {
        let label = format!("wherever it wins, there is an error such as this: {}", shown.1.outcome.as_ref().err()?);
        let message = format!("rule {} of `{}` can only fail", rule + 1, self.table.id);
        let help = "correct its outputs, or widen their domains";
        let mut finding = Diagnostic::new(Code::FailingRule, self.table.rules[rule].span, message, help).label(label);
        finding.rules.push(rule as u32 + 1);
        Some(self.with_example(finding, shown))
    }

    fn dead(&self, rule: usize, label: String, help: &str) -> Diagnostic {
        let message = format!("rule {} of `{}` can never win", rule + 1, self.table.id);
        let mut diagnostic = Diagnostic::new(Code::DeadRule, self.table.rules[rule].span, message, help).label(label);
        diagnostic.rules.push(rule as u32 + 1);
        diagnostic
    }

    fn empty(&self, rule: usize, dimension: usize) -> Diagnostic {
        let column = &self.table.columns[self.grid.index.dimensions[dimension].columns[0]];
        let label = format!("it accepts no value that `{}` can have", column.name);
        let null = if column.formula.expr.nullable { ", or null" } else { ", and never null" };
        self.dead(rule, label, "correct the cell, or remove the rule")
            .note(format!("`{}` is {}{null}", column.name, column.formula.set))
    }

    fn hidden(&self, rule: usize, hiders: &[usize]) -> Diagnostic {
        let numbers = text::list(hiders.iter().map(|hider| hider + 1));
        let label = match hiders[..] {
            [] => {
                return self.dead(
                    rule,
                    "its cells cannot all hold at once, given which facts are null together".to_owned(),
                    "remove the rule",
                );
            }
            [_] => format!("rule {numbers} wins wherever it matches"),
            _ => format!("rules {numbers} together win wherever it matches"),
        };
        let help = match self.table.hit_policy {
            HitPolicy::Priority => "remove the rule, narrow those that hide it, or reorder the output's `values`",
            _ => "remove the rule, or move it above those that hide it",
        };
        let mut diagnostic = self.dead(rule, label, help);
        diagnostic.rules.extend(hiders.iter().map(|&hider| hider as u32 + 1));
        diagnostic
            .related
            .extend(hiders.iter().take(3).map(|&hider| (self.table.rules[hider].span, format!("rule {}", hider + 1))));
        diagnostic
    }
}

fn stands(grid: &Grid, scanned: &Scanned, rule: usize, standing: Standing) -> bool {
    let wins = || scanned.winners(&grid.table, &grid.index.precedence).contains(&rule);
    match standing {
        Standing::Matches => scanned.matching.iter().flatten().any(|&own| own == rule),
        Standing::Wins => wins(),
        Standing::Succeeds => wins() && scanned.computes(&grid.table, rule),
    }
}
