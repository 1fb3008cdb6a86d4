//! From ZEN's expressions to typed terms.
//!
//! ZEN fails on a null where it needs a value. In an expression node that ends the run, as it does in Spine. In a cell
//! or a switch it only means no match, so there a term comes with the condition under which ZEN computes it.

mod access;
mod comparisons;
mod dates;
mod functions;
mod lists;
mod needs;
mod strings;
mod units;

use std::collections::BTreeSet;

use super::facts::Facts;
use super::syntax::{Ast, Operator, SyntaxError};
use super::term::{Entry, Kind, Op, Term, Type};
pub use dates::as_text;

pub type Translated<T = Term> = Result<T, Fault>;

#[derive(Debug)]
pub enum Fault {
    /// ZEN fails here on every request that fits the facts' types.
    Fails(String),
    /// ZEN gives a value, but Spine cannot.
    Refused(String),
}

/// Where the term does not do quite what ZEN does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    /// ZEN fails where this holds, and no condition guards against it.
    Stops(&'static str),
    Differs(String),
}

/// What an expression can read.
#[derive(Clone)]
pub struct Scope {
    pub root: Term,
    /// `$`
    pub subject: Option<Term>,
    /// `$nodes`
    pub nodes: Term,
}

/// What a failure in ZEN means here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    /// It ends every run, since the expression is computed in each.
    EndsEveryRun,
    EndsThisRun,
    IsPassedOver,
}

pub struct Translator<'a> {
    facts: &'a mut Facts,
    scope: Scope,
    /// A name for the item at each depth of closures.
    variables: &'a [String],
    failure: Failure,
    /// The alias and the item of each enclosing closure, from the outermost.
    items: Vec<(Option<String>, Term)>,
    /// What must hold for ZEN to get this far, where a failure is passed over.
    needs: Vec<Term>,
    /// What is known not to be null here.
    pub present: Vec<Term>,
    /// What is taken to be null.
    pub absent: Option<Term>,
    pub remarks: BTreeSet<Remark>,
}

impl From<SyntaxError> for Fault {
    fn from(error: SyntaxError) -> Self {
        match error {
            SyntaxError::Invalid(why) => Self::Fails(format!("it is not a valid expression, as {why}")),
            SyntaxError::TooDeep => {
                Self::Refused("it is nested too deeply; compute a part of it in an earlier node".to_owned())
            }
        }
    }
}

impl<'a> Translator<'a> {
    pub fn new(facts: &'a mut Facts, scope: Scope, variables: &'a [String], failure: Failure) -> Self {
        let remarks = BTreeSet::new();
        Self {
            facts,
            scope,
            variables,
            failure,
            items: Vec::new(),
            needs: Vec::new(),
            present: Vec::new(),
            absent: None,
            remarks,
        }
    }

    /// The value, and the condition under which ZEN computes it. The term may be computed only where that holds.
    pub fn guarded(&mut self, ast: &Ast) -> Translated<(Term, Term)> {
        let value = self.value(ast)?;
        Ok((value, Term::all(std::mem::take(&mut self.needs))))
    }

    /// True where ZEN computes the expression, and it is `true`.
    pub fn holds(&mut self, ast: &Ast) -> Translated {
        let value = self.value(ast)?;
        let value = self.needed_as(value, Kind::Boolean)?;
        self.needs.push(value);
        Ok(Term::all(std::mem::take(&mut self.needs)))
    }

    pub fn value(&mut self, ast: &Ast) -> Translated {
        let term = self.translated(ast)?;
        if term.is_too_large() {
            return Err(Fault::Refused("it grows too large; compute a part of it in an earlier node".to_owned()));
        }
        self.facts.settle(&term.ty);
        Ok(if self.absent.as_ref() == Some(&term) {
            Term::null()
        } else if self.present.contains(&term) {
            term.present()
        } else {
            term
        })
    }

    fn translated(&mut self, ast: &Ast) -> Translated {
        match ast {
            Ast::Null => Ok(Term::null()),
            Ast::Boolean(value) => Ok(Term::boolean(*value)),
            Ast::Number(value) => Ok(Term::number(*value)),
            Ast::Text(text) => Ok(Term::text(text)),
            Ast::Template(parts) => self.template(parts),
            Ast::Name(name) => self.name(name),
            Ast::Member(of, key) => self.member(of, key),
            Ast::Slice { of, from, to } => self.slice(of, from.as_deref(), to.as_deref()),
            Ast::List(items) => Ok(Term::list(self.values(items)?)),
            Ast::Object(entries) => self.object(entries),
            Ast::Interval(_) => Err(refused("an interval as a value", "write it after `in`")),
            Ast::Not(inner) => Ok(self.condition(inner)?.negated()),
            Ast::Negative(inner) => Ok(negative(self.number(inner)?)),
            Ast::Binary(operator, left, right) => self.binary(*operator, left, right),
            Ast::All(parts) => self.connected(parts, true),
            Ast::Any(parts) => self.connected(parts, false),
            Ast::Conditional(parts) => {
                let condition = self.condition(&parts[0])?;
                let then = self.given(&condition, |translator| translator.value(&parts[1]))?;
                let otherwise = self.given(&condition.clone().negated(), |translator| translator.value(&parts[2]))?;
                Ok(Term::choose(condition, then, otherwise))
            }
            Ast::Call(function, arguments) => self.call(function, arguments),
            Ast::Method(of, method, arguments) => self.method(of, method, arguments),
            Ast::Closure { function, list, alias, body } => self.closure(function, list, alias.as_deref(), body),
            Ast::Assignments(assigned, result) => self.assignments(assigned, result.as_deref()),
        }
    }

