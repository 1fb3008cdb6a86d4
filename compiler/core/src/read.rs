//! Reading typed values from JSON. Generated types and shapes share these readers.

use std::borrow::Cow;
use std::ops::Range;

use crate::budget::Budget;
use crate::error::{self, Error};
use crate::json::{self, Json, Kind, SyntaxError};
use crate::number::{self, ParseError};
use crate::temporal::{Temporal, Unit};
use crate::value::Value;
use crate::{Date, Decimal, date, limits, schema, short, text};

const SHORT_LIST: usize = 64;

/// Faults by byte offset. Their pointers are only worked out if the value is rejected.
#[derive(Default)]
pub struct Faults {
    found: Vec<Found>,
    /// Faults so far, including those past the limit of what is listed.
    count: usize,
    /// Whether only the count matters, as when a branch of a union is tried.
    quiet: bool,
    /// Whether a key may be missing, as in facts that are still being gathered.
    lenient: bool,
    /// What schemas have added to the cost of the value, beyond its own size.
    pub(crate) steps: u64,
    /// Where the value lies that has last passed a schema. Its `format`s have said how a time in it may be spelt.
    valid: Range<usize>,
}

struct Found {
    offset: usize,
    absent_key: Option<String>,
    message: String,
}

impl Faults {
    pub fn quiet() -> Self {
        Self { quiet: true, ..Self::default() }
    }

    /// Runs a reader for which a missing key is no fault, though it still gives no value.
    pub fn leniently<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.lenient, true);
        let result = read(self);
        self.lenient = before;
        result
    }

    /// For trying a branch of a union.
    pub fn for_branch(&self) -> Self {
        Self { lenient: self.lenient, ..Self::quiet() }
    }

    /// Notes that a value has passed its schema, unless it is part of one that has.
    #[inline]
    pub(crate) fn note_valid(&mut self, json: Json<'_>) {
        if !self.valid.contains(&json.range().start) {
            self.valid = json.range();
        }
    }

    /// Reads a schema's `default`, which was validated when the schema was.
    pub fn read_default<T>(&mut self, json: Json<'_>, read: impl FnOnce(Json<'_>, &mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.valid, json.range());
        let result = read(json, self);
        self.valid = before;
        result
    }

    pub fn is_lenient(&self) -> bool {
        self.lenient
    }

    /// Whether a further fault would only be counted.
    pub fn is_quiet(&self) -> bool {
        self.quiet || self.found.len() >= limits::FAULTS
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    #[cold]
    fn push(&mut self, offset: usize, absent_key: Option<&str>, message: impl FnOnce() -> String) {
        self.count += 1;
        if !self.is_quiet() {
            self.found.push(Found { offset, absent_key: absent_key.map(str::to_owned), message: message() });
        }
    }

    pub fn add(&mut self, at: Json<'_>, message: impl FnOnce() -> String) {
        self.push(at.range().start, None, message);
    }

    /// Adds a fault, and gives the `None` that a reader returns for it.
    pub fn refuse<T>(&mut self, at: Json<'_>, message: impl FnOnce() -> String) -> Option<T> {
        self.add(at, message);
        None
    }

    pub fn expected<T>(&mut self, what: &str, at: Json<'_>) -> Option<T> {
        self.refuse(at, || format!("expected {what}, found {}", at.describe()))
    }

    pub fn missing<T>(&mut self, object: Json<'_>, key: &str) -> Option<T> {
        let is_misspelt = || object.members().any(|(given, _)| text::fold(&given.string()) == text::fold(key));
        if self.lenient && !is_misspelt() {
            return None;
        }
        self.push(object.range().start, Some(key), || {
            let near =
                object.members().map(|(key, _)| key.string()).find(|given| text::nearest(given, [key]).is_some());
            let hint = near.map(|given| format!(" (there is a `{given}`: check its spelling and letter case)"));
            format!("`{key}` is required, but missing{}", hint.unwrap_or_default())
        });
        None
    }

    #[cold]
    fn into_error(self, root: Json<'_>) -> Error {
        let unlisted = self.count - self.found.len();
        let located = self.found.into_iter().map(|found| {
            let key = found.absent_key.as_deref().map(json::pointer_step).unwrap_or_default();
            error::fault(root.pointer_to(found.offset) + &key, found.message)
        });
        let more = (unlisted > 0).then(|| error::fault("", format!("{unlisted} more faults are not listed")));
        error::rejected(located.chain(more).collect())
    }
}

