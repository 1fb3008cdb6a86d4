//! Cells and domains as the standard's unary tests.

use spine_core::domain::{Interval, Ordered, Set};
use spine_core::feel::cell::Cell;
use spine_core::feel::expr::{Expr, Op};
use spine_core::feel::functions::Operation;
use spine_core::feel::syntax::{Comparison, Test};
use spine_core::table::{Rule, Table};

use super::feel::{Level, Printed, Printer, conjunction, literal, unguarded};

/// The columns that are written, and each rule's entries for them.
///
/// A hidden column that compares an input with another value goes back into that input's cell, as
/// `> limit`. Any other is written as an input of its own.
pub struct Entries<'a> {
    table: &'a Table,
    /// For each column that is merged away: the input that it tests, and what it compares that with.
    merged: Vec<Option<(usize, &'a Expr)>>,
}

impl<'a> Entries<'a> {
    pub fn new(table: &'a Table) -> Self {
        let merged = table.columns.iter().map(|hidden| {
            let (subject, other) = operands(&hidden.formula.expr).filter(|_| hidden.is_hidden)?;
            let input =
                table.columns.iter().position(|input| !input.is_hidden && input.formula.expr.op == subject.op)?;
            Some((input, other))
        });
        Self { table, merged: merged.collect() }
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        (0..self.merged.len()).filter(|column| self.merged[*column].is_none())
    }

    pub fn entry(&self, rule: &Rule, column: usize, printer: &mut Printer<'a>) -> Printed {
        let own = self.table.cell(rule, column).filter(|cell| !cell.tests.is_empty());
        let mut ends = Vec::new();
        for (hidden, merged) in self.merged.iter().enumerate() {
            let Some(((_, other), cell)) =
                merged.filter(|(input, _)| *input == column).zip(self.table.cell(rule, hidden))
            else {
                continue;
            };
            for (comparison, _) in cell.tests.iter().flat_map(Test::ends) {
                ends.push((
                    if cell.negated { opposite(comparison) } else { comparison },
                    printer.print(other, Level::Sum)?,
                ));
            }
        }
        if ends.is_empty() {
            return Ok(own.map_or_else(|| "-".to_owned(), constant));
        }
        let rest = match own.map(|cell| (cell, &cell.tests[..])) {
            Some((Cell { negated: false, .. }, [test])) => {
                ends.extend(test.ends().map(|(comparison, end)| (comparison, literal(end))));
                None
            }
            other => other.map(|(cell, _)| constant(cell)),
        };
        ends.sort_by_key(|(comparison, _)| matches!(comparison, Comparison::Less | Comparison::AtMost));
        Ok(match (&ends[..], rest) {
            (_, Some(rest)) => {
                return Err(format!("`{rest}` and another cell test one value: join them in one column"));
            }
            ([(comparison, end)], _) if comparison.is_ordering() => format!("{} {end}", comparison.sign()),
            (
                [
                    low @ (Comparison::Greater | Comparison::AtLeast, _),
                    high @ (Comparison::Less | Comparison::AtMost, _),
                ],
                _,
            ) => unary(&Test::Range([low.clone(), high.clone()])),
            _ => conjunction("?", &ends),
        })
    }
}

/// The two values that a hidden column compares.
fn operands(mut expr: &Expr) -> Option<(&Expr, &Expr)> {
    let mut bound = Vec::new();
    while let Op::Let(_, value, body) = &expr.op {
        bound.push(&**value);
        expr = unguarded(body);
    }
    let Op::Call(function, arguments) = &expr.op else { return None };
    let mut bound = bound.into_iter();
    let mut operands = arguments.iter().map(|argument| match &argument.op {
        Op::Required(local) if matches!(local.op, Op::Local(_)) => bound.next(),
        _ => Some(argument),
    });
    operands.next()?.zip(operands.next()?).filter(|_| function.operation == Operation::Compare)
}

fn opposite(comparison: Comparison) -> Comparison {
    use Comparison::{AtLeast, AtMost, Equal, Greater, Less, NotEqual};
    match comparison {
        Equal => NotEqual,
        NotEqual => Equal,
        Less => AtLeast,
        AtLeast => Less,
        Greater => AtMost,
        AtMost => Greater,
    }
}

fn constant(cell: &Cell) -> String {
    let (is_negated, tests) = match &cell.tests[..] {
        [Test::Compare(Comparison::NotEqual, value)] => (!cell.negated, literal(value)),
        tests => {
            let spelt = tests.iter().flat_map(|test| test.try_map(|_, end| Ok::<_, ()>(literal(end))));
            (cell.negated, spelt.map(|test| unary(&test)).collect::<Vec<_>>().join(", "))
        }
    };
    if is_negated { format!("not({tests})") } else { tests }
}

fn unary(test: &Test<String>) -> String {
    match test {
        Test::Compare(Comparison::Equal, end) => end.clone(),
        Test::Compare(Comparison::NotEqual, end) => format!("? != {end}"),
        Test::Compare(comparison, end) => format!("{} {end}", comparison.sign()),
        Test::Range([(above, low), (below, high)]) => {
            let open = if *above == Comparison::AtLeast { '[' } else { '(' };
            format!("{open}{low}..{high}{}", if *below == Comparison::AtMost { ']' } else { ')' })
        }
    }
}

/// The tests that a set's members pass, unless it is all of its type.
pub fn domain(set: &Set) -> Option<String> {
    let tests = match set {
        Set::Ordered(all) => all.intervals.iter().map(|part| interval(all, part)).collect::<Option<Vec<_>>>()?,
        Set::Listed(words) => words.iter().map(|word| word.as_str().map(|_| literal(word))).collect::<Option<_>>()?,
        Set::Open => return None,
    };
    Some(tests.join(", ")).filter(|tests| !tests.is_empty())
}

fn interval(set: &Ordered, &Interval { low, high }: &Interval) -> Option<String> {
    let above = (if low.after { Comparison::Greater } else { Comparison::AtLeast }, literal(&set.value(low.at)));
    let below = (if high.after { Comparison::AtMost } else { Comparison::Less }, literal(&set.value(high.at)));
    Some(unary(&match (set.is_end(low), set.is_end(high)) {
        _ if low.at == high.at => Test::Compare(Comparison::Equal, above.1),
        (true, true) => return None,
        (true, false) => Test::Compare(below.0, below.1),
        (false, true) => Test::Compare(above.0, above.1),
        (false, false) => Test::Range([above, below]),
    }))
}
