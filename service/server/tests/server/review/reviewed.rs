//! Servers for the workflow in `tests/reviewed`, and its cases.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use super::{Project, text};
use crate::harness::{Server, Setup, eventually};

pub const COMPLAINT: &str = "The lid was <b>cracked</b>.";
/// An edit that labels each case by its complaint.
pub const LABELLED: (&str, &str) = ("nodes:", "lifecycle: {label: complaint}\nnodes:");

/// Each reviewer is a name and a shell script, which runs in `agents`.
pub fn workflow(edits: &[(&str, &str)], reviewers: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    fs::create_dir(folder.path().join("agents")).unwrap();
    let paths: Vec<_> = reviewers.iter().map(|(name, _)| format!("agents/{name}.yaml")).collect();
    for name in ["workflow.yaml", "outcome.dmn.yaml", "complaint.json", "reading.json", "agents/reader.yaml"] {
        let file = fs::read_to_string(format!("../../tests/reviewed/{name}")).unwrap();
        let file = file.replace("question:", &format!("reviewers: {}\n      question:", json!(paths)));
        write(name, &edits.iter().fold(file, |file, (old, new)| file.replace(old, new)));
    }
    for ((name, script), path) in reviewers.iter().zip(&paths) {
        write(
            path,
            &json!({"name": name, "instructions": {"inline": "Check."}, "command": ["sh", "-c", script]}).to_string(),
        );
    }
    folder
}

pub fn start(edits: &[(&str, &str)], reviewers: &[(&str, &str)]) -> (Server, TempDir) {
    let folder = workflow(edits, reviewers);
    (Setup::new().workflows(folder.path()).start(), folder)
}

pub fn submit(server: &Server) -> String {
    complain(server, COMPLAINT)
}

pub fn complain(server: &Server, complaint: &str) -> String {
    server.submit("reviewed", &json!({"complaint": complaint}), &json!({}))
}

pub fn unit_of(server: &Server, id: &str) -> String {
    let open = || Project::of_cases(server.admin()).all("work-units").into_iter().find(|unit| unit["case_id"] == id);
    text(&eventually(|| open().ok_or_else(|| server.case(id).to_string()))["sha256"])
}
