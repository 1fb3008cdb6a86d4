//! The static type that a schema implies. What has no single type is opaque.

use std::collections::HashMap;
use std::sync::Arc;

use super::defaults::Defaults;
use super::{Format, Id, JsonType, Schema, Subschema, joins};
use crate::diagnostic::Diagnostics;
use crate::domain::{Interval, Ordered, Set};
use crate::json::{self, Json};
use crate::language::{Language, Meaning};
use crate::shape::{Enum, Field, Form, List, Naming, Object, Scalar, Shape, Union};
use crate::value::Value;
use crate::{date, text};

/// The shape of the root, and of each subschema that has a name or that the root leads to.
pub(super) fn of(
    schema: &Schema,
    file_name: &str,
    language: Language,
    report: &mut Diagnostics,
) -> Option<(Shape, Vec<(String, Shape)>)> {
    let before = report.count();
    let mut typer = Typer { schema, language, known: HashMap::new(), defaults: Defaults::default(), report };
    let root = typer.shape(Id(0), file_name);
    let ids = || (0..schema.subschemas.len()).map(Id);
    for id in ids().filter(|&id| definition_name(&schema[id]).is_some()) {
        typer.shape(id, "");
    }
    let shapes = ids().filter_map(|id| Some((schema[id].pointer.clone(), typer.known.remove(&id)?))).collect();
    (report.count() == before).then_some((root, shapes))
}

fn definition_name(subschema: &Subschema) -> Option<&str> {
    let (parent, name) = subschema.pointer.rsplit_once('/')?;
    matches!(parent, "/$defs" | "/definitions").then_some(name)
}

pub(super) fn with_json<T>(text: &str, read: impl FnOnce(Json<'_>) -> Option<T>) -> Option<T> {
    read(json::parse(text).ok()?.root())
}

impl Schema {
    /// The branches of a union, other than null.
    pub(super) fn branches(&self, id: Id) -> Vec<Id> {
        let own = &self[id];
        let branches = if own.one_of.is_empty() { &own.any_of } else { &own.one_of };
        branches.iter().copied().filter(|&branch| self[branch].types.as_deref() != Some(&[JsonType::Null])).collect()
    }

    /// Subschemas that every valid value other than null satisfies, starting with `id` itself.
    pub(super) fn parts(&self, id: Id) -> Vec<Id> {
        let sole_branch = Some(self.branches(id)).filter(|branches| branches.len() == 1).unwrap_or_default();
        std::iter::once(id).chain(self[id].also.iter().chain(&sole_branch).flat_map(|&part| self.parts(part))).collect()
    }

    /// The types that a valid value can have, other than null.
    pub(super) fn types(&self, id: Id) -> Vec<JsonType> {
        let admits = |stated: &Vec<JsonType>, ty| {
            stated.contains(&ty) || (ty == JsonType::Integer && stated.contains(&JsonType::Number))
        };
        let parts = self.parts(id);
        let stated = || parts.iter().filter_map(|&part| self[part].types.as_ref());
        JsonType::ALL[1..].iter().copied().filter(|&ty| stated().all(|stated| admits(stated, ty))).collect()
    }

    /// The valid values other than null, as JSON, if `enum` or `const` lists them.
    fn listed(&self, id: Id) -> Option<Vec<&str>> {
        let of_part = |part: Id| match (self[part].allowed.first(), self.branches(part)) {
            (Some(allowed), _) => Some(allowed.values.iter().map(String::as_str).collect()),
            (None, branches) if branches.len() > 1 => {
                Some(branches.into_iter().map(|branch| self.listed(branch)).collect::<Option<Vec<_>>>()?.concat())
            }
            _ => None,
        };
        let mut values: Vec<&str> = self.parts(id).into_iter().find_map(of_part)?;
        let mut seen = std::collections::HashSet::new();
        let is_valid = |value: &str| with_json(value, |json| Some(self.accepts(id, json))) == Some(true);
        values.retain(|value| *value != "null" && seen.insert(*value) && is_valid(value));
        Some(values)
    }

    pub(super) fn words(&self, id: Id) -> Option<Vec<Arc<str>>> {
        let words = self.listed(id)?.into_iter().map(|value| with_json(value, |json| json.as_str().map(Arc::from)));
        words.collect::<Option<Vec<_>>>().filter(|words| !words.is_empty())
    }

    pub(super) fn property(&self, id: Id, name: &str) -> Option<Id> {
        let mut properties = self.parts(id).into_iter().flat_map(|part| &self[part].properties);
        properties.find(|(known, _)| known == name).map(|&(_, property)| property)
    }

    /// The property whose constant tells the branches apart, and each branch's constant.
    pub(super) fn tags(&self, branches: &[Id]) -> Option<(String, Vec<Arc<str>>)> {
        let tag_of = |branch: Id, name: &str| {
            let words =
                self.words(self.property(branch, name)?).filter(|_| self.types(branch) == [JsonType::Object])?;
            <[_; 1]>::try_from(words).ok().map(|[word]| word)
        };
        let first = self.parts(*branches.first()?);
        let mut names: Vec<&String> =
            first.into_iter().flat_map(|part| &self[part].properties).map(|(name, _)| name).collect();
        names.sort();
        names.into_iter().find_map(|name| {
            let words = branches.iter().map(|&branch| tag_of(branch, name)).collect::<Option<Vec<_>>>()?;
            let distinct: std::collections::HashSet<_> = words.iter().collect();
            (distinct.len() == words.len()).then(|| (name.clone(), words))
        })
    }
}

struct Typer<'a> {
    schema: &'a Schema,
    language: Language,
    known: HashMap<Id, Shape>,
    defaults: Defaults,
    report: &'a mut Diagnostics,
}

