//! From the XML of DMN 1.1 to 1.6 to a model. The files that it imports become part of it.

mod aliases;
mod boxed;
mod item_definitions;
mod links;
mod members;
mod table;

use std::collections::BTreeSet;

use super::engine::{self, Engine};
use super::feel::{Names, Op};
use super::files::{self, File};
use super::model::{Alias, Decision, Function, Input, Model, Service};
use super::names::unique;
use super::xml::{Document, Element};
use crate::Error;
use item_definitions::{Named, Types};
use links::{Linked, Targets};

/// Reads the logic of one file.
struct Reader<'a> {
    module: usize,
    types: Types<'a>,
    names: Names,
    engine: Engine,
    /// The language of an expression that names none.
    language: Option<&'a str>,
    notes: Vec<String>,
}

/// Reads every file into one model.
struct Assembly<'a> {
    files: &'a [File],
    roots: &'a [Element<'a>],
    linked: &'a [Linked<'a>],
    inputs: Targets<'a>,
    decisions: Targets<'a>,
    /// The item definitions that each file so far has or imports.
    types: Vec<Named>,
    aliases: Vec<Vec<Alias>>,
    /// The names that what is imported cannot have as a fact.
    taken: BTreeSet<String>,
    model: Model,
}

/// Reports the first fault in each of the model's elements.
pub fn model(files: &[File]) -> Result<Model, Vec<Error>> {
    let documents = files.iter().map(|file| Document::parse(&file.text, file.name.as_deref()));
    let documents = documents.collect::<Result<Vec<_>, _>>()?;
    let roots: Vec<_> = documents.iter().map(Document::root).collect();
    roots.iter().try_for_each(|root| check_root(*root))?;
    let (root, linked) = (roots[roots.len() - 1], links::in_order(files, &roots)?);
    let engine = Engine::of(root);
    let mut model = Model { name: root.name().unwrap_or_else(|| "model".to_owned()), engine, ..Model::default() };
    model.place = root.place();
    let has_variable = |element: Element<'_>| element.child("variable").is_some();
    let is_camunda = engine.is_known_camunda() || engine::is_exported_by_camunda(root);
    model.declares_inputs = !is_camunda && roots.iter().any(|root| engine::has_input_variables(*root));
    model.is_loosely_typed = !model.declares_inputs && (is_camunda || !root.children("decision").all(has_variable));
    let mut assembly = Assembly {
        files,
        roots: &roots,
        linked: &linked,
        inputs: Targets::new(files, &roots, "input", links::elements(&roots, "inputData")),
        decisions: Targets::new(files, &roots, "decision", linked.iter().map(|one| (one.module, one.element))),
        types: Vec::new(),
        aliases: Vec::new(),
        taken: root.elements().filter_map(|element| variable_name(element).ok()).collect(),
        model,
    };
    (0..files.len()).try_for_each(|module| assembly.add(module))?;
    let mut model = assembly.model;
    if root.child("decision").is_none() && model.functions.is_empty() && model.types.is_empty() {
        return Err(root.error("the model has no <decision>, knowledge model or item definition").into());
    }
    // What modellers call a model until someone renames it.
    if matches!(root.attribute("name"), None | Some("definitions" | "Definitions" | "DRD")) {
        model.name = model.decisions.last().map_or(model.name, |top| top.label.clone());
    }
    Ok(model)
}

fn check_root(root: Element<'_>) -> Result<(), Error> {
    if root.tag() != "definitions" || !root.namespace().contains("omg.org/spec/DMN/") {
        return Err(root.error("this is not a DMN model, whose root is <definitions> in a DMN namespace"));
    }
    Ok(())
}

