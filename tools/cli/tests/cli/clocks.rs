//! A time with no offset is never compared with one that has an offset.

use crate::support::Folder;

const LATE: &str = r#"id: late
version: 1
inputs: [{name: at, type: date-time}]
outputs: [{name: fee, type: number}]
rules:
  - {when: {at: '<= @"2027-01-31T17:00:00"'}, then: {fee: 0}}
  - {when: {at: '> @"2027-01-31T17:00:00"'}, then: {fee: 5}}
"#;

fn with_schema(table: &str) -> Folder {
    let table = format!("{table}input_data: {{at: {{schema: at.json}}}}\n");
    Folder::new().table(table).with("at.json", r#"{"type": "string", "format": "date-time"}"#)
}

fn calculation(expression: &str) -> String {
    format!("id: t\nversion: 1\noutputs: [{{name: v}}]\nrules: [{{then: {{v: {{expression: '{expression}'}}}}}}]\n")
}

#[test]
fn a_mix_that_is_certain_is_an_error_at_load() {
    let folder = Folder::new().table(LATE.replacen("17:00:00", "17:00:00Z", 1));
    assert_eq!(folder.findings(), ["type-mismatch 7:18"]);
    folder.eval("facts.json").assert_fails(2, "give both an offset, as in 09:30:00+01:00 or 09:30:00Z, or neither");
    assert_eq!(with_schema(LATE).findings(), ["type-mismatch 6:18", "type-mismatch 7:18"]);
    assert_eq!(with_schema(&LATE.replace("17:00:00", "17:00:00+01:00")).findings(), [""; 0]);
    for expression in [
        r#"at > @"2027-01-31T17:00:00""#,
        r#"at + duration("PT1H") = date and time("2027-01-31")"#,
        r#"time(at) between time(9, 0, 0) and time(17, 0, 0)"#,
        r#"max(at, @"2027-01-31T17:00:00")"#,
        r#"list contains([@"2027-01-31T17:00:00"], at)"#,
        r#"@"10:00:00Z" - @"09:00:00""#,
    ] {
        let folder = with_schema(&calculation(expression));
        assert!(matches!(&folder.findings()[..], [only] if only.starts_with("type-mismatch 4:3")), "{expression}");
        folder.eval("facts.json").assert_fails(2, "compares a time that has an offset with one that has none");
    }
}

#[test]
fn a_range_or_a_list_of_values_says_which_clock() {
    for domain in [r#"range: '>= @"09:00:00"'"#, r#"values: ["10:00:00"]"#] {
        let table = format!("{}inputs: [{{name: at, type: time, {domain}}}]\n", calculation("at.hour"));
        let eval = |at| Folder::new().table(&table).pipe("eval t.dmn.yaml --input -", &format!(r#"{{"at": "{at}"}}"#));
        assert_eq!(eval("10:00:00").lines()[0]["outputs"]["v"], 10);
        eval("10:00:00Z").assert_fails(2, "must be a time with no offset");
    }
}

#[test]
fn a_gap_has_an_example_on_the_clock_of_its_cells() {
    let folder = Folder::new().table(LATE.replace("<=", "<"));
    assert_eq!(folder.run("check t.dmn.yaml --format json").lines()[0]["facts"]["at"], "2027-01-31T17:00:00");
    let all_day = LATE.replace("date-time", "time").replace("2027-01-31T", "");
    let from_midnight = all_day.replace(r#"<= @"17:00:00""#, r#"[@"00:00:00"..@"17:00:00"]"#);
    assert_eq!(Folder::new().table(from_midnight).findings(), [""; 0]);
}

#[test]
fn an_invariant_must_be_on_the_clock_of_what_it_tests() {
    let given = |table: &str, at: &str| {
        let invariant = format!("invariants: [{{name: n, given: {{at: '> @\"{at}\"'}}, expect: {{fee: 5}}}}]\n");
        Folder::new().table(format!("{table}{invariant}")).findings()
    };
    assert_eq!(given(LATE, "2027-02-01T00:00:00"), [""; 0]);
    assert_eq!(given(LATE, "2027-02-01T00:00:00Z"), ["type-mismatch 8:37"]);
    let untested = format!("{}  - {{then: {{fee: 5}}}}\n\n", &LATE[..LATE.find("  - ").unwrap()]);
    assert_eq!(given(&untested, "2027-02-01T00:00:00"), ["type-mismatch 8:37"]);
}

#[test]
fn a_table_that_may_meet_two_clocks_is_not_total() {
    let total = format!("{}total: true\n", calculation(r#"at > @"2027-01-31T17:00:00Z""#));
    assert_eq!(with_schema(&total).findings(), [""; 0]);
    assert_eq!(Folder::new().table(total).findings(), ["not-total 4:33"]);
    assert_eq!(Folder::new().table(format!("{LATE}total: true\n")).findings(), ["not-total 3:17"]);
}

#[test]
fn another_clock_is_a_change() {
    for old in [LATE.to_owned(), calculation(r#"at > @"2027-01-31T17:00:00""#)] {
        let new = old.replace("17:00:00", "17:00:00Z");
        let diff = Folder::new().table(&old).with("new.dmn.yaml", new).run("diff t.dmn.yaml new.dmn.yaml");
        assert!(diff.exit == 1 && diff.stdout.contains("offset"), "{diff:?}");
    }
    let compared = calculation("1") + "inputs: [{name: a, type: time}, {name: b, type: time}]\n";
    let more = compared.replace("b, type: time}", "b, type: time}, {name: c, expression: a < b}");
    let diff = Folder::new().table(compared).with("new.dmn.yaml", more).run("diff t.dmn.yaml new.dmn.yaml");
    assert!(diff.exit == 1 && diff.stdout.contains("on the offsets in `a`, `b`"), "{diff:?}");
}

#[test]
fn partial_facts_wait_for_a_time_that_may_be_on_another_clock() {
    let inputs = "inputs: [{name: a, type: time}, {name: b, type: time}, {name: c, expression: a < b}]\n";
    let folder = Folder::new().table(calculation("1") + inputs);
    let answer = &folder.pipe("eval t.dmn.yaml --input - --partial", r#"{"a": "09:00:00"}"#).lines()[0];
    assert_eq!((&answer["status"], &answer["missing"][0]), (&"unknown".into(), &"b".into()));
}

#[test]
fn a_diff_writes_times_as_the_cells_do() {
    for (old, day) in
        [(LATE.to_owned(), "2027-01-31T"), (LATE.replace("date-time", "time").replace("2027-01-31T", ""), "")]
    {
        let folder = Folder::new().table(&old).with("new.dmn.yaml", old.replace("17:00", "18:00"));
        let diff = folder.run("diff t.dmn.yaml new.dmn.yaml").stdout;
        assert!(diff.starts_with(&format!(r#"changed: at (@"{day}17:00:00"..@"{day}18:00:00"]"#)), "{diff}");
        assert!(diff.ends_with("1 change\n"), "{diff}");
    }
}

#[test]
fn a_node_is_checked_against_the_clock_of_the_node_below() {
    let workflow = "name: w\nversion: 1\ninput_data: {at: {schema: at.json}}\nnodes:
  - {id: due, decision: due.dmn.yaml, inputs: [at]}
  - {id: late, decision: late.dmn.yaml, inputs: [due]}\n";
    let folder = with_schema(LATE)
        .with("workflow.yaml", workflow)
        .with("due.dmn.yaml", calculation(r#"at + duration("P1D")"#))
        .with("late.dmn.yaml", LATE.replace("type: date-time", "expression: due.v"));
    folder.run("check workflow.yaml").assert_fails(2, "has no offset, and is compared with times that have an offset");
}
