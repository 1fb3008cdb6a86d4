//! Each route, as a project's service uses it.

use serde_json::{Value, json};
use spine_core::digest::sha256;

use super::{Project, start, text};

#[test]
fn a_unit_climbs_the_ladder_and_then_moves_scores() {
    let (_server, project) = start();
    let unit = project.open(2, 3, 0.8);
    assert_eq!(project.all("work-units"), [json!({"sha256": unit, "case_id": null})]);
    // Odds of 7:3 are multiplied by 7:3 for a yes, and by 3:7 for a no.
    for (agent, answer, expected) in [
        ("a", "yes", json!(["continue", "yes", 0.844827, [2]])),
        ("b", "no", json!(["add_review", "yes", 0.7, [3]])),
        ("c", "yes", json!(["resolve", "yes", 0.844827, []])),
    ] {
        assert_eq!(project.competency("a"), Value::Null, "nothing is learnt until the unit closes");
        let found = project.answer(&unit, agent, answer).expect(200);
        assert_eq!(json!([found["verdict"], found["answer"], found["confidence"], found["free_slots"]]), expected);
    }
    for (agent, expected) in [
        ("a", json!(["reviewing", 0.728965, "IMPROVING"])),
        ("b", json!(["reviewing", 0.591035, "REGRESSING"])),
        ("writer", json!(["producing", 0.728965, "IMPROVING"])),
    ] {
        let found = project.competency(agent);
        assert_eq!(json!([found["name"], found["score"], found["trend"]]), expected);
    }
    let agent = project.get(&format!("agents/{}", project.agent("a"))).expect(200);
    let committed = json!({"heads": {"reviewing": agent["competencies"][0]["head"]}, "trainer": false});
    assert_eq!(agent["commitment"], sha256(committed.to_string()));

    let (halted, exempt) = (project.open(1, 1, 0.99), project.open(0, 0, 0.99));
    assert_eq!(project.answer(&halted, "a", "yes").expect(200)["verdict"], "halt");
    let lone = project.competency("a");
    assert_eq!((&lone["score"], &lone["trend"]), (&json!(0.728965), &json!("STABLE")));
    let exempt = project.get(&format!("work-units/{exempt}")).expect(200);
    assert_eq!(
        json!([exempt["verdict"], exempt["answer"], exempt["work"]]),
        json!(["resolve", "yes", {"title": "Draft"}])
    );
    project.open(1, 1, 0.5);
    let months = project.get("usage_statistics").expect(200)["months"].clone();
    let counts = ["work_units", "resolved", "halted", "open"]
        .map(|key| months.as_array().unwrap().iter().map(|month| month[key].as_i64().unwrap()).sum::<i64>());
    assert_eq!(counts, [4, 2, 1, 1]);
}

#[test]
fn a_trainer_overrules_and_no_name_is_stored() {
    let (server, project) = start();
    let trainer = project.post("agents", &json!({"name": "Grace Hopper", "trainer": true})).expect(201);
    project.post("agents", &json!({"name": "Grace Hopper"})).problem(409, "/name");
    let unit = project.open(3, 3, 0.5);
    project.answer(&unit, "a", "yes").expect(200);
    let closed = project.answer(&unit, "Grace Hopper", "no").expect(200);
    assert_eq!(json!([closed["verdict"], closed["answer"], closed["confidence"]]), json!(["resolve", "no", 1.0]));
    assert_eq!(project.competency("writer")["score"], 0.35);
    let fooled = project.competency("a");
    assert!(fooled["stops_wrong"].as_f64() < Some(0.2) && fooled["passes_right"].as_f64() > Some(0.6), "{fooled}");

    let salt = &server.database.texts("SELECT salt FROM projects WHERE name = 'press'")[0];
    assert_eq!(trainer["agent_name_sha256"], sha256(json!([salt, project.uuid, "Grace Hopper"]).to_string()));
    assert!(!server.database.texts("SELECT body FROM work_unit_links").concat().contains("Grace"));
}

