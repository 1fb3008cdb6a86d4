//! Users' text on a page.

use maud::Render;
use spine_core::text::is_control;

/// Escaped, and with each control character but white space spelt out, as the terminal does.
#[derive(Clone, Copy, Debug)]
pub struct Text<T>(pub T);

impl<T: AsRef<str>> Render for Text<T> {
    fn render_to(&self, out: &mut String) {
        let is_hidden = |c: char| is_control(c) && !c.is_ascii_whitespace();
        let mut rest = self.0.as_ref();
        while let Some((at, hidden)) = rest.char_indices().find(|&(_, c)| is_hidden(c)) {
            rest[..at].render_to(out);
            out.extend(hidden.escape_default());
            rest = &rest[at + hidden.len_utf8()..];
        }
        rest.render_to(out);
    }
}
