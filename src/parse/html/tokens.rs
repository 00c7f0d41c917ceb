//! The tokenizer of the HTML Standard, section 13.2.5, handing tags and text to a [`Sink`].
//!
//! It is written here because html5gum, which steps through the standard's states and copies each name and value, took
//! over a tenth of a scan's time. A seeded test holds it to html5gum, token for token.

use memchr::{memchr, memchr2, memmem};

use super::elements::Element;
use super::tag::Tag;

/// Attributes beyond these are not looked at.
const MAX_ATTRIBUTES: usize = 128;

/// How the content of an element that holds no markup is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Raw {
    Script,
    Text,
    /// With character references, as in `<title>`.
    EscapableText,
    /// To the end of the page.
    Endless,
}

pub trait Sink {
    fn open(&mut self, tag: &Tag) -> Option<Raw>;
    fn close(&mut self, name: &[u8]);
    fn text(&mut self, text: &[u8]);
    fn comment(&mut self, text: &[u8]);
    /// Inside SVG or MathML, where CDATA sections exist.
    fn in_foreign_content(&self) -> bool;
    /// After each piece of markup, with the offset of its end.
    fn wants_more(&mut self, _offset: usize) -> bool {
        true
    }
}

const SPACE: u8 = 1;
const ENDS_NAME: u8 = 2;
const CAPITAL: u8 = 4;
const EQUALS: u8 = 8;

