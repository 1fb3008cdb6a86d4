//! What Spine's parser reads, as the tree that boxed expressions and planning share.

use spine_core::diagnostic::Code;
use spine_core::feel::functions::Builtin;
use spine_core::feel::scan::Scanner;
use spine_core::feel::syntax::{Ast, Comparison, Each, Name, Syntax, Test};
use spine_core::feel::{Problem, parse};
use spine_core::text;
use spine_core::value::Value;

use super::names::{Names, Resolver};
use super::{Expr, Op, SUBJECT, Var, type_names};
use crate::dmn::xml::collapse;
use crate::draft::Literal;

type Lowered<T = Expr> = Result<T, String>;

pub fn expression(text: &str, names: &mut Names) -> Lowered {
    let mut resolver = Resolver::new(names, &[]);
    let ast = parse::standard_expression(text, &mut resolver).map_err(|problem| cause(text, problem));
    ast.and_then(|ast| Lowering { text, resolver }.expr(&ast)).map_err(|why| unreadable(text, &why))
}

/// `subjects` are other names for `?`. The result is `None` if the cell accepts anything.
pub fn unary_tests(text: &str, names: &mut Names, subjects: &[&str]) -> Lowered<Option<Expr>> {
    let mut scan = Scanner::standard(text);
    scan.eat("-");
    if scan.rest().is_empty() {
        return Ok(None);
    }
    let mut cell = |negated| {
        let mut resolver = Resolver::new(names, subjects);
        let tests = parse::standard_tests(text, &mut resolver, negated).map_err(|problem| cause(text, problem))?;
        Lowering { text, resolver }.tests(&tests).map(|tests| Op::Cell(negated).of(tests))
    };
    // `not(a) or b` only starts like a negation.
    cell(true).or_else(|_| cell(false)).map(Some).map_err(|why| unreadable(text, &why))
}

fn cause(text: &str, Problem { code, at, message, help, .. }: Problem) -> String {
    match text.as_bytes()[at.start..] {
        [b'$' | b'#', b'{', ..] => "it is JUEL, and only FEEL is read".to_owned(),
        // The help for what is unsupported is for the authors of Spine's tables.
        _ if help.is_empty() || code == Code::Unsupported => message,
        _ => format!("{message}; {help}"),
    }
}

fn unreadable(text: &str, why: &str) -> String {
    format!("cannot read `{}` as FEEL: {why}", text::clip(&collapse(text)))
}

fn reads_subject(expr: &Expr) -> bool {
    expr.any(&|part| matches!(&part.op, Op::Var(Var::Free(name)) if name == SUBJECT))
}

struct Lowering<'a> {
    text: &'a str,
    resolver: Resolver<'a>,
}

