//! What each column of a sheet is called, and what it is for.

use spine_core::text::{self, fold};

use super::bounds::{without_prefix, without_suffix};
use super::grid::{Content, Grid, Row};
use super::header::Header;
use super::notes::Notes;
use super::policy;
use crate::Error;

const INPUT_WORDS: &[&str] = &["input", "inputs", "in", "when", "if", "condition", "conditions", "wenn"];
const OUTPUT_WORDS: &[&str] =
    &["output", "outputs", "out", "then", "action", "actions", "result", "results", "outcome", "outcomes", "dann"];
const ANNOTATION_WORDS: &[&str] = &[
    "annotation",
    "comment",
    "note",
    "remark",
    "description",
    "explanation",
    "rationale",
    "bemerkung",
    "kommentar",
    "anmerkung",
    "commentaire",
];
const RESULT_WORDS: &[&str] = &["decision", "outcome", "output", "result", "verdict"];
const RULE_WORDS: &[&str] = &["", "rule", "ruleno", "rulenr", "rulenumber", "ruleid", "rulename", "regel"];
/// These head rule numbers only if the cells count up from 1.
const COUNTER_WORDS: &[&str] = &["no", "nr", "n", "id", "row", "line", "number", "index"];
const DATE_WORDS: &[&str] = &["date", "datum", "day", "since", "until", "from", "start", "end", "valid", "born"];
const LIMIT_WORDS: &[&str] = &["min", "max", "minimum", "maximum", "from", "to", "until", "von", "bis", "ab"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    RuleNumber,
    Input,
    Output,
    Annotation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    Integer,
    Date,
    Boolean,
    Text,
}

pub struct Heading {
    pub column: u32,
    pub name: String,
    /// `None` until it is settled.
    pub role: Option<Role>,
    /// The type, if the sheet states one.
    pub kind: Option<Kind>,
}

impl Role {
    pub fn named(word: &str) -> Option<Self> {
        let word = fold(word);
        let is_annotation = ANNOTATION_WORDS.contains(&word.strip_suffix('s').unwrap_or(&word));
        let roles = [(INPUT_WORDS, Self::Input), (OUTPUT_WORDS, Self::Output)].into_iter();
        let mut roles = roles.filter(|(words, _)| words.contains(&&*word)).map(|(_, role)| role);
        roles.next().or(is_annotation.then_some(Self::Annotation))
    }
}

impl Kind {
    pub fn named(word: &str) -> Option<Self> {
        match &*fold(word) {
            "number" => Some(Self::Number),
            "integer" => Some(Self::Integer),
            "date" => Some(Self::Date),
            "boolean" => Some(Self::Boolean),
            "text" | "string" => Some(Self::Text),
            _ => None,
        }
    }

    /// As the `type` key spells it.
    pub fn name(self) -> &'static str {
        ["number", "integer", "date", "boolean", "string"][self as usize]
    }

    pub fn description(self) -> &'static str {
        ["numbers", "integers", "dates", "booleans", "text"][self as usize]
    }
}

impl Heading {
    /// Takes off markers, as in `out: Fee`, `→ Fee` and `Postcode (text) (input)`.
    fn read(column: u32, text: &str) -> Self {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let (mut name, mut role, mut kind) = (text.as_str(), None, None);
        if let Some(rest) = ["->", "=>", "→"].iter().find_map(|arrow| without_prefix(name, arrow)) {
            (name, role) = (rest, Some(Role::Output));
        } else if let Some((word, rest)) = name.split_once(':').filter(|(word, _)| Role::named(word).is_some()) {
            (name, role) = (rest.trim(), Role::named(word));
        }
        let last_marker =
            |name| [")", "]"].iter().find_map(|close| without_suffix(name, close))?.rsplit_once(['(', '[']);
        while let Some((rest, marker)) = last_marker(name) {
            // `Length (in)` is in inches.
            match (Role::named(marker).filter(|_| marker != "in"), Kind::named(marker)) {
                (None, None) => break,
                (named_role, named_kind) => {
                    (name, role, kind) = (rest.trim(), named_role.or(role), named_kind.or(kind))
                }
            }
        }
        Self { column, name: if name.is_empty() { text.clone() } else { name.to_owned() }, role, kind }
    }

    pub fn is_input(&self) -> bool {
        self.role == Some(Role::Input)
    }

    pub fn is_output(&self) -> bool {
        self.role == Some(Role::Output)
    }

    pub fn names_a_date(&self) -> bool {
        self.name.split([' ', '_', '.']).any(|word| DATE_WORDS.contains(&&*fold(word)))
    }

    pub fn names_a_limit(&self) -> bool {
        let mut words =
            self.name.split('(').next().unwrap_or_default().split([' ', '_']).filter(|word| !word.is_empty());
        [words.next(), words.next_back()].into_iter().flatten().any(|word| LIMIT_WORDS.contains(&&*fold(word)))
    }
}

