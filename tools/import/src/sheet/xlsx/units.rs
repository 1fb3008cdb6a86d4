//! The currencies and units that a format may put beside a number without changing what it says.

use unicode_general_category::{GeneralCategory, get_general_category};

use crate::sheet::marks;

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
    lower.strip_suffix('s').filter(|stem| stem.len() > 1).unwrap_or(&lower).to_owned()
}

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}