const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0_u8);
    while byte.is_ascii() {
        classes[byte as usize] = match byte {
            b' ' | b'\t' | b'\n' | b'\x0C' | b'\r' => SPACE | ENDS_NAME,
            b'/' | b'>' => ENDS_NAME,
            b'A'..=b'Z' => CAPITAL,
            b'=' => EQUALS,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

pub fn tokenize(html: &str, sink: &mut impl Sink) {
    let mut tokenizer = Tokenizer {
        html,
        at: 0,
        tag: Tag::default(),
    };
    while tokenizer.at < html.len() {
        tokenizer.text(sink);
        // A tag that the page ends in the middle of is dropped.
        if tokenizer.markup(sink).is_none() || !sink.wants_more(tokenizer.at) {
            break;
        }
    }
}

struct Tokenizer<'a> {
    html: &'a str,
    at: usize,
    /// Kept for its list of attributes.
    tag: Tag<'a>,
}

impl<'a> Tokenizer<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.html.as_bytes()[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.html.as_bytes().get(self.at).copied()
    }

    /// The next so many bytes, or for none all that is left.
    fn take(&mut self, length: Option<usize>) -> &'a str {
        let start = self.at;
        self.at = length.map_or(self.html.len(), |length| start + length);
        &self.html[start..self.at]
    }

    /// Up to the next `<`.
    fn text(&mut self, sink: &mut impl Sink) {
        let rest = self.rest();
        if rest.first() == Some(&b'<') {
            return;
        }
        match memchr2(b'<', b'&', rest) {
            Some(length) if rest[length] == b'&' => {
                sink.text(htmlize::unescape(self.take(memchr(b'<', rest))).as_bytes())
            }
            length => sink.text(self.take(length).as_bytes()),
        }
    }

    fn markup(&mut self, sink: &mut impl Sink) -> Option<()> {
        match self.rest() {
            [b'<', first, ..] if first.is_ascii_alphabetic() => {
                self.read_tag(1)?;
                if let Some(raw) = sink.open(&self.tag) {
                    self.raw_text(raw, sink);
                }
            }
            [b'<', b'/', first, ..] if first.is_ascii_alphabetic() => self.end_tag(sink)?,
            [b'<', b'/', b'>', ..] => self.at += 3,
            [b'<', b'!', b'-', b'-', ..] => self.comment(sink),
            [b'<', b'!', rest @ ..]
                if rest.starts_with(b"[CDATA[") && sink.in_foreign_content() =>
            {
                sink.text(self.up_to("<![CDATA[", "]]>").as_bytes())
            }
            [b'<', b'!', rest @ ..]
                if rest
                    .get(..7)
                    .is_some_and(|word| word.eq_ignore_ascii_case(b"doctype")) =>
            {
                self.skip_doctype()
            }
            [b'<', b'!' | b'?', ..] | [b'<', b'/', _, ..] => {
                sink.comment(self.up_to("<!", ">").as_bytes())
            }
            [] => {}
            _ => sink.text(self.take(Some(1)).as_bytes()),
        }
        Some(())
    }

    /// Skips as many bytes as `opening` has, and gives what comes before `end`.
    fn up_to(&mut self, opening: &str, end: &str) -> &'a str {
        self.at += opening.len();
        let inside = self.take(memmem::find(self.rest(), end.as_bytes()));
        self.at = (self.at + end.len()).min(self.html.len());
        inside
    }

    fn skip_doctype(&mut self) {
        self.up_to("<!", ">");
    }

    /// It ends at `-->` or `--!>`, and the first of those may share its dashes with the start.
    fn comment(&mut self, sink: &mut impl Sink) {
        let rest = self.rest();
        let ends_it = |&at: &usize| {
            at >= 4 && rest[..at].ends_with(b"--") || at >= 7 && rest[..at].ends_with(b"--!")
        };
        let end = memchr::memchr_iter(b'>', rest).find(ends_it);
        let inside = &rest[4..end.unwrap_or(rest.len())];
        let inside = [&b"--!"[..], b"--", b"-"]
            .into_iter()
            .find_map(|dashes| inside.strip_suffix(dashes))
            .unwrap_or(inside);
        sink.comment(inside);
        self.take(end.map(|end| end + 1));
    }

    /// Nearly all are a name in small letters and nothing else.
    fn end_tag(&mut self, sink: &mut impl Sink) -> Option<()> {
        let rest = &self.rest()["</".len()..];
        let length = rest
            .iter()
            .position(|&byte| is(byte, ENDS_NAME | CAPITAL))?;
        if rest[length] == b'>' {
            self.at += "</>".len() + length;
            sink.close(&rest[..length]);
        } else {
            self.read_tag("</".len())?;
            sink.close(self.tag.name());
        }
        Some(())
    }

    fn read_tag(&mut self, opening: usize) -> Option<()> {
        self.tag.offset = self.at;
        self.at += opening;
        let (name, has_capitals) = self.name(ENDS_NAME);
        self.tag.name = name.into();
        if has_capitals {
            self.tag.name.to_mut().make_ascii_lowercase();
        }
        self.tag.element = Element::named(self.tag.name());
        self.tag.attributes.clear();
        self.tag.self_closing = false;
        loop {
            match self.peek()? {
                b'>' => break,
                b'/' => {
                    self.at += 1;
                    self.tag.self_closing = self.peek()? == b'>';
                }
                byte if is(byte, SPACE) => self.at += 1,
                _ => self.attribute()?,
            }
        }
        self.at += 1;
        Some(())
    }

    /// Its first byte belongs to it, whatever that is. Also tells whether it has capitals.
    #[inline(always)]
    fn name(&mut self, ends: u8) -> (&'a str, bool) {
        let rest = self.rest();
        let (mut length, mut classes) = (1, CLASSES[usize::from(rest[0])]);
        while let Some(class) = rest
            .get(length)
            .map(|&byte| CLASSES[usize::from(byte)])
            .filter(|class| class & ends == 0)
        {
            classes |= class;
            length += 1;
        }
        (self.take(Some(length)), classes & CAPITAL != 0)
    }

    fn skip_spaces(&mut self) -> Option<u8> {
        while is(self.peek()?, SPACE) {
            self.at += 1;
        }
        self.peek()
    }

    /// It is kept as it is written, and changed in its place in the few cases that need it. That spares a copy.
    fn attribute(&mut self) -> Option<()> {
        let (name, has_capitals) = self.name(ENDS_NAME | EQUALS);
        let (value, has_references) = match self.skip_spaces()? {
            b'=' => self.value()?,
            _ => ("", false),
        };
        if self.tag.attributes.len() < MAX_ATTRIBUTES {
            self.tag.attributes.extend(
                [(name, value)]
                    .iter()
                    .map(|&(name, value)| (name.into(), value.into())),
            );
            if has_capitals || has_references {
                *self.tag.attributes.last_mut()? = (
                    name.to_ascii_lowercase().into(),
                    htmlize::unescape_attribute(value),
                );
            }
        }
        Some(())
    }

    /// Also tells whether it may have character references.
    fn value(&mut self) -> Option<(&'a str, bool)> {
        self.at += 1;
        let quote @ (b'"' | b'\'') = self.skip_spaces()? else {
            let length = self
                .rest()
                .iter()
                .position(|&byte| is(byte, SPACE) || byte == b'>')?;
            let value = self.take(Some(length));
            return Some((value, value.contains('&')));
        };
        self.at += 1;
        let rest = self.rest();
        let first = memchr2(quote, b'&', rest)?;
        let has_references = rest[first] == b'&';
        let value = self.take(Some(if has_references {
            memchr(quote, rest)?
        } else {
            first
        }));
        self.at += 1;
        Some((value, has_references))
    }

    /// Leaves the end tag to be read as any other.
    fn raw_text(&mut self, raw: Raw, sink: &mut impl Sink) {
        let rest = self.rest();
        let length = match raw {
            Raw::Endless => None,
            Raw::Script => script_length(rest),
            Raw::Text | Raw::EscapableText => memmem::find_iter(rest, "</")
                .find(|&at| starts_with_name(&rest[at + 2..], self.tag.name())),
        };
        let text = self.take(length);
        if raw == Raw::EscapableText {
            sink.text(htmlize::unescape(text).as_bytes());
        } else {
            sink.text(text.as_bytes());
        }
    }
}

