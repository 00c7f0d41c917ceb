//! What an agent reads: a page's main content as a list of blocks. HTML and Markdown both reduce to it.

mod align;
mod conflicts;
mod copies;
mod figures;
pub mod gaps;
pub mod letters;
pub mod min_hash;
pub mod packed;
mod page_text;
mod parity;
mod search;
mod stored_text;
mod theme;

pub use align::{Alignment, Gap, Match};
pub use conflicts::{Conflict, differing_words};
pub use copies::{Copied, Originals, changed_facts, stale_copies};
pub use page_text::{EmptyElement, EmptyKind, PageText, Presence};
pub use parity::{Flaw, Mirror, Parity};
pub use search::are_found;
pub use stored_text::{StoredText, Summary};
pub use theme::Repetition;

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::util::limits::BLOCKS_PER_PAGE;
use crate::util::text::{excerpt, is_unprintable};
use crate::util::thresholds::{SENTENCE, is_most, is_nearly_all};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BlockKind {
    Heading,
    #[default]
    Paragraph,
    Item,
    Row,
    Code,
}

/// What the markup around a block says of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traits {
    pub kind: BlockKind,
    /// Of a heading, from 1.
    pub rank: u8,
    pub in_tab: bool,
    /// It is hidden or in a footer, where a theme's own words often are.
    pub is_marginal: bool,
    /// It only names other things: a table's columns, or a tab.
    pub is_label: bool,
}

/// How far into its file a block starts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Offsets {
    /// In bytes of HTML or Markdown.
    pub source: usize,
    /// In characters of the whole page as an agent's converter writes it.
    pub converted: usize,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub traits: Traits,
    pub at: Offsets,
    /// Equal for blocks that differ only in what is folded.
    pub key: u64,
    /// Nearly all of it is the text of links, as in a menu.
    pub is_links: bool,
    pub starts_with_link: bool,
    pub has_price: bool,
    size: u32,
    text: Range<usize>,
    letters: Range<usize>,
}

impl Block {
    pub fn kind(&self) -> BlockKind {
        self.traits.kind
    }

    /// In bytes of folded letters, so that a character of a dense script counts for more.
    pub fn size(&self) -> usize {
        self.size as usize
    }

    /// Enough to tell it from the other blocks of a site.
    pub fn short_key(&self) -> u32 {
        self.key as u32
    }

    pub fn is_code_or_row(&self) -> bool {
        matches!(self.kind(), BlockKind::Code | BlockKind::Row)
    }

    /// Code, a table's row, or a sentence of prose: what a reader would miss.
    pub fn is_substantial(&self) -> bool {
        self.is_code_or_row()
            || self.kind() != BlockKind::Heading && !self.is_links && self.size() >= SENTENCE
    }
}

#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub blocks: Vec<Block>,
    text: Vec<u8>,
    letters: Vec<u8>,
}

impl Reading {
    pub fn of_blocks(kind: BlockKind, texts: &[impl AsRef<str>]) -> Self {
        let mut builder = Builder::default();
        texts
            .iter()
            .for_each(|text| builder.add(kind, text.as_ref()));
        builder.finish()
    }

    /// Some of its blocks, as a text of their own.
    fn part(&self, places: Range<usize>) -> Self {
        let mut builder = Builder::default();
        for block in &self.blocks[places] {
            builder.push(self.bytes(block), block.is_links, block.traits, block.at);
            builder.end_block();
        }
        builder.finish()
    }

    /// In letters.
    pub fn size(&self) -> usize {
        self.blocks.iter().map(Block::size).sum()
    }

    /// False where only the blocks' keys and sizes were kept.
    pub fn has_text(&self) -> bool {
        self.blocks.is_empty() || !self.text.is_empty()
    }

    fn bytes(&self, block: &Block) -> &[u8] {
        &self.text[block.text.clone()]
    }

