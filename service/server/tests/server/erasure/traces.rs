//! Marks are put in all that a case is given, and then looked for in the whole database.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{erase, wait_until_erased};
use crate::harness::{Database, Mock, Server, Setup, eventually, refund, until};
use crate::ledger::verify;

const UNITS: &str = "/api/v1/projects/00000000-0000-0000-0000-000000000000/workflows/work-units";

/// In lower case: SQLite's files, free pages and all, or every row in PostgreSQL. The server's log comes with them.
fn everything(server: &Server) -> String {
    let mut text = server.log();
    if server.database.is_postgres() {
        for table in server.database.texts("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()") {
            text.extend(server.database.texts(&format!("SELECT CAST(t AS TEXT) FROM {table} t")));
        }
    } else {
        for name in ["spine.db", "spine.db-wal"] {
            text += &String::from_utf8_lossy(&fs::read(server.database.folder().join(name)).unwrap());
        }
    }
    text.to_lowercase()
}

/// Each `WORD` for which `markWORDend` is there.
fn marks(server: &Server) -> BTreeSet<String> {
    let text = everything(server);
    let word = |rest: &str| Some(rest.split_once("end")?.0.to_owned());
    let is_word = |word: &String| word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    text.split("mark").skip(1).filter_map(word).filter(is_word).collect()
}

fn words(words: &str) -> BTreeSet<String> {
    words.split(' ').map(str::to_owned).collect()
}

