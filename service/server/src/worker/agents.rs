//! A case that is with agents. It has a thread, and each call has another.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use spine_agents::ErrorKind;
use spine_core::text;
use spine_runtime::Timestamp;
use spine_runtime::workflow::{AskAgent, Request};

use super::claim::claim;
use super::{Lease, Ready, Taken, begin, persist, store_one};
use crate::app::App;
use crate::calling::{self, Failure};
use crate::cases::{Answer, Case, Changes, Handover, Lane, Next, Outcome, State};
use crate::problem::Result;
use crate::server::{attempt, repeat};
use crate::settings::Tier;
use crate::signal::Signal;
use crate::turns::Turn;
use crate::{clock, snapshots};

/// How soon a lost lease is noticed.
const TICK: Duration = Duration::from_millis(100);

/// Until the server stops, and the cases in hand are done or given back.
pub fn run_agents(app: &App) {
    let places = app.settings.agent_cases as usize;
    // Callers with few cases in hand come first, and no caller takes the last places.
    let few = places / 8;
    let shares = [few.max(1), places - few];
    thread::scope(|scope| {
        repeat(app, "agents", &app.signals.agents, || {
            let mut has_claimed = false;
            for most_each in shares {
                let room = places.saturating_sub(app.leases.count(Lane::Agents));
                for taken in claim(app, Lane::Agents, room, most_each)? {
                    has_claimed = true;
                    scope.spawn(move || {
                        attempt(&format!("case {}", taken.case.id), || run(app, taken));
                        app.signals.agents.raise();
                    });
                }
            }
            Ok(has_claimed)
        });
    });
}

/// One at a time, so that the next crash counts against one case alone.
pub fn run_suspects(app: &App) {
    repeat(app, "suspects", &Signal::default(), || {
        let Some(mut taken) = claim(app, Lane::Suspects, 1, 1)?.pop() else { return Ok(false) };
        // Its wait behind other suspects is no fault of its agents.
        taken.case.stage_deadline = None;
        attempt(&format!("case {}", taken.case.id), || run(app, taken));
        Ok(true)
    });
}

fn run(app: &App, Taken { case, lease }: Taken) -> Result<()> {
    let mut held = Held { app, tier: app.settings.tier(&case.tier), case, lease, notes: Vec::new() };
    let mut turn = held.turn();
    let mut next = begin(app, &held.case, &mut held.notes)?;
    loop {
        match next {
            Next::Call(ask) if !app.signals.stop.is_raised() => {
                let Some(reached) = held.stage(ask, turn)? else {
                    app.counters.fenced.inc();
                    return Ok(());
                };
                (next, turn) = reached;
            }
            next => {
                let Held { case, lease, notes, .. } = held;
                let handover = Handover::of(&case, next);
                drop(turn);
                return store_one(app, Ready { taken: Taken { case, lease }, handover, notes });
            }
        }
    }
}

struct Held<'a> {
    app: &'a App,
    case: Case,
    lease: Lease,
    tier: Tier,
    /// What has happened since the last write.
    notes: Vec<String>,
}

type Called = Result<(Request, spine_agents::Reply), (Request, Failure)>;

