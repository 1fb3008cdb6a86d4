//! Typed expressions as the standard's FEEL.
//!
//! Spine's FEEL has bare words and dates, names for columns, and days that count as numbers. Printing
//! from the typed model spells all of these out. Days stay numbers, and are converted where they meet dates.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use spine_core::feel::expr::{Each, Expr, Op, Type};
use spine_core::feel::functions::{Builtin, Function, Operation};
use spine_core::feel::syntax::{Comparison, Test};
use spine_core::table::Table;
use spine_core::temporal::Unit;
use spine_core::value::Value;
use spine_core::{limits, text};

use super::names::Names;

/// Spine's functions that DMN 1.3 lacks.
const LATER_FUNCTIONS: &[Operation] = &[
    Operation::RoundUp,
    Operation::RoundDown,
    Operation::RoundHalfUp,
    Operation::RoundHalfDown,
    Operation::FloorTo,
    Operation::CeilingTo,
    Operation::Join,
    Operation::JoinWith,
    Operation::Trim,
];

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Open,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Power,
    Atom,
}

pub type Printed<T = String> = Result<T, String>;

/// A value that a `Local` stands for. Each is written out where it is used.
enum Bound<'a> {
    Expr(&'a Expr, Scope<'a>),
    Variable(String),
    /// The item of the filter at this depth.
    Item(usize),
}

#[derive(Clone, Default)]
struct Scope<'a>(Option<Rc<(usize, Bound<'a>, Scope<'a>)>>);

impl<'a> Scope<'a> {
    fn with(&self, number: usize, bound: Bound<'a>) -> Self {
        Self(Some(Rc::new((number, bound, self.clone()))))
    }

    fn get(&self, number: usize) -> Option<&Bound<'a>> {
        let (own, bound, outer) = self.0.as_deref()?;
        if *own == number { Some(bound) } else { outer.get(number) }
    }
}

pub struct Printer<'a> {
    table: &'a Table,
    pub names: Names,
    pub later_functions: BTreeSet<&'static str>,
    pub has_format_number: bool,
    /// Names that an enclosing filter or context has given another meaning.
    hidden: Vec<String>,
    filters: usize,
    variables: usize,
    depth: usize,
}

impl<'a> Printer<'a> {
    pub fn new(table: &'a Table) -> Self {
        let (names, later_functions, hidden) = Default::default();
        Self { table, names, later_functions, has_format_number: false, hidden, filters: 0, variables: 0, depth: 0 }
    }

    pub fn print(&mut self, expr: &'a Expr, least: Level) -> Printed {
        self.variables = 0;
        self.at(least, expr, &Scope::default())
    }

    fn at(&mut self, least: Level, expr: &'a Expr, scope: &Scope<'a>) -> Printed {
        let (level, text) = self.leveled(expr, scope)?;
        Ok(if level < least { format!("({text})") } else { text })
    }

