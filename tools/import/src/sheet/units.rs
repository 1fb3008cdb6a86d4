//! The currencies and units that may stand beside a number without changing what it says.

use unicode_general_category::{GeneralCategory, get_general_category};

use super::bounds::Bounds;
use super::grid::Cell;
use super::heading::Kind;
use super::marks;

/// ISO 4217.
const CURRENCY_CODES: &str = "\
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BOV BRL BSD BTN \
    BWP BYN BZD CAD CDF CHE CHF CHW CLF CLP CNY COP COU CRC CUC CUP CVE CZK DJF DKK DOP DZD EGP \
    ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR \
    ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD \
    MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR \
    PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS SRD SSP STN SVC SYP SZL \
    THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD USN UYI UYU UYW UZS VED VES VND VUV WST XAF \
    XAG XAU XBA XBB XBC XBD XCD XCG XDR XOF XPD XPF XPT XSU XTS XUA XXX YER ZAR ZMW ZWG ZWL";
/// In lower case, and without a last full stop.
const CURRENCY_NAMES: &str = "r rs rm rp rmb kr zł kč lei leu ft kn fr sfr tl ksh sh bs s/ q gs din lek dh nis euro \
    р руб грн лв дин ден đ 円 元 원 บาท د.إ ر.س ر.ق د.ك ج.م";
/// Before a currency's sign these multiply, as in `K€`.
const MULTIPLIERS: &str = "K M T B G MM MN BN MD MIO MRD MLN TSD";
/// `k`, `m` and `min` are left out, since they may scale or bound a number.
const UNITS: &str = "kg g mg t lb oz km cm mm mi mile ft l ml m² m³ m2 m3 km/h mph kw kwh mwh w v hp cc °c °f ° \
    kb mb gb tb mbps gbps bps ms sec h hr hour minute day night week wk month mo year yr p.a pa pc piece item unit \
    each ea point pt person people pax guest seat user sq sqm sqft jahre monate tage stück stk ans 歳 個 人 日 泊";
/// These end as the plural of a unit does, but scale or bound a number.
const FALSE_PLURALS: &str = "tens dozens hundreds thousands millions billions trillions lakhs lacs crores mills \
    milliers milliards millones milhões tenths hundredths thousandths halves thirds quarters times plus minus less \
    unless excess upwards downwards onwards afterwards mindestens höchstens wenigstens moins menos mais sous \
    dessus dessous après depuis vers antes después loss approaches exceeds";

/// Short forms, and the units that they stand for.
const ABBREVIATIONS: [(&str, &str); 7] =
    [("yr", "year"), ("mo", "month"), ("wk", "week"), ("hr", "hour"), ("h", "hour"), ("mi", "mile"), ("pc", "piece")];

/// A condition on numbers that was typed with units, as `up to 5 kg` and `26+ years` are.
pub struct Measured {
    pub bounds: Bounds,
    /// There is at least one.
    pub units: Vec<String>,
}

impl Measured {
    pub fn parse(plain: &str) -> Option<Self> {
        let (mut bare, mut units) = (String::new(), Vec::new());
        let mut rest = plain;
        while let Some(start) = rest.find(is_in_a_unit) {
            let (before, word) = rest.split_at(start);
            let (word, after) = word.split_at(word.find(|c| !is_in_a_unit(c)).unwrap_or(word.len()));
            let follows_a_number = before.trim_end_matches([' ', '+']).ends_with(|c: char| c.is_ascii_digit());
            // `5G` is a name, and `1 kg 200` is not 1200.
            let is_code = word.len() == 1 && word.starts_with(char::is_uppercase);
            let goes_on = after.trim_start().starts_with(|c: char| c.is_ascii_digit());
            if follows_a_number && is_unit(word) && !is_code && !goes_on {
                bare += before.trim_end();
                units.push(singular(word));
            } else {
                bare.extend([before, word]);
            }
            rest = after;
        }
        if units.is_empty() {
            return None;
        }
        let bounds = Bounds::parse(&(bare + rest)).filter(|bounds| bounds.kind() == Some(Kind::Number))?;
        Some(Self { bounds, units })
    }
}

fn is_in_a_unit(sign: char) -> bool {
    sign.is_alphabetic() || matches!(sign, '°' | '²' | '³' | '/')
}

/// Those that its format shows, or that were typed after its numbers.
pub fn of_cell(cell: &Cell) -> Vec<String> {
    let typed = || Some(Measured::parse(&marks::plain(cell.content.text()?))?.units);
    cell.unit.as_ref().map(|unit| vec![unit.to_string()]).or_else(typed).unwrap_or_default()
}

/// As in `Weight (g)`, `Weight in grams` and `weight_g`.
pub fn of_heading(name: &str) -> Option<String> {
    let (before, last) = name.trim_end_matches([')', ']']).rsplit_once([' ', '_', '(', '['])?;
    let is_set_apart = name.ends_with([')', ']']) || before.ends_with(" in");
    (has(UNITS, &singular(last)) || (is_set_apart && is_unit(last))).then(|| singular(last))
}

/// The unit that the text before and after a number gives it, in one spelling. It is empty if there is none.
pub fn around(before: &str, after: &str) -> Option<String> {
    let before = marks::plain(before);
    let after = marks::plain(after).replace("per ", "/");
    let (unit, divisor) = after.split_once('/').unwrap_or((&after, ""));
    let before = before.trim();
    let divisor = divisor.trim();
    if !before.is_empty() && !is_currency(before) {
        return None;
    }
    let is_one_word = divisor.chars().all(|letter| letter.is_alphabetic() || matches!(letter, '²' | '³'));
    if !is_one_word && !is_unit(divisor) {
        return None;
    }
    let mut words: Vec<String> = before.split_whitespace().map(str::to_owned).collect();
    for word in unit.split_whitespace() {
        if is_currency(word) {
            words.push(word.to_owned());
        } else if is_unit(word) {
            words.push(singular(word));
        } else {
            return None;
        }
    }
    let unit = words.join(" ");
    Some(if divisor.is_empty() { unit } else { format!("{unit}/{}", singular(divisor)) })
}

fn is_currency(text: &str) -> bool {
    let is_sign = |sign| get_general_category(sign) == GeneralCategory::CurrencySymbol;
    if let Some(country) = text.strip_suffix(is_sign) {
        return country.len() <= 3 && country.bytes().all(|c| c.is_ascii_uppercase()) && !has(MULTIPLIERS, country);
    }
    has(CURRENCY_CODES, text) || has(CURRENCY_NAMES, text.to_lowercase().trim_end_matches('.'))
}

fn is_unit(word: &str) -> bool {
    let lower = word.to_lowercase();
    let lower = lower.trim_end_matches('.');
    let is_plural = lower.len() > 3 && lower.ends_with('s') && lower.chars().all(char::is_alphabetic);
    has(UNITS, lower) || has(UNITS, &singular(word)) || (is_plural && !has(FALSE_PLURALS, lower))
}

fn singular(word: &str) -> String {
    let lower = word.to_lowercase();
    let stem = lower.strip_suffix('s').filter(|stem| stem.len() > 1).unwrap_or(&lower);
    ABBREVIATIONS.iter().find(|(short, _)| *short == stem).map_or(stem, |(_, long)| long).to_owned()
}

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}
