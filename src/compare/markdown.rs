//! Markdown that has lost text: the blocks of a page's mirror, and bundles such as llms-full.txt.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::Changes;
use super::pairing::Sides;
use super::side::Loss;
use crate::checks::content::llms_full::{EMPTIED, GONE, LLMS_FULL};
use crate::checks::content::parity::{BLOCKS_LOST, INCOMPLETE, PARITY};
use crate::checks::reproduce::{self, Show};
use crate::collect::USUAL_BUNDLE;
use crate::reading::gaps::{self, ThemeWords};
use crate::reading::{BlockKind, Fate, Mark, Outline};
use crate::report::{Bundle, Finding, Sight, Subject, SubjectKind, Target};
use crate::text::{quote, with_thousands};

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
    let target = sides.now.target;
    let theme_words = LazyCell::new(|| {
        ThemeWords::of(
            target
                .pages
                .iter()
                .filter_map(|page| page.outline.as_deref()),
        )
    });
    // A mirror that is of no use at all has a finding that says more.
    let findings = target
        .check(PARITY.id)
        .into_iter()
        .flat_map(|check| &check.findings);
    let broken: HashSet<&str> = findings
        .filter(|finding| finding.fault.total)
        .map(|finding| &*finding.page)
        .collect();
    let (loss, mut told) = (
        Loss::new(&PARITY, &BLOCKS_LOST, &sides.now),
        HashSet::default(),
    );
    for (old, page) in sides
        .html_pairs()
        .filter(|(_, page)| !broken.contains(page.path.as_str()))
    {
        let Some((before, now)) = old.outline.as_deref().zip(page.outline.as_deref()) else {
            continue;
        };
        let Some(was_held) = was_held(before, now) else {
            continue;
        };
        let is_lost =
            |mark: Mark| mark.fate() != Fate::Held && was_held(mark) && theme_words.is_a_gap(mark);
        // Generators move a title to the front matter, or leave it to llms.txt.
        let has_lost_text = now
            .marks
            .iter()
            .any(|mark| mark.kind() != BlockKind::Heading && is_lost(*mark));
        let Some(gaps) = gaps::describe(now, is_lost).filter(|_| has_lost_text) else {
            continue;
        };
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
        changes.lost(
            PARITY.id,
            Finding {
                reproduce: reproduce.into(),
                ..loss
                    .on_page(&page.path, &format!("{name} no longer has {gaps}."))
                    .amounting_to(now.marks.iter().filter(|mark| is_lost(**mark)).count())
            },
        );
        told.insert(page.path.as_str());
    }
    changes.withdraw(&PARITY, &[&INCOMPLETE], &told);
}

/// Tells whether the baseline's mirror had a block. Nothing if this mirror lacks none, or there was no mirror.
fn was_held(before: &Outline, now: &Outline) -> Option<impl Fn(Mark) -> bool> {
    let (old_mirror, mirror) = before.mirror.as_ref().zip(now.mirror.as_ref())?;
    now.marks.iter().find(|mark| mark.fate() != Fate::Held)?;
    let fates: HashMap<u32, Fate> = before
        .sample()
        .into_iter()
        .map(|mark| (mark.id(), mark.fate()))
        .collect();
    // Of a block that a long page's sample left out, only the sizes tell: the mirror has shrunk by what it newly lacks.
    let newly_lacking = mirror.lacking.saturating_sub(old_mirror.lacking);
    let shrinkage = (old_mirror.tally.letters + now.tally.letters.min(before.tally.letters))
        .saturating_sub(mirror.tally.letters + before.tally.letters);
    let has_shrunk = before.bar.is_some() && newly_lacking > 0 && shrinkage * 2 >= newly_lacking;
    Some(move |mark: Mark| {
        fates
            .get(&mark.id())
            .map_or(has_shrunk, |fate| *fate == Fate::Held)
    })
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
            || left * 5 < old.characters && !is_accounted_for(old, left, baseline, target);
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
    elsewhere * 2 >= old.characters - left
}