impl<'a> Assembly<'a> {
    fn add(&mut self, module: usize) -> Result<(), Vec<Error>> {
        let (root, imports) = (self.roots[module], &self.files[module].imports);
        let is_own = module + 1 == self.roots.len();
        let mut types = Types::new(root, members::qualified(root, imports, |other| &self.types[other])?);
        let named = types.all();
        let members = members::of(root, imports, self.linked, &self.model)?;
        let names = Names {
            variables: members.visible,
            fields: members::fields(root).chain(std::mem::take(&mut self.model.fields)).collect(),
            types: named.iter().filter_map(|(name, ty)| Some((name.clone(), ty.clone().ok()?))).collect(),
            ..Names::default()
        };
        self.model.modules.push(members.module);
        let language = root.attribute("expressionLanguage");
        let mut reader = Reader { module, types, names, engine: self.model.engine, language, notes: Vec::new() };

        let mut errors = Vec::new();
        for element in root.children("inputData") {
            errors.extend(self.input(element, &mut reader, is_own).err());
        }
        for element in root.children("businessKnowledgeModel") {
            self.model.functions.push(reader.knowledge_model(element)?);
        }
        for linked in self.linked.iter().filter(|linked| linked.module == module) {
            self.aliases.push(aliases::of(linked.element, &self.model));
            errors.extend(self.decision(linked, &mut reader, is_own).err());
        }
        for element in root.children("decisionService") {
            let service = self.service(element, &mut reader)?;
            self.model.services.push(service);
        }
        if is_own {
            let other = root.children("import").filter(|import| !files::is_model(*import));
            self.model.notes.extend(other.map(|one| format!("{}: it is not a DMN model, so is not read", one.place())));
            if root.child("decision").is_none() {
                for name in root.children("itemDefinition").filter_map(Element::name) {
                    self.model.types.push((name.clone(), named[&name].clone()?));
                }
            }
        }
        self.types.push(named);
        self.model.fields = reader.names.fields;
        self.model.recased.extend(reader.names.recased);
        self.model.notes.extend(reader.notes);
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    /// What is imported keeps its name as a fact, unless another has that.
    fn fact_name(&mut self, name: &str, module: usize, is_own: bool) -> String {
        if is_own || self.taken.insert(name.to_owned()) {
            return name.to_owned();
        }
        let model = self.roots[module].name().unwrap_or_default().replace(['.', '`'], " ");
        let name = unique(format!("{model} {name}").trim(), |name| self.taken.contains(name));
        self.taken.insert(name.clone());
        name
    }

    fn input(&mut self, element: Element<'a>, reader: &mut Reader<'a>, is_own: bool) -> Result<(), Error> {
        let (variable, ty) = (variable_name(element)?, reader.types.of_variable(element)?);
        let name = self.fact_name(&variable, reader.module, is_own);
        self.model.inputs.push(Input { name, variable, module: reader.module, ty, place: element.place() });
        Ok(())
    }

    /// A fault in an imported decision matters only if that is needed.
    fn decision(&mut self, linked: &Linked<'a>, reader: &mut Reader<'a>, is_own: bool) -> Result<(), Error> {
        let Linked { module, element, requires, depends_on } = linked;
        let beside = |places: &BTreeSet<usize>| -> BTreeSet<usize> {
            places.iter().copied().filter(|place| self.linked[*place].module == *module).collect()
        };
        // In the standard, the name of a decision that is not required has no bearing on how text is read.
        let visible = beside(if self.model.declares_inputs { requires } else { depends_on });
        let spellings = aliases::spellings(requires, &visible, &self.aliases);
        reader.names.quoted = spellings.quoted;
        let logic = match reader.with_names(spellings.plain, |reader| reader.optional_logic_in(*element)) {
            Err(fault) if !is_own => Some(Op::Refused(fault).of([])),
            logic => logic?,
        };
        let variable = variable_name(*element)?;
        let decision = Decision {
            name: self.fact_name(&variable, *module, is_own),
            ty: reader.types.of_variable(*element)?,
            label: element.name().unwrap_or_else(|| variable.clone()),
            variable,
            module: *module,
            description: description(*element),
            aliases: self.aliases[self.aliases.len() - 1].clone(),
            requires: requires.clone(),
            depends_on: depends_on.clone(),
            logic,
            place: element.place(),
        };
        self.model.decisions.push(decision);
        Ok(())
    }

    /// A link that leads nowhere matters only if the service is called.
    fn service(&self, element: Element<'a>, reader: &mut Reader<'a>) -> Result<Service, Error> {
        let mut fault = None;
        let mut places = |tag, targets: &Targets<'a>| -> Vec<usize> {
            let found = element.children(tag).map(|link| targets.find(reader.module, link));
            found.filter_map(|place| place.map_err(|error| fault = Some(error)).ok()).collect()
        };
        let inputs = places("inputData", &self.inputs);
        let given = places("inputDecision", &self.decisions);
        let outputs = places("outputDecision", &self.decisions);
        if outputs.is_empty() {
            fault.get_or_insert_with(|| element.error("it has no <outputDecision>"));
        }
        Ok(Service {
            name: variable_name(element)?,
            module: reader.module,
            inputs,
            given,
            outputs,
            result: reader.types.result_of(element.child("variable"))?,
            fault,
            place: element.place(),
        })
    }
}

impl<'a> Reader<'a> {
    /// A fault in its logic matters only if it is called.
    fn knowledge_model(&mut self, element: Element<'a>) -> Result<Function, Error> {
        let logic = element.required_child("encapsulatedLogic").and_then(|logic| self.logic(logic));
        let result = self.types.result_of(element.child("variable"))?;
        Ok(Function {
            name: variable_name(element)?,
            module: self.module,
            description: description(element),
            logic: logic.unwrap_or_else(|fault| Op::Refused(fault).of([])),
            result: result.or(self.types.result_of(element.child("encapsulatedLogic"))?),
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

    fn note(&mut self, element: Element<'_>, note: impl std::fmt::Display) {
        self.notes.push(format!("{}: {note}", element.place()));
    }
}

fn description(element: Element<'_>) -> Option<String> {
    element.child("description").map(Element::text).filter(|text| !text.trim().is_empty())
}

fn variable_name(element: Element<'_>) -> Result<String, Error> {
    element.child("variable").filter(|variable| variable.name().is_some()).unwrap_or(element).required_name()
}