    /// A block much as Markdown would have it, cut after so many characters.
    pub fn shown(&self, block: &Block, characters: usize) -> String {
        let line = || self.opening(block, characters);
        match block.kind() {
            BlockKind::Heading => format!("{} {}", "#".repeat(block.traits.rank.into()), line()),
            BlockKind::Item => format!("• {}", line()),
            BlockKind::Row => format!("| {} |", line()),
            BlockKind::Paragraph => line(),
            BlockKind::Code => {
                let code = self.text(block);
                let printable = |c: char| {
                    if c != '\n' && is_unprintable(c) {
                        ' '
                    } else {
                        c
                    }
                };
                let mut all = code
                    .trim_start_matches(['\r', '\n'])
                    .chars()
                    .filter(|&c| c != '\r')
                    .map(printable);
                let start: String = all.by_ref().take(characters).collect();
                start + all.next().map_or("", |_| "…")
            }
        }
    }

    /// The last heading at or before a place, if its text is kept.
    pub fn heading_over(&self, place: usize) -> Option<String> {
        let heading = self
            .blocks
            .iter()
            .take(place + 1)
            .rfind(|block| block.kind() == BlockKind::Heading)?;
        Some(self.opening(heading, 60)).filter(|text| !text.is_empty())
    }

    pub fn text(&self, block: &Block) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.text[block.text.clone()])
    }

    /// The start of a block's text, on one line.
    pub fn opening(&self, block: &Block, characters: usize) -> String {
        // A block may be megabytes long, and indented markup spends many bytes on a character.
        let bytes = &self.text[block.text.clone()];
        let enough = &bytes[..bytes
            .len()
            .min(characters.saturating_mul(4).saturating_add(64))];
        let text = String::from_utf8_lossy(enough);
        let is_permalink = |c: char| c.is_whitespace() || "¶#\u{200B}\u{FFFD}".contains(c);
        excerpt(
            if block.kind() == BlockKind::Heading {
                text.trim_end_matches(is_permalink)
            } else {
                &text
            },
            characters,
        )
    }

    pub fn letters(&self, block: &Block) -> &[u8] {
        &self.letters[block.letters.clone()]
    }

    pub fn all_letters(&self) -> &[u8] {
        &self.letters
    }

    /// Most of it is links, as an index or a table of contents is.
    pub fn is_an_index(&self) -> bool {
        let links = self.blocks.iter().filter(|block| block.is_links);
        is_most(links.map(Block::size).sum(), self.size())
    }

    pub fn title(&self) -> Option<&Block> {
        self.blocks
            .iter()
            .find(|block| block.kind() == BlockKind::Heading)
    }

    /// The block in which a phrase first starts, and how many letters into it.
    pub fn find(&self, phrase: &str) -> Option<(&Block, usize)> {
        let phrase = letters::of(phrase.as_bytes());
        let start = memchr::memmem::find(&self.letters, &phrase).filter(|_| !phrase.is_empty())?;
        let block = self.blocks.get(
            self.blocks
                .partition_point(|block| block.letters.end <= start),
        )?;
        Some((block, start.saturating_sub(block.letters.start)))
    }
}

/// A mirror leaves out a few blocks at a time. Looking further for the next equal one would take quadratic time.
const LOOKED_AHEAD: usize = 16;

/// Gathers text into blocks while a file is parsed.
#[derive(Default)]
pub struct Builder {
    reading: Reading,
    open: Option<OpenBlock>,
    /// How far it has come in the text that it repeats.
    repeated: usize,
}

struct OpenBlock {
    traits: Traits,
    at: Offsets,
    start: usize,
    linked_bytes: usize,
    starts_with_link: bool,
}

impl Builder {
    /// Makes room for the text of a file of this size, so that it is not copied as it grows.
    pub fn reserve(&mut self, bytes: usize) {
        let bytes = bytes.min(crate::util::limits::MIB);
        self.reading.text.reserve(bytes);
        self.reading.letters.reserve(bytes);
        self.reading.blocks.reserve(bytes / 128);
    }

    /// Adds to the open block. With none open, code and any text but white space start one with these traits.
    pub fn push(&mut self, text: &[u8], in_link: bool, traits: Traits, at: Offsets) {
        let start = self.reading.text.len();
        let open = match &mut self.open {
            Some(open) => open,
            None if traits.kind != BlockKind::Code && text.trim_ascii_start().is_empty() => return,
            None => self.open.insert(OpenBlock {
                traits,
                at,
                start,
                linked_bytes: 0,
                starts_with_link: in_link,
            }),
        };
        open.linked_bytes += if in_link { text.len() } else { 0 };
        self.reading.text.extend_from_slice(text);
    }

