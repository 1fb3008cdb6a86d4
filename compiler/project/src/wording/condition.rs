//! A cell as a part of a sentence, such as "is at least 18 and below 50".

use spine_core::domain::Set;
use spine_core::feel::cell::{Cell, Subject};
use spine_core::feel::expr::Type;
use spine_core::feel::parse;
use spine_core::feel::syntax::{Ast, Comparison, Syntax, Test};
use spine_core::json;
use spine_core::table::{Column, Table};
use spine_core::value::Value;

use super::{Phrase, Piece, without_spacing};

/// What `?` is read as. No fact has this name.
const SUBJECT: &str = "?";

/// What a cell asks of its column.
pub struct Condition {
    /// Whether none of the alternatives may hold.
    is_negated: bool,
    alternatives: Vec<Alternative>,
}

struct Alternative {
    verb: Verb,
    rest: Phrase,
    is_range: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verb {
    Is,
    Lacks,
    /// Equals another value or, if that is a list, one of its items.
    Matches,
    /// Makes a formula true.
    Passes,
}

impl Verb {
    fn words(self, is_negated: bool) -> &'static str {
        let [plain, negated] = match self {
            Self::Is => ["is ", "is not "],
            Self::Lacks => ["has no value", "is given"],
            Self::Matches => ["matches ", "does not match "],
            Self::Passes => ["passes ", "fails "],
        };
        if is_negated { negated } else { plain }
    }
}

impl Condition {
    pub fn of(table: &Table, column: &Column, cell: &Cell) -> Self {
        let reader = Reader { table, column, text: &cell.text };
        reader.condition().unwrap_or_else(|| {
            let rest = Phrase(vec![Piece::Formula(cell.text.clone())]);
            Self { is_negated: false, alternatives: vec![Alternative { verb: Verb::Passes, rest, is_range: false }] }
        })
    }

    /// Words that can follow the column's name.
    pub fn words(&self) -> Phrase {
        let several = self.alternatives.len() > 1;
        let is_neither = self.is_negated && several && self.alternatives.iter().all(|one| one.verb == Verb::Is);
        let rest = |one: &Alternative| one.rest.clone().bracketed_if(one.is_range && several);
        if is_neither {
            return Phrase::of("is neither ").then(Phrase::joined(self.alternatives.iter().map(rest), " nor "));
        }
        let with_verb = |(place, one): (usize, &Alternative)| {
            let is_said = !self.is_negated && place > 0 && self.alternatives[place - 1].verb == one.verb;
            Phrase::of(if is_said && one.verb != Verb::Lacks { "" } else { one.verb.words(self.is_negated) })
                .then(rest(one))
        };
        let between = if self.is_negated { " and " } else { " or " };
        Phrase::joined(self.alternatives.iter().enumerate().map(with_verb), between)
    }

    /// Whether it needs brackets to stand beside another.
    pub fn has_alternatives(&self) -> bool {
        self.alternatives.len() > 1
    }

    /// The same for two cells that differ only in their spacing, their quotes or the order of their alternatives.
    pub(crate) fn key(&self) -> String {
        let plain = |piece: &Piece| match piece {
            Piece::Formula(text) => Piece::Formula(without_spacing(text)),
            other => other.clone(),
        };
        let key = |one: &Alternative| format!("{:?}", (one.verb, Vec::from_iter(one.rest.0.iter().map(plain))));
        let mut keys: Vec<String> = self.alternatives.iter().map(key).collect();
        keys.sort_unstable();
        format!("{}{}", self.is_negated, keys.concat())
    }
}

/// A checked cell has lost the names of its constants, and its ends that read other values. So it is parsed again.
struct Reader<'a> {
    table: &'a Table,
    column: &'a Column,
    text: &'a str,
}

