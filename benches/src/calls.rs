//! Each call that is measured, as one pass over its cases.

use std::hint::black_box;

use spine_dmn::policy::schemas::{Application, ApplicationFields, Order, OrderFields};
use spine_dmn::policy::{affordability, shipping};
use spine_dmn::samples::schemas::{Household, HouseholdFields, PayStub, Signals, ToolCall, ToolCallFields};
use spine_dmn::samples::{action_gate, food_benefit, motor};
use spine_runtime::{Error, FromJson, Outcome, Timestamp, from_json};

use crate::{by_hand, rows};

pub const NOW: Timestamp = Timestamp::UNIX_EPOCH;

/// It makes [`rows::COUNT`] calls.
pub type Pass = Box<dyn FnMut()>;

/// Reads the cases of a pass.
pub type Prepare = fn() -> Pass;

pub const CALLS: &[(&str, Prepare)] = &[
    ("shipping/by-hand", || each(rows::orders(), |order| by_hand::shipping(order))),
    ("shipping/compiled", || each(rows::orders(), |order| ship(order))),
    ("affordability/by-hand", || each(rows::applications(), |application| by_hand::affordability(application))),
    ("affordability/compiled", || each(rows::applications(), |application| afford(application))),
    ("action-gate/start", gate_by_start),
    ("benefit/by-hand", || each(households(), |household| by_hand::benefit(household.as_ref().unwrap()))),
    ("benefit/compiled", || {
        each(households(), |household| decide_benefit(household, |outcome| _ = black_box(outcome)))
    }),
    ("benefit/ready", || each(read(&rows::households()), |facts| food_benefit::evaluate(facts, None))),
    ("motor/ready", || each(read(&rows::quotes()), |facts| motor::evaluate(facts))),
    ("motor/from-json", || each(rows::quotes(), |row| motor::evaluate(&from_json(&*row)?))),
    #[cfg(feature = "load")]
    ("benefit/loaded", || loaded("food-benefit", &rows::households())),
    #[cfg(feature = "load")]
    ("motor/loaded", || loaded("motor", &rows::quotes())),
];

/// The pass of that name.
pub fn pass(name: &str) -> Option<Pass> {
    CALLS.iter().find(|(known, _)| *known == name).map(|(_, prepare)| prepare())
}

fn each<T: 'static, R>(mut cases: Vec<T>, call: impl Fn(&mut T) -> R + 'static) -> Pass {
    Box::new(move || cases.iter_mut().for_each(|case| _ = black_box(&call(black_box(case)))))
}

pub fn read<T: FromJson>(rows: &[String]) -> Vec<T> {
    rows.iter().map(|row| from_json(row).expect("the rows are valid")).collect()
}

#[inline]
pub fn ship(order: &OrderFields) -> Result<shipping::Verdict, Error> {
    shipping::evaluate(&shipping::Input { order: Order::new(order.clone())? })
}

#[inline]
pub fn afford(application: &ApplicationFields) -> Result<affordability::Verdict, Error> {
    affordability::evaluate(&affordability::Input { application: Application::new(application.clone())? })
}

/// Each is lent to a call, which gives it back.
pub fn households() -> Vec<Option<HouseholdFields>> {
    let facts: Vec<food_benefit::Facts> = read(&rows::households());
    facts.into_iter().map(|facts| Some(facts.household.into_inner())).collect()
}

pub type BenefitOutcome = Outcome<food_benefit::Verdicts, food_benefit::Waiting>;

#[inline]
pub fn decide_benefit(lent: &mut Option<HouseholdFields>, look: impl FnOnce(&Result<BenefitOutcome, Error>)) {
    let household = Household::new(lent.take().expect("the last call gave it back")).expect("it is valid");
    let facts = food_benefit::Facts { household, pay_stub: PayStub::new(None).expect("it may be null") };
    look(&food_benefit::evaluate(&facts, None));
    *lent = Some(facts.household.into_inner());
}

/// The sample's stored case, which ends with a person to ask, with its facts built and validated each time.
fn gate_by_start() -> Pass {
    let facts: action_gate::Facts = from_json(include_str!("../../sample/action-gate/case/facts.json")).unwrap();
    each(vec![facts.signals.into_inner(); rows::COUNT], |signals| {
        let call = ToolCallFields { tool: "delete_branch".to_owned(), arguments: vec!["release-4".to_owned()] };
        let facts = action_gate::Facts { signals: Signals::new(signals.clone())?, call: ToolCall::new(call)? };
        action_gate::start(facts, NOW)
    })
}

#[cfg(feature = "load")]
pub fn load(sample: &str) -> spine_runtime::workflow::Workflow {
    let path = format!("{}/sample/{sample}/workflow.yaml", rows::ROOT);
    spine_runtime::workflow::Workflow::load(path).expect("the sample loads")
}

#[cfg(feature = "load")]
fn loaded(sample: &str, rows: &[String]) -> Pass {
    let workflow = load(sample);
    let facts = rows.iter().map(|row| workflow.read_facts(row).expect("the rows are valid")).collect();
    each(facts, move |facts| workflow.start(facts.clone(), NOW))
}
