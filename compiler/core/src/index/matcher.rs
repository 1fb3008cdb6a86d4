//! The index of a table that is loaded at run time, packed as generated code packs it.

use std::borrow::Cow;
use std::sync::Arc;

use super::bits::{self, Bits, Chunk, Policy};
use super::keys::{self, Buckets};
use super::shortlist::Shortlists;
use super::words::{self, Words};
use super::{Classes, Index, Layout};
use crate::domain::Cut;
use crate::table::{Hit, HitPolicy, Table};
use crate::value::Value;
use crate::{Decimal, date, short};

/// Most tables have no more dimensions than this, and so need little room on the stack.
const USUAL: usize = 12;
const MOST: usize = crate::limits::COLUMNS;
/// So few cuts are quicker to count than to search.
const FEW: usize = 4;

#[derive(Debug)]
pub struct Matcher {
    finders: Vec<Finder>,
    bits: Vec<Bits<Vec<u8>>>,
    policy: Policy<Vec<u8>>,
    rules: usize,
    /// Whether each class has a row of its own, which is one `u128`.
    is_one_word: bool,
    shortlists: Option<Shortlists>,
}

#[derive(Debug)]
pub struct Finder {
    column: usize,
    null: usize,
    search: Search,
}

#[derive(Debug)]
#[repr(u8)] // A plain tag is quicker to test than one hidden in a field.
enum Search {
    /// The cuts of a number, and then `i64::MAX`.
    Few(u32, [i64; FEW]),
    Keyed(u32, Buckets<Vec<u8>>),
    Exact(Vec<Cut>),
    Short(short::Lookup),
    Words(Words<Vec<u8>>),
    Alphabetical(Vec<Arc<str>>),
    /// The class of `true`, and of `false`.
    Boolean(usize, usize),
}

impl Matcher {
    pub fn new(table: &Table, index: &Index) -> Self {
        let is_unique = table.hit_policy == HitPolicy::Unique;
        let bits: Vec<_> = index.tested().map(|dimension| Bits::new(dimension, &index.precedence)).collect();
        let is_narrow = bits::chunk_words(table.rules.len()) == bits::NARROW;
        let is_exact = |skipped: usize| bits.iter().enumerate().all(|(at, bits)| at == skipped || bits.shift == 0);
        let mut keys = index.tested().enumerate().filter(|(at, _)| !is_narrow && is_exact(*at));
        Self {
            shortlists: keys.find_map(|(at, dimension)| Shortlists::new(at, dimension, &index.precedence)),
            is_one_word: is_narrow && !bits.is_empty() && bits.iter().all(|bits| bits.shift == 0),
            finders: index.tested().map(|dimension| Finder::new(dimension.columns[0], &dimension.classes)).collect(),
            bits,
            policy: Policy::new(is_unique, &index.precedence),
            rules: table.rules.len(),
        }
    }

    pub fn hit(&self, columns: &[Cow<'_, Value>]) -> Hit {
        self.hit_by(|column| &*columns[column])
    }

    /// `value` gives the value of a column.
    #[inline]
    pub fn hit_by<'a>(&self, value: impl Fn(usize) -> &'a Value) -> Hit {
        self.hit_in(|finder| finder.class(value(finder.column)))
    }

    /// The same for columns whose classes have been found.
    #[inline]
    pub fn hit_by_class(&self, class: impl Fn(usize) -> usize) -> Hit {
        self.hit_in(|finder| class(finder.column))
    }

    /// What finds the classes of a column, if any rule tests it.
    pub fn finder_of(&self, column: usize) -> Option<&Finder> {
        self.finders.iter().find(|finder| finder.column == column)
    }

