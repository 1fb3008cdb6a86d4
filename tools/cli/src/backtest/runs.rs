//! Running a workflow again from a record. No agent is called and nobody is asked.

use spine_core::json::{self, Json, Tape};
use spine_runtime::workflow::view::{self, Entry, EntryKind, RecordView};
use spine_runtime::workflow::{AskPerson, Reply, Workflow};
use spine_runtime::{Decision, Error, ErrorKind, Record, Step, Timestamp};

use super::result::{By, Reason};
use super::tally::{Change, Finding, Side};

/// No table reads the clock, and no record that is made here is kept.
const NOW: Timestamp = Timestamp::UNIX_EPOCH;

pub type SetApart = (Reason, String);

/// The record of a run that is given these facts and nothing else.
pub fn first_run(workflow: &Workflow, facts: &[u8]) -> Result<Record, SetApart> {
    drive(workflow, facts, None)
}

/// What becomes of a recorded run under another policy.
pub fn compare(case: String, old: &Record, facts: Option<&[u8]>, new: &Workflow) -> Finding {
    let tape = parsed(old);
    let old = RecordView::new(tape.root());
    let facts = facts.unwrap_or(old.facts().map_or("", Json::source).as_bytes());
    match drive(new, facts, Some(old)).map(|new| changes(old, RecordView::new(parsed(&new).root()))) {
        Ok(nodes) if nodes.is_empty() => Finding::Unchanged,
        Ok(nodes) => Finding::Changed { case, facts: String::from_utf8_lossy(facts).into_owned(), nodes },
        Err((reason, why)) => Finding::Apart { case, reason, why },
    }
}

pub fn workflow_name(record: &Record) -> Option<String> {
    Some(RecordView::new(parsed(record).root()).workflow_name()?.into_owned())
}

fn parsed(record: &Record) -> Tape<'_> {
    view::parse(record.as_json()).expect("a record that Spine has written is JSON")
}

fn drive(workflow: &Workflow, facts: &[u8], old: Option<RecordView<'_>>) -> Result<Record, SetApart> {
    let misfit = |error: Error| (Reason::NoLongerFits, error.to_string());
    let mut step = workflow.start(workflow.read_facts(facts).map_err(misfit)?, NOW);
    loop {
        step = match step {
            Ok(Step::Done(done)) => return Ok(done.record()),
            Ok(Step::Agent(ask)) if ask.request().is_draft => ask.skip_draft(),
            Ok(Step::Agent(ask)) => match old.and_then(|old| Some(old.entry(ask.node())?.kind.answer()?.value)) {
                Some(answer) => ask.answer(Reply::supplied(answer.source()), NOW),
                None => return Err((Reason::NeedsAgent, format!("there is no answer for `{}`", ask.node()))),
            },
            Ok(Step::Person(ask)) => match old.map(|old| standing_decision(old, &ask)).transpose()?.flatten() {
                Some(decision) => ask.decide(&decision, NOW),
                None => return Ok(ask.park()),
            },
            Err(error) => {
                let is_misfit = matches!(error.kind(), ErrorKind::GateRejected | ErrorKind::InvalidFacts);
                let failed_before = old
                    .and_then(RecordView::error)
                    .is_some_and(|before| Some(&*before.node) == error.node() && before.code == error.code());
                return error.record().filter(|_| !is_misfit || failed_before).cloned().ok_or_else(|| misfit(error));
            }
        };
    }
}

/// A decision stands only if the person would be given the same recommendation, and could decide the same.
/// It is `None` if they never answered that question.
fn standing_decision(old: RecordView<'_>, ask: &AskPerson) -> Result<Option<Decision>, SetApart> {
    let (node, parked) = (ask.node(), ask.park());
    let tape = parsed(&parked);
    let waiting = RecordView::new(tape.root()).entry(node);
    let now = waiting.and_then(|entry| Some(entry.kind.human()?.recommendation.source())).unwrap_or_default();
    let again = |why: String| (Reason::NeedsPerson, format!("`{node}`: {why}"));
    let human = match old.entry(node).map(|entry| entry.kind) {
        Some(EntryKind::Human(human)) if human.is_asked => human,
        _ => return Err(again(format!("nobody was asked, and now the table recommends {now}"))),
    };
    let before = human.recommendation.source();
    if before != now {
        return Err(again(format!("the table recommended {before}, and now recommends {now}")));
    }
    let Some(decision) = human.decision.as_ref().map(Decision::recorded) else { return Ok(None) };
    ask.check(&decision).map_err(|why| again(format!("the decision is no longer permitted: {why}")))?;
    Ok(Some(decision))
}

/// Each node that gives a verdict, as far as the run got.
fn sides(run: RecordView<'_>) -> Vec<(String, Side)> {
    let mut sides: Vec<_> = run.entries().filter_map(|entry| Some((entry.id.to_string(), side(&entry)?))).collect();
    // A person who gave no answer has an entry already.
    if let Some(error) = run.error().filter(|error| run.entry(&error.node).is_none()) {
        sides.push((error.node.into_owned(), Side::without_verdict(By::Error(error.code.into_owned()))));
    }
    sides
}

/// A node that only one run reached is passed over if the node that stopped the other has changed.
fn changes(old: RecordView<'_>, new: RecordView<'_>) -> Vec<Change> {
    let (before, after) = (sides(old), sides(new));
    let find = |run: RecordView<'_>, sides: &[(String, Side)], node: &str| {
        let found = sides.iter().find(|(id, _)| id == node).map(|(_, side)| side.clone());
        found.or_else(|| (!run.declares(node)).then(|| Side::without_verdict(By::Absent)))
    };
    let removed = before.iter().filter(|(node, _)| after.iter().all(|(id, _)| id != node));
    let change = |(node, _): &(String, Side)| {
        Some(Change { node: node.clone(), old: find(old, &before, node)?, new: find(new, &after, node)? })
    };
    let changes: Vec<_> =
        after.iter().chain(removed).filter_map(change).filter(|change| !change.old.is_same(&change.new)).collect();
    // An invariant that is checked at run time stops a run before any node.
    let alone = |(node, own): &(String, Side), others: &[(String, Side)]| {
        let is_alone = matches!(own.by, By::Error(_)) && others.iter().all(|(id, _)| id != node);
        is_alone.then(|| (node.clone(), own.clone(), Side::without_verdict(By::Unreached)))
    };
    let failed_now =
        after.iter().filter_map(|side| alone(side, &before)).map(|(node, new, old)| Change { node, old, new });
    let failed_then =
        before.iter().filter_map(|side| alone(side, &after)).map(|(node, old, new)| Change { node, old, new });
    if changes.is_empty() { failed_now.chain(failed_then).collect() } else { changes }
}

fn side(entry: &Entry<'_>) -> Option<Side> {
    if let EntryKind::ForEach(items) = entry.kind {
        let mut rules: Vec<u32> = items.iter().flat_map(|item| item.rules()).collect();
        rules.sort_unstable();
        rules.dedup();
        let lists = json::written(|out| items.write_outputs_by_name(out));
        return Some(Side { by: By::Rules(rules), outputs: Some(lists) });
    }
    let verdict = entry.kind.verdict()?;
    let Some(outputs) = verdict.outputs() else { return Some(Side::without_verdict(By::Waiting)) };
    let by = match entry.decision() {
        Some(made) if made.is_override => By::Override,
        _ if verdict.is_default() => By::Default,
        _ => By::Rules(verdict.rules().collect()),
    };
    Some(Side { by, outputs: Some(outputs.source().to_owned()) })
}
