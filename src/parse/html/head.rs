//! What a page's `<head>` says of it, and where an element can be added to it.

use super::elements::Element;
use super::tag::Tag;
use super::tokens::{self, Raw, Sink};
use crate::util::limits::NESTING;
use crate::util::text::excerpt;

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
        let mut reader = Reader {
            length: html.len(),
            ..Reader::default()
        };
        tokens::tokenize(html, &mut reader);
        reader.head
    }
}

#[derive(Default)]
struct Reader {
    head: Head,
    /// The open elements that have content, such as `<title>` or `<noscript>`.
    open: Vec<Vec<u8>>,
    has_ended: bool,
    /// A `<noscript>` holds what belongs in the body. For a reader with no scripts, the head ends there.
    has_ended_without_scripts: bool,
    length: usize,
    is_after_a_tag: bool,
}

impl Reader {
    fn meet_part_of_the_body(&mut self) {
        self.has_ended |= self.open.is_empty();
        self.has_ended_without_scripts |= self.open.iter().all(|open| open == b"noscript");
    }
}

fn has_content(element: Element) -> bool {
    matches!(element, Element::NoScript | Element::Template) || element.raw_content().is_some()
}

impl Sink for Reader {
    fn open(&mut self, tag: &Tag) -> Option<Raw> {
        let text = |name: &str| {
            tag.get(name)
                .map(|value| excerpt(value, CHARACTERS))
                .filter(|value| !UNSET.contains(&value.as_str()))
        };
        if !tag.element.belongs_in_head() {
            self.meet_part_of_the_body();
        }
        let head = &mut self.head;
        match tag.name() {
            _ if !self.open.is_empty() => {}
            b"html" => head.language = text("lang"),
            b"base" if head.base.is_none() => head.base = tag.get("href").map(Into::into),
            b"meta" if tag.is("name", "description") => {
                head.description = text("content").or(head.description.take())
            }
            b"meta" if tag.is("property", "og:description") => {
                head.description = head.description.take().or(text("content"))
            }
            b"meta" if tag.is("property", "og:site_name") => head.site_name = text("content"),
            _ => {}
        }
        self.is_after_a_tag = true;
        self.has_ended |= self.open.len() >= NESTING;
        self.open
            .extend(has_content(tag.element).then(|| tag.name().to_vec()));
        tag.element.raw_content()
    }

    fn close(&mut self, name: &[u8]) {
        self.is_after_a_tag = true;
        if matches!(name, b"head" | b"body" | b"html" | b"br") {
            self.meet_part_of_the_body();
        }
        // No end tag reaches out of a template.
        let nearest = self
            .open
            .iter()
            .rposition(|open| open == name || open == b"template");
        if let Some(place) = nearest.filter(|&place| self.open[place] == name) {
            self.open.truncate(place);
        }
    }

    fn text(&mut self, text: &[u8]) {
        if !text.trim_ascii().is_empty() {
            self.meet_part_of_the_body();
        }
    }

    fn comment(&mut self, _: &[u8]) {}

    fn in_foreign_content(&self) -> bool {
        false
    }

    fn wants_more(&mut self, offset: usize) -> bool {
        // A comment or a doctype that runs to the end of the page may never have been closed.
        let is_closed = std::mem::take(&mut self.is_after_a_tag) || offset < self.length;
        if self.open.is_empty() && !self.has_ended_without_scripts && is_closed {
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
            "<meta charset=utf-8>|<noscript><img src=a></noscript><meta><p>",
            "<meta charset=utf-8><noscript><link></noscript>|<p>",
            "<meta charset=utf-8>|<script>never closed",
            "<meta charset=utf-8>|<!-- never <b>",
            "<title>a</title>|",
            "<meta charset=utf-8>|<template></script><meta>",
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
