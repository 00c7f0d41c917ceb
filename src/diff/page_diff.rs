//! One page on both sides, with its text loaded and aligned. Every rule on text reads this.

use super::pairing::Sides;
use crate::reading::{Alignment, Block, Match, PageText, Summary, letters};
use crate::snapshot::Page;

pub struct PageDiff<'a> {
    pub old: &'a Page,
    pub page: &'a Page,
    pub before: PageText,
    pub now: PageText,
    pub alignment: Alignment,
}

impl<'a> Sides<'a> {
    /// The pages whose summaries `differ`. They are loaded one at a time, since all of them may not fit in memory.
    pub fn page_diffs(
        &self,
        differ: impl Fn(&Summary, &Summary) -> bool,
    ) -> impl Iterator<Item = PageDiff<'a>> {
        self.html_pairs()
            .filter_map(move |(old, page)| PageDiff::of(old, page, &differ))
    }
}

impl<'a> PageDiff<'a> {
    pub fn differs(old: &Page, page: &Page, differ: impl Fn(&Summary, &Summary) -> bool) -> bool {
        old.content
            .as_ref()
            .zip(page.content.as_ref())
            .is_some_and(|(before, now)| differ(before.summary(), now.summary()))
    }

    pub fn of(
        old: &'a Page,
        page: &'a Page,
        differ: impl Fn(&Summary, &Summary) -> bool,
    ) -> Option<Self> {
        let (before, now) = old
            .content
            .as_ref()
            .zip(page.content.as_ref())
            .filter(|_| Self::differs(old, page, differ))?;
        let (before, now) = (before.load(), now.load());
        Some(Self {
            old,
            page,
            alignment: Alignment::of(&before.reading, &now.reading),
            before,
            now,
        })
    }

    /// Each block that has the same key on both sides, after its old self.
    pub fn equal_blocks(&self) -> impl Iterator<Item = (&Block, &Block)> {
        let old = self.before.reading.blocks.iter().zip(&self.alignment.old);
        old.filter_map(|(block, found)| Some((block, &self.now.reading.blocks[found.equal()?])))
    }

    /// The old places of the blocks that the page no longer has in any form. `theme` has an entry for each old block.
    pub fn gone(&self, theme: &[bool]) -> Vec<usize> {
        let reading = &self.before.reading;
        let places = (0..theme.len())
            .filter(|&place| self.alignment.old[place] == Match::Unmatched && !theme[place]);
        let needles: Vec<&[u8]> = places
            .clone()
            .map(|place| reading.letters(&reading.blocks[place]))
            .collect();
        let is_set_aside =
            crate::reading::are_found(&needles, &letters::of(self.now.set_aside.as_bytes()));
        places
            .zip(is_set_aside)
            .filter(|(_, is_set_aside)| !is_set_aside)
            .map(|(place, _)| place)
            .collect()
    }

    pub fn old_blocks<'b>(
        &'b self,
        places: &'b [usize],
    ) -> impl Iterator<Item = &'b Block> + Clone {
        places
            .iter()
            .map(|&place| &self.before.reading.blocks[place])
    }
}
