//! Putting the files through the compiler, so that what is written is known to compile.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::policy;
use spine_core::table::HitPolicy;
use spine_project::{Checked, Loader, Sources, Style, check};

use super::{Faults, LIBRARY, Layout, Part, WORKFLOW, faults, schema, table};
use crate::dmn::model::Model;
use crate::dmn::plan::Plan;
use crate::draft::{self, Literal, Then};
use crate::{Folder, Imported};

impl Layout<'_> {
    /// With `keeps_null`, each table that may have a gap gets a default of nulls.
    pub fn compiled(&self, keeps_null: bool) -> Result<Imported, Faults> {
        let mut drafts = self.drafts();
        let mut imported = Imported::default();
        // A new null can open a gap in the tables above.
        loop {
            let mut tables = self.settled(&mut drafts)?;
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
                return Ok(Imported { folder: self.folder(&tables, &self.whole()), ..imported });
            }
            imported.findings += &sources.render(&filled, Style::Plain);
        }
    }

    fn findings(&self, tables: &[draft::Table]) -> Result<(Vec<Diagnostic>, Sources), Faults> {
        let folder = self.folder(tables, &self.everything());
        let paths = folder.files().map(|(path, _)| path).filter(|path| [WORKFLOW, LIBRARY].contains(path));
        let paths: Vec<_> = paths.map(PathBuf::from).collect();
        let Checked { loader: Loader { sources, .. }, diagnostics, .. } = check(folder.loader(), &paths, &[]);
        self.refuse_faults(&diagnostics, &sources, tables)?;
        Ok((diagnostics, sources))
    }

    /// The compiler knows which values can be null, and the types that the model leaves out.
    fn settled(&self, drafts: &mut [draft::Table]) -> Result<Vec<draft::Table>, Faults> {
        if drafts.is_empty() {
            return Ok(Vec::new());
        }
        loop {
            let loose: Vec<_> = drafts.iter().map(table::loosened).collect();
            let (mut loader, mut report) = (self.folder(&loose, &self.everything()).loader(), Diagnostics::default());
            let document = loader.document(Path::new(WORKFLOW), None, &mut report);
            let checked = document.and_then(|document| policy::check(&document, &mut loader, &mut report));
            // A step needs a type and a name that nothing else has, which an entry of a context does not.
            let faulty = faults::among(&report.0).filter_map(|fault| self.node_of(fault, &loader.sources));
            let with_steps: BTreeSet<usize> = faulty.filter(|&node| !drafts[node].steps.is_empty()).collect();
            for &node in &with_steps {
                drafts[node] = self.draft(node);
            }
            if !with_steps.is_empty() {
                continue;
            }
            self.refuse_faults(&report.0, &loader.sources, &loose)?;
            let mut tables = drafts.to_vec();
            for (_, node, decision) in checked.iter().flat_map(policy::Policy::decisions) {
                let draft = tables.iter_mut().find(|table| table.id == node.id);
                draft.into_iter().for_each(|draft| table::settle(draft, &decision.table));
            }
            return Ok(tables);
        }
    }

    fn drafts(&self) -> Vec<draft::Table> {
        (0..self.ids.len()).map(|node| self.draft_in_steps(node)).collect()
    }

    fn folder(&self, tables: &[draft::Table], workflow: &Part) -> Folder {
        let mut folder = Folder::default();
        if !workflow.is_empty() {
            folder.add(WORKFLOW, self.workflow(&self.name, workflow, ""));
        }
        if !self.plan.functions.is_empty() {
            folder.add(LIBRARY, self.library());
        }
        for (node, table) in tables.iter().enumerate() {
            folder.add(self.table_path(node), table.to_yaml());
        }
        for index in super::facts(&self.everything()) {
            let fact = &self.plan.facts[index];
            folder.add(self.schema_path(index), schema::document(&fact.name, &fact.ty));
        }
        let types = &self.model.types;
        let files = super::distinct(types.iter().map(|ty| &ty.0), self.schemas.iter().cloned().collect());
        for ((name, ty), file) in types.iter().zip(files) {
            folder.add(format!("schemas/{file}.json"), schema::document(name, &schema::enforceable(ty)));
        }
        folder
    }
}

/// The decisions whose null for no match would bear on another, and whose rules may all fail.
pub fn decisions_that_need_null(model: &Model, plan: &Plan) -> Result<BTreeSet<usize>, Faults> {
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
    let (findings, sources) = layout.findings(&layout.settled(&mut layout.drafts())?)?;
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
