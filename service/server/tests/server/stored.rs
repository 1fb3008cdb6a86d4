//! A database that the first release left, with work under way. The dumps are never regenerated.

use serde_json::json;

use crate::harness::{Database, Setup};
use crate::ledger::verify;

const REVIEWS: &str = "/api/v1/projects/00000000-0000-0000-0000-000000000000/workflows";

pub fn released(database: Database) -> Database {
    database.execute(match database.is_postgres() {
        true => include_str!("stored/postgres-1.sql"),
        false => include_str!("stored/sqlite-1.sql"),
    });
    database
}

#[test]
fn a_released_database_opens_whole_and_its_cases_go_on() {
    let database = released(Database::fresh());
    let ids = database.texts("SELECT id FROM cases ORDER BY seq");
    let [paid, waiting, reviewed, in_review] = &ids[..] else { panic!("{ids:?}") };
    // The key that signed it is gone, so this is a change of keys too.
    database.new_key("key");
    let server = Setup::new().database(database).arg("--ledger-key=key").start();
    assert_eq!(server.case(paid)["verdicts"]["outcome"]["outputs"]["action"], "pay");
    assert_eq!(server.record(reviewed)["nodes"][1]["answer"]["confidence"], 0.927027);
    assert_eq!(server.admin().all("/api/v1/tokens").len(), 2);

    let di = server.person("Di", &["decide", "review"]);
    di.post(&format!("/api/v1/cases/{waiting}/decision"), &json!({"accept": true})).expect(200);
    let unit = di.all(&format!("{REVIEWS}/work-units")).remove(0);
    let answers = format!("{REVIEWS}/work-units/{}/answers", unit["sha256"].as_str().unwrap());
    assert_eq!(di.post(&answers, &json!({"answer": "yes"})).expect(200)["verdict"], "resolve");
    assert_eq!([server.ending(waiting), server.ending(in_review)], ["emit", "emit"]);

    assert_eq!(verify(&server, "").unwrap().records, 4);
    for (table, route) in [("agents", "agents"), ("work_units", "work-units")] {
        for sha256 in server.database.texts(&format!("SELECT sha256 FROM {table}")) {
            let audit = di.post(&format!("{REVIEWS}/{route}/{sha256}/validate_hash_chain"), &json!({}));
            assert_eq!(audit.expect(200)["valid"], true, "{route}/{sha256}");
        }
    }
}
