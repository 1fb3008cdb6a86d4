//! What a chain means: the facts that each table is given, and what the nodes above see of its verdict.
//!
//! Whatever interprets a whole case goes through [`Policy::walk`]. Generated code and partial answers are tested against it.

use std::borrow::Cow;
use std::mem;

use super::{Decision, ForEach, Node, OnlyIf, Policy, Source};
use crate::budget::Budget;
use crate::error::Error;
use crate::feel::lists;
use crate::shape::{Field, Object};
use crate::table::Table;
use crate::value::{Items, Value};

/// Room for this many serves most tables of a walk.
const USUAL_INPUTS: usize = 8;

/// A node's `inputs`, resolved for its table.
#[derive(Debug)]
pub(super) struct Wiring {
    /// One for each of the table's facts.
    feeds: Vec<Feed>,
    /// The input that holds the list of a `for_each`.
    list: Option<Source>,
    /// The inputs that its `only_if` reads.
    tested: Vec<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Feed {
    From(Source),
    /// An input that an earlier fact has under another name.
    SameAs(usize),
    Item,
}

impl Wiring {
    pub fn new(
        table: &Table,
        inputs: &[(String, Source)],
        for_each: Option<&ForEach>,
        only_if: Option<&OnlyIf>,
    ) -> Self {
        let source = |name: &str| inputs.iter().find(|(known, _)| known == name).map(|(_, source)| *source);
        let mut feeds: Vec<Feed> = Vec::new();
        for name in table.facts.names() {
            let feed = source(name).map_or(Feed::Item, Feed::From);
            feeds.push(feeds.iter().position(|earlier| *earlier == feed).map_or(feed, Feed::SameAs));
        }
        let tested = only_if.map(|only_if| only_if.sources.clone()).unwrap_or_default();
        Self { feeds, list: for_each.and_then(|each| source(&each.path.steps[0].name)), tested }
    }
}

/// A node that a walk has reached.
pub struct Visit<'a> {
    policy: &'a Policy,
    node: &'a Node,
    decision: &'a Decision,
    values: &'a mut [Value],
    facts: &'a mut NodeFacts,
}

impl<'a> Visit<'a> {
    /// Whether the node runs. If not, its value is null.
    #[inline]
    pub fn applies(&self, budget: &Budget) -> Result<bool, Error> {
        self.node.applies(self.values, budget)
    }

    #[inline]
    pub fn facts(self) -> &'a mut NodeFacts {
        self.policy.lend(self.decision, self.values, self.facts);
        self.facts
    }
}

/// The facts of a node's table, and the items of its `for_each`.
#[derive(Default)]
pub struct NodeFacts {
    /// Those past `count` are room that an earlier node needed.
    values: Vec<Value>,
    count: usize,
    /// The place of the item, if the table reads one.
    item: Option<usize>,
    items: Option<Items>,
}

impl NodeFacts {
    /// `None` unless the node has a `for_each`.
    pub fn items(&self) -> Option<Items> {
        self.items.clone()
    }

    pub fn without_item(&self) -> &[Value] {
        &self.values[..self.count]
    }

    pub fn with(&mut self, item: &Value) -> &[Value] {
        if let Some(place) = self.item {
            match (&mut self.values[place], item) {
                // The last item's room is used again.
                (Value::Object(fields), Value::Object(next)) => fields.clone_from(next),
                (last, _) => *last = item.clone(),
            }
        }
        &self.values[..self.count]
    }
}

impl Policy {
    /// The facts, and then every node as those above it see it.
    pub fn scope(&self) -> Object {
        if let Some(table) = self.lone_table() {
            return table.scope();
        }
        let nodes = self.nodes.iter().map(|node| Field::new(&node.id, node.shape()));
        Object::new("input", self.facts.fields.iter().cloned().chain(nodes).collect())
    }

    /// A place in the `scope`.
    #[inline]
    pub fn slot_of(&self, source: Source) -> usize {
        match source {
            Source::Fact(place) => place,
            Source::Node(place) => self.facts.fields.len() + place,
        }
    }

    pub fn name_of(&self, source: Source) -> &str {
        match source {
            Source::Fact(place) => &self.facts.fields[place].name,
            Source::Node(place) => &self.nodes[place].id,
        }
    }

    pub fn source_named(&self, name: &str) -> Option<Source> {
        self.facts.position(name).map(Source::Fact).or_else(|| self.position(name).map(Source::Node))
    }

