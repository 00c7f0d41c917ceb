//! Addresses that agents knew and can no longer use: moved pages, their mirrors, redirects, and the site's own URL.

use url::Url;

use super::Changes;
use super::pairing::{Move, Sides};
use super::side::Loss;
use crate::checks::crawl::addresses::{ADDRESSES, SITE_URL_CHANGED};
use crate::checks::crawl::redirects::{MIRROR_MOVED, MOST_LOST, MOVED, REDIRECTS};
use crate::checks::redirect_lines::RedirectLines;
use crate::report::{Finding, Redirect, Spot, Subject, SubjectKind};
use crate::text::{count, quote};

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let lines = RedirectLines::for_site(sides.now.target);
    moves(sides, &lines, changes);
    lost_redirects(sides, &lines, changes);
    site_url(sides, changes);
}

fn moves(sides: &Sides, lines: &RedirectLines, changes: &mut Changes) {
    let redirected: Vec<&Move> = sides
        .moves
        .iter()
        .filter(|moved| moved.is_redirected)
        .collect();
    if let [first, rest @ ..] = &redirected[..] {
        let others = if rest.is_empty() {
            String::new()
        } else {
            format!(", as do {}", count(rest.len(), "other page"))
        };
        changes.tell(format!(
            "{} has moved to {} and redirects there{others}.",
            quote(&first.old.path),
            quote(&first.new.path)
        ));
    }
    if !sides.baseline_looked_for(&REDIRECTS, &MOVED) {
        return;
    }
    let of_page = Loss::new(&REDIRECTS, &MOVED, &sides.now).fixed_by(lines.advice());
    let of_mirror = Loss::new(&REDIRECTS, &MIRROR_MOVED, &sides.now).fixed_by(lines.advice());
    for Move {
        old,
        new,
        is_redirected,
    } in &sides.moves
    {
        // The redirect goes beside the page's new source, if anywhere.
        let explained = |finding: Finding, from: &str, to: &str| Finding {
            origin: Some(old.path.as_str().into()),
            line_to_add: Some(lines.line(from, to).into()),
            spot: Some(Spot::on(&new.path)),
            ..finding
        };
        if !is_redirected {
            let finding = of_page.on_page(
                &old.path,
                &format!(
                    "It is now at {}, and this address gives an error.",
                    quote(&new.path)
                ),
            );
            changes.lost(
                REDIRECTS.id,
                explained(
                    Finding {
                        item: Some(new.path.as_str().into()),
                        ..finding
                    },
                    &old.path,
                    &new.path,
                ),
            );
        }
        // A stub is all that a plain file host can do, and Markdown has no such thing.
        let is_stub = sides.now.page(&old.path).is_some_and(|page| page.is_stub);
        if let Some(mirror) = old
            .mirror
            .as_deref()
            .filter(|mirror| !is_stub && sides.now.found_gone(mirror))
        {
            // With no new mirror, the page has lost it, which `content/mirrors` reports.
            let Some(new_mirror) = new.mirror.as_deref() else {
                continue;
            };
            let finding = of_mirror.on_page(
                mirror,
                &format!(
                    "It is now at {}, and this address gives an error.",
                    quote(new_mirror)
                ),
            );
            changes.lost(REDIRECTS.id, explained(finding, mirror, new_mirror));
        }
    }
}

/// Pruning a few old redirects is housekeeping. Losing most of them is a build that no longer has its rules.
fn lost_redirects(sides: &Sides, lines: &RedirectLines, changes: &mut Changes) {
    // A redirect to a page that is deleted has to go with it.
    let still_has_an_end =
        |redirect: &&Redirect| redirect.works && !sides.now.found_gone(&redirect.to);
    let standing: Vec<&Redirect> = sides
        .before
        .target
        .site
        .redirects
        .iter()
        .filter(still_has_an_end)
        .collect();
    let lost: Vec<&Redirect> = standing
        .iter()
        .copied()
        .filter(|redirect| sides.now.found_gone(&redirect.from))
        .collect();
    if lost.is_empty() {
        return;
    }
    changes.tell(format!(
        "The site has dropped {} of its {}, such as the one from {}.",
        lost.len(),
        count(standing.len(), "redirect"),
        quote(&lost[0].from)
    ));
    if lost.len() * 2 <= standing.len() {
        return;
    }
    let loss = Loss::new(&REDIRECTS, &MOST_LOST, &sides.now).fixed_by(lines.advice());
    for Redirect { from, to, .. } in lost {
        let finding = Finding {
            subject: Subject::new(SubjectKind::File, from),
            page: from.as_str().into(),
            origin: Some(from.as_str().into()),
            line_to_add: to.starts_with('/').then(|| lines.line(from, to).into()),
            spot: Some(Spot::on("/_redirects")),
            ..loss.on_site(
                from,
                &format!(
                    "{} redirected to {}, and now gives an error.",
                    quote(from),
                    quote(to)
                ),
            )
        };
        changes.lost(REDIRECTS.id, finding);
    }
}

/// Where no policy names production, a build that is wrong throughout agrees with itself. Only its old self shows the fault.
fn site_url(sides: &Sides, changes: &mut Changes) {
    let (before, now) = (&sides.before.target.site, &sides.now.target.site);
    let parse = |url: &Option<String>| Url::parse(url.as_ref()?).ok();
    let Some((old, new)) = parse(&before.production_url)
        .zip(parse(&now.production_url))
        .filter(|_| now.production_is_inferred)
    else {
        return;
    };
    let lost_https = old.scheme() == "https" && new.scheme() == "http";
    let lost_base = old.path() != "/" && new.path() == "/";
    if old.host() == new.host()
        && (lost_https || lost_base)
        && sides.baseline_looked_for(&ADDRESSES, &SITE_URL_CHANGED)
    {
        let observation = format!(
            "Its canonicals now name {}, and named {} before.",
            quote(&new),
            quote(&old)
        );
        changes.lost(
            ADDRESSES.id,
            Loss::new(&ADDRESSES, &SITE_URL_CHANGED, &sides.now)
                .on_site(sides.now.root(), &observation),
        );
    }
}
