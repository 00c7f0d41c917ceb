//! The JSON-LD types that pages have gained and lost.

use std::collections::BTreeMap;

use super::{STRUCTURED_DATA, TYPE_LOST};
use crate::checks::loss_prelude::*;
use crate::util::text::some_of;
use crate::web::schema_org::{is_a, is_akin, is_general};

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
    lost_types(sides, changes);
    tell(gone, "gone from", changes);
    tell(come, "new on", changes);
}

fn lost_types(sides: &Sides, changes: &mut Changes) {
    let loss = Loss::new(&STRUCTURED_DATA, &TYPE_LOST, &sides.now);
    let site_wide = sides
        .before
        .page(sides.before.root())
        .map_or(&[][..], |root| &root.types);
    for (old, page) in sides
        .html_pairs()
        .filter(|(old, page)| old.types != page.types)
    {
        let is_kept = |class: &str| page.types.iter().any(|other| is_akin(class, other));
        // An author who gives the page another type of its own has chosen to.
        let is_retyped = page.main_types.iter().any(|class| {
            !is_general(class)
                && !old
                    .types
                    .iter()
                    .chain(site_wide)
                    .any(|known| is_akin(known, class))
        });
        // Inside a node, what an agent acts on. Its images, addresses and list items come and go with any edit.
        let is_sold = |class: &str| is_a(class, "Offer") || is_a(class, "Product");
        let mattered = |class: &&String| {
            if old.main_types.contains(class) {
                !is_retyped && !is_general(class)
            } else {
                is_sold(class)
            }
        };
        for class in old
            .types
            .iter()
            .filter(mattered)
            .filter(|class| !is_kept(class))
        {
            let finding = loss.on_page(
                &page.path,
                &format!("Its JSON-LD no longer has {}.", quote(class)),
            );
            changes.lost(
                STRUCTURED_DATA.id,
                Finding {
                    item: Some(class.as_str().into()),
                    ..finding
                },
            );
        }
    }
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
