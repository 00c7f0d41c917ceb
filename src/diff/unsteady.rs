//! Text of a served site that differs from one request to the next, and so belongs in no diff.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use crate::reading::{Block, Gap, Reading};
use crate::snapshot::{Kind, Page, Snapshot};
use crate::util::thresholds::is_most;

/// For each page that was fetched more than once, the keys of the blocks that it did not have each time.
#[derive(Default)]
pub struct UnsteadyText(HashMap<String, HashSet<u32>>);

impl UnsteadyText {
    pub fn learn(&mut self, earlier: &[Page], now: &Snapshot) {
        let keys = |page: &Page| {
            page.content
                .as_ref()
                .map(|text| HashSet::from_iter(text.summary().keys.iter().copied()))
        };
        let digest = |page: &Page| page.content.as_ref().map(|text| text.summary().digest);
        for (old, page) in earlier
            .iter()
            .filter_map(|old| Some((old, now.page(&old.path)?)))
            .filter(|(old, page)| digest(old) != digest(page))
        {
            let Some((before, now)) = keys(old).zip(keys(page)) else {
                continue;
            };
            // An answer that was cut short says nothing of the page's text.
            if is_most(
                2 * before.intersection(&now).count(),
                before.len().max(now.len()),
            ) {
                self.0
                    .entry(page.path.clone())
                    .or_default()
                    .extend(before.symmetric_difference(&now));
            }
        }
    }
}

/// Tells the stretches of a diff that are noise.
pub struct NoiseFilter<'a> {
    unsteady: &'a UnsteadyText,
    /// The baseline and the target.
    sides: [&'a Snapshot; 2],
    keys: OnceCell<[HashSet<u32>; 2]>,
}

impl<'a> NoiseFilter<'a> {
    /// Nothing for a directory, whose text is what it is.
    pub fn of(sides: [&'a Snapshot; 2], unsteady: &'a UnsteadyText) -> Option<Self> {
        (sides[1].kind != Kind::Directory).then(|| Self {
            unsteady,
            sides,
            keys: OnceCell::new(),
        })
    }

    pub fn covers(&self, path: &str, [before, now]: [&Reading; 2], gap: &Gap) -> bool {
        let (gone, new) = (
            &before.blocks[gap.old.clone()],
            &now.blocks[gap.new.clone()],
        );
        let are_in = |blocks: &[Block], keys: &HashSet<u32>| {
            !blocks.is_empty() && blocks.iter().all(|block| keys.contains(&block.short_key()))
        };
        // A figure that moves never has the baseline's value again, so its new values have to speak for the old one.
        let was_seen_to_vary = self.unsteady.0.get(path).is_some_and(|keys| {
            are_in(new, keys) && gone.len() <= new.len() || are_in(gone, keys) && new.is_empty()
        });
        let [had, has] = self.keys.get_or_init(|| {
            self.sides.map(|side| {
                side.texts()
                    .flat_map(|(_, text)| text.summary().keys.iter().copied())
                    .collect()
            })
        });
        // Related items rotate: a page swaps links, and what stands with them, for others that the site has, and keeps their number.
        let rotates = before.blocks.len() == now.blocks.len()
            && (gone.is_empty() || are_in(gone, has))
            && (new.is_empty() || are_in(new, had))
            && gone.iter().chain(new).any(|block| block.is_links);
        was_seen_to_vary || rotates
    }
}
