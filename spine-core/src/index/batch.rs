//! Searching the bitsets for many cases at once.
//!
//! One call stops at the first chunk with a hit, which is a branch that no processor can predict.
//! Here each chunk is tried for all the cases that are still open, so there is no such branch, and
//! the chunk's rows stay in the cache meanwhile.

use super::bits::{self, Bits, Policy, WIDE};
use crate::table::Hit;

/// The cases that are searched together.
pub const BLOCK: usize = 1024;

/// Whether `find_each` is quicker than a call for each case, and gives the same.
pub fn suits<B: AsRef<[u8]>>(dimensions: &[Bits<B>], policy: &Policy<B>) -> bool {
    !policy.is_unique && dimensions.iter().all(|dimension| dimension.spans.as_ref().is_empty())
}

/// The first rule that each case matches. There are at most `BLOCK` cases.
#[inline(always)]
pub fn find_each<const N: usize>(
    dimensions: &[Bits<&[u8]>; N],
    policy: &Policy<&[u8]>,
    classes: &[[u32; N]],
    hits: &mut [Hit; BLOCK],
) {
    let common = |case: usize, chunk: usize| {
        let mut common = [u64::MAX; WIDE];
        for (dimension, &class) in dimensions.iter().zip(&classes[case]) {
            let words = &dimension.row::<WIDE>(class as usize)[chunk];
            for word in 0..WIDE {
                common[word] &= u64::from_le_bytes(words[word]);
            }
        }
        common
    };
    let (mut open, mut count): ([u16; BLOCK], _) = (std::array::from_fn(|case| case as u16), classes.len());
    let mut last = [[0; WIDE]; BLOCK];
    let mut chunks = [0u16; BLOCK];
    for chunk in 0..dimensions[0].chunks {
        let mut kept = 0;
        for at in 0..count {
            let case = usize::from(open[at % BLOCK]) % BLOCK;
            let words = common(case, chunk);
            (last[case], chunks[case], open[kept % BLOCK]) = (words, chunk as u16, case as u16);
            kept += usize::from(words.iter().fold(0, |any, word| any | word) == 0);
        }
        count = kept;
    }
    for (case, classes) in classes.iter().enumerate().take(BLOCK) {
        let words = &last[case];
        let word = (0..WIDE)
            .rev()
            .fold(WIDE - 1, |first, word| std::hint::select_unpredictable(words[word] != 0, word, first));
        let bit = (usize::from(chunks[case]) * WIDE + word) * 64 + words[word % WIDE].trailing_zeros() as usize;
        let is_hit = words[word % WIDE] != 0;
        let rule = policy.rule(std::hint::select_unpredictable(is_hit, bit, 0));
        hits[case] = std::hint::select_unpredictable(is_hit, Hit::Rule(rule), Hit::Nothing);
        // A shared row holds rules that may not accept the class.
        if dimensions.iter().any(|dimension| dimension.shift > 0)
            && is_hit
            && !bits::accepts(dimensions, &classes.map(|class| class as usize), bit)
        {
            hits[case] = bits::find::<WIDE, N>(dimensions, classes.map(|class| class as usize), policy);
        }
    }
}
