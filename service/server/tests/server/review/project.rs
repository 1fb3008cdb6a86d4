//! A project's routes, as its service calls them.

#![allow(dead_code, reason = "the tests and the benchmark each use a part")]

use serde_json::{Value, json};

use crate::harness::{Answer, Client, Server};

pub const CASES: &str = "00000000-0000-0000-0000-000000000000";

#[derive(Clone)]
pub struct Project {
    pub uuid: String,
    pub client: Client,
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

impl Project {
    /// With the agents `writer`, `a`, `b` and `c`.
    pub fn new(server: &Server, name: &str) -> Self {
        let uuid = text(&server.admin().post("/api/v1/projects", &json!({"name": name})).expect(201)["uuid"]);
        let client = server.issue(&json!({"name": name, "kind": "service", "roles": ["review"], "project": uuid}));
        let project = Self { uuid, client };
        ["writer", "a", "b", "c"].iter().for_each(|name| _ = project.agent(name));
        project
    }

    pub fn of_cases(client: Client) -> Self {
        Self { uuid: CASES.to_owned(), client }
    }

    /// The same project, through another process.
    pub fn on(&self, server: &Server) -> Self {
        Self { uuid: self.uuid.clone(), client: server.client(&self.client.token) }
    }

    pub fn path(&self, rest: &str) -> String {
        format!("/api/v1/projects/{}/workflows/{rest}", self.uuid)
    }

    #[track_caller]
    pub fn get(&self, rest: &str) -> Answer {
        self.client.get(&self.path(rest))
    }

    #[track_caller]
    pub fn all(&self, rest: &str) -> Vec<Value> {
        self.client.all(&self.path(rest))
    }

    #[track_caller]
    pub fn post(&self, rest: &str, body: &Value) -> Answer {
        self.client.post(&self.path(rest), body)
    }

    /// Registers it if need be, and gives its hash.
    #[track_caller]
    pub fn agent(&self, name: &str) -> String {
        text(&self.post("agents", &json!({"name": name})).json["agent_name_sha256"])
    }

    /// The agent's first competency, or null.
    #[track_caller]
    pub fn competency(&self, name: &str) -> Value {
        self.get(&format!("agents/{}", self.agent(name))).expect(200)["competencies"][0].clone()
    }

    pub fn terms(minimum: u32, maximum: u32, confidence: f64) -> Value {
        json!({
            "producer_name": "writer", "work": {"title": "Draft"},
            "minimum_reviews": minimum, "maximum_reviews": maximum, "minimum_confidence": confidence,
        })
    }

    #[track_caller]
    pub fn open(&self, minimum: u32, maximum: u32, confidence: f64) -> String {
        text(&self.post("work-units", &Self::terms(minimum, maximum, confidence)).expect(201)["sha256"])
    }

    #[track_caller]
    pub fn answer(&self, unit: &str, agent: &str, answer: &str) -> Answer {
        self.post(&format!("work-units/{unit}/answers"), &json!({"agent_name": agent, "answer": answer}))
    }

    /// A unit that `a` and `b` approve.
    #[track_caller]
    pub fn approved(&self) -> String {
        let unit = self.open(2, 2, 0.5);
        ["a", "b"].iter().for_each(|agent| _ = self.answer(&unit, agent, "yes").expect(200));
        unit
    }

    /// `what` is the path of a work unit or an agent.
    #[track_caller]
    pub fn audit(&self, what: &str) -> Value {
        self.post(&format!("{what}/validate_hash_chain"), &json!({})).expect(200)
    }
}
