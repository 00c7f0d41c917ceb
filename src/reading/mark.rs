//! One block in four bytes, as a report keeps it. The layout is part of the stored format.

use super::{Block, BlockKind};

/// What a page's mirror does with one of its blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fate {
    /// It has it in some words, or need not have it.
    #[default]
    Held,
    Lacking,
    /// It lacks a short text at the page's edge. If most pages have that text, it is the theme's.
    LackingAtEdge,
}

/// From the lowest bit: 18 of the hash, 5 of the size, 3 of the kind, 2 of the fate, and one for each limit of reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark(pub u32);

const SIZE_AT: u32 = 18;
const KIND_AT: u32 = 23;
const FATE_AT: u32 = 26;
const LIMITS_AT: u32 = 28;
const HASH_MASK: u32 = (1 << SIZE_AT) - 1;

const KINDS: [BlockKind; 5] = [
    BlockKind::Heading,
    BlockKind::Paragraph,
    BlockKind::Item,
    BlockKind::Row,
    BlockKind::Code,
];

impl Mark {
    pub fn of(block: &Block) -> Self {
        // Two steps for each doubling.
        let size_class = (block.size() as u64).pow(2).max(1).ilog2().min(31);
        Self(
            block.hash as u32 & HASH_MASK
                | size_class << SIZE_AT
                | (block.kind() as u32) << KIND_AT,
        )
    }

    pub fn with_fate(self, fate: Fate) -> Self {
        Self(self.0 | (fate as u32) << FATE_AT)
    }

    /// `limit` is a place in [`crate::web::readers::LIMITS`].
    pub fn beyond(self, limit: usize) -> Self {
        Self(self.0 | 1 << (LIMITS_AT + limit as u32))
    }

    /// The same for the same text, whatever kind of block holds it.
    pub fn id(self) -> u32 {
        self.0 & ((1 << KIND_AT) - 1)
    }

    /// In letters, to within a fifth.
    pub fn size(self) -> usize {
        let class = self.0 >> SIZE_AT & 31;
        ((1_usize << (class / 2)) * if class.is_multiple_of(2) { 12 } else { 17 }) / 10
    }

    pub fn kind(self) -> BlockKind {
        KINDS
            .get((self.0 >> KIND_AT & 7) as usize)
            .copied()
            .unwrap_or_default()
    }

    pub fn fate(self) -> Fate {
        match self.0 >> FATE_AT & 3 {
            0 => Fate::Held,
            1 => Fate::Lacking,
            _ => Fate::LackingAtEdge,
        }
    }

    pub fn is_beyond(self, limit: usize) -> bool {
        self.0 >> (LIMITS_AT + limit as u32) & 1 == 1
    }

    /// A sample takes the lowest. Headings and code are fewer than the rest, and say more.
    pub(super) fn priority(self) -> u32 {
        let hash = self.0 & HASH_MASK;
        if matches!(self.kind(), BlockKind::Heading | BlockKind::Code) {
            hash / 2
        } else {
            hash
        }
    }
}
