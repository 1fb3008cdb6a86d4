//! A planned expression as Spine's FEEL.
//!
//! Invariant: each name in the text means the variable that it was printed for. Inlining moves
//! expressions under other names, so a local that would hide one is renamed.

use std::collections::{BTreeMap, BTreeSet};

use spine_core::feel::scan::is_word_part;
use spine_core::json;

use super::words::RESERVED;
use super::{Binder, Expr, ITEM, Op, SUBJECT, Var, type_names};
use crate::draft::Literal;

/// How tightly each form binds.
const LOOSE: u8 = 0;
const COMPARISON: u8 = 3;
const SUM: u8 = 4;
const POWER: u8 = 6;
const ATOM: u8 = 7;

pub struct Printer<'a> {
    names: BTreeMap<Var, String>,
    /// The names that a filter's item may bring into scope.
    fields: &'a BTreeSet<String>,
}

/// Whether it can be written without backticks.
pub fn is_plain_name(name: &str) -> bool {
    name.split(' ').all(|word| {
        word.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && word.chars().all(is_word_part)
            && !RESERVED.contains(&word)
    })
}

pub(super) fn escaped(name: &str) -> String {
    if name == SUBJECT || is_plain_name(name) { name.to_owned() } else { format!("`{name}`") }
}

fn tightness(expr: &Expr) -> u8 {
    match &expr.op {
        Op::If | Op::Loop(..) | Op::InstanceOf(_) => LOOSE,
        Op::Binary("or") => 1,
        Op::Binary("and") => 2,
        Op::Binary("+" | "-") => SUM,
        Op::Binary("*" | "/") => 5,
        Op::Binary("**") | Op::Negate => POWER,
        Op::Literal(Literal::Number(number)) if number.is_sign_negative() => POWER,
        Op::Binary(_) | Op::In => COMPARISON,
        _ => ATOM,
    }
}

impl<'a> Printer<'a> {
    /// `names` are those of the facts and nodes.
    pub fn new(names: BTreeMap<Var, String>, fields: &'a BTreeSet<String>) -> Self {
        Self { names, fields }
    }

    fn name(&self, var: &Var) -> String {
        match var {
            Var::Free(name) => name.clone(),
            _ => self.names.get(var).cloned().unwrap_or_default(),
        }
    }

    pub fn print(&mut self, expr: &Expr) -> String {
        let args = &expr.args[..];
        match &expr.op {
            Op::Literal(literal) => literal.to_json(),
            Op::Temporal(text) => format!("@{}", json::quoted(text)),
            Op::Var(var) => escaped(&self.name(var)),
            Op::Field(name) => format!("{}.{}", self.operand(&args[0], ATOM), escaped(name)),
            Op::Call(name, _) | Op::Defined(name, _) => format!("{name}({})", self.joined(args, Self::print)),
            Op::Negate => format!("-{}", self.operand(&args[0], ATOM)),
            Op::Binary(sign) => {
                let own = tightness(expr);
                let left = if matches!(own, COMPARISON | POWER) { own + 1 } else { own };
                format!("{} {sign} {}", self.operand(&args[0], left), self.operand(&args[1], own + 1))
            }
            Op::If => {
                let (condition, then) = (self.operand(&args[0], 1), self.operand(&args[1], 1));
                format!("if {condition} then {then} else {}", self.print(&args[2]))
            }
            Op::In => format!("{} in ({})", self.operand(&args[0], SUM), self.joined(&args[1..], Self::test)),
            Op::List => format!("[{}]", self.joined(args, Self::print)),
            Op::Context(keys) => {
                // What a closure has captured is bound at each call, and one call may hold another.
                let locals = keys.iter().map(|key| Var::Local(key.local));
                let outer: Vec<_> = locals.filter_map(|local| self.names.remove_entry(&local)).collect();
                let context = self.context(keys, args);
                self.names.extend(outer);
                context
            }
            Op::Interval if matches!(args[0].op, Op::Range(_)) => self.print(&args[0]),
            Op::Interval => format!("({})", self.print(&args[0])),
            Op::InstanceOf(ty) => {
                format!("{} instance of {}", self.operand(&args[0], SUM), type_names::print(ty).unwrap_or_default())
            }
            Op::Filter => self.filter(&args[0], &args[1]),
            Op::Loop(word, item) => {
                let (list, name) = (self.operand(&args[0], SUM), self.bind(item, &args[1].reads(), &[]));
                let link = if *word == "for" { "return" } else { "satisfies" };
                format!("{word} {} in {list} {link} {}", escaped(&name), self.print(&args[1]))
            }
            Op::Span => format!("{}..{}", self.operand(&args[0], SUM), self.operand(&args[1], SUM)),
            Op::Lambda([first, second]) => {
                let reads = args[0].reads();
                let names = [self.bind(first, &reads, &[])];
                let second = self.bind(second, &reads, &names);
                format!("function({}, {}) {}", escaped(&names[0]), escaped(&second), self.print(&args[0]))
            }
            Op::Cell(false) => self.joined(args, Self::test),
            Op::Cell(true) => format!("not({})", self.joined(args, Self::test)),
            Op::Compare(sign) => format!("{sign} {}", self.operand(&args[0], SUM)),
            Op::Range([from, to]) => {
                let (low, high) = (self.operand(&args[0], SUM), self.operand(&args[1], SUM));
                format!("{}{low}..{high}{}", if *from { '[' } else { '(' }, if *to { ']' } else { ')' })
            }
            Op::Holds | Op::Typed(_) | Op::At(_) => self.print(&args[0]),
            Op::Record(_) | Op::Function(_) | Op::Invoke(_) | Op::Refused(_) | Op::Table(_) => String::new(),
        }
    }

