//! A recursive-descent parser for expressions and unary tests.

use super::Problem;
use super::scan::Scanner;
use super::syntax::{Ast, Comparison, Each, Name, Syntax, Test};
use crate::diagnostic::Code;
use crate::limits;
use crate::value::Value;

type Parsed<T = Ast> = Result<T, Problem>;

/// Gives the value that a bare word stands for in a cell, if any.
pub type Words<'a> = &'a dyn Fn(&str) -> Option<Value>;

pub fn expression(text: &str) -> Parsed {
    let mut parser = Parser::new(text, &|_| None, None);
    let ast = parser.expression()?;
    parser.end("an operator").map(|()| ast)
}

/// The tests of a cell, and whether `not(...)` surrounds them. `?` is read as the name `subject`.
pub fn unary_tests(text: &str, words: Words<'_>, subject: Option<&str>) -> Parsed<(bool, Vec<Test<Ast>>)> {
    if let Some(value) = words(text.trim()) {
        return Ok((false, vec![Test::Compare(Comparison::Equal, Ast::new(0..text.len(), Syntax::Literal(value)))]));
    }
    let mut parser = Parser::new(text, words, subject);
    let negated = parser.scan.peek_word() == "not" && parser.scan.rest()[3..].trim_start().starts_with('(');
    let mut tests = Vec::new();
    if negated {
        parser.scan.eat_word("not");
        parser.scan.expect("(")?;
    }
    parser.alternatives(&mut tests)?;
    if negated {
        parser.scan.expect(")")?;
    }
    parser.end("the end of the cell").map(|()| (negated, tests))
}

