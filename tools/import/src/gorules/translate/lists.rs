//! Closures, and the functions of lists and objects.

use super::access::whole;
use super::needs::mixed;
use super::{Failure, Fault, Translated, Translator, refused};
use crate::gorules::syntax::Ast;
use crate::gorules::term::{Each, Entry, Kind, Op, Term, Type};

impl Translator<'_> {
    /// An item of the list, in a loop that starts here.
    pub(super) fn variable(&self, list: &Term) -> Translated {
        Ok(Term::local(self.variable_name()?, list.ty.item()))
    }

    fn variable_name(&self) -> Translated<&str> {
        let too_deep = || refused("closures nested so deeply", "compute the inner ones in an earlier node");
        self.variables.get(self.items.len()).map(String::as_str).ok_or_else(too_deep)
    }

    /// The body reads the list's `variable`.
    pub(super) fn over(&self, list: Term, each: Each, body: Term) -> Translated {
        Ok(list.each(each, self.variable_name()?, body))
    }

    pub(super) fn closure(&mut self, function: &str, list: &Ast, alias: Option<&str>, body: &Ast) -> Translated {
        let list = self.iterated(list)?;
        if list.ty.item().kind.is_null() {
            return Ok(match function {
                "all" | "none" => Term::boolean(true),
                "some" | "one" => Term::boolean(false),
                "count" => Term::number(0),
                _ => list,
            });
        }
        self.items.push((alias.map(str::to_owned), self.variable(&list)?));
        let failure = std::mem::replace(&mut self.failure, Failure::EndsThisRun);
        let body = if matches!(function, "map" | "flatMap") { self.value(body) } else { self.condition(body) };
        self.failure = failure;
        self.items.pop();
        let body = body.map_err(|fault| match fault {
            Fault::Fails(why) => Fault::Refused(format!("`{function}` fails on any item, as {why}")),
            refusal => refusal,
        })?;
        match function {
            "all" => self.over(list, Each::Every, body),
            "some" => self.over(list, Each::Some, body),
            "none" => Ok(self.over(list, Each::Some, body)?.negated()),
            "filter" => self.over(list, Each::Filter, body),
            "count" => Ok(self.over(list, Each::Filter, body)?.count()),
            "one" => Ok(self.over(list, Each::Filter, body)?.count().compare("=", Term::number(1))),
            _ if body.ty.kind.is_null() => Err(refused("a list of nothing but nulls", "give the items a value")),
            "map" => self.over(list, Each::For, body),
            _ => {
                let mapped = self.over(list, Each::For, body)?;
                self.flattened(mapped)
            }
        }
    }

    /// A closure goes through a list, or through the whole numbers of an interval.
    fn iterated(&mut self, ast: &Ast) -> Translated {
        let Ast::Interval(interval) = ast else { return self.list(ast) };
        if !matches!((interval.opening, interval.closing), ("[" | "(", "]" | ")")) {
            return Err(Fault::Fails("an interval with an outward bracket has no items".to_owned()));
        }
        let mut first = whole(self.number(&interval.from)?);
        let mut last = whole(self.number(&interval.to)?);
        if interval.opening == "(" {
            first = first.apply("+", Term::number(1));
        }
        if interval.closing == ")" {
            last = last.apply("-", Term::number(1));
        }
        self.counting(first, last)
    }

    fn counting(&self, first: Term, last: Term) -> Translated {
        let name = self.variable_name()?;
        Ok(Term::counting(first, last, name, Term::local(name, Type::of(Kind::Number))))
    }

    /// By one level, where FEEL's `flatten` removes all.
    pub(super) fn flattened(&mut self, list: Term) -> Translated {
        if *list.op() == Op::List && !list.parts().is_empty() && list.parts().iter().all(|part| !part.ty.nullable) {
            let as_list =
                |part: &Term| if part.ty.kind.is_list() { part.clone() } else { Term::list(vec![part.clone()]) };
            return Ok(concatenated(list.parts().iter().map(as_list).collect()));
        }
        let item = list.ty.item();
        match &item.kind {
            Kind::Mixed(_) => Err(mixed(&list)),
            Kind::Unknown => {
                self.facts.guess(&item, &Kind::any_list());
                Ok(Term::unknown())
            }
            Kind::List(inner) if inner.kind.is_list() => Err(refused("flattening one of several levels", "use `map`")),
            Kind::List(inner) if inner.kind.is_unknown() => {
                self.facts.guess(inner, &Kind::Text);
                Ok(Term::unknown())
            }
            Kind::List(inner) => {
                Ok(Term::call("flatten", [list], Kind::list(Type::clone(inner).or_null(item.nullable))))
            }
            _ => Ok(list),
        }
    }

    /// `sum`, `avg`, `median`, `mode`, `min` or `max`.
    pub(super) fn aggregate(&mut self, function: &'static str, list: &Ast) -> Translated {
        let list = self.list(list)?;
        let is_extreme = matches!(function, "min" | "max");
        let kind = if is_extreme && matches!(list.ty.item().kind, Kind::Date) { Kind::Date } else { Kind::Number };
        let list = if *list.op() == Op::List {
            let items = list.parts().iter().map(|item| self.needed_as(item.clone(), kind.clone()));
            Term::list(items.collect::<Translated<_>>()?)
        } else {
            let item = self.typed(self.variable(&list)?, kind.clone())?;
            if item.ty.nullable {
                self.stops("an item of the list is null");
            }
            if function != "sum" {
                self.stops("the list is empty");
            }
            list
        };
        Ok(match function {
            // Of those that tie, ZEN gives the greatest.
            "mode" => Term::call("max", [Term::call("mode", [list], Kind::any_list())], kind),
            _ => Term::call(function, [list], kind),
        })
    }

    /// `keys` or `values`.
    pub(super) fn listed(&mut self, ast: &Ast, wants_keys: bool) -> Translated {
        let Some(of) = self.known(ast, &Kind::any_object())? else { return Ok(Term::unknown()) };
        if wants_keys && of.ty.kind.is_list() {
            let count = self.needed_as(of, Kind::any_list())?.count();
            return self.counting(Term::number(0), count.apply("-", Term::number(1)));
        }
        let exists = self.required(&of)?;
        let object = self.needed_as(of, Kind::any_object())?;
        self.differs("the order of an object's keys and values may differ from ZEN's");
        let mut lists = Vec::new();
        for entry in self.all_entries(&object)? {
            let value = if entry.is_given == entry.value.is_present() { entry.value.present() } else { entry.value };
            let item = if wants_keys { Term::text(&entry.key) } else { value };
            lists.push(Term::choose(entry.is_given, Term::list(vec![item]), Term::list(Vec::new())));
        }
        Ok(concatenated(lists).after(exists))
    }

    /// `merge` or `mergeDeep`.
    pub(super) fn merge(&mut self, ast: &Ast, is_deep: bool) -> Translated {
        let Ast::List(items) = ast else {
            let list = self.list(ast)?;
            if is_deep || !list.ty.item().kind.is_list() || list.ty.item().nullable {
                return Err(refused(
                    "merging a computed list of objects",
                    "write the objects out, as in `merge([a, b])`",
                ));
            }
            self.differs("`merge` of an empty list is an empty list, where ZEN gives an empty object");
            return self.flattened(list);
        };
        let has_list = items.iter().any(|item| matches!(item, Ast::List(_)));
        let guess = if has_list { Kind::any_list() } else { Kind::any_object() };
        let mut parts = Vec::new();
        for item in items {
            let Some(part) = self.known(item, &guess)? else { return Ok(Term::unknown()) };
            parts.push(part);
        }
        if !is_deep && parts.iter().any(|part| part.ty.kind.is_list()) {
            let lists =
                parts.into_iter().map(|part| Ok(self.typed(part, Kind::any_list())?.or_else(Term::list(Vec::new()))));
            return Ok(concatenated(lists.collect::<Translated<_>>()?));
        }
        let mut merged = Term::object(Vec::new());
        for part in parts {
            let part = self.typed(part, Kind::any_object())?;
            self.facts.refuse_nulls_merged_into(&merged, &part).map_err(Fault::Refused)?;
            merged = overlaid(&merged, &part, is_deep);
        }
        Ok(merged)
    }
}

