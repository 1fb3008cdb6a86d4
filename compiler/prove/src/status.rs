//! What the analysis made of each claim, as a value. Nothing is proved until a search says so.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// Another error kept the search from being made.
    #[default]
    NotAnalysed,
    Proved,
    /// A case that breaks it has been run.
    False,
    /// The search neither proved nor broke it.
    Unproven,
    /// An invariant that holds only because no case meets its `given`.
    NeverApplies,
    /// An unproven invariant that every evaluation checks.
    CheckedAtRunTime,
    /// The lint is allowed, so no search was made.
    Allowed,
}

/// Of one use of a table. At another node, other values may reach it.
#[derive(Clone, Debug, Default)]
pub struct Claims {
    /// That some rule or the default covers every input.
    pub complete: Status,
    /// That no two rules clash.
    pub unambiguous: Status,
    /// One for each of its invariants.
    pub invariants: Vec<Status>,
}
