//! From a schema's document to its subschemas.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use super::format::moments;
use super::pattern::Pattern;
use super::{Allowed, Format, Id, JsonType, Schema, Subschema, Usage, bound, keywords};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::{Content, Entry, Node};
use crate::domain::Cut;
use crate::language::{Language, Meaning};
use crate::{Decimal, json, limits, number, text};

impl Schema {
    pub fn check(document: &Node, report: &mut Diagnostics) -> Option<Self> {
        Self::check_in(Language::CURRENT, document, report)
    }

    pub(super) fn check_in(language: Language, document: &Node, report: &mut Diagnostics) -> Option<Self> {
        let before = report.count();
        let schema = Self { subschemas: Vec::new(), by_pointer: HashMap::new(), language };
        let mut parser = Parser { schema, references: Vec::new(), is_in_key: false, report };
        parser.subschema(document, String::new());
        parser.link();
        let Parser { mut schema, references, report, .. } = parser;
        if let Err((at, excess)) = schema.measure() {
            let reference = references.iter().find(|reference| Some(reference.from) == at).or(references.first());
            report.push(excess.diagnostic(reference.map_or(document.span, |reference| reference.span)));
            return None;
        }
        for index in 0..schema.subschemas.len() {
            let key_types = schema.subschemas[index].keys.map(|keys| schema.types(keys));
            schema.subschemas[index].has_numbers_for_keys =
                key_types.is_some_and(|types| types.contains(&JsonType::Integer) && !types.contains(&JsonType::String));
        }
        schema.find_decimals();
        schema.declare_keys();
        (report.count() == before).then_some(schema)
    }

    pub(super) fn measure(&self) -> Result<(), (Option<Id>, Excess)> {
        let mut extents = vec![None; self.subschemas.len()];
        (0..self.subschemas.len()).try_for_each(|index| self.extent(Id(index), 0, &mut extents).map(|_| ()))
    }

    /// The size and height of a subschema with every `$ref` followed. A failure names the
    /// innermost subschema with a `$ref`.
    fn extent(&self, id: Id, depth: usize, known: &mut [Option<Extent>]) -> Result<Extent, (Option<Id>, Excess)> {
        match known[id.0] {
            Some(Extent { size: 0, .. }) => return Err((None, Excess::Circle)),
            Some(extent) => return Ok(extent),
            None if depth > limits::DEPTH => return Err((None, Excess::Size)),
            None => known[id.0] = Some(Extent { size: 0, height: 0 }),
        }
        let own = &self[id];
        let blame = |(at, excess): (Option<Id>, Excess)| (at.or((!own.also.is_empty()).then_some(id)), excess);
        let members = own.properties.iter().map(|(_, id)| id).chain(&own.items).chain(&own.additional);
        let members = members.chain(&own.prefix).chain(own.patterned.iter().map(|(_, id)| id)).chain(&own.keys);
        let mut total = Extent { size: 1, height: 1 };
        for &child in members.chain(&own.also).chain(&own.any_of).chain(&own.one_of) {
            let extent = self.extent(child, depth + 1, known).map_err(blame)?;
            total = Extent { size: total.size + extent.size, height: total.height.max(extent.height + 1) };
            if total.size > limits::SUBSCHEMAS || total.height > limits::DEPTH {
                return Err(blame((None, Excess::Size)));
            }
        }
        known[id.0] = Some(total);
        Ok(total)
    }
}

/// A size of zero marks a subschema that is being measured.
#[derive(Clone, Copy)]
struct Extent {
    size: usize,
    height: usize,
}

pub(super) enum Excess {
    Circle,
    Size,
}

impl Excess {
    fn diagnostic(&self, span: Span) -> Diagnostic {
        match self {
            Self::Circle => Diagnostic::new(
                Code::UnsupportedKeyword,
                span,
                "this `$ref` makes the schema recursive",
                "spell out the levels that a table reads",
            ),
            Self::Size => {
                let message = format!(
                    "the schema has more than {} subschemas or {} levels, with each `$ref` followed",
                    limits::SUBSCHEMAS,
                    limits::DEPTH
                );
                Diagnostic::new(Code::Limit, span, message, "describe only the facts that the policy reads")
            }
        }
    }
}

