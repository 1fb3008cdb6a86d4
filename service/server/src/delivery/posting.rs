//! Making the deliveries that are due. Each post has a thread, and none waits for another.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use spine_core::text;

use super::pause;
use super::webhook::{Failure, Webhook};
use crate::app::App;
use crate::cases::switch::{self, IS_RELEASED};
use crate::problem::{Problem, Result};
use crate::server::{attempt, repeat, unpanicked};
use crate::store::{self, ToParam, Tx, params};
use crate::{clock, log, settings};

/// Posts that one process makes at once, not counting those that are overdue.
pub const AT_ONCE: usize = 16;
const OVERDUE: Duration = Duration::from_millis(500);
/// Counting them.
const MOST_AT_ONCE: usize = 128;
/// A caller who has so many is passed over, so that the rest are left for others.
const MOST_OF_ONE_CALLER: usize = 96;
/// While this much of records is on its way, only small ones set out.
const BYTES_AT_ONCE: i64 = 16 << 20;
const SMALL: i64 = 64 << 10;
/// In milliseconds.
const SHORTEST_LEASE: i64 = 1000;
/// How long the quick posts of a round wait for the slow ones, so as to share their commit.
const GATHERING: Duration = Duration::from_millis(25);

#[derive(Clone)]
struct Post {
    seq: i64,
    submitted_by: String,
    /// Counting this one.
    attempts: i64,
    bytes: i64,
    began: Instant,
    /// When it falls due again, unless this process says that it still has it.
    lease_end: i64,
}

type Ended = (Post, Result<(), Failure>);

struct Posts {
    under_way: Vec<Post>,
    endings: Receiver<Ended>,
    unrecorded: Vec<Ended>,
}

/// Until the server stops, and the posts in hand have ended.
pub fn run(app: &App) {
    let Some(webhook) = &app.webhook else { return };
    let (sender, endings) = mpsc::channel();
    let mut posts = Posts { under_way: Vec::new(), endings, unrecorded: Vec::new() };
    thread::scope(|scope| {
        repeat(app, "delivery", &app.signals.outbox, || {
            let due = posts.exchange(app, webhook)?;
            for post in due.iter().cloned() {
                let sender = sender.clone();
                scope.spawn(move || {
                    let result = deliver(app, webhook, &post);
                    _ = sender.send((post, result));
                    app.signals.outbox.raise();
                });
            }
            posts.under_way.extend_from_slice(&due);
            posts.gather(&due);
            Ok(!due.is_empty())
        });
        while !posts.is_done() && !app.signals.give_back.is_raised() {
            attempt("delivery", || posts.exchange(app, webhook));
            app.signals.outbox.take(GATHERING);
        }
    });
}

fn deliver(app: &App, webhook: &Webhook, post: &Post) -> Result<(), Failure> {
    let failed = |why: Problem| Failure::unanswered(why.to_string());
    let (id, body) = unpanicked(|| super::body(app, post.seq)).map_err(failed)?;
    // A body may wait long for its turn, and deliveries may have been stopped since it was claimed.
    if post.began.elapsed() >= OVERDUE && app.store.read(|tx| is_held_back(app, tx)).map_err(failed)? {
        return Err(Failure::unanswered("deliveries were stopped before it set out".to_owned()));
    }
    webhook.post(&id, &body)
}

fn is_held_back(app: &App, tx: &mut Tx<'_>) -> Result<bool> {
    Ok(pause::is_paused(app, tx)? || !switch::is_released(tx)?)
}

impl Posts {
    fn is_done(&self) -> bool {
        self.under_way.is_empty() && self.unrecorded.is_empty()
    }

    fn note(&mut self, ended: Ended) {
        self.under_way.retain(|post| post.seq != ended.0.seq);
        self.unrecorded.push(ended);
    }

    fn gather(&mut self, round: &[Post]) {
        let until = Instant::now() + GATHERING;
        while self.under_way.iter().any(|post| round.iter().any(|begun| begun.seq == post.seq))
            && let Ok(ended) = self.endings.recv_timeout(until.saturating_duration_since(Instant::now()))
        {
            self.note(ended);
        }
    }

