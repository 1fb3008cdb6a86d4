//! Calls that overlap, and calls that are interrupted.

use rustix::process::{Pid, Signal, kill_process};

use crate::case::{ANSWER, Case, DRAFT, KEY, RUN, Ran, wait_until};
use crate::mock::Mock;

#[test]
fn independent_edge_nodes_run_at_once() {
    let case = Case::new();
    // Each answers only once the other has begun, so one after the other they would fail.
    for (node, other) in [("reading", "receipt"), ("receipt", "reading")] {
        let answer = format!("[ -e {other}.began ] && exec cat ../case/{node}.json");
        case.script(node, &format!("touch {node}.began; for _ in $(seq 600); do {answer}; sleep 0.1; done; exit 1"));
    }
    case.spine(&[RUN, DRAFT, ANSWER]).succeeded();
}

#[test]
fn a_bad_stored_answer_costs_no_call() {
    let (case, model) = (Case::new().with("MODEL_KEY", KEY), Mock::model("{}"));
    case.model("reading", &model.url);
    case.spine(&[RUN, "--edge receipt=policy/case/reading.json", DRAFT, ANSWER]).exited(4, "node `receipt`");
    assert!(model.received().is_empty());
}

/// Signals a run while its `reading` agent is being waited for.
pub fn interrupt(case: &Case, signal: Signal) -> Ran {
    let model = Mock::silent();
    case.model("reading", &model.url);
    let child = case.spawn(&[RUN, "--edge receipt=policy/case/receipt.json", DRAFT, ANSWER]);
    wait_until("the call", || !model.received().is_empty());
    kill_process(Pid::from_child(&child), signal).unwrap();
    Ran::of(child, "")
}

#[test]
fn a_signal_during_a_call_leaves_a_record() {
    for signal in [Signal::INT, Signal::TERM] {
        let case = Case::new().with("MODEL_KEY", KEY);
        interrupt(&case, signal).exited(5, "node `reading`: interrupted before the agent answered");
        case.assert_ended("agent-unreachable", "reading");
    }
}

#[test]
fn facts_that_a_token_budget_leaves_out_are_named() {
    let case = Case::new();
    case.script("reading", "cat ../case/reading.json");
    case.edit("policy/agents/reading.yaml", "command:", "token_budget: 500\noptional_context: [letter]\ncommand:");
    case.edit("policy/case/facts.json", "My flight", &"My flight".repeat(200));
    let ran = case.spine(&[RUN, "--edge receipt=policy/case/receipt.json", DRAFT, ANSWER]);
    ran.exited(0, "reading: letter did not fit the token budget, and was not sent");
}
