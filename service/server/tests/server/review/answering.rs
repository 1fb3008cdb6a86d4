//! A reviewer's list, and the form on which they answer.

use std::thread;

use serde_json::json;

use super::pages::{REVIEWS, STUCK, every_page, rows, says, units};
use super::reviewed::{self, LABELLED, submit, unit_of};
use super::{Project, start, text};
use crate::inbox::Visitor;

#[test]
fn a_list_counts_and_pages_only_what_its_reader_can_answer() {
    let (server, project) = start();
    let ada = project.visitor(&server, "Ada", "review");
    project.agent("Ada");
    let mut hers = Vec::new();
    for turn in 0..5 {
        let mut own = Project::terms(2, 3, 0.9);
        own["producer_name"] = json!("Ada");
        project.post("work-units", &own).expect(201);
        ada.review(&project.open(2, 3, 0.9), "no").expect(303);
        project.approved();
        hers.push(project.open(2, 3, 0.9));
        if turn % 2 == 0 {
            project.answer(&hers[turn], "a", "yes").expect(200);
        }
    }
    Project::new(&server, "rival").open(2, 3, 0.9);

    let pages = every_page(&ada, &format!("{REVIEWS}?limit=2"));
    assert_eq!(pages.iter().map(units).collect::<Vec<_>>(), hers.chunks(2).collect::<Vec<_>>());
    pages.iter().for_each(|page| says(page, 200, "5 reviews for you to answer"));
    assert_eq!(every_page(&ada, &format!("{REVIEWS}?limit=5")).len(), 1);
    says(&ada.get(&format!("{REVIEWS}?limt=2")), 422, "limt: unknown parameter");

    hers.iter().for_each(|unit| _ = ada.review(unit, "yes").expect(303));
    says(&ada.get(REVIEWS), 200, "Nothing is waiting for your review.");
}

