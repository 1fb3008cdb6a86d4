//! A thousand cases, while everything that can fail does.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, RwLock};
use std::thread;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::{Value, json};
use spine_random::Rng;

use crate::harness::{
    ADMIN_TOKEN, Client, Cluster, Database, Mock, Received, Server, Setup, WEBHOOK_SECRET, eventually, refund, until,
};

const CASES: usize = 1000;
const KILLS: usize = 50;
const PER_KILL: usize = CASES / KILLS;
const CONFIG: &str = "
tiers: {standard: {lease: 1s, backoff: 5ms, attempts: 100}}
webhook: {timeout: 1s, backoff: 5ms}
";

/// What the model says of an order, its total, and the outcome that must follow.
fn plan(order: usize) -> (&'static str, u32, &'static str) {
    match order % 10 {
        0 => ("fraud", 40, "withhold"),
        1 => ("unclear", 40, "abstain"),
        2 => ("broken", 900, "emit"),
        _ => ("broken", order as u32 % 500, "emit"),
    }
}

/// Takes up to 40 ms, and fails one time in four: with an error, or by hanging up.
fn flaky(seed: u64, answer: fn(&Received) -> Option<(u16, String)>) -> Mock {
    let rng = Mutex::new(Rng(seed));
    Mock::new(move |request| {
        let (delay, luck) = rng.lock().map(|mut rng| (rng.below(40), rng.below(8))).unwrap();
        thread::sleep(Duration::from_millis(delay as u64));
        match luck {
            0 => None,
            1 => Some((503, String::new())),
            _ => answer(request),
        }
    })
}

fn model_answer(call: &Received) -> Option<(u16, String)> {
    let order = call.facts()["order"]["id"].as_str()?.parse().ok()?;
    if call.is_for_reader() {
        refund::completion(&json!({"cause": plan(order).0}).to_string())
    } else {
        call.good_answer()
    }
}

/// The servers' addresses, as a load balancer would have them.
struct Front {
    urls: RwLock<Vec<String>>,
    turn: AtomicUsize,
}

impl Front {
    /// Sends until some server gives an answer that is not a 503, as a careful client would.
    fn send(&self, token: &str, method: &str, path: &str, body: &str) -> (u16, Value) {
        eventually(|| {
            let urls = self.urls.read().unwrap().clone();
            let client = Client::new(&urls[self.turn.fetch_add(1, SeqCst) % urls.len()], token);
            let answer = client.try_send(method, path, &[], body.as_bytes()).map_err(|error| error.to_string())?;
            if answer.status == 503 { Err(answer.text) } else { Ok((answer.status, answer.json)) }
        })
    }

    fn point_at(&self, servers: &[Server]) {
        *self.urls.write().unwrap() = servers.iter().map(|server| server.url.clone()).collect();
    }

    fn submit(&self, order: usize) -> String {
        let (cause, total, _) = plan(order);
        let edges = if order.is_multiple_of(7) { refund::edges(cause) } else { json!({}) };
        let input = refund::input(&order.to_string(), total);
        let case = json!({"workflow": "refund", "input": input, "edges": edges, "idempotency_key": order.to_string()});
        let (status, accepted) = self.send(ADMIN_TOKEN, "POST", "/api/v1/cases", &case.to_string());
        assert!(matches!(status, 200 | 201), "{accepted}");
        accepted["id"].as_str().unwrap().to_owned()
    }