impl Held<'_> {
    fn turn(&self) -> Turn {
        self.app.turns.take(&self.case.submitted_by)
    }

    /// Makes one attempt at every open request, and stores each answer as it comes. It is `None` if the lease is lost.
    ///
    /// The turn is given up while the agents think.
    fn stage(&mut self, mut ask: AskAgent, turn: Turn) -> Result<Option<(Next, Turn)>> {
        let (now, mut requests) = (clock::now(), ask.requests());
        requests.retain(|request| request.work_unit.is_none());
        let limit = self.case.deadline.min(*self.case.stage_deadline.get_or_insert(now + self.tier.stage));
        if now >= limit {
            let failure = (ask.request(), Failure::new(ErrorKind::Unreachable, "no answer came"));
            return Ok(Some((self.after(failure, ask)?, turn)));
        }
        self.park(&ask);
        drop(turn);
        let asking = format!("asking for {}", text::list(requests.iter().map(|request| format!("`{}`", request.node))));
        if !self.checkpoint(State::AwaitingPorts, &asking)? {
            return Ok(None);
        }

        let policy = self.case.policy(self.app)?;
        let (mut open, mut failures) = (requests.len(), Vec::new());
        let calls = self.call(requests, clock::duration(self.tier.call.min(limit - now)));
        loop {
            let (answer, note) = match calls.recv_timeout(TICK) {
                Ok(Ok((request, reply))) => answer_of(request, reply),
                Ok(Err(failure)) => {
                    self.app.counters.agent_failures.inc();
                    failures.push(failure);
                    continue;
                }
                Err(RecvTimeoutError::Timeout) if self.lease.is_lost() => return Ok(None),
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => break,
            };
            self.case.crashes = 0;
            open -= 1;
            // Only the last answer can set the tables running, so it is stored as it came.
            if open == 0 {
                self.end_stage();
                self.case.answer = Some(answer.to_json());
                if !self.checkpoint(State::Running, &note)? {
                    return Ok(None);
                }
                let turn = self.turn();
                return Ok(Some((Next::answered(&policy, &self.case, ask, &answer), turn)));
            }
            ask = match Next::answered(&policy, &self.case, ask, &answer) {
                Next::Call(ask) => ask,
                next => {
                    self.notes.push(note);
                    return Ok(Some((next, self.turn())));
                }
            };
            self.park(&ask);
            if !self.checkpoint(State::AwaitingPorts, &note)? {
                return Ok(None);
            }
        }
        // A failure that no retry can mend settles the matter. Of the others, the longest wait does.
        let worst = failures
            .into_iter()
            .max_by_key(|(_, failure)| (failure.kind != ErrorKind::Unreachable, failure.retry_after));
        let turn = self.turn();
        let next = match worst {
            Some(failure) => self.after(failure, ask)?,
            None => Next::Call(ask),
        };
        Ok(Some((next, turn)))
    }

    fn end_stage(&mut self) {
        (self.case.failures, self.case.stage_deadline) = (0, None);
    }

    fn park(&mut self, ask: &AskAgent) {
        self.case.record = Some(snapshots::bare(&ask.park()));
        self.case.answer = None;
    }

    fn checkpoint(&mut self, state: State, note: &str) -> Result<bool> {
        self.case.state = state;
        persist(self.app, &self.case, |tx| {
            let mut changes = Changes::new();
            let is_stored = changes.checkpoint(tx, &self.case, note)?;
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

    /// What a failure leads to.
    fn after(&mut self, (request, failure): (Request, Failure), ask: AskAgent) -> Result<Next> {
        self.case.failures += 1;
        let (wait, Failure { kind, why, .. }) = (failure.wait(&self.tier, self.case.failures), failure);
        let (now, deadline) = (clock::now(), self.case.deadline);
        let stage_deadline = self.case.stage_deadline.unwrap_or(deadline);
        let (outcome, reason) = match kind {
            _ if kind.withholds() => (Outcome::Withhold, kind.reason()),
            ErrorKind::Configuration => (Outcome::FailedInfra, kind.reason()),
            _ if now >= deadline => (Outcome::TimedOut, "case-limit"),
            _ if now >= stage_deadline => (Outcome::TimedOut, "stage-limit"),
            _ if self.case.failures >= self.tier.attempts => (Outcome::FailedInfra, kind.reason()),
            _ => return Ok(Next::Retry { ask, at: (now + wait).min(deadline).min(stage_deadline), why }),
        };
        if request.is_draft && kind.can_do_without_draft() {
            self.end_stage();
            self.notes.push(format!("`{}` goes on without a draft: {why}", request.node));
            return Ok(Next::of(&*self.case.policy(self.app)?, &self.case, ask.skip_draft()));
        }
        let error = match kind {
            ErrorKind::Unusable => ask.reject(&request.node, &why, Timestamp::now()),
            _ => ask.unreachable(&request.node, &why, Timestamp::now()),
        };
        Ok(Next::ended(outcome, reason, &error))
    }
}

/// The answer, and what the case's events say of it.
fn answer_of(request: Request, reply: spine_agents::Reply) -> (Answer, String) {
    let mut note = format!("`{}` was answered by {}", request.node, reply.model);
    if !reply.omitted.is_empty() {
        note += &format!(", which was not sent {} for its token budget", text::list(&reply.omitted));
    }
    let answer = Answer {
        node: request.node,
        is_draft: request.is_draft,
        text: reply.text,
        model: reply.model,
        prompt_sha256: reply.prompt_sha256,
        at: clock::now(),
    };
    (answer, note)
}