impl Typer<'_> {
    fn shape(&mut self, id: Id, name: &str) -> Shape {
        if let Some(known) = self.known.get(&id) {
            return known.clone();
        }
        let (schema, own) = (self.schema, &self.schema[id]);
        let name = definition_name(own).unwrap_or(name);
        let parts = schema.parts(id);
        let narrows_words = parts.get(1).is_some_and(|&target| schema.words(target) != schema.words(id));
        let adds_to_type = own.types.is_some()
            || own.is_intersection
            || !own.properties.is_empty()
            || !own.required.is_empty()
            || narrows_words;
        let form = match parts.get(1).filter(|_| !adds_to_type).map(|&target| self.shape(target, name).form) {
            // A `$ref` or a nullable union shares the type that it points at.
            Some(named @ (Form::Object(_) | Form::Union(_) | Form::Scalar(Scalar::Enum(_), _))) => named,
            _ => {
                let doc = parts.iter().find_map(|&part| schema[part].description.clone()).or_else(|| own.title.clone());
                self.form(id, &parts, Naming { name: name.to_owned(), doc, pointer: Some(own.pointer.clone()) })
                    .unwrap_or(Form::Opaque)
            }
        };
        let nullable = with_json("null", |null| schema.accepts(id, null).then_some(())).is_some();
        self.known.entry(id).or_insert(Shape { form, nullable }).clone()
    }

    fn form(&mut self, id: Id, parts: &[Id], naming: Naming) -> Option<Form> {
        let schema = self.schema;
        let all = || parts.iter().map(|&part| &schema[part]);
        let is_date = all().any(|part| part.format == Some(Format::Date));
        if let Some(words) = schema.words(id) {
            let days: Option<Vec<Value>> = words.iter().map(|word| date::parse(word).map(Value::Date)).collect();
            return Some(match days.filter(|_| is_date) {
                Some(days) => Form::Scalar(Scalar::Date, Scalar::Date.full_set().only(&days)),
                None => Shape::scalar(Scalar::Enum(Arc::new(Enum { naming, words }))).form,
            });
        }
        if let Some((union, bounds)) = all().find_map(|part| Some((part, &schema[part.decimal?]))) {
            return Some(Form::Scalar(Scalar::NumberOrString, bounded(Ordered::numbers(), [union, bounds])));
        }
        if let Some(union) = parts.iter().find_map(|&part| self.union(part, &naming)) {
            if self.language.has(Meaning::SchemaDefaults) {
                self.report.keep(schema.refuse_lost_defaults(id, &Shape::new(union.clone())));
            }
            return Some(union);
        }
        let scalar = |json: Json<'_>| json.as_number().map(Value::Number).or(json.as_bool().map(Value::Boolean));
        let listed: Option<Vec<Value>> =
            schema.listed(id).and_then(|values| values.into_iter().map(|value| with_json(value, scalar)).collect());
        let all_listed =
            |is: fn(&Value) -> bool| listed.as_ref().is_some_and(|values| !values.is_empty() && values.iter().all(is));
        let types = match schema.types(id) {
            types if types == [JsonType::Integer] => types,
            _ if all_listed(|value| matches!(value, Value::Number(_))) => vec![JsonType::Integer, JsonType::Number],
            _ if all_listed(|value| matches!(value, Value::Boolean(_))) => vec![JsonType::Boolean],
            types => types,
        };
        let (scalar, set) = match types[..] {
            [JsonType::Boolean] => (Scalar::Boolean, Set::booleans()),
            [JsonType::Integer] => (Scalar::Integer, bounded(Ordered::integers(), all())),
            [JsonType::Integer, JsonType::Number] => (Scalar::Number, bounded(Ordered::numbers(), all())),
            [JsonType::String] => {
                let scalar = all().find_map(|part| part.format?.scalar()).unwrap_or(Scalar::String);
                let set = scalar.full_set().on_clock(all().find_map(|part| part.format?.clock()));
                return Some(Form::Scalar(scalar, set));
            }
            [JsonType::Array] => {
                let list = Form::List(Arc::new(self.list(parts, &format!("{} item", naming.name))));
                if all().any(|part| part.is_intersection) {
                    self.report.keep(schema.refuse_lost_defaults(id, &Shape::new(list.clone())));
                }
                return Some(list);
            }
            [JsonType::Object] if all().any(|part| !part.properties.is_empty()) => {
                return Some(Form::Object(self.object(parts, naming)));
            }
            _ => return schema.plain_union(parts).filter(|_| self.language.has(Meaning::LibraryTypes)),
        };
        Some(Form::Scalar(scalar, listed.map_or(set.clone(), |values| set.only(&values))))
    }

    /// A tuple is a list of whatever type its places share.
    fn list(&mut self, parts: &[Id], item_name: &str) -> List {
        let schema = self.schema;
        let all = || parts.iter().map(|&part| &schema[part]);
        let is_closed =
            |part: &&Subschema| !part.prefix.is_empty() && part.items.is_some_and(|it| schema[it].rejects_all);
        let min = all().map(|part| part.item_count.min).max().unwrap_or(0);
        let closed_at = all().filter(is_closed).map(|part| part.prefix.len());
        let max = all().filter_map(|part| part.item_count.max).chain(closed_at).min();
        // The subschemas of which each item has one, if every item has.
        let places = all().find_map(|part| match max {
            Some(max) if !part.prefix.is_empty() && max <= part.prefix.len() => Some(part.prefix.clone()),
            _ => Some([&part.prefix[..], &[part.items?]].concat()),
        });
        let shapes: Vec<Shape> = places.into_iter().flatten().map(|place| self.shape(place, item_name)).collect();
        let mut shapes = shapes.into_iter();
        let item = shapes.next().and_then(|first| shapes.try_fold(first, joins::shapes));
        let is_tuple = all().any(|part| !part.prefix.is_empty());
        List { item: item.unwrap_or(Shape::new(Form::Opaque)), min, max, is_tuple }
    }

    fn object(&mut self, parts: &[Id], naming: Naming) -> Arc<Object> {
        let schema = self.schema;
        // The values of a map share one type, which would otherwise be named for the first key.
        for values in parts.iter().filter_map(|&part| schema[part].keys.and(schema[part].additional)) {
            self.shape(values, &format!("{} value", naming.name));
        }
        let (mut names, mut declarations) = (Vec::new(), HashMap::<&str, Vec<Id>>::new());
        for (name, id) in parts.iter().flat_map(|&part| &schema[part].properties) {
            if !declarations.contains_key(name.as_str()) {
                names.push(name);
            }
            declarations.entry(name).or_default().push(*id);
        }
        let mut usages = Vec::new();
        for (place, name) in names.iter().enumerate() {
            let own = declarations[name.as_str()].iter().flat_map(|&id| schema.usages(id));
            usages.extend(own.map(|usage| (place, usage)));
        }
        let fields = names.into_iter().map(|name| {
            let is_required = parts.iter().any(|&part| schema[part].required.contains(name));
            self.field(&naming.name, name, &declarations[name.as_str()], is_required)
        });
        let fields = fields.collect();
        let ignores_typos = !self.language.has(Meaning::TyposUnderSchemas);
        Arc::new(Object { naming, ignores_typos, usages, ..Object::new("", fields) })
    }

    fn field(&mut self, parent: &str, name: &str, declarations: &[Id], is_required: bool) -> Field {
        let own = &self.schema[declarations[0]];
        let mut shape = self.shape(declarations[0], &format!("{parent} {name}"));
        let mut default = None;
        if self.language.has(Meaning::SchemaDefaults) {
            let checked = self.defaults.of_property(self.schema, name, declarations, &shape);
            default = self.report.keep(checked).flatten().filter(|_| !is_required);
        }
        // A null that was left out of the JSON would be read back as the default.
        let required = is_required || (default.is_some() && shape.nullable);
        let takes_null = shape.nullable;
        shape.nullable |= !is_required && default.is_none();
        // Pydantic titles every field with its own name, which says nothing.
        let title = own.title.clone().filter(|title| text::fold(title) != text::fold(name));
        let doc = own.description.clone().or(title);
        Field { doc, required, takes_null, default, ..Field::new(name, shape) }
    }

    fn union(&mut self, id: Id, naming: &Naming) -> Option<Form> {
        let branches = Some(self.schema.branches(id)).filter(|branches| branches.len() > 1)?;
        let (tag, words) = self.schema.tags(&branches)?;
        let variants = branches.iter().zip(&words).map(|(&branch, word)| {
            match self.shape(branch, &format!("{} {word}", naming.name)).form {
                Form::Object(object) => Some(object),
                _ => None,
            }
        });
        let variants = variants.collect::<Option<_>>()?;
        let tags = Arc::new(Enum {
            naming: Naming { name: format!("{} {tag}", naming.name), doc: None, pointer: None },
            words,
        });
        Some(Form::Union(Arc::new(Union { naming: naming.clone(), tag, tags, variants })))
    }
}

pub(super) fn bounded<'a>(all: Ordered, parts: impl IntoIterator<Item = &'a Subschema>) -> Set {
    parts.into_iter().fold(Set::Ordered(all), |set, part| {
        let bounds =
            Interval { low: part.low.unwrap_or(Interval::ALL.low), high: part.high.unwrap_or(Interval::ALL.high) };
        set.intersect(&Set::Ordered(Ordered { step: part.multiple_of, ..Ordered::numbers().restrict([bounds]) }))
    })
}
