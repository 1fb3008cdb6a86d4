//! From a `typeRef` to the type that it names.

use std::collections::HashMap;

use spine_core::{limits, text};

use crate::Error;
use crate::dmn::feel::{self, Expr, Names, Op};
use crate::dmn::types::{Kind, Scalar, Type};
use crate::dmn::xml::{Element, collapse};

pub struct Types<'a> {
    definitions: HashMap<String, Element<'a>>,
    /// Each type that has been read, with the number of its parts.
    known: HashMap<String, (Type, usize)>,
    /// The definitions that are being read.
    open: Vec<String>,
    depth: usize,
    parts: usize,
}

impl<'a> Types<'a> {
    pub fn new(root: Element<'a>) -> Self {
        let definitions = root.children("itemDefinition").filter_map(|one| Some((one.name()?, one))).collect();
        Self { definitions, known: HashMap::new(), open: Vec::new(), depth: 0, parts: 0 }
    }

    /// The type in an element's `typeRef` attribute.
    pub fn of(&mut self, element: Element<'a>) -> Result<Type, Error> {
        self.parts = 0;
        element.attribute("typeRef").map_or(Ok(Type::default()), |name| self.named(name, element))
    }

    pub fn of_variable(&mut self, owner: Element<'a>) -> Result<Type, Error> {
        owner.child("variable").map_or(Ok(Type::default()), |variable| self.of(variable))
    }

    fn named(&mut self, written: &str, at: Element<'a>) -> Result<Type, Error> {
        // DMN 1.1 writes `feel:string` and `tns:tLoan`.
        let (whole, local) = (collapse(written), collapse(written.rsplit([':', '}']).next().unwrap_or(written)));
        let name = if self.definitions.contains_key(&whole) { whole } else { local };
        let Some(&definition) = self.definitions.get(&name).filter(|_| !written.starts_with("feel:")) else {
            return match text::fold(&name).as_str() {
                "" | "any" | "undefined" | "context" | "function" | "duration" => Ok(Type::default()),
                "list" => Ok(Type::list_of(Type::default())),
                _ => Scalar::named(&name)
                    .map(Type::from)
                    .ok_or_else(|| at.error(format!("there is no type `{written}`"))),
            };
        };
        // A schema cannot hold itself, so the inner part of a recursive type takes any value.
        if self.open.contains(&name) {
            return Ok(Type::null());
        }
        if let Some((ty, parts)) = self.known.get(&name) {
            self.parts += parts;
            return Ok(ty.clone());
        }
        let before = self.parts;
        self.open.push(name.clone());
        let ty = self.definition(definition);
        self.open.pop();
        ty.inspect(|ty| _ = self.known.insert(name, (ty.clone(), self.parts - before)))
    }

    fn definition(&mut self, element: Element<'a>) -> Result<Type, Error> {
        (self.depth, self.parts) = (self.depth + 1, self.parts + 1);
        let is_too_deep = self.depth > limits::DEPTH;
        let base = if is_too_deep { Ok(Type::default()) } else { self.base(element) };
        self.depth -= 1;
        if is_too_deep || self.parts > limits::SUBSCHEMAS || base.as_ref().is_ok_and(|ty| height(ty) > limits::DEPTH) {
            return Err(element.error("this type is too large or too deeply nested"));
        }
        let mut item = constrained(base?, element.child("allowedValues"))?;
        // `spine export` marks what DMN's types cannot say.
        let is_marked = |name| element.foreign_attribute(name) == Some("true");
        if is_marked("integer") && item.scalar() == Some(Scalar::Number) {
            item.kind = Kind::Scalar(Scalar::Integer);
        }
        let is_list = matches!(element.attribute("isCollection"), Some("true" | "1"));
        let ty = constrained(if is_list { Type::list_of(item) } else { item }, element.child("typeConstraint"))?;
        Ok(Type { nullable: ty.nullable || is_marked("optional"), ..ty })
    }

    fn base(&mut self, element: Element<'a>) -> Result<Type, Error> {
        if let Some(base) = element.child("typeRef") {
            return self.named(base.text().trim(), base);
        }
        let mut fields = Vec::new();
        for component in element.children("itemComponent") {
            fields.push((component.required_name()?, self.definition(component)?));
        }
        if fields.is_empty() {
            return element.attribute("typeRef").map_or(Ok(Type::default()), |name| self.named(name, element));
        }
        Ok(Type::object(fields))
    }
}

fn height(ty: &Type) -> usize {
    1 + match &ty.kind {
        Kind::List(item) => height(item),
        Kind::Object(fields) => fields.iter().map(|field| height(&field.1)).max().unwrap_or(0),
        _ => 0,
    }
}

/// Narrows a type by `<allowedValues>`, `<inputValues>` or `<outputValues>`.
pub fn constrained(ty: Type, constraint: Option<Element<'_>>) -> Result<Type, Error> {
    let Some(element) = constraint else { return Ok(ty) };
    let text = element.child("text").map(Element::text).unwrap_or_default();
    let cell = feel::unary_tests(&text, &mut Names::default(), &[]).map_err(|why| element.error(why))?;
    let Some(cell) = cell else { return Ok(ty) };
    if cell.op != Op::Cell(false) || !cell.reads().is_empty() {
        return Err(element.error("only constants and ranges of constants can constrain a value"));
    }
    let spread = |test: Expr| if test.op == Op::List { test.args } else { vec![test] };
    let (mut allowed, mut nullable) = (Vec::new(), false);
    for test in cell.args.into_iter().flat_map(spread) {
        nullable |= test.is_null();
        if !test.is_null() && !allowed.contains(&test) {
            allowed.push(test);
        }
    }
    Ok(Type { allowed: allowed.into(), nullable, ..ty })
}
