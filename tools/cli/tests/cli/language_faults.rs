//! Faults in steps, libraries, dates, conditions and variants: each has its code, its place and its fix.

use crate::language::allowance;
use crate::support::Folder;

const RATES: &str = "lib/rates.lib.yaml";
const NEED: &str = "need.dmn.yaml";
const FLOW: &str = "workflow.yaml";
const NEXT: &str = "next/workflow.yaml";

/// Checks the variant, which reads every file. Its one fault starts at the text `at` in `file`.
#[track_caller]
fn assert_fault(folder: &Folder, code: &str, (file, at): (&str, &str), words: &[&str]) {
    let rendered = folder.run("check next/workflow.yaml").stderr;
    let found = folder.run("check next/workflow.yaml --format json").lines();
    let [fault] = &found[..] else { panic!("{rendered}") };
    let path = folder.path(fault["file"].as_str().unwrap()).canonicalize().unwrap();
    assert!(fault["code"] == code && path == folder.path(file).canonicalize().unwrap(), "{rendered}");
    let [line, column] = ["line", "column"].map(|key| fault[key].as_u64().unwrap() as usize - 1);
    assert!(folder.read(file).lines().nth(line).unwrap()[column..].starts_with(at), "{rendered}");
    assert!(words.iter().all(|word| rendered.contains(word)), "{rendered}");
}

#[test]
fn recursion_and_cycles_name_their_path() {
    let folder = allowance().edited(RATES, "maximum[min(max(size, 1), 3)]", "maximum_for(size - 1)");
    assert_fault(&folder, "cycle", (RATES, "maximum_for(size - 1)"), &["cannot call itself", "without recursion"]);

    let folder = allowance().edited("lib/age.lib.yaml", "functions:", "uses: [rates.lib.yaml]\nfunctions:");
    assert_fault(
        &folder,
        "cycle",
        ("lib/age.lib.yaml", "rates.lib.yaml"),
        &["libraries form a cycle", "move what they share"],
    );

    let folder = allowance().edited(FLOW, "version: 1", "extends: next/workflow.yaml");
    assert_fault(&folder, "cycle", (FLOW, "next/workflow.yaml"), &["workflows form a cycle", "remove `extends`"]);

    let folder = allowance().edited(NEED, "size: count(claim.born)", "size: count(claim.born) + adults");
    assert_fault(&folder, "cycle", (NEED, "adults"), &["move that step above"]);
}

#[test]
fn dates_must_be_in_order_and_cover_every_case() {
    let folder = allowance().edited(RATES, "2026-01-01", "2024-01-01");
    assert_fault(&folder, "invalid-value", (RATES, "2024-01-01"), &["out of order", "put the earliest first"]);

    let folder = allowance().edited(RATES, "2026-01-01", "2026-02-30");
    assert_fault(&folder, "invalid-value", (RATES, "2026-02-30"), &["YYYY-MM-DD"]);

    let folder = allowance().edited(FLOW, ">= 2025-01-01", ">= 2024-06-01").edited(FLOW, "  - {name: Never", "# ");
    assert_fault(&folder, "gap", (FLOW, "claim.month"), &["no value before 2025-01-01", "2024-12-31"]);

    // It is not known that this is never earlier.
    let folder = folder.edited(
        FLOW,
        "claim.month, range: \">= 2024-06-01\"",
        r#"date("2025-01-01") + floor(number(string(abs(claim.income)))) * duration("P1M")"#,
    );
    assert_fault(&folder, "unproven", (FLOW, "date("), &["no value before 2025-01-01"]);

    let folder = allowance().edited(FLOW, "expression: claim.month", "expression: claim.income");
    assert_fault(&folder, "type-mismatch", (FLOW, "claim.income"), &["must be a date"]);
}

#[test]
fn a_variant_replaces_only_what_is_there() {
    let folder = allowance().edited(NEXT, "taper", "tapper");
    assert_fault(&folder, "unknown-name", (NEXT, "tapper"), &["did you mean `taper`?"]);

    let folder = allowance().edited(NEXT, "0.25", "a quarter");
    assert_fault(&folder, "type-mismatch", (NEXT, "taper"), &["the same type"]);

    let node = "nodes: [{id: awards, decision: ../award.dmn.yaml, inputs: [need]}]\nconstants";
    assert_fault(
        &allowance().edited(NEXT, "constants", node),
        "unknown-name",
        (NEXT, "awards"),
        &["did you mean `award`?"],
    );

    let twins = allowance().edited(NEXT, "name: allowance_next\n", "").run("generate .");
    twins.assert_fails(2, "give this one a `name` of its own");
}

