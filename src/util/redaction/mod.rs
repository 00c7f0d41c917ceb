//! Takes secrets out of text, in whatever spelling a site or a command gives them.

pub mod site_text;

pub use site_text::SiteText;

use std::ops::Range;

use aho_corasick::AhoCorasick;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::text::{CLOSE_QUOTE, OPEN_QUOTE, Voice, excerpt};

/// Shorter values, such as `1` or `on`, occur in ordinary text, which their removal would garble.
pub const SHORTEST_SECRET: usize = 4;
/// A secret of letters alone, up to this long, may be a word of our own sentences.
const LONGEST_WORD: usize = 12;
const REDACTED: &str = "REDACTED";
const QUOTES: [char; 4] = ['"', '\'', '`', '\\'];
/// They stand in paths and commands, among the site's text.
const OUR_NAMES: [&str; 2] = ["readygate-no-such-page", "readygate"];

pub struct Redactor {
    /// Text is searched as it is and with its escapes undone, since a `%` before a secret would pass for an escape.
    searches: Vec<Search>,
}

struct Search {
    read: fn(&str) -> Spelling,
    secrets: Vec<Vec<u8>>,
    finder: AhoCorasick,
}

/// A text in lower case, with the place in the original of each byte.
#[derive(Default)]
struct Spelling {
    bytes: Vec<u8>,
    places: Vec<Range<usize>>,
}

impl Redactor {
    /// None if there is nothing to remove.
    pub fn new(secrets: &[String]) -> Option<Self> {
        let forms: Vec<String> = secrets.iter().flat_map(|secret| forms_of(secret)).collect();
        let search = |read: fn(&str) -> Spelling| {
            let mut secrets: Vec<Vec<u8>> = forms.iter().map(|form| read(form).bytes).collect();
            secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
            let finder = AhoCorasick::new(&secrets).ok()?;
            (!secrets.is_empty()).then_some(Search {
                read,
                secrets,
                finder,
            })
        };
        let searches: Vec<Search> = [literal, unescaped]
            .into_iter()
            .filter_map(search)
            .collect();
        (!searches.is_empty()).then_some(Self { searches })
    }

    pub fn redact(&self, text: &mut String, voice: Voice) {
        let mut spans: Vec<Range<usize>> = self
            .searches
            .iter()
            .flat_map(|search| search.spans(text, voice))
            .collect();
        if spans.is_empty() {
            return;
        }
        spans.sort_by_key(|span| span.start);
        let (mut kept, mut done) = (String::new(), 0);
        for span in spans {
            if span.start >= done {
                kept.extend([&text[done..text.floor_char_boundary(span.start)], REDACTED]);
            }
            done = done.max(text.ceil_char_boundary(span.end));
        }
        *text = kept + &text[done..];
    }
}

impl Search {
    fn spans(&self, text: &str, voice: Voice) -> Vec<Range<usize>> {
        let Spelling { bytes, places } = (self.read)(text);
        let whole = self
            .finder
            .find_overlapping_iter(&bytes)
            .map(|found| (found.pattern().as_usize(), found.range()));
        let in_text = |(secret, span): (usize, Range<usize>)| {
            let span = text.floor_char_boundary(places[span.start].start)..places[span.end - 1].end;
            let secret = &self.secrets[secret];
            let is_a_word =
                secret.len() <= LONGEST_WORD && secret.iter().all(u8::is_ascii_alphabetic);
            (!is_a_word || !is_our_word(text, span.start, voice)).then_some(span)
        };
        whole
            .chain(self.cut_short(&bytes))
            .filter_map(in_text)
            .collect()
    }

    /// A quotation that was cut may end in the first part of a secret, and in half an escape after that.
    fn cut_short(&self, bytes: &[u8]) -> Vec<(usize, Range<usize>)> {
        let mut found = Vec::new();
        for cut in memchr::memmem::find_iter(bytes, "…") {
            let escape = (cut.saturating_sub(2)..cut).find(|&at| bytes[at] == b'%');
            for end in escape.into_iter().chain([cut]) {
                for (number, secret) in self.secrets.iter().enumerate() {
                    let length = (SHORTEST_SECRET..secret.len())
                        .rfind(|&length| bytes[..end].ends_with(&secret[..length]));
                    found.extend(length.map(|length| (number, end - length..cut)));
                }
            }
        }
        found
    }
}

