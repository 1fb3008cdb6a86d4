//! From the XML of DMN 1.1 to 1.6 to a model.

mod aliases;
mod boxed;
mod item_definitions;
mod table;

use std::collections::{BTreeSet, HashMap};

use super::engine::{self, Engine};
use super::feel::Names;
use super::model::{Alias, Decision, Input, Model};
use super::xml::Element;
use crate::Error;
use item_definitions::Types;

/// Reads the logic of one model.
struct Reader<'a> {
    types: Types<'a>,
    names: Names,
    engine: Engine,
    /// The language of an expression that names none.
    language: Option<&'a str>,
}

/// A decision, with the places of the earlier ones that it needs.
struct Linked<'a> {
    element: Element<'a>,
    requires: BTreeSet<usize>,
    depends_on: BTreeSet<usize>,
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
    let engine = Engine::of(root);
    let language = root.attribute("expressionLanguage");
    let mut reader = Reader { types: Types::new(root), names: names(root)?, engine, language };
    let mut model = Model { name: root.name().unwrap_or_else(|| "model".to_owned()), engine, ..Model::default() };
    let has_variable = |element: Element<'_>| element.child("variable").is_some();
    let is_camunda = engine.is_known_camunda() || engine::is_exported_by_camunda(root);
    model.declares_inputs = !is_camunda && engine::has_input_variables(root);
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
    let aliases: Vec<_> = decisions.iter().map(|linked| aliases::of(linked.element, &model)).collect();
    for (linked, own) in decisions.into_iter().zip(&aliases) {
        // In the standard, the name of a decision that is not required has no bearing on how text is read.
        let visible = if model.declares_inputs { &linked.requires } else { &linked.depends_on };
        let spellings = aliases::spellings(&linked.requires, visible, &aliases);
        reader.names.quoted = spellings.quoted;
        match reader.with_names(spellings.plain, |reader| reader.decision(linked, own.clone())) {
            Ok(decision) => model.decisions.push(decision),
            Err(error) => errors.push(error),
        }
    }
    let services = root.children("decisionService");
    model.services = services.map(|service| (service.name().unwrap_or_default(), service.place())).collect();
    // What modellers call a model until someone renames it.
    if matches!(root.attribute("name"), None | Some("definitions" | "Definitions" | "DRD")) {
        model.name = model.decisions.last().map_or(model.name, |top| top.label.clone());
    }
    model.fields = reader.names.fields;
    model.recased = reader.names.recased;
    if errors.is_empty() { Ok(model) } else { Err(errors) }
}

impl<'a> Reader<'a> {
    fn input(&mut self, element: Element<'a>) -> Result<Input, Error> {
        Ok(Input { name: variable_name(element)?, ty: self.types.of_variable(element)?, place: element.place() })
    }

    fn decision(&mut self, linked: Linked<'a>, aliases: Vec<Alias>) -> Result<Decision, Error> {
        let Linked { element, requires, depends_on } = linked;
        let logic = self.optional_logic_in(element)?;
        Ok(Decision {
            name: variable_name(element)?,
            ty: self.types.of_variable(element)?,
            label: element.name().map_or_else(|| variable_name(element), Ok)?,
            description: element.child("description").map(Element::text).filter(|text| !text.trim().is_empty()),
            aliases,
            requires,
            depends_on,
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

/// The decisions, each after those that it requires.
fn in_order(root: Element<'_>) -> Result<Vec<Linked<'_>>, Error> {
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
    let (mut places, mut ordered) = (vec![None; decisions.len()], Vec::<Linked<'_>>::new());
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
        let requires: BTreeSet<usize> = required[ready].iter().filter_map(|&index| places[index]).collect();
        let indirect = requires.iter().flat_map(|&place| &ordered[place].depends_on);
        let depends_on = indirect.chain(&requires).copied().collect();
        ordered.push(Linked { element: decisions[ready], requires, depends_on });
    }
    Ok(ordered)
}
