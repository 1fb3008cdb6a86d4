//! Terms as the text of FEEL.

use std::collections::BTreeSet;

use spine_core::limits;

use super::{Each, Entry, Kind, Op, Term};
use crate::dmn::RESERVED;

/// An object that is longer has a line for each entry, where lines are allowed.
const LONGEST_LINE: usize = 80;

/// How tightly a form binds, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Keyword,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Power,
    Sign,
    Atom,
}

/// It keeps track of what the printed terms refer to.
#[derive(Default)]
pub struct Printer {
    pub facts: BTreeSet<String>,
    /// Each node's id, and the name of an output.
    pub outputs: BTreeSet<(String, String)>,
    pub functions: BTreeSet<&'static str>,
    /// Whether an expression may take several lines.
    pub breaks_lines: bool,
    /// Terms that go by another name here: `?` in a cell, and `item` in a filter.
    aliases: Vec<(Term, &'static str)>,
}

impl Printer {
    pub fn print(&mut self, term: &Term) -> String {
        self.within(term, Binding::Keyword)
    }

    /// For what follows a comparison in a cell.
    pub fn operand(&mut self, term: &Term) -> String {
        self.within(term, Binding::Sum)
    }

    pub fn aliased(&mut self, term: &Term, subject: &Term, alias: &'static str) -> String {
        self.aliases.push((subject.clone(), alias));
        let text = self.print(term);
        self.aliases.pop();
        text
    }

    fn within(&mut self, term: &Term, loosest: Binding) -> String {
        let (text, binding) = self.bound(term);
        if binding < loosest { format!("({text})") } else { text }
    }

    fn joined(&mut self, terms: &[Term], separator: &str, loosest: Binding) -> String {
        terms.iter().map(|term| self.within(term, loosest)).collect::<Vec<_>>().join(separator)
    }

    fn bound(&mut self, term: &Term) -> (String, Binding) {
        if let Some((_, alias)) = self.aliases.iter().find(|(subject, _)| subject == term) {
            return ((*alias).to_owned(), Binding::Atom);
        }
        let parts = term.parts();
        let atom = match term.op() {
            Op::Literal(literal) if term.as_number().is_some_and(|number| number.is_sign_negative()) => {
                return (literal.to_json(), Binding::Sign);
            }
            Op::Literal(literal) => literal.to_json(),
            Op::Fact(fact) => {
                self.facts.insert(fact.clone());
                name(fact)
            }
            Op::Output { node, name: output } => {
                self.outputs.insert((node.clone(), output.clone()));
                format!("{}.{}", name(node), name(output))
            }
            Op::Local(local) => name(local),
            Op::Field(field) => format!("{}.{}", self.within(&parts[0], Binding::Atom), name(field)),
            Op::Object(entries) if parts[0].as_boolean() == Some(true) => self.context(entries),
            Op::Object(entries) => {
                let text =
                    format!("if {} then {} else null", self.within(&parts[0], Binding::Or), self.context(entries));
                return (text, Binding::Keyword);
            }
            Op::List => format!("[{}]", self.joined(parts, ", ", Binding::Keyword)),
            Op::Index => format!("{}[{}]", self.within(&parts[0], Binding::Atom), self.print(&parts[1])),
            Op::If => {
                let condition = self.within(&parts[0], Binding::Or);
                let then = self.within(&parts[1], Binding::Or);
                return (format!("if {condition} then {then} else {}", self.print(&parts[2])), Binding::Keyword);
            }
            Op::And => return (self.connected(parts, " and ", Binding::Comparison), Binding::And),
            Op::Or => return (self.connected(parts, " or ", Binding::And), Binding::Or),
            Op::Not => format!("not({})", self.print(&parts[0])),
            Op::Negative => return (format!("-{}", self.within(&parts[0], Binding::Atom)), Binding::Sign),
            Op::Infix(sign) => return self.infix(sign, &parts[0], &parts[1]),
            Op::Among => {
                let text = format!("{} in ({})", self.operand(&parts[0]), self.joined(&parts[1..], ", ", Binding::Sum));
                return (text, Binding::Comparison);
            }
            Op::Call(function) => {
                self.functions.insert(function);
                format!("{function}({})", self.joined(parts, ", ", Binding::Keyword))
            }
            Op::Each(each, variable) => return self.each(*each, variable, &parts[0], &parts[1]),
        };
        (atom, Binding::Atom)
    }

