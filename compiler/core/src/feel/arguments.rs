//! Arguments that are given by name.

use std::borrow::Cow;

use super::Problem;
use super::functions::Builtin;
use super::syntax::{Ast, Name, Syntax};
use crate::diagnostic::Code;
use crate::library::Definitions;
use crate::text;
use crate::value::Value;

/// The arguments in the order of the parameters. One that is left out is null.
pub(super) fn in_order<'a>(
    function: &Name,
    arguments: &'a [Ast],
    definitions: Option<&Definitions>,
) -> Result<Cow<'a, [Ast]>, Problem> {
    let named: Vec<(&Name, &Ast)> = arguments.iter().filter_map(Ast::as_named).collect();
    if named.is_empty() {
        return Ok(Cow::Borrowed(arguments));
    }
    if let Some(unnamed) = arguments.iter().find(|argument| argument.as_named().is_none()) {
        let message = format!("`{}` has arguments both with and without names", function.text);
        return Err(Problem::new(Code::FeelSyntax, &unnamed.at, message, "name all of them, or none"));
    }
    let names: Vec<&str> = named.iter().map(|(name, _)| name.text.as_str()).collect();
    let parameters = match (definitions.and_then(|all| all.function(&function.text)), Builtin::named(&function.text)) {
        (Some(defined), _) => defined.parameters.iter().map(|parameter| parameter.name.as_str()).collect(),
        (None, Some(builtin)) => {
            builtin.parameters_with(&names).ok_or_else(|| no_such_way(builtin, function, &named))?
        }
        // The checker reports the function.
        (None, None) => return Ok(Cow::Borrowed(arguments)),
    };
    let mut ordered = vec![None; parameters.len()];
    for (name, value) in named {
        let place = parameters.iter().position(|parameter| *parameter == name.text);
        let place = place.ok_or_else(|| no_parameter(function, name, parameters.iter().copied()))?;
        if ordered[place].replace(value.clone()).is_some() {
            let message = format!("the argument `{}` is given twice", name.text);
            return Err(Problem::new(Code::Duplicate, &name.at, message, "remove one of them"));
        }
    }
    let null = || Ast::new(function.at.clone(), Syntax::Literal(Value::Null));
    Ok(ordered.into_iter().map(|argument| argument.unwrap_or_else(null)).collect())
}

fn no_parameter<'a>(function: &Name, name: &Name, parameters: impl Iterator<Item = &'a str> + Clone) -> Problem {
    let message = format!("`{}` has no parameter `{}`", function.text, text::clip(&name.text));
    Problem::new(Code::UnknownName, &name.at, message, text::suggest(&name.text, parameters))
}

fn no_such_way(builtin: Builtin, function: &Name, named: &[(&Name, &Ast)]) -> Problem {
    let ways = builtin.parameter_names();
    if ways.is_empty() {
        let message = format!("`{builtin}` takes any number of arguments, so they have no names");
        return Problem::new(Code::UnknownName, &named[0].0.at, message, "give them in order");
    }
    let mut all = ways.concat();
    all.sort_unstable();
    all.dedup();
    if let Some((unknown, _)) = named.iter().find(|(name, _)| !all.contains(&name.text.as_str())) {
        return no_parameter(function, unknown, all.into_iter());
    }
    let usages: Vec<String> = ways.iter().map(|way| format!("`{builtin}({})`", way.join(", "))).collect();
    let message = format!("`{builtin}` does not take these arguments together");
    Problem::new(Code::TypeMismatch, &function.at, message, format!("it is called as {}", usages.join(" or ")))
}
