//! Something that a policy's author can name, and what an editor says of it.

use spine_core::diagnostic::Span;
use spine_core::document::Node;
use spine_core::domain::Set;
use spine_core::feel::expr::Type;
use spine_core::feel::functions::Builtin;
use spine_core::library::{Constant, Function};
use spine_core::shape::{Form, Shape};
use spine_core::table::{Column, Output};
use spine_core::text;
use spine_core::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Fact,
    Field,
    Node,
    Input,
    Step,
    Output,
    Constant,
    Function,
    Parameter,
    Builtin,
}

#[derive(Clone)]
pub struct Name {
    pub name: String,
    pub kind: Kind,
    /// Where it is declared, unless it is FEEL's own.
    pub span: Option<Span>,
    /// Its type or how it is called, and then whatever else is known of it.
    pub about: Vec<String>,
    /// If it has a closed set of them.
    pub values: Vec<Value>,
    pub(super) shape: Option<Shape>,
    /// The subschema or the declaration that describes it.
    pub(super) declared: Option<Node>,
    /// The outputs of a node.
    pub(super) outputs: Vec<Name>,
}

impl Kind {
    pub fn description(self) -> &'static str {
        match self {
            Self::Fact => "fact",
            Self::Field => "field",
            Self::Node => "node",
            Self::Input => "input",
            Self::Step => "step",
            Self::Output => "output",
            Self::Constant => "constant",
            Self::Function => "function",
            Self::Parameter => "parameter",
            Self::Builtin => "function of FEEL",
        }
    }
}

impl Name {
    pub(super) fn new(name: &str, kind: Kind, span: Option<Span>) -> Self {
        let name = name.to_owned();
        Self {
            name,
            kind,
            span,
            about: Vec::new(),
            values: Vec::new(),
            shape: None,
            declared: None,
            outputs: Vec::new(),
        }
    }

    pub(super) fn shaped(mut self, shape: &Shape) -> Self {
        let (ty, mut form) = (Type::of_shape(shape), shape.inner());
        let mut is_list = false;
        while let Form::List(list) = form {
            (form, is_list) = (list.item.inner(), true);
        }
        let set = if let Form::Scalar(_, set) = form { Some(set) } else { None };
        self.describe(&ty, set.filter(|_| !is_list), shape.may_be_null());
        self.values = set.map(words).unwrap_or_default();
        Self { shape: Some(shape.clone()), ..self }
    }

    fn describe(&mut self, ty: &Type, set: Option<&Set>, may_be_null: bool) {
        let described = set.filter(|_| *ty != Type::Boolean).map_or_else(|| ty.to_string(), Set::to_string);
        self.about = vec![if may_be_null { described + ", or null" } else { described }];
    }

    pub(super) fn of_column(mut self, column: &Column) -> Self {
        let set = Some(&column.formula.set).filter(|_| column.ty.is_scalar());
        self.describe(&column.ty, set, column.formula.expr.nullable);
        self.values = column.values.clone().or(set.map(words)).unwrap_or_default();
        self
    }

    pub(super) fn of_output(output: &Output) -> Self {
        let name = Self::new(&output.name, Kind::Output, Some(output.span)).shaped(&output.shape);
        Self { values: output.values.clone().unwrap_or(name.values), ..name }
    }

    pub(super) fn of_constant(constant: &Constant) -> Self {
        let mut name = Self::new(&constant.name, Kind::Constant, Some(constant.span));
        name.about.push(constant.ty.to_string());
        for period in &constant.periods {
            let from = period.from.map(|day| format!(" from {day}")).unwrap_or_default();
            name.about.push(format!("= {}{from}", text::clip(&period.value.to_string())));
        }
        name.about.extend(constant.source.clone());
        name
    }

    pub(super) fn of_function(function: &Function) -> Self {
        let mut name = Self::new(&function.name, Kind::Function, Some(function.span));
        name.about.push(function.usage());
        name.about.extend(function.parameters.iter().map(|one| format!("{} is {}", one.name, one.takes)));
        name.about.push(format!("= {}", function.text.trim()));
        name.about.extend(function.source.clone());
        name
    }

    pub(super) fn of_builtin(builtin: Builtin) -> Self {
        let mut name = Self::new(builtin.name(), Kind::Builtin, None);
        let usage = |parameters: &&[&str]| format!("{}({})", builtin.name(), parameters.join(", "));
        name.about.extend(builtin.parameter_names().iter().map(usage));
        name
    }

    /// The same thing under another name, such as a loop's.
    pub fn alias(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// One item of it, if it is a list.
    pub fn item(self) -> Self {
        match self.shape.clone().as_ref().map(Shape::inner) {
            Some(Form::List(list)) => self.shaped(&list.item),
            _ => self,
        }
    }
}

fn words(set: &Set) -> Vec<Value> {
    if let Set::Listed(values) = set { values.to_vec() } else { Vec::new() }
}
