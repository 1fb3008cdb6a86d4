//! What a lead sees of the reviews that wait, and what a lead cannot do.

use std::collections::BTreeSet;

use serde_json::json;
use spine_random::Rng;

use super::pages::{REVIEWERS, REVIEWS, STUCK, every_page, rows, says, units};
use super::reviewed::{self, LABELLED, complain, submit, unit_of};
use super::two_scores::upgraded;
use super::{Project, start, text};
use crate::harness::{Answer, Server, Setup, eventually};
use crate::inbox::Visitor;

const ALL: &str = "/inbox/stuck-reviews?show=all";

/// Gives the time at which it was done.
fn revoke(server: &Server, name: &str) -> String {
    let token = server.admin().all("/api/v1/tokens").into_iter().rfind(|token| token["name"] == name).unwrap();
    text(&server.admin().delete(&format!("/api/v1/tokens/{}", text(&token["id"]))).expect(200)["revoked_at"])
}

/// The time in the first row.
fn since(page: &Answer) -> &str {
    page.text.split_once(r#"<time datetime=""#).unwrap().1.split_once('"').unwrap().0
}

#[test]
fn a_review_is_stuck_for_as_long_as_nobody_is_left_to_answer_it() {
    let (server, _folder) = reviewed::start(&[LABELLED], &[]);
    let id = complain(&server, "Cracked lid");
    let (unit, lead) = (unit_of(&server, &id), Visitor::new(&server, "Lee", &["read"]));
    let link_at = |place: usize| {
        let unit = Project::of_cases(server.admin()).get(&format!("work-units/{unit}")).expect(200);
        text(&unit["links"][place]["at"])
    };
    // None of these counts as a reviewer of cases.
    server.person("Root", &["admin"]);
    Project::new(&server, "press").visitor(&server, "Eve", "review");

    let page = lead.get(STUCK);
    let (question, why) = ("Does the complaint describe this fault?", "Stuck Nobody holds a token to review with.");
    assert_eq!(rows(&page)[0][..4], ["Cracked lid reviewed", question, "0 of at least 2", why]);
    assert!(page.text.contains(&format!(r#"href="/inbox/cases/{id}""#)));
    assert_eq!(since(&page), link_at(0));

    let ada = Visitor::new(&server, "Ada", &["review"]);
    says(&lead.get(STUCK), 200, "Stuck: 0All that are open: 1No review is stuck.");
    assert_eq!(rows(&lead.get(ALL))[0][3], "Ada can answer.");

    // A second token does not make a second reviewer.
    server.person("Ada", &["review"]);
    ada.review(&unit, "yes").expect(303);
    let page = lead.get(STUCK);
    assert_eq!(rows(&page)[0][2..4], ["1 of at least 2 from Ada", "Stuck Every reviewer has answered."]);
    assert_eq!(since(&page), link_at(1));

    server.service("checker", &["review"]);
    assert_eq!(rows(&lead.get(ALL))[0][3], "checker can answer.");
    let revoked_at = revoke(&server, "checker");
    assert_eq!(since(&lead.get(STUCK)), revoked_at);

    Visitor::new(&server, "Bo", &["review"]).review(&unit, "yes").expect(303);
    says(&lead.get(ALL), 200, "No review is open.");
}

#[test]
fn the_author_of_the_work_is_no_reviewer_of_it() {
    let (server, _folder) = reviewed::start(&[], &[]);
    let case = json!({
        "workflow": "reviewed", "input": {"complaint": ""}, "edges": {"reading": {"fault": "damaged"}},
        "idempotency_key": "1",
    });
    let unit = unit_of(&server, &server.service("shop", &["submit", "supply_edges", "review"]).submit(&case));
    let lead = Visitor::new(&server, "Lee", &["read"]);
    says(&lead.get(STUCK), 200, "The only reviewer, shop, made the work.");
    Visitor::new(&server, "Ada", &["review"]).review(&unit, "no").expect(303);
    says(&lead.get(STUCK), 200, "shop made the work, and every other reviewer has answered.");
}

#[cfg(unix)]
#[test]
fn a_review_is_stuck_when_its_agents_are_used_up_or_keep_failing() {
    let stuck_for = |server: &Server, why: &str| {
        submit(server);
        let lead = Visitor::new(server, "Lee", &["read"]);
        eventually(|| {
            let page = lead.get(STUCK);
            if page.text.contains(why) { Ok(page) } else { Err(page.text) }
        })
    };
    let (server, _folder) = reviewed::start(&[], &[("good", r#"echo '{"answer": "yes"}'"#), ("vague", "echo perhaps")]);
    let page = stuck_for(&server, "No reviewing agent is left.");
    says(&page, 200, "review with. The agent agents/vague.yaml failed, and was passed over. No reviewing agent");
    assert_eq!(rows(&page)[0][2], "1 of at least 2 from reviewed/agents/good.yaml");
    let passed_over_at = server.database.number("SELECT at FROM events WHERE note LIKE '%passed over%'");
    assert_eq!(since(&page).parse::<jiff::Timestamp>().unwrap().as_millisecond(), passed_over_at);

    let folder = reviewed::workflow(&[], &[("slow", "exec sleep 30")]);
    let impatient = "tiers: {standard: {call: 200ms, backoff: 10ms, attempts: 10000}}";
    let server = Setup::new().workflows(folder.path()).config(impatient).start();
    says(&stuck_for(&server, "failures, and will be tried again."), 200, "The agent agents/slow.yaml has had");
}

#[cfg(unix)]
#[test]
fn a_review_is_not_stuck_while_an_agent_is_being_asked() {
    let (server, _folder) = reviewed::start(&[], &[("slow", "exec sleep 30")]);
    unit_of(&server, &submit(&server));
    let lead = Visitor::new(&server, "Lee", &["read"]);
    says(&lead.get(STUCK), 200, "No review is stuck.");
    says(&lead.get(ALL), 200, "The agent agents/slow.yaml is being asked.");
}

/// A unit is stuck just if the server refuses an answer from each of the project's reviewers.
#[test]
fn the_stuck_reviews_of_a_project_are_those_that_refuse_every_reviewer() {
    let (server, project) = start();
    let (lead, ada) = (project.visitor(&server, "Lee", "read"), project.visitor(&server, "Ada", "review"));
    project.agent("Ada");
    project.agent("essayist");
    project.approved();
    let reviewers = ["a", "b", "c", "Ada"];
    let mut rng = Rng(3);
    let mut open = Vec::new();
    for producer in ["writer", "essayist", "a", "Ada"].repeat(6) {
        let mut terms = Project::terms(9, 9, 0.9);
        terms["producer_name"] = json!(producer);
        let unit = text(&project.post("work-units", &terms).expect(201)["sha256"]);
        reviewers.iter().filter(|_| !rng.one_in(4)).for_each(|name| _ = project.answer(&unit, name, "yes"));
        open.push(unit);
    }
    let pages = every_page(&lead, &format!("{STUCK}?limit=3"));
    let all = every_page(&lead, &format!("{ALL}&limit=7"));
    assert_eq!(all.iter().flat_map(units).collect::<Vec<_>>(), open);
    let marked = all.iter().flat_map(rows).filter(|row| row[3].starts_with("Stuck")).count();

    open.retain(|unit| reviewers.iter().all(|name| project.answer(unit, name, "yes").status != 200));
    assert!((4..20).contains(&open.len()), "{}", open.len());
    assert_eq!((pages.iter().flat_map(units).collect::<Vec<_>>(), marked), (open.clone(), open.len()));
    says(&pages[1], 200, &format!("Stuck: {}All that are open: 24", open.len()));

    // Without the service, nobody can answer for the agents that it registered.
    let fresh = project.open(2, 3, 0.9);
    ada.review(&fresh, "yes").expect(303);
    assert!(!units(&lead.get(STUCK)).contains(&fresh));
    revoke(&server, "press");
    assert!(units(&lead.get(STUCK)).contains(&fresh));
}

#[test]
fn a_producer_whose_work_was_never_reviewed_is_no_reviewer() {
    let (server, project) = start();
    let (lead, unit) = (project.visitor(&server, "Lee", "read"), project.open(2, 3, 0.9));
    for producer in ["a", "b", "c"] {
        assert!(units(&lead.get(STUCK)).is_empty());
        let mut terms = Project::terms(0, 3, 0.5);
        terms["producer_name"] = json!(producer);
        assert_eq!(project.post("work-units", &terms).expect(201)["verdict"], "resolve");
    }
    let page = lead.get(STUCK);
    assert_eq!(units(&page), [unit]);
    says(&page, 200, "Only the project's service, press, holds a token to review with, and it has registered no agent");
}

#[test]
fn the_producers_of_the_first_release_are_known() {
    let (server, project) = upgraded("");
    let known = server.database.texts("SELECT g.sha256 FROM producers p JOIN agents g ON g.seq = p.agent_seq");
    let producer = |body: &String| text(&body.parse::<serde_json::Value>().unwrap()["producer_name_sha256"]);
    let openings = server.database.texts("SELECT body FROM work_unit_links WHERE sequence = 1");
    assert!(known.contains(&project.agent("writer")));
    assert_eq!(BTreeSet::from_iter(known), openings.iter().map(producer).collect());
}

#[test]
fn a_lead_is_told_of_an_open_review_that_has_been_altered() {
    let (server, project) = start();
    let unit = project.open(2, 3, 0.9);
    server.database.execute("UPDATE work_units SET work = '1'");
    let page = project.visitor(&server, "Lee", "read").get(ALL);
    says(&page, 200, &format!("Work unit {}Broken It was altered in the database", &unit[..12]));
}

#[test]
fn a_lead_reads_every_page_and_cannot_answer() {
    let (server, project) = start();
    project.approved();
    let unit = project.open(2, 3, 0.9);
    let token = server.issue(&json!({"name": "Lee", "kind": "person", "roles": ["read"], "project": project.uuid}));
    let lead = Visitor::with_token(&server, &token.token);
    assert_eq!(lead.get(REVIEWS).header("location"), STUCK);
    says(&lead.get("/inbox/competencies"), 200, "after 1 adjustment");
    let page = lead.get(&format!("{REVIEWS}/{unit}"));
    says(&page, 200, "To answer one needs a reviewer's token.");
    assert!(page.text.contains("Draft") && !page.text.contains(r#"name="answer""#), "{page:?}");

    says(&lead.review(&unit, "yes"), 403, "Not recorded. Your token lets you read reviews.");
    let refused = token.post(&project.path(&format!("work-units/{unit}/answers")), &json!({"answer": "yes"}));
    assert_eq!(refused.expect(403)["detail"], "this needs a token with the role `review`");
    assert_eq!(project.get(&format!("work-units/{unit}")).expect(200)["reviews"], 0);

    says(&lead.get(&format!("{STUCK}?show=some")), 422, "write `stuck` or `all`");
    says(&lead.get(&format!("{REVIEWERS}?skill=writing")), 422, "skill: unknown parameter");
}

#[test]
fn a_lead_sees_one_project_and_others_see_no_lead_page() {
    let (server, project) = start();
    project.approved();
    let unit = project.open(2, 3, 0.9);
    project.visitor(&server, "Ada", "review");
    for outsider in
        [Visitor::new(&server, "Lee", &["read"]), Project::new(&server, "rival").visitor(&server, "Lee", "read")]
    {
        says(&outsider.get(ALL), 200, "No review is open.");
        says(&outsider.get(REVIEWERS), 200, "Nobody has reviewed");
        says(&outsider.get("/inbox/competencies"), 200, "No work unit has been reviewed yet.");
        says(&outsider.get(&format!("{REVIEWS}/{unit}")), 404, "no such work unit");
    }
    for other in [project.visitor(&server, "Bo", "review"), Visitor::new(&server, "Cy", &["decide"])] {
        [STUCK, REVIEWERS].iter().for_each(|path| says(&other.get(path), 403, "the role `read`"));
    }
}

#[test]
fn a_review_that_the_first_release_left_open_knows_who_has_a_part_in_it() {
    let (server, project) = upgraded("");
    let unit = text(&project.all("work-units")[0]["sha256"]);
    for (name, is_listed) in [("writer", false), ("yes", false), ("good", true)] {
        assert_eq!(units(&project.visitor(&server, name, "review").get(REVIEWS)).contains(&unit), is_listed, "{name}");
    }
}
