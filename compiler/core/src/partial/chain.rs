//! Deciding a workflow's `results` while some of its facts are still missing.
//!
//! Each table is asked in turn. An output that is not settled is a missing fact to the nodes above,
//! narrowed to the values that it can have. Outputs are taken to be independent of each other, so
//! more may be listed as missing than can really matter, and never less.

use std::sync::Arc;

use super::condition::{Condition as OnlyIf, Runs};
use super::facts::Questions;
use super::node::{Asking, Missing, NodeAnswer, NodeInterview, Slot, Slots};
use super::{Interview, Possible};
use crate::budget::Budget;
use crate::error::{self, Error, ErrorKind};
use crate::feel::eval::Scope;
use crate::feel::survey::survey_closely;
use crate::invariant::{Condition, Invariant, Term};
use crate::json::Json;
use crate::policy::{Counted, Decision, Indexed, Node, People, Policy, Response, Source};
use crate::value::Value;

pub struct ChainInterview {
    indexed: Arc<Indexed>,
    /// The `only_if` of each edge node.
    edges: Vec<Option<OnlyIf>>,
    /// What the date reads, if the workflow holds that to a range.
    date: Option<Questions>,
    /// One for each node that has a table.
    nodes: Vec<NodeInterview>,
    results: Vec<Counted>,
    /// What the workflow's own invariants read.
    checked: Questions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Every way of filling in the facts completes, with the same results.
    Decided,
    /// Every way stops for the person at this place, with the same recommendation.
    Waiting(usize),
    Unknown,
}

pub struct ChainAnswer {
    pub standing: Standing,
    /// The dotted paths of the facts and edges' answers that can still matter, sorted.
    pub missing: Vec<String>,
    /// By place. It ends at the first node that may stop for a person.
    pub nodes: Vec<(usize, NodeAnswer)>,
}

/// How far the walk has got.
#[derive(Default)]
struct Progress {
    nodes: Vec<(usize, NodeAnswer)>,
    missing: Missing,
    is_open: bool,
    /// Whether a person may have been asked by now.
    may_wait: bool,
    /// The node that no run gets past. Those after it matter only to the invariants, which look ahead.
    end: Option<usize>,
    /// What decides whether a node after that fails, and so whether an invariant applies to it.
    doubts_ahead: Option<Missing>,
}

impl Progress {
    fn hangs_on(&mut self, missing: &Missing) {
        self.is_open = true;
        self.missing.extend(missing.iter().cloned());
    }
}

impl ChainInterview {
    pub fn new(indexed: Arc<Indexed>) -> Self {
        let policy = &*indexed.policy;
        let conditions = checked_invariants(policy).flat_map(Invariant::conditions);
        Self {
            edges: policy.edges().map(|(_, edge)| edge.only_if.clone().map(OnlyIf::new)).collect(),
            date: policy
                .bounded_date()
                .map(|(date, _)| Questions::new(policy.facts.clone(), date.expr.paths().into_iter())),
            nodes: policy.decisions().map(|(_, _, decision)| NodeInterview::new(policy, decision)).collect(),
            results: policy.results(),
            checked: Questions::new(policy.scope().into(), conditions.flat_map(|one| one.term.expr.paths())),
            indexed,
        }
    }

    /// That of the table node at this place.
    pub fn of_node(&self, place: usize) -> &Interview {
        &self.nodes[place + self.nodes.len() - self.indexed.policy.nodes.len()].interview
    }

    pub fn is_result(&self, place: usize) -> bool {
        self.results.iter().any(|result| result.node == place)
    }

