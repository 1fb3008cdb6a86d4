//! Objects, and how ZEN merges them.
//!
//! In a merge, a key that is null removes the old value and a key that is absent leaves it. FEEL has only null for
//! both, so each entry also has the condition under which it is given. Where it is not, its value is null.

use super::{Field, Kind, Op, Term, Type};

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: String,
    pub value: Term,
    pub is_given: Term,
    /// Whether a node always writes it, so that the request's own value under this key cannot show.
    pub is_overwritten: bool,
}

impl Entry {
    pub fn given(key: &str, value: Term) -> Self {
        Self { key: key.to_owned(), value, is_given: Term::boolean(true), is_overwritten: true }
    }

    pub fn given_if(key: &str, value: Term, is_given: Term) -> Self {
        Self { key: key.to_owned(), value, is_overwritten: is_given.as_boolean() == Some(true), is_given }
    }

    /// Whether it can be given and null.
    fn may_be_a_null(&self) -> bool {
        self.value.ty.nullable && self.is_given != self.value.is_present()
    }

    fn absent(key: &str) -> Self {
        Self::given_if(key, Term::null(), Term::boolean(false))
    }
}

impl Term {
    pub fn object(entries: Vec<Entry>) -> Self {
        Self::object_if(Self::boolean(true), entries)
    }

    /// No entry may be given unless it `exists`.
    pub fn object_if(exists: Self, entries: Vec<Entry>) -> Self {
        if exists.as_boolean() == Some(false) {
            return Self::null();
        }
        let field = |entry: &Entry| Field {
            name: entry.key.clone(),
            ty: entry.value.ty.clone(),
            is_always_given: entry.is_given == exists,
            hides_null: entry.is_given != exists && entry.may_be_a_null(),
        };
        let ty = Type::of(Kind::Object(entries.iter().map(field).collect())).or_null(exists.as_boolean().is_none());
        Self::new(Op::Object(entries), vec![exists], ty)
    }

