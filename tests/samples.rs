//! The samples and the example tables, compiled, against their policy tests and stored cases.

use std::panic::catch_unwind;

use spine_dmn::policy;
use spine_dmn::samples::{food_benefit, food_benefit_proposal, loan_hardship, monthly_points, motor, tcf_compliance};
use spine_runtime::workflow::{Graph, Reply, Status, Workflow};
use spine_runtime::{Record, Step, Timestamp, from_json, replay, testing};

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

#[test]
fn the_tables_pass_their_tests_which_reach_every_rule() {
    testing::table("tables/affordability.test.yaml", policy::affordability::evaluate).assert_complete();
    testing::table("tables/discount.test.yaml", policy::discount::evaluate).assert_complete();
    testing::table("tables/returns.test.yaml", policy::returns::evaluate).assert_complete();
    testing::table("tables/shipping.test.yaml", policy::shipping::evaluate).assert_complete();
}

#[test]
fn the_samples_pass_their_tests_which_reach_every_rule() {
    testing::workflow("sample/tcf-compliance/tests/workflow.test.yaml", tcf_compliance::start).assert_complete();
    testing::workflow("sample/monthly-points/tests/workflow.test.yaml", monthly_points::start).assert_complete();
    testing::workflow("sample/food-benefit/tests/workflow.test.yaml", food_benefit::start).assert_complete();
    testing::workflow("sample/loan-hardship/tests/workflow.test.yaml", loan_hardship::start)
        .merge(testing::table("sample/loan-hardship/tests/capacity.test.yaml", loan_hardship::capacity::evaluate))
        .assert_complete();
}

#[test]
fn the_samples_that_are_tested_in_part_pass_their_tests() {
    testing::workflow("sample/food-benefit/tests/proposal.test.yaml", food_benefit_proposal::start);
    let unreached = testing::workflow("sample/motor/tests/workflow.test.yaml", motor::start).to_string();
    let (listed, rest): (Vec<_>, Vec<_>) = unreached.lines().partition(|line| line.contains("`vehicle_groups`"));
    assert_eq!((listed.len(), rest), (20, vec!["and 2975 more of that table", "reached 51 of 3046 rules"]));
}

fn stored(sample: &str, name: &str) -> String {
    std::fs::read_to_string(format!("sample/{sample}/case/{name}.json")).unwrap()
}

fn finish<G: Graph>(sample: &str, mut step: Step<G>) -> Record {
    loop {
        step = match step {
            Step::Agent(ask) => {
                let reply = stored(sample, ask.node());
                ask.answer(Reply::supplied(&reply), NOW).unwrap()
            }
            Step::Person(ask) => ask.decide(&from_json(stored(sample, "decision")).unwrap(), NOW).unwrap(),
            Step::Done(done) => return done.record(),
        };
    }
}

#[test]
fn each_stored_case_gives_one_record_compiled_or_loaded_and_it_replays() {
    let (tcf, loan) = ("tcf-compliance", "loan-hardship");
    let compiled = [
        (tcf, finish(tcf, tcf_compliance::start(from_json(stored(tcf, "facts")).unwrap(), NOW).unwrap())),
        (loan, finish(loan, loan_hardship::start(from_json(stored(loan, "facts")).unwrap(), NOW).unwrap())),
    ];
    for (sample, record) in compiled {
        let workflow = Workflow::load(format!("sample/{sample}/workflow.yaml")).unwrap();
        let facts = workflow.read_facts(stored(sample, "facts")).unwrap();
        assert_eq!(finish(sample, workflow.start(facts, NOW).unwrap()).as_json(), record.as_json());
        assert_eq!(replay(&record).unwrap().status(), Status::Completed);
    }
}

#[test]
fn the_runner_panics_with_what_went_wrong() {
    fn dearer(input: &policy::shipping::Input) -> Result<policy::shipping::Verdict, spine_runtime::Error> {
        let mut verdict = policy::shipping::evaluate(input)?;
        verdict.outputs.fee += spine_runtime::Decimal::ONE;
        Ok(verdict)
    }
    fn another(_: &policy::shipping::Input) -> Result<policy::discount::Verdict, spine_runtime::Error> {
        policy::discount::evaluate(&from_json(r#"{"tier": "gold", "quantity": 1, "unit_price": 1}"#)?)
    }
    const SHIPPING: &str = "tables/shipping.test.yaml";
    type Trial = fn() -> testing::Coverage;
    let trials: [(Trial, &str); 4] = [
        (
            || testing::table(SHIPPING, dearer),
            "shipping.test.yaml:3:5: a light parcel at home\n  fee: expected 4.50, got 5.5",
        ),
        (|| testing::table(SHIPPING, another), "the file tests `shipping`, but the code is for `discount`"),
        (|| testing::table("absent.test.yaml", dearer), "error[unreadable]: cannot read absent.test.yaml"),
        (|| testing::workflow(SHIPPING, tcf_compliance::start), "tests a table: use `testing::table`"),
    ];
    for (trial, message) in trials {
        let panic = catch_unwind(trial).unwrap_err().downcast::<String>().unwrap();
        assert!(panic.contains(message), "{panic}");
    }
}

#[test]
#[should_panic(expected = "shipping.dmn.yaml:13:6: no case reached rule 3 of `shipping`")]
fn coverage_is_not_complete_while_a_rule_is_unreached() {
    let folder = tempfile::tempdir().unwrap();
    let (path, table) =
        (folder.path().join("t.test.yaml"), concat!(env!("CARGO_MANIFEST_DIR"), "/tables/shipping.dmn.yaml"));
    let case = "{name: c, input: {order: {grams: 1, zone: home}}, rule: 1}";
    std::fs::write(&path, format!("table: '{table}'\ncases: [{case}]")).unwrap();
    testing::table(path, policy::shipping::evaluate).assert_complete();
}
