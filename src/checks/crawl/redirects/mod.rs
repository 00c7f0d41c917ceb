//! Whether the site's old addresses still lead somewhere.

mod generator_lines;
mod losses;
mod redirect_lines;

use crate::checks::prelude::*;
use crate::crawl::{Content, Visit};
use crate::snapshot::Items;
use crate::web::address::names_a_build;

pub const REDIRECTS: Check = Check {
    id: "crawl/redirects",
    title: "Old addresses still lead to pages",
    clause: "Each known redirect ends at something that answers: a directory's rules and refresh stubs, those that links lead to, and those that the baseline had.",
    outcomes: "Fails when one ends in an error. `info` when none is known.",
    citation: "RFC 9110 §15.4",
    remediation: "Keep a redirect for every address that the site has had, and point each at a page that exists.",
    why: "Agents know a site's addresses from their training and from other sites' links, for years after a move.",
    bad: "`/setup /install 301`, where `/install` is now `/start`.",
    good: "`/setup /start 301`, and `/install /start 301`.",
    faults: &[DEAD_END, MOVED, MIRROR_MOVED, MOST_LOST],
    judge: redirects,
    compare: losses::compare,
    ..Usual::SITE
};

const DEAD_END: Fault = Fault {
    code: "dead-end",
    sentence: "a redirect ends nowhere",
    effect: "Agents that know the old address get an error.",
    fix: "Point the redirect at the page that now has this content, or remove it.",
    links: true,
    ..Fault::BROKEN
};

pub const MOVED: Fault = Fault {
    code: "moved",
    sentence: "a page has moved with no redirect",
    effect: "Agents that know the old address get an error, although the page still exists.",
    fix: "Redirect each old address to its new one.",
    total: true,
    ..Fault::LOST
};

pub const MIRROR_MOVED: Fault = Fault {
    code: "mirror-moved",
    sentence: "a page's Markdown has moved with no redirect",
    effect: "Agents that know the old Markdown address get an error.",
    fix: "Redirect the old Markdown file too.",
    ..Fault::LOST
};

pub const MOST_LOST: Fault = Fault {
    code: "lost",
    sentence: "most of the site's redirects are gone",
    effect: "Agents that know the old addresses get errors.",
    fix: "Restore the rules. Check that the build still copies `_redirects`, or runs the plugin that writes them.",
    ..Fault::LOST
};

fn redirects(evidence: &Evidence) -> Judgement {
    let asked = &evidence.crawl.redirects;
    let summary = match asked.iter().filter(|(_, visit)| visit.redirects()).count() {
        0 => Observation::info("No redirect is known"),
        number => Observation::pass(format!(
            "{} followed to an answer",
            count(number, "redirect")
        )),
    };
    let judgement = Judgement::of_site(
        asked
            .iter()
            .filter_map(|(from, visit)| dead_end(evidence, from, visit)),
        summary,
    );
    // A directory shows all of its redirects. A server shows only those that it is asked for.
    let items = match evidence.directory {
        Some(_) => Items::default(),
        None => Items::Only(asked.iter().map(|(from, _)| from.clone()).collect()),
    };
    Judgement { items, ..judgement }
}

fn dead_end(evidence: &Evidence, from: &str, visit: &Visit) -> Option<Observation> {
    let seen = match (&visit.content, &visit.redirected_to) {
        (Content::Unknown(why), _) => Observation {
            counted: false,
            ..Observation::unread(
                &format!("The redirect from {} could not be followed", quote(from)),
                why,
            )
        },
        (Content::Broken(Some(why)), _) => DEAD_END
            .seen(format!("{} cannot be reached: {why}", quote(from)))
            .because_of(from),
        (Content::Redirect, Some(to)) if names_a_build(to) => DEAD_END
            .seen(format!(
                "{} redirects to {}, which is not on the public web",
                quote(from),
                quote(to)
            ))
            .because_of(from),
        (Content::Broken(None), Some(to))
            if !visit.is_an_endpoint()
                && !evidence.may_be_a_function(to)
                && !evidence.wanted.excludes(to) =>
        {
            let status = visit.status.unwrap_or_default();
            let seen = DEAD_END.seen(format!(
                "{} redirects to {}, which answers {status}",
                quote(from),
                quote(to)
            ));
            // Links to the old address follow from this. Without any, this follows from whatever became of its end.
            seen.because_of(if evidence.page(from).is_some() {
                from
            } else {
                to
            })
        }
        _ => return None,
    };
    Some(
        seen.item(from)
            .filed_under(from)
            .about(&evidence.scope.url_of(from))
            .within("/_redirects")
            .with_phrase(from),
    )
}
