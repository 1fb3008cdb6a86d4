//! The constants and functions that one table or workflow can name.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Constant, Function, Library};
use crate::diagnostic::{Code, Diagnostics};
use crate::domain::Set;
use crate::feel::Problem;
use crate::feel::check::Ambiguity;
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::functions::Operation;
use crate::feel::syntax::Ast;
use crate::language::Language;
use crate::{Date, json, text};

#[derive(Clone, Debug)]
pub struct Definitions {
    pub language: Language,
    /// Each comes after those that it uses.
    pub libraries: Vec<Arc<Library>>,
    /// With the values that a workflow gives them, where it replaces some.
    constants: BTreeMap<String, Arc<Constant>>,
    functions: BTreeMap<String, Arc<Function>>,
    pub(crate) calendar: Calendar,
    /// How many more parts the functions in the whole policy may expand to.
    room: Arc<AtomicUsize>,
}

/// What picks the value of a dated constant.
#[derive(Clone, Debug)]
pub(crate) enum Calendar {
    /// Nothing does, so none can be read.
    Absent,
    /// A function is checked on its own, for which any value will do.
    Any,
    Fixed(Date),
    /// The date, and the days that it is held to.
    Computed(Expr, Set),
}

impl Definitions {
    pub(super) fn new(language: Language, calendar: Calendar, room: Arc<AtomicUsize>) -> Self {
        let (constants, functions) = Default::default();
        Self { language, libraries: Vec::new(), constants, functions, calendar, room }
    }

    pub(super) fn add(
        &mut self,
        library: &Arc<Library>,
        replacements: &HashMap<String, Arc<Constant>>,
        report: &mut Diagnostics,
    ) {
        // Two paths may lead to one file, which a snapshot then holds twice.
        if self.libraries.iter().any(|known| known.written == library.written) {
            return;
        }
        self.libraries.push(library.clone());
        let mut refuse = |name: &str, what, spans: [_; 2]| {
            report.push(Ambiguity { name: name.to_owned(), meanings: spans.map(|span| (what, span)) }.declared());
        };
        for constant in &library.constants {
            let mut earlier = self.libraries.iter().flat_map(|library| &library.constants);
            // One of another type is reported where it is written, and not again wherever it is read.
            let replacement = replacements.get(&constant.name).filter(|new| constant.ty.join(&new.ty).is_some());
            let effective = replacement.unwrap_or(constant);
            if self.constants.insert(constant.name.clone(), effective.clone()).is_some()
                && let Some(first) = earlier.find(|first| first.name == constant.name)
            {
                refuse(&constant.name, "a constant", [constant.span, first.span]);
            }
        }
        for function in &library.functions {
            if let Some(first) = self.functions.insert(function.name.clone(), function.clone()) {
                refuse(&function.name, "a function", [function.span, first.span]);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.libraries.is_empty()
    }

    pub fn constant(&self, name: &str) -> Option<&Arc<Constant>> {
        self.constants.get(name)
    }

    pub fn function(&self, name: &str) -> Option<&Arc<Function>> {
        self.functions.get(name)
    }

    pub fn constant_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.constants.keys().map(String::as_str)
    }

    pub fn function_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.functions.keys().map(String::as_str)
    }

    pub(crate) fn nearest_constant(&self, name: &str) -> Option<&str> {
        text::nearest(name, self.constant_names())
    }

    /// Whether an expression names any constant or function.
    pub(crate) fn is_used_in(&self, ast: &Ast) -> bool {
        ast.free_names().iter().any(|name| self.constants.contains_key(&name.text))
            || ast.calls().iter().any(|name| self.functions.contains_key(&name.text))
    }

    /// The constants and functions that some expressions read, directly or through functions. Each is in order of name.
    pub fn read_in<'a>(&self, asts: impl IntoIterator<Item = &'a Ast>) -> (Vec<Arc<Constant>>, Vec<Arc<Function>>) {
        if self.is_empty() {
            return Default::default();
        }
        let (mut names, mut pending) = (HashSet::new(), Vec::new());
        for ast in asts {
            names.extend(ast.free_names().into_iter().map(|name| name.text.as_str()));
            pending.extend(ast.calls());
        }
        let mut called = BTreeMap::new();
        while let Some(call) = pending.pop() {
            if let Some(function) = self.functions.get(&call.text)
                && called.insert(&function.name, function.clone()).is_none()
            {
                names.extend(function.free_names());
                pending.extend(function.ast.calls());
            }
        }
        let mut constants: Vec<_> = names.into_iter().filter_map(|name| self.constants.get(name).cloned()).collect();
        constants.sort_by(|a, b| a.name.cmp(&b.name));
        (constants, called.into_values().collect())
    }

    pub(crate) fn dated_in<'a>(&self, asts: impl IntoIterator<Item = &'a Ast>) -> Vec<Arc<Constant>> {
        let (mut constants, _) = self.read_in(asts);
        constants.retain(|constant| constant.first_day().is_some());
        constants
    }

    /// The value of a constant, if there is one of this name. `at` is where it is read.
    pub(crate) fn read(&self, name: &str, at: &Range<usize>) -> Option<Result<Expr, Problem>> {
        let constant = self.constants.get(name)?;
        let Some(first) = constant.first_day() else { return Some(Ok(constant.literal(&constant.periods[0]))) };
        let refuse = |code, message: String, help: &str| {
            Err(Problem::new(code, at, message, help).related(constant.span, "its values are here"))
        };
        Some(match &self.calendar {
            Calendar::Absent => refuse(
                Code::MissingKey,
                format!("`{name}` changes with the date, and nothing says which date counts here"),
                "name a date among the facts in the table or in its workflow, as in `as_of: order.placed`",
            ),
            Calendar::Any => Ok(Expr::of(&constant.ty, Op::Literal(constant.periods[0].value.clone()))),
            Calendar::Fixed(day) => match constant.on(*day) {
                Some(period) => Ok(constant.literal(period)),
                None => refuse(
                    Code::InvalidValue,
                    format!("`{name}` has no value on {day}"),
                    &format!("give a date from {first} on"),
                ),
            },
            Calendar::Computed(day, days) if days.is_subset(&Set::from_day(first)) => {
                Ok(constant.choice(&constant.periods, day, day))
            }
            Calendar::Computed(day, _) => {
                let arguments = vec![day.clone(), Expr::literal(first.into())];
                let checked = Expr::new(Type::Date, Op::Call(Operation::InForce.function(), arguments));
                Ok(constant.choice(&constant.periods, &checked, day))
            }
        })
    }

    pub(crate) fn has_room_for(&self, parts: usize) -> bool {
        let left = self.room.load(Ordering::Relaxed).checked_sub(parts);
        self.room.store(left.unwrap_or(0), Ordering::Relaxed);
        left.is_some()
    }

    /// What a review of whatever uses these libraries rests on.
    pub(crate) fn write_digests(&self, out: &mut String) {
        let mut digests: Vec<&str> = self.libraries.iter().map(|library| library.logic_sha256.as_str()).collect();
        digests.sort_unstable();
        json::write_array(digests, out, json::write_string);
    }
}
