//! A recursive-descent parser for DMN's expressions and unary tests.

use spine_core::{limits, text};

use super::scan::{Names, Scanner};
use super::{Expr, Op, SUBJECT, Var, words};
use crate::dmn::types::{Scalar, Type};
use crate::draft::Literal;

type Parsed<T = Expr> = Result<T, String>;

const COMPARISONS: &[&str] = &["<=", ">=", "!=", "<", ">", "="];
/// Loosest first. Comparisons come between `and` and `+`.
const LOGIC: &[&[&str]] = &[&["or"], &["and"]];
const ARITHMETIC: &[&[&str]] = &[&["+", "-"], &["*", "/"], &["**"]];

pub fn expression(text: &str, names: &mut Names) -> Parsed {
    Parser::run(text, names, &[], |parser| parser.expression())
}

/// `subjects` are other names for `?`. The result is `None` if the cell accepts anything.
pub fn unary_tests(text: &str, names: &mut Names, subjects: &[&str]) -> Parsed<Option<Expr>> {
    let mut scan = Scanner::new(text);
    scan.eat("-");
    if scan.rest().is_empty() {
        return Ok(None);
    }
    let negated = Parser::run(text, names, subjects, |parser| {
        parser.scan.expect("not").and_then(|()| parser.scan.expect("("))?;
        let tests = parser.tests()?;
        parser.scan.expect(")").map(|()| Op::Cell(true).of(tests))
    });
    negated.or_else(|_| Parser::run(text, names, subjects, |parser| Ok(Op::Cell(false).of(parser.tests()?)))).map(Some)
}

struct Parser<'a> {
    scan: Scanner<'a>,
    names: &'a mut Names,
    subjects: &'a [&'a str],
    /// How many variables there are outside the text.
    outer_variables: usize,
    depth: usize,
    in_filter: bool,
}

struct Name {
    text: String,
    /// If it is neither declared nor in backticks.
    is_bare: bool,
}

fn reads_subject(expr: &Expr) -> bool {
    expr.any(&|part| matches!(&part.op, Op::Var(Var::Free(name)) if name == SUBJECT))
}

fn unsupported<T>(what: &str) -> Parsed<T> {
    Err(format!("Spine's FEEL does not have {what}"))
}

impl<'a> Parser<'a> {
    fn run(text: &'a str, names: &'a mut Names, subjects: &'a [&str], parse: fn(&mut Self) -> Parsed) -> Parsed {
        let outer_variables = names.variables.len();
        let mut parser =
            Self { scan: Scanner::new(text), names, subjects, outer_variables, depth: 0, in_filter: false };
        let parsed = parser.nested(parse).and_then(|parsed| match parser.scan.rest() {
            "" => Ok(parsed),
            _ => Err(parser.scan.unexpected("the end")),
        });
        parsed.map_err(|why| format!("cannot read `{}` as FEEL: {why}", text::clip(&crate::dmn::xml::collapse(text))))
    }

