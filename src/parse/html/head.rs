//! What a page's `<head>` says of it, and where an element can be added to it.

use super::elements::{belongs_in_head, raw_content};
use super::tag::Tag;
use super::tokens::{self, Raw, Sink};
use crate::text::excerpt;

const CHARACTERS: usize = 500;
/// What templates write for a value that was never set.
const UNSET: [&str; 4] = ["", "None", "null", "undefined"];

#[derive(Default)]
pub struct Head {
    pub description: Option<String>,
    pub site_name: Option<String>,
    pub language: Option<String>,
    pub base: Option<String>,
    /// The offset after its last element, whether or not it has tags of its own.
    pub end: usize,
}

impl Head {
    pub fn of(html: &str) -> Self {
        let mut reader = Reader::default();
        tokens::tokenize(html, &mut reader);
        reader.head
    }
}

#[derive(Default)]
struct Reader {
    head: Head,
    /// How many elements with content, such as `<title>` or `<noscript>`, are open.
    depth: usize,
    has_ended: bool,
}

fn has_content(name: &[u8]) -> bool {
    matches!(name, b"noscript" | b"template") || raw_content(name).is_some()
}

impl Sink for Reader {
    fn open(&mut self, tag: &Tag) -> Option<Raw> {
        let text = |name: &str| {
            tag.get(name)
                .map(|value| excerpt(value, CHARACTERS))
                .filter(|value| !UNSET.contains(&value.as_str()))
        };
        let head = &mut self.head;
        match tag.name() {
            _ if self.depth > 0 => {}
            b"html" => head.language = text("lang"),
            b"base" if head.base.is_none() => head.base = tag.get("href").map(Into::into),
            b"meta" if tag.is("name", "description") => {
                head.description = text("content").or(head.description.take())
            }
            b"meta" if tag.is("property", "og:description") => {
                head.description = head.description.take().or(text("content"))
            }
            b"meta" if tag.is("property", "og:site_name") => head.site_name = text("content"),
            name => self.has_ended |= !belongs_in_head(name),
        }
        self.depth += usize::from(has_content(tag.name()));
        raw_content(tag.name())
    }

    fn close(&mut self, name: &[u8]) {
        self.has_ended |= self.depth == 0 && matches!(name, b"head" | b"body" | b"html" | b"br");
        self.depth = self.depth.saturating_sub(usize::from(has_content(name)));
    }

    fn text(&mut self, text: &[u8]) {
        self.has_ended |= self.depth == 0 && !text.trim_ascii().is_empty();
    }

    fn comment(&mut self, _: &[u8]) {}

    fn in_foreign_content(&self) -> bool {
        false
    }

    fn wants_more(&mut self, offset: usize) -> bool {
        if self.depth == 0 && !self.has_ended {
            self.head.end = offset;
        }
        !self.has_ended
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_ends_after_its_last_element() {
        for marked in [
            "<!doctype html><html><head><title>a</title>|\n</head><body><link>",
            "<head><script>'</head>'</script><!-- </head> -->|</HEAD>",
            "<!doctype html>|<h1>a</h1>",
            "<title>a</title>| words <meta>",
            "<meta charset=utf-8><noscript><img src=a></noscript>|<p>",
            "<meta charset=utf-8>|<script>never closed",
            "|words",
        ] {
            assert_eq!(
                Some(Head::of(&marked.replace('|', "")).end),
                marked.find('|'),
                "{marked}"
            );
        }
    }
}
