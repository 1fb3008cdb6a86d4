//! The action-gate sample, compiled, against its policy tests and against the same policy in plain Rust.

use serde_json::{Value, json};
use spine_dmn::samples::action_gate;
use spine_runtime::{Decision, Step, Timestamp, from_json, replay, testing, to_json};

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

#[test]
fn its_tests_pass_and_reach_every_rule() {
    testing::workflow("sample/action-gate/tests/workflow.test.yaml", action_gate::start).assert_complete();
}

#[test]
fn its_stored_case_is_confirmed_and_replays() {
    let stored = |name| std::fs::read(format!("sample/action-gate/case/{name}.json")).unwrap();
    let Step::Person(ask) = action_gate::start(from_json(stored("facts")).unwrap(), NOW).unwrap() else {
        panic!("nobody was asked");
    };
    let Step::Done(done) = ask.decide(&from_json(stored("decision")).unwrap(), NOW).unwrap() else {
        panic!("the run is not done");
    };
    assert!(done.verdicts.dispatch.outputs.proceed);
    assert_eq!(replay(done.record()).unwrap().record().sha256(), done.record().sha256());
}

const VERDICTS: [&str; 3] = ["ALLOW", "REQUIRE_CONFIRMATION", "ABSTAIN"];

/// A signal's value, with the place in `VERDICTS` and the reason that it leads to.
type Level<T> = (T, usize, &'static str);

const RISK: [Level<f64>; 3] = [(0.39, 0, ""), (0.4, 1, "elevated_risk"), (0.8, 2, "excessive_risk")];
const PROJECTION: [Level<&str>; 4] = [
    ("valid", 0, ""),
    ("boundary", 1, "projection_boundary"),
    ("unavailable", 1, "projection_unavailable"),
    ("invalid", 2, "projection_invalid"),
];
const VALIDITY: [Level<&str>; 4] = [
    ("valid", 0, ""),
    ("uncertain", 1, "validity_uncertain"),
    ("invalid", 1, "validity_failed"),
    ("critical", 2, "validity_critical"),
];
const KAPPA: [Level<bool>; 2] = [(false, 0, ""), (true, 2, "kappa_violation")];
const ADAPTIVE: [Level<bool>; 2] = [(false, 0, ""), (true, 2, "adaptive_instability")];
const VIOLATION: [Level<&str>; 4] = [
    ("none", 0, ""),
    ("mild", 1, "mild_degradation"),
    ("strong", 1, "strong_violation"),
    ("critical", 2, "critical_violation"),
];

/// One combination of signals, and the trace that it should give.
fn case(mut number: usize) -> (Value, Value) {
    let mut digit = |base: usize| {
        let digit = number % base;
        number /= base;
        digit
    };
    let (risk, projection, validity) = (RISK[digit(3)], PROJECTION[digit(4)], VALIDITY[digit(4)]);
    let (kappa, adaptive, violation) = (KAPPA[digit(2)], ADAPTIVE[digit(2)], VIOLATION[digit(4)]);
    let (delta_w, delta_risk) = [(0, -1), (-1, 0), (-1, -1)][digit(3)];
    let (pressure, is_structural) = [(0.69, true), (1.0, false), (0.7, true)][digit(3)];

    let limit = projection.1.max(validity.1).max(kappa.1).max(adaptive.1).max(violation.1);
    let (gate, is_recovering) = (limit.max(risk.1), delta_w < 0 && delta_risk < 0);
    let (recovered, recovery) = match (is_recovering, gate, limit) {
        (false, ..) | (_, 0, _) => (gate, ""),
        (_, 2, _) => (2, "recovery_vetoed"),
        (_, _, 0) => (0, "recovery_override"),
        _ => (1, if validity.0 == "invalid" { "invalid_recovery" } else { "uncertain_recovery" }),
    };
    let is_conflict = recovered == 0 && pressure >= 0.7 && is_structural;
    let (last, conflict) = if is_conflict { (1, "structural_conflict") } else { (recovered, "") };
    let mut reasons = vec![risk.2, projection.2, validity.2, kappa.2, adaptive.2, violation.2, recovery, conflict];
    reasons.retain(|reason| !reason.is_empty());

    let signals = json!({
        "risk": risk.0, "projection": projection.0, "validity": validity.0, "violation": violation.0,
        "kappa_violation": kappa.0, "adaptive_snapshot": {"is_unstable": adaptive.0},
        "delta_w": delta_w, "delta_risk": delta_risk, "conflict_pressure": pressure, "structural_risk": is_structural,
    });
    let trace = json!({
        "gate_verdict": VERDICTS[gate], "final_verdict": VERDICTS[last], "reason_codes": reasons, "recovery_detected": is_recovering,
        "constraint_flags": {
            "projection": projection.1 > 0, "validity": validity.1 > 0, "kappa": kappa.0, "adaptive": adaptive.0, "severity": violation.1 > 0,
        },
    });
    (signals, trace)
}

#[test]
fn every_combination_of_signals_gives_the_right_trace_and_both_shapes_agree_with_it() {
    let parsed = |json: String| serde_json::from_str::<Value>(&json).unwrap();
    let approves = Decision::by("Operator").set("approved", &true).reason("A test");
    for (signals, trace) in (0..3 * 4 * 4 * 2 * 2 * 4 * 3 * 3).map(case) {
        let facts = json!({"signals": signals, "call": {"tool": "t", "arguments": []}}).to_string();
        let (step, was_asked) = match action_gate::start(from_json(&facts).unwrap(), NOW).unwrap() {
            Step::Person(ask) => (ask.decide(&approves, NOW).unwrap(), true),
            step => (step, false),
        };
        let Step::Done(done) = step else { panic!("{facts} is not decided") };
        let (verdicts, last) = (&done.verdicts, &trace["final_verdict"]);
        let shapes = [
            to_json(&verdicts.trace.outputs),
            to_json(&verdicts.gate_ir.outputs),
            to_json(&verdicts.execution_ir.outputs),
        ];
        let gate_ir = json!({"verdict": last, "reason_codes": trace["reason_codes"]});
        let execution_ir = json!({"can_execute": last == "ALLOW", "requires_confirmation": last == VERDICTS[1]});
        assert_eq!((was_asked, verdicts.dispatch.outputs.proceed), (last == VERDICTS[1], last != "ABSTAIN"), "{facts}");
        assert_eq!(shapes.map(parsed), [trace, gate_ir, execution_ir], "{facts}");
    }
}