    /// The names that `parse` introduces, and the depth that it adds, end with it.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let (depth, variables) = (self.depth, self.names.variables.len());
        let parsed = parse(self);
        self.depth = depth;
        self.names.variables.truncate(variables);
        parsed
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > limits::DEPTH {
            Err(format!("it is more than {} operations deep", limits::DEPTH))
        } else {
            Ok(())
        }
    }

    fn expression(&mut self) -> Parsed {
        self.nested(|parser| parser.deepen().and_then(|()| parser.chain(LOGIC, Self::comparison)))
    }

    fn chain(&mut self, levels: &[&[&'static str]], operand: fn(&mut Self) -> Parsed) -> Parsed {
        let [signs, tighter @ ..] = levels else { return operand(self) };
        self.nested(|parser| {
            let mut left = parser.chain(tighter, operand)?;
            while let Some(sign) = parser.scan.eat_any(signs) {
                parser.deepen()?;
                left = Op::Binary(sign).of([left, parser.chain(tighter, operand)?]);
            }
            Ok(left)
        })
    }

    fn sum(&mut self) -> Parsed {
        self.chain(ARITHMETIC, Self::unary)
    }

    fn comparison(&mut self) -> Parsed {
        let value = self.sum()?;
        if let Some(sign) = self.scan.eat_any(COMPARISONS) {
            return Ok(Op::Binary(sign).of([value, self.sum()?]));
        }
        let tests = match self.scan.eat_any(&["between", "in", "instance"]) {
            Some("between") => {
                let low = self.sum()?;
                self.scan.expect("and")?;
                vec![Op::Range([true; 2]).of([low, self.sum()?])]
            }
            Some("in") => self.membership()?,
            Some(_) => return unsupported("`instance of`"),
            None => return Ok(value),
        };
        Ok(Op::In.of([value].into_iter().chain(tests)))
    }

    fn membership(&mut self) -> Parsed<Vec<Expr>> {
        let tests = if !self.is_at_range() && self.scan.eat("(") {
            let tests = self.tests()?;
            self.scan.expect(")").map(|()| tests)?
        } else {
            vec![self.test(Self::sum)?]
        };
        if tests.iter().any(reads_subject) { unsupported("`?` after `in`") } else { Ok(tests) }
    }

    fn tests(&mut self) -> Parsed<Vec<Expr>> {
        let mut tests = vec![self.test(Self::expression)?];
        while self.scan.eat(",") {
            tests.push(self.test(Self::expression)?);
        }
        Ok(tests)
    }

    fn test(&mut self, value: fn(&mut Self) -> Parsed) -> Parsed {
        if let Some(sign) = self.scan.eat_any(COMPARISONS) {
            return Ok(Op::Compare(sign).of([self.sum()?]));
        }
        if self.is_at_range() {
            let open = self.scan.eat_any(&["[", "(", "]"]);
            let low = self.sum()?;
            self.scan.expect("..")?;
            let high = self.sum()?;
            let close = self.scan.eat_any(&["]", ")", "["]).ok_or_else(|| self.scan.unexpected("the range's end"))?;
            return Ok(Op::Range([open == Some("["), close == "]"]).of([low, high]));
        }
        value(self).map(|test| if reads_subject(&test) { Op::Holds.of([test]) } else { test })
    }

    /// Whether a bracket is next whose first item ends at `..`.
    fn is_at_range(&self) -> bool {
        let mut ahead = Scanner::new(self.scan.rest());
        let mut depth = usize::from(ahead.eat_any(&["[", "(", "]"]).is_some());
        while let Some(letter) = ahead.rest().chars().next().filter(|_| depth > 0) {
            match letter {
                '.' | ',' if depth == 1 && (letter == ',' || ahead.eat("..")) => return letter == '.',
                '"' => {
                    _ = ahead.string();
                    continue;
                }
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth -= 1,
                _ => {}
            }
            ahead.advance(letter.len_utf8());
        }
        false
    }

    fn unary(&mut self) -> Parsed {
        if !self.scan.eat("-") {
            return self.nested(Self::postfix);
        }
        let operand = self.nested(|parser| parser.deepen().and_then(|()| parser.unary()))?;
        Ok(match operand.op {
            Op::Literal(Literal::Number(number)) if !number.is_zero() => Literal::Number(-number).into(),
            _ => Op::Negate.of([operand]),
        })
    }

    fn postfix(&mut self) -> Parsed {
        let mut value = self.primary()?;
        loop {
            let rest = self.scan.rest();
            // A `[` with nothing to open ends a range, as in `[1..5[`.
            let mut ahead = Scanner::new(rest.get(1..).unwrap_or_default());
            let ends_range =
                ahead.rest().is_empty() || ahead.eat_any(&[",", ")", "then", "else", "and", "or"]).is_some();
            if !rest.starts_with("..") && self.scan.eat(".") {
                value = value.field(&self.name(self.scan.known(&self.names.fields))?.text);
            } else if !ends_range && self.scan.eat("[") {
                let outer = std::mem::replace(&mut self.in_filter, true);
                value = Op::Filter.of([value, self.expression()?]);
                self.in_filter = outer;
                self.scan.expect("]")?;
            } else if rest.starts_with('(') && matches!(value.op, Op::Field(_)) {
                return unsupported("calls to a function that a context holds");
            } else {
                return Ok(value);
            }
            self.deepen()?;
        }
    }

    fn primary(&mut self) -> Parsed {
        match self.scan.rest().as_bytes() {
            [b'"', ..] => return Ok(Literal::Text(self.scan.string()?).into()),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => return Ok(self.scan.number()?.into()),
            _ if self.is_at_range() => return unsupported("ranges as values"),
            _ => {}
        }
        let fields = self.names.fields.iter().filter(|_| self.in_filter);
        let known = self.scan.known(self.names.variables.iter().chain(fields));
        self.refuse_unquoted(known.as_ref().map_or(0, |(length, _)| *length))?;
        // A name such as `if any` wins over the keyword that it starts with.
        let starts = ["(", "[", "{", "@", SUBJECT, "true", "false", "null", "if", "for", "some", "every", "function"];
        match known.is_none().then(|| self.scan.eat_any(&starts)).flatten() {
            Some("(") => self.expression().and_then(|inner| self.scan.expect(")").map(|()| inner)),
            Some("[") => Ok(Op::List.of(self.items("]", Self::expression)?)),
            Some("{") => self.context(),
            Some("@") => Ok(Op::Temporal(self.scan.string()?).of([])),
            Some(SUBJECT) => Ok(Var::Free(SUBJECT.to_owned()).into()),
            Some("null") => Ok(Expr::null()),
            Some(word @ ("true" | "false")) => Ok(Literal::Boolean(word == "true").into()),
            Some("if") => Ok(Op::If.of([self.expression()?, self.after("then")?, self.after("else")?])),
            Some("function") => self.nested(Self::function),
            Some(word) => self.nested(|parser| parser.iteration(word)),
            None => self.name(known).and_then(|name| self.variable_or_call(name)),
        }
    }

    fn after(&mut self, word: &str) -> Parsed {
        self.scan.expect(word).and_then(|()| self.expression())
    }

    /// In Camunda `risk-points` is a subtraction, even if a required decision has that id.
    fn refuse_unquoted(&self, known_length: usize) -> Parsed<()> {
        match self.names.quoted.iter().find(|name| name.len() > known_length && self.scan.is_at(name)) {
            None => Ok(()),
            Some(name) => Err(format!(
                "put `{name}` in backticks to read the decision, or put spaces around its signs if it is not one name"
            )),
        }
    }

    fn name(&mut self, known: Option<(usize, String)>) -> Parsed<Name> {
        let is_quoted = self.scan.rest().starts_with('`');
        let text = self.scan.name(known.clone())?;
        let is_declared = known.is_some_and(|(_, known)| known == text);
        let is_bare = !is_quoted && !is_declared;
        if is_bare && !self.scan.rest().starts_with('(') {
            words::check_undeclared(&text)?;
        }
        Ok(Name { text, is_bare })
    }

    fn variable(&mut self, Name { text, is_bare }: Name) -> Expr {
        if let Some(literal) = words::literal(&text).filter(|_| is_bare) {
            self.names.recased.insert(text);
            return literal.into();
        }
        let is_local = self.names.variables[self.outer_variables..].contains(&text);
        let is_subject = self.subjects.contains(&text.as_str()) && !is_local;
        Var::Free(if is_subject { SUBJECT.to_owned() } else { text }).into()
    }

    fn variable_or_call(&mut self, name: Name) -> Parsed {
        if !self.scan.eat("(") {
            return Ok(self.variable(name));
        }
        let name = name.text;
        let arguments = self.items(")", |parser| Ok((parser.scan.key(), parser.expression()?)))?;
        let names: Vec<String> = arguments.iter().filter_map(|argument| argument.0.clone()).collect();
        if !names.is_empty() && names.len() < arguments.len() {
            return Err(format!("`{name}` has arguments both with and without names"));
        }
        Ok(Op::Call(name, names).of(arguments.into_iter().map(|argument| argument.1)))
    }

    fn context(&mut self) -> Parsed {
        let entry = |parser: &mut Self| {
            let key = match parser.scan.key() {
                Some(key) => key,
                None if parser.scan.rest().starts_with('"') => {
                    parser.scan.string().and_then(|key| parser.scan.expect(":").map(|()| key))?
                }
                None => parser.scan.name(None).and_then(|key| parser.scan.expect(":").map(|()| key))?,
            };
            let value = parser.expression()?;
            if !key.trim().is_empty() {
                parser.names.variables.push(key.clone());
                parser.names.fields.insert(key.clone());
            }
            Ok((key.into(), value))
        };
        let (keys, values): (Vec<_>, Vec<_>) = self.nested(|parser| parser.items("}", entry))?.into_iter().unzip();
        Ok(Op::Context(keys).of(values))
    }

    fn function(&mut self) -> Parsed {
        self.scan.expect("(")?;
        let parameters = self.items(")", Self::parameter)?;
        if self.scan.eat("external") {
            return unsupported("external functions");
        }
        self.names.variables.extend(parameters.iter().map(|parameter| parameter.0.clone()));
        Ok(Op::Function(parameters.into()).of([self.expression()?]))
    }

    fn parameter(&mut self) -> Parsed<(String, Type)> {
        let name = self.scan.name(None)?;
        if !self.scan.eat(":") {
            return Ok((name, Type::default()));
        }
        let rest = self.scan.rest();
        let written = rest[..rest.find([',', ')']).unwrap_or(rest.len())].trim_end();
        self.scan.advance(written.len());
        match Scalar::named(written) {
            Some(scalar) => Ok((name, scalar.into())),
            None if written == "Any" => Ok((name, Type::default())),
            None => Err(format!("only a knowledge model's parameter can have the type `{}`", text::clip(written))),
        }
    }

    fn iteration(&mut self, word: &'static str) -> Parsed {
        let name = self.scan.name(None)?;
        let mut list = self.after("in")?;
        if word == "for" && self.scan.eat("..") {
            list = Op::Span.of([list, self.expression()?]);
        }
        self.names.variables.push(name.clone());
        self.deepen()?;
        if !self.scan.eat(",") {
            let body = self.after(if word == "for" { "return" } else { "satisfies" })?;
            return Ok(Op::Loop(word, name.into()).of([list, body]));
        }
        let inner = self.iteration(word)?;
        if word != "for" {
            return Ok(Op::Loop(word, name.into()).of([list, inner]));
        }
        // Each result is boxed, so that `flatten` leaves alone those that are lists themselves.
        let each = || "each result".to_owned();
        let boxed = Op::Context(vec!["value".to_owned().into()]).of([Var::Free(each()).into()]);
        let inner = Op::Loop(word, each().into()).of([inner, boxed]);
        Ok(Expr::call("flatten", [Op::Loop(word, name.into()).of([list, inner])]).field("value"))
    }

    fn items<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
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
