//! Flow conditions, and the guard that enforces them.

use spine_random::Rng;
use spine_runtime::guard::{Applicable, Change, Store, WriteGuard, WriteResult};
use spine_runtime::{evaluate_flow_condition, to_json};

const SAVED: &str = r#"{
  "pool": {"interviewStatus": "in_progress", "data": {
    "yes": true, "no": false, "word": "true", "blank": null, "count": 2.0, "born": "2010-02-28",
    "list": [true], "spouse": {"name": "A"}, "vast": 1e40, "tenth": 0.1000000000000000000001}},
  "my-gifts": {"interviewStatus": "skipped", "data": {}}
}"#;
const CHILDREN: &str = "pool.data.children = TRUE()";

#[test]
fn a_condition_whose_paths_all_resolve_is_decided() {
    for (condition, holds) in [
        ("pool.data.yes = TRUE()", true),
        ("pool.data.no = TRUE()", false),
        ("FALSE() = pool.data.no", true),
        ("pool.data.yes = false", false),
        ("\tpool.data.yes\r\n", true),
        ("TRUE()", true),
        ("not(pool.data.yes) or pool.data.no", false),
        ("pool.data.count = 2 and pool.data.count between -1 and 2", true),
        ("pool.data.count in [0..2)", false),
        ("pool.data.tenth > 0.1", true),
        (r#"pool.data.spouse.name in ("A", "B")"#, true),
        (r#"pool.data.born > date("2009-12-31")"#, true),
        (r#"`my-gifts`.interviewStatus != "skipped""#, false),
    ] {
        let expected = format!(r#"{{"applicable":{holds},"missingPrereqs":[]}}"#);
        assert_eq!(to_json(&evaluate_flow_condition(condition, SAVED)), expected, "{condition}");
    }
}

#[test]
fn an_unresolved_path_is_listed_even_where_the_rest_would_decide() {
    for (condition, missing) in [
        (CHILDREN, &["pool.data.children"][..]),
        ("pool.data.children != TRUE()", &["pool.data.children"]),
        ("not(pool.data.blank = TRUE())", &["pool.data.blank"]),
        ("pool.data.blank = pool.data.blank", &["pool.data.blank"]),
        ("pool.data.yes or other.data.a = other.data.b", &["other.data.a", "other.data.b"]),
        ("pool.data.no and pool.data.yes.deeper", &["pool.data.yes.deeper"]),
        ("pool.data.count in (2, pool.data.limit)", &["pool.data.limit"]),
        ("pool.yes", &["pool.yes"]),
    ] {
        let flow = evaluate_flow_condition(condition, SAVED);
        assert_eq!((flow.applicable, flow.problem), (Applicable::Unknown, None), "{condition}");
        assert_eq!(flow.missing_prereqs, missing);
    }
}

#[test]
fn what_cannot_be_understood_is_unknown_and_says_why() {
    let (deep, long) = (format!("{}true{}", "(".repeat(9000), ")".repeat(9000)), "true or ".repeat(9000) + "true");
    for (condition, envelope, problem) in [
        ("", SAVED, "column 1: expected a value, but the text ends"),
        ("pool.data.yes == TRUE()", SAVED, "column 15: expected a comparison, found `==`: write `=`"),
        ("TRUE() TRUE()", SAVED, "column 8: expected an operator"),
        ("TRUE() or MAYBE()", SAVED, "column 11: `MAYBE` cannot be used so"),
        ("TRUE(1)", SAVED, "`TRUE` cannot be used so"),
        ("if true then true else true", SAVED, "this cannot be used in a condition"),
        ("my-gifts.data.any", SAVED, "in backticks"),
        ("pool.data.blank = null", SAVED, "a null counts as unanswered"),
        (r#"pool.data.born < date("2027-02-30")"#, SAVED, "is not a day in the calendar"),
        ("pool.data.word != TRUE()", SAVED, r#"`pool.data.word` ("true") cannot be compared with true"#),
        (r#"pool.data.word > "a""#, SAVED, "only numbers and dates have an order"),
        ("pool.data.count", SAVED, "expected true or false, found `pool.data.count` (2)"),
        ("pool.data.list = pool.data.list", SAVED, "`pool.data.list` is a list"),
        ("pool.data.vast > 0", SAVED, "`pool.data.vast` is 1e40"),
        (&deep, SAVED, "more than 64 operations deep"),
        (&long, SAVED, "longer than 64 KiB"),
        ("TRUE()", "", "invalid JSON at line 1, column 1"),
        ("TRUE()", "[]", "expected an object keyed by module"),
        ("a.data.b", r#"{"a": {"data": {"b": true, "b": false}}}"#, "/a/data/b: this key appears twice"),
    ] {
        let flow = evaluate_flow_condition(condition, envelope);
        assert_eq!(flow.applicable, Applicable::Unknown, "{condition}");
        assert!(flow.problem.as_ref().is_some_and(|found| found.contains(problem)), "{problem}: {flow:?}");
    }
}

/// A condition, and its truth if it has one.
fn random_condition(rng: &mut Rng, depth: usize) -> (String, Option<bool>) {
    const LEAVES: [(&str, Option<bool>); 9] = [
        ("pool.data.yes", Some(true)),
        ("pool.data.no = FALSE()", Some(true)),
        ("pool.data.count <= 2", Some(true)),
        ("pool.data.count != 2", Some(false)),
        ("pool.data.no", Some(false)),
        ("FALSE()", Some(false)),
        ("pool.data.absent != 1", None),
        ("pool.data.word != 1", None),
        ("NOW()", None),
    ];
    if depth == 0 {
        let (text, truth) = LEAVES[rng.below(LEAVES.len())];
        return (text.to_owned(), truth);
    }
    let [(left, a), (right, b)] = [depth - 1, rng.below(depth)].map(|depth| random_condition(rng, depth));
    let both = |join: fn(bool, bool) -> bool| Some(join(a?, b?));
    match rng.below(4) {
        0 => (format!("({left}) and ({right})"), both(|a, b| a && b)),
        1 => (format!("({left}) or ({right})"), both(|a, b| a || b)),
        2 => (format!("({left}) = ({right})"), both(|a, b| a == b)),
        _ => (format!("not({left})"), a.map(|a| !a)),
    }
}

#[test]
fn random_conditions_agree_with_rust_and_no_unknown_part_is_passed_over() {
    for seed in 0..3000 {
        let (condition, truth) = random_condition(&mut Rng(seed), seed as usize % 4);
        let expected = truth.map_or(Applicable::Unknown, |holds| if holds { Applicable::Yes } else { Applicable::No });
        assert_eq!(evaluate_flow_condition(&condition, SAVED).applicable, expected, "{condition}");
    }
}

struct Memory {
    envelope: Result<String, &'static str>,
    saved: Vec<String>,
}

impl Memory {
    fn with_children(children: &str) -> Self {
        Self { envelope: Ok(format!(r#"{{"pool": {{"data": {{"children": {children}}}}}}}"#)), saved: Vec::new() }
    }
}

impl Store for Memory {
    type Error = &'static str;

    fn envelope(&mut self) -> Result<String, Self::Error> {
        self.envelope.clone()
    }

    fn save(&mut self, module: &str, _: Change<'_>) -> Result<(), Self::Error> {
        self.saved.push(module.to_owned());
        Ok(())
    }
}

fn guard() -> WriteGuard {
    WriteGuard::new([("pool", None), ("guardian", Some(CHILDREN))]).unwrap()
}

#[test]
fn data_is_saved_only_where_it_applies_and_a_skip_only_once_that_is_known() {
    for (children, takes_data, takes_skip) in
        [("true", true, true), ("false", false, true), ("null", false, false), ("\"yes\"", false, false)]
    {
        for (change, is_taken) in [(Change::Data("{}"), takes_data), (Change::Skip, takes_skip)] {
            let mut store = Memory::with_children(children);
            let is_written = guard().write(&mut store, "guardian", change).unwrap() == WriteResult::Written;
            assert_eq!((is_written, store.saved.len()), (is_taken, usize::from(is_taken)), "{children}, {change:?}");
        }
    }
}

#[test]
fn the_data_is_read_again_when_the_write_is_made() {
    let (guard, mut store) = (guard(), Memory::with_children("true"));
    assert_eq!(guard.applicability("guardian", store.envelope().unwrap()).applicable, Applicable::Yes);
    store.envelope = Memory::with_children("false").envelope;
    assert_eq!(
        to_json(&guard.write(&mut store, "guardian", Change::Data("{}")).unwrap()),
        format!(
            r#"{{"status":"blocked","module":"guardian","condition":"{CHILDREN}","applicable":false,"missingPrereqs":[]}}"#
        )
    );
    store.envelope = Err("offline");
    assert_eq!(guard.write(&mut store, "guardian", Change::Data("{}")), Err("offline"));
    assert!(store.saved.is_empty());
}

#[test]
fn a_module_that_is_not_listed_cannot_be_written() {
    let mut store = Memory::with_children("true");
    let WriteResult::Blocked(blocked) = guard().write(&mut store, "Guardian", Change::Skip).unwrap() else {
        panic!("it was written");
    };
    assert_eq!(blocked.applicability.problem.unwrap(), "there is no module `Guardian`: did you mean `guardian`?");
    assert!(store.saved.is_empty());
}

#[test]
fn a_guard_with_a_faulty_module_is_refused_when_it_is_made() {
    for (module, message) in [
        (("pool", Some("TRUE()")), "module `pool`: it is listed twice"),
        (("a", Some("pool.data.x &&")), "module `a`: line 1, column 13: expected an operator, found `&&`: write `and`"),
        (("a", Some("pol.data.x")), "module `a`: there is no module `pol`: did you mean `pool`?"),
        (("a", Some("pool.x")), "module `a`: `pool.x` is not `MODULE.data.FIELD` or `MODULE.interviewStatus`"),
    ] {
        assert_eq!(WriteGuard::new([("pool", None), module]).unwrap_err().to_string(), message);
    }
}
