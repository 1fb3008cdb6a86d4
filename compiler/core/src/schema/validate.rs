//! Holding a JSON value to a schema, and listing every fault.

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;

use super::shapes::with_json;
use super::{Allowed, Counts, Id, JsonType, Schema, Subschema};
use crate::budget::{Budget, VALUE};
use crate::json::{Json, Kind};
use crate::language::Meaning;
use crate::read::{self, Faults};
use crate::{Decimal, limits, number, short, text};

impl Schema {
    #[inline]
    pub fn validate(&self, json: Json<'_>, faults: &mut Faults) -> Option<()> {
        self.validate_by(Id(0), json, faults)
    }

    /// Validates against the subschema at a JSON pointer.
    pub fn validate_at(&self, pointer: &str, json: Json<'_>, faults: &mut Faults) -> Option<()> {
        self.validate_by(self.by_pointer.get(pointer).copied().unwrap_or(Id(0)), json, faults)
    }

    #[inline]
    pub(super) fn validate_by(&self, id: Id, json: Json<'_>, faults: &mut Faults) -> Option<()> {
        let validator = Validator::new(self, json);
        if !validator.holds(id, json, faults) {
            return None;
        }
        // A branch that was given up on may have fitted, which `oneOf` would then have had to refuse.
        if validator.budget.get().is_some_and(|budget| budget.left() == 0) {
            return faults.refuse(json, || too_many_steps("value"));
        }
        // Each takes room once the value is read, so `[{}, {}, ...]` could ask for gigabytes.
        if validator.sparse.get() > limits::ABSENT && self.language.has(Meaning::Budget) {
            let why = || format!("its objects leave out more than {} properties: send fewer objects", limits::ABSENT);
            return faults.refuse(json, why);
        }
        faults.steps += validator.steps();
        faults.note_valid(json);
        Some(())
    }

    /// The room that the properties take which the value's objects leave out.
    pub(super) fn absent_in(&self, id: Id, json: Json<'_>, faults: &mut Faults) -> usize {
        let validator = Validator::new(self, json);
        validator.holds(id, json, faults);
        validator.absent.get()
    }

    pub(super) fn accepts(&self, id: Id, json: Json<'_>) -> bool {
        self.validate_by(id, json, &mut Faults::quiet()).is_some()
    }
}

/// Keys mostly come in the order of their schema, so the `likely` place is tried first.
#[inline]
fn place_of<T>(name: &str, likely: usize, known: &[T], name_of: impl Fn(&T) -> &String) -> Option<usize> {
    let is_it = |known: &T| short::are_equal(name_of(known).as_str(), name);
    if known.get(likely).is_some_and(is_it) { Some(likely) } else { known.iter().position(is_it) }
}

fn too_many_steps(what: &str) -> String {
    format!("matching this {what} against its pattern took too many steps: shorten it, or simplify the pattern")
}

/// One value's validation.
///
/// What it counts must not depend on spaces or on the order of keys, since a record holds the value without them.
struct Validator<'a> {
    schema: &'a Schema,
    whole: Json<'a>,
    /// For the patterns of all its strings. Most values never need it.
    budget: OnceCell<Budget>,
    /// The room that properties take which are left out.
    absent: Cell<usize>,
    /// As much of that as the given properties do not allow for.
    sparse: Cell<usize>,
}

impl<'a> Validator<'a> {
    fn new(schema: &'a Schema, whole: Json<'a>) -> Self {
        Self { schema, whole, budget: OnceCell::new(), absent: Cell::new(0), sparse: Cell::new(0) }
    }

    fn budget(&self) -> &Budget {
        self.budget.get_or_init(|| Budget::of(self.pattern_steps()))
    }

    fn pattern_steps(&self) -> u64 {
        if !self.schema.language.has(Meaning::Budget) {
            return u64::MAX;
        }
        limits::PATTERN_STEPS + limits::PATTERN_STEPS_FOR_A_BYTE * self.whole.text_bytes() as u64
    }

    /// What its patterns have taken, and what its absent properties will.
    fn steps(&self) -> u64 {
        let patterns = self.budget.get().map_or(0, |budget| self.pattern_steps() - budget.left());
        patterns + VALUE * self.absent.get() as u64
    }

    fn holds(&self, id: Id, json: Json<'_>, faults: &mut Faults) -> bool {
        let (own, before) = (&self.schema[id], faults.count());
        if own.rejects_all {
            faults.add(json, || "no value is allowed here".to_owned());
        } else if let Some(types) = own.types.as_ref().filter(|types| !types.iter().any(|ty| ty.admits(json))) {
            let describe = || types.iter().map(|ty| ty.description()).collect::<Vec<_>>().join(" or ");
            faults.add(json, || format!("expected {}, found {}", describe(), json.describe()));
        } else {
            match json.kind() {
                Kind::Number if own.constrains_numbers() => {
                    _ = read::number(json, faults).map(|value| own.number(value, json, faults))
                }
                Kind::String => own.string(json, || self.budget(), faults),
                Kind::Array => self.array(own, json, faults),
                Kind::Object => self.object(own, json, faults),
                _ => {}
            }
            if !own.allowed.is_empty() {
                own.allowed(json, faults);
            }
            if !(own.also.is_empty() && own.any_of.is_empty() && own.one_of.is_empty() && own.decimal.is_none()) {
                self.combined(own, json, faults);
            }
        }
        faults.count() == before
    }

