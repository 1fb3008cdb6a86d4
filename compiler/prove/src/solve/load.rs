//! From terms to clauses and sums. Only the terms that a question depends on are loaded.

use super::clauses::Literal;
use super::simplex::{Limit, Point};
use super::{Atom, Solver};
use crate::term::{Curve, Lit, Logic, Month, Num, Number, Rational, Terms};

/// Stands in the place of a variable until the term has one.
const FOUND: Option<u32> = Some(u32::MAX);

/// The terms that are new to the solver.
#[derive(Default)]
struct Found {
    lits: Vec<Lit>,
    numbers: Vec<Num>,
    clauses: Vec<Vec<Lit>>,
    /// The conditions that must get a value. A comparison that only holds a choice to its arm need not.
    open: Vec<Lit>,
}

impl Solver {
    pub(super) fn add_clause(&mut self, terms: &mut Terms, clause: &[Lit]) {
        #[cfg(feature = "smtlib")]
        self.lemmas.push(clause.to_vec());
        self.go_back(0);
        self.load(terms, clause);
        self.add_loaded(clause);
    }

    fn add_loaded(&mut self, clause: &[Lit]) {
        let literals = clause.iter().map(|&lit| self.literal(lit)).collect();
        self.add_literals(literals);
    }

    fn add_literals(&mut self, literals: Vec<Literal>) {
        self.clauses.work += 4 + literals.len();
        self.is_impossible |= !self.clauses.add(literals);
    }

    /// At level 0.
    pub(super) fn load(&mut self, terms: &mut Terms, lits: &[Lit]) {
        let mut found = self.find(terms, lits);
        // In the order in which they were made, each term comes after its parts, and inputs are decided first.
        found.numbers.sort_unstable();
        found.lits.sort_unstable();
        found.numbers.iter().for_each(|&number| self.add_number(terms, number));
        found.lits.iter().for_each(|&lit| self.add_lit(terms, lit));
        found.clauses.iter().for_each(|clause| self.add_loaded(clause));
        for lit in found.open {
            let variable = self.literal(lit).variable();
            if self.lits[variable].1.is_some() {
                self.clauses.open(variable);
            }
        }
    }

    fn find(&mut self, terms: &mut Terms, roots: &[Lit]) -> Found {
        let mut found = Found { open: roots.to_vec(), ..Found::default() };
        let (mut lits, mut numbers) = (roots.to_vec(), Vec::<Num>::new());
        loop {
            if let Some(lit) = lits.pop() {
                if is_new(&mut self.variable_of_lit, lit.index()) {
                    found.lits.push(lit.positive());
                    match terms.logic(lit) {
                        Logic::True => {}
                        Logic::And(parts) => {
                            lits.extend(parts);
                            found.open.extend(parts);
                        }
                        Logic::Below { number, .. } => numbers.push(*number),
                    }
                }
            } else if let Some(number) = numbers.pop() {
                if terms.as_constant(number).is_none() && is_new(&mut self.variable_of_number, number.index()) {
                    let (conditions, parts) = terms[number].number.parts();
                    let clauses = definition(terms, number);
                    lits.extend(clauses.iter().flatten().chain(&conditions));
                    numbers.extend(parts);
                    found.numbers.push(number);
                    found.open.extend(conditions);
                    found.clauses.extend(clauses);
                }
            } else {
                return found;
            }
        }
    }

    fn add_number(&mut self, terms: &Terms, number: Num) {
        let variable_of = |part: Num| self.variable_of_number[part.index()].unwrap_or_default() as usize;
        let mut parts = match &terms[number].number {
            Number::Sum(parts, constant) if constant.is_zero() => {
                parts.iter().map(|(part, factor)| (variable_of(*part), factor.clone())).collect()
            }
            // Nothing compares such a sum. It was loaded for its parts.
            Number::Sum(..) => {
                self.variable_of_number[number.index()] = None;
                return;
            }
            _ => Vec::new(),
        };
        parts.sort_by_key(|(part, _): &(usize, Rational)| *part);
        let is_plain = parts.is_empty();
        let start = if is_plain { self.start(terms, number) } else { Rational::ZERO };
        let variable = self.simplex.add(parts, start);
        self.simplex.work += 30;
        self.variable_of_number[number.index()] = Some(variable as u32);
        self.numbers.push((number, Vec::new()));

        let entry = &terms[number];
        for (end, is_upper) in [(&entry.range.low, false), (&entry.range.high, true)] {
            // A long bound would slow every sum that meets it, and one that is so far out is seldom needed.
            let is_far = |end: &Rational| end.is_big() && end.is_negative() != is_upper && end.abs() > Rational::ONE;
            if let Some(end) = end.as_ref().filter(|end| is_plain && !is_far(end)) {
                _ = self.simplex.limit(variable, is_upper, &Limit { point: Point::exactly(end.clone()), reason: None });
            }
        }
    }

