//! What a name stands for when the expression itself does not say: a decision, or else a fact.
//!
//! Invariant: a name becomes a new fact only if nothing suggests that it was meant as anything else.

use spine_core::text;

use super::scope::Scope;
use super::{Planned, Planner, Value};
use crate::dmn::engine::Engine;
use crate::dmn::feel::{CELL_INPUT, SUBJECT, Var, words};
use crate::dmn::model::{Alias, Decision, Member, Naming};
use crate::dmn::types::Type;

const DECLARE: &str = "add an <inputData> of that name";

/// A name of a decision that the current one depends on.
#[derive(Clone, Copy)]
struct Source<'m> {
    decision: usize,
    alias: &'m Alias,
    is_direct: bool,
}

impl<'m> Planner<'m> {
    pub(super) fn variable(&mut self, name: &str, scope: &Scope) -> Planned {
        let mut value = scope.get(name);
        if value.is_none() {
            value = self.required(name, scope)?;
        }
        if value.is_none() {
            value = self.member(name, scope)?;
        }
        let value = match (value, self.plan.facts.iter().position(|fact| fact.name == name)) {
            (Some(value), _) => value,
            (None, Some(fact)) => self.read_fact(fact)?,
            (None, None) => self.undeclared(name, scope)?,
        };
        self.keep_from_items(name, scope);
        Ok(value)
    }

    /// Whether the name means something, without becoming a new fact.
    pub(super) fn is_known(&self, name: &str, scope: &Scope) -> bool {
        scope.get(name).is_some()
            || self.model.modules[scope.module].members.contains_key(name)
            || self.sources(scope).any(|source| source.alias.name == name)
    }

    /// The function of this name, from the expression itself, a required decision or the model.
    pub(super) fn find_function(&mut self, name: &str, scope: &Scope) -> Option<Value> {
        let is_function = |value: &Value| value.ty.closure().is_some();
        let required = self.sources(scope).find(|source| source.is_direct && source.alias.name == name);
        let required = required.map(|source| self.decision_value(source.decision, scope));
        let found = scope.get(name).into_iter().chain(required).find(is_function);
        found.or_else(|| self.member(name, scope).ok().flatten().filter(is_function))
    }

    /// An input, a knowledge model, a service, or a required decision of another file.
    fn member(&mut self, name: &str, scope: &Scope) -> Planned<Option<Value>> {
        let model = self.model;
        Ok(match model.modules[scope.module].members.get(name) {
            Some(Member::Input(index)) => match scope.frame.as_ref().and_then(|frame| frame.inputs.get(index)) {
                Some(argument) => Some(argument.clone()),
                None => {
                    let input = &model.inputs[*index];
                    let fact = self.fact(&input.name, &input.ty, &input.place);
                    Some(self.read_fact(fact)?)
                }
            },
            Some(Member::Invocable(invocable)) => Some(self.invocable(*invocable, scope)),
            Some(Member::Decision(index)) if model.decisions[*index].module != scope.module => {
                if self.current(scope).is_none_or(|current| !current.depends_on.contains(index)) {
                    return Err(self.place.error(format!("`{name}` is not a decision that this one requires")));
                }
                Some(self.decision_value(*index, scope))
            }
            _ => None,
        })
    }

    /// In a call of a service, only what the service makes or is given can be read.
    fn decision_value(&self, decision: usize, scope: &Scope) -> Value {
        let value = match &scope.frame {
            Some(frame) => frame.decisions.get(&decision),
            None => self.decisions.get(decision),
        };
        value.cloned().unwrap_or_else(Value::null)
    }

