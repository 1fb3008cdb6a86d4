//! From tokens to a tree, by ZEN's own precedence.

use super::tokens::{Token, tokens};
use super::{Ast, Interval, Operator, SyntaxError, unary};

type Parsed<T = Ast> = Result<T, SyntaxError>;

/// Of brackets and of operators in a row. Later stages recurse over the tree.
const DEEPEST: usize = 128;
const CLOSURES: &[&str] = &["all", "none", "some", "one", "filter", "map", "flatMap", "count"];
const BRACKETS: &[&str] = &["(", ")", "[", "]"];

/// A standard expression.
pub fn expression(text: &str) -> Parsed {
    let mut parser = Parser { tokens: tokens(text)?, at: 0, depth: 0, is_cell: false };
    let ast = parser.whole()?;
    if parser.peek().is_some() { Err(parser.unexpected()) } else { Ok(ast) }
}

/// A unary test, as the condition on `$` that it stands for.
pub fn cell(text: &str) -> Parsed {
    let mut parser = Parser { tokens: tokens(text)?, at: 0, depth: 0, is_cell: true };
    let mut ast = parser.test()?;
    while parser.peek().is_some() {
        let is_and = parser.eat("and");
        if !is_and && !parser.eat("or") && !parser.eat(",") {
            return Err(parser.unexpected());
        }
        if is_and != matches!(ast, Ast::All(_)) {
            parser.descend()?;
        }
        let test = parser.test()?;
        ast = if is_and { ast.and(test) } else { ast.or(test) };
    }
    Ok(ast)
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    depth: usize,
    /// In a cell, `and` and `or` join whole tests. Nothing else can hold them, but the body of a closure.
    is_cell: bool,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<Token<'a>> {
        self.tokens.get(self.at).copied()
    }

    fn sign(&self) -> &'static str {
        if let Some(Token::Sign(sign)) = self.peek() { sign } else { "" }
    }

    fn eat(&mut self, sign: &str) -> bool {
        let is_next = self.sign() == sign;
        self.at += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> SyntaxError {
        SyntaxError::Invalid(match self.peek() {
            None => "it ends too soon".to_owned(),
            Some(Token::Word(text) | Token::Sign(text)) => format!("`{text}` is out of place"),
            Some(Token::Number(number)) => format!("`{number}` is out of place"),
            Some(Token::Text(_)) => "a string is out of place".to_owned(),
        })
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > DEEPEST { Err(SyntaxError::TooDeep) } else { Ok(()) }
    }

    fn test(&mut self) -> Parsed {
        match operator(self.sign()) {
            Some((comparison, _)) if comparison.is_comparison() => {
                self.at += 1;
                Ok(Ast::binary(comparison, Ast::subject(), self.whole()?))
            }
            _ => self.whole().map(unary::condition),
        }
    }

    fn whole(&mut self) -> Parsed {
        self.binary(0, !self.is_cell)
    }

    fn binary(&mut self, weakest: u8, may_join: bool) -> Parsed {
        let outer = self.depth;
        self.descend()?;
        let mut left = self.operand()?;
        loop {
            let sign = self.sign();
            let (operator, strength) = match (sign, operator(sign)) {
                ("or", _) if may_join => (None, 10),
                ("and", _) if may_join => (None, 15),
                (_, Some((operator, strength))) => (Some(operator), strength),
                _ => break,
            };
            if strength < weakest {
                break;
            }
            self.at += 1;
            let right = self.binary(strength + u8::from(sign != "^"), !self.is_cell)?;
            if !matches!((sign, &left), ("and", Ast::All(_)) | ("or", Ast::Any(_))) {
                self.descend()?;
            }
            left = match operator {
                Some(operator) => Ast::binary(operator, left, right),
                None if sign == "and" => left.and(right),
                None => left.or(right),
            };
        }
        if weakest == 0 && self.eat("?") {
            let then = self.whole()?;
            self.expect(":")?;
            left = Ast::Conditional([left, then, self.whole()?].into());
        }
        self.depth = outer;
        Ok(left)
    }

    fn operand(&mut self) -> Parsed {
        let token = self.peek().ok_or_else(|| self.unexpected())?;
        self.at += 1;
        match token {
            Token::Number(number) => Ok(Ast::Number(number)),
            Token::Text(text) => Ok(Ast::Text(text.to_owned())),
            Token::Word("null") => Ok(Ast::Null),
            Token::Word(word @ ("true" | "false")) => Ok(Ast::Boolean(word == "true")),
            Token::Word(word) => self.named(word),
            Token::Sign("not" | "!") => Ok(Ast::Not(self.binary(50, false)?.into())),
            Token::Sign("-") => Ok(Ast::Negative(self.binary(200, false)?.into())),
            Token::Sign("+") => self.binary(200, false),
            Token::Sign("`") => self.template(),
            Token::Sign("{") => self.object(),
            Token::Sign(bracket) if BRACKETS.contains(&bracket) => {
                let inner = self.bracketed(bracket)?;
                self.postfix(inner)
            }
            Token::Sign(_) => {
                self.at -= 1;
                Err(self.unexpected())
            }
        }
    }

    /// An interval, a list, or an expression in parentheses.
    fn bracketed(&mut self, opening: &'static str) -> Parsed {
        if opening == "[" && self.eat("]") {
            return Ok(Ast::List(Vec::new()));
        }
        let first = self.whole()?;
        if self.eat("..") {
            let to = self.whole()?;
            let closing =
                BRACKETS.iter().copied().find(|closing| self.eat(closing)).ok_or_else(|| self.unexpected())?;
            return Ok(Ast::Interval(Interval { opening, from: first, to, closing }.into()));
        }
        match opening {
            "(" => self.expect(")").map(|()| first),
            "[" if self.eat(",") => Ok(Ast::List([vec![first], self.items("]")?].concat())),
            "[" => self.expect("]").map(|()| Ast::List(vec![first])),
            _ => Err(self.unexpected()),
        }
    }

    fn items(&mut self, closing: &str) -> Parsed<Vec<Ast>> {
        let mut items = Vec::new();
        while self.sign() != closing {
            items.push(self.whole()?);
            if !self.eat(",") {
                break;
            }
        }
        self.expect(closing).map(|()| items)
    }

    fn named(&mut self, word: &str) -> Parsed {
        if !self.eat("(") {
            let path = self.postfix(Ast::Name(word.to_owned()))?;
            return if self.eat("=") { self.assignments(&path) } else { Ok(path) };
        }
        if !CLOSURES.contains(&word) {
            let arguments = self.items(")")?;
            return self.postfix(Ast::Call(word.to_owned(), arguments));
        }
        let list = self.whole()?.into();
        let mut alias = None;
        if let [Token::Word("as"), Token::Word(name), ..] = self.tokens[self.at..] {
            alias = Some(name.to_owned());
            self.at += 2;
        }
        self.expect(",")?;
        let body = self.binary(0, true)?.into();
        self.expect(")")?;
        self.postfix(Ast::Closure { function: word.to_owned(), list, alias, body })
    }

    fn postfix(&mut self, mut of: Ast) -> Parsed {
        while matches!(self.sign(), "." | "[") {
            self.descend()?;
            of = if self.eat("[") { self.indexed(of)? } else { self.member(of)? };
        }
        Ok(of)
    }

    fn member(&mut self, of: Ast) -> Parsed {
        self.expect(".")?;
        let name = match self.peek() {
            Some(Token::Word(name) | Token::Sign(name @ ("and" | "or" | "not" | "in"))) => name.to_owned(),
            _ => return Err(self.unexpected()),
        };
        self.at += 1;
        Ok(if self.eat("(") {
            Ast::Method(of.into(), name, self.items(")")?)
        } else {
            Ast::Member(of.into(), Ast::Text(name).into())
        })
    }

    fn indexed(&mut self, of: Ast) -> Parsed {
        let from = if self.sign() == ":" { None } else { Some(Box::new(self.whole()?)) };
        let ast = match (self.eat(":"), from) {
            (false, Some(position)) => Ast::Member(of.into(), position),
            (_, from) => {
                let to = if self.sign() == "]" { None } else { Some(Box::new(self.whole()?)) };
                Ast::Slice { of: of.into(), from, to }
            }
        };
        self.expect("]").map(|()| ast)
    }

    fn template(&mut self) -> Parsed {
        let mut parts = Vec::new();
        while !self.eat("`") {
            if self.eat("${") {
                parts.push(self.whole()?);
                self.expect("}")?;
            } else {
                parts.push(self.operand()?);
            }
        }
        Ok(Ast::Template(parts))
    }

    fn object(&mut self) -> Parsed {
        let mut entries = Vec::new();
        while !(entries.is_empty() && self.sign() == "}") {
            let key = match self.peek() {
                Some(Token::Word(text) | Token::Text(text)) => Ast::Text(text.to_owned()),
                Some(Token::Number(number)) => Ast::Text(number.to_string()),
                _ => {
                    self.expect("[")?;
                    let key = self.whole()?;
                    if self.sign() != "]" {
                        return Err(self.unexpected());
                    }
                    key
                }
            };
            self.at += 1;
            self.expect(":")?;
            entries.push((key, self.whole()?));
            if !self.eat(",") {
                break;
            }
        }
        self.expect("}").map(|()| Ast::Object(entries))
    }

    fn assignments(&mut self, first: &Ast) -> Parsed {
        let key = dotted(first).ok_or_else(|| SyntaxError::Invalid("only a path can be assigned to".to_owned()))?;
        let mut assigned = vec![(key, self.whole()?)];
        if self.peek().is_some() {
            self.expect(";")?;
        }
        let rest = if self.peek().is_some() { Some(self.whole()?) } else { None };
        if let Some(Ast::Assignments(more, result)) = rest {
            assigned.extend(more);
            return Ok(Ast::Assignments(assigned, result));
        }
        Ok(Ast::Assignments(assigned, rest.map(Box::new)))
    }
}

fn dotted(path: &Ast) -> Option<String> {
    match path {
        Ast::Name(name) | Ast::Text(name) => Some(name.clone()),
        Ast::Member(of, key) => Some(format!("{}.{}", dotted(of)?, dotted(key)?)),
        _ => None,
    }
}

/// With how strongly it binds.
fn operator(sign: &'static str) -> Option<(Operator, u8)> {
    Some(match sign {
        "==" => (Operator::Equal, 20),
        "!=" => (Operator::NotEqual, 20),
        "<" | "<=" | ">" | ">=" => (Operator::Order(sign), 20),
        "in" => (Operator::In, 20),
        "not in" => (Operator::NotIn, 20),
        "+" => (Operator::Add, 30),
        "-" => (Operator::Subtract, 30),
        "*" => (Operator::Multiply, 60),
        "/" => (Operator::Divide, 60),
        "%" => (Operator::Remainder, 60),
        "^" => (Operator::Power, 70),
        "??" => (Operator::OrElse, 80),
        _ => return None,
    })
}
