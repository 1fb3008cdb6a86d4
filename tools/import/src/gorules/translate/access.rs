//! Reading names, keys, positions and slices.

use super::needs::mixed;
use super::{Fault, Translated, Translator, refused};
use crate::gorules::facts;
use crate::gorules::syntax::Ast;
use crate::gorules::term::{Entry, Kind, Op, Term};

impl Translator<'_> {
    pub(super) fn name(&mut self, name: &str) -> Translated {
        let is_meant = |(alias, _): &&(Option<String>, Term)| name == "#" || alias.as_deref() == Some(name);
        if let Some((_, item)) = self.items.iter().rfind(is_meant) {
            return Ok(item.clone());
        }
        let root = self.scope.root.clone();
        match name {
            "$" => self.scope.subject.clone().ok_or_else(|| {
                refused("`$` here, where ZEN gives it the column that it happened to test last", "name the field")
            }),
            "$root" => Ok(root),
            "$nodes" => Ok(self.scope.nodes.clone()),
            _ if root.ty.kind.is_scalar() || root.ty.kind.is_list() => Err(Fault::Refused(format!(
                "`{name}` is read of the node's input, which is {}; give the node before it an `outputPath`",
                root.ty.kind
            ))),
            _ => self.key(&root, name),
        }
    }

    /// Null, if the value is no object.
    fn key(&mut self, of: &Term, key: &str) -> Translated {
        if matches!(of.ty.kind, Kind::Mixed(_)) {
            return Err(mixed(of));
        }
        if !of.ty.kind.is_object() && !of.ty.kind.is_unknown() {
            return Ok(Term::null());
        }
        let entry = of.entry(key);
        if !entry.as_ref().is_some_and(|entry| entry.is_overwritten) {
            self.facts.read_key(&of.ty, key);
        }
        let mut value = match entry {
            Some(entry) => entry.value,
            None if self.facts.has_changed() || of.ty.kind.is_unknown() => Term::unknown(),
            None => Term::null(),
        };
        // An object that a node writes is merged into the request's, so it may have more keys than are known yet.
        if value.ty.kind.is_object() || value == Term::unknown() {
            value.ty.origins.extend(facts::inside(&of.ty, key));
        }
        Ok(value)
    }

    pub(super) fn member(&mut self, of: &Ast, key: &Ast) -> Translated {
        let of = self.value(of)?;
        let key = self.value(key)?;
        if let Some(name) = key.as_text() {
            return self.key(&of, name);
        }
        match (&of.ty.kind, &key.ty.kind) {
            (Kind::Mixed(_), _) => Err(mixed(&of)),
            (_, Kind::Mixed(_)) => Err(mixed(&key)),
            (Kind::Unknown, kind) => {
                self.facts
                    .guess(&of.ty, &if matches!(kind, Kind::Text) { Kind::any_object() } else { Kind::any_list() });
                Ok(Term::unknown())
            }
            (Kind::Object(_), Kind::Text | Kind::Unknown) => {
                let key = self.typed(key, Kind::Text)?;
                let mut found = Term::null();
                for entry in self.all_entries(&of)?.into_iter().rev() {
                    found = Term::choose(self.equal(key.clone(), Term::text(&entry.key))?, entry.value, found);
                }
                Ok(found)
            }
            (Kind::List(_) | Kind::Text, Kind::Number | Kind::Unknown) => {
                let key = self.typed(key, Kind::Number)?;
                let are_present = Term::all([of.is_present(), key.is_present()]);
                let item = self.given(&are_present, |translator| translator.item(of.present(), key.present()))?;
                Ok(Term::choose(are_present, item, Term::null()))
            }
            _ => Ok(Term::null()),
        }
    }

    /// ZEN counts from 0, and gives null past the end.
    fn item(&mut self, of: Term, index: Term) -> Translated {
        if let (Op::List, Some(Ok(index))) = (of.op(), index.as_number().map(usize::try_from)) {
            return Ok(of.parts().get(index).cloned().unwrap_or_else(Term::null));
        }
        let index = self.only_if(index.clone().compare(">=", Term::number(0)), whole(index))?;
        let position = index.apply("+", Term::number(1));
        if of.ty.kind.is_list() {
            let mut item = if of.ty.item().kind.is_null() { Term::null() } else { of.item_at(position) };
            item.ty.nullable = true;
            return Ok(item);
        }
        let of = self.ascii(of);
        let is_within = position.clone().compare("<=", Term::call("string length", [of.clone()], Kind::Number));
        Ok(Term::choose(is_within, Term::call("substring", [of, position, Term::number(1)], Kind::Text), Term::null()))
    }

    /// Both ends are included, and ZEN fails if either is outside the value.
    pub(super) fn slice(&mut self, of: &Ast, from: Option<&Ast>, to: Option<&Ast>) -> Translated {
        let Some(of) = self.known(of, &Kind::Text)? else { return Ok(Term::unknown()) };
        let (of, function, length) = if of.ty.kind.is_list() {
            let list = self.needed_as(of, Kind::any_list())?;
            (list.clone(), "sublist", list.count())
        } else {
            let text = self.needed_as(super::dates::as_text(of), Kind::Text)?;
            let text = self.ascii(text);
            (text.clone(), "substring", Term::call("string length", [text], Kind::Number))
        };
        let first = from.map_or(Ok(Term::number(0)), |from| self.number(from).map(whole))?;
        let end = match to {
            Some(to) => whole(self.number(to)?).apply("+", Term::number(1)),
            None => length.clone(),
        };
        let is_within = Term::all([
            first.clone().compare(">=", Term::number(0)),
            first.clone().compare("<=", end.clone()),
            end.clone().compare(">", Term::number(0)),
            end.clone().compare("<=", length),
        ]);
        let start = self.only_if(is_within, first.clone().apply("+", Term::number(1)))?;
        let kind = of.ty.kind.clone();
        Ok(Term::call(function, [of, start, end.apply("-", first)], kind))
    }

    fn ascii(&mut self, text: Term) -> Term {
        self.differs("ZEN counts positions in a string by bytes; Spine stops if the string is not ASCII");
        Term::call("ascii", [text], Kind::Text)
    }

    /// For what reads every key. An object of the request is then closed, since Spine would drop a key unknown to it.
    pub(super) fn all_entries(&mut self, object: &Term) -> Translated<Vec<Entry>> {
        if object.ty.origins.contains(&Vec::new()) {
            return Err(refused("going through every key of the request", "put those keys in an object of their own"));
        }
        if self.facts.close(&object.ty) {
            self.differs(
                "it reads every key of an object in the request, so the schema refuses a null or a key that it does not list",
            );
        }
        Ok(object.entries())
    }
}

/// ZEN drops the fraction of a position or a count.
pub(super) fn whole(number: Term) -> Term {
    match (number.as_number(), number.op()) {
        (Some(value), _) => Term::number(value.trunc()),
        (_, Op::Call("count" | "floor" | "ceiling")) => number,
        _ => Term::call("round down", [number, Term::number(0)], Kind::Number),
    }
}
