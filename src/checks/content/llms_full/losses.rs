//! Bundles, such as llms-full.txt, that have lost text.

use std::collections::HashMap;

use super::{EMPTIED, GONE, LLMS_FULL};
use crate::checks::loss_prelude::*;
use crate::crawl::USUAL_BUNDLE;
use crate::snapshot::{Bundle, CoverageState, Subject, SubjectKind};
use crate::util::text::with_thousands;

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let both_looked = [&sides.before, &sides.now].iter().all(|side| {
        side.target
            .check(LLMS_FULL.id)
            .is_some_and(|check| check.coverage.site != CoverageState::Skipped)
    });
    if both_looked {
        lost_bundles(sides, changes);
    }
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
                && !is_accounted_for(old, left, baseline, target)
                && !keeps_one_tree(sides, &old.path);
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

fn has_llms_txt(target: &Snapshot) -> bool {
    target
        .site
        .agent_files
        .iter()
        .any(|file| file.path == "/llms.txt")
}

/// Its text has gone into other bundles, or has left the site's pages too.
fn is_accounted_for(old: &Bundle, left: usize, baseline: &Snapshot, target: &Snapshot) -> bool {
    let in_others = |side: &Snapshot| {
        side.site
            .bundles
            .iter()
            .filter(|bundle| bundle.path != old.path)
            .map(|bundle| bundle.characters)
            .sum::<usize>()
    };
    let on_pages = |side: &Snapshot| {
        let read: usize = side.html_pages().map(|page| page.characters as usize).sum();
        let pages = side.html_pages().count().max(1);
        read / pages * side.discovered.len().max(pages)
    };
    let elsewhere = in_others(target).saturating_sub(in_others(baseline))
        + on_pages(baseline).saturating_sub(on_pages(target));
    is_half(elsewhere, old.characters - left)
}

/// It held several versions or languages, and still has nearly all pages of one.
fn keeps_one_tree(sides: &Sides, path: &str) -> bool {
    let [before, now] = [&sides.before, &sides.now].map(|side| {
        let mut pages: HashMap<&str, usize> = HashMap::new();
        let files = side
            .target
            .site
            .copies
            .iter()
            .filter(|file| file.path == path);
        for part in files.flat_map(|file| &file.parts) {
            *pages
                .entry(sides.versions.trees.of(&part.page))
                .or_default() += 1;
        }
        pages
    });
    before.len() > 1
        && now.iter().any(|(tree, kept)| {
            before
                .get(tree)
                .is_some_and(|had| *had > 1 && is_nearly_all(*kept, *had))
        })
}
