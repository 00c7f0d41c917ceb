//! What the sitemap has lost since the baseline.

use super::{SHRUNK, SITEMAP};
use crate::checks::loss_prelude::*;
use crate::snapshot::Text;

pub fn compare(sides: &Sides, changes: &mut Changes) {
    sitemap_size(sides, changes);
    delisted_unread(sides, changes);
}

/// A report of a sample has no text for these, so nothing can tell a move from a deletion.
fn delisted_unread(sides: &Sides, changes: &mut Changes) {
    let Sides { before, now, .. } = sides;
    let discovered = before.target.discovered.iter().map(String::as_str);
    let left: Vec<&str> = discovered
        .filter(|path| before.left_out(path) && before.lists(path) && !now.knows(path))
        .collect();
    if !left.is_empty() && now.target.site.sitemap_urls.is_some() {
        changes.tell(format!("The sitemap no longer lists {}, which the baseline did not read. A page that has moved needs a redirect.", pages_named(&left)));
    }
}

/// A sitemap that is gone or unreadable has a finding of its own. This is its origin, for what follows from it.
pub fn lost_sitemap(sides: &Sides) -> Option<Text> {
    sides
        .before
        .target
        .site
        .sitemap_urls
        .filter(|urls| *urls > 0)?;
    sides
        .now
        .target
        .check(SITEMAP.id)?
        .findings
        .iter()
        .find(|finding| finding.fault.total)?
        .origin
        .clone()
}

fn sitemap_size(sides: &Sides, changes: &mut Changes) {
    let sizes = sides
        .before
        .target
        .site
        .sitemap_urls
        .zip(sides.now.target.site.sitemap_urls);
    let Some((old, new)) = sizes.filter(|(old, new)| old != new) else {
        return;
    };
    let sentence = format!(
        "The sitemap {} from {} to {new}.",
        if new < old { "fell" } else { "grew" },
        count(old, "URL")
    );
    if is_most(old.saturating_sub(new), old) {
        let own = sides.now.target.check(SITEMAP.id);
        let origin = lost_sitemap(sides);
        let finding = Loss::new(&SITEMAP, &SHRUNK, &sides.now)
            .on_site("/sitemap.xml", &sentence)
            .amounting_to(old - new);
        let reproduce = own.map_or_else(
            || finding.reproduce.clone(),
            |check| check.reproduce.as_str().into(),
        );
        changes.lost(
            SITEMAP.id,
            Finding {
                origin,
                reproduce,
                ..finding
            },
        );
    }
    changes.tell(sentence);
}
