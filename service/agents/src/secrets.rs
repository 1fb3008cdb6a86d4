//! Keeping keys out of whatever a call gives back, even when the other side repeats them.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use spine_core::{json, text};

/// Anything shorter is a placeholder such as `none`, which an honest answer may hold.
const SHORTEST_KEY: usize = 8;
/// Characters of outside text in one message.
const QUOTED: usize = 300;

/// Has no `Debug`, so that nothing which holds it can derive one.
#[derive(Default)]
pub struct Secrets {
    keys: Vec<String>,
    /// Values that may or may not be keys. They are masked in messages, but allowed in answers.
    doubtful: Vec<String>,
}

impl Secrets {
    pub fn add(&mut self, key: &str) {
        self.keys.extend(spellings(key));
    }

    pub fn add_doubtful(&mut self, value: &str) {
        self.doubtful.extend(spellings(value));
    }

    pub fn are_in(&self, answer: &str) -> bool {
        // The gate would decode `\u0073k-...` to the key.
        let unescaped = json::parse(answer).map(|tape| tape.root().canonical()).unwrap_or_default();
        let mut keys = self.keys.iter().filter(|key| key.len() >= SHORTEST_KEY);
        keys.any(|key| answer.contains(key) || unescaped.contains(key))
    }

    /// The start of outside text, fit for a message. It is masked first, since a clipped key would not be found.
    pub fn quote(&self, said: &str) -> String {
        let masked = self.mask(said.trim());
        match masked.char_indices().nth(QUOTED) {
            Some((end, _)) => format!("{}...", text::printable(&masked[..end])),
            None => text::printable(&masked).into_owned(),
        }
    }

    /// The end of outside text, which is where a program says why it stopped.
    pub fn quote_end(&self, said: &str) -> String {
        let masked = self.mask(said.trim());
        match masked.char_indices().nth_back(QUOTED) {
            Some((start, _)) => format!("...{}", text::printable(&masked[start..])),
            None => text::printable(&masked).into_owned(),
        }
    }

    fn mask(&self, said: &str) -> String {
        // Marking before replacing keeps one secret from breaking up another that overlaps it.
        let mut hidden = vec![false; said.len()];
        for secret in self.keys.iter().chain(&self.doubtful) {
            for (start, _) in said.match_indices(secret) {
                let end = start + secret.len();
                let in_word =
                    said[..start].ends_with(char::is_alphanumeric) || said[end..].starts_with(char::is_alphanumeric);
                if secret.len() >= SHORTEST_KEY || !in_word {
                    hidden[start..end].fill(true);
                }
            }
        }
        let mut masked = String::new();
        for (at, c) in said.char_indices() {
            match hidden[at] {
                false => masked.push(c),
                true if at == 0 || !hidden[at - 1] => masked.push_str("[redacted]"),
                true => {}
            }
        }
        masked
    }
}

/// A value as it is, and as JSON and URLs write it.
fn spellings(value: &str) -> Vec<String> {
    let value = value.trim();
    let quoted = json::quoted(value);
    let escaped = &quoted[1..quoted.len() - 1];
    let mut spellings = vec![
        value.to_owned(),
        escaped.to_owned(),
        escaped.replace('/', "\\/"),
        url_encoded(value),
        percent_decode_str(value).decode_utf8_lossy().into_owned(),
    ];
    spellings.retain(|spelling| !spelling.is_empty());
    spellings.sort();
    spellings.dedup();
    spellings
}

/// Text as one segment of a path, or one value of a query.
pub fn url_encoded(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}
