//! The names that can be used at a place in a file.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use spine_core::diagnostic::Diagnostics;
use spine_core::document::{Entry, Node};
use spine_core::feel::functions::Builtin;
use spine_core::files::{FileKind, Files};
use spine_core::policy::{self, Policy};
use spine_core::shape::Shape;
use spine_core::table::Table;
use spine_core::value::Value;
use spine_source::{is_library, is_workflow};

use super::{Draft, Kind, Name};

impl Draft {
    /// Of two with one name, the first is the one that an expression reads. It is `None` if the file is not YAML.
    pub fn names(&mut self, file: &Path, offset: usize) -> Option<Vec<Name>> {
        let document = self.loader.document(file, None, &mut Diagnostics::default())?;
        let mut definitions = Vec::new();
        self.add_definitions(&document, &mut HashSet::new(), &mut definitions);
        let mut names = if is_workflow(&document) {
            self.in_workflow(&document, offset)
        } else if is_library(&document) {
            parameters(&document, offset)
        } else {
            self.in_table(&document)
        };
        names.extend(definitions);
        names.extend(
            Builtin::ALL.iter().filter(|builtin| builtin.is_function()).map(|builtin| Name::of_builtin(*builtin)),
        );
        Some(names)
    }

    fn workflow(&self) -> Option<Arc<Policy>> {
        self.policies.iter().find(|policy| policy.lone_table().is_none()).cloned()
    }

    fn named_by(&mut self, kind: FileKind, path: &Node) -> Option<Node> {
        self.loader.file(kind, path.text().ok()?, path, &mut Diagnostics::default())
    }

    /// Those of a file, of the libraries that it uses, and of a workflow that it extends.
    fn add_definitions(&mut self, document: &Node, seen: &mut HashSet<u32>, names: &mut Vec<Name>) {
        if !seen.insert(document.span.file) {
            return;
        }
        if is_library(document) {
            let library = self.loader.library(document, &mut Diagnostics::default());
            // A workflow may have replaced a constant's values.
            let in_use = self
                .policies
                .iter()
                .flat_map(|policy| policy.constants.iter().chain(policy.tables().flat_map(|table| &table.constants)));
            let constants = in_use.chain(library.iter().flat_map(|library| &library.constants));
            for entry in entries(document, "constants") {
                let checked = constants.clone().find(|constant| *constant.name == *entry.key);
                names.push(checked.map_or_else(|| declared(entry, Kind::Constant), |one| Name::of_constant(one)));
            }
            for entry in entries(document, "functions") {
                let checked = library.iter().flat_map(|library| &library.functions).find(|one| *one.name == *entry.key);
                names.push(checked.map_or_else(|| declared(entry, Kind::Function), |one| Name::of_function(one)));
            }
        }
        for (key, kind) in [("uses", FileKind::Library), ("extends", FileKind::Extended)] {
            for path in document.get(key).map(Node::one_or_many).unwrap_or_default() {
                if let Some(used) = self.named_by(kind, path) {
                    self.add_definitions(&used, seen, names);
                }
            }
        }
    }

    /// A file's own `input_data`, or else that of a workflow which it extends.
    fn facts(&mut self, document: &Node) -> Vec<Name> {
        let (mut layers, mut names) = (vec![document.clone()], Vec::<Name>::new());
        let mut seen = HashSet::new();
        while let Some(layer) = layers.pop().filter(|layer| seen.insert(layer.span.file)) {
            for entry in entries(&layer, "input_data") {
                let path = entry.value.get("schema");
                let schema =
                    path.and_then(|path| self.loader.schema(path.text().ok()?, path, &mut Diagnostics::default()));
                let name = Name::new(&entry.key, Kind::Fact, Some(entry.key_span));
                names.push(schema.map_or(name.clone(), |schema| name.shaped(&Shape::checked(schema))));
            }
            layers.extend(layer.get("extends").and_then(|path| self.named_by(FileKind::Extended, path)));
        }
        names
    }

    /// The workflow's facts, and each node that could be checked.
    fn facts_and_nodes(&mut self, workflow: &Node) -> Vec<Name> {
        let mut names = self.facts(workflow);
        names.extend(self.workflow().iter().flat_map(|policy| &policy.nodes).map(of_node));
        names
    }

    fn in_workflow(&mut self, document: &Node, offset: usize) -> Vec<Name> {
        let mut names = self.facts_and_nodes(document);
        let written = document.get("nodes").and_then(|nodes| nodes.items().ok()).unwrap_or_default();
        for node in written {
            let Some((id, span)) = node.get("id").and_then(|id| Some((id.text().ok()?, id.span))) else { continue };
            match names.iter().find(|name| name.name == id) {
                // A node's own conditions name its outputs.
                Some(known) if holds(node, offset) => names.extend(known.outputs.clone()),
                Some(_) => {}
                None => names.push(Name::new(id, Kind::Node, Some(span))),
            }
        }
        names
    }

