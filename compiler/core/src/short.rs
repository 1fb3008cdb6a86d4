//! Short strings as integers. Keys and the words of closed sets are mostly a few bytes long, and
//! for those a call to `memcmp` costs more than the comparison.

const MOST_BYTES: usize = 16;

/// Equal for two strings of at most 16 bytes exactly if they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Packed {
    first: u64,
    last: u64,
    length: usize,
}

impl Packed {
    /// The two ends overlap, and between them hold every byte.
    #[inline(always)]
    fn new(text: impl AsRef<[u8]>) -> Self {
        let bytes = text.as_ref();
        let (first, last) = if let Some((first, last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
            (u64::from_le_bytes(*first), u64::from_le_bytes(*last))
        } else if let Some((first, last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
            (u32::from_le_bytes(*first).into(), u32::from_le_bytes(*last).into())
        } else if let Some((first, last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
            (u16::from_le_bytes(*first).into(), u16::from_le_bytes(*last).into())
        } else {
            (bytes.first().copied().unwrap_or(0).into(), 0)
        };
        Self { first, last, length: bytes.len() }
    }

    #[inline(always)]
    fn slot(self, multiplier: u64, shift: u32) -> usize {
        let mixed = self.first.wrapping_add(self.last.rotate_left(29)).wrapping_add((self.length as u64) << 59);
        (mixed.wrapping_mul(multiplier) >> shift) as usize
    }
}

#[inline(always)]
pub fn are_equal<T: AsRef<[u8]> + ?Sized>(a: &T, b: &T) -> bool {
    let (a, b) = (a.as_ref(), b.as_ref());
    a.len() == b.len() && if a.len() <= MOST_BYTES { Packed::new(a) == Packed::new(b) } else { a == b }
}

/// A few short words, in a table where no two collide.
#[derive(Debug)]
pub struct Lookup {
    multiplier: u64,
    shift: u32,
    slots: Vec<(Packed, usize)>,
    count: usize,
}

impl Lookup {
    /// `None` if the words are many or long, or no multiplier that is tried keeps them apart.
    pub fn new(words: &[&str]) -> Option<Self> {
        if words.len() > 32 || words.iter().any(|word| word.len() > MOST_BYTES) {
            return None;
        }
        let (count, size) = (words.len(), (4 * words.len()).next_power_of_two().max(2));
        let with = |multiplier: u64| {
            let (shift, mut slots) = (u64::BITS - size.ilog2(), vec![(Packed::new(""), count); size]);
            for (place, word) in words.iter().map(Packed::new).enumerate() {
                let (_, taken) = std::mem::replace(&mut slots[word.slot(multiplier, shift)], (word, place));
                (taken == count).then_some(())?;
            }
            Some(Self { multiplier, shift, slots, count })
        };
        (1..=256).map(|attempt: u64| attempt.wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1).find_map(with)
    }

    /// The word's place, or the number of words if it is not one of them.
    #[inline(always)]
    pub fn place(&self, word: &str) -> usize {
        let word = Packed::new(word);
        let (known, place) = self.slots[word.slot(self.multiplier, self.shift)];
        if known == word { place } else { self.count }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_change_to_any_byte_or_to_the_length_is_noticed() {
        for length in 0..20 {
            let word = "a".repeat(length);
            let lookup = super::Lookup::new(&["other", &word]);
            assert_eq!(lookup.as_ref().map(|lookup| lookup.place(&word)), (length <= 16).then_some(1));
            assert!(super::are_equal(&word, &"a".repeat(length)));
            let changed = (0..=length).map(|at| format!("{}b{}", &word[..at], &word[length.min(at + 1)..]));
            for other in changed.chain([format!("{word}a"), format!("{word}\0")]) {
                assert!(!super::are_equal(&word, &other), "{other}");
                assert!(lookup.iter().all(|lookup| lookup.place(&other) == 2), "{other}");
            }
        }
    }
}
