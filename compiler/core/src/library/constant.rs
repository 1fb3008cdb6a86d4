//! A constant: one value, or one from each of several dates.

use super::{keys, value};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::{Entry, Node};
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::syntax::{Comparison, Test};
use crate::json::{self, ObjectWriter};
use crate::value::Value;
use crate::{Date, date, limits};

#[derive(Clone, Debug)]
pub struct Constant {
    pub name: String,
    pub span: Span,
    /// Its own, or else that of its library.
    pub source: Option<String>,
    /// It is optional if some value is null.
    pub ty: Type,
    /// In the order of their dates. There is just one if it has none.
    pub periods: Vec<Period>,
}

#[derive(Clone, Debug)]
pub struct Period {
    pub from: Option<Date>,
    pub value: Value,
    pub source: Option<String>,
}

impl Constant {
    pub(super) fn read(Entry { key, key_span, value: node }: &Entry, report: &mut Diagnostics) -> Option<Self> {
        let mut constant =
            Self { name: key.to_string(), span: *key_span, source: None, ty: Type::Null, periods: Vec::new() };
        if !keys::CONSTANT.iter().any(|key| node.get(key).is_some()) {
            report.keep(refuse_bare_dates(node))?;
            report.keep(constant.add(None, node, None))?;
            return constant.with_a_value(report);
        }
        let before = report.count();
        let keys = node.keys("a constant", keys::CONSTANT, report)?;
        for unknown in &mut report.0[before..] {
            unknown.notes.push("a context that has `source`, `value` or `from` as a key goes under `value:`".into());
        }
        constant.source = keys.text("source", report);
        match (keys.get("value"), keys.get("from")) {
            (Some(only), None) => report.keep(constant.add(None, only, None))?,
            (None, Some(dated)) => constant.add_dated(dated, report)?,
            (Some(_), Some(_)) => {
                let help = "keep `from` for values that change with the date, or `value` for one that does not";
                report.add(
                    Code::InvalidValue,
                    keys.span("value"),
                    format!("`{key}` has both `value` and `from`"),
                    help,
                );
            }
            (None, None) => {}
        }
        if report.count() > before { None } else { constant.with_a_value(report) }
    }

    fn with_a_value(self, report: &mut Diagnostics) -> Option<Self> {
        if *self.ty.split().0 != Type::Null {
            return Some(self);
        }
        let help = "give it one, or `from:` with a value for each date";
        report.add(Code::MissingKey, self.span, format!("`{}` has no value", self.name), help);
        None
    }

    fn add(&mut self, from: Option<Date>, node: &Node, source: Option<String>) -> Result<(), Diagnostic> {
        let (value, ty) = value::read(node)?;
        self.ty = value::alike(&self.ty, &ty, node, "its earlier values are")?;
        self.periods.push(Period { from, value, source });
        Ok(())
    }

    fn add_dated(&mut self, dated: &Node, report: &mut Diagnostics) -> Option<()> {
        let entries = report.keep(dated.entries())?;
        if entries.len() > limits::DEFINITIONS {
            let message = format!("a constant has at most {} values", limits::DEFINITIONS);
            report.add(Code::Limit, self.span, message, "put them in a table");
            return None;
        }
        for (place, Entry { key, key_span, value: node }) in entries.iter().enumerate() {
            let not_a_day = || Diagnostic::new(Code::InvalidValue, *key_span, date::refusal(key), "write YYYY-MM-DD");
            let from = report.keep(date::parse(key).ok_or_else(not_a_day))?;
            if let Some(last) = self.periods.last().and_then(|last| last.from).filter(|last| *last >= from) {
                let message = format!("the dates of `{}` are out of order: {from} follows {last}", self.name);
                let help = "put the earliest first, and check that neither date is a slip";
                let fault = Diagnostic::new(Code::InvalidValue, *key_span, message, help);
                report.push(fault.related(entries[place - 1].key_span, "the date before it"));
                return None;
            }
            let (node, source) = match node.get("value") {
                Some(value) => (value, node.keys("a dated value", keys::PERIOD, report)?.text("source", report)),
                None => (node, None),
            };
            report.keep(self.add(Some(from), node, source))?;
        }
        Some(())
    }

    /// The date of its first value, if it is dated.
    pub fn first_day(&self) -> Option<Date> {
        self.periods[0].from
    }

    pub fn on(&self, day: Date) -> Option<&Period> {
        let begun = self.periods.partition_point(|period| period.from.is_none_or(|from| from <= day));
        self.periods[..begun].last()
    }

    /// That of the period, or else of the whole constant.
    pub fn source_of<'a>(&'a self, period: &'a Period) -> Option<&'a str> {
        period.source.as_deref().or(self.source.as_deref())
    }

    /// What a record says of one of its values: its date, its source and the value.
    pub fn write_in_force(&self, period: &Period, out: &mut String) {
        let mut object = ObjectWriter::new(out);
        Value::from(period.from).write_json(object.key("from"));
        json::write_optional(self.source_of(period), object.key("source"));
        period.value.write_json(object.key("value"));
        object.end();
    }

    pub(super) fn literal(&self, period: &Period) -> Expr {
        Expr::constant(&self.ty, period.value.clone())
    }

    /// A search by halves for the value on a day. `checked` is the day too, and is computed first.
    pub(super) fn choice(&self, periods: &[Period], checked: &Expr, day: &Expr) -> Expr {
        let (earlier, later) = periods.split_at(periods.len() / 2);
        if earlier.is_empty() && checked == day {
            return self.literal(&later[0]);
        }
        let begins = Test::Compare(Comparison::AtLeast, Expr::literal(later[0].from.into()));
        let has_begun = Expr::new(Type::Boolean, Op::Passes(checked.clone().into(), vec![begins]));
        let earlier = if earlier.is_empty() { later } else { earlier };
        let [later, earlier] = [later, earlier].map(|periods| Box::new(self.choice(periods, day, day)));
        let nullable = later.nullable || earlier.nullable;
        Expr { ty: self.ty.split().0.clone(), nullable, op: Op::If(has_begun.into(), later, earlier) }
    }

    /// What `read` gives the same constant for. A digest leaves its sources out.
    pub(super) fn write(&self, with_sources: bool, out: &mut String) {
        let write_source = |source: &Option<String>, object: &mut ObjectWriter<'_>| {
            if let Some(source) = source.as_ref().filter(|_| with_sources) {
                object.string("source", source);
            }
        };
        let mut object = ObjectWriter::new(out);
        if self.first_day().is_none() {
            write_source(&self.source, &mut object);
            value::write(&self.periods[0].value, &self.ty, object.key("value"));
            return object.end();
        }
        let dated = self.periods.iter().filter_map(|period| Some((period.from?.to_string(), period)));
        json::write_object(dated, object.key("from"), |period, out| {
            let mut object = ObjectWriter::new(out);
            write_source(&period.source, &mut object);
            value::write(&period.value, &self.ty, object.key("value"));
            object.end();
        });
        write_source(&self.source, &mut object);
        object.end();
    }
}

/// Without `from`, they would be the keys of a context.
fn refuse_bare_dates(node: &Node) -> Result<(), Diagnostic> {
    let mut keys = node.entries().unwrap_or_default().iter();
    keys.find(|entry| date::parse(&entry.key).is_some()).map_or(Ok(()), |entry| {
        let help = format!("write `{{from: {{{}: ...}}}}`", entry.key);
        Err(Diagnostic::new(Code::MissingKey, entry.key_span, "dated values go under `from`", help))
    })
}
