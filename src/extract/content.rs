//! What a page's content shows: whether it is whole, garbled or dated, and what it hides.

use crate::parse::html::{Document, Zone};
use crate::parse::instructions;
use crate::util::text::{byte_pattern, pattern};
use regex::Regex;
use std::sync::LazyLock;

pub fn shows_date(document: &Document) -> bool {
    document.marks.has_time || DATE.is_match(&document.text.visible())
}

/// A year beside a day or a month, in digits or in any language's words.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:19|20)[0-9]{2} ?[-/.年년] ?[01]?[0-9]|[0-9]{1,2}[./-] ?[0-9]{1,2}[./-] ?(?:19|20)[0-9]{2}|[0-9]{1,2}(?:[.,]|st|nd|rd|th)? (?:de )?[^ 0-9\n]{3,12},? (?:de )?(?:19|20)[0-9]{2}|[A-Za-z]{3,9}\.? [0-9]{1,2}(?:st|nd|rd|th)?, (?:19|20)[0-9]{2}|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* (?:19|20)[0-9]{2}|令和[0-9元]{1,2}年",
    )
});

/// An accented letter or a typographic mark in UTF-8, read as Windows-1252; or bytes that were no text at all.
static GARBLED: LazyLock<regex::bytes::Regex> =
    LazyLock::new(|| byte_pattern(r"Ã[\u{A1}-\u{BF}]|â€[™œ“”˜¦]|ã[ƒ‚]|\u{FFFD}"));

/// A heading, with links to choose from or with nothing that waits for a script.
pub fn is_complete(document: &Document) -> bool {
    let links = document.anchors.iter().filter(|anchor| anchor.in_content);
    !document.headings.is_empty()
        && (links.count() > 1 || !document.marks.mount_zones.contains(&document.content_zone))
}

pub fn garbled(document: &Document) -> Option<String> {
    let mut found = document
        .text
        .parts(|zone| zone == document.content_zone)
        .flat_map(|part| GARBLED.find_iter(part));
    let first = found.next()?;
    // A page about encodings quotes one or two. A page that is garbled is so throughout.
    found
        .nth(1)
        .map(|_| String::from_utf8_lossy(first.as_bytes()).into_owned())
}

pub fn hidden_instruction(document: &Document) -> Option<(&'static str, String)> {
    let in_element = || {
        instructions::injected_instruction(&document.text.joined(|zone| zone == Zone::Hidden))
            .map(|text| ("a hidden element", text))
    };
    let in_comment =
        || instructions::injected_instruction(&document.comments).map(|text| ("a comment", text));
    in_element().or_else(in_comment).or_else(|| {
        instructions::invisible_text(document.text.since(0)).map(|text| ("invisible Unicode", text))
    })
}
