//! The planned functions as a library's file.

use super::Layout;
use crate::dmn::feel::{Printer, Var};
use crate::dmn::model::Invocable;
use crate::dmn::plan::{Definition, Parameter};
use crate::yaml;

const HEADING: &str = "functions:\n";

impl Layout<'_> {
    pub(super) fn library(&self) -> String {
        self.plan.functions.iter().fold(HEADING.to_owned(), |text, function| text + &self.function(function))
    }

    /// The function whose text holds this byte of the library.
    pub(super) fn function_at(&self, offset: usize) -> Option<&Definition> {
        let mut end = HEADING.len();
        self.plan.functions.iter().find(|function| {
            end += self.function(function).len();
            end > offset
        })
    }

    fn function(&self, function: &Definition) -> String {
        let description = match function.invocable {
            Invocable::Function(place) => self.model.functions[place].description.as_deref(),
            Invocable::Service(_) => None,
        };
        let comment = yaml::comment(description.unwrap_or_default().trim());
        let comment = comment.lines().fold(String::new(), |text, line| text + "  " + line + "\n");
        let names = function.parameters.iter().map(|one| (Var::Local(one.binder.local), one.binder.name.clone()));
        let body = Printer::new(names.collect(), &self.fields).print(&function.body);
        let parameters = yaml::map(function.parameters.iter().map(|one| (one.binder.name.as_str(), declaration(one))));
        let (name, body) = (yaml::text(&function.name), yaml::text(&body));
        format!("{comment}  {name}:\n    parameters: {parameters}\n    expression: {body}\n")
    }
}

fn declaration(parameter: &Parameter) -> String {
    let ty = parameter.ty;
    if parameter.is_optional { format!("{{type: {ty}, optional: true}}") } else { ty.to_owned() }
}