fn starts_with_name(bytes: &[u8], name: &[u8]) -> bool {
    bytes
        .get(name.len())
        .is_some_and(|&next| is(next, ENDS_NAME))
        && bytes[..name.len()].eq_ignore_ascii_case(name)
}

/// After `<!--` and `<script`, the next `</script>` ends only that inner one. Old pages that write scripts rely on it.
fn script_length(script: &[u8]) -> Option<usize> {
    let (mut in_comment, mut in_inner_script) = (false, false);
    for at in memchr::memchr2_iter(b'<', b'>', script) {
        match &script[at..] {
            [b'>', ..] if script[..at].ends_with(b"--") => {
                (in_comment, in_inner_script) = (false, false)
            }
            [b'<', b'!', b'-', b'-', ..] => in_comment = true,
            [b'<', b'/', rest @ ..]
                if starts_with_name(rest, b"script") && !std::mem::take(&mut in_inner_script) =>
            {
                return Some(at);
            }
            [b'<', rest @ ..] if in_comment && starts_with_name(rest, b"script") => {
                in_inner_script = true
            }
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use html5gum::{DefaultEmitter, State, Token};

    use super::*;

    /// Each token as text, with neighbouring texts joined.
    #[derive(Default, Debug, PartialEq)]
    struct Log(Vec<String>);

    impl Log {
        fn start(
            &mut self,
            name: &[u8],
            attributes: BTreeMap<Vec<u8>, Vec<u8>>,
            self_closing: bool,
        ) {
            self.0
                .push(format!("<{name:?} {attributes:?} {self_closing}"));
        }
    }

    impl Sink for Log {
        fn open(&mut self, tag: &Tag) -> Option<Raw> {
            let mut attributes = BTreeMap::new();
            for (name, value) in tag.attributes() {
                attributes.entry(name.to_vec()).or_insert(value.to_vec());
            }
            self.start(tag.name(), attributes, tag.self_closing);
            tag.element.raw_content()
        }

        fn close(&mut self, name: &[u8]) {
            self.0.push(format!("</{name:?}"));
        }

        fn text(&mut self, text: &[u8]) {
            let text = String::from_utf8_lossy(text);
            match self.0.last_mut().filter(|last| last.starts_with('"')) {
                Some(last) => *last += &text,
                None if text.is_empty() => {}
                None => self.0.push(format!("\"{text}")),
            }
        }

        fn comment(&mut self, _: &[u8]) {
            self.0.push("comment".into());
        }

        fn in_foreign_content(&self) -> bool {
            false
        }
    }

    fn by_html5gum(html: &str) -> Log {
        let (mut log, mut tokens) = (
            Log::default(),
            html5gum::Tokenizer::new_with_emitter(html, DefaultEmitter::<()>::default()),
        );
        while let Some(Ok(token)) = tokens.next() {
            match token {
                Token::StartTag(tag) => {
                    let attributes = tag
                        .attributes
                        .iter()
                        .map(|(name, value)| (name.to_vec(), value.to_vec()));
                    log.start(&tag.name, attributes.collect(), tag.self_closing);
                    tokens.set_state(match Element::named(&tag.name).raw_content() {
                        Some(Raw::Script) => State::ScriptData,
                        Some(Raw::Text) => State::RawText,
                        Some(Raw::EscapableText) => State::RcData,
                        Some(Raw::Endless) => State::PlainText,
                        None => State::Data,
                    });
                }
                Token::EndTag(tag) => log.close(&tag.name),
                Token::String(text) => log.text(&text),
                Token::Doctype(_) | Token::Error(_) => {}
                _ => log.comment(b""),
            }
        }
        log
    }

    #[test]
    fn it_gives_the_tokens_that_html5gum_does() {
        const PIECES: &str = "<|>|</|/>|/|<a|<DIV|<p |</a>|<script>|</script>|<script |</SCRIPT |<title>|</title>|<style>|</style|<!--|-->|--!>|-|--|<!|\
            <!doctype |<![CDATA[|]]>| |\n|=|\"|'| href=| Id=\"|b|é|語|&|&amp;|&amp|&lt|&notit;|&not|&#x41;|&#150;|&#|&#0;|&nbsp;|;|1";
        let (mut random, pieces): (_, Vec<&str>) =
            (fastrand::Rng::with_seed(5), PIECES.split('|').collect());
        for _ in 0..30_000 {
            let html: String = (0..random.usize(..16))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let mut log = Log::default();
            tokenize(&html, &mut log);
            assert_eq!(log, by_html5gum(&html), "{html:?}");
        }
    }
}