    /// Records the posts that have ended, renews the leases of the rest, and claims more.
    fn exchange(&mut self, app: &App, webhook: &Webhook) -> Result<Vec<Post>> {
        while let Ok(ended) = self.endings.try_recv() {
            self.note(ended);
        }
        let term = (2 * app.settings.webhook_timeout).max(SHORTEST_LEASE);
        let lease_end = clock::now() + term;
        let is_to_renew = |post: &Post| post.lease_end <= lease_end - term / 3;
        let renewed: Vec<_> = self.under_way.iter().filter(|post| is_to_renew(post)).map(|post| post.seq).collect();
        let due = app.store.write(|tx| {
            record(app, tx, webhook, &self.unrecorded)?;
            let renew = "UPDATE outbox SET due_at = $1 WHERE delivered_at IS NULL AND case_seq";
            tx.execute_in(renew, params![lease_end], &renewed)?;
            let is_stopped = app.signals.stop.is_raised() || pause::is_paused(app, tx)?;
            if is_stopped { Ok(Vec::new()) } else { self.claim(tx, lease_end) }
        })?;
        for post in self.under_way.iter_mut().filter(|post| is_to_renew(post)) {
            post.lease_end = lease_end;
        }
        let failures = self.unrecorded.drain(..).filter_map(|(_, result)| result.err());
        match failures.max_by_key(|failure| failure.status == Some(410)) {
            Some(Failure { status: Some(410), why, .. }) => log::warn(format_args!(
                "{why}, so deliveries are held until `PUT /api/v1/webhook` resumes them, or `--webhook` changes"
            )),
            Some(Failure { why, .. }) => log::warn(format_args!("a delivery failed, and will be tried again: {why}")),
            None => {}
        }
        Ok(due)
    }

    /// Each falls due again if this process dies.
    fn claim(&self, tx: &mut Tx<'_>, lease_end: i64) -> Result<Vec<Post>> {
        let prompt = self.under_way.iter().filter(|post| post.began.elapsed() < OVERDUE).count();
        let room = AT_ONCE.saturating_sub(prompt).min(MOST_AT_ONCE - self.under_way.len()) as i64;
        let mut bytes: i64 = self.under_way.iter().map(|post| post.bytes).sum();
        let largest = |bytes| if bytes < BYTES_AT_ONCE { i64::MAX } else { SMALL };

        let (now, largest_now) = (clock::now(), largest(bytes));
        let ours: Vec<_> = self.under_way.iter().map(|post| post.seq).collect();
        let mut counts = HashMap::<String, usize>::new();
        for post in &self.under_way {
            *counts.entry(post.submitted_by.clone()).or_default() += 1;
        }
        let full: Vec<_> =
            counts.into_iter().filter(|(_, count)| *count >= MOST_OF_ONE_CALLER).map(|(caller, _)| caller).collect();

        let mut params = vec![now.to_param(), largest_now.to_param(), room.to_param()];
        let mut sql = format!(
            "SELECT case_seq, attempts, bytes, submitted_by FROM outbox
             WHERE due_at <= $1 AND bytes <= $2 AND {IS_RELEASED}"
        );
        if !ours.is_empty() {
            sql += &format!(" AND case_seq NOT IN {}", store::list(&mut params, &ours));
        }
        if !full.is_empty() {
            sql += &format!(" AND submitted_by NOT IN {}", store::list(&mut params, &full));
        }
        sql += " ORDER BY due_at LIMIT $3 FOR UPDATE SKIP LOCKED";

        let mut due = Vec::new();
        for row in tx.query(&sql, &params)? {
            let post = Post {
                seq: row.get(0)?,
                attempts: row.get::<i64>(1)? + 1,
                bytes: row.get(2)?,
                submitted_by: row.get(3)?,
                began: Instant::now(),
                lease_end,
            };
            if post.bytes <= largest(bytes) {
                bytes += post.bytes;
                due.push(post);
            }
        }
        let sql = "UPDATE outbox SET attempts = attempts + 1, due_at = $1 WHERE case_seq";
        tx.execute_in(sql, params![lease_end], &due.iter().map(|post| post.seq).collect::<Vec<_>>())?;
        Ok(due)
    }
}

fn record(app: &App, tx: &mut Tx<'_>, webhook: &Webhook, endings: &[Ended]) -> Result<()> {
    let (now, mut delivered) = (clock::now(), Vec::new());
    for (post, result) in endings {
        let Err(failure) = result else {
            delivered.push(post.seq);
            continue;
        };
        let why = text::printable(&failure.why);
        let wait = settings::backoff(app.settings.webhook_backoff, post.attempts).max(failure.retry_after.unwrap_or(0));
        let sql = "UPDATE outbox SET due_at = $3, last_error = $4
                   WHERE case_seq = $1 AND attempts = $2 AND delivered_at IS NULL";
        tx.execute(sql, params![post.seq, post.attempts, now + wait, *why])?;
        if let Some(resume_at) = pause::asked_by(app, failure, now) {
            pause::extend(tx, webhook, resume_at, &why)?;
        }
    }
    let sql =
        "UPDATE outbox SET due_at = NULL, last_error = NULL, delivered_at = COALESCE(delivered_at, $1) WHERE case_seq";
    tx.execute_in(sql, params![now], &delivered)
}
