//! Wording helpers, and the one way in which a site's text enters a message.

use std::fmt::Display;

use unicode_normalization::UnicodeNormalization;

pub const OPEN_QUOTE: char = '“';
pub const CLOSE_QUOTE: char = '”';
const QUOTED_CHARS: usize = 160;

/// Whose words a text holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    /// A path, a name or a line of the site.
    Site,
    /// A sentence or a command of ours, which may cite the site.
    Ours,
}

/// Marks untrusted text as quoted: one line, bounded, and unable to close its own quotes.
pub fn quote(untrusted: impl AsRef<str>) -> String {
    let inner = excerpt(untrusted.as_ref(), QUOTED_CHARS).replace([OPEN_QUOTE, CLOSE_QUOTE], "\"");
    format!("{OPEN_QUOTE}{inner}{CLOSE_QUOTE}")
}

/// A site's name for something, as code in a message.
pub fn code(untrusted: &str) -> String {
    format!(
        "`{}`",
        excerpt(untrusted, 200).replace(['`', OPEN_QUOTE, CLOSE_QUOTE], "'")
    )
}

/// At most `limit` characters of `text` on one line, ending in an ellipsis when cut.
pub fn excerpt(text: &str, limit: usize) -> String {
    // Most are a heading or a name, which stays as it is.
    let is_plain =
        || text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && !text.contains("  ");
    if text.len() <= limit && is_plain() {
        return text.trim_ascii().to_owned();
    }
    let words = text
        .split(|c: char| c.is_whitespace() || is_unprintable(c))
        .filter(|word| !word.is_empty());
    let mut chars = words
        .flat_map(|word| std::iter::once(' ').chain(word.chars()))
        .skip(1);
    let mut line: String = chars.by_ref().take(limit).collect();
    if chars.next().is_some() {
        line.push('…');
    }
    line
}

/// Controls, direction overrides, invisible tag characters and what XML forbids.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{061C}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{2069}')
        || matches!(
            c,
            '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}' | '\u{E0000}'..='\u{E007F}'
        )
}

/// One word of a POSIX shell command, on one line. shlex splits patterns into pieces that nobody can read.
pub fn shell_word(text: &str) -> String {
    let is_plain = !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"/._-:+%".contains(&byte));
    if is_plain {
        text.to_owned()
    } else {
        format!(
            "'{}'",
            text.replace(is_unprintable, " ").replace('\'', r"'\''")
        )
    }
}

/// "1 page", "2 pages".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "2,001".
pub fn with_thousands(number: usize) -> String {
    match number / 1_000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", with_thousands(thousands), number % 1_000),
    }
}

/// The first `shown` items, then how many are left.
pub fn some_of<T: Display>(items: impl IntoIterator<Item = T>, shown: usize) -> String {
    let mut items = items.into_iter();
    let listed = items
        .by_ref()
        .take(shown)
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ");
    match items.count() {
        0 => listed,
        rest => format!("{listed} and {rest} more"),
    }
}

/// In Unicode's form NFKC. Nothing combines with a space, so a word of ASCII, as most are, is passed through.
pub fn normalised(text: &str) -> String {
    let mut normal = String::with_capacity(text.len());
    for word in text.split_inclusive(' ') {
        match word.is_ascii() {
            true => normal.push_str(word),
            false => normal.extend(word.nfkc()),
        }
    }
    normal
}

/// Text folded for comparison, so that width, case, typographic marks and spacing do not count.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut spaced = false;
    for c in normalised(text).chars().flat_map(char::to_lowercase) {
        let c = match c {
            '\u{00AD}' | '\u{200B}'..='\u{200D}' | '\u{2060}' => continue,
            '‘' | '’' => '\'',
            '“' | '”' | '„' => '"',
            '\u{2010}'..='\u{2015}' => '-',
            other => other,
        };
        if c.is_whitespace() {
            spaced = true;
            continue;
        }
        // A space matters only between two words of a script that separates its words.
        if spaced && is_word_char(c) && folded.chars().next_back().is_some_and(is_word_char) {
            folded.push(' ');
        }
        spaced = false;
        folded.push(c);
    }
    folded
}

/// Whether folded text holds `phrase` at the start of a word, and not as part of a longer number.
pub fn mentions(folded: &str, phrase: &str) -> bool {
    let phrase = fold(phrase);
    let (Some(first), Some(last)) = (phrase.chars().next(), phrase.chars().next_back()) else {
        return false;
    };
    folded.match_indices(&phrase).any(|(start, _)| {
        let (before, after) = (&folded[..start], &folded[start + phrase.len()..]);
        let starts_inside = if first.is_ascii_digit() {
            number_goes_on(&mut before.chars().rev())
        } else {
            is_word_char(first) && before.chars().next_back().is_some_and(is_word_char)
        };
        let after = [".00", ",00"]
            .iter()
            .find_map(|cents| after.strip_prefix(cents))
            .unwrap_or(after);
        !(starts_inside || last.is_ascii_digit() && number_goes_on(&mut after.chars()))
    })
}

fn number_goes_on(neighbours: &mut impl Iterator<Item = char>) -> bool {
    match neighbours.next() {
        Some('.' | ',') => neighbours.next().is_some_and(|c| c.is_ascii_digit()),
        next => next.is_some_and(|c| c.is_ascii_digit()),
    }
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced_script(c)
}

/// Scripts that put no spaces between words: Thai, Lao, Khmer, kana and Han.
pub fn is_unspaced_script(c: char) -> bool {
    matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{1780}'..='\u{17FF}' | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}')
}

/// The candidate most like `given`.
pub fn nearest<'a>(given: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given = given.to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let holds = if candidate.contains(&given) { 0.5 } else { 0.0 };
        strsim::normalized_damerau_levenshtein(&given, &candidate) + holds
    };
    candidates
        .into_iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// Compiles a regular expression that is written in the source.
#[expect(
    clippy::expect_used,
    reason = "the pattern is made of constants, and the tests run each one"
)]
pub fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("a valid pattern")
}

#[expect(
    clippy::expect_used,
    reason = "the pattern is a constant, and the tests run each one"
)]
pub fn byte_pattern(source: &'static str) -> regex::bytes::Regex {
    regex::bytes::Regex::new(source).expect("a valid pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalising_word_by_word_gives_what_normalising_the_whole_does() {
        let (mut random, letters) = (
            fastrand::Rng::with_seed(1),
            [
                'a', 'e', ' ', '\u{301}', '\u{323}', '２', '\u{A0}', 'ﬁ', '´', '\u{1100}',
                '\u{1161}',
            ],
        );
        for _ in 0..2_000 {
            let text: String = (0..8)
                .map(|_| letters[random.usize(..letters.len())])
                .collect();
            assert_eq!(normalised(&text), text.nfkc().collect::<String>());
        }
    }

    #[test]
    fn a_phrase_is_not_found_inside_a_longer_number_or_word() {
        for (text, phrase, found) in [
            ("Only $45.", "$45", true),
            ("Only $ 45.00 today", "$45", true),
            ("Only $450", "$45", false),
            ("Only $45.99", "$45", false),
            ("within 130 days", "30 days", false),
            ("Within 30\u{a0}Days", "30 days", true),
            ("five seats", "seat", true),
            ("unseat", "seat", false),
            ("返品は３０日以内です", "30日", true),
            ("nur 45,00\u{202f}€", "45,00 €", true),
        ] {
            assert_eq!(mentions(&fold(text), phrase), found, "{phrase} in {text}");
        }
    }
}
