//! Durable cases a second, memory and the inbox's speed, on a small store and on one ten times the size.
//!
//! `cargo bench -p spine-dmn-server --bench cases [-- CASES] [--webhook]`, with `SPINE_TEST_POSTGRES` for PostgreSQL.
//! The clients and the receiver run in this process, so they share the machine with the server and its database.

#[path = "../tests/server/harness/mod.rs"]
mod harness;

use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use harness::{Mock, Server, Setup, WEBHOOK_SECRET, median, until};
use tempfile::TempDir;

const CLIENTS: usize = 16;
/// One case in this many waits for a person.
const REFERRED: usize = 50;

fn main() {
    let cases = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(5000);
    let receiver =
        std::env::args().any(|arg| arg == "--webhook").then(|| Mock::forgetful(|_| Some((204, String::new()))));
    let policy = policy();
    let mut setup = Setup::new().workflows(policy.path()).config("limits: {requests_per_second: 1000000}");
    if let Some(receiver) = &receiver {
        setup = setup.env("SPINE_WEBHOOK_URL", &receiver.url).env("SPINE_WEBHOOK_SECRET", WEBHOOK_SECRET);
    }
    let (server, facts) = (setup.start(), fs::read_to_string(policy.path().join("case/facts.json")).unwrap());

    println!("| Stored cases | Cases a second | Inbox: list | Inbox: one case | Peak memory |\n|---|---|---|---|---|");
    let measure = |keys: Range<usize>| {
        let (stored, rate) = (keys.end, cases as f64 / run(&server, &facts, keys).as_secs_f64());
        let (list, one) = inbox(&server);
        println!("| {stored} | {rate:.0} | {list:.2?} | {one:.2?} | {} |", server.peak_memory());
        rate
    };
    let small = measure(0..cases);
    run(&server, &facts, cases..9 * cases);
    let large = measure(9 * cases..10 * cases);
    println!("\nAt ten times the cases, the rate is {:.2} of the first.", large / small);

    let emitted = server.metric(r#"spine_cases_ended_total{workflow="tcf_compliance",outcome="emit"}"#) as usize;
    assert_eq!(emitted, 10 * cases - (10 * cases).div_ceil(REFERRED));
}

/// The sample of six nodes, but for asking its delegate only where it finds no excuse.
fn policy() -> TempDir {
    let (sample, copy) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../sample/tcf-compliance"), TempDir::new().unwrap());
    for folder in ["agents", "case", "schemas", "tables"] {
        fs::create_dir(copy.path().join(folder)).unwrap();
        for file in fs::read_dir(sample.join(folder)).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), copy.path().join(folder).join(file.file_name())).unwrap();
        }
    }
    let workflow = fs::read_to_string(sample.join("workflow.yaml")).unwrap();
    let workflow = workflow.replace("requires_human: true", "requires_human: {when: {finding: no_reasonable_excuse}}");
    fs::write(copy.path().join("workflow.yaml"), workflow).unwrap();
    copy
}

/// From the first request until every case has ended or waits for a person, and every delivery is made.
fn run(server: &Server, facts: &str, keys: Range<usize>) -> Duration {
    let began = Instant::now();
    thread::scope(|scope| {
        for first in 0..CLIENTS {
            let (client, keys) =
                (server.service(&format!("client {first}"), &["submit", "supply_edges"]), keys.clone());
            scope.spawn(move || {
                for key in keys.skip(first).step_by(CLIENTS) {
                    let notice_possible = key % REFERRED == 0;
                    let case = format!(
                        r#"{{"workflow": "tcf_compliance", "idempotency_key": "{key}", "input": {facts}, "edges": {{"excuse":
                        {{"matter": "illness", "directly_prevented": true, "notice_possible": {notice_possible}, "summary": "Ill."}}}}}}"#
                    );
                    client.post("/api/v1/cases", &case).expect(201);
                }
            });
        }
    });
    let due = "SELECT (SELECT COUNT(*) FROM cases WHERE due_at IS NOT NULL) + (SELECT COUNT(*) FROM outbox WHERE due_at IS NOT NULL)";
    until("nothing is due", || server.database.number(due) == 0);
    began.elapsed()
}

/// How long a person waits for a page of 50 waiting cases, and for the newest case.
fn inbox(server: &Server) -> (Duration, Duration) {
    let browser = server.person("Ada", &["decide"]);
    let cookie = &*browser.sign_in();
    let page = |path: &str| median(|| _ = browser.send("GET", path, &[("cookie", cookie)], b"").expect(200));
    let newest =
        server.database.texts("SELECT id FROM cases WHERE state = 'awaiting_person' ORDER BY seq DESC LIMIT 1");
    (page("/inbox?limit=50"), page(&format!("/inbox/cases/{}", newest[0])))
}