    #[inline(never)]
    fn array(&self, own: &Subschema, json: Json<'_>, faults: &mut Faults) {
        if own.item_count.check(|| json.items().count(), "items", json, faults) == Length::TooLong {
            return;
        }
        for (&place, item) in own.prefix.iter().zip(json.items()) {
            self.holds(place, item, faults);
        }
        if let Some(items) = own.items {
            json.items().skip(own.prefix.len()).for_each(|item| _ = self.holds(items, item, faults));
        }
        if own.unique_items {
            let mut seen = HashSet::new();
            for item in json.items().filter(|item| !seen.insert(item.canonical())) {
                faults.add(item, || "this item repeats an earlier one, and items must be unique".to_owned());
            }
        }
    }

    #[inline(never)]
    fn object(&self, own: &Subschema, json: Json<'_>, faults: &mut Faults) {
        let before = faults.count();
        // More keys may yet come, to facts that are still being gathered.
        let count = if faults.is_lenient() { Counts { min: 0, ..own.property_count } } else { own.property_count };
        if count.check(|| json.members().count(), "properties", json, faults) == Length::TooLong {
            return;
        }
        let room = self.schema.room_if_absent(own);
        let mut absent: usize = room.iter().sum();
        let (mut given, mut required_seen) = (0, 0);
        for (key, value) in json.members() {
            let name = key.string();
            required_seen += usize::from(place_of(&name, given, &own.required, |required| required).is_some());
            let property = place_of(&name, given, &own.properties, |(known, _)| known);
            given += 1;
            if let Some(keys) = own.keys {
                self.key(keys, own.has_numbers_for_keys, key, faults);
            }
            let is_patterned = !own.patterned.is_empty() && self.patterned(own, key, value, faults);
            match (property, own.additional.filter(|_| !is_patterned)) {
                (Some(place), _) => {
                    absent = absent.saturating_sub(room[place]);
                    self.holds(own.properties[place].1, value, faults);
                }
                (None, Some(other)) if self.schema[other].rejects_all => faults.add(key, || {
                    format!(
                        "unknown key: {}",
                        text::suggest(&name, own.properties.iter().map(|(known, _)| known.as_str()))
                    )
                }),
                (None, Some(other)) => _ = self.holds(other, value, faults),
                (None, None) => {}
            }
        }
        // A repeated key could make up the count, but that is a rejection of its own.
        if required_seen < own.required.len() {
            for name in own.required.iter().filter(|name| json.get(name).is_none()) {
                faults.missing::<()>(json, name);
            }
        }
        if faults.count() == before {
            self.absent.set(self.absent.get() + absent);
            self.sparse.set(self.sparse.get() + absent.saturating_sub(given * limits::ABSENT_FOR_A_GIVEN));
        }
    }

    fn key(&self, keys: Id, is_number: bool, key: Json<'_>, faults: &mut Faults) {
        if !is_number {
            self.holds(keys, key, faults);
            return;
        }
        let text = key.string();
        let is_allowed = |number: Json<'_>| Some(self.holds(keys, number, &mut faults.for_branch()));
        if !number::is_json(&text) || with_json(&text, is_allowed) != Some(true) {
            faults.add(key, || format!("the key {} is not one of the allowed numbers", text::clip(key.source())));
        }
    }

    /// Holds a value to the subschema of each pattern that its key matches, and says whether there was one.
    fn patterned(&self, own: &Subschema, key: Json<'_>, value: Json<'_>, faults: &mut Faults) -> bool {
        let (name, mut is_matched) = (key.string(), false);
        for (pattern, values) in &own.patterned {
            match pattern.matches(&name, || self.budget()) {
                Some(true) => {
                    is_matched = true;
                    self.holds(*values, value, faults);
                }
                Some(false) => {}
                None => faults.add(key, || too_many_steps("key")),
            }
        }
        is_matched
    }

    #[inline(never)]
    fn combined(&self, own: &Subschema, json: Json<'_>, faults: &mut Faults) {
        for &also in &own.also {
            self.holds(also, json, faults);
        }
        if !own.any_of.is_empty()
            && !own.any_of.iter().any(|&branch| self.holds(branch, json, &mut faults.for_branch()))
        {
            self.explain(&own.any_of, json, faults);
        } else if let Some(bounds) = own.decimal.filter(|_| json.kind() == Kind::String)
            && let Some(value) = read::number_or_string(json, faults)
        {
            self.schema[bounds].number(value, json, faults);
            own.number(value, json, faults);
        }
        match own.one_of.iter().filter(|&&branch| self.holds(branch, json, &mut faults.for_branch())).count() {
            0 if !own.one_of.is_empty() => self.explain(&own.one_of, json, faults),
            0 | 1 => {}
            _ if faults.is_lenient() => {}
            several => faults.add(json, || format!("fits {several} branches of `oneOf`, but must fit exactly one")),
        }
    }

