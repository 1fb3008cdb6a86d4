//! A graph in GoRules' JSON Decision Model, as its file has it.

use std::borrow::Cow;
use std::collections::HashMap;

use spine_core::json::{Json, Kind};
use spine_core::limits;

use super::notes::Place;
use crate::Error;

pub struct Graph<'a> {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Whether any expression may read `$nodes`.
    pub reads_nodes: bool,
    /// Each request, and the response that is expected.
    pub tests: Vec<(Json<'a>, Json<'a>)>,
}

pub struct Node {
    pub name: String,
    pub place: Place,
    pub content: Content,
    pub transform: Transform,
}

pub enum Content {
    /// With the text of its schema.
    Input(Option<String>),
    Output(Option<String>),
    Table(Table),
    /// Each key, and its expression.
    Expressions(Vec<(String, String)>),
    Switch(Switch),
    /// Why it cannot be imported. That matters only if it can run.
    Refused(&'static str),
}

/// How a table or an expression node takes its input and gives its output.
#[derive(Default)]
pub struct Transform {
    pub input_field: Option<String>,
    pub output_path: Option<String>,
    pub is_loop: bool,
    pub passes_through: bool,
}

pub struct Table {
    pub collects: bool,
    pub inputs: Vec<Column>,
    pub outputs: Vec<Column>,
    /// For each rule, its description.
    pub descriptions: Vec<Option<String>>,
}

pub struct Column {
    pub name: String,
    pub field: Option<String>,
    /// The cells that are not empty, each with the index of its rule.
    pub cells: Vec<(usize, String)>,
}

pub struct Switch {
    pub collects: bool,
    pub statements: Vec<Statement>,
}

pub struct Statement {
    pub id: String,
    /// Empty for one that always holds.
    pub condition: String,
}

pub struct Edge {
    pub source: usize,
    pub target: usize,
    /// The id of a switch's statement.
    pub handle: Option<String>,
}

pub fn read(root: Json<'_>) -> Result<Graph<'_>, Error> {
    if root.kind() != Kind::Object || root.get("nodes").is_none() {
        return Err(Error::in_file(
            "it has no `nodes`, so it is not a GoRules graph; export one as JSON from the editor",
        ));
    }
    let file = Object::new(root, Place::default())?;
    let mut nodes = Vec::new();
    let mut ids = HashMap::new();
    for object in file.objects("nodes", "node")? {
        if nodes.len() == limits::NODES {
            return Err(Error::in_file(format!("it has more than {} nodes; split the graph", limits::NODES)));
        }
        if ids.insert(object.required("id")?, nodes.len()).is_some() {
            return Err(object.place.error("an earlier node has the same `id`; give each its own"));
        }
        nodes.push(node(&object)?);
    }
    let edges = file.objects("edges", "edge")?.iter().map(|object| edge(object, &ids)).collect::<Result<_, _>>()?;
    let tests = if root.get("tests").is_some_and(|tests| !tests.is_null()) {
        file.objects("tests", "test")?
    } else {
        Vec::new()
    };
    let reads_nodes = root.source().contains("$nodes") || root.source().contains("\\u00");
    Ok(Graph { nodes, edges, reads_nodes, tests: tests.iter().map(test).collect::<Result<_, _>>()? })
}

fn edge(object: &Object<'_>, ids: &HashMap<String, usize>) -> Result<Edge, Error> {
    let end = |key: &str| {
        let unknown = || object.place.error(format!("no node has the id in its `{key}`; remove the edge"));
        ids.get(&object.required(key)?).copied().ok_or_else(unknown)
    };
    Ok(Edge { source: end("sourceId")?, target: end("targetId")?, handle: object.text("sourceHandle")? })
}

fn test<'a>(object: &Object<'a>) -> Result<(Json<'a>, Json<'a>), Error> {
    match (object.json.get("input"), object.json.get("output")) {
        (Some(input), Some(output)) if input.kind() == Kind::Object => Ok((input, output)),
        _ => Err(object.place.error("it needs an `input` that is an object, and an `output`")),
    }
}

fn node(object: &Object<'_>) -> Result<Node, Error> {
    let name = object.text("name")?.map_or_else(|| object.required("id"), Ok)?;
    let place = Place::node(&name);
    let given = object.json.get("content").filter(|content| !content.is_null());
    let content = || Object::new(given.ok_or_else(|| place.error("it has no `content`"))?, place.clone());
    let schema = || if given.is_some() { content()?.text("schema") } else { Ok(None) };
    let read = match object.required("type")?.as_str() {
        "inputNode" => Content::Input(schema()?),
        "outputNode" => Content::Output(schema()?),
        "decisionTableNode" => Content::Table(table(&content()?)?),
        "expressionNode" => Content::Expressions(expressions(&content()?)?),
        "switchNode" => Content::Switch(switch(&content()?)?),
        "functionNode" => Content::Refused(
            "a function node runs JavaScript, which has no static meaning; \
             rewrite it as an expression node or a table, or compute its result first and pass that in the request",
        ),
        "customNode" => Content::Refused(
            "a custom node runs your service's own code; compute its result first, and pass that in the request",
        ),
        "decisionNode" => Content::Refused(
            "a decision node calls another graph; copy that graph's nodes into this one, or import it on its own",
        ),
        other => return Err(place.error(format!("ZEN has no node of the type `{other}`"))),
    };
    let is_transformed = matches!(read, Content::Table(_) | Content::Expressions(_));
    let transform = if is_transformed { transform(&content()?)? } else { Transform::default() };
    Ok(Node { name, place, content: read, transform })
}

fn transform(content: &Object<'_>) -> Result<Transform, Error> {
    let passes_through = content.json.get("passThrough").filter(|flag| !flag.is_null());
    let not_a_flag = || content.place.error("`passThrough` must be true or false");
    Ok(Transform {
        input_field: content.text("inputField")?,
        output_path: content.text("outputPath")?,
        is_loop: content.is_second("executionMode", ["single", "loop"])?,
        passes_through: passes_through.map_or(Some(false), Json::as_bool).ok_or_else(not_a_flag)?,
    })
}

fn table(content: &Object<'_>) -> Result<Table, Error> {
    let mut columns = Vec::new();
    let mut ids: HashMap<String, Vec<usize>> = HashMap::new();
    let inputs = content.objects("inputs", "input")?;
    for object in inputs.iter().chain(&content.objects("outputs", "output")?) {
        if columns.len() == 2 * limits::COLUMNS {
            return Err(content.place.error(format!("it has over {} inputs or outputs; split it", limits::COLUMNS)));
        }
        ids.entry(object.required("id")?).or_default().push(columns.len());
        let field = object.text("field")?.map(|field| field.trim().to_owned());
        let name = object.text("name")?.or(field.clone()).unwrap_or_else(|| (columns.len() + 1).to_string());
        columns.push(Column { name, field, cells: Vec::new() });
    }
    let mut descriptions = Vec::new();
    for (index, rule) in content.objects("rules", "rule")?.iter().enumerate() {
        for (id, cell) in rule.json.members() {
            for &column in ids.get(&*id.string()).into_iter().flatten() {
                let place = || rule.place.within(&format!("column `{}`", columns[column].name));
                let cell = cell.as_str().ok_or_else(|| place().error("a cell must be a string; put it in quotes"))?;
                if !cell.trim().is_empty() {
                    columns[column].cells.push((index, cell.trim().to_owned()));
                }
            }
        }
        descriptions.push(rule.text("_description")?);
    }
    let outputs = columns.split_off(inputs.len());
    Ok(Table {
        collects: content.is_second("hitPolicy", ["first", "collect"])?,
        inputs: columns,
        outputs,
        descriptions,
    })
}

fn expressions(content: &Object<'_>) -> Result<Vec<(String, String)>, Error> {
    let mut expressions = Vec::new();
    for object in content.objects("expressions", "expression")? {
        if expressions.len() == limits::COLUMNS {
            return Err(content.place.error(format!("it has over {} expressions; split it", limits::COLUMNS)));
        }
        expressions.extend(object.text("key")?.zip(object.text("value")?));
    }
    Ok(expressions)
}

fn switch(content: &Object<'_>) -> Result<Switch, Error> {
    let statement = |object: &Object<'_>| {
        let condition = object.json.get("condition").and_then(Json::as_str).unwrap_or_default().into_owned();
        Ok(Statement { id: object.required("id")?, condition })
    };
    let statements: Vec<_> =
        content.objects("statements", "branch")?.iter().map(statement).collect::<Result<_, Error>>()?;
    if statements.len() > limits::COLUMNS {
        return Err(content.place.error(format!("it has over {} branches; split it", limits::COLUMNS)));
    }
    Ok(Switch { collects: content.is_second("hitPolicy", ["first", "collect"])?, statements })
}

