//! A schema as tests of the typed value, for generated code to run in a straight line.
//!
//! Invariant: if a value passes, the validator accepts its JSON, and any JSON that a
//! [`Cursor`](crate::json::Cursor) reads as that value. If it does not, the validator decides, and lists the faults.

use super::shapes::with_json;
use super::{Format, Id, JsonType, Schema, SchemaFile, Subschema};
use crate::budget::VALUE;
use crate::domain::{Cut, Interval};
use crate::json::{self, Json};
use crate::shape::{Field, Form, List, Object, Scalar, Shape};
use crate::temporal::Clock;
use crate::value::Value;
use crate::{Decimal, date, limits};

/// A value that is nested more deeply might pass the limit once it is inside others.
const MOST_DEPTH: usize = limits::DEPTH / 2;

/// The JSON of a value that costs no more to make is not too large to read.
pub const MOST_STEPS: u64 = limits::BYTES as u64 / json::MOST_ESCAPED;

/// A test of a value whose shape is known.
#[derive(Clone, Debug, PartialEq)]
pub enum Check {
    /// Only the validator can tell.
    Unknown,
    All(Vec<Check>),
    Any(Vec<Check>),
    /// Of an `Option`: whether `None` passes, and the test of any other value.
    Optional(bool, Box<Check>),
    Above(Cut),
    Below(Cut),
    Multiple(Decimal),
    OneOf(Vec<Value>),
    /// The fewest and the most characters of a string.
    Characters(usize, Option<usize>),
    Pattern(String),
    Format(Format),
    /// A date or a time can be read back from its text.
    Readable,
    OnClock(Clock),
    /// The fewest and the most items of a list.
    Items(usize, Option<usize>),
    Distinct,
    /// Of each item from this place on.
    Each(usize, Box<Check>),
    /// Of the item at this place, if the list is so long.
    Item(usize, Box<Check>),
    /// Of the object's field at this place.
    Field(usize, Box<Check>),
    /// For each variant of a union, a test of its object.
    Variants(Vec<Check>),
}

impl Check {
    pub const ALWAYS: Self = Self::All(Vec::new());

    fn all(checks: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Vec::new();
        for check in checks {
            match check {
                Self::Unknown => return Self::Unknown,
                Self::All(parts) => all.extend(parts),
                check if all.last() == Some(&check) => {}
                check => all.push(check),
            }
        }
        if all.len() == 1 { all.swap_remove(0) } else { Self::All(all) }
    }

    fn known_if(is_known: bool) -> Self {
        if is_known { Self::ALWAYS } else { Self::Unknown }
    }

    fn optional(is_none_valid: bool, check: Self) -> Self {
        if is_none_valid && check == Self::ALWAYS { check } else { Self::Optional(is_none_valid, check.into()) }
    }

    /// Of a part of the value, unless there is nothing to test there.
    fn inside(self, part: impl FnOnce(Box<Self>) -> Self) -> Self {
        if self == Self::ALWAYS || self == Self::Unknown { self } else { part(self.into()) }
    }

    /// Whether a value is as valid with its defaults filled in as it is without them.
    pub fn is_blind_to_defaults(&self) -> bool {
        match self {
            Self::Unknown | Self::Any(_) | Self::Variants(_) => false,
            Self::All(checks) => checks.iter().all(Self::is_blind_to_defaults),
            Self::Optional(_, check) | Self::Each(_, check) | Self::Item(_, check) | Self::Field(_, check) => {
                check.is_blind_to_defaults()
            }
            _ => true,
        }
    }
}

impl SchemaFile {
    /// The test of a value of this shape against the subschema at a JSON pointer.
    pub fn compiled(&self, pointer: &str, shape: &Shape) -> Check {
        let id = self.schema.by_pointer.get(pointer).copied().unwrap_or(Id(0));
        Compiler { schema: &self.schema, depth: 0, tag: None }.shape(id, shape)
    }

    /// A value that [costs](crate::budget::Charge::Whole) no more to make is within every limit on JSON.
    pub fn most_steps(&self) -> u64 {
        let room_of = |own| self.schema.room_if_absent(own).iter().sum::<usize>();
        let room: usize = self.schema.subschemas.iter().map(room_of).sum();
        // An object costs more than one value, and leaves out no more than all the schema's properties.
        let objects = (limits::ABSENT / room.max(1)) as u64;
        (objects * VALUE).min(MOST_STEPS)
    }
}

#[derive(Clone, Copy)]
struct Compiler<'a> {
    schema: &'a Schema,
    depth: usize,
    /// In a variant of a union, the field that tells it from the others.
    tag: Option<&'a str>,
}

