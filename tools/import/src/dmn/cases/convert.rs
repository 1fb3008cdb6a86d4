//! Writing the cases as `*.test.yaml`.
//!
//! DMN evaluates only the decision that is asked for, and a workflow runs every node. A case that
//! the whole workflow cannot run, for lack of facts or for an error elsewhere, is given a workflow
//! of just the nodes that it needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use spine_project::{Loader, Style};
use spine_runtime::Timestamp;
use spine_runtime::workflow::Workflow;

use super::datum::{Datum, Syntax};
use super::{Case, Expected};
use crate::dmn::feel::Var;
use crate::dmn::names;
use crate::dmn::plan::Question;
use crate::dmn::types::Type;
use crate::dmn::write::{self, Layout, Part, WORKFLOW};
use crate::{Error, Folder, Imported, yaml};

/// The TCK's own.
const TOLERANCE: &str = "1e-8";
/// Where a part of the workflow is put, to try cases on it.
const PART: &str = "part.yaml";

struct Converter<'a> {
    layout: &'a Layout<'a>,
    /// The imported files, without their tests.
    folder: Folder,
    loaded: BTreeMap<Part, Workflow>,
    /// The YAML of the cases for each workflow.
    written: BTreeMap<Part, String>,
    errors_for_nulls: usize,
}

pub fn convert(cases: &[Case], layout: &Layout<'_>, imported: &mut Imported) -> Result<(), Error> {
    let mut converter = Converter {
        layout,
        folder: imported.folder.clone(),
        loaded: BTreeMap::new(),
        written: BTreeMap::new(),
        errors_for_nulls: 0,
    };
    cases.iter().try_for_each(|case| converter.case(case))?;
    let mut taken = BTreeSet::from([layout.name.clone()]);
    for (part, cases) in &converter.written {
        let (mut name, mut workflow) = (layout.name.clone(), format!("../{WORKFLOW}"));
        if let Some(top @ Var::Node(_)) = part.last().filter(|_| *part != layout.whole()) {
            name = names::unique(layout.name(top), |name| taken.contains(name));
            workflow = format!("{name}.part.yaml");
            let comment = yaml::comment("The part of the workflow that the tests beside it need.");
            imported.folder.add(format!("tests/{workflow}"), comment + &layout.workflow(&name, part, "../"));
            taken.insert(name.clone());
        }
        let text = format!("workflow: {workflow}\ntolerance: {TOLERANCE}\ncases:\n{cases}");
        imported.folder.add(format!("tests/{name}.test.yaml"), text);
    }
    if converter.errors_for_nulls > 0 {
        let count = converter.errors_for_nulls;
        imported
            .notes
            .push(format!("{count} of the tests expect an error from Spine, where they expected null from DMN"));
    }
    Ok(())
}

impl Converter<'_> {
    fn case(&mut self, case: &Case) -> Result<(), Error> {
        let whole = self.layout.whole();
        let is_in_whole = |result: &Expected| matches!(result.question, Question::Decision(_));
        let runs_whole =
            !whole.is_empty() && case.results.iter().all(is_in_whole) && self.failure(case, &whole)?.is_none();
        let (mut nodes, mut expected) = (Vec::new(), Vec::new());
        for result in &case.results {
            let node = self.layout.plan.answers.get(&result.question).copied();
            let node = node.ok_or_else(|| result.place.error("this decision has no logic that gives a value"))?;
            let part = self.layout.part([node]);
            if !runs_whole
                && result.value == Datum::Null
                && let Some(code) = self.failure(case, &part)?
            {
                let name = format!("{}: {} is null in DMN", case.name, self.layout.plan.nodes[node].title);
                self.add(&name, case, part, &format!("    error: {code}\n"));
                self.errors_for_nulls += 1;
                continue;
            }
            nodes.push(node);
            expected.push(format!("      {}: {}\n", yaml::text(&self.layout.ids[node]), self.outputs(node, result)?));
        }
        if !nodes.is_empty() {
            let part = if runs_whole { whole } else { self.layout.part(nodes) };
            self.add(&case.name, case, part, &format!("    expect:\n{}", expected.concat()));
        }
        Ok(())
    }

    fn add(&mut self, name: &str, case: &Case, part: Part, outcome: &str) {
        let input = self.input(case, &part, Syntax::Yaml);
        *self.written.entry(part).or_default() +=
            &format!("  - name: {}\n    input: {input}\n{outcome}", yaml::text(name));
    }

    fn input(&self, case: &Case, part: &Part, syntax: Syntax) -> String {
        let facts = write::facts(part).map(|fact| &self.layout.plan.facts[fact]);
        syntax.map(facts.map(|fact| (fact.name.as_str(), case.inputs.field(&fact.name).write(&fact.ty, syntax))))
    }

    /// A table that lists its hits has a list for each output, where DMN has an object for each hit.
    fn outputs(&self, node: usize, expected: &Expected) -> Result<String, Error> {
        let table = &self.layout.plan.nodes[node].table;
        let names = || table.outputs.iter().map(|output| output.name.as_str());
        let is_row = |row: &Datum| match row {
            Datum::Object(fields) => fields.iter().all(|field| names().any(|name| name == field.0)),
            other => *other == Datum::Null,
        };
        let output = |name| match &expected.value {
            only if table.outputs.len() == 1 => Some(only.clone()),
            Datum::List(rows) if table.policy.is_listing() && rows.iter().all(is_row) => {
                Some(Datum::List(rows.iter().map(|row| row.field(name).clone()).collect()))
            }
            row => is_row(row).then(|| row.field(name).clone()),
        };
        let outputs = names().map(|name| Some((name, output(name)?.write(&Type::default(), Syntax::Yaml))));
        outputs.collect::<Option<Vec<_>>>().map(yaml::map).ok_or_else(|| {
            let names = spine_core::text::list(names());
            expected.place.error(format!("the expected value does not fit the table's outputs, which are {names}"))
        })
    }

    /// The code of the error that the case ends in, if it does.
    fn failure(&mut self, case: &Case, part: &Part) -> Result<Option<&'static str>, Error> {
        if !self.loaded.contains_key(part) {
            self.folder.add(PART, self.layout.workflow("part", part, ""));
            let loaded = self.folder.loader().one(Path::new(PART), Loader::reviewed_workflow);
            let loaded = loaded.map_err(|(sources, faults)| {
                Error::in_file(format!("cannot try the cases: {}", sources.render(&faults, Style::Plain).trim_end()))
            })?;
            self.loaded.insert(part.clone(), Workflow::from_checked(loaded));
        }
        let workflow = &self.loaded[part];
        let facts = workflow.read_facts(self.input(case, part, Syntax::Json));
        Ok(facts.and_then(|facts| workflow.start(facts, Timestamp::UNIX_EPOCH)).err().map(|error| error.code()))
    }
}
