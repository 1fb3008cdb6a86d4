//! A cell as a part of a sentence, such as "is at least 18 and below 50".

use maud::{Markup, html};
use spine_core::feel::cell::Cell;
use spine_core::feel::expr::Type;
use spine_core::feel::parse;
use spine_core::feel::syntax::{Ast, Comparison, Syntax, Test};
use spine_core::table::Column;
use spine_core::value::Value;

use super::cell;
use crate::Text;
use crate::format::Format;
use crate::values::literal;

/// What a cell asks of its column, in words that can follow the column's name.
pub struct Condition<'a> {
    pub column: &'a Column,
    pub cell: &'a Cell,
    pub format: &'a Format<'a>,
    /// The case's value for a name that the cell compares with, if that is known.
    pub value_of: &'a dyn Fn(&str) -> Option<Markup>,
}

impl Condition<'_> {
    /// Whether it names just one value, so that the case's own says it all.
    pub fn is_one_value(&self) -> bool {
        matches!(self.cell.tests[..], [Test::Compare(Comparison::Equal, _)]) && !self.cell.negated
    }

    pub fn words(&self) -> Markup {
        self.in_words().unwrap_or_else(|| html! { "passes " code { (cell(self.cell)) } })
    }

    fn in_words(&self) -> Option<Markup> {
        let (is_negated, tests) = self.tests()?;
        match (&self.cell.tests[..], is_negated) {
            ([Test::Compare(Comparison::Equal, Value::Null)], true)
            | ([Test::Compare(Comparison::NotEqual, Value::Null)], false) => return Some(html! { "is given" }),
            _ => {}
        }
        let (first, between) = match (is_negated, &tests[..]) {
            (false, _) => ("is ", " or "),
            (true, [Test::Compare(Comparison::Equal, _)]) => ("is not ", ""),
            (true, [_]) => return None,
            (true, _) => ("is neither ", " nor "),
        };
        Some(html! {
            (first)
            @for (place, test) in tests.iter().enumerate() {
                @if place > 0 { (between) }
                @for (side, (comparison, end)) in test.ends().enumerate() {
                    @if side > 0 { " and " }
                    (self.comparison(comparison)) (end)
                }
            }
        })
    }

    /// `None` if some end is more than a value or a name.
    fn tests(&self) -> Option<(bool, Vec<Test<Markup>>)> {
        let Self { column, cell, .. } = self;
        if !column.ty.is_scalar() || cell.text.contains('?') {
            return None;
        }
        if matches!(column.ty, Type::String | Type::Boolean) {
            // Only the checked cell knows which bare words are strings. It lacks the ends that read other values.
            let is_equality =
                |test: &Test<Value>| matches!(test, Test::Compare(Comparison::Equal | Comparison::NotEqual, _));
            if cell.tests.is_empty() || !cell.tests.iter().all(is_equality) {
                return None;
            }
            let tests =
                cell.tests.iter().map(|test| test.try_map(|_, end| Ok::<_, ()>(literal(end, self.format))).ok());
            return Some((cell.negated, tests.collect::<Option<_>>()?));
        }
        let (is_negated, tests) = parse::unary_tests(&cell.text, &|_| None, None).ok()?;
        let tests = tests.iter().map(|test| test.try_map(|_, end| self.end(end).ok_or(())).ok());
        Some((is_negated, tests.collect::<Option<_>>()?))
    }

    fn end(&self, end: &Ast) -> Option<Markup> {
        match &end.syntax {
            Syntax::Literal(value) => Some(literal(value, self.format)),
            Syntax::Path(names) => {
                let name = names.iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(".");
                Some(html! { bdi { (Text(&name)) } @if let Some(value) = (self.value_of)(&name) { " (" (value) ")" } })
            }
            _ => None,
        }
    }

    fn comparison(&self, comparison: Comparison) -> &'static str {
        let is_time = matches!(self.column.ty, Type::Date | Type::DateTime | Type::Time);
        match (comparison, is_time) {
            (Comparison::Equal, _) => "",
            (Comparison::NotEqual, _) => "other than ",
            (Comparison::Less, false) => "below ",
            (Comparison::AtMost, false) => "at most ",
            (Comparison::Greater, false) => "above ",
            (Comparison::AtLeast, false) => "at least ",
            (Comparison::Less, true) => "before ",
            (Comparison::AtMost, true) => "no later than ",
            (Comparison::Greater, true) => "after ",
            (Comparison::AtLeast, true) => "no earlier than ",
        }
    }
}
