//! What generated structs and enums read and write their JSON with.

use spine_core::json::{self, Cursor, Json, ObjectWriter};
use spine_core::read::{self, Faults};
use spine_core::text;

use crate::{Error, FromJson, ToJson};

pub trait Reader<T>: FnMut(Json<'_>, &mut Faults) -> Option<T> {}

impl<T, F: FnMut(Json<'_>, &mut Faults) -> Option<T>> Reader<T> for F {}

#[inline]
pub fn nullable<T>(mut read: impl Reader<T>) -> impl Reader<Option<T>> {
    move |json: Json<'_>, faults: &mut Faults| if json.is_null() { Some(None) } else { read(json, faults).map(Some) }
}

#[inline]
pub fn list<T>(mut item: impl Reader<T>) -> impl Reader<Vec<T>> {
    move |json: Json<'_>, faults: &mut Faults| read::list(json, faults, &mut item)
}

pub fn only<T>(mut read: impl Reader<T>, domain: &str, is_in: impl Fn(&T) -> bool) -> impl Reader<T> {
    move |json: Json<'_>, faults: &mut Faults| {
        Some(read(json, faults)?).filter(&is_in).or_else(|| faults.expected(domain, json))
    }
}

pub fn governed<T>(schema: &'static super::Schema, pointer: &'static str, mut read: impl Reader<T>) -> impl Reader<T> {
    move |json: Json<'_>, faults: &mut Faults| {
        schema.validate_at(pointer, json, faults).and_then(|()| read(json, faults))
    }
}

pub fn counted<T>(mut read: impl Reader<Vec<T>>, min: usize, max: usize) -> impl Reader<Vec<T>> {
    move |json: Json<'_>, faults: &mut Faults| {
        let items = Some(read(json, faults)?).filter(|items| (min..=max).contains(&items.len()));
        items.or_else(|| faults.refuse(json, || format!("must have from {min} to {max} items")))
    }
}

pub trait ClosedSet: Copy + 'static {
    const VALUES: &'static [Self];
    const NAMES: &'static [&'static str];

    fn named(word: &[u8]) -> Option<Self>;
}

pub fn tag<T: ClosedSet>(json: Json<'_>, key: &str, faults: &mut Faults) -> Option<T> {
    read::variant(json, key, T::NAMES, faults).map(|place| T::VALUES[place])
}

pub fn parse_word<T: FromJson>(word: &str) -> Result<T, Error> {
    crate::from_json(json::quoted(word))
}

/// The members of an object. Each method takes the next, in the order of their names as given.
pub struct Members<'a, const N: usize> {
    object: Json<'a>,
    names: &'static [&'static str; N],
    slots: [Option<Json<'a>>; N],
    taken: usize,
}

impl<'a, const N: usize> Members<'a, N> {
    pub fn new(object: Json<'a>, names: &'static [&'static str; N], faults: &mut Faults) -> Option<Self> {
        let mut slots = [None; N];
        read::members(object, names, false, &mut slots, faults)?;
        Some(Self { object, names, slots, taken: 0 })
    }

    /// Any other key is a fault.
    pub(crate) fn closed(object: Json<'a>, names: &'static [&'static str; N], faults: &mut Faults) -> Option<Self> {
        let mut slots = [None; N];
        read::members(object, names, true, &mut slots, faults)?;
        for (key, _) in object.members().filter(|(key, _)| !names.contains(&&*key.string())) {
            faults.add(key, || format!("unknown key: {}", text::suggest(&key.string(), *names)));
        }
        Some(Self { object, names, slots, taken: 0 })
    }

    fn take(&mut self) -> Option<Json<'a>> {
        self.taken += 1;
        self.slots[self.taken - 1]
    }

    pub(crate) fn skip(&mut self) {
        self.take();
    }

    pub fn required<T>(&mut self, mut read: impl Reader<T>, faults: &mut Faults) -> Option<T> {
        match self.take() {
            Some(member) => read(member, faults),
            None => faults.missing(self.object, self.names[self.taken - 1]),
        }
    }

    pub fn optional<T>(&mut self, read: impl Reader<T>, faults: &mut Faults) -> Option<Option<T>> {
        self.take().map_or(Some(None), |member| nullable(read)(member, faults))
    }

    /// Its schema has seen to it that the key is there.
    pub fn or_null<T>(&mut self, read: impl Reader<T>, faults: &mut Faults) -> Option<Option<T>> {
        self.optional(read, faults)
    }

    /// Its schema has seen to it that the value is not null.
    pub fn or_absent<T>(&mut self, read: impl Reader<T>, faults: &mut Faults) -> Option<Option<T>> {
        self.optional(read, faults)
    }

    /// `default` is JSON that the compiler has read as this field.
    pub fn or_default<T>(&mut self, default: &str, mut read: impl Reader<T>, faults: &mut Faults) -> Option<Option<T>> {
        match self.take() {
            Some(member) => read(member, faults).map(Some),
            None => faults.read_default(json::parse(default).ok()?.root(), read).map(Some),
        }
    }

    pub fn or_null_or_default<T>(
        &mut self,
        default: &str,
        read: impl Reader<T>,
        faults: &mut Faults,
    ) -> Option<Option<T>> {
        self.or_default(default, nullable(read), faults)?
    }
}

/// The same kinds of field for a cursor. Each takes what the key was given, if it was there.
pub mod scanned {
    use super::{Cursor, FromJson};

