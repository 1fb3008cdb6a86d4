//! Expressions, operator by operator as the interpreter takes them.

use spine_core::feel::expr::{Each, Expr, Op};
use spine_core::feel::path::Path;
use spine_core::feel::syntax::Test;

use super::symbol::are_spelt;
use super::{Cause, Failure, Form, Item, Lowering, Symbol};
use crate::term::Lit;
use crate::world::meaning;

/// What an expression can read.
pub struct Scope<'s> {
    pub facts: &'s [Symbol],
    pub columns: &'s [Symbol],
    locals: Vec<(usize, Symbol)>,
}

impl<'s> Scope<'s> {
    pub fn new(facts: &'s [Symbol], columns: &'s [Symbol]) -> Self {
        Self { facts, columns, locals: Vec::new() }
    }

    fn local(&self, number: usize) -> Option<&Symbol> {
        self.locals.iter().rfind(|(own, _)| *own == number).map(|(_, value)| value)
    }
}

impl Lowering<'_> {
    pub(super) fn expr(&mut self, expr: &Expr, scope: &mut Scope<'_>) -> Symbol {
        if !self.visit(1) {
            return Symbol::NULL;
        }
        match &expr.op {
            Op::Literal(value) => self.literal(value),
            Op::Fact(path) => {
                let fact = self.path(path, scope.facts);
                if expr.is_narrowed() { self.required(fact) } else { fact }
            }
            Op::Column(column) => scope.columns[*column].clone(),
            Op::Local(number) => scope.local(*number).cloned().unwrap_or_else(|| self.mistyped(Symbol::NULL)),
            Op::Let(number, value, body) => {
                let value = self.expr(value, scope);
                self.with(*number, value, body, scope)
            }
            Op::Required(value) => {
                let value = self.expr(value, scope);
                self.required(value)
            }
            Op::List(items) => {
                Symbol::list(self.all(items, scope).into_iter().map(|item| Item::single(Lit::TRUE, item)))
            }
            Op::Context(entries) => {
                Symbol::object(entries.iter().map(|(name, value)| (&**name, self.expr(value, scope))))
            }
            Op::Field(of, name) => {
                let of = self.expr(of, scope);
                self.field(&of, name)
            }
            Op::Each(each, number, list, body) => self.each(expr, (*each, *number), list, body, scope),
            Op::ListCall(function, arguments) => {
                let values = self.all(arguments, scope);
                if function.operation.compares() {
                    values.iter().for_each(|value| self.note_comparison(value));
                    self.check_clocks(&Vec::from_iter(&values));
                }
                self.list_call(function.operation, expr, values)
            }
            Op::Call(function, arguments) => {
                let values = self.all(arguments, scope);
                if function.compares_times {
                    self.check_clocks(&Vec::from_iter(&values));
                }
                let values: Vec<Symbol> = values.into_iter().map(|value| self.required(value)).collect();
                self.call(function, &values)
            }
            Op::And(left, right) => self.connect(false, left, right, scope),
            Op::Or(left, right) => self.connect(true, left, right, scope),
            Op::If(condition, then, otherwise) => {
                let condition = self.expr(condition, scope);
                let is_true = self.is_true(&condition);
                let then = self.branch(is_true, then, scope);
                let otherwise = self.branch(!is_true, otherwise, scope);
                self.pick(is_true, then, otherwise)
            }
            Op::IsNull(value) => Symbol::truth(self.expr(value, scope).is_null),
            Op::Passes(value, tests) => {
                let value = self.expr(value, scope);
                Symbol::truth(self.passes(&value, tests, scope))
            }
            Op::Count(list) => {
                let items = self.items_of(list, scope);
                Symbol::number(self.count(&items))
            }
            Op::Holds(list, wanted) => {
                let (list, wanted) = (self.expr(list, scope), self.expr(wanted, scope));
                self.check_clocks(&[&list, &wanted]);
                let list = self.required(list);
                let items = self.items(&list);
                Symbol::truth(match self.is_tangled(&items, [&wanted]) {
                    true => self.unknown_truth("holds", vec![list, wanted]),
                    false => self.some(&items, |lowering, item| lowering.are_equal(item, &wanted)),
                })
            }
            Op::Marked(_, part) => self.expr(part, scope),
        }
    }

    pub fn path(&mut self, path: &Path, facts: &[Symbol]) -> Symbol {
        let root = path.steps[0].slots[0].and_then(|slot| facts.get(slot));
        let root = root.cloned().unwrap_or_else(|| self.mistyped(Symbol::NULL));
        path.names().skip(1).fold(root, |of, name| self.field(&of, name))
    }

    pub(super) fn required(&mut self, value: Symbol) -> Symbol {
        self.fail(value.is_null, Cause::Arithmetic);
        if value.form == Form::Null { value } else { Symbol::of(value.form) }
    }

    fn all(&mut self, exprs: &[Expr], scope: &mut Scope<'_>) -> Vec<Symbol> {
        exprs.iter().map(|expr| self.expr(expr, scope)).collect()
    }

    fn items_of(&mut self, list: &Expr, scope: &mut Scope<'_>) -> std::rc::Rc<[Item]> {
        let list = self.expr(list, scope);
        let list = self.required(list);
        self.items(&list)
    }

    fn with(&mut self, number: usize, value: Symbol, body: &Expr, scope: &mut Scope<'_>) -> Symbol {
        scope.locals.push((number, value));
        let result = self.expr(body, scope);
        scope.locals.pop();
        result
    }

    fn branch(&mut self, condition: Lit, expr: &Expr, scope: &mut Scope<'_>) -> Symbol {
        if condition == Lit::FALSE {
            Symbol::NULL
        } else {
            self.only_if(condition, |lowering| lowering.expr(expr, scope))
        }
    }

    /// `or` if `decisive` is true, and `and` if it is false. Null is unknown.
    fn connect(&mut self, decisive: bool, left: &Expr, right: &Expr, scope: &mut Scope<'_>) -> Symbol {
        let left = self.expr(left, scope);
        let is_decided = self.is(&left, decisive);
        let right = self.branch(!is_decided, right, scope);
        let by_right = self.is(&right, decisive);
        let is_decided = self.terms.or(is_decided, by_right);
        let has_null = self.terms.or(left.is_null, right.is_null);
        Symbol { is_null: self.terms.and(!is_decided, has_null), form: Form::Truth(is_decided.is(decisive)) }
    }

    fn passes(&mut self, value: &Symbol, tests: &[Test<Expr>], scope: &mut Scope<'_>) -> Lit {
        let mut has_passed = Lit::FALSE;
        for test in tests {
            let mut so_far = Lit::TRUE;
            for (comparison, end) in test.ends() {
                let is_reached = self.terms.and(!has_passed, so_far);
                let holds = self.only_if(is_reached, |lowering| {
                    let end = lowering.expr(end, scope);
                    lowering.check_clocks(&[value, &end]);
                    lowering.holds(comparison, value, &end)
                });
                so_far = self.terms.and(so_far, holds);
            }
            has_passed = self.terms.or(has_passed, so_far);
        }
        has_passed
    }

    fn each(
        &mut self,
        whole: &Expr,
        (each, number): (Each, usize),
        list: &Expr,
        body: &Expr,
        scope: &mut Scope<'_>,
    ) -> Symbol {
        let items = self.items_of(list, scope);
        if !are_spelt(&items) {
            let read = self.read_from_outside(body, number, scope);
            if self.is_tangled(&items, &read) {
                return self.tangled_loop(whole, body, &items, read, scope);
            }
        }
        let results = self.for_each(&items, |lowering, item| lowering.with(number, item.clone(), body, scope));
        let with_results = items.iter().zip(&results);
        if let Each::Some | Each::Every = each {
            let decisive = each == Each::Some;
            let stops: Vec<Lit> = results.iter().map(|(result, _)| self.is(result, decisive)).collect();
            self.fail_in_turn(&items, results.iter().map(|(_, failure)| failure), &stops);
            let stopped =
                items.iter().zip(stops).map(|(item, stops)| Item { value: Symbol::truth(stops), ..item.clone() });
            return Symbol::truth(self.some(&Vec::from_iter(stopped), Self::is_true).is(decisive));
        }
        self.fail_in_turn(&items, results.iter().map(|(_, failure)| failure), &[]);
        match each {
            Each::Sort { is_descending } => {
                let keys: Vec<Symbol> = results.into_iter().map(|(key, _)| key).collect();
                self.sorted(&items, &keys, is_descending)
            }
            Each::Filter => Symbol::list(with_results.map(|(item, (result, _))| {
                let is_kept = self.is_true(result);
                Item { is_there: self.terms.and(item.is_there, is_kept), ..item.clone() }
            })),
            _ => Symbol::list(with_results.map(|(item, (result, _))| Item { value: result.clone(), ..item.clone() })),
        }
    }

    /// Lowers something for each item, and once for a run of items that are the same.
    pub(super) fn for_each<T: Clone>(
        &mut self,
        items: &[Item],
        mut lower: impl FnMut(&mut Self, &Symbol) -> T,
    ) -> Vec<(T, Failure)> {
        let mut results: Vec<(T, Failure)> = Vec::new();
        for run in items.chunk_by(|a, b| a.value == b.value) {
            let result = self.apart(|lowering| lower(lowering, &run[0].value));
            results.extend(std::iter::repeat_n(result, run.len()));
        }
        results
    }

    /// What the body of a loop reads, other than its own item.
    fn read_from_outside(&mut self, body: &Expr, own: usize, scope: &Scope<'_>) -> Vec<Symbol> {
        let read = |leaf: &Expr| match &leaf.op {
            Op::Fact(path) => Some(self.path(path, scope.facts)),
            Op::Column(column) => Some(scope.columns[*column].clone()),
            Op::Local(number) if *number != own => scope.local(*number).cloned(),
            _ => None,
        };
        body.leaves().into_iter().filter_map(read).collect()
    }

    /// A loop inside another over the same list, that reads the items of both. Its value is not followed.
    fn tangled_loop(
        &mut self,
        whole: &Expr,
        body: &Expr,
        items: &[Item],
        mut read: Vec<Symbol>,
        scope: &mut Scope<'_>,
    ) -> Symbol {
        let Op::Each(each, number, ..) = whole.op else { return self.mistyped(Symbol::NULL) };
        let name = format!("{each:?} {number} {:?}", meaning(body, &str::to_owned));
        read.push(Symbol::list(items.to_vec()));
        // Any item at all shows whether the body can fail, and what it can give.
        let values: Vec<Symbol> = items.iter().map(|item| item.value.clone()).collect();
        let any = self
            .unknown(format!("an item of {name}"), read.clone(), |lowering, marks| lowering.fresh_like(&values, marks));
        let (result, failure) = self.apart(|lowering| lowering.with(number, any, body, scope));
        for (when, cause) in failure.0 {
            let may_fail = self.unknown_truth(&format!("{cause:?} in {name}"), read.clone());
            let fails = self.terms.and(when, may_fail);
            self.fail(fails, cause);
        }
        match each {
            Each::Some | Each::Every => Symbol::truth(self.unknown_truth(&name, read)),
            Each::For => self.list_of_some(&name, read, &[Item::single(Lit::TRUE, result)]),
            Each::Filter | Each::Sort { .. } => self.list_of_some(&name, read, items),
        }
    }
}
