//! The numbers in a text, each with what it counts.

use std::sync::LazyLock;

use regex::Regex;

use super::letters::{CURRENCY_SIGNS, ends_in_a_minus, plain_digit};
use crate::util::text::{is_unspaced_script, normalised, pattern};

pub static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+(?:[.,:][0-9]+)*"));

const MONEY: &str = "money";
const MEASURES: &str = "kb|mb|gb|tb|second|minute|hour|day|week|month|year";

/// A figure with its currency or its measure.
pub static QUANTITY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"[{CURRENCY_SIGNS}]|[0-9]+(?:[.,:][0-9]+)*(?i:k\b|[ -]?(?:{MEASURES})s?\b)?"
    ))
});

pub struct Figure {
    /// Without thousands separators and empty cents, and after its currency's sign.
    pub value: String,
    /// What it counts: money, or the word after it. Empty for a number that counts nothing.
    pub unit: String,
    pub written: String,
}

/// The text as its figures are read: with plain digits, and with raised cents after a point.
pub fn plainly(text: &str) -> String {
    static CENTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"([$€£][0-9,]+)\^([0-9]{2})\b"));
    /// It parts two clauses, and would pass for a thousands separator once it is narrow.
    static WIDE_COMMA: LazyLock<Regex> = LazyLock::new(|| pattern("([0-9])，"));
    let text: String = if text.is_ascii() {
        text.to_owned()
    } else {
        normalised(&WIDE_COMMA.replace_all(text, "$1, "))
            .chars()
            .map(plain_digit)
            .collect()
    };
    if text.contains('^') {
        CENTS.replace_all(&text, "$1.$2").into_owned()
    } else {
        text
    }
}

impl Figure {
    pub fn is_money(&self) -> bool {
        self.unit == MONEY
    }

    /// "$12" and "12 dollars" are the same fact.
    pub fn amount(&self) -> &str {
        self.value
            .trim_start_matches(|c| c == '-' || CURRENCY_SIGNS.contains(c))
    }

    /// Its value, with its unit if that is one of size or time.
    pub fn quantity(&self) -> (&str, &str) {
        (
            &self.value,
            if is_a_measure(&self.unit) {
                &self.unit
            } else {
                ""
            },
        )
    }
}

/// `text` is as [`plainly`] gives it.
pub fn of(text: &str) -> impl Iterator<Item = Figure> {
    NUMBER.find_iter(text).map(|number| {
        let before = &text[..number.start()];
        let mut figure = figure(before, number.as_str(), &text[number.end()..]);
        if ends_in_a_minus(before.as_bytes()) {
            figure.value.insert(0, '-');
            figure.written.insert(0, '-');
        }
        figure
    })
}

fn figure(before: &str, number: &str, after: &str) -> Figure {
    let after_thousands = after
        .strip_prefix(['k', 'K'])
        .filter(|rest| !rest.starts_with(char::is_alphanumeric));
    if let Some((rest, thousands)) = after_thousands.zip(number.parse::<f64>().ok()) {
        return figure(before, &format!("{:.0}", thousands * 1_000.0), rest);
    }
    let (before, after) = (
        before.trim_end_matches(' '),
        after.trim_start_matches([' ', '-']),
    );
    let is_currency = |c: &char| CURRENCY_SIGNS.contains(*c);
    let starts_a_number = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    let sign_after = after
        .chars()
        .next()
        .filter(|sign| is_currency(sign) && !starts_a_number(&after[sign.len_utf8()..]));
    let value = plain_number(number);
    if let Some(sign) = before
        .chars()
        .next_back()
        .filter(is_currency)
        .or(sign_after)
    {
        let written = if before.ends_with(sign) {
            format!("{sign}{number}")
        } else {
            format!("{number} {sign}")
        };
        return Figure {
            value: format!("{sign}{value}"),
            unit: MONEY.into(),
            written,
        };
    }
    let word = first_word(after.chars());
    let unit = word.to_lowercase().trim_end_matches('s').to_owned();
    // In "ISO 27001 certified" the number is part of a name.
    let previous = before
        .chars()
        .rev()
        .take(20)
        .take_while(|c| c.is_alphabetic());
    let is_a_name =
        previous.last().is_some_and(char::is_uppercase) && word != "%" && !is_a_measure(&unit);
    if word.is_empty() || is_a_name || only_joins_phrases(&word) {
        return Figure {
            value,
            unit: String::new(),
            written: number.into(),
        };
    }
    let space = if word.starts_with(|c: char| c == '%' || is_unspaced_script(c)) {
        ""
    } else {
        " "
    };
    Figure {
        value,
        unit,
        written: format!("{number}{space}{word}"),
    }
}

/// The shortest words of a language, such as "and" or "und", count nothing. An abbreviation has a capital or no vowel, or starts a measure.
fn only_joins_phrases(word: &str) -> bool {
    const SHORT: usize = 3;
    let lower = word.to_lowercase();
    let is_an_abbreviation = word != lower
        || !lower.contains(['a', 'e', 'i', 'o', 'u', 'y'])
        || MEASURES
            .split('|')
            .any(|measure| measure.get(..SHORT) == Some(&lower));
    word.len() <= SHORT && !is_an_abbreviation
}

fn is_a_measure(unit: &str) -> bool {
    MEASURES.split('|').any(|measure| measure == unit)
}

fn first_word(characters: impl Iterator<Item = char>) -> String {
    let mut characters = characters.peekable();
    match characters.next_if(|&c| c == '%' || is_unspaced_script(c)) {
        Some(alone) => alone.into(),
        None => characters
            .take(20)
            .take_while(|c| c.is_alphabetic())
            .collect(),
    }
}

/// `5,000`, `5.000` and `5000` are one, and so are `12.50`, `12,5` and `12.5`. A version keeps all of its parts.
pub fn plain_number(number: &str) -> String {
    let mut groups: Vec<&str> = number.split(['.', ',']).collect();
    let fraction = match groups[..] {
        [_, .., last] if last.len() != 3 || groups[0] == "0" => groups.pop(),
        _ => None,
    };
    if groups[1..].iter().any(|group| group.len() != 3) {
        return number.to_owned();
    }
    let whole = groups.concat();
    let whole = whole.trim_start_matches('0');
    match fraction.map(|fraction| fraction.trim_end_matches('0')) {
        None | Some("") => whole.to_owned(),
        Some(fraction) => format!("{whole}.{fraction}"),
    }
}

#[cfg(test)]
mod tests {
    use super::{of, plain_number};

    #[test]
    fn a_short_word_is_a_unit_only_if_it_is_a_measure_or_an_abbreviation() {
        let units = |text: &str| of(text).map(|figure| figure.unit).collect::<Vec<_>>();
        assert_eq!(units("step 3 of 4 and 5 und 6 y 7 for"), [""; 5]);
        assert_eq!(
            units("a 3 day trial, 5 kg, 6 min, 8 Jul, 2 API, 9%, 4 pots, 7 人"),
            ["day", "kg", "min", "jul", "api", "%", "pot", "人"]
        );
    }

    #[test]
    fn numbers_are_compared_by_value_and_versions_by_their_parts() {
        for (a, b) in [
            ("5,000", "5000"),
            ("5.000", "5000"),
            ("12.50", "12,5"),
            ("1,200.00", "1200"),
            ("07", "7"),
        ] {
            assert_eq!(plain_number(a), plain_number(b));
        }
        for (a, b) in [
            ("4.2.0", "4.2.1"),
            ("4.2.10", "4.2.1"),
            ("0.125", "125"),
            ("12.5", "125"),
        ] {
            assert_ne!(plain_number(a), plain_number(b));
        }
    }
}
