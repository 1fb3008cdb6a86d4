//! Rewrites a schema into a dialect: references inlined, objects closed, and refused bounds put into words.
//!
//! Throughout, `None` means that the dialect cannot say what the schema says.

use spine_core::json::{self, Json, Kind, ObjectWriter};

use super::dialect::{Dialect, Size, Treatment};
use super::keywords::Keywords;

/// This also ends a recursive schema.
pub const DEEPEST: usize = 64;
/// Inlining can multiply a schema's size. OpenAI's own limit is on names and values alone.
const MOST_BYTES: usize = 120_000;

pub fn rewrite(root: Json<'_>, dialect: &Dialect) -> Option<String> {
    let mut rewriter = Rewriter { root, dialect, size: Size::default(), depth: 0 };
    let mut out = String::new();
    let written = rewriter.subschema(root, Keywords::default(), 0, &mut out)?;
    let mut size = rewriter.size;
    if dialect.needs_object_at_root && !written.is_only_object {
        size = Size { properties: size.properties + 1, nesting: size.nesting + 1, ..size };
    }
    dialect.fits(size).then_some(out)
}

struct Rewriter<'a> {
    root: Json<'a>,
    dialect: &'a Dialect,
    size: Size,
    depth: usize,
}

#[derive(Default)]
struct Written {
    takes_null: bool,
    is_only_object: bool,
}

impl<'a> Rewriter<'a> {
    fn subschema(&mut self, schema: Json<'a>, outer: Keywords<'a>, level: usize, out: &mut String) -> Option<Written> {
        if self.depth >= DEEPEST || out.len() > MOST_BYTES {
            return None;
        }
        self.depth += 1;
        let mut keywords = outer.with(schema, self.root)?;
        let descriptions = std::iter::from_fn(|| keywords.take("description"));
        let mut words: Vec<String> = descriptions.filter_map(Json::as_str).map(Into::into).collect();
        let mut object = ObjectWriter::new(out);
        let written = match keywords.take("anyOf") {
            Some(branches) => self.union(branches, keywords, level, object.key("anyOf"))?,
            None => {
                let written = self.shape(&mut keywords, level, &mut object)?;
                for (keyword, value) in keywords.rest() {
                    match self.dialect.treatment(&keyword, value)? {
                        Treatment::Send(value) => object.raw(&keyword, &value),
                        Treatment::Describe => words.push(format!("({keyword}: {})", value.canonical())),
                    }
                }
                written
            }
        };
        if !words.is_empty() {
            object.string("description", &words.join(" "));
        }
        object.end();
        self.depth -= 1;
        Some(written)
    }

    /// Anthropic refuses keywords beside `anyOf`, so they go into each branch.
    fn union(
        &mut self,
        branches: Json<'a>,
        mut shared: Keywords<'a>,
        level: usize,
        out: &mut String,
    ) -> Option<Written> {
        shared.take("default");
        self.size.unions += 1;
        let mut takes_null = false;
        out.push('[');
        for (at, branch) in branches.items().enumerate() {
            out.push_str(if at > 0 { "," } else { "" });
            takes_null |= self.subschema(branch, shared.clone(), level, out)?.takes_null;
        }
        out.push(']');
        Some(Written { takes_null, is_only_object: false })
    }

    fn shape(&mut self, keywords: &mut Keywords<'a>, level: usize, object: &mut ObjectWriter<'_>) -> Option<Written> {
        let declared = keywords.take("type");
        let names = declared.into_iter().flat_map(|ty| ty.items().chain((ty.kind() != Kind::Array).then_some(ty)));
        // YAML's unquoted `null` names that type too.
        let types: Vec<String> = names.map(|name| name.as_str().map_or("null".to_owned(), Into::into)).collect();
        let has = |name: &str| types.iter().any(|ty| ty == name);
        let listed = keywords.take("enum").map(|values| values.items().collect());
        if let Some(values) = keywords.take("const").map(|value| vec![value]).or(listed) {
            return self.literals(values, &types, object);
        }
        self.write_types(&types, object)?;
        if has("object") || has("array") {
            self.size.nesting = self.size.nesting.max(level + 1);
        }
        if has("object") {
            self.properties(keywords, level + 1, object)?;
        }
        if has("array") {
            self.subschema(keywords.take("items")?, Keywords::default(), level + 1, object.key("items"))?;
        }
        Some(Written { takes_null: has("null"), is_only_object: types == ["object"] })
    }

    fn write_types(&mut self, types: &[impl AsRef<str>], object: &mut ObjectWriter<'_>) -> Option<()> {
        match types {
            [] => return None,
            [only] => object.string("type", only.as_ref()),
            several => {
                self.size.unions += 1;
                json::write_array(several, object.key("type"), |ty, out| json::write_string(ty.as_ref(), out));
            }
        }
        Some(())
    }

    fn literals(
        &mut self,
        values: Vec<Json<'a>>,
        declared: &[String],
        object: &mut ObjectWriter<'_>,
    ) -> Option<Written> {
        let allows = |name: &str| declared.is_empty() || declared.iter().any(|ty| ty == name);
        let (mut types, mut allowed) = (Vec::new(), Vec::new());
        for value in values {
            let ty = match value.kind() {
                Kind::Null => "null",
                Kind::Boolean => "boolean",
                Kind::String => "string",
                Kind::Number if allows("number") || !value.as_number()?.is_integer() => "number",
                Kind::Number => "integer",
                Kind::Array | Kind::Object => return None,
            };
            if allows(ty) {
                allowed.push(value);
                types.extend((!types.contains(&ty)).then_some(ty));
            }
        }
        if self.dialect.types_its_enums || allowed.is_empty() {
            self.write_types(&types, object)?;
        }
        self.size.enum_values += allowed.len();
        json::write_array(allowed, object.key("enum"), |value, out| out.push_str(value.source()));
        Some(Written { takes_null: types.contains(&"null"), ..Written::default() })
    }

    fn properties(&mut self, keywords: &mut Keywords<'a>, level: usize, object: &mut ObjectWriter<'_>) -> Option<()> {
        let properties: Vec<_> = keywords.take("properties").into_iter().flat_map(Json::members).collect();
        let required: Vec<_> = keywords.take("required").into_iter().flat_map(Json::items).map(Json::as_str).collect();
        let is_described = |name: &Option<_>| properties.iter().any(|(known, _)| Some(known.string()) == *name);
        // Closing an object that is there to hold free keys would force it to be empty.
        let is_map = match keywords.take("additionalProperties") {
            Some(others) if others.as_bool() == Some(false) => false,
            Some(others) if others.members().next().is_some() => true,
            _ => properties.is_empty(),
        };
        if is_map || !required.iter().all(is_described) {
            return None;
        }
        let mut demanded = Vec::new();
        let mut members = ObjectWriter::new(object.key("properties"));
        for &(name, schema) in &properties {
            let written = self.subschema(schema, Keywords::default(), level, members.key(&name.string()))?;
            match (required.contains(&Some(name.string())), self.dialect.requires_every_property) {
                (false, false) => self.size.optional_properties += 1,
                // The model would have to invent a value, or write a null that the gate refuses.
                (false, true) if !written.takes_null => return None,
                _ => demanded.push(name),
            }
        }
        members.end();
        self.size.properties += properties.len();
        json::write_array(demanded, object.key("required"), |name, out| out.push_str(name.source()));
        object.raw("additionalProperties", "false");
        Some(())
    }
}