#[test]
fn a_review_names_its_case_and_links_to_it_for_those_who_may_open_it() {
    let (server, _folder) = reviewed::start(&[LABELLED], &[]);
    let id = submit(&server);
    let unit = unit_of(&server, &id);
    let link = format!(r#"href="/inbox/cases/{id}""#);
    let of_project = Project::of_cases(server.admin());
    for (visitor, may_open) in [
        (Visitor::new(&server, "Ada", &["review"]), false),
        (Visitor::new(&server, "Bo", &["review", "decide"]), false),
        (Visitor::new(&server, "Cy", &["review", "read"]), true),
        (of_project.visitor(&server, "Di", "admin"), false),
    ] {
        assert_eq!(visitor.get(&format!("/inbox/cases/{id}")).status == 200, may_open);
        for page in [visitor.get(REVIEWS), visitor.get(&format!("{REVIEWS}/{unit}"))] {
            says(&page, 200, "The lid was &lt;b&gt;cracked&lt;/b&gt;. reviewed");
            assert_eq!(page.text.contains(&link), may_open, "{page:?}");
        }
    }
}

#[test]
fn a_label_tells_a_reviewer_no_fact_that_the_node_does_not_see() {
    let edits = [
        ("nodes:", "  customer: {schema: complaint.json}\nlifecycle: {label: [complaint, customer]}\nnodes:"),
        ("agents/reader.yaml}", "agents/reader.yaml, sees: [complaint]}"),
    ];
    let (server, _folder) = reviewed::start(&edits, &[]);
    let id = server.submit("reviewed", &json!({"complaint": "Cracked", "customer": "Grace Hopper"}), &json!({}));
    let unit = unit_of(&server, &id);
    says(&Visitor::new(&server, "Cy", &["review", "read"]).get(REVIEWS), 200, "Grace Hopper");

    let ada = Visitor::new(&server, "Ada", &["review"]);
    let mut pages = vec![ada.get(REVIEWS), ada.get(&format!("{REVIEWS}/{unit}"))];
    pages.push(ada.get(ada.review(&unit, "yes").header("location")));
    for page in pages {
        assert!(page.text.contains(&id[24..]) && !page.text.contains("Grace"), "{page:?}");
    }
}

#[test]
fn a_case_that_is_labelled_by_its_key_tells_a_reviewer_no_more() {
    for (lifecycle, complaint, shown) in [
        ("key: customer", "Cracked", None),
        ("key: customer, label: complaint", " ", None),
        ("key: customer, label: complaint", "Cracked", Some("Cracked")),
        ("key: complaint", "Cracked", Some("Cracked")),
    ] {
        let customer = format!("  customer: {{schema: complaint.json}}\nlifecycle: {{{lifecycle}}}\nnodes:");
        let edits = [("nodes:", &*customer), ("agents/reader.yaml}", "agents/reader.yaml, sees: [complaint]}")];
        let (server, _folder) = reviewed::start(&edits, &[]);
        let id = server.submit("reviewed", &json!({"complaint": complaint, "customer": "Grace Hopper"}), &json!({}));
        let (unit, ada) = (unit_of(&server, &id), Visitor::new(&server, "Ada", &["review"]));
        let lead = Project::of_cases(server.admin()).visitor(&server, "Lee", "read");
        assert!(rows(&ada.get(REVIEWS))[0][1].contains(shown.unwrap_or(&id[24..])), "{lifecycle}");
        for page in [ada.get(REVIEWS), ada.get(&format!("{REVIEWS}/{unit}")), lead.get(&format!("{STUCK}?show=all"))] {
            assert!(page.status == 200 && !page.text.contains("Grace"), "{lifecycle}: {page:?}");
        }
    }
}

#[test]
fn an_answer_after_the_sign_in_has_ended_is_not_stored_and_leads_back_to_the_work() {
    let (server, project) = start();
    let (ada, unit) = (project.visitor(&server, "Ada", "review"), project.open(2, 3, 0.9));
    server.database.execute("UPDATE inbox_sessions SET expires_at = 0");
    let page = ada.review(&unit, "no");
    says(&page, 403, "You were signed out, so nothing was saved. Sign in, and send it again.");
    assert!(page.text.contains(&format!(r#"name="next" value="{REVIEWS}/{unit}""#)), "{page:?}");
    assert_eq!(project.get(&format!("work-units/{unit}")).expect(200)["reviews"], 0);
}

#[test]
fn an_answer_can_be_sent_again_once_the_database_is_back() {
    let (server, project) = start();
    let ada = project.visitor(&server, "Ada", "review");
    // Without the first no session is found, and the second is the last that an answer writes to.
    for table in ["inbox_sessions", "answer_counts"] {
        let unit = project.open(2, 3, 0.9);
        server.database.execute(&format!("ALTER TABLE {table} RENAME TO away"));
        let failed = ada.review(&unit, "no");
        server.database.execute(&format!("ALTER TABLE away RENAME TO {table}"));
        says(&failed, 500, "Send it again");
        for kept in [&format!(r#"action="{REVIEWS}/{unit}""#), r#"name="answer" value="no""#] {
            assert!(failed.text.contains(kept), "{failed:?}");
        }
        assert_eq!(project.get(&format!("work-units/{unit}")).expect(200)["reviews"], 0);
        says(&ada.get(ada.review(&unit, "no").header("location")), 200, "Your answer, no, is recorded.");
    }
}

#[test]
fn a_double_click_is_one_answer_and_says_so() {
    let (server, project) = start();
    let ada = project.visitor(&server, "Ada", "review");
    // Her answer closes the second.
    for unit in [project.open(2, 3, 0.9), project.open(1, 1, 0.5)] {
        let clicks = thread::scope(|scope| {
            [(); 2].map(|()| scope.spawn(|| ada.review(&unit, "no"))).map(|click| click.join().unwrap())
        });
        let landings = clicks.map(|click| ada.get(click.header("location")));
        landings.iter().for_each(|page| says(page, 200, "Your answer, no, is recorded"));
        assert_eq!(landings.iter().filter(|page| page.text.contains("sent twice, and counts once")).count(), 1);

        says(&ada.review(&unit, "yes"), 409, "Not recorded. You have answered no, and that answer stands.");
        let stored = project.get(&format!("work-units/{unit}")).expect(200);
        assert_eq!(json!([stored["reviews"], stored["links"][1]["answer"]]), json!([1, "no"]));
    }
    assert_eq!(rows(&project.visitor(&server, "Lee", "read").get("/inbox/reviewers"))[0][2..4], ["0", "2"]);
}

#[test]
fn only_an_answer_that_is_stored_is_said_to_be_recorded() {
    let (server, project) = start();
    let page = project.visitor(&server, "Ada", "review").get(&format!("{REVIEWS}?answered={}", project.approved()));
    assert!(page.status == 200 && !page.text.contains("recorded"), "{page:?}");
}

#[test]
fn each_slip_is_told_in_plain_words_on_the_page_of_the_work() {
    let (server, project) = start();
    let [ada, writer] = ["Ada", "writer"].map(|name| project.visitor(&server, name, "review"));
    let open = project.open(2, 3, 0.9);
    for fields in [&[][..], &[("answer", "maybe")], &[("answer", "yes"), ("answer", "no")]] {
        let page = ada.post(&format!("{REVIEWS}/{open}"), &[], fields);
        says(&page, 422, "Not recorded. Choose Yes or No.");
        assert!(page.text.contains("Draft") && page.text.contains(r#"name="answer""#), "{page:?}");
    }
    says(&writer.review(&open, "yes"), 403, "Not recorded. This is your own work");
    says(&ada.review(&project.approved(), "yes"), 409, "Not recorded. This review has closed");
    says(&ada.review("0", "yes"), 404, "no such work unit");
    assert_eq!(project.get(&format!("work-units/{open}")).expect(200)["reviews"], 0);

    server.database.execute("UPDATE work_units SET question = 'Is it wrong?'");
    says(&ada.review(&open, "yes"), 409, "This review was altered in the database");
    says(&ada.get(REVIEWS), 200, "Nothing is waiting for your review.");
}

#[test]
fn a_review_of_a_cancelled_case_says_so() {
    let (server, _folder) = reviewed::start(&[], &[]);
    let id = submit(&server);
    let (unit, ada) = (unit_of(&server, &id), Visitor::new(&server, "Ada", &["review"]));
    server.admin().post(&format!("/api/v1/cases/{id}/cancel"), &json!({})).expect(200);
    says(&ada.review(&unit, "yes"), 409, "Not recorded. The case has ended");
}

#[test]
fn a_review_of_an_erased_case_says_so_and_still_verifies() {
    let (server, _folder) = reviewed::start(&[LABELLED], &[]);
    let [erased, tampered] = [(); 2].map(|()| submit(&server));
    let units = [&erased, &tampered].map(|id| unit_of(&server, id));
    let [ada, bo] = ["Ada", "Bo"].map(|name| Visitor::new(&server, name, &["review"]));
    for unit in &units {
        [&ada, &bo].iter().for_each(|reviewer| _ = reviewer.review(unit, "yes").expect(303));
    }
    let lead = Visitor::new(&server, "Lee", &["read"]);
    let ranking = rows(&lead.get("/inbox/reviewers"));
    server.admin().post(&format!("/api/v1/cases/{erased}/erase"), &json!({})).expect(200);

    for reader in [&ada, &lead] {
        let page = reader.get(&format!("{REVIEWS}/{}", units[0]));
        says(&page, 200, "The question and the work were erased with the facts of its case.");
        assert!(page.text.contains("<h1>An erased review</h1>"), "{page:?}");
        assert!(["cracked", "damaged", "null"].iter().all(|word| !page.text.contains(word)), "{page:?}");
    }
    assert_eq!(rows(&lead.get("/inbox/reviewers")), ranking);
    let project = Project::of_cases(server.admin());
    let [erased, tampered] = units.map(|unit| format!("work-units/{unit}"));
    let unit = project.get(&erased).expect(200);
    assert_eq!(json!([unit["erased"], unit["work"], project.audit(&erased)["valid"]]), json!([true, null, true]));

    // Work that is blanked without an erasure, or put in after one, has been tampered with.
    server
        .database
        .execute("UPDATE work_units SET work = CASE work WHEN 'null' THEN '1' ELSE 'null' END, question = NULL");
    for unit in [erased, tampered] {
        assert_eq!(project.audit(&unit)["reason"], "the work or the question is not what the unit was opened with");
    }
}

#[test]
fn no_work_is_shown_as_json() {
    let (server, project) = start();
    let ada = project.visitor(&server, "Ada", "review");
    for work in [json!(null), json!({"note": null, "lines": [], "more": {}, "deep": [{"sum": null}]}), json!([null])] {
        let mut unit = Project::terms(2, 3, 0.9);
        unit["work"] = work;
        let unit = text(&project.post("work-units", &unit).expect(201)["sha256"]);
        let page = ada.get(&format!("{REVIEWS}/{unit}"));
        says(&page, 200, "Is this work right?");
        assert!(["null", "{", "[]"].iter().all(|json| !page.text.contains(json)), "{page:?}");
    }
}