/// Unlike the merge of nodes' outputs, this keeps a null as a value.
fn overlaid(base: &Term, patch: &Term, is_deep: bool) -> Term {
    let mut entries = base.entries();
    for new in patch.entries() {
        let Some(old) = entries.iter_mut().find(|old| old.key == new.key) else {
            entries.push(new);
            continue;
        };
        let are_present = Term::all([old.value.is_present(), new.value.is_present()]);
        let sides = [old.value.clone().present(), new.value.clone().present()];
        let value = match (&old.value.ty.kind, &new.value.ty.kind) {
            (Kind::Object(_), Kind::Object(_)) if is_deep => {
                Term::choose(are_present, overlaid(&sides[0], &sides[1], true), new.value)
            }
            (Kind::List(_), Kind::List(_)) if is_deep => {
                Term::choose(are_present, concatenated(sides.into()), new.value)
            }
            _ => new.value,
        };
        *old = Entry {
            value: Term::choose(new.is_given.clone(), value, old.value.clone()),
            is_given: Term::any([new.is_given, old.is_given.clone()]),
            is_overwritten: new.is_overwritten,
            key: new.key,
        };
    }
    let mut merged = Term::object(entries);
    merged.ty.origins = &base.ty.origins | &patch.ty.origins;
    merged
}

fn concatenated(lists: Vec<Term>) -> Term {
    if lists.iter().all(|list| *list.op() == Op::List) {
        return Term::list(lists.iter().flat_map(|list| list.parts().to_vec()).collect());
    }
    let kind = Type::common(lists.iter().map(|list| &list.ty)).kind;
    Term::call("concatenate", lists, kind)
}
