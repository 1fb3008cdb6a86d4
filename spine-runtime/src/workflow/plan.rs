//! What a run knows of its workflow.
//!
//! Invariant: starting a run, taking an edge's answer and writing a record read only the outline. So a service
//! that does no more links nothing that reads a snapshot.

#![allow(missing_docs)]

use std::sync::{Arc, OnceLock};

use spine_core::language::Meaning;
use spine_core::policy::outline::{NodeOutline, Outline};
use spine_core::policy::{Decision, Indexed, Policy};
use spine_core::{json, limits};

#[derive(Debug)]
pub struct Plan {
    pub(super) outline: Outline,
    /// A compiled workflow reads it from its snapshot, on first use.
    policy: OnceLock<Arc<Policy>>,
    indexed: OnceLock<Arc<Indexed>>,
}

impl Plan {
    pub const fn compiled(outline: Outline) -> Self {
        Self { outline, policy: OnceLock::new(), indexed: OnceLock::new() }
    }

    pub(super) fn loaded(policy: Arc<Policy>) -> Self {
        Self { outline: Outline::of(&policy), policy: policy.into(), indexed: OnceLock::new() }
    }

    pub(super) fn policy(&self) -> &Arc<Policy> {
        self.policy.get_or_init(|| {
            let Outline { snapshot, snapshot_sha256, .. } = &self.outline;
            let tape = json::parse_to_depth(snapshot, super::record::DEPTH).map_err(|error| error.message);
            match tape.and_then(|tape| Policy::from_snapshot(tape.root())) {
                Ok(policy) if policy.snapshot_sha256 == *snapshot_sha256 => Arc::new(policy),
                other => unreachable!("a compiled snapshot does not load, which is a bug in Spine: {:?}", other.err()),
            }
        })
    }

    /// A compiled workflow needs it only for a trial, where the budget does not allow for a scan of every rule.
    pub(super) fn indexed(&self) -> &Arc<Indexed> {
        self.indexed.get_or_init(|| Arc::new(Indexed::new(self.policy().clone())))
    }

    #[inline]
    pub(super) fn node(&self, place: usize) -> &NodeOutline {
        &self.outline.nodes[place]
    }

    pub(super) fn id(&self, node: usize) -> &str {
        &self.node(node).id
    }

    pub(super) fn decision(&self, node: usize) -> &Decision {
        self.policy().nodes[node].decision().expect("only a node with a table is evaluated")
    }

    /// The most bytes that tables may write in a record.
    #[inline]
    pub(super) fn record_limit(&self) -> usize {
        // Language 1 had no limit, but no record of more than this could ever be read back.
        if self.outline.language.has(Meaning::Budget) { limits::RECORD } else { limits::BYTES }
    }
}
