//! Whether some conditions can all hold.
//!
//! It decides one comparison at a time and learns a clause from each dead end, with the simplex method
//! beside it. Whatever is not linear starts as any number in its range, and gains lemmas as models break them.
//!
//! Invariant: every clause holds in each real case that meets the conditions. So "impossible" is a proof,
//! and a model is only a guess at an example.

mod bounds;
mod clauses;
mod dive;
mod farkas;
mod lemmas;
mod lift;
mod load;
mod model;
mod order;
mod points;
mod simplex;
#[cfg(feature = "smtlib")]
mod smtlib;

use spine_core::index::cover::{OutOfSteps, Steps};

use crate::term::{Lit, Num, Terms};
use clauses::{Clauses, Literal, Reason};
pub use model::Model;
use simplex::{Limit, Point, Simplex};

const CONFLICTS_BEFORE_A_RESTART: usize = 100;
/// After this many in a row, a model is given as it is, with fractions where whole numbers should be.
const MOST_BRANCHES: usize = 150;
const ROUNDED_OFF_AFTER: [usize; 4] = [4, 12, 40, 100];

pub enum Solved {
    /// With the assumptions that make it so.
    Impossible(Vec<Lit>),
    Possible(Model),
}

/// A comparison.
struct Atom {
    variable: usize,
    /// The lower limit if it is false, and the upper limit if it is true.
    limits: [Limit; 2],
}

#[derive(Default)]
pub struct Solver {
    clauses: Clauses,
    simplex: Simplex,
    /// By the index of a condition, its variable in the clauses. The next is the same for a number.
    variable_of_lit: Vec<Option<u32>>,
    variable_of_number: Vec<Option<u32>>,
    /// For each variable of the clauses.
    lits: Vec<(Lit, Option<Atom>)>,
    /// For each variable of the simplex method, its number and the upper limits of its comparisons, in order.
    numbers: Vec<(Num, Vec<(Point, Literal)>)>,
    roots: Vec<Lit>,
    /// How much of the trail has been turned into limits.
    limited: usize,
    /// The simplex method's mark at the start of each level.
    marks: Vec<usize>,
    is_impossible: bool,
    #[cfg(feature = "smtlib")]
    lemmas: Vec<Vec<Lit>>,
}

impl Solver {
    pub fn new(terms: &mut Terms, condition: Lit) -> Self {
        let mut solver = Self { roots: vec![condition], ..Self::default() };
        solver.add_clause(terms, &[condition]);
        solver
    }

    /// A model that it gives meets the lemmas that compare terms with each other.
    pub fn solve(&mut self, terms: &mut Terms, assumed: &[Lit], steps: &mut Steps) -> Result<Solved, OutOfSteps> {
        self.go_back(0);
        self.load(terms, assumed);
        for branches in 1..=MOST_BRANCHES {
            let model = match self.solve_without_branching(terms, assumed, steps)? {
                Solved::Possible(model) => model,
                impossible => return Ok(impossible),
            };
            let Some(branch) = model.branch(terms) else { return Ok(Solved::Possible(model)) };
            if ROUNDED_OFF_AFTER.contains(&branches)
                && let Some(whole) = self.round_off(terms, assumed, model, steps)?
            {
                return Ok(Solved::Possible(whole));
            }
            self.go_back(0);
            self.load(terms, &[branch]);
        }
        self.solve_without_branching(terms, assumed, steps)
    }

    fn solve_without_branching(
        &mut self,
        terms: &mut Terms,
        assumed: &[Lit],
        steps: &mut Steps,
    ) -> Result<Solved, OutOfSteps> {
        loop {
            if let Some(needed) = self.search(terms, assumed, steps)? {
                #[cfg(feature = "smtlib")]
                smtlib::save(terms, &[&self.roots[..], &needed].concat(), &self.lemmas);
                return Ok(Solved::Impossible(needed));
            }
            let model = self.model(terms, assumed);
            steps.spend(8 * self.numbers.len() + 2 * self.lits.len())?;
            let lemmas = lemmas::broken_by(&model, terms, steps)?;
            if lemmas.is_empty() {
                return Ok(Solved::Possible(model));
            }
            lemmas.iter().for_each(|lemma| self.add_clause(terms, lemma));
        }
    }

