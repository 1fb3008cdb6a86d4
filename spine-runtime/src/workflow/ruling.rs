//! A table's result as a pass sees it, compiled or interpreted.

#![allow(missing_docs)]

use std::borrow::Cow;

use spine_core::value::Value;

use crate::__private::{Listing, TableOutputs};
use crate::{Aggregate, Hits, Verdict};

pub trait Ruling {
    fn rule(&self) -> Option<u32> {
        None
    }

    fn annotation(&self) -> Option<&str> {
        None
    }

    /// The same, to outlive the pass.
    fn kept_annotation(&self) -> Option<Cow<'static, str>> {
        self.annotation().map(|text| text.to_owned().into())
    }

    /// In a table that collects: the rules that match, and whether the default applied.
    fn collected(&self) -> Option<(Vec<u32>, bool)> {
        None
    }

    /// How many rules match, in a table that collects.
    #[inline]
    fn hits(&self) -> usize {
        0
    }

    /// Writes an object with sorted keys.
    fn write_outputs(&self, out: &mut String);
}

/// The outputs of a human node, in the table's order, for a person to be shown.
pub trait Values {
    fn values(&self) -> Vec<Value>;
}

impl<O: Values> Values for Verdict<O> {
    fn values(&self) -> Vec<Value> {
        self.outputs.values()
    }
}

impl<O: TableOutputs> Ruling for Verdict<O> {
    fn rule(&self) -> Option<u32> {
        self.matched_rule_index()
    }

    fn annotation(&self) -> Option<&str> {
        self.matched_rule_annotation()
    }

    fn kept_annotation(&self) -> Option<Cow<'static, str>> {
        self.matched_rule_annotation().map(Cow::Borrowed)
    }

    fn write_outputs(&self, out: &mut String) {
        self.outputs.write(out);
    }
}

impl<O: Listing, const WORDS: usize, const COMPUTED: usize> Ruling for Hits<O, WORDS, COMPUTED> {
    fn collected(&self) -> Option<(Vec<u32>, bool)> {
        Some((self.matched_rules().collect(), self.is_default()))
    }

    #[inline]
    fn hits(&self) -> usize {
        self.len() - usize::from(self.is_default())
    }

    fn write_outputs(&self, out: &mut String) {
        Hits::write_outputs(self, out);
    }
}

impl<O: TableOutputs, const WORDS: usize> Ruling for Aggregate<O, WORDS> {
    fn collected(&self) -> Option<(Vec<u32>, bool)> {
        Some((self.matched_rules().collect(), self.is_default()))
    }

    #[inline]
    fn hits(&self) -> usize {
        self.matched_rules().count()
    }

    fn write_outputs(&self, out: &mut String) {
        self.outputs.write(out);
    }
}
