//! What an author may do to one page, and only a build does to many: one kind of block goes, or one text takes the place of each page's own.

use foldhash::HashMap;

use crate::checks::loss_prelude::*;
use crate::diff::page_diff::PageDiff;
use crate::explain::{Gone, Reason};
use crate::reading::{Block, KINDS_OF_CONTENT, Match};

/// A page, a sentence on what it has lost, and how many blocks that is.
pub type Lost<'a> = (&'a Page, String, usize);

#[derive(Default)]
pub struct SiteWide<'a> {
    /// For each of [`KINDS_OF_CONTENT`], the pages that have fewer, and by how many.
    fewer: [Vec<(&'a Page, usize)>; KINDS_OF_CONTENT.len()],
    /// For the key of each new block, the pages on which it is all that stands in place of their own text.
    stand_ins: HashMap<u64, Vec<Lost<'a>>>,
}

impl<'a> SiteWide<'a> {
    pub fn add<'b>(
        &mut self,
        sides: &Sides,
        diff: &PageDiff<'a>,
        gone: impl Iterator<Item = &'b Gone>,
    ) {
        let unexplained: Vec<usize> = gone
            .filter(|gone| {
                matches!(
                    gone.reason,
                    Reason::Unknown | Reason::Accident(_) | Reason::Superseded
                )
            })
            .map(|gone| gone.place)
            .collect();
        // Text that has moved to another page is not lost.
        let has_left = |block: &&Block| {
            sides
                .now
                .repetition()
                .pages_beside_with(&diff.page.path, block.short_key())
                < sides
                    .before
                    .repetition()
                    .pages_beside_with(&diff.old.path, block.short_key())
        };
        for ((_, is_of_it), fewer) in KINDS_OF_CONTENT.iter().zip(&mut self.fewer) {
            let [before, now] = [&diff.before, &diff.now].map(|text| {
                text.reading
                    .blocks
                    .iter()
                    .filter(|block| is_of_it(block))
                    .count()
            });
            let lost = diff
                .old_blocks(&unexplained)
                .filter(|block| is_of_it(block))
                .filter(has_left)
                .count()
                .min(before.saturating_sub(now));
            fewer.extend((lost > 0).then_some((diff.page, lost)));
        }
        let is_own = |block: &&Block| {
            block.is_substantial()
                && sides
                    .before
                    .repetition()
                    .pages_beside_with(&diff.old.path, block.short_key())
                    < PAGES_OF_A_TEMPLATE
        };
        let own: Vec<usize> = unexplained
            .into_iter()
            .filter(|&place| is_own(&&diff.before.reading.blocks[place]))
            .collect();
        for gap in diff.alignment.gaps() {
            let lost = &own[own.partition_point(|place| *place < gap.old.start)
                ..own.partition_point(|place| *place < gap.old.end)];
            let new: Vec<&Block> = gap
                .new
                .filter(|&place| diff.alignment.new[place] == Match::Unmatched)
                .map(|place| &diff.now.reading.blocks[place])
                .collect();
            let (Some(first), letters) = (
                new.first(),
                diff.old_blocks(lost).map(Block::size).sum::<usize>(),
            ) else {
                continue;
            };
            if is_most(
                letters.saturating_sub(new.iter().map(|block| block.size()).sum()),
                letters,
            ) && new.iter().all(|block| block.key == first.key)
                && !first.is_links
            {
                let pages = self.stand_ins.entry(first.key).or_default();
                let observation = format!(
                    "{} stands in place of its own text, as on other pages.",
                    quote(diff.now.reading.opening(first, 80))
                );
                pages.extend(
                    pages
                        .last()
                        .is_none_or(|(last, ..)| last.path != diff.page.path)
                        .then_some((diff.page, observation, lost.len())),
                );
            }
        }
    }

    pub fn losses(self, sides: &Sides) -> Vec<Lost<'a>> {
        let mut losses: Vec<Lost> = self
            .stand_ins
            .into_values()
            .filter(|pages| pages.len() >= PAGES_OF_A_TEMPLATE)
            .flatten()
            .collect();
        losses.sort_by_key(|(page, observation, _)| (page.path.clone(), observation.clone()));
        for (kind, mut fewer) in self.fewer.into_iter().enumerate() {
            let tree = |page: &'a Page| sides.versions.trees.of(&page.path);
            fewer.sort_by_key(|(page, _)| tree(page));
            for in_tree in fewer.chunk_by(|a, b| tree(a.0) == tree(b.0)) {
                losses.extend(most_of_a_kind(sides, kind, in_tree));
            }
        }
        losses
    }
}

/// `fewer` are pages of one version or language, since each is built by itself.
fn most_of_a_kind<'a>(sides: &Sides, kind: usize, fewer: &[(&'a Page, usize)]) -> Vec<Lost<'a>> {
    let trees = &sides.versions.trees;
    let tree = trees.of(&fewer[0].0.path);
    let pages = sides
        .html_pairs()
        .filter(|(_, page)| trees.of(&page.path) == tree);
    let before: usize = pages
        .filter_map(|(old, _)| Some(old.content.as_ref()?.summary().of_each_kind[kind]))
        .sum();
    let lost: usize = fewer.iter().map(|(_, lost)| lost).sum();
    let is_wide = is_most(lost, before)
        && (fewer.len() >= PAGES_OF_A_TEMPLATE || fewer.len() > 1 && lost == before);
    let whole = if tree.is_empty() {
        "the site".into()
    } else {
        quote(format!("{tree}/"))
    };
    let loss = |&(page, own): &(&'a Page, usize)| {
        (
            page,
            format!(
                "It lost {}, and {whole} {lost} of its {before}.",
                count(own, KINDS_OF_CONTENT[kind].0)
            ),
            own,
        )
    };
    fewer.iter().filter(|_| is_wide).map(loss).collect()
}
