//! The part of FEEL that a flow condition may use. All of it is checked before any is evaluated.

use spine_core::diagnostic::Code;
use spine_core::feel::syntax::{Ast, Name, Syntax, Test};
use spine_core::feel::{Problem, parse};
use spine_core::value::Value;
use spine_core::{date, text};

const MOST_BYTES: usize = 1 << 16;
const GRAMMAR: &str = "a condition has paths, literals, comparisons, `in`, `between`, `and`, `or`, `not()`, `date()`, `TRUE()` and `FALSE()`";

#[derive(Clone, Debug)]
pub(super) struct Condition {
    pub text: String,
    pub term: Term,
    /// Each path once, as its steps.
    pub paths: Vec<Vec<String>>,
}

#[derive(Clone, Debug)]
pub(super) enum Term {
    Literal(Value),
    /// A place in the condition's `paths`.
    Path(usize),
    Not(Box<Term>),
    And(Box<Term>, Box<Term>),
    Or(Box<Term>, Box<Term>),
    Passes(Box<Term>, Vec<Test<Term>>),
}

impl Condition {
    /// The error says where, what and how to mend it.
    pub fn parse(source: &str) -> Result<Self, String> {
        if source.len() > MOST_BYTES {
            return Err(format!("the condition is longer than {} KiB", MOST_BYTES >> 10));
        }
        let mut paths = Vec::new();
        match parse::expression(source).and_then(|ast| lower(&ast, &mut paths)) {
            Ok(term) => Ok(Self { text: source.to_owned(), term, paths }),
            Err(Problem { at, message, help, .. }) => {
                let (line, column) = text::position(source, at.start);
                Err(text::printable(&format!("line {line}, column {column}: {message}: {help}")).into_owned())
            }
        }
    }
}

fn lower(ast: &Ast, paths: &mut Vec<Vec<String>>) -> Result<Term, Problem> {
    let refuse = |message: &str, help: &str| Err(Problem::new(Code::Unsupported, &ast.at, message, help));
    let mut inner = |ast: &Ast| lower(ast, paths).map(Box::new);
    Ok(match &ast.syntax {
        Syntax::Literal(Value::Null) => {
            return refuse("`null` cannot be tested", "a null counts as unanswered, so save an explicit answer");
        }
        Syntax::Literal(value) => Term::Literal(value.clone()),
        Syntax::Path(names) => Term::Path(place(names, paths)),
        Syntax::And(left, right) => Term::And(inner(left)?, inner(right)?),
        Syntax::Or(left, right) => Term::Or(inner(left)?, inner(right)?),
        Syntax::Passes(value, tests) => {
            let value = inner(value)?;
            let tests = tests.iter().map(|test| test.try_map(|_, end| lower(end, paths)));
            Term::Passes(value, tests.collect::<Result<_, _>>()?)
        }
        Syntax::Call(name, arguments) => match (name.text.as_str(), &arguments[..]) {
            ("TRUE", []) => Term::Literal(true.into()),
            ("FALSE", []) => Term::Literal(false.into()),
            ("not", [operand]) => Term::Not(inner(operand)?),
            ("date", [Ast { syntax: Syntax::Literal(Value::String(day)), .. }]) => match date::parse(day) {
                Some(day) => Term::Literal(day.into()),
                None => return refuse(&date::refusal(day), "write a real day, such as 2027-03-31"),
            },
            ("-", _) => return refuse("there is no arithmetic", "put a name that has a `-` in backticks"),
            (other, _) => return refuse(&format!("`{}` cannot be used so", text::clip(other)), GRAMMAR),
        },
        _ => return refuse("this cannot be used in a condition", GRAMMAR),
    })
}

fn place(names: &[Name], paths: &mut Vec<Vec<String>>) -> usize {
    let steps: Vec<String> = names.iter().map(|name| name.text.clone()).collect();
    paths.iter().position(|known| *known == steps).unwrap_or_else(|| {
        paths.push(steps);
        paths.len() - 1
    })
}
