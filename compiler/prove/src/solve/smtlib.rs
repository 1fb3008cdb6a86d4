//! Writes each question that was found impossible as SMT-LIB, for `tests/prover/cross_check.py` to give to z3.
//!
//! Sums, choices, floors, products and quotients are given by their meaning, with nothing that the solver
//! worked out about them. Any other function is an unknown number within its range and its axioms.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use crate::term::{Curve, Lit, Logic, Num, Number, Rational, Terms};

/// The environment variable that names the folder to write in.
const FOLDER: &str = "SPINE_SMTLIB";

/// The script asks twice: without the lemmas, and then with them.
pub fn save(terms: &Terms, conditions: &[Lit], lemmas: &[Vec<Lit>]) {
    let Some(folder) = std::env::var_os(FOLDER) else { return };
    let mut script =
        Script { terms, lines: Vec::new(), lits: BTreeSet::new(), numbers: BTreeSet::new(), is_exact: true };
    for &condition in conditions {
        let condition = script.lit(condition);
        script.assert(condition);
    }
    let meaning = if script.is_exact { "exact" } else { "loose" };
    script.lines.push(format!("(echo \"{meaning}\")\n(check-sat-using default)"));
    for lemma in lemmas {
        let ways: Vec<String> = lemma.iter().map(|&lit| script.lit(lit)).collect();
        script.assert(format!("(or false {})", ways.join(" ")));
    }
    script.lines.push("(check-sat-using default)\n".to_owned());

    let text = script.lines.join("\n");
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let path = Path::new(&folder).join(format!("{:016x}.smt2", hasher.finish()));
    std::fs::write(path, text).expect("the folder for formulas can be written in");
}

struct Script<'a> {
    terms: &'a Terms,
    lines: Vec<String>,
    /// Those that have been declared.
    lits: BTreeSet<Lit>,
    numbers: BTreeSet<Num>,
    /// Whether every function so far is given by its meaning.
    is_exact: bool,
}

impl Script<'_> {
    fn assert(&mut self, condition: String) {
        self.lines.push(format!("(assert {condition})"));
    }

    fn lit(&mut self, lit: Lit) -> String {
        let name = format!("b{}", lit.index());
        if self.lits.insert(lit.positive()) {
            self.lines.push(format!("(declare-const {name} Bool)"));
            let meaning = match self.terms.logic(lit) {
                Logic::True => "true".to_owned(),
                Logic::And(parts) => {
                    let parts: Vec<String> = parts.iter().map(|&part| self.lit(part)).collect();
                    format!("(and {})", parts.join(" "))
                }
                Logic::Below { number, bound, is_strict } => {
                    let sign = if *is_strict { "<" } else { "<=" };
                    format!("({sign} {} {})", self.number(*number), constant(bound))
                }
            };
            self.assert(format!("(= {name} {meaning})"));
        }
        if lit.is_negated() { format!("(not {name})") } else { name }
    }

    fn number(&mut self, number: Num) -> String {
        let name = format!("n{}", number.index());
        if self.numbers.insert(number) {
            self.lines.push(format!("(declare-const {name} Real)"));
            match self.meaning(number) {
                Some(meaning) => self.assert(format!("(= {name} {meaning})")),
                None => self.bound(number, &name),
            }
        }
        name
    }

    fn meaning(&mut self, number: Num) -> Option<String> {
        Some(match &self.terms[number].number {
            Number::Constant(value) => constant(value),
            Number::Sum(parts, rest) => {
                let addend =
                    |(part, factor): &(Num, Rational)| format!("(* {} {})", constant(factor), self.number(*part));
                let addends: Vec<String> = parts.iter().map(addend).collect();
                format!("(+ {} {})", addends.join(" "), constant(rest))
            }
            Number::Choice(arms) => {
                let ((_, last), others) = arms.split_last()?;
                let tests: Vec<String> = others
                    .iter()
                    .map(|&(when, arm)| format!("(ite {} {} ", self.lit(when), self.number(arm)))
                    .collect();
                format!("{}{}{}", tests.concat(), self.number(*last), ")".repeat(tests.len()))
            }
            Number::Rising(Curve::Floor, part) => format!("(to_real (to_int {}))", self.number(*part)),
            Number::Product(a, b) => format!("(* {} {})", self.number(*a), self.number(*b)),
            Number::Quotient(a, b) => {
                let [dividend, divisor] = [*a, *b].map(|part| self.number(part));
                format!("(ite (= {divisor} 0.0) 0.0 (/ {dividend} {divisor}))")
            }
            _ => return None,
        })
    }

    fn bound(&mut self, number: Num, name: &str) {
        let entry = &self.terms[number];
        self.is_exact &= matches!(entry.number, Number::Unknown(_));
        if let Some(low) = &entry.range.low {
            self.assert(format!("(>= {name} {})", constant(low)));
        }
        if let Some(high) = &entry.range.high {
            self.assert(format!("(<= {name} {})", constant(high)));
        }
        if let Some(step) = &entry.range.step {
            self.lines.push(format!("(declare-const steps_of_{name} Int)"));
            self.assert(format!("(= {name} (* {} (to_real steps_of_{name})))", constant(step)));
        }
        for &axiom in &entry.axioms {
            let axiom = self.lit(axiom);
            self.assert(axiom);
        }
    }
}

fn constant(value: &Rational) -> String {
    let size = format!("{:?}", value.abs());
    let (numerator, denominator) = size.split_once('/').unwrap_or((&size, "1"));
    let size = format!("(/ {numerator}.0 {denominator}.0)");
    if value.is_negative() { format!("(- {size})") } else { size }
}
