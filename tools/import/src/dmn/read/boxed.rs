//! Boxed expressions, each read as the FEEL that means the same.

use std::rc::Rc;

use spine_core::feel::functions::Builtin;
use spine_core::text;

use super::{Reader, variable_name};
use crate::Error;
use crate::dmn::engine::Engine;
use crate::dmn::feel::{self, Binder, Expr, Op, Var, juel};
use crate::dmn::types::Scalar;
use crate::dmn::xml::{Element, collapse};

const JUEL_LIMITS: &str = "of JUEL, only paths, literals, arithmetic and conditions are read";

/// What can stand beside an expression. Anything else is taken for one, so that none is dropped.
const NOT_LOGIC: &[&str] = &[
    "description",
    "extensionElements",
    "question",
    "allowedAnswers",
    "variable",
    "informationRequirement",
    "knowledgeRequirement",
    "authorityRequirement",
    "supportedObjective",
    "impactedPerformanceIndicator",
    "decisionMaker",
    "decisionOwner",
    "usingProcess",
    "usingTask",
    "formalParameter",
    "parameter",
    "binding",
];

fn logic_elements(parent: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    parent.elements().filter(|child| !NOT_LOGIC.contains(&child.tag()))
}

impl<'a> Reader<'a> {
    pub fn optional_logic_in(&mut self, parent: Element<'a>) -> Result<Option<Expr>, Error> {
        if let Some(second) = logic_elements(parent).nth(1) {
            return Err(second.error(format!("<{}> can hold only one expression", parent.tag())));
        }
        logic_elements(parent).next().map(|element| self.logic(element)).transpose()
    }

    fn logic_in(&mut self, parent: Element<'a>) -> Result<Expr, Error> {
        self.optional_logic_in(parent)?.ok_or_else(|| parent.error("it holds no expression"))
    }

    fn part(&mut self, parent: Element<'a>, tag: &'a str) -> Result<Expr, Error> {
        self.logic_in(parent.required_child(tag)?)
    }

    pub fn logic(&mut self, element: Element<'a>) -> Result<Expr, Error> {
        let expr = match element.tag() {
            "literalExpression" => self.expression(element)?.ok_or_else(|| element.error("the expression is empty"))?,
            "decisionTable" => Op::Table(Rc::new(self.table(element)?)).of([]),
            "context" => self.with_names([], |reader| reader.context(element))?,
            "invocation" => self.invocation(element)?,
            "encapsulatedLogic" | "functionDefinition" => self.function(element)?,
            "list" => Op::List.of(self.all_logic_in(element)?),
            "relation" => self.relation(element)?,
            "conditional" => {
                Op::If.of([self.part(element, "if")?, self.part(element, "then")?, self.part(element, "else")?])
            }
            "filter" => {
                Op::Filter.of([self.part(element, "in")?, self.part(element, "match")?.typed(Scalar::Boolean.into())])
            }
            "for" => self.iteration(element, "for", "return")?,
            "some" => self.iteration(element, "some", "satisfies")?,
            "every" => self.iteration(element, "every", "satisfies")?,
            _ => return Err(element.error("this is not a kind of expression that DMN has")),
        };
        // Tools disagree on what the type of a table or a function is the type of.
        let is_typed = !matches!(expr.op, Op::Table(_) | Op::Function(_));
        Ok(Op::At(element.place()).of([if is_typed { expr.typed(self.types.of(element)?) } else { expr }]))
    }

    /// Whether Camunda 7 is told to read the element as JUEL.
    pub fn is_juel(&self, element: Element<'a>) -> bool {
        let language = element.attribute("expressionLanguage").or(self.language);
        self.engine.is_camunda() && language.is_some_and(|language| language.eq_ignore_ascii_case("juel"))
    }

    /// What is in an element's `<text>`, which is empty if there is none.
    pub fn text(&self, element: Element<'a>) -> Result<String, Error> {
        let language = element.attribute("expressionLanguage").or(self.language).filter(|_| !self.is_juel(element));
        if let Some(language) = language.filter(|language| !language.to_lowercase().contains("feel")) {
            return Err(element.error(format!("the expression is in `{language}`, and only FEEL is read")));
        }
        if element.child("text").is_none()
            && (element.child("importedValues").is_some() || !element.text().trim().is_empty())
        {
            return Err(element.error("the expression is not in a <text>"));
        }
        Ok(element.child("text").map(Element::text).unwrap_or_default())
    }

