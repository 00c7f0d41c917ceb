//! Pages that agents can no longer get: gone, redirected away, or behind a password or a login.

use super::{NO_LONGER_SERVED, PASSWORD, STATUS};
use crate::checks::changes::{Before, New};
use crate::checks::loss_prelude::*;
use crate::snapshot::{Kind, NotObserved, Reason};
use crate::web::address::names_a_build;
use crate::web::page_path::is_an_error_page;
use std::collections::{BTreeMap, HashMap};

pub fn compare(sides: &Sides, changes: &mut Changes) {
    passwords(sides, changes);
    no_longer_served(sides, changes);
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
    baseline: &Snapshot,
    (target, unseen): (&Snapshot, &NotObserved),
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

fn passwords(sides: &Sides, changes: &mut Changes) {
    let baseline = sides.before.target;
    let before = match baseline.kind {
        _ if baseline.site.access.has_credentials() => return,
        Kind::Directory if !sides.baseline_looked_for(STATUS.id, PASSWORD.code) => {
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
