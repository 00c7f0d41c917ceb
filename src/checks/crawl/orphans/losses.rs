//! Pages that nothing leads to any more.

use foldhash::HashSet;

use super::{LISTED_PAGE, ORPHANS, UNREACHABLE};
use crate::checks::changes::Before;
use crate::checks::crawl::sitemap::losses::lost_sitemap;
use crate::checks::loss_prelude::*;
use crate::util::text::some_of;

pub fn compare(sides: &Sides, changes: &mut Changes) {
    // A page that had no link before it was listed has lost none.
    for new in changes
        .new
        .iter_mut()
        .filter(|new| *new.check == *ORPHANS.id && *new.finding.fault.code == *LISTED_PAGE.code)
    {
        if sides
            .before
            .page(sides.old_path(&new.finding.page))
            .is_some_and(|old| old.is_unlinked)
        {
            new.before = Before::Absent;
        }
    }
    let site = &sides.now.target.site;
    // The pages that a sample left out may hold the link.
    if site.unsampled_pages > 0 {
        return;
    }
    let is_lost = |(old, page): &(&Page, &Page)| {
        // A version that a newer one has replaced as the default is left to the menu of versions.
        let is_behind_a_menu =
            old.in_unlinked_tree || page.in_unlinked_tree && sides.versions.has_a_new_default();
        (page.extra || page.in_unlinked_tree)
            && !is_behind_a_menu
            && sides.before.names(&old.path)
            && (!old.extra || sides.before.target.site.unsampled_pages > 0)
            && !page.mentioned
    };
    // Nobody has to find a page that is hidden from indexes, a copy of another, or an index of other pages.
    let is_missed = |(_, page): &(&Page, &Page)| {
        !page.noindex
            && !page.is_a_copy
            && !page
                .content
                .as_ref()
                .is_some_and(|content| content.summary().is_an_index)
    };
    // To take a page that had no link out of the sitemap is to retire it, and so is to link to a copy in its place.
    let origin = lost_sitemap(sides);
    let added = sides
        .now
        .target
        .html_pages()
        .filter(|page| !page.is_unlinked && !sides.before.names(&page.path));
    let added: HashSet<u64> = added.filter_map(body).collect();
    let is_left_over = |(old, page): &(&Page, &Page)| {
        old.is_unlinked && sides.before.target.site.unsampled_pages == 0 && origin.is_none()
            || body(page).is_some_and(|body| added.contains(&body))
    };
    let (left_over, lost): (Vec<_>, Vec<_>) = sides
        .html_pairs()
        .filter(is_lost)
        .filter(is_missed)
        .partition(is_left_over);
    if !left_over.is_empty() {
        changes.tell(format!(
            "Nothing leads to {} any more, and the site still serves that.",
            some_of(left_over.iter().map(|(_, page)| quote(&page.path)), 3)
        ));
    }
    // A page that could not be read may hold the link, so nothing is reported beside one.
    if lost.is_empty()
        || sides
            .now
            .target
            .pages
            .iter()
            .any(|page| page.kind == PageKind::Unknown)
    {
        return;
    }
    let loss = Loss::new(&ORPHANS, &UNREACHABLE, &sides.now);
    for (_, page) in lost {
        let finding = loss.on_page(
            &page.path,
            "It is still served, and no link from the root and no sitemap leads to it any more.",
        );
        changes.lost(
            ORPHANS.id,
            Finding {
                origin: origin.clone(),
                ..finding
            },
        );
    }
}

fn body(page: &Page) -> Option<u64> {
    Some(page.content.as_ref()?.summary().body_digest)
}
