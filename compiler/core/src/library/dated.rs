//! `as_of`: the date that picks the values of dated constants.

use std::sync::Arc;

use super::definitions::Calendar;
use super::{Constant, Definitions, keys};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::document::{Keys, Node};
use crate::domain::{Cut, Interval, Ordered, Set};
use crate::feel::check::Context;
use crate::feel::eval::Scope;
use crate::feel::expr::Type;
use crate::feel::{cell, check};
use crate::json;
use crate::shape::Object;
use crate::table::{Expression, Formula, cell_text};
use crate::value::Value;
use crate::{Date, date};

/// As a table or a workflow declares it.
pub struct AsOf<'a> {
    pub(crate) expression: Expression<'a>,
    range: Option<&'a Node>,
}

/// The dated constants that something reads, and the date that picks their values.
#[derive(Clone, Debug)]
pub struct Dated {
    pub constants: Vec<Arc<Constant>>,
    pub day: Day,
}

#[derive(Clone, Debug)]
pub enum Day {
    /// The same for every case, in place of each one's own.
    Fixed(Date),
    Computed(Box<Formula>),
}

impl<'a> AsOf<'a> {
    /// The key, and the column that shows the date in a record.
    pub const NAME: &'static str = "as_of";

    pub(crate) fn read(top: &Keys<'a>, report: &mut Diagnostics) -> Option<Self> {
        let node = top.get(Self::NAME)?;
        let (node, range) = match node.entries() {
            Ok(_) => {
                let keys = node.keys("`as_of`", keys::AS_OF, report)?;
                (keys.require("expression", report)?, keys.get("range"))
            }
            Err(_) => (node, None),
        };
        Some(Self { expression: report.keep(Expression::parse(node))?, range })
    }

    pub(crate) fn check(&self, facts: &Object, definitions: &Definitions) -> Result<Formula, Diagnostic> {
        let Expression { node, text, ast } = &self.expression;
        let context = Context::of_facts(facts, definitions.language).with(definitions);
        let expr = check::expression(text, ast, context).map_err(|problem| problem.within(node))?;
        if expr.ty != Type::Date || expr.nullable {
            let message = format!("`as_of` must be a date, and this is {}", expr.slot());
            let help = match expr.ty {
                Type::DateTime => "take its day, with `date(...)`",
                Type::Date => "say which date counts where it is null, with `get or else`",
                _ => "name a fact that has `format: date`",
            };
            return Err(Diagnostic::new(Code::TypeMismatch, node.span, message, help));
        }
        let days = match self.range {
            Some(range) => cell::range(&cell_text(range, false)?, &Type::Date, &Ordered::dates(), definitions)
                .map_err(|problem| problem.within(range))?,
            None => Set::Ordered(Ordered::dates()),
        };
        Formula::within(Self::NAME, text, node.span, expr, days, context)
    }

    /// For a review's digest.
    pub(crate) fn write(&self, out: &mut String) {
        let range = self.range.and_then(|range| cell_text(range, false).ok());
        json::write_array([Some(self.expression.text.trim()), range.as_deref()], out, json::write_optional);
    }
}

impl Day {
    pub fn formula(&self) -> Option<&Formula> {
        if let Self::Computed(date) = self { Some(date) } else { None }
    }

    /// The same day over `scope`, in which `root` names each of its facts.
    pub(crate) fn over<'a>(&self, scope: &Object, root: &dyn Fn(&str) -> Option<&'a str>) -> Self {
        match self {
            Self::Fixed(day) => Self::Fixed(*day),
            Self::Computed(date) => {
                Self::Computed(Formula { expr: date.expr.renamed(scope, root), ..*date.clone() }.into())
            }
        }
    }
}

impl Definitions {
    /// With the values of that day. Its range must be enforced wherever those count.
    pub(crate) fn on(&self, day: Option<&Day>) -> Self {
        let calendar = match day {
            None => Calendar::Absent,
            Some(Day::Fixed(day)) => Calendar::Fixed(*day),
            Some(Day::Computed(date)) => Calendar::Computed(date.expr.clone(), date.set.clone()),
        };
        let mut definitions = self.clone();
        definitions.calendar = calendar;
        definitions
    }
}

impl Dated {
    /// `None` if there are no such constants, or no date. The checker reports the second where one is read.
    pub(crate) fn of(constants: Vec<Arc<Constant>>, day: Option<Day>) -> Option<Self> {
        day.filter(|_| !constants.is_empty()).map(|day| Self { constants, day })
    }

    /// The last of these days on which some constant has no value yet, and that constant.
    pub fn last_day_without_a_value(&self, days: &Ordered) -> Option<(&Constant, Value)> {
        let latest = self.constants.iter().max_by_key(|constant| constant.first_day())?;
        let high = Cut::before(date::to_days(latest.first_day()?).into());
        Some((latest, days.restrict([Interval { high, ..Interval::ALL }]).sample_from_top()?))
    }

    /// The days on which some value changes, in order.
    pub fn changes(&self) -> Vec<Date> {
        let periods = self.constants.iter().flat_map(|constant| &constant.periods);
        let mut days: Vec<Date> = periods.filter_map(|period| period.from).collect();
        days.sort_unstable();
        days.dedup();
        days
    }

    /// The date of a case. `facts` are those that it reads.
    pub fn day_of(&self, facts: &[Value]) -> Option<Date> {
        match &self.day {
            Day::Fixed(day) => Some(*day),
            Day::Computed(date) => match Scope::of_facts(facts).value(&date.expr)? {
                Value::Date(day) => Some(day),
                _ => None,
            },
        }
    }

    /// No fewer bytes than a record takes to say what is in force on any day.
    pub(crate) fn most_bytes(&self) -> u64 {
        let bytes = |constant: &Arc<Constant>| json::written(|out| constant.write(true, out)).len() + 64;
        self.constants.iter().map(|constant| json::quoted(&constant.name).len() + bytes(constant)).sum::<usize>() as u64
    }
}
