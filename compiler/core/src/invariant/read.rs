//! From the `invariants` of a document to their checked model.

use super::{Claim, Condition, Invariant, Monotonic, Names, Term, keys};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::document::{Entry, Node, report_duplicates};
use crate::feel::cell::{Cell, Subject};
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::functions::Operation;
use crate::feel::parse;
use crate::feel::syntax::{Ast, Comparison, Syntax, Test};
use crate::language::Meaning;
use crate::library::Definitions;
use crate::table::{Expression, cell_text};
use crate::text;

pub(crate) fn read<'a>(
    written: &[Node],
    definitions: &Definitions,
    names: impl FnOnce() -> Names<'a>,
    report: &mut Diagnostics,
) -> Vec<Invariant> {
    if written.is_empty() {
        return Vec::new();
    }
    let names = names();
    let invariants: Vec<_> = written.iter().filter_map(|node| one(node, &names, definitions, report)).collect();
    report_duplicates("invariant", invariants.iter().map(|one| (one.name.as_str(), one.span)), report);
    invariants
}

/// The expressions in some invariants, as far as they can be parsed: each condition, and what each cell compares with.
pub(crate) fn conditions(written: &[Node]) -> Vec<Ast> {
    let mut asts = Vec::new();
    for part in written.iter().flat_map(|one| [one.get("given"), one.get("expect")]).flatten() {
        asts.extend(Expression::parse(part).ok().map(|condition| condition.ast));
        for cell in part.entries().unwrap_or_default().iter().filter_map(|entry| cell_text(&entry.value, false).ok()) {
            let (_, tests) = parse::unary_tests(&cell, &|_| None, None).unwrap_or_default();
            // A name on its own is most often a word of a closed set.
            let is_word = |test: &&Test<Ast>| {
                matches!(test, Test::Compare(Comparison::Equal, Ast { syntax: Syntax::Path(_), .. }))
                    && !cell.contains('=')
            };
            asts.extend(tests.iter().filter(|test| !is_word(test)).flat_map(Test::ends).map(|(_, end)| end.clone()));
        }
    }
    asts
}

fn one(node: &Node, names: &Names<'_>, definitions: &Definitions, report: &mut Diagnostics) -> Option<Invariant> {
    let before = report.count();
    let keys = node.keys("an invariant", keys::INVARIANT, report)?;
    let name = keys.required_text("name", report);
    let mut conditions = |key| -> Vec<Condition> {
        let reader = Reader { names, definitions, is_expected: key == "expect" };
        if let Some(formula) = keys.get(key).filter(|written| written.text().is_ok()) {
            return report.keep(reader.formula(formula)).into_iter().collect();
        }
        keys.entries(key, report).iter().filter_map(|entry| report.keep(reader.cell(entry)).flatten()).collect()
    };
    let (given, expected) = (conditions("given"), conditions("expect"));
    let is_checked_at_run_time = keys.get("check").and_then(|node| report.keep(choice(node, ["run_time"]))).is_some();
    let claim = match keys.get("monotonic") {
        Some(node) => {
            for key in ["expect", "check"].into_iter().filter(|key| keys.get(key).is_some()) {
                let message = format!("`{key}` is about one case, and `monotonic` compares two");
                report.add(
                    Code::InvalidValue,
                    keys.span(key),
                    message,
                    "remove it, or make it an invariant of its own",
                );
            }
            Claim::Monotonic(Box::new(monotonic(node, names, report)?))
        }
        None if expected.is_empty() && report.count() == before => {
            let help = "add `expect:` with a condition or with a cell for an output, or `monotonic:`";
            report.add(Code::MissingKey, keys.span("expect"), "this invariant expects nothing", help);
            return None;
        }
        None => Claim::Expect(expected),
    };
    let is_always_checked =
        matches!(claim, Claim::Expect(_)) && definitions.language.has(Meaning::EveryExpectIsChecked);
    let is_checked_without_proof = is_checked_at_run_time || is_always_checked;
    let span = keys.get("name")?.span;
    let invariant = Invariant { name: name?, span, given, claim, is_checked_at_run_time, is_checked_without_proof };
    (report.count() == before).then_some(invariant)
}