/// `refund`, with a quotation in the reading, a review of the reading, and a draft.
fn talkative() -> TempDir {
    let review = "gate: {schema: reading.json}
    work_unit: {question: Is it so?, minimum_reviews: 1, maximum_reviews: 1, minimum_confidence: 0.5}";
    let draft = "decided_by: Duty manager\n    draft: {agent: listener.yaml}\n    ai_may_draft: reasons";
    refund::edited(&[
        ("reading.json", r#""properties": {"#, r#""properties": {"quote": {"type": "string"}, "#),
        ("workflow.yaml", "gate: {schema: reading.json}", review),
        ("workflow.yaml", "decided_by: Duty manager", draft),
        ("workflow.yaml", "[order, reading, tone]", "[order, reading, reading_review, tone]"),
        (
            "outcome.dmn.yaml",
            "outputs:",
            "  - {name: review, expression: reading_review.answer, type: string}\noutputs:",
        ),
        ("outcome.dmn.yaml", "rules:", "rules:\n  - {when: {review: '\"no\"'}, then: {action: decline, amount: 0}}"),
    ])
}

fn unit_of(server: &Server, id: &str) -> String {
    let sql = format!("SELECT sha256 FROM work_units WHERE case_id = '{id}'");
    format!("{UNITS}/{}", eventually(|| server.database.texts(&sql).pop().ok_or_else(|| server.case(id).to_string())))
}

fn input(order: &str, letter: &str, total: u32) -> Value {
    json!({"order": {"id": order, "total": total}, "letter": letter, "history": ""})
}

#[test]
fn nothing_that_an_erased_case_was_given_is_left_anywhere() {
    let model = Mock::new(|request| match request.is_for_reader() {
        true => refund::completion(r#"{"cause": "markrefusedend"}"#),
        false => refund::completion(r#"{"angry": false}"#),
    });
    let folder = talkative();
    let server = Setup::new().workflows(&folder).env("MODEL_URL", &model.url).start();
    let (admin, bo) = (server.admin(), server.person("Bo", &["decide", "review"]));
    let edges = |quote: &str| json!({"reading": {"cause": "broken", "quote": quote}, "tone": {"angry": false}});

    let mut drafted = edges("markanswerend");
    drafted["outcome"] = json!({"reasons": "markdraftend"});
    let long_letter = format!("markletterend {} marktailend", "and so on ".repeat(3000));
    let decided = server.submit("refund", &input("markorderend", &long_letter, 900), &drafted);
    bo.post(&format!("{}/answers", unit_of(&server, &decided)), &json!({"answer": "yes"})).expect(200);
    server.wait_for(&decided, "awaiting_person");
    let decision = json!({"outputs": {"action": "pay", "amount": 7}, "reason": "markreasonend"});
    bo.post(&format!("/api/v1/cases/{decided}/decision"), &decision).expect(200);

    let cancelled = server.submit("refund", &input("B", "", 40), &edges("markunreviewedend"));
    unit_of(&server, &cancelled);
    admin.post(&format!("/api/v1/cases/{cancelled}/cancel"), &json!({"reason": "markcancelend"})).expect(200);
    let rejected = server.submit("refund", &input("C", "", 40), &refund::edges("markrejectedend"));
    let refused = server.submit("refund", &input("D", "", 40), &json!({}));
    let kept = server.submit("refund", &input("markkeptend", "", 40), &refund::edges("nonsense"));
    for id in [&decided, &cancelled, &rejected, &refused, &kept] {
        server.wait_for(id, "terminal");
    }
    assert_eq!(marks(&server), words("answer cancel draft kept letter order reason refused rejected tail unreviewed"));

    for id in [&decided, &cancelled, &rejected] {
        erase(&admin, id, &json!({})).expect(200);
    }
    super::erase_soon(&admin, &refused);
    wait_until_erased(&server, &refused);
    wait_until_scrubbed(&server);
    assert_eq!(marks(&server), words("kept"));
    assert_eq!(verify(&server, "").unwrap().erased.len(), 4);
    for unit in [unit_of(&server, &decided), unit_of(&server, &cancelled)] {
        let shown = admin.get(&unit).expect(200);
        assert_eq!(json!([shown["erased"], shown["work"], shown["question"]]), json!([true, null, null]));
        assert_eq!(admin.post(&format!("{unit}/validate_hash_chain"), &json!({})).expect(200)["valid"], true);
    }
    assert_eq!(admin.get("/api/v1/ledger/export").text.matches("mark").count(), 1);
}

fn wait_until_scrubbed(server: &Server) {
    until("the files are scrubbed", || server.database.number("SELECT COUNT(*) FROM erasures_to_scrub") == 0);
}

/// Rows that grow and shrink are moved between pages, which can leave a copy behind.
#[test]
fn no_copy_is_left_among_many_cases() {
    let server = Server::start();
    let submit = |number: usize| {
        let letter = format!("mark{number}end{}", " ".repeat(number * 37 % 900));
        server.submit("refund", &input(&number.to_string(), &letter, 40), &refund::edges("broken"))
    };
    let ids: Vec<String> = (0..200).map(submit).collect();
    ids.iter().for_each(|id| _ = server.wait_for(id, "terminal"));
    for (_, id) in ids.iter().enumerate().filter(|(number, _)| number % 4 != 0) {
        erase(&server.admin(), id, &json!({})).expect(200);
    }
    wait_until_scrubbed(&server);
    assert_eq!(marks(&server), (0..200).step_by(4).map(|number| number.to_string()).collect());
}

#[test]
fn a_file_that_is_too_large_to_rewrite_is_still_overwritten() {
    let server = Setup::new().database(Database::sqlite()).start();
    server.database.execute("CREATE TABLE ballast AS SELECT zeroblob(65 << 20)");
    let letter = "markletterend ".repeat(3000);
    let id = server.submit("refund", &input("markorderend", &letter, 40), &refund::edges("broken"));
    server.wait_for(&id, "terminal");
    erase(&server.admin(), &id, &json!({})).expect(200);
    wait_until_scrubbed(&server);
    assert_eq!(marks(&server), BTreeSet::new());
    assert!(server.log().contains("the database is too large to rewrite while it is in use"));
}

#[test]
fn a_reader_that_keeps_sqlites_log_only_puts_the_scrubbing_off() {
    let server = Setup::new().database(Database::sqlite()).start();
    let id = server.refund("markorderend", 40, "broken");
    server.wait_for(&id, "terminal");
    let backup = rusqlite::Connection::open(server.database.file()).unwrap();
    backup.execute_batch("BEGIN; SELECT COUNT(*) FROM cases").unwrap();
    erase(&server.admin(), &id, &json!({})).expect(200);
    assert_eq!(server.ending(&server.refund("B", 40, "broken")), "emit");
    assert_eq!(server.database.number("SELECT COUNT(*) FROM erasures_to_scrub"), 1);
    drop(backup);
    wait_until_scrubbed(&server);
    assert_eq!(marks(&server), BTreeSet::new());
}

#[test]
fn a_released_database_loses_its_old_rows_and_its_cases_can_be_erased() {
    let database = crate::stored::released(Database::fresh());
    database.execute(&format!(
        "INSERT INTO snapshots VALUES ('old', '{}'); DELETE FROM snapshots WHERE sha256 = 'old'",
        "markoldend ".repeat(50_000)
    ));
    let ended = database.texts("SELECT id FROM cases WHERE state = 'terminal'");
    database.new_key("key");
    let server = Setup::new().database(database).arg("--ledger-key=key").start();
    assert_eq!(marks(&server), BTreeSet::new());
    ended.iter().for_each(|id| _ = erase(&server.admin(), id, &json!({})).expect(200));
    let verified = verify(&server, "").unwrap();
    assert_eq!((verified.records, verified.erased.len()), (0, 2));
}