    /// What a node is given, by the names that its table knows them by.
    pub(crate) fn inputs_of(&self, inputs: &[(String, Source)]) -> Object {
        let field = |(name, source): &(String, Source)| match *source {
            Source::Fact(place) => Field::new(name, self.facts.fields[place].shape.clone()),
            Source::Node(place) => Field::new(name, self.nodes[place].shape()),
        };
        Object::new("input", inputs.iter().map(field).collect())
    }

    /// Calls `visit` for each node that has a table, and keeps the value that it gives for the nodes above.
    ///
    /// `values` are the facts and then the edges' answers. The result is one for each field of the `scope`.
    pub fn walk<'a, Stop>(
        &'a self,
        mut values: Vec<Value>,
        mut visit: impl FnMut(usize, &'a Decision, Visit<'_>) -> Result<Value, Stop>,
    ) -> Result<Vec<Value>, Stop> {
        values.reserve(self.decisions().count());
        let mut facts = NodeFacts::default();
        for (place, node, decision) in self.decisions() {
            let value =
                visit(place, decision, Visit { policy: self, node, decision, values: &mut values, facts: &mut facts })?;
            for (feed, lent) in decision.wiring.feeds.iter().zip(&mut facts.values[..mem::take(&mut facts.count)]) {
                if let Feed::From(source) = feed {
                    mem::swap(&mut values[self.slot_of(*source)], lent);
                }
            }
            values.push(value);
        }
        Ok(values)
    }

    /// Inputs are swapped and not copied, so a node costs no more for a larger one.
    fn lend(&self, decision: &Decision, values: &mut [Value], facts: &mut NodeFacts) {
        let feeds = &decision.wiring.feeds;
        facts.items = decision.items(|source| &values[self.slot_of(source)]);
        facts.item = None;
        facts.count = feeds.len();
        if facts.values.len() < feeds.len() {
            facts.values.resize_with(feeds.len().max(USUAL_INPUTS), || Value::Null);
        }
        for (place, feed) in feeds.iter().enumerate() {
            match *feed {
                Feed::From(source) => mem::swap(&mut values[self.slot_of(source)], &mut facts.values[place]),
                Feed::SameAs(earlier) => facts.values[place] = facts.values[earlier].clone(),
                Feed::Item => {
                    facts.item = Some(place);
                    facts.values[place] = Value::Null;
                }
            }
        }
    }

    /// A copy of what a node was given, from the values of a walk.
    pub fn facts_at(&self, decision: &Decision, values: &[Value]) -> NodeFacts {
        let mut facts = NodeFacts::default();
        self.lend(decision, &mut values.to_vec(), &mut facts);
        facts
    }
}

impl Table {
    /// What the nodes above see of one verdict. One that lists its hits has a list for each
    /// output, and they read an object for each hit.
    pub fn seen_above(&self, outputs: Vec<Value>) -> Value {
        if !self.hit_policy.is_listing() {
            return Value::Object(outputs);
        }
        let lists: Vec<&[Value]> = outputs.iter().filter_map(|list| lists::items(list).ok()).collect();
        let hit = |hit: usize| Value::Object(lists.iter().map(|list| list[hit].clone()).collect());
        Value::List((0..lists[0].len()).map(hit).collect())
    }
}

impl Decision {
    /// The inputs that the node really reads.
    pub fn reads(&self) -> impl Iterator<Item = Source> {
        let source = |feed: &Feed| if let Feed::From(source) = feed { Some(*source) } else { None };
        self.wiring.feeds.iter().filter_map(source).chain(self.wiring.list).chain(self.wiring.tested.iter().copied())
    }

    /// If the list is null, there are no items.
    fn items<'a>(&self, input: impl Fn(Source) -> &'a Value) -> Option<Items> {
        let path = &self.for_each.as_ref()?.path;
        match path.below(input(self.wiring.list?)) {
            Cow::Borrowed(Value::List(items)) => Some(items.clone()),
            _ => Some(Items::default()),
        }
    }

    /// What the nodes above see of the outputs of its verdict, or of one for each item.
    pub fn seen_above(&self, verdicts: impl Iterator<Item = Vec<Value>>) -> Value {
        let mut seen = verdicts.map(|outputs| self.table.seen_above(outputs));
        match self.for_each {
            Some(_) => Value::List(seen.collect()),
            None => seen.next().unwrap_or(Value::Null),
        }
    }

    /// Whether a person is asked about this recommendation.
    pub fn stops_for(&self, outputs: &[Value]) -> bool {
        self.human.as_ref().is_some_and(|human| human.when.iter().all(|(output, cell)| cell.accepts(&outputs[*output])))
    }
}
