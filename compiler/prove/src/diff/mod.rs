//! Where two versions of a table or a workflow behave differently.
//!
//! A workflow is compared node by node, each over what the nodes below it can give. If no node
//! differs, then by induction no run does, unless the order of the nodes changes where it stops.

mod boxes;
mod clocks;
mod compare;
mod invariants;
mod node_order;
mod outline;
mod piece;
mod plain;
mod question;
mod space;
mod tell;

use std::fmt;

use spine_core::error::Error;
use spine_core::feel::expr::Type;
use spine_core::policy::Policy;
use spine_core::table::{Outcome, Table};
use spine_core::value::Value;
use spine_core::{json, text, verdict};

use crate::Effort;
use crate::example::{Example, Run};
use crate::search::Search;
use crate::world::{World, other_type};
pub(crate) use outline::asserts_the_same;
use space::Space;

/// The most changes that are listed for one table.
pub const MOST_CHANGES: usize = 1_000;

#[derive(Debug, Default)]
pub struct Diff {
    pub changes: Vec<Change>,
    /// Differences that are no region of inputs, such as a node that is added. A sentence each.
    pub differences: Vec<String>,
    /// What a reader should know, though it changes no verdict.
    pub notes: Vec<String>,
    /// Why the list of changes may be incomplete.
    pub unproven: Vec<String>,
}

#[derive(Debug)]
pub struct Change {
    /// In a workflow, the node that differs.
    pub node: Option<String>,
    /// A FEEL cell for each column that is narrowed.
    pub region: Vec<(String, String)>,
    /// Whether other rules win in parts of the region, and nothing changes there.
    pub is_partial: bool,
    /// The node's steps, columns, constants and functions that are written otherwise. A sentence each.
    pub edits: Vec<String>,
    pub old: Side,
    pub new: Side,
    /// The workflow's results that differ in the example or, if none does, other nodes' outputs. Or a table's computed outputs.
    pub results: Vec<Moved>,
    /// The example's value in each column.
    pub columns: Vec<(String, Value)>,
    /// `None` if none was found that shows a difference, though none is proved impossible either.
    pub example: Option<Example>,
    /// With no example: what blocked the search, and what would help.
    pub doubt: Option<String>,
}

/// A result in both versions, as JSON.
#[derive(Debug)]
pub struct Moved {
    pub name: String,
    pub old: String,
    pub new: String,
}

