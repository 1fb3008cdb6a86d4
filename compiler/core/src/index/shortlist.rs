//! For a table with a key, such as a product code: the few rules that each of its classes leaves.
//!
//! The key's bitsets are large and nearly empty, so reading one misses the cache. These lists do not.

use super::Dimension;

/// A class with more rules than this makes its dimension no key.
const MOST: usize = 8;

#[derive(Debug)]
pub struct Shortlists {
    /// A place among the tested dimensions.
    pub key: usize,
    /// Where each class's bits start, and where the last one's end.
    starts: Vec<u32>,
    bits: Vec<u32>,
}

impl Shortlists {
    pub fn new(key: usize, dimension: &Dimension, precedence: &[u32]) -> Option<Self> {
        let mut lists = vec![Vec::new(); dimension.classes.count() as usize];
        for (bit, &rule) in (0..).zip(precedence) {
            for class in dimension.accepted(rule as usize).classes() {
                let list = &mut lists[class as usize];
                (list.len() < MOST).then(|| list.push(bit))?;
            }
        }
        let ends = lists.iter().scan(0, |end, list| {
            *end += list.len() as u32;
            Some(*end)
        });
        Some(Self { key, starts: std::iter::once(0).chain(ends).collect(), bits: lists.concat() })
    }

    /// The bits of the rules that accept a class, in order of precedence.
    #[inline]
    pub fn of(&self, class: usize) -> &[u32] {
        &self.bits[self.starts[class] as usize..self.starts[class + 1] as usize]
    }
}
