//! Canonicals that have left for another host, and `hreflang` links that have gone.

use super::{CANONICAL, ELSEWHERE, TRANSLATIONS_GONE};
use crate::checks::crawl::sitemap::{SITEMAP, WRONG_HOST};
use crate::checks::loss_prelude::*;
use crate::crawl::bare_host;
use crate::web::address::{names_deployment_host, names_private_host};
use std::collections::BTreeMap;
use url::Url;

pub fn compare(sides: &Sides, changes: &mut Changes) {
    left_for_another_host(sides, changes);
    translations_gone(sides, changes);
}

fn translations_gone(sides: &Sides, changes: &mut Changes) {
    let had: Vec<&str> = sides
        .html_pairs()
        .filter(|(old, _)| old.names_translations)
        .map(|(_, page)| &*page.path)
        .collect();
    if let Some(first) = had.first().filter(|_| {
        sides
            .now
            .target
            .html_pages()
            .all(|page| !page.names_translations)
    }) {
        let observation = format!(
            "{} had `hreflang` links, and no page has any now.",
            pages_named(&had)
        );
        changes.lost(
            CANONICAL.id,
            Loss::new(&CANONICAL, &TRANSLATIONS_GONE, &sides.now).on_site(first, &observation),
        );
    }
}

fn left_for_another_host(sides: &Sides, changes: &mut Changes) {
    let (baseline, target) = (sides.before.target, sides.now.target);
    let is_recorded = sides.baseline_looked_for(CANONICAL.id, ELSEWHERE.code);
    let (old_host, own_host) = (public_host(baseline), public_host(target));
    // With no policy, a build that is wrong throughout agrees with itself, and its address is inferred from it.
    let inferred = own_host
        .as_ref()
        .filter(|_| target.site.production_is_inferred);
    let mut by_host: BTreeMap<&str, Vec<(&Page, Option<&String>)>> = BTreeMap::new();
    for (old, page) in sides.html_pairs() {
        let was = old.canonical_host.as_ref().or(old_host.as_ref());
        let is = page
            .canonical_host
            .as_ref()
            .filter(|_| is_recorded)
            .or(inferred.filter(|_| was.is_some() && page.canonical_host.is_none()));
        if let Some(is) = is.filter(|is| has_left(baseline, was, is)) {
            by_host.entry(is).or_default().push((page, was));
        }
    }
    let loss = Loss::new(&CANONICAL, &ELSEWHERE, &sides.now);
    for (host, pages) in by_host {
        let has_the_root = pages.iter().any(|(page, _)| page.path == sides.now.root());
        if !has_the_root && pages.len() < PAGES_OF_A_TEMPLATE && !sides.are_most_pages(pages.len())
        {
            continue;
        }
        for (page, was) in pages {
            let was = was.map_or("this site".into(), quote);
            let finding = loss.on_page(
                &page.path,
                &format!("Its address is now on {}, and was on {was}.", quote(host)),
            );
            changes.lost(
                CANONICAL.id,
                Finding {
                    item: Some(host.into()),
                    ..finding
                },
            );
        }
    }
}

fn public_host(target: &Snapshot) -> Option<String> {
    let url = target.public_address()?;
    bare_host(&url).map(str::to_owned)
}

/// A change of host is no loss where it mends one: from a subdomain or a platform's host, or to where the sitemap led all along.
fn has_left(baseline: &Snapshot, was: Option<&String>, is: &str) -> bool {
    let as_url = |host: &str| Url::parse(&format!("https://{host}")).ok();
    let was_provisional = was.is_some_and(|was| {
        was == is
            || was.ends_with(&format!(".{is}"))
            || as_url(was)
                .is_some_and(|url| names_private_host(&url) || names_deployment_host(&url))
    });
    let mut of_sitemap = baseline
        .check(SITEMAP.id)
        .into_iter()
        .flat_map(|check| &check.findings);
    let was_listed = of_sitemap.any(|finding| {
        *finding.fault.code == *WRONG_HOST.code
            && finding.item_key().trim_start_matches("www.") == is
    });
    // A private host has a finding of its own.
    !was_provisional && !was_listed && as_url(is).is_some_and(|url| !names_private_host(&url))
}
