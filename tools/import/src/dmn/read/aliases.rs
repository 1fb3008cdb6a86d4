//! The names by which one decision may read another.
//!
//! The standard reads a decision by its variable, Camunda 8 by its id if it has none, and Camunda 7
//! by the names of its outputs, even through other decisions.

use std::collections::BTreeSet;

use spine_core::feel::scan::is_word_part;

use crate::dmn::model::{Alias, Model, Naming};
use crate::dmn::xml::Element;

/// The names of the decisions that one depends on, as its expressions may write them.
#[derive(Default)]
pub struct Spellings {
    pub plain: Vec<String>,
    /// Those that are arithmetic or a path unless they are in backticks, such as the id `risk-points`.
    pub quoted: Vec<String>,
}

pub fn of(decision: Element<'_>, model: &Model) -> Vec<Alias> {
    let variable = decision.child("variable").and_then(Element::name);
    let mut aliases: Vec<Alias> = variable.into_iter().map(|name| Alias { name, naming: Naming::Variable }).collect();
    if model.declares_inputs && !aliases.is_empty() {
        return aliases;
    }
    aliases.extend(decision.name().map(|name| Alias { name, naming: Naming::Label }));

    let outputs: Vec<_> = decision.children("decisionTable").flat_map(|table| table.children("output")).collect();
    let naming = if outputs.len() == 1 { Naming::OnlyOutput } else { Naming::Output };
    let outputs = outputs.into_iter().filter_map(Element::name).map(|name| Alias { name, naming });
    let id = decision.attribute("id").map(|id| Alias { name: id.to_owned(), naming: Naming::Id });
    let is_input = |alias: &Alias| model.declares_inputs && model.inputs.iter().any(|input| input.name == alias.name);
    aliases.extend(outputs.chain(id).filter(|alias| !is_input(alias)));
    aliases
}

pub fn spellings(requires: &BTreeSet<usize>, visible: &BTreeSet<usize>, aliases: &[Vec<Alias>]) -> Spellings {
    let mut spellings = Spellings::default();
    for decision in visible {
        for (at, Alias { name, naming }) in aliases[*decision].iter().enumerate() {
            let is_own_name = at == 0 || matches!(naming, Naming::Output | Naming::OnlyOutput);
            let has_signs = name.contains(|letter| letter != ' ' && !is_word_part(letter));
            if !has_signs || is_own_name && requires.contains(decision) {
                spellings.plain.push(name.clone());
            } else {
                spellings.quoted.push(name.clone());
            }
        }
    }
    spellings
}
