//! Zones in outputs, records and reviews.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::calculation;
use crate::manual::copy;
use crate::support::Folder;

const FACTS: &str = r#"{"order": {"placed": "2024-03-30T11:00:00Z"}}"#;

fn deadlines() -> Folder {
    let folder = Folder::empty().with("facts.json", FACTS);
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/generated/deadlines"), &folder.path(""));
    folder
}

fn decided(folder: &Folder, decision: &str) -> crate::support::Run {
    fs::write(folder.path("decision.json"), decision).unwrap();
    folder.run("run workflow.yaml --input facts.json --answer agreed=decision.json --record r.json --format json")
}

#[test]
fn a_record_holds_the_rules_of_its_zones_and_no_others() {
    let folder = deadlines();
    let run = decided(&folder, r#"{"decided_by": "A clerk", "accept": true}"#);
    assert!(run.stdout.contains("2024-04-30T12:00:00@Europe/Paris"), "{run:#?}");
    let text = fs::read_to_string(folder.path("r.json")).unwrap();
    let record: Value = serde_json::from_str(&text).unwrap();
    let zones = record["snapshot"]["zones"].as_object().unwrap();
    assert_eq!(zones.keys().collect::<Vec<_>>(), ["Europe/Paris"]);
    assert_eq!(folder.run("replay r.json").exit, 0);

    let rules = zones["Europe/Paris"].as_str().unwrap();
    let folder = folder.with("cut.json", text.replace(rules, &rules[..100]));
    assert_eq!(folder.run("replay cut.json").exit, 7);
}

#[test]
fn a_person_may_give_a_time_in_a_zone_that_the_policy_names() {
    let folder = deadlines();
    let setting =
        |due: &str| format!(r#"{{"decided_by": "A clerk", "reason": "Asked", "outputs": {{"due": "{due}"}}}}"#);
    let run = decided(&folder, &setting("2024-10-01T08:00:00@Europe/Paris"));
    assert!(run.stdout.contains("2024-11-01T08:00:00@Europe/Paris"), "{run:#?}");
    assert_eq!(folder.run("replay r.json").exit, 0);
    let run = decided(&folder, &setting("2024-10-01T08:00:00@Asia/Tokyo"));
    assert!(run.exit != 0 && run.stderr.contains("only a policy can name a zone"), "{run:#?}");
}

#[test]
fn an_output_that_must_be_rfc_3339_has_no_zone() {
    let eval = |expression: &str, format: &str| {
        let table = calculation(expression).replace("{name: x}", "{name: x, schema: x.json}");
        let folder =
            Folder::empty().table(table).with("x.json", format!(r#"{{"type": "string", "format": "{format}"}}"#));
        folder.pipe("eval t.dmn.yaml --input -", r#"{"s": "", "at": "2024-03-31T00:30:00Z"}"#)
    };
    let paris = r#"date and time(at, "Europe/Paris")"#;
    eval(paris, "date-time").assert_fails(3, "is not a valid date-time");
    assert!(eval(paris, "feel:date-time").stdout.contains("01:30:00@Europe/Paris"));
    assert!(eval(&format!(r#"date and time({paris}, "Z")"#), "date-time").stdout.contains("00:30:00Z"));
}

#[test]
fn zones_keep_their_meaning_through_dmn() {
    let expression = r#"[string(date and time(at, "Europe/Paris") + duration(s)), date and time(at, "Asia/Tokyo").timezone,
        string(date and time(date(at), time(2, 30, 0), "Europe/Paris")), string(is(at, date and time(at, "+01:00")))]"#;
    let folder = Folder::empty().table(calculation(&expression.replace('\n', "")));
    assert_eq!(folder.run("export t.dmn.yaml --out t.dmn").exit, 0);
    let imported = folder.run("import t.dmn --out back");
    assert_eq!(imported.exit, 0, "{imported:#?}");
    let back = crate::export::tables_in(&folder.path("back")).remove(0);
    let facts = r#"{"s": "PT1H", "at": "2024-03-31T00:30:00Z"}"#;
    let run = folder.pipe(&format!("eval {} --input -", back.strip_prefix(folder.path("")).unwrap().display()), facts);
    let after_gap = "2024-03-31T03:30:00@Europe/Paris";
    assert!(run.stdout.contains(&format!(r#"["{after_gap}","Asia/Tokyo","{after_gap}","false"]"#)), "{run:#?}");
}
