//! Evaluating a condition against data that has no schema.
//!
//! Nothing is short-circuited: one unknown operand makes the whole unknown, and all are listed.

use spine_core::feel::syntax::Comparison;
use spine_core::json::{Json, Kind};
use spine_core::value::Value;
use spine_core::{date, read, text};

use super::condition::{Condition, Term};
use super::{Applicability, Applicable};

struct Evaluation<'a> {
    paths: &'a [Vec<String>],
    envelope: Json<'a>,
    /// For each path, whether it has no usable value.
    is_missing: Vec<bool>,
    problem: Option<String>,
}

impl Condition {
    pub fn evaluate(&self, envelope: &[u8]) -> Applicability {
        let evaluated = read::from_bytes(envelope, |envelope, faults| match envelope.kind() {
            Kind::Object => Some(self.evaluate_in(envelope)),
            _ => faults.expected("an object keyed by module", envelope),
        });
        evaluated.unwrap_or_else(|error| Applicability::broken(format!("the envelope cannot be read: {error}")))
    }

    fn evaluate_in(&self, envelope: Json<'_>) -> Applicability {
        let is_missing = vec![false; self.paths.len()];
        let mut evaluation = Evaluation { paths: &self.paths, envelope, is_missing, problem: None };
        if let Some(holds) = evaluation.truth(&self.term) {
            return Applicability::known(holds);
        }
        let missing = self.paths.iter().zip(evaluation.is_missing).filter(|(_, is_missing)| *is_missing);
        Applicability {
            applicable: Applicable::Unknown,
            missing_prereqs: missing.map(|(steps, _)| steps.join(".")).collect(),
            problem: evaluation.problem,
        }
    }
}

impl Evaluation<'_> {
    fn truth(&mut self, term: &Term) -> Option<bool> {
        match self.value(term)? {
            Value::Boolean(holds) => Some(holds),
            other => self.mistyped(&[term], &format!("expected true or false, found {}", self.describe(term, &other))),
        }
    }

    fn value(&mut self, term: &Term) -> Option<Value> {
        Some(match term {
            Term::Literal(value) => value.clone(),
            Term::Path(place) => self.saved(term, *place)?,
            Term::Not(operand) => (!self.truth(operand)?).into(),
            Term::And(left, right) | Term::Or(left, right) => {
                let (left, right) = self.truth(left).zip(self.truth(right))?;
                (if matches!(term, Term::And(..)) { left && right } else { left || right }).into()
            }
            Term::Passes(subject, tests) => {
                let (value, mut any) = (self.value(subject), Some(false));
                for test in tests {
                    let mut all = Some(true);
                    for (comparison, end) in test.ends() {
                        let holds = self.compare(comparison, (subject, value.as_ref()), end);
                        all = all.zip(holds).map(|(all, holds)| all && holds);
                    }
                    any = any.zip(all).map(|(any, all)| any || all);
                }
                any?.into()
            }
        })
    }

    fn saved(&mut self, term: &Term, place: usize) -> Option<Value> {
        let found = self.paths[place].iter().try_fold(self.envelope, |parent, step| parent.get(step));
        let Some(json) = found.filter(|json| !json.is_null()) else {
            self.is_missing[place] = true;
            return None;
        };
        let scalar = match json.kind() {
            Kind::Boolean => json.as_bool().map(Value::from),
            Kind::String => Some(Value::from(&*json.string())),
            _ => json.as_number().map(Value::from),
        };
        scalar.or_else(|| {
            self.mistyped(&[term], &format!("`{}` is {}, which cannot be tested", self.name(place), json.describe()))
        })
    }

    /// Values of two types are neither equal nor unequal: `"no" != TRUE()` must not hold.
    fn compare(
        &mut self,
        comparison: Comparison,
        (subject, left): (&Term, Option<&Value>),
        end: &Term,
    ) -> Option<bool> {
        let right = self.value(end)?;
        let left = left?;
        match (left, &right) {
            (Value::Number(_), Value::Number(_)) => return comparison.holds(left, &right),
            (Value::Boolean(_), Value::Boolean(_)) | (Value::String(_), Value::String(_))
                if !comparison.is_ordering() =>
            {
                return comparison.holds(left, &right);
            }
            _ => {}
        }
        if let Some((left, right)) = as_date(left).zip(as_date(&right)) {
            return comparison.holds(&left, &right);
        }
        let (left, right) = (self.describe(subject, left), self.describe(end, &right));
        let why = if comparison.is_ordering() { "only numbers and dates have an order" } else { "their types differ" };
        self.mistyped(&[subject, end], &format!("{left} cannot be compared with {right}: {why}"))
    }

    fn name(&self, place: usize) -> String {
        self.paths[place].join(".")
    }

    fn describe(&self, term: &Term, value: &Value) -> String {
        let value = text::clip(&value.to_string()).into_owned();
        if let Term::Path(place) = term { format!("`{}` ({value})", self.name(*place)) } else { value }
    }

    fn mistyped<T>(&mut self, terms: &[&Term], problem: &str) -> Option<T> {
        for term in terms {
            if let Term::Path(place) = term {
                self.is_missing[*place] = true;
            }
        }
        self.problem.get_or_insert_with(|| text::printable(problem).into_owned());
        None
    }
}

/// JSON holds a date as a string.
fn as_date(value: &Value) -> Option<Value> {
    match value {
        Value::Date(_) => Some(value.clone()),
        other => date::parse(other.as_str()?).map(Value::Date),
    }
}