    /// It may be any part of the request that one of the others may be.
    fn in_place_of<'a>(mut self, others: impl IntoIterator<Item = &'a Self>) -> Self {
        self.ty.origins.extend(others.into_iter().flat_map(|other| other.ty.origins.iter().cloned()));
        self
    }

    /// None, if it is not an object.
    pub fn entries(&self) -> Vec<Entry> {
        match self.op() {
            Op::Object(entries) => entries.clone(),
            _ => self.ty.fields().iter().map(|field| self.field(field)).collect(),
        }
    }

    pub fn entry(&self, key: &str) -> Option<Entry> {
        match self.op() {
            Op::Object(entries) => entries.iter().find(|entry| entry.key == key).cloned(),
            _ => self.ty.fields().iter().find(|field| field.name == key).map(|field| self.field(field)),
        }
    }

    fn field(&self, field: &Field) -> Entry {
        let ty = field.ty.clone().or_null(self.ty.nullable);
        let mut value = if ty.kind.is_null() {
            Self::null()
        } else {
            Self::new(Op::Field(field.name.clone()), vec![self.clone()], ty)
        };
        value.ty.hides_null |= field.hides_null;
        let is_given = if field.is_always_given { self.is_present() } else { value.is_present() };
        Entry { is_overwritten: field.is_always_given, ..Entry::given_if(&field.name, value, is_given) }
    }

    /// With the value at a dotted path. Nothing is written below what is not an object.
    pub fn with(&self, path: &str, value: Self) -> Self {
        let (key, rest) = path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
        let mut entries = self.entries();
        let position = entries.iter().position(|entry| entry.key == key);
        let value = match (rest, position.map(|position| &entries[position].value)) {
            (None, _) => value,
            (Some(rest), None) => Self::object(Vec::new()).with(rest, value),
            (Some(rest), Some(inner)) if inner.ty.kind.is_object() => {
                Self::choose(inner.is_present(), inner.clone().present().with(rest, value), Self::null())
            }
            (Some(_), Some(_)) => return self.clone(),
        };
        match position {
            Some(position) => entries[position] = Entry::given(key, value),
            None => entries.push(Entry::given(key, value)),
        }
        Self::object(entries).in_place_of([self])
    }

    /// What a node takes from one edge: an object or a list, or else an empty object.
    pub fn as_input(&self) -> Self {
        match &self.ty.kind {
            Kind::List(_) | Kind::Mixed(_) => self.clone(),
            _ => Self::object(self.entries()).in_place_of([self]),
        }
    }

    /// ZEN's merge of whole outputs: a list takes the place of all before it, and what is no object changes nothing.
    pub fn merged(&self, patch: &Self) -> Self {
        match (&self.ty.kind, &patch.ty.kind) {
            (Kind::Object(_), Kind::Object(_)) => {
                Self::object_if(Self::any([patch.is_present(), self.is_present()]), self.merged_entries(patch))
                    .in_place_of([self, patch])
            }
            (_, Kind::Object(_) | Kind::List(_) | Kind::Mixed(_)) => {
                Self::choose(patch.is_present(), patch.clone().present(), self.clone())
            }
            _ => self.clone(),
        }
    }

    fn merged_entries(&self, patch: &Self) -> Vec<Entry> {
        let mut entries = self.entries();
        for new in patch.entries() {
            let position = entries.iter().position(|old| old.key == new.key).unwrap_or(entries.len());
            if position == entries.len() {
                entries.push(Entry::absent(&new.key));
            }
            let old = &mut entries[position];
            // A null stays if nothing is merged into it, or if there is no object to remove it from.
            let mut nulls = Vec::new();
            if old.may_be_a_null() {
                nulls.push(Self::all([old.is_given.clone(), new.is_given.clone().negated()]));
            }
            if new.may_be_a_null() {
                nulls.push(Self::all([self.is_present().negated(), new.is_given.clone()]));
            }
            old.value = old.value.patched(&new);
            old.is_given = Self::any([old.value.is_present()].into_iter().chain(nulls));
            old.is_overwritten |= new.is_overwritten;
        }
        entries
    }

    fn patched(&self, new: &Entry) -> Self {
        match (&self.ty.kind, &new.value.ty.kind) {
            _ if *self == new.value => self.clone(),
            (Kind::Null, _) => new.value.clone(),
            (Kind::Object(_), Kind::Object(_)) if new.is_given == new.value.is_present() => self.merged(&new.value),
            (Kind::Object(_), Kind::Object(_)) => {
                let is_removed = Self::all([new.is_given.clone(), new.value.is_present().negated()]);
                Self::choose(is_removed, Self::null(), self.merged(&new.value))
            }
            // The one with no type yet learns that it is an object, and the next pass merges the two.
            (Kind::Unknown, Kind::Object(_)) | (Kind::Object(_), Kind::Unknown) => {
                new.value.clone().or_else(self.clone())
            }
            _ if new.is_given == new.value.is_present() => {
                Self::choose(new.is_given.clone(), new.value.clone().present(), self.clone())
            }
            _ => Self::choose(new.is_given.clone(), new.value.clone(), self.clone()),
        }
    }

    /// A choice between objects is made for each key, so that the keys that they share need none.
    pub(super) fn choose_by_entry(condition: &Self, then: &Self, otherwise: &Self) -> Option<Self> {
        let sides = [then, otherwise];
        let are_objects = sides.iter().all(|side| side.ty.kind.is_object() || side.ty.kind.is_null());
        if !are_objects || !sides.iter().any(|side| matches!(side.op(), Op::Object(_))) {
            return None;
        }
        let choose = |then: Self, otherwise: Self| Self::choose(condition.clone(), then, otherwise);
        let (ours, theirs) = (then.entries(), otherwise.entries());
        let only_theirs = theirs.iter().filter(|other| ours.iter().all(|entry| entry.key != other.key));
        let mut entries = Vec::new();
        for Entry { key, .. } in ours.iter().chain(only_theirs) {
            let find =
                |side: &[Entry]| side.iter().find(|entry| entry.key == *key).cloned().unwrap_or(Entry::absent(key));
            let (then, otherwise) = (find(&ours), find(&theirs));
            entries.push(Entry {
                key: key.clone(),
                value: choose(then.value, otherwise.value),
                is_given: choose(then.is_given, otherwise.is_given),
                is_overwritten: then.is_overwritten && otherwise.is_overwritten,
            });
        }
        Some(Self::object_if(choose(then.is_present(), otherwise.is_present()), entries).in_place_of(sides))
    }
}
