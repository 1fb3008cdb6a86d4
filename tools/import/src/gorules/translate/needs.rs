//! What ZEN needs of a value before it computes with it: its type, and that it is not null.

use spine_core::text;

use super::{Failure, Fault, Remark, Translated, Translator};
use crate::gorules::syntax::Ast;
use crate::gorules::term::{Kind, Op, Printer, Term};

impl Translator<'_> {
    pub(super) fn number(&mut self, ast: &Ast) -> Translated {
        let value = self.value(ast)?;
        self.needed_as(value, Kind::Number)
    }

    pub(super) fn text(&mut self, ast: &Ast) -> Translated {
        let value = super::dates::as_text(self.value(ast)?);
        self.needed_as(value, Kind::Text)
    }

    pub fn list(&mut self, ast: &Ast) -> Translated {
        let value = self.value(ast)?;
        self.needed_as(value, Kind::any_list())
    }

    pub(super) fn condition(&mut self, ast: &Ast) -> Translated {
        let value = self.value(ast)?;
        self.checked_as(value, Kind::Boolean)
    }

    /// It may still be null.
    pub(super) fn typed(&mut self, mut term: Term, kind: Kind) -> Translated {
        match &term.ty.kind {
            Kind::Unknown => {
                self.facts.learn(&term.ty, &kind);
                term.ty.kind = kind;
                Ok(term)
            }
            Kind::Mixed(_) => Err(mixed(&term)),
            own if own.is_null() || own.is_like(&kind) => Ok(term),
            own => Err(Fault::Fails(format!("`{}` is {own}, where ZEN needs {kind}", quoted(&term)))),
        }
    }

    /// For an operand on whose null Spine stops, as it does in arithmetic and in most functions.
    pub fn needed_as(&mut self, term: Term, kind: Kind) -> Translated {
        let term = self.typed(term, kind.clone())?;
        if term.ty.kind.is_null() {
            return Err(Fault::Fails(format!("a value is always null where ZEN needs {kind}")));
        }
        if !term.ty.nullable {
            return Ok(term);
        }
        match self.failure {
            Failure::IsPassedOver => {
                self.needs.push(term.is_present());
                self.present.push(term.clone());
            }
            Failure::EndsEveryRun => self.facts.require(&term),
            Failure::EndsThisRun => self.stops("an item of the list lacks a value that is needed"),
        }
        // Spine stops at a division by zero, so one that may not be null needs no guard.
        if let (Op::If, [_, null, quotient]) = (term.op(), term.parts())
            && null.ty.kind.is_null()
            && matches!(quotient.op(), Op::Infix("/") | Op::Call("remainder"))
            && term.parts()[0] == quotient.parts()[1].clone().compare("=", Term::number(0))
        {
            return Ok(quotient.clone());
        }
        Ok(term.present())
    }

    /// For a condition or an ordering, where FEEL would go on past a null.
    pub(super) fn checked_as(&mut self, term: Term, kind: Kind) -> Translated {
        let may_be_null = term.ty.nullable && self.failure != Failure::IsPassedOver;
        let needed = self.needed_as(term.clone(), kind.clone())?;
        Ok(match kind {
            Kind::Boolean if may_be_null => Term::call("required_boolean", [needed], kind),
            Kind::Number if may_be_null && needed == term => Term::call("required_number", [needed], kind),
            _ => needed,
        })
    }

    /// True, unless the value is null. It is for a value that ZEN needs, and that the result does not read.
    pub(super) fn required(&mut self, value: &Term) -> Translated {
        if self.failure == Failure::IsPassedOver || value.ty.kind.is_null() {
            return Ok(Term::boolean(true));
        }
        self.checked_as(Term::choose(value.is_present(), Term::boolean(true), Term::null()), Kind::Boolean)
    }

    /// The number, where ZEN fails unless the condition holds.
    pub(super) fn only_if(&mut self, condition: Term, number: Term) -> Translated {
        if self.failure == Failure::IsPassedOver {
            self.needs.push(condition);
            return Ok(number);
        }
        self.checked_as(Term::choose(condition, number, Term::null()), Kind::Number)
    }

    /// Translates what ZEN computes only where the condition holds.
    pub(super) fn given(&mut self, condition: &Term, translate: impl FnOnce(&mut Self) -> Translated) -> Translated {
        match condition.as_boolean() {
            Some(true) => return translate(self),
            Some(false) => return Ok(Term::null()),
            None => {}
        }
        let known = self.present.len();
        self.assume(condition);
        let term = self.branch(|| condition.clone(), translate);
        self.present.truncate(known);
        term
    }

    pub(super) fn branch(
        &mut self,
        condition: impl FnOnce() -> Term,
        translate: impl FnOnce(&mut Self) -> Translated,
    ) -> Translated {
        let (failure, known) = (self.failure, self.present.len());
        let outer = std::mem::take(&mut self.needs);
        if failure == Failure::EndsEveryRun {
            self.failure = Failure::EndsThisRun;
        }
        let term = translate(self);
        self.failure = failure;
        self.present.truncate(known);
        let needs = Term::all(std::mem::replace(&mut self.needs, outer));
        let (term, needs) = match term {
            Err(Fault::Fails(why)) if failure == Failure::IsPassedOver => {
                self.differs(format!("ZEN passes over the rule wherever it reaches a part that fails: {why}"));
                (Term::null(), Term::boolean(false))
            }
            term => (term?, needs),
        };
        if needs.as_boolean() != Some(true) {
            self.needs.push(Term::any([condition().negated(), needs]));
        }
        Ok(term)
    }

    /// Notes what cannot be null where the condition holds.
    pub(super) fn assume(&mut self, condition: &Term) {
        match (condition.op(), condition.parts()) {
            (Op::And, parts) => parts.iter().for_each(|part| self.assume(part)),
            (Op::Not, [inner]) if *inner.op() == Op::Or => {
                inner.parts().iter().for_each(|part| self.assume(&part.clone().negated()));
            }
            (Op::Infix("="), [value, other]) if !other.ty.nullable => self.present.push(value.clone()),
            _ => self.present.extend(condition.as_tested_for_presence().cloned()),
        }
    }

    /// Whether neither has a type yet. Then both are taken for this kind, unless something else shows better.
    pub(super) fn guess_both(&mut self, left: &Term, right: &Term, kind: &Kind) -> bool {
        let are_unknown = left.ty.kind.is_unknown() && right.ty.kind.is_unknown();
        if are_unknown {
            self.facts.guess(&left.ty, kind);
            self.facts.guess(&right.ty, kind);
        }
        are_unknown
    }

    /// The value, if it has a type. One that has none yet is taken for this kind, from the next pass on.
    pub(super) fn known(&mut self, ast: &Ast, guess: &Kind) -> Translated<Option<Term>> {
        let term = self.value(ast)?;
        match term.ty.kind {
            Kind::Mixed(_) => Err(mixed(&term)),
            Kind::Unknown => {
                self.facts.guess(&term.ty, guess);
                Ok(None)
            }
            _ => Ok(Some(term)),
        }
    }

    pub(super) fn stops(&mut self, condition: &'static str) {
        self.remarks.insert(Remark::Stops(condition));
    }

    pub(super) fn differs(&mut self, how: impl Into<String>) {
        self.remarks.insert(Remark::Differs(how.into()));
    }
}

pub(super) fn mixed(term: &Term) -> Fault {
    let how = term.ty.mixture().unwrap_or_default();
    Fault::Refused(format!("`{}` {how}, and in Spine a value has one type; use null for the odd one", quoted(term)))
}

fn quoted(term: &Term) -> String {
    text::clip(&Printer::default().print(term)).into_owned()
}
