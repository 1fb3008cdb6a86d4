//! From a table's document to its checked model.

use std::sync::Arc;

use super::cells::CellReader;
use super::declared::{Declared, Reader};
use super::facts::Expressions;
use super::names::Names;
use super::rules::Written;
use super::{Column, HitPolicy, Table, columns, facts, keys, logic, outputs, shorthand, steps};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::{Keys, Node, report_duplicates};
use crate::feel::check::Context;
use crate::feel::expr::{Op, Type};
use crate::files::Files;
use crate::language::Meaning;
use crate::library::{AsOf, Dated, Day, Shelf};
use crate::provenance::Provenance;
use crate::shape::{Field, Object, Shape};
use crate::{digest, invariant, limits, text, zone};

/// What a workflow gives the table at one of its nodes.
pub(crate) struct Setting<'a> {
    /// The node's inputs, and the item of its `for_each`.
    pub facts: &'a Object,
    /// Where each of those is named.
    pub places: Vec<(&'a str, Span)>,
    /// The workflow's date, and the facts that it reads, which need not be among the inputs.
    pub day: Option<(&'a Day, &'a Object)>,
    /// What the node's `only_if` shows not to be null.
    pub present: &'a [Op],
    /// Whether the workflow has a review, which covers the logic of each table.
    pub is_reviewed: bool,
}

/// Checks a table on its own. If only its rules have faults, the result is a skeleton.
pub fn check(document: &Node, files: &mut dyn Files, report: &mut Diagnostics) -> Option<Table> {
    check_in(document, None, &mut Shelf::default(), files, report)
}

/// The same against the facts that reach it in a workflow, if it is in one.
pub(crate) fn check_in(
    document: &Node,
    setting: Option<&Setting<'_>>,
    shelf: &mut Shelf,
    files: &mut dyn Files,
    report: &mut Diagnostics,
) -> Option<Table> {
    let (table, named) = zone::gather(files.zones(), || read(document, setting, shelf, files, report));
    let mut table = table?;
    table.provenance.logic_sha256.iter_mut().for_each(|digest| named.bind(digest));
    Some(table)
}

