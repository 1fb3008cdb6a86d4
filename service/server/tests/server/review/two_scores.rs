//! A reviewer who always says yes, in a new project and in one that it took over under the first release.

use serde_json::{Value, json};
use spine_ledger::SigningKey;
use spine_random::Rng;

use super::{Project, start, text};
use crate::harness::{Database, Server, Setup};
use crate::inbox::Visitor;

/// Gives answers until the unit closes.
fn closed(project: &Project, unit: &str, answers: &[(&str, bool)]) -> Value {
    for &(agent, is_yes) in answers {
        let found = project.answer(unit, agent, if is_yes { "yes" } else { "no" }).expect(200);
        if found["free_slots"] == json!([]) {
            return found;
        }
    }
    panic!("the unit is still open");
}

/// The worst order: `yes` and the reviewer who is right 90% of the time could close every unit between them.
fn assert_sound_over(units: usize, project: &Project) {
    let mut rng = Rng(1);
    let [mut wrong, mut wrong_approved, mut right_approved] = [0; 3];
    for _ in 0..units {
        let is_right = !rng.one_in(4);
        let answers = [("yes", true), ("good", is_right != rng.one_in(10)), ("perfect", is_right)];
        let unit = closed(project, &project.open(2, 3, 0.9), &answers);
        wrong += usize::from(!is_right);
        wrong_approved += usize::from(!is_right && unit["answer"] == "yes");
        right_approved += usize::from(is_right && unit["answer"] == "yes" && unit["verdict"] == "resolve");
    }
    assert!(wrong_approved * 100 <= wrong * 5, "{wrong_approved} of {wrong}");
    assert!(right_approved * 100 >= (units - wrong) * 85, "{right_approved} of {}", units - wrong);
}

fn figure(project: &Project, agent: &str, name: &str) -> f64 {
    project.competency(agent)[name].as_f64().unwrap()
}

#[test]
fn a_reviewer_who_always_says_yes_is_found_out() {
    let (server, project) = start();
    let [yes, ..] = ["yes", "good", "perfect"].map(|name| project.agent(name));
    assert_sound_over(200, &project);
    assert!(figure(&project, "yes", "passes_right") > 0.95 && figure(&project, "yes", "stops_wrong") < 0.05);
    assert!(figure(&project, "good", "score") > 0.85 && figure(&project, "yes", "score") < 0.55);
    assert_eq!(project.competency("writer")["stops_wrong"], Value::Null);

    let latest = project.competency("yes");
    let series = project.all(&format!("adjustments/time_series?agent_name_sha256={yes}")).remove(0);
    let link = project.all(&format!("adjustments?agent_name_sha256={yes}")).pop().unwrap();
    for name in ["score", "passes_right", "stops_wrong"] {
        assert_eq!([&series["points"].as_array().unwrap().last().unwrap()[name], &link[name]], [&latest[name]; 2]);
    }

    let person = json!({"name": "Ada", "kind": "person", "roles": ["review"], "project": project.uuid});
    let page = Visitor::with_token(&server, &server.issue(&person).token).get("/inbox/competencies").text;
    let [passes, stops] = ["passes_right", "stops_wrong"].map(|name| figure(&project, "yes", name));
    assert!(page.contains(&format!("Passes right work {passes:.3}<br>Stops wrong work {stops:.3}")), "{page}");
}

/// Starts on what the first release wrote, after a change to it. The dumps are never regenerated.
pub fn upgraded(change: &str) -> (Server, Project) {
    let database = Database::fresh();
    database.execute(match database.is_postgres() {
        true => include_str!("../stored/postgres-1.sql"),
        false => include_str!("../stored/sqlite-1.sql"),
    });
    database.execute(include_str!("../stored/always-yes-1.sql"));
    for table in ["agents", "competencies", "adjustments", "work_units"].iter().filter(|_| database.is_postgres()) {
        database.execute(&format!("SELECT setval('{table}_seq_seq', MAX(seq)) FROM {table}"));
    }
    database.execute(change);
    let uuid = database.texts("SELECT uuid FROM projects WHERE name = 'press'").remove(0);
    std::fs::write(database.folder().join("key"), SigningKey::generate().unwrap().to_pem()).unwrap();
    let server = Setup::new().database(database).arg("--ledger-key=key").start();
    let project = Project { uuid, client: server.admin() };
    (server, project)
}

#[test]
fn a_reviewer_who_took_over_under_the_first_release_loses_that_power() {
    let (server, project) = upgraded("");
    let history = |name| project.all(&format!("adjustments?agent_name_sha256={}", project.agent(name)));
    let before = |name| history(name).into_iter().rfind(|link| link["format"] == "spine-review/1").unwrap();
    assert!(before("yes")["score"].as_f64() > before("perfect")["score"].as_f64());
    for name in ["yes", "copy"] {
        assert_eq!(history(name).pop().unwrap()["cause"], "rebuilt");
        assert!(figure(&project, name, "stops_wrong") < 0.2 && figure(&project, name, "score") < 0.6, "{name}");
    }
    assert!(figure(&project, "perfect", "score") > 0.7);

    // Its yes, at the score that it had then, is already in this unit.
    let open = text(&project.all("work-units")[0]["sha256"]);
    let finished = closed(&project, &open, &[("good", true), ("perfect", false)]);
    assert_eq!(json!([finished["answer"], finished["reviews"]]), json!(["no", 3]));

    let fork = json!({"name": "late", "parent_name": "yes", "fork_point": before("yes")["sha256"]});
    let inherited = project.post("agents", &fork).expect(201)["competencies"][0].clone();
    assert_eq!(inherited["score"], before("yes")["score"]);
    assert!(inherited["stops_wrong"].as_f64().unwrap() < 0.75, "{inherited}");

    assert_sound_over(80, &project);
    for (table, route) in [("agents", "agents"), ("work_units", "work-units")] {
        for sha256 in server.database.texts(&format!("SELECT sha256 FROM {table} WHERE project_seq = 2")) {
            assert_eq!(project.audit(&format!("{route}/{sha256}"))["valid"], true, "{route}/{sha256}");
        }
    }
}

#[test]
fn rebuilding_passes_over_what_is_broken_and_can_be_done_again() {
    let (mut server, project) = upgraded(
        "UPDATE work_unit_links SET body = '' WHERE unit_seq = 3;
         UPDATE adjustments SET body = '' WHERE agent_seq = (SELECT seq FROM agents WHERE parent_sha256 IS NOT NULL)",
    );
    assert!(server.log().contains("scores are rebuilt without the work unit"), "{}", server.log());
    assert_eq!(project.post("agents", &json!({"name": "copy"})).expect(409)["code"], "chain-broken");
    assert!(figure(&project, "yes", "stops_wrong") < 0.2);

    // As if the process had died just before it finished.
    let adjustments = project.all("adjustments");
    server.database.execute("INSERT INTO projects_to_rebuild VALUES (2)");
    server.restart();
    assert_eq!(Project { client: server.admin(), ..project }.all("adjustments"), adjustments);
    assert_eq!(server.database.number("SELECT COUNT(*) FROM projects_to_rebuild"), 0);
}
