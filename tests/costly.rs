//! No case costs more than its budget, and compiled and loaded policies draw the line in one place.

use serde_json::{Value, json};
use spine_core::budget::{Budget, VALUE};
use spine_core::limits;
use spine_project::Loader;
use spine_runtime::load::Table;
use spine_runtime::workflow::{Decision, Graph, Record, Step, Workflow};
use spine_runtime::{Error, ErrorKind, Timestamp, from_json, replay, to_json};

mod orders {
    spine_runtime::include_tables!("tests/costly/orders");
}

mod steps {
    spine_runtime::include_tables!("tests/costly/steps");
}

mod points {
    spine_runtime::include_tables!("tests/costly/points");
}

mod shares {
    spine_runtime::include_tables!("tests/costly/shares");
}

mod meter {
    spine_runtime::include_tables!("tests/costly/meter");
}

mod watch {
    spine_runtime::include_tables!("tests/costly/watch");
}

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

/// Whoever is asked accepts.
fn finish<G: Graph>(step: Result<Step<G>, Error>) -> Result<Record, Error> {
    match step? {
        Step::Person(ask) => finish(ask.decide(&Decision::by("A clerk"), NOW)),
        Step::Done(done) => Ok(done.record()),
        Step::Agent(_) => panic!("no workflow here has an agent"),
    }
}

fn load(name: &str) -> Workflow {
    Workflow::load(format!("tests/costly/{name}/workflow.yaml")).unwrap()
}

/// The record or the error, which must be the same compiled and loaded.
fn run(name: &str, facts: &Value) -> Result<Record, Error> {
    let (facts, workflow) = (facts.to_string(), load(name));
    let loaded = finish(workflow.start(workflow.read_facts(&facts).unwrap(), NOW));
    let compiled = match name {
        "orders" => finish(orders::orders::start(from_json(&facts).unwrap(), NOW)),
        "steps" => finish(steps::steps::start(from_json(&facts).unwrap(), NOW)),
        "shares" => finish(shares::shares::start(from_json(&facts).unwrap(), NOW)),
        "watch" => finish(watch::watch::start(from_json(&facts).unwrap(), NOW)),
        _ => finish(points::monthly_points::start(from_json(&facts).unwrap(), NOW)),
    };
    assert_eq!(compiled, loaded);
    loaded
}

fn nodes(record: &Record) -> Value {
    serde_json::from_str::<Value>(record.as_json()).unwrap()["nodes"].take()
}

/// It gives the ids of the nodes that have entries.
fn assert_too_costly(error: &Error, node: &str, limit: &str) -> Vec<String> {
    assert_eq!((error.kind(), error.code(), error.node()), (ErrorKind::TooCostly, "too-costly", Some(node)));
    assert!(error.to_string().contains(limit), "{error}");
    let record = error.record().unwrap();
    assert_eq!(replay(record).unwrap().record(), record);
    nodes(record).as_array().unwrap().iter().map(|entry| entry["id"].as_str().unwrap().to_owned()).collect()
}

fn order(coupon: usize, note: usize, lines: &[i32], printed: usize) -> Value {
    let (coupon, note) = ("x".repeat(coupon), "y".repeat(note));
    json!({"order": {"coupon": coupon, "note": note, "lines": lines, "printed": vec![1; printed]}})
}

#[test]
fn what_the_items_share_is_computed_and_recorded_once() {
    let record = run("orders", &order(400_000, 0, &[1; 10_000], 0)).unwrap();
    assert!(record.as_json().len() < 3_000_000);
    let entry = &nodes(&record)[0];
    assert_eq!(entry["columns"], json!({"coupon": "x".repeat(400_000), "is_staff": false}));
    assert_eq!(entry["items"][9_999]["columns"], json!({"price": 1, "share": 0.0001}));
    assert_eq!(nodes(&record)[2]["columns"], json!({}));
}