#[test]
fn a_name_that_could_mean_two_things_shows_both() {
    let with_step = |name: &str| allowance().edited(NEED, "let:\n", &format!("let:\n  {name}: 1\n"));
    for (name, other) in [("adult", "rates.lib.yaml"), ("wages", "workflow.yaml"), ("most", "{name: most")] {
        assert_fault(&with_step(name), "duplicate", (NEED, name), &["could mean", other]);
    }
    let folder = allowance().edited(RATES, "  adult: 18", "  adult: 18\n  size: 2");
    assert_fault(&folder, "duplicate", (RATES, "size"), &["a parameter", "a constant"]);
}

#[test]
fn a_skipped_node_must_be_allowed_for() {
    let folder = allowance().edited(NEED, "get or else(wages.monthly, 0)", "wages.monthly");
    assert_fault(&folder, "type-mismatch", (NEED, "wages.monthly"), &["may be null"]);

    let folder = allowance().edited(FLOW, "only_if: stub != null", "only_if: need.has_adult");
    assert_fault(&folder, "unknown-name", (FLOW, "need"), &[]);
}

#[test]
fn a_model_writes_no_output_through_a_step_or_a_function() {
    for step in ["get or else(reading.weekly, 0)", "maximum_for(floor(get or else(reading.weekly, 0)))"] {
        let folder = allowance().edited(FLOW, "[claim, wages]", "[claim, wages, reading]");
        let folder = folder.edited(NEED, "get or else(wages.monthly, 0)", step);
        assert_fault(&folder, "model-verdict", (NEED, "'max(0, round"), &["reading"]);
    }
}

#[test]
fn decimals_are_enforced_and_never_round() {
    let folder = Folder::empty().table("id: t\nversion: 1\noutputs: [{name: third, expression: n / 3, decimals: 2}]");
    assert!(folder.pipe("eval t.dmn.yaml --input -", r#"{"n": 0.75}"#).stdout.contains(r#"{"third":0.25}"#));
    folder.pipe("eval t.dmn.yaml --input -", r#"{"n": 1}"#).assert_fails(3, "error[invalid-output]");
}

#[test]
fn functions_that_double_are_refused_and_steps_that_double_are_not() {
    let double = |n| format!("  f{n}: {{parameters: {{x: number}}, expression: f{0}(x) + f{0}(x)}}\n", n - 1);
    let library = format!(
        "functions:\n  f0: {{parameters: {{x: number}}, expression: x}}\n{}",
        (1..60).map(double).collect::<String>()
    );
    let table = "id: t\nversion: 1\nuses: l.lib.yaml\noutputs: [{name: y, expression: f59(n)}]";
    let folder = Folder::empty().table(table).with("l.lib.yaml", library);
    folder.run("check t.dmn.yaml").assert_fails(2, "its functions expand to more than 10000 operators and values");

    let steps: String = (1..255).map(|n| format!("  s{n}: (s{0} + s{0}) / 2\n", n - 1)).collect();
    let folder =
        folder.table(format!("id: t\nversion: 1\nlet:\n  s0: n + 1\n{steps}outputs: [{{name: y, expression: s254}}]"));
    assert_eq!(folder.findings(), [""; 0]);
    assert!(folder.pipe("eval t.dmn.yaml --input -", r#"{"n": 6}"#).stdout.contains(r#"{"y":7}"#));
}

#[test]
fn a_bare_word_is_never_quietly_taken_for_text_or_for_a_name() {
    let award = "award.dmn.yaml";
    let folder = allowance().edited(award, "Nothing is due", "due");
    assert_fault(&folder, "duplicate", (award, "due}"), &["`{expression: due}`", "in quotes"]);
    let folder = folder.edited(award, "notice: due", "notice: 'due'");
    for command in ["export award.dmn.yaml --out t.xlsx", "import t.xlsx --out back"] {
        assert_eq!(folder.run(command).exit, 0, "{command}");
    }

    let folder = allowance().edited(RATES, "review: P6M", "review: P6M, age: adult");
    assert_fault(&folder, "duplicate", (RATES, "adult,"), &["that word or a constant"]);

    let folder = Folder::new().with("l.lib.yaml", "constants: {home: [abroad]}").edited(
        "t.dmn.yaml",
        "inputs:",
        "uses: l.lib.yaml\ninputs:",
    );
    assert_eq!(folder.findings(), ["duplicate 13:35"]);
    assert_eq!(folder.with("l.lib.yaml", "constants: {home: 4.5}").findings(), [""; 0]);
}

#[test]
fn an_empty_condition_is_not_dropped() {
    for guard in ["only_if: need.has_adult", "only_if: stub != null"] {
        assert_fault(
            &allowance().edited(FLOW, guard, "only_if: null"),
            "invalid-value",
            (FLOW, "null"),
            &["a condition"],
        );
    }
}
