//! Rule bitsets: one row for each class, with a bit for each rule in order of precedence.
//!
//! Where that would be too large, neighbouring classes share a row. Such a row holds every rule
//! that accepts any of them, and the few rules that survive all rows are then tested exactly.

use super::keys::{u32_at, u32_bytes};
use super::{ClassSet, Dimension};
use crate::table::Hit;

/// The most that the rows of one dimension should take.
const ROW_BUDGET: usize = 5 << 18;
pub const NARROW: usize = 2;
pub const WIDE: usize = 8;

/// The words that are ANDed at a time.
pub type Chunk<const WORDS: usize> = [[u8; 8]; WORDS];

/// The words in a chunk, for a table of this many rules.
pub fn chunk_words(rules: usize) -> usize {
    if rules <= NARROW * 64 { NARROW } else { WIDE }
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
        let chunk = chunk_words(precedence.len());
        let chunks = precedence.len().div_ceil(chunk * 64).max(1);
        let last_class = dimension.classes.count() - 1;
        let most_rows = (ROW_BUDGET / (chunks * chunk * 8)).max(256);
        let shift = (0..32).find(|shift| ((last_class >> shift) as usize) < most_rows).unwrap_or(31);
        let sets: Vec<&ClassSet> = precedence.iter().map(|&rule| dimension.accepted(rule as usize)).collect();

        // Flip a rule's bit where each of its runs starts and ends, then carry the flips down.
        let (row_count, stride) = ((last_class >> shift) as usize + 1, chunks * chunk);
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
            let chunk_of = |word: usize| (word / chunk) as u32;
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
    pub fn row<const WORDS: usize>(&self, class: usize) -> &[Chunk<WORDS>] {
        &self.rows.as_ref().as_chunks().0.as_chunks().0[(class >> self.shift) * self.chunks..][..self.chunks]
    }

    #[inline(never)]
    pub(super) fn accepts(&self, bit: usize, class: usize) -> bool {
        let (starts, runs) = (self.starts.as_ref(), self.runs.as_ref());
        let holds = |run: usize| (u32_at(runs, 2 * run)..u32_at(runs, 2 * run + 1)).contains(&class);
        (u32_at(starts, bit)..u32_at(starts, bit + 1)).any(holds)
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

impl<B: AsRef<[u8]>> Policy<B> {
    /// The rule of a bit, counted from 1.
    #[inline(always)]
    pub fn rule(&self, bit: usize) -> u32 {
        let precedence = self.precedence.as_ref();
        1 + if precedence.is_empty() { bit } else { u32_at(precedence, bit) } as u32
    }
}

#[inline(always)]
fn rows_of<'a, const WORDS: usize, const N: usize>(
    dimensions: &'a [Bits<&[u8]>; N],
    classes: &[usize; N],
) -> [&'a [Chunk<WORDS>]; N] {
    let mut rows: [&[Chunk<WORDS>]; N] = [&[]; N];
    for at in 0..N {
        rows[at] = dimensions[at].row(classes[at]);
    }
    rows
}

/// For generated code, where the number of dimensions is a constant and the loops unroll.
#[inline(always)]
pub fn find<const WORDS: usize, const N: usize>(
    dimensions: &[Bits<&[u8]>; N],
    classes: [usize; N],
    policy: &Policy<&[u8]>,
) -> Hit {
    first(dimensions, &classes, &rows_of::<WORDS, N>(dimensions, &classes), policy)
}

/// The same for every rule that matches, as a bit in order of precedence.
#[inline(always)]
pub fn find_all<const WORDS: usize, const N: usize, const RULE_WORDS: usize>(
    dimensions: &[Bits<&[u8]>; N],
    classes: [usize; N],
) -> [u64; RULE_WORDS] {
    let mut matched = [0; RULE_WORDS];
    if dimensions.iter().all(|dimension| dimension.shift == 0) {
        let rows = rows_of::<WORDS, N>(dimensions, &classes);
        let word = |at: usize| rows.iter().fold(u64::MAX, |all, row| all & u64::from_le_bytes(row.as_flattened()[at]));
        return std::array::from_fn(word);
    }
    search(dimensions, &classes, &rows_of::<WORDS, N>(dimensions, &classes), |bit| {
        matched[bit / 64] |= 1 << (bit % 64);
        true
    });
    matched
}

#[inline(always)]
pub fn first<const WORDS: usize, B: AsRef<[u8]>>(
    dimensions: &[Bits<B>],
    classes: &[usize],
    rows: &[&[Chunk<WORDS>]],
    policy: &Policy<B>,
) -> Hit {
    // With one narrow chunk, whether anything matched needs no branch.
    if WORDS == NARROW
        && !policy.is_unique
        && dimensions.iter().all(|dimension| dimension.shift == 0)
        && policy.precedence.as_ref().is_empty()
    {
        let word = |at: usize| rows.iter().fold(u64::MAX, |common, row| common & u64::from_le_bytes(row[0][at]));
        let common = u128::from(word(1)) << 64 | u128::from(word(0));
        return std::hint::select_unpredictable(common == 0, Hit::Nothing, Hit::Rule(common.trailing_zeros() + 1));
    }
    let mut hit = Hit::Nothing;
    search(dimensions, classes, rows, |bit| {
        let rule = policy.rule(bit);
        hit = if let Hit::Rule(first) = hit { Hit::Clash(first, rule) } else { Hit::Rule(rule) };
        policy.is_unique && hit == Hit::Rule(rule)
    });
    hit
}

/// Visits each rule that matches, for as long as `visit` is true. `rows` are those of `classes`,
/// and there is at least one.
#[inline(always)]
pub fn search<const WORDS: usize, B: AsRef<[u8]>>(
    dimensions: &[Bits<B>],
    classes: &[usize],
    rows: &[&[Chunk<WORDS>]],
    mut visit: impl FnMut(usize) -> bool,
) {
    let (mut start, mut end) = (0, dimensions[0].chunks);
    for (dimension, class) in dimensions.iter().zip(classes) {
        let (spans, row) = (dimension.spans.as_ref(), class >> dimension.shift);
        if !spans.is_empty() {
            (start, end) = (start.max(u32_at(spans, 2 * row)), end.min(u32_at(spans, 2 * row + 1)));
        }
    }
    for chunk in start..end {
        let mut common = [u64::MAX; WORDS];
        for row in rows {
            let chunk = &row[chunk];
            for word in 0..WORDS {
                common[word] &= u64::from_le_bytes(chunk[word]);
            }
        }
        if common.iter().fold(0, |any, word| any | word) == 0 {
            continue;
        }
        // A mask of the words that are not zero, so that finding the first takes no branch.
        let mut occupied = (0..WORDS).fold(0u32, |mask, word| mask | u32::from(common[word] != 0) << word);
        while occupied != 0 {
            let word = occupied.trailing_zeros() as usize % WORDS;
            let bit = (chunk * WORDS + word) * 64 + common[word].trailing_zeros() as usize;
            if accepts(dimensions, classes, bit) && !visit(bit) {
                return;
            }
            common[word] &= common[word] - 1;
            occupied &= !(u32::from(common[word] == 0) << word);
        }
    }
}

#[inline(always)]
fn accepts<B: AsRef<[u8]>>(dimensions: &[Bits<B>], classes: &[usize], bit: usize) -> bool {
    let mut accepts = true;
    for (dimension, &class) in dimensions.iter().zip(classes) {
        accepts &= dimension.shift == 0 || dimension.accepts(bit, class);
    }
    accepts
}
