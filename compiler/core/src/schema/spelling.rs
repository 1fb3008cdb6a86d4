//! Examples of the strings that a schema constrains.
//!
//! Invariant: every example has passed the validator. Where none is found there are fewer, and never wrong ones.

use regex_syntax::hir::{ClassUnicode, Hir, HirKind};

use super::generator::{Generator, Wanted, class};
use super::shapes::with_json;
use super::{Format, Id, JsonType, Schema, SchemaFile, Subschema};
use crate::json;

/// How many branches of unions are followed on the way to a string.
const MOST_BRANCHES: usize = 1024;
/// How many of them get examples.
const MOST_DECLARATIONS: usize = 8;
const MOST_COMPLETIONS: usize = 2;
const MOST_MATCHING: usize = 4;

impl SchemaFile {
    /// Short strings that are valid at the property that `names` lead to, or `None` if nothing constrains it.
    /// Lists and unions on the way have no name. Where variants differ, each string is valid in at least one.
    ///
    /// First come one or two with any start. Then each of `starts` follows if it is valid, and up to two strings that
    /// go on from it with different kinds of character.
    pub fn spellings(&self, names: &[&str], starts: &[&str]) -> Option<Vec<String>> {
        let mut walk = Walk { schema: &self.schema, branches_left: MOST_BRANCHES, found: Vec::new() };
        walk.enter(&[Id(0)], names);
        if walk.found.is_empty() {
            return None;
        }
        let spellers: Vec<Speller<'_>> = walk.found.iter().map(|parts| Speller::new(&self.schema, parts)).collect();
        let mut all: Vec<String> = spellers.iter().flat_map(|speller| speller.completions("")).collect();
        let is_valid = |text: &str| spellers.iter().any(|speller| speller.accepts(text));
        if all.is_empty() && is_valid("") {
            all.push(String::new());
        }
        for &start in starts {
            if is_valid(start) {
                all.push(start.to_owned());
            }
            all.extend(spellers.iter().flat_map(|speller| speller.completions(start)));
        }
        Some(distinct(all))
    }
}

/// A few of the shortest strings that a regular expression in Rust's syntax matches: one for each alternative, and
/// then from the other end of its first class. There are none if it cannot be parsed.
pub fn matching(pattern: &str) -> Vec<String> {
    let (Ok(hir), Ok(regex)) = (regex_syntax::parse(pattern), fancy_regex::Regex::new(pattern)) else {
        return Vec::new();
    };
    let mut firsts = Vec::new();
    let mut lasts = Vec::new();
    for alternative in alternatives(&hir) {
        let Some(generator) = Generator::new(&alternative) else { continue };
        let wanted = Wanted { lead: &[], min_length: 0, is_mixed: false };
        firsts.extend(generator.shortest(wanted));
        for end in Generator::first_class(&alternative).iter().flat_map(printable_ends) {
            lasts.extend(generator.shortest(Wanted { lead: &[class(end, end)], ..wanted }));
        }
    }
    let all = distinct([firsts, lasts].concat()).into_iter();
    all.filter(|text| regex.is_match(text).unwrap_or(false)).take(MOST_MATCHING).collect()
}

/// The expression once for each of the first few branches of its first choice, as in `^(a|b)c`.
fn alternatives(hir: &Hir) -> Vec<Hir> {
    match hir.kind() {
        HirKind::Alternation(branches) => branches.iter().take(MOST_MATCHING).cloned().collect(),
        HirKind::Capture(group) => alternatives(&group.sub),
        HirKind::Concat(parts) => {
            let mut choices = parts.iter().map(alternatives).enumerate();
            let Some((place, branches)) = choices.find(|(_, branches)| branches.len() > 1) else {
                return vec![hir.clone()];
            };
            let with = |branch| Hir::concat([&parts[..place], &[branch], &parts[place + 1..]].concat());
            branches.into_iter().map(with).collect()
        }
        _ => vec![hir.clone()],
    }
}

fn printable_ends(own: &ClassUnicode) -> Vec<char> {
    let mut printable = class('!', '~');
    printable.intersect(own);
    match (printable.ranges().first(), printable.ranges().last()) {
        (Some(first), Some(last)) => vec![last.end(), first.start()],
        _ => Vec::new(),
    }
}

fn distinct(mut texts: Vec<String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    texts.retain(|text| seen.insert(text.clone()));
    texts
}

/// The way from the root to a string.
struct Walk<'a> {
    schema: &'a Schema,
    branches_left: usize,
    /// For each variant that constrains the string, the subschemas that it must all satisfy.
    found: Vec<Vec<Id>>,
}

