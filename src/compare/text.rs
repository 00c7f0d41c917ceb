//! Pages that have lost much of their text.

use std::collections::{HashMap, HashSet};

use super::Changes;
use super::pairing::Sides;
use super::side::Loss;
use crate::checks::crawl::content::{CONTENT, NEEDS_SCRIPTS, TEXT_LOST};
use crate::report::{Page, Text};
use crate::text::{THIN_BELOW, count, quote};

/// Pages that get a sentence of their own.
const PAGES_TOLD: usize = 5;

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let mut halved: Vec<(&Page, &Page)> = sides
        .html_pairs()
        .filter(|(old, page)| keeps_under(old, page, 2))
        .collect();
    let loss = Loss::new(&CONTENT, &TEXT_LOST, &sides.now);
    // A page that has become a shell has its own finding, which says more.
    let shells: HashSet<Text> = changes
        .new
        .iter()
        .filter(|new| *new.check == *CONTENT.id && *new.finding.fault.code == *NEEDS_SCRIPTS.code)
        .map(|new| new.finding.page.clone())
        .collect();
    // Editors do cut a page by half. Less than a fifth is left only by accident, or by a decision worth a second look.
    let emptied: Vec<_> = halved
        .iter()
        .filter(|(old, page)| keeps_under(old, page, 5) && !shells.contains(page.path.as_str()))
        .collect();
    let holders = if emptied.is_empty() {
        Holders::new()
    } else {
        holders(sides)
    };
    for (old, page) in emptied
        .into_iter()
        .filter(|(old, page)| !has_moved(sides, &holders, old, page))
    {
        let observation = format!("It {}.", fall(old, page));
        changes.lost(CONTENT.id, loss.on_page(&page.path, &observation));
    }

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

/// For each passage of the target's pages, the first pages to hold it.
type Holders<'a> = HashMap<u32, Vec<&'a Page>>;

fn holders<'a>(sides: &Sides<'a>) -> Holders<'a> {
    let mut holders = Holders::new();
    for page in sides.now.target.html_pages() {
        for value in sides.passages.own(&page.text) {
            let pages = holders.entry(value).or_default();
            pages.extend((pages.len() < 2).then_some(page));
        }
    }
    holders
}

/// Whether most of the old page's text is now on other pages, as when a long page is split.
fn has_moved(sides: &Sides, holders: &Holders, old: &Page, page: &Page) -> bool {
    let passages = sides.passages.own(&old.text);
    let elsewhere = |value: &u32| {
        holders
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
    let is_plain =
        growth * 2 >= u64::from(old.characters - page.characters) || found * 2 >= passages.len();
    found > 0 && found * 2 >= could_be_found && is_plain
}

/// Whether less than one of so many parts is left, of a page that was not nearly empty already.
fn keeps_under(old: &Page, page: &Page, parts: u64) -> bool {
    old.characters >= THIN_BELOW && u64::from(page.characters) * parts < u64::from(old.characters)
}

fn fall(old: &Page, page: &Page) -> String {
    format!(
        "fell from {} to {}",
        count(old.words as usize, "word"),
        page.words
    )
}
