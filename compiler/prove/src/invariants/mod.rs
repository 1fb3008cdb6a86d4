//! Proving invariants, or finding a case that breaks one.
//!
//! A proof is about what the tables give. A person's override is held to the invariant when it is made.

mod items;
mod monotonic;
mod slope;

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::error::ErrorKind;
use spine_core::feel::survey::survey;
use spine_core::index::ClassSet;
use spine_core::index::cover::Steps;
use spine_core::invariant::{Claim, Condition, Invariant, Term};
use spine_core::{json, text, value};

use super::network::{
    Builder, Case, Duty, Ending, Example, Found, Need, Network, Part, Run, Search, State, Subject, Tried, Ways,
    narrowed,
};

use super::{Effort, Status};

/// A brief search tries a few examples, and is not begun where there are so many rules that it could not.
const BRIEF_STEPS: usize = 200_000;
const MOST_RULES_OF_A_BRIEF_SEARCH: usize = 1_000;

/// The status of each invariant, in order.
pub fn check(subject: Subject<'_>, effort: Effort, report: &mut Diagnostics) -> Vec<Status> {
    subject.invariants().iter().map(|invariant| prove(subject, invariant, effort, report)).collect()
}

pub fn prove(subject: Subject<'_>, invariant: &Invariant, effort: Effort, report: &mut Diagnostics) -> Status {
    let proof = Proof { subject, invariant, is_brief: effort == Effort::Brief && invariant.is_checked_at_run_time };
    let rules = || proof.parts_for(invariant.terms()).iter().map(|part| part.table.rules.len()).sum::<usize>();
    if proof.is_brief && rules() > MOST_RULES_OF_A_BRIEF_SEARCH {
        return Status::CheckedAtRunTime;
    }
    let result = match &invariant.claim {
        Claim::Expect(_) => proof.expectations(),
        Claim::Monotonic(claim) => proof.monotonic(claim),
    };
    // The search does not look for cases in which a condition cannot be computed, and those break it.
    let result = result.map(|found| if found == Found::No && proof.may_fail() { Found::Doubt } else { found });
    let (status, finding) = match result {
        Ok(Found::No) => match proof.never_applies() {
            Some(dead) => (Status::NeverApplies, Some(dead)),
            None => (Status::Proved, None),
        },
        Ok(_) if invariant.is_checked_at_run_time => (Status::CheckedAtRunTime, None),
        Ok(found) => (Status::Unproven, Some(proof.unproven(found))),
        Err(broken) if broken.code == Code::Invariant => (Status::False, Some(broken)),
        Err(refusal) => (Status::NotAnalysed, Some(refusal)),
    };
    report.0.extend(finding);
    status
}

#[derive(Clone, Copy)]
struct Proof<'a> {
    subject: Subject<'a>,
    invariant: &'a Invariant,
    is_brief: bool,
}

