//! `==`, orderings and `in`.

use super::needs::mixed;
use super::{Fault, Translated, Translator, dates};
use crate::gorules::syntax::{Ast, Interval};
use crate::gorules::term::{Each, Kind, Op, Term};

impl Translator<'_> {
    /// Values of two types are unequal in ZEN, and so are any two lists or objects.
    pub(super) fn equal(&mut self, left: Term, right: Term) -> Translated {
        let are_null = Term::all([left.is_present().negated(), right.is_present().negated()]);
        if self.guess_both(&left, &right, &Kind::Text) {
            return Ok(Term::unknown());
        }
        match (&left.ty.kind, &right.ty.kind) {
            (Kind::Null, _) | (_, Kind::Null) => Ok(are_null),
            (Kind::Mixed(_), _) => Err(mixed(&left)),
            (_, Kind::Mixed(_)) => Err(mixed(&right)),
            _ if dates::are_compared_as_dates(&left, &right) => {
                let are_present = Term::all([left.is_present(), right.is_present()]);
                let are_equal = self.date(left.present())?.compare("=", self.date(right.present())?);
                Ok(Term::choose(are_present, are_equal, are_null))
            }
            (Kind::Unknown, kind) | (kind, Kind::Unknown) if kind.is_scalar() => {
                let kind = kind.clone();
                Ok(self.typed(left, kind.clone())?.compare("=", self.typed(right, kind)?))
            }
            (ours, theirs) if ours.is_scalar() && ours.is_like(theirs) => {
                if self.never_is(&left, &right) || self.never_is(&right, &left) {
                    return Ok(Term::boolean(false));
                }
                Ok(left.compare("=", right))
            }
            (ours, theirs) => {
                self.differs(format!("it compares {ours} with {theirs}, which in ZEN are never equal"));
                Ok(are_null)
            }
        }
    }

    /// Spine refuses a comparison with a word that a schema or a computed value rules out. For the output of another
    /// node it does not, and reports a dead rule.
    fn never_is(&mut self, value: &Term, word: &Term) -> bool {
        let (Some(words), Some(word)) = (&value.ty.words, word.as_text()) else { return false };
        let never_is = !words.contains(word) && !matches!(value.op(), Op::Output { .. } | Op::Literal(_));
        if never_is {
            self.differs(format!("it tests for \"{word}\", which that value never is"));
        }
        never_is
    }

    pub(super) fn ordered(&mut self, left: Term, sign: &'static str, right: Term) -> Translated {
        if dates::are_compared_as_dates(&left, &right) {
            return Ok(self.needed_date(left)?.compare(sign, self.needed_date(right)?));
        }
        Ok(self.checked_as(left, Kind::Number)?.compare(sign, self.checked_as(right, Kind::Number)?))
    }

    pub(super) fn is_in(&mut self, value: Term, collection: &Ast) -> Translated {
        if value.ty.kind.is_list() || value.ty.kind.is_object() {
            return Err(Fault::Fails(format!("{} cannot be `in` anything", value.ty.kind)));
        }
        match collection {
            Ast::Interval(interval) => return self.is_within(value, interval),
            Ast::List(items) => {
                let items = self.values(items)?;
                return self.is_among(value, items);
            }
            _ => {}
        }
        let Some(collection) = self.known(collection, &Kind::any_list())? else { return Ok(Term::unknown()) };
        if !collection.ty.kind.is_object() {
            return self.list_contains(collection, value);
        }
        let exists = self.required(&collection)?;
        let object = self.needed_as(collection, Kind::any_object())?;
        let key = self.needed_as(value, Kind::Text)?;
        let mut keys = Vec::new();
        for entry in self.all_entries(&object)? {
            keys.push(Term::all([self.equal(key.clone(), Term::text(&entry.key))?, entry.is_given]));
        }
        Ok(Term::any(keys).after(exists))
    }

    /// An interval that opens with an outward bracket is all that lies outside its ends.
    fn is_within(&mut self, value: Term, interval: &Interval) -> Translated {
        let sign = |bracket: &str| match bracket {
            "[" => ">=",
            "(" => ">",
            "]" => "<=",
            _ => "<",
        };
        let from = self.value(&interval.from)?;
        let to = self.value(&interval.to)?;
        let first = self.ordered(value.clone(), sign(interval.opening), from)?;
        let second = self.ordered(value, sign(interval.closing), to)?;
        Ok(if matches!(interval.opening, "[" | "(") { Term::all([first, second]) } else { Term::any([first, second]) })
    }

    fn is_among(&mut self, value: Term, items: Vec<Term>) -> Translated {
        let mut constants = Vec::new();
        let mut others = Vec::new();
        for item in items {
            let is_equal = self.equal(value.clone(), item.clone())?;
            if item.as_literal().is_some() && !item.ty.nullable && is_equal.parts().first() == Some(&value) {
                constants.push(item);
            } else {
                others.push(is_equal);
            }
        }
        others.insert(0, value.among(constants));
        Ok(Term::any(others))
    }

    pub(super) fn list_contains(&mut self, list: Term, value: Term) -> Translated {
        let list = self.needed_as(list, Kind::any_list())?;
        if *list.op() == Op::List {
            return self.is_among(value, list.parts().to_vec());
        }
        if list.ty.item().kind.is_null() {
            return Ok(Term::boolean(false));
        }
        let item = self.variable(&list)?;
        let is_equal = self.equal(item.clone(), value.clone())?;
        if *is_equal.op() == Op::Infix("=") && is_equal.parts() == [item, value.clone()] {
            return Ok(Term::call("list contains", [list, value], Kind::Boolean));
        }
        self.over(list, Each::Some, is_equal)
    }
}