impl fmt::Display for Moved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` goes from {} to {}", self.name, self.old, self.new)
    }
}

/// What one version does in a region.
#[derive(Debug, Default)]
pub struct Side {
    /// The outputs or the error, in words.
    pub result: String,
    /// The rules that give it, from 1.
    pub rules: Vec<u32>,
    /// The example's verdict as `spine eval` prints it or, for a workflow, each node's by its id.
    pub json: String,
}

impl Diff {
    pub fn new(old: &Policy, new: &Policy, effort: Effort<'_>) -> Self {
        let mut diff = Self::default();
        outline::compare(old, new, effort, &mut diff);
        let mut world = World::new(&[old, new]);
        if let Some(why) = misfit([old, new]) {
            diff.differences.push(format!("{why}, so the rules are not compared"));
            return diff;
        }
        let is_alone = old.lone_table().is_some() && new.lone_table().is_some();
        let mut changed = Vec::new();
        for (place, node, _) in new.decisions() {
            let before = if is_alone { Some(0) } else { old.position(&node.id) };
            match before.and_then(|before| Space::new([old, new], [before, place])) {
                Some(space) if space.is_unchanged() && !is_alone => _ = world.same_tables.insert(node.id.clone()),
                space => changed.extend(space),
            }
        }
        let search = &mut Search::new(&world, effort);
        changed.iter().for_each(|space| compare::compare(search, space, &mut diff));
        if !is_alone {
            node_order::compare(search, &mut diff);
        }
        diff
    }

    pub fn is_equivalent(&self) -> bool {
        self.changes.is_empty() && self.differences.is_empty() && self.unproven.is_empty()
    }

    /// Everything but the regions, each with a word for its kind.
    pub fn remarks(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let kinds = [("changed", &self.differences), ("unproven", &self.unproven), ("note", &self.notes)];
        kinds.into_iter().flat_map(|(kind, remarks)| remarks.iter().map(move |remark| (kind, remark.as_str())))
    }

    /// `equivalent`, or how much is certain to differ and how much may.
    pub fn summary(&self) -> String {
        let shown = self.changes.iter().filter(|change| change.example.is_some()).count();
        let (certain, doubts) = (shown + self.differences.len(), self.changes.len() - shown + self.unproven.len());
        let changes = format!("{certain} change{}", if certain == 1 { "" } else { "s" });
        match (certain, doubts) {
            (0, 0) => "equivalent".to_owned(),
            (0, _) => "unproven: no change was found, and none is ruled out".to_owned(),
            (_, 0) => changes,
            _ => format!("{changes}, and more that are unproven"),
        }
    }
}

impl Change {
    /// The region in words.
    pub fn place(&self) -> String {
        let cells: Vec<String> = self.region.iter().map(|(name, cell)| format!("{name} {cell}")).collect();
        let cells = if cells.is_empty() { "any input".to_owned() } else { cells.join("; ") };
        if self.is_partial { format!("{cells}, where no other rule wins") } else { cells }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.rules[..] {
            [] => f.write_str(&self.result),
            [rule] => write!(f, "{} (rule {rule})", self.result),
            rules => write!(f, "{} (rules {})", self.result, text::list(rules)),
        }
    }
}

/// Why the versions cannot be given the same case, if a value that both have has changed its type.
fn misfit([old, new]: [&Policy; 2]) -> Option<String> {
    let inputs = |policy: &Policy| {
        let mut fields = policy.scope().fields;
        fields.truncate(policy.facts.fields.len() + policy.edges().count());
        Type::context(fields.iter().map(|field| (field.name.as_str(), Type::of_shape(&field.shape))))
    };
    let (Type::Context(ours), theirs) = (inputs(old), inputs(new)) else { return None };
    ours.iter().find_map(|(name, ty)| other_type(name, ty, theirs.field(name)?))
}

fn write_error(error: &Error, out: &mut String) {
    out.push_str(r#"{"error":"#);
    json::write_object([("code", error.code()), ("message", &error.to_string())], out, json::write_string);
    out.push('}');
}

fn write_verdict(table: &Table, verdict: &Result<Vec<Outcome>, Error>, is_each: bool, out: &mut String) {
    match verdict {
        Ok(outcomes) if is_each => json::write_object([("items", outcomes)], out, |outcomes, out| {
            json::write_array(outcomes, out, |outcome, out| table.write_verdict(outcome, out));
        }),
        Ok(outcomes) => outcomes.iter().for_each(|outcome| table.write_verdict(outcome, out)),
        Err(error) => write_error(error, out),
    }
}

fn verdicts_json(run: &Result<Run<'_>, Error>) -> String {
    json::written(|out| match run.as_ref().map(|run| (run, run.policy.lone_table())) {
        Err(error) => write_error(error, out),
        Ok((run, Some(table))) => {
            run.verdict(0).into_iter().for_each(|verdict| write_verdict(table, verdict, false, out))
        }
        Ok((run, None)) => {
            let nodes = run.policy.decisions();
            let reached =
                nodes.filter_map(|(place, node, decision)| Some((&node.id, (place, decision, run.verdict(place)?))));
            json::write_object(reached, out, |(place, decision, verdict), out| match run.is_skipped(place) {
                true => out.push_str(verdict::SKIPPED),
                false => write_verdict(&decision.table, verdict, decision.for_each.is_some(), out),
            });
        }
    })
}
