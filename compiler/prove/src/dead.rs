//! Rules that can never win.

use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::index::ClassSet;
use spine_core::table::HitPolicy;
use spine_core::text;

use super::Analysis;
use spine_core::index::cover::{Cover, OutOfSteps, Steps, cover};

/// So that one hard rule does not use up the steps of all the others.
const STEPS_FOR_ONE_RULE: usize = 5_000_000;

impl Analysis<'_> {
    pub(super) fn dead_rules(&self, found: &mut Vec<Diagnostic>) -> Result<(), OutOfSteps> {
        // Under the other policies no rule hides another: they overlap, agree, or both count.
        let neighbours =
            matches!(self.table.hit_policy, HitPolicy::First | HitPolicy::Priority).then(|| self.neighbours());
        let (mut steps, mut ended) = (self.steps(), Ok(()));
        for (position, rule) in self.index.precedence.iter().map(|&rule| rule as usize).enumerate() {
            let area = &self.areas[rule];
            if let Some(dimension) = area.iter().position(|accepted| accepted.is_empty()) {
                found.push(self.empty(rule, dimension));
                continue;
            }
            let mut among =
                neighbours.as_ref().map_or(Ok(Vec::new()), |neighbours| neighbours.earlier(position, &mut steps))?;
            among.extend(self.impossible());
            // Most rules win at a corner, which is quick to try.
            let wins_at = |corner: fn(&ClassSet) -> u32| {
                !among
                    .iter()
                    .any(|&other| self.areas[other].iter().zip(area).all(|(other, own)| other.contains(corner(own))))
            };
            if wins_at(|own| own.hull().start) || wins_at(|own| own.hull().end - 1) {
                continue;
            }
            let mut share = Steps(STEPS_FOR_ONE_RULE);
            match cover(area.iter().copied().cloned().collect(), &self.areas, among, &mut share) {
                Ok(Cover::By(hiders)) => found.push(self.hidden(rule, &hiders)),
                Ok(Cover::Misses(_)) => {}
                Err(out_of_steps) => ended = Err(out_of_steps),
            }
            steps.spend(STEPS_FOR_ONE_RULE - share.0)?;
        }
        ended
    }

    fn dead(&self, rule: usize, label: String, help: &str) -> Diagnostic {
        let message = format!("rule {} of `{}` can never win", rule + 1, self.table.id);
        let mut diagnostic = Diagnostic::new(Code::DeadRule, self.table.rules[rule].span, message, help).label(label);
        diagnostic.rules.push(rule as u32 + 1);
        diagnostic
    }

    fn empty(&self, rule: usize, dimension: usize) -> Diagnostic {
        let column = &self.table.columns[self.index.dimensions[dimension].columns[0]];
        let label = format!("it accepts no value that `{}` can have", column.name);
        let null = if column.formula.expr.nullable { ", or null" } else { ", and never null" };
        self.dead(rule, label, "correct the cell, or remove the rule")
            .note(format!("`{}` is {}{null}", column.name, column.formula.set))
    }

    fn hidden(&self, rule: usize, hiders: &[usize]) -> Diagnostic {
        let hiders: Vec<usize> = hiders.iter().copied().filter(|hider| !self.impossible().contains(hider)).collect();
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