/// Decodes and parses JSON, and reads it with `read`. Any fault rejects the whole value.
#[inline]
pub fn from_bytes<T>(bytes: &[u8], read: impl FnOnce(Json<'_>, &mut Faults) -> Option<T>) -> Result<T, Error> {
    let text = text::decode_allowing_nul(bytes).map_err(|error| undecodable(&error))?;
    let tape = json::parse(&text).map_err(|error| malformed(&text, &error))?;
    from_json(tape.root(), |json, faults| {
        for &offset in tape.duplicates() {
            faults.push(offset, None, || "this key appears twice in its object".to_owned());
        }
        read(json, faults)
    })
}

#[inline]
pub fn from_json<T>(json: Json<'_>, read: impl FnOnce(Json<'_>, &mut Faults) -> Option<T>) -> Result<T, Error> {
    let mut faults = Faults::default();
    match read(json, &mut faults) {
        Some(value) if faults.count == 0 => Ok(value),
        _ => Err(faults.into_error(json)),
    }
}

#[cold]
pub fn undecodable(error: &text::EncodingError) -> Error {
    error::rejected(vec![error::fault("", error.to_string())])
}

#[cold]
pub fn malformed(text: &str, error: &SyntaxError) -> Error {
    if text.bytes().take(2).any(|byte| byte == 0) {
        return undecodable(&text::EncodingError::within(text));
    }
    let (line, column) = text::position(text, error.offset);
    error::rejected(vec![error::fault("", format!("invalid JSON at line {line}, column {column}: {}", error.message))])
}

#[inline]
pub fn boolean(json: Json<'_>, faults: &mut Faults) -> Option<bool> {
    json.as_bool().or_else(|| faults.expected("true or false", json))
}

#[inline(always)]
pub fn number(json: Json<'_>, faults: &mut Faults) -> Option<Decimal> {
    match json.kind() {
        Kind::Number => digits(json.source(), json, faults),
        _ => faults.expected("a number", json),
    }
}

/// A decimal as Pydantic writes it: a number, or a string that holds one.
pub fn number_or_string(json: Json<'_>, faults: &mut Faults) -> Option<Decimal> {
    match json.as_str() {
        Some(text) => digits(&text, json, faults),
        None => number(json, faults),
    }
}

#[inline(always)]
fn digits(text: &str, json: Json<'_>, faults: &mut Faults) -> Option<Decimal> {
    number::parse(text).map_err(|error| refuse_digits(error, text, json, faults)).ok()
}

#[cold]
fn refuse_digits(error: ParseError, text: &str, json: Json<'_>, faults: &mut Faults) {
    faults.add(json, || match error {
        ParseError::Malformed => format!("expected a number, found {}", json.describe()),
        ParseError::DoesNotFit => format!("{} does not fit: {}", text::clip(text), number::FITS),
    });
}

#[inline]
pub fn integer(json: Json<'_>, faults: &mut Faults) -> Option<i64> {
    let value = number(json, faults)?;
    number::to_integer(value).or_else(|| {
        faults.expected(if value.is_integer() { "an integer that fits in 64 bits" } else { "an integer" }, json)
    })
}

#[inline]
pub fn string<'a>(json: Json<'a>, faults: &mut Faults) -> Option<Cow<'a, str>> {
    json.as_str().or_else(|| faults.expected("a string", json))
}

#[inline]
pub fn date(json: Json<'_>, faults: &mut Faults) -> Option<Date> {
    let text = json.as_str().or_else(|| faults.expected("a date as \"YYYY-MM-DD\"", json))?;
    date::parse(&text).or_else(|| faults.refuse(json, || date::refusal(&text)))
}

pub fn temporal(unit: Unit, json: Json<'_>, faults: &mut Faults) -> Option<Temporal> {
    let text = json.as_str().or_else(|| faults.expected(unit.description(), json))?;
    let is_valid = faults.valid.contains(&json.range().start);
    let value = if is_valid { schema::parse_moment(unit, &text) } else { unit.parse(&text) };
    value.or_else(|| faults.refuse(json, || unit.refusal(&text)))
}

