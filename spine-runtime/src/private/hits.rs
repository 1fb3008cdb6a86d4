//! From the classes of a case to the rules that count.

use spine_core::error::Site;
use spine_core::index::bits::Policy;
use spine_core::index::keys::u32_at;
use spine_core::language::Language;
use spine_core::table::{Aggregation, Hit, Total};
use spine_core::value::Value;

use crate::Error;

pub(crate) const AS_WRITTEN: Policy<&[u8]> = Policy { is_unique: false, precedence: &[] };

/// A bit for each rule of a small table.
#[inline]
pub fn matched<const RULES: usize>(rules: [bool; RULES]) -> [u64; 1] {
    [rules.iter().rev().fold(0, |bits, matches| bits << 1 | u64::from(*matches))]
}

/// `winners` has a `u32` for each class: its rule, or 0 for none.
#[inline]
pub fn winner(winners: &[u8], class: usize) -> Hit {
    match u32_at(winners, class) {
        0 => Hit::Nothing,
        rule => Hit::Rule(rule as u32),
    }
}

/// For a table in which no column tells the rules apart.
pub fn every_rule<const WORDS: usize>(rules: usize) -> [u64; WORDS] {
    std::array::from_fn(|word| u64::MAX >> (64 * (word + 1)).saturating_sub(rules))
}

/// The rules whose bits are set, counted from 1.
#[inline]
pub fn rules<'a>(matched: &'a [u64], policy: &Policy<&'static [u8]>) -> impl Iterator<Item = u32> + Clone + use<'a> {
    let (policy, mut word, mut bits) = (*policy, 0, matched.first().copied().unwrap_or(0));
    std::iter::from_fn(move || {
        while bits == 0 {
            word += 1;
            bits = *matched.get(word)?;
        }
        let bit = word * 64 + bits.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(policy.rule(bit))
    })
}

#[inline]
pub fn total_of(
    matched: &[u64],
    has_default: bool,
    by: Aggregation,
    is_integer: bool,
    site: Site<'_>,
    value: impl Fn(u32) -> Result<Value, Error>,
) -> Result<Value, Error> {
    let (mut total, is_default) =
        (Total::new(by, Language::CURRENT), has_default && matched.iter().all(|&word| word == 0));
    for rule in rules(matched, &AS_WRITTEN).chain(is_default.then_some(0)) {
        site.computed(total.add(value(rule)?))?;
    }
    site.computed(total.finish(is_integer))
}