impl Walk<'_> {
    fn enter(&mut self, declarations: &[Id], names: &[&str]) {
        if !declarations.is_empty() {
            let parts: Vec<Id> = declarations.iter().flat_map(|&id| self.schema.parts(id)).collect();
            self.split(&parts, 0, names);
        }
    }

    /// Follows each branch of the unions among `parts`. Those before `settled` have had theirs chosen.
    fn split(&mut self, parts: &[Id], settled: usize, names: &[&str]) {
        let schema = self.schema;
        let Some(union) = (settled..parts.len()).find(|&place| schema.branches(parts[place]).len() > 1) else {
            return self.descend(parts, names);
        };
        for branch in schema.branches(parts[union]) {
            if self.branches_left == 0 {
                return;
            }
            self.branches_left -= 1;
            self.split(&[parts, &schema.parts(branch)].concat(), union + 1, names);
        }
    }

    fn descend(&mut self, parts: &[Id], names: &[&str]) {
        let schema = self.schema;
        let all = || parts.iter().map(|&part| &schema[part]);
        self.enter(&all().filter_map(|part| part.items).collect::<Vec<_>>(), names);
        all().flat_map(|part| &part.prefix).for_each(|&place| self.enter(&[place], names));
        if let Some((name, rest)) = names.split_first() {
            let declared = all().flat_map(|part| &part.properties).filter(|(known, _)| known == name);
            return self.enter(&declared.map(|&(_, id)| id).collect::<Vec<_>>(), rest);
        }
        let may_be_string = all().filter_map(|part| part.types.as_ref()).all(|types| types.contains(&JsonType::String));
        let is_new = !self.found.iter().any(|known| known == parts);
        if may_be_string && all().any(Subschema::constrains_strings) && is_new && self.found.len() < MOST_DECLARATIONS {
            self.found.push(parts.to_vec());
        }
    }
}

impl Subschema {
    fn constrains_strings(&self) -> bool {
        self.pattern.is_some() || self.format.is_some() || self.length.min > 0 || self.length.max.is_some()
    }
}

/// Writes strings that satisfy several subschemas at once.
struct Speller<'a> {
    schema: &'a Schema,
    parts: &'a [Id],
    format: Option<Format>,
    min_length: usize,
    /// One for each pattern, or else one that matches anything.
    generators: Vec<Generator>,
}

impl<'a> Speller<'a> {
    fn new(schema: &'a Schema, parts: &'a [Id]) -> Self {
        let all = || parts.iter().map(|&part| &schema[part]);
        let patterns = all().filter_map(|part| regex_syntax::parse(&part.pattern.as_ref()?.loosened()).ok());
        let mut generators: Vec<Generator> = patterns.filter_map(|hir| Generator::new(&hir)).collect();
        if generators.is_empty() {
            generators.extend(Generator::new(&Hir::empty()));
        }
        let format = all().find_map(|part| part.format);
        let min_length = all().map(|part| part.length.min).max().unwrap_or(0);
        Self { schema, parts, format, min_length, generators }
    }

    fn accepts(&self, text: &str) -> bool {
        let mut quoted = String::new();
        json::write_string(text, &mut quoted);
        with_json(&quoted, |json| Some(self.parts.iter().all(|&part| self.schema.accepts(part, json)))) == Some(true)
    }

    /// Valid strings that are longer than `start`, each going on with another kind of character.
    fn completions(&self, start: &str) -> Vec<String> {
        let mut borrowed = self.format.iter().flat_map(|format| endings(format.example(), start));
        let like_example = borrowed.find_map(|ending| Some(format!("{start}{ending}")).filter(|it| self.accepts(it)));
        let taken = like_example.as_ref().and_then(|text| text[start.len()..].chars().next());
        let is_free = |kind: &ClassUnicode| {
            taken.is_none_or(|c| !kind.iter().any(|range| (range.start()..=range.end()).contains(&c)))
        };
        let mut generated: Vec<String> =
            kinds().into_iter().filter(is_free).filter_map(|kind| self.completion(start, kind)).collect();
        generated.sort_by_key(|text| text.chars().count());
        like_example.into_iter().chain(generated).take(MOST_COMPLETIONS).collect()
    }

    fn completion(&self, start: &str, next: ClassUnicode) -> Option<String> {
        let lead: Vec<ClassUnicode> = start.chars().map(|c| class(c, c)).chain([next]).collect();
        // The generator knows nothing of look-arounds or of other patterns, which may refuse its first try.
        let tries = [(0, false), (0, true), (4, true), (8, true), (16, true)];
        for generator in &self.generators {
            for (length, is_mixed) in tries {
                let wanted = Wanted { lead: &lead, min_length: self.min_length.max(length), is_mixed };
                match generator.shortest(wanted) {
                    Some(text) if self.accepts(&text) => return Some(text),
                    Some(_) => {}
                    None => break,
                }
            }
        }
        None
    }
}

/// Small letters, capitals, digits and the rest.
fn kinds() -> [ClassUnicode; 4] {
    let plain = [class('a', 'z'), class('A', 'Z'), class('0', '9')];
    let mut rest = class('\0', char::MAX);
    plain.iter().for_each(|kind| rest.difference(kind));
    let [small, capital, digit] = plain;
    [small, capital, digit, rest]
}

/// The ends of a format's example, with those first that are likeliest to follow `start` well.
fn endings<'a>(example: &'a str, start: &str) -> impl Iterator<Item = &'a str> {
    let separator = start.chars().next_back().filter(char::is_ascii_punctuation);
    let after_separator = separator.into_iter().flat_map(|c| example.rmatch_indices(c)).map(|(at, _)| at + 1);
    let after_shared = example.starts_with(start).then_some(start.len());
    let cuts = after_shared.into_iter().chain(after_separator).chain(0..example.len());
    cuts.map(|cut| &example[cut..]).filter(|ending| !ending.is_empty())
}

#[cfg(test)]
mod tests;
