//! Finding the class of a string, in a hash table that is laid out as bytes.

use super::keys::{u32_at, u32_bytes};
use crate::short::are_equal;

/// In eights of bytes.
const MOST_HASHED: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Words<B> {
    /// A power of two of `u32`s, at most a quarter full: a word's place plus 1, or 0.
    pub slots: B,
    /// A `u32` for where each word starts in `text`, and one for the end.
    pub starts: B,
    pub text: B,
}

impl Words<Vec<u8>> {
    pub fn new(words: &[&str]) -> Self {
        let mut slots = vec![0; (words.len() * 4).next_power_of_two()];
        for (place, word) in (1..).zip(words) {
            let mut slot = hash(word.as_bytes()) % slots.len();
            while slots[slot] != 0 {
                slot = (slot + 1) % slots.len();
            }
            slots[slot] = place;
        }
        let ends = words.iter().scan(0, |end, word| {
            *end += word.len() as u32;
            Some(*end)
        });
        Self {
            slots: u32_bytes(slots),
            starts: u32_bytes(std::iter::once(0).chain(ends)),
            text: words.concat().into_bytes(),
        }
    }
}

impl<B: AsRef<[u8]>> Words<B> {
    /// The word's place, or the number of words if it is not one of them.
    #[inline(always)]
    pub fn class(&self, word: &str) -> usize {
        let (slots, starts, text) = (self.slots.as_ref(), self.starts.as_ref(), self.text.as_ref());
        let mut slot = hash(word.as_bytes());
        loop {
            slot &= slots.len() / 4 - 1;
            match u32_at(slots, slot).checked_sub(1) {
                None => return starts.len() / 4 - 1,
                Some(place) if are_equal(&text[u32_at(starts, place)..u32_at(starts, place + 1)], word.as_bytes()) => {
                    return place;
                }
                Some(_) => slot += 1,
            }
        }
    }
}

/// The same on every machine, since the compiler fills the table that the service reads.
#[inline(always)]
fn hash(bytes: &[u8]) -> usize {
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ word) * 0x9E37_79B9_7F4A_7C15;
        (product >> 64) as u64 ^ product as u64
    };
    let (words, rest) = bytes.as_chunks();
    let tail = match (rest.first_chunk(), rest.last_chunk()) {
        (Some(first), Some(last)) => u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last)),
        _ => rest.iter().fold(0, |tail, &byte| tail << 8 | u64::from(byte)),
    };
    // A string that is far longer than any word must not take longer to rule out.
    let words = &words[..words.len().min(MOST_HASHED)];
    let state = words.iter().map(|word| u64::from_le_bytes(*word)).fold(bytes.len() as u64, mix);
    (mix(state, tail) >> 24) as u32 as usize
}

/// The class of a string among a few words.
#[inline(always)]
pub fn position(word: &str, words: &[&str]) -> usize {
    words.iter().position(|known| *known == word).unwrap_or(words.len())
}

/// The class of a string among classes that each start at one of `starts`. The first is empty.
pub fn alphabetical(word: &str, starts: &[impl AsRef<str>]) -> usize {
    starts.partition_point(|start| start.as_ref() <= word) - 1
}
