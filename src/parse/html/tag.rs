//! A start tag, as slices of the page wherever its text needs no change.

use std::borrow::Cow;

use super::elements::Element;

#[derive(Debug, Default)]
pub struct Tag<'a> {
    /// In lower case, as the names of its attributes are.
    pub(super) name: Cow<'a, str>,
    pub element: Element,
    pub self_closing: bool,
    /// The byte offset in the document.
    pub offset: usize,
    pub(super) attributes: Vec<(Cow<'a, str>, Cow<'a, str>)>,
}

impl Tag<'_> {
    pub fn name(&self) -> &[u8] {
        self.name.as_bytes()
    }

    pub fn attributes(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.attributes
            .iter()
            .map(|(name, value)| (name.as_bytes(), value.as_bytes()))
    }

    /// The first attribute of that name.
    #[inline]
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.trim_ascii())
    }

    #[inline]
    pub fn is(&self, name: &str, value: &str) -> bool {
        self.get(name)
            .is_some_and(|found| found.eq_ignore_ascii_case(value))
    }

    /// Whether a space-separated attribute holds a token.
    pub fn lists(&self, name: &str, token: &str) -> bool {
        self.get(name).is_some_and(|list| {
            list.split_ascii_whitespace()
                .any(|found| found.eq_ignore_ascii_case(token))
        })
    }
}

/// Finds the lines of tags that are asked about in their order, counting each line break once.
pub struct Lines<'a> {
    html: &'a [u8],
    counted_to: usize,
    breaks: u32,
}

impl<'a> Lines<'a> {
    pub fn new(html: &'a str) -> Self {
        Self {
            html: html.as_bytes(),
            counted_to: 0,
            breaks: 0,
        }
    }

    pub fn of(&mut self, tag: &Tag) -> u32 {
        let to = tag.offset.clamp(self.counted_to, self.html.len());
        let breaks = memchr::memchr_iter(b'\n', &self.html[self.counted_to..to]).count();
        self.breaks += u32::try_from(breaks).unwrap_or(0);
        self.counted_to = to;
        self.breaks + 1
    }
}
