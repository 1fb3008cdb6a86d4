//! Gives two scores to each chain that has one, by replaying its project's stored answers.
//!
//! The old score cannot be converted: a reviewer who always said yes may have earned the best of them.
//! A replay always gives the same result and no chain is rebuilt twice, so this may be cut short, or
//! run by several processes at once.

use spine_review::{Link, Replay, Unit};

use super::agents::Agent;
use super::competencies::{self, Competency};
use super::projects::Project;
use crate::problem::Result;
use crate::store::{Row, Store, params};
use crate::{clock, log};

const PAGE: i64 = 500;

/// What changed a track record. In one millisecond, units come before forks.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Closed { unit_seq: i64 },
    Forked { agent_seq: i64, parent: String, agent: String },
}

pub fn rebuild_scores(store: &Store) -> Result<()> {
    let sql = "SELECT uuid FROM projects WHERE seq IN (SELECT project_seq FROM projects_to_rebuild) ORDER BY seq";
    for row in store.read(|tx| tx.query(sql, &[]))? {
        let uuid: String = row.get(0)?;
        let project = store.read(|tx| Project::find(tx, &uuid))?;
        let replay = replay(store, &project)?;
        let agents = "SELECT seq, sha256 FROM agents WHERE project_seq = $1 AND seq > $2 ORDER BY seq LIMIT $3";
        each_row(store, agents, &project, |row| rebuild(store, &project, &row.get::<String>(1)?, &replay))?;
        store.write(|tx| tx.execute("DELETE FROM projects_to_rebuild WHERE project_seq = $1", params![project.seq]))?;
    }
    Ok(())
}

/// `sql` takes the project, a key to start after and a limit. Its first column is that key.
fn each_row(store: &Store, sql: &str, project: &Project, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
    let mut after = 0_i64;
    loop {
        let rows = store.read(|tx| tx.query(sql, params![project.seq, after, PAGE]))?;
        rows.iter().try_for_each(&mut visit)?;
        let Some(last) = rows.last() else { return Ok(()) };
        after = last.get(0)?;
    }
}

/// In order of time, in milliseconds.
fn events(store: &Store, project: &Project) -> Result<Vec<(i64, Event)>> {
    let mut events = Vec::new();
    let closed = "SELECT u.seq, l.body FROM work_units u
                  JOIN work_unit_links l ON l.unit_seq = u.seq AND l.sha256 = u.head
                  WHERE u.project_seq = $1 AND u.seq > $2 AND u.state IN ('resolve', 'halt') ORDER BY u.seq LIMIT $3";
    each_row(store, closed, project, |row| {
        // A link with no time is broken, and is reported when its unit is replayed.
        let at = time_of(&row.get::<String>(1).unwrap_or_default()).unwrap_or(0);
        events.push((at, Event::Closed { unit_seq: row.get(0)? }));
        Ok(())
    })?;
    // If the fork point has been pruned, the time at which the fork was made is the nearest that is known.
    let forks = "SELECT g.seq, g.parent_sha256, g.sha256, COALESCE(
                     (SELECT MIN(a.at) FROM agents p JOIN adjustments a ON a.agent_seq = p.seq
                      WHERE p.project_seq = $1 AND p.sha256 = g.parent_sha256 AND a.sha256 = g.fork_point),
                     g.created_at)
                 FROM agents g WHERE g.project_seq = $1 AND g.seq > $2 AND g.parent_sha256 IS NOT NULL
                 ORDER BY g.seq LIMIT $3";
    each_row(store, forks, project, |row| {
        events.push((row.get(3)?, Event::Forked { agent_seq: row.get(0)?, parent: row.get(1)?, agent: row.get(2)? }));
        Ok(())
    })?;
    events.sort();
    Ok(events)
}

fn time_of(link: &str) -> Option<i64> {
    let members: serde_json::Value = serde_json::from_str(link).ok()?;
    Some(members["at"].as_str()?.parse::<jiff::Timestamp>().ok()?.as_millisecond())
}

fn replay(store: &Store, project: &Project) -> Result<Replay> {
    let sql = "SELECT u.sha256, u.head, l.sha256, l.body FROM work_units u
               JOIN work_unit_links l ON l.unit_seq = u.seq WHERE u.seq = $1 ORDER BY l.sequence";
    let text = |row: &Row, column| row.get::<String>(column).unwrap_or_default();
    let mut replay = Replay::default();
    for (_, event) in events(store, project)? {
        match event {
            Event::Forked { parent, agent, .. } => replay.fork(&parent, &agent),
            Event::Closed { unit_seq } => {
                let rows = store.read(|tx| tx.query(sql, params![unit_seq]))?;
                let Some(first) = rows.first() else { continue };
                let links: Vec<_> = rows.iter().map(|row| Link { sha256: text(row, 2), body: text(row, 3) }).collect();
                let sha256 = text(first, 0);
                match Unit::restore(&links, &sha256, &text(first, 1)) {
                    Ok(unit) => replay.learn(&unit),
                    Err(found) => log::warn(format_args!("scores are rebuilt without the work unit {sha256}: {found}")),
                }
            }
        }
    }
    Ok(replay)
}

fn rebuild(store: &Store, project: &Project, agent_sha256: &str, replay: &Replay) -> Result<()> {
    store.write(|tx| {
        let agent = Agent::lock(tx, project, agent_sha256)?;
        for competency in Competency::all(tx, &agent)? {
            // Nothing is added to a broken chain. It goes on being refused, and reported by an audit.
            let Ok(latest) = competency.latest() else { continue };
            if let Some(rebuilt) = replay.rebuilt(&latest, clock::timestamp(clock::now())) {
                competencies::append(tx, &agent, &rebuilt)?;
            }
        }
        Ok(())
    })
}
