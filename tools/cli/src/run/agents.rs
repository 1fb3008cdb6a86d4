//! Answering a run's open requests: from stored answers, or by calling their agents at once.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use spine_agents::{AgentError, ErrorKind};
use spine_core::text::{self, printable};
use spine_runtime::workflow::{AskAgent, Reply, Request};
use spine_runtime::{Error, Step, Timestamp};

use super::driver::Driver;
use crate::exit;

const POLL: Duration = Duration::from_millis(20);

struct Called {
    node: String,
    reply: Result<spine_agents::Reply, AgentError>,
    at: Timestamp,
}

impl Driver<'_> {
    pub(super) fn ask_agents(&mut self, ask: AskAgent) -> Result<Step, Error> {
        let (requests, supplied) = (ask.requests(), &self.prepared.supplied);
        // Stored answers go first, so that a bad one costs no call.
        if let Some((node, stored)) = requests.iter().find_map(|request| supplied.get_key_value(&request.node)) {
            return ask.answer_node(node, Reply::supplied(stored), Timestamp::now());
        }
        if self.signals.is_interrupted() {
            let node = ask.node().to_owned();
            return Err(ask.unreachable(&node, "interrupted before the agent answered", Timestamp::now()));
        }
        let mut called = self.call(requests);
        // Ctrl-C also kills commands, and that is no fault of theirs.
        called.retain(|called| called.reply.is_ok() || !self.signals.is_interrupted());
        // Good answers go first too, so that the record of a failed run keeps them.
        called.sort_by_key(|called| (called.reply.is_err(), called.at));
        let mut step = Step::Agent(ask);
        for Called { node, reply, at } in called {
            let Step::Agent(ask) = step else { break };
            step = match reply {
                Ok(reply) => {
                    if !reply.omitted.is_empty() {
                        let note = format!("{node}: {} did not fit the token budget", text::list(&reply.omitted));
                        exit::tell(&format!("{}, and was not sent\n", printable(&note)));
                    }
                    ask.answer_node(&node, Reply::from_model(&reply.text, &reply.model, &reply.prompt_sha256), at)?
                }
                Err(why) if why.kind() == ErrorKind::Unusable => {
                    return Err(ask.reject(&node, &why.to_string(), Timestamp::now()));
                }
                Err(why) => return Err(ask.unreachable(&node, &why.to_string(), Timestamp::now())),
            };
        }
        Ok(step)
    }

    /// Every reply, or those that came before an interruption. The other calls are left behind.
    fn call(&mut self, requests: Vec<Request>) -> Vec<Called> {
        let (sender, replies) = mpsc::channel();
        let start = |Request { node, facts, schema, .. }| {
            let (agent, span, sender) =
                (self.prepared.agents[&node].clone(), self.telemetry.node(&node), sender.clone());
            exit::tell(&format!("{}\n", printable(&format!("{node}: asking {}", agent.name()))));
            std::thread::spawn(move || {
                let reply = span.in_scope(|| agent.ask(&facts, &schema));
                _ = sender.send(Called { node, reply, at: Timestamp::now() });
            })
        };
        let calls: Vec<_> = requests.into_iter().map(start).collect();
        drop(sender);
        let mut called = Vec::new();
        loop {
            match replies.recv_timeout(POLL) {
                Ok(reply) => called.push(reply),
                Err(RecvTimeoutError::Timeout) if self.signals.is_interrupted() => return called,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        calls.into_iter().for_each(|call| call.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        called
    }
}
