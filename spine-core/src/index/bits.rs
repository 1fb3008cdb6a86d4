//! Rule bitsets: one row for each class, with a bit for each rule in order of precedence.
//!
//! Where that would be too large, neighbouring classes share a row. Such a row holds every rule
//! that accepts any of them, and the few rules that survive all rows are then tested exactly.

use super::keys::{u32_at, u32_bytes};
use super::{ClassSet, Dimension};
use crate::table::Hit;

/// The most that the rows of one dimension should take.
const ROW_BUDGET: usize = 5 << 18;
pub const NARROW: usize = 16;
pub const WIDE: usize = 32;

/// The bytes that are ANDed at a time, for a table of this many rules.
pub fn chunk_bytes(rules: usize) -> usize {
    if rules <= NARROW * 8 { NARROW } else { WIDE }
}

#[derive(Clone, Copy, Debug)]
pub struct Bits<B> {
    pub rows: B,
    /// Chunks in a row.
    pub chunks: usize,
    /// A class's row is `class >> shift`.
    pub shift: u32,
    /// For sparse rows, two `u32`s each: the chunks that are not zero.
    pub spans: B,
    /// For shared rows, a `u32` for where each rule's runs start, and one for the end.
    pub starts: B,
    /// For shared rows, two `u32`s for each run of classes that a rule accepts.
    pub runs: B,
}

impl Bits<Vec<u8>> {
    pub fn new(dimension: &Dimension, precedence: &[u32]) -> Self {
        let chunk = chunk_bytes(precedence.len());
        let chunks = precedence.len().div_ceil(chunk * 8).max(1);
        let last_class = dimension.classes.count() - 1;
        let most_rows = (ROW_BUDGET / (chunks * chunk)).max(256);
        let shift = (0..32).find(|shift| ((last_class >> shift) as usize) < most_rows).unwrap_or(31);
        let sets: Vec<&ClassSet> = precedence.iter().map(|&rule| dimension.accepted(rule as usize)).collect();

        // Flip a rule's bit where each of its runs starts and ends, then carry the flips down.
        let (row_count, stride) = ((last_class >> shift) as usize + 1, chunks * chunk / 8);
        let mut words = vec![0u64; (row_count + 1) * stride];
        for (bit, set) in sets.iter().enumerate() {
            let rows: ClassSet =
                set.runs().iter().map(|run| run.start >> shift..((run.end - 1) >> shift) + 1).collect();
            for row in rows.runs().iter().flat_map(|run| [run.start, run.end]) {
                words[row as usize * stride + bit / 64] ^= 1 << (bit % 64);
            }
        }
        words.truncate(row_count * stride);
        let mut rows = Vec::with_capacity(words.len() * 8);
        for at in 0..words.len() {
            words[at] ^= if at < stride { 0 } else { words[at - stride] };
            rows.extend_from_slice(&words[at].to_le_bytes());
        }

        let span = |row: &[u64]| {
            let chunk_of = |word: usize| (word * 8 / chunk) as u32;
            let ends = row.iter().position(|&word| word != 0).zip(row.iter().rposition(|&word| word != 0));
            ends.map_or([0, 0], |(first, last)| [chunk_of(first), chunk_of(last) + 1])
        };
        let spans: Vec<[u32; 2]> = words.chunks(stride).map(span).collect();
        let is_sparse = spans.iter().map(|[start, end]| (end - start) as usize).sum::<usize>() * 2 < row_count * chunks
            && chunks > 1;
        let exact = if shift > 0 { &sets[..] } else { &[] };
        let ends = exact.iter().scan(0, |end, set| {
            *end += set.runs().len() as u32;
            Some(*end)
        });
        Self {
            rows,
            chunks,
            shift,
            spans: u32_bytes(spans.into_iter().flatten().filter(|_| is_sparse)),
            starts: u32_bytes((shift > 0).then_some(0).into_iter().chain(ends)),
            runs: u32_bytes(exact.iter().flat_map(|set| set.runs()).flat_map(|run| [run.start, run.end])),
        }
    }
}

