//! Where each variable's value is at one point of a run.
//!
//! pyDMNrules overwrites variables, and a workflow's nodes cannot. So a variable is read from the last
//! node that gave it and was not skipped, or else from the facts.

use std::collections::{BTreeSet, HashMap};

use super::glossary::{Glossary, Variable};
use crate::sheet::workflow::feel_name;

/// One of the conditions under which a node runs.
#[derive(Clone, PartialEq)]
pub struct Condition {
    pub feel: String,
    /// The facts and nodes that it reads.
    pub inputs: BTreeSet<String>,
    /// The cell that it came from.
    pub place: String,
}

struct Write {
    node: String,
    guard: Vec<String>,
}

pub struct State<'a> {
    glossary: &'a Glossary,
    /// Earliest first.
    writes: HashMap<Variable, Vec<Write>>,
    /// Those that may be read before any table gives them.
    pub facts: BTreeSet<Variable>,
}

impl<'a> State<'a> {
    pub fn new(glossary: &'a Glossary) -> Self {
        Self { glossary, writes: HashMap::new(), facts: BTreeSet::new() }
    }

    pub fn write(&mut self, variable: Variable, node: &str, guard: &[Condition]) {
        let guard = guard.iter().map(|condition| condition.feel.clone()).collect();
        self.writes.entry(variable).or_default().push(Write { node: node.to_owned(), guard });
    }

    pub fn written(&self) -> BTreeSet<Variable> {
        self.writes.keys().copied().collect()
    }

    /// FEEL for its value where `guard` holds. What that reads is added to `inputs`.
    pub fn read(&mut self, variable: Variable, guard: &[Condition], inputs: &mut BTreeSet<String>) -> String {
        let (feel, is_whole) = self.given(variable, guard, inputs);
        if is_whole {
            return feel;
        }
        let name = self.glossary.name(variable);
        self.facts.insert(variable);
        inputs.insert(name.to_owned());
        feel + &feel_name(name)
    }

    /// The same at the end. An output that no table reads is no fact, and is null unless one gave it.
    pub fn outcome(&mut self, variable: Variable, inputs: &mut BTreeSet<String>) -> String {
        if self.facts.contains(&variable) || !self.writes.contains_key(&variable) {
            return self.read(variable, &[], inputs);
        }
        let (feel, is_whole) = self.given(variable, &[], inputs);
        if is_whole { feel } else { feel + "null" }
    }

    /// The choice between the nodes that give it, and whether one of them surely ran. If none did,
    /// the text still lacks its last alternative.
    fn given(&self, variable: Variable, guard: &[Condition], inputs: &mut BTreeSet<String>) -> (String, bool) {
        let name = feel_name(self.glossary.name(variable));
        let mut feel = String::new();
        for Write { node, guard: own } in self.writes.get(&variable).into_iter().flatten().rev() {
            inputs.insert(node.clone());
            if own.iter().all(|needed| guard.iter().any(|condition| condition.feel == *needed)) {
                return (format!("{feel}{node}.{name}"), true);
            }
            feel += &format!("if {node} != null then {node}.{name} else ");
        }
        (feel, false)
    }
}