    /// A long row is split in halves, since FEEL nests one level for each operator in it.
    fn connected(&mut self, parts: &[Term], connective: &str, loosest: Binding) -> String {
        if parts.len() <= limits::DEPTH / 4 {
            return self.joined(parts, connective, loosest);
        }
        let (left, right) = parts.split_at(parts.len() / 2);
        format!(
            "({}){connective}({})",
            self.connected(left, connective, loosest),
            self.connected(right, connective, loosest)
        )
    }

    fn infix(&mut self, sign: &str, left: &Term, right: &Term) -> (String, Binding) {
        let (own, on_left, on_right) = match sign {
            ".." => return (format!("{}..{}", self.operand(left), self.operand(right)), Binding::Or),
            "+" | "-" => (Binding::Sum, Binding::Sum, Binding::Product),
            "*" | "/" => (Binding::Product, Binding::Product, Binding::Power),
            "**" => (Binding::Power, Binding::Atom, Binding::Atom),
            _ => (Binding::Comparison, Binding::Sum, Binding::Sum),
        };
        (format!("{} {sign} {}", self.within(left, on_left), self.within(right, on_right)), own)
    }

    fn each(&mut self, each: Each, variable: &str, list: &Term, body: &Term) -> (String, Binding) {
        let (opening, verb) = match each {
            Each::For => ("for", "return"),
            Each::Some => ("some", "satisfies"),
            Each::Every => ("every", "satisfies"),
            Each::Filter => return (self.filter(variable, list, body), Binding::Atom),
        };
        let list = self.within(list, Binding::Or);
        (format!("{opening} {variable} in {list} {verb} {}", self.print(body)), Binding::Keyword)
    }

    /// Between a filter's brackets, `item` and the item's fields hide every other value of their names.
    fn filter(&mut self, variable: &str, list: &Term, condition: &Term) -> String {
        let item = Term::local(variable, list.ty.item());
        let has_brackets = condition.has(&|part| matches!(part.op(), Op::Index | Op::Each(Each::Filter, _)));
        let hides = condition.reads("item") || item.ty.fields().iter().any(|field| condition.reads(&field.name));
        if !has_brackets && !hides {
            return format!("{}[{}]", self.within(list, Binding::Atom), self.aliased(condition, &item, "item"));
        }
        let marked = Term::object(vec![Entry::given("is_kept", condition.clone()), Entry::given("value", item)]);
        format!("({})[is_kept].value", self.print(&list.clone().each(Each::For, variable, marked)))
    }

    /// An entry hides the value of its name from those after it, so it comes after all that read that.
    fn context(&mut self, entries: &[Entry]) -> String {
        let mut rest: Vec<_> = entries.iter().filter(|entry| !matches!(entry.value.ty.kind, Kind::Null)).collect();
        let mut printed = Vec::new();
        while !rest.is_empty() {
            let hides_nothing = |entry: &&Entry| {
                matches!(entry.value.op(), Op::Fact(own) | Op::Local(own) if *own == entry.key)
                    || rest.iter().all(|other| other.key == entry.key || !other.value.reads(&entry.key))
            };
            // The compiler refuses so many entries, in any order.
            let next = if rest.len() > limits::DEPTH { Some(0) } else { rest.iter().position(hides_nothing) };
            let Some(next) = next else { return self.context_in_two_steps(entries) };
            let entry = rest.remove(next);
            printed.push(format!("{}: {}", name(&entry.key), self.print(&entry.value)));
        }
        let line = format!("{{{}}}", printed.join(", "));
        if !self.breaks_lines || line.len() <= LONGEST_LINE {
            return line;
        }
        format!("{{\n  {}\n}}", printed.join(",\n").replace('\n', "\n  "))
    }

    /// For entries that read each other's names, as in `{a: b, b: a}`.
    fn context_in_two_steps(&mut self, entries: &[Entry]) -> String {
        let mut steps = Vec::new();
        let mut renamed = Vec::new();
        for entry in entries {
            let step = format!("new {}", entry.key);
            renamed.push(Entry::given(&entry.key, Term::local(&step, entry.value.ty.clone())));
            steps.push(Entry::given(&step, entry.value.clone()));
        }
        let steps: Vec<_> =
            steps.iter().map(|step| format!("{}: {}", name(&step.key), self.print(&step.value))).collect();
        format!("{{{}, whole: {}}}.whole", steps.join(", "), self.context(&renamed))
    }
}

fn name(name: &str) -> String {
    let is_word = name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if is_word && !RESERVED.contains(&name) { name.to_owned() } else { format!("`{name}`") }
}