    /// A value that fits its parts as they stand, so that the first model needs little mending.
    fn start(&mut self, terms: &Terms, number: Num) -> Rational {
        let mut value = |part: Num| self.point(terms, part).at;
        match &terms[number].number {
            Number::Rising(Curve::Floor, part) => value(*part).floor(),
            Number::Rising(Curve::Rounded, part) => value(*part),
            Number::Rising(Curve::Calendar, day) => Month::packed(&value(*day).floor()).unwrap_or(Rational::ZERO),
            Number::Rising(Curve::Day, aim) => Month::unpacked(&value(*aim).floor()).unwrap_or(Rational::ZERO),
            Number::Product(a, b) => &value(*a) * &value(*b),
            Number::Choice(arms) => value(arms[0].1),
            _ => terms[number].usual.clone().unwrap_or(Rational::ZERO),
        }
    }

    /// Where a number stands in the simplex method. Its parts must be loaded.
    fn point(&mut self, terms: &Terms, number: Num) -> Point {
        match &terms[number].number {
            Number::Constant(value) => Point::exactly(value.clone()),
            Number::Sum(parts, constant) => {
                let mut sum = Point::exactly(constant.clone());
                parts.iter().for_each(|(part, factor)| sum.add_times(&self.point(terms, *part), factor));
                sum
            }
            _ => self.simplex.value(self.variable_of_number[number.index()].unwrap_or_default() as usize).clone(),
        }
    }

    fn add_lit(&mut self, terms: &Terms, lit: Lit) {
        let variable = self.clauses.add_variable();
        let own = Literal::new(variable, true);
        self.clauses.work += 20;
        self.variable_of_lit[lit.index()] = Some(variable as u32);
        self.lits.push((lit, None));
        match terms.logic(lit) {
            Logic::True => self.add_literals(vec![own]),
            Logic::And(parts) => {
                let parts: Vec<Literal> = parts.iter().map(|&part| self.literal(part)).collect();
                parts.iter().for_each(|&part| self.add_literals(vec![!own, part]));
                self.add_literals(parts.into_iter().map(|part| !part).chain([own]).collect());
            }
            Logic::Below { number, .. } => self.add_atom(terms, lit, *number),
        }
    }

    fn add_atom(&mut self, terms: &Terms, lit: Lit, number: Num) {
        let limits = [!lit, lit].map(|reason| {
            let bound = terms.bound(reason).expect("it is a comparison");
            let tiny = if bound.is_upper { -i64::from(bound.is_strict) } else { i64::from(bound.is_strict) };
            Limit { point: Point { at: bound.at, tiny: tiny.into() }, reason: Some(reason) }
        });
        let (own, variable) = (self.literal(lit), self.variable_of_number[number.index()].unwrap_or_default() as usize);
        let atoms = &mut self.numbers[variable].1;
        let place = atoms.partition_point(|(upper, _)| *upper < limits[1].point);
        atoms.insert(place, (limits[1].point.clone(), own));
        // Each comparison of one number follows from the one before it.
        let neighbours = &atoms[place.saturating_sub(1)..atoms.len().min(place + 2)];
        let chain: Vec<Vec<Literal>> = neighbours.windows(2).map(|pair| vec![!pair[0].1, pair[1].1]).collect();
        chain.into_iter().for_each(|clause| self.add_literals(clause));
        self.lits[own.variable()].1 = Some(Atom { variable, limits });
    }
}

fn is_new(variables: &mut Vec<Option<u32>>, index: usize) -> bool {
    if variables.len() <= index {
        variables.resize(index + 1, None);
    }
    let is_new = variables[index].is_none();
    if is_new {
        variables[index] = FOUND;
    }
    is_new
}

/// The clauses that always hold of a number.
fn definition(terms: &mut Terms, number: Num) -> Vec<Vec<Lit>> {
    let mut clauses: Vec<Vec<Lit>> = terms[number].axioms.iter().map(|&axiom| vec![axiom]).collect();
    if let Number::Choice(arms) = terms[number].number.clone() {
        clauses.push(arms.iter().map(|(when, _)| *when).collect());
        for (when, arm) in arms {
            let difference = terms.minus(number, arm);
            clauses.push(vec![!when, terms.bare_bound(difference, false)]);
            clauses.push(vec![!when, terms.bare_bound(difference, true)]);
        }
    }
    clauses
}
