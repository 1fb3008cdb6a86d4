//! The names that one file has. What it imports goes by `import.name`, at any depth.

use std::collections::{BTreeMap, HashMap};

use spine_core::feel::functions::Builtin;
use spine_core::limits;

use super::links::Linked;
use super::variable_name;
use crate::Error;
use crate::dmn::model::{Invocable, Member, Model, Module};
use crate::dmn::xml::Element;

pub struct Members {
    pub module: Module,
    /// Those that every expression can use. The file's own decisions must be required.
    pub visible: Vec<String>,
}

/// What the imported files name, under the names that this one has for it.
pub fn qualified<'t, T: Clone + 't>(
    root: Element<'_>,
    imports: &[(String, usize)],
    of_file: impl Fn(usize) -> &'t BTreeMap<String, T>,
) -> Result<BTreeMap<String, T>, Error> {
    let mut all = BTreeMap::new();
    for (prefix, file) in imports {
        for (name, named) in of_file(*file) {
            let name = if prefix.is_empty() { name.clone() } else { format!("{prefix}.{name}") };
            all.entry(name).or_insert_with(|| named.clone());
        }
        if all.len() > limits::ITEMS {
            return Err(root.error(format!("its imports bring in more than {} names", limits::ITEMS)));
        }
    }
    Ok(all)
}

/// `model` holds the files before this one.
pub fn of(
    root: Element<'_>,
    imports: &[(String, usize)],
    linked: &[Linked<'_>],
    model: &Model,
) -> Result<Members, Error> {
    refuse_repeated_names(root)?;
    let mut members = qualified(root, imports, |file| &model.modules[file].members)?;
    let mut visible: Vec<String> = members.keys().cloned().collect();
    for (place, decision) in linked.iter().enumerate().filter(|(_, one)| one.module == model.modules.len()) {
        members.insert(variable_name(decision.element)?, Member::Decision(place));
    }
    let inputs = (model.inputs.len()..).map(Member::Input).zip(root.children("inputData"));
    let services = (model.services.len()..).map(|place| Member::Invocable(Invocable::Service(place)));
    let functions = (model.functions.len()..).map(|place| Member::Invocable(Invocable::Function(place)));
    // A service that is only called from outside may be named `date`, and hides nothing.
    let services = services.zip(root.children("decisionService")).filter(|(_, service)| {
        service.name().and_then(|name| Builtin::named(&name)).is_none() || is_required(*service, root)
    });
    for (member, element) in inputs.chain(services).chain(functions.zip(root.children("businessKnowledgeModel"))) {
        let name = variable_name(element)?;
        visible.push(name.clone());
        members.insert(name, member);
    }
    let namespace = root.attribute("namespace").unwrap_or_default().to_owned();
    Ok(Members { module: Module { namespace, members }, visible })
}

fn is_required(service: Element<'_>, root: Element<'_>) -> bool {
    let mut links = root.descendants().filter(|element| element.tag() == "requiredKnowledge");
    links.any(|link| link.attribute("href").and_then(|href| href.rsplit('#').next()) == service.attribute("id"))
}

/// Camunda's elements have no variable, and their names are only labels.
fn refuse_repeated_names(root: Element<'_>) -> Result<(), Error> {
    let mut seen = HashMap::new();
    let tags = ["inputData", "businessKnowledgeModel", "decisionService", "decision"];
    for element in root.elements().filter(|one| tags.contains(&one.tag()) && one.child("variable").is_some()) {
        let name = variable_name(element)?;
        if let Some(earlier) = seen.insert(name.clone(), element) {
            return Err(element.error(format!("the name `{name}` is also used at {}", earlier.place())));
        }
    }
    Ok(())
}

/// The names of the fields of every structure in a file.
pub fn fields(root: Element<'_>) -> impl Iterator<Item = String> {
    root.descendants().flat_map(move |element| match element.tag() {
        "itemComponent" | "output" | "column" => element.name().into_iter().collect(),
        "decision" if root.child("decisionService").is_some() => variable_name(element).into_iter().collect(),
        "context" if element.children("contextEntry").all(|entry| entry.child("variable").is_some()) => {
            element.children("contextEntry").filter_map(|entry| variable_name(entry).ok()).collect()
        }
        _ => Vec::new(),
    })
}