fn read(
    document: &Node,
    setting: Option<&Setting<'_>>,
    shelf: &mut Shelf,
    files: &mut dyn Files,
    report: &mut Diagnostics,
) -> Option<Table> {
    let before = report.count();
    let language = files.language();
    let is_fact = |name: &str| match setting {
        Some(setting) => setting.facts.position(name).is_some(),
        None => document.get("input_data").is_some_and(|facts| facts.get(name).is_some()),
    };
    let document = &shorthand::written_out(document, &is_fact);
    let top = document.keys("the table", keys::TABLE, report)?;
    let (id, version) = (top.required_text("id", report), top.required_text("version", report));
    let hit_policy = top.get("hit_policy").map_or(Some(HitPolicy::Unique), |node| report.keep(hit_policy(node)));
    let hit_policy = hit_policy.unwrap_or(HitPolicy::Unique);
    let allowed = top.get("allow").map(Node::one_or_many).unwrap_or_default();
    let allow = allowed.iter().filter_map(|node| report.keep(lint(node))).collect();
    let (name, source) = (top.text("name", report), top.text("source", report));
    let total = top.flag("total", report).then(|| top.span("total"));
    let null_fails = top.get("on_null").is_some_and(|node| report.keep(on_null(node)).is_some());
    let undated = shelf.definitions(top.get("uses").map(Node::one_or_many).unwrap_or_default(), files, report)?;

    top.require("outputs", report);
    let reader = &mut Reader { files, definitions: &undated };
    let inputs = declarations(&top, "inputs", keys::INPUT, reader, report)?;
    let mut outputs = declarations(&top, "outputs", keys::OUTPUT, reader, report)?;
    let mut inputs = steps::before(inputs, &top, reader, report)?;
    let written = Written::read(&top, &inputs, &outputs, report);
    let as_of = AsOf::read(&top, report);

    let own_facts = top.get("input_data").filter(|_| setting.is_none()).map(|_| input_data(&top, files, report));
    let has_faulty_facts = matches!(own_facts, Some(None));
    let own_facts = own_facts.flatten();
    let declared = setting.map(|setting| setting.facts).or(own_facts.as_ref());
    let own_places = fact_places(&top);
    let places = declared.map(|_| setting.map_or(&own_places[..], |setting| &setting.places));
    let names = Names { facts: places, columns: &inputs, outputs: &outputs, written: &written, definitions: &undated };
    let before_names = report.count();
    names.check(report);
    // With a name in doubt, whatever reads it would be reported too.
    let has_doubts = has_faulty_facts || report.count() > before_names;

    let expressions = Expressions::of(declared, &names, as_of.as_ref());
    let invariants = top.items("invariants", report);
    let watched = invariant::conditions(invariants);
    let (constants, functions) = undated.read_in(expressions.asts().chain(&watched));
    let mut facts = (!has_doubts).then(|| facts::read(declared, &names, &expressions, &watched, report));
    let dated: Vec<_> = constants.iter().filter(|constant| constant.first_day().is_some()).cloned().collect();
    let own_day = facts.as_ref().zip(as_of.as_ref()).map(|(facts, as_of)| report.keep(as_of.check(facts, &undated)));
    let day = match (files.as_of(), own_day) {
        (_, Some(None)) => return None,
        (Some(day), _) => Some(Day::Fixed(day)),
        (None, Some(own)) => own.map(|date| Day::Computed(date.into())),
        (None, None) if dated.is_empty() => None,
        (None, None) => facts.as_mut().zip(setting.and_then(|setting| setting.day)).map(inherit),
    };
    let definitions = undated.on(day.as_ref());
    let date = day.as_ref().and_then(Day::formula).cloned();
    date.iter().for_each(|date| names.check_date(date.span, report));

    let ambiguous = facts.as_ref().map(|facts| names.hiding_facts(facts)).unwrap_or_default();
    let hidden_outputs = facts.as_ref().map(|facts| names.hidden_outputs(facts)).unwrap_or_default();
    // `decide` cannot fail, whatever its caller gives it.
    let present = setting.filter(|_| total.is_none()).map_or(&[][..], |setting| setting.present);
    let context = facts.as_ref().map(|facts| Context::of_facts(facts, language).with(&definitions));
    let context = context.map(|context| Context { null_fails, present, ..context });

    let columns = columns::check(&mut inputs, context, report);
    let (for_outputs, for_cells) = (columns::named(&columns, true), columns::named(&columns, false));
    let output_names: Vec<String> = outputs.iter().map(|output| output.name.clone()).collect();
    let with = |columns| {
        let (context, columns) = context.zip(columns)?;
        Some(Context { columns, outputs: &output_names, ambiguous: &ambiguous, ..context })
    };
    let is_ranked = hit_policy.is_ranked();
    let formulas = written.formulas(&mut outputs, with(for_outputs.as_deref()), &hidden_outputs, is_ranked, report);
    let mut readers: Vec<_> = inputs
        .iter()
        .zip(&columns)
        .map(|(input, column)| CellReader::new(input, column.as_ref(), &definitions))
        .collect();
    let (mut rules, hidden) = written.rules(&mut readers, with(for_cells.as_deref()), &outputs, &formulas, report);
    let cells: Vec<_> = readers
        .into_iter()
        .map(|reader| reader.map(|reader| (reader.cells, reader.clock)).unwrap_or_default())
        .collect();
    let default = written.default(&outputs, &formulas, report);
    let logic =
        || logic::logic(hit_policy, &inputs, &outputs, &written, top.get("invariants"), (&undated, as_of.as_ref()));
    let mut provenance = Provenance::read(&top, report, logic);
    if setting.is_some_and(|setting| setting.is_reviewed) {
        provenance.logic_sha256.get_or_insert_with(|| digest::sha256(logic()));
    }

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
    if is_skeleton {
        provenance.logic_sha256 = None;
    }
    let with_cells = |(column, (cells, clock)): (Option<Column>, _)| {
        let mut column = Column { cells, ..column? };
        columns::hold_to(&mut column.formula, clock);
        Some(column)
    };
    let mut columns: Vec<Column> = columns.into_iter().zip(cells).map(with_cells).collect::<Option<_>>()?;
    columns.extend(hidden);
    columns.extend(date.map(|date| Column { is_date: true, ..Column::new(AsOf::NAME.to_owned(), Type::Date, date) }));
    rules.iter_mut().for_each(|rule| rule.cells.resize(columns.len(), None));
    steps::spell_out(&mut columns);

    let mut table = Table {
        id: id?,
        name,
        version: version.unwrap_or_default(),
        source,
        language,
        hit_policy,
        columns,
        facts: Arc::new(facts?),
        outputs,
        verdict,
        rules: if is_skeleton { Vec::new() } else { rules },
        default: default.filter(|_| !is_skeleton),
        invariants: Vec::new(),
        allow,
        total,
        provenance,
        libraries: definitions.libraries.clone(),
        constants,
        functions,
        dated: Dated::of(dated, day),
        zones: Default::default(),
        is_calculation: written.is_calculation,
        is_guarded: !present.is_empty(),
        id_span: top.get("id")?.span,
        rules_span: top.span(if written.is_calculation { "outputs" } else { "rules" }),
        is_skeleton,
        cost: super::Cost::default(),
        written: Default::default(),
    };
    table.plan(None);
    let names = || invariant::Names::of_table(&table, places.unwrap_or_default(), present);
    table.invariants = invariant::read(invariants, &definitions, names, report);
    table.zones = zone::named_so_far();
    Some(table)
}

/// The workflow's date as the table reads it. The facts that it needs are added to the table's.
fn inherit((facts, (day, read)): (&mut Object, (&Day, &Object))) -> Day {
    let missing: Vec<Field> = read.fields.iter().filter(|fact| facts.position(&fact.name).is_none()).cloned().collect();
    facts.fields.extend(missing);
    day.over(facts, &|_| None)
}

/// Where each fact under `input_data` is named.
pub(crate) fn fact_places<'a>(top: &Keys<'a>) -> Vec<(&'a str, Span)> {
    let entries = top.get("input_data").and_then(|facts| facts.entries().ok()).unwrap_or_default();
    entries.iter().map(|entry| (&*entry.key, entry.key_span)).collect()
}

fn on_null(node: &Node) -> Result<(), Diagnostic> {
    if node.text()?.eq_ignore_ascii_case("error") {
        Ok(())
    } else {
        Err(node.expected("`error`", "write `on_null: error`, or remove the key"))
    }
}

/// The `input_data` of a table or a workflow.
pub fn input_data(top: &Keys<'_>, schemas: &mut dyn Files, report: &mut Diagnostics) -> Option<Object> {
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
    reader: &mut Reader<'_>,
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
    let declared: Vec<_> = nodes.iter().filter_map(|node| Declared::read(node, what, known, reader, report)).collect();
    report_duplicates("name", declared.iter().map(|one| (one.name.as_str(), one.span)), report);
    Some(declared)
}