    fn leveled(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Printed<(Level, String)> {
        self.depth += 1;
        let printed = (self.depth <= 4 * limits::DEPTH).then(|| self.bare(expr, scope)).transpose()?;
        self.depth -= 1;
        let too_large = || "with its names written out, an expression is too large: split it".to_owned();
        printed.filter(|(_, text)| text.len() <= limits::COMPUTED).ok_or_else(too_large)
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>, scope: &Scope<'a>) -> Printed {
        let each = exprs.into_iter().map(|expr| self.at(Level::Open, expr, scope));
        Ok(each.collect::<Printed<Vec<_>>>()?.join(", "))
    }

    fn bare(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Printed<(Level, String)> {
        use Level::{And, Atom, Open, Or, Sum};
        let mut at = |least, expr| self.at(least, expr, scope);
        Ok(match &expr.op {
            Op::Literal(Value::Number(number)) if number.is_sign_negative() => (Sum, number.to_string()),
            Op::Literal(value) => (Atom, literal(value)),
            Op::Fact(path) => {
                let names = path.names().map(|name| self.names.of(name)).collect::<Printed<Vec<_>>>()?;
                if self.hidden.contains(&names[0]) {
                    return Err(format!("in DMN, a field called `{}` would hide the fact: rename one", names[0]));
                }
                let read = names.join(".");
                match super::defaults::of_path(path) {
                    Some(default) => (Open, format!("if {read} = null then {} else {read}", literal(default))),
                    None => (Atom, read),
                }
            }
            Op::Column(index) => self.leveled(&self.table.columns[*index].formula.expr, &Scope::default())?,
            Op::Local(number) => match scope.get(*number) {
                Some(Bound::Expr(expr, scope)) => self.leveled(expr, scope)?,
                Some(Bound::Variable(name)) => (Atom, name.clone()),
                Some(Bound::Item(depth)) if *depth == self.filters => (Atom, "item".to_owned()),
                _ => return Err("a filter reads the item of a filter around it: write that one with `for`".to_owned()),
            },
            Op::Let(number, value, body) => {
                self.leveled(unguarded(body), &scope.with(*number, Bound::Expr(value, scope.clone())))?
            }
            Op::Required(value) => self.leveled(value, scope)?,
            Op::List(items) => (Atom, format!("[{}]", self.all(items, scope)?)),
            Op::Context(entries) => {
                let (outer, mut written) = (self.hidden.len(), Vec::new());
                for (name, value) in entries {
                    let name = self.names.of(name)?;
                    written.push(format!("{name}: {}", self.at(Open, value, scope)?));
                    self.hidden.push(name);
                }
                self.hidden.truncate(outer);
                (Atom, format!("{{{}}}", written.join(", ")))
            }
            Op::Field(of, name) => (Atom, format!("{}.{}", at(Atom, of)?, self.names.of(name)?)),
            Op::Each(each, number, list, body) => self.each(*each, *number, list, body, scope)?,
            Op::ListCall(function, arguments) => match (function.builtin, &arguments[..]) {
                (Builtin::ItemAt, [list, position]) => (Atom, format!("{}[{}]", at(Atom, list)?, at(Open, position)?)),
                // It only ever follows `in`.
                (Builtin::Range, [first, last]) => (Atom, format!("{}..{}", at(Atom, first)?, at(Atom, last)?)),
                (Builtin::ListReplace, _) => {
                    self.later_functions.insert(function.builtin.name());
                    (Atom, format!("{}({})", function.builtin, self.all(arguments, scope)?))
                }
                (Builtin::Flatten, _) => (Atom, format!("flatten([{}])", self.all(arguments, scope)?)),
                (name, _) => (Atom, format!("{name}({})", self.all(arguments, scope)?)),
            },
            Op::Call(function, arguments) => self.call(function, arguments, scope)?,
            Op::And(left, right) => (And, format!("{} and {}", at(And, left)?, at(Level::Comparison, right)?)),
            Op::Or(left, right) => (Or, format!("{} or {}", at(Or, left)?, at(And, right)?)),
            Op::If(test, then, other) => {
                (Open, format!("if {} then {} else {}", at(Or, test)?, at(Or, then)?, at(Open, other)?))
            }
            Op::IsNull(value) => (Level::Comparison, format!("{} = null", at(Sum, value)?)),
            Op::Passes(value, tests) => {
                let value = at(Sum, value)?;
                let mut alternatives = Vec::new();
                for test in tests {
                    let ends = test.ends().map(|(comparison, end)| Ok((comparison, at(Sum, end)?)));
                    alternatives.push(conjunction(&value, &ends.collect::<Printed<Vec<_>>>()?));
                }
                let level = match &tests[..] {
                    [Test::Compare(..)] => Level::Comparison,
                    [Test::Range(_)] => And,
                    _ => Or,
                };
                (level, alternatives.join(" or "))
            }
            Op::Marked(_, part) => (Atom, format!("({})", at(Open, part)?)),
            Op::Count(list) => (Atom, format!("count({})", at(Open, list)?)),
            Op::Holds(list, value) => (Atom, format!("list contains({}, {})", at(Open, list)?, at(Open, value)?)),
        })
    }

    fn each(
        &mut self,
        each: Each,
        number: usize,
        list: &'a Expr,
        body: &'a Expr,
        scope: &Scope<'a>,
    ) -> Printed<(Level, String)> {
        let (items, outer) = (self.at(Level::Atom, list, scope)?, self.hidden.len());
        let (word, before_body) = match each {
            Each::For => ("for", "return"),
            Each::Some => ("some", "satisfies"),
            Each::Every => ("every", "satisfies"),
            Each::Sort { is_descending } => {
                let [(first, left), (second, right)] =
                    [self.of_item(Level::Sum, number, body, scope)?, self.of_item(Level::Sum, number, body, scope)?];
                let sign = if is_descending { '>' } else { '<' };
                return Ok((Level::Atom, format!("sort({items}, function({first}, {second}) {left} {sign} {right})")));
            }
            Each::Filter => {
                if let Some((Type::Context(fields), _)) = list.ty.item().map(Type::split) {
                    self.hidden.extend(fields.iter().map(|(name, _)| super::names::legal(name)));
                }
                self.hidden.push("item".to_owned());
                self.filters += 1;
                let condition = self.at(Level::Open, body, &scope.with(number, Bound::Item(self.filters)))?;
                self.filters -= 1;
                self.hidden.truncate(outer);
                return Ok((Level::Atom, format!("{items}[{condition}]")));
            }
        };
        let (name, body) = self.of_item(Level::Or, number, body, scope)?;
        Ok((Level::Open, format!("{word} {name} in {items} {before_body} {body}")))
    }

    /// A new name for an item, and the body in terms of it.
    fn of_item(&mut self, least: Level, number: usize, body: &'a Expr, scope: &Scope<'a>) -> Printed<(String, String)> {
        self.variables += 1;
        let name = format!("each_{}", self.variables);
        self.hidden.push(name.clone());
        let body = self.at(least, body, &scope.with(number, Bound::Variable(name.clone())))?;
        self.hidden.pop();
        Ok((name, body))
    }

    fn call(
        &mut self,
        function: &'static Function,
        arguments: &'a [Expr],
        scope: &Scope<'a>,
    ) -> Printed<(Level, String)> {
        use Level::{Atom, Open, Power, Product, Sum};
        self.later_functions.extend(LATER_FUNCTIONS.contains(&function.operation).then_some(function.builtin.name()));
        self.has_format_number |= function.builtin == Builtin::FormatNumber;
        let mut at = |least, expr| self.at(least, expr, scope);
        Ok(match (function.operation, function.builtin, arguments) {
            (Operation::InForce | Operation::Integer, _, [checked, ..]) => self.leveled(checked, scope)?,
            (Operation::DaysBetween, _, [to, from]) => {
                (Atom, format!("({} - {}).days", at(Sum, to)?, at(Product, from)?))
            }
            (Operation::AddDays | Operation::SubtractDays, sign, [day, days])
            | (Operation::DaysAfter, sign, [days, day]) => {
                (Sum, format!("{} {sign} {}", at(Sum, day)?, duration(&at(Product, days)?)))
            }
            (Operation::DaysAsDuration, _, [days]) => (Product, duration(&at(Product, days)?)),
            // The standard has null for the sum of nothing.
            (Operation::Sum, _, [list]) if !matches!(&list.op, Op::List(items) if !items.is_empty()) => {
                (Atom, format!("sum(append({}, 0))", at(Open, list)?))
            }
            (_, name, [Expr { op: Op::List(items), .. }]) if items.len() > 1 && name.gathers_arguments() => {
                (Atom, format!("{name}({})", self.all(items, scope)?))
            }
            (Operation::ParseDuration | Operation::ParseMonths, _, [text]) => {
                (Atom, format!("duration({})", at(Open, text)?))
            }
            (Operation::ZonedTimeOf, _, [instant]) => (Atom, format!("time({})", at(Open, instant)?)),
            (Operation::AreIdentical, ..) => (Atom, format!("is({})", self.all(arguments, scope)?)),
            (Operation::HasOffset, _, [time]) => (Open, format!("{}.time offset != null", at(Atom, time)?)),
            // `like` is a midnight, and its offset or its zone follows those eight characters.
            (Operation::Placed, _, [time, like]) => {
                let clock = match like.as_literal() {
                    Some(like) => format!("\"{}\"", &like.to_plain_text()[8..]),
                    None => format!("substring(string({}), 9)", at(Open, like)?),
                };
                (Atom, format!("time(string({}) + {clock})", at(Open, time)?))
            }
            (Operation::ParseNumber, _, [digits]) => (Atom, format!("number({}, null, null)", at(Open, digits)?)),
            (Operation::ParseGrouped, _, [digits, group, mark]) => {
                let (digits, signs) = (at(Open, digits)?, [at(Open, group)?, at(Open, mark)?]);
                let [group, mark] = signs.map(|sign| if sign == "\"\"" { "null".to_owned() } else { sign });
                (Atom, format!("number({digits}, {group}, {mark})"))
            }
            (_, Builtin::Compare, [left, right]) => {
                let (left, right) = (at(Sum, left)?, at(Sum, right)?);
                let (less, equal) = (format!("{left} < {right}"), format!("{left} = {right}"));
                let unknown = format!("{left} = null or {right} = null");
                (Open, format!("if {unknown} then null else if {less} then -1 else if {equal} then 0 else 1"))
            }
            (_, Builtin::Minus, [only]) => (Sum, format!("-{}", at(Atom, only)?)),
            (_, sign @ (Builtin::Plus | Builtin::Minus), [left, right]) => {
                (Sum, format!("{} {sign} {}", at(Sum, left)?, at(Product, right)?))
            }
            (_, sign @ (Builtin::Times | Builtin::DividedBy), [left, right]) => {
                (Product, format!("{} {sign} {}", at(Product, left)?, at(Power, right)?))
            }
            (_, Builtin::Power, [base, exponent]) => (Power, format!("{} ** {}", at(Atom, base)?, at(Atom, exponent)?)),
            (_, property, [of]) if property.is_property() => (Atom, format!("{}{property}", at(Atom, of)?)),
            (_, name, _) => (Atom, format!("{name}({})", self.all(arguments, scope)?)),
        })
    }
}

/// The body of a `Let` without the checker's test for null, which the standard's operators make themselves.
pub fn unguarded(body: &Expr) -> &Expr {
    match &body.op {
        Op::If(test, then, other) if matches!(test.op, Op::IsNull(_)) && then.as_literal() == Some(&Value::Null) => {
            other
        }
        _ => body,
    }
}

fn duration(days: &str) -> String {
    if spine_core::number::is_digits(days) {
        format!("duration(\"P{days}D\")")
    } else {
        format!("{days} * duration(\"P1D\")")
    }
}

pub fn conjunction(value: &str, ends: &[(Comparison, String)]) -> String {
    ends.iter()
        .map(|(comparison, end)| format!("{value} {} {end}", comparison.sign()))
        .collect::<Vec<_>>()
        .join(" and ")
}

pub fn literal(value: &Value) -> String {
    match value {
        Value::Number(number) => number.to_string(),
        Value::String(string) => {
            let escaped = |letter: char| match letter {
                '"' | '\\' => format!("\\{letter}"),
                _ if text::is_control(letter) || matches!(letter, '\u{FFFE}' | '\u{FFFF}') => {
                    format!("\\u{:04X}", letter as u32)
                }
                _ => letter.to_string(),
            };
            format!("\"{}\"", string.chars().map(escaped).collect::<String>())
        }
        Value::Temporal(temporal) => match temporal.unit {
            Unit::Time => format!("time(\"{temporal}\")"),
            Unit::DateTime => format!("date and time(\"{temporal}\")"),
            Unit::Duration | Unit::Months => format!("duration(\"{temporal}\")"),
        },
        Value::List(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Value::Context(entries) => {
            let entry =
                |(name, value): &(Arc<str>, Value)| format!("{}: {}", super::names::legal(name), literal(value));
            format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}