/// Reads one `given`, or one `expect`.
struct Reader<'a> {
    names: &'a Names<'a>,
    definitions: &'a Definitions,
    is_expected: bool,
}

impl Reader<'_> {
    fn formula(&self, node: &Node) -> Result<Condition, Diagnostic> {
        let Expression { text, ast, .. } = Expression::parse(node)?;
        let term = self.names.condition(text, &ast, node.span, self.definitions);
        Ok(self.holding(term.map_err(|problem| problem.within(node))?))
    }

    /// Where a condition cannot be computed, an invariant applies and is not met. So it never lets a case through.
    fn holding(&self, term: Term) -> Condition {
        let (text, comparison) =
            if self.is_expected { ("true", Comparison::Equal) } else { ("!= false", Comparison::NotEqual) };
        let cell = Cell::of(vec![Test::Compare(comparison, self.is_expected.into())]);
        Condition { term, cell: Cell { text: text.to_owned(), ..cell } }
    }

    /// `None` for a cell that accepts anything.
    fn cell(&self, Entry { key, key_span, value }: &Entry) -> Result<Option<Condition>, Diagnostic> {
        let term = self.names.find(key, *key_span, self.is_expected)?;
        let is_null = value.is_null() && value.plain() != Some("");
        let text = if is_null { "null".into() } else { cell_text(value, term.expr.ty == Type::String)? };
        let (language, definitions) = (self.definitions.language, Some(self.definitions));
        let subject = Subject { ty: &term.expr.ty, words: term.words.as_deref(), language, definitions };
        match Cell::watching(&text, &subject, &term.name, term.clock) {
            Ok(cell) => Ok(cell.map(|cell| Condition { term, cell })),
            Err(problem) if problem.code == Code::Unsupported => {
                self.comparing(key, &text, value).map(Some).ok_or_else(|| problem.within(value))
            }
            Err(problem) => Err(problem.within(value)),
        }
    }

    /// A cell that reads other values, such as `<= scale.maximum`, as the condition that it stands for.
    fn comparing(&self, name: &str, cell: &str, node: &Node) -> Option<Condition> {
        let is_comparison = cell.trim_start().starts_with(['<', '>', '=', '!']);
        let readings = [is_comparison.then(|| format!("{name} {}", cell.trim())), Some(format!("{name} in ({cell})"))];
        readings.into_iter().flatten().find_map(|text| {
            let term = self.names.condition(&text, &parse::expression(&text).ok()?, node.span, self.definitions);
            term.ok().map(|term| self.holding(term))
        })
    }
}

fn monotonic(node: &Node, names: &Names<'_>, report: &mut Diagnostics) -> Option<Monotonic> {
    let keys = node.keys("`monotonic`", keys::MONOTONIC, report)?;
    let input = keys.require("input", report);
    let in_items = input.and_then(|node| names.numbers(node.text().ok()?, node.span));
    let items = in_items.as_ref().map(|list| list.expr.clone());
    let input = in_items.map(summed).or_else(|| report.keep(ordered(input?, names, false)));
    let output = keys.require("output", report).and_then(|node| report.keep(ordered(node, names, true)));
    let never = keys.require("never", report).and_then(|node| report.keep(choice(node, ["falls", "rises"])));
    Some(Monotonic { input: input?, items, output: output?, never_falls: never? == 0 })
}

fn summed(list: Term) -> Term {
    Term { expr: Expr::new(Type::Number, Op::Call(Operation::Sum.function(), vec![list.expr])), ..list }
}

fn ordered(node: &Node, names: &Names<'_>, is_result: bool) -> Result<Term, Diagnostic> {
    let term = names.find(node.text()?, node.span, is_result)?;
    if term.expr.ty == Type::String && term.words.is_none() {
        let message = format!("`{}` may be any string, so it has no order", term.name);
        return Err(Diagnostic::new(Code::TypeMismatch, node.span, message, "list its `values`, lowest first"));
    }
    Ok(term)
}

fn choice<const N: usize>(node: &Node, words: [&str; N]) -> Result<usize, Diagnostic> {
    let given = node.text()?;
    let place = words.iter().position(|word| text::fold(word) == text::fold(given));
    place.ok_or_else(|| node.expected(&format!("`{}`", words.join("` or `")), &text::suggest(given, words)))
}
