//! What an answer costs when its reviewer has 10,000 adjustments, and when it has 100,000.
//!
//! `cargo bench -p spine-dmn-server --bench answers`, with `SPINE_TEST_POSTGRES` for PostgreSQL.

#[path = "../tests/server/harness/mod.rs"]
mod harness;
#[path = "../tests/server/review/project.rs"]
mod project;

use std::time::{Duration, Instant};

use harness::Server;
use project::Project;
use spine_review::{Adjustment, Link, Probability};

const HISTORIES: [u64; 2] = [10_000, 100_000];
const ANSWERS: usize = 301;

/// The history is computed here and written in bulk. The server's own audit shows that it is a real chain.
fn with_history(length: u64) -> (Server, Project) {
    let server = Server::start();
    let project = Project::new(&server, "press");
    project.approved();
    let agent = project.agent("b");
    let stored = |column: &str| {
        let of_agent = format!("agent_seq = (SELECT seq FROM agents WHERE sha256 = '{agent}')");
        server.database.texts(&format!("SELECT {column} FROM adjustments WHERE {of_agent}")).remove(0)
    };
    let owner = ["project_seq", "agent_seq", "competency_seq", "at"].map(stored);
    let mut latest = Adjustment::read(&Link { sha256: stored("sha256"), body: stored("body") }, 1).unwrap();
    let mut row = |_| {
        latest = Adjustment::after(Some(&latest), &latest.lesson);
        let Adjustment { sequence, score, scores, link, .. } = &latest;
        let scores = scores.unwrap();
        let [score, passes, stops] = [*score, scores.passes_right, scores.stops_wrong].map(Probability::millionths);
        format!("({}, {sequence}, {score}, {passes}, {stops}, '{}', '{}')", owner.join(", "), link.sha256, link.body)
    };
    for rows in (1..length).map(&mut row).collect::<Vec<_>>().chunks(5000) {
        let columns =
            "project_seq, agent_seq, competency_seq, at, sequence, score, passes_right, stops_wrong, sha256, body";
        server.database.execute(&format!("INSERT INTO adjustments ({columns}) VALUES {}", rows.join(", ")));
    }
    let (head, competency) = (&latest.link.sha256, &owner[2]);
    server.database.execute(&format!(
        "UPDATE competencies SET last_sequence = {length}, head = '{head}' WHERE seq = {competency}"
    ));
    assert_eq!(project.audit(&format!("agents/{agent}"))["valid"], true);
    (server, project)
}

/// The answer that closes a unit, and so extends three chains.
fn closing_answer(project: &Project) -> Duration {
    let unit = project.open(2, 2, 0.5);
    project.answer(&unit, "a", "yes").expect(200);
    let began = Instant::now();
    assert_eq!(project.answer(&unit, "b", "yes").expect(200)["verdict"], "resolve");
    began.elapsed()
}

fn main() {
    let stores = HISTORIES.map(with_history);
    // In turns, so that both meet the same noise.
    let mut times: Vec<_> =
        (0..ANSWERS).map(|_| stores.each_ref().map(|(_, project)| closing_answer(project))).collect();
    let medians = [0, 1].map(|store| times.select_nth_unstable_by_key(ANSWERS / 2, |pair| pair[store]).1[store]);
    println!("| Adjustments | Median answer |\n|---|---|");
    HISTORIES.iter().zip(medians).for_each(|(length, median)| println!("| {length} | {median:.2?} |"));
    println!(
        "\nWith ten times the history, an answer takes {:.2} times as long.",
        medians[1].div_duration_f64(medians[0])
    );
}