fn forms_of(secret: &str) -> Vec<String> {
    let as_we_quote_it = excerpt(secret, usize::MAX).replace([OPEN_QUOTE, CLOSE_QUOTE], "\"");
    // A quote at either end would take the one that closes a shell word with it.
    let inside = |text: &str| text.trim_matches(QUOTES).trim().to_owned();
    // What looks like an escape within a secret no longer does once it is encoded.
    let in_a_url = utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string();
    let whole = [
        inside(secret),
        inside(&as_we_quote_it),
        in_a_url,
        STANDARD.encode(secret),
    ];
    whole
        .into_iter()
        .chain((0..3).flat_map(|shift| within_base64(secret, shift)))
        .collect()
}

/// The letters that stand for nothing but the secret, where it starts so many bytes into a group of three.
fn within_base64(secret: &str, shift: usize) -> impl Iterator<Item = String> {
    /// Fewer letters, in any case, would occur by chance.
    const SHORTEST: usize = 8;
    let bytes = [&[0; 2][..shift], secret.as_bytes()].concat();
    let own = (shift * 8).div_ceil(6)..bytes.len() * 8 / 6;
    let forms = [STANDARD, URL_SAFE]
        .map(|alphabet| alphabet.encode(&bytes).get(own.clone()).map(str::to_owned));
    forms
        .into_iter()
        .flatten()
        .filter(|form| form.len() >= SHORTEST)
}

fn literal(text: &str) -> Spelling {
    Spelling {
        bytes: text.to_ascii_lowercase().into_bytes(),
        places: (0..text.len()).map(|at| at..at + 1).collect(),
    }
}

/// With the escapes of URLs, JSON and HTML undone, any spacing as one space, and no quotes or backslashes.
fn unescaped(text: &str) -> Spelling {
    let (mut spelling, mut at) = (Spelling::default(), 0);
    while at < text.len() {
        let escape = escape_at(&text.as_bytes()[at..]);
        let (meant, length) = escape
            .as_ref()
            .map_or((&text.as_bytes()[at..=at], 1), |(meant, length)| {
                (meant, *length)
            });
        for &byte in meant {
            let is_space = byte == b'+' || byte.is_ascii_whitespace();
            let is_dropped =
                QUOTES.contains(&char::from(byte)) || is_space && spelling.bytes.ends_with(b" ");
            if !is_dropped {
                spelling.bytes.push(if is_space {
                    b' '
                } else {
                    byte.to_ascii_lowercase()
                });
                spelling.places.push(at..at + length);
            }
        }
        at += length;
    }
    spelling
}

/// What an escape at the start stands for, and its length.
fn escape_at(rest: &[u8]) -> Option<(Vec<u8>, usize)> {
    let hex = |digits: Range<usize>| {
        rest.get(digits)?.iter().try_fold(0, |value, &digit| {
            Some(value * 16 + char::from(digit).to_digit(16)?)
        })
    };
    match rest {
        [b'%', ..] => {
            // Each time that a URL is put inside another, its `%` becomes `%25`.
            let mut start = 1;
            while hex(start..start + 2) == Some(0x25) && hex(start + 2..start + 4).is_some() {
                start += 2;
            }
            Some((vec![hex(start..start + 2)? as u8], start + 2))
        }
        [b'\\', b'u', ..] => Some((char::from_u32(hex(2..6)?)?.to_string().into(), 6)),
        [b'&', ..] => {
            let length = rest.iter().take(10).position(|&byte| byte == b';')? + 1;
            let written = std::str::from_utf8(&rest[..length]).ok()?;
            let meant = htmlize::unescape(written);
            (meant.chars().count() == 1).then(|| (meant.into_owned().into(), length))
        }
        _ => None,
    }
}

