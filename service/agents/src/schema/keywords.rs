//! All that applies to one value, gathered through `$ref` and `allOf`.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use spine_core::json::{Json, Kind};

/// Keywords that say nothing to a model, or that some provider refuses and none needs.
const DROPPED: [&str; 14] = [
    "$schema",
    "$id",
    "$comment",
    "$defs",
    "definitions",
    "discriminator",
    "deprecated",
    "readOnly",
    "writeOnly",
    "contentMediaType",
    "contentEncoding",
    "contentSchema",
    "markdownDescription",
    "title",
];
const LONGEST_CHAIN: usize = 64;

#[derive(Clone, Default)]
pub struct Keywords<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

impl<'a> Keywords<'a> {
    /// These keywords with a subschema's, or `None` if the two do not merge.
    pub fn with(mut self, schema: Json<'a>, root: Json<'a>) -> Option<Self> {
        let mut pending = vec![schema];
        for _ in 0..LONGEST_CHAIN {
            let Some(schema) = pending.pop() else { return Some(self) };
            if schema.kind() != Kind::Object {
                return None;
            }
            for (key, value) in schema.members().map(|(key, value)| (key.string(), value)) {
                match &*key {
                    "$ref" => pending.push(follow(&value.as_str()?, root)?),
                    "allOf" => pending.extend(value.items()),
                    // Only a tagged `oneOf` is a gate, and its branches never overlap.
                    "oneOf" => self.add("anyOf".into(), value)?,
                    _ if DROPPED.contains(&&*key) || key.starts_with("x-") => {}
                    _ => self.add(key, value)?,
                }
            }
        }
        None
    }

    fn add(&mut self, key: Cow<'a, str>, value: Json<'a>) -> Option<()> {
        match self.0.iter().find(|(known, _)| *known == key) {
            None => self.0.push((key, value)),
            Some((_, known)) if known.canonical() == value.canonical() => {}
            // A field and the type that it refers to may each have one, and the model needs both.
            Some(_) if key == "description" => self.0.push((key, value)),
            Some(_) if matches!(&*key, "default" | "examples") => {}
            Some(_) => return None,
        }
        Some(())
    }

    pub fn take(&mut self, keyword: &str) -> Option<Json<'a>> {
        let at = self.0.iter().position(|(key, _)| key == keyword)?;
        Some(self.0.remove(at).1)
    }

    pub fn rest(self) -> impl Iterator<Item = (Cow<'a, str>, Json<'a>)> {
        self.0.into_iter()
    }
}

pub fn follow<'a>(reference: &str, root: Json<'a>) -> Option<Json<'a>> {
    let pointer = percent_decode_str(reference.strip_prefix('#')?).decode_utf8().ok()?;
    let mut steps = pointer.split('/');
    steps.next().filter(|first| first.is_empty())?;
    steps.try_fold(root, |parent, step| {
        parent.get(&step.replace("~1", "/").replace("~0", "~")).or_else(|| parent.items().nth(step.parse().ok()?))
    })
}
