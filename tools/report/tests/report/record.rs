//! The pieces that the inbox draws from a policy and a record that has no snapshot.

use std::sync::Arc;

use maud::Markup;
use spine_core::json;
use spine_core::policy::Policy;
use spine_project::Loader;
use spine_report::{record, value, with_parsed};
use spine_runtime::workflow::view::{self, RecordView};

fn words(html: &Markup) -> String {
    let texts = html.0.split('<').filter_map(|tag| Some(tag.split_once('>')?.1));
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

fn loan() -> Arc<Policy> {
    Loader::runnable_workflow("../../sample/loan-hardship/workflow.yaml".as_ref()).ok().unwrap()
}

fn of_stored(name: &str, draw: impl Fn(&Policy, RecordView<'_>) -> Markup) -> String {
    let replayed = spine_runtime::replay(std::fs::read(format!("../../tests/stored/{name}.json")).unwrap()).unwrap();
    let bare = RecordView::new(view::parse(replayed.record().as_json()).unwrap().root()).without_snapshot();
    words(&draw(replayed.policy(), RecordView::new(view::parse(&bare).unwrap().root())))
}

#[test]
fn a_value_has_its_cents_by_its_name() {
    let policy = loan();
    let shown = |name, json| words(&with_parsed(json, |value| record::shown(&policy, name, value)));
    assert_eq!(
        shown("budget", r#"{"essential_spending":2479.5,"income":3400}"#),
        "income 3400.00 essential_spending 2479.50"
    );
    assert_eq!(shown("capacity", r#"{"affordable":920.5,"band":"none"}"#), "band none affordable 920.50");
    assert_eq!(shown("unknown", r#"{"a":1.5,"b":0.5,"c":3,"d":-1.125}"#), "a 1.50 b 0.5 c 3 d -1.125");
    let output = |name, json| words(&record::output(&policy, "outcome", name, json::parse(json).unwrap().root()));
    assert_eq!(
        [output("repayment", "0"), output("months", "6"), output("repayment", "null")],
        ["0.00", "6", "no value"]
    );
}

#[test]
fn every_number_in_a_fields_json_is_padded_and_the_rest_is_kept() {
    let policy = loan();
    let padded = |output, text| record::padded(&policy, "outcome", output, json::parse(text).unwrap().root());
    assert_eq!(
        padded("repayment", r#" [3, "4.5", [ 0.1,1.005 ], 1e3, null]"#),
        r#"[3.00, "4.5", [ 0.10,1.005 ], 1e3, null]"#
    );
    assert_eq!(padded("unknown", r#"{"2.5": {"a" : 2.5}, "b": 6}"#), r#"{"2.5": {"a" : 2.50}, "b": 6}"#);
    assert_eq!([padded("months", "6"), padded("repayment", "6")], ["6", "6.00"]);
}

#[test]
fn a_value_in_a_line_has_no_brackets_and_keeps_its_items_apart() {
    let html = with_parsed(r#"{"a": [1, "x"], "b": ["x, y", "z"], "c": [{"d": null}], "e": " "}"#, value);
    assert_eq!(words(&html), "a 1 , x b x, y z c d no value e blank text");
    assert_eq!(html.0.matches("listitem").count(), 3);
}

#[test]
fn the_facts_and_answers_of_a_record_are_all_there() {
    let facts = of_stored("parked-1", |policy, run| record::facts(policy, run, |_| true));
    assert!(facts.contains("letter fact My flight") && facts.contains("plan basic travellers 3"), "{facts}");
    let answers = of_stored("parked-1", |policy, run| {
        maud::html! { @for panel in run.entries().filter_map(|entry| record::answer(policy, &entry)) { (panel) } }
    });
    for shown in ["reading model-derived cause delay", "kind meal kind meal kind alcohol", "A delay is covered."] {
        assert!(answers.contains(shown), "{shown} in {answers}");
    }
}

#[test]
fn only_a_completed_run_has_results() {
    let results = of_stored("record-1", record::results);
    let decided = "amount 120 changed 250.49999999999999999";
    let by = "Overridden by Handler 7 : Wine is not covered 25 Dec 2026, 16:40 UTC";
    assert!(
        results.starts_with("payment Gives paid 120") && results.contains(decided) && results.contains(by),
        "{results}"
    );
    let waiting = "There are no results yet. The case waits for a person at outcome .";
    assert_eq!(of_stored("parked-1", record::results), waiting);
}

#[test]
fn the_reasons_of_a_node_are_read_from_a_parked_record() {
    let of = |node| of_stored("parked-1", |policy, run| record::reasons(policy, run, &run.entry(node).unwrap()));
    assert!(of("outcome").starts_with("Recommends action pay"), "{}", of("outcome"));
    let third = "3 kind alcohol Gives points 5 excluded true Why Rule 2 Never covered kind is alcohol";
    assert!(of("lines").contains(third), "{}", of("lines"));
    assert_eq!(of("reading"), "");
}
