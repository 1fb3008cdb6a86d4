//! DMN's types, as far as a model states them.

use std::collections::HashSet;
use std::rc::Rc;

use spine_core::feel::functions::Builtin;

use super::feel::{Expr, Op};
use crate::draft::Literal;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Type {
    pub kind: Kind,
    /// Unary tests on constants, of which a value must pass one. Empty if there is no constraint.
    pub allowed: Rc<[Expr]>,
    /// Any DMN value can be null. This is set where the model or its tests expect that.
    pub nullable: bool,
    /// What is declared of a type whose kind is left open.
    pub family: Option<Family>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Context,
    Range,
    Function,
    /// A function whose parameters or result are declared.
    Signature,
    Null,
    /// Either kind of duration, or the inner part of a recursive type.
    Unnamed,
}

/// Whether a value may be null, and whether an item or a field of it may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Nulls {
    pub own: bool,
    pub inside: bool,
}

const RANGE: [&str; 4] = ["start", "end", "start included", "end included"];

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Any,
    Scalar(Scalar),
    List(Rc<Type>),
    Object(Rc<Vec<(String, Type)>>),
    /// A field that a fact must not have, since it would hide another value in a filter.
    Forbidden,
    /// One function, by its place among the planner's. No value stands for it at run time.
    Closure(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Number,
    Integer,
    String,
    Boolean,
    Date,
    Time,
    DateTime,
    Duration,
    Months,
}

impl Scalar {
    /// From FEEL's name for it, XML Schema's or a modeller's.
    pub fn named(name: &str) -> Option<Self> {
        Some(match spine_core::text::fold(name).as_str() {
            "number" | "double" | "decimal" | "float" => Self::Number,
            "integer" | "int" | "long" => Self::Integer,
            "string" => Self::String,
            "boolean" => Self::Boolean,
            "date" => Self::Date,
            "time" => Self::Time,
            "datetime" | "dateandtime" => Self::DateTime,
            "daytimeduration" | "daysandtimeduration" => Self::Duration,
            "yearmonthduration" | "yearsandmonthsduration" => Self::Months,
            _ => return None,
        })
    }

    /// The type of a date, time or duration in its ISO spelling.
    pub fn of_temporal(text: &str) -> Self {
        match text.trim_start_matches('-').strip_prefix('P') {
            Some(rest) if rest.contains(['W', 'D', 'T']) => Self::Duration,
            Some(_) => Self::Months,
            None if text.as_bytes().get(2) == Some(&b':') => Self::Time,
            None if text.contains('T') => Self::DateTime,
            None => Self::Date,
        }
    }