    /// Lists the faults of the branch that was plainly meant, or else says that none fits.
    fn explain(&self, branches: &[Id], json: Json<'_>, faults: &mut Faults) {
        if faults.is_quiet() {
            return faults.add(json, String::new);
        }
        let same_type: Vec<Id> = branches
            .iter()
            .copied()
            .filter(|&branch| self.schema.types(branch).iter().any(|ty| ty.admits(json)))
            .collect();
        let meant = match (&same_type[..], self.schema.tags(&same_type)) {
            ([only], _) => Some(*only),
            (_, Some((tag, words))) => match read::variant(json, &tag, &words, faults) {
                Some(variant) => Some(same_type[variant]),
                None => return,
            },
            ([], _) => branches.first().copied(),
            _ => None,
        };
        match meant {
            Some(branch) => _ = self.holds(branch, json, faults),
            None => {
                faults.add(json, || format!("{} fits none of the {} allowed forms", json.describe(), branches.len()))
            }
        }
    }
}

impl JsonType {
    #[inline]
    fn admits(self, json: Json<'_>) -> bool {
        match (self, json.kind()) {
            // One that does not fit gets through, to be refused with that as the reason.
            (Self::Integer, Kind::Number) => json.as_number().is_none_or(|value| value.is_integer()),
            (Self::Null, Kind::Null) | (Self::Boolean, Kind::Boolean) | (Self::Number, Kind::Number) => true,
            (Self::String, Kind::String) | (Self::Array, Kind::Array) | (Self::Object, Kind::Object) => true,
            _ => false,
        }
    }
}

impl Subschema {
    pub(super) fn constrains_numbers(&self) -> bool {
        let is_integer = self.types.as_ref().is_some_and(|types| types.contains(&JsonType::Integer));
        self.low.is_some() || self.high.is_some() || self.multiple_of.is_some() || is_integer
    }

    fn number(&self, value: Decimal, json: Json<'_>, faults: &mut Faults) {
        if let Some(low) = self.low.filter(|low| !low.is_below(value)) {
            faults.add(json, || {
                format!("must be {} {}, but is {value}", if low.after { "above" } else { "at least" }, low.at)
            });
        }
        if let Some(high) = self.high.filter(|high| high.is_below(value)) {
            faults.add(json, || {
                format!("must be {} {}, but is {value}", if high.after { "at most" } else { "below" }, high.at)
            });
        }
        if let Some(step) = self.multiple_of.filter(|&step| !number::is_multiple(value, step)) {
            faults.add(json, || format!("must be a multiple of {step}, but is {value}"));
        }
    }

    fn string<'a>(&self, json: Json<'_>, budget: impl Fn() -> &'a Budget, faults: &mut Faults) {
        let text = json.string();
        if self.length.check(|| text.chars().count(), "characters", json, faults) == Length::TooLong {
            return;
        }
        if let Some(pattern) = &self.pattern {
            match pattern.matches(&text, budget) {
                Some(true) => {}
                Some(false) => faults.add(json, || {
                    format!("{} does not match the pattern {}", json.describe(), text::clip(&pattern.source))
                }),
                None => faults.add(json, || too_many_steps("string")),
            }
        }
        if let Some(format) = self.format.filter(|format| !format.accepts(&text)) {
            faults.add(json, || {
                let (name, example, advice) = (format.name(), format.example(), format.advice(&text));
                format!("{} is not a valid {name}, such as \"{example}\"{advice}", json.describe())
            });
        }
    }

    fn allowed(&self, json: Json<'_>, faults: &mut Faults) {
        // Most values are written in canonical form already.
        let is_in = |allowed: &Allowed| allowed.contains(json.source()) || allowed.contains(&json.canonical());
        for allowed in self.allowed.iter().filter(|allowed| !is_in(allowed)) {
            faults.add(json, || read::not_allowed(json, allowed.values.iter().map(|one| one.trim_matches('"'))));
        }
    }
}

/// Nothing more is asked of a string or a list that is too long, so its limit bounds the work on it too.
#[derive(PartialEq, Eq)]
enum Length {
    Bounded,
    TooLong,
}

impl Counts {
    fn check(self, count: impl FnOnce() -> usize, unit: &str, json: Json<'_>, faults: &mut Faults) -> Length {
        if self.is_any() {
            return Length::Bounded;
        }
        let count = count();
        if count < self.min {
            faults.add(json, || format!("must have at least {} {unit}, but has {count}", self.min));
        }
        let Some(max) = self.max.filter(|&max| count > max) else { return Length::Bounded };
        faults.add(json, || format!("must have at most {max} {unit}, but has {count}"));
        Length::TooLong
    }
}
