//! A case that is with agents. It has a thread, which keeps its lease while each call has another.

use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, Scope};
use std::time::Duration;

use spine_agents::ErrorKind;
use spine_core::text;
use spine_runtime::Timestamp;
use spine_runtime::workflow::{AskAgent, Reply, Request};

use super::{begin, claim, hand_on, persist};
use crate::app::App;
use crate::calling::{self, Failure};
use crate::cases::{Case, Changes, Lane, Next, Outcome, State};
use crate::policies::Policy;
use crate::problem::Result;
use crate::server::attempt;
use crate::settings::Tier;
use crate::store::params;
use crate::{clock, log};

/// How soon a shutdown is noticed.
const TICK: i64 = 100;

/// The count of cases that this process has with agents.
#[derive(Default)]
pub struct Calls(AtomicI64);

impl Calls {
    /// Takes as many cases as there is room for. It is false if it took none.
    pub fn start<'a>(&'a self, app: &'a App, scope: &'a Scope<'a, '_>) -> Result<bool> {
        let room = app.settings.agent_cases - self.0.load(Ordering::SeqCst);
        let cases = if room > 0 { claim(app, Lane::Agents, room.min(super::BATCH))? } else { Vec::new() };
        let has_taken = !cases.is_empty();
        for case in cases {
            self.0.fetch_add(1, Ordering::SeqCst);
            scope.spawn(move || {
                attempt(&format!("case {}", case.id), || run(app, case));
                self.0.fetch_sub(1, Ordering::SeqCst);
                app.signals.agents.raise();
            });
        }
        Ok(has_taken)
    }
}

fn run(app: &App, case: Case) -> Result<()> {
    let (policy, mut next) = begin(app, &case)?;
    let Some(policy) = policy else { return hand_on(app, &[(next, case)], None) };
    let tier = app.settings.tier(&case.tier);
    let mut held = Held { app, policy: &policy, tier, renewed_at: clock::now(), give_back_at: None, note: None, case };
    loop {
        next = match next {
            Next::Call(ask) if !app.signals.stop.is_raised() => match held.stage(ask)? {
                Some(next) => next,
                None => {
                    app.counters.fenced();
                    return Ok(());
                }
            },
            next => return hand_on(app, &[(next, held.case)], held.note.as_deref()),
        };
    }
}

struct Held<'a> {
    app: &'a App,
    policy: &'a Policy,
    case: Case,
    tier: Tier,
    renewed_at: i64,
    /// Set once the server is stopping.
    give_back_at: Option<i64>,
    /// What has happened since the last write.
    note: Option<String>,
}

type Called = Result<(Request, spine_agents::Reply), (Request, Failure)>;

enum Heard {
    Call(Box<Called>),
    AllDone,
    Stopping,
    LeaseLost,
}

