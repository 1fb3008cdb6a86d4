//! From a table's document to its checked model.

use std::sync::Arc;

use super::cells::CellReader;
use super::declared::Declared;
use super::rules::Written;
use super::{Column, HitPolicy, Provenance, Table, columns, facts, keys, outputs};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::document::{Keys, Node, report_duplicates};
use crate::feel::check::Context;
use crate::language::{Language, Meaning};
use crate::schema::SchemaFile;
use crate::shape::{Field, Object, Shape};
use crate::{invariant, limits, text};

/// Finds schema files, on disk or in a snapshot.
pub trait Schemas {
    /// What the files are written in.
    fn language(&self) -> Language {
        Language::CURRENT
    }

    /// `path` is relative to the file that holds `at`. A failure has been reported.
    fn schema(&mut self, path: &str, at: &Node, report: &mut Diagnostics) -> Option<Arc<SchemaFile>>;
}

/// Checks a table against the facts that reach it in a workflow, or else against its own.
///
/// If only its rules have faults, the result is a skeleton.
pub fn check(
    document: &Node,
    given: Option<&Object>,
    schemas: &mut dyn Schemas,
    report: &mut Diagnostics,
) -> Option<Table> {
    let before = report.count();
    let language = schemas.language();
    let top = document.keys("the table", keys::TABLE, report)?;
    let (id, version) = (top.required_text("id", report), top.required_text("version", report));
    let hit_policy = top.get("hit_policy").map_or(Some(HitPolicy::Unique), |node| report.keep(hit_policy(node)));
    let allow = top
        .get("allow")
        .map(Node::one_or_many)
        .unwrap_or_default()
        .iter()
        .filter_map(|node| report.keep(lint(node)))
        .collect();
    let (name, source) = (top.text("name", report), top.text("source", report));
    let total = top.flag("total", report).then(|| top.span("total"));

    top.require("outputs", report);
    let mut inputs = declarations(&top, "inputs", keys::INPUT, schemas, report)?;
    let mut outputs = declarations(&top, "outputs", keys::OUTPUT, schemas, report)?;
    let written = Written::read(&top, &inputs, &outputs, report);
    let own = top.get("input_data").filter(|_| given.is_none()).map(|_| input_data(&top, schemas, report));
    let facts = match own {
        Some(None) => None,
        own => Some(facts::read(given.or(own.flatten().as_ref()), &inputs, &outputs, &written, report)),
    };
    let null_fails = top.get("on_null").is_some_and(|node| report.keep(on_null(node)).is_some());
    let context = facts.as_ref().map(|facts| Context { null_fails, ..Context::of_facts(facts, language) });
    let hit_policy = hit_policy.unwrap_or(HitPolicy::Unique);

    let columns = columns::check(&mut inputs, context, report);
    let (for_outputs, for_cells) = (columns::named(&columns, true), columns::named(&columns, false));
    let output_names: Vec<String> = outputs.iter().map(|output| output.name.clone()).collect();
    let with =
        |columns| context.zip(columns).map(|(context, columns)| Context { columns, outputs: &output_names, ..context });
    let formulas = written.formulas(&mut outputs, with(for_outputs.as_deref()), hit_policy.is_ranked(), report);
    let mut readers: Vec<_> =
        inputs.iter().zip(&columns).map(|(input, column)| CellReader::new(input, column.as_ref(), language)).collect();
    let (rules, hidden) = written.rules(&mut readers, with(for_cells.as_deref()), &outputs, &formulas, report);
    let cells: Vec<_> = readers
        .into_iter()
        .map(|reader| reader.map(|reader| (reader.cells, reader.clock)).unwrap_or_default())
        .collect();
    let default = written.default(&outputs, &formulas, report);
    let provenance = Provenance::read(&top, report, || {
        super::provenance::logic(hit_policy, &inputs, &outputs, &written, top.get("invariants"))
    });

    let mut outputs =
        outputs.iter().map(outputs::declared).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())?;
    if report.count() == before && language.has(Meaning::SeparateClocks) {
        let results = rules.iter().map(|rule| &rule.then[..]).chain(default.as_deref());
        for (place, output) in outputs.iter_mut().enumerate() {
            report.keep(outputs::settle_clock(output, hit_policy, results.clone().map(|then| &then[place])));
        }
    }
    let verdict = report.keep(outputs::of_verdict(hit_policy, &outputs, rules.len(), default.is_some()))?;
    let is_skeleton = report.count() > before;
    let columns = columns
        .into_iter()
        .zip(cells)
        .map(|(column, (cells, clock))| {
            let mut column = Column { cells, ..column? };
            columns::hold_to(&mut column.formula, clock);
            Some(column)
        })
        .chain(hidden.into_iter().map(Some));
    let mut table = Table {
        id: id?,
        name,
        version: version.unwrap_or_default(),
        source,
        language,
        hit_policy,
        columns: columns.collect::<Option<_>>()?,
        facts: Arc::new(facts?),
        outputs,
        verdict,
        rules: if is_skeleton { Vec::new() } else { rules },
        default: default.filter(|_| !is_skeleton),
        invariants: Vec::new(),
        allow,
        total,
        provenance,
        id_span: top.get("id")?.span,
        rules_span: top.span("rules"),
        is_skeleton,
        cost: super::Cost::default(),
        written: Default::default(),
    };
    table.plan(None);
    table.invariants = invariant::read(&top, language, || invariant::Names::of_table(&table), report);
    Some(table)
}

