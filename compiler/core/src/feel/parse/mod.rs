//! A recursive-descent parser for expressions and unary tests.
//!
//! It reads the standard's FEEL too, for imports. That differs in its names, which a [`Dialect`]
//! reads, and wherever `is_standard` is asked.
//!
//! The functions that every bracket passes through are kept short, since a debug build gives each
//! temporary its own place on the stack.

mod brackets;
mod types;

use super::Problem;
use super::dialect::{Bound, Dialect, Role, Spine};
use super::scan::Scanner;
use super::syntax::{Ast, Comparison, Each, Name, Syntax, Test};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::value::Value;
use crate::{limits, text};

type Parsed<T = Ast> = Result<T, Problem>;

/// Gives the value that a bare word stands for in a cell, if any.
pub type Words<'a> = &'a dyn Fn(&str) -> Option<Value>;

pub fn expression(text: &str) -> Parsed {
    Parser::new(Scanner::new(text), &mut Spine).whole_expression()
}

/// Refuses a name for a `let`, a constant or a function that an expression would read as something else.
/// `after` is what follows the name where it is used.
pub fn plain_name(name: &str, after: &str, span: Span) -> Result<(), Diagnostic> {
    let is_read_whole = |ast: Ast| match &ast.syntax {
        Syntax::Call(called, arguments) if !after.is_empty() => called.text == name && arguments.is_empty(),
        _ => ast.is_name(name),
    };
    if expression(&format!("{name}{after}")).is_ok_and(is_read_whole) && !name.contains('`') {
        return Ok(());
    }
    let message = format!("an expression cannot read `{}` as a name", text::clip(name));
    let help = "start with a letter, and use only letters, digits and `_`";
    Err(Diagnostic::new(Code::InvalidValue, span, message, help))
}

/// An expression of the standard's FEEL.
pub fn standard_expression(text: &str, dialect: &mut dyn Dialect) -> Parsed {
    Parser::new(Scanner::standard(text), dialect).whole_expression()
}

/// The tests of a cell in the standard's FEEL, which are inside `not(...)` if it is `negated`.
pub fn standard_tests(text: &str, dialect: &mut dyn Dialect, negated: bool) -> Parsed<Vec<Test<Ast>>> {
    Parser::new(Scanner::standard(text), dialect).whole_cell(negated)
}

/// The tests of a cell, and whether `not(...)` surrounds them. `?` is read as the name `subject`.
pub fn unary_tests(text: &str, words: Words<'_>, subject: Option<&str>) -> Parsed<(bool, Vec<Test<Ast>>)> {
    if let Some(value) = words(text.trim()) {
        return Ok((false, vec![Test::Compare(Comparison::Equal, Ast::new(0..text.len(), Syntax::Literal(value)))]));
    }
    let mut dialect = Spine;
    let mut parser = Parser { words, subject, ..Parser::new(Scanner::new(text), &mut dialect) };
    let negated = parser.scan.peek_word() == "not" && parser.scan.rest()[3..].trim_start().starts_with('(');
    match parser.whole_cell(negated) {
        // In `not(? = 1) and ? < 5`, the `not` is only part of a condition.
        Err(problem) if negated && subject.is_some() => {
            parser.scan = Scanner::new(text);
            parser.whole_cell(false).map(|tests| (false, tests)).map_err(|_| problem)
        }
        tests => Ok((negated, tests?)),
    }
}