struct Reference {
    from: Id,
    target: String,
    span: Span,
}

struct Parser<'a> {
    schema: Schema,
    references: Vec<Reference>,
    /// Inside `propertyNames`, where every value is a string.
    is_in_key: bool,
    report: &'a mut Diagnostics,
}

impl Parser<'_> {
    fn subschema(&mut self, node: &Node, pointer: String) -> Id {
        let id = Id(self.schema.subschemas.len());
        self.schema.subschemas.push(Subschema::default());
        self.schema.by_pointer.insert(pointer.clone(), id);
        let mut own = Subschema { pointer, ..Subschema::default() };
        match (node.plain(), node.entries()) {
            (Some(flag @ ("true" | "false")), _) => own.rejects_all = flag == "false",
            (_, Ok(entries)) => {
                for entry in entries {
                    let read = self.keyword(id, &mut own, entry, node);
                    self.report.keep(read);
                }
                let is_untyped = own.format.is_some() && !states_type(node) && !self.is_in_key;
                if let Some(format) = node.get("format").filter(|_| is_untyped) {
                    let message = "`format` has no `type` beside it, so it would let any other type through";
                    self.report.add(Code::UnsupportedKeyword, format.span, message, "add `\"type\": \"string\"`");
                }
                self.report.keep(refuse_idle_bound(&own, node));
                if self.schema.language.has(Meaning::LibraryTypes) {
                    self.read_zod_patterns(&mut own);
                }
            }
            _ => self.report.push(node.expected("a schema", "write an object such as {\"type\": \"string\"}")),
        }
        self.schema.subschemas[id.0] = own;
        id
    }

    /// zod checks a time by its pattern, even in the releases that write `date-time` or `time` beside a local one.
    fn read_zod_patterns(&self, own: &mut Subschema) {
        let patterns = own.pattern.iter().chain(own.also.iter().filter_map(|&part| self.schema[part].pattern.as_ref()));
        if own.format == Some(Format::Duration) && patterns.clone().any(|it| it.source == moments::ZOD_DURATION) {
            own.format = Some(Format::ExactDuration);
            own.usage = Some(Usage::default());
        }
        let mut implied = patterns.filter_map(|it| moments::of_pattern(&it.source, |text| it.matches_short(text)));
        if let (Some(local), None | Some(Format::WithOffset(_))) = (implied.next(), own.format) {
            own.format = Some(local);
        }
    }

    /// `parent` is the subschema that has the entry.
    fn keyword(&mut self, id: Id, own: &mut Subschema, entry: &Entry, parent: &Node) -> Result<(), Diagnostic> {
        let (key, node) = (&*entry.key, &entry.value);
        let pointer = own.pointer.clone() + &json::pointer_step(key);
        let higher = |low: Option<Cut>, cut| low.max(Some(cut));
        let lower = |high: Option<Cut>, cut| Some(high.unwrap_or(cut).min(cut));
        match key {
            "title" => own.title = node.text().ok().map(str::to_owned),
            "description" => own.description = node.text().ok().map(str::to_owned),
            "default" => own.default = Some((node.to_json(), node.span)),
            "$id" if id.0 == 0 => {}
            "$schema" if id.0 == 0 && keywords::is_known_draft(node.text()?) => {}
            "type" => own.types = Some(node.one_or_many().iter().map(json_type).collect::<Result<_, _>>()?),
            "enum" => own.allowed.push(Allowed::new(node.items()?.iter().map(canonical).collect::<Result<_, _>>()?)),
            "const" => own.allowed.push(Allowed::new(vec![canonical(node)?])),
            // Pydantic writes a bound by its own name where it follows a validator, or is on a union.
            "ge" | "gt" | "le" | "lt" if !node.plain().is_some_and(number::is_json) => {
                return Err(keywords::refuse(entry));
            }
            "minimum" | "ge" => own.low = higher(own.low, bound::cut(node, Cut::before)?),
            "exclusiveMinimum" | "gt" => own.low = higher(own.low, bound::cut(node, Cut::after)?),
            "maximum" | "le" => own.high = lower(own.high, bound::cut(node, Cut::after)?),
            "exclusiveMaximum" | "lt" => own.high = lower(own.high, bound::cut(node, Cut::before)?),
            "multiple_of" if parent.get("multipleOf").is_some() => return Err(keywords::refuse(entry)),
            "multipleOf" | "multiple_of" => own.multiple_of = Some(step(node)?),
            "minLength" => own.length.min = count(node)?,
            "maxLength" => own.length.max = Some(count(node)?),
            "minItems" => own.item_count.min = count(node)?,
            "maxItems" => own.item_count.max = Some(count(node)?),
            "minProperties" => own.property_count.min = count(node)?,
            "maxProperties" => own.property_count.max = Some(count(node)?),
            "uniqueItems" => own.unique_items = node.boolean()?,
            "pattern" => own.pattern = Some(Pattern::new(node.text()?, node.span)?),
            "format" => {
                own.format = Format::check(node, has_pattern(parent))?;
                own.has_format = true;
            }
            "required" => {
                own.required =
                    node.items()?.iter().map(|name| name.text().map(str::to_owned)).collect::<Result<_, _>>()?
            }
            "prefixItems" => own.prefix = self.numbered(node.items()?, &pointer),
            "items" if node.items().is_err() => own.items = Some(self.subschema(node, pointer)),
            // A tuple in draft 7.
            "items" if parent.get("prefixItems").is_none() => own.prefix = self.numbered(node.items()?, &pointer),
            "additionalItems" if parent.get("items").is_some_and(|items| items.items().is_ok()) => {
                own.items = Some(self.subschema(node, pointer));
            }
            "patternProperties" => {
                for (entry, (_, values)) in node.entries()?.iter().zip(self.named(node, &pointer)?) {
                    own.patterned.push((Pattern::new(&entry.key, entry.key_span)?, values));
                }
            }
            "additionalProperties" => own.additional = Some(self.subschema(node, pointer)),
            "properties" => own.properties = self.named(node, &pointer)?,
            "$defs" | "definitions" => _ = self.named(node, &pointer)?,
            "allOf" => {
                own.is_intersection = node.items()?.len() > 1;
                own.also.extend(self.branches(node, &pointer)?);
            }
            // zod's `never`.
            "not" if matches!(&*node.to_json(), "{}" | "true") => own.rejects_all = true,
            "anyOf" => own.any_of = self.branches(node, &pointer)?,
            "oneOf" => own.one_of = self.branches(node, &pointer)?,
            "$ref" => self.references.push(Reference { from: id, target: node.text()?.to_owned(), span: node.span }),
            // zod writes this for every record, and every key is a string.
            "propertyNames" if node.to_json() == r#"{"type":"string"}"# => {}
            "propertyNames" => {
                let was_in_key = std::mem::replace(&mut self.is_in_key, true);
                own.keys = Some(self.subschema(node, pointer));
                self.is_in_key = was_in_key;
            }
            _ if keywords::is_annotation(key) => {}
            _ => return Err(keywords::refuse(entry)),
        }
        Ok(())
    }

    fn named(&mut self, node: &Node, pointer: &str) -> Result<Vec<(String, Id)>, Diagnostic> {
        let read = |entry: &Entry| {
            (
                entry.key.to_string(),
                self.subschema(&entry.value, format!("{pointer}{}", json::pointer_step(&entry.key))),
            )
        };
        Ok(node.entries()?.iter().map(read).collect())
    }

    fn branches(&mut self, node: &Node, pointer: &str) -> Result<Vec<Id>, Diagnostic> {
        match node.items()? {
            [] => Err(node.expected("at least one schema", "add a branch, or remove the keyword")),
            items => Ok(self.numbered(items, pointer)),
        }
    }

    fn numbered(&mut self, items: &[Node], pointer: &str) -> Vec<Id> {
        items.iter().enumerate().map(|(index, item)| self.subschema(item, format!("{pointer}/{index}"))).collect()
    }

    fn link(&mut self) {
        for Reference { from, target, span } in &self.references {
            let Some(pointer) = target.strip_prefix('#').filter(|rest| rest.is_empty() || rest.starts_with('/')) else {
                let help = "nothing is fetched: copy the subschema into `$defs`, and write \"#/$defs/name\"";
                self.report.add(
                    Code::UnsupportedKeyword,
                    *span,
                    "this `$ref` is not a JSON pointer within the file",
                    help,
                );
                continue;
            };
            match self.schema.by_pointer.get(&*percent_decode_str(pointer).decode_utf8_lossy()) {
                Some(&id) => self.schema.subschemas[from.0].also.push(id),
                None => {
                    let pointers = self.schema.subschemas.iter().map(|subschema| subschema.pointer.as_str());
                    let help = text::nearest(pointer, pointers)
                        .map_or("add it to `$defs`".to_owned(), |near| format!("did you mean \"#{near}\"?"));
                    self.report.add(
                        Code::UnknownName,
                        *span,
                        format!("this `$ref` names no subschema: \"{target}\""),
                        help,
                    );
                }
            }
        }
    }
}