/// A JSON object, and what to call it in an error.
struct Object<'a> {
    json: Json<'a>,
    place: Place,
}

impl<'a> Object<'a> {
    fn new(json: Json<'a>, place: Place) -> Result<Self, Error> {
        if json.kind() == Kind::Object {
            Ok(Self { json, place })
        } else {
            Err(place.error(format!("expected an object, found {}", json.describe())))
        }
    }

    /// The editor saves what is not filled in as a blank, or as null.
    fn text(&self, key: &str) -> Result<Option<String>, Error> {
        let Some(value) = self.json.get(key).filter(|value| !value.is_null()) else { return Ok(None) };
        let text = value.as_str().ok_or_else(|| self.place.error(format!("`{key}` must be a string")))?;
        Ok(Some(text).filter(|text| !text.trim().is_empty()).map(Cow::into_owned))
    }

    fn required(&self, key: &str) -> Result<String, Error> {
        self.text(key)?.ok_or_else(|| self.place.error(format!("it has no `{key}`")))
    }

    /// The first is the default.
    fn is_second(&self, key: &str, [first, second]: [&str; 2]) -> Result<bool, Error> {
        match self.text(key)? {
            Some(word) if word == second => Ok(true),
            Some(word) if word != first => Err(self.place.error(format!("`{key}` must be `{first}` or `{second}`"))),
            _ => Ok(false),
        }
    }

    fn objects(&self, key: &str, noun: &str) -> Result<Vec<Self>, Error> {
        let list = self.json.get(key).filter(|list| list.kind() == Kind::Array);
        let list = list.ok_or_else(|| self.place.error(format!("`{key}` must be a list")))?;
        if list.items().count() > limits::ITEMS {
            return Err(self.place.error(format!("`{key}` has more than {} items", limits::ITEMS)));
        }
        let object =
            |(index, json): (usize, Json<'a>)| Self::new(json, self.place.within(&format!("{noun} {}", index + 1)));
        list.items().enumerate().map(object).collect()
    }
}
