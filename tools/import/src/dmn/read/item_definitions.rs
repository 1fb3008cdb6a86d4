//! From a `typeRef` to the type that it names.

use std::collections::{BTreeMap, HashMap};

use spine_core::limits;

use crate::Error;
use crate::dmn::feel::{self, Expr, Names, Op, type_names};
use crate::dmn::types::{Family, Kind, Scalar, Type};
use crate::dmn::xml::{Element, collapse};

/// Item definitions by name. A fault in one matters only if it is used.
pub type Named = BTreeMap<String, Result<Type, Error>>;

pub struct Types<'a> {
    imported: Named,
    definitions: HashMap<String, Element<'a>>,
    /// Each type that has been read, with the number of its parts.
    known: HashMap<String, (Type, usize)>,
    /// The definitions that are being read.
    open: Vec<String>,
    depth: usize,
    parts: usize,
}

impl<'a> Types<'a> {
    pub fn new(root: Element<'a>, imported: Named) -> Self {
        let definitions = root.children("itemDefinition").filter_map(|one| Some((one.name()?, one))).collect();
        Self { imported, definitions, known: HashMap::new(), open: Vec::new(), depth: 0, parts: 0 }
    }

    /// Its own, and those that it imports.
    pub fn all(&mut self) -> Named {
        let mut all = self.imported.clone();
        let own: BTreeMap<_, _> = self.definitions.clone().into_iter().collect();
        for (name, element) in own {
            self.parts = 0;
            let ty = self.named(&name, element);
            all.insert(name, ty);
            // What is known of a recursive type depends on where the reading of it began.
            self.known.retain(|_, (ty, _)| !ty.any(&|part| part.family == Some(Family::Unnamed) && part.nullable));
        }
        all
    }

    /// What a function gives, if the element's `typeRef` is that of a function.
    pub fn result_of(&mut self, element: Option<Element<'a>>) -> Result<Type, Error> {
        let definition = element.and_then(|one| self.definitions.get(&collapse(one.attribute("typeRef")?)));
        let Some(function) = definition.and_then(|one| one.child("functionItem")) else { return Ok(Type::default()) };
        self.parts = 0;
        function.attribute("outputTypeRef").map_or(Ok(Type::default()), |name| self.named(name, function))
    }

    /// An imported type, or one of FEEL's.
    fn foreign(&mut self, written: &str, local: &str, at: Element<'a>) -> Result<Type, Error> {
        // DMN 1.1 names the import by a prefix of its namespace.
        let is_prefixed = written.contains(':') && !written.starts_with("feel:");
        let by_prefix = || self.imported.iter().find(|one| is_prefixed && one.0.ends_with(&format!(".{local}")));
        if let Some((_, ty)) = self.imported.get_key_value(&collapse(written)).or_else(by_prefix) {
            self.parts += ty.as_ref().map_or(0, Type::size);
            return ty.clone();
        }
        let found = if written.contains('<') && written.trim_end().ends_with('>') && !written.starts_with('<') {
            type_names::read(written, &mut |name| self.named(name, at).ok())
        } else {
            type_names::built_in(local)
        };
        found.ok_or_else(|| at.error(format!("there is no type `{written}`")))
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
            return self.foreign(written, &name, at);
        };
        // A schema cannot hold itself, so the inner part of a recursive type takes any value.
        if self.open.contains(&name) {
            return Ok(Type { nullable: true, ..Family::Unnamed.into() });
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
        if element.child("functionItem").is_some() {
            return Ok(Family::Signature.into());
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
