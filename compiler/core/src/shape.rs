//! The static types of facts and outputs. Each shape has one Rust type in generated code.

use std::sync::{Arc, OnceLock};

use crate::budget::Charge;
use crate::domain::{Ordered, Set};
use crate::json::{self, Json};
use crate::read::{self, Faults};
use crate::schema::{SchemaFile, Usage};
use crate::temporal::Unit;
use crate::value::Value;
use crate::zone::{self, Zones};

#[derive(Clone, Debug)]
pub struct Shape {
    pub form: Form,
    /// Whether it may be null or, as a field, absent.
    pub nullable: bool,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// The set is what reading enforces, or what the table that produces the value does.
    Scalar(Scalar, Set),
    List(Arc<List>),
    Object(Arc<Object>),
    Union(Arc<Union>),
    /// The root of a schema file: it is validated before it is read.
    Checked(Arc<SchemaFile>),
    /// JSON with no static type.
    Opaque,
}

#[derive(Clone, Debug)]
pub enum Scalar {
    Boolean,
    Number,
    /// A number that JSON may also give as a string.
    NumberOrString,
    Integer,
    Days,
    Date,
    Temporal(Unit),
    String,
    Enum(Arc<Enum>),
}

/// What a generated type is called and says of itself.
#[derive(Clone, Debug, Default)]
pub struct Naming {
    pub name: String,
    pub doc: Option<String>,
    /// The subschema that governs the type, if a schema file does.
    pub pointer: Option<String>,
}

#[derive(Debug)]
pub struct Enum {
    pub naming: Naming,
    pub words: Vec<Arc<str>>,
}

#[derive(Debug)]
pub struct List {
    pub item: Shape,
    pub min: usize,
    pub max: Option<usize>,
    /// Whether its schema describes it place by place.
    pub is_tuple: bool,
}

#[derive(Debug)]
pub struct Object {
    pub naming: Naming,
    pub fields: Vec<Field>,
    /// Whether it holds a table's outputs, whose sets no schema enforces when they are read back.
    pub is_computed: bool,
    /// Whether a key that nearly matches an absent field is passed over, as schemas did in language 1.
    pub ignores_typos: bool,
    /// By the field's place, for those that have their type only if a policy reads them.
    pub usages: Vec<(usize, Usage)>,
    /// Each field's name and place, in the order of the names. No field is added once a value has this shape.
    pub sorted: OnceLock<Vec<(Arc<str>, usize)>>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub doc: Option<String>,
    pub shape: Shape,
    /// Whether the key is written even if the value is null.
    pub required: bool,
    /// Whether JSON may give it as null, rather than only leave it out.
    pub takes_null: bool,
    /// What it is when its key is absent, if that is not null.
    pub default: Option<DefaultValue>,
    /// For an output that is declared by a schema: the file, and the pointer that it must satisfy.
    pub schema: Option<(Arc<SchemaFile>, String)>,
    /// For an output: the zones that its times may be in.
    pub zones: Zones,
}

#[derive(Clone, Debug)]
pub struct DefaultValue {
    /// As the schema has it.
    pub json: String,
    pub value: Value,
}

#[derive(Debug)]
pub struct Union {
    pub naming: Naming,
    pub tag: String,
    /// The tag of each variant, in order.
    pub tags: Arc<Enum>,
    pub variants: Vec<Arc<Object>>,
}

impl Scalar {
    /// Everything that the Rust type can hold.
    pub fn full_set(&self) -> Set {
        match self {
            Self::Boolean => Set::booleans(),
            Self::Number | Self::NumberOrString | Self::Days => Set::Ordered(Ordered::numbers()),
            Self::Integer => Set::Ordered(Ordered::integers()),
            Self::Date => Set::Ordered(Ordered::dates()),
            Self::Temporal(unit) => Set::Ordered(Ordered::temporals(*unit)),
            Self::String => Set::Open,
            Self::Enum(closed) => Set::Listed(closed.words.iter().cloned().map(Value::String).collect()),
        }
    }

    /// Its `type` in a table.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Number | Self::NumberOrString => "number",
            Self::Integer => "integer",
            Self::Days => "days",
            Self::Date => "date",
            Self::Temporal(unit) => unit.name(),
            Self::String | Self::Enum(_) => "string",
        }
    }

    /// Whether JSON writes it in quotes.
    pub fn is_text(&self) -> bool {
        matches!(self, Self::Date | Self::Temporal(_) | Self::String | Self::Enum(_))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Enum(a), Self::Enum(b)) => Arc::ptr_eq(a, b),
            (Self::Temporal(a), Self::Temporal(b)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    pub fn read(&self, json: Json<'_>, faults: &mut Faults) -> Option<Value> {
        Some(match self {
            Self::Boolean => read::boolean(json, faults)?.into(),
            Self::Number | Self::Days => read::number(json, faults)?.into(),
            Self::NumberOrString => read::number_or_string(json, faults)?.into(),
            Self::Integer => read::integer(json, faults)?.into(),
            Self::Date => read::date(json, faults)?.into(),
            Self::Temporal(unit) => read::temporal(*unit, json, faults)?.into(),
            Self::String => Value::String(read::string(json, faults)?.into()),
            Self::Enum(closed) => Value::String(closed.words[read::word(json, &closed.words, faults)?].clone()),
        })
    }
}

