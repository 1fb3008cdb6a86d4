//! FEEL as it is written, before names and types mean anything.

use std::cmp::Ordering;
use std::ops::Range;

use crate::value::Value;

#[derive(Clone, Debug)]
pub struct Ast {
    pub at: Range<usize>,
    pub syntax: Syntax,
    /// Bounded by the parser, so that every later pass can recurse.
    pub(super) height: usize,
}

#[derive(Clone, Debug)]
pub enum Syntax {
    Literal(Value),
    Path(Vec<Name>),
    /// `(of).name`.
    Field(Box<Ast>, Name),
    List(Vec<Ast>),
    Context(Vec<(Name, Ast)>),
    /// `list[condition]` or `list[position]`.
    Filter(Box<Ast>, Box<Ast>),
    /// The item's name, the list and the body.
    Each(Each, Name, Box<Ast>, Box<Ast>),
    /// A function, or an arithmetic operator.
    Call(Name, Vec<Ast>),
    /// An argument that is given by name.
    Named(Name, Box<Ast>),
    /// A call of the function that an expression gives. Only the standard's FEEL has it.
    Invoke(Box<Ast>, Vec<Ast>),
    /// Parameters and a body. Only `sort` and `list replace` take one.
    Function(Vec<Name>, Box<Ast>),
    And(Box<Ast>, Box<Ast>),
    Or(Box<Ast>, Box<Ast>),
    If(Box<Ast>, Box<Ast>, Box<Ast>),
    /// A comparison, `in` or `between`: whether the value passes any of the tests.
    Passes(Box<Ast>, Vec<Test<Ast>>),
    /// `[1..5]` or `(< 5)`, as a value.
    Range(Box<Test<Ast>>),
    InstanceOf(Box<Ast>, TypeName),
}