impl<'a> Compiler<'a> {
    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, tag: None, ..self }
    }

    fn accepts(self, id: Id, value: &Value) -> bool {
        let json = json::written(|out| value.write_json(out));
        with_json(&json, |json| Some(self.schema.accepts(id, json))) == Some(true)
    }

    fn shape(self, id: Id, shape: &'a Shape) -> Check {
        let definite = self.form(id, &shape.form);
        if shape.nullable { Check::optional(self.accepts(id, &Value::Null), definite) } else { definite }
    }

    fn form(self, id: Id, form: &'a Form) -> Check {
        let own = &self.schema[id];
        let keywords = match form {
            _ if own.rejects_all || self.depth > MOST_DEPTH => return Check::Unknown,
            Form::Scalar(scalar @ (Scalar::Boolean | Scalar::Enum(_)), _) => return self.listed(id, scalar),
            Form::Union(union) => {
                let of_variant = |object: &'a std::sync::Arc<Object>| {
                    let tagged = Self { tag: Some(&union.tag), ..self };
                    tagged.object_with_branches(id, object)
                };
                return Check::Variants(union.variants.iter().map(of_variant).collect());
            }
            Form::Object(object) => return self.object_with_branches(id, object),
            Form::Checked(_) | Form::Opaque => return Check::Unknown,
            Form::Scalar(scalar, _) => own.scalar(scalar),
            Form::List(list) => self.list(own, list),
        };
        let types = json_type(form);
        let branches = self.branches(own, |branch| self.form(branch, form), |branch| !self.admits(branch, types));
        Check::all([own.of_type(types), keywords, branches])
    }

    /// So few values are simply tried.
    fn listed(self, id: Id, scalar: &Scalar) -> Check {
        let mut values = scalar.full_set().members().unwrap_or_default();
        let count = values.len();
        values.retain(|value| self.accepts(id, value));
        if values.len() == count { Check::ALWAYS } else { Check::OneOf(values) }
    }

    fn admits(self, id: Id, ty: JsonType) -> bool {
        // Whatever admits any number admits integers.
        self.schema.types(id).contains(&if ty == JsonType::Number { JsonType::Integer } else { ty })
    }

    /// `$ref`, `allOf`, `anyOf` and `oneOf`. `is_ruled_out` is true only of a branch that the value cannot fit.
    fn branches(self, own: &Subschema, check: impl Fn(Id) -> Check, is_ruled_out: impl Fn(Id) -> bool) -> Check {
        let possible = |branches: &[Id]| -> Vec<Check> {
            branches.iter().copied().filter(|&branch| !is_ruled_out(branch)).map(&check).collect()
        };
        let any = match possible(&own.any_of) {
            _ if own.any_of.is_empty() => Check::ALWAYS,
            only if only.len() == 1 => Check::all(only),
            several => Check::Any(several),
        };
        let one = match possible(&own.one_of) {
            _ if own.one_of.is_empty() => Check::ALWAYS,
            only if only.len() == 1 => Check::all(only),
            _ => Check::Unknown,
        };
        Check::all(own.also.iter().copied().map(&check).chain([any, one]))
    }

    fn list(self, own: &Subschema, list: &'a List) -> Check {
        let (min, max) = (own.item_count.min, own.item_count.max);
        let count = if min == 0 && max.is_none() { Check::ALWAYS } else { Check::Items(min, max) };
        let of_item = |id: Id| self.deeper().shape(id, &list.item);
        let places = own.prefix.iter().enumerate().map(|(place, &id)| of_item(id).inside(|it| Check::Item(place, it)));
        let rest = match own.items {
            None => Check::ALWAYS,
            Some(id) if self.schema[id].rejects_all => Check::Items(0, Some(own.prefix.len())),
            Some(id) => of_item(id).inside(|check| Check::Each(own.prefix.len(), check)),
        };
        let each = Check::all(places.chain([rest]));
        let distinct = match list.item.as_scalar() {
            _ if !own.unique_items => Check::ALWAYS,
            Some(_) => Check::Distinct,
            None => Check::Unknown,
        };
        // Untyped items may be nested to any depth.
        let is_typed = !matches!(list.item.form, Form::Opaque);
        Check::all([Check::known_if(own.allowed.is_empty() && is_typed), count, each, distinct])
    }

    fn object_with_branches(self, id: Id, object: &'a Object) -> Check {
        let own = &self.schema[id];
        let is_ruled_out = |branch: Id| !self.admits(branch, JsonType::Object) || self.has_other_tag(branch, object);
        let branches = self.branches(own, |branch| self.object_with_branches(branch, object), is_ruled_out);
        let fields = object.fields.iter().enumerate();
        let fields = fields.map(|(place, field)| self.field(own, field).inside(|check| Check::Field(place, check)));
        let has_required = own.required.iter().all(|name| object.position(name).is_some());
        let is_key = |keys: Id| object.names().all(|name| self.accepts(keys, &Value::from(name)));
        let has_free_keys = own.keys.is_none_or(is_key) && own.patterned.is_empty() && own.property_count.is_any();
        let is_known = Check::known_if(has_required && has_free_keys && own.allowed.is_empty() && !own.rejects_all);
        Check::all([is_known, own.of_type(JsonType::Object)].into_iter().chain(fields).chain([branches]))
    }

    fn has_other_tag(self, branch: Id, object: &Object) -> bool {
        let tags = self.tag.and_then(|tag| {
            let (scalar, _) = object.fields[object.position(tag)?].shape.as_scalar()?;
            Some((self.schema.property(branch, tag)?, scalar.full_set().members()?))
        });
        tags.is_some_and(|(id, words)| words.iter().all(|word| !self.accepts(id, word)))
    }

    fn field(self, object: &Subschema, field: &'a Field) -> Check {
        let declared = object.properties.iter().find(|(name, _)| *name == field.name).map(|(_, id)| *id);
        let governing = declared.or(object.additional);
        let takes_null = governing.is_none_or(|id| self.accepts(id, &Value::Null));
        let is_tag = self.tag == Some(&field.name);
        let is_required = is_tag || object.required.contains(&field.name);
        // A default does not show whether its key was given, and nor does `None` whether it was null.
        let hides_absence = is_required && field.default.is_some() && !is_tag;
        if hides_absence || (field.takes_null && !field.required && !takes_null) {
            return Check::Unknown;
        }
        let definite = governing.map_or(Check::ALWAYS, |id| self.deeper().form(id, &field.shape.form));
        if !field.is_optional() {
            return definite;
        }
        let is_none_valid = field.shape.nullable && !is_tag && if field.required { takes_null } else { !is_required };
        Check::optional(is_none_valid, definite)
    }
}

