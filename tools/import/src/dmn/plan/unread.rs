//! A field of a fact that nothing reads need not be given.

use std::collections::BTreeSet;
use std::rc::Rc;

use spine_core::feel::functions::Builtin;

use super::Plan;
use crate::dmn::feel::{Expr, Op, Var};
use crate::dmn::types::{Kind, Type};

#[derive(Default)]
struct Reads<'a> {
    /// Each path that starts at a fact, to its end.
    paths: BTreeSet<(usize, Vec<&'a str>)>,
    /// The fields that are read of any other value, which may have come from a fact.
    names: BTreeSet<&'a str>,
    /// Whether a field is read by a name that is not in the text.
    reads_any_name: bool,
}

impl Plan {
    pub fn make_unread_fields_optional(&mut self) {
        let mut reads = Reads::default();
        self.nodes.iter().flat_map(|node| node.table.expressions()).for_each(|expr| reads.add(expr));
        self.functions.iter().for_each(|function| reads.add(&function.body));
        for (index, fact) in self.facts.iter_mut().enumerate() {
            let own = reads.paths.range((index, Vec::new())..(index + 1, Vec::new()));
            reads.loosen(&mut fact.ty, &own.map(|(_, path)| &path[..]).collect::<Vec<_>>(), false);
        }
    }
}

impl<'a> Reads<'a> {
    fn add(&mut self, expr: &'a Expr) {
        let (mut root, mut path) = (expr, Vec::new());
        while let Op::Field(name) = &root.op {
            path.insert(0, name.as_str());
            root = &root.args[0];
        }
        match &root.op {
            Op::Var(Var::Fact(fact)) => {
                self.paths.insert((*fact, path));
                return;
            }
            Op::Var(Var::Free(name)) => path.push(name),
            _ => {}
        }
        self.names.extend(path);
        self.reads_any_name |= root.builtin().is_some_and(|builtin| {
            builtin.is_relation() || matches!(builtin, Builtin::GetEntries | Builtin::GetValue | Builtin::ContextMerge)
        });
        root.args.iter().for_each(|arg| self.add(arg));
    }

    /// `paths` go on from this type. A value has escaped once it, or one that holds it, is used whole.
    fn loosen(&self, ty: &mut Type, paths: &[&[&str]], has_escaped: bool) {
        let has_escaped = has_escaped || paths.iter().any(|path| path.is_empty());
        if ty.is_range() {
            return;
        }
        match &mut ty.kind {
            Kind::List(item) => self.loosen(Rc::make_mut(item), paths, has_escaped),
            Kind::Object(fields) => {
                for (name, field) in Rc::make_mut(fields) {
                    let rest: Vec<_> = paths
                        .iter()
                        .filter(|path| path.first() == Some(&name.as_str()))
                        .map(|path| &path[1..])
                        .collect();
                    let may_be_read = has_escaped && (self.reads_any_name || self.names.contains(name.as_str()));
                    field.nullable |= rest.is_empty() && !may_be_read;
                    self.loosen(field, &rest, has_escaped);
                }
            }
            _ => {}
        }
    }
}
