//! Prices as pages write them, in any locale.

use std::sync::LazyLock;

use regex::Regex;

use crate::util::text::{normalised, pattern};

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[0-9]+(?:[.,'’][0-9]+| [0-9]{3}(?-u:\b))*(?:万[0-9,]*)?"));

const SIGNS: &str = "$€£¥₹₩₽₺₪₫₴₦₱฿¢円元원";
/// ISO 4217, with the codes withdrawn since 2022 and the renminbi's everyday name. Other capitals are an abbreviation.
const CODES: &str = "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF \
CLF CLP CNY COP CRC CUC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF \
IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU \
MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RMB RON RSD RUB RWF SAR SBD SCR SDG SEK SGD \
SHP SLE SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VED VES VND VUV WST XAF XCD XCG \
XOF XPF YER ZAR ZMW ZWG ZWL";
/// The other ways to write a currency, each with the codes that it may mean. Where none is given it may mean any.
const SPELLINGS: &[(&str, &str)] = &[
    (
        "$ dollar dollars",
        "D MXN BRL ARS CLP COP CUP DOP UYU MOP NIO CVE TOP WST",
    ),
    ("€ eur euro euros", "EUR"),
    ("£ pound pounds", "GBP EGP GIP FKP SHP LBP SYP SDG SSP"),
    ("¥ yen 円", "JPY CNY"),
    ("₹", "INR"),
    ("₩ 원", "KRW KPW"),
    ("rmb", "CNY"),
    ("kr zł kč ft fr rs rp lei руб tl r", ""),
];

/// The value of a marked-up price: digits with at most one full stop, as schema.org asks.
pub fn marked_up_value(price: &str) -> Option<f64> {
    let price = price.trim();
    price
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b'.')
        .then(|| price.parse().ok())?
}

#[derive(Debug, Default)]
pub struct Shown {
    /// Numbers that stand beside a currency, as written.
    pub prices: Vec<String>,
    /// In hundredths, sorted.
    priced_values: Vec<i64>,
    /// The same, each with a sign or a word that stands beside it.
    currencies: Vec<(i64, String)>,
    bare_values: Vec<i64>,
    /// What prices such as "$1.2M" and "95 millió Ft" stand for.
    scaled_values: Vec<i64>,
}

impl Shown {
    pub fn read(text: &str) -> Self {
        let text = normalised(text)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let mut shown = Self::default();
        for number in NUMBER.find_iter(&text) {
            // "Plan 2 500 €" may be one number or two.
            let readings = number
                .as_str()
                .split(' ')
                .chain([number.as_str()])
                .flat_map(readings)
                .map(hundredths);
            let beside = [
                currency_before(&text[..number.start()]),
                currency_after(&text[number.end()..]),
            ];
            shown.scaled_values.extend(
                scale(&text[number.end()..], beside[0].is_some())
                    .into_iter()
                    .flat_map(|scale| {
                        readings
                            .clone()
                            .map(move |value| value.saturating_mul(scale))
                    }),
            );
            if beside.iter().any(Option::is_some) {
                for value in readings.collect::<std::collections::BTreeSet<_>>() {
                    shown.priced_values.push(value);
                    shown.currencies.extend(
                        beside
                            .iter()
                            .flatten()
                            .map(|currency| (value, currency.clone())),
                    );
                }
                if shown.prices.len() < 5
                    && !shown.prices.iter().any(|price| price == number.as_str())
                {
                    shown.prices.push(number.as_str().to_owned());
                }
            } else {
                shown.bare_values.extend(readings);
            }
        }
        shown.priced_values.sort_unstable();
        shown.bare_values.sort_unstable();
        shown.scaled_values.sort_unstable();
        shown
    }

    /// How often it stands beside a currency.
    pub fn times(&self, value: f64) -> usize {
        let up_to = |value: i64| self.priced_values.partition_point(|&known| known <= value);
        up_to(hundredths(value)) - up_to(hundredths(value).saturating_sub(1))
    }

    pub fn number_of_prices(&self) -> usize {
        self.priced_values.len()
    }

    /// The sign that the value is shown with, if none of its signs can mean this ISO code.
    pub fn other_currency(&self, value: f64, code: &str) -> Option<&str> {
        let signs = || {
            self.currencies
                .iter()
                .filter(move |(known, _)| *known == hundredths(value))
                .map(|(_, sign)| sign.as_str())
        };
        signs()
            .next()
            .filter(|_| !signs().any(|sign| may_mean(sign, code)))
    }

    pub fn includes(&self, value: f64) -> bool {
        let values = if self.priced_values.is_empty() {
            &self.bare_values
        } else {
            &self.priced_values
        };
        let has = |value: f64| values.binary_search(&hundredths(value)).is_ok();
        // Zero is shown as a word, and raised cents run into the units: 45<sup>99</sup>.
        value == 0.0
            || self.scaled_values.binary_search(&hundredths(value)).is_ok()
            || has(value)
            || value.fract() != 0.0 && has(value * 100.0)
    }
}

/// What the word after a price's number may multiply it by. Most languages start those words with the same letters.
fn scale(after: &str, follows_a_currency: bool) -> Option<i64> {
    let word = after.trim_start();
    let rest = word
        .trim_start_matches(char::is_alphabetic)
        .trim_start_matches('.');
    let scale = match word.chars().next()?.to_ascii_lowercase() {
        'k' | 't' => 1_000,
        'm' => 1_000_000,
        'b' => 1_000_000_000,
        _ => return None,
    };
    (follows_a_currency || currency_after(rest).is_some()).then_some(scale)
}

fn hundredths(value: f64) -> i64 {
    (value * 100.0).round() as i64
}

/// "1.299" is about one in English and over a thousand in German.
fn readings(number: &str) -> Vec<f64> {
    let digits = |text: &str| {
        text.chars()
            .filter(char::is_ascii_digit)
            .collect::<String>()
    };
    if let Some((myriads, units)) = number.split_once('万') {
        let units: f64 = digits(units).parse().unwrap_or(0.0);
        return readings(myriads)
            .into_iter()
            .map(|myriads| myriads * 10_000.0 + units)
            .collect();
    }
    let whole = digits(number).parse().ok();
    match number.rsplit_once(['.', ',']) {
        Some((units, fraction)) => {
            let decimal = format!("{}.{}", digits(units), digits(fraction))
                .parse()
                .ok();
            decimal
                .into_iter()
                .chain(whole.filter(|_| fraction.len() == 3))
                .collect()
        }
        None => whole.into_iter().collect(),
    }
}

/// Skips what stands between a currency and one end of a range, or a dash in place of cents.
fn is_filler(c: char) -> bool {
    matches!(c, ' ' | '.' | ',' | '-' | '–' | '—' | '~' | '〜')
}

fn past_range(mut chars: impl Iterator<Item = char> + Clone) -> Vec<char> {
    let is_range = chars
        .clone()
        .take_while(|&c| is_filler(c))
        .any(|c| !matches!(c, ' ' | '.' | ','));
    chars
        .by_ref()
        .take(24)
        .skip_while(|&c| is_filler(c) || is_range && c.is_ascii_digit())
        .collect()
}

fn codes_of(spelling: &str) -> Option<&'static str> {
    let spelling = spelling.to_lowercase();
    let is_it =
        |(spellings, _): &&(&str, &str)| spellings.split(' ').any(|known| known == spelling);
    SPELLINGS.iter().find(is_it).map(|(_, codes)| *codes)
}

