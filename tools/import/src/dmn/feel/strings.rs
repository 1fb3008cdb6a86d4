//! The standard's escapes. Spine's are JSON's, where `"\d"` is a fault and `"\b"` a backspace.

use std::str::Chars;

use spine_core::feel::Problem;
use spine_core::feel::scan::Scanner;

use super::names::refusal;

pub fn read(scan: &mut Scanner<'_>) -> Result<String, Problem> {
    if !scan.rest().starts_with('"') {
        return Err(scan.unexpected("`\"`"));
    }
    unescape(scan.quoted()?).ok_or_else(|| refusal(scan, "a string has an escape that is not a character"))
}

fn unescape(text: &str) -> Option<String> {
    let mut units = Vec::new();
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        let letter = match letter {
            '\\' => match letters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                same @ ('"' | '\'' | '\\') => same,
                'u' => {
                    units.push(code_point(&mut letters, 4)? as u16);
                    continue;
                }
                'U' => char::from_u32(code_point(&mut letters, 6)?)?,
                other => {
                    units.push(u16::from(b'\\'));
                    other
                }
            },
            letter => letter,
        };
        units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16(&units).ok()
}

fn code_point(letters: &mut Chars<'_>, digits: usize) -> Option<u32> {
    (0..digits).try_fold(0, |code, _| Some(code * 16 + letters.next()?.to_digit(16)?))
}
