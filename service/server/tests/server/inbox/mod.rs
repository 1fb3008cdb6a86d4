//! The inbox, through its forms and in Chromium.

mod browser;
pub mod chromium;
mod deciding;
mod signing_in;

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Answer, Client, Server, Setup};

/// Markup, the end of each place that text can stand in, and a character that turns text around.
const HOSTILE: &str = "\"'></textarea></title><img src=x onerror=alert(1)>&amp;\u{202E}";

fn file(folder: &str, name: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(format!("{folder}/case/{name}.json")).unwrap()).unwrap()
}

fn claims() -> Server {
    Setup::new().workflows("../../tests/claims").start()
}

/// It waits at `outcome`, where the model's 250.5 is recommended. A theft waits at `screening` first.
fn claim(server: &Server, cause: &str, prose: &str) -> String {
    let input = json!({"policy": {"travellers": 1, "plan": "basic", prose: prose}, "letter": prose});
    let receipt = json!({"total": 250.5, "lines": [{"kind": "meal"}, {"kind": "alcohol"}]});
    let edges = json!({"reading": {"cause": cause}, "receipt": receipt, "outcome": {"reasons": prose}});
    let id = server.submit("claims", &input, &edges);
    server.wait_for(&id, "awaiting_person");
    id
}

fn entry(server: &Server, id: &str, node: &str) -> Value {
    server.record(id)["nodes"].as_array().unwrap().iter().find(|entry| entry["id"] == node).unwrap().clone()
}

fn encoded(fields: &[(&str, &str)]) -> Vec<u8> {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish().into_bytes()
}

#[track_caller]
fn shows(answer: &Answer, status: u16, text: &str) {
    assert!(answer.status == status && answer.text.contains(text), "expected {status} and {text:?} in {answer:?}");
}

/// Someone who has signed in, without a browser.
pub struct Visitor {
    client: Client,
    cookie: String,
    form_token: String,
}

impl Visitor {
    pub fn new(server: &Server, name: &str, roles: &[&str]) -> Self {
        Self::with_token(server, &server.person(name, roles).token)
    }

    pub fn with_token(server: &Server, token: &str) -> Self {
        let client = server.client("");
        let answer = client.send("POST", "/inbox/sign-in", &[], &encoded(&[("token", token)]));
        answer.expect(303);
        let cookie = answer.header("set-cookie").split(';').next().unwrap().to_owned();
        let visitor = Self { client, cookie, form_token: String::new() };
        let home = visitor.get(answer.header("location")).text;
        Self { form_token: home.split_once(r#"name="form_token" value=""#).unwrap().1[..64].to_owned(), ..visitor }
    }

    pub fn get(&self, path: &str) -> Answer {
        self.client.send("GET", path, &[("cookie", &self.cookie)], b"")
    }

    pub fn post(&self, path: &str, headers: &[(&str, &str)], fields: &[(&str, &str)]) -> Answer {
        let body = encoded(&[fields, &[("form_token", &self.form_token)]].concat());
        self.client.send("POST", path, &[headers, &[("cookie", &self.cookie)]].concat(), &body)
    }

    fn decide(&self, id: &str, fields: &[(&str, &str)]) -> Answer {
        self.post(&format!("/inbox/cases/{id}"), &[], &[fields, &[("node", "outcome")]].concat())
    }
}