    #[inline]
    fn hit_in(&self, class: impl Fn(&Finder) -> usize) -> Hit {
        if self.is_one_word {
            return self.hit_among(self.matching_in_one_word(class), |bit| bit);
        }
        if let Some(shortlists) = &self.shortlists {
            return self.hit_in_shortlist(shortlists, class);
        }
        let mut hit = Hit::Nothing;
        self.visit(class, &mut |rule| {
            hit = if let Hit::Rule(first) = hit { Hit::Clash(first, rule) } else { Hit::Rule(rule) };
            self.policy.is_unique && hit == Hit::Rule(rule)
        });
        hit
    }

    #[inline]
    fn matching_in_one_word(&self, class: impl Fn(&Finder) -> usize) -> u128 {
        let mut common = u128::MAX;
        for (finder, bits) in self.finders.iter().zip(&self.bits) {
            common &= u128::from_le_bytes(bits.rows.as_chunks().0[class(finder)]);
        }
        common
    }

    #[inline(never)]
    fn hit_in_shortlist(&self, shortlists: &Shortlists, class: impl Fn(&Finder) -> usize) -> Hit {
        let key = &self.finders[shortlists.key];
        let listed = shortlists.of(class(key));
        let mut common = (1u32 << listed.len()) - 1;
        for (finder, bits) in self.finders.iter().zip(&self.bits).filter(|(finder, _)| finder.column != key.column) {
            let row = bits.row::<{ bits::WIDE }>(class(finder)).as_flattened().as_flattened();
            let accepts = |bit: u32| u32::from(row[bit as usize / 8] >> (bit % 8) & 1);
            common &= listed.iter().rev().fold(0, |accepted, &bit| accepted << 1 | accepts(bit));
        }
        self.hit_among(common.into(), |place| listed[place] as usize)
    }

    /// `bit` gives the rule's bit for each place in `common`.
    #[inline(always)]
    fn hit_among(&self, common: u128, bit: impl Fn(usize) -> usize) -> Hit {
        let rule = |set: u128| self.policy.rule(bit(set.trailing_zeros() as usize));
        match common & common.wrapping_sub(1) {
            _ if common == 0 => Hit::Nothing,
            others if self.policy.is_unique && others != 0 => Hit::Clash(rule(common), rule(others)),
            _ => Hit::Rule(rule(common)),
        }
    }

