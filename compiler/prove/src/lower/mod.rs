//! From a policy to terms. Every question is put to this one lowering.
//!
//! Invariant: in a real case, each term that stands for a value has that value, and each that stands for a failure
//! is true just if that is how evaluation fails. What is not followed gets a stand-in, which may be anything.
//! A lowering that is only for examples need keep none of this, since the scan has the last word on those.

mod arithmetic;
mod calls;
mod case;
mod claims;
mod compare;
mod dates;
mod expr;
mod folds;
mod inputs;
mod lists;
mod symbol;
mod table;
mod zones;

use std::collections::HashMap;

use spine_core::diagnostic::Span;
use spine_core::error::ErrorKind;
use spine_core::shape::Shape;
use spine_core::table::Formula;
use spine_core::zone::Zones;

pub use case::{CaseId, Use, nodes_read, reads_only_facts};
pub use compare::Meeting;
pub use symbol::{Form, Item, Symbol};
pub use table::Decided;

use crate::example::Spot;
use crate::term::{Lit, Marks, Num, Origin, Probe, Terms};
use crate::world::World;

/// Operators that one lowering may visit. Loops inside loops could otherwise go on for ever.
const MOST_VISITS: usize = 3_000_000;

/// How closely a policy is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// A long table of literals may give any of its rows, and only the shortest lists are spelt out.
    Sketch,
    Whole,
    /// Only some cases, with arithmetic that never rounds and one rule for each row of a long table.
    Examples {
        /// The items of a list that may differ. The rest are copies of the last of those.
        distinct: usize,
        longest: usize,
        /// Whether numbers have two decimal places at most.
        is_round: bool,
    },
}

/// Why evaluation stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// A column that reads only facts is outside its domain.
    Refused,
    /// Any other column is.
    Outside,
    Arithmetic,
    Undated,
    Gap,
    Clash,
    InvalidOutput,
    /// Times on two clocks are compared. Proofs set this aside, and the next.
    Clocks,
    Calendar,
}

/// A formula of the policy.
#[derive(Clone, Debug)]
pub struct Site {
    pub node: String,
    pub text: String,
    pub span: Span,
    /// Whether its arithmetic may leave the range of a decimal.
    pub may_exceed: bool,
}

pub struct Lowering<'a> {
    pub terms: Terms,
    pub world: &'a World<'a>,
    pub detail: Detail,
    pub sites: Vec<Site>,
    /// The lengths of the lists among the inputs, unless they are spelt out in full.
    pub lengths: Vec<Num>,
    /// Whether a closer look could tell more.
    pub is_sketchy: bool,
    /// Set if it gave up. Its terms then mean nothing.
    pub is_overgrown: bool,
    pub visits: usize,
    compares_objects: bool,
    has_forgotten_keys: bool,
    known_sites: HashMap<(String, String), Origin>,
    /// The ways in which what is being lowered can fail, in order. The first that holds is the one.
    faults: Vec<(Lit, Cause)>,
    places: Vec<inputs::Place>,
    probes: u32,
    /// The probes that stand for all the items of a list but one, which is put before them wherever it really is.
    pub rests: Vec<Probe>,
    stand_ins: HashMap<(String, Vec<Symbol>), Symbol>,
    cases: Vec<case::Case>,
}

impl Cause {
    pub fn kind(self) -> ErrorKind {
        match self {
            Self::Refused | Self::Outside => ErrorKind::InvalidFacts,
            Self::Arithmetic | Self::Clocks | Self::Calendar => ErrorKind::Arithmetic,
            Self::Undated | Self::Gap => ErrorKind::NoMatch,
            Self::Clash => ErrorKind::MultipleMatch,
            Self::InvalidOutput => ErrorKind::InvalidOutput,
        }
    }

    pub fn is_set_aside(self) -> bool {
        matches!(self, Self::Clocks | Self::Calendar)
    }
}

/// For each cause, when it is the one. At most one holds.
#[derive(Clone, Debug, Default)]
pub struct Failure(pub Vec<(Lit, Cause)>);

impl Failure {
    pub fn by(&self, terms: &mut Terms, is_meant: impl Fn(Cause) -> bool) -> Lit {
        terms.any(self.0.iter().filter(|(_, cause)| is_meant(*cause)).map(|(when, _)| *when))
    }

    pub fn any(&self, terms: &mut Terms) -> Lit {
        self.by(terms, |_| true)
    }
}

