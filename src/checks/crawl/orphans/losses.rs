//! Pages that nothing leads to any more.

use super::{ORPHANS, UNREACHABLE};
use crate::checks::crawl::sitemap::losses::lost_sitemap;
use crate::checks::loss_prelude::*;

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let site = &sides.now.target.site;
    // The pages that a sample left out may hold the link.
    if site.unsampled_pages > 0 {
        return;
    }
    let is_lost = |(old, page): &(&Page, &Page)| {
        page.extra
            && sides.before.names(&old.path)
            && (!old.extra || sides.before.target.site.unsampled_pages > 0)
            && !page.mentioned
    };
    // Nobody has to find a page that is hidden from indexes, or that is a copy of another.
    let is_missed = |page: &&Page| !page.noindex && !page.is_a_copy;
    let lost: Vec<&str> = sides
        .html_pairs()
        .filter(is_lost)
        .map(|(_, page)| page)
        .filter(is_missed)
        .map(|page| page.path.as_str())
        .collect();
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
    let origin = lost_sitemap(sides);
    for path in lost {
        let finding = loss.on_page(
            path,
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
