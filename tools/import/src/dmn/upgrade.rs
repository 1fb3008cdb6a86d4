//! The draft of DMN 1.0 that Camunda's first editor saved, written again as DMN 1.1.
//!
//! In the draft a column lists its entries, and a rule names those that it uses by id. The new text
//! has each column and rule on its old line, so that errors point into the user's file.

use std::collections::HashMap;

use super::xml::{Document, Element};
use crate::Error;

const DRAFT: &str = "http://www.omg.org/spec/DMN/20130901";
const ROOT: &str = r#"<definitions xmlns="http://www.omg.org/spec/DMN/20151101/dmn.xsd" exporter="Camunda""#;

/// Any other text is left as it is.
pub fn if_draft(text: String) -> Result<String, Error> {
    if text.contains(DRAFT) {
        let document = Document::parse(&text, None)?;
        if (document.root().tag(), document.root().namespace()) == ("Definitions", DRAFT) {
            return upgraded(document.root());
        }
    }
    Ok(text)
}

fn upgraded(root: Element<'_>) -> Result<String, Error> {
    let mut types = HashMap::new();
    for definition in root.children("ItemDefinition") {
        let name = definition.required_child("typeDefinition")?.text();
        types.insert(definition.attribute("id").unwrap_or_default(), name.trim().to_owned());
    }
    let mut writer = Writer { text: String::new(), line: 1, types };
    writer.add(root, &format!("{ROOT}{}>", attributes(root, &["expressionLanguage"])));
    for element in root.elements().filter(|element| element.tag() != "ItemDefinition") {
        let is_table_alone = element.tag() == "Decision" && element.elements().count() == 1;
        let Some(table) = element.child("DecisionTable").filter(|_| is_table_alone) else {
            return Err(element.error("of the draft of DMN 1.0, only tables are read: draw this in DMN 1.1 or later"));
        };
        writer.add(element, &format!("<decision{}>", attributes(element, &["id", "name"])));
        writer.table(table)?;
        writer.text += "</decision>";
    }
    Ok(writer.text + "</definitions>")
}

struct Writer<'a> {
    text: String,
    line: usize,
    /// The names of types, by the ids of their definitions.
    types: HashMap<&'a str, String>,
}

impl Writer<'_> {
    fn add(&mut self, source: Element<'_>, xml: &str) {
        let line = source.line().max(self.line);
        self.text += &"\n".repeat(line - self.line);
        self.text += xml;
        self.line = line;
    }

    fn table(&mut self, table: Element<'_>) -> Result<(), Error> {
        self.add(table, &format!("<decisionTable{}>", attributes(table, &["hitPolicy", "aggregation"])));
        let clauses: Vec<_> = table.children("clause").collect();
        let mut entries = HashMap::new();
        for (column, clause) in clauses.iter().enumerate() {
            self.column(*clause)?;
            for entry in clause.children("inputEntry").chain(clause.children("outputEntry")) {
                entries.insert(entry.attribute("id").unwrap_or_default(), (column, entry));
            }
        }
        for rule in table.children("rule") {
            let mut cells = vec![Vec::new(); clauses.len()];
            for link in rule.children("condition").chain(rule.children("conclusion")) {
                let found = entries.get(link.text().trim()).ok_or_else(|| link.error("no entry has this id"))?;
                cells[found.0].push(found.1);
            }
            let description = rule.child("description").map(Element::text).unwrap_or_default();
            self.add(rule, &format!("<rule><description>{}</description>", escaped(&description)));
            for (clause, cell) in clauses.iter().zip(cells) {
                let tag = if clause.child("inputExpression").is_some() { "inputEntry" } else { "outputEntry" };
                self.text += &match cell[..] {
                    [] => format!("<{tag}/>"),
                    [entry] => expression(tag, "", entry),
                    _ => return Err(rule.error("it has two entries of one <clause>: make it two rules")),
                };
            }
            self.text += "</rule>";
        }
        self.text += "</decisionTable>";
        Ok(())
    }

    fn column(&mut self, clause: Element<'_>) -> Result<(), Error> {
        let xml = match clause.child("inputExpression") {
            Some(input) => {
                let ty = self.type_ref(input.child("itemDefinition"))?;
                format!("<input>{}</input>", expression("inputExpression", &ty, input))
            }
            None => {
                let name = clause.foreign_attribute("output").or(clause.attribute("name")).unwrap_or_default();
                format!(r#"<output name="{}"{}/>"#, escaped(name), self.type_ref(clause.child("outputDefinition"))?)
            }
        };
        self.add(clause, &xml);
        Ok(())
    }

    fn type_ref(&self, link: Option<Element<'_>>) -> Result<String, Error> {
        let Some(link) = link else { return Ok(String::new()) };
        let id = link.attribute("href").unwrap_or_default().trim_start_matches('#');
        let name = self.types.get(id).ok_or_else(|| link.error("no <ItemDefinition> has this id"))?;
        Ok(format!(r#" typeRef="{}""#, escaped(name)))
    }
}

fn expression(tag: &str, type_ref: &str, source: Element<'_>) -> String {
    let text = escaped(&source.child("text").map(Element::text).unwrap_or_default());
    format!("<{tag}{type_ref}{}><text>{text}</text></{tag}>", attributes(source, &["expressionLanguage"]))
}

fn attributes(element: Element<'_>, names: &[&str]) -> String {
    let attribute = |name: &&str| Some(format!(r#" {name}="{}""#, escaped(element.attribute(name)?)));
    names.iter().filter_map(attribute).collect()
}

/// On one line.
fn escaped(text: &str) -> String {
    quick_xml::escape::escape(text).replace('\n', "&#10;")
}
