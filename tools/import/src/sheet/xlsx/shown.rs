//! A stored value under its number format. Where the two say different things, the cell is in doubt.

use spine_core::{Decimal, date, number, text};

use super::format::{Format, Section, Token, literals};
use crate::sheet::grid::{Cell, Content};
use crate::sheet::{marks, units};

/// Day 0 of each date system, in days since 1970.
const EPOCH_1900: i64 = -25_569;
const EPOCH_1904: i64 = -24_107;
/// The 1900 system counts a 29 February 1900, so programs disagree about the days before this one.
const FIRST_SOUND_DAY: i64 = 61;
const SECONDS_IN_A_DAY: i64 = 86_400;
/// Words that only join the parts of a date.
const DATE_WORDS: &[&str] = &["", "de", "of", "t", "z", "г", "r", "年", "月", "日", "년", "월", "일"];
const HIDDEN: &str = "the cell's format hides its value: change the format, or empty the cell";
const DATE_AND_TIME: &str = "the cell holds a time of day as well as a date: give each a column of its own";

pub fn number(value: Decimal, format: &Format, counts_from_1904: bool) -> Cell {
    let Some((section, adds_minus)) = format.for_number(value) else {
        return Cell::new(Content::Number(value)).doubted(HIDDEN);
    };
    if section.tokens.contains(&Token::Elapsed) {
        return duration();
    }
    if section.tokens.iter().any(|token| matches!(token, Token::Calendar(..))) {
        return calendar(value, section, counts_from_1904);
    }
    amount(value, section, adds_minus)
}

/// Text, or a boolean, which is formatted as text is.
pub fn text(content: Content, format: &Format) -> Cell {
    let cell = Cell::new(content);
    let Some(section) = format.for_text().filter(|section| !section.is_general) else { return cell };
    let held = cell.content.to_string();
    let pieces: Vec<String> = section.tokens.split(|token| *token == Token::Text).map(literals).collect();
    match pieces.join(&held).trim() {
        "" => cell.doubted(HIDDEN),
        shown if shown == held => cell,
        shown => cell.doubted(&differs(shown, &held)),
    }
}

fn differs(shown: &str, held: &str) -> String {
    let shown = text::clip(shown.trim());
    let help = "type what is meant, and clear the format";
    format!("only the cell's format makes it show `{shown}`, and it holds `{}`: {help}", text::clip(held))
}

fn amount(value: Decimal, section: &Section, adds_minus: bool) -> Cell {
    let tokens = &section.tokens[..];
    let is_figure = |token: &Token| matches!(token, Token::Digit(_) | Token::Denominator(_) | Token::General);
    let (start, end) = match (tokens.iter().position(is_figure), tokens.iter().rposition(is_figure)) {
        (Some(first), Some(last)) => (first - usize::from(tokens[..first].ends_with(&[Token::Point])), last + 1),
        _ if section.is_general => return Cell::new(Content::Number(value)),
        _ => return without_digits(value, tokens),
    };
    let digits = &tokens[start..end];
    if value.is_zero() && !section.is_general && !digits.contains(&Token::Digit('0')) {
        return without_digits(value, tokens);
    }

    let count = |wanted: Token, tokens: &[Token]| tokens.iter().filter(|token| **token == wanted).count();
    let percents = count(Token::Percent, tokens);
    let whole = digits.split(|token| *token == Token::Point).next().unwrap_or_default();
    let scaling_commas =
        count(Token::Comma, &tokens[end..]) + whole.iter().rev().take_while(|token| **token == Token::Comma).count();
    let mut scaled = value.abs();
    for _ in 0..percents {
        scaled = scaled.saturating_mul(Decimal::ONE_HUNDRED);
    }
    for _ in 0..scaling_commas {
        scaled /= Decimal::ONE_THOUSAND;
    }

    let before = literals(&tokens[..start]);
    let after = without_dash_for_cents(&tokens[end..]);
    let is_signed = before.contains(['-', '−', '(', '▲', '△']) || after.contains(['-', '−']);
    let has_minus = adds_minus && value < Decimal::ZERO;
    let has_right_sign = if has_minus { !is_signed } else { is_signed == (value < Decimal::ZERO) };
    let is_sign = |sign: char| sign.is_whitespace() || (is_signed && "-−()▲△".contains(sign));
    let unit = units::around(before.replacen('+', "", 1).trim_matches(is_sign), after.trim_matches(is_sign));
    let may_group = digits.contains(&Token::Digit('#'));
    let groups = |sign: char| may_group && (sign.is_whitespace() || matches!(sign, '\'' | '’'));
    let is_fraction = fraction_bar(digits).is_some() || denominator(digits).is_some();
    let is_whole = is_fraction || literals(digits).chars().all(groups);

    let cell = Cell::new(held(value, tokens, percents > 0));
    if !has_right_sign || unit.is_none() || !is_whole || scaling_commas > 0 || percents > 1 {
        let minus = if has_minus { "-" } else { "" };
        let percent = "%".repeat(percents);
        let shown = format!("{minus}{before}{}{percent}{after}", filled(digits, scaled.normalize()));
        return cell.doubted(&differs(&shown, &value.to_string()));
    }
    if !section.is_general && !shows_every_digit(scaled.normalize(), &tokens[start..]) {
        let help = "show more decimal places, or round the value itself";
        return cell.doubted(&format!("the cell holds {value}, but its format shows that rounded: {help}"));
    }
    Cell { unit: unit.filter(|unit| !unit.is_empty()).map(Into::into), ..cell }
}

