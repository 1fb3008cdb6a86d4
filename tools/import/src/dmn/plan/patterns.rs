//! The flags of a regular expression, where Spine lacks one or reads it another way.

use crate::dmn::feel::Expr;

/// Writes into a literal pattern what `x` does, and drops an `m` that does nothing.
pub fn apply_flags(pattern: &mut Expr, flags: &mut Expr) {
    let Some((written, letters)) = pattern.text().zip(flags.text()) else { return };
    let text = if letters.contains('x') { without_spaces(written) } else { written.to_owned() };
    let has_anchor = text.replace("[^", "").contains(['^', '$']);
    let letters: String = letters.chars().filter(|flag| *flag != 'x' && (*flag != 'm' || has_anchor)).collect();
    (*pattern, *flags) = (Expr::string(&text), Expr::string(&letters));
}

/// XPath removes white space before it reads the pattern, even after a backslash, but not in a class.
fn without_spaces(pattern: &str) -> String {
    let (mut kept, mut classes, mut is_escaped) = (String::new(), 0_usize, false);
    for letter in pattern.chars() {
        if classes == 0 && matches!(letter, ' ' | '\t' | '\n' | '\r') {
            continue;
        }
        match letter {
            '[' if !is_escaped => classes += 1,
            ']' if !is_escaped => classes = classes.saturating_sub(1),
            _ => {}
        }
        is_escaped = letter == '\\' && !is_escaped;
        kept.push(letter);
    }
    kept
}
