//! Pages that have lost text: most of it, or some with a second sign that nobody meant it.

use super::empty_elements::{self, Hollow};
use super::moved_text::MovedText;
use super::site_wide::SiteWide;
use super::{
    CONTENT, DAMAGED_CODE, HOLLOWED, NEEDS_SCRIPTS, ONLY_IN_MARKDOWN, SAME_AS_OTHERS, TEXT_LOST,
    TYPESET_OPTION,
};
use super::{DEBRIS, KIND_LOST, STILL_LINKED, debris, dropped};
use crate::checks::changes::{Before, New};
use crate::checks::crawl::anchors::ANCHORS;
use crate::checks::loss_prelude::*;
use crate::diff::code_layout;
use crate::diff::page_diff::PageDiff;
use crate::explain::Reason;
use crate::reading::{Alignment, Block, BlockKind, Match, Reading, letters};
use crate::util::text::pattern;
use crate::util::text::some_of;

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

/// Pages that get a sentence of their own.
const PAGES_TOLD: usize = 5;

/// What one rule has seen on one page.
struct Sign<'a> {
    page: &'a Page,
    fault: &'static Fault,
    observation: String,
    /// In letters, or for code in blocks.
    amount: usize,
}

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let mut signs = duplicates(sides);
    signs.extend(shrunk_without_text(sides));
    let (mut hollows, mut damaged, mut weaker) = (Vec::new(), Vec::new(), Vec::new());
    let (explanations, mut site_wide, mut findings) =
        (&changes.explanations, SiteWide::default(), Vec::new());
    let moved_text = MovedText::between(sides);
    let (linked, mut told) = (newly_dead_anchors(sides, &changes.new), HashSet::new());
    for diff in sides.page_diffs(|before, now| {
        (before.text_digest, before.digest) != (now.text_digest, now.digest)
    }) {
        let (page, explained) = (diff.page, explanations.of(&diff.page.path));
        let gone: Vec<usize> = explanations
            .gone(&page.path)
            .map(|gone| gone.place)
            .collect();
        // The repository names the cause, so its finding stands for any other sign on the page.
        if let Some(accident) = explained
            .and_then(|explained| dropped::accident(sides, explained, &explanations.suspects))
        {
            told.insert(&page.path);
            findings.push(accident);
        }
        findings.extend(explained.and_then(|explained| dropped::unsure(sides, explained)));
        // An empty element has been put there whether the text has moved or not.
        hollows.extend(
            empty_elements::in_place_of_text(&diff, &gone)
                .into_iter()
                .map(|hollow| (page, hollow)),
        );
        let is_edited = |_| {
            explained.is_some_and(|explained| {
                explained
                    .gone
                    .iter()
                    .any(|gone| gone.reason == Reason::Edit)
            })
        };
        let amount = diff.old_blocks(&gone).map(Block::size).sum();
        let debris = debris::sign(&diff, &gone, &is_edited).map(|observation| Sign {
            page,
            fault: &DEBRIS,
            observation,
            amount,
        });
        if !moved_text.covers(&diff, &gone) {
            if !explained.is_some_and(dropped::is_mostly_meant) {
                signs.extend(nearly_all_gone(
                    &diff,
                    &sides
                        .before
                        .repetition()
                        .theme_of(&diff.old.path, &diff.before.reading),
                ));
                weaker.extend(
                    linked
                        .get(key(&page.path))
                        .and_then(|anchors| still_linked(&diff, &gone, anchors)),
                );
            }
            weaker.extend(left_to_the_mirror(&diff, &gone));
        }
        weaker.extend(debris);
        site_wide.add(sides, &diff, explanations.gone(&page.path));
        let lost_layout =
            code_layout::lost_layout(&diff.before.reading, &diff.now.reading, diff.equal_blocks());
        damaged.extend(lost_layout.map(|(layout, blocks)| (diff.page, layout, blocks)));
        findings.extend(typeset_option(sides, &diff));
    }
    let across_pages = site_wide
        .losses(sides)
        .into_iter()
        .map(|(page, observation, amount)| Sign {
            page,
            fault: &KIND_LOST,
            observation,
            amount,
        });
    findings
        .into_iter()
        .for_each(|finding| changes.lost(CONTENT.id, finding));
    let all = signs
        .into_iter()
        .chain(hollowed(sides, hollows))
        .chain(weaker)
        .chain(damaged_code(sides, damaged))
        .chain(across_pages);
    for sign in all.filter(|sign| told.insert(&sign.page.path)) {
        let finding =
            Loss::new(&CONTENT, sign.fault, &sides.now).on_page(&sign.page.path, &sign.observation);
        changes.lost(CONTENT.id, finding.amounting_to(sign.amount));
    }
    tell_halved(sides, changes);
    // A page that its author has cut short needs no script, though it now looks like one that does.
    let explanations = &changes.explanations;
    changes.new.retain(|new| {
        let is_shell = *new.check == *CONTENT.id && *new.finding.fault.code == *NEEDS_SCRIPTS.code;
        let path = &new.finding.page;
        // With nothing gone, only the theme has changed.
        let had_text = || {
            sides
                .before
                .page(sides.old_path(path))
                .is_some_and(|old| old.content.is_some())
        };
        !(is_shell
            && explanations
                .of(path)
                .map_or_else(had_text, dropped::is_wholly_edited))
    });
}

