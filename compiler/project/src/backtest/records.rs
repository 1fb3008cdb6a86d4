//! A recorded run, decided again under another policy. No agent is called and nobody is asked.

use std::path::{Path, PathBuf};
use std::{fs, io};

use spine_core::error::{self, Error, ErrorKind};
use spine_core::json::Json;
use spine_core::policy::{Ending, Indexed, Node, Policy, Response};
use spine_core::read;
use spine_core::value::Value;
use spine_runtime::Decision;
use spine_runtime::workflow::view::{self, EntryKind, RecordView};

use super::counted::Results;
use super::course::Course;
use super::finding::{Compared, Finding, SetApart};
use super::result::Reason;
use super::rules::RuleBook;
use super::survey::Survey;
use super::{another_question, recommended, unless_results_await};
use crate::{Case, files};

/// Every `*.json` that is not hidden. Links to folders are not followed, so there can be no cycle.
pub fn find(folder: &Path, found: &mut Vec<PathBuf>) -> io::Result<()> {
    if folder.is_file() {
        found.push(folder.to_owned());
        return Ok(());
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            find(&path, found)?;
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
            && !entry.file_name().as_encoded_bytes().starts_with(b".")
        {
            found.push(path);
        }
    }
    Ok(())
}

/// A record is replayed first, so that nothing is compared with a verdict that was never given.
pub fn compare(path: &Path, new: &Indexed, new_book: &RuleBook<'_>, survey: &Survey<'_>) -> Finding {
    let case = || path.display().to_string();
    let bytes = files::read_record(path).map_err(|error| error.to_string());
    let replayed = match bytes.and_then(|bytes| spine_runtime::replay(bytes).map_err(|error| error.to_string())) {
        Ok(replayed) => replayed,
        Err(why) => return Finding::not_a_case(case(), Reason::BadRecord, why),
    };
    let old = replayed.policy();
    if old.name != new.policy.name {
        let why = format!("it is a run of `{}`", old.name);
        return Finding::not_a_case(case(), Reason::OtherWorkflow, why);
    }
    let tape = view::parse(replayed.record().as_json()).expect("a replay writes JSON");
    let record = RecordView::new(tape.root());
    let facts = record.facts().expect("a replay writes the facts");
    let compared = compared(record, facts, [&RuleBook::new(old), new_book], new);
    let facts = facts.source().as_bytes();
    Finding::new(compared, case, facts, || survey.place([facts; 2], facts))
}

fn compared(
    record: RecordView<'_>,
    facts: Json<'_>,
    [old_book, new_book]: [&RuleBook<'_>; 2],
    new: &Indexed,
) -> Result<Compared, SetApart> {
    let policy = &*new.policy;
    let set_apart = |error: &Error| match (error.kind(), error.node().unwrap_or_default()) {
        (ErrorKind::AgentUnreachable, node) => (Reason::NeedsAgent, format!("there is no answer for `{node}`")),
        (ErrorKind::InvalidDecision, node) => {
            (Reason::NeedsPerson, format!("`{node}`: the decision is no longer permitted: {error}"))
        }
        _ => (Reason::NoLongerFits, error.to_string()),
    };
    let case = recorded_case(record, facts, policy).map_err(|error| set_apart(&error))?;

    let mut new_question = None;
    let evaluation = new.evaluate(case.values, |place: usize, outputs: &[Value]| {
        standing_response(record, &policy.nodes[place], outputs).unwrap_or_else(|apart| {
            new_question = Some(apart);
            Ok(None)
        })
    });
    if let Some(apart) = new_question {
        return Err(apart);
    }
    if let Some(error) = evaluation.error() {
        let failed_before =
            record.error().is_some_and(|old| Some(&*old.node) == error.node() && old.code == error.code());
        if error.kind() == ErrorKind::InvalidDecision || error.kind() == ErrorKind::InvalidFacts && !failed_before {
            return Err(set_apart(error));
        }
    }
    let results = Results::of(old_book.policy, policy);
    let compared = Course::recorded(old_book, record).compare(&Course::of(new_book, &evaluation), &results);
    if let Ending::Waiting(place) = evaluation.ending
        && compared.changes.is_empty()
    {
        let courses = course_if_accepted(record, facts, old_book).zip(course_if_accepted(record, facts, new_book));
        unless_results_await(&policy.nodes[place].id, courses.map(|(old, new)| old.changes_to(&new, &results)))?;
    }
    Ok(compared)
}

fn recorded_case(record: RecordView<'_>, facts: Json<'_>, policy: &Policy) -> Result<Case, Error> {
    let facts = read::from_json(facts, |facts, faults| policy.facts.read(facts, faults))?;
    let answer = |node: &Node| Some(record.entry(&node.id)?.kind.answer()?.value);
    Case::with_answers(policy, facts, answer, Default::default())
}

/// With the decisions that stand, and every other recommendation accepted.
fn course_if_accepted<'a>(record: RecordView<'_>, facts: Json<'_>, book: &'a RuleBook<'a>) -> Option<Course<'a>> {
    let policy = book.policy;
    let values = recorded_case(record, facts, policy).ok()?.values;
    let evaluation = policy.evaluate(values, |place: usize, outputs: &[Value]| {
        let response = standing_response(record, &policy.nodes[place], outputs).unwrap_or(Ok(None))?;
        Ok(response.or(Some(Response::Accepts)))
    });
    Some(Course::of(book, &evaluation))
}

/// A decision stands only if the person would be given the same recommendation.
/// There is none if they never answered that question.
fn standing_response(
    record: RecordView<'_>,
    node: &Node,
    outputs: &[Value],
) -> Result<Result<Option<Response>, Error>, SetApart> {
    let now = recommended(node, outputs);
    let human = match record.entry(&node.id).map(|entry| entry.kind) {
        Some(EntryKind::Human(human)) if human.is_asked => human,
        _ => return Err(another_question(&node.id, None, &now)),
    };
    if human.recommendation.source() != now {
        return Err(another_question(&node.id, Some(human.recommendation.source()), &now));
    }
    let response = |(made, declared)| Decision::recorded(made).respond(declared, outputs);
    let response = human.decision.as_ref().zip(node.decision()).map(response).transpose();
    Ok(response.map_err(|fault| error::invalid_decision(&node.id, fault)))
}
