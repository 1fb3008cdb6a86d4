//! Conditions that are put in words, such as `EU except DE`, `max 5` and `BBB and better`.

use super::bounds::Bounds;
use super::words::{CALENDAR, is_code};

/// Phrases that make a test of whatever they stand with.
const TEST_PHRASES: &str = "between|except|excluding|unless|neither|other than|anything but|everything but|but not|\
    one of|any of|none of|starts with|starting with|begins with|beginning with|start with|ends with|ending with|\
    ending in|end with|startswith|endswith|contains|does not|equal to|equals|is not|is in|not in|is empty|is blank|\
    is null|at least|at most|more than|less than|greater than|fewer than|higher than|lower than|better than|\
    worse than|differs from|different from|same as|as above|see above|upwards|onwards|außer|ausser|sauf|excepto";
/// Words that do so after `and` or `or`.
const DIRECTIONS: &str = "more|less|fewer|higher|lower|better|worse|above|below|up|over|under|later|earlier|\
    newer|older|younger|larger|smaller|greater|beyond";
/// Words that do so only before a value: `in EU` is a test, and `in stock` is a label.
const TEST_PREFIXES: &str = "in|like|matches|only|above|below|over|under|from|after|before|up to|until|since|\
    min|max|non|eq|ne|gt|lt|nicht|kein";
const TEST_SUFFIXES: &[&str] = &["以上", "以下", "未満", "以外", "除外", "이상", "이하", "미만"];
/// Words that bound a number, in the languages whose other words are known here.
const BOUND_WORDS: &str = "min|max|minimum|maximum|over|under|above|below|from|to|until|after|before|since|through|\
    plus|older|younger|gt|lt|ge|le|gte|lte|eq|ne|ab|bis|unter|über|mindestens|höchstens|moins|à|menos|más|hasta|desde";
/// Numbers and times in words.
const ORDERED_WORDS: &str = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|sixteen|eighteen|\
    twenty|thirty|forty|fifty|sixty|hundred|thousand|noon|midday|midnight|dawn|dusk|sunrise|sunset|now|today|\
    tomorrow|yesterday";
const SIZES: &str = "XXS|XS|S|M|L|XL|XXL";

/// `is_held` tells whether a word is a value in the same column.
pub fn is_spoken_test(plain: &str, is_held: impl Fn(&str) -> bool) -> bool {
    let lower = plain.to_lowercase();
    let is_value = |text: &str| {
        let lower = text.to_lowercase();
        is_code(text) || is_held(text) || has_word(ORDERED_WORDS, &lower) || CALENDAR.split(' ').any(|day| day == lower)
    };
    let follows_a_prefix = plain
        .match_indices(' ')
        .take(2)
        .any(|(at, _)| has_word(TEST_PREFIXES, &plain[..at].to_lowercase()) && is_value(plain[at..].trim_start()));
    let words: Vec<&str> = lower.split_whitespace().collect();
    let is_open_ended = words.windows(2).any(|pair| has_word("and|or|&", pair[0]) && has_word(DIRECTIONS, pair[1]));
    // `all tiers` accepts anything, and `all inclusive` is a label.
    let accepts_all = lower.starts_with("any ") || (lower.starts_with("all ") && lower.ends_with('s'));
    has_any(&lower, TEST_PHRASES)
        || follows_a_prefix
        || is_open_ended
        || accepts_all
        || lower.starts_with("is ")
        || lower.starts_with("not-")
        || plain.strip_suffix(" only").is_some_and(is_value)
        || TEST_SUFFIXES.iter().any(|word| plain.contains(word))
        || bounds_a_number(plain)
        || is_range_of_codes(plain)
        || joins_values(plain, is_value, &is_held)
}

/// `max 5`, `aged 18-65` or `adults 18+`.
fn bounds_a_number(plain: &str) -> bool {
    let is_number =
        |word: &&str| word.trim_start_matches(['$', '€', '£', '¥']).starts_with(|c: char| c.is_ascii_digit());
    let words: Vec<&str> = plain.split([' ', ':', '.']).filter(|word| !word.is_empty()).collect();
    let Some(first) = words.iter().position(is_number) else { return false };
    let is_test = |word| Bounds::parse(word).is_some_and(|bounds| bounds.lone_value().is_none());
    let is_bound = |(at, word): (usize, &&str)| {
        let lower = word.to_lowercase();
        let before = &words[at.saturating_sub(1)..at];
        let is_beside = before.iter().chain(words.get(at + 1)).any(is_number);
        // Apart from their numbers, these are parts of names: `Back to school 2026`, `iPhone 15 Pro Max`.
        let is_in_a_name = if at < first {
            lower == "to" && !before.iter().any(|word| word.eq_ignore_ascii_case("up"))
        } else {
            first > 0 && word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase)
        };
        has_word(BOUND_WORDS, &lower) && (is_beside || !is_in_a_name)
    };
    words.iter().enumerate().any(is_bound) || plain.split(' ').any(is_test)
}

/// `AAA to BBB`, `XS-XL`, or `gold-silver` among `gold` and `silver`. `US-CA` is one code.
fn joins_values(plain: &str, is_value: impl Fn(&str) -> bool, is_held: impl Fn(&str) -> bool) -> bool {
    let is_rating = |text: &str| {
        let letters = text.trim_end_matches(['+', '-']);
        ["AAA", "BBB", "CCC", "D"].iter().any(|rating| !letters.is_empty() && rating.starts_with(letters))
    };
    let is_grade = |text: &str| is_held(text) || is_rating(text) || has_word(SIZES, text);
    let joins = |joint: &str, is_end: &dyn Fn(&str) -> bool| {
        let Some(at) = plain.to_ascii_lowercase().find(joint) else { return false };
        is_end(plain[..at].trim()) && is_end(plain[at + joint.len()..].trim())
    };
    let is_end = |text: &str| is_value(text) || is_grade(text);
    [" to ", " through ", " thru ", " - ", " – "].iter().any(|joint| joins(joint, &is_end))
        || ["-", "–", "&"].iter().any(|joint| joins(joint, &is_grade))
}

/// `A1-A5`, or `Tier 1 - Tier 3`.
fn is_range_of_codes(plain: &str) -> bool {
    fn stem(code: &str) -> Option<&str> {
        let stem = code.trim().trim_end_matches(|c: char| c.is_ascii_digit());
        (stem.len() < code.trim().len()).then_some(stem)
    }
    let mut ends = ["-", "–", " to "].into_iter().filter_map(|joint| plain.split_once(joint));
    ends.any(|(first, last)| stem(first).is_some() && stem(first) == stem(last))
}

pub fn has_word(list: &str, word: &str) -> bool {
    list.split('|').any(|known| known == word)
}

/// Whether one of the phrases stands in the text as whole words, beside others. A hyphen joins words into one.
pub fn has_any(lower: &str, phrases: &str) -> bool {
    if !lower.contains([' ', ':']) {
        return false;
    }
    let words: Vec<&str> = lower.split([' ', ':', '.']).filter(|word| !word.is_empty()).collect();
    let spaced = format!(" {} ", words.join(" "));
    phrases.split('|').any(|phrase| {
        let is_whole = |(at, _)| spaced[..at].ends_with(' ') && spaced[at + phrase.len()..].starts_with(' ');
        spaced.contains(phrase) && spaced.match_indices(phrase).any(is_whole)
    })
}