/// For each page, the anchors on it that other pages link to, and that were there in the baseline.
fn newly_dead_anchors<'a>(sides: &Sides, new: &'a [New]) -> HashMap<&'a str, HashSet<&'a str>> {
    let mut anchors: HashMap<&str, HashSet<&str>> = HashMap::new();
    let links = new
        .iter()
        .filter(|new| *new.check == *ANCHORS.id && new.before == Before::Sound);
    for (page, anchor) in links
        .filter_map(|new| new.finding.item.as_deref()?.split_once('#'))
        .filter(|(page, _)| sides.before.page(page).is_some())
    {
        anchors.entry(page).or_default().insert(anchor);
    }
    anchors
}

/// An anchor that has only changed its id has no block that went with it.
fn still_linked<'a>(
    diff: &PageDiff<'a>,
    gone: &[usize],
    anchors: &HashSet<&str>,
) -> Option<Sign<'a>> {
    let (before, now) = (&diff.before.reading, &diff.now.reading);
    let amount = before.size().saturating_sub(now.size());
    let of_gone: Vec<u8> = diff
        .old_blocks(gone)
        .flat_map(|block| before.letters(block).iter().take(200))
        .copied()
        .collect();
    let headings = |reading: &Reading| {
        reading
            .blocks
            .iter()
            .filter(|block| block.kind() == BlockKind::Heading)
            .count()
    };
    // An id need not spell its heading, so it is enough that as many headings went.
    let have_all_gone = headings(before) >= headings(now) + anchors.len();
    let went = |anchor: &&&str| {
        have_all_gone
            || memchr::memmem::find(
                &of_gone,
                &letters::of(anchor.rsplit('.').next().unwrap_or_default().as_bytes()),
            )
            .is_some()
    };
    let mut lost: Vec<&&str> = anchors.iter().filter(went).collect();
    lost.sort_unstable();
    // An author who cuts one section may overlook a link to it.
    let is_much = lost.len() >= PAGES_OF_A_TEMPLATE
        && diff.old_blocks(gone).any(Block::is_substantial)
        && is_half(amount, diff.old_blocks(gone).map(Block::size).sum())
        || is_most(amount, before.size());
    let observation = format!(
        "Other pages still link to {}, which went with their text.",
        some_of(lost.iter().map(|anchor| quote(format!("#{anchor}"))), 3)
    );
    (!lost.is_empty() && is_much).then_some(Sign {
        page: diff.page,
        fault: &STILL_LINKED,
        observation,
        amount,
    })
}

fn nearly_all_gone<'a>(diff: &PageDiff<'a>, theme: &[bool]) -> Option<Sign<'a>> {
    let old = diff
        .before
        .reading
        .blocks
        .iter()
        .zip(theme)
        .filter(|(_, is_theme)| !**is_theme);
    let before: usize = old.map(|(block, _)| block.size()).sum();
    let new = diff.now.reading.blocks.iter().zip(&diff.alignment.new);
    let own = new.filter(|(_, found)| found.partner().is_none_or(|old| !theme[old]));
    let now = own.map(|(block, _)| block.size()).sum::<usize>()
        + letters::of(diff.now.set_aside.as_bytes()).len();
    let amount = before.saturating_sub(now);
    (before >= SENTENCE && is_nearly_all(amount, before))
        .then(|| text_lost(diff.old, diff.page, amount))
}

fn text_lost<'a>(old: &Page, page: &'a Page, amount: usize) -> Sign<'a> {
    Sign {
        page,
        fault: &TEXT_LOST,
        observation: format!("It {}.", fall(old, page)),
        amount,
    }
}

