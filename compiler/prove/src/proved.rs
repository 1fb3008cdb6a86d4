//! A policy that has been through the prover, whatever was found.

use std::sync::Arc;

use spine_core::diagnostic::Diagnostic;
use spine_core::index::Index;
use spine_core::policy::Policy;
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