    /// `given` has the JSON of each fact and then of each edge's answer. Each has been validated
    /// leniently. It is an error only if every way of filling in the rest is.
    pub fn answer(&self, given: Vec<Option<Json<'_>>>, mut people: impl People) -> Result<ChainAnswer, Error> {
        let policy = &*self.indexed.policy;
        let mut slots = Slots { policy, slots: given.into_iter().map(Slot::Given).collect() };
        let mut progress = Progress::default();
        let budget = Budget::in_language(policy.language);
        self.check_date(&slots, &mut progress)?;
        self.skip_edges(&mut slots, &mut progress)?;
        for ((place, Node { id, .. }, decision), node) in policy.decisions().zip(&self.nodes) {
            if decision.reads().any(|source| matches!(slots.get(source), Slot::Failed)) {
                slots.slots.push(Slot::Failed);
                continue;
            }
            let evaluator = self.indexed.evaluator(place);
            let answer = Asking { node, decision, evaluator, slots: &slots, budget: &budget }.answer(id);
            budget.shared.clear();
            let slot = match answer {
                Ok(answer) => self.follow(place, decision, answer, &mut people, &mut progress)?,
                Err(error) if !progress.may_wait => return Err(policy.error_at(place, error)),
                Err(_) => {
                    progress.end.get_or_insert(place);
                    Slot::Failed
                }
            };
            slots.slots.push(slot);
        }
        self.check_invariants(&slots, &mut progress)?;
        let standing = match progress.end {
            _ if progress.is_open => Standing::Unknown,
            Some(place) => Standing::Waiting(place),
            None => Standing::Decided,
        };
        Ok(ChainAnswer { standing, missing: progress.missing.into_iter().collect(), nodes: progress.nodes })
    }

    /// A date that is missing is taken to be in its range, as any missing fact is taken to be valid.
    /// Computing it may still fail.
    fn check_date(&self, slots: &Slots<'_>, progress: &mut Progress) -> Result<(), Error> {
        let policy = slots.policy;
        let Some((questions, (date, _))) = self.date.as_ref().zip(policy.bounded_date()) else { return Ok(()) };
        let source = |name: &str| Source::Fact(policy.facts.position(name).unwrap_or_default());
        let known = questions.know(|name| slots.root(source(name)));
        if questions.missing(&known).next().is_none() {
            return policy.check_date(&known.facts);
        }
        if survey_closely(&questions.remainder(&date.expr, &known), &[]).may_go_wrong() {
            let paths = questions.missing(&known).map(|question| questions.path(question));
            progress.hangs_on(&paths.flat_map(|path| slots.lacking(source(&path.steps[0].name), path)).collect());
        }
        Ok(())
    }

    /// The answer of an edge node counts only where its `only_if` is true.
    fn skip_edges(&self, slots: &mut Slots<'_>, progress: &mut Progress) -> Result<(), Error> {
        let policy = slots.policy;
        let budget = Budget::in_language(policy.language);
        for (place, only_if) in self.edges.iter().enumerate().filter_map(|(place, own)| Some((place, own.as_ref()?))) {
            let runs = only_if.runs(&policy.nodes[place].id, slots, &budget);
            let slot = &mut slots.slots[policy.slot_of(Source::Node(place))];
            match runs.map_err(|error| policy.error_at(place, error))? {
                Runs::Yes => {}
                Runs::No => *slot = Slot::Decided(Value::Null),
                Runs::Unknown { missing, may_fail } => {
                    if may_fail {
                        progress.hangs_on(&missing);
                    }
                    if let Slot::Given(answer) = *slot {
                        *slot = Slot::MayBeSkipped(missing, answer);
                    }
                }
            }
        }
        Ok(())
    }