/// Every column that has a heading, and a column of rule numbers that has none.
pub fn read(grid: &Grid, header: &Header<'_>, outputs: &[String], notes: &mut Notes) -> Result<Vec<Heading>, Error> {
    let row = header.row;
    let mut headings = Vec::new();
    for &column in row.cells.keys() {
        let mut heading =
            Heading::read(column, &grid.content(row, column)?.map(Content::to_string).unwrap_or_default());
        heading.role = heading.role.or_else(|| header.role_of(column));
        heading.kind = heading.kind.or_else(|| Kind::named(header.types?.text(column)?));
        if Role::named(&heading.name) == Some(Role::Annotation) && !header.names_role_of(column) {
            heading.role = heading.role.filter(|_| header.role_of(column).is_none()).or(Some(Role::Annotation));
        }
        if headings.iter().any(|known: &Heading| known.name == heading.name && known.role != Some(Role::Annotation)) {
            let help = "give each column a name of its own, and write a range such as `[1..5)` in one column";
            return Err(grid.fault(row.number, column, format!("two columns are headed `{}`: {help}", heading.name)));
        }
        headings.push(heading);
    }
    mark_rule_numbers(&mut headings, &header.below, notes);
    if outputs.is_empty() {
        assume_outputs(&mut headings, notes);
    } else {
        choose_outputs(&mut headings, outputs)
            .map_err(|why| Error::new(grid.place(format_args!("row {}", row.number)), why))?;
    }
    if !headings.iter().any(Heading::is_input) || !headings.iter().any(Heading::is_output) {
        let message = "a table needs an input and an output: name the outputs with `--outputs`";
        return Err(grid.fault(row.number, row.first_column(), message));
    }
    Ok(headings)
}

fn mark_rule_numbers(headings: &mut Vec<Heading>, below: &[&Row], notes: &mut Notes) {
    let counts_up = |column: u32| {
        let cells = below.iter().filter_map(|row| row.cells.get(&column));
        let numbers: Vec<usize> = cells.filter_map(|cell| cell.content.to_string().parse().ok()).collect();
        numbers.len() * 2 > below.len()
            && (numbers.iter().copied().eq(1..=numbers.len()) || numbers.iter().copied().eq(0..numbers.len()))
    };
    if let Some(column) =
        headings.first().and_then(|first| first.column.checked_sub(1)).filter(|&column| counts_up(column))
    {
        return headings.insert(0, Heading { column, name: String::new(), role: Some(Role::RuleNumber), kind: None });
    }
    let Some(first) = headings.first_mut().filter(|first| first.role.is_none()) else { return };
    let word = fold(&first.name);
    let is_counter =
        (COUNTER_WORDS.contains(&&*word) || policy::of_letter(&first.name).is_some()) && counts_up(first.column);
    if RULE_WORDS.contains(&&*word) && first.name != "%" || is_counter {
        notes.add(format!("`{}` was taken to label the rules; head it `in: {0}` if it is an input", first.name));
        first.role = Some(Role::RuleNumber);
    }
}

fn choose_outputs(headings: &mut [Heading], outputs: &[String]) -> Result<(), String> {
    for heading in headings.iter_mut().filter(|heading| heading.role.is_none() || heading.is_output()) {
        heading.role = Some(Role::Input);
    }
    for name in outputs {
        let exact = headings.iter().position(|heading| heading.name == name.trim());
        let place = exact.or_else(|| headings.iter().position(|heading| fold(&heading.name) == fold(name)));
        let help = || text::suggest(name, headings.iter().map(|heading| heading.name.as_str()));
        let place = place.ok_or_else(|| format!("no column is headed `{name}`: {}", help()))?;
        headings[place].role = Some(Role::Output);
    }
    Ok(())
}

/// Unmarked columns are outputs if they follow marked inputs or outputs. With no marks, they start
/// at a heading such as `Result`, or else only the last is one.
fn assume_outputs(headings: &mut [Heading], notes: &mut Notes) {
    let is_unsettled = |heading: &Heading| heading.role.is_none();
    let names_a_result = |heading: &Heading| is_unsettled(heading) && RESULT_WORDS.contains(&&*fold(&heading.name));
    let may_be_input = |heading: &Heading| is_unsettled(heading) || heading.is_input();
    let named = headings.iter().position(names_a_result).filter(|&place| headings[..place].iter().any(may_be_input));
    let first_output = headings.iter().position(Heading::is_output).or(named).or_else(|| {
        let last = headings.iter().rposition(is_unsettled)?;
        let are_inputs_marked = headings.iter().filter(|heading| heading.is_input()).count() > 1;
        let after_inputs = headings.iter().rposition(Heading::is_input).filter(|_| are_inputs_marked);
        Some(after_inputs.map_or(last, |input| last.min(input + 1)))
    });
    let mut assumed = Vec::new();
    for (place, heading) in headings.iter_mut().enumerate().filter(|(_, heading)| is_unsettled(heading)) {
        let is_output = first_output.is_some_and(|first| place >= first);
        heading.role = Some(if is_output { Role::Output } else { Role::Input });
        assumed.extend(is_output.then(|| format!("`{}`", heading.name)));
    }
    if let Some(pair) = headings.windows(2).find(|pair| pair[1].column > pair[0].column + 1 && pair[1].is_input()) {
        notes.add(format!(
            "`{}` follows an empty column; if another table starts there, give it a sheet of its own",
            pair[1].name
        ));
    }
    if !assumed.is_empty() {
        notes
            .add(format!("{} was assumed to be output; name the outputs with `--outputs` if not", text::list(assumed)));
    }
}
