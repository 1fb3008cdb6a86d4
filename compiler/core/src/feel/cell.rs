//! Cells: unary tests against constants.

use super::check::Context;
use super::expr::{Expr, Type};
use super::functions::Builtin;
use super::syntax::{Ast, Comparison, Syntax, Test};
use super::{Problem, check, parse, scan};
use crate::diagnostic::Code;
use crate::domain::{self, Cut, Interval, Ordered, Set};
use crate::language::{Language, Meaning};
use crate::library::Definitions;
use crate::shape::Object;
use crate::temporal::{Clock, Unit};
use crate::value::Value;
use crate::{json, text};

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub text: String,
    pub negated: bool,
    pub tests: Vec<Test<Value>>,
}

/// The column that a cell tests.
pub struct Subject<'a> {
    pub ty: &'a Type,
    /// Its closed set of strings, if it has one.
    pub words: Option<&'a [Value]>,
    pub language: Language,
    /// A constant that has one value can stand where a literal does.
    pub definitions: Option<&'a Definitions>,
}

impl<'a> Subject<'a> {
    /// A single value of this type, in this set.
    pub fn of_set(ty: &'a Type, set: &'a Set, language: Language, definitions: Option<&'a Definitions>) -> Self {
        let words = if let (Type::String, Set::Listed(words)) = (ty, set) { Some(&words[..]) } else { None };
        Self { ty, words, language, definitions }
    }
}

impl Cell {
    /// One that nobody wrote.
    pub fn of(tests: Vec<Test<Value>>) -> Self {
        Self { text: String::new(), negated: false, tests }
    }

    pub fn parse(text: &str, subject: &Subject<'_>) -> Result<Self, Problem> {
        let parsed = parse::unary_tests(text, &|word| subject.bare_word(word), None);
        let (negated, tests) = parsed.map_err(|problem| subject.unquoted(text, &(0..text.len())).unwrap_or(problem))?;
        refuse_separators(text, &tests)?;
        let constant = |comparison, end: &Ast| subject.constant(text, comparison, end);
        let mut constants = Vec::new();
        for test in &tests {
            match subject.items_of_constant(text, test) {
                Some(items) => constants.extend(items?.into_iter().map(|item| Test::Compare(Comparison::Equal, item))),
                None => constants.push(test.try_map(constant)?),
            }
        }
        Ok(Self { text: text.trim().to_owned(), negated, tests: constants })
    }

    /// A cell outside the rules, or `None` if it accepts anything. It only watches the value `name`,
    /// and so cannot hold it to a clock as a rule's cell does: the value's `clock` must be known.
    pub fn watching(
        text: &str,
        subject: &Subject<'_>,
        name: &str,
        clock: Option<Clock>,
    ) -> Result<Option<Self>, Problem> {
        if text.trim() == "-" {
            return Ok(None);
        }
        subject.refuse_named_words(text, &[])?;
        let cell = Self::parse(text, subject)?;
        if subject.language.has(Meaning::SeparateClocks)
            && let Some(own) = cell.clock(clock)?
            && clock.is_none()
        {
            let message = format!("a time here has {}, and nothing says that `{name}` does", own.description());
            let help = "test a column or an output, and give that a `range` of such times";
            return Err(Problem::new(Code::TypeMismatch, &(0..text.len()), message, help));
        }
        Ok(Some(cell))
    }

    /// Stands for a cell that hidden columns test, and accepts everything itself.
    pub fn any(text: &str) -> Self {
        Self { text: text.trim().to_owned(), negated: true, tests: Vec::new() }
    }

    /// The definition of what a cell means. An ordering with null is unknown, and stays unknown
    /// under `not`.
    pub fn accepts(&self, value: &Value) -> bool {
        let mut is_unknown = false;
        for test in &self.tests {
            match test.ends().try_fold(true, |so_far, (comparison, end)| Some(comparison.holds(value, end)? && so_far))
            {
                Some(true) => return !self.negated,
                Some(false) => {}
                None => is_unknown = true,
            }
        }
        self.negated && !is_unknown
    }

    /// The numbers or dates that the cell accepts.
    pub fn intervals(&self) -> Vec<Interval> {
        let accepted = domain::merge(self.tests.iter().flat_map(intervals_of));
        if !self.negated {
            return accepted;
        }
        let lows = std::iter::once(Interval::ALL.low).chain(accepted.iter().map(|part| part.high));
        let highs = accepted.iter().map(|part| part.low).chain([Interval::ALL.high]);
        domain::merge(lows.zip(highs).map(|(low, high)| Interval { low, high }))
    }
}

