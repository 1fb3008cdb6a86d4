//! Taking a run from step to step, and putting its questions to the person.

use std::fs::File;
use std::io;

use spine_runtime::workflow::AskPerson;
use spine_runtime::{Error, Record, Step, Timestamp, prompt};

use super::prepared::Prepared;
use super::signals::Signals;
use super::telemetry::Telemetry;

const TERMINAL: &str = if cfg!(windows) { "CONIN$" } else { "/dev/tty" };

pub struct Driver<'a> {
    pub prepared: &'a Prepared,
    pub signals: &'a Signals,
    pub telemetry: &'a mut Telemetry,
}

impl Driver<'_> {
    pub fn drive(&mut self, mut step: Step) -> Result<Record, Error> {
        loop {
            step = match step {
                Step::Agent(ask) => self.ask_agents(ask)?,
                Step::Person(ask) => self.ask_person(ask)?,
                Step::Done(done) => return Ok(done.record()),
            };
        }
    }

    fn ask_person(&mut self, ask: AskPerson) -> Result<Step, Error> {
        if let Some(decision) = self.prepared.decisions.get(ask.node()) {
            return ask.decide(decision, Timestamp::now());
        }
        let (span, interrupted) = (self.telemetry.node(ask.node()), self.signals.flag());
        let prompted = span.in_scope(|| match self.prepared.has_read_stdin {
            false => Ok(prompt::ask(&ask, io::stdin(), interrupted)),
            true => File::open(TERMINAL).map(|terminal| prompt::ask(&ask, terminal, interrupted)),
        });
        let hint = format!("to decide without the prompt, pass `--answer {}=FILE`", ask.node());
        let why = match prompted {
            Ok(Some(decision)) => return ask.decide(&decision, Timestamp::now()),
            _ if self.signals.is_interrupted() => "interrupted before a decision was made".to_owned(),
            Ok(None) => format!("the input ended before a decision was made: {hint}"),
            Err(_) => format!("standard input held a file, and there is no terminal to ask at: {hint}"),
        };
        Err(ask.abandon(&why, Timestamp::now()))
    }
}
