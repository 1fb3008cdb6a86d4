//! A policy that has been through the prover, whatever was found.

use std::sync::Arc;

use spine_core::diagnostic::Diagnostic;
use spine_core::index::Index;
use spine_core::invariant::Invariant;
use spine_core::policy::{Indexed, Policy};
use spine_core::table::Table;

use crate::{Claims, Status};

pub struct ProvedPolicy {
    pub policy: Arc<Policy>,
    /// One for each of its `decisions`.
    pub tables: Vec<Proved>,
    /// One for each of the workflow's own invariants.
    pub invariants: Vec<Status>,
}

impl ProvedPolicy {
    /// The table of the node at this place, unless it is an edge.
    pub fn table_at(&self, place: usize) -> Option<&Proved> {
        self.tables.get(place.checked_sub(self.policy.edges().count())?)
    }

    /// Ready to decide cases, without checking again what is proved of them all.
    pub fn indexed(&self) -> Indexed {
        let is_settled = |(invariant, status): (&Invariant, &Status)| {
            !invariant.is_checked_without_proof || (*status == Status::Proved && !invariant.is_checked_at_run_time)
        };
        let of_tables = self.tables.iter().flat_map(|one| one.table.invariants.iter().zip(&one.claims.invariants));
        if self.policy.invariants.iter().zip(&self.invariants).chain(of_tables).all(is_settled) {
            Indexed::proved(self.policy.clone())
        } else {
            Indexed::new(self.policy.clone())
        }
    }

    pub fn lone_table(&self) -> Option<&Proved> {
        self.policy.lone_table().and(self.tables.first())
    }
}

/// One use of a table.
pub struct Proved {
    pub table: Arc<Table>,
    pub index: Arc<Index>,
    pub claims: Claims,
    /// Those about this use of the table.
    pub findings: Vec<Diagnostic>,
    pub(crate) is_disjoint: bool,
}

impl Proved {
    /// Whether the first match is proved to be the only one or, in an ANY table, to agree with the rest.
    /// Its cells alone show that, so it holds whatever generated code is given, and no other rule could have failed.
    pub fn is_disjoint(&self) -> bool {
        self.is_disjoint
    }
}
