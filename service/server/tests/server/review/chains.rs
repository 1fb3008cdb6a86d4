//! Tampering, pruning and forks.

use serde_json::{Value, json};

use super::{Project, start, text};
use crate::harness::{Server, until};

/// Runs a change to a table, gives the audit, and puts the table back.
fn audited_after(server: &Server, project: &Project, what: &str, change: &str) -> Value {
    let table = change.trim_start_matches("DELETE FROM ").trim_start_matches("UPDATE ").split(' ').next().unwrap();
    server.database.execute(&format!("CREATE TABLE kept AS SELECT * FROM {table}; {change}"));
    let audit = project.audit(what);
    let as_it_was = if server.database.is_postgres() { "OVERRIDING SYSTEM VALUE" } else { "" };
    server
        .database
        .execute(&format!("DELETE FROM {table}; INSERT INTO {table} {as_it_was} SELECT * FROM kept; DROP TABLE kept"));
    audit
}

#[test]
fn altering_any_link_of_a_family_is_found() {
    let (server, project) = start();
    let unit = format!("work-units/{}", project.approved());
    let found = |change: &str| audited_after(&server, &project, &unit, change)["broken_at"].as_i64();
    for sequence in 1..=3_i64 {
        for change in ["body = REPLACE(body, 'yes', 'no')", "body = ''", "sha256 = 'x'", "sequence = 9"] {
            assert_eq!(
                found(&format!("UPDATE work_unit_links SET {change} WHERE sequence = {sequence}")),
                Some(sequence),
                "{change}"
            );
        }
        assert_eq!(found(&format!("DELETE FROM work_unit_links WHERE sequence = {sequence}")), Some(sequence.min(2)));
    }
    for (change, sequence) in
        [("work = '1'", 1), ("question = 'Is it wrong?'", 1), ("head = sha256", 2), ("state = 'halt'", 3)]
    {
        assert_eq!(found(&format!("UPDATE work_units SET {change}")), Some(sequence), "{change}");
    }
    assert_eq!(found("DELETE FROM work_unit_links"), Some(1));
    assert_eq!(project.audit(&unit), json!({"valid": true, "broken_at": null, "reason": null}));
}

#[test]
fn altering_any_link_of_a_competency_is_found() {
    let (server, project) = start();
    (0..3).for_each(|_| _ = project.approved());
    let agent = format!("agents/{}", project.agent("a"));
    let found =
        |change: &str| audited_after(&server, &project, &agent, change)["competencies"][0]["broken_at"].as_i64();
    for sequence in 1..=3_i64 {
        for change in [
            "body = REPLACE(body, '0.', '0.9')",
            "sha256 = 'x'",
            "score = 1",
            "passes_right = NULL",
            "stops_wrong = 1",
            "at = 1",
            "agent_seq = 0",
            "project_seq = 0",
            "sequence = 9",
        ] {
            assert_eq!(
                found(&format!("UPDATE adjustments SET {change} WHERE sequence = {sequence}")),
                Some(sequence),
                "{change}"
            );
        }
        assert_eq!(found(&format!("DELETE FROM adjustments WHERE sequence = {sequence}")), Some(sequence));
    }
    for (change, sequence) in
        [("head = 'x'", 3), ("last_sequence = 2", 2), ("first_sequence = 2", 1), ("name = 'other'", 1)]
    {
        assert_eq!(found(&format!("UPDATE competencies SET {change}")), Some(sequence), "{change}");
    }
    assert_eq!(project.audit(&agent)["valid"], true);

    let unit = project.open(1, 1, 0.5);
    server.database.execute("UPDATE adjustments SET body = REPLACE(body, '\"score\":0.8', '\"score\":0.9')");
    assert_eq!(project.answer(&unit, "a", "yes").expect(409)["code"], "chain-broken", "a forged score is never used");
}

#[test]
fn a_reviewer_that_is_made_a_trainer_or_loses_a_competency_is_found() {
    let (server, project) = start();
    project.approved();
    let agent = format!("agents/{}", project.agent("a"));
    for (change, reason) in
        [("UPDATE agents SET trainer = 1", "as it was registered"), ("DELETE FROM competencies", "removed")]
    {
        let audit = audited_after(&server, &project, &agent, change);
        assert!(audit["valid"] == false && text(&audit["reason"]).contains(reason), "{audit}");
    }
    let (unit, commitment) = (project.open(3, 3, 0.5), project.get(&agent).json["commitment"].clone());
    server.database.execute("UPDATE agents SET trainer = 1");
    assert_eq!(project.answer(&unit, "a", "yes").expect(409)["code"], "chain-broken");
    assert_ne!(project.get(&agent).expect(200)["commitment"], commitment);
}