fn json_type(form: &Form) -> JsonType {
    match form {
        Form::Scalar(Scalar::Integer, _) => JsonType::Integer,
        Form::Scalar(scalar, _) if scalar.is_text() => JsonType::String,
        Form::Scalar(..) => JsonType::Number,
        _ => JsonType::Array,
    }
}

impl Subschema {
    fn of_type(&self, ty: JsonType) -> Check {
        let Some(types) = &self.types else { return Check::ALWAYS };
        match ty {
            _ if types.contains(&ty) => Check::ALWAYS,
            JsonType::Integer => Check::known_if(types.contains(&JsonType::Number)),
            JsonType::Number if types.contains(&JsonType::Integer) => Check::Multiple(Decimal::ONE),
            _ => Check::Unknown,
        }
    }

    fn scalar(&self, scalar: &Scalar) -> Check {
        let has_length = self.length.min > 0 || self.length.max.is_some();
        let is_plain = Check::known_if(!has_length && self.pattern.is_none());
        let keywords = match (scalar, self.format) {
            (Scalar::String, format) => Check::all([
                if has_length { Check::Characters(self.length.min, self.length.max) } else { Check::ALWAYS },
                self.pattern.as_ref().map_or(Check::ALWAYS, |pattern| match pattern.is_counted() {
                    true => Check::Unknown,
                    false => Check::Pattern(pattern.source.clone()),
                }),
                format.map_or(Check::ALWAYS, Check::Format),
            ]),
            (Scalar::Date, None | Some(Format::Date)) | (Scalar::Temporal(_), None) => {
                Check::all([is_plain, Check::Readable])
            }
            (Scalar::Temporal(_), Some(format)) if format.scalar().is_some_and(|own| own.is_same(scalar)) => {
                Check::all([is_plain, Check::Readable, format.clock().map_or(Check::ALWAYS, Check::OnClock)])
            }
            (Scalar::Date | Scalar::Temporal(_), _) => Check::Unknown,
            _ => {
                let low = self.low.filter(|low| *low != Interval::ALL.low);
                let high = self.high.filter(|high| *high != Interval::ALL.high);
                let bounds = [low.map(Check::Above), high.map(Check::Below)];
                Check::all(bounds.into_iter().chain([self.multiple_of.map(Check::Multiple)]).flatten())
            }
        };
        let read = |json: Json<'_>| match scalar {
            Scalar::String => json.as_str().map(|text| Value::from(&*text)),
            Scalar::Date => date::parse(&json.as_str()?).map(Value::Date),
            Scalar::Temporal(_) => None,
            _ => json.as_number().map(Value::Number),
        };
        let allowed = self.allowed.iter().map(|allowed| match allowed.many {
            Some(_) => Check::Unknown,
            None => Check::OneOf(allowed.values.iter().filter_map(|json| with_json(json, read)).collect()),
        });
        Check::all([keywords].into_iter().chain(allowed))
    }
}