    type Given<T> = Option<Option<T>>;

    #[inline]
    pub fn required<T>(given: Option<T>, _: &mut Cursor<'_>) -> Option<T> {
        given
    }

    pub use required as or_null;

    #[inline]
    pub fn optional<T>(given: Given<T>, cursor: &mut Cursor<'_>) -> Option<Option<T>> {
        if let Some(None) = given {
            cursor.lose();
            return Some(None);
        }
        or_absent(given, cursor)
    }

    #[inline]
    pub fn or_absent<T>(given: Given<T>, cursor: &mut Cursor<'_>) -> Option<Option<T>> {
        match given {
            Some(value) => value.map(Some),
            None => cursor.leave_out(1).map(|()| None),
        }
    }

    #[inline]
    pub fn or_default<T: FromJson>(
        default: &'static str,
        given: Given<T>,
        cursor: &mut Cursor<'_>,
    ) -> Option<Option<T>> {
        or_null_or_default(default, given, cursor)?.map(Some)
    }

    #[inline]
    pub fn or_null_or_default<T: FromJson>(
        default: &'static str,
        given: Given<T>,
        cursor: &mut Cursor<'_>,
    ) -> Option<Option<T>> {
        given.or_else(|| cursor.default(default, FromJson::scan))
    }
}

/// Reads a member's value, if its key is next and has not been given before. It says whether it did.
#[inline(always)] // The key is then compared as a constant.
pub fn scan_member<T: FromJson>(key: &str, slot: &mut Option<T>, cursor: &mut Cursor<'_>) -> Option<bool> {
    if slot.is_some() || !cursor.word(key) {
        return Some(false);
    }
    cursor.colon()?;
    *slot = Some(T::scan(cursor)?);
    Some(true)
}

/// Gives a field that was left as `None` its default. One that only a tape can read stays as it is.
#[inline]
pub fn fill<T: FromJson>(field: &mut Option<T>, default: &str) {
    if field.is_none() {
        *field = Cursor::whole(default.as_bytes(), T::scan);
    }
}

/// A field that has a default, in a value that has been read. Only one that is being built can lack it.
#[inline]
pub fn filled<T>(field: Option<&T>) -> &T {
    field.expect("reading gives every absent field its default")
}

pub struct Fields<'a>(ObjectWriter<'a>);

impl<'a> Fields<'a> {
    #[inline]
    pub fn new(out: &'a mut String) -> Self {
        Self(ObjectWriter::new(out))
    }

    #[inline]
    pub fn field(mut self, key: &str, value: &impl ToJson) -> Self {
        value.write(self.0.key(key));
        self
    }

    #[inline]
    pub fn unless_none(self, key: &str, value: &Option<impl ToJson>) -> Self {
        match value {
            Some(value) => self.field(key, value),
            None => self,
        }
    }

    pub fn column(mut self, key: &str, values: impl Iterator<Item = impl ToJson>) -> Self {
        json::write_array(values, self.0.key(key), |value, out| value.write(out));
        self
    }

    #[inline]
    pub fn end(self) {
        self.0.end();
    }
}