impl<'a> Lowering<'a> {
    pub fn new(world: &'a World<'a>, detail: Detail) -> Self {
        let zones: Zones = world.versions.iter().flat_map(|version| version.policy.zones.iter()).collect();
        let mut terms = Terms::default();
        terms.zones = zones.iter().collect();
        Self {
            terms,
            world,
            detail,
            sites: Vec::new(),
            lengths: Vec::new(),
            is_sketchy: false,
            is_overgrown: false,
            visits: 0,
            compares_objects: false,
            has_forgotten_keys: false,
            known_sites: HashMap::new(),
            faults: Vec::new(),
            places: Vec::new(),
            probes: 0,
            rests: Vec::new(),
            stand_ins: HashMap::new(),
            cases: Vec::new(),
        }
    }

    /// Whether another question could still be put to it.
    pub fn has_room(&self) -> bool {
        !self.is_overgrown && self.visits < MOST_VISITS / 4 && self.probes < Marks::BITS / 2
    }

    fn is_for_examples(&self) -> bool {
        matches!(self.detail, Detail::Examples { .. })
    }

    /// It gives whether to go on.
    fn visit(&mut self, count: usize) -> bool {
        self.visits += count;
        self.is_overgrown |= self.visits > MOST_VISITS;
        !self.is_overgrown
    }

    /// The terms that are made from here on come from this formula.
    fn enter(&mut self, node: &str, text: &str, span: Span) {
        let origin = *self.known_sites.entry((node.to_owned(), text.to_owned())).or_insert_with(|| {
            self.sites.push(Site { node: node.to_owned(), text: text.to_owned(), span, may_exceed: false });
            self.sites.len() - 1
        });
        self.terms.origin = Some(origin);
    }

    pub fn may_exceed(&self, node: &str, formula: &Formula) -> bool {
        let origin = self.known_sites.get(&(node.to_owned(), formula.text.clone()));
        origin.is_none_or(|&origin| self.sites[origin].may_exceed)
    }

    fn fail(&mut self, when: Lit, cause: Cause) {
        if when != Lit::FALSE {
            self.faults.push((when, cause));
        }
    }

    /// Lowers something, and gives how it fails in place of passing that on.
    fn apart<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, Failure) {
        let outer = std::mem::take(&mut self.faults);
        let lowered = lower(self);
        let faults = std::mem::replace(&mut self.faults, outer);
        let (mut failure, mut so_far) = (Failure::default(), Lit::FALSE);
        for run in faults.chunk_by(|a, b| a.1 == b.1) {
            let any = self.terms.any(run.iter().map(|(when, _)| *when));
            let first = self.terms.and(any, !so_far);
            so_far = self.terms.or(so_far, any);
            match failure.0.iter_mut().find(|(_, cause)| *cause == run[0].1) {
                Some((when, _)) => *when = self.terms.or(*when, first),
                None => failure.0.push((first, run[0].1)),
            }
        }
        (lowered, failure)
    }

    fn fail_if(&mut self, condition: Lit, failure: &Failure) {
        for &(when, cause) in &failure.0 {
            let when = self.terms.and(condition, when);
            self.fail(when, cause);
        }
    }

    /// Lowers something that is evaluated only if a condition holds.
    fn only_if<T>(&mut self, condition: Lit, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (lowered, failure) = self.apart(lower);
        self.fail_if(condition, &failure);
        lowered
    }

    /// The value of a function that is not followed. `name` and `inputs` must be all that it depends on.
    fn unknown(&mut self, name: String, inputs: Vec<Symbol>, make: impl FnOnce(&mut Self, Marks) -> Symbol) -> Symbol {
        let key = (name, inputs);
        if let Some(known) = self.stand_ins.get(&key) {
            return known.clone();
        }
        let marks = key.1.iter().fold(0, |marks, input| marks | self.marks(input));
        let made = make(self, marks);
        self.stand_ins.insert(key, made.clone());
        made
    }

    fn stand_in(&mut self, name: String, inputs: Vec<Symbol>, shape: &Shape) -> Symbol {
        self.unknown(name, inputs, |lowering, marks| lowering.fresh(shape, &Spot::default(), marks, false))
    }

    fn unknown_truth(&mut self, name: &str, inputs: Vec<Symbol>) -> Lit {
        let made = self.unknown(name.to_owned(), inputs, |lowering, marks| Symbol::truth(lowering.flag(marks, None)));
        self.is_true(&made)
    }
}