#[test]
fn an_output_that_repeats_a_large_fact_stops_at_the_limit_and_leaves_a_small_record() {
    let error = run("orders", &order(400_000, 0, &[-1; 10_000], 0)).unwrap_err();
    assert!(assert_too_costly(&error, "lines", "more than 16 MiB").is_empty());
    assert!(error.record().unwrap().as_json().len() < 450_000);
}

#[test]
fn the_record_is_limited_to_the_byte_whatever_a_person_adds() {
    const DECISION: &str =
        r#"{"at":"1970-01-01T00:00:00.000Z","decided_by":"A clerk","is_override":false,"reason":null}"#;
    let case = |note: usize| run("orders", &order(100_000, note, &[1], 166));
    // Each entry counts with a comma after it, and that of a human node as if nobody had been asked.
    let counted = |record: &Record| nodes(record).to_string().len() - 1 - DECISION.len() + "null".len() + 1;
    let room = limits::RECORD - counted(&case(0).unwrap());
    assert_eq!(counted(&case(room).unwrap()), limits::RECORD);
    assert_eq!(assert_too_costly(&case(room + 1).unwrap_err(), "printed", "more than 16 MiB"), ["lines", "signed"]);
}

/// The greatest number below `most` that passes.
fn greatest(most: usize, passes: impl Fn(usize) -> bool) -> usize {
    let numbers: Vec<usize> = (1..most).collect();
    numbers.partition_point(|&number| passes(number))
}

#[test]
fn all_nodes_and_items_share_one_budget_to_the_step() {
    let job = |copies: usize, last: usize| json!({"job": {"text": "x".repeat(50_000), "copies": copies, "parts": ["a", "b", "c".repeat(last)]}});
    let workflow = load("steps");
    let passes = |facts: Value| workflow.start(workflow.read_facts(facts.to_string()).unwrap(), NOW).is_ok();
    let copies = greatest(2_000, |copies| passes(job(copies, 0)));
    assert_eq!(copies, 997);
    let last = greatest(50_000, |last| passes(job(copies, last)));

    run("steps", &job(copies, last)).unwrap();
    let error = run("steps", &job(copies, last + 1)).unwrap_err();
    assert_eq!(assert_too_costly(&error, "each", "more than 50 million steps"), ["first"]);

    let error = run("steps", &job(copies + 2, 0)).unwrap_err();
    assert!(assert_too_costly(&error, "first", "more than 50 million steps").is_empty());
    assert_eq!(
        error.to_string(),
        "node `first`: `copies` of `copies` cannot be computed as `count(for i in 1..job.copies return job.text)`: \
         the case takes more than 50 million steps (split the case, or do less for each item of its lists)"
    );
}

#[test]
fn a_month_of_30_000_awards_is_within_the_budget() {
    let awards = vec![json!({"on": "2027-03-02", "points": 1}); 30_000];
    let purchase = json!({"on": "2027-03-06", "total": 120.5, "tags": ["own brand"]});
    let record = run("points", &json!({"account": {"balance": 1, "awards": awards}, "purchase": purchase})).unwrap();
    assert_eq!(nodes(&record)[2]["outputs"]["account"]["awards"].as_array().unwrap().len(), 30_000);
}

#[test]
fn a_mean_in_a_filter_and_an_index_in_a_loop_take_steps_in_proportion() {
    let table = Table::load("tests/costly/meter/outliers.dmn.yaml").unwrap();
    let spent = |count: usize| {
        let facts = json!({"readings": (0..count).collect::<Vec<_>>()}).to_string();
        let budget = Budget::full();
        let verdict = meter::outliers::evaluate_within(&from_json(&facts).unwrap(), &budget).unwrap();
        assert_eq!((verdict.outputs.high, verdict.outputs.varies), ((count / 2).into(), true));
        assert_eq!(to_json(&table.evaluate_json(&facts).unwrap()), to_json(&verdict));
        limits::STEPS - budget.left()
    };
    let [none, some, twice] = [2, 10_002, 20_002].map(spent);
    assert_eq!(twice - some, some - none);
    assert!(twice < 2_000_000, "{twice}");
}