    /// Notes what a node's answer means for the run, and gives what the nodes above know of it.
    fn follow<'a>(
        &self,
        place: usize,
        decision: &Decision,
        answer: NodeAnswer,
        people: &mut impl People,
        progress: &mut Progress,
    ) -> Result<Slot<'a>, Error> {
        let may_stop = may_stop(decision, &answer);
        if !progress.may_wait {
            progress.nodes.push((place, answer.clone()));
        }
        let Some(verdicts) = &answer.decided else {
            let mut results = self.results.iter().filter(|result| result.node == place);
            let has_open_result = results.any(|result| answer.settled(result.output).is_none());
            if progress.end.is_none() && (has_open_result || answer.may_fail || may_stop) {
                progress.hangs_on(&answer.missing);
                progress.may_wait |= may_stop;
            } else if answer.may_fail {
                progress.doubts_ahead.get_or_insert_default().extend(answer.missing.iter().cloned());
            }
            return Ok(Slot::Open(answer));
        };
        if answer.is_skipped {
            return Ok(Slot::Decided(Value::Null));
        }
        if may_stop && progress.end.is_none() {
            match people(place, &verdicts[0]) {
                Ok(Some(Response::Accepts)) => {}
                Ok(None) => (progress.end, progress.may_wait) = (Some(place), true),
                Ok(Some(Response::Overrides(_))) => return Err(self.partial_override(place)),
                Err(error) => return Err(error),
            }
        }
        Ok(Slot::Decided(decision.seen_above(verdicts.iter().cloned())))
    }

    fn partial_override(&self, place: usize) -> Error {
        let why = "an override is held to the whole case: give every fact, and leave out `--partial`";
        error::invalid_decision(&self.indexed.policy.nodes[place].id, error::fault("/outputs", why))
    }

    /// A case is not decided while an invariant may yet refuse it.
    fn check_invariants(&self, slots: &Slots<'_>, progress: &mut Progress) -> Result<(), Error> {
        let policy = slots.policy;
        let source = |name: &str| policy.source_named(name).expect("an invariant reads only facts and nodes");
        let known = self.checked.know(|name| slots.root(source(name)));
        let read = |term: &Term| self.checked.read_by(&term.expr.paths());
        let has_failed = |term: &Term| {
            policy.nodes_read(term).into_iter().any(|place| matches!(slots.get(Source::Node(place)), Slot::Failed))
        };
        let value = |term: &Term| {
            let is_known = read(term).into_iter().all(|question| known.has(question));
            let scope = Scope::of_facts(&known.facts).in_language(policy.language);
            is_known.then(|| term.or_failed(scope.value(&term.expr))).flatten()
        };
        // Whether a case may pass the condition or, if not `passes`, fail it.
        let may_be = |Condition { term, cell }: &Condition, passes: bool| match read(term)[..] {
            _ if has_failed(term) => false,
            ref questions if questions.iter().all(|&question| known.has(question)) => {
                value(term).is_some_and(|value| cell.accepts(&value) == passes)
            }
            [only] if term.expr.as_path() == Some(self.checked.path(only)) => {
                known.narrowed(only).is_none_or(|values| values.iter().any(|value| cell.accepts(value) == passes))
            }
            _ => true,
        };
        for invariant in checked_invariants(policy) {
            let may_apply = invariant.given.iter().all(|given| may_be(given, true));
            if !may_apply || !invariant.expected().iter().any(|expected| may_be(expected, false)) {
                continue;
            }
            let place = policy.last_node_read(invariant);
            if let Some(doubts) = progress.doubts_ahead.take() {
                progress.hangs_on(&doubts);
            }
            if !progress.is_open {
                invariant.check(value).map_err(|why| policy.error_at(place, why))?;
            }
            let lacking = invariant.conditions().flat_map(|one| read(&one.term)).filter(|&at| !known.has(at));
            let paths = lacking.map(|question| self.checked.path(question));
            progress.hangs_on(&paths.flat_map(|path| slots.lacking(source(&path.steps[0].name), path)).collect());
            if let Some((_, node)) = progress.nodes.iter_mut().find(|(own, _)| *own == place) {
                node.may_fail = true;
                node.possible.push(Possible::Error(ErrorKind::BrokenInvariant));
            }
        }
        Ok(())
    }
}

fn checked_invariants(policy: &Policy) -> impl Iterator<Item = &Invariant> {
    policy.invariants.iter().filter(|invariant| invariant.is_checked_without_proof)
}

fn may_stop(decision: &Decision, answer: &NodeAnswer) -> bool {
    let Some(human) = &decision.human else { return false };
    match &answer.decided {
        Some(verdicts) => verdicts.first().is_some_and(|outputs| decision.stops_for(outputs)),
        None => human.when.iter().all(|(output, cell)| {
            answer
                .outputs
                .get(*output)
                .and_then(Option::as_ref)
                .is_none_or(|values| values.iter().any(|value| cell.accepts(value)))
        }),
    }
}
