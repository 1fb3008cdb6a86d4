//! A person's decision: as it is given, and as a node permits it.

use spine_core::error::{Fault, fault};
use spine_core::json::{self, Json, Kind, pointer_step};
use spine_core::language::Meaning;
use spine_core::read::{self, Faults};
use spine_core::value::Value;
use spine_core::{policy, text};

use super::outcome::Recommendation;
use super::view::DecisionView;
use crate::{FromJson, Timestamp, ToJson, Verdict};

/// What a named person decides.
///
/// As JSON it is `{"decided_by", "accept": true}` or `{"decided_by", "outputs", "reason"}`, and
/// either may have `"confirm": [names]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    decided_by: String,
    /// Each output that the person set, as JSON.
    outputs: Vec<(String, String)>,
    confirmed: Vec<String>,
    reason: Option<String>,
}

impl Decision {
    /// Accepts the recommendation, but for any output that is then [`set`](Self::set).
    #[must_use]
    pub fn by(name: &str) -> Self {
        Self { decided_by: name.trim().to_owned(), outputs: Vec::new(), confirmed: Vec::new(), reason: None }
    }

    /// Sets an output. If that changes it, this is an override, which needs a [`reason`](Self::reason).
    #[must_use]
    pub fn set(mut self, output: &str, value: &(impl ToJson + ?Sized)) -> Self {
        self.outputs.retain(|(name, _)| name != output);
        self.outputs.push((output.to_owned(), crate::to_json(value)));
        self
    }

    /// Confirms an output that is marked `from_model`. Each must be confirmed or set on its own.
    #[must_use]
    pub fn confirm(mut self, output: &str) -> Self {
        self.confirmed.push(output.to_owned());
        self
    }

    /// Says why.
    #[must_use]
    pub fn reason(self, reason: &str) -> Self {
        Self { reason: Some(reason.trim().to_owned()).filter(|reason| !reason.is_empty()), ..self }
    }

    /// What a record holds of a decision: its attribution, and every output.
    #[doc(hidden)]
    #[must_use]
    pub fn recorded(made: &DecisionView<'_>) -> Self {
        let outputs = made.outputs.members();
        let outputs = outputs.map(|(name, value)| (name.string().into_owned(), value.source().to_owned()));
        let reason = made.reason.as_deref().unwrap_or_default();
        Self { outputs: outputs.collect(), ..Self::by(&made.decided_by).reason(reason) }
    }

    /// The outputs that it sets, if the node could permit it for some recommendation.
    pub(super) fn changes(&self, node: &policy::Decision) -> Result<Vec<(usize, Value)>, Fault> {
        let table = &node.table;
        if !self.decided_by.chars().any(char::is_alphanumeric) {
            return Err(fault("/decided_by", "`decided_by` must name the person"));
        }
        let place = |name: &str| {
            let unknown =
                || format!("there is no output `{}`: {}", text::clip(name), text::suggest(name, node.outputs.names()));
            node.outputs.position(name).ok_or_else(unknown)
        };
        self.confirmed
            .iter()
            .try_for_each(|name| place(name).map(drop))
            .map_err(|why| fault("/confirm", format!("in `confirm`, {why}")))?;
        let is_confirmed =
            |name: &String| self.confirmed.contains(name) || self.outputs.iter().any(|(set, _)| set == name);
        if let Some(output) = table.outputs.iter().find(|output| output.from_model && !is_confirmed(&output.name)) {
            let help = "name it in `confirm`, or set it";
            let why = format!("`{}` comes from a model, so it must be confirmed on its own: {help}", output.name);
            return Err(fault("/confirm", why));
        }
        let change = |(name, json): &(String, String)| {
            let place = place(name).map_err(|why| at_output(name, why))?;
            let field = table.outputs[place].field();
            let value = read::from_bytes(json.as_bytes(), |json, faults| field.read_output(json, faults));
            Ok((place, value.map_err(|why| at_output(name, format!("`{name}`: {why}")))?))
        };
        self.outputs.iter().map(change).collect()
    }

    /// What it makes of a node's recommendation, outside any run. The invariants are not checked.
    #[doc(hidden)]
    pub fn respond(&self, node: &policy::Decision, recommended: &[Value]) -> Result<policy::Response, Fault> {
        let made = self.make(node, recommended, Timestamp::UNIX_EPOCH)?;
        Ok(if made.is_override { policy::Response::Overrides(made.outputs) } else { policy::Response::Accepts })
    }

    /// The person's name, and their reason.
    #[doc(hidden)]
    #[must_use]
    pub fn attribution(&self) -> (&str, Option<&str>) {
        (&self.decided_by, self.reason.as_deref())
    }

