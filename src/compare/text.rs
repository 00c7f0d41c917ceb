//! Pages that have lost much of their text.

use super::Changes;
use super::pairing::Sides;
use super::side::Loss;
use crate::checks::crawl::content::{CONTENT, TEXT_LOST};
use crate::report::Page;
use crate::text::{count, quote};

/// Pages that get a sentence of their own.
const PAGES_TOLD: usize = 5;
/// A page with less was nearly empty already.
const LEAST_CHARACTERS: u32 = 40;

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let mut halved: Vec<(&Page, &Page)> = sides
        .html_pairs()
        .filter(|(old, page)| keeps_under(old, page, 2))
        .collect();
    let loss = Loss::new(&CONTENT, &TEXT_LOST, &sides.now);
    // Editors do cut a page by half. Less than a fifth is left only by accident, or by a decision worth a second look.
    for (old, page) in halved
        .iter()
        .filter(|(old, page)| keeps_under(old, page, 5))
    {
        changes.lost(
            CONTENT.id,
            loss.on_page(&page.path, &format!("It {}.", fall(old, page))),
        );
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

/// Whether less than one of so many parts is left.
fn keeps_under(old: &Page, page: &Page, parts: u64) -> bool {
    old.characters >= LEAST_CHARACTERS
        && u64::from(page.characters) * parts < u64::from(old.characters)
}

fn fall(old: &Page, page: &Page) -> String {
    format!(
        "fell from {} to {}",
        count(old.words as usize, "word"),
        page.words
    )
}
