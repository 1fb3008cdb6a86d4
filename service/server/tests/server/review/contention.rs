//! Many answers at once, and answers that are cut short.

use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use serde_json::json;

use super::{Project, start};
use crate::harness::{Server, until};

#[test]
fn of_100_claims_on_one_slot_through_two_processes_one_wins() {
    let (server, project) = start();
    let other = server.setup.clone().start();
    let (unit, barrier) = (project.open(5, 5, 0.9), Barrier::new(100));
    let claim = |number: usize| {
        let (project, name) = (project.on([&server, &other][number % 2]), format!("claimant {number}"));
        let registered = project.post("agents", &json!({"name": name}));
        barrier.wait();
        registered.expect(201);
        project.post(&format!("work-units/{unit}/answers"), &json!({"agent_name": name, "answer": "yes", "slot": 1}))
    };
    let answers: Vec<_> = thread::scope(|scope| {
        let claims: Vec<_> = (0..100).map(|number| scope.spawn(move || claim(number))).collect();
        claims.into_iter().map(|claim| claim.join().unwrap()).collect()
    });
    let (won, lost): (Vec<_>, Vec<_>) = answers.into_iter().partition(|answer| answer.status == 200);
    assert_eq!(won.len(), 1);
    lost.iter().for_each(|answer| assert_eq!(answer.expect(409)["code"], "slot-not-free"));
    assert_eq!(project.get(&format!("work-units/{unit}")).expect(200), won[0].json);
}

/// Every chain verifies, and each agent has one adjustment for each unit that closed.
fn assert_consistent(server: &Server, project: &Project) -> i64 {
    let closed = server.database.number("SELECT COUNT(*) FROM work_units WHERE state IN ('resolve', 'halt')");
    for name in ["writer", "a", "b"] {
        assert_eq!(project.competency(name)["adjustments"].as_i64().unwrap_or(0), closed, "{name}");
        assert_eq!(project.audit(&format!("agents/{}", project.agent(name)))["valid"], true);
    }
    for unit in server.database.texts("SELECT sha256 FROM work_units") {
        assert_eq!(project.audit(&format!("work-units/{unit}"))["valid"], true);
    }
    closed
}

#[test]
fn a_kill_during_answers_leaves_scores_and_chains_consistent() {
    let ((mut server, project), acknowledged) = (start(), AtomicUsize::new(0));
    // It ends when the server does. The reviewers come in either order, so that locks would cross if they could.
    let work = |project: Project, reviewers: [&str; 2]| -> Option<()> {
        let post =
            |rest: &str, body: String| project.client.try_send("POST", &project.path(rest), &[], body.as_bytes()).ok();
        loop {
            let unit = super::text(&post("work-units", Project::terms(2, 2, 0.5).to_string())?.expect(201)["sha256"]);
            for name in reviewers {
                post(&format!("work-units/{unit}/answers"), json!({"agent_name": name, "answer": "yes"}).to_string())?
                    .expect(200);
            }
            acknowledged.fetch_add(1, Ordering::SeqCst);
        }
    };
    for _ in 0..10 {
        let enough = acknowledged.load(Ordering::SeqCst) + 6;
        thread::scope(|scope| {
            for reviewers in [["a", "b"], ["b", "a"]].repeat(3) {
                let project = project.on(&server);
                scope.spawn(move || work(project, reviewers));
            }
            until("some units close", || acknowledged.load(Ordering::SeqCst) >= enough);
            server.kill();
        });
        server.restart();
    }
    assert!(assert_consistent(&server, &project.on(&server)) >= acknowledged.into_inner() as i64);
}

#[test]
fn an_answer_that_fails_at_its_last_write_leaves_no_trace() {
    let (server, project) = start();
    let unit = project.open(2, 2, 0.5);
    project.answer(&unit, "a", "yes").expect(200);
    // Only two of the three adjustments fit.
    server.database.execute("CREATE UNIQUE INDEX trap ON adjustments ((seq / 2))");
    project.answer(&unit, "b", "yes").expect(500);
    assert_eq!(assert_consistent(&server, &project), 0);
    server.database.execute("DROP INDEX trap");
    project.answer(&unit, "b", "yes").expect(200);
    assert_eq!(assert_consistent(&server, &project), 1);
}
