//! What `--by`, `--bands` and `--weight` can name, and what they refuse.

use serde_json::{Value, json};

use crate::backtest::recorded;
use crate::backtest_figures::{PAY, paying};
use crate::report::{assert_shows, page};
use crate::support::{Folder, Run, SCHEMA, TABLE};

/// The fee abroad rises by 1.
fn shipping(file: &str, rows: &str, flags: &str) -> Run {
    let schema = SCHEMA.replace(r#""string"}"#, r#""string", "default": "none"}, "tags": {"type": "array"}"#);
    let folder = Folder::new().with("order.json", schema).with("new.dmn.yaml", TABLE.replace("19", "20"));
    folder.with(file, rows).run(&format!("backtest new.dmn.yaml --against t.dmn.yaml --input {file} {flags}"))
}

/// Each group's value, its cases, and the net change of the first result.
fn groups(run: &Run) -> Value {
    assert_eq!(run.exit, 0, "{run:?}");
    let one = |group: &Value| json!([group["value"], group["cases"], group["impacts"][0]["net"]]);
    run.lines()[0]["groups"].as_array().unwrap().iter().map(one).collect()
}

const CSV: &str = "order.kg;zone;coupon;Survey Weight;decile\n1;home;a;1,5;10\n2;abroad;;2,5;2\n20;abroad;a;4;\n";
const JSONL: &str = r#"{"order": {"kg": 1, "zone": "home"}, "weight": 7, "survey": {"town": "x"}}
{"order": {"kg": 2.0, "zone": "abroad", "coupon": "a"}, "weight": 3}
{"order": {"kg": 2, "zone": "abroad"}, "weight": 0.5, "survey": {"town": "x"}}
"#;

#[test]
fn a_fact_serves_by_its_path_or_its_columns_name_and_takes_its_default() {
    let by = |file, rows, flags: &str| groups(&shipping(file, rows, &format!("--format json {flags}")));
    assert_eq!(by("r.csv", CSV, "--by order.zone --weight weight"), json!([["abroad", 2, 22], ["home", 1, 0]]));
    assert_eq!(by("r.jsonl", JSONL, "--by zone"), json!([["abroad", 2, 2], ["home", 1, 0]]));
    assert_eq!(by("r.jsonl", JSONL, "--by order.kg"), json!([[1, 1, 0], [2, 2, 2]]));
    assert_eq!(by("r.csv", CSV, "--by order.coupon"), json!([["a", 2, 1], ["none", 1, 1]]));
    let bands =
        json!([[{"from": null, "to": 2}, 1, 0], [{"from": 2, "to": 20}, 1, 1], [{"from": 20, "to": null}, 1, 1]]);
    assert_eq!(by("r.csv", CSV, "--by order.kg --bands 2,20"), bands);
}

#[test]
fn a_column_that_no_policy_reads_serves_too() {
    let run = shipping("r.csv", CSV, "--by decile --weight survey_weight --format json");
    assert_eq!(groups(&run), json!([["2", 1, 2.5], ["10", 1, 0], [null, 1, 4]]));
    // The file's own `weight` wins over the table's name for `order.kg`.
    let run = shipping("r.jsonl", JSONL, "--by survey.town --weight weight --format json");
    assert_eq!(groups(&run), json!([["x", 2, 0.5], [null, 1, 3]]));
    let cases: String = JSONL.lines().map(|facts| format!("{{\"input\": {facts}}}\n")).collect();
    let run = shipping("r.jsonl", &cases, "--cases --by order.zone --weight input.weight --format json");
    assert_eq!(groups(&run), json!([["abroad", 2, 3.5], ["home", 1, 0]]));
}

#[test]
fn text_has_the_weights_and_a_row_for_each_group() {
    let shown = shipping("r.csv", CSV, "--by zone --weight survey_weight").stdout;
    for part in [
        "Weighted by survey_weight: 8 in all, 6.5 changed, 1.5 unchanged, 0 set apart\n",
        "    rises: 2 cases weighing 6.5 (81.3%), +6.5 in all, mean +1, largest +1 (line 3: 19 -> 20)\n",
        "    zone    weight  rises  in all  falls  in all   net  mean
    abroad     6.5    6.5    +6.5      0       0  +6.5    +1
    home       1.5      0       0      0       0     0     0\n",
    ] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
}

#[test]
fn records_are_grouped_and_weighed_with_those_that_are_set_apart() {
    let folder = recorded();
    let table = std::fs::read_to_string(folder.path("t.dmn.yaml")).unwrap().replace("4.50", "5").replace("0.80", "0.1");
    let folder = folder.table(table);
    let run = folder.run("backtest workflow.yaml --records runs --by order.kg --weight order.kg --format json");
    assert_eq!(groups(&run), json!([[1, 2, 1], [40, 1, 0]]));
    let found = &run.lines()[0];
    assert_eq!([&found["weight"], &found["changed_weight"], &found["apart"][0]["weight"]], [42, 2, 40]);
    folder.run("backtest workflow.yaml --records runs --by order.zome").assert_fails(2, "did you mean `order.zone`?");
}

#[test]
fn what_cannot_group_or_weigh_is_refused() {
    for (flags, message) in [
        (
            "--by order.zome",
            "`--by order.zome` names no single fact of the policy, and no other column of the file: did you mean `order.zone`?",
        ),
        ("--by decil", "did you mean `decile`?"),
        ("--by order", "names a list or an object, not a single value: use one of `order."),
        ("--by order.tags", "`--by order.tags` names a list or an object"),
        ("--weight order.zone", "`--weight order.zone` must name a number"),
        ("--by zone --bands 1", "`--by zone` must name a number"),
        ("--by order.kg --bands 5,5", "`--bands` must rise"),
        ("--by order.kg --bands few", "write plain numbers"),
        ("--weight decile", "line 4: `--weight decile` has no value: give every case a number"),
    ] {
        shipping("r.csv", CSV, flags).assert_fails(2, message);
    }
    shipping("r.csv", &CSV.replace("2,5", "n/a"), "--weight survey_weight")
        .assert_fails(2, "line 3: `--weight survey_weight` cannot be read: `n/a` is not a plain number");
    for (weight, message) in [
        ("-3", "line 2: `--weight weight` is -3, and a weight cannot be negative"),
        ("null", "line 2: `--weight weight` has no value"),
        ("\"many\"", "line 2: `--weight weight` is \"many\": give every case a number"),
    ] {
        shipping("r.jsonl", &JSONL.replace(": 3", &format!(": {weight}")), "--weight weight").assert_fails(2, message);
    }
    shipping("r.jsonl", JSONL, "--by survey.twon")
        .assert_fails(2, "no key of the first case: did you mean `survey.town`?");
    shipping("r.jsonl", &JSONL.replace(": 3", ": [3]"), "--by weight")
        .assert_fails(2, "line 2: `--by weight` is [3], and must be a single value");
}

#[test]
fn a_thousand_groups_are_the_most() {
    let rows = |count: usize| "old,new\n".to_owned() + &(0..count).map(|old| format!("{old},1\n")).collect::<String>();
    let run = |count| paying().with("rows.csv", rows(count)).run(&format!("{PAY} --by old --format json"));
    assert_eq!(groups(&run(1000)).as_array().unwrap().len(), 1000);
    run(1001).assert_fails(2, "`--by old` makes more than 1000 groups");
}

#[test]
fn cases_that_weigh_nothing_have_no_mean() {
    let folder = paying().with("rows.csv", "old,new,w\n1,2,0\n,,1\n");
    let found = folder.run(&format!("{PAY} --weight w --format json")).lines().remove(0);
    let impact = &found["impacts"][0];
    assert_eq!(json!([impact["rises"]["cases"], impact["rises"]["mean"], impact["of_all"]]), json!([1, null, null]));
    for command in [PAY.to_owned(), PAY.replace("backtest", "report") + " --out -"] {
        assert!(folder.run(&format!("{command} --weight w --by old")).stdout.contains("1 case weighing 0"));
    }
}

#[test]
fn a_weight_of_nothing_in_all_is_refused() {
    let run = paying().with("rows.csv", "old,new,w\n1,2,0\n").run(&format!("{PAY} --weight w"));
    run.assert_fails(2, "`--weight w` is 0 for every case");
}

#[test]
fn a_key_is_found_in_the_first_row_that_can_be_read() {
    for bad in ["{\"order\": \n".to_owned(), "# a comment\n\n".to_owned(), "x\n".repeat(5000)] {
        let run = shipping("r.jsonl", &format!("{bad}{JSONL}"), "--by survey.town");
        assert!(run.exit == 2 && run.stderr.contains("fit neither policy"), "{run:?}");
        assert!(run.stdout.contains("2 changed, 1 unchanged"), "{run:?}");
        assert!(run.stdout.contains("By survey.town") && !run.stdout.contains("may change too"), "{run:?}");
        shipping("r.jsonl", &bad, "--by survey.town").assert_fails(2, "no case can be read as JSON");
    }
    for (file, rows) in [("r.jsonl", ""), ("r.jsonl", "\n \n"), ("r.csv", "weight,zone\n")] {
        shipping(file, rows, "--by town").assert_fails(2, &format!("{file} holds no rows"));
    }
}

#[test]
fn no_two_groups_have_the_same_label() {
    let values =
        ["1", r#""1""#, r#""\"1\"""#, r#""2""#, "true", r#""true""#, r#""(no value)""#, "null", r#""a""#, r#""a ""#];
    let rows = values.map(|value| format!("{{\"order\": {{\"kg\": 1, \"zone\": \"home\"}}, \"g\": {value}}}\n"));
    let text = shipping("r.jsonl", &rows.concat(), "--by g").stdout;
    let lines = text.split_once("By g\n").unwrap().1.lines().skip(1);
    let labels: Vec<&str> = lines.map(|line| line.trim().split("  ").next().unwrap()).collect();
    let expected =
        ["true", "1", r#""1""#, "2", r#""\"1\"""#, r#""(no value)""#, "a", r#""a ""#, r#""true""#, "(no value)"];
    assert_eq!(labels, expected);
}

#[test]
fn a_change_is_named_as_the_most_frequent_only_if_that_is_certain() {
    let table = |end| {
        format!(
            "id: t\nversion: 1\ninputs: [{{name: s, type: string}}]\noutputs: [{{name: v, expression: 's + \"{end}\"'}}]"
        )
    };
    let kinds = |group: &str, count, times| -> String {
        (0..count).map(|kind| format!("k{kind},{group}\n").repeat(times)).collect()
    };
    // A group has room for 200 kinds of change.
    let varied = kinds("varied", 200, 4) + "rare,varied\n";
    let led = kinds("led", 500, 1) + &"top,led\n".repeat(20);
    let rows = format!("s,g\n{varied}{led}{}", kinds("tied", 2, 3));
    let folder = Folder::empty().with("old.dmn.yaml", table(1)).with("new.dmn.yaml", table(2)).with("rows.csv", rows);
    let arguments = "new.dmn.yaml --against old.dmn.yaml --input rows.csv --by g";
    let text = folder.run(&format!("backtest {arguments}")).stdout;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        text.contains(r#"led 520 520 "top1" -> "top2" tied 6 6 (a tie) varied 801 801 (too varied to tell)"#),
        "{text}"
    );
    assert_shows(
        &page(&folder, arguments),
        &["top1 → top2 tied 6 6 (100%) a tie varied 801 801 (100%) too varied to tell"],
    );
}
