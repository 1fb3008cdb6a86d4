//! Times of day as people type them: `08:00`, `8:30:15`, `5:30 pm`, `9am`.

use spine_core::number;
use spine_core::temporal::{Temporal, Unit};

pub fn parse(text: &str) -> Option<Temporal> {
    let text = text.trim();
    let text = text.strip_prefix("time(\"").and_then(|rest| rest.strip_suffix("\")")).unwrap_or(text);
    let halves = [("am", 0), ("a.m.", 0), ("pm", 12), ("p.m.", 12)];
    let half = halves.into_iter().find_map(|(suffix, start)| Some((without_suffix(text, suffix)?, start)));
    let clock = half.map_or(text, |(clock, _)| clock);
    let (hour, minute, second) = match clock.splitn(4, ':').collect::<Vec<_>>()[..] {
        [hour] if half.is_some() => (hour, "00", "00"),
        [hour, minute] => (hour, minute, "00"),
        [hour, minute, second] => (hour, minute, second),
        _ => return None,
    };
    if hour.len() > 2 || ![hour, minute, second].into_iter().all(number::is_digits) {
        return None;
    }
    let hour = match (hour.parse::<u8>().ok()?, half) {
        (hour, None) => hour,
        (hour @ 1..=12, Some((_, start))) => hour % 12 + start,
        _ => return None,
    };
    Unit::Time.parse(&format!("{hour:02}:{minute}:{second}")).filter(|_| hour < 24)
}

/// The time that follows a date, as in `25.01.2027 14:30`, and the text before it.
pub fn at_end(text: &str) -> Option<(&str, Temporal)> {
    let (before, _) = text[..text.find(':')?].rsplit_once(char::is_whitespace)?;
    Some((before.trim_end_matches([' ', ',']), parse(&text[before.len()..])?))
}

/// In any letter case.
pub fn without_suffix<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (rest, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then(|| rest.trim_end())
}

/// Whether a time of day seems to stand anywhere in the text.
pub fn is_in(text: &str) -> bool {
    // `9001:2015` has too many digits for one.
    let is_clock = |word: &str| {
        let mut parts = word.split([':', 'h']).map(str::len);
        matches!((parts.next(), parts.next()), (Some(1 | 2), Some(2)))
    };
    let is_dotted = |part: &[u8]| matches!(part, [b'0', b'0'..=b'9', b'.', b'0'..=b'5', b'0'..=b'9']);
    let is_time = |word: &str| parse(word).is_some() || word == "Uhr";
    text.split(|c: char| !c.is_ascii_digit() && !matches!(c, ':' | 'h')).any(is_clock)
        || text.split(['-', '–', ' ']).any(|word| is_dotted(word.as_bytes()))
        || text.split(|c: char| !c.is_alphanumeric()).any(is_time)
}
