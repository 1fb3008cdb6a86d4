//! How long a search or a filtered list takes among 500,000 cases.
//!
//! `cargo bench -p spine-dmn-server --bench search [-- CASES]`, with `SPINE_TEST_POSTGRES` for PostgreSQL.
//! The cases are submitted and decided through the API. Then they are spread over two years and indexed again, as an
//! upgrade would, and the same searches are timed a second time.

#[path = "../tests/server/harness/mod.rs"]
mod harness;

use std::thread;
use std::time::{Duration, Instant};

use harness::{Client, Server, Setup, UNINDEX, median, refund, until};
use serde_json::json;

const CLIENTS: usize = 16;
/// Cases that are submitted before the workers are let catch up.
const ROUND: usize = 10_000;
const DAY_MS: i64 = 86_400_000;

fn main() {
    let cases = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(500_000);
    let policy = refund::two_labelled();
    let mut server = Setup::new().workflows(policy.path()).config("limits: {requests_per_second: 1000000}").start();
    submit(&server, cases);
    decide(&server);
    let searches = searches(cases);
    let as_grown = time(&server, &searches);

    server.kill();
    let step = 730 * DAY_MS / cases as i64;
    server.database.execute(&format!("UPDATE cases SET updated_at = updated_at - ({cases} - seq) * {step}; {UNINDEX}"));
    let began = Instant::now();
    server.restart();
    println!("Indexing {cases} stored cases took {:.1?}.\n", began.elapsed());
    let as_upgraded = time(&server, &searches);

    println!("| Search | Found | API | Inbox | Over two years: found | API | Inbox |\n|---|--:|--:|--:|--:|--:|--:|");
    for (((name, ..), grown), upgraded) in searches.iter().zip(as_grown).zip(as_upgraded) {
        println!("| {name} | {grown} | {upgraded} |");
    }
}

/// Half are of each workflow, and each workflow has its own word in its references. One in 20 waits for a person.
fn submit(server: &Server, cases: usize) {
    let case = |number: usize| {
        let (workflow, prefix) = if number.is_multiple_of(2) { ("refund", "RF") } else { ("exchange", "EX") };
        let customer = format!("Given{} Family{}", number % 101, number * 7919 % 20_011);
        let (total, cause) = match number / 2 % 20 {
            0 => (900, "broken"),
            1 | 2 => (40, "fraud"),
            _ => (40, "broken"),
        };
        refund::of_customer(workflow, &format!("web-{number}"), &customer, &format!("{prefix}-{number}"), total, cause)
    };
    let clients: Vec<_> =
        (0..CLIENTS).map(|nth| server.service(&format!("client {nth}"), &["submit", "supply_edges"])).collect();
    for start in (0..cases).step_by(ROUND) {
        thread::scope(|scope| {
            for (nth, client) in clients.iter().enumerate() {
                let numbers = (start + nth..cases.min(start + ROUND)).step_by(CLIENTS);
                scope.spawn(|| numbers.for_each(|number| _ = client.submit(&case(number))));
            }
        });
        until("nothing is due", || server.database.number("SELECT COUNT(*) FROM cases WHERE due_at IS NOT NULL") == 0);
    }
}

/// Four people decide four in five of the waiting cases, and override a seventh of those.
fn decide(server: &Server) {
    let waiting = &server.database.texts("SELECT id FROM cases WHERE state = 'awaiting_person' ORDER BY seq");
    thread::scope(|scope| {
        for first in 0..4 {
            let person = server.person(&format!("Officer{first}"), &["decide"]);
            scope.spawn(move || {
                for (nth, id) in waiting.iter().skip(first).step_by(5).enumerate() {
                    let decision = json!({"outputs": {"amount": if nth % 7 == 0 { 1 } else { 500 }}, "reason": "So"});
                    person.post(&format!("/api/v1/cases/{id}/decision"), &decision).expect(200);
                }
            });
        }
    });
}

/// A name, the role of the token that asks, and the query.
fn searches(cases: usize) -> Vec<(&'static str, &'static str, String)> {
    let day =
        |ago: i64| (jiff::Timestamp::now() - Duration::from_millis((ago * DAY_MS) as u64)).strftime("%F").to_string();
    let days = format!("from={}&to={}", day(700), day(0));
    vec![
        ("Every case", "read", "q=".to_owned()),
        ("The waiting cases", "read", "state=awaiting_person".to_owned()),
        ("An officer's waiting cases", "decide", "state=awaiting_person".to_owned()),
        ("One reference", "read", format!("q=rf-{}", cases / 4 * 2)),
        ("A family name", "read", "q=family77".to_owned()),
        ("A word that every case has", "read", "q=web".to_owned()),
        ("Two common words that never meet", "read", "q=rf+ex".to_owned()),
        ("A workflow and an outcome", "read", "workflow=refund&outcome=withhold".to_owned()),
        ("One person's overrides", "read", "person=Officer1&overridden=true".to_owned()),
        ("700 days", "read", days.clone()),
        ("An officer's search", "decide", "q=given7".to_owned()),
        ("A page from the middle", "read", format!("state=terminal&after={}", cases / 2)),
        (
            "Six wide filters",
            "read",
            format!("q=web&state=terminal&outcome=emit&workflow=refund&overridden=false&{days}"),
        ),
    ]
}

/// For each search: the count, and the time to a page of 100 from the API and from the inbox.
fn time(server: &Server, searches: &[(&str, &str, String)]) -> Vec<String> {
    let one = |(_, role, query): &(&str, &str, String)| {
        let person: Client = server.person("Officer0", &[role]);
        let cookie = person.sign_in();
        let (api, page) = (format!("/api/v1/cases?{query}"), format!("/inbox/cases?{query}"));
        let count = person.get(&api).expect(200)["count"].clone();
        let of_api = median(|| _ = person.get(&api).expect(200));
        let of_page = median(|| _ = person.send("GET", &page, &[("cookie", &cookie)], b"").expect(200));
        format!("{count} | {of_api:.1?} | {of_page:.1?}")
    };
    searches.iter().map(one).collect()
}
