//! What the text around the cursor says. The line is usually half typed, so nothing here parses it.

use std::ops::Range;

use crate::places::Lines;

pub struct Cursor<'a> {
    text: &'a str,
    pub offset: usize,
    pub line: Range<usize>,
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The path that a text ends in, without any filter or index: `drivers.claims` for `drivers[1].claims`.
fn last_path(mut text: &str) -> String {
    let mut path = String::new();
    loop {
        let rest = text.trim_end_matches(|letter| is_in_word(letter) || letter == '.');
        path.insert_str(0, &text[rest.len()..]);
        match rest.strip_suffix(']').and_then(open_bracket) {
            Some(open) if path.starts_with('.') => text = &rest[..open],
            _ => return path,
        }
    }
}

/// The last `[` that is not closed.
fn open_bracket(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.rmatch_indices(['[', ']']).map(|(at, _)| at).find(|&at| {
        depth += if text[at..].starts_with(']') { 1 } else { -1 };
        depth < 0
    })
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, offset: usize) -> Self {
        Self { text, offset, line: Lines::new(text).around(offset) }
    }

    /// The word that the cursor is in or beside. It may be empty.
    pub fn word(&self) -> Range<usize> {
        let start = self.text[..self.offset].trim_end_matches(is_in_word).len();
        start..self.text.len() - self.text[self.offset..].trim_start_matches(is_in_word).len()
    }

    /// Its line, as far as that word.
    fn before(&self) -> &'a str {
        &self.text[self.line.start..self.word().start]
    }

    /// The path before the word, if a dot joins them.
    pub fn parent(&self) -> Option<String> {
        last_path(self.before()).strip_suffix('.').map(str::to_owned)
    }

    pub fn path(&self) -> String {
        last_path(&self.text[self.line.start..self.word().end])
    }

    /// Where the cursor is in this name, which may have spaces in it.
    pub fn within(&self, name: &str) -> Option<Range<usize>> {
        let starts = self.text[self.line.clone()].match_indices(name).map(|(at, _)| self.line.start + at);
        starts.map(|start| start..start + name.len()).find(|found| (found.start..=found.end).contains(&self.offset))
    }

    /// The quote that comes just before the word.
    pub fn quote(&self) -> Option<char> {
        self.before().chars().next_back().filter(|letter| ['"', '\''].contains(letter))
    }

    /// The path that the word is compared with, as in `order.zone = "home"` or `order.zone in ("home", "abroad")`.
    pub fn compared_with(&self) -> Option<String> {
        let mut before = self.before().trim_end_matches(['"', ' ']);
        while let Some((rest, _)) = before.strip_suffix("\",").and_then(|rest| rest.rsplit_once('"')) {
            before = rest.trim_end();
        }
        let before = before.trim_end_matches(['(', '[', ' ']);
        let left = ["!=", "=", " in"].into_iter().find_map(|sign| before.strip_suffix(sign))?;
        Some(last_path(left.trim_end())).filter(|path| !path.is_empty())
    }

    /// The key in whose value the cursor is.
    pub fn key(&self) -> Option<String> {
        let (key, value) = self.before().rsplit_once(": ")?;
        let is_enclosed = value.trim_start().starts_with(['"', '\'', '[']);
        if value.contains(['{', '}']) || (value.contains(',') && key.contains('{') && !is_enclosed) {
            return None;
        }
        let key = key.rsplit(['{', ',']).next()?.trim_start_matches([' ', '-']);
        Some(key.trim_matches([' ', '"', '\'']).to_owned())
    }

    /// Whether the last part of a rule to have begun gives its outputs.
    pub fn is_among_results(&self) -> bool {
        let last = |keys: &[&str]| keys.iter().filter_map(|key| self.text[..self.offset].rfind(key)).max();
        let has_expression = self.before().rsplit_once('{').is_some_and(|(_, rest)| rest.contains("expression:"));
        !has_expression && last(&["then:", "default:"]) > last(&["when:", "given:", "inputs:", "let:", "invariants:"])
    }

    /// The list whose filter the cursor is in.
    pub fn filtered(&self) -> Option<String> {
        let before = self.before();
        Some(last_path(&before[..open_bracket(before)?])).filter(|path| !path.is_empty())
    }

    /// Each variable on the line, and the path of the list that it goes through.
    pub fn loops(&self) -> Vec<(String, &'a str)> {
        let line = &self.text[self.line.clone()];
        let one = |(at, sign): (usize, &str)| {
            let (variable, after) = (last_path(&line[..at]), &line[at + sign.len()..]);
            let opening = line[..at].strip_suffix(variable.as_str())?.trim_end();
            let list = after.split(|letter| !is_in_word(letter) && letter != '.').next()?;
            ["for", "some", "every", ","].iter().any(|word| opening.ends_with(word)).then_some((variable, list))
        };
        line.match_indices(" in ").filter_map(one).collect()
    }

    /// The text around the cursor that could be the path of a file.
    pub fn file_name(&self) -> Option<&'a str> {
        let is_end = |letter: char| ",:[]{}\"'#".contains(letter);
        let start = self.text[self.line.start..self.offset]
            .rfind(is_end)
            .map_or(self.line.start, |at| self.line.start + at + 1);
        let name = self.text[start..self.line.end].split(is_end).next()?.trim().trim_start_matches("- ");
        [".yaml", ".yml", ".json"].iter().any(|kind| name.ends_with(kind)).then_some(name)
    }
}
