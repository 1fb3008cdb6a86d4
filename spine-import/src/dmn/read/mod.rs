//! From the XML of DMN 1.1 to 1.6 to a model.

mod boxed;
mod item_definitions;
mod table;

use std::collections::HashMap;

use super::feel::Names;
use super::model::{Decision, Input, Model, Requirement};
use super::xml::Element;
use crate::Error;
use item_definitions::Types;

/// Reads the logic of one model.
struct Reader<'a> {
    types: Types<'a>,
    names: Names,
    /// The language of an expression that names none.
    language: Option<&'a str>,
}

/// Reports the first fault in each of the model's elements.
pub fn model(root: Element<'_>) -> Result<Model, Vec<Error>> {
    if root.tag() != "definitions" || !root.namespace().contains("omg.org/spec/DMN/") {
        return Err(root.error("this is not a DMN model, whose root is <definitions> in a DMN namespace").into());
    }
    if let Some(import) = root.child("import") {
        return Err(import.error("a model that imports another is not read: merge them into one file").into());
    }
    let decisions = in_order(root)?;
    if decisions.is_empty() {
        return Err(root.error("the model has no <decision>").into());
    }
    let mut reader =
        Reader { types: Types::new(root), names: names(root)?, language: root.attribute("expressionLanguage") };
    let mut model = Model { name: root.name().unwrap_or_else(|| "model".to_owned()), ..Model::default() };
    let has_variable = |element: Element<'_>| element.child("variable").is_some();
    let is_camunda = root.attribute("exporter").is_some_and(|exporter| exporter.contains("Camunda"));
    model.declares_inputs = !is_camunda && root.children("inputData").any(has_variable);
    model.is_loosely_typed = !model.declares_inputs && (is_camunda || !root.children("decision").all(has_variable));
    let mut errors = Vec::new();
    for input in root.children("inputData") {
        errors.extend(reader.input(input).map(|input| model.inputs.push(input)).err());
    }
    for function in root.children("businessKnowledgeModel") {
        let logic = function.required_child("encapsulatedLogic").and_then(|logic| reader.logic(logic));
        errors.extend(
            logic.and_then(|logic| Ok((variable_name(function)?, logic))).map(|one| model.functions.push(one)).err(),
        );
    }
    for (element, required) in &decisions {
        let mut requires: Vec<_> =
            required.iter().flat_map(|&index| requirements(decisions[index].0, index, &model)).collect();
        let declared: Vec<_> = requires.iter().filter(|one| one.is_declared).map(|one| one.name.clone()).collect();
        requires.retain(|one| one.is_declared || !declared.contains(&one.name));
        errors.extend(reader.decision(*element, requires).map(|decision| model.decisions.push(decision)).err());
    }
    let services = root.children("decisionService");
    model.services = services.map(|service| (service.name().unwrap_or_default(), service.place())).collect();
    // What modellers call a model until someone renames it.
    if matches!(root.attribute("name"), None | Some("definitions" | "Definitions" | "DRD")) {
        model.name = model.decisions.last().map_or(model.name, |top| top.label.clone());
    }
    model.fields = reader.names.fields;
    if errors.is_empty() { Ok(model) } else { Err(errors) }
}

impl<'a> Reader<'a> {
    fn input(&mut self, element: Element<'a>) -> Result<Input, Error> {
        Ok(Input { name: variable_name(element)?, ty: self.types.of_variable(element)?, place: element.place() })
    }

    fn decision(&mut self, element: Element<'a>, requires: Vec<Requirement>) -> Result<Decision, Error> {
        let names = requires.iter().map(|required| required.name.clone());
        let logic = self.with_names(names, |reader| reader.optional_logic_in(element))?;
        Ok(Decision {
            name: variable_name(element)?,
            ty: self.types.of_variable(element)?,
            label: element.name().map_or_else(|| variable_name(element), Ok)?,
            description: element.child("description").map(Element::text).filter(|text| !text.trim().is_empty()),
            requires,
            logic,
            place: element.place(),
        })
    }

    fn with_names<T>(&mut self, names: impl IntoIterator<Item = String>, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.names.variables.len();
        self.names.variables.extend(names);
        let read = read(self);
        self.names.variables.truncate(outer);
        read
    }
}

fn variable_name(element: Element<'_>) -> Result<String, Error> {
    element.child("variable").filter(|variable| variable.name().is_some()).unwrap_or(element).required_name()
}

