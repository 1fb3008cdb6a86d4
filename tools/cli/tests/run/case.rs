//! A folder with the claims workflow in it, and what came of running `spine` there.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const SPINE: &str = env!("CARGO_BIN_EXE_spine");
pub const RUN: &str = "run policy -i policy/case/facts.json --record record.json --format json";
pub const EDGES: &str = "--edge reading=policy/case/reading.json --edge receipt=policy/case/receipt.json";
pub const DRAFT: &str = "--edge outcome=policy/case/draft.json";
pub const ANSWER: &str = "--answer outcome=policy/case/override.json";
pub const KEY: &str = "sk-test-0123456789abcdef";

pub struct Case {
    folder: TempDir,
    pub variables: Vec<(String, String)>,
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => _ = fs::copy(entry.path(), to.join(entry.file_name())).unwrap(),
        }
    }
}

/// The deadline only keeps a failing test from hanging.
#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_so() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

impl Case {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/claims"), &folder.path().join("policy"));
        Self { folder, variables: vec![("PATH".to_owned(), std::env::var("PATH").unwrap())] }
    }

    pub fn with(mut self, variable: &str, value: &str) -> Self {
        self.variables.push((variable.to_owned(), value.to_owned()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        assert_has(&self.read(name), old);
        self.write(name, self.read(name).replacen(old, new, 1));
    }

    fn agent(&self, node: &str, backend: &str) {
        self.write(
            &format!("policy/agents/{node}.yaml"),
            format!("name: {node}\ninstructions: {{inline: Read.}}\n{backend}\n"),
        );
        let before = if node == "outcome" { "draft:".to_owned() } else { format!("id: {node}\n    edge:") };
        let agent = |file: &str| format!("{before} {{agent: agents/{file}.yaml");
        self.edit("policy/workflow.yaml", &agent("echo"), &agent(node));
    }

    /// Makes a shell script the node's agent. It runs in `policy/agents`.
    pub fn script(&self, node: &str, script: &str) {
        self.write(&format!("policy/agents/{node}.sh"), script);
        self.agent(node, &format!("command: [sh, {node}.sh]"));
    }

    /// Makes an OpenAI-compatible server the node's agent. Its key is `MODEL_KEY`.
    pub fn model(&self, node: &str, url: &str) {
        self.agent(
            node,
            &format!("model: {{provider: openai, name: small, endpoint: '{url}/v1', api_key: '${{MODEL_KEY}}'}}"),
        );
    }

    /// Only the case's own variables are set, so that no real key or collector is ever used.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.iter().flat_map(|words| words.split_whitespace()));
        command.current_dir(self.path("")).env_clear().envs(self.variables.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn spawn(&self, arguments: &[&str]) -> Child {
        self.command(SPINE, arguments).spawn().unwrap()
    }

    pub fn spine(&self, arguments: &[&str]) -> Ran {
        self.piped(arguments, "")
    }

    pub fn piped(&self, arguments: &[&str], stdin: &str) -> Ran {
        Ran::of(self.spawn(arguments), stdin)
    }

    pub fn record(&self) -> Value {
        serde_json::from_str(&self.read("record.json")).unwrap()
    }

    /// A node's entry in the record, or null.
    pub fn entry(&self, node: &str) -> Value {
        self.record()["nodes"].as_array().unwrap().iter().find(|entry| entry["id"] == node).cloned().unwrap_or_default()
    }

    /// The record says how and where the run ended, gives no verdict, and replays.
    #[track_caller]
    pub fn assert_ended(&self, code: &str, node: &str) {
        let replayed = self.spine(&["replay record.json --format json"]).succeeded().json();
        assert_eq!((&replayed["error"]["code"], &replayed["error"]["node"]), (&code.into(), &node.into()));
        assert_eq!(replayed["status"], if code == "no-determination" { code } else { "failed" });
        assert_eq!(replayed["verdicts"], serde_json::json!({}));
        assert_eq!(self.entry("payment"), Value::Null);
    }
}

impl Ran {
    pub fn of(mut child: Child, stdin: &str) -> Self {
        _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
        let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
        Self {
            code: status.code(),
            stdout: String::from_utf8(stdout).unwrap(),
            stderr: String::from_utf8(stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        self.exited(0, "")
    }

    #[track_caller]
    pub fn exited(self, code: i32, saying: &str) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        assert_has(&self.stderr, saying);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
