//! A decision table, as a table with the same rules in the same order.

use std::collections::{BTreeMap, BTreeSet};

use super::conditions::Builder;
use super::decision::Output;
use super::transform::at_position;
use super::{Logic, Planner, Step};
use crate::gorules::graph;
use crate::gorules::notes::Place;
use crate::gorules::term::{Each, Entry, Kind, Op, Term, Type};
use crate::gorules::translate::Scope;

/// What the table writes under one path.
struct Written {
    path: String,
    /// Its field ends in `[]`: it lists the values of every rule that matches.
    is_listed: bool,
    place: Place,
    /// By rule. A rule whose cell is empty does not write it.
    values: BTreeMap<usize, Term>,
    /// As the nodes above read it, for one hit.
    term: Term,
}

/// How the nodes above tell which rule has matched.
struct Hits<'a> {
    written: &'a [Written],
    all: BTreeSet<usize>,
    may_miss: bool,
    number: Term,
}

impl Planner<'_> {
    pub(super) fn table(
        &mut self,
        step: &Step,
        source: &graph::Table,
        scope: &Scope,
        for_each: Option<(String, Term)>,
    ) -> Term {
        let place = self.graph.nodes[step.node].place.clone();
        let rules = source.descriptions.len();
        if rules == 0 {
            return if source.collects { Term::list(Vec::new()) } else { Term::null() };
        }
        let mut builder = Builder::new(scope.clone(), self.names.inside(&step.id), rules);
        for column in &source.inputs {
            self.add_column(&mut builder, column, &place.column(&column.name));
        }
        let mut written = self.written(&mut builder, source, &place);
        let has_lists = written.iter().any(|column| column.is_listed);
        builder.table.collects = source.collects || has_lists;
        if builder.table.collects && for_each.is_some() {
            if has_lists {
                self.refuse(
                    &place,
                    "a column that ends in `[]` cannot be imported in a loop; use the hit policy `collect`",
                );
            }
            self.plan.notes.add(
                &place,
                "a table that collects cannot run for each item, so it is an expression, which is not proved",
            );
            return self.as_expression(&builder, &written);
        }
        let may_miss = !builder.table.collects && self.gaps.contains(&step.node);
        written.iter_mut().for_each(|column| add_output(&mut builder, &step.id, column, may_miss));
        let mut table = builder.table;
        table.numbering = builder.names.take(&["rule".to_owned()]);
        table.has_default = may_miss;
        table
            .rules
            .iter_mut()
            .zip(&source.descriptions)
            .for_each(|(rule, description)| rule.annotation = description.clone());

        let number = Term::output(&step.id, &table.numbering, Type::of(Kind::Number).or_null(may_miss));
        let count =
            written.iter().map(|column| &column.term).find(|term| term.is_path()).unwrap_or(&number).clone().count();
        let hits = Hits { written: &written, all: (0..rules).collect(), may_miss, number };
        let single: Vec<_> =
            written.iter().filter(|column| !column.is_listed).map(|column| (&*column.path, column)).collect();
        let hit = Term::object_if(hits.is_among(&hits.all), hits.entries(&single));
        self.add(step, &step.id, for_each, Logic::Table(table));
        if source.collects {
            let hits = self.by_position(step, count, &hit);
            return self.computed(step, "hits", hits);
        }
        if !has_lists {
            return hit;
        }
        let mut first = at_position(&step.id, &hit, &Term::number(1));
        for column in written.iter().filter(|column| column.is_listed) {
            first = first.with(&column.path, self.without_nulls(column.term.clone()));
        }
        Term::choose(count.compare(">", Term::number(0)), first, Term::null())
    }

    fn written(&mut self, builder: &mut Builder, source: &graph::Table, place: &Place) -> Vec<Written> {
        let scope = builder.scope.clone();
        let mut written: Vec<Written> = Vec::new();
        for column in &source.outputs {
            let field = column.field.as_deref().unwrap_or_default();
            let path = field.strip_suffix("[]").map_or(field, str::trim_end);
            let place = place.column(&column.name);
            if path.is_empty() {
                self.plan.notes.add(&place, "it has no field, so ZEN does not write it, and it is left out");
                continue;
            }
            let is_listed = !source.collects && field != path;
            let values: BTreeMap<_, _> = column
                .cells
                .iter()
                .map(|(rule, text)| (*rule, self.result(builder, *rule, &scope, text, path, &place)))
                .collect();
            if is_listed && values.values().any(|value| value.ty.nullable) {
                self.refuse(&place, "a column that ends in `[]` cannot list a null; give it a default with `??`");
            }
            let holds = |outer: &str, inner: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'));
            if let Some(other) = written.iter().find(|other| holds(&other.path, path) || holds(path, &other.path)) {
                self.refuse(
                    &place,
                    &format!("it writes `{path}`, and another column `{}`; write each key in one column", other.path),
                );
            }
            match written.iter_mut().find(|other| other.path == path) {
                Some(earlier) => earlier.values.extend(values),
                None => written.push(Written { path: path.to_owned(), is_listed, place, values, term: Term::null() }),
            }
        }
        written
    }

    /// The list of the rules that match.
    fn as_expression(&self, builder: &Builder, written: &[Written]) -> Term {
        let mut hits = Vec::new();
        for (index, rule) in builder.table.rules.iter().enumerate() {
            let values = written.iter().filter_map(|column| Some((&column.path, column.values.get(&index)?)));
            let hit = values.fold(Term::object(Vec::new()), |hit, (path, value)| hit.with(path, value.clone()));
            let matches = Term::all(rule.cells.iter().map(|(_, cell)| cell.condition.clone()));
            hits.push(Term::choose(matches, Term::list(vec![hit]), Term::list(Vec::new())));
        }
        let kind = Type::common(hits.iter().map(|hit| &hit.ty)).kind;
        Term::call("concatenate", hits, kind)
    }

    /// For an output of a table that collects, which is the list of its values.
    fn without_nulls(&self, output: Term) -> Term {
        if output.ty.kind.is_null() {
            return Term::list(Vec::new());
        }
        let item = Term::local(&self.variables[0], output.ty.clone());
        let mut list = output.clone();
        list.ty = Type::of(Kind::list(output.present().ty));
        list.each(Each::Filter, &self.variables[0], item.is_present())
    }
}

