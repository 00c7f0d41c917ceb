//! The numbers in a text, each with what it counts.

use std::sync::LazyLock;

use regex::Regex;

use super::letters::{CURRENCY_SIGNS, plain_digit};
use crate::text::{is_unspaced_script, normalised, pattern};

/// Words after a number that are no unit.
const CONNECTIVES: &[&str] = &[
    "a", "an", "and", "or", "to", "of", "in", "on", "at", "is", "the", "for", "with", "if",
];

pub static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+(?:[.,:][0-9]+)*"));

const MONEY: &str = "money";
const MEASURES: &str = "kb|mb|gb|tb|second|minute|hour|day|week|month|year";

/// A figure with its currency or its measure.
pub static QUANTITY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[$€£¥₹₩₽₺]|[0-9]+(?:[.,:][0-9]+)*(?i:k\b|[ -]?(?:kb|mb|gb|tb|second|minute|hour|day|week|month|year)s?\b)?",
    )
});

pub struct Figure {
    /// Without thousands separators and empty cents, and after its currency's sign.
    pub value: String,
    /// What it counts: money, the word after it, or failing that the words around it.
    pub unit: String,
    pub written: String,
}

/// The text as its figures are read: with plain digits, and with raised cents after a point.
pub fn plainly(text: &str) -> String {
    static CENTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"([$€£][0-9,]+)\^([0-9]{2})\b"));
    let text: String = if text.is_ascii() {
        text.to_owned()
    } else {
        normalised(text).chars().map(plain_digit).collect()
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
            .trim_start_matches(|c| CURRENCY_SIGNS.contains(c))
    }

    /// Its value, with its unit if that is one of size or time.
    pub fn quantity(&self) -> (&str, &str) {
        (
            &self.value,
            if MEASURES.split('|').any(|measure| measure == self.unit) {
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
        figure(
            &text[..number.start()],
            number.as_str(),
            &text[number.end()..],
        )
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
    let (word, previous) = (
        first_word(after.chars()),
        first_word(
            before
                .chars()
                .rev()
                .take(40)
                .skip_while(|c| !c.is_alphanumeric()),
        ),
    );
    if word.is_empty() || CONNECTIVES.contains(&word.to_lowercase().as_str()) {
        let unit = if previous.is_empty() {
            String::new()
        } else {
            format!("{previous} {word}").to_lowercase()
        };
        return Figure {
            value,
            unit,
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
        unit: word.to_lowercase().trim_end_matches('s').into(),
        written: format!("{number}{space}{word}"),
    }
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
    use super::plain_number;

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
