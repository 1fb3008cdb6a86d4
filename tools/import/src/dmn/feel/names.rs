//! Names for Spine's parser. A name is the longest one in scope that the text spells.

use std::collections::{BTreeMap, BTreeSet};

use spine_core::diagnostic::Code;
use spine_core::feel::Problem;
use spine_core::feel::dialect::{Bound, Dialect, Role};
use spine_core::feel::functions::Builtin;
use spine_core::feel::scan::{Scanner, first_word, is_word_part};
use spine_core::feel::syntax::{Ast, Name, Syntax};
use spine_core::text;

use super::{SUBJECT, strings, type_names, words};
use crate::dmn::types::Type;
use crate::dmn::xml::collapse;

/// Words that end a name that the model does not declare.
const KEYWORDS: &[&str] = &["and", "or", "in", "between", "then", "else", "instance", "satisfies", "return"];

/// Words that the parser reads, unless a name such as `if any` is there.
const STARTS: &[&str] = &["true", "false", "null", "if", "for", "some", "every", "function"];

/// The names that an expression can use.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub variables: Vec<String>,
    /// Of every structure in the model, since it is not yet known which one a path leads to.
    pub fields: BTreeSet<String>,
    /// The item definitions.
    pub types: BTreeMap<String, Type>,
    /// Names that are read only in backticks.
    pub quoted: Vec<String>,
    /// The literals that have been met with capitals.
    pub recased: BTreeSet<String>,
}

/// Reads the names of one text.
pub struct Resolver<'a> {
    names: &'a mut Names,
    /// Other names for `?`.
    subjects: &'a [&'a str],
    /// The variables that the text has bound, and `None` for each filter.
    locals: Vec<Option<String>>,
    /// The types of parameters, by where their names start.
    pub types: BTreeMap<usize, Type>,
}

/// A name, after its length in the text.
type Spelt = (usize, String);

impl<'a> Resolver<'a> {
    pub fn new(names: &'a mut Names, subjects: &'a [&'a str]) -> Self {
        Self { names, subjects, locals: Vec::new(), types: BTreeMap::new() }
    }

    pub fn ty(&self, name: &str) -> Option<Type> {
        self.names.types.get(name).cloned()
    }

    /// It runs to the comma or the bracket that ends its parameter.
    fn parameter_type(&self, scan: &mut Scanner<'_>) -> Result<Type, Problem> {
        let (rest, mut depth) = (scan.rest(), 0_usize);
        let end = rest.find(|letter| {
            match letter {
                '<' => depth += 1,
                '>' => depth = depth.saturating_sub(1),
                _ => {}
            }
            letter == ')' || (letter == ',' && depth == 0)
        });
        let written = rest[..end.unwrap_or(rest.len())].trim_end();
        scan.advance(written.len());
        let ty = type_names::read(&collapse(written), &mut |name| self.ty(name));
        ty.ok_or_else(|| refusal(scan, format!("there is no type `{}`", text::clip(written))))
    }

    fn known_variable(&self, rest: &str) -> Option<Spelt> {
        let in_filter = self.locals.contains(&None);
        let fields = self.names.fields.iter().filter(|_| in_filter);
        let locals = self.locals.iter().flatten().filter(|name| !name.trim().is_empty());
        longest(rest, self.names.variables.iter().chain(locals).chain(fields))
    }

    /// In Camunda `risk-points` is a subtraction, even if a required decision has that id.
    fn refuse_unquoted(&self, scan: &Scanner<'_>, known_length: usize) -> Result<(), Problem> {
        let is_next = |name: &str| scan.rest().strip_prefix(name).is_some_and(|after| !after.starts_with(is_word_part));
        let Some(name) = self.names.quoted.iter().find(|name| name.len() > known_length && is_next(name)) else {
            return Ok(());
        };
        let spaces = "put spaces around its signs if it is not one name";
        Err(refusal(scan, format!("put `{name}` in backticks to read the decision, or {spaces}")))
    }

    fn variable(&mut self, scan: &mut Scanner<'_>, known: Option<Spelt>) -> Result<Syntax, Problem> {
        let (mut name, is_bare) = used_name(scan, known)?;
        if scan.rest().starts_with('(') {
            return Ok(Syntax::Path(vec![name]));
        }
        if is_bare && let Some(literal) = words::literal(&name.text) {
            self.names.recased.insert(name.text);
            return Ok(Syntax::Literal(literal));
        }
        if is_bare && name.text == "external" && scan.rest().starts_with('{') {
            return Err(scan.unsupported("external functions", 0));
        }
        let is_local = self.locals.iter().flatten().any(|local| *local == name.text);
        if self.subjects.contains(&name.text.as_str()) && !is_local {
            name.text = SUBJECT.to_owned();
        }
        Ok(Syntax::Path(vec![name]))
    }
}

impl Dialect for Resolver<'_> {
    fn leaf(&mut self, scan: &mut Scanner<'_>) -> Result<Option<Syntax>, Problem> {
        let string = |scan: &mut Scanner<'_>| strings::read(scan).map(|text| Syntax::Literal(text.as_str().into()));
        match scan.rest().as_bytes() {
            [b'"', ..] => return string(scan).map(Some),
            // The standard has no bare dates.
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => return Ok(Some(Syntax::Literal(scan.number()?))),
            _ => {}
        }
        let known = self.known_variable(scan.rest());
        self.refuse_unquoted(scan, known.as_ref().map_or(0, |(length, _)| *length))?;
        match scan.rest().as_bytes() {
            _ if known.is_some() => self.variable(scan, known).map(Some),
            [b'(' | b'[' | b']' | b'{', ..] => Ok(None),
            [b'?', ..] => Ok(Some(Syntax::Path(vec![take(scan, (1, SUBJECT.to_owned()))]))),
            [b'@', ..] => {
                let sign = take(scan, (1, Builtin::At.to_string()));
                let text = Ast::new(sign.at.clone(), string(scan)?);
                Ok(Some(Syntax::Call(sign, vec![text])))
            }
            _ if STARTS.contains(&scan.peek_word()) => Ok(None),
            _ => self.variable(scan, None).map(Some),
        }
    }