/// Where the baseline holds no text, only sizes show a loss. Text has moved if the other pages have grown by half of it.
fn shrunk_without_text<'a>(sides: &Sides<'a>) -> Vec<Sign<'a>> {
    let growth = |page: &Page| {
        page.characters.saturating_sub(
            sides
                .before
                .page(sides.old_path(&page.path))
                .map_or(0, |old| old.characters),
        ) as usize
    };
    let grown: usize = sides.now.target.html_pages().map(growth).sum();
    let shrunk = sides
        .html_pairs()
        .filter(|(old, page)| old.content.is_none() && has_shrunk(old, page, is_nearly_all));
    let signs =
        shrunk.map(|(old, page)| text_lost(old, page, (old.characters - page.characters) as usize));
    signs.filter(|sign| !is_half(grown, sign.amount)).collect()
}

/// An empty element that most pages have, with no loss on most of them, is the theme's, as a place for comments is.
fn hollowed<'a>(sides: &Sides, hollows: Vec<(&'a Page, Hollow)>) -> Vec<Sign<'a>> {
    let mut losing: HashMap<u32, HashSet<&str>> = HashMap::new();
    for (page, hollow) in &hollows {
        losing
            .entry(hollow.element.short_key())
            .or_default()
            .insert(&page.path);
    }
    let is_theme = |(page, hollow): &&(&Page, Hollow)| {
        let (repetition, key) = (sides.now.repetition(), hollow.element.short_key());
        !hollow.element.name.is_empty()
            && repetition.is_repeated(&page.path, key)
            && !is_most(losing[&key].len(), repetition.pages_with(key))
    };
    let own: Vec<&(&Page, Hollow)> = hollows.iter().filter(|hollow| !is_theme(hollow)).collect();
    let sign = |of_page: &[&(&'a Page, Hollow)]| Sign {
        page: of_page[0].0,
        fault: &HOLLOWED,
        observation: of_page[0].1.observation.clone(),
        amount: of_page.iter().map(|(_, hollow)| hollow.letters).sum(),
    };
    own.chunk_by(|a, b| a.0.path == b.0.path)
        .map(sign)
        .collect()
}

/// Text that has left the page with nothing in its place, and that its mirror still has.
fn left_to_the_mirror<'a>(diff: &PageDiff<'a>, gone: &[usize]) -> Option<Sign<'a>> {
    let mirror = diff
        .now
        .mirror
        .as_ref()
        .filter(|_| diff.before.mirror.is_some() && !gone.is_empty())?;
    let in_mirror = Alignment::of(&diff.before.reading, mirror).old;
    // A mirror that has dropped one copy of a block has followed the page.
    let left: Vec<usize> = gone
        .iter()
        .copied()
        .filter(|&place| in_mirror[place].is_verbatim())
        .collect();
    let blocks = diff.old_blocks(&left).filter(|block| !block.is_links);
    let amount: usize = blocks.clone().map(Block::size).sum();
    let new = diff
        .now
        .omitted()
        .filter(|(place, ..)| diff.alignment.new[*place] == Match::Unmatched);
    let in_its_place: usize = new.map(|(_, block, _)| block.size()).sum();
    let of_kind = |kind| blocks.clone().filter(|block| block.kind() == kind).count();
    let what = match (of_kind(BlockKind::Code), of_kind(BlockKind::Row)) {
        _ if is_half(in_its_place, amount)
            || diff.now.reading.size() >= diff.before.reading.size() =>
        {
            return None;
        }
        // One sentence is an edit that a mirror which is kept by hand has yet to follow.
        (0, 0 | 1) if is_most(SENTENCE, amount) => {
            return None;
        }
        (0, 0 | 1) => format!(
            "{}% of its text",
            (amount * 100).div_ceil(diff.before.reading.size())
        ),
        (0, rows) => count(rows, "table row"),
        (code, 0) => count(code, "code block"),
        (code, rows) => format!(
            "{} and {}",
            count(code, "code block"),
            count(rows, "table row")
        ),
    };
    Some(Sign {
        page: diff.page,
        fault: &ONLY_IN_MARKDOWN,
        observation: format!("Its HTML has lost {what}, which its Markdown still has."),
        amount,
    })
}