    fn values(&mut self, asts: &[Ast]) -> Translated<Vec<Term>> {
        asts.iter().map(|ast| self.value(ast)).collect()
    }

    fn binary(&mut self, operator: Operator, left: &Ast, right: &Ast) -> Translated {
        let left = self.value(left)?;
        match operator {
            Operator::In => self.is_in(left, right),
            Operator::NotIn => Ok(self.is_in(left, right)?.negated()),
            Operator::OrElse if !left.ty.nullable => Ok(left),
            Operator::OrElse => {
                let right = self.given(&left.is_present().negated(), |translator| translator.value(right))?;
                Ok(left.or_else(right))
            }
            _ => {
                let right = self.value(right)?;
                match operator {
                    Operator::Equal => self.equal(left, right),
                    Operator::NotEqual => Ok(self.equal(left, right)?.negated()),
                    Operator::Order(sign) => self.ordered(left, sign, right),
                    Operator::Add => self.sum(left, right),
                    _ => self.arithmetic(operator, left, right),
                }
            }
        }
    }

    fn sum(&mut self, left: Term, right: Term) -> Translated {
        if self.guess_both(&left, &right, &Kind::Number) {
            return Ok(Term::unknown());
        }
        let [left, right] = [left, right].map(dates::as_text);
        let is_text = matches!(left.ty.kind, Kind::Text) || matches!(right.ty.kind, Kind::Text);
        let kind = if is_text { Kind::Text } else { Kind::Number };
        Ok(self.needed_as(left, kind.clone())?.apply("+", self.needed_as(right, kind)?))
    }

    fn arithmetic(&mut self, operator: Operator, left: Term, right: Term) -> Translated {
        let left = self.needed_as(left, Kind::Number)?;
        let right = self.needed_as(right, Kind::Number)?;
        let is_zero = right.clone().compare("=", Term::number(0));
        Ok(match operator {
            Operator::Divide => Term::choose(is_zero, Term::null(), left.apply("/", right)),
            Operator::Remainder => {
                Term::choose(is_zero, Term::null(), Term::call("remainder", [left, right], Kind::Number))
            }
            Operator::Power => {
                if right.as_number().is_none_or(|exponent| !exponent.is_integer()) {
                    self.differs("a power with a fractional exponent may differ from ZEN's in its last digits");
                }
                left.apply("**", right)
            }
            Operator::Multiply => left.apply("*", right),
            _ => left.apply("-", right),
        })
    }

    /// ZEN needs a boolean of each part but the last, whose value it gives as it is.
    fn connected(&mut self, asts: &[Ast], is_and: bool) -> Translated {
        let known = self.present.len();
        let mut parts = Vec::new();
        // For each part so far, the condition under which ZEN goes on past it.
        let mut passed: Vec<Term> = Vec::new();
        for (index, ast) in asts.iter().enumerate() {
            let translate = |translator: &mut Self| {
                if index + 1 < asts.len() {
                    return translator.condition(ast);
                }
                let last = translator.value(ast)?;
                translator.typed(last, Kind::Boolean).map_err(|fault| match fault {
                    Fault::Fails(why) => Fault::Refused(format!("after `and` or `or`, {why}; use `??` for a default")),
                    refusal => refusal,
                })
            };
            let part =
                if index == 0 { translate(self)? } else { self.branch(|| Term::all(passed.clone()), translate)? };
            let goes_on = if is_and { part.clone() } else { part.clone().negated() };
            let is_end = goes_on.as_boolean() == Some(false) || part.ty.kind.is_null();
            self.assume(&goes_on);
            parts.push(part);
            passed.push(goes_on);
            if is_end {
                break;
            }
        }
        self.present.truncate(known);
        Ok(if is_and { Term::all(parts) } else { Term::any(parts) })
    }

    fn object(&mut self, written: &[(Ast, Ast)]) -> Translated {
        let mut entries: Vec<Entry> = Vec::new();
        if written.len() > spine_core::limits::COLUMNS {
            return Err(refused("an object with so many keys", "make it a decision table"));
        }
        for (key, value) in written {
            let key = self.value(key)?;
            let key = key.as_text().ok_or_else(|| refused("a computed key", "write the key out"))?;
            let value = self.value(value)?;
            // ZEN keeps the first of a repeated key.
            if entries.iter().all(|entry| entry.key != key) {
                entries.push(Entry::given(key, value));
            }
        }
        Ok(Term::object(entries))
    }

    fn assignments(&mut self, assigned: &[(String, Ast)], result: Option<&Ast>) -> Translated {
        let root = self.scope.root.clone();
        let mut object = Term::object(Vec::new());
        for (path, ast) in assigned {
            let value = self.value(ast)?;
            self.scope.root = self.scope.root.with(path, value.clone());
            object = object.with(path, value);
        }
        let result = result.map_or(Ok(object), |result| self.value(result));
        self.scope.root = root;
        result
    }
}

fn negative(number: Term) -> Term {
    match number.as_number() {
        Some(value) if value.is_zero() => number,
        Some(value) => Term::number(-value),
        None => Term::new(Op::Negative, vec![number], Type::of(Kind::Number)),
    }
}

fn refused(what: &str, help: &str) -> Fault {
    Fault::Refused(format!("Spine has no form for {what}; {help}"))
}
