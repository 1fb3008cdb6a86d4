//! One case: its facts, its agents' answers and its people's decisions.

use std::borrow::Cow;
use std::sync::Arc;

use spine_core::error::{self, Error, ErrorKind};
use spine_core::json::{Json, Kind};
use spine_core::policy::{Node, People, Policy};
use spine_core::read::{self, Faults};
use spine_core::shape::{Field, Form, List, Object, Scalar, Shape};
use spine_core::text;
use spine_core::value::Value;
use spine_runtime::{Decision, FromJson};

use crate::Refusal;

const KEYS: [&str; 3] = ["input", "edges", "answers"];
/// A case of a test may be given as it stands.
const PASSED_OVER: [&str; 4] = ["name", "expect", "rule", "error"];

/// What the JSON of a case holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Given {
    /// Just the facts.
    Facts,
    /// `{"input", "edges"?, "answers"?}`.
    Cases,
}

impl Given {
    /// No agent is called, so facts alone cannot answer an edge node, unless they may skip it.
    pub(crate) fn suits(self, policy: &Policy) -> Result<(), Refusal> {
        match policy.edges().find(|(node, _)| node.only_if().is_none()) {
            Some((Node { id, .. }, _)) if self == Self::Facts => Err(Refusal::Invalid(format!(
                "`{id}` needs an agent's answer, which rows of facts do not hold: \
                 pass `--cases`, and write each row as {{\"input\": FACTS, \"edges\": {{\"{id}\": ANSWER}}}}"
            ))),
            _ => Ok(()),
        }
    }
}

/// A case that fits one policy.
pub struct Case {
    /// The facts, and then the edges' answers.
    pub(crate) values: Vec<Value>,
    pub(crate) decisions: Decisions,
}

/// By the places of their nodes.
#[derive(Clone, Default)]
pub(crate) struct Decisions(Vec<(usize, Decision)>);

impl Case {
    #[inline]
    pub fn read(policy: &Policy, json: &[u8], given: Given) -> Result<Self, Error> {
        Self::read_among(policy, &[], json, given)
    }

    /// It passes over answers for the nodes that only the other `versions` have.
    #[inline]
    pub(crate) fn read_among(policy: &Policy, versions: &[&Policy], json: &[u8], given: Given) -> Result<Self, Error> {
        if given == Given::Facts && policy.edges().next().is_none() {
            let values = read::from_bytes(json, |json, faults| policy.facts.read(json, faults))?;
            policy.check_date(&values)?;
            return Ok(Self { values, decisions: Decisions::default() });
        }
        // An error at a node is no fault of the JSON's, and so leaves the reader as a value.
        read::from_bytes(json, |json, faults| {
            let parts = Parts::read(policy, versions, json, given, faults)?;
            let facts = policy.facts.read(parts.input, faults)?;
            Some(Self::with_answers(policy, facts, |node| parts.edge(&node.id), parts.decisions.clone()))
        })?
    }

    /// For facts that are known to be valid. No agent has answered, and nobody has decided.
    pub fn of_facts(policy: &Policy, facts: Vec<Value>) -> Result<Self, Error> {
        Self::with_answers(policy, facts, |_| None, Decisions::default())
    }

    /// The facts, and then the edges' answers.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    pub(crate) fn with_answers<'a>(
        policy: &Policy,
        facts: Vec<Value>,
        answer: impl Fn(&Node) -> Option<Json<'a>>,
        decisions: Decisions,
    ) -> Result<Self, Error> {
        let values = policy.with_answers(facts, |_, node| {
            // A row of a CSV file has a null where it has no answer.
            let is_answer =
                |json: &Json<'_>| !json.is_null() || node.only_if().is_none() || node.shape_if_run().may_be_null();
            let Some(json) = answer(node).filter(is_answer) else {
                let error = error::new(ErrorKind::AgentUnreachable, "the case has no answer in `edges`");
                return Err(error::at_node(error, ErrorKind::AgentUnreachable, &node.id, ""));
            };
            through_gate(node, json, |json, faults| node.read_answer(json, faults))
        })?;
        Ok(Self { values, decisions })
    }
}

/// The text that an agent wrote, if its answer is given as that.
pub(crate) fn reply<'a>(node: &Node, answer: Json<'a>) -> Option<Cow<'a, str>> {
    (answer.kind() == Kind::String && node.takes_text_as_reply()).then(|| answer.string())
}

pub(crate) fn through_gate<T>(
    node: &Node,
    answer: Json<'_>,
    read: impl FnOnce(Json<'_>, &mut Faults) -> Option<T>,
) -> Result<T, Error> {
    let value = match reply(node, answer) {
        Some(text) => read::from_bytes(text.as_bytes(), read),
        None => read::from_json(answer, read),
    };
    value.map_err(|faults| error::at_node(faults, ErrorKind::GateRejected, &node.id, "the gate rejected the answer: "))
}

impl Decisions {
    pub fn at(&self, place: usize) -> Option<&Decision> {
        self.0.iter().find(|(node, _)| *node == place).map(|(_, decision)| decision)
    }

    pub fn people<'a>(&'a self, policy: &'a Policy) -> impl People + 'a {
        move |place: usize, recommended: &[Value]| {
            let node = &policy.nodes[place];
            let Some((decision, declared)) = self.at(place).zip(node.decision()) else { return Ok(None) };
            let response = decision.respond(declared, recommended);
            response.map(Some).map_err(|fault| error::invalid_decision(&node.id, fault))
        }
    }
}

/// A case whose keys are known, though its facts and answers have yet to be read.
pub(crate) struct Parts<'a> {
    pub input: Json<'a>,
    edges: Option<Json<'a>>,
    pub decisions: Decisions,
}