fn add_output(builder: &mut Builder, id: &str, column: &mut Written, may_miss: bool) {
    let Builder { table, names, .. } = builder;
    let mut ty = Type::common(column.values.values().map(|value| &value.ty));
    if ty.kind.is_null() {
        return;
    }
    ty.nullable |= may_miss || column.values.len() < table.rules.len();
    // An object among other types would be merged in some cases only. Left untyped, the compiler refuses it.
    if matches!(ty.kind, Kind::Mixed(_)) && column.values.values().any(|value| value.ty.kind.is_object()) {
        ty.kind = Kind::any_object();
    }
    for (rule, value) in column.values.iter().filter(|(_, value)| !value.ty.kind.is_null()) {
        table.rules[*rule].then.push((table.outputs.len(), value.clone()));
    }
    let name = names.take_for_path(&column.path, "new");
    column.term = Term::output(id, &name, ty.clone());
    table.outputs.push(Output { name, ty, place: column.place.clone() });
}

impl Hits<'_> {
    /// Each column comes with what is left of its path.
    fn entries(&self, columns: &[(&str, &Written)]) -> Vec<Entry> {
        let mut entries: Vec<Entry> = Vec::new();
        for (path, column) in columns {
            let Some((key, _)) = path.split_once('.') else {
                let is_given =
                    if column.is_never_null() { column.term.is_present() } else { self.is_among(&column.rules()) };
                entries.push(Entry::given_if(path, column.term.clone(), is_given));
                continue;
            };
            if entries.iter().all(|entry| entry.key != key) {
                let inner: Vec<_> = columns
                    .iter()
                    .filter_map(|(path, column)| Some((path.strip_prefix(key)?.strip_prefix('.')?, *column)))
                    .collect();
                let is_given = self.is_among(&inner.iter().flat_map(|(_, column)| column.rules()).collect());
                entries.push(Entry::given_if(key, Term::object_if(is_given.clone(), self.entries(&inner)), is_given));
            }
        }
        entries
    }

    /// Whether one of these rules is the one that matched.
    fn is_among(&self, rules: &BTreeSet<usize>) -> Term {
        if *rules == self.all && !self.may_miss {
            return Term::boolean(true);
        }
        let tells = |column: &&Written| {
            column.is_never_null() && matches!(column.term.op(), Op::Output { .. }) && column.rules() == *rules
        };
        match self.written.iter().find(tells) {
            Some(column) => column.term.is_present(),
            None if *rules == self.all => self.number.is_present(),
            None => self.number.clone().among(rules.iter().map(|rule| Term::number(rule + 1)).collect()),
        }
    }
}

impl Written {
    fn rules(&self) -> BTreeSet<usize> {
        self.values.keys().copied().collect()
    }

    fn is_never_null(&self) -> bool {
        self.values.values().all(|value| !value.ty.nullable)
    }
}
