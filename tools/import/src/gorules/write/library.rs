//! The functions that ZEN has and FEEL lacks. A policy gets those that it calls.

use std::collections::BTreeSet;

pub const PATH: &str = "zen.lib.yaml";

/// A blank line ends each, and each calls only those before it.
const FUNCTIONS: &str = include_str!("zen.lib.yaml");

fn definitions() -> impl Iterator<Item = (&'static str, String)> {
    let mut definitions = Vec::new();
    let lines: Vec<_> = FUNCTIONS.lines().collect();
    for definition in lines.split(|line| line.is_empty()) {
        let name = definition.iter().find_map(|line| line.trim().strip_suffix(':')).unwrap_or_default();
        definitions.push((name, definition.join("\n") + "\n"));
    }
    definitions.into_iter().rev()
}

pub fn defines_any(functions: &BTreeSet<&str>) -> bool {
    definitions().any(|(name, _)| functions.contains(name))
}

pub fn with(called: &BTreeSet<&str>) -> String {
    let mut kept: Vec<String> = Vec::new();
    for (name, definition) in definitions() {
        if called.contains(name) || kept.iter().any(|caller| caller.contains(&format!("{name}("))) {
            kept.insert(0, definition);
        }
    }
    format!("source: ZEN's functions, in FEEL\nfunctions:\n{}", kept.concat())
}
