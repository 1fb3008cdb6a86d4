//! Single characters: those that look like an operator or a bracket, and those that point to a footnote.

use spine_project::notation::narrow;

const LENGTHS: [&str; 8] = ["m", "mm", "cm", "dm", "km", "in", "ft", "yd"];

/// The sign of a Western keyboard that a character stands for.
pub fn plain_sign(sign: char) -> char {
    match sign {
        '\u{FF01}'..='\u{FF5E}' if !sign.is_alphanumeric() => narrow(sign),
        '﹙' | '❨' | '❪' | '⦅' | '｟' => '(',
        '﹚' | '❩' | '❫' | '⦆' | '｠' => ')',
        '【' | '〔' | '〖' | '﹝' | '⟦' => '[',
        '】' | '〕' | '〗' | '﹞' | '⟧' => ']',
        '﹤' | '˂' | 'ᐸ' => '<',
        '﹥' | '˃' | 'ᐳ' => '>',
        '﹦' | '꞊' => '=',
        '﹢' | '➕' => '+',
        '﹣' | '‐' | '‑' | '‒' => '-',
        '﹡' | '∗' | '⁎' | '✱' => '*',
        '、' | '﹐' | '﹑' | '､' | '،' => ',',
        '﹔' | '؛' => ';',
        '〜' | '∼' => '~',
        '￥' => '¥',
        '￡' => '£',
        _ => sign,
    }
}

/// The text as it looks: every space an ordinary one, and nothing that cannot be seen.
pub fn visible(text: &str) -> String {
    let is_invisible = |c| matches!(c, '\u{AD}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2060}' | '\u{FEFF}');
    let spaced = |c: char| if c.is_whitespace() && !c.is_ascii() { ' ' } else { c };
    text.chars().filter(|&c| !is_invisible(c)).map(spaced).collect()
}

/// With plain signs, but for what stands in double quotes. Letters and digits stay as they are.
pub fn with_plain_signs(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(['"', '“', '„']) {
        plain.extend(visible(&rest[..start]).chars().map(plain_sign));
        rest = &rest[start..];
        let length = super::words::quoted_start(rest).map_or(rest.len(), |(_, after)| rest.len() - after.len());
        plain += &rest[..length];
        rest = &rest[length..];
    }
    plain.extend(visible(rest).chars().map(plain_sign));
    plain
}

/// With plain letters and digits too.
pub fn plain(text: &str) -> String {
    visible(text).chars().map(|c| plain_sign(narrow(c))).collect()
}

/// A sign that calculates, compares, groups or stands for other text, wherever it is.
pub fn is_operator(sign: char) -> bool {
    "<>=()[]{}*^~|\\`×÷±¬…‥‹›«»〈〉《》「」『』".contains(sign)
        || matches!(sign, '\u{2190}'..='\u{22FF}' | '\u{2308}'..='\u{230B}' | '\u{2329}' | '\u{232A}')
        || matches!(sign, '\u{2768}'..='\u{2775}' | '\u{2794}'..='\u{27FF}' | '\u{2900}'..='\u{2AFF}')
}

/// The first character that may point to a footnote. The star is left out, since it also multiplies.
pub fn footnote(text: &str) -> Option<char> {
    let is_mark = |&(at, sign): &(usize, char)| {
        let before = &text[..at];
        match sign {
            '²' | '³' => !ends_in_a_length(before),
            '¹' | '†' | '‡' | '¶' | '※' | '⁑' | '⁂' | '\u{2070}'..='\u{207F}' => true,
            // Raised letters.
            '\u{2B0}'..='\u{2B8}' | '\u{2E1}'..='\u{2E3}' | '\u{1D2C}'..='\u{1D6A}' | '\u{1D9B}'..='\u{1DBF}' => true,
            // Digits and letters in circles or brackets.
            '\u{2460}'..='\u{24FF}' | '\u{2776}'..='\u{2793}' => true,
            'ª' | 'º' | '\u{2080}'..='\u{209C}' => !before.ends_with(char::is_alphabetic),
            '§' => at + sign.len_utf8() == text.len(),
            _ => false,
        }
    };
    text.char_indices().find(is_mark).map(|(_, sign)| sign)
}

/// Whether a raised 2 or 3 after the text makes an area or a volume.
pub fn ends_in_a_length(text: &str) -> bool {
    text.rsplit(|c: char| !c.is_alphabetic()).next().is_some_and(|word| LENGTHS.contains(&word))
}

/// Plain text draws a line through letters with combining characters.
pub fn is_struck_out(text: &str) -> bool {
    text.contains(['\u{335}', '\u{336}', '\u{337}'])
}
