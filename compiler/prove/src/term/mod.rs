//! Terms: conditions and numbers that stand for their values in every case at once.
//!
//! Invariant: each term has one value in each case, even where evaluation would fail or never get to it,
//! and that value meets the term's range and its axioms. So no term can rule a real case out.
//! Terms that are built alike are the same term.

mod calendar;
mod call;
mod logic;
mod numbers;
mod range;
mod rational;
mod rounding;
mod words;

use std::collections::HashMap;

pub use calendar::{Month, PACKED_MONTH};
pub use call::{Applied, Callee, LOCAL, Part, Sort};
pub use logic::Bound;
pub use range::Range;
pub use rational::Rational;
pub use rounding::{rounded, rounding_error};
pub use words::{Words, past_prefix};

/// A condition, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lit(u32);

/// A number. Dates, durations and strings are numbers too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Num(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Logic {
    True,
    And(Vec<Lit>),
    /// The number has no constant part, and its first coefficient is 1.
    Below {
        number: Num,
        bound: Rational,
        is_strict: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    Constant(Rational),
    /// An input, or a stand-in for a value that is not followed. The count only tells them apart.
    Unknown(usize),
    /// Sorted, and none of its parts is a constant or another sum.
    Sum(Vec<(Num, Rational)>, Rational),
    /// Exactly one of the conditions holds.
    Choice(Vec<(Lit, Num)>),
    Product(Num, Num),
    /// It is zero where the divisor is.
    Quotient(Num, Num),
    Rising(Curve, Num),
    Call(Callee, Vec<Num>),
    /// Over all the items of a list. The condition and the number are about the list's probe.
    Over(Fold, Probe, Lit, Num),
}

/// A function that never falls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Curve {
    Floor,
    /// To the 28 digits or so of a `Decimal`.
    Rounded,
    /// From a day's number to its year, month and day, packed into one number.
    Calendar,
    /// Back from that to the last day whose packed date is no later.
    Day,
    /// The rounded total of a list, as one more item's value is added to this total of the others.
    TotalWith(Num),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    /// As evaluation adds them, in order and with rounding. Its condition is always true.
    Total,
    /// Of the items that meet the condition. If none does, it is some number in its range.
    Greatest,
}

/// One item that stands for any item of a list. What holds of it whichever it is, holds of them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Probe {
    pub length: Num,
    pub mark: Marks,
}

/// The probes that a term's value depends on, a bit for each.
pub type Marks = u64;

/// A formula of the policy, by its place in a list that the lowering keeps.
pub type Origin = usize;

pub struct Entry {
    pub number: Number,
    pub range: Range,
    pub marks: Marks,
    pub origin: Option<Origin>,
    /// What else always holds of it.
    pub axioms: Vec<Lit>,
    /// For an input: what an example gives it if it does not matter.
    pub usual: Option<Rational>,
    /// Whether it is a `Decimal` in every case, or a whole number, and so is what it rounds to.
    pub is_decimal: bool,
}

pub struct Terms {
    logic: Vec<(Logic, Marks)>,
    numbers: Vec<Entry>,
    known_logic: HashMap<Logic, Lit>,
    known_numbers: HashMap<Number, Num>,
    pub words: Words,
    /// The named zones that times can be in.
    pub zones: Vec<spine_core::zone::Zone>,
    /// Of the terms that are being made.
    pub origin: Option<Origin>,
}

impl Lit {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn of(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }

    pub fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn positive(self) -> Self {
        Self(self.0 & !1)
    }

    /// Itself, or its negation.
    pub fn is(self, truth: bool) -> Self {
        if truth { self } else { !self }
    }
}

impl std::ops::Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl Num {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Default for Terms {
    fn default() -> Self {
        let mut terms = Self {
            logic: vec![(Logic::True, 0)],
            numbers: Vec::new(),
            known_logic: HashMap::new(),
            known_numbers: HashMap::new(),
            words: Words::default(),
            zones: Vec::new(),
            origin: None,
        };
        terms.integer(0);
        terms.integer(1);
        terms
    }
}

impl std::ops::Index<Num> for Terms {
    type Output = Entry;