impl<B: AsRef<[u8]>> Bits<B> {
    #[inline(always)]
    pub fn row<const BYTES: usize>(&self, class: usize) -> &[[u8; BYTES]] {
        &self.rows.as_ref().as_chunks().0[(class >> self.shift) * self.chunks..][..self.chunks]
    }

    #[inline(always)]
    fn accepts(&self, bit: usize, class: usize) -> bool {
        let (starts, runs) = (self.starts.as_ref(), self.runs.as_ref());
        let holds = |run: usize| (u32_at(runs, 2 * run)..u32_at(runs, 2 * run + 1)).contains(&class);
        self.shift == 0 || (u32_at(starts, bit)..u32_at(starts, bit + 1)).any(holds)
    }
}

/// How a set bit becomes a result.
#[derive(Clone, Copy, Debug)]
pub struct Policy<B> {
    /// Whether a second match is looked for, and is a clash.
    pub is_unique: bool,
    /// A `u32` for each bit: its rule, from 0. Empty if the rules are in their written order.
    pub precedence: B,
}

impl Policy<Vec<u8>> {
    pub fn new(is_unique: bool, precedence: &[u32]) -> Self {
        Self { is_unique, precedence: u32_bytes(precedence.iter().copied().filter(|_| !precedence.is_sorted())) }
    }
}

/// For generated code, where the number of dimensions is a constant and the loops unroll.
#[inline(always)]
pub fn find<const BYTES: usize, const N: usize>(
    dimensions: &[Bits<&[u8]>; N],
    classes: [usize; N],
    policy: &Policy<&[u8]>,
) -> Hit {
    let mut rows: [&[[u8; BYTES]]; N] = [&[]; N];
    for at in 0..N {
        rows[at] = dimensions[at].row(classes[at]);
    }
    search(dimensions, &classes, &rows, policy)
}

/// `rows` are those of `classes`. There is at least one dimension.
#[inline(always)]
pub fn search<const BYTES: usize, B: AsRef<[u8]>>(
    dimensions: &[Bits<B>],
    classes: &[usize],
    rows: &[&[[u8; BYTES]]],
    policy: &Policy<B>,
) -> Hit {
    let (mut start, mut end) = (0, dimensions[0].chunks);
    for (dimension, class) in dimensions.iter().zip(classes) {
        let (spans, row) = (dimension.spans.as_ref(), class >> dimension.shift);
        if !spans.is_empty() {
            (start, end) = (start.max(u32_at(spans, 2 * row)), end.min(u32_at(spans, 2 * row + 1)));
        }
    }
    let mut hit = Hit::Nothing;
    for chunk in start..end {
        let mut common = [u8::MAX; BYTES];
        for row in rows {
            common.iter_mut().zip(&row[chunk]).for_each(|(common, byte)| *common &= byte);
        }
        let halves = common.as_chunks().0;
        if halves.iter().fold(0, |any, half| any | u128::from_le_bytes(*half)) == 0 {
            continue;
        }
        for (half, bytes) in halves.iter().enumerate() {
            let mut bits = u128::from_le_bytes(*bytes);
            while bits != 0 {
                let bit = chunk * BYTES * 8 + half * 128 + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                if !dimensions.iter().zip(classes).all(|(dimension, &class)| dimension.accepts(bit, class)) {
                    continue;
                }
                let precedence = policy.precedence.as_ref();
                let rule = 1 + if precedence.is_empty() { bit } else { u32_at(precedence, bit) } as u32;
                match hit {
                    Hit::Rule(first) => return Hit::Clash(first, rule),
                    _ if policy.is_unique => hit = Hit::Rule(rule),
                    _ => return Hit::Rule(rule),
                }
            }
        }
    }
    hit
}
