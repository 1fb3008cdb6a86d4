//! The code of a number format, such as `#,##0.00;[Red](#,##0.00)`, taken apart.

use std::cmp::Ordering;
use std::iter::Peekable;
use std::str::Chars;

use spine_core::{Decimal, number};

/// Excel's own limit, in characters.
const LONGEST_CODE: usize = 255;
const GENERAL: &Section = &Section { condition: None, tokens: Vec::new(), is_general: true };

pub struct Format {
    sections: Vec<Section>,
}

/// What stands between two semicolons.
#[derive(Default)]
pub struct Section {
    condition: Option<Condition>,
    pub tokens: Vec<Token>,
    /// Whether it shows every digit, as `General` does.
    pub is_general: bool,
}

struct Condition {
    accepted: Vec<Ordering>,
    limit: Decimal,
}

#[derive(PartialEq)]
pub enum Token {
    Literal(char),
    /// `0`, `#` or `?`.
    Digit(char),
    /// A slash and a fixed number, as in `?/4`.
    Denominator(u32),
    Point,
    Comma,
    Percent,
    Exponent,
    General,
    /// `@`, the text of the cell.
    Text,
    /// A letter of a date or a time, and how often it is repeated.
    Calendar(char, usize),
    /// Such as `[h]`.
    Elapsed,
}

impl Format {
    pub fn built_in(id: usize) -> Self {
        Self::parse(match id {
            1 | 3 | 5 | 6 | 37 | 38 => "0",
            2 | 4 | 7 | 8 | 39 | 40 => "0.00",
            9 => "0%",
            10 => "0.00%",
            11 => "0.00E+00",
            12 => "# ?/?",
            13 => "# ??/??",
            14 | 15 | 22 | 30 | 31 => "yyyy-mm-dd",
            16 => "d-mmm",
            // Apart from 17, these show a whole date in some East Asian locales and a part in others.
            17 | 27..=29 | 34..=36 | 50..=58 => "mmm-yy",
            18 | 20 | 32 => "h:mm",
            19 | 21 | 33 => "h:mm:ss",
            41 | 42 => "0;(0);-",
            43 | 44 => "0.00;(0.00);-",
            45..=47 => "[h]:mm:ss",
            48 => "##0.0E+0",
            _ => "General",
        })
    }

    pub fn parse(code: &str) -> Self {
        if code.chars().count() > LONGEST_CODE {
            return Self { sections: vec![Section::default()] };
        }
        let mut rest = if code.is_empty() { "General" } else { code }.chars().peekable();
        let mut sections = Vec::new();
        let mut section = Section::default();
        while let Some(sign) = rest.next() {
            if sign == ';' {
                sections.push(std::mem::take(&mut section));
            } else {
                section.read(sign, &mut rest);
            }
        }
        sections.push(section);
        Self { sections }
    }

    /// The section that shows a number, and whether a minus is put before a negative one.
    pub fn for_number(&self, value: Decimal) -> Option<(&Section, bool)> {
        let sections = self.sections.iter().take(3);
        let sections: Vec<&Section> = sections.filter(|section| !section.tokens.contains(&Token::Text)).collect();
        if sections.is_empty() {
            return Some((GENERAL, true));
        }
        let takes = |place: usize, value: Decimal| match (&sections[place].condition, place, sections.len()) {
            (Some(condition), ..) => condition.accepted.contains(&value.cmp(&condition.limit)),
            (None, 0, 2) => value >= Decimal::ZERO,
            (None, 0, 3) => value > Decimal::ZERO,
            (None, 1, 3) => value < Decimal::ZERO,
            (None, ..) => true,
        };
        let place = (0..sections.len()).find(|&place| takes(place, value))?;
        Some((sections[place], place == 0 && takes(0, Decimal::ZERO)))
    }

    /// The section that shows text, if one does.
    pub fn for_text(&self) -> Option<&Section> {
        self.sections.get(3).or_else(|| self.sections.iter().find(|section| section.tokens.contains(&Token::Text)))
    }
}

impl Section {
    fn read(&mut self, sign: char, rest: &mut Peekable<Chars<'_>>) {
        let token = match sign.to_ascii_lowercase() {
            '"' => return self.tokens.extend(rest.take_while(|&sign| sign != '"').map(Token::Literal)),
            '\\' => return self.tokens.extend(rest.next().map(Token::Literal)),
            '[' => return self.bracketed(&rest.take_while(|&sign| sign != ']').collect::<String>()),
            // Padding, as wide as the next character or filled with it.
            '_' | '*' => {
                rest.next();
                return;
            }
            'a' if eat(rest, "m/pm") || eat(rest, "/p") => return,
            // The day of the week, in East Asian locales.
            'a' if eat(rest, "aaa") || eat(rest, "aa") => Token::Calendar('d', 3),
            '/' if matches!(self.tokens.last(), Some(Token::Digit(_))) && matches!(rest.peek(), Some('1'..='9')) => {
                let digits: String = std::iter::from_fn(|| rest.next_if(char::is_ascii_digit)).collect();
                digits.parse().map_or(Token::Literal(sign), Token::Denominator)
            }
            'g' if eat(rest, "eneral") => {
                self.is_general = true;
                Token::General
            }
            'e' if eat(rest, "+") || eat(rest, "-") => Token::Exponent,
            letter @ ('y' | 'm' | 'd' | 'h' | 's' | 'e' | 'g' | 'b') => {
                let repeats = std::iter::from_fn(|| rest.next_if(|next| next.eq_ignore_ascii_case(&letter)));
                Token::Calendar(letter, 1 + repeats.count())
            }
            '0' | '#' | '?' => Token::Digit(sign),
            '.' => Token::Point,
            ',' => Token::Comma,
            '%' => Token::Percent,
            '@' => Token::Text,
            _ => Token::Literal(sign),
        };
        self.tokens.push(token);
    }

    /// A currency and a locale, a condition, elapsed time, or a colour.
    fn bracketed(&mut self, inside: &str) {
        if let Some(priced) = inside.strip_prefix('$') {
            // Any text may stand here, so it is trusted no more than text in quotes.
            let currency = priced.split('-').next().filter(|_| !priced.starts_with("x-sys"));
            self.tokens.extend(currency.unwrap_or_default().chars().map(Token::Literal));
        } else if inside.starts_with(['<', '>', '=']) {
            let signs = [('<', Ordering::Less), ('=', Ordering::Equal), ('>', Ordering::Greater)].into_iter();
            let accepted = signs.filter(|(sign, _)| inside.contains(*sign)).map(|(_, order)| order).collect();
            let limit = number::parse(inside.trim_start_matches(['<', '>', '=', ' ']));
            self.condition = limit.ok().map(|limit| Condition { accepted, limit });
        } else if inside.chars().all(|letter| matches!(letter.to_ascii_lowercase(), 'h' | 'm' | 's')) {
            self.tokens.push(Token::Elapsed);
        }
    }
}

/// The characters that these tokens show whatever the value.
pub fn literals(tokens: &[Token]) -> String {
    let letters = tokens.iter().filter_map(|token| match token {
        Token::Literal(letter) => Some(*letter),
        _ => None,
    });
    letters.collect()
}

fn eat(rest: &mut Peekable<Chars<'_>>, word: &str) -> bool {
    let mut ahead = rest.clone();
    let is_next = word.chars().all(|letter| ahead.next().is_some_and(|next| next.eq_ignore_ascii_case(&letter)));
    if is_next {
        *rest = ahead;
    }
    is_next
}
