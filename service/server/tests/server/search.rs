//! Finding cases through the API, held to a plain reading of what was submitted and decided.

use std::collections::BTreeSet;

use jiff::ToSpan;
use jiff::civil::{Date, date};
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use spine_random::Rng;

use crate::harness::{Client, Database, Server, Setup, refund, until};
use crate::stored::released;

const NAMES: [&str; 5] = ["ana", "ben", "okafor", "wu", "lee"];
const WORKFLOWS: [(&str, &str); 2] = [("refund", "Duty manager"), ("exchange", "Delegate")];

struct Known {
    id: String,
    words: Vec<String>,
    workflow: &'static str,
    /// If it has waited.
    role: Option<&'static str>,
    decided_by: Option<&'static str>,
    is_overridden: bool,
    outcome: Option<String>,
    day: String,
}

impl Known {
    fn passes(&self, filter: &str, value: &str) -> bool {
        let waits = self.outcome.is_none();
        match filter {
            "q" => value.split(' ').all(|word| self.words.contains(&word.to_lowercase())),
            "state" => value == if waits { "awaiting_person" } else { "terminal" },
            "outcome" => self.outcome.as_deref() == Some(value),
            "workflow" => self.workflow == value,
            "role" => self.role == Some(value) && (waits || self.decided_by.is_some()),
            "person" => self.decided_by == Some(value),
            "overridden" => self.is_overridden.to_string() == value,
            "from" => self.day.as_str() >= value,
            "to" => self.day.as_str() <= value,
            _ => unreachable!(),
        }
    }
}

fn settle(server: &Server) {
    until("nothing is due", || server.database.number("SELECT COUNT(*) FROM cases WHERE due_at IS NOT NULL") == 0);
}

fn submit_and_decide(server: &Server, rng: &mut Rng) -> Vec<Known> {
    let people = ["Ada", "Bo"].map(|name| (name, server.person(name, &["decide"])));
    let mut cases = Vec::new();
    for number in 0..160 {
        let (workflow, role) = rng.pick(&WORKFLOWS);
        let words = [rng.pick(&NAMES), rng.pick(&NAMES), "key", &number.to_string(), &format!("o{}", rng.below(50))];
        let (total, cause) = rng.pick(&[(40, "broken"), (40, "fraud"), (900, "broken"), (900, "broken")]);
        let customer = format!("{} {}", words[0], words[1].to_uppercase());
        let id = server.admin().submit(&refund::of_customer(
            workflow,
            &format!("Key-{number}"),
            &customer,
            words[4],
            total,
            cause,
        ));
        let (words, role) = (words.map(str::to_owned).into(), (total > 500).then_some(role));
        cases.push(Known {
            id,
            words,
            workflow,
            role,
            decided_by: None,
            is_overridden: false,
            outcome: None,
            day: String::new(),
        });
    }
    settle(server);
    for case in &mut cases {
        let (name, person) = &people[rng.below(2)];
        let path = |action| format!("/api/v1/cases/{}/{action}", case.id);
        match case.role.map(|_| rng.below(5)) {
            Some(0) => _ = server.admin().post(&path("cancel"), &json!({})).expect(200),
            Some(choice @ (1 | 2)) => {
                case.is_overridden = choice == 1;
                case.decided_by = Some(name);
                let amount = if case.is_overridden { 1 } else { 500 };
                person.post(&path("decision"), &json!({"outputs": {"amount": amount}, "reason": "So"})).expect(200);
            }
            _ => {}
        }
    }
    cases
}

fn some_day(rng: &mut Rng) -> Date {
    let day = date(2025, 11, 1) + (rng.below(150) as i64).days();
    rng.pick(&[day, day, day.first_of_month(), day.last_of_month()])
}

