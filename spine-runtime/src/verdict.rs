//! What a compiled table returns.

use crate::__private::TableOutputs;
use crate::ToJson;

/// The outputs of a table, and the rule that gave them.
///
/// As JSON it is what `spine eval` prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict<O> {
    /// What the table decided.
    pub outputs: O,
    /// Zero for the default.
    pub(crate) rule: u32,
}

impl<O: TableOutputs> Verdict<O> {
    /// The rule that won, counted from 1, or `None` for the default.
    #[inline]
    #[must_use]
    pub fn matched_rule_index(&self) -> Option<u32> {
        (self.rule > 0).then_some(self.rule)
    }

    /// The annotation of the rule that won.
    #[must_use]
    pub fn matched_rule_annotation(&self) -> Option<&'static str> {
        O::ANNOTATIONS.of(self.rule)
    }

    /// Whether no rule matched, so that the table's default applied.
    #[inline]
    #[must_use]
    pub fn is_default(&self) -> bool {
        self.rule == 0
    }

    /// The table's `id`.
    #[must_use]
    pub fn table_id(&self) -> &'static str {
        O::ID
    }

    /// The table's `version`.
    #[must_use]
    pub fn table_version(&self) -> &'static str {
        O::VERSION
    }
}

impl<O: TableOutputs> ToJson for Verdict<O> {
    #[inline]
    fn write(&self, out: &mut String) {
        spine_core::verdict::write(O::HEADING, self.matched_rule_index(), self.matched_rule_annotation(), out, |out| {
            self.outputs.write(out)
        });
    }
}

impl<O: TableOutputs> serde::Serialize for Verdict<O> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        crate::__private::serialize(self, serializer)
    }
}