    /// As a table's `type` spells it.
    pub fn name(self) -> &'static str {
        ["number", "integer", "string", "boolean", "date", "time", "date-time", "duration", "months"][self as usize]
    }

    /// FEEL has one type for all numbers.
    pub fn widened(self) -> Self {
        if self == Self::Integer { Self::Number } else { self }
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl From<Family> for Type {
    fn from(family: Family) -> Self {
        Self { family: Some(family), ..Self::default() }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Kind::Scalar(scalar).into()
    }
}

impl Type {
    pub fn list_of(item: Self) -> Self {
        Kind::List(Rc::new(item)).into()
    }

    pub fn object(fields: impl IntoIterator<Item = (String, Self)>) -> Self {
        Kind::Object(Rc::new(fields.into_iter().collect())).into()
    }

    /// In Spine, a range is a context of four entries.
    pub fn range_of(ends: Self) -> Self {
        let types = [ends.clone(), ends, Scalar::Boolean.into(), Scalar::Boolean.into()];
        Self::object(RANGE.map(str::to_owned).into_iter().zip(types))
    }

    pub fn is_range(&self) -> bool {
        self.names().eq(RANGE)
    }

    pub fn closure(&self) -> Option<usize> {
        if let Kind::Closure(closure) = self.kind { Some(closure) } else { None }
    }

    /// Whether it or a part of it, at any depth, passes a test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().any(|part| part.any(test))
    }

    /// The type of its items, or those of its fields.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let fields = if let Kind::Object(fields) = &self.kind { &fields[..] } else { &[] };
        fields.iter().map(|field| &field.1).chain(self.item())
    }

    pub fn holds_function(&self) -> bool {
        self.any(&|part| part.closure().is_some())
    }

    pub fn is(&self, scalar: Scalar) -> bool {
        self.scalar().map(Scalar::widened) == Some(scalar)
    }

    /// The type of `null`, which fits any other.
    pub fn null() -> Self {
        Self { nullable: true, ..Self::default() }
    }

    /// It is `Any` for what is not a constant.
    pub fn of_constant(expr: &Expr) -> Self {
        let only = |scalar: Scalar| Self { allowed: [expr.clone()].into(), ..scalar.into() };
        match &expr.op {
            Op::Literal(Literal::Null) => Self::null(),
            Op::Literal(Literal::Boolean(_)) => only(Scalar::Boolean),
            Op::Literal(Literal::Number(_)) => only(Scalar::Number),
            Op::Literal(Literal::Text(_)) => only(Scalar::String),
            Op::Temporal(text) => Scalar::of_temporal(text).into(),
            Op::Call(name, _) => match (Builtin::named(name), expr.args.first().and_then(Expr::text)) {
                (Some(Builtin::Duration), Some(text)) => Scalar::of_temporal(text).into(),
                (Some(Builtin::Date), _) => Scalar::Date.into(),
                (Some(Builtin::Time), _) => Scalar::Time.into(),
                (Some(Builtin::DateAndTime), _) => Scalar::DateTime.into(),
                _ => Self::default(),
            },
            _ => Self::default(),
        }
    }

    /// The type of a value that has one of these.
    pub fn join<'a>(types: impl Iterator<Item = &'a Self>) -> Self {
        let types: Vec<&Self> = types.filter(|ty| **ty != Self::null()).collect();
        let Some(first) = types.first() else { return Self::null() };
        if types.iter().any(|ty| ty.conflicts_with(first)) {
            return Self::default();
        }
        let joined = |parts: Vec<Self>| Self::join(parts.iter());
        match types.iter().map(|ty| &ty.kind).find(|kind| **kind != Kind::Any) {
            None | Some(Kind::Any | Kind::Forbidden | Kind::Closure(_)) => Self::default(),
            Some(Kind::List(_)) => {
                Self::list_of(joined(types.iter().map(|ty| ty.item().cloned().unwrap_or_default()).collect()))
            }
            Some(Kind::Object(_)) => {
                let field = |name: &String| Self {
                    nullable: types.iter().any(|ty| !ty.has_field(name) || ty.field(name).nullable),
                    ..joined(types.iter().map(|ty| ty.field(name)).collect())
                };
                let (names, mut seen) = (types.iter().flat_map(|ty| ty.names()), HashSet::new());
                Self::object(names.filter(|name| seen.insert(*name)).map(|name| (name.clone(), field(name))))
            }
            Some(Kind::Scalar(scalar)) => {
                let (is_closed, mut seen) = (types.iter().all(|ty| !ty.allowed.is_empty()), HashSet::new());
                let allowed = types.iter().filter(|_| is_closed).flat_map(|ty| ty.allowed.iter());
                let allowed = allowed.filter(|test| seen.insert(format!("{test:?}"))).cloned();
                Self { allowed: allowed.collect(), ..scalar.widened().into() }
            }
        }
    }

    /// How many types it is made of.
    pub fn size(&self) -> usize {
        1 + match &self.kind {
            Kind::List(item) => item.size(),
            Kind::Object(fields) => fields.iter().map(|field| field.1.size()).sum(),
            _ => 0,
        }
    }

    /// The fields of an object.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        let fields = if let Kind::Object(fields) = &self.kind { &fields[..] } else { &[] };
        fields.iter().map(|field| &field.0)
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    pub fn is_any(&self) -> bool {
        self.kind == Kind::Any
    }

    pub fn scalar(&self) -> Option<Scalar> {
        if let Kind::Scalar(scalar) = self.kind { Some(scalar) } else { None }
    }

    pub fn item(&self) -> Option<&Self> {
        if let Kind::List(item) = &self.kind { Some(item) } else { None }
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_any() { other } else { self }
    }

    pub fn unconstrained(&self) -> Self {
        match &self.kind {
            Kind::List(item) => Self::list_of(item.unconstrained()),
            Kind::Object(fields) => Self::object(fields.iter().map(|(name, ty)| (name.clone(), ty.unconstrained()))),
            kind => kind.clone().into(),
        }
    }

    /// Without its forbidden fields.
    pub fn readable(&self) -> Self {
        let kind = match &self.kind {
            Kind::List(item) => Self::list_of(item.readable()).kind,
            Kind::Object(fields) => {
                let present = fields.iter().filter(|(_, ty)| ty.kind != Kind::Forbidden);
                Self::object(present.map(|(name, ty)| (name.clone(), ty.readable()))).kind
            }
            kind => kind.clone(),
        };
        Self { kind, ..self.clone() }
    }

    pub fn field(&self, name: &str) -> Self {
        match &self.kind {
            Kind::Object(fields) => fields.iter().find(|field| field.0 == name).map(|field| field.1.clone()),
            Kind::List(item) => Some(Self::list_of(item.field(name))),
            _ => None,
        }
        .unwrap_or_default()
    }

    /// The allowed values, if they are all listed.
    pub fn values(&self) -> Option<Vec<Literal>> {
        let literal = |test: &Expr| if let Op::Literal(literal) = &test.op { Some(literal.clone()) } else { None };
        self.allowed.iter().map(literal).collect::<Option<Vec<_>>>().filter(|values| !values.is_empty())
    }

    /// Whether no value can have both types.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Any, _) | (_, Kind::Any) => false,
            (Kind::Scalar(own), Kind::Scalar(other)) => own.widened() != other.widened(),
            (Kind::List(own), Kind::List(other)) => own.conflicts_with(other),
            (Kind::Object(own), Kind::Object(_)) => own.iter().any(|(name, ty)| ty.conflicts_with(&other.field(name))),
            _ => true,
        }
    }

    /// Whether every value of this type is sure to meet the constraints of the other.
    pub fn is_within(&self, other: &Self) -> bool {
        if *self == Self::null() {
            return true;
        }
        let is_covered = |own: &Expr| other.allowed.iter().any(|test| test == own || accepts(test, own));
        let is_allowed = !self.allowed.is_empty() && self.allowed.iter().all(is_covered);
        (other.allowed.is_empty() || is_allowed)
            && match &other.kind {
                Kind::List(item) => self.item().unwrap_or(&Self::default()).is_within(item),
                Kind::Object(fields) => fields.iter().all(|(name, ty)| self.field(name).is_within(ty)),
                _ => true,
            }
    }

    pub fn describe(&self) -> String {
        match &self.kind {
            Kind::Any => "any".to_owned(),
            Kind::Forbidden => "nothing".to_owned(),
            Kind::Closure(_) => "function".to_owned(),
            Kind::Scalar(scalar) => scalar.name().to_owned(),
            Kind::List(item) => format!("list of {}", item.describe()),
            Kind::Object(fields) => {
                let fields = fields.iter().map(|(name, ty)| format!("{name}: {}", ty.describe()));
                format!("{{{}}}", spine_core::text::list(fields))
            }
        }
    }
}

/// Whether a number is sure to pass a test.
fn accepts(test: &Expr, value: &Expr) -> bool {
    let holds = |sign: &str, end: &Expr| match (value.literal(), end.literal()) {
        (Some(Literal::Number(value)), Some(Literal::Number(end))) => match sign {
            "<" => value < end,
            "<=" => value <= end,
            ">" => value > end,
            ">=" => value >= end,
            _ => false,
        },
        _ => false,
    };
    match &test.op {
        Op::Compare(sign) => holds(sign, &test.args[0]),
        Op::Range([from, to]) => {
            holds(if *from { ">=" } else { ">" }, &test.args[0]) && holds(if *to { "<=" } else { "<" }, &test.args[1])
        }
        _ => false,
    }
}