/// One block alone may be its author's doing, if other pages still have such code.
fn damaged_code<'a>(
    sides: &Sides,
    mut damaged: Vec<(&'a Page, code_layout::Layout, usize)>,
) -> Vec<Sign<'a>> {
    if let [(_, layout, 1)] = damaged[..]
        && sides
            .now
            .target
            .texts()
            .any(|(_, text)| layout.is_anywhere_in(&text.load().reading))
    {
        damaged.clear();
    }
    let sign = |(page, layout, amount): (&'a Page, code_layout::Layout, usize)| Sign {
        page,
        fault: &DAMAGED_CODE,
        observation: format!(
            "The {} of {} went.",
            layout.name(),
            count(amount, "code block")
        ),
        amount,
    };
    damaged.into_iter().map(sign).collect()
}

fn typeset_option(sides: &Sides, diff: &PageDiff) -> Option<Finding> {
    static DASHED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|[\s(])[–—]([a-z][\w-]*)"));
    diff.equal_blocks().find_map(|(old, new)| {
        let (before, now) = (diff.before.reading.text(old), diff.now.reading.text(new));
        let found = DASHED
            .captures_iter(&now)
            .find(|found| before != now && before.contains(&format!("--{}", &found[1])))?;
        let observation = format!(
            "{} now reads {}.",
            quote(format!("--{}", &found[1])),
            quote(found[0].trim_start_matches('('))
        );
        Some(
            Loss::new(&CONTENT, &TYPESET_OPTION, &sides.now).on_page(&diff.page.path, &observation),
        )
    })
}

/// Pages that have become the same as another.
fn duplicates<'a>(sides: &Sides<'a>) -> Vec<Sign<'a>> {
    let body = |page: &Page| {
        page.content
            .as_ref()
            .map(|content| content.summary())
            .filter(|summary| summary.letters >= SENTENCE)
            .map(|summary| summary.body_digest)
    };
    let mut by_body: HashMap<u64, Vec<(&Page, &Page)>> = HashMap::new();
    for (old, page) in sides.html_pairs() {
        body(page)
            .into_iter()
            .for_each(|digest| by_body.entry(digest).or_default().push((old, page)));
    }
    let mut signs = Vec::new();
    for same in by_body
        .into_values()
        .filter(|same| same.iter().any(|(old, _)| body(old) != body(same[0].0)))
    {
        let was_so = |(old, page): &&(&Page, &Page)| {
            body(old).is_none()
                || body(old) == body(page)
                || old.min_hash().is_like(page.min_hash())
        };
        let owner = same.iter().find(was_so).unwrap_or(&same[0]).1;
        // A page that names the other as its canonical has been merged into it.
        let is_merged = |page: &Page| page.is_a_copy && same.len() == 2;
        for (old, page) in same.iter().filter(|pair| {
            !was_so(pair) && !is_merged(pair.1) && sides.versions.kept_elsewhere(pair.0).is_none()
        }) {
            let other = if owner.path == page.path {
                same[1].1
            } else {
                owner
            };
            let observation = format!(
                "It now has the same content as {}, and had its own before.",
                quote(&other.path)
            );
            signs.push(Sign {
                page,
                fault: &SAME_AS_OTHERS,
                observation,
                amount: old.characters as usize,
            });
        }
    }
    signs.sort_by_key(|sign| &sign.page.path);
    signs
}

fn tell_halved(sides: &Sides, changes: &mut Changes) {
    // Text that has gone into closed tabs is still read.
    let letters = |page: &Page| {
        page.content
            .as_ref()
            .map(|content| content.summary().letters)
    };
    let is_halved = |(old, page): &(&Page, &Page)| {
        has_shrunk(old, page, is_most)
            && sides.versions.kept_elsewhere(old).is_none()
            && letters(old)
                .zip(letters(page))
                .is_none_or(|(before, now)| now < before)
    };
    let mut halved: Vec<(&Page, &Page)> = sides.html_pairs().filter(is_halved).collect();
    halved.sort_by_key(|(old, page)| std::cmp::Reverse(old.characters - page.characters));
    for (old, page) in halved.iter().take(PAGES_TOLD) {
        changes.tell(format!("{} {}.", quote(&page.path), fall(old, page)));
    }
    if halved.len() > PAGES_TOLD {
        changes.tell(format!(
            "{} lost over half of the text too.",
            count(halved.len() - PAGES_TOLD, "other page")
        ));
    }
}

/// Of a page that was not nearly empty already.
fn has_shrunk(old: &Page, page: &Page, by: fn(usize, usize) -> bool) -> bool {
    let (before, now) = (old.characters as usize, page.characters as usize);
    before >= SENTENCE && by(before.saturating_sub(now), before)
}

fn fall(old: &Page, page: &Page) -> String {
    format!(
        "fell from {} to {}",
        count(old.words as usize, "word"),
        page.words
    )
}
