//! A program as the agent.

use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use spine_agents::ErrorKind::{Configuration, Unreachable, Unusable};
use spine_agents::{Agent, AgentError, Reply};
use tempfile::TempDir;

use crate::support::*;

const SHORT: Duration = Duration::from_secs(1);

fn program(command: Value, script: &str) -> (Agent, TempDir) {
    let yaml = json!({"name": "reader", "instructions": {"inline": "Read it."}, "command": command}).to_string();
    let folder = folder(&[("agent.yaml", &yaml), ("agent.sh", script)]);
    (Agent::load(folder.path().join("agent.yaml")).unwrap(), folder)
}

fn run(script: &str) -> Result<Reply, AgentError> {
    let (agent, _folder) = program(json!(["sh", "agent.sh"]), script);
    agent.ask(FACTS, SCHEMA)
}

#[test]
fn the_prompt_is_one_object_on_standard_input() {
    let reply = run("echo thinking >&2; cat").unwrap();
    assert_eq!(reply.text, format!(r#"{{"facts":{FACTS},"instructions":"Read it.","schema":{SCHEMA}}}"#));
    assert_eq!(reply.model, "command/sh");
}

#[test]
fn a_path_is_from_the_agents_folder_and_must_be_executable() {
    let (agent, folder) = program(json!(["./agent.sh"]), &format!("#!/bin/sh\nls agent.yaml >&2 && echo '{ANSWER}'"));
    assert_fails(agent.ready(), Configuration, "`./agent.sh` is not a program that can be run");
    std::fs::set_permissions(folder.path().join("agent.sh"), PermissionsExt::from_mode(0o755)).unwrap();
    agent.ready().unwrap();
    assert_eq!(agent.ask(FACTS, SCHEMA).unwrap().text, ANSWER);
    assert_fails(program(json!(["spine-absent"]), "").0.ready(), Configuration, "`spine-absent` is not a program");
}

#[test]
fn arguments_reach_the_program_as_text() {
    with_variables(&[("MODE", "two words; $(echo no)")], || {
        let (agent, _folder) = program(json!(["printf", "%s|", "${MODE}", "*", "$MODE"]), "");
        assert_eq!(agent.ask(FACTS, SCHEMA).unwrap().text, "two words; $(echo no)|*|$MODE|");
        assert_fails(program(json!(["echo", "${ABSENT}"]), "").0.ready(), Configuration, "variable ABSENT");
    });
}

#[test]
fn large_facts_never_block_on_a_pipe() {
    let facts = json!({"text": "x".repeat(1 << 20)}).to_string();
    for (script, least) in [("echo 1", 1), ("cat", facts.len())] {
        let (agent, _folder) = program(json!(["sh", "agent.sh"]), script);
        assert!(agent.ask(&facts, SCHEMA).unwrap().text.len() >= least);
    }
}

#[test]
fn a_failure_is_unreachable_and_shows_the_end_of_standard_error() {
    let result = run("echo '{}'; seq 100000 >&2; printf '\\033[2JNo luck' >&2; exit 3");
    let error = assert_fails(result, Unreachable, "`sh` failed (exit status: 3): ...");
    assert!(error.to_string().ends_with(r"100000\n\u{1b}[2JNo luck"), "{error}");
}

#[test]
fn an_empty_garbled_or_oversized_answer_is_unusable() {
    assert_fails(run("echo"), Unusable, "the answer is empty");
    assert_fails(run("printf 'caf\\351'"), Unusable, "not UTF-8");
    assert_fails(run("yes"), Unusable, "larger than 4 MiB");
}

#[test]
fn a_slow_program_is_cut_off() {
    for (script, kind, words) in [
        ("exec sleep 60", Unreachable, "`sh` gave no answer within 1s"),
        ("exec sleep 60 >&- 2>&-", Unreachable, "`sh` gave no answer within 1s"),
        ("while echo 1; do sleep 0.1; done", Unusable, "had not ended after 1s"),
    ] {
        let (agent, _folder) = program(json!(["sh", "agent.sh"]), script);
        let start = Instant::now();
        assert_fails(agent.with_timeout(SHORT).ask(FACTS, SCHEMA), kind, words);
        assert!(start.elapsed() < Duration::from_secs(30));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn what_a_cut_off_program_started_is_killed_with_it() {
    let (agent, folder) = program(json!(["sh", "agent.sh"]), "sleep 60 & echo $$ $! > ids; wait");
    assert_fails(agent.with_timeout(SHORT).ask(FACTS, SCHEMA), Unreachable, "gave no answer");
    for id in std::fs::read_to_string(folder.path().join("ids")).unwrap().split_whitespace() {
        let is_alive = || std::fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z"));
        let start = Instant::now();
        while is_alive() {
            assert!(start.elapsed() < Duration::from_secs(10), "{id} is still running");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

#[test]
fn a_daemon_that_holds_the_pipe_does_not_hold_up_the_answer() {
    let (agent, _folder) = program(json!(["sh", "agent.sh"]), "while echo up >&2; do sleep 0.1; done & echo 1");
    assert_eq!(agent.with_timeout(Duration::from_secs(30)).ask(FACTS, SCHEMA).unwrap().text, "1");
}

#[test]
fn keys_in_the_environment_or_the_arguments_are_never_given_back() {
    with_variables(&[("VENDOR_API_KEY", KEY), ("A", "0123456789-a"), ("B", "0123456789-b")], || {
        let words = json!(["sh", "agent.sh", "--token", "${A}", "${B}", "--api-key=typed"]);
        let (agent, _folder) = program(words.clone(), r#"echo "$VENDOR_API_KEY $*" >&2; exit 1"#);
        assert_fails(
            agent.ask(FACTS, SCHEMA),
            Unreachable,
            "[redacted] --token [redacted] [redacted] --api-key=[redacted]",
        );
        for script in ["echo $VENDOR_API_KEY", "echo $2"] {
            let (agent, _folder) = program(words.clone(), script);
            assert_fails(agent.ask(FACTS, SCHEMA), Unusable, "repeats a key");
        }
    });
}