fn states_type(node: &Node) -> bool {
    ["type", "anyOf", "$ref", "enum", "const"].iter().any(|key| node.get(key).is_some())
}

/// `minimum` passes over a string, as the standard says. Pydantic's `ge` beside a string is meant to hold of it.
fn refuse_idle_bound(own: &Subschema, node: &Node) -> Result<(), Diagnostic> {
    let is_number = |ty: &JsonType| matches!(ty, JsonType::Integer | JsonType::Number);
    if own.types.as_ref().is_none_or(|types| types.iter().any(is_number)) {
        return Ok(());
    }
    let is_bound = |entry: &&Entry| {
        keywords::PYDANTIC_BOUNDS.contains(&&*entry.key) && entry.value.plain().is_some_and(number::is_json)
    };
    node.entries()?.iter().find(is_bound).map_or(Ok(()), |entry| Err(keywords::refuse(entry)))
}

fn has_pattern(node: &Node) -> bool {
    let parts = node.get("allOf").and_then(|parts| parts.items().ok()).unwrap_or_default();
    parts.iter().chain([node]).any(|part| part.get("pattern").is_some())
}

fn json_type(node: &Node) -> Result<JsonType, Diagnostic> {
    let name = node.plain().filter(|_| node.is_null()).map_or_else(|| node.text(), |_| Ok("null"))?;
    let found = JsonType::ALL.into_iter().find(|ty| ty.name() == name);
    found.ok_or_else(|| node.expected("a JSON type", &text::suggest(name, JsonType::ALL.map(JsonType::name))))
}

