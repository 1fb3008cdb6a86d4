//! The index of a table that is loaded at run time, packed as generated code packs it.

use std::borrow::Cow;
use std::sync::Arc;

use super::bits::{self, Bits, Chunk, Policy};
use super::keys::{self, Buckets};
use super::words::{self, Words};
use super::{Classes, Index, Layout};
use crate::date;
use crate::domain::Cut;
use crate::table::{Hit, HitPolicy, Table};
use crate::value::Value;

/// Most tables have no more dimensions than this, and so need little room on the stack.
const USUAL: usize = 12;
const MOST: usize = crate::limits::COLUMNS;

#[derive(Debug)]
pub struct Matcher {
    finders: Vec<Finder>,
    bits: Vec<Bits<Vec<u8>>>,
    policy: Policy<Vec<u8>>,
    rules: usize,
}

#[derive(Debug)]
struct Finder {
    column: usize,
    null: usize,
    search: Search,
}

#[derive(Debug)]
enum Search {
    Keyed(u32, Buckets<Vec<u8>>),
    Exact(Vec<Cut>),
    Words(Words<Vec<u8>>),
    Alphabetical(Vec<Arc<str>>),
    /// The class of `true`, and of `false`.
    Boolean(usize, usize),
}

impl Matcher {
    pub fn new(table: &Table, index: &Index) -> Self {
        let is_unique = table.hit_policy == HitPolicy::Unique;
        Self {
            finders: index.tested().map(|dimension| Finder::new(dimension.columns[0], &dimension.classes)).collect(),
            bits: index.tested().map(|dimension| Bits::new(dimension, &index.precedence)).collect(),
            policy: Policy::new(is_unique, &index.precedence),
            rules: table.rules.len(),
        }
    }

    pub fn hit(&self, columns: &[Cow<'_, Value>]) -> Hit {
        let mut hit = Hit::Nothing;
        self.visit(columns, &mut |rule| {
            hit = if let Hit::Rule(first) = hit { Hit::Clash(first, rule) } else { Hit::Rule(rule) };
            self.policy.is_unique && hit == Hit::Rule(rule)
        });
        hit
    }

    /// Every rule that matches, in order of precedence.
    pub fn all(&self, columns: &[Cow<'_, Value>]) -> Vec<u32> {
        let mut rules = Vec::new();
        self.visit(columns, &mut |rule| {
            rules.push(rule);
            true
        });
        rules
    }

    fn visit(&self, columns: &[Cow<'_, Value>], visit: &mut dyn FnMut(u32) -> bool) {
        let mut visit = |bit| visit(self.policy.rule(bit));
        match (self.finders.len(), bits::chunk_words(self.rules) == bits::NARROW) {
            (0, _) => _ = (0..self.rules).all(visit),
            (..=USUAL, true) => self.search::<{ bits::NARROW }, USUAL>(columns, &mut visit),
            (..=USUAL, false) => self.search::<{ bits::WIDE }, USUAL>(columns, &mut visit),
            (_, true) => self.search::<{ bits::NARROW }, MOST>(columns, &mut visit),
            (_, false) => self.search::<{ bits::WIDE }, MOST>(columns, &mut visit),
        }
    }

    #[inline(never)]
    fn search<const WORDS: usize, const ROOM: usize>(
        &self,
        columns: &[Cow<'_, Value>],
        visit: &mut dyn FnMut(usize) -> bool,
    ) {
        let (mut classes, mut rows): (_, [&[Chunk<WORDS>]; ROOM]) = ([0; ROOM], [&[]; ROOM]);
        for (at, (finder, bits)) in self.finders.iter().zip(&self.bits).enumerate() {
            classes[at] = finder.class(&columns[finder.column]);
            rows[at] = bits.row(classes[at]);
        }
        bits::search(&self.bits, &classes[..self.bits.len()], &rows[..self.bits.len()], visit);
    }
}

impl Finder {
    fn new(column: usize, classes: &Classes) -> Self {
        let strings = || classes.definite().iter().filter_map(Value::as_str);
        let search = match &classes.layout {
            Layout::Ordered { set, cuts, .. } => match keys::of_cuts(cuts, set.is_whole()) {
                Some((scale, keys)) => Search::Keyed(scale, Buckets::new(&keys)),
                None => Search::Exact(cuts.clone()),
            },
            Layout::Listed { classes, .. } if strings().next().is_none() => {
                let class = |value: bool| classes.get(&value.into()).map_or(0, |&class| class as usize);
                Search::Boolean(class(true), class(false))
            }
            Layout::Listed { classes, .. } => {
                Search::Words(Words::new(&strings().take(classes.len()).collect::<Vec<_>>()))
            }
            Layout::Alphabetical => Search::Alphabetical(strings().map(Arc::from).collect()),
        };
        Self { column, null: classes.count() as usize - 1, search }
    }

    #[inline]
    fn class(&self, value: &Value) -> usize {
        match (&self.search, value) {
            (Search::Keyed(scale, buckets), Value::Number(number)) => buckets.class(keys::of_decimal(*number, *scale)),
            (Search::Keyed(_, buckets), Value::Date(day)) => buckets.class(keys::of_integer(date::to_days(*day))),
            (Search::Keyed(scale, buckets), Value::Temporal(value)) => {
                buckets.class(keys::of_decimal(value.amount, *scale))
            }
            (Search::Exact(cuts), Value::Temporal(value)) => keys::search_exactly(value.amount, cuts),
            (Search::Exact(cuts), Value::Number(number)) => keys::search_exactly(*number, cuts),
            (Search::Words(known), Value::String(word)) => known.class(word),
            (Search::Alphabetical(starts), Value::String(word)) => words::alphabetical(word, starts),
            (Search::Boolean(class, _), Value::Boolean(true)) | (Search::Boolean(_, class), Value::Boolean(false)) => {
                *class
            }
            _ => self.null,
        }
    }
}
