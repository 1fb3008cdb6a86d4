//! Putting the files through the compiler, so that what is written is known to compile.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::table::HitPolicy;
use spine_core::{policy, text};
use spine_project::{Checked, Loader, Sources, Style, check};

use super::{Layout, WORKFLOW, schema, table};
use crate::dmn::model::Model;
use crate::dmn::plan::Plan;
use crate::draft::{self, Literal, Part, Then};
use crate::{Error, Folder, Imported};

impl Layout<'_> {
    /// With `keeps_null`, each table that may have a gap gets a default of nulls.
    pub fn compiled(&self, keeps_null: bool) -> Result<Imported, Vec<Error>> {
        let mut drafts: Vec<_> = (0..self.ids.len()).map(|node| self.draft(node)).collect();
        let mut imported = Imported::default();
        // A new null can open a gap in the tables above.
        loop {
            let mut tables = self.settled(&drafts)?;
            let (diagnostics, sources) = self.findings(&tables)?;
            let mut filled = Vec::new();
            for finding in &diagnostics {
                let Some(node) = self.node_of(finding, &sources) else { continue };
                let may_miss = may_be_gap(finding) && !self.plan.nodes[node].table.policy.is_collecting();
                if keeps_null && may_miss && drafts[node].default.is_none() {
                    drafts[node].outputs.iter_mut().for_each(|output| output.optional = true);
                    drafts[node].default = Some(vec![Then::Literal(Literal::Null); drafts[node].outputs.len()]);
                    imported
                        .notes
                        .push(format!("`{}` has a `default` of null, for where no rule matches", self.ids[node]));
                    filled.push(finding.clone());
                } else if finding.code.is_error() && !tables[node].allow.contains(&finding.code) {
                    tables[node].allow.push(finding.code);
                }
            }
            if filled.is_empty() {
                imported.findings += &sources.render(&diagnostics, Style::Plain);
                imported.notes.extend(tables.iter().flat_map(errors_for_nulls));
                return Ok(Imported { folder: self.folder(&tables), ..imported });
            }
            imported.findings += &sources.render(&filled, Style::Plain);
        }
    }

    fn findings(&self, tables: &[draft::Table]) -> Result<(Vec<Diagnostic>, Sources), Vec<Error>> {
        let Checked { loader: Loader { sources, .. }, diagnostics, .. } =
            check(self.folder(tables).loader(), &[WORKFLOW.into()], &[]);
        self.refuse_faults(&diagnostics, &sources, tables)?;
        Ok((diagnostics, sources))
    }

    /// The compiler knows which values can be null, and the types that the model leaves out.
    fn settled(&self, drafts: &[draft::Table]) -> Result<Vec<draft::Table>, Vec<Error>> {
        let loose: Vec<_> = drafts.iter().map(table::loosened).collect();
        let (mut loader, mut report) = (self.folder(&loose).loader(), Diagnostics::default());
        let document = loader.document(Path::new(WORKFLOW), None, &mut report);
        let checked = document.and_then(|document| policy::check(&document, &mut loader, &mut report));
        self.refuse_faults(&report.0, &loader.sources, &loose)?;
        let mut tables = drafts.to_vec();
        for (_, node, decision) in checked.iter().flat_map(policy::Policy::decisions) {
            let draft = tables.iter_mut().find(|table| table.id == node.id);
            draft.into_iter().for_each(|draft| table::settle(draft, &decision.table));
        }
        Ok(tables)
    }

    fn folder(&self, tables: &[draft::Table]) -> Folder {
        let (mut folder, whole) = (Folder::default(), self.whole());
        folder.add(WORKFLOW, self.workflow(&self.name, &whole, ""));
        for (node, table) in tables.iter().enumerate() {
            folder.add(self.table_path(node), table.to_yaml());
        }
        for index in super::facts(&whole) {
            let fact = &self.plan.facts[index];
            folder.add(self.schema_path(index), schema::document(&fact.name, &fact.ty));
        }
        folder
    }

    fn node_of(&self, diagnostic: &Diagnostic, sources: &Sources) -> Option<usize> {
        (0..self.ids.len())
            .find(|&node| Path::new(&sources.file(diagnostic.span).name) == Path::new(&self.table_path(node)))
    }

    /// Traces each fault back to the element that it was written from.
    fn refuse_faults(
        &self,
        found: &[Diagnostic],
        sources: &Sources,
        tables: &[draft::Table],
    ) -> Result<(), Vec<Error>> {
        let traced = |fault: &Diagnostic| {
            let file = sources.file(fault.span);
            let quoted =
                text::clip(file.text.get(fault.span.start as usize..fault.span.end as usize).unwrap_or_default());
            let is_named = quoted.is_empty() || fault.message.contains(quoted.trim_matches(['"', '\'']));
            let message = if is_named { fault.message.clone() } else { format!("{}, in `{quoted}`", fault.message) };
            let is_near_miss = matches!(fault.code, Code::UnknownName | Code::UnknownValue);
            let message = if is_near_miss { format!("{message}: {}", fault.help) } else { message };
            let Some(node) = self.node_of(fault, sources) else {
                let fact =
                    (0..self.schemas.len()).find(|&fact| Path::new(&file.name) == Path::new(&self.schema_path(fact)));
                return fact.map_or(Error::in_file(&message), |fact| self.plan.facts[fact].place.error(&message));
            };
            let (table, mut end) = (&self.plan.nodes[node].table, 0);
            let part = tables[node].to_yaml_with_parts().into_iter().find(|(_, text)| {
                end += text.len();
                end > fault.span.start as usize
            });
            match part {
                Some((Part::Input(input), _)) => table.inputs[input].place.error(message),
                Some((Part::Output(output), _)) => table.outputs[output].place.error(message),
                Some((Part::Rule(rule), _)) => table.rules[rule].place.error(message),
                _ => table.place.error(message),
            }
        };
        let faults = found.iter().filter(|diagnostic| !Code::LINTS.contains(&diagnostic.code));
        let errors: Vec<_> = faults.take(spine_core::limits::FAULTS).map(traced).collect();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}