/// Holds a computed list or context to its output's type and schema, by way of its JSON.
pub fn conformed<T>(
    value: &Value,
    site: error::Site<'_>,
    budget: &Budget,
    read: impl FnOnce(Json<'_>, &mut Faults) -> Option<T>,
) -> Result<T, Error> {
    let text = json::written(|out| value.write_json(out));
    let conformed = from_bytes(text.as_bytes(), |json, faults| Some((read(json, faults)?, faults.steps)));
    let (output, steps) = conformed.map_err(|why| {
        error::new(
            error::ErrorKind::InvalidOutput,
            &format!("`{}` of `{}` does not fit its type: {why}", site.name, site.table),
        )
    })?;
    site.computed(budget.spend(steps))?;
    Ok(output)
}

/// The place of a string in a closed set.
#[inline]
pub fn word(json: Json<'_>, words: &[impl AsRef<str>], faults: &mut Faults) -> Option<usize> {
    let given = string(json, faults)?;
    place_of(given.as_bytes(), words)
        .or_else(|| faults.refuse(json, || not_allowed(json, words.iter().map(AsRef::as_ref))))
}

#[inline]
fn place_of(given: &[u8], words: &[impl AsRef<str>]) -> Option<usize> {
    // One branch rules out most words, where a test of the length and then the text would be two.
    let mark = |word: &[u8]| word.len() << 8 | usize::from(word.first().copied().unwrap_or(0));
    let (wanted, mut known) = (mark(given), words.iter().map(|word| word.as_ref().as_bytes()));
    known.position(|word| mark(word) == wanted && short::are_equal(word, given))
}

pub(crate) fn not_allowed<'a>(json: Json<'_>, words: impl Iterator<Item = &'a str> + Clone) -> String {
    let help = text::suggest(&json.as_str().unwrap_or_default(), words);
    format!("{} is not an allowed value: {help}", text::clip(json.source()))
}

#[inline]
pub fn list<T>(
    json: Json<'_>,
    faults: &mut Faults,
    mut read: impl FnMut(Json<'_>, &mut Faults) -> Option<T>,
) -> Option<Vec<T>> {
    if json.kind() != Kind::Array {
        return faults.expected("a list", json);
    }
    let before = faults.count;
    let items = without_spare_room(json.items().filter_map(|item| read(item, faults)).collect());
    (faults.count == before && !(faults.lenient && items.len() < json.items().count())).then_some(items)
}

/// A long list would otherwise keep up to twice the room that a budget counts for it.
#[inline]
pub fn without_spare_room<T>(mut items: Vec<T>) -> Vec<T> {
    items.shrink_to(SHORT_LIST);
    items
}

/// Puts each member of an object in the slot of its name.
///
/// Unknown keys are passed over. But one that nearly matches an absent name is a fault: otherwise
/// a typo would quietly become a null or a default.
#[inline]
pub fn members<'a>(
    json: Json<'a>,
    names: &[impl AsRef<str>],
    ignores_typos: bool,
    slots: &mut [Option<Json<'a>>],
    faults: &mut Faults,
) -> Option<()> {
    if json.kind() != Kind::Object {
        return faults.expected("an object", json);
    }
    let mut has_unknown = false;
    for (at, (key, value)) in json.members().enumerate() {
        let key = key.string();
        let is_in_order = names.get(at).is_some_and(|name| short::are_equal(name.as_ref(), &key));
        match is_in_order.then_some(at).or_else(|| names.iter().position(|name| name.as_ref() == key)) {
            Some(slot) => slots[slot] = Some(value),
            None => has_unknown = true,
        }
    }
    if has_unknown && !ignores_typos && slots.iter().any(Option::is_none) {
        refuse_typos(json, names, slots, faults);
    }
    Some(())
}

fn refuse_typos(json: Json<'_>, names: &[impl AsRef<str>], slots: &[Option<Json<'_>>], faults: &mut Faults) {
    let absent = || names.iter().zip(slots).filter(|(_, slot)| slot.is_none()).map(|(name, _)| name.as_ref());
    for (key, _) in json.members() {
        let given = key.string();
        if names.iter().any(|name| name.as_ref() == given) {
            continue;
        }
        // `order.coupon` as one key would leave the optional `order` absent.
        let parent = given.split_once('.').and_then(|(parent, _)| absent().find(|name| *name == parent));
        if let Some(parent) = parent {
            faults.add(key, || format!("unknown key: put the field inside an object named `{parent}`"));
        } else if let Some(name) = text::nearest(&given, absent()) {
            faults.add(key, || format!("unknown key, likely a typo: did you mean `{name}`?"));
        }
    }
}

/// Which variant of a tagged union an object is.
pub fn variant(json: Json<'_>, tag: &str, words: &[impl AsRef<str>], faults: &mut Faults) -> Option<usize> {
    word(json.get(tag).or_else(|| faults.missing(json, tag))?, words, faults)
}
