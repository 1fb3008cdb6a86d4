//! What a compiled table returns if every rule that matches counts.

use std::fmt;

use spine_core::index::bits::Policy;

use crate::__private::{TableOutputs, rules};
use crate::{Error, ToJson, Verdict};

/// Generated for the outputs of a table that lists its hits.
#[doc(hidden)]
pub trait Listing: TableOutputs + Sized + 'static {
    const POLICY: Policy<&'static [u8]>;

    /// The outputs of a rule, or of the default for 0, unless any of them is computed.
    fn literal(rule: u32) -> Option<&'static Self>;

    /// Writes an object with a list for each output.
    fn write_columns<'a>(rows: impl Iterator<Item = &'a Self> + Clone, out: &mut String);
}

/// The hits of a `RULE ORDER`, `OUTPUT ORDER` or plain `COLLECT` table. It holds nothing on the heap.
///
/// As JSON, `outputs` has a list for each output, with an item for each hit.
#[derive(Clone, PartialEq, Eq)]
pub struct Hits<O, const WORDS: usize, const COMPUTED: usize> {
    matched: [u64; WORDS],
    is_default: bool,
    /// The outputs of the hits that are not all literals, in order.
    computed: [Option<O>; COMPUTED],
}

/// Computes the outputs of every hit now, so that going through them cannot fail.
#[doc(hidden)]
#[inline]
pub fn listed<O: Listing, const WORDS: usize, const COMPUTED: usize>(
    matched: [u64; WORDS],
    has_default: bool,
    row: impl Fn(u32) -> Result<O, Error>,
) -> Result<Hits<O, WORDS, COMPUTED>, Error> {
    let (is_default, mut computed) = (has_default && matched == [0; WORDS], [const { None }; COMPUTED]);
    let mut slots = computed.iter_mut();
    let mut compute = |rule: u32| {
        if O::literal(rule).is_none()
            && let Some(slot) = slots.next()
        {
            *slot = Some(row(rule)?);
        }
        Ok(())
    };
    if is_default {
        compute(0)?;
    } else if COMPUTED > 0 {
        rules(&matched, &O::POLICY).try_for_each(compute)?;
    }
    Ok(Hits { matched, is_default, computed })
}

impl<O: Listing, const WORDS: usize, const COMPUTED: usize> Hits<O, WORDS, COMPUTED> {
    /// Each hit, in the table's order. If no rule matches, the default is the one hit.
    pub fn iter(&self) -> impl Iterator<Item = Verdict<&O>> + Clone {
        let mut computed = self.computed.iter().flatten();
        let (mut rules, mut is_default) = (self.matched_rules(), self.is_default);
        std::iter::from_fn(move || {
            let rule = if std::mem::take(&mut is_default) { 0 } else { rules.next()? };
            Some(Verdict { outputs: O::literal(rule).or_else(|| computed.next())?, rule })
        })
    }

    /// The number of hits.
    #[must_use]
    pub fn len(&self) -> usize {
        self.matched.iter().map(|word| word.count_ones() as usize).sum::<usize>() + usize::from(self.is_default)
    }

    /// Whether there is no hit, and no default either.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The rules that match, counted from 1, in the table's order.
    pub fn matched_rules(&self) -> impl Iterator<Item = u32> + Clone {
        rules(&self.matched, &O::POLICY)
    }

    /// Whether no rule matched, so that the table's default applied.
    #[must_use]
    pub fn is_default(&self) -> bool {
        self.is_default
    }

    pub(crate) fn write_outputs(&self, out: &mut String) {
        O::write_columns(self.iter().map(|hit| hit.outputs), out);
    }
}

impl<O: Listing + fmt::Debug, const WORDS: usize, const COMPUTED: usize> fmt::Debug for Hits<O, WORDS, COMPUTED> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<O: Listing, const WORDS: usize, const COMPUTED: usize> ToJson for Hits<O, WORDS, COMPUTED> {
    fn write(&self, out: &mut String) {
        spine_core::verdict::write_collected(O::HEADING, self.matched_rules(), self.is_default, out, |out| {
            self.write_outputs(out)
        });
    }
}

impl<O: Listing, const WORDS: usize, const COMPUTED: usize> serde::Serialize for Hits<O, WORDS, COMPUTED> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        crate::__private::serialize(self, serializer)
    }
}

/// The result of a `COLLECT` table with `SUM`, `MIN`, `MAX` or `COUNT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Aggregate<O, const WORDS: usize> {
    /// The one combined output.
    pub outputs: O,
    matched: [u64; WORDS],
    is_default: bool,
}

#[doc(hidden)]
#[inline]
pub fn aggregate<O, const WORDS: usize>(outputs: O, matched: [u64; WORDS], has_default: bool) -> Aggregate<O, WORDS> {
    Aggregate { outputs, matched, is_default: has_default && matched == [0; WORDS] }
}

impl<O, const WORDS: usize> Aggregate<O, WORDS> {
    /// The rules that match, counted from 1.
    pub fn matched_rules(&self) -> impl Iterator<Item = u32> + Clone {
        rules(&self.matched, &crate::__private::AS_WRITTEN)
    }

    /// Whether no rule matched, so that the table's default applied.
    #[must_use]
    pub fn is_default(&self) -> bool {
        self.is_default
    }
}

impl<O: TableOutputs, const WORDS: usize> ToJson for Aggregate<O, WORDS> {
    fn write(&self, out: &mut String) {
        spine_core::verdict::write_collected(O::HEADING, self.matched_rules(), self.is_default, out, |out| {
            self.outputs.write(out)
        });
    }
}

impl<O: TableOutputs, const WORDS: usize> serde::Serialize for Aggregate<O, WORDS> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        crate::__private::serialize(self, serializer)
    }
}