    fn decide_all(&self, token: &str) {
        let (_, waiting) = self.send(token, "GET", "/api/v1/cases?state=awaiting_person", "");
        for id in waiting["items"].as_array().unwrap().iter().map(|case| case["id"].as_str().unwrap()) {
            // A 409 is this same decision, whose first answer was lost.
            let (status, case) =
                self.send(token, "POST", &format!("/api/v1/cases/{id}/decision"), r#"{"accept": true}"#);
            assert!(matches!(status, 200 | 409), "{case}");
        }
    }
}

#[test]
fn no_case_is_lost_or_ended_twice() {
    let (model, receiver) = (flaky(1, model_answer), flaky(2, |_| Some((200, String::new()))));
    let cluster = Database::postgres_url().map(|_| Cluster::start());
    let database = cluster.as_ref().map_or_else(Database::sqlite, |cluster| Database::postgres(&cluster.url));
    let setup = Setup::new().database(database).config(CONFIG).env("MODEL_URL", &model.url);
    let setup = setup.env("SPINE_WEBHOOK_URL", &receiver.url).env("SPINE_WEBHOOK_SECRET", WEBHOOK_SECRET);
    let mut servers: Vec<_> = (0..if cluster.is_some() { 3 } else { 2 }).map(|_| setup.clone().start()).collect();
    let person = servers[0].person("Ada", &["decide", "read"]).token;
    let (front, mut rng, mut ids) = (Front { urls: RwLock::default(), turn: AtomicUsize::new(0) }, Rng(3), Vec::new());
    front.point_at(&servers);

    for round in 0..KILLS {
        let (front, sent) = (&front, &AtomicUsize::new(0));
        thread::scope(|scope| {
            let submit = move |order| (front.submit(order), sent.fetch_add(1, SeqCst)).0;
            let submitter =
                scope.spawn(move || (round * PER_KILL..(round + 1) * PER_KILL).map(submit).collect::<Vec<_>>());
            let decider = scope.spawn(|| front.decide_all(&person));
            let (moment, victim) = (1 + rng.below(PER_KILL), rng.below(servers.len()));
            while sent.load(SeqCst) < moment && !submitter.is_finished() {
                thread::sleep(Duration::from_millis(1));
            }
            servers[victim].restart();
            front.point_at(&servers);
            if let Some(cluster) = cluster.as_ref().filter(|_| round == KILLS / 2) {
                cluster.crash_and_restart();
            }
            ids.extend(submitter.join().unwrap());
            decider.join().unwrap();
        });
        if round == KILLS / 3 {
            pause_past_a_lease(&mut servers);
            front.point_at(&servers);
        }
    }
    let server = &servers[0];
    eventually(|| {
        front.decide_all(&person);
        let open = server.database.number("SELECT COUNT(*) FROM cases WHERE state <> 'terminal'");
        let undelivered = server.database.number("SELECT COUNT(*) FROM outbox WHERE delivered_at IS NULL");
        if open + undelivered == 0 { Ok(()) } else { Err(format!("{open} are open, and {undelivered} undelivered")) }
    });
    check(server, &ids, &receiver);
}

/// Freezes a process that surely holds a case, until another has ended that case.
fn pause_past_a_lease(servers: &mut [Server]) {
    let silent = Mock::new(|_| {
        loop {
            thread::park()
        }
    });
    servers.iter_mut().for_each(Server::kill);
    let frozen = servers[0].setup.clone().env("MODEL_URL", &silent.url).start();
    let id = frozen.ask_refund(&(CASES * 10).to_string());
    frozen.wait_for(&id, "awaiting_ports");
    frozen.pause();
    servers.iter_mut().for_each(Server::restart);
    assert_eq!(servers[0].ending(&id), "withhold: declined");
    frozen.signal(Signal::CONT);
    until("the frozen worker is fenced off", || frozen.metric("spine_fenced_total") > 0);
}

fn check(server: &Server, ids: &[String], receiver: &Mock) {
    let (admin, count) = (server.admin(), |sql| server.database.number(sql) as usize);
    let cases = admin.all("/api/v1/cases?limit=1000");
    let cases: BTreeMap<_, _> = cases.iter().map(|case| (case["id"].as_str().unwrap(), case)).collect();
    // With the one that the frozen worker held.
    assert_eq!((ids.len(), cases.len()), (CASES, CASES + 1));
    assert_eq!(count("SELECT COUNT(*) FROM events WHERE state = 'terminal'"), CASES + 1);
    assert_eq!(count("SELECT COUNT(DISTINCT case_seq) FROM events WHERE state = 'terminal'"), CASES + 1);
    assert_eq!(count("SELECT SUM(cases) FROM outcome_counts"), CASES + 1);
    let asked_again = "SELECT COUNT(*) FROM events stored JOIN events later ON later.case_seq = stored.case_seq
        AND later.seq > stored.seq WHERE (stored.note LIKE '`tone` was answered%' AND later.note LIKE 'asking%`tone`%')
        OR (stored.note LIKE '`reading` was answered%' AND later.note LIKE 'asking%`reading`%') OR stored.state = 'terminal'";
    assert_eq!(count(asked_again), 0);

    let mut posted = BTreeMap::<_, BTreeSet<_>>::new();
    for post in receiver.received() {
        assert_eq!(post.json()["id"], post.headers["idempotency-key"]);
        posted.entry(post.headers["idempotency-key"].clone()).or_default().insert(post.body);
    }
    for (order, id) in ids.iter().enumerate() {
        let ((_, total, outcome), record) = (plan(order), admin.get(&format!("/api/v1/cases/{id}/record")));
        assert_eq!(cases[id.as_str()]["outcome"], outcome, "{}", cases[id.as_str()]);
        spine_runtime::replay(&record.text).unwrap();
        assert_eq!(record.json["facts"]["order"]["id"], order.to_string());
        let bodies = posted.remove(id).unwrap_or_default();
        assert_eq!(bodies.len(), usize::from(outcome == "emit"), "bodies of {id}");
        for body in bodies {
            assert!(body.contains(&record.text));
            assert_eq!(record.json["nodes"][2]["outputs"]["amount"], total.min(500));
        }
    }
    assert!(posted.is_empty(), "unknown cases were posted: {:?}", posted.keys());
    assert_eq!(crate::ledger::verify(server, "").unwrap().records, CASES as u64 + 1);

    let taken_over = count("SELECT COUNT(*) FROM events WHERE note = 'the last lease ran out'");
    let retries = count("SELECT COUNT(*) FROM events WHERE state = 'retry_wait'");
    println!("{taken_over} leases ran out, {retries} retries, {} posts", receiver.count());
    assert!(taken_over >= 10 && retries >= 100, "too little went wrong to show anything");
}
