//! Where two versions of a table or a workflow behave differently.
//!
//! A workflow is compared node by node, each over what the nodes below it can give. If no node
//! differs, then by induction no run does, unless the order of the nodes changes where it stops.

mod align;
mod clocks;
mod invariants;
mod node_order;
mod outline;
mod regions;
mod sums;
mod world;

use spine_core::error::Error;
use spine_core::policy::Policy;
use spine_core::table::{Outcome, Table};
use spine_core::value::Value;
use spine_core::{json, verdict};

use super::network::{Example, Run, Subject};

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
    pub old: Side,
    pub new: Side,
    /// The example's value in each column.
    pub columns: Vec<(String, Value)>,
    /// `None` if none was found that shows a difference, though none is proved impossible either.
    pub example: Option<Example>,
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
    pub fn new(old: &Policy, new: &Policy) -> Self {
        let mut diff = Self::default();
        outline::compare(Subject(old), Subject(new), &mut diff);
        match world::World::new(Subject(old), Subject(new)) {
            Ok(world) => world.pairs().iter().for_each(|pair| regions::compare(&world, pair, &mut diff)),
            Err(why) => diff.differences.push(format!("{why}, so the rules are not compared")),
        }
        if old.lone_table().is_none() && new.lone_table().is_none() {
            node_order::compare([old, new], &mut diff);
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

impl std::fmt::Display for Side {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.rules[..] {
            [] => f.write_str(&self.result),
            [rule] => write!(f, "{} (rule {rule})", self.result),
            rules => write!(f, "{} (rules {})", self.result, spine_core::text::list(rules)),
        }
    }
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

fn verdicts_json(subject: Subject<'_>, run: &Result<Run<'_>, Error>) -> String {
    json::written(|out| match (subject.0.lone_table(), run) {
        (_, Err(error)) => write_error(error, out),
        (Some(table), Ok(run)) => {
            run.verdict(&table.id).into_iter().for_each(|verdict| write_verdict(table, verdict, false, out))
        }
        (None, Ok(run)) => {
            let reached = subject
                .0
                .decisions()
                .filter_map(|(_, node, decision)| Some((&node.id, (node, decision, run.verdict(&node.id)?))));
            json::write_object(reached, out, |(node, decision, verdict), out| match run.is_skipped(&node.id) {
                true => out.push_str(verdict::SKIPPED),
                false => write_verdict(&decision.table, verdict, decision.for_each.is_some(), out),
            });
        }
    })
}
