//! Addresses that agents knew and can no longer use: moved pages, their mirrors, redirects, and the site's own URL.

use super::redirect_lines::RedirectLines;
use super::{MIRROR_MOVED, MOST_LOST, MOVED, REDIRECTS};
use crate::checks::loss_prelude::*;
use crate::diff::pairing::Move;
use crate::snapshot::{Kind, Redirect, Spot, Subject, SubjectKind};
use crate::util::text::some_of;

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let lines = RedirectLines::for_site(sides.now.target);
    moves(sides, &lines, changes);
    unchecked_spellings(sides, changes);
    lost_redirects(sides, &lines, changes);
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

    let loss = Loss::new(&REDIRECTS, &MOVED, &sides.now).fixed_by(lines.advice());
    for Move { old, new, .. } in sides.moves.iter().filter(|moved| !moved.is_redirected) {
        let finding = now_at(&loss, lines, (old, new), (&old.path, &new.path));
        changes.lost(
            REDIRECTS.id,
            Finding {
                item: Some(new.path.as_str().into()),
                ..finding
            },
        );
    }
    mirror_moves(sides, lines, changes);
}

fn mirror_moves(sides: &Sides, lines: &RedirectLines, changes: &mut Changes) {
    let loss = Loss::new(&REDIRECTS, &MIRROR_MOVED, &sides.now).fixed_by(lines.advice());
    let (mut behind_stubs, mut to_html) = (Vec::new(), Vec::new());
    for (old, new) in sides.html_pairs() {
        // With no new mirror, the page has lost it, which `content/mirrors` reports.
        let mirrors = old.mirror.as_deref().zip(new.mirror.as_deref());
        let Some((from, to)) = mirrors.filter(|(from, to)| from != to) else {
            continue;
        };
        if !sides.now.found_gone(from) {
            let redirects = &sides.now.target.site.redirects;
            let place = redirects.binary_search_by(|redirect| redirect.from.as_str().cmp(from));
            to_html.extend(
                place
                    .is_ok_and(|place| key(&redirects[place].to) == key(&new.path))
                    .then(|| quote(from)),
            );
            continue;
        }
        // A stub is all that a plain file host can do, and Markdown has no such thing.
        let is_a_stub = sides.now.page(&old.path).is_some_and(|page| page.is_stub);
        let is_bridged = is_respelt(old, new) && !sides.now.misses_spelling(&old.path);
        if is_a_stub || is_bridged && lines.have_no_place() {
            behind_stubs.push(quote(from));
        } else {
            changes.lost(REDIRECTS.id, now_at(&loss, lines, (old, new), (from, to)));
        }
    }
    if !to_html.is_empty() {
        changes.tell(format!("Agents that ask for {} are now sent to HTML. Redirect them to the page's new Markdown.", some_of(to_html, 3)));
    }
    if !behind_stubs.is_empty() {
        changes.tell(format!(
            "A meta refresh cannot redirect Markdown, so agents now get an error for {}.",
            some_of(behind_stubs, 3)
        ));
    }
}

/// The page has gained or lost `.html`.
fn is_respelt(old: &Page, new: &Page) -> bool {
    key(&old.path) == key(&new.path)
        && old.path.trim_end_matches('/') != new.path.trim_end_matches('/')
}

/// With no host named, a directory answers spellings that its real host may not.
fn unchecked_spellings(sides: &Sides, changes: &mut Changes) {
    let target = sides.now.target;
    if target.kind != Kind::Directory || target.site.host.is_some() {
        return;
    }
    let respelt = sides
        .html_pairs()
        .filter(|(old, new)| is_respelt(old, new) && !sides.now.misses_spelling(&old.path));
    if let [(old, new), rest @ ..] = &respelt.collect::<Vec<_>>()[..] {
        changes.tell(format!(
            "{} changed spelling, as from {} to {}. Not every host answers at the old address, so name yours with `--host`.",
            count(rest.len() + 1, "page"), quote(&old.path), quote(&new.path)
        ));
    }
}

/// One address of a page that has moved, with the line that would redirect it.
fn now_at(
    loss: &Loss,
    lines: &RedirectLines,
    (old, new): (&Page, &Page),
    (from, to): (&str, &str),
) -> Finding {
    let observation = format!(
        "It is now at {}, and this address gives an error.",
        quote(to)
    );
    Finding {
        origin: Some(old.path.as_str().into()),
        line_to_add: lines.line(from, to).map(Into::into),
        spot: Some(Spot::on(&new.path)),
        ..loss.on_page(from, &observation)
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
    if !is_most(lost.len(), standing.len()) {
        return;
    }
    let loss = Loss::new(&REDIRECTS, &MOST_LOST, &sides.now).fixed_by(lines.advice());
    for Redirect { from, to, .. } in lost {
        let finding = Finding {
            subject: Subject::new(SubjectKind::File, from),
            page: from.as_str().into(),
            origin: Some(from.as_str().into()),
            line_to_add: lines
                .line(from, to)
                .filter(|_| to.starts_with('/'))
                .map(Into::into),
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
