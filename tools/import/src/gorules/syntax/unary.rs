//! What a cell with no leading operator means. ZEN tells by the expression's form, and not by its value.

use super::{Ast, Operator};

const CONDITIONS: &[&str] =
    &["contains", "startsWith", "endsWith", "matches", "isNumeric", "all", "some", "none", "one"];
const COLLECTIONS: &[&str] =
    &["flatten", "merge", "mergeDeep", "extract", "split", "keys", "values", "filter", "map", "flatMap"];

pub fn condition(ast: Ast) -> Ast {
    match comparison(&ast) {
        Some(operator) => Ast::binary(operator, Ast::subject(), ast),
        None => Ast::Call("bool".to_owned(), vec![ast]),
    }
}

/// How the column's value is compared with it. `None` if it is a condition in itself.
fn comparison(ast: &Ast) -> Option<Operator> {
    let shared = |left: &Ast, right: &Ast| match (comparison(left), comparison(right)) {
        (left, right) if left == right => left,
        _ => Some(Operator::Equal),
    };
    match ast {
        Ast::Name(name) if name == "#" => None,
        Ast::All(_) | Ast::Any(_) => None,
        Ast::Binary(operator, ..) if operator.is_comparison() || *operator == Operator::OrElse => None,
        Ast::Binary(_, left, right) => shared(left, right),
        Ast::Conditional(parts) => shared(&parts[1], &parts[2]),
        Ast::Not(inner) | Ast::Negative(inner) => comparison(inner),
        Ast::List(_) | Ast::Slice { .. } | Ast::Interval(_) => Some(Operator::In),
        Ast::Call(function, _) | Ast::Closure { function, .. } if CONDITIONS.contains(&function.as_str()) => None,
        Ast::Call(function, _) | Ast::Closure { function, .. } if COLLECTIONS.contains(&function.as_str()) => {
            Some(Operator::In)
        }
        Ast::Method(_, method, _) if method.starts_with("is") => None,
        _ => Some(Operator::Equal),
    }
}