/// The numbers or dates that pass one test.
pub fn intervals_of(test: &Test<Value>) -> Vec<Interval> {
    let mut common = Interval::ALL;
    for (comparison, end) in test.ends() {
        let Some(at) = end.ordinal() else {
            return if comparison == Comparison::NotEqual { vec![Interval::ALL] } else { Vec::new() };
        };
        match comparison {
            Comparison::Equal => common = Interval::closed(at, at),
            Comparison::NotEqual => {
                return vec![Interval { high: Cut::before(at), ..common }, Interval { low: Cut::after(at), ..common }];
            }
            Comparison::Less => common.high = Cut::before(at),
            Comparison::AtMost => common.high = Cut::after(at),
            Comparison::Greater => common.low = Cut::after(at),
            Comparison::AtLeast => common.low = Cut::before(at),
        }
    }
    vec![common]
}

impl Subject<'_> {
    pub(crate) fn bare_word(&self, word: &str) -> Option<Value> {
        match self.ty {
            Type::Boolean => word.to_ascii_lowercase().parse::<bool>().ok().map(Value::Boolean),
            _ if word == "null" || word.starts_with('"') => None,
            _ => self.words?.iter().find(|value| value.as_str() == Some(word)).cloned(),
        }
    }

    /// A bare word of the closed set could as well mean a constant or a step of that name, if that holds strings.
    pub(crate) fn refuse_named_words(&self, cell: &str, columns: &[check::Named<'_>]) -> Result<(), Problem> {
        let holds_strings = |ty: &Type| *ty.item().unwrap_or(ty).split().0 == Type::String;
        let Ok((_, tests)) = parse::unary_tests(cell, &|word| self.bare_word(word), None) else { return Ok(()) };
        for (_, end) in tests.iter().flat_map(Test::ends) {
            let word = cell[end.at.clone()].trim();
            let constant =
                self.definitions.and_then(|all| all.constant(word)).filter(|it| holds_strings(it.ty.split().0));
            let step = columns.iter().find(|column| column.name == word && holds_strings(&column.expr.ty));
            let named = constant.map(|it| ("a constant", it.span)).or(step.and_then(|it| Some(("a `let`", it.step?))));
            if let Some((what, span)) = named.filter(|_| self.bare_word(word).is_some()) {
                let message = format!("`{word}` could mean that word or {what}");
                let help = format!("write '{}' for the word, or rename the other", json::quoted(word));
                return Err(Problem::new(Code::Duplicate, &end.at, message, help).related(span, format!("{what} here")));
            }
        }
        Ok(())
    }

    /// The error for text that was likely meant as a string.
    fn unquoted(&self, cell: &str, at: &std::ops::Range<usize>) -> Option<Problem> {
        let word = cell[at.clone()].trim();
        if *self.ty != Type::String || word.is_empty() || word.contains(['"', '“', '”']) || word.starts_with('\'') {
            return None;
        }
        Some(match self.words {
            Some(values) => {
                check::unknown_value(&word.into(), values, &Ast::new(at.clone(), Syntax::Literal(Value::Null)))
            }
            None => {
                let word = text::clip(word);
                let help = format!(
                    "quote it for FEEL and again for YAML, as '{}', or declare the column's `values`",
                    json::quoted(&word)
                );
                let message = format!("`{word}` is a bare word, and the column has no closed set");
                Problem { lacks_quotes: true, ..Problem::new(Code::UnknownValue, at, message, help) }
            }
        })
    }

    fn checked(&self, cell: &str, end: &Ast) -> Result<Expr, Problem> {
        let no_facts = Object::new("", Vec::new());
        let context = Context { definitions: self.definitions, ..Context::of_facts(&no_facts, self.language) };
        let expr = check::converted(check::expression(cell, end, context)?, self.ty);
        Ok(if self.definitions.is_some_and(|all| all.is_used_in(end)) { expr.folded() } else { expr })
    }

    /// A constant that is a list stands for its items, as alternatives.
    fn items_of_constant(&self, cell: &str, test: &Test<Ast>) -> Option<Result<Vec<Value>, Problem>> {
        let Test::Compare(Comparison::Equal, end @ Ast { syntax: Syntax::Path(_), .. }) = test else { return None };
        let list = self.definitions.filter(|_| self.ty.is_scalar()).and_then(|_| self.checked(cell, end).ok())?;
        let (Some(Value::List(items)), Some(item)) = (list.as_literal(), list.ty.item()) else { return None };
        self.ty.join(item)?;
        let mut strays =
            items.iter().filter(|item| !item.is_null() && self.words.is_some_and(|all| !all.contains(item)));
        Some(match strays.next().zip(self.words) {
            Some((stray, words)) => Err(check::unknown_value(stray, words, end)),
            None => Ok(items.to_vec()),
        })
    }

    pub(crate) fn constant(&self, cell: &str, comparison: Comparison, end: &Ast) -> Result<Value, Problem> {
        let source = text::clip(&cell[end.at.clone()]);
        let (ty, value) = match &end.syntax {
            Syntax::Literal(Value::String(text)) if *self.ty == Type::Date => {
                (Type::Date, scan::date_literal(text, &end.at)?)
            }
            Syntax::Literal(Value::String(text)) if self.ty.unit().is_some() => {
                let unit = self.ty.unit().unwrap_or(Unit::Time);
                let refused = |why| Problem::new(Code::InvalidValue, &end.at, why, "write it as ISO 8601 does");
                (self.ty.clone(), unit.parse_plain(text).map_err(refused)?.into())
            }
            Syntax::Literal(value) => (Type::of_literal(value), value.clone()),
            // FEEL would read `10-20` as -10.
            Syntax::Call(name, operands)
                if name.text == Builtin::Minus.name()
                    && matches!(
                        &operands[..],
                        [Ast { syntax: Syntax::Literal(Value::Number(_)), .. }, Ast { syntax: Syntax::Literal(_), .. }]
                    ) =>
            {
                return Err(Problem::new(
                    Code::FeelSyntax,
                    &end.at,
                    format!("`{source}` could be a range or a subtraction"),
                    "write a range as `[10..20]`",
                ));
            }
            _ => {
                let checked = self.checked(cell, end);
                match checked.as_ref().map(|expr| (expr, expr.as_literal())) {
                    Ok((expr, Some(value))) => (expr.ty.clone(), value.clone()),
                    Err(problem) if matches!(problem.code, Code::InvalidValue | Code::Unsupported) => {
                        return Err(problem.clone());
                    }
                    _ if self.definitions.is_some_and(|all| !all.dated_in([end]).is_empty()) => {
                        let message = format!("`{source}` changes with the date, and here a value must not");
                        let help = "compare them in a rule of a table, and test what that gives";
                        return Err(Problem::new(Code::Unsupported, &end.at, message, help));
                    }
                    _ => return Err(self.unquoted(cell, &end.at).unwrap_or_else(|| self.not_constant(&source, end))),
                }
            }
        };
        let mismatch = |message: String, help: &str| Problem::new(Code::TypeMismatch, &end.at, message, help);
        if self.ty.join(&ty).is_none()
            && *self.ty == Type::Date
            && matches!(end.syntax, Syntax::Call(..))
            && ty == Type::Number
        {
            return Err(self.not_constant(&source, end));
        }
        if self.ty.join(&ty).is_none() {
            let message = format!("the column is {}, but `{source}` is {ty}", self.ty);
            return Err(self
                .unquoted(cell, &end.at)
                .unwrap_or_else(|| mismatch(message, "change the cell, or the column's `type`")));
        }
        match (comparison.is_ordering(), self.words) {
            (true, _) if matches!(ty, Type::Null | Type::Boolean) => {
                Err(mismatch(format!("{ty} has no order"), "test it with `=` or `!=`"))
            }
            (false, Some(values)) if !value.is_null() && !values.contains(&value) => {
                Err(check::unknown_value(&value, values, end))
            }
            _ => Ok(value),
        }
    }

    fn not_constant(&self, source: &str, end: &Ast) -> Problem {
        let help = match self.ty {
            Type::Boolean => "write `true` or `false`; `yes` and `no` are words",
            Type::Date if source.starts_with(|c: char| c.is_ascii_digit()) => "write a date as YYYY-MM-DD",

            _ => "write \"-\" to accept anything, or `= name` to compare with another value",
        };
        Problem::new(
            Code::Unsupported,
            &end.at,
            format!("`{source}` is not a constant, or a value that the table has"),
            help,
        )
    }
}

