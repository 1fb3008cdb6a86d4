//! The engine that a model was written for. Engines differ on names, cells and counts.

use super::xml::Element;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    Camunda7,
    Camunda8,
    /// A file of Camunda's that does not say which version it is for.
    Camunda,
    Drools,
    #[default]
    Other,
}

impl Engine {
    pub fn of(root: Element<'_>) -> Self {
        match root.foreign_attribute("executionPlatform") {
            Some("Camunda Cloud") => return Self::Camunda8,
            Some("Camunda Platform") => return Self::Camunda7,
            _ => {}
        }
        if root.declares_namespace("camunda.org/schema/zeebe") {
            return Self::Camunda8;
        }
        if is_exported_by_camunda(root) {
            return Self::Camunda;
        }
        if root.declares_namespace("drools.org/kie") || root.declares_namespace("kie.org/dmn") {
            return Self::Drools;
        }
        let is_in_camunda = root.attribute("namespace").is_some_and(|uri| uri.contains("camunda.org"));
        // A prefix may be left over from another tool, and Camunda's inputs have no variables.
        let has_prefix = root.declares_namespace("camunda.org") && !has_input_variables(root);
        if is_in_camunda || has_prefix { Self::Camunda } else { Self::Other }
    }

    pub fn is_camunda(self) -> bool {
        matches!(self, Self::Camunda | Self::Camunda7 | Self::Camunda8)
    }

    /// Whether the file says which of Camunda's two ways of naming decisions it uses.
    pub fn is_known_camunda(self) -> bool {
        matches!(self, Self::Camunda7 | Self::Camunda8)
    }
}

pub fn is_exported_by_camunda(root: Element<'_>) -> bool {
    root.attribute("exporter").is_some_and(|exporter| exporter.contains("Camunda"))
}

pub fn has_input_variables(root: Element<'_>) -> bool {
    root.children("inputData").any(|input| input.child("variable").is_some())
}
