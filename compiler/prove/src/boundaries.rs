//! Cases at the edges of every rule that can win, in each period of its dated values, and where a node is skipped.

use spine_core::index::ClassSet;
use spine_core::index::cover::Region;
use spine_core::json;
use spine_core::policy::Policy;

use super::network::{
    Case, Ending, Example, Found, Part, Question, Reading, Run, Search, Subject, intersection, wander,
};

/// The latest ones of a table each get a case for every rule.
const MOST_PERIODS: usize = 12;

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

pub fn of(policy: &Policy) -> Boundaries {
    let subject = Subject(policy);
    let (mut boundaries, mut builder, parts) = (Boundaries::default(), subject.builder(), subject.parts());
    parts.iter().for_each(|part| _ = builder.add(part, &|expr| expr));
    let network = builder.finish();
    let (mut search, stages) = (Search::new(&network), (0..parts.len()).collect::<Vec<_>>());
    let start = search.start(|at, case| case.is_verdict(&network.stages[at]) || case.ending == Ending::Overridden);
    let mut unreached = Vec::new();
    for (place, (part, stage)) in parts.iter().zip(&network.stages).enumerate() {
        for row in 0..stage.rows.len() {
            let rule = (row < stage.areas.len()).then_some(row as u32 + 1);
            let mut state = start.clone();
            let is_row = |case: &&Case| {
                case.ending == Ending::Collected || case.ending.error().is_none() && case.row == Some(row)
            };
            state.cases[place] = stage.cases.iter().filter(is_row).collect();
            match stage.areas.get(row) {
                Some(area) => state.region = intersection(&state.region, area),
                None => state.excluded.extend(&stage.areas),
            }
            let what = rule.map_or_else(|| "the default".to_owned(), |rule| format!("rule {rule}"));
            let name = if part.decision.is_some() { format!("{what} of {}", part.name) } else { what };
            let goal = rule.map_or(Goal::Default, Goal::Rule);
            let mut question = Reaches { subject, part, goal, name: name.clone(), found: Vec::new() };
            search.steps = Search::steps_for_one_rule();
            match search.find(state.clone(), &stages, &mut question) {
                Found::Yes | Found::No => boundaries.cases.append(&mut question.found),
                Found::Doubt | Found::OutOfSteps => unreached.push(question),
            }
            let Some(date) = stage.date() else { continue };
            let periods: Vec<u32> = state.region[date].classes().skip(1).collect();
            for &period in &periods[periods.len().saturating_sub(MOST_PERIODS)..] {
                let mut state = state.clone();
                state.region[date] = ClassSet::only(period);
                let name = format!("{name}, as of {}", network.dimensions[date].classes.describe(&state.region[date]));
                let mut question = Reaches { subject, part, goal, name, found: Vec::new() };
                search.steps = Search::steps_for_one_rule();
                search.find(state, &stages, &mut question);
                let is_new = |case: &Boundary| {
                    boundaries.cases.iter().all(|known| known.example != case.example || known.part != case.part)
                };
                boundaries.cases.extend(question.found.into_iter().find(is_new));
            }
        }
        let mut state = start.clone();
        state.cases[place].retain(|case| case.ending == Ending::Skipped);
        let name = format!("{} is skipped", part.name);
        let mut question = Reaches { subject, part, goal: Goal::Skipped, name, found: Vec::new() };
        search.steps = Search::steps_for_one_rule();
        match search.find(state, &stages, &mut question) {
            Found::Yes | Found::No => boundaries.cases.append(&mut question.found),
            Found::Doubt | Found::OutOfSteps => unreached.push(question),
        }
    }
    let (seeds, mut more): (Vec<_>, _) = (boundaries.cases.iter().map(|case| &case.example).collect(), Vec::new());
    if !unreached.is_empty() {
        wander(&network, subject, &seeds, &mut |example, run| {
            unreached.retain(|rule| rule.case(example, run, "within its bounds").map(|case| more.push(case)).is_none());
            unreached.is_empty()
        });
    }
    boundaries.cases.append(&mut more);
    boundaries.unreached = unreached.into_iter().map(|rule| rule.name).collect();
    boundaries
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Rule(u32),
    Default,
    Skipped,
}

struct Reaches<'a> {
    subject: Subject<'a>,
    part: &'a Part<'a>,
    goal: Goal,
    name: String,
    found: Vec<Boundary>,
}

impl Reaches<'_> {
    fn case(&self, example: &Example, run: &Run<'_>, end: &str) -> Option<Boundary> {
        let table = self.part.table;
        let verdict = |part: &Part<'_>| run.verdict(part.name)?.as_ref().ok();
        let outcomes = verdict(self.part)?;
        let is_reached = match self.goal {
            Goal::Rule(rule) => {
                outcomes.iter().any(|it| it.rule == Some(rule) || it.matched.iter().flatten().any(|&hit| hit == rule))
            }
            Goal::Default => outcomes.iter().any(|outcome| outcome.is_default),
            Goal::Skipped => run.is_skipped(self.part.name),
        };
        let parts = is_reached.then(|| self.subject.parts())?;
        if parts.iter().any(|part| verdict(part).is_none()) || !run.keeps_invariants() {
            return None;
        }
        let stops = |part: &&Part<'_>| {
            let is_overridden = example.overrides.iter().any(|(id, _)| id == part.name);
            is_overridden
                || part
                    .decision
                    .zip(verdict(part).and_then(|all| all.first()))
                    .is_some_and(|(node, outcome)| node.stops_for(&outcome.outputs))
        };
        let confirmed = |part: &Part<'_>| {
            part.table.outputs.iter().filter(|output| output.from_model).map(|output| output.name.clone()).collect()
        };
        let asked = parts.iter().filter(stops).map(|part| (part.name.to_owned(), confirmed(part))).collect();
        let is_each = self.part.decision.is_some_and(|node| node.for_each.is_some());
        let outputs = json::written(|out| match is_each {
            _ if self.goal == Goal::Skipped => out.push_str("null"),
            true => table.write_outputs_by_name(outcomes.iter().map(|outcome| &outcome.outputs[..]), out),
            false => table.write_outputs(&outcomes[0].outputs, out),
        });
        let rule = outcomes.first().and_then(|outcome| outcome.rule).filter(|_| self.part.decision.is_none());
        Some(Boundary {
            name: format!("{}, {end}", self.name),
            example: example.clone(),
            part: self.part.name.to_owned(),
            outputs,
            rule,
            asked,
        })
    }
}

impl Question for Reaches<'_> {
    fn confirm(&mut self, reading: &Reading<'_>, whole: &Region, part: &Region) -> bool {
        for (is_high, end) in [(false, "at its lower bounds"), (true, "at its upper bounds")] {
            // Another rule may win at the rule's own corner. A corner of the free part is then at that rule's edge.
            let corners =
                [whole, part].into_iter().filter_map(|region| reading.example(&reading.draft(region, &|_, _| is_high)));
            let others =
                reading.examples(part).skip(2).take(if self.found.is_empty() && is_high { usize::MAX } else { 0 });
            let case =
                corners.chain(others).find_map(|example| self.case(&example, &self.subject.run(&example).ok()?, end));
            self.found.extend(case.filter(|case| self.found.iter().all(|known| known.example != case.example)));
        }
        !self.found.is_empty()
    }
}