impl Shape {
    pub fn new(form: Form) -> Self {
        Self { form, nullable: false }
    }

    pub fn scalar(scalar: Scalar) -> Self {
        let set = scalar.full_set();
        Self::new(Form::Scalar(scalar, set))
    }

    pub fn checked(file: Arc<SchemaFile>) -> Self {
        Self::new(Form::Checked(file))
    }

    /// The form, looking through the root of a schema file.
    pub fn inner(&self) -> &Form {
        match &self.form {
            Form::Checked(file) => &file.root.form,
            form => form,
        }
    }

    pub fn may_be_null(&self) -> bool {
        self.nullable || matches!(&self.form, Form::Checked(file) if file.root.nullable)
    }

    pub fn read(&self, json: Json<'_>, faults: &mut Faults) -> Option<Value> {
        match &self.form {
            _ if self.nullable && json.is_null() => Some(Value::Null),
            Form::Scalar(scalar, _) => scalar.read(json, faults),
            Form::List(list) => read::list(json, faults, |item, faults| list.item.read(item, faults)).map(Value::list),
            Form::Object(object) => object.read(json, faults).map(Value::Object),
            Form::Union(union) => {
                let variant = read::variant(json, &union.tag, &union.tags.words, faults)?;
                Some(Value::Variant(variant as u32, union.variants[variant].read(json, faults)?.into()))
            }
            Form::Checked(file) if file.is_just_an_enum() => file.root.read(json, faults),
            Form::Checked(file) => file.schema.validate(json, faults).and_then(|()| file.root.read(json, faults)),
            Form::Opaque => Some(Value::Opaque(json.canonical().into())),
        }
    }

    /// The value with each object as a context. An optional field that is null is left out.
    pub fn named(&self, value: &Value) -> Value {
        let (object, values) = match (self.inner(), value) {
            (Form::List(list), Value::List(items)) if list.item.as_scalar().is_none() => {
                return Value::List(items.iter().map(|item| list.item.named(item)).collect());
            }
            (Form::Object(object), Value::Object(values)) => (object, &values[..]),
            (Form::Union(union), Value::Variant(variant, values)) => (&union.variants[*variant as usize], &values[..]),
            _ => return value.clone(),
        };
        // Counted first, so that it is allocated once.
        let mut present = object.present(values);
        let entries = (0..present.clone().count()).map(|_| {
            let (name, field, value) = present.next().expect("it was counted");
            (name.clone(), field.shape.named(value))
        });
        Value::Context(entries.collect())
    }

    /// The charge for the [`named`](Self::named) value, without making it.
    pub fn steps(&self, value: &Value, charge: Charge) -> u64 {
        let (object, values) = match (self.inner(), value) {
            (Form::List(list), Value::List(items)) if charge != Charge::Items => {
                return charge.of_scalars(0) + items.iter().map(|item| list.item.steps(item, charge)).sum::<u64>();
            }
            (Form::Object(object), Value::Object(values)) => (object, &values[..]),
            (Form::Union(union), Value::Variant(variant, values)) => (&union.variants[*variant as usize], &values[..]),
            _ => return charge.of(value),
        };
        let of_field = |(field, value): (&Field, &Value)| match value {
            Value::Null if !field.required => 0,
            Value::Boolean(_) | Value::Number(_) | Value::Date(_) => charge.of_name(&field.name) + charge.of_scalar(),
            _ => charge.of_name(&field.name) + field.shape.steps(value, charge),
        };
        charge.of_scalars(0) + object.fields.iter().zip(values).map(of_field).sum::<u64>()
    }

    pub fn as_scalar(&self) -> Option<(&Scalar, &Set)> {
        if let Form::Scalar(scalar, set) = self.inner() { Some((scalar, set)) } else { None }
    }

    /// Writes a value with its keys sorted.
    pub fn write(&self, value: &Value, out: &mut String) {
        match (self.inner(), value) {
            (Form::List(list), Value::List(items)) => {
                json::write_array(items.iter(), out, |item, out| list.item.write(item, out))
            }
            (Form::Object(object), Value::Object(fields)) => object.write(fields, out),
            (Form::Union(union), Value::Variant(variant, fields)) => {
                union.variants[*variant as usize].write(fields, out)
            }

            _ => value.write_json(out),
        }
    }
}

impl AsRef<str> for Field {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

impl Field {
    /// A field that may be left out exactly if it may be null.
    pub fn new(name: impl Into<String>, shape: Shape) -> Self {
        let (required, takes_null) = (!shape.nullable, shape.nullable);
        Self {
            name: name.into(),
            doc: None,
            required,
            takes_null,
            shape,
            default: None,
            schema: None,
            zones: Zones::default(),
        }
    }

