//! What each column of a sheet is called, and what it is for.

use spine_core::text::fold;

use super::bounds::enclosed;
use super::grid::Grid;
use super::header::Header;
use super::phrases::has_word;
use super::{marks, words};
use crate::Error;

const ARROWS: &[&str] = &["->", "=>", "－＞", "＝＞", "→", "⇒", "⟶", "⟹", "➔", "➜", "➡"];
const INPUT_WORDS: &[&str] =
    &["input", "inputs", "in", "when", "if", "condition", "conditions", "wenn", "eingabe", "入力", "输入"];
const OUTPUT_WORDS: &[&str] = &[
    "output", "outputs", "out", "then", "action", "actions", "result", "results", "outcome", "outcomes", "dann",
    "ausgabe", "出力", "输出",
];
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
const DATE_WORDS: &[&str] = &["date", "datum", "day", "since", "until", "from", "start", "end", "valid", "born"];
const LIMIT_WORDS: &str =
    "min|max|minimum|maximum|from|to|until|over|under|above|below|before|after|least|most|than|von|bis|ab";
/// Beside these, `(min)` stands for minutes.
const DURATION_WORDS: &str = "time|duration|length|delay|wait|waiting|dauer";
const COMPARISON_SIGNS: [char; 9] = ['<', '>', '≤', '≥', '≠', '≦', '≧', '⩽', '⩾'];
/// A column whose heading ends in one of these says what was decided, or why.
const PROSE_WORDS: &str = "decision|outcome|output|result|verdict|action|reason|message|explanation|advice|\
    recommendation|instruction|warning|response|answer|error|notice|step";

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
    Time,
    Boolean,
    Text,
}

pub struct Heading {
    pub column: u32,
    pub name: String,
    /// `None` until it is settled.
    pub role: Option<Role>,
    /// Whether only its place gave it that role.
    pub is_assumed: bool,
    /// The type, if the sheet states one.
    pub kind: Option<Kind>,
}

impl Role {
    pub fn named(word: &str) -> Option<Self> {
        let word = fold(&marks::plain(word));
        let is_annotation = ANNOTATION_WORDS.contains(&word.strip_suffix('s').unwrap_or(&word));
        let roles = [(INPUT_WORDS, Self::Input), (OUTPUT_WORDS, Self::Output)].into_iter();
        let mut roles = roles.filter(|(words, _)| words.contains(&&*word)).map(|(_, role)| role);
        roles.next().or(is_annotation.then_some(Self::Annotation))
    }
}

impl Kind {
    pub fn named(word: &str) -> Option<Self> {
        match &*fold(&marks::plain(word)) {
            "number" => Some(Self::Number),
            "integer" => Some(Self::Integer),
            "date" => Some(Self::Date),
            "time" => Some(Self::Time),
            "boolean" => Some(Self::Boolean),
            "text" | "string" => Some(Self::Text),
            _ => None,
        }
    }

    /// As the `type` key spells it.
    pub fn name(self) -> &'static str {
        ["number", "integer", "date", "time", "boolean", "string"][self as usize]
    }

    pub fn description(self) -> &'static str {
        ["numbers", "integers", "dates", "times of day", "booleans", "text"][self as usize]
    }
}

impl Heading {
    pub fn unnamed(column: u32) -> Self {
        Self { column, name: String::new(), role: None, is_assumed: false, kind: None }
    }

    /// Takes off markers, as in `out: Fee`, `→ Fee` and `Postcode (text) (input)`.
    pub fn read(column: u32, text: &str) -> Result<Self, String> {
        let text = marks::visible(text).split_whitespace().collect::<Vec<_>>().join(" ");
        let mut heading = Self::unnamed(column);
        let mut rest = text.as_str();
        if let Some(after) = ARROWS.iter().find_map(|arrow| rest.strip_prefix(arrow)) {
            heading.role = Some(Role::Output);
            rest = after;
        } else if let Some((word, after)) = rest.split_once([':', '：'])
            && let Some(role) = Role::named(word)
        {
            heading.role = Some(role);
            rest = after;
        }
        let quoted = words::quoted_start(rest.trim());
        let name = heading.without_markers(quoted.as_ref().map_or(rest, |(_, after)| after));
        heading.name = match quoted {
            Some((quoted, _)) if name.is_empty() => quoted,
            Some(_) => text,
            None if name.is_empty() => text,
            None if heading.role == Some(Role::Annotation) => name,
            None => checked(name)?,
        };
        Ok(heading)
    }

    /// Takes the role and the type from any brackets that hold just those.
    fn without_markers(&mut self, text: &str) -> String {
        let is_open = |sign| matches!(marks::plain_sign(sign), '(' | '[' | '{' | '<');
        let is_close = |sign| matches!(marks::plain_sign(sign), ')' | ']' | '}' | '>');
        let mut name = String::new();
        for piece in text.split_inclusive(is_close) {
            let group = piece.strip_suffix(is_close).and_then(|piece| piece.rsplit_once(is_open));
            match group {
                Some((before, markers)) if self.take_markers(markers) => name += before.trim_end(),
                _ => name += piece,
            }
        }
        name.trim().to_owned()
    }