impl<'a> Parts<'a> {
    pub fn read(
        policy: &Policy,
        versions: &[&Policy],
        json: Json<'a>,
        given: Given,
        faults: &mut Faults,
    ) -> Option<Self> {
        if given == Given::Facts {
            // With every fact missing, a partial answer would show nothing amiss.
            if let Some(input) = json.get("input")
                && policy.facts.names().all(|name| json.get(name).is_none())
                && policy.facts.names().any(|name| input.get(name).is_some())
            {
                return faults.refuse(input, || "the facts are under `input`: pass `--cases`".to_owned());
            }
            return Some(Self { input: json, edges: None, decisions: Decisions::default() });
        }
        if json.kind() != Kind::Object {
            return faults.expected("an object with `input`", json);
        }
        let is_known = |key: &str| KEYS.contains(&key) || PASSED_OVER.contains(&key);
        for (key, value) in json.members().filter(|(key, _)| !is_known(&key.string())) {
            let key = key.string();
            faults.add(value, || format!("a case has no key `{}`: {}", text::clip(&key), text::suggest(&key, KEYS)));
        }
        let [edges, answers] = ["edges", "answers"].map(|key| json.get(key).filter(|value| !value.is_null()));
        // A draft is advice to a person, so it is taken and changes nothing.
        let has_agent = |node: &Node| node.agent().is_some() || node.work_unit().is_some();
        by_node(policy, versions, edges, "has an agent", has_agent, faults);
        let answers = by_node(policy, versions, answers, "stops for a person", |node| node.human().is_some(), faults);
        let decisions = answers.into_iter().filter_map(|(place, json)| Some((place, Decision::read(json, faults)?)));
        let decisions = Decisions(decisions.collect());
        Some(Self { input: json.get("input").or_else(|| faults.missing(json, "input"))?, edges, decisions })
    }

    pub fn edge(&self, id: &str) -> Option<Json<'a>> {
        self.edges?.get(id)
    }
}

/// The members of an object whose keys name nodes of one kind.
fn by_node<'a>(
    policy: &Policy,
    versions: &[&Policy],
    object: Option<Json<'a>>,
    kind: &str,
    is_of_kind: fn(&Node) -> bool,
    faults: &mut Faults,
) -> Vec<(usize, Json<'a>)> {
    let Some(object) = object else { return Vec::new() };
    if object.kind() != Kind::Object {
        return faults.expected("an object, with a key for each node", object).unwrap_or_default();
    }
    let placed = |(key, value): (Json<'a>, Json<'a>)| {
        let id = key.string();
        let place_in = |policy: &Policy| policy.position(&id).filter(|&place| is_of_kind(&policy.nodes[place]));
        match place_in(policy) {
            Some(place) => Some((place, value)),
            None if versions.iter().any(|other| place_in(other).is_some()) => None,
            None => faults.refuse(value, || {
                let known = policy.nodes.iter().filter(|node| is_of_kind(node)).map(|node| node.id.as_str());
                format!("there is no node `{}` that {kind}: {}", text::clip(&id), text::suggest(&id, known))
            }),
        }
    };
    object.members().filter_map(placed).collect()
}

/// The shape of a whole case, by which the columns of a CSV file or a frame are named.
pub fn shape(policy: &Policy) -> Object {
    let object = |fields: Vec<Field>| Shape::new(Form::Object(Arc::new(Object::new("", fields))));
    let optional = |name: &str, shape: Shape| Field::new(name, Shape { nullable: true, ..shape });
    let text = || Shape::scalar(Scalar::String);
    let answer = |node: &Node| {
        let outputs = node.decision()?.table.outputs.iter().map(|output| optional(&output.name, output.shape.clone()));
        let names = Shape::new(Form::List(Arc::new(List { item: text(), min: 0, max: None, is_tuple: false })));
        let fields = vec![
            Field::new("decided_by", text()),
            optional("accept", Shape::scalar(Scalar::Boolean)),
            optional("outputs", object(outputs.collect())),
            optional("reason", text()),
            optional("confirm", names),
        ];
        node.human().map(|_| optional(&node.id, object(fields)))
    };
    let edges = policy.edges().map(|(node, _)| Field::new(&node.id, node.shape()));
    let fields = vec![
        Field::new("input", Shape::new(Form::Object(policy.facts.clone()))),
        Field::new(
            "edges",
            Shape { nullable: policy.edges().all(|(node, _)| node.only_if().is_some()), ..object(edges.collect()) },
        ),
        optional("answers", object(policy.nodes.iter().filter_map(answer).collect())),
    ];
    Object::new("case", fields)
}
