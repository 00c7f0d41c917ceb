//! Looks ahead into an element: one that is named like a menu, since a class must never hide prose, and a table.

use super::elements::Element;
use super::tag::Tag;
use super::tokens::{self, Raw, Sink};
use crate::reading::letters;
use crate::util::thresholds::SENTENCE;

pub struct Lookahead<'a> {
    html: &'a str,
    /// An element that starts before here is within the last one, and shares its answer. So no byte is read twice.
    read_to: usize,
    has_prose: bool,
}

impl<'a> Lookahead<'a> {
    pub fn new(html: &'a str) -> Self {
        Self {
            html,
            read_to: 0,
            has_prose: false,
        }
    }

    /// A table of data has its header cells first, and no title or other table in its cells.
    pub fn lays_out_a_page(&self, table: &Tag) -> bool {
        let rest = &self.html.as_bytes()[table.offset + 1..];
        let sign = |at: usize| {
            let mut name = rest[at + 1..].iter().map(u8::to_ascii_lowercase);
            match [name.next()?, name.next()?, name.next()?] {
                [b'h', b'1' | b'2', _] | [b't', b'a', b'b'] => Some(true),
                [b't', b'h', _] | [b'/', b't', b'a'] => Some(false),
                _ => None,
            }
        };
        memchr::memchr_iter(b'<', rest)
            .find_map(sign)
            .unwrap_or(false)
    }

    pub fn holds_prose(&mut self, tag: &Tag) -> bool {
        if tag.element.is_void() {
            return false;
        }
        if tag.offset >= self.read_to {
            let mut search = Search {
                name: tag.name(),
                element: tag.element,
                ..Search::default()
            };
            tokens::tokenize(&self.html[tag.offset..], &mut search);
            (self.read_to, self.has_prose) = (tag.offset + search.read, search.has_prose);
        }
        self.has_prose
    }
}

#[derive(Default)]
struct Search<'a> {
    name: &'a [u8],
    element: Element,
    /// How many elements of that name are open.
    depth: usize,
    /// How many lists and tables are open inside it.
    containers: usize,
    read: usize,
    /// The text of the open block, without its links.
    block: Vec<u8>,
    block_element: Element,
    is_skipping: bool,
    has_prose: bool,
}

impl Search<'_> {
    fn end_block(&mut self) {
        let text = String::from_utf8_lossy(self.block.trim_ascii());
        let is_a_sentence = text.ends_with('。') || text.ends_with('.') && text.contains(' ');
        self.has_prose |= text.contains(char::is_alphabetic)
            && match self.block_element {
                Element::Pre | Element::Td => true,
                // The last step of a breadcrumb is a title, however long.
                Element::Li => is_a_sentence,
                _ => is_a_sentence || letters::of(&self.block).len() >= SENTENCE,
            };
        self.block.clear();
    }
}

fn is_a_container(element: Element) -> bool {
    matches!(
        element,
        Element::Table | Element::Ul | Element::Ol | Element::Dl
    )
}

impl Sink for Search<'_> {
    fn open(&mut self, tag: &Tag) -> Option<Raw> {
        let (element, raw) = (tag.element, tag.element.raw_content());
        let is_a_sibling =
            self.depth == 1 && self.containers == 0 && self.element.is_ended_by(element);
        self.containers += usize::from(self.depth > 0 && is_a_container(element));
        self.depth = if is_a_sibling {
            0
        } else {
            self.depth + usize::from(tag.name() == self.name)
        };
        self.is_skipping |= element == Element::A || raw.is_some();
        if !element.is_inline() {
            self.end_block();
            self.block_element = element;
        }
        raw
    }

    fn close(&mut self, name: &[u8]) {
        let element = Element::named(name);
        // The end of the list or the table around an item or a cell ends that too.
        let is_its_parent = is_a_container(element) && self.containers == 0;
        self.containers = self
            .containers
            .saturating_sub(usize::from(is_a_container(element)));
        self.depth = if is_its_parent {
            0
        } else {
            self.depth.saturating_sub(usize::from(name == self.name))
        };
        self.is_skipping &= element != Element::A && element.raw_content().is_none();
        if !element.is_inline() || self.depth == 0 {
            self.end_block();
        }
    }

    fn text(&mut self, text: &[u8]) {
        self.block.extend(text.iter().filter(|_| !self.is_skipping));
    }

    fn comment(&mut self, _: &[u8]) {}

    fn in_foreign_content(&self) -> bool {
        false
    }

    fn wants_more(&mut self, offset: usize) -> bool {
        self.read = offset;
        self.depth > 0 && !self.has_prose
    }
}
