//! An expression node, as a calculation with a step for each key.

use super::{Logic, Named, Planner, Step};
use crate::gorules::syntax;
use crate::gorules::term::{Op, Term};
use crate::gorules::translate::Scope;

impl Planner<'_> {
    pub(super) fn expressions(
        &mut self,
        step: &Step,
        expressions: &[(String, String)],
        scope: &Scope,
        for_each: Option<(String, Term)>,
    ) -> Term {
        let is_in_every_run = self.is_in_every_run(step) && for_each.is_none();
        let mut names = self.names.inside(&step.id);
        let mut steps: Vec<Named> = Vec::new();
        let mut result = Term::object(Vec::new());
        let mut scope = Scope { subject: Some(Term::null()), ..scope.clone() };
        // ZEN does not copy an object unless its expression has a `$`.
        let mut shared: Vec<String> = Vec::new();
        for (key, text) in expressions {
            let place = self.graph.nodes[step.node].place.within(&format!("key `{key}`"));
            let mut value = self
                .strictly(&scope, is_in_every_run, &place, |translator| translator.value(&syntax::expression(text)?));
            if shared.iter().any(|prefix| key.starts_with(prefix)) {
                self.plan.notes.add(
                    &place,
                    "ZEN also writes this into the object that an earlier key copied; Spine changes only the copy",
                );
            }
            if value.ty.kind.is_object() && !text.contains(['$', '{']) {
                shared.push(format!("{key}."));
            }
            if value.ty.can_be_kept() {
                let name = names.take_for_path(key, "new");
                let kept = Term::local(&name, value.ty.clone());
                steps.push(Named { name, term: std::mem::replace(&mut value, kept), place });
            }
            result = result.with(key, value);
            scope.subject = Some(result.clone());
        }
        let result = result.replaced(&|part| match part.op() {
            Op::Local(name) if steps.iter().any(|own| own.name == *name) => {
                Some(Term::output(&step.id, name, part.ty.clone()))
            }
            _ => None,
        });
        if !steps.is_empty() {
            self.add(step, &step.id, for_each, Logic::Steps(steps));
        }
        result
    }
}
