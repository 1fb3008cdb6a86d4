//! What surrounds a table or an expression node: `inputField`, the loop, `outputPath` and pass-through.

use super::{Planner, Step};
use crate::gorules::graph::Content;
use crate::gorules::syntax;
use crate::gorules::term::{Each, Kind, Op, Term, Type};
use crate::gorules::translate::Scope;

impl Planner<'_> {
    pub(super) fn transformed(&mut self, step: &Step, input: &Term) -> Term {
        let graph = self.graph;
        let node = &graph.nodes[step.node];
        let transform = &node.transform;
        let scope = self.scope(step, input);
        let place = node.place.within("its `inputField`");
        let mut root = self.strictly(&scope, self.is_in_every_run(step), &place, |translator| {
            let root = match &transform.input_field {
                Some(field) => translator.value(&syntax::expression(field)?)?,
                None => input.clone(),
            };
            if transform.is_loop { translator.needed_as(root, Kind::any_list()) } else { Ok(root) }
        });
        if !root.is_path() && (transform.is_loop || !matches!(root.op(), Op::Object(_))) {
            root = self.computed(step, "input", root);
        }
        let mut output = if transform.is_loop {
            self.looped(step, scope, root)
        } else {
            self.body(step, &Scope { root, ..scope }, None)
        };
        if let Some(path) = &transform.output_path {
            output = Term::object(Vec::new()).with(path, output);
        }
        if transform.passes_through { self.merged(input, &output, &node.place) } else { output }
    }

    fn body(&mut self, step: &Step, scope: &Scope, list: Option<&Term>) -> Term {
        let graph = self.graph;
        let for_each = list.map(|list| (self.item.clone(), list.clone()));
        match &graph.nodes[step.node].content {
            Content::Table(table) => self.table(step, table, scope, for_each),
            Content::Expressions(expressions) => self.expressions(step, expressions, scope, for_each),
            _ => Term::null(),
        }
    }

    fn looped(&mut self, step: &Step, scope: Scope, list: Term) -> Term {
        let item = Term::local(&self.item, list.ty.item());
        if item.ty.kind.is_null() {
            return Term::list(Vec::new());
        }
        let mut result = self.body(step, &Scope { root: item.clone(), ..scope }, Some(&list));
        let node = &self.graph.nodes[step.node];
        if node.transform.passes_through {
            result = self.merged(&item, &result, &node.place);
        }
        let results = if result.reads(&step.id) {
            let position = self.position();
            let result = result.replaced(&|part| (*part == item).then(|| list.clone().item_at(position.clone())));
            self.by_position(step, list.count(), &result)
        } else {
            list.each(Each::For, &self.item, result)
        };
        self.computed(step, "results", results)
    }

    /// A node that collects or loops gives a list for each output, where ZEN gives one list of objects.
    pub(super) fn by_position(&self, step: &Step, count: Term, object: &Term) -> Term {
        Term::counting(Term::number(1), count, &self.position, at_position(&step.id, object, &self.position()))
    }

    fn position(&self) -> Term {
        Term::local(&self.position, Type::of(Kind::Number))
    }
}

/// The term, with each of the node's outputs read from its list.
pub fn at_position(id: &str, term: &Term, position: &Term) -> Term {
    term.replaced(&|part| {
        let is_own = matches!(part.op(), Op::Output { node, .. } if node == id);
        is_own.then(|| part.clone().item_at(position.clone()))
    })
}