    /// A whole block.
    fn add(&mut self, kind: BlockKind, text: &str) {
        self.push(
            text.as_bytes(),
            false,
            Traits {
                kind,
                ..Traits::default()
            },
            Offsets::default(),
        );
        self.end_block();
    }

    /// Parts two stretches of the open block, unless they are parted so already.
    pub fn separate(&mut self, separator: &[u8]) {
        if self.open.is_some() && !self.reading.text.ends_with(separator) {
            self.reading.text.extend_from_slice(separator);
        }
    }

    pub fn end_block(&mut self) {
        self.end_block_beside(&Reading::default());
    }

    /// The same for a text that mostly repeats another, as a mirror does its page. What is worked out there is taken over.
    #[inline]
    pub fn end_block_beside(&mut self, other: &Reading) {
        if let Some(open) = self.open.take() {
            self.add_block(open, other);
        }
    }

    fn add_block(&mut self, open: OpenBlock, other: &Reading) {
        let reading = &mut self.reading;
        let text = reading.text[open.start..].trim_ascii_end();
        let start = reading.letters.len();
        let is_heading = open.traits.kind == BlockKind::Heading;
        let is_equal = |block: &Block| {
            block.kind() == open.traits.kind
                && letters::differ_only_in_spaces(other.bytes(block), text)
        };
        let skipped = other
            .blocks
            .iter()
            .skip(self.repeated)
            .take(LOOKED_AHEAD)
            .position(is_equal);
        self.repeated += skipped.map_or(0, |skipped| skipped + 1);
        let equal = skipped.map(|_| &other.blocks[self.repeated - 1]);
        let has_price = match equal {
            Some(block) => {
                reading.letters.extend_from_slice(other.letters(block));
                block.has_price
            }
            None if is_heading => letters::fold_into(without_numbering(text), &mut reading.letters),
            None => letters::fold_into(text, &mut reading.letters),
        };
        let letters = start..reading.letters.len();
        if letters.is_empty() || reading.blocks.len() >= BLOCKS_PER_PAGE {
            reading.letters.truncate(start);
            return reading.text.truncate(open.start);
        }
        let end = open.start + text.len();
        reading.blocks.push(Block {
            traits: open.traits,
            at: open.at,
            size: letters.len() as u32,
            key: match equal {
                Some(block) => block.key,
                None if open.traits.kind == BlockKind::Code => letters::hash_of_code(text),
                None => letters::hash(&reading.letters[letters.clone()]),
            },
            is_links: is_nearly_all(open.linked_bytes, text.len()),
            starts_with_link: open.starts_with_link,
            has_price,
            text: open.start..end,
            letters,
        });
        reading.text.truncate(end);
    }

    pub fn ends_in_a_digit(&self) -> bool {
        self.reading.text.last().is_some_and(u8::is_ascii_digit)
    }

    /// How many blocks have ended.
    pub fn blocks(&self) -> usize {
        self.reading.blocks.len()
    }

    /// For the open block, whose end shows that it only names a table's columns.
    pub fn call_it_a_label(&mut self) {
        if let Some(open) = &mut self.open {
            open.traits.is_label = true;
        }
    }

    pub fn finish(mut self) -> Reading {
        self.end_block();
        self.reading
    }
}

/// Themes and converters number headings, or drop the numbers, as they please. "2.1 Setup" has one, and "2.1.0" is one.
fn without_numbering(heading: &[u8]) -> &[u8] {
    let heading = heading.trim_ascii_start();
    let length = heading
        .iter()
        .take_while(|byte| byte.is_ascii_digit() || b".)".contains(byte))
        .count();
    let (number, rest) = heading.split_at(length);
    let is_numbering = number.iter().any(|byte| !byte.is_ascii_digit())
        && rest
            .trim_ascii_start()
            .first()
            .is_some_and(u8::is_ascii_alphabetic);
    if is_numbering { rest } else { heading }
}

/// The kinds of block that a build can lose all at once, each with its name.
pub const KINDS_OF_CONTENT: [(&str, IsOfKind); 3] = [
    ("code block", |block| block.kind() == BlockKind::Code),
    ("table row", |block| block.kind() == BlockKind::Row),
    ("tab label", |block| {
        block.traits.is_label && block.kind() != BlockKind::Row
    }),
];

type IsOfKind = fn(&Block) -> bool;