    pub(super) fn make(&self, node: &policy::Decision, recommended: &[Value], at: Timestamp) -> Result<Made, Fault> {
        let has_clocks = node.table.language.has(Meaning::SeparateClocks);
        let differs = |one: &Value, other: &Value| one != other || (has_clocks && one.clocks() != other.clocks());
        let mut outputs = recommended.to_vec();
        for (place, value) in self.changes(node)? {
            if differs(&value, &recommended[place])
                && !node.human.as_ref().is_some_and(|human| human.may_override[place])
            {
                let (name, stays) = (&node.table.outputs[place].name, recommended[place].to_string());
                let stays = text::clip(&stays);
                return Err(at_output(name, format!("`{name}` is not in `may_override`, so it must stay {stays}")));
            }
            outputs[place] = value;
        }
        let is_override = outputs.iter().zip(recommended).any(|(one, other)| differs(one, other));
        if is_override && self.reason.is_none() {
            return Err(fault("/reason", "an override needs a `reason`"));
        }
        let json = json::written(|out| node.table.write_outputs(&outputs, out));
        Ok(Made { decided_by: self.decided_by.clone(), reason: self.reason.clone(), at, is_override, outputs, json })
    }
}

fn at_output(name: &str, why: String) -> Fault {
    fault(format!("/outputs{}", pointer_step(name)), why)
}

impl FromJson for Decision {
    fn read(json: Json<'_>, faults: &mut Faults) -> Option<Self> {
        const KEYS: [&str; 5] = ["decided_by", "accept", "outputs", "reason", "confirm"];
        let mut members = crate::__private::Members::closed(json, &KEYS, faults)?;
        let name = members.required(String::read, faults);
        let accept = members.optional(bool::read, faults);
        members.skip();
        let reason = members.optional(String::read, faults);
        let confirmed = members.optional(Vec::<String>::read, faults)?.unwrap_or_default();
        let mut decision = Self { confirmed, ..Self::by(&name?).reason(&reason?.unwrap_or_default()) };
        match (accept?, json.get("outputs").filter(|outputs| !outputs.is_null())) {
            (Some(true), None) => {}
            (None | Some(false), Some(outputs))
                if outputs.kind() == Kind::Object && outputs.members().next().is_some() =>
            {
                decision.outputs =
                    outputs.members().map(|(name, value)| (name.string().into_owned(), value.canonical())).collect();
            }
            (_, Some(outputs)) if outputs.kind() != Kind::Object => {
                return faults.refuse(outputs, || "expected an object, with a value for each output to set".to_owned());
            }
            (_, outputs) => {
                return faults.refuse(outputs.or(json.get("accept")).unwrap_or(json), || {
                    "give either `\"accept\": true`, or `outputs` with at least one value".to_owned()
                });
            }
        }
        Some(decision)
    }
}

/// A decision that its node has permitted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Made {
    pub decided_by: String,
    pub reason: Option<String>,
    pub at: Timestamp,
    pub is_override: bool,
    /// Every output, in the table's order.
    pub outputs: Vec<Value>,
    /// The same as a JSON object.
    pub json: String,
}

/// A human node in a pass. Its outputs are copied only if it comes to a verdict.
#[doc(hidden)]
pub struct Asked<'a, O> {
    pub(super) recommendation: Verdict<O>,
    pub(super) overridden: Option<O>,
    pub(super) made: Option<&'a Made>,
}

impl<O: Clone> Asked<'_, O> {
    /// Whoever has not decided yet is taken to accept.
    #[inline]
    pub fn outputs(&self) -> &O {
        self.overridden.as_ref().unwrap_or(&self.recommendation.outputs)
    }

    #[inline]
    pub fn recommendation(self) -> Recommendation<O> {
        Recommendation(self.recommendation)
    }

    #[inline(always)]
    pub fn determination(self) -> Determination<O> {
        let Self { recommendation, overridden, made } = self;
        Determination {
            is_override: overridden.is_some(),
            outputs: overridden.unwrap_or_else(|| recommendation.outputs.clone()),
            recommendation,
            decided_by: made.map(|made| made.decided_by.clone()),
            reason: made.and_then(|made| made.reason.clone()),
        }
    }
}

/// The verdict of a human node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Determination<O> {
    /// What was decided.
    pub outputs: O,
    /// What the table recommended.
    pub recommendation: Verdict<O>,
    decided_by: Option<String>,
    reason: Option<String>,
    is_override: bool,
}

impl<O> Determination<O> {
    /// The person's name, or `None` if the node does not stop for this recommendation.
    #[must_use]
    pub fn decided_by(&self) -> Option<&str> {
        self.decided_by.as_deref()
    }

    /// The person's reason. An override always has one.
    #[must_use]
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// Whether the outputs differ from the recommendation.
    #[must_use]
    pub fn is_override(&self) -> bool {
        self.is_override
    }
}