    /// `None` if it is empty.
    pub fn expression(&mut self, element: Element<'a>) -> Result<Option<Expr>, Error> {
        let text = self.text(element)?;
        if text.trim().is_empty() {
            return Ok(None);
        }
        if self.is_juel(element) {
            let feel = self.translated(element, &text)?;
            return feel::expression(&feel, &mut self.names).map(Some).map_err(|why| element.error(why));
        }
        let why = match feel::expression(&text, &mut self.names) {
            Ok(expr) => return Ok(Some(expr)),
            Err(why) => why,
        };
        // JUEL is what Camunda 7 reads where no language is named.
        if !matches!(self.engine, Engine::Camunda | Engine::Camunda7) || juel::is_as_in_feel(&text) {
            return Err(element.error(why));
        }
        match self.translated(element, &text) {
            Ok(feel) => feel::expression(&feel, &mut self.names).map(Some).map_err(|_| element.error(why)),
            Err(_) => Err(element.error(format!("{why}; {JUEL_LIMITS}"))),
        }
    }

    pub fn translated(&mut self, element: Element<'a>, text: &str) -> Result<String, Error> {
        let feel = juel::as_feel(text).ok_or_else(|| element.error(format!("{JUEL_LIMITS}: write it in FEEL")))?;
        self.note(element, format_args!("it is JUEL, and is read as `{}`", text::clip(&feel)));
        Ok(feel)
    }

    fn all_logic_in(&mut self, parent: Element<'a>) -> Result<Vec<Expr>, Error> {
        logic_elements(parent).map(|item| self.logic(item)).collect()
    }

    fn context(&mut self, element: Element<'a>) -> Result<Expr, Error> {
        let (mut keys, mut values) = (Vec::<Binder>::new(), Vec::new());
        // An editor may save the row for a result, though it is blank.
        for entry in element.children("contextEntry").filter(|entry| entry.elements().next().is_some()) {
            if values.len() > keys.len() {
                return Err(entry.error("only the last entry of a context can be without a name"));
            }
            values.push(self.logic_in(entry)?.typed(self.types.of_variable(entry)?));
            if entry.child("variable").is_some() {
                let name = variable_name(entry)?;
                self.names.variables.push(name.clone());
                keys.push(name.into());
            }
        }
        Ok(Op::Context(keys).of(values))
    }

    fn invocation(&mut self, element: Element<'a>) -> Result<Expr, Error> {
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for binding in element.children("binding") {
            names.push(binding.required_child("parameter")?.required_name()?);
            values.push(self.optional_logic_in(binding)?.unwrap_or_else(Expr::null));
        }
        if let Some(literal) = element.child("literalExpression") {
            let name = collapse(&self.text(literal)?);
            if self.names.variables.contains(&name) || Builtin::named(&name).is_some_and(Builtin::is_function) {
                return Ok(Op::Call(name, names).of(values));
            }
        }
        let function = self.logic_in(element)?;
        if let Op::Var(Var::Free(name)) = &function.bare().op {
            return Err(element.error(format!("there is no knowledge model or decision service `{name}`")));
        }
        Ok(Op::Invoke(names).of([function.bare().clone()].into_iter().chain(values)))
    }

    fn function(&mut self, element: Element<'a>) -> Result<Expr, Error> {
        let kind = element.attribute("kind").or(element.foreign_attribute("kind"));
        if let Some(kind) = kind.filter(|kind| !kind.starts_with(['F', 'f'])) {
            return Err(element.error(format!("the function is of the kind `{kind}`, and only FEEL is read")));
        }
        let parameters = element.children("formalParameter").map(|one| Ok((one.required_name()?, self.types.of(one)?)));
        let parameters = parameters.collect::<Result<Rc<[_]>, Error>>()?;
        let body = self.with_names(parameters.iter().map(|one| one.0.clone()), |reader| reader.logic_in(element))?;
        Ok(Op::Function(parameters).of([body]))
    }

    fn relation(&mut self, element: Element<'a>) -> Result<Expr, Error> {
        let columns = element.children("column").map(Element::required_name).collect::<Result<Vec<_>, _>>()?;
        let mut rows = Vec::new();
        for row in element.children("row") {
            let values = self.all_logic_in(row)?;
            if values.len() != columns.len() {
                return Err(row.error(format!("it has {} values for {} columns", values.len(), columns.len())));
            }
            rows.push(Op::Record(columns.clone()).of(values));
        }
        Ok(Op::List.of(rows))
    }

    fn iteration(&mut self, element: Element<'a>, word: &'static str, body: &'a str) -> Result<Expr, Error> {
        let item = element.attribute("iteratorVariable").map(collapse);
        let item = item.ok_or_else(|| element.error("it has no `iteratorVariable`"))?;
        let list = self.part(element, "in")?;
        let body = self.with_names([item.clone()], |reader| reader.part(element, body))?;
        Ok(Op::Loop(word, item.into()).of([list, body]))
    }
}
