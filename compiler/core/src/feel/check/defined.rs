//! The constants and functions of libraries. A function is written out wherever it is called.

use std::mem;
use std::ops::Range;

use super::calls::applied;
use super::{Checked, Checker, Context, Local, converted};
use crate::diagnostic::{Code, Span};
use crate::domain::Set;
use crate::feel::expr::{Expr, Op, Type};
use crate::feel::functions::{self, Operation};
use crate::feel::survey::{has_item_at, is_whole, survey_assuming};
use crate::feel::syntax::{Ast, Name, Syntax};
use crate::feel::{Problem, lists};
use crate::library::{Function, Parameter, Takes};
use crate::value::Value;
use crate::{limits, text};

/// The call whose function is being written out. Its body reads these and constants, and nothing of the caller's.
pub(super) struct Call {
    arguments: Vec<(String, Span, Expr)>,
    /// The locals before this one are the caller's.
    pub first_local: usize,
}

/// Checks a function on its own, and gives its result. It is `None` if a parameter's type depends on the call.
pub(crate) fn function(function: &Function, context: Context<'_>) -> Option<Checked> {
    let mut checker = Checker::new(&function.text, context);
    let mut arguments = Vec::new();
    for (number, parameter) in function.parameters.iter().enumerate() {
        let Takes::Just(ty) = &parameter.takes else { return None };
        let ty = ty.or_null(parameter.is_optional);
        arguments.push((parameter.name.clone(), parameter.span, Expr::of(&ty, Op::Local(number))));
        checker.locals.push(Local { name: String::new(), ty, is_open: false });
    }
    checker.call = Some(Call { arguments, first_local: checker.locals.len() });
    // Whether a position is within a list depends on the call too, where it is checked again.
    checker.is_on_its_own = true;
    Some(checker.check(&function.ast))
}

impl<'a> Checker<'a> {
    /// A parameter or a constant. In a function's body, a name can be nothing else.
    pub(super) fn defined(&mut self, name: &Name) -> Checked<Option<Expr>> {
        let parameter = self.parameter(&name.text).map(|(_, argument)| argument.clone());
        let constant = || self.context.definitions?.read(&name.text, &name.at);
        let Some(value) = parameter.map(Ok).or_else(constant).transpose()? else {
            let Some(call) = &self.call else { return Ok(None) };
            let constants = self.context.definitions.into_iter().flat_map(|all| all.constant_names());
            let help = text::suggest(&name.text, call.arguments.iter().map(|(own, ..)| own.as_str()).chain(constants));
            let message = format!("there is no parameter or constant `{}`", name.text);
            return Err(Problem::new(Code::UnknownName, &name.at, message, help));
        };
        self.expand(value.size(), &name.at)?;
        Ok(Some(value))
    }

    fn parameter(&self, name: &str) -> Option<(Span, &Expr)> {
        let arguments = &self.call.as_ref()?.arguments;
        arguments.iter().find(|(own, ..)| own == name).map(|(_, span, argument)| (*span, argument))
    }

    /// In a filter, a field of the item would quietly hide a parameter, a constant or a step.
    pub(super) fn refuse_hiding(&self, field: &Name) -> Checked<()> {
        let name = &field.text;
        let parameter = self.parameter(name).map(|(span, _)| ("a parameter", span));
        let constant = || Some(("a constant", self.context.definitions?.constant(name)?.span));
        let columns = if self.call.is_none() { self.context.columns } else { &[] };
        let step = || Some(("a `let`", columns.iter().find(|column| column.name == *name)?.step?));
        let Some((what, span)) = parameter.or_else(constant).or_else(step) else { return Ok(()) };
        let message = format!("`{name}` could mean {what} or a field of the item");
        let help = format!("write `item.{name}` for the field, or rename the other");
        Err(Problem::new(Code::Duplicate, &field.at, message, help).related(span, format!("{what} here")))
    }

    /// Counts parts that the text does not spell out.
    pub(super) fn expand(&mut self, parts: usize, at: &Range<usize>) -> Checked<()> {
        let refuse = |message: String| {
            let help = "call a function once and name its result under `let`, or split the work between tables";
            Err(Problem::new(Code::Limit, at, message, help))
        };
        if self.call.is_some() {
            self.expanded += parts;
        }
        if self.expanded > limits::EXPANDED {
            return refuse(format!("its functions expand to more than {} operators and values", limits::EXPANDED));
        }
        if self.depth > limits::EXPANDED_DEPTH {
            return refuse(format!("its functions expand to more than {} levels", limits::EXPANDED_DEPTH));
        }
        if self.context.definitions.is_some_and(|definitions| !definitions.has_room_for(parts)) {
            let most = limits::EXPANDED_IN_A_POLICY;
            return refuse(format!("the functions in this policy expand to more than {most} operators and values"));
        }
        Ok(())
    }

