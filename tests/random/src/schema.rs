//! Random schemas, with values on both sides of each keyword.

use std::fs;
use std::path::Path;

use crate::Rng;

/// The keywords of a scalar, its type, a value that it accepts, and others at its edges.
const SCALARS: &[(&str, &str, &str, &str)] = &[
    (r#""minimum": -3, "maximum": 7"#, "integer", "2", "-4 -3 7 8 7.0 7.5 1e0 -0"),
    (r#""exclusiveMinimum": 0, "exclusiveMaximum": 2.5"#, "integer", "1", "0 2 3 2.4"),
    (r#""minimum": 0.5, "multipleOf": 5"#, "integer", "5", "0 4 10 -5 9223372036854775805 9223372036854775810"),
    (
        r#""maximum": 9223372036854775807"#,
        "integer",
        "0",
        "9223372036854775807 9223372036854775808 -9223372036854775808",
    ),
    (r#""enum": [1, 2, 30]"#, "integer", "2", "1 3 30 30.00"),
    (
        r#""minimum": 0, "maximum": 100, "multipleOf": 0.01"#,
        "number",
        "9.99",
        "0 -0.01 100 100.01 0.001 1.2500 1e-2 1E2",
    ),
    (
        r#""exclusiveMinimum": -0.25, "multipleOf": 0.25"#,
        "number",
        "0.5",
        "-0.25 0 0.3 0.750 7922816251426433759354395",
    ),
    (r#""exclusiveMaximum": 1e20"#, "number", "1", "1e20 99999999999999999999.99999999 1e-28 1e-29 1e30"),
    (r#""minimum": 0.0000000000000000000001"#, "number", "1", "0 1e-22 9e-23 0.1000000000000000000000000001"),
    (r#""const": 2.50"#, "number", "2.5", "2.500 2.51 25e-1"),
    (r#""minLength": 1"#, "string", r#""a""#, r#""" "é" "\n" "\u0000""#),
    (r#""minLength": 2, "maxLength": 3"#, "string", r#""ab""#, r#""é" "ééé" "😀😀" "abcd" "\ud83d\ude00" "a\"b""#),
    (r#""pattern": "^[A-Z]{2}\\d+$""#, "string", r#""AB1""#, r#""AB" "ab1" "AB1\n" "\u0041B1" "AB١""#),
    (r#""enum": ["red", "dark-red", "a\"b"]"#, "string", r#""red""#, r#""dark-red" "Red" "r\u0065d" "a\"b" "re""#),
    (r#""enum": ["a", "bb", "ccc"], "maxLength": 2"#, "string", r#""a""#, r#""bb" "ccc" "b""#),
    (
        r#""format": "date""#,
        "string",
        r#""2024-02-29""#,
        r#""2023-02-29" "0000-01-01" "9999-12-31" "2024-2-9" "20240229""#,
    ),
    (r#""format": "date", "pattern": "-01$""#, "string", r#""2024-02-01""#, r#""2024-02-02" "2024-13-01""#),
    (
        r#""format": "date-time""#,
        "string",
        r#""2024-02-29T10:00:00Z""#,
        r#""2024-02-29T10:00:00" "2024-02-29T11:00:00.50+01:00""#,
    ),
    (r#""format": "email""#, "string", r#""a@b.example""#, r#""a@" "a""#),
    (r#""format": "uuid""#, "string", r#""123e4567-e89b-12d3-a456-426614174000""#, r#""123e4567""#),
    (r#""title": "Any""#, "boolean", "true", "false"),
    (r#""const": true"#, "boolean", "true", "false"),
    (r#""anyOf": [{"maximum": 1}, {"minimum": 5}]"#, "integer", "1", "2 4 5"),
    (r#""oneOf": [{"maximum": 5}, {"minimum": 3}]"#, "integer", "1", "2 3 5 6"),
    (r#""minimum": 3, "allOf": [{"maximum": 5}]"#, "number", "4", "2.9 3 5 5.1"),
    (r#""minimum": -1.7e308, "maximum": 1.7e308"#, "number", "1", "79228162514264337593543950335 -1e28 1e30 1e309"),
    (r#""minimum": 5e-324, "exclusiveMaximum": 1e40"#, "integer", "1", "0 -1 9223372036854775807"),
    (r#""allOf": [{"multipleOf": 2}, {"multipleOf": 3}]"#, "integer", "6", "2 3 12"),
    (r#""allOf": [{"pattern": "^a"}, {"pattern": "b$"}]"#, "string", r#""ab""#, r#""a" "b" "acb""#),
    (r#""format": "duration""#, "string", r#""P1Y2D""#, r#""P1D" "-PT0,5S" "P1M" "P" "P1H""#),
    (r#""format": "time-local""#, "string", r#""09:30""#, r#""09:30:00.5" "09:30:00Z" "24:00""#),
    (
        r#""format": "date-time-local""#,
        "string",
        r#""2024-02-29T10:00:00""#,
        r#""2024-02-29T10:00" "2024-02-29T10:00:00Z""#,
    ),
    (r#""format": "ipv4network""#, "string", r#""10.0.0.0/8""#, r#""10.0.0.1/8" "10.0.0.1" "::1""#),
    (
        r#""format": "uuid4""#,
        "string",
        r#""123e4567-e89b-42d3-a456-426614174000""#,
        r#""123e4567-e89b-12d3-a456-426614174000""#,
    ),
];
const LISTS: &[&str] = &["", r#", "minItems": 1"#, r#", "maxItems": 2"#, r#", "uniqueItems": true"#];
const MAPS: &[&str] = &[
    r#""propertyNames": {"enum": ["a", "b"]}"#,
    r#""propertyNames": {"enum": ["a", "b", "cc"]}, "required": ["a"]"#,
    r#""propertyNames": {"enum": ["a", "b"]}, "minProperties": 1"#,
    r#""propertyNames": {"maxLength": 1}, "maxProperties": 1"#,
    r#""patternProperties": {"^b": {"type": "integer"}}"#,
];
const OF_OTHER_TYPES: &[&str] = &["null", "null", "1", r#""a""#, "true", "[]", "{}"];
const VALUES: usize = 300;

enum Node {
    /// A place among the [`SCALARS`].
    Scalar(usize),
    Nullable(Box<Node>),
    List(Box<Node>, &'static str),
    Object {
        fields: Vec<Field>,
        is_closed: bool,
    },
    /// Its places, and what any more items are.
    Tuple(Vec<Node>, Option<Box<Node>>),
    /// Its values, and a place among the [`MAPS`].
    Map(Box<Node>, usize),
    /// Scalars, of which a value is at least one.
    Either([usize; 2]),
    /// Objects that `kind` tells apart.
    Union(Vec<Vec<Field>>),
}

struct Field {
    name: String,
    node: Node,
    is_required: bool,
    has_default: bool,
}

impl Field {
    fn several(rng: &mut Rng, depth: usize) -> Vec<Self> {
        let count = 1 + rng.below(4);
        let field = |place| {
            let (node, is_required) = (Node::new(rng, depth), rng.one_in(2));
            let has_default = !is_required && node.default().is_some() && rng.one_in(2);
            Self { name: format!("f{place}"), node, is_required, has_default }
        };
        (0..count).map(field).collect()
    }
}

impl Node {
    fn new(rng: &mut Rng, depth: usize) -> Self {
        let scalar = |rng: &mut Rng| Self::Scalar(rng.below(SCALARS.len()));
        match rng.below(if depth == 0 { 6 } else { 15 }) {
            0..5 => scalar(rng),
            5 => Self::Nullable(scalar(rng).into()),
            6 | 7 => Self::List(Self::new(rng, depth - 1).into(), rng.pick(LISTS)),
            8 => Self::object(rng, depth - 1),
            9 => Self::Nullable(Self::object(rng, depth - 1).into()),
            10 | 11 => {
                // Neighbours among the scalars mostly share a type.
                let first = rng.below(SCALARS.len() - 1);
                let near = |rng: &mut Rng| Self::Scalar(first + rng.below(2));
                Self::Tuple(vec![near(rng), near(rng)], rng.one_in(2).then(|| near(rng).into()))
            }
            12 => Self::Map(scalar(rng).into(), rng.below(MAPS.len())),
            13 => {
                let first = rng.below(SCALARS.len() - 1);
                Self::Either([first, first + 1])
            }
            _ => Self::Union(vec![Field::several(rng, 0), Field::several(rng, 0)]),
        }
    }

    fn object(rng: &mut Rng, depth: usize) -> Self {
        Self::Object { fields: Field::several(rng, depth), is_closed: rng.one_in(2) }
    }

    fn default(&self) -> Option<&'static str> {
        match self {
            Self::Scalar(place) => Some(SCALARS[*place].2),
            Self::Nullable(inner) => inner.default(),
            _ => None,
        }
    }

    /// Its schema, without the braces.
    fn keywords(&self) -> String {
        match self {
            Self::Scalar(place) => format!(r#""type": "{}", {}"#, SCALARS[*place].1, SCALARS[*place].0),
            Self::Nullable(inner) => format!(r#""anyOf": [{{{}}}, {{"type": "null"}}]"#, inner.keywords()),
            Self::List(item, more) => format!(r#""type": "array", "items": {{{}}}{more}"#, item.keywords()),
            Self::Tuple(places, rest) => {
                let places: Vec<String> = places.iter().map(|place| format!("{{{}}}", place.keywords())).collect();
                let rest = rest.as_ref().map_or("false".to_owned(), |rest| format!("{{{}}}", rest.keywords()));
                format!(r#""type": "array", "minItems": 1, "prefixItems": [{}], "items": {rest}"#, places.join(", "))
            }
            Self::Map(values, keys) => {
                format!(r#""type": "object", "additionalProperties": {{{}}}, {}"#, values.keywords(), MAPS[*keys])
            }
            Self::Either(places) => {
                let [first, second] = places.map(|place| Self::Scalar(place).keywords());
                format!(r#""anyOf": [{{{first}}}, {{{second}}}]"#)
            }
            Self::Object { fields, is_closed } => object_keywords(fields, *is_closed, None),
            Self::Union(variants) => {
                let variant = |(tag, fields): (_, &Vec<_>)| format!("{{{}}}", object_keywords(fields, true, Some(tag)));
                format!(r#""oneOf": [{}]"#, variants.iter().enumerate().map(variant).collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// Each choice is a risky one once in `rarity`.
    fn value(&self, rng: &mut Rng, rarity: usize) -> String {
        match self {
            _ if rng.one_in(8 * rarity) => rng.pick(OF_OTHER_TYPES).to_owned(),
            Self::Scalar(place) if rng.one_in(rarity) => {
                rng.pick(&SCALARS[*place].3.split(' ').collect::<Vec<_>>()).to_owned()
            }
            Self::Scalar(place) => SCALARS[*place].2.to_owned(),
            Self::Nullable(_) if rng.one_in(3) => "null".to_owned(),
            Self::Nullable(inner) => inner.value(rng, rarity),
            Self::List(item, _) => {
                let count = if rng.one_in(rarity) { rng.below(4) } else { 1 };
                format!("[{}]", (0..count).map(|_| item.value(rng, rarity)).collect::<Vec<_>>().join(", "))
            }
            Self::Tuple(places, rest) => {
                let count = if rng.one_in(rarity) { rng.below(5) } else { places.len() };
                let all = places.iter().chain(std::iter::repeat(rest.as_deref().unwrap_or(&places[0])));
                format!("[{}]", all.take(count).map(|item| item.value(rng, rarity)).collect::<Vec<_>>().join(", "))
            }
            Self::Map(values, _) => {
                let keys = if rng.one_in(rarity) { rng.pick(&["", "b", "a b", "a cc"]) } else { "a" };
                let members = keys.split_whitespace().map(|key| format!(r#""{key}": {}"#, values.value(rng, rarity)));
                format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
            }
            Self::Either(places) => Self::Scalar(rng.pick(places)).value(rng, rarity),
            Self::Object { fields, .. } => object_value(fields, Vec::new(), rng, rarity),
            Self::Union(variants) => {
                let variant = rng.below(variants.len());
                let tag = if rng.one_in(4 * rarity) { rng.below(3) } else { variant };
                object_value(&variants[variant], vec![format!(r#""kind":"k{tag}""#)], rng, rarity)
            }
        }
    }
}

fn object_keywords(fields: &[Field], is_closed: bool, tag: Option<usize>) -> String {
    let mut properties = Vec::from_iter(tag.map(|tag| format!(r#""kind": {{"type": "string", "const": "k{tag}"}}"#)));
    let mut required = Vec::from_iter(tag.map(|_| r#""kind""#.to_owned()));
    for Field { name, node, is_required, has_default } in fields {
        let default = node.default().filter(|_| *has_default).map(|default| format!(r#", "default": {default}"#));
        properties.push(format!(r#""{name}": {{{}{}}}"#, node.keywords(), default.unwrap_or_default()));
        required.extend(is_required.then(|| format!(r#""{name}""#)));
    }
    let (properties, required, is_open) = (properties.join(", "), required.join(", "), !is_closed);
    format!(
        r#""type": "object", "required": [{required}], "additionalProperties": {is_open}, "properties": {{{properties}}}"#
    )
}

fn object_value(fields: &[Field], mut members: Vec<String>, rng: &mut Rng, rarity: usize) -> String {
    for field in fields {
        if !rng.one_in(if field.is_required { 8 * rarity } else { 3 }) {
            let member = format!("\"{}\"{}{}", field.name, rng.pick(&[":", " :\n"]), field.node.value(rng, rarity));
            members.insert(if rng.one_in(4) { 0 } else { members.len() }, member);
        }
    }
    if rng.one_in(4 * rarity) {
        members.push(rng.pick(&[r#""other":1"#, r#""f0":null"#, r#""\u00660":1"#, ""]).to_owned());
    }
    format!("{{{}}}", members.join(","))
}

/// Writes the schema of an object in `ID.json`, a table whose fact `v` has it, and values in `ID.values`.
pub fn write_schema(folder: &Path, id: &str, seed: u64) {
    let rng = &mut Rng(seed);
    let root = Node::object(rng, 2);
    let table = format!(
        "id: {id}_table\nversion: 1\ninput_data: {{v: {{schema: {id}.json}}}}\n\
         outputs: [{{name: n, expression: 'count([v])'}}]\n"
    );
    let values: Vec<String> = (0..VALUES).map(|number| root.value(rng, 2 + number % 8)).collect();
    fs::write(folder.join(format!("{id}.json")), format!("{{{}}}", root.keywords())).unwrap();
    fs::write(folder.join(format!("{id}.dmn.yaml")), table).unwrap();
    fs::write(folder.join(format!("{id}.values")), values.join("\n\n")).unwrap();
}
