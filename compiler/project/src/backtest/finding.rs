//! What became of one case.

use std::sync::Arc;

use super::counted::Amounts;
use super::result::{Reason, Source};
use super::rules::By;
use super::survey::Place;

/// Why a case could not be decided again.
pub type SetApart = (Reason, String);

/// A case that both versions decided.
pub struct Compared {
    /// There are none if the case is unchanged.
    pub changes: Vec<Change>,
    pub amounts: Vec<Amounts>,
}

pub struct Change {
    pub node: String,
    pub old: Side,
    pub new: Side,
    /// Otherwise it is below the results, and only helps to explain them.
    pub is_result: bool,
}

/// How a node came out under one policy.
#[derive(Clone)]
pub struct Side<B = By> {
    pub by: B,
    /// As canonical JSON.
    pub outputs: Option<String>,
}

impl<B: PartialEq> Side<B> {
    pub const fn without_verdict(by: B) -> Self {
        Self { by, outputs: None }
    }

    /// The same outputs by another rule are no change.
    pub fn is_same(&self, other: &Self) -> bool {
        self.outputs == other.outputs && (self.outputs.is_some() || self.by == other.by)
    }
}

pub struct Finding {
    pub fate: Fate,
    /// `None` for what is no case of this policy. An error says why the case has no group or weight.
    pub place: Result<Option<Place>, String>,
}

pub enum Fate {
    Unchanged(Vec<Amounts>),
    Changed(Arc<Source>, Compared),
    Apart { case: String, reason: Reason, why: String },
}

impl Finding {
    /// `place` is asked only about a case of this policy.
    pub fn new(
        compared: Result<Compared, SetApart>,
        case: impl Fn() -> String,
        facts: &[u8],
        place: impl FnOnce() -> Result<Place, String>,
    ) -> Self {
        let fate = match compared {
            Ok(Compared { changes, amounts }) if changes.is_empty() => Fate::Unchanged(amounts),
            Ok(compared) => {
                let source = Source { case: case(), facts: String::from_utf8_lossy(facts).into_owned() };
                Fate::Changed(Arc::new(source), compared)
            }
            Err((reason, why)) if !reason.is_a_case() => return Self::not_a_case(case(), reason, why),
            Err((reason, why)) => Fate::Apart { case: case(), reason, why },
        };
        Self { fate, place: place().map(Some).map_err(|why| format!("{}: {why}", case())) }
    }

    pub fn not_a_case(case: String, reason: Reason, why: String) -> Self {
        Self { fate: Fate::Apart { case, reason, why }, place: Ok(None) }
    }
}
