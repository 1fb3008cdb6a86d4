//! The static types that ZEN's values are given.

use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;

use crate::gorules::facts::Path;

/// Past this, a string is taken to be any string.
const MOST_WORDS: usize = 256;

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: Kind,
    pub nullable: bool,
    /// The parts of the request that the value may be. What its uses show is learnt of them.
    pub origins: BTreeSet<Path>,
    /// All that a string can be, where that is known.
    pub words: Option<Rc<BTreeSet<String>>>,
    /// ZEN takes a string for a date if the input's schema gives it that `format`.
    pub is_declared_date: bool,
    /// It is read from a computed object, in which a null may be a null or a key that is absent.
    pub hides_null: bool,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// Always null. A list of it is empty.
    Null,
    /// A part of the request whose type nothing has shown.
    Unknown,
    Boolean,
    Number,
    Text,
    /// What `d()` gives. It is a date and time in UTC.
    Date,
    List(Rc<Type>),
    Object(Rc<[Field]>),
    /// Of one type in some cases and of another in others. It is refused only if it is used.
    Mixed(Rc<str>),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    /// Whether a null here is a null. Otherwise it stands for a key that is absent.
    pub is_always_given: bool,
    /// Whether it may be either.
    pub hides_null: bool,
}

impl Field {
    fn may_be_a_null(&self) -> bool {
        self.hides_null || (self.is_always_given && self.ty.nullable)
    }
}

impl Kind {
    pub fn list(item: Type) -> Self {
        Self::List(item.into())
    }

    pub fn any_list() -> Self {
        Self::list(Type::of(Self::Unknown))
    }

    pub fn any_object() -> Self {
        Self::Object(Rc::new([]))
    }

    /// Any two lists are alike, and so are any two objects.
    pub fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Boolean | Self::Number | Self::Text | Self::Date)
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }
}

impl Type {
    pub fn of(kind: Kind) -> Self {
        Self {
            nullable: kind.is_null(),
            kind,
            origins: BTreeSet::new(),
            words: None,
            is_declared_date: false,
            hides_null: false,
        }
    }

    pub fn or_null(mut self, nullable: bool) -> Self {
        self.nullable |= nullable;
        self
    }

    pub fn item(&self) -> Self {
        if let Kind::List(item) = &self.kind { Self::clone(item) } else { Self::of(Kind::Null) }
    }

    pub fn fields(&self) -> &[Field] {
        if let Kind::Object(fields) = &self.kind { fields } else { &[] }
    }

    pub fn common<'a>(types: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut types = types.into_iter();
        let first = types.next().cloned().unwrap_or(Self::of(Kind::Null));
        types.fold(first, |common, other| common.join(other))
    }

    /// The type of a value that may be either.
    pub fn join(&self, other: &Self) -> Self {
        let kind = match (&self.kind, &other.kind) {
            (Kind::Null, _) => return other.clone().or_null(true),
            (_, Kind::Null) => return self.clone().or_null(true),
            (Kind::Unknown, kind) | (kind, Kind::Unknown) => kind.clone(),
            (mixed @ Kind::Mixed(_), _) | (_, mixed @ Kind::Mixed(_)) => mixed.clone(),
            (Kind::List(ours), Kind::List(theirs)) => Kind::list(ours.join(theirs)),
            (Kind::Object(ours), Kind::Object(theirs)) => Kind::Object(joined_fields(ours, theirs).into()),
            (ours, theirs) if ours.is_like(theirs) => ours.clone(),
            (ours, theirs) => Kind::Mixed(format!("sometimes {ours} and sometimes {theirs}").into()),
        };
        let words = self.words.as_deref().zip(other.words.as_deref()).map(|(ours, theirs)| ours | theirs);
        Self {
            kind,
            nullable: self.nullable || other.nullable,
            origins: &self.origins | &other.origins,
            words: words.filter(|words| words.len() <= MOST_WORDS).map(Rc::new),
            is_declared_date: self.is_declared_date && other.is_declared_date,
            hides_null: self.hides_null || other.hides_null,
        }
    }

    /// Whether an output can hold it and keep its type, which a null or an empty list or object has not.
    pub fn can_be_kept(&self) -> bool {
        match &self.kind {
            Kind::Null => false,
            Kind::List(item) => !item.kind.is_null(),
            Kind::Object(fields) => !self.origins.is_empty() || fields.iter().any(|field| !field.ty.kind.is_null()),
            _ => true,
        }
    }

    /// Why it has no static type, if it or any part of it has none.
    pub fn mixture(&self) -> Option<String> {
        match &self.kind {
            Kind::Mixed(kinds) => Some(format!("is {kinds}")),
            Kind::List(item) => Some(format!("has an item that {}", item.mixture()?)),
            Kind::Object(fields) => {
                fields.iter().find_map(|field| Some(format!("has a `{}` that {}", field.name, field.ty.mixture()?)))
            }
            _ => None,
        }
    }
}

fn joined_fields(ours: &[Field], theirs: &[Field]) -> Vec<Field> {
    let optional = |field: &Field| Field {
        ty: field.ty.clone().or_null(true),
        is_always_given: false,
        hides_null: field.may_be_a_null(),
        ..field.clone()
    };
    let mut fields = Vec::new();
    for field in ours {
        fields.push(match theirs.iter().find(|other| other.name == field.name) {
            Some(other) => {
                let is_always_given = field.is_always_given && other.is_always_given;
                let hides_null = !is_always_given && (field.may_be_a_null() || other.may_be_a_null());
                Field { name: field.name.clone(), ty: field.ty.join(&other.ty), is_always_given, hides_null }
            }
            None => optional(field),
        });
    }
    fields.extend(theirs.iter().filter(|other| ours.iter().all(|field| field.name != other.name)).map(optional));
    fields
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Null => "null",
            Self::Unknown => "any value",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::Text => "a string",
            Self::Date => "a date",
            Self::List(_) => "a list",
            Self::Object(_) => "an object",
            Self::Mixed(kinds) => kinds,
        })
    }
}