#[test]
fn adjustments_are_filtered_paged_and_bucketed() {
    let (server, project) = start();
    (0..4).for_each(|_| _ = project.approved());
    let a = project.agent("a");
    let count = |query: &str| project.all(&format!("adjustments?limit=3&{query}")).len();
    let filters = [
        "",
        "competency_name=producing",
        &format!("agent_name_sha256={a}"),
        &format!("agent_name_sha256={a}&competency_name=producing"),
    ];
    assert_eq!(filters.map(count), [12, 4, 4, 0]);
    let chain = project.all(&format!("adjustments?agent_name_sha256={a}"));
    assert!(chain.windows(2).all(|pair| pair[1]["previous"] == pair[0]["sha256"]));

    // The last hour of a Sunday, twice; and then two hours of the Monday.
    for (sequence, time) in (1..).zip(["01T23:00:00Z", "01T23:59:59.999Z", "02T00:00:00Z", "02T05:00:00Z"]) {
        let at = format!("2026-03-{time}").parse::<jiff::Timestamp>().unwrap().as_millisecond();
        server.database.execute(&format!("UPDATE adjustments SET at = {at} WHERE sequence = {sequence}"));
    }
    for (bucket, expected) in [
        ("hourly", &[("03-01T23", 2, 1), ("03-02T00", 1, 2), ("03-02T05", 1, 3)][..]),
        ("daily", &[("03-01T00", 2, 1), ("03-02T00", 2, 3)]),
        ("weekly", &[("02-23T00", 2, 1), ("03-02T00", 2, 3)]),
    ] {
        let query = format!(
            "adjustments/time_series?agent_name_sha256={a}&bucket={bucket}&from=2026-03-01&to=2026-03-03T00:00:00+00:00"
        );
        let point = |&(start, count, last): &(&str, usize, usize)| {
            let scores = || chain[last + 1 - count..=last].iter().map(|link| link["score"].as_f64().unwrap());
            json!({
                "start": format!("2026-{start}:00:00.000Z"), "adjustments": count, "score": chain[last]["score"],
                "lowest": scores().reduce(f64::min), "highest": scores().reduce(f64::max),
                "passes_right": chain[last]["passes_right"], "stops_wrong": chain[last]["stops_wrong"],
            })
        };
        assert_eq!(project.all(&query)[0]["points"], expected.iter().map(point).collect::<Value>());
    }
    assert_eq!(project.all("adjustments/time_series?limit=2").len(), 3);
}

#[test]
fn bad_input_names_its_field_and_changes_nothing() {
    let (server, project) = start();
    let unit = project.open(2, 3, 0.9);
    project.answer(&unit, "a", "yes").expect(200);
    let state = || {
        ["agents", "work_units", "work_unit_links", "adjustments"]
            .map(|table| server.database.number(&format!("SELECT COUNT(*) FROM {table}")))
    };
    let (before, answers) = (state(), format!("work-units/{unit}/answers"));
    for answer in [json!("maybe"), json!("Yes"), json!("yes "), json!(""), json!(true), json!(1), json!(null)] {
        project.post(&answers, &json!({"answer": answer})).problem(422, "/answer");
    }
    for (field, value) in [
        ("minimum_reviews", json!(4)),
        ("minimum_reviews", json!(-1)),
        ("minimum_reviews", json!(1.5)),
        ("maximum_reviews", json!(101)),
        ("maximum_reviews", json!(null)),
        ("minimum_confidence", json!(1.01)),
        ("minimum_confidence", json!(-0.01)),
        ("minimum_confidence", json!("high")),
        ("reviewer_competency_names", json!([])),
        ("producer_competency_names", json!(["a\u{0}"])),
        ("producer_name", json!("nobody")),
        ("threshold", json!(0.5)),
    ] {
        let mut body = Project::terms(2, 3, 0.9);
        body[field] = value;
        project.post("work-units", &body).problem(422, &format!("/{field}"));
    }
    project.answer(&unit, "nobody", "yes").problem(422, "/agent_name");
    assert_eq!(project.answer(&unit, "writer", "yes").expect(403)["code"], "own-work");
    assert_eq!(project.answer(&unit, " a ", "no").expect(409)["code"], "answered-already");
    assert_eq!(project.post(&answers, &json!({"answer": "no", "slot": 3})).expect(409)["code"], "slot-not-free");
    for slot in [0, 101] {
        project.post(&answers, &json!({"answer": "no", "slot": slot})).problem(422, "/slot");
    }
    project.answer("absent", "b", "yes").problem(404, "");
    project.post("agents", &json!({"name": " "})).problem(422, "/name");
    project.post("agents", &json!({"name": "d", "parent_name": "nobody"})).problem(422, "/parent_name");
    project.post("agents", &json!({"name": "d", "parent_name": "a", "fork_point": "00"})).problem(422, "/fork_point");
    for (query, field) in [
        ("bucket=monthly", "bucket"),
        ("from=1999-01-01", "from"),
        ("to=today", "to"),
        ("agent_name_sha256=a", "agent_name_sha256"),
    ] {
        project.get(&format!("adjustments/time_series?{query}")).problem(422, field);
    }
    assert_eq!(state(), before);
}

