//! Cases of the workflow `refund`. A total over 500 stops for a person.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Received, Server};

pub fn input(order: &str, total: u32) -> Value {
    json!({"order": {"id": order, "total": total}, "letter": "It arrived in pieces.", "history": ""})
}

pub fn edges(cause: &str) -> Value {
    json!({"reading": {"cause": cause}, "tone": {"angry": false}})
}

/// A copy of the workflow's folder, with some text replaced in some files.
pub fn edited(edits: &[(&str, &str, &str)]) -> TempDir {
    let copy = TempDir::new().unwrap();
    for file in fs::read_dir(super::workflows().join("refund")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    for (file, old, new) in edits {
        let text = fs::read_to_string(copy.path().join(Path::new(file))).unwrap();
        assert!(text.contains(old), "{file} has no {old}");
        fs::write(copy.path().join(file), text.replace(old, new)).unwrap();
    }
    copy
}

/// The workflow with a label, which is the customer's name and the order's id, and more edits.
pub fn labelled(edits: &[(&str, &str, &str)]) -> TempDir {
    let label = [
        ("order.json", r#"{"id": "#, r#"{"customer": {"type": "string"}, "id": "#),
        ("workflow.yaml", "  key:", "  label: [order.customer, order.id]\n  key:"),
    ];
    edited(&[&label, edits].concat())
}

/// That workflow, and another like it: `exchange`, which asks a `Delegate`.
pub fn two_labelled() -> TempDir {
    let folder = labelled(&[]);
    let refund = fs::read_to_string(folder.path().join("workflow.yaml")).unwrap();
    let exchange = refund.replace("name: refund", "name: exchange").replace("Duty manager", "Delegate");
    fs::write(folder.path().join("exchange.workflow.yaml"), exchange).unwrap();
    folder
}

/// A request for a case of one of those.
pub fn of_customer(workflow: &str, key: &str, customer: &str, order: &str, total: u32, cause: &str) -> Value {
    let mut input = input(order, total);
    input["order"]["customer"] = json!(customer);
    json!({"workflow": workflow, "idempotency_key": key, "input": input, "edges": edges(cause)})
}

/// A chat completion with this text.
pub fn completion(text: &str) -> Option<(u16, String)> {
    let choice = json!({"finish_reason": "stop", "message": {"role": "assistant", "content": text}});
    Some((200, json!({"model": "mock", "choices": [choice]}).to_string()))
}

impl Received {
    pub fn is_for_reader(&self) -> bool {
        self.json()["model"] == "reader"
    }

    /// The facts that a model was sent.
    pub fn facts(&self) -> Value {
        serde_json::from_str(self.json()["messages"][1]["content"].as_str().unwrap()).unwrap()
    }

    /// What a model that works would say.
    pub fn good_answer(&self) -> Option<(u16, String)> {
        completion(if self.is_for_reader() { r#"{"cause": "broken"}"# } else { r#"{"angry": false}"# })
    }
}

impl Server {
    /// Submits a refund with its answers supplied.
    #[track_caller]
    pub fn refund(&self, order: &str, total: u32, cause: &str) -> String {
        self.submit("refund", &input(order, total), &edges(cause))
    }

    /// Submits a refund that needs both agents.
    #[track_caller]
    pub fn ask_refund(&self, order: &str) -> String {
        self.submit("refund", &input(order, 40), &json!({}))
    }

    /// Waits for the end, and gives the outcome and the reason.
    #[track_caller]
    pub fn ending(&self, id: &str) -> String {
        let case = self.wait_for(id, "terminal");
        [&case["outcome"], &case["reason"]].map(Value::as_str).into_iter().flatten().collect::<Vec<_>>().join(": ")
    }
}
