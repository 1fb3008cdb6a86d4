//! Steps, libraries, dated values, `only_if`, `extends` and conditions, through every command.
//!
//! The policy is `tests/allowance`. Its agent cannot be run, so a case that succeeds has not called it.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::manual::copy;
use crate::support::Folder;

pub fn allowance() -> Folder {
    let folder = Folder::empty();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/allowance"), &folder.path(""));
    folder
}

impl Folder {
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn edited(self, name: &str, old: &str, new: &str) -> Self {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no {old}");
        self.with(name, text.replace(old, new))
    }
}

/// An adult and a child, with no pay stub.
fn claim(month: &str, income: &str) -> String {
    format!(
        r#"{{"claim": {{"month": "{month}", "born": ["1990-01-01", "2020-05-05"], "income": {income}}}, "stub": null}}"#
    )
}

fn verdicts(folder: &Folder, arguments: &str, facts: &str) -> Value {
    let run = folder.pipe(&format!("eval {arguments} --input -"), facts);
    assert_eq!(run.exit, 0, "{run:#?}");
    run.lines().remove(0)["verdicts"].take()
}

fn recorded(folder: &Folder, arguments: &str, facts: &str) -> Value {
    let run = folder.pipe(&format!("run {arguments} --input - --record runs/r.json"), facts);
    assert_eq!(run.exit, 0, "{run:#?}");
    assert_eq!(folder.run("replay runs/r.json").stdout, run.stdout);
    serde_json::from_str(&folder.read("runs/r.json")).unwrap()
}

#[test]
fn each_case_has_the_figures_of_its_own_date_unless_another_is_asked_for() {
    let folder = allowance();
    let notice =
        |arguments, month| verdicts(&folder, arguments, &claim(month, "95"))["award"]["outputs"]["notice"].take();
    assert_eq!(notice("workflow.yaml", "2025-12-31"), "You get $151.50");
    assert_eq!(notice("workflow.yaml", "2026-01-01"), "You get $166.50");
    assert_eq!(notice("workflow.yaml --as-of 2025-06-01", "2026-01-01"), "You get $151.50");
    assert_eq!(notice("next/workflow.yaml", "2026-01-01"), "You get $171.25");

    let early = claim("2024-12-31", "0");
    folder.pipe("eval workflow.yaml --input -", &early).assert_fails(2, "as_of");
    folder.pipe("eval workflow.yaml --as-of 2024-12-31 --input -", &early).assert_fails(2, "2025-01-01");
}