impl Reader<'_> {
    fn condition(&self) -> Option<Condition> {
        let (mut is_negated, mut tests) = parse::unary_tests(self.text, &|word| self.word(word), Some(SUBJECT)).ok()?;
        let is_of_null = |test: &Test<Ast>| test.ends().all(|(_, end)| end.is_null());
        if !self.column.ty.is_scalar() && !tests.iter().all(is_of_null) {
            return None;
        }
        if let [only] = &tests[..] {
            let is_turned = match only {
                Test::Compare(Comparison::Equal, _) => false,
                Test::Compare(Comparison::NotEqual, end) => is_negated || end.is_null() || self.constant(end).is_none(),
                _ => is_negated,
            };
            // An ordering with null is unknown, under `not` too. So `not(< 5)` is just `>= 5`.
            if is_turned {
                tests = only.ends().map(|(comparison, end)| Test::Compare(opposite(comparison), end.clone())).collect();
                is_negated = !is_negated;
            }
        }
        Some(Condition { is_negated, alternatives: tests.iter().map(|test| self.alternative(test)).collect() })
    }

    /// The value that a word without quotes stands for.
    fn word(&self, word: &str) -> Option<Value> {
        let Column { ty, values, formula, .. } = self.column;
        if *ty == Type::Boolean {
            return word.to_ascii_lowercase().parse().ok().map(Value::Boolean);
        }
        if word == "null" || word.starts_with('"') {
            return None;
        }
        let sets = formula.check.iter().chain((!formula.expr.is_open_string()).then_some(&formula.set));
        let listed = sets.flat_map(|set| if let Set::Listed(words) = set { &words[..] } else { &[] });
        values.iter().flatten().chain(listed).find(|value| value.as_str() == Some(word)).cloned()
    }

    fn alternative(&self, test: &Test<Ast>) -> Alternative {
        let verb = match test {
            Test::Compare(Comparison::Equal, end) if end.is_null() => {
                return Alternative { verb: Verb::Lacks, rest: Phrase::default(), is_range: false };
            }
            Test::Compare(Comparison::Equal, end) if end.paths().iter().any(|path| path[0].text == SUBJECT) => {
                Verb::Passes
            }
            Test::Compare(Comparison::Equal, end) if self.constant(end).is_none() => Verb::Matches,
            _ => Verb::Is,
        };
        let side = |(comparison, end): (Comparison, &Ast)| match comparison {
            Comparison::NotEqual if end.is_null() => Phrase::of("given"),
            _ => Phrase::of(self.comparison(comparison)).piece(self.end(end)),
        };
        Alternative { verb, rest: Phrase::joined(test.ends().map(side), " and "), is_range: test.ends().count() > 1 }
    }

    fn end(&self, end: &Ast) -> Piece {
        let source = self.text[end.at.clone()].trim();
        match (self.constant(end), &end.syntax) {
            (Some(count @ Value::Number(_)), _) if self.column.ty == Type::Days => Piece::Days(count.to_string()),
            (Some(value), _) => Piece::Value(json::written(|out| value.write_json(out))),
            (None, Syntax::Path(names)) => {
                Piece::Name(Vec::from_iter(names.iter().map(|name| name.text.as_str())).join("."))
            }
            (None, _) => Piece::Formula(source.to_owned()),
        }
    }

    /// The value of an end that names nothing, such as `5` or `date("2020-01-01")`.
    fn constant(&self, end: &Ast) -> Option<Value> {
        let ty = &self.column.ty;
        match &end.syntax {
            Syntax::Literal(value) if value.as_str().is_none() || *ty == Type::String => return Some(value.clone()),
            _ if !end.paths().is_empty() => return None,
            _ => {}
        }
        let subject = Subject { ty, words: None, language: self.table.language, definitions: None };
        let cell = Cell::parse(&self.text[end.at.clone()], &subject).ok().filter(|cell| !cell.negated)?;
        if let [Test::Compare(Comparison::Equal, value)] = &cell.tests[..] { Some(value.clone()) } else { None }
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

fn opposite(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Equal => Comparison::NotEqual,
        Comparison::NotEqual => Comparison::Equal,
        Comparison::Less => Comparison::AtLeast,
        Comparison::AtMost => Comparison::Greater,
        Comparison::Greater => Comparison::AtMost,
        Comparison::AtLeast => Comparison::Less,
    }
}
