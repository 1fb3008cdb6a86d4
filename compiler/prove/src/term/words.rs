//! Strings as places on the number line, in their own order.
//!
//! Between any two places there is room for more, so every string has one. That makes `=`, `<` and
//! `starts with` bounds on a number.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use super::Rational;

/// Between the last string and a later one. It can be halved many times before a fraction is needed.
const ROOM: i64 = 1 << 32;

pub struct Words {
    places: BTreeMap<Arc<str>, Rational>,
    words: BTreeMap<Rational, Arc<str>>,
}

impl Default for Words {
    fn default() -> Self {
        Self { places: [("".into(), Rational::ZERO)].into(), words: [(Rational::ZERO, "".into())].into() }
    }
}

impl Words {
    pub fn place(&mut self, word: &str) -> Rational {
        if let Some(place) = self.places.get(word) {
            return place.clone();
        }
        let before = self.places.range::<str, _>((Unbounded, Excluded(word))).next_back();
        let before = before.map_or(&Rational::ZERO, |(_, place)| place);
        let place = match self.places.range::<str, _>((Excluded(word), Unbounded)).next() {
            Some((_, after)) => &(before + after) * &Rational::HALF,
            None => before + &ROOM.into(),
        };
        self.add(word.into(), place.clone());
        place
    }

    /// Places many at once, the middle one first, so that their places stay short.
    pub fn place_all(&mut self, sorted: &[&str]) {
        let (before, rest) = sorted.split_at(sorted.len() / 2);
        if let Some((middle, after)) = rest.split_first() {
            self.place(middle);
            self.place_all(before);
            self.place_all(after);
        }
    }

    /// The string at a place. If none is there yet, one is made up that fits between its neighbours.
    pub fn word(&mut self, place: &Rational) -> Option<Arc<str>> {
        let (found, before) = self.words.range(..=place).next_back()?;
        if found == place {
            return Some(before.clone());
        }
        let after = self.words.range(place..).next().map(|(_, word)| word);
        let longer = ["a", "A", "1", " ", "\0"].map(|letter| format!("{before}{letter}"));
        let fits = |word: &String| word.as_str() > &**before && after.is_none_or(|after| word.as_str() < &**after);
        let word: Arc<str> = std::iter::once("other".to_owned()).chain(longer).find(fits)?.into();
        self.add(word.clone(), place.clone());
        Some(word)
    }

    fn add(&mut self, word: Arc<str>, place: Rational) {
        self.places.insert(word.clone(), place.clone());
        self.words.insert(place, word);
    }
}

/// The least string that is above all those with this prefix, if there is one.
pub fn past_prefix(prefix: &str) -> Option<String> {
    let mut past = prefix.trim_end_matches(char::MAX).to_owned();
    let last = past.pop()?;
    past.extend((last..=char::MAX).nth(1));
    Some(past)
}