#[test]
fn a_repeated_key_gives_the_same_unit() {
    let (_server, project) = start();
    let mut body = Project::terms(1, 1, 0.5);
    body["idempotency_key"] = json!("draft-1");
    assert_eq!(project.post("work-units", &body).expect(201), project.post("work-units", &body).expect(200));
    body["work"] = json!("another");
    project.post("work-units", &body).problem(409, "/idempotency_key");
}

#[test]
fn a_token_reaches_only_its_own_project_on_every_documented_route() {
    let (server, ours) = start();
    let (unit, agent, theirs) = (ours.approved(), ours.agent("a"), Project::new(&server, "rival"));
    assert_ne!(agent, theirs.agent("a"));
    let (document, mut tried) = (server.admin().get("/api/v1/openapi.json").expect(200), 0);
    for (path, methods) in
        document["paths"].as_object().unwrap().iter().filter(|(path, _)| path.contains("{project_uuid}"))
    {
        let body = match path.rsplit('/').next().unwrap() {
            "agents" => json!({"name": "d"}),
            "work-units" => Project::terms(1, 1, 0.5),
            _ => json!({"answer": "yes"}),
        };
        let with_our_ids = path.replace("{sha}", &unit).replace("{agent_name_sha256}", &agent);
        let uuids = if with_our_ids == *path { &[&ours.uuid][..] } else { &[&ours.uuid, &theirs.uuid] };
        for method in methods.as_object().unwrap().keys() {
            for path in uuids.iter().map(|uuid| with_our_ids.replace("{project_uuid}", uuid)) {
                let answer = if method == "get" { theirs.client.get(&path) } else { theirs.client.post(&path, &body) };
                answer.problem(404, "");
            }
            tried += 1;
        }
    }
    assert_eq!(tried, 11);
    assert_eq!(["adjustments", "adjustments/time_series"].map(|list| theirs.all(list).len()), [0, 0]);
    assert_eq!(theirs.get("usage_statistics").expect(200), json!({"months": []}));
    theirs.get(&format!("adjustments?agent_name_sha256={agent}")).problem(422, "agent_name_sha256");
    theirs.client.get("/api/v1/projects").problem(403, "");
    assert_eq!(
        server.admin().all("/api/v1/projects").iter().map(|it| text(&it["name"])).collect::<Vec<_>>(),
        ["cases", "press", "rival"]
    );
}

#[test]
fn a_person_answers_only_as_themselves() {
    let (server, project) = start();
    let client = server.issue(&json!({"name": "Ada", "kind": "person", "roles": ["review"], "project": project.uuid}));
    let (ada, unit) = (Project { client, ..project.clone() }, project.open(2, 2, 0.5));
    ada.answer(&unit, "a", "yes").problem(403, "");
    ada.post("agents", &json!({"name": "Ada", "trainer": true})).problem(403, "");
    let answered = ada.post(&format!("work-units/{unit}/answers"), &json!({"answer": "no"})).expect(200);
    assert_eq!(answered["links"][1]["agent_name_sha256"], project.agent("Ada"));
    Project { client: server.service("reader", &["read"]), ..project }.get("adjustments").problem(403, "");
}
