//! What a cell's format says about its value.

use std::collections::HashMap;

use roxmltree::Node;

use super::archive::{child, listed};

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub format: Format,
    pub is_struck_out: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Number,
    /// Shown with this many decimal places.
    Fixed(u32),
    Percentage,
    Date,
    Time,
    /// Padded with zeros to this many digits, as a postcode is.
    Code(usize),
    /// Shown with a sign of comparison, as in `65+`, which the value does not hold.
    Bound,
}

pub fn read(root: Node<'_, '_>) -> Vec<Style> {
    let number = |node: Node<'_, '_>, name| node.attribute(name).and_then(|text| text.parse::<usize>().ok());
    let custom: HashMap<usize, Format> = listed(root, "numFmts", "numFmt")
        .filter_map(|format| Some((number(format, "numFmtId")?, of_code(format.attribute("formatCode")?))))
        .collect();
    let struck_fonts: Vec<bool> = listed(root, "fonts", "font").map(strikes_out).collect();
    let style = |style| {
        let id = number(style, "numFmtId").unwrap_or(0);
        Style {
            format: custom.get(&id).copied().unwrap_or_else(|| built_in(id)),
            is_struck_out: number(style, "fontId").and_then(|font| struck_fonts.get(font)) == Some(&true),
        }
    };
    listed(root, "cellXfs", "xf").map(style).collect()
}

pub fn strikes_out(font: Node<'_, '_>) -> bool {
    child(font, "strike").is_some_and(|strike| !matches!(strike.attribute("val"), Some("0" | "false")))
}

fn built_in(id: usize) -> Format {
    match id {
        2 | 4 => Format::Fixed(2),
        9 | 10 => Format::Percentage,
        14..=17 | 22 | 27..=31 | 34..=36 | 50..=58 => Format::Date,
        18..=21 | 32 | 33 | 45..=47 => Format::Time,
        _ => Format::Number,
    }
}

fn of_code(code: &str) -> Format {
    let signs = placeholders(code).replace("general", "");
    match signs.as_str() {
        _ if shows_a_bound(code) => Format::Bound,
        _ if signs.contains(['d', 'y']) => Format::Date,
        _ if signs.contains(['h', 's']) => Format::Time,
        _ if signs.contains('m') => Format::Date,
        _ if signs.contains('%') => Format::Percentage,
        _ if (2..=32).contains(&code.len()) && code.bytes().all(|sign| sign == b'0') => Format::Code(code.len()),
        _ => match code.strip_prefix("0.").filter(|places| places.bytes().all(|sign| sign == b'0')) {
            Some(places) => Format::Fixed(places.len().min(15) as u32),
            None => Format::Number,
        },
    }
}

/// Brackets hold conditions, as in `[>=100]`, and a plus before the digits is only a sign.
fn shows_a_bound(code: &str) -> bool {
    let shown: String = code.split(['[', ']']).step_by(2).collect();
    let ends_in_plus = |part: &str| part.trim_end_matches(['"', ' ']).ends_with('+');
    shown.contains(['<', '>', '≤', '≥']) || shown.split(';').any(ends_in_plus)
}

/// A format without its literal text, colours and currencies, in lower case.
fn placeholders(code: &str) -> String {
    let (mut signs, mut rest) = (String::new(), code.chars().map(|sign| sign.to_ascii_lowercase()));
    while let Some(sign) = rest.next() {
        match sign {
            '"' => _ = rest.find(|&sign| sign == '"'),
            '\\' | '_' | '*' => _ = rest.next(),
            '[' => {
                let inside: String = rest.by_ref().take_while(|&sign| sign != ']').collect();
                let is_elapsed_time = inside.chars().all(|sign| matches!(sign, 'h' | 'm' | 's'));
                signs.extend(is_elapsed_time.then_some('h'));
            }
            _ => signs.push(sign),
        }
    }
    signs
}