    fn take_markers(&mut self, markers: &str) -> bool {
        let markers = marks::plain(markers);
        let words = || markers.split([',', ';']).map(str::trim);
        // `Length (in)` is in inches.
        let role = |word| Role::named(word).filter(|_| word != "in");
        if !words().all(|word| role(word).is_some() || Kind::named(word).is_some()) {
            return false;
        }
        self.role = words().find_map(role).or(self.role);
        self.kind = words().find_map(Kind::named).or(self.kind);
        true
    }

    pub fn is_text(&self) -> bool {
        self.kind == Some(Kind::Text)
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

    /// Whether more than its place makes it an output.
    pub fn is_plainly_an_output(&self) -> bool {
        let is_prose = |word: String| has_word(PROSE_WORDS, word.strip_suffix('s').unwrap_or(&word));
        let name = self.name.split(['(', '[']).next().unwrap_or_default();
        let gives_a_reason = words_of(name).next().is_some_and(|word| word == "reason");
        self.is_output() && (!self.is_assumed || gives_a_reason || words_of(name).last().is_some_and(is_prose))
    }

    /// As `Min age`, `Age to` and `Age (min)` do.
    pub fn names_a_limit(&self) -> bool {
        let plain = marks::plain(&self.name);
        let (name, remark) = plain.split_once(['(', '[']).unwrap_or((&plain, ""));
        let is_duration = words_of(name).any(|word| has_word(DURATION_WORDS, &word));
        let remarks = words_of(remark).filter(|word| !(is_duration && word == "min"));
        let ends = words_of(name).next().into_iter().chain(words_of(name).last());
        ends.chain(remarks).any(|word| has_word(LIMIT_WORDS, &word))
    }

    pub fn holds_a_comparison(&self) -> bool {
        let plain = marks::plain(&self.name).replace("->", "");
        plain.contains(COMPARISON_SIGNS) || plain.contains("!=")
    }

    /// As `Tier <>` does, and `Category > Group` does not.
    pub fn ends_in_a_comparison(&self) -> bool {
        let plain = marks::plain(&self.name);
        let rest = plain.trim_end_matches([')', ']', '=', ' ', '?', ':']);
        self.holds_a_comparison() && (rest.ends_with(COMPARISON_SIGNS) || rest.ends_with('!'))
    }
}

/// `Notes (internal)` heads notes, but `Notes (count)` may head a fact.
fn without_aside(name: &str) -> &str {
    match name.split_once('(') {
        Some((before, aside)) if has_word("internal|external|private|public|optional", &fold(aside)) => before,
        _ => name,
    }
}

fn words_of(name: &str) -> impl Iterator<Item = String> {
    name.split([' ', '_', ',']).map(fold).filter(|word| !word.is_empty())
}

/// Refuses a name that would keep a footnote mark, or a marker that was not understood.
fn checked(name: String) -> Result<String, String> {
    let plain = marks::plain(&name);
    let is_reference = |word: &str| enclosed(word, '[', ']').is_some_and(spine_core::number::is_digits);
    let has_star = plain.starts_with('*') || plain.ends_with('*') || plain.contains("* (");
    let has_reference = plain.rfind('[').is_some_and(|at| is_reference(&plain[at..]));
    let escape = "or put the heading in double quotes";
    if marks::footnote(&name).is_some() || has_star || has_reference {
        return Err(format!(
            "the heading `{name}` may hold a footnote mark: move it to a column headed `Note`, {escape}"
        ));
    }
    let is_role = |word: &str| matches!(&*fold(word), "input" | "output");
    let marked = plain.split_once(marks::is_operator).map_or("", |(_, rest)| rest);
    if marked.split(|c: char| !c.is_alphabetic()).any(is_role) {
        return Err(format!("the mark in `{name}` is unclear: write it as in `Fee (output)`, {escape}"));
    }
    Ok(name)
}

/// Every column that has a heading, with the role and the type that the sheet states for it.
pub fn read(grid: &Grid, header: &Header<'_>) -> Result<Vec<Heading>, Error> {
    let row = header.row;
    let mut headings = Vec::new();
    for (&column, cell) in &row.cells {
        let heading = Heading::read(column, &cell.content.to_string());
        let mut heading = heading.map_err(|why| grid.fault(row.number, column, why))?;
        heading.role = heading.role.or_else(|| header.role_of(column));
        heading.kind = heading.kind.or_else(|| Kind::named(header.types?.text(column)?));
        if Role::named(without_aside(&heading.name)) == Some(Role::Annotation) && !header.names_role_of(column) {
            heading.role = heading.role.filter(|_| header.role_of(column).is_none()).or(Some(Role::Annotation));
        }
        if heading.role != Some(Role::Annotation) {
            header.rows().try_for_each(|row| grid.content(row, column).map(drop))?;
        }
        if headings.iter().any(|known: &Heading| known.name == heading.name && known.role != Some(Role::Annotation)) {
            let help = "give each column a name of its own, and write a range such as `[1..5)` in one column";
            return Err(grid.fault(row.number, column, format!("two columns are headed `{}`: {help}", heading.name)));
        }
        headings.push(heading);
    }
    Ok(headings)
}
