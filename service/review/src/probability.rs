//! Probabilities as exact decimals, so that every machine computes the same ones.

use std::fmt;

use spine_core::{Decimal, number};

pub(crate) const ONE: u32 = 1_000_000;

/// A decimal from 0 to 1, with six places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Probability(u32);

impl Probability {
    /// 1, which only a trainer's answer reaches.
    pub const CERTAIN: Self = Self(ONE);
    /// 0.7, the score of an agent with no history. At 0.5 no answer would count, and nothing be learnt.
    pub const NEWCOMER: Self = Self(700_000);
    pub(crate) const EVEN: Self = Self(ONE / 2);

    /// `None` above a million.
    #[must_use]
    pub fn from_millionths(millionths: u32) -> Option<Self> {
        (millionths <= ONE).then_some(Self(millionths))
    }

    /// The number of millionths.
    #[must_use]
    pub const fn millionths(self) -> u32 {
        self.0
    }

    /// The same number, without trailing zeros.
    #[must_use]
    pub fn decimal(self) -> Decimal {
        Decimal::new(self.0.into(), 6).normalize()
    }

    /// An agent's standing in several skills: the mean of its scores, where `None` is no history.
    #[must_use]
    pub fn standing(scores: impl IntoIterator<Item = Option<Self>>) -> Self {
        let scores = scores.into_iter().map(|score| u64::from(score.unwrap_or(Self::NEWCOMER).0));
        let (sum, count) = scores.fold((0, 0), |(sum, count), score| (sum + score, count + 1));
        sum.checked_div(count).map_or(Self::NEWCOMER, Self::saturating)
    }

    pub(crate) fn saturating(millionths: u64) -> Self {
        Self(u32::try_from(millionths).map_or(ONE, |millionths| millionths.min(ONE)))
    }

    /// To the nearest millionth.
    pub(crate) fn ratio(part: u64, whole: u64) -> Self {
        Self::saturating((part * u64::from(ONE) + whole / 2) / whole.max(1))
    }

    pub(crate) fn from_decimal(value: Decimal) -> Option<Self> {
        Self::from_millionths(number::to_integer(value.checked_mul(ONE.into())?)?.try_into().ok()?)
    }

    pub(crate) fn complement(self) -> Self {
        Self(ONE - self.0)
    }

    /// A probability whose odds were multiplied by the ratio `old`, had it been by `new`. Neither holds a 0.
    pub(crate) fn recounted(self, old: [Self; 2], new: [Self; 2]) -> Self {
        let product = |factors: [Self; 3]| factors.iter().map(|factor| u128::from(factor.0)).product::<u128>();
        let right = product([self, old[1], new[0]]);
        let wrong = product([self.complement(), old[0], new[1]]);
        Self::saturating((right * u128::from(ONE) / (right + wrong)) as u64)
    }

    /// Held from 0.01 to 0.99, so that no record is beyond being outweighed.
    pub(crate) fn fallible(self) -> Self {
        Self(self.0.clamp(ONE / 100, ONE - ONE / 100))
    }
}

impl fmt::Display for Probability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.decimal().fmt(f)
    }
}