    fn operand(&mut self, expr: &Expr, least: u8) -> String {
        if tightness(expr) < least { format!("({})", self.print(expr)) } else { self.print(expr) }
    }

    fn joined(&mut self, items: &[Expr], print: fn(&mut Self, &Expr) -> String) -> String {
        items.iter().map(|item| print(self, item)).collect::<Vec<_>>().join(", ")
    }

    /// A value that starts like a group of tests, or like their negation, gets an `=`.
    fn test(&mut self, test: &Expr) -> String {
        let text = self.operand(test, SUM);
        let looks_like_tests = text.starts_with(['(', '[']) || text.starts_with("not(");
        match &test.op {
            Op::Holds if looks_like_tests => format!("true and {text}"),
            Op::Range(_) | Op::List => text,
            // A bare word could be one of the column's values.
            Op::Var(var) => format!("`{}`", self.name(var)),
            _ if looks_like_tests => format!("= {text}"),
            _ => text,
        }
    }

    /// Names a local so that it hides nothing else that is read under it.
    fn bind(&mut self, binder: &Binder, reads: &BTreeSet<Var>, taken: &[String]) -> String {
        let own = Var::Local(binder.local);
        let hidden: Vec<String> = reads.iter().filter(|var| **var != own).map(|var| self.name(var)).collect();
        let name =
            crate::dmn::names::unique(&binder.name, |name| hidden.iter().chain(taken).any(|other| other == name));
        self.names.insert(own, name.clone());
        name
    }

    fn context(&mut self, keys: &[Binder], values: &[Expr]) -> String {
        let reads: Vec<_> = values.iter().map(Expr::reads).collect();
        let (mut names, mut entries) = (Vec::new(), Vec::new());
        for (index, (key, value)) in keys.iter().zip(values).enumerate() {
            let value = self.print(value);
            let mut taken = names.clone();
            // A renamed key must not take the name of another, which the result still needs.
            taken.extend(keys.iter().map(|other| other.name.clone()).filter(|other| *other != key.name));
            let name = self.bind(key, &reads[index + 1..].iter().flatten().cloned().collect(), &taken);
            entries.push(format!("{}: {value}", escaped(&name)));
            names.push(name);
        }
        let result = match values.get(keys.len()) {
            Some(result) => self.print(result),
            None if keys.iter().map(|key| &key.name).eq(&names) => return format!("{{{}}}", entries.join(", ")),
            None => {
                let entry = |(key, name): (&Binder, &String)| format!("{}: {}", escaped(&key.name), escaped(name));
                format!("{{{}}}", keys.iter().zip(&names).map(entry).collect::<Vec<_>>().join(", "))
            }
        };
        with_result(entries, &names, &result)
    }

    /// A variable that a field of the item could hide is read through another name.
    fn filter(&mut self, list: &Expr, condition: &Expr) -> String {
        let reads = condition.reads();
        let mut taken: Vec<String> = reads.iter().chain(&list.reads()).map(|var| self.name(var)).collect();
        let (list, mut entries, mut renamed) = (self.operand(list, ATOM), Vec::new(), Vec::new());
        for var in reads.into_iter().filter(|var| !matches!(var, Var::Free(_))) {
            let name = self.name(&var);
            if name == ITEM || self.fields.contains(&name) {
                let is_taken = |alias: &str| self.fields.contains(alias) || taken.iter().any(|other| other == alias);
                let alias = crate::dmn::names::unique(&name, is_taken);
                entries.push(format!("{}: {}", escaped(&alias), escaped(&name)));
                self.names.insert(var.clone(), alias.clone());
                taken.push(alias);
                renamed.push((var, name));
            }
        }
        let filter = format!("{list}[{}]", self.print(condition));
        self.names.extend(renamed);
        if entries.is_empty() { filter } else { with_result(entries, &taken, &filter) }
    }
}

fn with_result(mut entries: Vec<String>, taken: &[String], result: &str) -> String {
    let key = crate::dmn::names::unique("result", |name| taken.iter().any(|other| other == name));
    entries.push(format!("{key}: {result}"));
    format!("{{{}}}.{key}", entries.join(", "))
}
