//! Markdown that has lost text: the blocks of a page's mirror, and bundles such as llms-full.txt.

use super::Changes;
use super::pairing::Sides;
use super::side::Loss;
use super::text::{PageDiff, code};
use crate::checks::Fault;
use crate::checks::content::llms_full::{EMPTIED, GONE, LLMS_FULL};
use crate::checks::content::parity::{BLOCKS_LOST, MIRROR_CODE_DAMAGED, PARITY};
use crate::checks::reproduce::{self, Show};
use crate::collect::USUAL_BUNDLE;
use crate::reading::{Alignment, Block, BlockKind, Presence, Summary, gaps};
use crate::report::{Bundle, Finding, Sight, Subject, SubjectKind, Target};
use crate::text::{count, quote, with_thousands};
use crate::thresholds::{is_half, is_nearly_all};

pub fn compare(sides: &Sides, changes: &mut Changes) {
    if sides.baseline_looked_for(&PARITY, &BLOCKS_LOST) {
        lost_blocks(sides, changes);
    }
    let both_looked = [&sides.before, &sides.now].iter().all(|side| {
        side.target
            .check(LLMS_FULL.id)
            .is_some_and(|check| check.coverage.site != Sight::Skipped)
    });
    if both_looked {
        lost_bundles(sides, changes);
    }
}

fn lost_blocks(sides: &Sides, changes: &mut Changes) {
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
    let (layout, blocks) = code::lost_layout(before, now, equal)
        .filter(|(layout, _)| layout.is_anywhere_in(&diff.now.reading))?;
    Some((
        &MIRROR_CODE_DAMAGED,
        format!("the {} of {}", layout.name(), count(blocks, "code block")),
        blocks,
    ))
}

fn lost_bundles(sides: &Sides, changes: &mut Changes) {
    let (baseline, target) = (sides.before.target, sides.now.target);
    let has_its_own_finding = |path: &str| {
        target.check(LLMS_FULL.id).is_some_and(|check| {
            check
                .findings_and_gaps()
                .any(|finding| *finding.subject.name == *path)
        })
    };
    for old in baseline
        .site
        .bundles
        .iter()
        .filter(|old| !has_its_own_finding(&old.path))
    {
        let now = target
            .site
            .bundles
            .iter()
            .find(|bundle| bundle.path == old.path);
        let left = now.map_or(0, |bundle| bundle.characters);
        // Agents ask for the usual one by its name, so no other file stands in for it.
        let is_missed = old.path == USUAL_BUNDLE && now.is_none()
            || is_nearly_all(old.characters.saturating_sub(left), old.characters)
                && !is_accounted_for(old, left, baseline, target);
        if !is_missed {
            continue;
        }
        let (name, size) = (quote(&old.path), with_thousands(old.characters));
        let (fault, observation) = match now {
            Some(_) => (
                &EMPTIED,
                format!(
                    "{name} fell from {size} characters to {}.",
                    with_thousands(left)
                ),
            ),
            None => (
                &GONE,
                format!("{name} had {size} characters, and is no longer there."),
            ),
        };
        // With llms.txt gone too, the plugin that wrote both is the one cause.
        let origin = if now.is_none() && !has_llms_txt(target) && has_llms_txt(baseline) {
            "/llms.txt"
        } else {
            &old.path
        };
        let finding = Loss::new(&LLMS_FULL, fault, &sides.now)
            .on_site(&old.path, &observation)
            .amounting_to(old.characters.saturating_sub(left));
        changes.lost(
            LLMS_FULL.id,
            Finding {
                subject: Subject::new(SubjectKind::File, &old.path),
                origin: Some(origin.into()),
                ..finding
            },
        );
    }
}

fn has_llms_txt(target: &Target) -> bool {
    target
        .site
        .agent_files
        .iter()
        .any(|file| file.path == "/llms.txt")
}

/// Its text has gone into other bundles, or has left the site's pages too.
fn is_accounted_for(old: &Bundle, left: usize, baseline: &Target, target: &Target) -> bool {
    let in_others = |side: &Target| {
        side.site
            .bundles
            .iter()
            .filter(|bundle| bundle.path != old.path)
            .map(|bundle| bundle.characters)
            .sum::<usize>()
    };
    let on_pages = |side: &Target| {
        let read: usize = side.html_pages().map(|page| page.characters as usize).sum();
        let pages = side.html_pages().count().max(1);
        read / pages * side.discovered.len().max(pages)
    };
    let elsewhere = in_others(target).saturating_sub(in_others(baseline))
        + on_pages(baseline).saturating_sub(on_pages(target));
    is_half(elsewhere, old.characters - left)
}
