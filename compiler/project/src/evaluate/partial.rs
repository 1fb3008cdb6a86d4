//! Reading a case that may lack facts, and writing what is known of it.

use spine_core::error::Error;
use spine_core::json::{self, Json, ObjectWriter};
use spine_core::partial::{ChainAnswer, ChainInterview, Interview, NodeAnswer, Standing};
use spine_core::policy::{Decision, Policy};
use spine_core::{read, text, verdict};

use super::write::write_question;
use crate::Given;
use crate::case::{Parts, reply, through_gate};

/// Calls `answer` with the parts of a case, once the facts that are there have been validated.
fn with_parts<T>(
    policy: &Policy,
    json: &[u8],
    given: Given,
    answer: impl FnOnce(Parts<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    read::from_bytes(json, |json, faults| {
        let parts = Parts::read(policy, &[], json, given, faults)?;
        faults.leniently(|faults| policy.facts.read(parts.input, faults));
        (faults.count() == 0).then(|| answer(parts))
    })?
}

pub fn of_table(
    policy: &Policy,
    interview: &Interview,
    json: &[u8],
    given: Given,
    out: &mut String,
) -> Result<(), Error> {
    let answer = with_parts(policy, json, given, |parts| interview.answer(&interview.know(parts.input)))?;
    interview.write(&answer, out);
    Ok(())
}

pub fn of_chain(
    policy: &Policy,
    interview: &ChainInterview,
    json: &[u8],
    given: Given,
    out: &mut String,
) -> Result<(), Error> {
    let answer = with_parts(policy, json, given, |parts| {
        let mut replies = Vec::new();
        for (node, _) in policy.edges() {
            let answer = parts.edge(&node.id);
            if let Some(answer) = answer {
                through_gate(node, answer, |json, faults| {
                    faults.leniently(|faults| node.read_answer(json, faults));
                    Some(())
                })?;
            }
            replies
                .push(answer.and_then(|answer| Some(text::decode(reply(node, answer)?.as_bytes()).ok()?.into_owned())));
        }
        let tapes: Vec<_> = replies.iter().map(|reply| json::parse(reply.as_ref()?).ok()).collect();
        let mut known: Vec<Option<Json<'_>>> = policy.facts.names().map(|name| parts.input.get(name)).collect();
        for ((node, _), tape) in policy.edges().zip(&tapes) {
            known.push(match tape {
                Some(tape) => Some(tape.root()),
                None => parts.edge(&node.id),
            });
        }
        interview.answer(known, parts.decisions.people(policy))
    })?;
    write_chain(policy, interview, &answer, out);
    Ok(())
}

fn write_chain(policy: &Policy, interview: &ChainInterview, answer: &ChainAnswer, out: &mut String) {
    let mut object = ObjectWriter::new(out);
    let status = match answer.standing {
        Standing::Decided => "decided",
        Standing::Waiting(_) => "waiting",
        Standing::Unknown => "unknown",
    };
    object.string("status", status);
    if answer.standing == Standing::Unknown {
        json::write_array(&answer.missing, object.key("missing"), |path, out| json::write_string(path, out));
        let open = answer.nodes.iter().filter(|(place, node)| interview.is_result(*place) || node.may_fail());
        let open = open.filter(|(_, node)| !node.possible.is_empty());
        let open = open.map(|(place, node)| (&policy.nodes[*place].id, (interview.of_node(*place), node)));
        json::write_object(open, object.key("possible"), |(table, node), out| {
            json::write_array(&node.possible, out, |possible, out| table.write_possible(possible, out));
        });
        return object.end();
    }
    let mut verdicts = ObjectWriter::new(object.key("verdicts"));
    for (place, node) in answer.nodes.iter().filter(|(place, _)| answer.standing != Standing::Waiting(*place)) {
        if let Some(decision) = policy.nodes[*place].decision()
            && (node.decided.is_some() || interview.is_result(*place))
        {
            if node.is_skipped {
                verdicts.raw(&policy.nodes[*place].id, verdict::SKIPPED);
                continue;
            }
            let mut verdict = ObjectWriter::new(verdicts.key(&policy.nodes[*place].id));
            write_outputs(decision, node, verdict.key("outputs"));
            verdict.end();
        }
    }
    verdicts.end();
    if let (Standing::Waiting(place), Some((_, node))) = (answer.standing, answer.nodes.last())
        && let Some(verdicts) = &node.decided
    {
        write_question(policy, place, &verdicts[0], &mut object);
    }
    object.end();
}

/// Of a node that is not decided, just the outputs that are.
fn write_outputs(decision: &Decision, node: &NodeAnswer, out: &mut String) {
    let table = &decision.table;
    match &node.decided {
        Some(items) if decision.for_each.is_some() => table.write_outputs_by_name(items.iter().map(Vec::as_slice), out),
        Some(verdicts) => table.write_outputs(&verdicts[0], out),
        None => {
            let outputs = table.verdict.iter().enumerate();
            let settled = outputs.filter_map(|(place, output)| Some((&output.name, (output, node.settled(place)?))));
            json::write_sorted(settled, out, |(output, value), out| output.shape.write(value, out));
        }
    }
}