    /// Whether its key may be absent.
    pub fn is_optional(&self) -> bool {
        self.shape.nullable || self.default.is_some()
    }

    /// Reads a table's output, which nothing has validated.
    pub fn read_output(&self, json: Json<'_>, faults: &mut Faults) -> Option<Value> {
        if self.zones.is_empty() {
            return self.read_declared(json, faults);
        }
        zone::reading(self.zones.clone(), || self.read_declared(json, faults))
    }

    fn read_declared(&self, json: Json<'_>, faults: &mut Faults) -> Option<Value> {
        if let Some((file, pointer)) = self.schema.as_ref().filter(|_| !(self.shape.nullable && json.is_null())) {
            file.schema.validate_at(pointer, json, faults)?;
        }
        match (self.shape.read(json, faults)?, &self.shape.form) {
            (value, Form::Scalar(_, set)) if !value.is_null() && !set.contains(&value) => {
                faults.expected(&set.to_string(), json)
            }
            (value, _) => Some(value),
        }
    }
}

impl Object {
    pub fn new(name: impl Into<String>, fields: Vec<Field>) -> Self {
        Self {
            naming: Naming { name: name.into(), ..Naming::default() },
            fields,
            is_computed: false,
            ignores_typos: false,
            usages: Vec::new(),
            sorted: OnceLock::new(),
        }
    }

    pub fn of_outputs(fields: Vec<Field>) -> Self {
        Self { is_computed: true, ..Self::new("outputs", fields) }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.fields.iter().map(|field| field.name.as_str())
    }

    pub fn read(&self, json: Json<'_>, faults: &mut Faults) -> Option<Vec<Value>> {
        let (mut few, mut many) = ([None; 12], Vec::new());
        let slots = few.get_mut(..self.fields.len()).unwrap_or_else(|| {
            many.resize(self.fields.len(), None);
            &mut many
        });
        read::members(json, &self.fields, self.ignores_typos, slots, faults)?;
        let mut values = Vec::with_capacity(slots.len());
        for (field, slot) in self.fields.iter().zip(slots) {
            // The commonest field is read here, so that its value is not copied through three calls.
            if let (Some(member), Form::Scalar(Scalar::Number, _), false) = (*slot, &field.shape.form, self.is_computed)
                && let Some(number) = member.as_number()
            {
                values.push(Value::Number(number));
                continue;
            }
            values.extend(match (*slot, &field.default) {
                (Some(member), _) if self.is_computed => field.read_output(member, faults),
                (Some(member), _) => field.shape.read(member, faults),
                (None, Some(default)) => Some(default.value.clone()),
                (None, None) if field.shape.nullable => Some(Value::Null),
                (None, None) => faults.missing(json, &field.name),
            });
        }
        (values.len() == self.fields.len()).then_some(values)
    }

    pub fn write(&self, values: &[Value], out: &mut String) {
        let present = self.present(values).map(|(name, field, value)| (name, (field, value)));
        json::write_object(present, out, |(field, value), out| field.shape.write(value, out));
    }

    /// Sorted by name, and without the optional fields that are null.
    fn present<'a>(
        &'a self,
        values: &'a [Value],
    ) -> impl Iterator<Item = (&'a Arc<str>, &'a Field, &'a Value)> + Clone {
        let sorted = self.sorted.get_or_init(|| {
            let mut sorted: Vec<(Arc<str>, usize)> = self.names().map(Arc::from).zip(0..).collect();
            sorted.sort();
            sorted
        });
        let all = sorted.iter().filter_map(|(name, place)| Some((name, &self.fields[*place], values.get(*place)?)));
        all.filter(|(_, field, value)| field.required || !value.is_null())
    }
}

impl Union {
    /// The shape of a field across all variants, where it is null in those that lack it.
    /// It is `None` if no variant has the field, or if two give it different types.
    pub fn field(&self, name: &str) -> Option<Shape> {
        if name == self.tag {
            return Some(Shape::scalar(Scalar::Enum(self.tags.clone())));
        }
        let shapes = self.variants.iter().map(|variant| Some(&variant.fields[variant.position(name)?].shape));
        let nullable = shapes.clone().any(|shape| shape.is_none_or(|shape| shape.nullable));
        let mut forms = shapes.flatten().map(|shape| &shape.form);
        let first = forms.next()?.clone();
        let form = forms.try_fold(first, |joined, form| match (&joined, form) {
            (Form::Scalar(a, own), Form::Scalar(b, other)) if a.is_same(b) => {
                Some(Form::Scalar(a.clone(), own.union(other)))
            }
            (Form::Object(a), Form::Object(b)) if Arc::ptr_eq(a, b) => Some(joined),
            (Form::List(a), Form::List(b)) if Arc::ptr_eq(a, b) => Some(joined),
            _ => None,
        })?;
        Some(Shape { form, nullable })
    }

    /// The name of every field of any variant, once.
    pub fn names(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        self.variants.iter().flat_map(|variant| variant.names()).filter(|name| seen.insert(*name)).collect()
    }
}