#[test]
fn a_link_that_is_no_longer_text_is_a_break() {
    let (server, project) = start();
    let unit = format!("work-units/{}", project.approved());
    let bytes = if server.database.is_postgres() { "'\u{FFFD}'" } else { "x'ff'" };
    let change = format!("UPDATE work_unit_links SET body = {bytes} WHERE sequence = 2");
    assert_eq!(audited_after(&server, &project, &unit, &change)["broken_at"], 2);
}

#[test]
fn a_fork_inherits_each_competency_as_it_stood_at_the_point() {
    let (_server, project) = start();
    (0..2).for_each(|_| _ = project.approved());
    let mut by_a = Project::terms(1, 1, 0.5);
    by_a["producer_name"] = json!("a");
    project.answer(&text(&project.post("work-units", &by_a).expect(201)["sha256"]), "b", "yes").expect(200);
    let history = project.all(&format!("adjustments?agent_name_sha256={}", project.agent("a")));
    let fork = |name: &str, point: &Value| {
        let fork = project.post("agents", &json!({"name": name, "parent_name": "a", "fork_point": point})).expect(201);
        fork["competencies"].as_array().unwrap().iter().map(|it| it["score"].clone()).collect::<Value>()
    };
    assert_eq!(fork("early", &history[0]["sha256"]), json!([history[0]["score"]]));
    assert_eq!(fork("now", &Value::Null), json!([history[1]["score"], history[2]["score"]]));

    let again =
        |point: &Value| project.post("agents", &json!({"name": "early", "parent_name": "a", "fork_point": point}));
    assert_eq!([again(&history[0]["sha256"]).status, again(&history[1]["sha256"]).status], [200, 409]);

    let (unit, parent) = (project.open(2, 2, 0.5), project.competency("a"));
    ["early", "b"].iter().for_each(|agent| _ = project.answer(&unit, agent, "yes").expect(200));
    assert_eq!((project.competency("early")["adjustments"].as_i64(), project.competency("a")), (Some(2), parent));
    assert_eq!(project.audit(&format!("agents/{}", project.agent("early")))["valid"], true);
}

#[test]
fn pruning_keeps_the_score_and_a_chain_that_verifies() {
    let (server, project) = start();
    let units: Vec<_> = (0..4).map(|_| project.approved()).collect();
    let (before, agent) = (project.competency("a"), format!("agents/{}", project.agent("a")));
    let (first, kept) =
        (project.all("adjustments").remove(0), || server.database.number("SELECT COUNT(*) FROM adjustments"));

    // Of two links that are too old, the later stays, since the next is computed from it.
    server.database.execute("UPDATE adjustments SET at = at - 8 * 86400000 WHERE sequence <= 2");
    let weekly = server.setup.clone().arg("--review-retention-days=7").start();
    until("the first links are pruned", || kept() == 9);
    drop(weekly);
    server.database.execute("UPDATE adjustments SET at = at + 8 * 86400000 WHERE sequence <= 2");
    assert_eq!(project.audit(&agent)["valid"], true);

    let none = server.setup.clone().arg("--review-retention-days=0").start();
    until("only the heads are left", || kept() == 3);
    drop(none);
    assert_eq!(project.competency("a"), before);
    project.approved();
    assert_eq!(project.competency("a")["adjustments"], 5);
    assert_eq!(
        [&agent, &format!("work-units/{}", units[0])].map(|what| project.audit(what)["valid"] == true),
        [true; 2]
    );
    project
        .post("agents", &json!({"name": "late", "parent_name": "a", "fork_point": first["sha256"]}))
        .problem(422, "/fork_point");
}

#[test]
fn a_history_of_many_pages_is_summed_up_and_pruned_as_one() {
    let (server, project) = start();
    project.approved();
    // Only the columns matter here. The first 11,000 links are three days old, and each score is its link's number.
    server.database.execute(
        "WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < 12000)
         INSERT INTO adjustments (project_seq, agent_seq, competency_seq, sequence, at, score, sha256, body)
         SELECT project_seq, agent_seq, competency_seq, n, at, n, '', '' FROM adjustments, numbers
         WHERE competency_seq = 1;
         UPDATE adjustments SET at = at - 3 * 86400000, score = sequence WHERE competency_seq = 1 AND sequence <= 11000;
         UPDATE competencies SET last_sequence = 12000 WHERE seq = 1",
    );
    let series = project.all("adjustments/time_series").remove(0);
    let figures = |point: &Value| json!([point["adjustments"], point["lowest"], point["highest"], point["score"]]);
    assert_eq!(
        series["points"].as_array().unwrap().iter().map(figures).collect::<Value>(),
        json!([[11000, 0.000001, 0.011, 0.011], [1000, 0.011001, 0.012, 0.012]])
    );

    let _pruning = server.setup.clone().arg("--review-retention-days=1").start();
    let first = || server.database.number("SELECT MIN(sequence) FROM adjustments WHERE competency_seq = 1");
    until("the last old link is the first", || first() == 11000);
}
