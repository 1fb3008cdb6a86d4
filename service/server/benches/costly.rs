//! How long one caller's small cases take while another sends the costliest cases that the limits allow.
//!
//! `cargo bench -p spine-dmn-server --bench costly [-- KIND]`, with `SPINE_TEST_POSTGRES` for PostgreSQL.

#[path = "../tests/server/harness/mod.rs"]
mod harness;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fs, thread};

use harness::{Client, Mock, Server, Setup, WEBHOOK_SECRET};
use serde_json::{Value, json};
use tempfile::TempDir;

const LENGTH: Duration = Duration::from_secs(15);
/// The costly caller has this many connections that submit, and as many that read its verdicts and records.
const CONNECTIONS: usize = 16;
/// What a body of 1 MiB has room for, beside its other fields.
const BYTES_OF_ITEMS: usize = 1_048_000;

/// A way to be costly. Its table reads the list `items`, or with `for_each` one `item`.
struct Kind {
    name: &'static str,
    item: &'static str,
    column: &'static str,
    output: &'static str,
    is_for_each: bool,
}

const PLAIN: Kind = Kind { name: "", item: "1", column: "item", output: "1", is_for_each: false };
const KINDS: [Kind; 6] = [
    Kind { name: "steps", column: "sum(for a in items return count(items[item < a]))", ..PLAIN },
    Kind { name: "body", column: "count(items[item > mean(items)])", ..PLAIN },
    Kind { name: "absent", item: "{}", column: "count(items[p1 = null])", ..PLAIN },
    Kind { name: "values", column: "count(for a in items return for b in items return {a: a, b: b})", ..PLAIN },
    Kind { name: "record", output: "item", is_for_each: true, ..PLAIN },
    Kind { name: "outputs", output: "items", is_for_each: true, ..PLAIN },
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
        measure(kind, &server);
    }
}

impl Kind {
    fn policy(&self) -> TempDir {
        let number = json!({"type": "integer"});
        let properties: Value = (1..=6).map(|place| (format!("p{place}"), number.clone())).collect();
        let item = if self.item == "{}" { json!({"type": "object", "properties": properties}) } else { number };
        let list = json!({"type": "array", "items": item});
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

    fn case(&self, items: usize) -> String {
        let (key, items) = (getrandom::u64().unwrap(), vec![self.item; items].join(","));
        format!(r#"{{"workflow":"w","idempotency_key":"{key}","input":{{"items":[{items}]}}}}"#)
    }
}

fn measure(kind: &Kind, server: &Server) {
    let [costly, other] = ["costly", "other"].map(|name| server.service(name, &["submit"]));
    let (items, emitted, alone) = costliest(kind, &costly);
    let is_over = AtomicBool::new(false);
    let is_on = || !is_over.load(Ordering::SeqCst);
    let mut times = thread::scope(|scope| {
        for connection in 0..CONNECTIONS {
            let (costly, is_on) = (&costly, &is_on);
            scope.spawn(move || {
                while is_on() {
                    costly.post("/api/v1/cases", &kind.case(items));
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
            let (_, is_emitted, time) = run(&other, &kind.case(1));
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
    let name = kind.name;
    println!("| {name} | {items} | {alone:.2?} | {accepted} | {count} | {median:.0?} | {worst:.0?} | {memory} |");
}

/// The most items that are emitted, to within a hundredth, with the id of that case and its time.
fn costliest(kind: &Kind, caller: &Client) -> (usize, String, Duration) {
    let mut items = BYTES_OF_ITEMS / (kind.item.len() + 1);
    let (mut passes, mut fails, mut best) = (1, items, None);
    while fails - passes > passes / 100 {
        match run(caller, &kind.case(items)) {
            (id, true, time) => (passes, best) = (items, Some((items, id, time))),
            _ => fails = items,
        }
        items = (passes * fails).isqrt().max(passes + 1);
    }
    best.unwrap()
}

/// From the request until the caller sees that the case has ended. Gives its id, and whether it was emitted.
fn run(caller: &Client, case: &str) -> (String, bool, Duration) {
    let began = Instant::now();
    let answer = caller.post("/api/v1/cases", case);
    // Facts that leave out too much are refused at once.
    if answer.status == 422 {
        return (String::new(), false, began.elapsed());
    }
    let id = answer.expect(201)["id"].as_str().unwrap().to_owned();
    loop {
        let events = caller.all(&format!("/api/v1/cases/{id}/events"));
        if let Some(end) = events.last().filter(|event| event["state"] == "terminal") {
            return (id, end["note"] == "emit", began.elapsed());
        }
        thread::sleep(Duration::from_millis(2));
    }
}
