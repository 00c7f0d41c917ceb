//! The JSON-LD types that pages have gained and lost.

use std::collections::BTreeMap;

use super::Changes;
use super::pairing::Sides;
use super::side::pages_named;
use crate::text::{quote, some_of};

/// Sentences about lost types, and as many about new ones.
const SENTENCES: usize = 5;

/// For each type, its pages.
type Types<'a> = BTreeMap<&'a str, Vec<&'a str>>;

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let (mut gone, mut come) = (Types::new(), Types::new());
    for (old, page) in sides.html_pairs() {
        for name in old.types.iter().filter(|name| !page.types.contains(name)) {
            gone.entry(name).or_default().push(&page.path);
        }
        for name in page.types.iter().filter(|name| !old.types.contains(name)) {
            come.entry(name).or_default().push(&page.path);
        }
    }
    tell(gone, "gone from", changes);
    tell(come, "new on", changes);
}

/// Types that came or went together, as those of one block do, share a sentence.
fn tell(types: Types, verb: &str, changes: &mut Changes) {
    let mut by_pages: BTreeMap<Vec<&str>, Vec<&str>> = BTreeMap::new();
    for (name, pages) in types {
        by_pages.entry(pages).or_default().push(name);
    }
    let mut widest_first: Vec<_> = by_pages.into_iter().collect();
    widest_first.sort_by_key(|(pages, _)| std::cmp::Reverse(pages.len()));
    for (pages, names) in widest_first.into_iter().take(SENTENCES) {
        let is = if names.len() == 1 { "is" } else { "are" };
        changes.tell(format!(
            "{} {is} {verb} {}.",
            some_of(names.iter().map(quote), 4),
            pages_named(&pages)
        ));
    }
}
