//! Answering a run's open requests: from stored answers, or by calling their agents at once.

use spine_agents::{AgentError, ErrorKind};
use spine_core::text::printable;
use spine_runtime::workflow::{AskAgent, Reply, Request};
use spine_runtime::{Error, Step, Timestamp};

use super::prepared::Prepared;
use crate::exit;

type Called = (Result<spine_agents::Reply, AgentError>, Timestamp);

impl Prepared {
    pub(super) fn ask_agents(&self, ask: AskAgent) -> Result<Step, Error> {
        let requests = ask.requests();
        // Stored answers go first, so that a bad one costs no call.
        if let Some((node, stored)) = requests.iter().find_map(|request| self.supplied.get_key_value(&request.node)) {
            return ask.answer_node(node, Reply::supplied(stored), Timestamp::now());
        }
        let mut called: Vec<_> = requests.iter().zip(self.call(&requests)).collect();
        // Good answers go first too, so that the record of a failed run keeps them.
        called.sort_by_key(|(_, (reply, at))| (reply.is_err(), *at));
        let mut step = Step::Agent(ask);
        for (Request { node, .. }, (reply, at)) in called {
            let Step::Agent(ask) = step else { break };
            step = match reply {
                Ok(reply) => {
                    ask.answer_node(node, Reply::from_model(&reply.text, &reply.model, &reply.prompt_sha256), at)?
                }
                Err(why) if why.kind() == ErrorKind::Unusable => {
                    return Err(ask.reject(node, &why.to_string(), Timestamp::now()));
                }
                Err(why) => return Err(ask.unreachable(node, &why.to_string(), Timestamp::now())),
            };
        }
        Ok(step)
    }

    fn call(&self, requests: &[Request]) -> Vec<Called> {
        let call = |request: &Request| {
            let agent = &self.agents[&request.node];
            exit::tell(&format!("{}\n", printable(&format!("{}: asking {}", request.node, agent.name()))));
            (agent.ask(&request.facts, &request.schema), Timestamp::now())
        };
        std::thread::scope(|scope| {
            let calls: Vec<_> = requests.iter().map(|request| scope.spawn(move || call(request))).collect();
            calls.into_iter().map(|call| call.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
        })
    }
}
