//! The server's process.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Client, Database, eventually};

pub const ADMIN_TOKEN: &str = "the-admin-token-of-the-tests";

pub fn workflows() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/server/workflows")
}

#[derive(Clone)]
pub struct Setup {
    workflows: PathBuf,
    args: Vec<String>,
    env: Vec<(String, String)>,
    config: Option<String>,
    database: Option<Arc<Database>>,
}

impl Setup {
    pub fn new() -> Self {
        let setup = Self { workflows: workflows(), args: Vec::new(), env: Vec::new(), config: None, database: None };
        setup.env("SPINE_ADMIN_TOKEN", ADMIN_TOKEN)
    }

    pub fn workflows(self, folder: impl AsRef<Path>) -> Self {
        Self { workflows: std::path::absolute(folder).unwrap(), ..self }
    }

    pub fn arg(mut self, arg: &str) -> Self {
        self.args.push(arg.to_owned());
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn config(self, yaml: &str) -> Self {
        Self { config: Some(yaml.to_owned()), ..self }
    }

    pub fn database(self, database: impl Into<Arc<Database>>) -> Self {
        Self { database: Some(database.into()), ..self }
    }

    /// It gets none of this process's variables, so no test can reach a real model with a real key.
    fn command(&self, database: &Database) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spine-server"));
        command
            .env_clear()
            .envs(["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        // libpq's files are looked for there.
        command.env("HOME", database.folder());
        if database.is_postgres() {
            command.env("SPINE_LEDGER_KEY", Database::POSTGRES_KEY);
        }
        command.env("SPINE_DATABASE_URL", &database.url).envs(self.env.iter().cloned()).current_dir(database.folder());
        command.args(["serve", "--listen", "127.0.0.1:0", "--workflows"]).arg(&self.workflows).args(&self.args);
        if let Some(yaml) = &self.config {
            let name = format!("config-{}.yaml", &spine_core::digest::sha256(yaml)[..8]);
            if !database.folder().join(&name).exists() {
                fs::write(database.folder().join(&name), yaml).unwrap();
            }
            command.args(["--config", &name]);
        }
        command
    }

    /// The error is the exit code, and what was printed.
    pub fn try_start(mut self) -> Result<Server, (Option<i32>, String)> {
        let database = self.database.get_or_insert_with(|| Arc::new(Database::fresh())).clone();
        let log = File::options().create(true).append(true).open(database.folder().join("log")).unwrap();
        let mut process =
            self.command(&database).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.trim().strip_prefix("listening on ").unwrap_or_default().to_owned();
        let mut server = Server { process, url, database, setup: self };
        if server.url.is_empty() { Err((server.wait().code(), server.log())) } else { Ok(server) }
    }

    /// The exit code of a server that must not start, and the last line that it printed.
    #[track_caller]
    pub fn refused(self) -> (i32, String) {
        let Err((code, log)) = self.try_start() else { panic!("the server started") };
        (code.unwrap(), log.lines().last().unwrap().to_owned())
    }

    #[track_caller]
    pub fn start(self) -> Server {
        self.try_start().unwrap_or_else(|(_, log)| panic!("the server did not start:\n{log}"))
    }
}

pub struct Server {
    process: Child,
    /// It changes with each restart.
    pub url: String,
    pub database: Arc<Database>,
    /// Starts another process on the same database.
    pub setup: Setup,
}

impl Server {
    #[track_caller]
    pub fn start() -> Self {
        Setup::new().start()
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// As Linux reports it.
    pub fn peak_memory(&self) -> String {
        let status = fs::read_to_string(format!("/proc/{}/status", self.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let kibibytes = line.and_then(|line| line.trim_end_matches("kB").trim().parse::<u64>().ok());
        kibibytes.map_or_else(|| "unknown".to_owned(), |size| format!("{} MB", size * 1024 / 1_000_000))
    }

    /// With SIGKILL.
    pub fn kill(&mut self) {
        _ = self.process.kill();
        self.wait();
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.process.wait().unwrap()
    }

    #[track_caller]
    pub fn restart(&mut self) {
        self.kill();
        *self = self.setup.clone().start();
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.process), signal).unwrap();
    }

    /// Freezes the process until it is sent `CONT`.
    ///
    /// SQLite's one write lock cannot be taken from a frozen process, so there the moment is one at which it is free.
    #[cfg(unix)]
    pub fn pause(&self) {
        let freeze = || {
            self.signal(rustix::process::Signal::STOP);
            let pid = rustix::process::Pid::from_child(&self.process);
            rustix::process::waitpid(Some(pid), rustix::process::WaitOptions::UNTRACED).unwrap();
        };
        if self.database.is_postgres() { freeze() } else { self.database.while_locked(freeze) }
    }

    /// What every process on this database has written to standard error.
    pub fn log(&self) -> String {
        fs::read_to_string(self.database.folder().join("log")).unwrap_or_default()
    }

    pub fn client(&self, token: &str) -> Client {
        Client::new(&self.url, token)
    }

    pub fn admin(&self) -> Client {
        self.client(ADMIN_TOKEN)
    }

    /// They act as every `decided_by` of the tests' workflows.
    #[track_caller]
    pub fn person(&self, name: &str, roles: &[&str]) -> Client {
        let acts_as = ["Duty manager", "Claims handler", "Delegate", "Hardship officer"];
        self.issue(&json!({"name": name, "kind": "person", "roles": roles, "acts_as": acts_as}))
    }

    #[track_caller]
    pub fn service(&self, name: &str, roles: &[&str]) -> Client {
        self.issue(&json!({"name": name, "kind": "service", "roles": roles}))
    }

    #[track_caller]
    pub fn issue(&self, token: &Value) -> Client {
        self.client(self.admin().post("/api/v1/tokens", token).expect(201)["token"].as_str().unwrap())
    }

    /// Gives the case's id.
    #[track_caller]
    pub fn submit(&self, workflow: &str, input: &Value, edges: &Value) -> String {
        let key = getrandom::u64().unwrap().to_string();
        let case = json!({"workflow": workflow, "input": input, "edges": edges, "idempotency_key": key});
        self.admin().submit(&case)
    }

    #[track_caller]
    pub fn case(&self, id: &str) -> Value {
        self.admin().get(&format!("/api/v1/cases/{id}")).expect(200)
    }

    #[track_caller]
    pub fn wait_for(&self, id: &str, state: &str) -> Value {
        eventually(|| {
            let case = self.case(id);
            assert!(case["state"] == state || case["state"] != "terminal", "it ended before it was {state}: {case}");
            if case["state"] == state { Ok(case) } else { Err(case.to_string()) }
        })
    }

    /// The state of each of a case's events.
    #[track_caller]
    pub fn states(&self, id: &str) -> Vec<String> {
        let events = self.admin().all(&format!("/api/v1/cases/{id}/events"));
        events.iter().map(|event| event["state"].as_str().unwrap().to_owned()).collect()
    }

    /// A case's record, which must replay.
    #[track_caller]
    pub fn record(&self, id: &str) -> Value {
        let answer = self.admin().get(&format!("/api/v1/cases/{id}/record"));
        let record = answer.expect(200);
        spine_runtime::replay(&answer.text).unwrap();
        record
    }

    #[track_caller]
    pub fn metric(&self, name: &str) -> i64 {
        let page = self.admin().get("/metrics").text;
        let value = page.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok());
        value.unwrap_or_else(|| panic!("there is no {name} in:\n{page}"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            eprintln!("the server's log ends:\n{}", log.lines().rev().take(20).collect::<Vec<_>>().join("\n"));
        }
    }
}
