//! One node's entry in a record.

use std::borrow::Cow;

use spine_core::json::{Json, Kind, ObjectWriter};

use super::verdict::{ItemsView, VerdictView};
use super::{damaged, is_set, member, optional, optional_text, string, time};
use crate::{Error, Timestamp};

pub struct Entry<'a> {
    pub id: Cow<'a, str>,
    pub kind: EntryKind<'a>,
    json: Json<'a>,
}

pub enum EntryKind<'a> {
    Edge(AnswerView<'a>),
    Review(AnswerView<'a>),
    Policy(VerdictView<'a>),
    ForEach(ItemsView<'a>),
    Human(Box<HumanView<'a>>),
    /// A node of any kind whose condition was not true.
    Skipped {
        only_if: Cow<'a, str>,
        is_edge: bool,
    },
}

/// An agent's answer, a review's result or a draft.
pub struct AnswerView<'a> {
    pub value: Json<'a>,
    pub is_supplied: bool,
    pub at: Timestamp,
    pub model: Option<Cow<'a, str>>,
    pub prompt_sha256: Option<Cow<'a, str>>,
    pub work_unit_sha256: Option<Cow<'a, str>>,
    pub chain_head: Option<Cow<'a, str>>,
}

pub struct HumanView<'a> {
    /// The rule is that of the recommendation, and the outputs are those that were decided.
    pub verdict: VerdictView<'a>,
    pub recommendation: Json<'a>,
    pub is_asked: bool,
    pub draft: Option<AnswerView<'a>>,
    pub decision: Option<DecisionView<'a>>,
}

pub struct DecisionView<'a> {
    pub outputs: Json<'a>,
    pub decided_by: Cow<'a, str>,
    pub reason: Option<Cow<'a, str>>,
    pub at: Timestamp,
    pub is_override: bool,
}

/// The value of a dated constant in one run.
pub struct InForceView<'a> {
    pub name: Cow<'a, str>,
    pub value: Json<'a>,
    pub from: Cow<'a, str>,
    pub source: Option<Cow<'a, str>>,
}

impl<'a> InForceView<'a> {
    pub(super) fn all(constants: Option<Json<'a>>) -> Vec<Self> {
        let read = |(name, constant): (Json<'a>, Json<'a>)| {
            let (value, from) = (constant.get("value")?, optional_text(constant, "from")?);
            Some(Self { name: name.string(), value, from, source: optional_text(constant, "source") })
        };
        constants.into_iter().flat_map(Json::members).filter_map(read).collect()
    }
}

/// The table of a node that gives a verdict.
pub struct TableView<'a> {
    pub id: Cow<'a, str>,
    pub version: Cow<'a, str>,
    pub provenance: Json<'a>,
    /// `bound` or `unbound`, if it has been reviewed.
    pub review: Option<Cow<'a, str>>,
}

impl<'a> Entry<'a> {
    pub fn read(json: Json<'a>) -> Option<Self> {
        let raw = RawEntry(json);
        let kind = match &*optional_text(json, "kind")? {
            "edge" => EntryKind::Edge(raw.answer().ok()?),
            "review" => EntryKind::Review(raw.answer().ok()?),
            "policy" => EntryKind::Policy(VerdictView::new(json)),
            "for_each" => EntryKind::ForEach(ItemsView::read(json)?),
            "human" => EntryKind::Human(Box::new(HumanView {
                verdict: VerdictView::new(json),
                recommendation: json.get("recommendation")?,
                is_asked: is_set(json, "asked"),
                draft: raw.draft().ok()?,
                decision: raw.decision().ok()?,
            })),
            "skipped" => {
                EntryKind::Skipped { only_if: optional_text(json, "only_if")?, is_edge: json.get("table_id").is_none() }
            }
            _ => return None,
        };
        Some(Self { id: raw.id().ok()?, kind, json })
    }

