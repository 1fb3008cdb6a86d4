//! Running a workflow again from a record. No agent is called and nobody is asked.

use spine_core::json::{self, Json, Tape};
use spine_core::limits;
use spine_runtime::workflow::{AskPerson, Reply, Workflow};
use spine_runtime::{Decision, Error, ErrorKind, Record, Step, Timestamp, from_json};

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
    let old = Run(tape.root());
    let facts = facts.unwrap_or(old.0.get("facts").map_or("", Json::source).as_bytes());
    match drive(new, facts, Some(old)).map(|new| changes(old, Run(parsed(&new).root()))) {
        Ok(nodes) if nodes.is_empty() => Finding::Unchanged,
        Ok(nodes) => Finding::Changed { case, facts: String::from_utf8_lossy(facts).into_owned(), nodes },
        Err((reason, why)) => Finding::Apart { case, reason, why },
    }
}

pub fn workflow_name(record: &Record) -> Option<String> {
    Some(parsed(record).root().get("workflow")?.get("name")?.as_str()?.into_owned())
}

fn parsed(record: &Record) -> Tape<'_> {
    json::parse_to_depth(record.as_json(), 2 * limits::DEPTH).expect("a record that Spine has written is JSON")
}

fn drive(workflow: &Workflow, facts: &[u8], old: Option<Run<'_>>) -> Result<Record, SetApart> {
    let misfit = |error: Error| (Reason::NoLongerFits, error.to_string());
    let mut step = workflow.start(workflow.read_facts(facts).map_err(misfit)?, NOW);
    loop {
        step = match step {
            Ok(Step::Done(done)) => return Ok(done.record()),
            Ok(Step::Agent(ask)) if ask.request().is_draft => ask.skip_draft(),
            Ok(Step::Agent(ask)) => match old.and_then(|old| old.entry(ask.node())?.get("answer")) {
                Some(answer) => ask.answer(Reply::supplied(answer.source()), NOW),
                None => return Err((Reason::NeedsAgent, format!("there is no answer for `{}`", ask.node()))),
            },
            Ok(Step::Person(ask)) => match old.map(|old| old.standing_decision(&ask)).transpose()?.flatten() {
                Some(decision) => ask.decide(&decision, NOW),
                None => return Ok(ask.park()),
            },
            Err(error) => {
                let is_misfit = matches!(error.kind(), ErrorKind::GateRejected | ErrorKind::InvalidFacts);
                let failed_before = old
                    .and_then(Run::failure)
                    .is_some_and(|(node, code)| Some(&*node) == error.node() && code == error.code());
                return error.record().filter(|_| !is_misfit || failed_before).cloned().ok_or_else(|| misfit(error));
            }
        };
    }
}

/// A record's JSON.
#[derive(Clone, Copy)]
struct Run<'a>(Json<'a>);

