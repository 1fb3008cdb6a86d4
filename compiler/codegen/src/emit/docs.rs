//! Rustdoc. Users' text is escaped, so it cannot become a link, HTML or a doctest.

use proc_macro2::TokenStream;
use quote::quote;
use spine_core::policy::Policy;
use spine_core::table::{Rule, Table, Then};
use spine_core::text::{clip, printable};

/// In a longer table, only the rules with annotations are listed.
const MOST_LISTED: usize = 100;

pub fn lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> TokenStream {
    let indented = lines.into_iter().map(|line| format!(" {}", line.as_ref()).trim_end().to_owned());
    quote!(#(#[doc = #indented])*)
}

/// A user's description if there is one, or else a line of our own.
pub fn described(description: Option<&String>, otherwise: &str) -> TokenStream {
    lines([description.map(|text| prose(text)).filter(|text| !text.is_empty()).unwrap_or_else(|| otherwise.to_owned())])
}

pub fn prose(text: &str) -> String {
    let one_line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let escaped = |c: char| "\\`*_[]<>#|~&".contains(c).then_some('\\').into_iter().chain([c]);
    printable(&one_line).chars().flat_map(escaped).collect()
}

pub fn code(text: &str) -> String {
    match printable(&clip(text)).replace('`', "'") {
        blank if blank.trim().is_empty() => "(blank)".to_owned(),
        text => format!("`{text}`"),
    }
}

pub fn workflow(workflow: &Policy) -> TokenStream {
    let about = format!("The workflow {}, version {}.", code(&workflow.name), code(&workflow.version));
    lines(std::iter::once(about).chain(source(workflow.source.as_ref())))
}

/// A paragraph to follow another.
pub fn source(source: Option<&String>) -> Vec<String> {
    source.into_iter().flat_map(|source| [String::new(), format!("Source: {}", prose(source))]).collect()
}

pub fn table(table: &Table) -> TokenStream {
    let about = format!("The {} table {}, version {}.", table.hit_policy.name(), code(&table.id), code(&table.version));
    let source = table.source.iter().map(|source| format!("Source: {}", prose(source)));
    let provenance = table.provenance.entries().map(|(key, value)| format!("{}: {}", code(key), prose(value)));
    let paragraphs = table.name.iter().map(|name| prose(name)).chain([about]).chain(source).chain(provenance);
    let steps = table.columns.iter().filter(|column| column.is_step);
    let steps = steps.map(|step| format!("- Let {}.", code(&format!("{} = {}", step.name, step.formula.text))));
    let is_short = table.rules.len() <= MOST_LISTED;
    let listed = (1..).zip(&table.rules).filter(|(_, rule)| is_short || rule.annotation.is_some());
    let rules = listed.map(|(number, rule)| {
        let logic = if is_short { format!(" {}", logic(table, rule)) } else { String::new() };
        format!("- Rule {number}:{logic} {}", prose(rule.annotation.as_deref().unwrap_or_default()))
    });
    let default = table.default.iter().map(|then| format!("- Otherwise {}.", gives(table, then)));
    lines(paragraphs.flat_map(|paragraph| [paragraph, String::new()]).chain(steps).chain(rules).chain(default))
}

fn logic(table: &Table, rule: &Rule) -> String {
    let cell =
        |column: usize| Some(code(&format!("{}: {}", table.columns[column].name, table.cell(rule, column)?.text)));
    let cells: Vec<String> =
        (0..table.columns.len()).filter(|&column| !table.columns[column].is_hidden).filter_map(cell).collect();
    format!(
        "{} gives {}.",
        if cells.is_empty() { "anything".to_owned() } else { cells.join(", ") },
        gives(table, &rule.then)
    )
}

fn gives(table: &Table, then: &[Then]) -> String {
    let outputs = table.outputs.iter().zip(then).map(|(output, then)| match then {
        Then::Literal(value) => code(&format!("{} = {value}", output.name)),
        Then::Computed(formula) => code(&format!("{} = {}", output.name, formula.text)),
    });
    outputs.collect::<Vec<_>>().join(", ")
}
