//! Erasing cases: what goes, when it goes, and what the ledger then says.

mod asking;
mod browser;
mod later;
mod ledger;
mod page;
mod traces;

use serde_json::{Value, json};

use crate::harness::{Answer, Client, Server, until};

fn erase(client: &Client, id: &str, body: &Value) -> Answer {
    client.post(&format!("/api/v1/cases/{id}/erase"), body)
}

fn erase_at(client: &Client, id: &str, at: &str) -> Answer {
    client.put(&format!("/api/v1/cases/{id}/erase-at"), &json!({"at": at}))
}

fn is_erased(server: &Server, id: &str) -> bool {
    server.database.number(&format!("SELECT COUNT(erased_at) FROM cases WHERE id = '{id}'")) == 1
}

#[track_caller]
fn wait_until_erased(server: &Server, id: &str) {
    until(&format!("{id} is erased"), || is_erased(server, id));
}

/// Sets the earliest time that the server takes, however slow it is to answer, and gives that time.
#[track_caller]
fn erase_soon(client: &Client, id: &str) -> String {
    let set = |wait| {
        let at = jiff::Timestamp::now() + jiff::SignedDuration::from_millis(wait);
        let at = format!("{at:.3}");
        (erase_at(client, id, &at).status == 200).then_some(at)
    };
    [300, 3000, 30_000].into_iter().find_map(set).unwrap()
}

fn notes(server: &Server, id: &str) -> Vec<String> {
    let events = server.admin().all(&format!("/api/v1/cases/{id}/events"));
    events.iter().filter_map(|event| event["note"].as_str().map(str::to_owned)).collect()
}
