//! Whether text that holds a column's name uses that column, or only speaks of it.
//!
//! `half of Net` uses one. `Zone 1`, `Plan Plus` and the reason `Income too low` do not.

use spine_core::number;

use super::heading::Heading;
use super::names::{Name, Names};
use super::phrases::{has_any, has_word};

const MINUS: [char; 3] = ['-', '–', '−'];
/// Words that calculate with a column, or compare it, wherever they stand.
const RELATION_WORDS: &str = "plus|minus|times|x|divided|multiplied|of|per|half|twice|double|doubled|triple|same|\
    equal|equals|than|over|under|above|below|before|after|exceeds|if|then|less|up to|until|from|between|mod";
const TEST_WORDS: &str = "is|not|in|like|unlike|as|matches|and|or";
/// Words that test a column when they follow its name.
const COMPARISONS: &str = "is|not|in|like|equal|equals|over|under|above|below|before|after|exceeds|up|until|from|\
    between|less|more|greater|higher|lower|and|or";
const QUANTIFIERS: &str = "any|all|every|other|rest of";
/// Phrases that calculate with the name after them.
const ARITHMETIC_BEFORE: &str = "plus|minus|times|x|less|mod|per|divided by|multiplied by|half|twice|double|triple|\
    half of|third of|quarter of|tenth of|percent of|sum of|product of|average of|min of|max of|minimum of|\
    maximum of|lower of|higher of|lesser of|greater of|capped at";
/// Words that calculate with the name before them.
const ARITHMETIC_AFTER: &str = "plus|minus|times|x|less|mod|divided|multiplied|doubled|halved|squared|rounded|capped";

/// A name, and the text on either side of it in lower case.
struct Mention<'n, 'a> {
    name: &'n Name<'a>,
    before: String,
    after: String,
}

/// `own` is the column that the text stands in.
pub fn used_column<'a>(plain: &str, own: &Heading, names: &Names<'a>) -> Option<&'a Heading> {
    let found = names.within(plain);
    // `Net-tax` and `Net-VAT` subtract, and `Age-related` does not.
    let is_difference = |place: usize| {
        let (name, at) = &found[place];
        let is_term =
            |text: &str| name.is_ordered() && name.heading.column != own.column && text.starts_with(char::is_uppercase);
        found.get(place + 1).is_some_and(|(_, next)| plain[at.end..next.start].strip_prefix(MINUS) == Some(""))
            || plain[at.end..].strip_prefix(MINUS).is_some_and(is_term)
            || (plain[..at.start].ends_with(MINUS) && is_term(&plain[at.start..]))
    };
    found.iter().enumerate().find_map(|(place, (name, at))| {
        let before = plain[..at.start].to_lowercase();
        let after = plain[at.end..].to_lowercase();
        (is_difference(place) || Mention { name, before, after }.is_used_in(own)).then_some(name.heading)
    })
}

impl Mention<'_, '_> {
    fn is_used_in(&self, own: &Heading) -> bool {
        if self.before.is_empty() && self.after.strip_prefix(' ').is_some_and(number::is_digits) {
            return false;
        }
        if self.name.heading.column == own.column {
            return !own.is_plainly_an_output() && (self.is_followed_by(COMPARISONS) || self.follows(QUANTIFIERS));
        }
        if self.is_in_a_formula() {
            return true;
        }
        if own.is_plainly_an_output() {
            return false;
        }
        let rest = self.rest();
        let has_figures = rest.contains(|c: char| c.is_ascii_digit() || c == '/') || rest.contains(" - ");
        has_any(&rest, RELATION_WORDS)
            || (own.is_input() && has_any(&rest, TEST_WORDS))
            || (self.name.is_ordered() && has_figures)
    }

    fn is_in_a_formula(&self) -> bool {
        let rest = self.rest();
        let has_field = self.after.strip_prefix('.').is_some_and(|field| field.starts_with(char::is_alphabetic));
        let is_copied = self.after.is_empty() && self.follows("same as|equal to|equals");
        if !rest.contains(char::is_alphanumeric) || rest.contains(['+', '%']) || has_field || is_copied {
            return true;
        }
        let has_only_figures = !rest.contains(|c: char| c.is_alphabetic() && c != 'x');
        let is_rate = self.before.starts_with(|c: char| c.is_ascii_digit());
        let is_divided = self.before.trim_end().ends_with('/') || self.after.trim_start().starts_with('/');
        let is_subtracted = self.after.starts_with(" - ") || (self.before.ends_with(" - ") && self.after.is_empty());
        let is_spoken = self.follows(ARITHMETIC_BEFORE)
            || (self.is_followed_by(ARITHMETIC_AFTER) && !self.after.starts_with(" less than"));
        self.name.is_ordered() && (has_only_figures || is_rate || is_divided || is_subtracted || is_spoken)
    }

    fn rest(&self) -> String {
        format!("{} {}", self.before, self.after)
    }

    fn follows(&self, phrases: &str) -> bool {
        let before = self.before.trim_end();
        let before = before.strip_suffix(" the").unwrap_or(before);
        let mut starts = phrases.split('|').filter_map(|phrase| before.strip_suffix(phrase));
        starts.any(|start| !start.ends_with(char::is_alphabetic))
    }

    fn is_followed_by(&self, words: &str) -> bool {
        self.after.split_whitespace().next().is_some_and(|word| has_word(words, word))
    }
}