/// What follows the digits. In `50,-` the dash is no minus.
fn without_dash_for_cents(tokens: &[Token]) -> String {
    match tokens {
        [Token::Point | Token::Literal(',' | '.'), Token::Literal('-' | '–' | '—'), rest @ ..] => {
            literals(rest.strip_prefix(&[Token::Literal('-')]).unwrap_or(rest))
        }
        _ => literals(tokens),
    }
}

/// The value with the zeros that its format gives it.
fn held(mut value: Decimal, tokens: &[Token], is_percentage: bool) -> Content {
    if is_percentage {
        return Content::Percentage(value);
    }
    let is_zero = |token: &&Token| **token == Token::Digit('0');
    let width = tokens.len();
    let is_padded = (2..=32).contains(&width) && tokens.iter().all(|token| is_zero(&token));
    if let Some(code @ 0..) = number::to_integer(value).filter(|_| is_padded) {
        return Content::Text(format!("{code:0width$}").into());
    }
    let zeros = tokens.iter().skip_while(|token| **token != Token::Point).skip(1).take_while(is_zero).count();
    value.rescale(value.scale().max(zeros.min(15) as u32));
    Content::Number(value)
}

/// Accounts show zero as a dash.
fn without_digits(value: Decimal, tokens: &[Token]) -> Cell {
    let cell = Cell::new(Content::Number(value));
    let shown = literals(tokens);
    let dash = shown.split_once(['-', '–', '—']);
    let (before, after) = dash.unwrap_or((&shown, ""));
    match (units::around(before, after), dash) {
        (Some(_), None) => cell.doubted(HIDDEN),
        (Some(_), Some(_)) if value.is_zero() => Cell { shows_a_dash: true, ..cell },
        _ => cell.doubted(&differs(&shown, &value.to_string())),
    }
}

/// The digits of a value in a pattern such as `000-0000`, for a message.
fn filled(pattern: &[Token], value: Decimal) -> String {
    let mut digits = value.to_string();
    if literals(pattern).is_empty() {
        return digits;
    }
    let mut reversed = String::new();
    for token in pattern.iter().rev() {
        match token {
            Token::Literal(sign) => reversed.push(*sign),
            Token::Digit(sign) => reversed.extend(digits.pop().or(Some(*sign).filter(|sign| *sign == '0'))),
            _ => {}
        }
    }
    digits.chars().chain(reversed.chars().rev()).collect()
}

fn fraction_bar(tokens: &[Token]) -> Option<usize> {
    tokens.windows(2).position(|pair| pair == [Token::Literal('/'), Token::Digit('?')])
}

fn denominator(tokens: &[Token]) -> Option<u32> {
    tokens.iter().find_map(|token| match token {
        Token::Denominator(denominator) => Some(*denominator),
        _ => None,
    })
}

