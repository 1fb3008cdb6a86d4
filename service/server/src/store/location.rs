//! What `--database` names. It may hold a password, so nothing doubtful is quoted or taken for a file's name.

#[derive(Debug, PartialEq, Eq)]
pub enum Location<'a> {
    SqliteFile(&'a str),
    /// What follows `postgres://`.
    PostgresUrl(&'a str),
    /// As in `host=db user=spine`.
    PostgresPairs(&'a str),
}

const NEITHER: &str = "`--database` takes a path, `sqlite:PATH`, a `postgres://` URL, or `host=... dbname=...`, and \
    this is none of those. Write the URL's scheme in lower case, with no quotes and nothing before it";

impl<'a> Location<'a> {
    pub fn parse(text: &'a str) -> Result<Self, &'static str> {
        let trimmed = text.trim();
        if let Some(url) = trimmed.strip_prefix("postgres://").or_else(|| trimmed.strip_prefix("postgresql://")) {
            return Ok(Self::PostgresUrl(url));
        }
        if let Some(path) = text.strip_prefix("sqlite://").or_else(|| text.strip_prefix("sqlite:")) {
            return if may_hold_password(path) { Err(NEITHER) } else { Ok(Self::SqliteFile(path)) };
        }
        if starts_with_pair(trimmed) {
            return Ok(Self::PostgresPairs(text));
        }
        if may_hold_password(text) || is_near_miss(text) { Err(NEITHER) } else { Ok(Self::SqliteFile(text)) }
    }
}

/// Whether text that should be one plain value has a URL or a password in it.
pub fn may_hold_password(text: &str) -> bool {
    let squeezed = text.to_ascii_lowercase().replace(char::is_whitespace, "");
    ["://", "password=", "pwd="].iter().any(|sign| squeezed.contains(sign))
}

fn starts_with_pair(text: &str) -> bool {
    let Some((name, _)) = text.split_once('=') else { return false };
    name.trim_end().bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

/// Such as `postgres:/x`, `user:secret@host/db` or `Server=db;`.
fn is_near_miss(text: &str) -> bool {
    let first_part = text.split(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
    let has_scheme = first_part.split_once(':').is_some_and(|(scheme, _)| scheme.contains("postgres"));
    let without_drive = if text.get(1..3) == Some(":\\") { &text[3..] } else { text };
    let has_credentials = without_drive.split_once(':').is_some_and(|(_, rest)| rest.contains('@'));
    has_scheme || has_credentials || first_part.contains('=') || first_part.contains("jdbc:")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_paths_are_files() {
        for path in ["spine.db", "postgres.db", "/data/env=prod/a.db", "me@work/a.db", "C:\\me@work\\a.db", "10:30.db"]
        {
            assert_eq!(Location::parse(path), Ok(Location::SqliteFile(path)));
        }
        assert_eq!(Location::parse("sqlite:env=prod.db"), Ok(Location::SqliteFile("env=prod.db")));
        assert_eq!(Location::parse("sqlite:///data/a.db"), Ok(Location::SqliteFile("/data/a.db")));
    }
}
