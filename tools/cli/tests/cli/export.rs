//! `spine export`, and importing what it wrote.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use spine_random::{Size, Table};

use crate::support::{FACTS, Folder, TABLE, VERDICT};
use crate::workbooks::{FIRST_SHEET, part, with_part};

const STRINGS: &str = "xl/sharedStrings.xml";

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Gives the notes.
#[track_caller]
fn export(folder: &Folder, table: &Path, out: &str) -> String {
    let output = folder.command(&format!("export --force --out {out}")).arg(table).output().unwrap();
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{notes}");
    notes
}

/// Gives the path of the one table that comes back.
#[track_caller]
fn import(folder: &Folder, file: &str) -> PathBuf {
    _ = fs::remove_dir_all(folder.path("back"));
    let run = folder.run(&format!("import {file} --out back"));
    assert_eq!(run.exit, 0, "{}", run.stderr);
    tables_in(&folder.path("back")).remove(0)
}

pub fn tables_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| if path.is_dir() { tables_in(&path) } else { vec![path] });
    found.filter(|path| path.to_string_lossy().ends_with(".dmn.yaml")).collect()
}

/// The verdict for each line of `facts.jsonl`, or the code of its error.
fn verdicts(folder: &Folder, table: &Path) -> Vec<Value> {
    let output = folder.command("eval --input facts.jsonl").arg(table).output().unwrap();
    let lines = String::from_utf8(output.stdout).unwrap();
    let rows = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let verdicts: Vec<_> =
        rows.map(|row| row.get("error").map_or(row.clone(), |error| error["code"].clone())).collect();
    assert!(!verdicts.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    verdicts
}

/// DMN has no versions, and drops the facts that no rule reads along with their checks.
#[track_caller]
fn assert_same_through_dmn(folder: &Folder, table: &Path) {
    export(folder, table, "t.dmn");
    let [before, after] = [table, &import(folder, "t.dmn")].map(|table| verdicts(folder, table));
    assert_eq!(before.len(), after.len());
    assert!(before.iter().any(|row| row != "invalid-facts"), "{} has no valid facts", table.display());
    for (line, (before, after)) in
        (1..).zip(before.iter().zip(&after)).filter(|(_, (before, _))| *before != "invalid-facts")
    {
        let kept = |row: &Value| {
            ["outputs", "matched_rule_index", "matched_rule_annotation"].map(|key| row.get(key).unwrap_or(row).clone())
        };
        assert_eq!(kept(after), kept(before), "{}, line {line}", table.display());
    }
}

#[test]
fn every_collecting_hit_policy_keeps_its_verdicts_through_dmn() {
    let facts =
        (0..8).flat_map(|years| ["null", "2", "3"].map(|bonus| format!(r#"{{"years": {years}, "bonus": {bonus}}}"#)));
    let folder = Folder::new().with("facts.jsonl", facts.collect::<Vec<_>>().join("\n"));
    for name in ["collect_sum", "collect_min", "collect_max", "collect_count", "collect_distinct", "output_order"] {
        assert_same_through_dmn(&folder, &repository(&format!("tests/generated/fixtures/{name}.dmn.yaml")));
    }
}

#[test]
fn patterns_sorts_and_ranges_keep_their_meaning_through_dmn() {
    let table = r#"id: t
version: 1
inputs: [{name: code, type: string}, {name: n, type: number}]
outputs: [{name: x}, {name: y}]
rules:
  - when: {code: 'matches(?, "^\\d")'}
    then:
      x: {expression: 'sort(split(code, "-"), function(a, b) string length(b) < string length(a))'}
      y: {expression: 'for i in n + 1..2 return replace(code, "(\\d)-", "$1\\$")'}
default: {x: {expression: '[code]'}, y: {expression: '[code]'}}
"#;
    let facts = "{\"code\": \"1-333-22\", \"n\": 0}\n{\"code\": \"a\", \"n\": 0}\n";
    let folder = Folder::new().table(table).with("facts.jsonl", facts);
    let expected = serde_json::json!({"x": ["333", "22", "1"], "y": ["1$333$22", "1$333$22"]});
    assert_eq!(verdicts(&folder, &folder.path("t.dmn.yaml"))[0]["outputs"], expected);
    assert_same_through_dmn(&folder, &folder.path("t.dmn.yaml"));
}

#[test]
fn random_tables_keep_every_verdict_through_a_workbook_and_through_dmn() {
    for seed in 0..16 {
        let table = Table::new(seed, Size::Small);
        let folder = Folder::new().with("facts.jsonl", table.all_facts().join("\n"));
        let path = table.write(&folder.path(""), "gap, overlap");
        export(&folder, &path, "t.xlsx");
        assert_eq!(verdicts(&folder, &import(&folder, "t.xlsx")), verdicts(&folder, &path), "seed {seed}");
        assert_same_through_dmn(&folder, &path);
    }
}

#[test]
fn tables_come_back_from_a_workbook_and_compile_to_the_same_rust() {
    let folder = Folder::new();
    for table in ["tables", "tests/generated/fixtures"].into_iter().flat_map(|path| tables_in(&repository(path))) {
        export(&folder, &table, "first.xlsx");
        let back = import(&folder, "first.xlsx");
        let code = |path| folder.command("generate --allow gap,overlap").arg(path).output().unwrap().stdout;
        // The snapshot is the file as it was written, which a workbook does not keep.
        let without_snapshot = |code: String| {
            let (start, rest) = code.split_once("static SNAPSHOT").unwrap();
            format!("{start}{}", rest.split_once(");\n").unwrap().1)
        };
        let [before, after] = [&table, &back].map(|path| without_snapshot(String::from_utf8(code(path)).unwrap()));
        assert!(before.contains("fn evaluate") && before == after, "{}", table.display());
    }
}

#[test]
fn a_table_that_a_workflow_types_comes_back_with_its_types() {
    let folder = Folder::new();
    let typed = tables_in(&repository("sample/tcf-compliance")).into_iter().filter(|table| {
        let notes = export(&folder, table, "t.xlsx");
        import(&folder, "t.xlsx");
        notes.contains("has its types from a workflow")
    });
    assert!(typed.count() > 0);
}

#[test]
fn a_stored_workbook_still_gives_its_verdicts() {
    let stored = |name| fs::read(repository("tests/stored").join(name)).unwrap();
    let folder = Folder::new().with("t.xlsx", stored("refund.xlsx")).with("facts.jsonl", stored("refund.facts.jsonl"));
    let original = verdicts(&folder, &repository("tests/stored/refund.dmn.yaml"));
    assert_eq!(verdicts(&folder, &import(&folder, "t.xlsx")), original);
}

#[test]
fn text_stays_text_and_numbers_stay_exact() {
    let texts = [
        "=1+1", "+A1", "-", "@SUM(A1)", "", " x ", "007", "true", "null", "#N/A", "FEEL: 1", "\"q\"", "a\r\nb",
        "_x000D_",
    ];
    let rule = |(at, text): (usize, &&str)| {
        let text = Value::from(*text);
        format!("  - {{when: {{'=n': '= {at}'}}, then: {{s: {text}, d: 0.1234567890123456789}}, annotation: {text}}}\n")
    };
    let head = "id: t\nname: =A1\nversion: 1\ninputs: [{name: '=n', type: integer}]\noutputs: [{name: s}, {name: d}]\nrules:\n";
    let facts: Vec<_> = (0..texts.len()).map(|at| format!(r#"{{"=n": {at}}}"#)).collect();
    let folder = Folder::new().table(head.to_owned() + &texts.iter().enumerate().map(rule).collect::<String>());
    let folder = folder.with("facts.jsonl", facts.join("\n"));
    export(&folder, &folder.path("t.dmn.yaml"), "t.xlsx");

    let bytes = fs::read(folder.path("t.xlsx")).unwrap();
    assert!(!part(&bytes, FIRST_SHEET).contains("<f"));
    assert!(!["=", "+", "-", "@"].iter().any(|sign| part(&bytes, STRINGS).contains(&format!("<t>{sign}"))));
    let [before, after] = [folder.path("t.dmn.yaml"), import(&folder, "t.xlsx")]
        .map(|table| folder.command("eval --input facts.jsonl").arg(table).output().unwrap());
    assert!(before.status.success());
    assert_eq!(String::from_utf8_lossy(&after.stdout), String::from_utf8_lossy(&before.stdout));
}

#[test]
fn edits_to_a_workbook_are_read_or_refused_with_their_cell() {
    let folder = Folder::new().table(TABLE.replace("order.json", "./order.json"));
    export(&folder, &folder.path("t.dmn.yaml"), "t.xlsx");
    let bytes = fs::read(folder.path("t.xlsx")).unwrap();
    let edited = |old: &str, new: &str| {
        fs::write(folder.path("e.xlsx"), with_part(&bytes, STRINGS, |xml| xml.replace(old, new))).unwrap();
        folder.run("import e.xlsx --out back --force")
    };
    edited(">abroad<", ">abraod<").assert_fails(2, "sheet `Rules`, cell C8: \"abraod\" is not one of the values");
    edited("&gt;= 30", "1,5").assert_fails(2, "cell B9: `1,5` may be one number or two");
    edited("order.kg", "order.kilos").assert_fails(2, "sheet `Spine declarations`, cell B5");
    edited(">schemas/order.json<", ">../order.json<").assert_fails(2, "expected a path within the folder");
    edited(">1<", ">2<").assert_fails(2, "a newer Spine");
    assert!(!folder.path("back").exists());

    assert!(edited("&gt;= 30", "&gt; 30").stderr.contains("error[gap]"));
    assert_eq!(folder.run("check back").exit, 2);
    assert_eq!(folder.pipe("eval back/shipping.dmn.yaml --input -", FACTS).stdout, VERDICT);
}

#[test]
fn a_review_holds_through_a_workbook_until_the_rules_are_edited() {
    let folder = Folder::new().table(format!("{TABLE}provenance: {{generated_by: a model}}\n"));
    folder.run("export t.dmn.yaml --out t.dmn").assert_fails(2, "error[unreviewed]");
    assert_eq!(folder.run("review t.dmn.yaml --by Reviewer").exit, 0);
    assert!(export(&folder, &folder.path("t.dmn.yaml"), "t.dmn").contains("no place for `provenance`"));
    export(&folder, &folder.path("t.dmn.yaml"), "t.xlsx");
    import(&folder, "t.xlsx");
    assert_eq!(folder.run("eval back/shipping.dmn.yaml --input facts.json").stdout, VERDICT);

    let edited = with_part(&fs::read(folder.path("t.xlsx")).unwrap(), STRINGS, |xml| xml.replace("0.80", "0.90"));
    let folder = folder.with("t.xlsx", edited);
    import(&folder, "t.xlsx");
    folder.run("eval back/shipping.dmn.yaml --input facts.json").assert_fails(2, "has changed since it was reviewed");
}

#[test]
fn dmn_spells_out_what_only_spine_reads() {
    let folder = Folder::new().table(
        r#"id: late
version: 1
hit_policy: COLLECT SUM
inputs:
  - {name: wait, expression: paid - due, type: days}
  - {name: due, type: date}
  - {name: Sum (€), type: number}
  - {name: zone, type: string, values: [home, "a<b"]}
outputs: [{name: fee, type: number}]
rules:
  - {when: {wait: '> duration("P30D")', due: ">= 2026-01-31", zone: "!= home"}, then: {fee: {expression: wait * 2}}}
  - {when: {Sum (€): "(0..wait]"}, then: {fee: 1}}
"#,
    );
    assert!(export(&folder, &folder.path("t.dmn.yaml"), "t.dmn").contains("`Sum (€)` is `Sum`"));
    let xml = fs::read_to_string(folder.path("t.dmn")).unwrap();
    let parts = [
        r#"hitPolicy="COLLECT" aggregation="SUM""#,
        "<text>&gt; 30</text>",
        r#"<text>&gt;= date("2026-01-31")</text>"#,
        r#"<text>not("home")</text>"#,
        r#"<text>"home", "a&lt;b"</text>"#,
        "<text>(paid - due).days * 2</text>",
        "<text>(0..(paid - due).days]</text>",
    ];
    parts.iter().for_each(|part| assert!(xml.contains(part), "{part} is not in {xml}"));
}

#[test]
fn an_export_overwrites_only_when_forced() {
    let folder = Folder::new().with("t.xlsx", "mine");
    folder.run("export t.dmn.yaml --out t.xlsx").assert_fails(2, "add --force");
    let folder = folder.table("id: broken");
    folder.run("export t.dmn.yaml --out t.xlsx --force").assert_fails(2, "has no `version`");
    assert_eq!(fs::read_to_string(folder.path("t.xlsx")).unwrap(), "mine");
    folder.run("export t.dmn.yaml --out t.pdf").assert_fails(2, "not named as a .xlsx");
}
