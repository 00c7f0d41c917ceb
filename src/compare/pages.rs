//! Pages that agents can no longer get or find.

use std::collections::{BTreeMap, HashMap};

use super::Changes;
use super::pairing::Sides;
use super::side::{Loss, pages_named};
use crate::checks::crawl::orphans::{ORPHANS, UNREACHABLE};
use crate::checks::crawl::sitemap::{SHRUNK, SITEMAP};
use crate::checks::crawl::status::{NO_LONGER_SERVED, STATUS};
use crate::report::{Finding, Page, PageKind, Text};
use crate::text::{count, quote};
use crate::thresholds::{PAGES_OF_A_TEMPLATE, is_most};
use crate::web::address::names_a_build;
use crate::web::page_path::{is_an_error_page, key};

pub fn compare(sides: &Sides, changes: &mut Changes) {
    no_longer_served(sides, changes);
    unreachable(sides, changes);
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

fn no_longer_served(sides: &Sides, changes: &mut Changes) {
    let pages: Vec<&Page> = sides
        .pairs()
        .map(|(_, page)| page)
        .filter(|page| page.kind != PageKind::Html)
        .collect();
    let mut arrivals: HashMap<&str, usize> = HashMap::new();
    for page in pages.iter().filter(|page| sides.now.names(&page.path)) {
        page.redirects_to
            .iter()
            .for_each(|to| *arrivals.entry(to).or_default() += 1);
    }

    let left = pages.iter().filter(|page| {
        page.redirects_to
            .as_ref()
            .is_some_and(|to| !to.starts_with('/'))
    });
    let have_most_left = sides.are_most_pages(left.count());
    let loss = Loss::new(&STATUS, &NO_LONGER_SERVED, &sides.now);
    let mut by_fate: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for page in pages {
        let Some(fate) = fate(sides, page, &arrivals, have_most_left) else {
            continue;
        };
        // A broken page has findings of its own, unless a function might answer for it. This one was a file.
        let is_excused = sides.now.target.site.has_functions && page.status == Some(404);
        // No check objects to the rest on a page that was always so.
        if page.kind != PageKind::Broken || is_excused {
            let finding = loss.on_page(
                &page.path,
                &format!("It was an HTML page in the baseline, and an agent now gets {fate}."),
            );
            changes.lost(
                STATUS.id,
                Finding {
                    origin: Some(page.path.as_str().into()),
                    ..finding
                },
            );
        }
        by_fate.entry(fate).or_default().push(&page.path);
    }
    for (fate, pages) in by_fate {
        changes.tell(format!(
            "An agent now gets {fate} for {}.",
            pages_named(&pages)
        ));
    }
}

/// What an agent gets in place of a page. `arrivals` counts the linked pages that redirect to each place.
fn fate(
    sides: &Sides,
    page: &Page,
    arrivals: &HashMap<&str, usize>,
    have_most_left: bool,
) -> Option<String> {
    match (page.kind, page.status) {
        (PageKind::Broken, Some(status @ 400..)) => Some(format!("a {status}")),
        (PageKind::Broken, Some(200..300)) => Some("a catch-all".into()),
        (PageKind::Login, _) => Some("a login".into()),
        (PageKind::File, _) => Some("something other than HTML".into()),
        (PageKind::Redirect, _) => {
            let to = page.redirects_to.as_deref()?;
            let leads_nowhere = names_a_build(to) || is_an_error_page(to);
            let is_catch_all =
                key(to) == key(sides.now.root()) || arrivals.get(to) >= Some(&PAGES_OF_A_TEMPLATE);
            (leads_nowhere
                || is_catch_all && sides.now.names(&page.path)
                || have_most_left && !to.starts_with('/'))
            .then(|| format!("a redirect to {}", quote(to)))
        }
        _ => None,
    }
}

fn unreachable(sides: &Sides, changes: &mut Changes) {
    let site = &sides.now.target.site;
    // The pages that a sample left out may hold the link.
    if site.unsampled_pages > 0 || !sides.baseline_looked_for(&ORPHANS, &UNREACHABLE) {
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
    // So may a page that could not be read.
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

/// A sitemap that is gone or unreadable has a finding of its own. This is its origin, for what follows from it.
fn lost_sitemap(sides: &Sides) -> Option<Text> {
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
