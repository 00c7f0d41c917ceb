//! All the text that a snapshot keeps of one page and its Markdown.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Block, BlockKind, Reading, letters};
use crate::util::thresholds::{SENTENCE, is_half};
use crate::web::readers::LIMITS;

#[derive(Clone, Debug, Default)]
pub struct PageText {
    /// The main content.
    pub reading: Reading,
    pub empty_elements: Vec<EmptyElement>,
    /// What is struck out or under `data-markdown-ignore`. It is in no block, and agents that read the HTML still get it.
    pub set_aside: String,
    /// For each of [`LIMITS`], the place of the first block beyond it.
    pub cutoffs: [Option<usize>; LIMITS.len()],
    pub mirror: Option<Reading>,
    /// One for each block of `reading`, if there is a mirror.
    pub presence: Vec<Presence>,
}

/// What a page's mirror has of one of its blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Presence {
    Held,
    Reworded,
    /// Other text stands in its place, and may say the same.
    Replaced,
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum EmptyKind {
    MountPoint,
    Panel,
    Cell,
}

/// An element with no content, which a script may be meant to fill.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EmptyElement {
    pub kind: EmptyKind,
    /// For a mount point, its tag with the attribute that a script would find it by.
    pub name: String,
    /// How many blocks come before it.
    pub place: usize,
}

impl EmptyElement {
    pub fn short_key(&self) -> u32 {
        letters::hash(self.name.as_bytes()) as u32
    }
}

impl Block {
    /// Whether a mirror ought to have it.
    pub fn belongs_in_a_mirror(&self) -> bool {
        let is_prose =
            matches!(self.kind(), BlockKind::Paragraph | BlockKind::Item) && !self.traits.in_tab;
        // Less than half a sentence is a label, a date or a button's word as often as it is content.
        (!is_prose || is_half(self.size(), SENTENCE) || self.has_price)
            && !self.is_links
            && !self.traits.is_label
    }

    /// Whether it is the theme's if most pages have it. `body` is the stretch of its page from the first block that is surely
    /// content to the last. Text that repeats within that, such as a warning, is content too.
    pub fn may_be_theme(&self, place: usize, body: &Range<usize>) -> bool {
        let is_content =
            self.is_code_or_row() || self.has_price || self.traits.in_tab || self.traits.is_label;
        let is_beside_the_body = !body.is_empty() && !body.contains(&place);
        !is_content && (self.is_links || self.traits.is_marginal || is_beside_the_body)
    }
}

impl Reading {
    /// From the first substantial block that `counts` to the last.
    pub fn body(&self, counts: impl Fn(usize) -> bool) -> Range<usize> {
        let is_in_it = |&place: &usize| self.blocks[place].is_substantial() && counts(place);
        let first = (0..self.blocks.len()).find(is_in_it).unwrap_or(0);
        first
            ..(0..self.blocks.len())
                .rfind(is_in_it)
                .map_or(0, |last| last + 1)
    }
}

impl PageText {
    /// The blocks that its mirror lacks, each with its place and whether it may be the theme's.
    pub fn omitted(&self) -> impl Iterator<Item = (usize, &Block, bool)> {
        let is_absent = |place: usize| self.presence.get(place) == Some(&Presence::Absent);
        // On a page with no whole sentence, short blocks are all the content.
        let mut body = self.reading.body(|place| !is_absent(place));
        if body.is_empty() {
            let is_held = |&place: &usize| !is_absent(place);
            body = 0..(0..self.presence.len())
                .rfind(is_held)
                .filter(|last| *last > 0)
                .map_or(0, |last| last + 1);
        }
        let blocks = self.reading.blocks.iter().enumerate();
        blocks
            .filter(move |(place, _)| is_absent(*place))
            .map(move |(place, block)| (place, block, block.may_be_theme(place, &body)))
    }

    /// For each of [`LIMITS`], the share of its letters that come after it, in percent.
    pub fn percent_beyond(&self) -> [usize; LIMITS.len()] {
        self.cutoffs.map(|cutoff| {
            let beyond = cutoff
                .and_then(|first| self.reading.blocks.get(first..))
                .unwrap_or_default();
            match beyond.iter().map(Block::size).sum::<usize>() {
                0 => 0,
                letters => letters * 100 / self.reading.size(),
            }
        })
    }
}
