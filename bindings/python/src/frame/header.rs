//! Which column holds each fact. A struct may be one column, or several with names such as `order.grams`.

use arrow_array::RecordBatch;
use spine_core::error::{self, Error};
use spine_core::shape::{Field, Form, Object};
use spine_core::{json, text};

use super::cells::Column;

pub struct Header(Vec<(String, Place)>);

enum Place {
    Column(usize),
    Group { members: Header, may_be_null: bool },
}

/// What is left of a column's name below some object, and the column's place.
type Named<'a> = (&'a str, usize);

impl Header {
    /// It passes over the columns that name no fact.
    pub fn of_facts(names: &[String], facts: &Object) -> Result<Self, Error> {
        Self::arrange(&numbered(names), &[facts], &[])
    }

    /// For several versions' facts, with some `more` columns if they are there.
    pub fn of_versions(names: &[String], versions: &[&Object], more: &[&str]) -> Result<Self, Error> {
        let mut header = Self::arrange(&numbered(names), versions, &[])?;
        let read = header.columns();
        let others = numbered(names).into_iter().filter(|(name, place)| more.contains(name) && !read.contains(place));
        header.0.extend(others.map(|(name, place)| (name.to_owned(), Place::Column(place))));
        Ok(header)
    }

    /// `objects` are what each version has at this `path`.
    fn arrange(columns: &[Named<'_>], objects: &[&Object], path: &[&str]) -> Result<Self, Error> {
        let fields = || objects.iter().flat_map(|object| &object.fields);
        let mut members: Vec<(String, Place)> = Vec::new();
        for field in fields() {
            if members.iter().any(|(name, _)| *name == field.name) {
                continue;
            }
            let path = [path, &[&field.name]].concat();
            let inner: Vec<&Object> = fields().filter(|other| other.name == field.name).filter_map(object_of).collect();
            let is_exact = |(name, _): &&Named<'_>| *name == field.name;
            let exact: Vec<usize> = columns.iter().filter(is_exact).map(|(_, place)| *place).collect();
            let is_own_field = |(name, _): &&Named<'_>| fields().any(|other| other.name == *name);
            let others = columns.iter().filter(|column| !is_own_field(column));
            let below = others
                .clone()
                .filter_map(|(name, place)| Some((name.strip_prefix(&field.name)?.strip_prefix('.')?, *place)));
            let place = match (&exact[..], &below.collect::<Vec<_>>()[..]) {
                ([], []) => {
                    require_optional(field, others.map(|(name, _)| *name), &path)?;
                    continue;
                }
                ([place], below) if below.is_empty() || inner.is_empty() => Place::Column(*place),
                ([], _) if inner.is_empty() => return Err(refusal(&path, "must be one column, and cannot be split")),
                ([], below) => Place::Group {
                    members: Self::arrange(below, &inner, &path)?,
                    may_be_null: field.is_optional() || field.shape.may_be_null(),
                },
                _ => return Err(refusal(&path, "is in more than one column: drop or rename the others")),
            };
            members.push((field.name.clone(), place));
        }
        Ok(Self(members))
    }

    pub fn columns(&self) -> Vec<usize> {
        let of_place = |(_, place): &(String, Place)| match place {
            Place::Column(column) => vec![*column],
            Place::Group { members, .. } => members.columns(),
        };
        self.0.iter().flat_map(of_place).collect()
    }

    /// The batch as one column of objects.
    pub fn rows<'a>(&'a self, batch: &'a RecordBatch) -> Column<'a> {
        self.group(batch, false)
    }

    fn group<'a>(&'a self, batch: &'a RecordBatch, may_be_null: bool) -> Column<'a> {
        let column = |place: &'a Place| match place {
            Place::Column(column) => Column::of_field(batch.schema_ref().field(*column), batch.column(*column)),
            Place::Group { members, may_be_null } => members.group(batch, *may_be_null),
        };
        Column::group(self.0.iter().map(|(name, place)| (name.as_str(), column(place))).collect(), may_be_null)
    }
}

fn numbered(names: &[String]) -> Vec<Named<'_>> {
    names.iter().map(String::as_str).zip(0..).collect()
}

fn object_of(field: &Field) -> Option<&Object> {
    if let Form::Object(object) = field.shape.inner() { Some(object) } else { None }
}

/// As in JSON, a name that nearly matches an absent one is refused: a typo would quietly become a null or a default.
fn require_optional<'a>(field: &Field, mut others: impl Iterator<Item = &'a str>, path: &[&str]) -> Result<(), Error> {
    let is_near = |name: &str| text::nearest(name, [field.name.as_str()]).is_some();
    match others.find(|name| is_near(name) || name.split_once('.').is_some_and(|(first, _)| is_near(first))) {
        Some(near) => {
            let why = format!("has no column (there is a `{}`: check its spelling and letter case)", text::clip(near));
            Err(refusal(path, &why))
        }
        None if field.is_optional() => Ok(()),
        None => Err(refusal(path, "is required, and has no column")),
    }
}

fn refusal(path: &[&str], why: &str) -> Error {
    let pointer: String = path.iter().map(|step| json::pointer_step(step)).collect();
    error::rejected(vec![error::fault(pointer, format!("`{}` {why}", path.join(".")))])
}
