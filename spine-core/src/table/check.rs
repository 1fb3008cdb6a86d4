//! From a table's document to its checked model.

use std::sync::Arc;

use super::declared::Declared;
use super::rules::Written;
use super::{HitPolicy, Output, Provenance, Table, columns, inferred, keys};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::document::{Keys, Node, report_duplicates};
use crate::feel::expr::Type;
use crate::feel::infer::{self, Use};
use crate::schema::SchemaFile;
use crate::shape::{Field, Object, Shape};
use crate::{limits, text};

/// Finds schema files, on disk or in a snapshot.
pub trait Schemas {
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
    let inputs = declarations(&top, "inputs", keys::INPUT, schemas, report)?;
    let outputs = declarations(&top, "outputs", keys::OUTPUT, schemas, report)?;
    let written = Written::read(&top, &inputs, &outputs, report);
    let own = top.get("input_data").filter(|_| given.is_none()).map(|_| input_data(&top, schemas, report));
    let facts = match own {
        Some(None) => None,
        own => Some(facts(given.or(own.flatten().as_ref()), &inputs, &outputs, &written, report)),
    };

    let columns = columns::check(&inputs, facts.as_ref(), report);
    let (rules, default, cells) = written.check(&inputs, &columns, &outputs, facts.as_ref(), hit_policy, report);
    let provenance =
        Provenance::read(&top, report, || super::provenance::logic(hit_policy, &inputs, &outputs, &written));

    let is_skeleton = report.count() > before;
    let mut columns = columns.into_iter().collect::<Option<Vec<_>>>()?;
    for (column, cells) in columns.iter_mut().zip(cells) {
        column.cells = cells;
    }
    Some(Table {
        id: id?,
        name,
        version: version.unwrap_or_default(),
        source,
        hit_policy: hit_policy.unwrap_or(HitPolicy::Unique),
        facts: Arc::new(facts?),
        columns,
        outputs: outputs.iter().map(output).collect::<Option<_>>().filter(|all: &Vec<_>| !all.is_empty())?,
        rules: if is_skeleton { Vec::new() } else { rules },
        default: default.filter(|_| !is_skeleton),
        allow,
        total,
        provenance,
        id_span: top.get("id")?.span,
        rules_span: top.span("rules"),
        is_skeleton,
    })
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
    HitPolicy::ALL.into_iter().find(|policy| text::fold(policy.name()) == text::fold(name)).ok_or_else(|| {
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

/// The declared facts that the table reads or, if none are declared, those that it implies.
fn facts(
    declared: Option<&Object>,
    inputs: &[Declared<'_>],
    outputs: &[Declared<'_>],
    written: &Written<'_>,
    report: &mut Diagnostics,
) -> Object {
    let ty = |one: &Declared<'_>| one.domain.as_ref().map_or(Type::Other, |domain| Type::of_scalar(&domain.scalar));
    let of_inputs = inputs.iter().filter_map(|input| Some((input, input.expression.as_ref()?, false)));
    let of_outputs = written.expressions().map(|(output, expression)| (&outputs[output], expression, true));
    let sites: Vec<_> = of_inputs.chain(of_outputs).collect();
    let uses: Vec<_> = sites
        .iter()
        .map(|&(owner, expression, sees_columns)| Use { ast: &expression.ast, ty: ty(owner), sees_columns })
        .collect();
    let read = infer::facts(&uses, &inputs.iter().map(|input| (input.name.as_str(), ty(input))).collect::<Vec<_>>());
    let Some(declared) = declared else {
        return inferred::object(&read, &sites.iter().map(|site| site.1).collect::<Vec<_>>(), inputs, report);
    };
    let roots = || read.iter().map(|fact| fact.names[0].text.as_str());
    // An unknown name is reported later, and its suggestion should come from all the facts.
    let keeps = |field: &&Field| roots().any(|root| root == field.name || declared.position(root).is_none());
    Object::new("input", declared.fields.iter().filter(keeps).cloned().collect())
}

fn output(declared: &Declared<'_>) -> Option<Output> {
    let domain = declared.domain.clone()?;
    let (name, span) = (declared.name.clone(), declared.name_node.span);
    Some(Output {
        name,
        span,
        scalar: domain.scalar,
        set: domain.set,
        nullable: declared.optional,
        values: domain.values,
        from_model: declared.from_model,
    })
}