    fn current(&self, scope: &Scope) -> Option<&'m Decision> {
        scope.decision.map(|decision| &self.model.decisions[decision])
    }

    fn sources(&self, scope: &Scope) -> impl Iterator<Item = Source<'m>> + use<'m> {
        let model = self.model;
        self.current(scope).into_iter().flat_map(move |current| {
            let beside =
                current.depends_on.iter().filter(move |other| model.decisions[**other].module == current.module);
            beside.flat_map(move |&decision| {
                let is_direct = current.requires.contains(&decision);
                model.decisions[decision].aliases.iter().map(move |alias| Source { decision, alias, is_direct })
            })
        })
    }

    /// Whether the model's engine reads the decision by this name. It would take any other for a fact.
    fn is_native(&self, source: &Source<'_>) -> bool {
        match self.model.engine {
            Engine::Camunda7 => source.alias.naming.is_result(),
            Engine::Camunda8 => {
                let aliases = &self.model.decisions[source.decision].aliases;
                let has_variable = aliases.iter().any(|alias| alias.naming == Naming::Variable);
                source.is_direct && source.alias.naming == if has_variable { Naming::Variable } else { Naming::Id }
            }
            _ => source.is_direct,
        }
    }

    /// Whether the current decision reads another by a name that its engine has for it.
    fn reads_natively(&self, decision: usize, scope: &Scope) -> bool {
        let Some(logic) = self.current(scope).and_then(|current| current.logic.as_ref()) else { return false };
        let mut names = self.sources(scope).filter(|source| source.decision == decision && self.is_native(source));
        names.any(|source| logic.mentions(&source.alias.name))
    }

    fn required(&self, name: &str, scope: &Scope) -> Planned<Option<Value>> {
        let Some(source) = self.source(name, scope)? else { return Ok(None) };
        let Value { expr, ty } = self.decision_value(source.decision, scope);
        let is_part = source.alias.naming == Naming::Output;
        Ok(Some(if is_part { Value { expr: expr.field(name), ty: ty.field(name) } } else { Value { expr, ty } }))
    }

    fn source(&self, name: &str, scope: &Scope) -> Planned<Option<Source<'m>>> {
        let named = self.sources(scope).filter(|source| source.alias.name == name);
        let (native, foreign): (Vec<_>, Vec<_>) = named.partition(|source| self.is_native(source));
        if !native.is_empty() {
            return self.only_source(name, native);
        }
        let is_known = self.model.engine.is_known_camunda();
        let is_fact = self.plan.facts.iter().any(|fact| fact.name == name);
        let is_doubtful = |source: &&Source<'_>| match (is_fact, is_known) {
            // Camunda 7 would read the decision, and any other engine the fact.
            (true, false) => !self.model.declares_inputs && source.alias.naming.is_result(),
            // The engine would read a fact, and the requirement has another use.
            (false, true) => self.reads_natively(source.decision, scope),
            _ => false,
        };
        if let Some(source) = foreign.iter().find(is_doubtful) {
            let label = &self.model.decisions[source.decision].label;
            let help = if is_known { format!("for a fact, {DECLARE}") } else { "rename one".to_owned() };
            return Err(self
                .place
                .error(format!("`{name}` could be a fact, or come from the decision `{label}`: {help}")));
        }
        if is_fact { Ok(None) } else { self.only_source(name, foreign) }
    }

    /// Which of two decisions a name stands for would depend on the engine, or on their order.
    fn only_source(&self, name: &str, mut sources: Vec<Source<'m>>) -> Planned<Option<Source<'m>>> {
        let is_declared = |source: &Source<'_>| source.is_direct && source.alias.naming == Naming::Variable;
        if sources.iter().any(is_declared) {
            sources.retain(is_declared);
        }
        let decisions = &self.model.decisions;
        let all = sources.clone();
        let is_overwritten = |source: &Source<'_>| {
            all.iter().any(|later| decisions[later.decision].depends_on.contains(&source.decision))
        };
        sources.retain(|source| source.is_direct || !is_overwritten(source));

        let mut meant: Vec<usize> = sources.iter().map(|source| source.decision).collect();
        meant.dedup();
        if meant.len() > 1 {
            let labels = text::list(meant.iter().map(|&decision| format!("`{}`", decisions[decision].label)));
            let message = format!("`{name}` could come from any of the decisions {labels}: rename one's output or id");
            return Err(self.place.error(message));
        }
        Ok(sources.pop())
    }

    /// A field of a filter's untyped item, or a new fact.
    fn undeclared(&mut self, name: &str, scope: &Scope) -> Planned {
        if let Some(why) = words::misreading(name) {
            return Err(self.place.error(format!("`{name}` {why}; if it is a fact, {DECLARE}")));
        }
        if name == CELL_INPUT {
            return Err(self
                .place
                .error(format!("`{name}` is not a column's value here: write the column's expression")));
        }
        if scope.items_hiding(name).next().is_some_and(|(item, _)| item.is_any()) {
            let expr = Var::Free(name.to_owned()).into();
            self.expect(&expr, Type::default());
            return Ok(Value { expr, ty: Type::default() });
        }
        if name == "partial" {
            return Err(self
                .place
                .error("`partial` makes each turn of a loop read the last, which Spine's FEEL lacks"));
        }
        if self.model.declares_inputs
            && let Some(function) = self.builtin_value(name)
        {
            return Ok(function);
        }
        if self.model.declares_inputs || name == SUBJECT {
            return Err(self.place.error(format!("`{name}` is not an input, or a decision that this one requires")));
        }
        self.refuse_misspelt_requirement(name, scope)?;
        let fact = self.fact(name, &Type::default(), &self.place.clone());
        self.read_fact(fact)
    }

    /// `riskPoints` most likely means the required decision `Risk points`, if nothing else here reads that.
    fn refuse_misspelt_requirement(&self, name: &str, scope: &Scope) -> Planned<()> {
        let Some(logic) = self.current(scope).and_then(|current| current.logic.as_ref()) else { return Ok(()) };
        let folded = text::fold(name);
        let is_read = |decision: &Decision| decision.aliases.iter().any(|alias| logic.mentions(&alias.name));
        for source in self.sources(scope).filter(|source| source.is_direct && text::fold(&source.alias.name) == folded)
        {
            if !is_read(&self.model.decisions[source.decision]) {
                let meant = &source.alias.name;
                let message =
                    format!("`{name}` is nearly the required decision `{meant}`: write that, or for a fact {DECLARE}");
                return Err(self.place.error(message));
            }
        }
        Ok(())
    }
}
