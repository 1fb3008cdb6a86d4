//! How long one caller's small cases take while another sends the costliest cases that the limits allow.
//!
//! `cargo bench -p spine-dmn-server --bench costly [-- KIND]`, with `SPINE_TEST_POSTGRES` for PostgreSQL.

#[path = "../tests/server/harness/mod.rs"]
mod harness;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fs, thread};

use harness::{Client, Mock, Server, Setup, WEBHOOK_SECRET};
use serde_json::json;
use tempfile::TempDir;

const LENGTH: Duration = Duration::from_secs(15);
/// The costly caller has this many connections that submit, and as many that read its verdicts and records.
const CONNECTIONS: usize = 16;
/// As many one-digit numbers as a body of 1 MiB holds.
const MOST_ITEMS: usize = 524_000;

/// A way to be costly. Its table reads `items`, a list of numbers, or with `for_each` one `item`.
struct Kind {
    name: &'static str,
    column: &'static str,
    output: &'static str,
    is_for_each: bool,
}

const KINDS: [Kind; 5] = [
    Kind {
        name: "steps",
        column: "sum(for a in items return count(items[item < a]))",
        output: "1",
        is_for_each: false,
    },
    Kind { name: "body", column: "count(items[item > mean(items)])", output: "1", is_for_each: false },
    Kind {
        name: "values",
        column: "count(for a in items return for b in items return {a: a, b: b})",
        output: "1",
        is_for_each: false,
    },
    Kind { name: "record", column: "item", output: "item", is_for_each: true },
    Kind { name: "outputs", column: "item", output: "items", is_for_each: true },
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let receiver = Mock::forgetful(|_| Some((204, String::new())));
    println!("| Costly in | Items | One alone | Accepted | Small cases | Median | 99th percentile | Peak memory |");
    println!("|---|---|---|---|---|---|---|---|");
    for kind in KINDS.iter().filter(|kind| wanted.is_empty() || wanted.iter().any(|name| name == kind.name)) {
        let policy = kind.policy();
        let setup = Setup::new().workflows(&policy).env("SPINE_WEBHOOK_URL", &receiver.url);
        let server = setup.env("SPINE_WEBHOOK_SECRET", WEBHOOK_SECRET).start();
        measure(kind.name, &server);
    }
}

impl Kind {
    fn policy(&self) -> TempDir {
        let list = json!({"type": "array", "items": {"type": "integer"}});
        let output = match self.output {
            "items" => json!({"name": "o", "schema": "items.json"}),
            _ => json!({"name": "o", "type": "number"}),
        };
        let table = json!({
            "id": "t", "version": "1", "inputs": [{"name": "c", "type": "number", "expression": self.column}],
            "outputs": [output], "rules": [{"then": {"o": {"expression": self.output}}}],
        });
        let mut node = json!({"id": "t", "decision": "t.dmn.yaml", "inputs": ["items"]});
        if self.is_for_each {
            node["for_each"] = json!({"item": "items"});
        }
        let workflow =
            json!({"name": "w", "version": "1", "input_data": {"items": {"schema": "items.json"}}, "nodes": [node]});
        let folder = TempDir::new().unwrap();
        for (name, file) in [("items.json", list), ("t.dmn.yaml", table), ("workflow.yaml", workflow)] {
            fs::write(folder.path().join(name), file.to_string()).unwrap();
        }
        folder
    }
}

fn measure(kind: &str, server: &Server) {
    let [costly, other] = ["costly", "other"].map(|name| server.service(name, &["submit"]));
    let (items, emitted, alone) = costliest(&costly);
    let is_over = AtomicBool::new(false);
    let is_on = || !is_over.load(Ordering::SeqCst);
    let mut times = thread::scope(|scope| {
        for connection in 0..CONNECTIONS {
            let (costly, is_on) = (&costly, &is_on);
            scope.spawn(move || {
                while is_on() {
                    costly.post("/api/v1/cases", &case(items));
                }
            });
            let path = format!("/api/v1/cases/{emitted}{}", if connection % 2 == 0 { "" } else { "/record" });
            scope.spawn(move || {
                while is_on() {
                    costly.drain(&path);
                }
            });
        }
        let (began, mut times) = (Instant::now(), Vec::new());
        while began.elapsed() < LENGTH {
            let (_, is_emitted, time) = run(&other, 1);
            assert!(is_emitted);
            times.push(time);
        }
        is_over.store(true, Ordering::SeqCst);
        times
    });
    times.sort();
    let (count, memory) = (times.len(), server.peak_memory());
    let (median, worst) = (times[count / 2], times[(count * 99).div_ceil(100) - 1]);
    let accepted = server.database.number("SELECT COUNT(*) FROM cases WHERE submitted_by = 'costly'");
    println!("| {kind} | {items} | {alone:.2?} | {accepted} | {count} | {median:.0?} | {worst:.0?} | {memory} |");
}

/// The most items that are emitted, to within a hundredth, with the id of that case and its time.
fn costliest(caller: &Client) -> (usize, String, Duration) {
    let (mut passes, mut fails, mut best) = (1, MOST_ITEMS, None);
    let mut items = MOST_ITEMS;
    while fails - passes > passes / 100 {
        match run(caller, items) {
            (id, true, time) => (passes, best) = (items, Some((items, id, time))),
            _ => fails = items,
        }
        items = (passes * fails).isqrt().max(passes + 1);
    }
    best.unwrap()
}

fn case(items: usize) -> String {
    let (key, rest) = (getrandom::u64().unwrap(), ",1".repeat(items - 1));
    format!(r#"{{"workflow":"w","idempotency_key":"{key}","input":{{"items":[1{rest}]}}}}"#)
}

/// From the request until the caller sees that the case has ended. Gives its id, and whether it was emitted.
fn run(caller: &Client, items: usize) -> (String, bool, Duration) {
    let began = Instant::now();
    let id = caller.post("/api/v1/cases", &case(items)).expect(201)["id"].as_str().unwrap().to_owned();
    loop {
        let events = caller.all(&format!("/api/v1/cases/{id}/events"));
        if let Some(end) = events.last().filter(|event| event["state"] == "terminal") {
            return (id, end["note"] == "emit", began.elapsed());
        }
        thread::sleep(Duration::from_millis(2));
    }
}
