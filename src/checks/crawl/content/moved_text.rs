//! Whether the text that has left a page is now on other pages, as when a long page is split.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::checks::loss_prelude::*;
use crate::diff::page_diff::PageDiff;
use crate::reading::Block;

pub struct MovedText<'s, 'a> {
    sides: &'s Sides<'a>,
    rotation: OnceCell<Rotation<'a>>,
}

impl<'s, 'a> MovedText<'s, 'a> {
    pub fn between(sides: &'s Sides<'a>) -> Self {
        Self {
            sides,
            rotation: OnceCell::new(),
        }
    }

    /// Whether half of what is `gone` from the page stands on as many pages as before, leaving rotation aside.
    pub fn covers(&self, diff: &PageDiff, gone: &[usize]) -> bool {
        let is_elsewhere = |block: &&Block| {
            let key = block.short_key();
            let [before, now] =
                [&self.sides.before, &self.sides.now].map(|side| side.repetition().pages_with(key));
            let rotation = self.rotation.get_or_init(|| Rotation::of(self.sides));
            let [left, came] = [&rotation.left, &rotation.came].map(|pages| {
                let paths = pages.get(&key).into_iter().flatten();
                paths.filter(|path| **path != diff.page.path).count()
            });
            now + left >= before + came
                || now > 0 && before < PAGES_OF_A_TEMPLATE && diff.page.is_a_copy
        };
        let blocks = diff.old_blocks(gone);
        is_half(
            blocks.clone().filter(is_elsewhere).map(Block::size).sum(),
            blocks.map(Block::size).sum(),
        )
    }
}

/// For each block's short key, the pages that it has left or come to only because their related items rotate.
#[derive(Default)]
struct Rotation<'a> {
    left: HashMap<u32, Vec<&'a str>>,
    came: HashMap<u32, Vec<&'a str>>,
}

impl<'a> Rotation<'a> {
    /// A page's items rotate if it has exchanged blocks that several pages show for others that several pages show.
    fn of(sides: &Sides<'a>) -> Self {
        let (before, now) = (sides.before.repetition(), sides.now.repetition());
        let mut rotation = Self::default();
        let changed = sides.html_pairs().filter(|(old, page)| {
            PageDiff::differs(old, page, |before, now| before.digest != now.digest)
        });
        for (old, page) in changed {
            let is_shared = |&key: &u32| {
                before.pages_beside_with(&old.path, key) > 1
                    || now.pages_beside_with(&page.path, key) > 1
            };
            let left: Vec<u32> = only_on(old, page).filter(is_shared).collect();
            let came: Vec<u32> = only_on(page, old).filter(is_shared).collect();
            if !came.is_empty() && is_half(left.len(), came.len()) {
                for (keys, pages) in [(left, &mut rotation.left), (came, &mut rotation.came)] {
                    for key in keys {
                        pages.entry(key).or_default().push(&page.path);
                    }
                }
            }
        }
        rotation
    }
}

/// The short keys of the blocks that `page` has and `other` lacks.
fn only_on<'a>(page: &'a Page, other: &'a Page) -> impl Iterator<Item = u32> {
    let [own, others] = [page, other].map(|page| {
        page.content
            .as_ref()
            .map_or(&[][..], |text| &text.summary().keys)
    });
    own.iter()
        .copied()
        .filter(|key| others.binary_search(key).is_err())
}