    pub fn table(&self) -> Option<TableView<'a>> {
        Some(TableView {
            id: optional_text(self.json, "table_id")?,
            version: optional_text(self.json, "table_version")?,
            provenance: self.json.get("provenance")?,
            review: optional_text(self.json, "review"),
        })
    }

    /// The value that each dated constant had. Where items have dates of their own, it is that for the first.
    pub fn in_force(&self) -> Vec<InForceView<'a>> {
        let of_item = || self.json.get("items")?.items().next()?.get("in_force");
        InForceView::all(self.json.get("in_force").or_else(of_item))
    }

    pub fn decision(&self) -> Option<&DecisionView<'a>> {
        self.kind.human()?.decision.as_ref()
    }

    /// The entry as it is written. A `for_each` and a skipped node gain `outputs`, as the nodes above read them.
    pub(super) fn write_with_outputs(&self, out: &mut String) {
        let mut object = ObjectWriter::new(out);
        for (key, value) in self.json.members() {
            object.raw(&key.string(), value.source());
        }
        match self.kind {
            EntryKind::ForEach(items) => items.write_outputs_by_name(object.key("outputs")),
            EntryKind::Skipped { .. } => {
                object.raw("outputs", "null");
                object.raw("skipped", "true");
            }
            _ => {}
        }
        object.end();
    }
}

impl<'a> EntryKind<'a> {
    /// The word that a record holds.
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Edge(_) => "edge",
            Self::Review(_) => "review",
            Self::Policy(_) => "policy",
            Self::ForEach(_) => "for_each",
            Self::Human(_) => "human",
            Self::Skipped { .. } => "skipped",
        }
    }

    /// Whether it is of a node that has a table.
    pub fn has_table(&self) -> bool {
        !matches!(self, Self::Edge(_) | Self::Review(_) | Self::Skipped { is_edge: true, .. })
    }

    pub fn answer(&self) -> Option<&AnswerView<'a>> {
        match self {
            Self::Edge(answer) | Self::Review(answer) => Some(answer),
            _ => None,
        }
    }

    pub fn human(&self) -> Option<&HumanView<'a>> {
        match self {
            Self::Human(human) => Some(human),
            _ => None,
        }
    }

    /// The verdict of a node that gives just one.
    pub fn verdict(&self) -> Option<VerdictView<'a>> {
        match self {
            Self::Policy(verdict) => Some(*verdict),
            Self::Human(human) => Some(human.verdict),
            _ => None,
        }
    }

    /// The node's verdict, or that of each of its items.
    pub fn verdicts(&self) -> impl Iterator<Item = VerdictView<'a>> + use<'a> {
        let items = match self {
            Self::ForEach(items) => Some(items.iter()),
            _ => None,
        };
        items.into_iter().flatten().chain(self.verdict())
    }
}

/// An entry as a replay reads it. The workflow says what kind of node it is, and not the entry.
#[derive(Clone, Copy)]
pub(crate) struct RawEntry<'a>(pub Json<'a>);

impl<'a> RawEntry<'a> {
    pub fn id(self) -> Result<Cow<'a, str>, Error> {
        string(self.0, "id")
    }

    pub fn answer(self) -> Result<AnswerView<'a>, Error> {
        Ok(AnswerView {
            value: member(self.0, "answer")?,
            is_supplied: member(self.0, "supplied")?.as_bool().unwrap_or_default(),
            at: time(self.0, "at")?,
            model: optional_text(self.0, "model"),
            prompt_sha256: optional_text(self.0, "prompt_sha256"),
            work_unit_sha256: optional_text(self.0, "work_unit_sha256"),
            chain_head: optional_text(self.0, "chain_head"),
        })
    }

    pub fn draft(self) -> Result<Option<AnswerView<'a>>, Error> {
        let draft = self.0.get("draft").filter(|draft| draft.kind() == Kind::Object);
        draft.map(|draft| Self(draft).answer()).transpose()
    }

    pub fn is_draft_skipped(self) -> bool {
        optional_text(self.0, "draft").is_some()
    }

    pub fn decision(self) -> Result<Option<DecisionView<'a>>, Error> {
        let Some(made) = optional(self.0, "decision") else { return Ok(None) };
        let incomplete = || damaged("the decision is incomplete");
        Ok(Some(DecisionView {
            outputs: member(self.0, "outputs")?,
            decided_by: optional_text(made, "decided_by").ok_or_else(incomplete)?,
            reason: made.get("reason").ok_or_else(incomplete)?.as_str(),
            at: time(made, "at")?,
            is_override: is_set(made, "is_override"),
        }))
    }
}
