//! What has been given to each node of a run.

use spine_core::value::Value;

use super::decision::Made;
use super::entries::Answer;

#[derive(Default)]
pub(super) struct Given {
    /// An edge node's answer, or a human node's draft.
    pub answer: Option<Answer>,
    /// For an edge node: whether its `only_if` is not true, so that it takes no answer.
    pub is_skipped: bool,
    pub is_draft_skipped: bool,
    pub decision: Option<Made>,
}

impl Given {
    pub const NOTHING: &Self = &Self { answer: None, is_skipped: false, is_draft_skipped: false, decision: None };

    /// The list ends at the last node that has been given anything, so most runs never make one.
    #[inline]
    pub fn at(all: &[Self], node: usize) -> &Self {
        all.get(node).unwrap_or(Self::NOTHING)
    }

    /// Every output, if the node's person overrode any.
    pub fn overridden(&self) -> Option<&[Value]> {
        self.decision.as_ref().filter(|made| made.is_override).map(|made| &made.outputs[..])
    }

    pub fn at_mut(all: &mut Vec<Self>, node: usize) -> &mut Self {
        if all.len() <= node {
            all.resize_with(node + 1, Self::default);
        }
        &mut all[node]
    }
}
