//! How a command fails: its exit code, and what it prints.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use spine_core::diagnostic::Diagnostic;
use spine_core::error::{Error, ErrorKind};
use spine_core::text::printable;
use spine_project::{Refusal, Sources, Style};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// Whoever read the output has stopped, which is no fault.
    Quietly = 0,
    Failed = 1,
    Invalid = 2,
    Undecided = 3,
    Rejected = 4,
    Unreachable = 5,
    NoDetermination = 6,
    Damaged = 7,
}

#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    /// What is left to print.
    text: String,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Exit {
    pub fn of(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::InvalidFacts | ErrorKind::InvalidDecision => Self::Invalid,
            ErrorKind::GateRejected => Self::Rejected,
            ErrorKind::AgentUnreachable => Self::Unreachable,
            ErrorKind::NoDetermination => Self::NoDetermination,
            ErrorKind::DamagedRecord => Self::Damaged,
            _ => Self::Undecided,
        }
    }

    /// A failure that has been reported already.
    pub fn reported(self) -> Failure {
        Failure { exit: self, text: String::new() }
    }

    pub fn because(self, message: impl Display) -> Failure {
        Failure { exit: self, text: format!("error: {}\n", printable(&message.to_string())) }
    }
}

impl Failure {
    pub fn unreadable(path: &Path, error: &io::Error) -> Self {
        let is_wrong_path = matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::IsADirectory);
        (if is_wrong_path { Exit::Invalid } else { Exit::Failed })
            .because(format_args!("cannot read {}: {error}", path.display()))
    }

    pub fn report(self) -> ExitCode {
        tell(&self.text);
        ExitCode::from(self.exit as u8)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Exit::Quietly.reported() } else { Exit::Failed.because(error) }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let text = match error.faults() {
            faults @ [_, _, ..] if error.node().is_none() => {
                faults.iter().map(|fault| format!("\n  {}", printable(&fault.to_string()))).collect()
            }
            _ => format!(" {error}"),
        };
        Self { exit: Exit::of(error.kind()), text: format!("error[{}]:{text}\n", error.code()) }
    }
}

impl From<(Sources, Vec<Diagnostic>)> for Failure {
    fn from((sources, diagnostics): (Sources, Vec<Diagnostic>)) -> Self {
        Self { exit: Exit::Invalid, text: sources.render(&diagnostics, style()) }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Faulty(faulty) => faulty.into(),
            Refusal::Unreadable(path, error) => Self::unreadable(&path, &error),
            Refusal::Invalid(why) => Exit::Invalid.because(why),
            Refusal::Case(error) => error.into(),
            Refusal::Interrupted(error) => error.into(),
        }
    }
}

/// Writes to stderr. If that is closed, there is nobody left to tell.
pub fn tell(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

pub fn print(text: &str) -> Outcome {
    let mut stdout = io::stdout().lock();
    Ok(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())?)
}

pub fn style() -> Style {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    if io::stderr().is_terminal() && !is_set("NO_COLOR") && !is_dumb { Style::Coloured } else { Style::Plain }
}