impl Held<'_> {
    /// Makes one attempt at every open request, and stores each answer as it comes. It is `None` if the lease is lost.
    fn stage(&mut self, mut ask: AskAgent) -> Result<Option<Next>> {
        let (now, mut requests) = (clock::now(), ask.requests());
        requests.retain(|request| request.work_unit.is_none());
        let limit = self.case.deadline.min(*self.case.stage_deadline.get_or_insert(now + self.tier.stage));
        if now >= limit {
            return Ok(Some(self.after((ask.request(), Failure::new(ErrorKind::Unreachable, "no answer came")), ask)));
        }
        let asking = format!("asking for {}", text::list(requests.iter().map(|request| format!("`{}`", request.node))));
        if !self.checkpoint(&ask, State::AwaitingPorts, &asking)? {
            return Ok(None);
        }
        let (mut open, mut failures) = (requests.len(), Vec::new());
        let calls = self.call(requests, clock::duration(self.tier.call.min(limit - now)));
        loop {
            let (request, reply) = match self.listen(&calls) {
                Heard::Call(called) => match *called {
                    Ok(answered) => answered,
                    Err(failure) => {
                        self.app.counters.agent_failed();
                        failures.push(failure);
                        continue;
                    }
                },
                Heard::AllDone => break,
                Heard::Stopping => return Ok(Some(Next::Call(ask))),
                Heard::LeaseLost => return Ok(None),
            };
            let mut note = format!("`{}` was answered by {}", request.node, reply.model);
            if !reply.omitted.is_empty() {
                note += &format!(", which was not sent {} for its token budget", text::list(&reply.omitted));
            }
            let reply = Reply::from_model(&reply.text, &reply.model, &reply.prompt_sha256);
            open -= 1;
            if open == 0 {
                self.end_stage();
            }
            ask = match Next::answered(self.policy, &self.case, ask, &request, reply) {
                Next::Call(ask) => ask,
                next => {
                    self.note = Some(note);
                    return Ok(Some(next));
                }
            };
            if !self.checkpoint(&ask, if open == 0 { State::Running } else { State::AwaitingPorts }, &note)? {
                return Ok(None);
            }
        }
        // A failure that no retry can mend settles the matter. Of the others, the longest wait does.
        let worst = failures
            .into_iter()
            .max_by_key(|(_, failure)| (failure.kind != ErrorKind::Unreachable, failure.retry_after));
        Ok(Some(match worst {
            Some(failure) => self.after(failure, ask),
            None => Next::Call(ask),
        }))
    }

    fn end_stage(&mut self) {
        (self.case.failures, self.case.stage_deadline) = (0, None);
    }

    fn checkpoint(&mut self, ask: &AskAgent, state: State, note: &str) -> Result<bool> {
        self.renewed_at = clock::now();
        persist(self.app, &self.case, |tx| {
            let mut changes = Changes::new();
            let is_stored = changes.checkpoint(tx, &self.case, ask, state, note)?;
            changes.finish(self.app, tx).map(|()| is_stored)
        })
    }

    /// The threads are left behind if the case is: each ends by its own time limit.
    fn call(&self, requests: Vec<Request>, timeout: Duration) -> Receiver<Called> {
        let (sender, calls) = mpsc::channel();
        for request in requests {
            let (agent, sender) = (self.app.policies.agent(&self.case.workflow, &request.agent), sender.clone());
            thread::spawn(move || {
                _ = sender.send(match calling::ask(agent, &request.facts, &request.schema, timeout) {
                    Ok(reply) => Ok((request, reply)),
                    Err(failure) => Err((request, failure)),
                });
            });
        }
        calls
    }

    /// Waits for a call to end, with a heartbeat three times in each lease.
    fn listen(&mut self, calls: &Receiver<Called>) -> Heard {
        let beat = (self.case.lease / 3).max(1);
        loop {
            match calls.recv_timeout(clock::duration(beat.min(TICK))) {
                Ok(called) => return Heard::Call(Box::new(called)),
                Err(RecvTimeoutError::Disconnected) => return Heard::AllDone,
                Err(RecvTimeoutError::Timeout) => {}
            }
            let now = clock::now();
            if self.app.signals.stop.is_raised()
                && now >= *self.give_back_at.get_or_insert(now + self.app.settings.shutdown)
            {
                self.note = Some("given back by a server that was stopping".to_owned());
                return Heard::Stopping;
            }
            if now >= self.renewed_at + beat {
                self.renewed_at = now;
                let sql = "UPDATE cases SET due_at = $3 + lease WHERE seq = $1 AND fence = $2";
                match self.app.store.write(|tx| tx.execute(sql, params![self.case.seq, self.case.fence, clock::now()]))
                {
                    Ok(0) => return Heard::LeaseLost,
                    Ok(_) => {}
                    Err(why) => log::warn(format_args!("case {}: its lease was not renewed: {why}", self.case.id)),
                }
            }
        }
    }

    /// What a failure leads to. An outage is never an answer, so it never withholds.
    fn after(&mut self, (request, failure): (Request, Failure), ask: AskAgent) -> Next {
        self.case.failures += 1;
        let (wait, Failure { kind, why, .. }) = (failure.wait(&self.tier, self.case.failures), failure);
        let (now, deadline) = (clock::now(), self.case.deadline);
        let stage_deadline = self.case.stage_deadline.unwrap_or(deadline);
        let (outcome, reason) = match kind {
            ErrorKind::OverBudget => (Outcome::Withhold, "token_budget_required_proof"),
            ErrorKind::Unusable => (Outcome::Withhold, "gate-rejected"),
            ErrorKind::Configuration => (Outcome::FailedInfra, "agent-misconfigured"),
            _ if now >= deadline => (Outcome::TimedOut, "case-limit"),
            _ if now >= stage_deadline => (Outcome::TimedOut, "stage-limit"),
            _ if self.case.failures >= self.tier.attempts => (Outcome::FailedInfra, "agent-unreachable"),
            _ => return Next::Retry { ask, at: (now + wait).min(deadline).min(stage_deadline), why },
        };
        if request.is_draft && kind != ErrorKind::OverBudget {
            self.end_stage();
            self.note = Some(format!("`{}` goes on without a draft: {why}", request.node));
            return Next::of(self.policy, &self.case, ask.skip_draft());
        }
        let error = match kind {
            ErrorKind::Unusable => ask.reject(&request.node, &why, Timestamp::now()),
            _ => ask.unreachable(&request.node, &why, Timestamp::now()),
        };
        Next::ended(outcome, reason, &error)
    }
}