/// The decisions whose null for no match would bear on another, and whose rules may all fail.
pub fn decisions_that_need_null(model: &Model, plan: &Plan) -> Result<BTreeSet<usize>, Vec<Error>> {
    if plan.null_matters.is_empty() {
        return Ok(BTreeSet::new());
    }
    // The compiler looks for gaps only where one hit is needed, so it is given a FIRST copy of each table.
    let mut probed = plan.clone();
    let mut decisions = BTreeMap::new();
    for (&node, &decision) in &plan.null_matters {
        let mut copy = plan.nodes[node].clone();
        copy.table.policy = HitPolicy::First;
        decisions.insert(probed.nodes.len(), decision);
        probed.nodes.push(copy);
    }
    let layout = Layout::new(model, &probed);
    let drafts: Vec<_> = (0..probed.nodes.len()).map(|node| layout.draft(node)).collect();
    let (findings, sources) = layout.findings(&layout.settled(&drafts)?)?;
    let gaps = findings.iter().filter(|finding| may_be_gap(finding));
    Ok(gaps.filter_map(|gap| decisions.get(&layout.node_of(gap, &sources)?).copied()).collect())
}

fn may_be_gap(finding: &Diagnostic) -> bool {
    matches!(finding.code, Code::Gap | Code::Unproven)
}

fn errors_for_nulls(table: &draft::Table) -> impl Iterator<Item = String> {
    let note = |code: &Code| match code {
        Code::Gap => {
            "a gap, which its file allows: Spine raises `no-match` there, where DMN gives null; --null-on-no-match keeps null"
        }
        _ => "an overlap, which its file allows: Spine raises `multiple-match` there, where DMN gives null",
    };
    table.allow.iter().map(move |code| format!("`{}` has {}", table.id, note(code)))
}