/// A type, as it is written after `instance of`.
#[derive(Clone, Debug)]
pub enum TypeName {
    Named(Name),
    List(Box<TypeName>),
    Range(Box<TypeName>),
    Context(Vec<(Name, TypeName)>),
    /// The parameters, and the result.
    Function(Vec<TypeName>, Box<TypeName>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Each {
    Filter,
    For,
    Some,
    Every,
    /// The body is each item's key.
    Sort {
        is_descending: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub at: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Test<T> {
    Compare(Comparison, T),
    /// Both ends must hold. The first is `>` or `>=`, and the second `<` or `<=`.
    Range([(Comparison, T); 2]),
}

impl Ast {
    pub fn new(at: Range<usize>, syntax: Syntax) -> Self {
        let height = 1 + syntax.children().iter().map(|child| child.height).max().unwrap_or(0);
        Self { at, syntax, height }
    }

    /// The path that a column reads if it has no expression: its name, whatever that holds.
    pub fn from_name(name: &str) -> Self {
        let at = 0..name.len();
        let step = |text: &str| Name { text: text.to_owned(), at: at.clone() };
        let is_path = name.split('.').all(|part| !part.is_empty() && part.trim() == part);
        let names = if is_path { name.splitn(crate::limits::DEPTH, '.').map(step).collect() } else { vec![step(name)] };
        Self::new(at, Syntax::Path(names))
    }

    /// Every path in it.
    pub fn paths(&self) -> Vec<&[Name]> {
        match &self.syntax {
            Syntax::Path(names) => vec![names],
            other => other.children().into_iter().flat_map(Self::paths).collect(),
        }
    }

    /// The names that it reads and does not bind itself. In a filter, some may be fields of the item.
    pub fn free_names(&self) -> Vec<&Name> {
        self.names(true)
    }

    /// Those of them that cannot be fields of an item.
    pub fn names_outside_filters(&self) -> Vec<&Name> {
        self.names(false)
    }

    fn names(&self, in_filters: bool) -> Vec<&Name> {
        let mut names = Vec::new();
        for (place, child) in self.syntax.children().into_iter().enumerate() {
            let is_bound = |name: &&Name| match &self.syntax {
                Syntax::Context(entries) => entries[..place].iter().any(|(key, _)| key.text == name.text),
                Syntax::Each(_, item, ..) => place == 1 && item.text == name.text,
                Syntax::Filter(..) => place == 1 && (name.text == "item" || !in_filters),
                Syntax::Function(parameters, _) => parameters.iter().any(|own| own.text == name.text),
                _ => false,
            };
            names.extend(child.names(in_filters).into_iter().filter(|name| !is_bound(name)));
        }
        if let Syntax::Path(path) = &self.syntax {
            names.push(&path[0]);
        }
        names
    }

    /// The functions and operators that it calls.
    pub fn calls(&self) -> Vec<&Name> {
        let own = if let Syntax::Call(name, _) = &self.syntax { Some(name) } else { None };
        own.into_iter().chain(self.syntax.children().into_iter().flat_map(Self::calls)).collect()
    }

    /// Whether it is just this name.
    pub fn is_name(&self, name: &str) -> bool {
        matches!(&self.syntax, Syntax::Path(path) if matches!(&path[..], [only] if only.text == name))
    }

    pub fn as_named(&self) -> Option<(&Name, &Self)> {
        if let Syntax::Named(name, value) = &self.syntax { Some((name, value)) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.syntax, Syntax::Literal(Value::Null))
    }
}

impl Syntax {
    pub fn children(&self) -> Vec<&Ast> {
        match self {
            Self::Literal(_) | Self::Path(_) => Vec::new(),
            Self::List(items) | Self::Call(_, items) => items.iter().collect(),
            Self::Field(only, _) | Self::Function(_, only) | Self::Named(_, only) | Self::InstanceOf(only, _) => {
                vec![only]
            }
            Self::Invoke(function, arguments) => std::iter::once(&**function).chain(arguments).collect(),
            Self::Range(test) => test.ends().map(|(_, end)| end).collect(),
            Self::Context(entries) => entries.iter().map(|(_, value)| value).collect(),
            Self::And(a, b) | Self::Or(a, b) | Self::Filter(a, b) | Self::Each(_, _, a, b) => vec![a, b],
            Self::If(condition, then, otherwise) => vec![condition, then, otherwise],
            Self::Passes(value, tests) => {
                std::iter::once(&**value).chain(tests.iter().flat_map(Test::ends).map(|(_, end)| end)).collect()
            }
        }
    }
}

impl Comparison {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }

    pub fn is_ordering(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }

    /// Null equals only null, and an ordering with null is unknown.
    pub fn holds(self, left: &Value, right: &Value) -> Option<bool> {
        let order = || left.compare(right);
        match self {
            Self::Equal => Some(left == right),
            Self::NotEqual => Some(left != right),
            Self::Less => order().map(Ordering::is_lt),
            Self::AtMost => order().map(Ordering::is_le),
            Self::Greater => order().map(Ordering::is_gt),
            Self::AtLeast => order().map(Ordering::is_ge),
        }
    }
}

impl<T> Test<T> {
    /// The comparisons that must all hold.
    pub fn ends(&self) -> impl Iterator<Item = (Comparison, &T)> + Clone {
        let ends = match self {
            Self::Compare(comparison, end) => [Some((*comparison, end)), None],
            Self::Range([low, high]) => [Some((low.0, &low.1)), Some((high.0, &high.1))],
        };
        ends.into_iter().flatten()
    }

    pub fn try_map<U, E>(&self, mut map: impl FnMut(Comparison, &T) -> Result<U, E>) -> Result<Test<U>, E> {
        Ok(match self {
            Self::Compare(comparison, end) => Test::Compare(*comparison, map(*comparison, end)?),
            Self::Range([low, high]) => Test::Range([(low.0, map(low.0, &low.1)?), (high.0, map(high.0, &high.1)?)]),
        })
    }
}
