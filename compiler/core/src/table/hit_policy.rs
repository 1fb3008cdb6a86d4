//! Hit policies, and how the aggregating ones combine their rules.

use std::collections::HashSet;

use crate::feel::clocks;
use crate::feel::ops::{self, Failure};
use crate::language::{Language, Meaning};
use crate::temporal::Clock;
use crate::value::Value;
use crate::{Decimal, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitPolicy {
    Unique,
    First,
    Priority,
    Any,
    RuleOrder,
    OutputOrder,
    Collect,
    Aggregate(Aggregation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregation {
    Sum,
    Min,
    Max,
    Count,
    CountDistinct,
}

impl HitPolicy {
    pub const ALL: [Self; 12] = [
        Self::Unique,
        Self::First,
        Self::Priority,
        Self::Any,
        Self::RuleOrder,
        Self::OutputOrder,
        Self::Collect,
        Self::Aggregate(Aggregation::Sum),
        Self::Aggregate(Aggregation::Min),
        Self::Aggregate(Aggregation::Max),
        Self::Aggregate(Aggregation::Count),
        Self::Aggregate(Aggregation::CountDistinct),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Unique => "UNIQUE",
            Self::First => "FIRST",
            Self::Priority => "PRIORITY",
            Self::Any => "ANY",
            Self::RuleOrder => "RULE ORDER",
            Self::OutputOrder => "OUTPUT ORDER",
            Self::Collect => "COLLECT",
            Self::Aggregate(by) => {
                ["COLLECT SUM", "COLLECT MIN", "COLLECT MAX", "COLLECT COUNT", "COLLECT COUNT DISTINCT"][by as usize]
            }
        }
    }

    /// Letter case, spaces and underscores do not matter.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|policy| text::fold(policy.name()) == text::fold(name))
    }

    /// Whether it gives a list, with an item for each rule that matches.
    pub fn is_listing(self) -> bool {
        matches!(self, Self::RuleOrder | Self::OutputOrder | Self::Collect)
    }

    /// Whether every rule that matches counts, so that neither a gap nor an overlap is a fault.
    pub fn is_collecting(self) -> bool {
        self.is_listing() || self.aggregation().is_some()
    }

    /// Whether the outputs' `values` put the rules in order.
    pub fn is_ranked(self) -> bool {
        matches!(self, Self::Priority | Self::OutputOrder)
    }

    /// Whether two rules that both match can be an error.
    pub fn may_clash(self) -> bool {
        matches!(self, Self::Unique | Self::Any)
    }

    /// Whether the first match in order of precedence wins, and so hides the others.
    pub fn first_wins(self) -> bool {
        matches!(self, Self::First | Self::Priority)
    }

    /// Whether the outputs of one rule are compared with those of another.
    pub fn compares_outputs(self) -> bool {
        matches!(self, Self::Any | Self::Aggregate(Aggregation::Min | Aggregation::Max | Aggregation::CountDistinct))
    }

    pub fn aggregation(self) -> Option<Aggregation> {
        if let Self::Aggregate(by) = self { Some(by) } else { None }
    }
}

/// Combines the outputs of the rules that match, one at a time. A null output is passed over.
pub struct Total {
    by: Aggregation,
    value: Value,
    seen: Option<HashSet<Value>>,
    /// Whether times must be on one clock, and that of those so far.
    has_one_clock: bool,
    clock: Option<Clock>,
}

impl Total {
    pub fn new(by: Aggregation, language: Language) -> Self {
        let value = if matches!(by, Aggregation::Min | Aggregation::Max) { Value::Null } else { Decimal::ZERO.into() };
        let has_one_clock = HitPolicy::Aggregate(by).compares_outputs() && language.has(Meaning::SeparateClocks);
        Self { by, value, seen: None, has_one_clock, clock: None }
    }

    pub fn add(&mut self, output: Value) -> Result<(), Failure> {
        if self.has_one_clock && clocks::are_mixed([self.clock, output.clock()]) {
            return Err(Failure::MixedClocks);
        }
        self.clock = self.clock.or(output.clock());
        let so_far = self.value.ordinal().unwrap_or_default();
        self.value = match self.by {
            _ if output.is_null() => return Ok(()),
            Aggregation::Sum => ops::add(so_far, output.ordinal().ok_or(Failure::Mistyped)?)?.normalize().into(),
            Aggregation::Count => ops::add(so_far, Decimal::ONE)?.into(),
            Aggregation::CountDistinct => {
                ops::add(so_far, u8::from(self.seen.get_or_insert_default().insert(output)).into())?.into()
            }
            Aggregation::Min if output.compare(&self.value).is_none_or(|order| order.is_lt()) => output,
            Aggregation::Max if output.compare(&self.value).is_none_or(|order| order.is_gt()) => output,
            Aggregation::Min | Aggregation::Max => return Ok(()),
        };
        Ok(())
    }

    /// `is_integer` says that the result must fit in an `i64`.
    pub fn finish(self, is_integer: bool) -> Result<Value, Failure> {
        let overflows =
            is_integer && self.value.ordinal().is_some_and(|total| crate::number::to_integer(total).is_none());
        if overflows { Err(Failure::Overflow) } else { Ok(self.value) }
    }
}
