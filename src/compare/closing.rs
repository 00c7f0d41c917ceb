//! A change that closes the site, or much of it: with a password, `noindex`, or a root or canonicals that lead elsewhere.

use std::collections::BTreeMap;

use url::Url;

use super::pairing::Sides;
use super::side::Loss;
use super::{Before, Changes, New};
use crate::checks::Fault;
use crate::checks::crawl::canonical::{CANONICAL, ELSEWHERE};
use crate::checks::crawl::indexable::{HIDDEN, INDEXABLE};
use crate::checks::crawl::sitemap::{SITEMAP, WRONG_HOST};
use crate::checks::crawl::status::{NO_LONGER_SERVED, PASSWORD, STATUS};
use crate::collect::bare_host;
use crate::report::{Finding, Kind, NotObserved, Page, Reason, Sight, Target};
use crate::text::quote;
use crate::thresholds::PAGES_OF_A_TEMPLATE;
use crate::web::address::{names_deployment_host, names_private_host};

const CLOSED: Fault = Fault {
    code: "closed",
    sentence: "the site no longer lets agents in",
    effect: "Agents that could read the site now get none of it.",
    fix: "Remove the redirect or the login from the root.",
    ..NO_LONGER_SERVED
};

/// For a site that could not be seen. That is a loss if its own root keeps out those whom the baseline let in.
/// `is_behind_a_host` says that a login may be the host's protection of previews.
pub fn at_the_root(
    baseline: &Target,
    (target, unseen): (&Target, &NotObserved),
    is_behind_a_host: bool,
    changes: &mut Changes,
) {
    let has_credentials = [baseline, target]
        .iter()
        .any(|side| side.site.access.has_credentials());
    let gained_a_login = unseen.reason == Reason::Login && !is_behind_a_host && !has_credentials;
    if unseen.leads_away || gained_a_login {
        let observation = format!("The baseline was open, and now {}.", unseen.detail);
        changes.lost("scan", Finding::new(CLOSED.describe(), "/", &observation));
    }
}

pub fn compare(sides: &Sides, changes: &mut Changes) {
    passwords(sides, changes);
    hidden_pages(sides, changes);
    canonicals(sides, changes);
}

fn passwords(sides: &Sides, changes: &mut Changes) {
    let baseline = sides.before.target;
    let before = match baseline.kind {
        _ if baseline.site.access.has_credentials() => return,
        Kind::Directory if !sides.baseline_looked_for(&STATUS, &PASSWORD) => {
            Before::Unread("It does not record passwords, so save it again.".into())
        }
        _ => Before::Sound,
    };
    let loss = Loss::new(&STATUS, &PASSWORD, &sides.now);
    let closed = sides
        .html_pairs()
        .filter(|(old, page)| page.needs_password && !old.needs_password);
    for (_, page) in
        closed.filter(|(_, page)| before == Before::Sound || page.path == sides.now.root())
    {
        changes.new.push(New {
            check: STATUS.id.into(),
            finding: loss.on_page(&page.path, "A `Basic-Auth` rule now covers it."),
            before: before.clone(),
        });
    }
}

/// The check has nothing to judge on a page that is hidden and not listed, so such pages are counted here.
fn hidden_pages(sides: &Sides, changes: &mut Changes) {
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
            .is_some_and(|place| old.coverage.of_page(place) == Sight::Judged)
            && now
                .place(&is.path)
                .is_some_and(|place| new.coverage.of_page(place) == Sight::Absent)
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

fn canonicals(sides: &Sides, changes: &mut Changes) {
    let (baseline, target) = (sides.before.target, sides.now.target);
    let is_recorded = sides.baseline_looked_for(&CANONICAL, &ELSEWHERE);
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

fn public_host(target: &Target) -> Option<String> {
    let url = target.public_address()?;
    bare_host(&url).map(str::to_owned)
}

/// A change of host is no loss where it mends one: from a subdomain or a platform's host, or to where the sitemap led all along.
fn has_left(baseline: &Target, was: Option<&String>, is: &str) -> bool {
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