impl Lowering<'_> {
    fn expr(&self, ast: &Ast) -> Lowered {
        let op = match &ast.syntax {
            Syntax::Literal(value) => Op::Literal(match value {
                Value::Boolean(value) => Literal::Boolean(*value),
                Value::Number(value) => Literal::Number(*value),
                Value::String(value) => Literal::Text(value.to_string()),
                _ => Literal::Null,
            }),
            Syntax::Path(names) => {
                let root = Expr::from(Var::Free(names[0].text.clone()));
                return Ok(names[1..].iter().fold(root, |of, name| of.field(&name.text)));
            }
            Syntax::Field(_, name) => Op::Field(name.text.clone()),
            Syntax::List(_) => Op::List,
            Syntax::Context(entries) => Op::Context(entries.iter().map(|(key, _)| key.text.clone().into()).collect()),
            Syntax::Filter(..) => Op::Filter,
            // A `for` over several lists. Its inner loop has no keyword of its own.
            Syntax::Each(Each::For, item, list, inner) if matches!(&inner.syntax, Syntax::Each(_, name, ..) if name.at.start == inner.at.start) =>
            {
                return Ok(joined_loops(item, self.expr(list)?, self.expr(inner)?));
            }
            Syntax::Each(Each::Some, item, ..) => Op::Loop("some", item.text.clone().into()),
            Syntax::Each(Each::Every, item, ..) => Op::Loop("every", item.text.clone().into()),
            Syntax::Each(_, item, ..) => Op::Loop("for", item.text.clone().into()),
            Syntax::Call(name, arguments) => match (&self.text[name.at.clone()], &arguments[..]) {
                ("@", [Ast { syntax: Syntax::Literal(Value::String(text)), .. }]) => {
                    return Ok(Op::Temporal(text.to_string()).of([]));
                }
                ("-", [_]) => Op::Negate,
                ("..", [_, _]) => Op::Span,
                (written, _) => match ["+", "-", "*", "/", "**"].into_iter().find(|sign| *sign == written) {
                    Some(sign) if arguments.len() == 2 => Op::Binary(sign),
                    _ => Op::Call(name.text.clone(), labels(&name.text, arguments)?),
                },
            },
            Syntax::Function(parameters, _) => {
                let ty = |name: &Name| self.resolver.types.get(&name.at.start).cloned().unwrap_or_default();
                Op::Function(parameters.iter().map(|name| (name.text.clone(), ty(name))).collect())
            }
            Syntax::Named(_, value) => return self.expr(value),
            Syntax::Range(test) => {
                let ends = test.ends().map(|(_, end)| self.expr(end)).collect::<Lowered<Vec<_>>>()?;
                return Ok(Op::Interval.of([ordering(test).of(ends)]));
            }
            Syntax::InstanceOf(_, ty) => Op::InstanceOf(type_names::lower(ty, &mut |name| self.resolver.ty(name))?),
            Syntax::Invoke(function, arguments) => Op::Invoke(labels(&self.text[function.at.clone()], arguments)?),
            Syntax::And(..) => Op::Binary("and"),
            Syntax::Or(..) => Op::Binary("or"),
            Syntax::If(..) => Op::If,
            Syntax::Passes(value, tests) => {
                let follows_in = Scanner { at: value.at.end, ..Scanner::standard(self.text) }.peek_word() == "in";
                match &tests[..] {
                    [Test::Compare(comparison, _)] if !follows_in => Op::Binary(comparison.sign()),
                    _ => return self.membership(value, tests, follows_in),
                }
            }
        };
        let args = ast.syntax.children().into_iter().map(|child| self.expr(child));
        Ok(Expr { op, args: args.collect::<Lowered<_>>()? })
    }

    /// `in` or `between`.
    fn membership(&self, value: &Ast, tests: &[Test<Ast>], follows_in: bool) -> Lowered {
        let tests = self.tests(tests)?;
        if follows_in && tests.iter().any(reads_subject) {
            return Err("Spine's FEEL does not have `?` after `in`".to_owned());
        }
        Ok(Op::In.of([self.expr(value)?].into_iter().chain(tests)))
    }

    fn tests(&self, tests: &[Test<Ast>]) -> Lowered<Vec<Expr>> {
        tests.iter().map(|test| self.test(test)).collect()
    }

    fn test(&self, test: &Test<Ast>) -> Lowered {
        if let Test::Compare(Comparison::Equal, end) = test
            && !self.text[end.at.clone()].starts_with('=')
        {
            let value = self.expr(end)?;
            return Ok(if reads_subject(&value) { Op::Holds.of([value]) } else { value });
        }
        Ok(ordering(test).of(test.ends().map(|(_, end)| self.expr(end)).collect::<Lowered<Vec<_>>>()?))
    }
}

fn ordering(test: &Test<Ast>) -> Op {
    match test {
        Test::Range([(above, _), (below, _)]) => {
            Op::Range([*above == Comparison::AtLeast, *below == Comparison::AtMost])
        }
        Test::Compare(comparison, _) => Op::Compare(comparison.sign()),
    }
}

fn labels(function: &str, arguments: &[Ast]) -> Lowered<Vec<String>> {
    let label = |argument: &Ast| argument.as_named().map(|(name, _)| name.text.clone());
    let labels: Vec<String> = arguments.iter().filter_map(label).collect();
    if !labels.is_empty() && labels.len() < arguments.len() {
        return Err(format!("`{}` has arguments both with and without names", text::clip(function)));
    }
    Ok(labels)
}

/// Each result is boxed, so that `flatten` leaves alone those that are lists themselves.
fn joined_loops(item: &Name, list: Expr, inner: Expr) -> Expr {
    let each = || "each result".to_owned();
    let boxed = Op::Context(vec!["value".to_owned().into()]).of([Var::Free(each()).into()]);
    let inner = Op::Loop("for", each().into()).of([inner, boxed]);
    Expr::call(Builtin::Flatten, [Op::Loop("for", item.text.clone().into()).of([list, inner])]).field("value")
}