fn on_null(node: &Node) -> Result<(), Diagnostic> {
    if node.text()?.eq_ignore_ascii_case("error") {
        Ok(())
    } else {
        Err(node.expected("`error`", "write `on_null: error`, or remove the key"))
    }
}

/// The `input_data` of a table or a workflow.
pub fn input_data(top: &Keys<'_>, schemas: &mut dyn Schemas, report: &mut Diagnostics) -> Option<Object> {
    let mut fact = |name: &str, node: &Node, report: &mut Diagnostics| {
        let path = node.keys("a fact", &["schema"], report)?.require("schema", report)?;
        let file = schemas.schema(report.keep(path.text())?, path, report)?;
        Some(Field::new(name, Shape::checked(file)))
    };
    let fields: Vec<_> =
        top.entries("input_data", report).iter().map(|entry| fact(&entry.key, &entry.value, report)).collect();
    Some(Object::new("input", fields.into_iter().collect::<Option<_>>()?))
}

fn hit_policy(node: &Node) -> Result<HitPolicy, Diagnostic> {
    let name = node.text()?;
    HitPolicy::named(name).ok_or_else(|| {
        let help = text::suggest(name, HitPolicy::ALL.map(HitPolicy::name));
        Diagnostic::new(Code::Unsupported, node.span, format!("Spine has no hit policy `{name}`"), help)
    })
}

fn lint(node: &Node) -> Result<Code, Diagnostic> {
    Code::lint(node.text()?).map_err(|why| {
        Diagnostic::new(Code::InvalidValue, node.span, why, "allow only `gap`, `overlap`, `dead-rule` or `unproven`")
    })
}

fn declarations<'a>(
    top: &Keys<'a>,
    key: &str,
    known: &[&str],
    schemas: &mut dyn Schemas,
    report: &mut Diagnostics,
) -> Option<Vec<Declared<'a>>> {
    let nodes = top.get(key).map_or(Some(&[][..]), |node| report.keep(node.items()))?;
    if nodes.len() > limits::COLUMNS {
        report.add(
            Code::Limit,
            top.span(key),
            format!("a table has at most {} {key}", limits::COLUMNS),
            "split it into several tables",
        );
        return None;
    }
    if nodes.is_empty() && key == "outputs" && top.get(key).is_some() {
        report.add(
            Code::InvalidValue,
            top.span(key),
            "the table has no outputs",
            "add one, such as `- {name: fee, type: number}`",
        );
    }
    let what = if key == "inputs" { "an input" } else { "an output" };
    let declared: Vec<_> = nodes.iter().filter_map(|node| Declared::read(node, what, known, schemas, report)).collect();
    report_duplicates("name", declared.iter().map(|one| (one.name.as_str(), one.name_node.span)), report);
    Some(declared)
}
