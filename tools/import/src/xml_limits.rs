//! Limits on XML, for models and workbooks alike.

use spine_core::{limits, text};

use crate::Error;

const MOST_ATTRIBUTES: usize = 256;
const MOST_ELEMENTS: usize = 2_000_000;

pub fn line_at(text: &str, offset: usize) -> String {
    format!("line {}", text::position(text, offset).0)
}

/// Refuses what would cost the parser its stack or its time, in one pass before it starts.
pub fn check(text: &str) -> Result<(), Error> {
    let (mut at, mut depth, mut elements) = (0, 0_usize, 0);
    while let Some(start) = text[at..].find('<').map(|found| at + found) {
        let rest = &text[start..];
        let refuse = |message: String| Err(Error::new(line_at(text, start), message));
        let mut skipped = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")].into_iter();
        if let Some((open, close)) = skipped.find(|(open, _)| rest.starts_with(open)) {
            at = rest[open.len()..].find(close).map_or(text.len(), |end| start + open.len() + end);
            continue;
        }
        if rest.starts_with("<!") {
            return refuse("a DTD is not read, since it can expand entities: remove the `<!DOCTYPE ...>`".to_owned());
        }
        let (mut quote, mut attributes) = (None, 0);
        let end = rest.bytes().position(|byte| {
            match (quote, byte) {
                (None, b'"' | b'\'') => (quote, attributes) = (Some(byte), attributes + 1),
                (Some(open), _) if open == byte => quote = None,
                _ => {}
            }
            quote.is_none() && byte == b'>'
        });
        let Some(end) = end else { break };
        if rest.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else {
            elements += 1;
            depth += usize::from(!rest[..end].ends_with('/'));
        }
        let counts = [
            (depth, limits::DEPTH, "levels of nesting"),
            (attributes, MOST_ATTRIBUTES, "attributes on one element"),
            (elements, MOST_ELEMENTS, "elements"),
        ];
        if let Some((_, most, what)) = counts.into_iter().find(|(count, most, _)| count > most) {
            return refuse(format!("the file has more than {most} {what}"));
        }
        at = start + end;
    }
    Ok(())
}
