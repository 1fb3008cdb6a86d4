//! The words of a label, a key or a search.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Each run of letters and digits, without its letter case and its accents.
pub fn words(text: &str) -> BTreeSet<String> {
    // In other scripts a mark may be a vowel, so only the accents of Latin, Greek and Cyrillic go.
    let plain = text.nfkd().filter(|c| !('\u{300}'..='\u{36F}').contains(c));
    // By way of capitals, so that `ß` meets `SS`, and a final sigma the other one.
    let folded: String =
        plain.flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect();
    // A stroke is an accent that Unicode does not take apart.
    let folded = folded.replace('ł', "l").replace('ø', "o").replace('đ', "d");
    let words = folded.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
