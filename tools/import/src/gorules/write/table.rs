//! A node's `*.dmn.yaml`.

use std::collections::BTreeSet;

use super::{ANY, library, output_schema_path};
use crate::draft::Literal;
use crate::gorules::notes::Place;
use crate::gorules::plan::{Cell, Decision, Logic, Named, Output, Table, Test};
use crate::gorules::term::{Kind, Op, Printer, Term};
use crate::yaml;

/// The file in pieces, each with the part of the graph that it comes from.
pub fn pieces(
    decision: &Decision,
    outputs_read: &BTreeSet<(String, String)>,
    printer: &mut Printer,
) -> Vec<(Place, String)> {
    let mut writer = Writer { decision, printer, pieces: Vec::new(), computes: false };
    match &decision.logic {
        Logic::Steps(steps) => writer.steps(steps),
        Logic::Value(value, schema) => writer.value(value, schema.is_some()),
        Logic::Table(table) => {
            writer.table(table, outputs_read.contains(&(decision.id.clone(), table.numbering.clone())))
        }
    }
    let mut header =
        format!("id: {}\nname: {}\nversion: \"1\"\n", yaml::text(&decision.id), yaml::text(&decision.name));
    if library::defines_any(&writer.printer.functions) {
        header += &format!("uses: [../{}]\n", library::PATH);
    }
    if writer.computes {
        header += "on_null: error\n";
    }
    writer.pieces.insert(0, (decision.place.clone(), header));
    writer.pieces
}

pub fn is_untyped(output: &Output) -> bool {
    matches!(output.ty.kind, Kind::Mixed(_))
}

struct Writer<'a> {
    decision: &'a Decision,
    printer: &'a mut Printer,
    pieces: Vec<(Place, String)>,
    /// Whether it computes with a value, which the compiler may take to be null.
    computes: bool,
}

impl Writer<'_> {
    fn line(&mut self, text: &str) {
        self.pieces.push((self.decision.place.clone(), format!("{text}\n")));
    }

    fn note_use(&mut self, term: &Term) {
        let computes = |part: &Term| match part.op() {
            Op::Infix("=" | "!=") | Op::Call("get or else") => false,
            op => matches!(op, Op::Infix(_) | Op::Call(_) | Op::Negative | Op::Index | Op::Each(..)),
        };
        self.computes |= term.has(&computes);
    }

    fn expression(&mut self, term: &Term) -> String {
        self.note_use(term);
        yaml::text(&self.printer.print(term))
    }

    fn steps(&mut self, steps: &[Named]) {
        self.line("let:");
        for Named { name, term, place } in steps {
            let line = format!("  {}: {}\n", yaml::text(name), self.expression(term));
            self.pieces.push((place.clone(), line));
        }
        self.line(&format!("outputs: {}", yaml::list(steps.iter().map(|step| yaml::text(&step.name)))));
    }

    fn value(&mut self, Named { name, term, place }: &Named, has_schema: bool) {
        self.line(&format!("outputs:\n  - name: {}", yaml::text(name)));
        if has_schema {
            self.line(&format!("    schema: {}", yaml::text(&format!("../{}", output_schema_path(self.decision)))));
        }
        self.note_use(term);
        self.printer.breaks_lines = true;
        let feel = self.printer.print(term);
        self.printer.breaks_lines = false;
        let fits_a_block =
            feel.contains('\n') && !feel.contains(|letter: char| letter != '\n' && yaml::needs_escape(letter));
        let expression =
            if fits_a_block { format!("|-\n      {}", feel.replace('\n', "\n      ")) } else { yaml::text(&feel) };
        self.pieces.push((place.clone(), format!("    expression: {expression}\n")));
    }

    fn table(&mut self, table: &Table, is_number_read: bool) {
        let is_numbered = is_number_read || table.outputs.is_empty();
        self.line(if table.collects { "hit_policy: COLLECT" } else { "hit_policy: FIRST" });
        self.line(if table.inputs.is_empty() { "inputs: []" } else { "inputs:" });
        for Named { name, term, place } in &table.inputs {
            let (name, expression) = (yaml::text(name), self.expression(term));
            let input = if name == expression && term.is_path() {
                name
            } else {
                yaml::map([("name", name), ("expression", expression)])
            };
            self.pieces.push((place.clone(), format!("  - {input}\n")));
        }
        self.line("outputs:");
        self.pieces.extend(table.outputs.iter().map(|output| (output.place.clone(), declaration(output))));
        if is_numbered {
            let optional = if table.has_default { ", optional: true" } else { "" };
            self.line(&format!("  - {{name: {}, type: integer{optional}}}", table.numbering));
        }
        self.line("rules:");
        for (index, rule) in table.rules.iter().enumerate() {
            let mut when = Vec::new();
            for (input, cell) in &rule.cells {
                when.push((&*table.inputs[*input].name, yaml::quoted(&self.cell(&table.inputs[*input].term, cell))));
            }
            let mut then: Vec<_> =
                rule.then.iter().map(|(output, term)| (&*table.outputs[*output].name, self.result(term))).collect();
            if is_numbered {
                then.push((&table.numbering, (index + 1).to_string()));
            }
            let mut text = format!("  - when: {}\n    then: {}\n", yaml::map(when), yaml::map(then));
            if let Some(annotation) = &rule.annotation {
                text += &format!("    annotation: {}\n", yaml::text(annotation));
            }
            self.pieces.push((self.decision.place.rule(index), text));
        }
        if table.has_default {
            self.line("# ZEN gives nothing where no rule matches. Remove this to see those gaps in `spine check`.\ndefault: {}");
        }
    }

    fn result(&mut self, term: &Term) -> String {
        match term.as_literal() {
            Some(Literal::Text(text)) => yaml::text(text),
            Some(literal) => literal.to_json(),
            None => yaml::map([("expression", self.expression(term))]),
        }
    }

    fn cell(&mut self, column: &Term, cell: &Cell) -> String {
        let Some(tests) = &cell.tests else {
            self.note_use(&cell.condition);
            let text = self.printer.aliased(&cell.condition, column, "?");
            // At the start of a cell, these would open a negation or a range.
            return if text.starts_with("not(") || text.starts_with(['(', '[']) {
                format!("true and ({text})")
            } else {
                text
            };
        };
        let tests = tests.iter().map(|test| self.test(test)).collect::<Vec<_>>().join(", ");
        if cell.is_negated { format!("not({tests})") } else { tests }
    }

    fn test(&mut self, test: &Test) -> String {
        match test {
            Test::Compare("=", end) if end.as_literal().is_some() => self.printer.operand(end),
            Test::Compare(sign, end) => format!("{sign} {}", self.printer.operand(end)),
            Test::Range((above, lower), (below, upper)) => {
                let opening = if *above == ">=" { '[' } else { '(' };
                let closing = if *below == "<=" { ']' } else { ')' };
                format!("{opening}{}..{}{closing}", self.printer.operand(lower), self.printer.operand(upper))
            }
        }
    }
}

fn declaration(output: &Output) -> String {
    let mut keys = vec![("name", yaml::text(&output.name))];
    match output.ty.kind {
        Kind::Boolean => keys.push(("type", "boolean".to_owned())),
        Kind::Number => keys.push(("type", "number".to_owned())),
        Kind::Text => keys.push(("type", "string".to_owned())),
        Kind::Mixed(_) => keys.push(("schema", format!("../{ANY}"))),
        _ => {}
    }
    if output.ty.nullable {
        keys.push(("optional", "true".to_owned()));
    }
    format!("  - {}\n", yaml::map(keys))
}