    /// What the node that uses a table gives it. `None` if there is no such node.
    fn given_to(&mut self, table: &Node) -> Option<Vec<Name>> {
        let workflow = self.root.clone().filter(is_workflow)?;
        let (node, _) = self.loader.tables_of(&workflow).into_iter().find(|(_, used)| used.span == table.span)?;
        let known = self.facts_and_nodes(&workflow);
        let inputs = node.get("inputs").map(|inputs| policy::read_inputs(inputs, &mut Diagnostics::default()));
        let input = |input: &policy::Input<'_>| {
            let target = known.iter().find(|name| name.name == input.target).cloned();
            target.unwrap_or_else(|| Name::new(input.target, Kind::Node, Some(input.span))).alias(input.name)
        };
        let mut names: Vec<Name> = inputs.iter().flatten().map(input).collect();
        for entry in entries(&node, "for_each") {
            let list = entry.value.text().ok().and_then(|path| self.resolve(&names, path));
            let item = list.map_or_else(|| declared(entry, Kind::Fact), |list| list.item().alias(&entry.key));
            names.push(Name { kind: Kind::Fact, span: Some(entry.key_span), ..item });
        }
        Some(names)
    }

    fn in_table(&mut self, document: &Node) -> Vec<Name> {
        let mut tables = self.policies.iter().flat_map(|policy| policy.tables());
        let table = tables.find(|table| table.id_span.file == document.span.file).cloned();
        drop(tables);
        let mut facts = self.given_to(document).unwrap_or_else(|| self.facts(document));
        if facts.is_empty() {
            // A table that declares no facts implies them.
            let implied = table.iter().flat_map(|table| &table.facts.fields);
            facts.extend(implied.map(|fact| Name::new(&fact.name, Kind::Fact, None).shaped(&fact.shape)));
        }

        let steps = document.get("let").map(|steps| steps.entries_in_order(&mut Diagnostics::default()));
        let steps = steps.into_iter().flatten().map(|step| declared(step, Kind::Step));
        let columns = steps.chain(declarations(document, "inputs", Kind::Input));
        let mut names: Vec<Name> = columns.map(|column| self.column(column, table.as_deref(), &facts)).collect();
        names.extend(facts);
        for output in declarations(document, "outputs", Kind::Output) {
            let checked = table.iter().flat_map(|table| &table.outputs).find(|checked| checked.name == output.name);
            names.push(
                checked
                    .map_or(output.clone(), |checked| Name { declared: output.declared, ..Name::of_output(checked) }),
            );
        }
        names
    }

    /// One that is just a path has the members and the values of what it leads to.
    fn column(&self, mut column: Name, table: Option<&Table>, facts: &[Name]) -> Name {
        let declared = column.declared.clone();
        let expression = declared.as_ref().and_then(|node| node.get("expression").unwrap_or(node).text().ok());
        if let Some(fact) = self.resolve(facts, expression.unwrap_or(&column.name).trim())
            && column.values.is_empty()
        {
            column = Name { name: column.name, kind: column.kind, span: column.span, ..fact };
        }
        if let Some(checked) = table.iter().flat_map(|table| &table.columns).find(|one| one.name == column.name) {
            column = column.of_column(checked);
        }
        column.about.extend(expression.filter(|text| *text != column.name).map(|text| format!("= {}", text.trim())));
        column
    }
}

fn of_node(node: &policy::Node) -> Name {
    let mut name = Name::new(&node.id, Kind::Node, Some(node.span)).shaped(&node.shape());
    name.about.extend(node.source.clone());
    name.outputs = node.decision().iter().flat_map(|decision| &decision.table.outputs).map(Name::of_output).collect();
    name
}

fn entries<'a>(node: &'a Node, key: &str) -> &'a [Entry] {
    node.get(key).and_then(|map| map.entries().ok()).unwrap_or_default()
}

fn holds(node: &Node, offset: usize) -> bool {
    (node.span.start as usize..=node.span.end as usize).contains(&offset)
}

fn declared(entry: &Entry, kind: Kind) -> Name {
    with_declaration(Name::new(&entry.key, kind, Some(entry.key_span)), &entry.value)
}

/// The inputs or the outputs of a table. Each may be just its name.
fn declarations(table: &Node, key: &str, kind: Kind) -> Vec<Name> {
    let one = |item: &Node| {
        let name = item.get("name").unwrap_or(item);
        Some(with_declaration(Name::new(name.text().ok()?, kind, Some(name.span)), item))
    };
    table.get(key).map(Node::one_or_many).unwrap_or_default().iter().filter_map(one).collect()
}

fn with_declaration(name: Name, declaration: &Node) -> Name {
    let listed = declaration.get("values").map(Node::one_or_many).unwrap_or_default();
    let values = listed.iter().filter_map(|value| value.text().ok().map(Value::from)).collect();
    Name { values, declared: Some(declaration.clone()), ..name }
}

/// Those of the function that the offset is in, or that comes last before it.
fn parameters(library: &Node, offset: usize) -> Vec<Name> {
    let function = entries(library, "functions").iter().rfind(|function| function.key_span.start as usize <= offset);
    let written = function.and_then(|function| function.value.get("parameters"));
    let parameter = |entry: &Entry| {
        let mut name = declared(entry, Kind::Parameter);
        name.about.extend(entry.value.get("type").unwrap_or(&entry.value).text().map(str::to_owned));
        name
    };
    written.iter().flat_map(|written| written.entries_in_order(&mut Diagnostics::default())).map(parameter).collect()
}