/// A sign that is not known here may mean anything. The codes of dollars end in D.
fn may_mean(sign: &str, code: &str) -> bool {
    match codes_of(sign) {
        Some(codes) => codes.split(' ').any(|ending| code.ends_with(ending)),
        None => !is_a_code(&sign.to_uppercase()) || sign.eq_ignore_ascii_case(code),
    }
}

fn currency_before(text: &str) -> Option<String> {
    let near = past_range(text.chars().rev());
    let word: Vec<char> = near
        .iter()
        .copied()
        .take_while(|c| c.is_alphabetic())
        .collect();
    currency(near.first(), word.into_iter().rev().collect())
}

fn currency_after(text: &str) -> Option<String> {
    let near = past_range(text.chars());
    currency(
        near.first(),
        near.iter().take_while(|c| c.is_alphabetic()).collect(),
    )
}

fn currency(nearest: Option<&char>, word: String) -> Option<String> {
    let sign = nearest
        .filter(|sign| SIGNS.contains(**sign))
        .map(char::to_string);
    sign.or_else(|| (is_a_code(&word) || codes_of(&word).is_some()).then_some(word))
}

pub fn is_a_code(word: &str) -> bool {
    word.len() == 3 && CODES.split(' ').any(|code| code == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_price_may_be_written_in_thousands_or_millions() {
        let shows = |text: &str, value: f64| Shown::read(text).includes(value);
        assert!(shows("86 m² • 95 M Ft", 95e6) && shows("109,9 millió Ft", 109.9e6));
        assert!(shows("$1.2M", 1.2e6) && shows("from €450k", 450e3) && shows("2,5 Mio. €", 2.5e6));
        assert!(!shows("109,9 M Ft", 109e6) && !shows("95 m² for 80 M Ft", 95e6));
    }

    #[test]
    fn prices_are_read_as_each_locale_writes_them() {
        for (text, value) in [
            ("$1,299.00", 1299.0),
            ("nur 1.299,00\u{a0}€", 1299.0),
            ("1\u{202f}299,50 €", 1299.5),
            ("CHF 1’299.–, oder 5 €", 1299.0),
            ("45,- € statt 50 €", 45.0),
            ("税込４，９８０円", 4980.0),
            ("1万2,800円", 12800.0),
            ("₹1,29,900", 129_900.0),
            ("10–20 EUR", 10.0),
            ("$4599", 45.99),
            ("MSC 2026 tickets: 45", 45.0),
        ] {
            assert!(Shown::read(text).includes(value), "{value} in {text}");
        }
        for text in ["$57, and 45 cm tall", "$450", "4,50 €", "$45.99"] {
            assert!(!Shown::read(text).includes(45.0), "{text}");
        }
    }
}
