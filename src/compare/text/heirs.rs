//! Whether the text that a page has lost is now on other pages, as when a long page is split.

use std::collections::HashMap;

use crate::compare::pairing::Sides;
use crate::report::Page;

pub struct Heirs<'a> {
    sides: &'a Sides<'a>,
    /// For each passage of the target's pages, the first pages to hold it.
    holders: HashMap<u32, Vec<&'a Page>>,
}

impl<'a> Heirs<'a> {
    pub fn new(sides: &'a Sides<'a>) -> Self {
        let mut holders: HashMap<u32, Vec<&Page>> = HashMap::new();
        for page in sides.now.target.html_pages() {
            for value in sides.passages.own(&page.text) {
                let pages = holders.entry(value).or_default();
                pages.extend((pages.len() < 2).then_some(page));
            }
        }
        Self { sides, holders }
    }

    pub fn have_most_of(&self, old: &Page, page: &Page) -> bool {
        let sides = self.sides;
        let mut passages = sides.passages.own(&old.text);
        passages.retain(|value| !page.text.holds(*value));
        let elsewhere = |value: &u32| {
            self.holders
                .get(value)?
                .iter()
                .copied()
                .find(|holder| holder.path != page.path)
        };
        let mut heirs: Vec<&Page> = passages.iter().filter_map(elsewhere).collect();
        let found = heirs.len();
        heirs.sort_by_key(|heir| &heir.path);
        heirs.dedup_by_key(|heir| &heir.path);
        // The sketch of a longer page holds only some of the passages that it took in.
        let reach = heirs
            .iter()
            .map(|heir| heir.text.reach())
            .min()
            .unwrap_or(0);
        let could_be_found = passages.iter().filter(|value| **value <= reach).count();
        let size_before = |heir: &Page| {
            sides
                .before
                .page(sides.old_path(&heir.path))
                .map_or(0, |old| old.characters)
        };
        let growth: u64 = heirs
            .iter()
            .map(|heir| u64::from(heir.characters.saturating_sub(size_before(heir))))
            .sum();
        // One shared passage may be chance. Either the heirs have grown by the text, or they plainly had it all along.
        let has_grown =
            growth > 0 && growth * 2 >= u64::from(old.characters.saturating_sub(page.characters));
        found > 0 && found * 2 >= could_be_found && (has_grown || found * 2 >= passages.len())
    }
}
