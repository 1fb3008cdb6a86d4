//! An agent's tool call, guarded by the action-gate sample: `cargo run --example tool_call`.

use spine_dmn::samples::action_gate::{self, Facts};
use spine_dmn::samples::schemas::{
    Signals, SignalsAdaptiveSnapshot, SignalsFields, SignalsProjection, SignalsValidity, SignalsViolation, ToolCall,
    ToolCallFields,
};
use spine_runtime::{Decimal, Decision, Error, Record, Step, Timestamp, to_json};

/// A call that the gate has let through. The tool takes nothing else.
struct Permit(ToolCall);

/// Decides one call. The operator is asked only if the verdict is `REQUIRE_CONFIRMATION`.
fn guard(
    call: ToolCall,
    signals: Signals,
    operator: fn(&ToolCall) -> Decision,
) -> Result<(Option<Permit>, Record), Error> {
    let mut step = action_gate::start(Facts { signals, call: call.clone() }, Timestamp::now())?;
    let done = loop {
        step = match step {
            // A service would store `ask.park()` here, and resume when the operator answers.
            Step::Person(ask) => ask.decide(&operator(&call), Timestamp::now())?,
            Step::Agent(ask) => unreachable!("no model has a say in this workflow, but `{}` asks one", ask.node()),
            Step::Done(done) => break done,
        };
    };
    println!("{}", to_json(&done.verdicts.gate_ir.outputs));
    Ok((done.verdicts.dispatch.outputs.proceed.then_some(Permit(call)), done.record()))
}

fn run_tool(Permit(call): Permit) -> String {
    format!("ran {} {}", call.tool, call.arguments.join(" "))
}

fn approves_anything(call: &ToolCall) -> Decision {
    println!("the operator approves `{}`", call.tool);
    Decision::by("Duty operator").set("approved", &true).reason("The branch has been merged.")
}

fn attempts() -> Result<Vec<String>, Error> {
    let call = ToolCall::new(ToolCallFields { tool: "delete_branch".into(), arguments: vec!["release-4".into()] })?;
    let calm = SignalsFields {
        risk: Decimal::new(2, 1),
        validity: SignalsValidity::Valid,
        projection: SignalsProjection::Valid,
        violation: SignalsViolation::None,
        kappa_violation: false,
        adaptive_snapshot: SignalsAdaptiveSnapshot { is_unstable: false },
        delta_w: Decimal::ZERO,
        delta_risk: Decimal::ZERO,
        conflict_pressure: Decimal::ZERO,
        structural_risk: false,
    };
    let near_the_edge = SignalsFields { projection: SignalsProjection::Boundary, ..calm.clone() };
    let unstable = SignalsFields { kappa_violation: true, ..calm.clone() };

    let attempt = |signals| {
        let (permit, record) = guard(call.clone(), Signals::new(signals)?, approves_anything)?;
        let outcome = permit.map_or_else(|| "blocked".to_owned(), run_tool);
        println!("{outcome}; record {}\n", record.sha256());
        Ok(outcome)
    };
    [calm, near_the_edge, unstable].into_iter().map(attempt).collect()
}

fn main() -> Result<(), Error> {
    attempts().map(drop)
}

#[test]
fn an_operator_can_confirm_a_call_but_cannot_lift_a_veto() {
    assert_eq!(attempts().unwrap(), ["ran delete_branch release-4", "ran delete_branch release-4", "blocked"]);
}