/// Refuses `< 1,000` and `> 4,50`, which FEEL would quietly read as two alternatives.
pub(crate) fn refuse_separators(cell: &str, tests: &[Test<Ast>]) -> Result<(), Problem> {
    for pair in tests.windows(2) {
        let [Test::Compare(comparison, left), Test::Compare(Comparison::Equal, right)] = pair else { continue };
        let are_numbers = [left, right].iter().all(|end| matches!(end.syntax, Syntax::Literal(Value::Number(_))));
        if !are_numbers || left.at.end + 1 != right.at.start {
            continue;
        }
        let digits = cell[right.at.clone()].split('.').next().unwrap_or_default();
        let is_group = digits.len() == 3 || (digits.len() > 1 && digits.starts_with('0'));
        if crate::number::is_digits(digits) && (is_group || *comparison != Comparison::Equal) {
            let at = left.at.start..right.at.end;
            let message = format!("`{}` could be one number or two alternatives", &cell[at.clone()]);
            let help = "write one number as 1000.50, with no comma; put a space after a comma between alternatives";
            return Err(Problem::new(Code::FeelSyntax, &at, message, help));
        }
    }
    Ok(())
}

/// A `range:` key: the part of `all` that a cell accepts.
pub fn range(text: &str, ty: &Type, all: &Ordered, definitions: &Definitions) -> Result<Set, Problem> {
    let language = definitions.language;
    let cell = Cell::parse(text, &Subject { ty, words: None, language, definitions: Some(definitions) })?;
    let clock = if language.has(Meaning::SeparateClocks) { cell.clock(None)? } else { None };
    Ok(Set::Ordered(all.restrict(cell.intervals())).on_clock(clock))
}