#[test]
fn a_record_shows_the_steps_the_values_in_force_and_what_was_skipped() {
    let folder = allowance();
    let record = recorded(&folder, "next/workflow.yaml", &claim("2026-03-01", "95"));
    let [reading, wages, need, _] = &record["nodes"].as_array().unwrap()[..] else { panic!("{record}") };
    assert_eq!(*reading, json!({"id": "reading", "kind": "skipped", "only_if": "stub != null"}));
    assert_eq!((&wages["kind"], &wages["table_id"]), (&json!("skipped"), &json!("wages")));
    assert_eq!(need["columns"], json!({"adults": 1, "as_of": "2026-03-01", "income": 95, "size": 2}));
    let maximum = json!({"from": "2026-01-01", "source": "The 2026 order", "value": [110, 195, 270]});
    assert_eq!(need["in_force"], json!({"maximum": maximum}));
    assert!(folder.run("replay runs/r.json").stdout.contains("wages: skipped, since `reading != null` is not true\n"));

    for (old, new) in [
        (r#""value":0.25"#, r#""value":0.2"#),
        (r#""source":"The 2026 order","value":[110"#, r#""source":"","value":[110"#),
    ] {
        let altered = folder.read("runs/r.json").replacen(old, new, 1);
        assert_eq!(folder.pipe("replay -", &altered).exit, 7, "{old}");
    }
}

#[test]
fn a_node_that_applies_still_calls_its_agent_and_asks_its_person() {
    let facts = claim("2026-03-01", "0").replace("null", r#""Paid 100 a week""#);
    let folder = allowance().with("reading.answer", r#"{"weekly": 100}"#);
    folder.pipe("run workflow.yaml --input -", &facts).assert_fails(2, "is not a program that can be run");
    let folder = folder.with("yes.json", r#"{"decided_by": "Ada", "accept": true, "confirm": ["monthly"]}"#);
    let record = recorded(&folder, "workflow.yaml --edge reading=reading.answer --answer wages=yes.json", &facts);
    assert_eq!(record["nodes"][3]["outputs"]["benefit"], 66);
}

#[test]
fn a_condition_over_two_nodes_binds_an_override() {
    let decision = |benefit| json!({"decided_by": "Ada", "outputs": {"benefit": benefit}, "reason": "Hardship"});
    let folder = allowance().with("fair.json", decision(195).to_string()).with("over.json", decision(196).to_string());
    let facts = claim("2026-03-01", "5000");
    assert_eq!(
        recorded(&folder, "workflow.yaml --answer award=fair.json", &facts)["nodes"][3]["outputs"]["benefit"],
        195
    );
    let refused = folder.pipe("run workflow.yaml --input - --answer award=over.json --record r.json", &facts);
    assert!(refused.exit == 2 && refused.stderr.contains("Never above the maximum"), "{refused:#?}");
}

#[test]
fn one_backtest_shows_what_other_figures_would_do_to_rows_or_records() {
    let rows = [claim("2025-03-01", "0"), claim("2026-03-01", "0")].join("\n");
    let folder = allowance().with("rows.jsonl", rows);
    recorded(&folder, "workflow.yaml", &claim("2025-03-01", "0"));
    for (past, cases) in [("--input rows.jsonl", 2), ("--records runs", 1)] {
        let found =
            folder.run(&format!("backtest workflow.yaml {past} --as-of 2026-06-01 --format json")).lines().remove(0);
        assert_eq!((&found["cases"], &found["changed"]), (&json!(cases), &json!(1)));
        let shifts = found["shifts"].as_array().unwrap();
        assert!(shifts.iter().any(|shift| shift["output"] == "benefit" && shift["net"] == 15), "{found}");
    }
    let page = folder.run("report workflow.yaml --input rows.jsonl --as-of 2026-06-01 --out -").stdout;
    assert!(page.contains("as of 2026-06-01") && page.contains("1 changed"), "{page}");
    Folder::new().run("eval t.dmn.yaml --input facts.json --as-of 2026-06-01").assert_fails(2, "dated");
}

#[test]
fn a_test_says_whether_a_node_is_skipped() {
    let children = claim("2026-03-01", "0").replace("1990", "2015");
    let test = |facts: &str, expect: &str| {
        let file = format!("workflow: workflow.yaml\ncases: [{{name: c, input: {facts}, expect: {expect}}}]");
        allowance().with("w.test.yaml", file).run("test w.test.yaml")
    };
    assert_eq!(test(&children, "{award: null, wages: null, need: {most: 195}}").exit, 0);
    for (facts, expect, difference) in [
        (&children, "{award: {benefit: 0}}", "award.benefit: expected 0, but `only_if: need.has_adult` skipped it"),
        (&claim("2026-03-01", "0"), "{award: null}", r#"award: expected null, got {"benefit":195,"#),
    ] {
        let run = test(facts, expect);
        assert!(run.exit == 1 && run.stdout.contains(difference), "{run:#?}");
    }
}

#[test]
fn reports_show_steps_figures_sources_and_conditions() {
    let folder = allowance().edited("lib/rates.lib.yaml", "Schedule 1", "<b>Schedule 1");
    let policy = folder.run("report workflow.yaml --out -").stdout;
    for shown in [
        "count(claim.born)",
        "<code>100</code>, <code>180</code>",
        "&lt;b&gt;Schedule 1",
        "maximum_for(size)",
        "need.has_adult",
    ] {
        assert!(policy.contains(shown), "{shown}");
    }
    recorded(&folder, "workflow.yaml", &claim("2026-03-01", "95.25"));
    let record = folder.run("report runs/r.json --out -").stdout;
    for shown in ["In force", "The 2026 order", "Skipped, because this is not true", "<code>95.25</code></td>"] {
        assert!(record.contains(shown), "{shown}");
    }
}

#[test]
fn a_generated_library_needs_a_review_and_an_edit_lapses_those_that_rest_on_it() {
    let unreviewed = |folder: &Folder, path: &str| -> Vec<String> {
        let found = folder.run(&format!("check {path} --format json")).lines();
        assert!(found.iter().all(|finding| finding["code"] == "unreviewed"), "{found:?}");
        found.iter().map(|finding| finding["file"].as_str().unwrap().rsplit('/').next().unwrap().to_owned()).collect()
    };
    let folder =
        allowance().edited("lib/age.lib.yaml", "functions:", "provenance: {generated_by: a-model}\nfunctions:");
    assert_eq!(unreviewed(&folder, "workflow.yaml"), ["age.lib.yaml"]);
    folder.pipe("eval workflow.yaml --input -", &claim("2026-03-01", "0")).assert_fails(2, "error[unreviewed]");
    for file in ["lib/age.lib.yaml", "need.dmn.yaml"] {
        assert_eq!(folder.run(&format!("review {file} --by Ada")).exit, 0);
    }
    assert_eq!(unreviewed(&folder, "workflow.yaml"), [""; 0]);

    assert_eq!(unreviewed(&folder, "next/workflow.yaml"), ["workflow.yaml"]);
    assert_eq!(folder.run("review next/workflow.yaml --by Ada").exit, 0);
    assert_eq!(unreviewed(&folder, "next/workflow.yaml"), [""; 0]);

    let folder = folder.edited("lib/age.lib.yaml", "Section 1", "Section 1A");
    assert_eq!(unreviewed(&folder, "workflow.yaml"), [""; 0]);
    let folder = folder.edited("lib/age.lib.yaml", ".years", ".years + 1");
    assert_eq!(unreviewed(&folder, "workflow.yaml"), ["need.dmn.yaml", "age.lib.yaml"]);
}

#[test]
fn a_table_comes_back_from_a_workbook_or_from_dmn_with_the_same_verdicts() {
    let need = |month| claim(month, "95").replace(r#""stub": null"#, r#""wages": {"monthly": 43}"#);
    let award = |amount| {
        format!(r#"{{"need": {{"amount": {amount}, "most": 9, "has_adult": true, "review_on": "2026-01-01"}}}}"#)
    };
    for (table, rows) in [
        ("need", [need("2025-12-31"), need("2026-01-01")]),
        ("award", [award("0"), award("4200.5")]),
        ("wages", [r#"{"reading": {"weekly": 0}}"#.to_owned(), r#"{"reading": {"weekly": 10.1}}"#.to_owned()]),
    ] {
        let folder = allowance().with("rows.jsonl", rows.join("\n"));
        let outputs = |path: &str| {
            let run = folder.run(&format!("eval {path} --input rows.jsonl"));
            assert_eq!(run.exit, 0, "{run:#?}");
            run.lines().iter().map(|verdict| verdict["outputs"].clone()).collect::<Vec<_>>()
        };
        for kind in ["xlsx", "dmn"] {
            let exported = folder.run(&format!("export {table}.dmn.yaml --out t.{kind}"));
            let imported = folder.run(&format!("import t.{kind} --out {kind}"));
            assert_eq!((exported.exit, imported.exit), (0, 0), "{exported:#?} {imported:#?}");
            let back = crate::export::tables_in(&folder.path(kind)).remove(0);
            assert_eq!(outputs(back.to_str().unwrap()), outputs(&format!("{table}.dmn.yaml")), "{table}.{kind}");
        }
    }
}

#[test]
fn a_review_outlasts_a_workbook_with_its_libraries() {
    let own =
        "input_data: {claim: {schema: claim.json}}\nas_of: {expression: claim.month, range: '>= 2025-01-01'}\nlet:";
    let folder = allowance().edited("need.dmn.yaml", "let:", own).edited("need.dmn.yaml", "wages.monthly", "null");
    let folder = folder.edited("lib/rates.lib.yaml", "[age.lib.yaml]", "['../lib/age.lib.yaml'] # Größe");
    for command in ["review need.dmn.yaml --by Ada", "export need.dmn.yaml --out t.xlsx", "import t.xlsx --out back"] {
        let run = folder.run(command);
        assert_eq!(run.exit, 0, "{run:#?}");
    }
    assert!(folder.read("back/rates.lib.yaml").contains("uses: [age.lib.yaml] # Größe"));
    let back = folder.read("back/need.dmn.yaml");
    assert!(back.contains("reviewed_sha256") && !back.contains("rules:"), "{back}");
    assert!(folder.run("check back").stderr.ends_with(": 0 errors, 0 warnings\n"));
}

#[test]
fn shorthand_means_what_is_written_out_in_reviews_and_records_too() {
    let short = r#"{id: t, version: 1, hit_policy: FIRST, input_data: {order: {schema: order.json}},
        let: {fee: {expression: order.kg * 2, range: ">= 0"}}, outputs: [fee, {name: band, values: ["1", "2"]}],
        rules: [{when: {order.zone: home, order.kg: "< 30", order.coupon: "-"}, then: {band: 1}}], default: {band: 2}}"#;
    let long = r#"{id: t, version: 1, hit_policy: FIRST, input_data: {order: {schema: order.json}},
        let: {fee: {expression: order.kg * 2, type: number, range: ">= 0"}},
        inputs: [{name: order.coupon}, {name: order.kg}, {name: order.zone}],
        outputs: [{name: fee, expression: fee}, {name: band, type: string, values: ["1", "2"]}],
        rules: [{when: {order.zone: home, order.kg: "< 30"}, then: {band: 1}}], default: {band: 2}}"#;
    let workflow = "{name: w, version: 1, input_data: {order: {schema: order.json}}, nodes: [{id: t, decision: t.dmn.yaml, inputs: order}]}";
    let [short, long] = [short, long].map(|table| {
        let stale = table.replace("{id: t,", "{id: t, provenance: {reviewed_by: Ada, reviewed_sha256: none},");
        let digest =
            Folder::new().table(stale).run("check t.dmn.yaml").stderr.split("sha256` to ").nth(1).unwrap().to_owned();
        let folder = Folder::new().table(table).with("workflow.yaml", workflow);
        (digest, recorded(&folder, "workflow.yaml", crate::support::FACTS)["nodes"][0].take())
    });
    assert_eq!(short.1["outputs"], json!({"band": "1", "fee": 3}));
    assert_eq!(short, long);
}

#[test]
fn a_rounded_amount_is_proved_to_keep_its_decimals() {
    let table = |amount: &str| {
        let outputs = format!("outputs: [{{name: p, expression: '{amount}', decimals: 2}}]");
        Folder::empty().table(format!("id: t\nversion: 1\n{outputs}\ninvariants: [{{name: i, expect: p >= 180}}]"))
    };
    assert_eq!(table("max(round half up(x, 2), 180.5)").findings(), [""; 0]);
    assert_eq!(table("max(round half up(x, 2), 180.505)").findings(), ["invariant 4:21"]);
}

#[test]
fn a_date_that_its_range_refuses_breaks_no_invariant() {
    let invariant = "invariants:\n  - {name: Never negative, expect: {need.amount: '>= 0'}, check: run_time}\n";
    let folder = allowance().edited("workflow.yaml", "invariants:\n", invariant);
    let folder = folder.edited(
        "need.dmn.yaml",
        "let:\n",
        "let:\n  share: {expression: 'get or else(wages.monthly, 0) / 3', decimals: 28}\n",
    );
    assert_eq!(folder.run("check workflow.yaml").stderr, "checked 3 tables: 0 errors, 0 warnings\n");
}

#[test]
fn a_table_is_not_checked_alone_if_it_needs_its_workflow() {
    let folder = allowance().edited("need.dmn.yaml", "let:", "input_data: {claim: {schema: claim.json}}\nlet:");
    let folder = folder.edited("next/workflow.yaml", "../workflow.yaml", "../base.yaml");
    assert_eq!(folder.run("review need.dmn.yaml --by Ada").exit, 0);
    fs::rename(folder.path("workflow.yaml"), folder.path("base.yaml")).unwrap();
    assert_eq!(folder.run("review next/workflow.yaml --by Ada").exit, 0);
    assert_eq!(folder.run("check .").stderr, "checked 3 tables: 0 errors, 0 warnings\n");
}

#[test]
fn an_output_that_is_a_step_holds_an_override_to_what_is_said_of_the_step() {
    let workflow = "{name: w, version: 1, input_data: {order: {schema: order.json}}, invariants: [],
        nodes: [{id: t, decision: t.dmn.yaml, inputs: order, requires_human: true}]}";
    let table = "{id: t, version: 1, invariants: [], outputs: [benefit, {name: audit, expression: 'false'}],
        let: {benefit: {expression: 'floor(min(order.kg, 200))', decimals: 2, range: '[0..1000]'}}}";
    let audited =
        |node| format!("invariants: [{{name: i, given: {{{node}benefit: '> 500'}}, expect: {{{node}audit: true}}}}]");
    let plain = || Folder::new().table(table).with("workflow.yaml", workflow);
    let is_allowed = |folder: &Folder, benefit: &str| {
        let decision = format!(r#"{{"decided_by": "Ada", "outputs": {{"benefit": {benefit}}}, "reason": "Hardship"}}"#);
        folder.pipe("run workflow.yaml --input facts.json --answer t=- --record r.json", &decision).exit == 0
    };
    assert_eq!(["600", "600.001", "1001"].map(|benefit| is_allowed(&plain(), benefit)), [true, false, false]);
    for (file, node) in [("t.dmn.yaml", ""), ("workflow.yaml", "t.")] {
        let folder = plain().edited(file, "invariants: []", &audited(node));
        assert_eq!(["500", "600"].map(|benefit| is_allowed(&folder, benefit)), [true, false], "{file}");
        assert_eq!(folder.run("check workflow.yaml").stderr, "checked 1 table: 0 errors, 0 warnings\n");
    }
}

#[test]
fn a_variant_needs_a_review_to_replace_what_a_reviewed_library_uses() {
    let folder = allowance().edited("lib/rates.lib.yaml", "  adult: 18\n", "").edited(
        "next/workflow.yaml",
        "taper: 0.25",
        "adult: 16",
    );
    let folder = folder.edited("lib/age.lib.yaml", "functions:", "constants: {adult: 18}\nfunctions:");
    assert_eq!(folder.run("review lib/rates.lib.yaml --by Ada").exit, 0);
    folder.run("check next/workflow.yaml").assert_fails(2, "the review of `rates.lib.yaml` rests on another `adult`");
}

#[test]
fn generated_cases_and_a_diff_show_a_change_in_one_period() {
    let (old, new) = (allowance(), allowance().edited("lib/rates.lib.yaml", "[110, 195, 270]", "[111, 195, 270]"));
    assert_eq!(old.run("test --generate workflow.yaml --out g.test.yaml").exit, 0);
    assert!(old.run("test g.test.yaml").exit == 0 && old.read("g.test.yaml").contains(r#"expect: {"award":null}"#));
    let new = new.with("g.test.yaml", old.read("g.test.yaml"));
    assert!(new.run("test g.test.yaml").stdout.contains("need.most: expected 110, got 111"));

    let changes = new.run(&format!("diff {} workflow.yaml --format json", old.path("workflow.yaml").display())).lines();
    let dates: Vec<_> = changes.iter().map(|change| &change["region"]["as_of"]).collect();
    assert_eq!(dates, [r#">= date("2026-01-01")"#], "{changes:#?}");
}