/// In our sentences and commands, a site's text stands in quotes, in code, in a path, or as the phrase that grep looks for.
fn is_our_word(text: &str, at: usize, voice: Voice) -> bool {
    let is_inside = |name: &&str| {
        text.match_indices(name)
            .any(|(start, _)| (start..start + name.len()).contains(&at))
    };
    if OUR_NAMES.iter().any(is_inside) {
        return true;
    }
    let before = &text[..at];
    let start = before.trim_end_matches(|c: char| !c.is_whitespace()).len();
    let word = text[start..]
        .split_whitespace()
        .next()
        .unwrap_or_default()
        .trim_matches(|c: char| !c.is_alphanumeric() && c != '/');
    let is_a_path = word.starts_with('/') && word != "/dev/null"
        || word.contains('/') && word.contains(['.', ':']);
    let is_quoted = before.rfind(OPEN_QUOTE) > before.rfind(CLOSE_QUOTE);
    let is_a_phrase = before.rfind(" -F -e ") > before.rfind(" || ");
    // A flag, a table of the policy, a tag, a check or a command of ours.
    let is_our_code = |code: &str| {
        code.starts_with(['-', '[', '<']) || code.starts_with("readygate") || word.contains('/')
    };
    let code = before
        .rfind('`')
        .filter(|_| before.matches('`').count() % 2 == 1);
    let is_a_name = code.is_some_and(|tick| !is_our_code(&text[tick + 1..]));
    voice == Voice::Ours && !(is_a_path || is_quoted || is_a_phrase || is_a_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(secret: &str, text: &str, voice: Voice) -> String {
        let mut text = text.to_owned();
        Redactor::new(&[secret.into()])
            .unwrap()
            .redact(&mut text, voice);
        text
    }

    #[test]
    fn a_secret_goes_in_every_spelling() {
        for (secret, echo) in [
            ("a/b+Zq7==", "a/b%2BZq7%3D%3D"),
            ("a/b+Zq7==", "a%252Fb%252bZq7%253D%253D"),
            ("a/b+Zq7==", "a/b Zq7=="),
            ("a/b+Zq7==", r"a\/b\u002BZq7\u003d="),
            ("a/b+Zq7==", "a&#x2F;b&plus;Zq7&#61;="),
            ("a/b+Zq7==", "YS9iK1pxNz09"),
            ("it's a key", r"it'\''s%20a+key"),
            ("say \"hi\"  9", "say%20%22hi%22%209"),
            ("50%41 off", "50%2541%20off"),
            ("clé-7", "cl%C3%A9-7"),
            ("key\u{a0}no 7", "key no 7"),
            ("a&amp;b7", "a%26amp%3Bb7"),
        ] {
            assert_eq!(
                redacted(secret, &format!("/x?t={echo}&é"), Voice::Ours),
                "/x?t=REDACTED&é",
                "{echo}"
            );
        }
        assert_eq!(
            redacted("abcdef12", "100%abcdef12", Voice::Ours),
            "100%REDACTED"
        );
        assert_eq!(
            redacted("a/b+Zq7==", "“a/b%2BZq7%3…”", Voice::Ours),
            "“REDACTED…”"
        );
    }

    #[test]
    fn a_secret_goes_from_within_longer_base64() {
        const SECRET: &str = "s3cr3t~token???";
        for (before, alphabet) in [
            ("", URL_SAFE),
            ("t", STANDARD),
            ("t=", URL_SAFE),
            ("?t=", STANDARD),
        ] {
            let state = alphabet.encode(format!("{before}{SECRET}&a"));
            let left = redacted(SECRET, &state, Voice::Site);
            assert!(
                left.contains(REDACTED) && left.len() <= state.len() - 19 + REDACTED.len(),
                "{left}"
            );
        }
    }

    #[test]
    fn a_secret_that_is_a_word_goes_only_where_the_site_speaks() {
        let ours = "The page fails `page/h1`; raise `--max-pages` for “/readygate-no-such-page”.";
        assert_eq!(redacted("page", ours, Voice::Ours), ours);
        for theirs in [
            "Its title is “A page”",
            "`get_page` is gone",
            "curl http://a.example/page",
            "grep -F -e 'a page' x",
        ] {
            assert_eq!(
                redacted("page", theirs, Voice::Ours),
                theirs.replace("page", REDACTED)
            );
        }
        assert_eq!(redacted("page", "A page", Voice::Site), "A REDACTED");
    }
}
