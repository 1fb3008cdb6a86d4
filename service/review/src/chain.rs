//! Links of hash chains. Each is canonical JSON that holds the hash of the one before.

use std::fmt;

use spine_core::json::{self, Json};
use spine_core::{digest, number};
use spine_runtime::Timestamp;

use crate::Probability;

/// Stored links are compared with what this crate computes, so the formulas are part of the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// It is read and verified, and never written.
    OneScore,
    TwoScores,
}

impl Format {
    const fn as_str(self) -> &'static str {
        match self {
            Self::OneScore => "spine-review/1",
            Self::TwoScores => "spine-review/2",
        }
    }
}

/// One link, as it is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// Canonical JSON.
    pub body: String,
    /// The SHA-256 of the body, in hex.
    pub sha256: String,
}

/// Where a stored chain stops being what it should.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Break {
    /// The link's place in its chain, from 1.
    pub sequence: u64,
    /// What is wrong with it.
    pub reason: String,
}

impl Break {
    /// A break at one link.
    #[must_use]
    pub fn at(sequence: u64, reason: impl Into<String>) -> Self {
        Self { sequence, reason: reason.into() }
    }
}

impl fmt::Display for Break {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the chain breaks at link {}: {}", self.sequence, self.reason)
    }
}

impl std::error::Error for Break {}

/// What is stored in place of an agent's name.
#[must_use]
pub fn agent_sha256(salt: &str, project: &str, name: &str) -> String {
    digest::sha256(strings([salt, project, name]))
}

/// One hash over all that weighs an agent's answers: whether it is a trainer, and each competency's name and head.
#[must_use]
pub fn commitment<'a>(is_trainer: bool, heads: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let heads = json::written(|out| json::write_sorted(heads, out, json::write_string));
    digest::sha256(format!(r#"{{"heads":{heads},"trainer":{is_trainer}}}"#))
}

pub(crate) fn strings<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    json::written(|out| json::write_array(items, out, json::write_string))
}

pub(crate) fn optional(text: Option<&str>) -> String {
    text.map_or_else(|| "null".to_owned(), json::quoted)
}

/// Each of the `members` is a key and its JSON.
pub(crate) fn object(members: Vec<(&str, String)>) -> String {
    json::written(|out| json::write_sorted(members, out, |json, out| out.push_str(&json)))
}

impl Link {
    /// Each of the `members` is a key and its JSON.
    pub(crate) fn new(
        format: Format,
        sequence: u64,
        previous: Option<&str>,
        at: Timestamp,
        mut members: Vec<(&str, String)>,
    ) -> Self {
        members.extend([
            ("at", format!("\"{at:.3}\"")),
            ("format", json::quoted(format.as_str())),
            ("previous", optional(previous)),
            ("sequence", sequence.to_string()),
        ]);
        let body = object(members);
        Self { sha256: digest::sha256(&body), body }
    }

    /// Reads a link whose body fits its hash.
    pub(crate) fn read<T>(
        &self,
        sequence: u64,
        read: impl FnOnce(Format, Members<'_>) -> Option<T>,
    ) -> Result<T, Break> {
        if digest::sha256(&self.body) != self.sha256 {
            return Err(Break::at(sequence, "its content does not match its hash"));
        }
        let tape = json::parse(&self.body).ok();
        let members = tape.as_ref().map(|tape| Members(tape.root()));
        let Some((format, members)) = members.and_then(|members| Some((members.format()?, members))) else {
            return Err(Break::at(sequence, "it is not in a format that this version knows"));
        };
        read(format, members)
            .ok_or_else(|| Break::at(sequence, format!("it is not such a link of `{}`", format.as_str())))
    }

    /// Holds a stored link to the one that was computed again, and names the first member that differs.
    pub(crate) fn compare(&self, computed: &Self, sequence: u64) -> Result<(), Break> {
        if self == computed {
            return Ok(());
        }
        let tapes = json::parse(&self.body).ok().zip(json::parse(&computed.body).ok());
        let reason = tapes.and_then(|(stored, computed)| {
            let differs = |(key, value): &(Json<'_>, Json<'_>)| {
                stored.root().get(&key.string()).map(Json::source) != Some(value.source())
            };
            let (key, value) = computed.root().members().find(differs)?;
            Some(format!("its `{}` should be {}", key.string(), value.source()))
        });
        Err(Break::at(sequence, reason.unwrap_or_else(|| "it is not as Spine writes it".to_owned())))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Members<'a>(Json<'a>);

impl Members<'_> {
    fn format(self) -> Option<Format> {
        let word = self.text("format")?;
        [Format::OneScore, Format::TwoScores].into_iter().find(|format| format.as_str() == word)
    }

    pub fn object(self, key: &str) -> Option<Self> {
        self.0.get(key).map(Self)
    }

    pub fn objects(self, key: &str) -> Option<Vec<Self>> {
        Some(self.0.get(key)?.items().map(Self).collect())
    }

    pub fn text(self, key: &str) -> Option<String> {
        self.0.get(key)?.as_str().map(Into::into)
    }

    pub fn texts(self, key: &str) -> Option<Vec<String>> {
        self.0.get(key)?.items().map(|item| item.as_str().map(Into::into)).collect()
    }

    pub fn flag(self, key: &str) -> Option<bool> {
        self.0.get(key)?.as_bool()
    }

    pub fn decimal(self, key: &str) -> Option<spine_core::Decimal> {
        self.0.get(key)?.as_number()
    }

    pub fn count(self, key: &str) -> Option<u32> {
        number::to_integer(self.decimal(key)?)?.try_into().ok()
    }

    pub fn probability(self, key: &str) -> Option<Probability> {
        Probability::from_decimal(self.decimal(key)?)
    }

    pub fn at(self) -> Option<Timestamp> {
        self.text("at")?.parse().ok()
    }
}