fn shows_every_digit(value: Decimal, tokens: &[Token]) -> bool {
    let is_digit = |token: &&Token| matches!(token, Token::Digit(_));
    let is_exact = |denominator: u32| (value.fract() * Decimal::from(denominator)).fract().is_zero();
    if let Some(denominator) = denominator(tokens) {
        return is_exact(denominator);
    }
    if let Some(slash) = fraction_bar(tokens) {
        let figures = tokens[slash + 1..].iter().take_while(is_digit).count().min(3);
        return (1..10u32.pow(figures as u32)).any(is_exact);
    }
    let fraction = tokens.iter().skip_while(|token| **token != Token::Point);
    let places = fraction.take_while(|token| **token != Token::Exponent).filter(is_digit).count();
    if tokens.contains(&Token::Exponent) {
        return value.mantissa().to_string().trim_end_matches('0').len() <= places + 1;
    }
    value.scale() as usize <= places
}

fn calendar(value: Decimal, section: &Section, counts_from_1904: bool) -> Cell {
    let has = |letters: &str, longest: usize| {
        section.tokens.iter().any(|token| match token {
            Token::Calendar(letter, length) => letters.contains(*letter) && *length <= longest,
            _ => false,
        })
    };
    let cell = if has("dyeb", usize::MAX) || !has("hs", usize::MAX) {
        // `ddd` is the day of the week, and `mmmmm` a month's initial.
        day(value, has("d", 2) && has("m", 4) && has("yeb", usize::MAX), counts_from_1904)
    } else if has("h", usize::MAX) {
        time(
            value,
            if has("s", usize::MAX) {
                1
            } else if has("m", 2) {
                60
            } else {
                3600
            },
        )
    } else {
        return duration();
    };
    let shown = literals(&section.tokens);
    let is_joint = |sign: char| sign.is_whitespace() || "-/.,:()'’".contains(marks::plain_sign(sign));
    let is_plain = |word: &str| {
        DATE_WORDS.contains(&&*word.to_lowercase()) || word.chars().all(|sign| "年月日時时分秒".contains(sign))
    };
    let is_open_ended = [section.tokens.first(), section.tokens.last()].contains(&Some(&Token::Literal('-')));
    if is_open_ended || !shown.split(is_joint).all(is_plain) {
        let help = "type what is meant, and clear the format";
        let why = format!("only the cell's format puts `{}` beside {}: {help}", shown.trim(), cell.content);
        return cell.doubted(&why);
    }
    cell
}

fn day(value: Decimal, shows_all: bool, counts_from_1904: bool) -> Cell {
    let Some(serial) = number::to_integer(value) else { return Cell::unusable(DATE_AND_TIME) };
    let (epoch, first) = if counts_from_1904 { (EPOCH_1904, 0) } else { (EPOCH_1900, FIRST_SOUND_DAY) };
    let days = Some(serial).filter(|serial| *serial >= first).map(|serial| serial + epoch);
    let Some(day) = days.and_then(date::from_days) else {
        return Cell::unusable("the cell is formatted as a date, but is no day from March 1900 to 9999");
    };
    let cell = Cell::new(Content::Date(day));
    if shows_all {
        return cell;
    }
    let help = "show the day, month and year, or type a range such as `2027-01-01 to 2027-01-31`";
    cell.doubted(&format!("the cell holds {day}, but its format shows only a part of that date: {help}"))
}

/// `step` is the number of seconds in the least part that is shown.
fn time(value: Decimal, step: i64) -> Cell {
    let seconds = number::to_integer(value.saturating_mul(SECONDS_IN_A_DAY.into()).round_dp(3));
    match seconds {
        _ if value < Decimal::ZERO || value >= Decimal::ONE => Cell::unusable(DATE_AND_TIME),
        Some(seconds) if seconds % step == 0 => {
            let typed = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
            Cell::new(Content::Text(typed.into()))
        }
        _ => Cell::unusable("the cell's format shows its time rounded: type the time that is meant"),
    }
}

fn duration() -> Cell {
    Cell::unusable("the cell holds a length of time: type a number of hours or minutes, and clear the format")
}

/// A date that is stored as ISO text, and not as a count of days.
pub fn iso_date(stored: &str, format: &Format) -> Cell {
    let (day, time) = stored.split_once('T').unwrap_or((stored, ""));
    let is_midnight = time.chars().all(|c| matches!(c, '0' | ':' | '.' | 'Z'));
    let Some(day) = date::parse(day).filter(|_| is_midnight) else { return Cell::unusable(DATE_AND_TIME) };
    let doubt = number((date::to_days(day) - EPOCH_1900).into(), format, false).doubt;
    Cell { doubt, ..Cell::new(Content::Date(day)) }
}