fn some_filters(rng: &mut Rng, cases: &[Known]) -> Vec<(&'static str, String)> {
    let case = &cases[rng.below(cases.len())];
    let mut days =
        [some_day(rng).to_string(), if rng.one_in(2) { case.day.clone() } else { some_day(rng).to_string() }];
    days.sort();
    let mut filters = vec![
        (
            "q",
            format!(
                "{} {}",
                rng.pick(&case.words).to_uppercase(),
                rng.pick(&[&case.words[..], &["ana".to_owned()]].concat())
            ),
        ),
        ("state", rng.pick(&["awaiting_person", "terminal", "queued"]).to_owned()),
        ("outcome", rng.pick(&["emit", "supersede", "withhold", "cancelled"]).to_owned()),
        ("workflow", rng.pick(&WORKFLOWS).0.to_owned()),
        ("role", rng.pick(&WORKFLOWS).1.to_owned()),
        ("person", rng.pick(&["Ada", "Bo"]).to_owned()),
        ("overridden", rng.one_in(2).to_string()),
        ("from", days[0].clone()),
        ("to", days[1].clone()),
    ];
    filters.retain(|_| rng.one_in(4));
    filters
}

fn query(filters: &[(&str, String)]) -> String {
    format!("/api/v1/cases?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(filters).finish())
}

fn ids(cases: Vec<Value>) -> Vec<String> {
    cases.iter().map(|case| case["id"].as_str().unwrap().to_owned()).collect()
}

fn check_searches(server: &Server, rng: &mut Rng, cases: &mut [Known]) {
    for case in &mut *cases {
        let shown = server.case(&case.id);
        case.outcome = shown["outcome"].as_str().map(str::to_owned);
        case.day = shown["updated_at"].as_str().unwrap()[..10].to_owned();
    }
    let ada = server.issue(&json!({"name": "Ada", "kind": "person", "roles": ["decide"], "acts_as": ["Delegate"]}));
    let mut sizes = BTreeSet::new();
    for _ in 0..120 {
        let mut filters = some_filters(rng, cases);
        let is_reader = rng.one_in(2);
        let is_seen = |case: &&Known| {
            is_reader || case.decided_by == Some("Ada") || (case.outcome.is_none() && case.role == Some("Delegate"))
        };
        let passing =
            cases.iter().filter(is_seen).filter(|case| filters.iter().all(|(name, value)| case.passes(name, value)));
        let mut expected: Vec<_> = passing.map(|case| case.id.clone()).collect();
        if rng.one_in(2) {
            expected.reverse();
            filters.push(("order", "newest".to_owned()));
        }
        let client = if is_reader { &server.admin() } else { &ada };
        assert_eq!(pages(client, &query(&filters), expected.len()), expected, "{filters:?}");
        sizes.insert(expected.len());
    }
    assert!(sizes.len() > 15, "{sizes:?}");
}

/// Each must have the whole count.
fn pages(client: &Client, path: &str, count: usize) -> Vec<String> {
    let (mut found, mut after) = (Vec::new(), String::new());
    loop {
        let page = client.get(&format!("{path}&limit=17{after}")).expect(200);
        assert_eq!(page["count"], count, "{path}");
        found.extend(ids(page["items"].as_array().unwrap().clone()));
        let Some(next) = page["next"].as_i64() else { return found };
        after = format!("&after={next}");
    }
}

#[test]
fn searches_find_what_a_scan_does_and_so_does_an_index_that_an_upgrade_builds() {
    let (folder, mut rng) = (refund::two_labelled(), Rng(17));
    let mut server = Setup::new().workflows(&folder).start();
    // A case that is numbered anew, and then dropped, puts the rest on both sides of the end of a stripe of the bitmaps.
    server.refund("first", 40, "broken");
    settle(&server);
    server.database.execute("UPDATE cases SET seq = 16299; DELETE FROM case_terms; DELETE FROM case_labels");
    if server.database.is_postgres() {
        server.database.execute("ALTER TABLE cases ALTER COLUMN seq RESTART WITH 16300");
    }
    let mut cases = submit_and_decide(&server, &mut rng);
    server.database.execute("DELETE FROM cases WHERE seq = 16299");
    check_searches(&server, &mut rng, &mut cases);

    server.kill();
    let moves = cases.iter().map(|case| {
        let time = TimeZone::UTC.to_timestamp(some_day(&mut rng).at(rng.pick(&[0, 23]), 0, 0, 0)).unwrap();
        format!("UPDATE cases SET updated_at = {} WHERE id = '{}';", time.as_millisecond(), case.id)
    });
    server.database.execute(&moves.collect::<String>());
    server.database.execute(crate::harness::UNINDEX);
    server.restart();
    check_searches(&server, &mut rng, &mut cases);
}

#[test]
fn a_word_is_found_in_any_letter_case_and_a_search_is_only_ever_text() {
    let folder = refund::labelled(&[]);
    let server = Setup::new().workflows(&folder).start();
    let customers =
        ["Zoë O'Brien-Straße", "ΟΔΥΣΣΕΑΣ İpek Łukasz", "a%b_c\\ 50%", "राम\0\n\u{202E}", &"long".repeat(2000)];
    let submit = |(nth, customer): (usize, &str)| {
        server.admin().submit(&refund::of_customer(
            "refund",
            &format!("k/{nth}"),
            customer,
            &format!("R.{nth}0"),
            40,
            "broken",
        ))
    };
    let cases: Vec<String> = customers.into_iter().enumerate().map(submit).collect();
    let searches: [(&str, &[usize]); 16] = [
        ("ZOË", &[0]),
        ("zoe\u{308} strasse", &[0]),
        ("o’brien zoe", &[0]),
        ("οδυσσέας ipek lukasz", &[1]),
        ("50%", &[2]),
        ("राम", &[3]),
        ("रम", &[]),
        ("K/4", &[4]),
        ("r.30", &[3]),
        (&cases[1].to_uppercase(), &[1]),
        ("  ", &[0, 1, 2, 3, 4]),
        ("%", &[]),
        ("_", &[]),
        ("z%", &[]),
        ("zoe ipek", &[]),
        ("' OR 1=1; --", &[]),
    ];
    for (text, expected) in searches {
        let expected: Vec<_> = expected.iter().map(|place| cases[*place].clone()).collect();
        assert_eq!(ids(server.admin().all(&query(&[("q", text.to_owned())]))), expected, "{text}");
    }
    assert_eq!(server.case(&cases[0])["label"], "Zoë O'Brien-Straße · R.00");
}

#[test]
fn a_filter_that_cannot_be_read_is_refused() {
    let server = Server::start();
    for (query, field, why) in [
        ("persn=Ada", "persn", "did you mean `person`"),
        ("overridden=yes", "overridden", "give `true` or `false`"),
        ("role=", "role", "give a name"),
        ("order=random", "order", "give `newest` or `oldest`"),
        ("from=2026-02-30", "from", "write a day as"),
        ("to=2026-03-01T12:00:00Z", "to", "write a day as"),
        ("from=2026-03-02&to=2026-03-01", "to", "before the first"),
        (&format!("q={}", "a".repeat(501)), "q", "at most 500 characters"),
    ] {
        let detail = server.admin().get(&format!("/api/v1/cases?{query}")).problem(422, field);
        assert!(detail.contains(why), "{detail}");
    }
}

#[test]
fn the_cases_of_a_released_database_are_found_by_their_keys_and_filters() {
    let database = released(Database::fresh());
    let cases = database.texts("SELECT id FROM cases ORDER BY seq");
    let keys = database.texts("SELECT idempotency_key FROM cases ORDER BY seq");
    database.new_key("key");
    let server = Setup::new().database(database).arg("--ledger-key=key").start();
    let found = |name: &str, value: &str| ids(server.admin().all(&query(&[(name, value.to_owned())])));
    for (id, key) in cases.iter().zip(&keys) {
        assert!(found("q", key).contains(id), "{key}");
    }
    assert_eq!(found("q", server.case(&cases[1])["label"].as_str().unwrap()), cases[1..2]);
    assert_eq!(found("role", "Duty manager"), cases[1..2]);
    assert_eq!(found("outcome", "emit"), [&*cases[0], &cases[2]]);
    assert_eq!(found("state", "awaiting_review"), cases[3..]);
}
