//! Pages that have gained `noindex`.

use super::{HIDDEN, INDEXABLE};
use crate::checks::loss_prelude::*;
use crate::snapshot::CoverageState;

/// The check has nothing to judge on a page that is hidden and not listed, so such pages are counted here.
pub fn compare(sides: &Sides, changes: &mut Changes) {
    let Sides { before, now, .. } = sides;
    let Some((old, new)) = before
        .target
        .check(INDEXABLE.id)
        .zip(now.target.check(INDEXABLE.id))
    else {
        return;
    };
    let is_newly_hidden = |(was, is): &(&Page, &Page)| {
        before
            .place(&was.path)
            .is_some_and(|place| old.coverage.of_page(place) == CoverageState::Judged)
            && now
                .place(&is.path)
                .is_some_and(|place| new.coverage.of_page(place) == CoverageState::Absent)
            && !old
                .findings
                .iter()
                .any(|finding| *finding.page == *was.path)
    };
    let hidden: Vec<_> = sides.html_pairs().filter(is_newly_hidden).collect();
    // Taking a page out of the sitemap too is a sign that hiding it was meant.
    let never_listed = hidden.iter().filter(|(was, _)| !before.lists(&was.path));
    if never_listed.count() < PAGES_OF_A_TEMPLATE && !sides.are_most_pages(hidden.len()) {
        return;
    }
    let loss = Loss::new(&INDEXABLE, &HIDDEN, now);
    for (_, page) in hidden {
        changes.lost(
            INDEXABLE.id,
            loss.on_page(&page.path, "It has gained `noindex`."),
        );
    }
}
