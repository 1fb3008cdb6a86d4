//! Values in the layouts whose cells are code, which pyDMNrules and Drools leave untyped.

use spine_core::temporal::Unit;
use spine_core::{Decimal, date, json};

use crate::draft::{Literal, Then};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Boolean,
    Number,
    Text,
    Date,
    Time,
    DateTime,
    Duration,
    Months,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Null,
    Boolean(bool),
    Number(Decimal),
    Text(String),
    /// In ISO's spelling.
    Temporal(Kind, String),
}

impl Kind {
    /// As the `type` key spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Number => "number",
            Self::Text => "string",
            Self::Date => "date",
            Self::Time => "time",
            Self::DateTime => "date-time",
            Self::Duration => "duration",
            Self::Months => "months",
        }
    }
}

impl Constant {
    pub fn temporal(iso: &str) -> Option<Self> {
        let units = [
            (Unit::DateTime, Kind::DateTime),
            (Unit::Time, Kind::Time),
            (Unit::Months, Kind::Months),
            (Unit::Duration, Kind::Duration),
        ];
        let of_unit = || units.into_iter().find(|(unit, _)| unit.parse(iso).is_some()).map(|(_, kind)| kind);
        let kind = date::parse(iso).map(|_| Kind::Date).or_else(of_unit)?;
        Some(Self::Temporal(kind, iso.to_owned()))
    }

    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Null => None,
            Self::Boolean(_) => Some(Kind::Boolean),
            Self::Number(_) => Some(Kind::Number),
            Self::Text(_) => Some(Kind::Text),
            Self::Temporal(kind, _) => Some(*kind),
        }
    }

    pub fn to_literal(&self) -> Literal {
        match self {
            Self::Null => Literal::Null,
            Self::Boolean(value) => Literal::Boolean(*value),
            Self::Number(number) => Literal::Number(*number),
            Self::Text(text) | Self::Temporal(_, text) => Literal::Text(text.clone()),
        }
    }

    pub fn to_then(&self) -> Then {
        Then::Literal(self.to_literal())
    }

    pub fn to_feel(&self) -> String {
        let (function, iso) = match self {
            Self::Temporal(Kind::Date, iso) => ("date", iso),
            Self::Temporal(Kind::Time, iso) => ("time", iso),
            Self::Temporal(Kind::DateTime, iso) => ("date and time", iso),
            Self::Temporal(_, iso) => ("duration", iso),
            _ => return self.to_literal().to_json(),
        };
        format!("{function}({})", json::quoted(iso))
    }
}
