//! Keeping keys that are typed into an agent's file out of its diagnostics.

use std::path::PathBuf;

use spine_core::diagnostic::Span;
use spine_core::text;
use spine_source::Loader;

/// The same place in a copy of its file with keys starred out, since excerpts end up in build logs.
pub(super) fn without_keys(loader: &mut Loader, span: Span) -> Span {
    let file = loader.sources.file(span);
    let (name, starred) = (PathBuf::from(&file.name), star_keys(&file.text));
    if starred == file.text { span } else { Span { file: loader.sources.add(&name, None, starred).file, ..span } }
}

/// Stars out typed keys and the credentials in URLs, byte for byte. It reads text, since the YAML may not parse.
fn star_keys(text: &str) -> String {
    let mut starred = text.to_owned();
    let mut star = |start: usize, length: usize| {
        if !text[start..].starts_with("${") {
            starred.replace_range(start..start + length, &"*".repeat(length));
        }
    };
    let word = |from: usize, ends: &str| {
        text[from..].find(|c: char| c.is_whitespace() || ends.contains(c)).unwrap_or(text.len() - from)
    };
    for (colon, _) in text.match_indices(':') {
        let key = text[..colon].rsplit(|c: char| c.is_whitespace() || "{,".contains(c)).next().unwrap_or("");
        if text[colon..].starts_with("://") {
            star(colon + 3, text[colon + 3..][..word(colon + 3, "")].rfind('@').unwrap_or(0));
        } else if text::nearest(key, ["api_key"]).is_some() || names_a_key(key) {
            let start = text.len() - text[colon + 1..].trim_start_matches([' ', '\t', '"', '\'']).len();
            let start = start + if text[start..].starts_with("Bearer ") { "Bearer ".len() } else { 0 };
            star(start, word(start, ",}\"'"));
        }
    }
    starred
}

/// Whether a variable, a flag, a setting or a query parameter is named as keys are.
pub fn names_a_key(name: &str) -> bool {
    const ENDINGS: [&str; 9] =
        ["key", "token", "secret", "password", "passwd", "credential", "credentials", "authorization", "bearer"];
    let name = text::fold(name);
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}
