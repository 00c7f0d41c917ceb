//! What a page's Markdown has lost since the baseline.

use super::{BLOCKS_LOST, MIRROR_CODE_DAMAGED, PARITY};
use crate::checks::loss_prelude::*;
use crate::checks::reproduce::{self, Show};
use crate::diff::code_layout;
use crate::diff::page_diff::PageDiff;
use crate::reading::{Alignment, Block, BlockKind, Presence, Summary, gaps};

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let differ = |before: &Summary, now: &Summary| {
        before.mirror_digest.is_some()
            && now.mirror_digest.is_some()
            && (before.omissions != now.omissions
                || before.mirror_code_digest != now.mirror_code_digest)
    };
    for diff in sides.page_diffs(differ) {
        let Some((fault, what, amount)) =
            omitted_blocks(sides, &diff).or_else(|| damaged_code(&diff))
        else {
            continue;
        };

        let (page, target) = (diff.page, sides.now.target);
        let (name, reproduce) = match &page.mirror {
            Some(mirror) => (
                quote(mirror),
                reproduce::for_path(target, mirror, None, Show::Start),
            ),
            None => (
                "The Markdown that it negotiates".into(),
                reproduce::for_path(target, &page.path, None, Show::Negotiated),
            ),
        };
        let finding = Loss::new(&PARITY, fault, &sides.now)
            .on_page(&page.path, &format!("{name} no longer has {what}."));
        changes.lost(
            PARITY.id,
            Finding {
                reproduce: reproduce.into(),
                ..finding.amounting_to(amount)
            },
        );
    }
}

/// A fault, what the mirror no longer has, and in how many blocks.
type Lost = (&'static Fault, String, usize);

/// Blocks that the page still has, and that its mirror had.
fn omitted_blocks(sides: &Sides, diff: &PageDiff) -> Option<Lost> {
    let is_lost = |&(place, block, may_be_theme): &(usize, &Block, bool)| {
        let before = diff.alignment.new[place]
            .equal()
            .and_then(|old| diff.before.presence.get(old));
        let names_a_tab = block.traits.is_label
            && block.kind() != BlockKind::Row
            && before == Some(&Presence::Held);
        matches!(before, Some(Presence::Held | Presence::Reworded))
            && (block.belongs_in_a_mirror() || names_a_tab)
            && !(may_be_theme
                && sides
                    .now
                    .repetition()
                    .is_repeated(&diff.page.path, block.short_key()))
    };
    let lost: Vec<(usize, &Block, bool)> = diff.now.omitted().filter(is_lost).collect();
    // Generators move a title to the front matter, or leave it to llms.txt.
    lost.iter()
        .find(|(_, block, _)| block.kind() != BlockKind::Heading)?;
    Some((
        &BLOCKS_LOST,
        gaps::describe(&diff.now.reading, lost.iter().map(|(place, ..)| *place))?,
        lost.len(),
    ))
}

/// Code that the page still has whole. If the page has lost its layout too, that is the page's fault.
fn damaged_code(diff: &PageDiff) -> Option<Lost> {
    let (before, now) = diff.before.mirror.as_ref().zip(diff.now.mirror.as_ref())?;
    let equal = before
        .blocks
        .iter()
        .zip(Alignment::by_keys(before, now).old)
        .filter_map(|(block, found)| Some((block, &now.blocks[found.equal()?])));
    let (layout, blocks) = code_layout::lost_layout(before, now, equal)
        .filter(|(layout, _)| layout.is_anywhere_in(&diff.now.reading))?;
    Some((
        &MIRROR_CODE_DAMAGED,
        format!("the {} of {}", layout.name(), count(blocks, "code block")),
        blocks,
    ))
}
