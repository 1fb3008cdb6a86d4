//! The cases that this process has in hand. One thread renews their leases, whatever their workers are doing.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::app::App;
use crate::cases::{Case, Changes, Lane, State};
use crate::clock;
use crate::problem::Result;
use crate::server::attempt;
use crate::signal::lock;
use crate::store::{self, Tx, params};

const TICK: Duration = Duration::from_millis(25);
/// Keeps a statement's parameters few, however many cases are in hand.
const AT_ONCE: usize = 512;

/// A case's `seq`, and its fence.
type Key = (i64, i64);

/// A lease that has been lost is no longer here.
#[derive(Clone, Default)]
pub struct Leases(Arc<Mutex<BTreeMap<Key, Entry>>>);

struct Entry {
    lane: Lane,
    submitted_by: String,
    bytes: usize,
    term: Duration,
    renewed: Instant,
}

/// It is renewed until it is dropped.
pub struct Lease {
    all: Leases,
    key: Key,
}

/// What one caller has in hand.
#[derive(Clone, Copy, Default)]
pub struct Load {
    pub cases: usize,
    pub bytes: usize,
}

impl Leases {
    pub fn keep(&self, case: &Case, lane: Lane) -> Lease {
        let key = (case.seq, case.fence);
        let entry = Entry {
            lane,
            submitted_by: case.submitted_by.clone(),
            bytes: case.bytes(),
            term: clock::duration(case.lease),
            renewed: Instant::now(),
        };
        lock(&self.0).insert(key, entry);
        Lease { all: self.clone(), key }
    }

    pub fn holds(&self, seq: i64) -> bool {
        lock(&self.0).range((seq, 0)..=(seq, i64::MAX)).next().is_some()
    }

    /// By submitter.
    pub fn loads(&self, lane: Lane) -> HashMap<String, Load> {
        let mut loads = HashMap::<_, Load>::new();
        for entry in lock(&self.0).values().filter(|entry| entry.lane == lane) {
            let load = loads.entry(entry.submitted_by.clone()).or_default();
            load.cases += 1;
            load.bytes += entry.bytes;
        }
        loads
    }

    pub fn count(&self, lane: Lane) -> usize {
        lock(&self.0).values().filter(|entry| entry.lane == lane).count()
    }

    /// Those that have used a third of their term.
    fn due(&self) -> Vec<Key> {
        let all = lock(&self.0);
        all.iter().filter(|(_, entry)| entry.renewed.elapsed() >= entry.term / 3).map(|(key, _)| *key).collect()
    }
}

impl Lease {
    pub fn is_lost(&self) -> bool {
        !lock(&self.all.0).contains_key(&self.key)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.all.0).remove(&self.key);
    }
}

/// Renews leases until a shutdown is out of time, and then puts back in the queue whatever is left.
pub fn keep_leases(app: &App) {
    while !app.signals.give_back.wait(TICK) {
        let renewed =
            attempt("renewing leases", || app.leases.due().chunks(AT_ONCE).try_for_each(|some| renew(app, some)));
        if renewed.is_none() {
            app.signals.give_back.wait(8 * TICK);
        }
    }
    attempt("giving cases back", || give_back(app));
}

fn renew(app: &App, keys: &[Key]) -> Result<()> {
    let began = Instant::now();
    let stored = app.store.write(|tx| {
        let stored = unlocked_fences(tx, keys)?;
        let ours: Vec<_> = stored.iter().filter(|key| keys.contains(key)).map(|(seq, _)| *seq).collect();
        tx.execute_in("UPDATE cases SET due_at = $1 + lease WHERE seq", params![clock::now()], &ours)?;
        Ok(stored)
    })?;
    let mut all = lock(&app.leases.0);
    for key in keys {
        match stored.iter().find(|(seq, _)| *seq == key.0) {
            Some(current) if current == key => _ = all.entry(*key).and_modify(|entry| entry.renewed = began),
            Some(_) => _ = all.remove(key),
            None => {}
        }
    }
    Ok(())
}

/// A case that is being written is left for the next tick, so that the others need not wait for it.
fn unlocked_fences(tx: &mut Tx<'_>, keys: &[Key]) -> Result<Vec<Key>> {
    let seqs: Vec<_> = keys.iter().map(|(seq, _)| *seq).collect();
    let mut params = Vec::new();
    let seqs = store::list(&mut params, &seqs);
    let sql = format!("SELECT seq, fence FROM cases WHERE seq IN {seqs} FOR UPDATE SKIP LOCKED");
    tx.query(&sql, &params)?.iter().map(|row| Ok((row.get(0)?, row.get(1)?))).collect()
}

/// All that a worker has been given is stored already, so the next loses none of it.
fn give_back(app: &App) -> Result<()> {
    let held = std::mem::take(&mut *lock(&app.leases.0));
    if held.is_empty() {
        return Ok(());
    }
    let sql = "UPDATE cases SET state = 'queued', fence = fence + 1, due_at = $3, updated_at = $3
               WHERE seq = $1 AND fence = $2";
    app.store.write(|tx| {
        let mut changes = Changes::new();
        for (seq, fence) in held.keys() {
            if tx.execute(sql, params![seq, fence, clock::now()])? == 1 {
                changes.event(*seq, State::Queued, Some("given back by a server that was stopping"));
            }
        }
        changes.finish(app, tx)
    })
}