    /// Every rule that matches, in order of precedence.
    pub fn all(&self, columns: &[Cow<'_, Value>]) -> Vec<u32> {
        let class = |finder: &Finder| finder.class(&columns[finder.column]);
        let mut rules = Vec::new();
        if self.is_one_word {
            let mut common = self.matching_in_one_word(class);
            while common != 0 {
                rules.push(self.policy.rule(common.trailing_zeros() as usize));
                common &= common - 1;
            }
            return rules;
        }
        self.visit(class, &mut |rule| {
            rules.push(rule);
            true
        });
        rules
    }

    /// The rules that every column accepts but those that `is_open`, in order of precedence.
    pub fn candidates(&self, columns: &[Cow<'_, Value>], is_open: impl Fn(usize) -> bool) -> Vec<u32> {
        let known = self.finders.iter().zip(&self.bits).filter(|(finder, _)| !is_open(finder.column));
        let known: Vec<_> = known.map(|(finder, bits)| (bits, finder.class(&columns[finder.column]))).collect();
        let (mut rules, row_words) =
            (Vec::with_capacity(32), |bits: &Bits<_>| bits.chunks * bits::chunk_words(self.rules));
        for word in 0..self.rules.div_ceil(64) {
            let mut common = u64::MAX >> (64 * (word + 1)).saturating_sub(self.rules);
            for &(bits, class) in &known {
                common &= u64::from_le_bytes(bits.rows.as_chunks().0[(class >> bits.shift) * row_words(bits) + word]);
            }
            while common != 0 {
                let bit = word * 64 + common.trailing_zeros() as usize;
                common &= common - 1;
                if known.iter().all(|&(bits, class)| bits.shift == 0 || bits.accepts(bit, class)) {
                    rules.push(self.policy.rule(bit));
                }
            }
        }
        rules
    }

    fn visit(&self, class: impl Fn(&Finder) -> usize, visit: &mut dyn FnMut(u32) -> bool) {
        let mut visit = |bit| visit(self.policy.rule(bit));
        match (self.finders.len(), bits::chunk_words(self.rules) == bits::NARROW) {
            (0, _) => _ = (0..self.rules).all(visit),
            (..=USUAL, true) => self.search::<{ bits::NARROW }, USUAL>(class, &mut visit),
            (..=USUAL, false) => self.search::<{ bits::WIDE }, USUAL>(class, &mut visit),
            (_, true) => self.search::<{ bits::NARROW }, MOST>(class, &mut visit),
            (_, false) => self.search::<{ bits::WIDE }, MOST>(class, &mut visit),
        }
    }

    #[inline(never)]
    fn search<const WORDS: usize, const ROOM: usize>(
        &self,
        class: impl Fn(&Finder) -> usize,
        visit: &mut dyn FnMut(usize) -> bool,
    ) {
        let (mut classes, mut rows): (_, [&[Chunk<WORDS>]; ROOM]) = ([0; ROOM], [&[]; ROOM]);
        for (at, (finder, bits)) in self.finders.iter().zip(&self.bits).enumerate() {
            classes[at] = class(finder);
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
                Some((scale, keys))
                    if keys.len() <= FEW && matches!(classes.definite().first(), Some(Value::Number(_))) =>
                {
                    Search::Few(scale, std::array::from_fn(|at| keys.get(at).copied().unwrap_or(i64::MAX)))
                }
                Some((scale, keys)) => Search::Keyed(scale, Buckets::new(&keys)),
                None => Search::Exact(cuts.clone()),
            },
            Layout::Listed { classes, .. } if strings().next().is_none() => {
                let class = |value: bool| classes.get(&value.into()).map_or(0, |&class| class as usize);
                Search::Boolean(class(true), class(false))
            }
            Layout::Listed { classes, .. } => {
                let words: Vec<_> = strings().take(classes.len()).collect();
                short::Lookup::new(&words).map_or_else(|| Search::Words(Words::new(&words)), Search::Short)
            }
            Layout::Alphabetical => Search::Alphabetical(strings().map(Arc::from).collect()),
        };
        Self { column, null: classes.count() as usize - 1, search }
    }

    #[inline(always)]
    pub fn class_of_number(&self, number: Decimal) -> usize {
        match &self.search {
            Search::Few(scale, cuts) => keys::count_below(keys::of_decimal(number, *scale), cuts),
            Search::Keyed(scale, buckets) => buckets.class(keys::of_decimal(number, *scale)),
            _ => self.rarer_class(&Value::Number(number)),
        }
    }

    #[inline(always)]
    pub fn class(&self, value: &Value) -> usize {
        match (&self.search, value) {
            (_, Value::Number(number)) => self.class_of_number(*number),
            (Search::Short(known), Value::String(word)) => known.place(word),
            (Search::Words(known), Value::String(word)) => known.class(word),
            (Search::Boolean(class, _), Value::Boolean(true)) | (Search::Boolean(_, class), Value::Boolean(false)) => {
                *class
            }
            _ => self.rarer_class(value),
        }
    }

    #[inline(never)]
    fn rarer_class(&self, value: &Value) -> usize {
        match (&self.search, value) {
            (Search::Keyed(_, buckets), Value::Date(day)) => buckets.class(keys::of_integer(date::to_days(*day))),
            (Search::Keyed(scale, buckets), Value::Temporal(value)) => {
                buckets.class(keys::of_decimal(value.amount, *scale))
            }
            (Search::Exact(cuts), Value::Temporal(value)) => keys::search_exactly(value.amount, cuts),
            (Search::Exact(cuts), Value::Number(number)) => keys::search_exactly(*number, cuts),
            (Search::Alphabetical(starts), Value::String(word)) => words::alphabetical(word, starts),
            _ => self.null,
        }
    }
}