    fn index(&self, number: Num) -> &Entry {
        &self.numbers[number.index()]
    }
}

impl Terms {
    /// Of the condition without its negation.
    pub fn logic(&self, lit: Lit) -> &Logic {
        &self.logic[lit.index()].0
    }

    pub fn marks(&self, lit: Lit) -> Marks {
        self.logic[lit.index()].1
    }

    pub fn count(&self) -> usize {
        self.logic.len() + self.numbers.len()
    }

    fn add_logic(&mut self, logic: Logic) -> Lit {
        if let Some(&known) = self.known_logic.get(&logic) {
            return known;
        }
        let marks = match &logic {
            Logic::True => 0,
            Logic::And(parts) => parts.iter().fold(0, |marks, &part| marks | self.marks(part)),
            Logic::Below { number, .. } => self[*number].marks,
        };
        let lit = Lit(2 * self.logic.len() as u32);
        self.known_logic.insert(logic.clone(), lit);
        self.logic.push((logic, marks));
        lit
    }

    /// `axioms` is called only if the term is new.
    fn add_number(&mut self, number: Number, range: Range, axioms: impl FnOnce(&mut Self, Num) -> Vec<Lit>) -> Num {
        if let Some(&known) = self.known_numbers.get(&number) {
            return known;
        }
        if let Some(only) = range.as_constant().filter(|_| !matches!(number, Number::Constant(_))) {
            return self.constant(only.clone());
        }
        let (lits, numbers) = number.parts();
        let mut marks = lits.into_iter().fold(0, |marks, lit| marks | self.marks(lit));
        marks = numbers.into_iter().fold(marks, |marks, part| marks | self[part].marks);
        if let Number::Over(_, probe, ..) = &number {
            marks = marks & !probe.mark | self[probe.length].marks;
        }
        let added = Num(self.numbers.len() as u32);
        let is_decimal = matches!(number, Number::Rising(Curve::Rounded, _));
        self.known_numbers.insert(number.clone(), added);
        self.numbers.push(Entry { number, range, marks, origin: self.origin, axioms: vec![], usual: None, is_decimal });
        self.numbers[added.index()].axioms = axioms(self, added);
        added
    }

    /// Any number in a range that is not empty. Only an input has a `usual` value.
    pub fn unknown(&mut self, range: Range, marks: Marks, usual: Option<Rational>) -> Num {
        let added = self.add_number(Number::Unknown(self.numbers.len()), range, |_, _| Vec::new());
        if self.as_constant(added).is_none() {
            let entry = &mut self.numbers[added.index()];
            (entry.marks, entry.usual) = (marks, usual);
        }
        added
    }

    /// The axiom must hold in every case.
    pub fn assume(&mut self, about: Num, axiom: Lit) {
        let is_constant = self.as_constant(about).is_some();
        let axioms = &mut self.numbers[about.index()].axioms;
        if axiom != Lit::TRUE && !is_constant && !axioms.contains(&axiom) {
            axioms.push(axiom);
        }
    }

    pub fn mark_as_decimal(&mut self, number: Num) {
        self.numbers[number.index()].is_decimal = true;
    }
}

impl Number {
    /// The terms that it is made of.
    pub fn parts(&self) -> (Vec<Lit>, Vec<Num>) {
        match self {
            Self::Constant(_) | Self::Unknown(_) => (Vec::new(), Vec::new()),
            Self::Sum(parts, _) => (Vec::new(), parts.iter().map(|(part, _)| *part).collect()),
            Self::Choice(arms) => arms.iter().copied().unzip(),
            Self::Product(a, b) | Self::Quotient(a, b) | Self::Rising(Curve::TotalWith(a), b) => {
                (Vec::new(), vec![*a, *b])
            }
            Self::Rising(_, only) => (Vec::new(), vec![*only]),
            Self::Call(_, arguments) => (Vec::new(), arguments.clone()),
            Self::Over(_, probe, condition, item) => (vec![*condition], vec![probe.length, *item]),
        }
    }
}