struct Parser<'a> {
    scan: Scanner<'a>,
    dialect: &'a mut dyn Dialect,
    words: Words<'a>,
    subject: Option<&'a str>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(scan: Scanner<'a>, dialect: &'a mut dyn Dialect) -> Self {
        Self { scan, dialect, words: &|_| None, subject: None, depth: 0 }
    }

    fn whole_expression(&mut self) -> Parsed {
        let ast = self.expression()?;
        self.end("an operator").map(|()| ast)
    }

    fn whole_cell(&mut self, negated: bool) -> Parsed<Vec<Test<Ast>>> {
        let mut tests = Vec::new();
        if negated {
            self.scan.expect_word("not")?;
            self.scan.expect("(")?;
        }
        self.alternatives(&mut tests)?;
        if negated {
            self.scan.expect(")")?;
        }
        self.end("the end of the cell").map(|()| tests)
    }

    fn name(&mut self, role: Role) -> Parsed<Name> {
        self.dialect.name(&mut self.scan, role)
    }

    fn end(&self, expected: &str) -> Parsed<()> {
        if self.scan.rest().is_empty() { Ok(()) } else { Err(self.scan.unexpected(expected)) }
    }

    fn too_deep(&self, start: usize) -> Problem {
        let message = format!("this expression is more than {} operations deep", limits::DEPTH);
        Problem::new(
            Code::Limit,
            &(start..self.scan.at.max(start)),
            message,
            "group its terms in brackets, or compute part of it elsewhere",
        )
    }

    fn node(&self, start: usize, syntax: Syntax) -> Parsed {
        Some(Ast::new(start..self.scan.at, syntax))
            .filter(|ast| ast.height <= limits::DEPTH)
            .ok_or_else(|| self.too_deep(start))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth > limits::DEPTH {
            return Err(self.too_deep(self.scan.next_at()));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn expression(&mut self) -> Parsed {
        self.nested(|parser| {
            parser.chain("or", Syntax::Or, |parser| parser.chain("and", Syntax::And, Self::comparison))
        })
    }

    fn chain(
        &mut self,
        word: &str,
        join: fn(Box<Ast>, Box<Ast>) -> Syntax,
        operand: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let mut left = operand(self)?;
        while self.scan.eat_word(word) {
            let right = operand(self)?;
            left = self.node(left.at.start, join(left.into(), right.into()))?;
        }
        Ok(left)
    }

    fn comparison(&mut self) -> Parsed {
        let value = self.sum()?;
        self.with_type_test(value).and_then(|value| self.with_tests(value))
    }

    fn with_tests(&mut self, value: Ast) -> Parsed {
        let mut tests = Vec::new();
        if let Some(comparison) = self.comparison_sign()? {
            tests.push(Test::Compare(comparison, self.sum()?));
        } else if self.scan.eat_word("between") {
            let low = self.sum()?;
            self.scan.expect_word("and")?;
            tests.push(Test::Range([(Comparison::AtLeast, low), (Comparison::AtMost, self.sum()?)]));
        } else if self.scan.eat_word("in") {
            self.test(&mut tests, true)?;
        } else {
            return Ok(value);
        }
        self.node(value.at.start, Syntax::Passes(value.into(), tests))
    }

    fn comparison_sign(&mut self) -> Parsed<Option<Comparison>> {
        use Comparison::{AtLeast, AtMost, Equal, Greater, Less, NotEqual};
        let (comparison, length) = match self.scan.rest().as_bytes() {
            [b'=', b'=' | b'>' | b'<', ..] | [b'<', b'>', ..] => return Err(self.scan.unexpected("a comparison")),
            [b'<', b'=', ..] => (AtMost, 2),
            [b'>', b'=', ..] => (AtLeast, 2),
            [b'!', b'=', ..] => (NotEqual, 2),
            [b'<', ..] => (Less, 1),
            [b'>', ..] => (Greater, 1),
            [b'=', ..] => (Equal, 1),
            _ => return Ok(None),
        };
        self.scan.advance(length);
        Ok(Some(comparison))
    }

    fn alternatives(&mut self, tests: &mut Vec<Test<Ast>>) -> Parsed<()> {
        self.test(tests, false)?;
        while self.scan.eat(",") {
            self.test(tests, false)?;
        }
        Ok(())
    }

    /// One test, or several in brackets.
    fn test(&mut self, tests: &mut Vec<Test<Ast>>, follows_in: bool) -> Parsed<()> {
        let (start, is_standard) = (self.scan.next_at(), self.scan.is_standard);
        // In the standard, any other bracket starts a value.
        let may_open = !is_standard || self.scan.is_at_range() || (follows_in && self.scan.rest().starts_with('('));
        // One of a cell's own tests may be a whole condition on `?`.
        let may_be_condition = if is_standard { !follows_in } else { self.subject.is_some() && self.depth == 0 };
        let test = if let Some(word) = self.bare_word() {
            Test::Compare(Comparison::Equal, word)
        } else if let Some(comparison) = self.comparison_sign()? {
            let mut end = self.bare_word().map_or_else(|| self.sum(), Ok)?;
            // There `= list` differs from `list`, so the place takes in the sign.
            if is_standard {
                end.at.start = start;
            }
            Test::Compare(comparison, end)
        } else if may_open && let Some(open) = ["[", "(", "]"].into_iter().find(|open| self.scan.eat(open)) {
            let before = tests.len();
            let bracketed = self.nested(|parser| parser.range_or_group(open, tests));
            let is_whole =
                bracketed.is_ok() && (self.scan.rest().is_empty() || self.scan.rest().starts_with([',', ')']));
            let is_range = open == "]" || Scanner { at: start, ..self.scan }.is_at_range();
            if is_whole || is_range || is_standard || self.depth > 0 {
                return bracketed;
            }
            // The bracket may only start a value, as in `(? + 1) > 3`.
            let after = std::mem::replace(&mut self.scan.at, start);
            let Ok(value) = self.value(may_be_condition) else {
                self.scan.at = after;
                return bracketed;
            };
            tests.truncate(before);
            Test::Compare(Comparison::Equal, value)
        } else {
            Test::Compare(Comparison::Equal, self.value(may_be_condition)?)
        };
        tests.push(test);
        Ok(())
    }

    fn value(&mut self, may_be_condition: bool) -> Parsed {
        if may_be_condition { self.expression() } else { self.sum() }
    }

    fn range_or_group(&mut self, open: &str, tests: &mut Vec<Test<Ast>>) -> Parsed<()> {
        let mut inner = Vec::new();
        self.alternatives(&mut inner)?;
        if let [Test::Compare(Comparison::Equal, low)] = &inner[..]
            && self.scan.eat("..")
        {
            tests.push(self.rest_of_range(open, low.clone())?);
            return Ok(());
        }
        if self.scan.is_standard && open != "(" {
            return Err(self.scan.unexpected("a range"));
        }
        tests.append(&mut inner);
        self.scan.expect(match open {
            "[" => "]",
            "(" => ")",
            _ => "..",
        })
    }

    fn bare_word(&mut self) -> Option<Ast> {
        let (start, rest) = (self.scan.next_at(), self.scan.rest());
        let word = rest[..rest.find([',', ')', ']']).unwrap_or(rest.len())].trim_end();
        let value = (self.words)(word).filter(|_| !word.is_empty())?;
        self.scan.advance(word.len());
        Some(Ast::new(start..self.scan.at, Syntax::Literal(value)))
    }

    fn sum(&mut self) -> Parsed {
        self.arithmetic(&["+", "-"], |parser| {
            parser.arithmetic(&["*", "/"], |parser| parser.arithmetic(&["**"], Self::unary))
        })
    }

    fn arithmetic(&mut self, signs: &[&str], operand: fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = operand(self)?;
        while let Some(operator) = self.operator(signs) {
            let right = operand(self)?;
            left = self.node(left.at.start, Syntax::Call(operator, vec![left, right]))?;
        }
        Ok(left)
    }

    fn operator(&mut self, signs: &[&str]) -> Option<Name> {
        if !self.scan.is_standard && ["//", "/*"].iter().any(|comment| self.scan.rest().starts_with(comment)) {
            return None;
        }
        let sign = signs.iter().find(|sign| self.scan.eat(sign))?;
        Some(Name { text: (*sign).to_owned(), at: self.scan.at - sign.len()..self.scan.at })
    }

    fn unary(&mut self) -> Parsed {
        match self.operator(&["-"]) {
            Some(minus) => self.negation(minus),
            None => self.primary().and_then(|value| self.with_suffixes(value)),
        }
    }

    fn negation(&mut self, minus: Name) -> Parsed {
        let operand = self.nested(Self::unary)?;
        let start = minus.at.start;
        let syntax = match operand.syntax {
            Syntax::Literal(Value::Number(number)) => Syntax::Literal(Value::Number(super::ops::negate(number))),
            _ => Syntax::Call(minus, vec![operand]),
        };
        self.node(start, syntax)
    }

    /// With the filters, fields and calls that follow it.
    fn with_suffixes(&mut self, mut value: Ast) -> Parsed {
        loop {
            let (start, rest) = (value.at.start, self.scan.rest());
            let syntax = if self.opens_filter(&value) && self.scan.eat("[") {
                self.dialect.enter(Bound::Fields);
                let condition = self.expression()?;
                self.dialect.leave(1);
                self.scan.expect("]").map(|()| Syntax::Filter(value.into(), condition.into()))?
            } else if !rest.starts_with("..") && self.scan.eat(".") {
                Syntax::Field(value.into(), self.name(Role::Field)?)
            } else if self.scan.is_standard && self.scan.eat("(") {
                Syntax::Invoke(value.into(), self.several(")", Self::argument)?)
            } else {
                return Ok(value);
            };
            value = self.node(start, syntax)?;
        }
    }

    fn primary(&mut self) -> Parsed {
        let start = self.scan.next_at();
        match self.dialect.leaf(&mut self.scan)? {
            Some(Syntax::Path(mut names)) if names.len() == 1 => return self.path_or_call(names.remove(0)),
            Some(leaf) => return self.node(start, leaf),
            None => {}
        }
        if let Some(value) = self.bracketed(start)? {
            return Ok(value);
        }
        let word = self.scan.peek_word();
        // In the standard, the dialect has taken whatever is a name.
        let is_keyword = self.scan.is_standard;
        let mut ahead = Scanner { at: start + word.len(), ..self.scan };
        let mut starts_loop =
            || ahead.name().is_ok_and(|name| !name.text.is_empty()) && self.scan.rest().contains(" in ");
        let literal = match (word, self.scan.rest().as_bytes()) {
            ("true", _) => Value::Boolean(true),
            ("false", _) => Value::Boolean(false),
            ("null", _) => Value::Null,
            ("if", _) => return self.conditional(start),
            ("for" | "some" | "every", _) if is_keyword || starts_loop() => {
                self.scan.advance(word.len());
                return self.each(start, word);
            }
            ("function", _) if is_keyword || self.scan.rest()[8..].trim_start().starts_with('(') => {
                return self.function(start);
            }
            (_, [b'{', ..]) => return self.context(start),
            (_, [b'?', ..]) if self.subject.is_none() => return Err(self.scan.unsupported("`?` outside a cell", 1)),
            (_, [b'@', b'"', ..]) => {
                let (at, text) = (self.operator(&["@"]), self.primary()?);
                return self.node(start, at.map_or(Syntax::Literal(Value::Null), |at| Syntax::Call(at, vec![text])));
            }
            _ => {
                let first = match self.subject.filter(|_| self.scan.eat("?")) {
                    Some(subject) => Name { text: subject.to_owned(), at: start..self.scan.at },
                    None => self.scan.name()?,
                };
                return self.path_or_call(first);
            }
        };
        self.scan.advance(word.len());
        self.node(start, Syntax::Literal(literal))
    }

    fn context(&mut self, start: usize) -> Parsed {
        self.scan.expect("{")?;
        let entries = self.several("}", |parser| {
            let key = parser.name(Role::Key)?;
            parser.scan.expect(":")?;
            let value = parser.expression()?;
            parser.dialect.enter(Bound::Key(&key));
            Ok((key, value))
        })?;
        self.dialect.leave(entries.len());
        self.node(start, Syntax::Context(entries))
    }

    /// What follows `for`, `some` or `every`.
    fn each(&mut self, start: usize, word: &str) -> Parsed {
        let name = self.name(Role::Item)?;
        self.scan.expect_word("in")?;
        let mut list = self.expression()?;
        if let Some(dots) = (word == "for").then(|| self.operator(&[".."])).flatten() {
            let last = self.expression()?;
            list = self.node(list.at.start, Syntax::Call(dots, vec![list, last]))?;
        }
        let (each, before_body) = match word {
            "for" => (Each::For, "return"),
            "some" => (Each::Some, "satisfies"),
            _ => (Each::Every, "satisfies"),
        };
        self.dialect.enter(Bound::Variable(&name));
        let body = if self.scan.is_standard && self.scan.eat(",") {
            // A further list is an inner loop, which starts at its own variable.
            self.nested(|parser| parser.each(parser.scan.next_at(), word))?
        } else if self.scan.rest().starts_with([',', '.']) {
            return Err(self.scan.unsupported("loops over several lists, or `some` and `every` over a range", 1));
        } else {
            self.scan.expect_word(before_body)?;
            self.expression()?
        };
        self.dialect.leave(1);
        self.node(start, Syntax::Each(each, name, list.into(), body.into()))
    }

    fn function(&mut self, start: usize) -> Parsed {
        self.scan.expect_word("function").and_then(|()| self.scan.expect("("))?;
        let parameters = self.several(")", |parser| parser.name(Role::Parameter))?;
        parameters.iter().for_each(|name| self.dialect.enter(Bound::Variable(name)));
        let body = self.expression()?;
        self.dialect.leave(parameters.len());
        self.node(start, Syntax::Function(parameters, body.into()))
    }

    fn conditional(&mut self, start: usize) -> Parsed {
        let mut after = |word| self.scan.expect_word(word).and_then(|()| self.expression()).map(Box::new);
        let syntax = Syntax::If(after("if")?, after("then")?, after("else")?);
        self.node(start, syntax)
    }

    fn path_or_call(&mut self, first: Name) -> Parsed {
        let start = first.at.start;
        if self.scan.eat("(") {
            let arguments = self.several(")", Self::argument)?;
            return self.node(start, Syntax::Call(first, arguments));
        }
        let mut names = vec![first];
        while !self.scan.rest().starts_with("..") && self.scan.eat(".") {
            names.push(self.name(Role::Field)?);
        }
        if names.len() >= limits::DEPTH {
            return Err(self.too_deep(start));
        }
        self.node(start, Syntax::Path(names))
    }

    fn argument(&mut self) -> Parsed {
        let Some(name) = self.dialect.label(&mut self.scan) else { return self.expression() };
        let value = self.expression()?;
        self.node(name.at.start, Syntax::Named(name, value.into()))
    }

    fn several<T>(&mut self, close: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.scan.eat(close) {
            if !items.is_empty() && !self.scan.eat(",") {
                return Err(self.scan.unexpected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}
