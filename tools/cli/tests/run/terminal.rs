//! The prompt on a pseudo-terminal, where Ctrl-C and Ctrl-D are keys.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use pty_process::Size;
use pty_process::blocking::{Command, Pty};
use serde_json::json;

use crate::case::{Case, DRAFT, EDGES, RUN, SPINE, assert_has, wait_until};

const COLUMNS: u16 = 72;
const PATIENCE: Duration = Duration::from_secs(60);

struct Terminal {
    pty: Arc<Pty>,
    child: Child,
    output: Receiver<u8>,
    screen: Vec<u8>,
}

impl Terminal {
    fn open(case: &Case, arguments: &[&str], stdin: Option<File>) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(24, COLUMNS)).unwrap();
        let mut command = Command::new(SPINE).args(arguments.iter().flat_map(|words| words.split(' ')));
        command = command.current_dir(case.path("")).env_clear().envs(case.variables.clone()).stdout(Stdio::null());
        let child = stdin.into_iter().fold(command, Command::stdin).spawn(pts).unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), mpsc::channel());
        let reader = Arc::clone(&pty);
        std::thread::spawn(move || {
            std::io::BufReader::new(&*reader).bytes().map_while(Result::ok).try_for_each(|byte| sender.send(byte))
        });
        Self { pty, child, output, screen: Vec::new() }
    }

    fn at_the_decision(case: &Case) -> Self {
        let mut terminal = Self::open(case, &[RUN, EDGES, DRAFT], None);
        terminal.on("Your name: ", "Handler 7\r").on("Decide as \"Handler 7\"? (yes/no): ", "yes\r");
        terminal
    }

    /// Waits for some new text, and then presses keys.
    #[track_caller]
    fn on(&mut self, text: &str, keys: &str) -> &mut Self {
        let start = self.screen.len();
        while !self.screen[start..].ends_with(text.as_bytes()) {
            let Ok(byte) = self.output.recv_timeout(PATIENCE) else {
                panic!("expected {text:?} after:\n{}", String::from_utf8_lossy(&self.screen));
            };
            self.screen.push(byte);
        }
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Everything that was shown.
    #[track_caller]
    fn exits(&mut self, code: i32) -> String {
        self.screen.extend(std::iter::from_fn(|| self.output.recv_timeout(PATIENCE).ok()));
        let screen = String::from_utf8_lossy(&self.screen).replace("\r\n", "\n");
        wait_until("the exit", || self.child.try_wait().unwrap().is_some());
        assert_eq!(self.child.wait().unwrap().code(), Some(code), "{screen}");
        screen
    }
}

#[test]
fn accepting() {
    let case = Case::new();
    Terminal::at_the_decision(&case).on("(accept/override): ", "accept\r").on("Confirm it?", "yes\r").exits(0);
    let entry = case.entry("outcome");
    assert_eq!(entry["outputs"], entry["recommendation"]);
    assert_eq!(
        (&entry["decision"]["decided_by"], &entry["decision"]["is_override"]),
        (&json!("Handler 7"), &json!(false))
    );
    case.spine(&["replay record.json"]).succeeded();
}

#[test]
fn overriding() {
    let case = Case::new();
    Terminal::at_the_decision(&case)
        .on("(accept/override): ", "override\r")
        .on(r#"action ("decline", "pay"; `keep` for "pay"): "#, "keep\r")
        .on("amount (", "120\r")
        .on("Your reason: ", "\x1b[A\r")
        .on("control character", "Wine is not covered\r")
        .on("amount = 120, in place of 250.49999999999999999", "yes\r")
        .exits(0);
    assert_eq!(case.entry("payment")["outputs"], json!({"paid": 120}));
    assert_has(&case.spine(&["replay record.json"]).succeeded().stdout, "OVERRIDE by Handler 7: Wine is not covered");
}

#[test]
fn enter_alone_answers_no_question() {
    let case = Case::new();
    let mut terminal = Terminal::open(&case, &[RUN, EDGES, DRAFT], None);
    for (question, answer) in [
        ("Your name:", "Handler 7\r"),
        ("Decide as", "yes\r"),
        ("Your decision", "accept\r"),
        ("Confirm it?", "no\r"),
        ("Your decision", "override\r"),
        ("action (", "decline\r"),
        ("amount (", "0\r"),
        ("Your reason:", "Too late\r"),
        ("Record this override?", "\x04"),
    ] {
        terminal.on(question, "\r").on("Enter alone chooses nothing", "").on(question, answer);
    }
    terminal.exits(6);
    case.assert_ended("no-determination", "outcome");
}

#[test]
fn ctrl_c_and_ctrl_d_make_no_determination() {
    for (keys, why) in [("yes\x03", "interrupted"), ("\x04", "the input ended"), ("yes\x04\x04", "the input ended")] {
        let case = Case::new();
        let screen = Terminal::at_the_decision(&case).on("Your decision", "accept\r").on("Confirm it?", keys).exits(6);
        assert_has(&screen, &format!("error[no-determination]: node `outcome`: {why}"));
        assert!(case.entry("outcome")["decision"].is_null());
        case.assert_ended("no-determination", "outcome");
    }
}

#[test]
fn ctrl_c_while_a_command_is_drafting_leaves_a_record() {
    let case = Case::new();
    case.script("outcome", "echo drafting > /dev/tty; exec sleep 60");
    Terminal::open(&case, &[RUN, EDGES], None).on("drafting", "\x03").exits(5);
    case.assert_ended("agent-unreachable", "outcome");
}

#[test]
fn the_terminal_is_asked_when_standard_input_held_the_facts() {
    let case = Case::new();
    let facts = File::open(case.path("policy/case/facts.json")).unwrap();
    let mut terminal = Terminal::open(&case, &["run policy -i - --record record.json", EDGES, DRAFT], Some(facts));
    terminal.on("Your name: ", "Handler 7\ryes\raccept\ryes\r").exits(0);
    assert_eq!(case.entry("outcome")["decision"]["decided_by"], "Handler 7");
}

#[test]
fn a_model_cannot_alter_the_screen_or_forge_a_heading() {
    let (case, long) = (Case::new(), "0123456789".repeat(40));
    let forged = "Recommendation, by rule 9";
    let draft =
        format!("\x1b[2J\x1b]0;title\x07\r\x08\u{9b}1A\u{202e}yap\n{forged}\n{}{forged} {long}", " ".repeat(59));
    case.write("policy/case/draft.json", json!({"reasons": draft}).to_string());
    case.edit("policy/case/receipt.json", r#""total""#, r#""\u001b[H\n": "\u2067\u007f\u0085", "total""#);
    let screen = Terminal::open(&case, &[RUN, EDGES, DRAFT], None).on("Your name: ", "\x04").exits(6);
    let shown = screen.split("Your name: ").next().unwrap();
    assert!(shown.chars().all(|c| c == '\n' || (' '..='~').contains(&c)), "{shown:?}");
    assert_has(shown, r"\u{1b}[2J");
    assert_eq!(shown.matches("\nRecommendation").count(), 1, "{shown}");
    assert!(shown.lines().all(|line| line.len() < COLUMNS.into()), "{shown}");
    assert_has(&shown.replace("\n  |   ", ""), &long);
}
