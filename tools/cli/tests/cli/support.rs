//! A scratch folder, and `spine` run in it.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

pub const TABLE: &str = r#"id: shipping
version: 1.10
hit_policy: UNIQUE
input_data: {order: {schema: order.json}}
inputs:
  - {name: weight, expression: order.kg, type: number}
  - {name: zone, expression: order.zone, type: string}
  - {name: coupon, expression: order.coupon, type: string}
outputs:
  - {name: fee, type: number}
rules:
  - {when: {weight: "< 30", zone: home}, then: {fee: 4.50}, annotation: Gebühr}
  - {when: {weight: "< 30", zone: abroad}, then: {fee: 19}}
  - {when: {weight: ">= 30"}, then: {fee: {expression: weight * 0.80}}}
"#;

pub const SCHEMA: &str = r#"{
  "type": "object",
  "properties": {
    "kg": {"type": "number", "minimum": 0},
    "zone": {"enum": ["home", "abroad"]},
    "coupon": {"type": "string"}
  },
  "required": ["kg", "zone"]
}
"#;

pub const FACTS: &str = r#"{"order": {"kg": 1.5, "zone": "home"}}"#;
pub const VERDICT: &str = "{\"table_id\":\"shipping\",\"table_version\":\"1.10\",\"outputs\":{\"fee\":4.5},\
    \"matched_rule_index\":1,\"matched_rule_annotation\":\"Gebühr\",\"is_default\":false}\n";

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Holds `t.dmn.yaml`, `order.json` and `facts.json`.
    pub fn new() -> Self {
        Self::empty().table(TABLE).with("order.json", SCHEMA).with("facts.json", FACTS)
    }

    pub fn table(self, yaml: impl AsRef<[u8]>) -> Self {
        self.with("t.dmn.yaml", yaml)
    }

    pub fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spine"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, stdin: &str) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        // A command that refuses its table may have gone before it reads this.
        _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { exit: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Runs each `$ spine` line of a manual's session. What follows it must be printed, where `…` is anything.
    #[track_caller]
    pub fn follow(&self, session: &str) {
        assert!(session.contains("$ spine "));
        for command in session.split("$ spine ").skip(1) {
            let (arguments, shown) = command.split_once('\n').unwrap();
            let run = self.run(arguments.trim());
            let said = run.stderr + &run.stdout;
            assert_eq!(run.exit, 0, "{said}");
            for line in shown.lines().filter(|line| *line != "…") {
                assert!(said.contains(line), "{line} is not in {said}");
            }
        }
    }

    pub fn eval(&self, input: &str) -> Run {
        self.run(&format!("eval t.dmn.yaml --input {input}"))
    }

    /// Each finding as `code line:column`.
    pub fn findings(&self) -> Vec<String> {
        let place =
            |found: &Value| format!("{} {}:{}", found["code"].as_str().unwrap(), found["line"], found["column"]);
        self.run("check t.dmn.yaml --format json").lines().iter().map(place).collect()
    }
}

impl Run {
    pub fn lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The fee of each row, or the code of its error.
    pub fn fees(&self) -> Vec<String> {
        let fee = |row: &Value| {
            row["error"]["code"].as_str().map_or_else(|| row["outputs"]["fee"].to_string(), str::to_owned)
        };
        self.lines().iter().map(fee).collect()
    }

    #[track_caller]
    pub fn assert_fails(&self, exit: i32, message: &str) {
        assert!(
            self.exit == exit && self.stdout.is_empty() && self.stderr.contains(message),
            "expected {message:?}: {self:#?}"
        );
    }
}
