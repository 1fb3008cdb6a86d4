//! FEEL that YAML misreads unless it is in quotes, and how to say so.

use std::ops::Range;

/// The nearest unquoted cell at or before a syntax error.
///
/// An unclosed `[1..5)` only fails some lines further on.
pub fn unquoted_cell(text: &str, error_at: usize) -> Option<Range<usize>> {
    let mut start = 0;
    let lines = text.split_inclusive('\n').map_while(|line| {
        start += line.len();
        (start - line.len() <= error_at).then_some((start - line.len(), line))
    });
    let lines: Vec<(usize, &str)> = lines.collect();
    lines.iter().rev().take(8).enumerate().find_map(|(back, &(start, line))| {
        let (at, cell) = cells(line).find(|(_, cell)| is_unbalanced(cell) || (back == 0 && is_misread(cell)))?;
        Some(start + at..start + at + cell.len())
    })
}

/// The first no-break space that stands where YAML needs a plain one. Pasted text has them.
pub fn no_break_space(text: &str) -> Option<Range<usize>> {
    let is_structural = |&(at, _): &(usize, &str)| text[..at].trim_end_matches(' ').ends_with([':', '-', '\n']);
    text.match_indices('\u{A0}').find(is_structural).map(|(at, space)| at..at + space.len())
}

/// The text from an offset to the end of the cell that starts there.
pub fn cell_at(line: &str, at: usize) -> &str {
    // A cell is only quoted back to the author, and one line may start many.
    let rest = &line[at..];
    let rest = rest.char_indices().nth(1024).map_or(rest, |(end, _)| &rest[..end]);
    let rest = &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())];
    let is_in_braces = line[..at].rsplit('\n').next().is_some_and(|before| before.contains('{'));
    let (mut is_in_string, mut is_escaped) = (false, false);
    for (end, letter) in rest.char_indices() {
        let after = &rest[end..];
        let ends_value = is_in_braces && (letter == '}' || after.strip_prefix(',').is_some_and(starts_with_key));
        if !is_in_string && (ends_value || after.starts_with(" #")) {
            return rest[..end].trim_end();
        }
        is_in_string ^= letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
    }
    rest.trim_end()
}

/// Or with nothing, since the next key may be on the next line. After any other comma, the cell goes on.
fn starts_with_key(text: &str) -> bool {
    let before_colon = text.split_once(": ").map(|(key, _)| key);
    let is_key = |key: &str| !key.contains([',', '(', ')', '{', '}']) && key.matches('"').count().is_multiple_of(2);
    before_colon.is_some_and(is_key) || matches!(text.trim_start().chars().next(), None | Some('}' | '#'))
}

/// The text from an offset to the first comma or brace that is outside its brackets.
pub fn bracketed(text: &str, at: usize) -> &str {
    let mut depth = 0;
    let is_end = |letter: char| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        matches!(letter, '\n' | '\r' | '}') || letter == ',' && depth <= 0
    };
    text[at..].split(is_end).next().unwrap_or_default().trim_end()
}

fn cells(line: &str) -> impl Iterator<Item = (usize, &str)> {
    line.match_indices(": ").take(64).map(move |(colon, _)| {
        let at = line.len() - line[colon + 1..].trim_start().len();
        (at, cell_at(line, at))
    })
}

fn is_unbalanced(cell: &str) -> bool {
    cell.contains("..") && cell.starts_with(['[', '(', ']']) && !(cell.starts_with('[') && cell.ends_with(']'))
}

fn is_misread(cell: &str) -> bool {
    let has_several_strings = cell.starts_with('"') && cell.matches('"').count() > 2 && !cell.contains('\\');
    cell == "-" || (cell.starts_with(['>', '!']) && !matches!(cell, ">" | ">-" | ">+")) || has_several_strings
}
