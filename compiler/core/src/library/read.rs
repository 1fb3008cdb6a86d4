//! From a library's document to its checked model.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Constant, Definitions, Function, Library};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::{Entry, Keys, Node};
use crate::feel::check::{self, Ambiguity, Context};
use crate::feel::parse;
use crate::json::{self, ObjectWriter};
use crate::provenance::Provenance;
use crate::shape::Object;
use crate::{digest, limits, text};

/// `used` has what the libraries in its `uses` define.
pub(super) fn library(
    name: &str,
    document: &Node,
    top: &Keys<'_>,
    mut used: Definitions,
    report: &mut Diagnostics,
) -> Option<Arc<Library>> {
    let before = report.count();
    let constants = constants(top, report);
    let functions = definitions(top, "functions", "()", report).iter();
    let functions: Vec<_> = functions.filter_map(|entry| Function::read(entry, report)).map(Arc::new).collect();

    let write = |with_sources: bool, object: &mut ObjectWriter<'_>| {
        write_constants(&constants, with_sources, object.key("constants"));
        let named = functions.iter().map(|function| (&function.name, function));
        json::write_sorted(named, object.key("functions"), |function, out| function.write(with_sources, out));
    };
    let logic = json::written(|out| {
        let mut logic = ObjectWriter::new(out);
        write(false, &mut logic);
        used.write_digests(logic.key("uses"));
        logic.end();
    });
    let written = json::written(|out| {
        let mut library = ObjectWriter::new(out);
        write(true, &mut library);
        for key in ["provenance", "source", "uses"] {
            top.get(key).inspect(|node| node.write_as_text(library.key(key)));
        }
        library.end();
    });
    let source = top.text("source", report);
    let with_source = |constant: &Arc<Constant>| {
        Arc::new(Constant { source: constant.source.clone().or_else(|| source.clone()), ..Constant::clone(constant) })
    };
    let constants = constants.iter().map(with_source).collect();
    let library = Arc::new(Library {
        name: name.to_owned(),
        span: document.span,
        source,
        used: used.libraries.clone(),
        uses: top.get("uses").map(Node::one_or_many).unwrap_or_default().to_vec(),
        provenance: Provenance::read(top, report, || logic.clone()),
        logic_sha256: digest::sha256(&logic),
        constants,
        functions,
        zones: Default::default(),
        written,
    });
    if report.count() == before {
        used.add(&library, &HashMap::new(), report);
        check_functions(&library, &used, report);
        top.get("constants").inspect(|constants| refuse_names(constants, &used, report));
    }
    (report.count() == before).then_some(library)
}

/// Those under the `constants` of a library, or of a workflow that replaces some.
pub(super) fn constants(top: &Keys<'_>, report: &mut Diagnostics) -> Vec<Arc<Constant>> {
    let entries = definitions(top, "constants", "", report).iter();
    entries.filter_map(|entry| Constant::read(entry, report)).map(Arc::new).collect()
}

pub(super) fn write_constants(constants: &[Arc<Constant>], with_sources: bool, out: &mut String) {
    let named = constants.iter().map(|constant| (&constant.name, constant));
    json::write_sorted(named, out, |constant, out| constant.write(with_sources, out));
}

/// `after` is what follows such a name where it is used.
fn definitions<'a>(top: &Keys<'a>, key: &str, after: &str, report: &mut Diagnostics) -> &'a [Entry] {
    let entries = top.entries(key, report);
    if entries.len() > limits::DEFINITIONS {
        let message = format!("a library has at most {} {key}", limits::DEFINITIONS);
        report.add(Code::Limit, top.span(key), message, "split it, or put a long list of values in a table");
        return &[];
    }
    for entry in entries {
        report.keep(parse::plain_name(&entry.key, after, entry.key_span));
    }
    entries
}

/// A constant is a value and never FEEL, so the bare name of another would quietly be a string.
fn refuse_names(value: &Node, definitions: &Definitions, report: &mut Diagnostics) {
    if let Some(other) = value.plain().and_then(|word| definitions.constant(word)) {
        let message = format!("`{}` could mean that word or a constant", other.name);
        let help = "put the word in quotes; for a value that is computed from constants, write a function";
        report.push(Diagnostic::new(Code::Duplicate, value.span, message, help).related(other.span, "a constant here"));
    }
    let entries = value.entries().unwrap_or_default().iter().filter(|entry| &*entry.key != "source");
    for inner in entries.map(|entry| &entry.value).chain(value.items().unwrap_or_default()) {
        refuse_names(inner, definitions, report);
    }
}

/// Each is checked after those that it calls, so that one fault is reported once.
fn check_functions(library: &Library, definitions: &Definitions, report: &mut Diagnostics) {
    let Some(order) = report.keep(callees_first(&library.functions)) else { return };
    let no_facts = Object::new("", Vec::new());
    let context = Context::of_facts(&no_facts, definitions.language).with(definitions);
    let mut faulty: HashSet<&str> = HashSet::new();
    for function in order {
        let before = report.count();
        for parameter in &function.parameters {
            if let Some(constant) = definitions.constant(&parameter.name) {
                let meanings = [("a parameter", parameter.span), ("a constant", constant.span)];
                report.push(Ambiguity { name: parameter.name.clone(), meanings }.declared());
            }
        }
        let calls_faulty = function.ast.calls().iter().any(|call| faulty.contains(call.text.as_str()));
        if !calls_faulty && let Some(Err(problem)) = check::function(function, context) {
            report.push(problem.within(&function.body));
        }
        if calls_faulty || report.count() > before {
            faulty.insert(&function.name);
        }
    }
}

fn callees_first(functions: &[Arc<Function>]) -> Result<Vec<&Function>, Diagnostic> {
    let places: HashMap<&str, usize> = functions.iter().zip(0..).map(|(one, at)| (one.name.as_str(), at)).collect();
    let calls = |function: &Function| -> Vec<(usize, Span)> {
        let own = function.ast.calls().into_iter();
        own.filter_map(|call| Some((*places.get(call.text.as_str())?, function.body.span_of(call.at.clone()))))
            .collect()
    };
    let mut pending: Vec<Vec<(usize, Span)>> = functions.iter().map(|function| calls(function)).collect();
    let (mut order, mut is_placed) = (Vec::new(), vec![false; functions.len()]);
    for start in 0..functions.len() {
        let mut trail = vec![start];
        while let Some(&caller) = trail.last() {
            let Some((callee, span)) = pending[caller].pop() else {
                if !std::mem::replace(&mut is_placed[caller], true) {
                    order.push(&*functions[caller]);
                }
                trail.pop();
                continue;
            };
            if let Some(first) = trail.iter().position(|&earlier| earlier == callee) {
                let names = trail[first..].iter().chain([&callee]).map(|&at| format!("`{}`", functions[at].name));
                let message = format!("a function cannot call itself: {}", text::chain(names, "calls"));
                let help = "write it without recursion; `for`, `sum` and filters go through a list";
                return Err(Diagnostic::new(Code::Cycle, span, message, help));
            }
            if !is_placed[callee] {
                trail.push(callee);
            }
        }
    }
    Ok(order)
}
