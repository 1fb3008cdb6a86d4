//! Which nodes run, by the branches that switches take.

use std::collections::{BTreeMap, BTreeSet};

use crate::gorules::term::Term;

/// A switch takes one of its branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Choice {
    pub switch: usize,
    pub branch: usize,
}

/// When a node runs, or an edge is followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    Always,
    /// After any of them. With none, it is never.
    After(BTreeSet<Choice>),
}

pub struct Switch {
    pub route: Route,
    pub takes_one: bool,
    /// Sets of branches of which it takes at least one whenever it runs.
    pub covers: Vec<BTreeSet<usize>>,
    /// For each branch, whether it is taken. That is false if the switch is skipped.
    pub conditions: Vec<Term>,
}

#[derive(Default)]
pub struct Routes {
    /// Each with the choices that are sure to have been made when it runs.
    switches: BTreeMap<usize, (Switch, BTreeSet<Choice>)>,
}

impl Route {
    pub fn never() -> Self {
        Self::After(BTreeSet::new())
    }
}

impl Routes {
    pub fn add(&mut self, node: usize, switch: Switch) {
        let made = self.sure_on(&switch.route);
        self.switches.insert(node, (switch, made));
    }

    /// When any of them is followed. Where that takes in all of a switch's ways, it is when the switch runs.
    pub fn any<'a>(&self, routes: impl IntoIterator<Item = &'a Route>) -> Route {
        let mut choices: BTreeSet<Choice> = BTreeSet::new();
        for route in routes {
            let Route::After(own) = route else { return Route::Always };
            choices.extend(own);
        }
        while let Some(covered) =
            choices.iter().map(|choice| choice.switch).find(|&switch| self.is_covered(switch, &choices))
        {
            let Route::After(before) = &self.switches[&covered].0.route else { return Route::Always };
            choices.retain(|choice| choice.switch != covered);
            choices.extend(before);
        }
        Route::After(choices)
    }

    fn is_covered(&self, switch: usize, choices: &BTreeSet<Choice>) -> bool {
        let has_all =
            |branches: &BTreeSet<usize>| branches.iter().all(|&branch| choices.contains(&Choice { switch, branch }));
        self.switches[&switch].0.covers.iter().any(has_all)
    }

    /// Whether `then` is sure to be followed wherever `given` is.
    pub fn implies(&self, given: &Route, then: &Route) -> bool {
        match (given, then) {
            (_, Route::Always) => true,
            (Route::Always, _) => false,
            (Route::After(given), Route::After(then)) => {
                given.iter().all(|choice| !self.sure_with(*choice).is_disjoint(then))
            }
        }
    }

    /// Whether no run can follow both.
    pub fn exclude(&self, first: &Route, second: &Route) -> bool {
        let (Route::After(first), Route::After(second)) = (first, second) else { return false };
        let clash = |ours: &Choice, theirs: &Choice| {
            ours.switch == theirs.switch && ours.branch != theirs.branch && self.switches[&ours.switch].0.takes_one
        };
        let exclude = |ours: &Choice, theirs: &Choice| {
            let theirs = self.sure_with(*theirs);
            self.sure_with(*ours).iter().any(|ours| theirs.iter().any(|theirs| clash(ours, theirs)))
        };
        first.iter().all(|ours| second.iter().all(|theirs| exclude(ours, theirs)))
    }

    pub fn condition(&self, route: &Route) -> Term {
        let Route::After(choices) = route else { return Term::boolean(true) };
        Term::any(choices.iter().map(|choice| self.is_made(choice)))
    }

    /// It repeats the conditions of the nodes before, from which the compiler sees that those have run.
    pub fn only_if(&self, route: &Route) -> Term {
        Term::all(self.sure_on(route).iter().map(|choice| self.is_made(choice)).chain([self.condition(route)]))
    }

    fn is_made(&self, choice: &Choice) -> Term {
        self.switches[&choice.switch].0.conditions[choice.branch].clone()
    }

    fn sure_with(&self, choice: Choice) -> BTreeSet<Choice> {
        &self.switches[&choice.switch].1 | &BTreeSet::from([choice])
    }

    fn sure_on(&self, route: &Route) -> BTreeSet<Choice> {
        let Route::After(choices) = route else { return BTreeSet::new() };
        choices.iter().map(|choice| self.sure_with(*choice)).reduce(|shared, own| &shared & &own).unwrap_or_default()
    }
}