#[test]
fn what_reads_only_a_shared_entry_of_a_context_is_computed_once_for_that_entry() {
    let lines = [vec![1; 10_000], vec![-2; 10_000]].concat();
    let record = run("shares", &json!({"bill": {"lines": lines}})).unwrap();
    let items = nodes(&record)[0]["items"].take();
    assert_eq!(items[0]["outputs"], json!({"of_paid": 0.0001, "of_refunded": -0.00005, "own": 2}));
    assert_eq!(items[19_999]["outputs"], json!({"of_paid": -0.0002, "of_refunded": 0.0001, "own": -4}));
}

#[test]
fn two_thousand_lines_can_be_looked_for_among_ten_thousand() {
    let codes = |numbers: std::ops::Range<usize>| numbers.map(|code| format!("SKU-{code:012}")).collect::<Vec<_>>();
    let facts = json!({"wanted": codes(0..2_000), "stock": codes(5..10_005)}).to_string();
    assert_eq!(meter::stocked::evaluate(&from_json(&facts).unwrap()).unwrap().outputs.lacking, 5.into());
}

/// What one more row costs, which must be the same compiled and loaded.
fn steps_for_a_row(text: &str, row: &Value) -> u64 {
    let table = Loader::runnable_table("tests/costly/meter/blanks.dmn.yaml".as_ref()).unwrap();
    let [one, two] = [1, 2].map(|count| {
        let facts = json!({"text": text, "rows": vec![row; count]}).to_string();
        let budgets = [Budget::full(), Budget::full()];
        meter::blanks::evaluate_within(&from_json(&facts).unwrap(), &budgets[0]).unwrap();
        table.reasons(&table.read_facts(facts.as_bytes()).unwrap(), &budgets[1]).unwrap().outcome.unwrap();
        assert_eq!(budgets[0].left(), budgets[1].left());
        budgets[0].left()
    });
    one - two
}

#[test]
fn a_null_that_is_copied_is_paid_for() {
    let null = steps_for_a_row("copy", &json!({"id": 1, "note": null}));
    let empty = steps_for_a_row("copy", &json!({"id": 1, "note": ""}));
    assert_eq!(empty - null, VALUE);
}

#[test]
fn an_output_pays_for_the_nulls_and_defaults_that_its_schema_adds() {
    let row = json!({"id": 1, "note": null});
    // A null for `name`, and a list of eight for `ticks`.
    assert_eq!(steps_for_a_row("fill", &row) - steps_for_a_row("plain", &row), (1 + 9) * VALUE);
}

#[test]
fn decide_has_no_budget_to_run_out_of() {
    let facts = json!({"text": "a".repeat(1_000_000), "words": vec!["b"; 401]}).to_string();
    let input = from_json(&facts).unwrap();
    let error = meter::repeats::evaluate(&input).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooCostly);
    assert_eq!(Table::load("tests/costly/meter/repeats.dmn.yaml").unwrap().evaluate_json(&facts).unwrap_err(), error);
    assert!(!meter::repeats::decide(&input).outputs.is_used);
}

#[test]
fn invariants_pay_for_a_column_once_and_are_never_switched_off_for_want_of_steps() {
    // Each turn costs over a million steps.
    let ending = |turns: u32, spare: u32, pay: u32| {
        let note = json!({"text": "a".repeat(1_000_000), "turns": turns, "spare": spare, "pay": pay});
        run("watch", &json!({"note": note})).map(drop).map_err(|error| error.kind())
    };
    assert_eq!(ending(30, 0, 500), Ok(()));
    assert_eq!(ending(30, 0, 7_319), Err(ErrorKind::BrokenInvariant));
    assert_eq!(ending(30, 30, 7_319), Err(ErrorKind::TooCostly));
}