    pub(super) fn call_defined(&mut self, ast: &Ast, name: &Name, asts: &[Ast]) -> Checked {
        let Some(function) = self.context.definitions.and_then(|all| all.function(&name.text)) else {
            return Err(self.unknown_function(name));
        };
        if asts.len() != function.parameters.len() {
            let (takes, given) = (text::counted(function.parameters.len(), "argument"), asts.len());
            let message = format!("`{}` takes {takes}, and is given {given}", name.text);
            let problem = Problem::new(Code::TypeMismatch, &ast.at, message, format!("write `{}`", function.usage()));
            return Err(problem.related(function.span, "defined here"));
        }
        let pairs = function.parameters.iter().zip(asts);
        let values = pairs.map(|(parameter, ast)| self.argument(parameter, ast)).collect::<Checked<Vec<_>>>()?;

        // A name stands for itself, so that its bounds are known in the body. Anything else is computed once.
        let first = self.locals.len();
        let (mut arguments, mut computed) = (Vec::new(), Vec::new());
        for ((parameter, ast), mut value) in function.parameters.iter().zip(asts).zip(values) {
            let is_checked = matches!(value.op, Op::Call(function, _) if function.operation == Operation::Integer);
            if value.as_literal().is_none() && (is_checked || !matches!(ast.syntax, Syntax::Path(_))) {
                let local = Expr::of(&value.slot(), Op::Local(self.locals.len()));
                self.arguments.push((self.locals.len(), self.values_of(&value)));
                self.locals.push(Local { name: String::new(), ty: value.slot(), is_open: false });
                computed.push(mem::replace(&mut value, local));
            }
            arguments.push((parameter.name.clone(), parameter.span, value));
        }
        let body = self.body(function, Call { arguments, first_local: self.locals.len() }, &ast.at);
        self.locals.truncate(first);
        self.arguments.retain(|(number, _)| *number < first);
        Ok(computed.into_iter().enumerate().rfold(body?, |body, (at, value)| Expr::with_local(first + at, value, body)))
    }

    /// A fault in it is placed at the call, and shown where it is too.
    fn body(&mut self, function: &'a Function, call: Call, at: &Range<usize>) -> Checked {
        let text = mem::replace(&mut self.text, &function.text);
        let caller = self.call.replace(call);
        // A function means the same in every table.
        let null_fails = mem::replace(&mut self.context.null_fails, false);
        let body = self.check(&function.ast);
        (self.text, self.call, self.context.null_fails) = (text, caller, null_fails);
        body.map_err(|mut problem| {
            let inside = function.body.span_of(mem::replace(&mut problem.at, at.clone()));
            let is_placed = problem.code == Code::Limit || problem.related.iter().any(|(_, label)| label == INSIDE);
            if is_placed { problem } else { problem.related(inside, INSIDE) }
        })
    }

    fn argument(&mut self, parameter: &Parameter, ast: &Ast) -> Checked {
        let mut value = if parameter.is_optional { self.check(ast)? } else { self.definite(ast)? };
        let fits = match &parameter.takes {
            Takes::Just(ty) => {
                value = converted(value, ty);
                // A null takes the type of its parameter, and days become a plain number.
                let is_alike = ty.join(&value.ty).is_some_and(|both| both == *ty || *ty == Type::Number);
                if is_alike && value.ty.is_scalar() {
                    value.ty = ty.clone();
                }
                is_alike
            }
            Takes::AnyList => value.ty.item().is_some(),
            Takes::AnyContext => matches!(value.ty, Type::Context(_)),
        };
        if !fits {
            let problem = self.mismatch(ast, &value.ty, &parameter.takes);
            return Err(problem.related(parameter.span, "for this parameter"));
        }
        if !parameter.is_integer || is_whole(&self.values_of(&value)) {
            return Ok(value);
        }
        if value.as_literal().is_some_and(|literal| !literal.is_null()) {
            return Err(self.mismatch(ast, &value.ty, "an integer").related(parameter.span, "for this parameter"));
        }
        self.unless_null(vec![value], |operands| Ok(applied(Operation::Integer.function(), operands)))
    }

    fn unknown_function(&self, Name { text: name, at }: &Name) -> Problem {
        let defined = self.context.definitions.into_iter().flat_map(|all| all.function_names());
        let help = match text::nearest(name, functions::names().into_iter().chain(defined)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "define it in a library and name that in `uses`, or pass its value in as a fact".to_owned(),
        };
        Problem::new(Code::Unsupported, at, format!("Spine's FEEL has no function `{name}`"), help)
    }

    /// An item of a constant list or a tuple is not null where its position is certain to be within the list.
    pub(super) fn if_within(&self, item: Expr) -> Expr {
        let [list, position] = item.children()[..] else { return item };
        let is_within = match list.constant_lists() {
            _ if self.is_on_its_own => list.ty.item().is_some_and(|item| !item.split().1),
            Some(lists) => has_item_at(&lists, &self.values_of(position)),
            None => item.is_place_of_tuple(),
        };
        if is_within { item.required() } else { item }
    }

    /// What an expression may be here, other than null.
    pub(super) fn values_of(&self, expr: &Expr) -> Set {
        survey_assuming(expr, &self.context.sets(), &self.conditions, &self.arguments).set
    }
}

const INSIDE: &str = "in this function";

impl Expr {
    /// A value of a constant, whose other values may be null.
    pub(crate) fn constant(slot: &Type, value: Value) -> Self {
        Self { ty: slot.split().0.clone(), nullable: value.is_null(), op: Op::Literal(value) }
    }

    /// The field of a context or of a list's items, if this is a constant. A dated one is a choice between several.
    pub(super) fn field_of_constant(&self, name: &str, slot: &Type) -> Option<Self> {
        match &self.op {
            Op::Literal(value) if !self.ty.is_scalar() => Some(Self::constant(slot, lists::field(value, name))),
            Op::If(condition, later, earlier) => {
                let (later, earlier) = (later.field_of_constant(name, slot)?, earlier.field_of_constant(name, slot)?);
                Some(Self::of(slot, Op::If(condition.clone(), later.into(), earlier.into())))
            }
            _ => None,
        }
    }
}
