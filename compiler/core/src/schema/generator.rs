//! Writing short strings that a regular expression matches.
//!
//! The expression becomes an automaton, which is walked a character at a time with one string for each state. So the
//! work is at most its states times the length. Word boundaries are ignored, so callers check what they get.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition};

const MOST_STATES: usize = 8192;
const MOST_CHARACTERS: usize = 512;
/// For one string.
const MOST_STEPS: usize = 100_000;
/// A repetition is cut this far past its least, so that `{1,5000}` stays small.
const MOST_OPTIONAL: u32 = 64;

pub(super) struct Generator {
    states: Vec<State>,
    entry: usize,
}

enum State {
    Character(ClassUnicode, usize),
    /// In order of preference.
    Either(Vec<usize>),
    AtStart(usize),
    AtEnd(usize),
    Matched,
}

/// What is asked of a string.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    /// A class for each of its first characters.
    pub lead: &'a [ClassUnicode],
    pub min_length: usize,
    /// Takes letters of both cases and digits in turn, as the look-aheads of a password's pattern demand.
    pub is_mixed: bool,
}

/// A string so far, and the state that it has reached.
type Thread = (usize, String);

pub(super) fn class(first: char, last: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(first, last)])
}

impl Generator {
    /// `None` if the expression is too large.
    pub fn new(hir: &Hir) -> Option<Self> {
        let mut generator = Self { states: vec![State::Matched], entry: 0 };
        // A match may be anywhere in the string.
        let after = generator.add_anything(0)?;
        let own = generator.add(hir, after)?;
        generator.entry = generator.add_anything(own)?;
        Some(generator)
    }

    fn push(&mut self, state: State) -> Option<usize> {
        if self.states.len() >= MOST_STATES {
            return None;
        }
        self.states.push(state);
        Some(self.states.len() - 1)
    }

    fn add_anything(&mut self, next: usize) -> Option<usize> {
        self.add_any_number_of(&Hir::class(Class::Unicode(class('\0', char::MAX))), next)
    }

    /// Gives the state that matches `hir` and goes on to `next`.
    fn add(&mut self, hir: &Hir, next: usize) -> Option<usize> {
        match hir.kind() {
            HirKind::Literal(literal) => {
                let text = std::str::from_utf8(&literal.0).ok()?;
                text.chars().rev().try_fold(next, |next, c| self.push(State::Character(class(c, c), next)))
            }
            HirKind::Class(Class::Unicode(own)) => self.push(State::Character(own.clone(), next)),
            HirKind::Class(Class::Bytes(own)) => self.push(State::Character(own.to_unicode_class()?, next)),
            HirKind::Look(Look::Start | Look::StartLF | Look::StartCRLF) => self.push(State::AtStart(next)),
            HirKind::Look(Look::End | Look::EndLF | Look::EndCRLF) => self.push(State::AtEnd(next)),
            // It takes a state, so that the limit on states stops a long repetition of nothing too.
            HirKind::Empty | HirKind::Look(_) => self.push(State::Either(vec![next])),
            HirKind::Capture(group) => self.add(&group.sub, next),
            HirKind::Concat(parts) => parts.iter().rev().try_fold(next, |next, part| self.add(part, next)),
            HirKind::Alternation(branches) => {
                let branches = branches.iter().map(|branch| self.add(branch, next)).collect::<Option<_>>()?;
                self.push(State::Either(branches))
            }
            HirKind::Repetition(repetition) => self.add_repetition(repetition, next),
        }
    }

    fn add_repetition(&mut self, Repetition { min, max, sub, .. }: &Repetition, next: usize) -> Option<usize> {
        let optional = match max {
            None => self.add_any_number_of(sub, next)?,
            Some(max) => (0..(max - min).min(MOST_OPTIONAL)).try_fold(next, |more, _| {
                let once = self.add(sub, more)?;
                self.push(State::Either(vec![next, once]))
            })?,
        };
        (0..*min).try_fold(optional, |next, _| self.add(sub, next))
    }

    fn add_any_number_of(&mut self, hir: &Hir, next: usize) -> Option<usize> {
        let again = self.push(State::Either(Vec::new()))?;
        let once = self.add(hir, again)?;
        self.states[again] = State::Either(vec![next, once]);
        Some(again)
    }

    pub fn shortest(&self, wanted: Wanted<'_>) -> Option<String> {
        let mut threads = vec![(self.entry, String::new())];
        let mut steps = 0;
        for length in 0..=MOST_CHARACTERS {
            let is_long_enough = length >= wanted.min_length.max(wanted.lead.len());
            let mut seen = vec![[false; 2]; self.states.len()];
            let mut longer: Vec<Thread> = Vec::new();
            for (state, text) in threads {
                let mut pending = vec![(state, false)];
                while let Some((state, has_ended)) = pending.pop() {
                    if std::mem::replace(&mut seen[state][usize::from(has_ended)], true) {
                        continue;
                    }
                    steps += 1;
                    match &self.states[state] {
                        State::Matched if is_long_enough => return Some(text),
                        State::Character(class, next) if !has_ended => {
                            if let Some(c) = wanted.choose(class, length) {
                                longer.push((*next, format!("{text}{c}")));
                            }
                        }
                        State::Either(nexts) => pending.extend(nexts.iter().rev().map(|&next| (next, has_ended))),
                        State::AtStart(next) if length == 0 => pending.push((*next, has_ended)),
                        State::AtEnd(next) => pending.push((*next, true)),
                        _ => {}
                    }
                }
            }
            if longer.is_empty() || steps > MOST_STEPS {
                break;
            }
            threads = longer;
        }
        None
    }

    /// The first class that a match itself can begin with.
    pub fn first_class(hir: &Hir) -> Option<ClassUnicode> {
        match hir.kind() {
            HirKind::Class(Class::Unicode(own)) => Some(own.clone()),
            HirKind::Capture(group) => Self::first_class(&group.sub),
            HirKind::Repetition(repetition) => Self::first_class(&repetition.sub),
            HirKind::Concat(parts) => {
                Self::first_class(parts.iter().find(|part| !matches!(part.kind(), HirKind::Look(_)))?)
            }
            _ => None,
        }
    }
}

impl Wanted<'_> {
    /// The plainest character of a class that may stand at this place.
    fn choose(&self, own: &ClassUnicode, place: usize) -> Option<char> {
        const PLAIN: [(char, char); 3] = [('a', 'z'), ('A', 'Z'), ('1', '9')];
        const OTHER: [(char, char); 6] =
            [('0', '0'), ('-', '.'), (' ', '~'), ('\u{C0}', char::MAX), ('\t', '\n'), ('\0', char::MAX)];
        let mut allowed = own.clone();
        if let Some(lead) = self.lead.get(place) {
            allowed.intersect(lead);
        }
        let turn = if self.is_mixed { place % PLAIN.len() } else { 0 };
        PLAIN[turn..].iter().chain(&PLAIN).chain(&OTHER).find_map(|&(first, last)| {
            let range = allowed.iter().find(|range| range.end() >= first && range.start() <= last)?;
            Some(range.start().max(first))
        })
    }
}
