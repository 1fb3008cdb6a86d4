//! What a zone's name means, and which zones a policy names.
//!
//! A name can stand wherever a time can: in an expression, a cell, a result, a range or a constant. So the check of a
//! file opens a scope on its thread, and each of those readers looks there. Evaluation never looks a name up in a
//! database, so no verdict depends on what else the process has loaded.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::thread::LocalKey;

use super::Zone;
use crate::json::{self, Json};
use crate::value::Value;
use crate::{digest, text};

/// In order of name.
#[derive(Clone, Debug, Default)]
pub struct Zones(BTreeSet<Zone>);

impl Zones {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = Zone> {
        self.0.iter().copied()
    }

    pub fn get(&self, name: &str) -> Option<Zone> {
        self.iter().find(|zone| zone.name() == name)
    }

    /// Those of all the times in a value.
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Temporal(time) => time.zone.into_iter().collect(),
            Value::List(items) => Self::of_all(items.iter()),
            Value::Object(fields) => Self::of_all(fields.iter()),
            Value::Variant(_, fields) => Self::of_all(fields.iter()),
            Value::Context(entries) => Self::of_all(entries.iter().map(|(_, value)| value)),
            _ => Self::default(),
        }
    }

    fn of_all<'a>(values: impl Iterator<Item = &'a Value>) -> Self {
        values.flat_map(|value| Self::of(value).0).collect()
    }

    pub(crate) fn from_json(json: Json<'_>) -> Result<Self, String> {
        let zone =
            |(name, rules): (Json<'_>, Json<'_>)| Zone::with_rules(&name.string(), &rules.as_str().unwrap_or_default());
        json.members().map(zone).collect()
    }

    /// Canonical JSON.
    pub(crate) fn to_json(&self) -> String {
        let named = self.iter().map(|zone| (zone.name(), zone.rules()));
        json::written(|out| json::write_sorted(named, out, json::write_string))
    }

    /// Makes the digest of a file's logic cover the rules too, since they can change its verdicts.
    pub(crate) fn bind(&self, logic_sha256: &mut String) {
        if !self.is_empty() {
            *logic_sha256 = digest::sha256(format!("{logic_sha256}{}", self.to_json()));
        }
    }
}

impl FromIterator<Zone> for Zones {
    fn from_iter<I: IntoIterator<Item = Zone>>(zones: I) -> Self {
        Self(zones.into_iter().collect())
    }
}

/// The check of one file.
struct Check {
    /// A snapshot's zones, which stand in place of the database.
    stored: Option<Zones>,
    named: Zones,
}

thread_local! {
    /// From the outermost: a workflow, its table, and that table's library.
    static CHECKS: RefCell<Vec<Check>> = const { RefCell::new(Vec::new()) };
    static READABLE: RefCell<Vec<Zones>> = const { RefCell::new(Vec::new()) };
}

/// Takes the top off a stack when it is dropped, which a panic does too.
struct Opened<T: 'static>(&'static LocalKey<RefCell<Vec<T>>>);

impl<T> Opened<T> {
    fn new(stack: &'static LocalKey<RefCell<Vec<T>>>, top: T) -> Self {
        stack.with_borrow_mut(|stack| stack.push(top));
        Self(stack)
    }
}

impl<T> Drop for Opened<T> {
    fn drop(&mut self) {
        self.0.with_borrow_mut(Vec::pop);
    }
}

/// Runs the check of a file, and gives the zones that it and the files under it name.
pub(crate) fn gather<T>(stored: Option<Zones>, check: impl FnOnce() -> T) -> (T, Zones) {
    let opened = Opened::new(&CHECKS, Check { stored, named: Zones::default() });
    let checked = check();
    let named = CHECKS.with_borrow(|checks| checks.last().map(|own| own.named.clone())).unwrap_or_default();
    drop(opened);
    note(&named);
    (checked, named)
}

/// Counts these among the zones of the file that is being checked.
pub(crate) fn note(zones: &Zones) {
    CHECKS.with_borrow_mut(|checks| {
        if let Some(own) = checks.last_mut() {
            own.named.0.extend(zones.iter());
        }
    });
}

/// By the whole policy. Nodes and operands are checked before what reads them, so no value here can have another.
pub(crate) fn named_so_far() -> Zones {
    CHECKS.with_borrow(|checks| checks.iter().flat_map(|check| check.named.iter()).collect())
}

/// The zone that a policy's text names, or why there is none.
pub(crate) fn find(name: &str) -> Result<Zone, String> {
    let zone = CHECKS.with_borrow(|checks| match checks.last() {
        Some(Check { stored: Some(stored), .. }) => {
            stored.get(name).ok_or_else(|| format!("it does not hold the time zone `{}`", text::clip(name)))
        }
        own => own.and_then(|own| own.named.get(name)).map_or_else(|| Zone::bundled(name), Ok),
    })?;
    note(&Zones::from_iter([zone]));
    Ok(zone)
}

/// Lets `read` take back JSON that was written from values in these zones. No other JSON may name a zone.
pub fn reading<T>(zones: Zones, read: impl FnOnce() -> T) -> T {
    let _opened = Opened::new(&READABLE, zones);
    read()
}

pub(crate) fn readable(name: &str) -> Option<Zone> {
    READABLE.with_borrow(|stack| stack.last()?.get(name))
}