impl<'a> Proof<'a> {
    fn parts_for<'t>(self, terms: impl Iterator<Item = &'t Term>) -> Vec<Part<'a>> {
        self.subject.parts_below(terms.flat_map(|term| term.expr.paths()).map(|path| path.steps[0].name.as_str()))
    }

    fn may_fail(self) -> bool {
        let own = self.invariant.terms().filter(|term| term.computed.is_some()).map(|term| &term.expr);
        // A run in which one of these fails has no verdict at all, which matters only to an `expect`.
        let of_edges = self.subject.conditional_edges().map(|(_, only_if)| &only_if.in_scope);
        let mut conditions = own.chain(of_edges.filter(|_| !self.invariant.expected().is_empty()));
        conditions.any(|condition| {
            let surveyed = survey(&self.subject.term(condition), &[]);
            surveyed.fault.is_some() || !surveyed.doubtful_clocks.is_empty()
        })
    }

    /// The tables that the conditions depend on, and how each condition may come out.
    fn network(self, conditions: impl Iterator<Item = &'a Condition> + Clone) -> (Network<'a>, Vec<Ways>) {
        let mut builder: Builder<'a> = self.subject.builder();
        for part in self.parts_for(conditions.clone().map(|one| &one.term)) {
            builder.add(&part, &|expr| expr);
        }
        let test = |Condition { term, cell }: &'a Condition| match term.computed {
            Some(_) => builder.condition(&self.subject.term(&term.expr), &term.name),
            None => builder.cell(&self.subject.term(&term.expr), &term.name, cell),
        };
        let ways = conditions.map(test).collect();
        // Any other invariant that is in doubt is an error, so it is worth more examples.
        (Network { is_brief: self.invariant.is_checked_at_run_time, ..builder.finish() }, ways)
    }

    fn given<'n>(self, state: State<'n>, network: &Network<'_>, ways: &[Ways]) -> State<'n> {
        let given = ways[..self.invariant.given.len()].iter();
        let region = given.fold(state.region, |region, ways| narrowed(region, &ways.if_true, &network.dimensions));
        State { region, ..state }
    }

    fn is_given(self, run: &Run<'_>) -> bool {
        self.invariant.is_given(|term| run.value(term))
    }

    /// An error is a finding that the invariant is false.
    fn expectations(self) -> Result<Found, Diagnostic> {
        let (network, ways) = self.network(self.invariant.conditions());
        let (mut search, mut worst) = (Search::new(&network), Found::No);
        if self.is_brief {
            search.steps = Steps(BRIEF_STEPS);
        }
        let mut note = |found: Found, shown: Option<Diagnostic>| {
            worst = if found == Found::No || worst == Found::Doubt { worst } else { found };
            shown.map_or(Ok(()), Err)
        };
        let stages_for = |parts: &[Part<'_>]| -> Vec<usize> {
            (0..network.stages.len())
                .filter(|&at| parts.iter().any(|part| part.field == network.stages[at].part.field))
                .collect()
        };
        let given = || self.invariant.given.iter().map(|one| &one.term);

        let expectations = self.invariant.expected().iter().zip(&ways[self.invariant.given.len()..]);
        for (expected, way) in expectations.flat_map(|(one, ways)| ways.if_not.iter().map(move |way| (one, way))) {
            let mut state = self.given(search.start(|at, case| case.is_verdict(&network.stages[at])), &network, &ways);
            state.region = narrowed(state.region, way, &network.dimensions);
            let shows = |example: &Example, run: &Run<'_>| {
                let (broken, value) = self.invariant.broken_by(|term| run.value(term))?;
                let label = match &broken.term.computed {
                    Some(computed) => {
                        let found = if value.is_null() { "cannot be computed" } else { "is false" };
                        let read = computed.values(|term| run.value(term));
                        let read = value::describe(read.iter().map(|(name, value)| (*name, value)));
                        if computed.shown.is_empty() {
                            format!("this {found}")
                        } else {
                            format!("this {found} with {read}")
                        }
                    }
                    None => {
                        let found = value::describe([(broken.term.name.as_str(), &value)]);
                        format!("{found} here, and `{}` is expected", broken.cell.text)
                    }
                };
                Some(self.broken(broken.term.span, label, example, run))
            };
            let mut question = Tried { subject: self.subject, shows: &shows, shown: None };
            let found =
                search.find(state, &stages_for(&self.parts_for(given().chain([&expected.term]))), &mut question);
            note(found, question.shown)?;
        }

        // An error is an outcome too: where `given` holds, the tables must give what is expected.
        let known = stages_for(&self.parts_for(given()));
        for (failing, stage) in network.stages.iter().enumerate().filter(|(at, _)| !known.contains(at)) {
            let is_failure = |case: &Case| match &case.ending {
                Ending::Fails(duty) if duty.error == ErrorKind::InvalidFacts => !network.reads_only_facts(&duty.expr),
                Ending::Fails(duty) if duty.need == Need::Computable => {
                    given().all(|term| self.subject.term(&term.expr).op != duty.expr.op)
                }
                ending => ending.error().is_some(),
            };
            let state = search
                .start(|at, case| if at == failing { is_failure(case) } else { case.is_verdict(&network.stages[at]) });
            let shows = |example: &Example, run: &Run<'_>| {
                let error = run.verdict(stage.part.name)?.as_ref().err().filter(|_| self.is_given(run))?;
                let on_facts = |duty: &Duty| network.reads_only_facts(&duty.expr);
                let refuses = |duty: &Duty| on_facts(duty) && duty.refuses(run.values());
                let is_refusal = error.kind() == ErrorKind::InvalidFacts
                    && (stage.duties.iter().all(on_facts) || stage.duties.iter().any(refuses));
                (!is_refusal)
                    .then(|| self.broken(self.invariant.span, format!("there is no verdict: {error}"), example, run))
            };
            let mut question = Tried { subject: self.subject, shows: &shows, shown: None };
            let stages = [stages_for(&self.subject.parts_below([stage.part.field.as_str()])), known.clone()].concat();
            let found = search.find(self.given(state, &network, &ways), &stages, &mut question);
            note(found, question.shown)?;
        }
        Ok(worst)
    }

    fn never_applies(self) -> Option<Diagnostic> {
        let span = self.invariant.given.first()?.term.span;
        let (network, ways) = self.network(self.invariant.given.iter());
        let mut search = Search::new(&network);
        let mut state = self.given(search.start(|_, case| case.ending.error().is_none()), &network, &ways);
        // Facts that a column refuses are no case at all.
        if let Some(table) = self.subject.0.lone_table() {
            for column in &table.columns {
                let expr = self.subject.term(&column.formula.expr);
                let Some(at) = network.dimensions.iter().position(|one| one.expr.op == expr.op) else { continue };
                let valid: ClassSet = network.dimensions[at].classes.touching(&column.formula.set, true);
                state.region[at] = state.region[at].intersection(&valid);
            }
        }
        let mut question = Tried { subject: self.subject, shows: &|_, _| Some(()), shown: None };
        let found = search.find(state, &(0..network.stages.len()).collect::<Vec<_>>(), &mut question);
        let message = format!("the invariant \"{}\" never applies", self.invariant.name);
        (found == Found::No).then(|| {
            Diagnostic::new(Code::DeadInvariant, span, message, "correct its `given`, or remove it")
                .label("no case meets all of these")
        })
    }

    fn unproven(self, found: Found) -> Diagnostic {
        let label = match found {
            Found::OutOfSteps => "the search ran out of steps",
            _ => "it rests on a computed value, and no case was found that breaks it",
        };
        let help = match self.invariant.claim {
            Claim::Expect(_) => "narrow its `given`, give the facts bounds in a schema, or add `check: run_time`",
            Claim::Monotonic(_) => "narrow its `given`, or state it of each table on the way",
        };
        let message = format!("the invariant \"{}\" cannot be proved", self.invariant.name);
        Diagnostic::new(Code::UnprovenInvariant, self.invariant.span, message, help).label(label)
    }

    fn broken(self, span: spine_core::diagnostic::Span, label: String, example: &Example, run: &Run<'_>) -> Diagnostic {
        let message = format!("the invariant \"{}\" is false", self.invariant.name);
        let help = "change the rules, or narrow the invariant's `given`";
        let mut diagnostic = Diagnostic::new(Code::Invariant, span, message, help).label(label);
        (diagnostic.facts, diagnostic.more) = (Some(example.facts.clone()), example.more());
        let parts = self.subject.parts();
        for part in &parts {
            let prefix = if part.decision.is_some() { format!("{}.", part.name) } else { String::new() };
            diagnostic
                .example
                .extend(run.columns(part.name).into_iter().map(|(name, value)| (format!("{prefix}{name}"), value)));
        }
        diagnostic.notes.push(self.path(run));
        let rule = |part: &Part<'_>| run.verdict(part.name)?.as_ref().ok()?.first()?.rule;
        let read = self.parts_for(self.invariant.terms());
        let fired = read.iter().rev().take(3).filter_map(|part| Some((part, rule(part)?)));
        diagnostic.related.extend(
            fired.map(|(part, rule)| {
                (part.table.rules[rule as usize - 1].span, format!("rule {rule} of `{}`", part.name))
            }),
        );
        match self.subject.0.lone_table() {
            Some(_) => diagnostic.rules.extend(rule(&parts[0])),
            None => {
                let fired = parts.iter().map(|part| (part.name, rule(part).map(i64::from)));
                let fired = json::written(|out| {
                    json::write_object(fired, out, |rule, out| value::Value::from(rule).write_json(out))
                });
                diagnostic.more.push(("nodes", fired));
            }
        }
        diagnostic
    }

    /// The rule that fired at each node.
    fn path(self, run: &Run<'_>) -> String {
        let parts = self.subject.parts();
        text::list(parts.iter().filter_map(|part| Some(format!("`{}` ends in {}", part.name, run.tell(part.name)?))))
    }
}