/// The names that every expression can use.
fn names(root: Element<'_>) -> Result<Names, Error> {
    let (mut names, mut seen) = (Names::default(), HashMap::new());
    for element in root.elements() {
        let is_visible = matches!(element.tag(), "inputData" | "businessKnowledgeModel" | "decisionService");
        if !is_visible && element.tag() != "decision" {
            continue;
        }
        let name = variable_name(element)?;
        // Camunda's elements have no variable, and their names are only labels.
        if element.child("variable").is_some()
            && let Some(earlier) = seen.insert(name.clone(), element)
        {
            return Err(element.error(format!("the name `{name}` is also used at {}", earlier.place())));
        }
        names.variables.extend(is_visible.then_some(name));
    }
    for element in root.descendants() {
        match element.tag() {
            "itemComponent" | "output" | "column" => names.fields.extend(element.name()),
            "context" if element.children("contextEntry").all(|entry| entry.child("variable").is_some()) => {
                names.fields.extend(element.children("contextEntry").filter_map(|entry| variable_name(entry).ok()));
            }
            _ => {}
        }
    }
    Ok(names)
}

/// The standard reads a decision by its name, Camunda 8 by its id, and Camunda 7 by the names of
/// its outputs. The last two never hide an input that the model declares.
fn requirements(element: Element<'_>, decision: usize, model: &Model) -> Vec<Requirement> {
    let (mut aliases, is_declared) = (Vec::new(), element.child("variable").is_some());
    if !is_declared || !model.declares_inputs {
        let tables = element.children("decisionTable").filter(|_| !is_declared);
        let outputs: Vec<_> = tables.flat_map(|table| table.children("output")).collect();
        aliases.extend(outputs.iter().filter_map(|output| Some((output.name()?, outputs.len() > 1))));
        let id =
            element.attribute("id").filter(|id| id.chars().all(|letter| letter.is_alphanumeric() || letter == '_'));
        aliases.extend(id.map(|id| (id.to_owned(), false)));
    }
    aliases.retain(|(name, _)| !(model.declares_inputs && model.inputs.iter().any(|input| input.name == *name)));
    let own = variable_name(element).map(|name| Requirement { name, decision, is_output: false, is_declared });
    let aliases =
        aliases.into_iter().map(|(name, is_output)| Requirement { name, decision, is_output, is_declared: false });
    own.into_iter().chain(aliases).collect()
}

/// The decisions, each with the places of the earlier ones that it requires.
fn in_order(root: Element<'_>) -> Result<Vec<(Element<'_>, Vec<usize>)>, Error> {
    let decisions: Vec<_> = root.children("decision").collect();
    if let Some(excess) = decisions.get(spine_core::limits::NODES) {
        return Err(excess.error(format!("a model can have at most {} decisions", spine_core::limits::NODES)));
    }
    let find = |link: Element<'_>| {
        let href = link.attribute("href").unwrap_or_default();
        let found = decisions.iter().position(|decision| decision.attribute("id") == href.rsplit('#').next());
        found.ok_or_else(|| link.error(format!("the model has no decision `{href}`")))
    };
    let required = |decision: &Element<'_>| {
        let links = decision.children("informationRequirement").flat_map(|one| one.children("requiredDecision"));
        links.map(find).collect::<Result<Vec<_>, _>>()
    };
    let required = decisions.iter().map(required).collect::<Result<Vec<_>, _>>()?;
    let (mut places, mut ordered) = (vec![None; decisions.len()], Vec::new());
    while let Some(first) = places.iter().position(Option::is_none) {
        let mut path = vec![first];
        while let Some(&next) = required[path[path.len() - 1]].iter().find(|&&next| places[next].is_none()) {
            if let Some(start) = path.iter().position(|&earlier| earlier == next) {
                let name = |&index: &usize| format!("`{}`", decisions[index].name().unwrap_or_default());
                let cycle: Vec<_> = path[start..].iter().chain([&next]).map(name).collect();
                return Err(decisions[next].error(format!("decisions form a cycle: {}", cycle.join(" requires "))));
            }
            path.push(next);
        }
        let ready = path[path.len() - 1];
        places[ready] = Some(ordered.len());
        ordered.push((decisions[ready], required[ready].iter().filter_map(|&index| places[index]).collect()));
    }
    Ok(ordered)
}
