//! The group that a case is in, and what it weighs: `--by`, `--bands` and `--weight`.

mod field;

use std::collections::HashSet;

use field::Field;
pub use field::Known;
use spine_core::json::{self, Json, Kind};
use spine_core::text::clip;
use spine_core::{Decimal, number};

use super::Options;
use super::exact::Exact;
use crate::Refusal;

pub struct Survey<'a> {
    by: Option<Field>,
    bands: &'a [Decimal],
    weight: Option<Field>,
}

pub struct Place {
    /// `None` unless the cases are grouped.
    pub group: Option<GroupKey>,
    pub weight: Exact,
}

impl Place {
    pub const PLAIN: Self = Self { group: None, weight: Exact::ONE };
}

/// Groups are listed in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum GroupKey {
    Boolean(bool),
    Number(Decimal),
    /// From the first edge, up to but not including the second.
    Band(Option<Decimal>, Option<Decimal>),
    /// Text that reads as a number, as a cell of a CSV file may. So "2" comes before "10".
    Numeral(Decimal, String),
    Text(String),
    Null,
}

impl<'a> Survey<'a> {
    pub fn new(options: &Options<'a>, known: &Known<'_>) -> Result<Self, Refusal> {
        let bands = options.bands;
        if !bands.is_sorted_by(|low, high| low < high) {
            return Err(Refusal::invalid("`--bands` must rise, as in `--bands 1000,2000,5000`"));
        }
        Ok(Self {
            by: options.by.map(|name| known.field("--by", name, !bands.is_empty())).transpose()?,
            bands,
            weight: options.weight.map(|name| known.field("--weight", name, true)).transpose()?,
        })
    }

    /// `readings` are the case as JSON for the old version and the new, or empty for one that could not read `row`.
    pub fn place(&self, readings: [&[u8]; 2], row: &[u8]) -> Result<Place, String> {
        let group = self.by.as_ref().map(|by| by.read(readings, row, |value| self.group(value, by.is_number)));
        let weight = self.weight.as_ref().map(|field| field.read(readings, row, weight));
        Ok(Place { group: group.transpose()?, weight: weight.unwrap_or(Ok(Exact::ONE))? })
    }

    fn group(&self, value: Option<Json<'_>>, is_number: bool) -> Result<GroupKey, String> {
        let Some(value) = value else { return Ok(GroupKey::Null) };
        if !self.bands.is_empty() {
            let number =
                number_in(value).ok_or_else(|| format!("is {}, and `--bands` needs a number", shown(value)))?;
            let above = self.bands.partition_point(|edge| *edge <= number);
            return Ok(GroupKey::Band(self.bands[..above].last().copied(), self.bands.get(above).copied()));
        }
        match (value.kind(), number_in(value)) {
            (Kind::Array | Kind::Object, _) => Err(format!("is {}, and must be a single value", shown(value))),
            (Kind::String, Some(number)) if !is_number => Ok(GroupKey::Numeral(number, value.string().into_owned())),
            (_, Some(number)) => Ok(GroupKey::Number(number)),
            (Kind::String, None) => Ok(GroupKey::Text(value.string().into_owned())),
            _ => Ok(value.as_bool().map_or_else(|| GroupKey::Text(value.source().to_owned()), GroupKey::Boolean)),
        }
    }
}

fn weight(value: Option<Json<'_>>) -> Result<Exact, String> {
    let help = "give every case a number, and 0 to one that should not count";
    let value = value.ok_or_else(|| format!("has no value: {help}"))?;
    match number_in(value) {
        Some(weight) if weight >= Decimal::ZERO => Ok(weight.into()),
        Some(_) => Err(format!("is {}, and a weight cannot be negative", shown(value))),
        None => Err(format!("is {}: {help}", shown(value))),
    }
}

/// A schema may let a number be written as a string.
fn number_in(value: Json<'_>) -> Option<Decimal> {
    value.as_number().or_else(|| number::parse(&value.as_str()?).ok())
}

fn shown(value: Json<'_>) -> String {
    clip(value.source()).into_owned()
}

impl GroupKey {
    pub fn json(&self) -> String {
        match self {
            Self::Boolean(_) | Self::Number(_) => self.label(),
            Self::Band(from, to) => {
                let [from, to] =
                    [from, to].map(|edge| edge.map_or("null".to_owned(), |edge| Exact::from(edge).to_string()));
                format!(r#"{{"from":{from},"to":{to}}}"#)
            }
            Self::Numeral(_, text) | Self::Text(text) => json::quoted(text),
            Self::Null => "null".to_owned(),
        }
    }

    /// No two are the same: text has quotes where it could be taken for another group.
    pub fn labels<'a>(keys: impl Iterator<Item = &'a Self> + Clone) -> Vec<String> {
        let others = keys.clone().filter(|key| !matches!(key, Self::Numeral(..) | Self::Text(_)));
        let taken: HashSet<String> = others.chain([&Self::Null]).map(Self::label).collect();
        let is_unclear =
            |text: &str| text.is_empty() || text.trim() != text || text.starts_with('"') || taken.contains(text);
        let label = |key: &Self| match key {
            Self::Numeral(_, text) | Self::Text(text) if is_unclear(text) => json::quoted(text),
            _ => key.label(),
        };
        keys.map(label).collect()
    }

    fn label(&self) -> String {
        match self {
            Self::Boolean(value) => value.to_string(),
            Self::Number(number) => Exact::from(*number).to_string(),
            Self::Band(from, to) => match [from, to].map(|edge| edge.map(Exact::from)) {
                [Some(from), Some(to)] => format!("{from} to under {to}"),
                [Some(from), None] => format!("{from} or more"),
                [None, to] => format!("under {}", to.unwrap_or_default()),
            },
            Self::Numeral(_, text) | Self::Text(text) => text.clone(),
            Self::Null => "(no value)".to_owned(),
        }
    }
}