impl<'a> Run<'a> {
    fn entries(self) -> impl Iterator<Item = Json<'a>> {
        self.0.get("nodes").into_iter().flat_map(Json::items)
    }

    fn entry(self, node: &str) -> Option<Json<'a>> {
        self.entries().find(|entry| text(*entry, "id").as_deref() == Some(node))
    }

    /// The node and the code of the error that ended it.
    fn failure(self) -> Option<(String, String)> {
        let error = self.0.get("error")?;
        text(error, "node").zip(text(error, "code"))
    }

    /// A decision stands only if the person would be given the same recommendation, and could decide the same.
    /// It is `None` if they never answered that question.
    fn standing_decision(self, ask: &AskPerson) -> Result<Option<Decision>, SetApart> {
        let (node, parked) = (ask.node(), ask.park());
        let tape = parsed(&parked);
        let now = Run(tape.root()).entry(node).and_then(|entry| entry.get("recommendation")).map_or("", Json::source);
        let again = |why: String| (Reason::NeedsPerson, format!("`{node}`: {why}"));
        let Some(entry) = self.entry(node).filter(|entry| entry.get("asked").and_then(Json::as_bool) == Some(true))
        else {
            return Err(again(format!("nobody was asked, and now the table recommends {now}")));
        };
        let [before, outputs] = ["recommendation", "outputs"].map(|key| entry.get(key).map_or("", Json::source));
        if before != now {
            return Err(again(format!("the table recommended {before}, and now recommends {now}")));
        }
        let Some(made) = entry.get("decision").filter(|decision| !decision.is_null()) else { return Ok(None) };
        let [by, reason] = ["decided_by", "reason"].map(|key| made.get(key).map_or("null", Json::source));
        let decision = from_json(format!(r#"{{"decided_by":{by},"reason":{reason},"outputs":{outputs}}}"#));
        let permitted = decision.and_then(|decision| ask.check(&decision).map(|()| decision));
        permitted.map(Some).map_err(|why| again(format!("the decision is no longer permitted: {why}")))
    }

    /// Each node that gives a verdict, as far as the run got.
    fn sides(self) -> Vec<(String, Side)> {
        let verdicts = self.entries().filter(|entry| entry.get("table_id").is_some());
        let mut sides: Vec<_> = verdicts.filter_map(|entry| Some((text(entry, "id")?, side(entry)))).collect();
        // A person who gave no answer has an entry already.
        let failure = self.failure().filter(|(node, _)| self.entry(node).is_none());
        sides.extend(failure.map(|(node, code)| (node, Side::without_verdict(By::Error(code)))));
        sides
    }

    fn has_node(self, node: &str) -> bool {
        let declared = self.0.get("snapshot").and_then(|snapshot| snapshot.get("workflow")?.get("nodes"));
        declared.into_iter().flat_map(Json::items).any(|declared| text(declared, "id").as_deref() == Some(node))
    }
}

/// A node that only one run reached is passed over if the node that stopped the other has changed.
fn changes(old: Run<'_>, new: Run<'_>) -> Vec<Change> {
    let (before, after) = (old.sides(), new.sides());
    let find = |run: Run<'_>, sides: &[(String, Side)], node: &str| {
        let found = sides.iter().find(|(id, _)| id == node).map(|(_, side)| side.clone());
        found.or_else(|| (!run.has_node(node)).then(|| Side::without_verdict(By::Absent)))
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

fn side(entry: Json<'_>) -> Side {
    if let Some(items) = entry.get("items") {
        let mut all: Vec<u32> = items.items().flat_map(rules).collect();
        all.sort_unstable();
        all.dedup();
        let outputs = items.items().filter_map(|item| item.get("outputs"));
        let names = outputs.clone().take(1).flat_map(Json::members).map(|(name, _)| (name.string(), name.string()));
        let lists = json::written(|out| {
            json::write_object(names, out, |name, out| {
                json::write_array(outputs.clone().filter_map(|outputs| outputs.get(&name)), out, Json::write_canonical);
            });
        });
        return Side { by: By::Rules(all), outputs: Some(lists) };
    }
    let is_set =
        |object: Option<Json<'_>>, key: &str| object.and_then(|object| object.get(key)?.as_bool()) == Some(true);
    let by = match entry.get("outputs") {
        Some(outputs) if outputs.is_null() => return Side::without_verdict(By::Waiting),
        _ if is_set(entry.get("decision"), "is_override") => By::Override,
        _ if is_set(Some(entry), "is_default") => By::Default,
        _ => By::Rules(rules(entry)),
    };
    Side { by, outputs: entry.get("outputs").map(|outputs| outputs.source().to_owned()) }
}

fn rules(entry: Json<'_>) -> Vec<u32> {
    let collected = entry.get("matched_rules").into_iter().flat_map(Json::items);
    collected.chain(entry.get("matched_rule_index")).filter_map(|rule| rule.source().parse().ok()).collect()
}

fn text(object: Json<'_>, key: &str) -> Option<String> {
    Some(object.get(key)?.as_str()?.into_owned())
}
