//! Prices as pages write them, in any locale.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::text::pattern;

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
const WORDS: &[&str] = &[
    "eur", "euro", "euros", "dollar", "dollars", "pound", "pounds", "yen", "kr", "zł", "kč", "ft",
    "fr", "rs", "rp", "lei", "руб", "tl", "r",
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
    bare_values: Vec<i64>,
}

impl Shown {
    pub fn read(text: &str) -> Self {
        let text = text
            .nfkc()
            .collect::<String>()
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
            if currency_before(&text[..number.start()]) || currency_after(&text[number.end()..]) {
                shown.priced_values.extend(readings);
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
        shown
    }

    pub fn includes(&self, value: f64) -> bool {
        let values = if self.priced_values.is_empty() {
            &self.bare_values
        } else {
            &self.priced_values
        };
        let has = |value: f64| values.binary_search(&hundredths(value)).is_ok();
        // Zero is shown as a word, and raised cents run into the units: 45<sup>99</sup>.
        value == 0.0 || has(value) || value.fract() != 0.0 && has(value * 100.0)
    }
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

fn currency_before(text: &str) -> bool {
    let near = past_range(text.chars().rev());
    let word: Vec<char> = near
        .iter()
        .copied()
        .take_while(|c| c.is_alphabetic())
        .collect();
    near.first().is_some_and(|&c| SIGNS.contains(c))
        || is_currency_word(&word.into_iter().rev().collect::<String>())
}

fn currency_after(text: &str) -> bool {
    let near = past_range(text.chars());
    near.first().is_some_and(|&c| SIGNS.contains(c))
        || is_currency_word(
            &near
                .into_iter()
                .take_while(|c| c.is_alphabetic())
                .collect::<String>(),
        )
}

fn is_currency_word(word: &str) -> bool {
    word.len() == 3 && CODES.split(' ').any(|code| code == word)
        || WORDS.contains(&word.to_lowercase().as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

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