struct Parser<'a> {
    scan: Scanner<'a>,
    words: Words<'a>,
    subject: Option<&'a str>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, words: Words<'a>, subject: Option<&'a str>) -> Self {
        Self { scan: Scanner { text, at: 0 }, words, subject, depth: 0 }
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

    fn unsupported(&self, what: &str, length: usize) -> Problem {
        let start = self.scan.next_at();
        let help = "compute the value before the table, and pass it in as a fact";
        Problem::new(Code::Unsupported, &(start..start + length), format!("Spine's FEEL does not have {what}"), help)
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
        let mut tests = Vec::new();
        if let Some(comparison) = self.comparison_sign()? {
            tests.push(Test::Compare(comparison, self.sum()?));
        } else if self.scan.eat_word("between") {
            let low = self.sum()?;
            self.scan.expect_word("and")?;
            tests.push(Test::Range([(Comparison::AtLeast, low), (Comparison::AtMost, self.sum()?)]));
        } else if self.scan.eat_word("in") {
            self.test(&mut tests)?;
        } else if self.scan.peek_word() == "instance" {
            return Err(self.unsupported("`instance of`", 8));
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
        self.test(tests)?;
        while self.scan.eat(",") {
            self.test(tests)?;
        }
        Ok(())
    }

    /// One test, or several in brackets.
    fn test(&mut self, tests: &mut Vec<Test<Ast>>) -> Parsed<()> {
        let test = if let Some(word) = self.bare_word() {
            Test::Compare(Comparison::Equal, word)
        } else if let Some(comparison) = self.comparison_sign()? {
            Test::Compare(comparison, self.bare_word().map_or_else(|| self.sum(), Ok)?)
        } else if let Some(open) = ["[", "(", "]"].into_iter().find(|open| self.scan.eat(open)) {
            return self.nested(|parser| parser.range_or_group(open, tests));
        } else if self.subject.is_some() && self.depth == 0 {
            // One of a cell's own tests may be a whole condition on `?`.
            Test::Compare(Comparison::Equal, self.expression()?)
        } else {
            Test::Compare(Comparison::Equal, self.sum()?)
        };
        tests.push(test);
        Ok(())
    }

    fn range_or_group(&mut self, open: &str, tests: &mut Vec<Test<Ast>>) -> Parsed<()> {
        let mut inner = Vec::new();
        self.alternatives(&mut inner)?;
        if let [Test::Compare(Comparison::Equal, low)] = &inner[..]
            && self.scan.eat("..")
        {
            let high = self.sum()?;
            let close = ["]", ")", "["].into_iter().find(|close| self.scan.eat(close));
            let close = close.ok_or_else(|| self.scan.unexpected("`]` or `)` to end the range"))?;
            let above = if open == "[" { Comparison::AtLeast } else { Comparison::Greater };
            let below = if close == "]" { Comparison::AtMost } else { Comparison::Less };
            tests.push(Test::Range([(above, low.clone()), (below, high)]));
            return Ok(());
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
        let sign = signs.iter().find(|sign| self.scan.eat(sign))?;
        Some(Name { text: (*sign).to_owned(), at: self.scan.at - sign.len()..self.scan.at })
    }

    fn unary(&mut self) -> Parsed {
        if let Some(minus) = self.operator(&["-"]) {
            let operand = self.nested(Self::unary)?;
            let start = minus.at.start;
            return self.node(
                start,
                match operand.syntax {
                    Syntax::Literal(Value::Number(number)) => {
                        Syntax::Literal(Value::Number(super::ops::negate(number)))
                    }
                    _ => Syntax::Call(minus, vec![operand]),
                },
            );
        }
        let mut value = self.primary()?;
        loop {
            let (start, rest) = (value.at.start, self.scan.rest());
            // In `[1..5[` the last bracket ends the range.
            let opens_filter = rest
                .strip_prefix('[')
                .is_some_and(|after| after.trim_start().starts_with(|next| !matches!(next, ',' | ')' | ']')));
            let syntax = if opens_filter && !matches!(value.syntax, Syntax::Literal(_)) && self.scan.eat("[") {
                let condition = self.expression()?;
                self.scan.expect("]").map(|()| Syntax::Filter(value.into(), condition.into()))?
            } else if !rest.starts_with("..") && self.scan.eat(".") {
                Syntax::Field(value.into(), self.scan.name()?)
            } else {
                return Ok(value);
            };
            value = self.node(start, syntax)?;
        }
    }

    fn primary(&mut self) -> Parsed {
        let start = self.scan.next_at();
        if let Some(value) = self.scan.literal()? {
            return self.node(start, Syntax::Literal(value));
        }
        if self.scan.eat("(") {
            let inner = self.expression()?;
            return self.scan.expect(")").map(|()| Ast { at: start..self.scan.at, ..inner });
        }
        if self.scan.eat("[") {
            let items = self.several("]", Self::expression)?;
            return self.node(start, Syntax::List(items));
        }
        let word = self.scan.peek_word();
        let is_followed_by_name =
            || Scanner { text: self.scan.text, at: start + word.len() }.name().is_ok_and(|name| !name.text.is_empty());
        let literal = match (word, self.scan.rest().as_bytes()) {
            ("true", _) => Value::Boolean(true),
            ("false", _) => Value::Boolean(false),
            ("null", _) => Value::Null,
            ("if", _) => return self.conditional(start),
            ("for" | "some" | "every", _) if is_followed_by_name() && self.scan.rest().contains(" in ") => {
                self.scan.advance(word.len());
                return self.each(start, word);
            }
            ("function", _) if self.scan.rest()[8..].trim_start().starts_with('(') => {
                return self.function(start);
            }
            (_, [b'{', ..]) => return self.context(start),
            (_, [b'?', ..]) if self.subject.is_none() => return Err(self.unsupported("`?` outside a cell", 1)),
            (_, [b'@', b'"', ..]) => {
                let (at, text) = (self.operator(&["@"]), self.primary()?);
                return self.node(start, at.map_or(Syntax::Literal(Value::Null), |at| Syntax::Call(at, vec![text])));
            }
            _ => return self.path_or_call(start),
        };
        self.scan.advance(word.len());
        self.node(start, Syntax::Literal(literal))
    }

    fn context(&mut self, start: usize) -> Parsed {
        self.scan.expect("{")?;
        let mut entries = Vec::new();
        while !self.scan.eat("}") {
            if !entries.is_empty() && !self.scan.eat(",") {
                return Err(self.scan.unexpected("`,` or `}`"));
            }
            let key_start = self.scan.next_at();
            let quoted = if self.scan.rest().starts_with('"') { self.scan.literal()? } else { None };
            let key = match quoted.as_ref().and_then(Value::as_str) {
                Some(text) => Name { text: text.to_owned(), at: key_start..self.scan.at },
                None => self.scan.name()?,
            };
            self.scan.expect(":")?;
            entries.push((key, self.expression()?));
        }
        self.node(start, Syntax::Context(entries))
    }

    /// What follows `for`, `some` or `every`.
    fn each(&mut self, start: usize, word: &str) -> Parsed {
        let name = self.scan.name()?;
        self.scan.expect_word("in")?;
        let mut list = self.expression()?;
        if let Some(dots) = (word == "for").then(|| self.operator(&[".."])).flatten() {
            let last = self.expression()?;
            list = self.node(list.at.start, Syntax::Call(dots, vec![list, last]))?;
        }
        if self.scan.rest().starts_with([',', '.']) {
            return Err(self.unsupported("loops over several lists, or `some` and `every` over a range", 1));
        }
        let (each, before_body) = match word {
            "for" => (Each::For, "return"),
            "some" => (Each::Some, "satisfies"),
            _ => (Each::Every, "satisfies"),
        };
        self.scan.expect_word(before_body)?;
        let body = self.expression()?;
        self.node(start, Syntax::Each(each, name, list.into(), body.into()))
    }

    fn function(&mut self, start: usize) -> Parsed {
        self.scan.expect_word("function").and_then(|()| self.scan.expect("("))?;
        let parameters = self.several(")", |parser| parser.scan.name())?;
        let body = self.expression()?;
        self.node(start, Syntax::Function(parameters, body.into()))
    }

    fn conditional(&mut self, start: usize) -> Parsed {
        let mut after = |word| self.scan.expect_word(word).and_then(|()| self.expression()).map(Box::new);
        let syntax = Syntax::If(after("if")?, after("then")?, after("else")?);
        self.node(start, syntax)
    }

    fn path_or_call(&mut self, start: usize) -> Parsed {
        let first = match self.subject.filter(|_| self.scan.eat("?")) {
            Some(subject) => Name { text: subject.to_owned(), at: start..self.scan.at },
            None => self.scan.name()?,
        };
        if self.scan.eat("(") {
            let arguments = self.several(")", Self::expression)?;
            return self.node(start, Syntax::Call(first, arguments));
        }
        let mut names = vec![first];
        while !self.scan.rest().starts_with("..") && self.scan.eat(".") {
            names.push(self.scan.name()?);
        }
        if names.len() >= limits::DEPTH {
            return Err(self.too_deep(start));
        }
        self.node(start, Syntax::Path(names))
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
