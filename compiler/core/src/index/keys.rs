//! Finding the class of a number or a date, without branches.
//!
//! A decimal `x` becomes the key `2 * floor(x * 10^scale)`, plus 1 if that was inexact. Keys
//! compare with the keys of the cuts exactly as the decimals do.
//!
//! Tables are bytes in little-endian order, because rustc compiles a byte string at once.

use crate::Decimal;
use crate::domain::Cut;

/// Keys are clamped to this, and cuts stay well inside it.
pub(crate) const FAR: i64 = 1 << 61;
/// With a finer scale than the cuts need, most inputs are multiplied and none is divided.
const ROOMY_SCALE: u32 = 6;
const POWERS: [i64; 9] = [2, 20, 200, 2_000, 20_000, 200_000, 2_000_000, 20_000_000, 200_000_000];

#[inline(always)]
pub fn of_decimal(value: Decimal, scale: u32) -> i64 {
    let parts = value.unpack();
    match POWERS.get(scale.wrapping_sub(parts.scale) as usize) {
        Some(&power) if parts.hi | parts.mid == 0 => {
            let magnitude = i64::from(parts.lo) * power;
            if parts.negative { -magnitude } else { magnitude }
        }
        _ => of_any_decimal(value, scale),
    }
}

#[inline(never)]
pub(crate) fn of_any_decimal(value: Decimal, scale: u32) -> i64 {
    let mantissa = value.mantissa();
    let key = match scale.checked_sub(value.scale()) {
        Some(finer) => mantissa.saturating_mul(2 * 10i128.pow(finer)),
        None => {
            let unit = 10i128.pow(value.scale() - scale);
            2 * mantissa.div_euclid(unit) + i128::from(mantissa % unit != 0)
        }
    };
    key.clamp((-FAR).into(), FAR.into()) as i64
}

/// The key at scale 0 of an integer or a day number.
#[inline(always)]
pub fn of_integer(value: i64) -> i64 {
    value.clamp(-FAR, FAR) * 2
}

/// A scale, and the key of each cut at that scale. `None` if the cuts are too far apart in size.
pub fn of_cuts(cuts: &[Cut], is_whole: bool) -> Option<(u32, Vec<i64>)> {
    let at_scale = |scale: u32| {
        // A cut between two whole numbers has an odd key already, on either side of its value.
        let key =
            |cut: &Cut| Some(of_any_decimal(cut.at, scale) | i64::from(cut.after)).filter(|key| key.abs() < FAR / 2);
        Some((scale, cuts.iter().map(key).collect::<Option<_>>()?))
    };
    let finest = cuts.iter().map(|cut| cut.at.normalize().scale()).max().unwrap_or(0);
    if is_whole { at_scale(0) } else { at_scale(finest.max(ROOMY_SCALE)).or_else(|| at_scale(finest)) }
}

/// The class of a key among a few cuts.
#[inline(always)]
pub fn count_below(key: i64, cuts: &[i64]) -> usize {
    cuts.iter().map(|&cut| usize::from(cut <= key)).sum()
}

/// The class of a decimal among cuts that have no keys.
pub fn search_exactly(value: Decimal, cuts: &[Cut]) -> usize {
    cuts.partition_point(|cut| cut.is_below(value))
}

#[inline(always)]
pub fn u32_at(bytes: &[u8], index: usize) -> usize {
    u32::from_le_bytes(bytes.as_chunks().0[index]) as usize
}

pub(super) fn u32_bytes(values: impl IntoIterator<Item = u32>) -> Vec<u8> {
    values.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// Many cuts: a bucket gives the first class that a key can be in, and a few probes finish.
#[derive(Clone, Copy, Debug)]
pub struct Buckets<B> {
    pub base: i64,
    pub shift: u32,
    pub probes: u32,
    /// A `u32` for each bucket.
    pub first: B,
    /// An `i64` for each cut, and padding for the probes.
    pub cuts: B,
}

impl Buckets<Vec<u8>> {
    pub fn new(keys: &[i64]) -> Self {
        let base = keys.first().copied().unwrap_or(0);
        let width = keys.last().map_or(0, |last| last - base);
        let shift = (0..63)
            .find(|shift| (width >> shift) < (8 * keys.len()).min(2 * keys.len() + 1024).max(2) as i64)
            .unwrap_or(62);
        let start_of = |bucket: i64| keys.partition_point(|&key| (key - base) >> shift < bucket) as u32;
        let first: Vec<u32> = (0..=(width >> shift) + 1).map(start_of).collect();
        let fullest = first.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0);
        let probes = u32::BITS - fullest.leading_zeros();
        let padded = keys.iter().copied().chain(std::iter::repeat_n(i64::MAX, 1 << probes));
        Self { base, shift, probes, first: u32_bytes(first), cuts: padded.flat_map(i64::to_le_bytes).collect() }
    }
}

impl<B: AsRef<[u8]>> Buckets<B> {
    #[inline(always)]
    pub fn class(&self, key: i64) -> usize {
        let (first, cuts) = (self.first.as_ref(), self.cuts.as_ref().as_chunks().0);
        let bucket = ((key - self.base) >> self.shift).clamp(0, first.len() as i64 / 4 - 1);
        let mut class = u32_at(first, bucket as usize);
        if self.probes == 2 {
            // Three loads that do not wait for each other beat two that do.
            return class
                + cuts[class..class + 3].iter().map(|cut| usize::from(i64::from_le_bytes(*cut) <= key)).sum::<usize>();
        }
        for probe in (0..self.probes).rev() {
            class += usize::from(i64::from_le_bytes(cuts[class + (1 << probe) - 1]) <= key) << probe;
        }
        class
    }
}
