//! The formats of strings that encode something else, or that carry a checksum.

use crate::json::{self, Json};
use crate::number;

const DIGITS_AND_LETTERS: u32 = 36;

/// The version of a UUID, which is 0 for one of another variant than RFC 9562's.
pub fn uuid_version(text: &str) -> Option<usize> {
    let uuid = uuid::Uuid::try_parse(text).ok().filter(|_| text.len() == uuid::fmt::Hyphenated::LENGTH)?;
    Some(if uuid.get_variant() == uuid::Variant::RFC4122 { uuid.get_version_num() } else { 0 })
}

/// RFC 4648, section 4.
pub fn is_base64(text: &str) -> bool {
    text.len().is_multiple_of(4) && is_in_alphabet(text, b"+/")
}

/// RFC 4648, section 5. zod leaves the padding out, and Pydantic writes it.
pub fn is_base64_url(text: &str) -> bool {
    let is_whole = if text.ends_with('=') { text.len().is_multiple_of(4) } else { text.len() % 4 != 1 };
    is_whole && is_in_alphabet(text, b"-_")
}

fn is_in_alphabet(text: &str, signs: &[u8]) -> bool {
    let digits = text.trim_end_matches('=');
    text.len() - digits.len() <= 2 && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || signs.contains(&byte))
}

/// The bytes of Base64 in either alphabet.
fn decoded(text: &str) -> Option<Vec<u8>> {
    let (mut bytes, mut bits, mut count) = (Vec::new(), 0u32, 0);
    for digit in text.trim_end_matches('=').bytes() {
        let value = match digit {
            b'A'..=b'Z' => digit - b'A',
            b'a'..=b'z' => digit - b'a' + 26,
            b'0'..=b'9' => digit - b'0' + 52,
            b'+' | b'-' => 62,
            b'/' | b'_' => 63,
            _ => return None,
        };
        bits = bits << 6 | u32::from(value);
        count += 6;
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count) as u8);
        }
    }
    Some(bytes)
}

/// Three parts, of which the first names an algorithm. The signature is not verified.
pub fn jwt(text: &str) -> Option<()> {
    let [header, _, _] = text.splitn(4, '.').collect::<Vec<_>>()[..] else { return None };
    let header = String::from_utf8(decoded(header)?).ok()?;
    let tape = json::parse(&header).ok()?;
    let is_token = tape.root().get("typ").is_none_or(|kind| kind.as_str().as_deref() == Some("JWT"));
    let algorithm = tape.root().get("alg").and_then(Json::as_str)?;
    (is_token && !algorithm.is_empty()).then_some(())
}

/// Digits that pass Luhn's check, perhaps in groups.
pub fn is_card_number(text: &str) -> bool {
    if !text.split([' ', '-']).all(number::is_digits) {
        return false;
    }
    let digits = || text.chars().rev().filter_map(|c| c.to_digit(10));
    let weighted = |(place, digit): (usize, u32)| if place % 2 == 0 { digit } else { digit * 2 % 10 + digit / 5 };
    (12..=19).contains(&digits().count()) && digits().enumerate().map(weighted).sum::<u32>().is_multiple_of(10)
}

/// ISO 13616: with its first four characters moved to the end, it leaves 1 when divided by 97.
pub fn is_iban(text: &str) -> bool {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    if !is_plain || !(15..=34).contains(&text.len()) {
        return false;
    }
    let (start, account) = text.split_at(4);
    let values = account.chars().chain(start.chars()).filter_map(|c| c.to_digit(DIGITS_AND_LETTERS));
    let remainder = values.fold(0, |rest, value| (rest * if value < 10 { 10 } else { 100 } + value) % 97);
    start.bytes().take(2).all(|byte| byte.is_ascii_uppercase()) && number::is_digits(&start[2..]) && remainder == 1
}

/// `-3/4`, or a decimal.
pub fn is_fraction(text: &str) -> bool {
    let Some((above, below)) = text.split_once('/') else {
        return number::parse(text) != Err(number::ParseError::Malformed);
    };
    number::is_digits(above.strip_prefix(['-', '+']).unwrap_or(above))
        && number::is_digits(below.trim_start_matches('0'))
}

/// Whether it is laid out as the time zone database's names are. Which of them exist depends on the machine.
pub fn is_zone_name(text: &str) -> bool {
    text.split('/').all(|part| {
        part.starts_with(|c: char| c.is_ascii_alphabetic())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_+-".contains(&byte))
    })
}