    /// Adds lemmas about the very values of a model, where a function does not give what the model says.
    /// It gives the first such term, or `None` if the model is right about them all.
    pub fn correct(&mut self, terms: &mut Terms, model: &Model, steps: &mut Steps) -> Result<Option<Num>, OutOfSteps> {
        let mut first = model.stray(terms);
        for &number in &model.relevant {
            let lemmas = points::broken_by(model, terms, number);
            steps.spend(10 + 300 * lemmas.len())?;
            first = first.or((!lemmas.is_empty()).then_some(number));
            lemmas.iter().for_each(|lemma| self.add_clause(terms, lemma));
        }
        Ok(first)
    }

    fn go_back(&mut self, level: usize) {
        if let Some(&mark) = self.marks.get(level) {
            self.simplex.go_back(mark);
            self.marks.truncate(level);
            self.clauses.go_back(level);
            self.limited = self.clauses.trail.len();
        }
    }

    fn begin_level(&mut self) {
        self.marks.push(self.simplex.mark());
        self.clauses.begin_level();
    }

    /// Gives every comparison a value. Failing that, it gives the assumptions that are in the way.
    fn search(&mut self, terms: &Terms, assumed: &[Lit], steps: &mut Steps) -> Result<Option<Vec<Lit>>, OutOfSteps> {
        let (mut conflicts, mut next_restart) = (0, CONFLICTS_BEFORE_A_RESTART);
        while !self.is_impossible {
            if let Some(conflict) = self.propagate(terms, steps)? {
                self.learn_from(conflict);
                conflicts += 1;
                if conflicts == next_restart {
                    next_restart += next_restart / 2;
                    self.go_back(0);
                }
                continue;
            }
            let decision = match assumed.get(self.clauses.level()) {
                Some(&assumption) => self.literal(assumption),
                None => match self.clauses.undecided() {
                    Some(literal) => self.as_it_stands(literal),
                    None => return Ok(None),
                },
            };
            if self.clauses.value(decision) == Some(false) {
                let needed = self.clauses.decisions_behind(decision).into_iter().chain([decision]);
                return Ok(Some(needed.map(|literal| self.lit(literal)).collect()));
            }
            self.begin_level();
            if self.clauses.value(decision).is_none() {
                self.clauses.assign(decision, Reason::Decided);
            }
        }
        Ok(Some(Vec::new()))
    }

    fn learn_from(&mut self, conflict: Vec<Literal>) {
        let level = self.clauses.level_of(&conflict);
        if level == 0 {
            self.is_impossible = true;
            return;
        }
        self.go_back(level);
        let lesson = self.clauses.lesson(conflict);
        self.go_back(self.clauses.level_of(&lesson[1..]));
        self.clauses.learn(lesson);
    }

    /// A comparison is decided as it stands in the simplex method, or as it is nearest to, so that little has to move.
    fn as_it_stands(&mut self, literal: Literal) -> Literal {
        let Some(Atom { variable, limits: [lower, upper] }) = &self.lits[literal.variable()].1 else { return literal };
        let value = self.simplex.value(*variable);
        let is_below =
            *value <= upper.point || *value < lower.point && &value.at - &upper.point.at < &lower.point.at - &value.at;
        Literal::new(literal.variable(), is_below)
    }

    /// The condition must be loaded.
    fn literal(&self, lit: Lit) -> Literal {
        let variable = self.variable_of_lit[lit.index()].expect("it is loaded before it is used");
        Literal::new(variable as usize, !lit.is_negated())
    }

    fn lit(&self, literal: Literal) -> Lit {
        self.lits[literal.variable()].0.is(literal.truth())
    }
}