fn decimal(node: &Node) -> Result<Decimal, Diagnostic> {
    match node.plain().filter(|text| number::is_json(text)).map(number::parse) {
        Some(Ok(value)) => Ok(value),
        Some(Err(_)) => Err(node.expected("a number that fits", number::FITS)),
        None => Err(node.expected("a number", "write the bound itself, with no quotes")),
    }
}

fn step(node: &Node) -> Result<Decimal, Diagnostic> {
    let step = Some(decimal(node)?).filter(|step| *step > Decimal::ZERO);
    step.ok_or_else(|| node.expected("a number above zero", "write a step such as 0.01"))
}

fn count(node: &Node) -> Result<usize, Diagnostic> {
    let count = number::to_integer(decimal(node)?).and_then(|count| usize::try_from(count).ok());
    count.ok_or_else(|| node.expected("a count", "write a whole number that is not negative"))
}

fn canonical(node: &Node) -> Result<String, Diagnostic> {
    if matches!(node.content, Content::Scalar { .. }) && node.plain().is_some_and(number::is_json) {
        decimal(node)?;
    }
    let text = node.to_json();
    let too_deep =
        |error: json::SyntaxError| Diagnostic::new(Code::Limit, node.span, error.message, "use a smaller value");
    Ok(json::parse(&text).map_err(too_deep)?.root().canonical())
}
