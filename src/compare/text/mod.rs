//! Pages that have lost text: most of it, or some with a second sign that nobody meant it.

mod heirs;
mod holes;

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use self::heirs::Heirs;
use super::Changes;
use super::pairing::Sides;
use super::side::Loss;
use crate::checks::Fault;
use crate::checks::crawl::content::{
    CONTENT, HOLLOWED, NEEDS_SCRIPTS, ONLY_IN_MARKDOWN, SAME_AS_OTHERS, TEXT_LOST,
};
use crate::reading::Outline;
use crate::report::Page;
use crate::text::{THIN_BELOW, count, quote};

/// Pages that get a sentence of their own.
const PAGES_TOLD: usize = 5;
/// In letters. Less is an edit that the mirror has yet to follow.
const A_PASSAGE: u32 = 100;

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let heirs = LazyCell::new(|| Heirs::new(sides));
    let twins = twins(sides);
    let mut losses: HashMap<&str, Loss> = HashMap::new();
    let shells = shells(sides);
    for (old, page) in sides
        .html_pairs()
        .filter(|(_, page)| !shells.contains(page.path.as_str()))
    {
        let Some((fault, observation)) = sign_of_loss(old, page, &twins) else {
            continue;
        };
        // An empty element has been put there whether the text has moved or not.
        let has_moved = fault.code != HOLLOWED.code && heirs.have_most_of(old, page);
        if !has_moved && sides.baseline_looked_for(&CONTENT, fault) {
            let loss = losses
                .entry(fault.code)
                .or_insert_with(|| Loss::new(&CONTENT, fault, &sides.now));
            let finding = loss.on_page(&page.path, &observation);
            changes.lost(
                CONTENT.id,
                finding.amounting_to(old.characters.saturating_sub(page.characters) as usize),
            );
        }
    }
    tell_halved(sides, changes);
}

/// A page that has become a shell has its own finding, which says more.
fn shells<'a>(sides: &Sides<'a>) -> HashSet<&'a str> {
    let findings = sides
        .now
        .target
        .check(CONTENT.id)
        .into_iter()
        .flat_map(|check| &check.findings);
    findings
        .filter(|finding| *finding.fault.code == *NEEDS_SCRIPTS.code)
        .map(|finding| &*finding.page)
        .collect()
}

fn sign_of_loss(old: &Page, page: &Page, twins: &Twins) -> Option<(&'static Fault, String)> {
    if let Some(other) = twins.get(page.path.as_str()) {
        return Some((
            &SAME_AS_OTHERS,
            format!(
                "It now has the same content as {}, and had its own before.",
                quote(other)
            ),
        ));
    }
    // Editors do cut a page by half. Less than a fifth is left only by accident, or by a decision worth a second look.
    if keeps_under(old, page, 5) {
        return Some((&TEXT_LOST, format!("It {}.", fall(old, page))));
    }
    let (before, now) = old
        .outline
        .as_deref()
        .zip(page.outline.as_deref())
        .filter(|(before, now)| before.digest != now.digest)?;
    let hollowed = holes::in_place_of_text(before, now).map(|observation| (&HOLLOWED, observation));
    hollowed.or_else(|| {
        Some((
            &ONLY_IN_MARKDOWN,
            format!(
                "Its HTML has lost {}, which its Markdown still has.",
                left_to_the_mirror(before, now)?
            ),
        ))
    })
}

/// What has left the page, if its mirror has stayed as it was and now has that much more than the page.
fn left_to_the_mirror(before: &Outline, now: &Outline) -> Option<String> {
    let (old_mirror, mirror) = before.mirror.as_ref().zip(now.mirror.as_ref())?;
    let fall = before
        .tally
        .letters
        .checked_sub(now.tally.letters)
        .filter(|fall| *fall > 0)?;
    let kept = mirror.surplus.saturating_sub(old_mirror.surplus);
    // A page that is rewritten has as much that its mirror lacks.
    let gained = mirror.lacking.saturating_sub(old_mirror.lacking);
    if kept * 2 < fall
        || gained > fall
        || old_mirror
            .tally
            .letters
            .saturating_sub(mirror.tally.letters)
            * 2
            > fall
    {
        return None;
    }
    let left = |of: fn(&crate::reading::Tally) -> u32| {
        let from_mirror = of(&old_mirror.tally).saturating_sub(of(&mirror.tally));
        of(&before.tally)
            .saturating_sub(of(&now.tally))
            .saturating_sub(from_mirror) as usize
    };
    match (left(|tally| tally.code_blocks), left(|tally| tally.rows)) {
        (0, 0 | 1) if fall < A_PASSAGE || fall * 10 < before.tally.letters => None,
        (0, 0 | 1) => Some(format!(
            "{}% of its text",
            u64::from(fall) * 100 / u64::from(before.tally.letters)
        )),
        (0, rows) => Some(count(rows, "table row")),
        (code, 0) => Some(count(code, "code block")),
        (code, rows) => Some(format!(
            "{} and {}",
            count(code, "code block"),
            count(rows, "table row")
        )),
    }
}

/// For each page that has become the same as another, that other.
type Twins<'a> = HashMap<&'a str, &'a str>;

fn twins<'a>(sides: &Sides<'a>) -> Twins<'a> {
    let body = |page: &Page| {
        page.outline
            .as_ref()
            .filter(|outline| outline.tally.letters >= THIN_BELOW)
            .map(|outline| outline.body_digest)
            .filter(|digest| *digest != 0)
    };
    let mut by_body: HashMap<u32, Vec<(&Page, &Page)>> = HashMap::new();
    for (old, page) in sides.html_pairs() {
        body(page)
            .into_iter()
            .for_each(|digest| by_body.entry(digest).or_default().push((old, page)));
    }
    let mut twins = Twins::new();
    for same in by_body
        .into_values()
        .filter(|same| same.iter().any(|(old, _)| body(old) != body(same[0].0)))
    {
        let was_so = |(old, page): &&(&Page, &Page)| {
            body(old).is_none() || body(old) == body(page) || old.text.likeness(&page.text) >= 0.5
        };
        let owner = same.iter().find(was_so).unwrap_or(&same[0]).1;
        // A page that names its twin as its canonical has been merged into it.
        let is_merged = |page: &Page| page.is_a_copy && same.len() == 2;
        for (_, page) in same
            .iter()
            .filter(|pair| !was_so(pair) && !is_merged(pair.1))
        {
            twins.insert(
                &page.path,
                if owner.path == page.path {
                    &same[1].1.path
                } else {
                    &owner.path
                },
            );
        }
    }
    twins
}

fn tell_halved(sides: &Sides, changes: &mut Changes) {
    let mut halved: Vec<(&Page, &Page)> = sides
        .html_pairs()
        .filter(|(old, page)| keeps_under(old, page, 2))
        .collect();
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

/// Whether less than one of so many parts is left, of a page that was not nearly empty already.
fn keeps_under(old: &Page, page: &Page, parts: u64) -> bool {
    let is_under = |now: u32, before: u32| u64::from(now) * parts < u64::from(before);
    // Text that goes into closed tabs is still read, and a theme's own words were no part of the page.
    let reading_holds =
        old.outline
            .as_ref()
            .zip(page.outline.as_ref())
            .is_some_and(|(before, now)| {
                u64::from(now.tally.letters) * parts > u64::from(before.tally.letters) * 3 / 2
            });
    old.characters >= THIN_BELOW && is_under(page.characters, old.characters) && !reading_holds
}

fn fall(old: &Page, page: &Page) -> String {
    format!(
        "fell from {} to {}",
        count(old.words as usize, "word"),
        page.words
    )
}