    fn name(&mut self, scan: &mut Scanner<'_>, role: Role) -> Result<Name, Problem> {
        let start = scan.next_at();
        match role {
            Role::Field => used_name(scan, longest(scan.rest(), &self.names.fields)).map(|(name, _)| name),
            Role::Key if scan.rest().starts_with('"') => Ok(Name { text: strings::read(scan)?, at: start..scan.at }),
            Role::Key => key(scan).map_or_else(|| any_name(scan, None), Ok),
            Role::Item => any_name(scan, None),
            Role::Type => any_name(scan, longest(scan.rest(), self.names.types.keys())),
            Role::Parameter => {
                let name = any_name(scan, None)?;
                if scan.eat(":") {
                    let ty = self.parameter_type(scan)?;
                    self.types.insert(start, ty);
                }
                Ok(name)
            }
        }
    }

    fn label(&mut self, scan: &mut Scanner<'_>) -> Option<Name> {
        key(scan).filter(|_| scan.eat(":"))
    }

    fn enter(&mut self, bound: Bound<'_>) {
        if let Bound::Key(key) = bound
            && !key.text.trim().is_empty()
        {
            self.names.fields.insert(key.text.clone());
        }
        self.locals.push(match bound {
            Bound::Key(name) | Bound::Variable(name) => Some(name.text.clone()),
            Bound::Fields => None,
        });
    }

    fn leave(&mut self, count: usize) {
        self.locals.truncate(self.locals.len() - count);
    }
}

pub fn refusal(scan: &Scanner<'_>, message: impl Into<String>) -> Problem {
    Problem::new(Code::FeelSyntax, &(scan.at..scan.at), message, "")
}

fn take(scan: &mut Scanner<'_>, (length, text): Spelt) -> Name {
    let start = scan.next_at();
    scan.advance(length);
    Name { text, at: start..scan.at }
}

/// How much of the text spells the name. White space may differ, but not split or join words.
fn spelling(text: &str, name: &str) -> Option<usize> {
    let (mut rest, mut name) = (text, name);
    while let Some(first) = name.chars().next() {
        rest = rest.trim_start();
        let part = if is_word_part(first) { first_word(name) } else { &name[..first.len_utf8()] };
        if is_word_part(first) && first_word(rest) != part {
            return None;
        }
        (rest, name) = (rest.strip_prefix(part)?, name[part.len()..].trim_start());
    }
    Some(text.len() - rest.len())
}

fn longest<'n>(text: &str, names: impl IntoIterator<Item = &'n String>) -> Option<Spelt> {
    let spelt = names.into_iter().filter_map(|name| Some((spelling(text, name)?, name)));
    spelt.max().map(|(length, name)| (length, name.clone()))
}

/// A name that is read, and whether it is neither declared nor in backticks.
fn used_name(scan: &mut Scanner<'_>, known: Option<Spelt>) -> Result<(Name, bool), Problem> {
    let is_quoted = scan.rest().starts_with('`');
    let name = any_name(scan, known.clone())?;
    let is_bare = !is_quoted && known.is_none_or(|(_, known)| known != name.text);
    if is_bare && !scan.rest().starts_with('(') {
        words::check_undeclared(&name.text).map_err(|why| refusal(scan, why))?;
    }
    Ok((name, is_bare))
}

/// A known name or function, unless the words run on past it.
fn any_name(scan: &mut Scanner<'_>, known: Option<Spelt>) -> Result<Name, Problem> {
    let rest = scan.rest();
    if rest.starts_with('`') {
        return scan.name();
    }
    let functions = Builtin::ALL.iter().filter(|builtin| builtin.is_function()).filter_map(|function| {
        let length = spelling(rest, function.name()).filter(|&end| rest[end..].trim_start().starts_with('('))?;
        Some((length, function.to_string()))
    });
    let longest = functions.chain(run_of_words(rest)).chain(known).max_by_key(|(length, _)| *length);
    let longest = longest.ok_or_else(|| scan.unexpected("a value"))?;
    Ok(take(scan, longest))
}

fn run_of_words(text: &str) -> Option<Spelt> {
    let (mut rest, mut words) = (text, Vec::new());
    loop {
        let word = first_word(rest.trim_start());
        if word.is_empty() || KEYWORDS.contains(&word) {
            return (!words.is_empty()).then(|| (text.len() - rest.len(), words.join(" ")));
        }
        words.push(word);
        rest = &rest.trim_start()[word.len()..];
    }
}

/// A name that is being introduced and ends at a colon, if one is next.
fn key(scan: &mut Scanner<'_>) -> Option<Name> {
    let rest = scan.rest();
    // FEEL's names take in most of Unicode, its pictures too.
    let is_letter = |letter: char| is_word_part(letter) || letter >= '\u{2070}';
    let end = rest.find(|letter| !is_letter(letter) && !letter.is_whitespace() && !"./-'’+*?".contains(letter))?;
    let is_key = rest[end..].starts_with(':') && rest.starts_with(is_letter);
    is_key.then(|| take(scan, (end, collapse(&rest[..end]))))
}
