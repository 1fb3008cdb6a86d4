//! Proofs, one policy at a time, on another thread.

use std::panic;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Weak};

use spine_project::Effort;
use spine_project::editing::Draft;

use crate::findings::{self, Finding};
use crate::{Event, spawn};

/// A proof goes on for as long as its ticket is kept.
pub struct Ticket(Arc<()>);

pub struct Proved {
    pub root: PathBuf,
    pub findings: Vec<Finding>,
    ticket: Weak<()>,
}

impl Proved {
    pub fn is_for(&self, ticket: &Ticket) -> bool {
        self.ticket.ptr_eq(&Arc::downgrade(&ticket.0))
    }
}

pub struct Prover(Sender<(PathBuf, Draft, Weak<()>)>);

impl Prover {
    pub fn start(events: Sender<Event>, budget: u32) -> Self {
        let (jobs, queue) = mpsc::channel();
        spawn(move || {
            for (root, draft, ticket) in queue {
                // A search that is given up may leave its thread's state behind, so each has a new one.
                if let Ok(proved) = spawn(move || prove(root, &draft, ticket, budget)).join() {
                    _ = events.send(Event::Proved(proved));
                }
            }
        });
        Self(jobs)
    }

    pub fn prove(&self, root: PathBuf, draft: Draft) -> Ticket {
        let ticket = Arc::new(());
        _ = self.0.send((root, draft, Arc::downgrade(&ticket)));
        Ticket(ticket)
    }
}

fn prove(root: PathBuf, draft: &Draft, ticket: Weak<()>, budget: u32) -> Proved {
    let give_up_if_unwanted = |_: &str| {
        if ticket.strong_count() == 0 {
            // This unwinds without logging a panic.
            panic::resume_unwind(Box::new(()));
        }
    };
    give_up_if_unwanted("");
    let found = draft.findings(Effort { is_brief: false, budget, watch: &give_up_if_unwanted });
    Proved { root, findings: findings::of(draft, &found), ticket }
}
