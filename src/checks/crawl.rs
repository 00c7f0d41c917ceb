//! Level 1: whether pages answer, hold content, may be indexed and are linked.

use super::judgement::{Judgement, Seen, unread};
use super::reproduce::Show;
use super::{Check, Usual};
use crate::collect::{Content, Evidence, Page, PageFacts, State};
use crate::common::page_path;
use crate::common::text::{count, quote};
use crate::report::{Kind, Outcome, Scope};

pub const STATUS: Check = Check {
    id: "crawl/status",
    title: "Pages answer",
    scope: Scope::Paths,
    clause: "Every key, listed or linked page answers.",
    outcomes: "Fails for 404, 410, 500, redirect loops, and 403 where a made-up path gets that too. Warns when a listed page redirects or needs a login, or a catch-all answers for a page.",
    citation: "The Three Levels of an Agent-Ready Website, Level 1, criterion 1",
    remediation: "Restore the page, redirect it, or remove the links and sitemap entries that name it.",
    judge: status,
    ..Usual::LEVEL_1
};

fn status(evidence: &Evidence) -> Judgement {
    let crawl = &evidence.crawl;
    let site = match &crawl.cut_short {
        Some(why) => Seen::unknown(format!("The crawl was cut short: {why}")),
        None => Seen::pass(format!(
            "{} requested of {} discovered, and none is broken",
            count(crawl.pages.len(), "page"),
            crawl.discovered.len()
        )),
    };
    let left_out = if crawl.disallowed.is_empty() {
        String::new()
    } else {
        format!(
            "robots.txt kept {} out of the scan",
            count(crawl.disallowed.len(), "page")
        )
    };
    let pages = crawl
        .pages
        .iter()
        .filter_map(|page| Some((page.path.clone(), status_fault(evidence, page)?)));
    Judgement {
        pages: pages.collect(),
        judged: crawl.pages.len(),
        ..site.adding(left_out).into()
    }
}

fn status_fault(evidence: &Evidence, page: &Page) -> Option<Seen> {
    let (visit, is_promised) = (&page.visit, page.is_key || page.listed_as.is_some());
    let seen = match (&visit.content, visit.status.unwrap_or_default()) {
        (Content::Unknown(why), _) => return Some(unread(why)),
        (Content::Broken(Some(why)), _) => Seen::fail(
            "the page's redirects never end",
            format!("It cannot be reached: {why}"),
        ),
        (Content::Broken(None), status @ (404 | 410)) => {
            Seen::fail("the page is gone", format!("It answers {status}"))
        }
        (Content::Broken(None), 403) => {
            Seen::fail("the page is gone", "It answers 403, as a made-up path does")
        }
        (Content::Broken(None), status @ 500..) => Seen::fail(
            "the page answers with a server error",
            format!("It answers {status}"),
        ),
        (Content::Broken(None), status) => {
            Seen::warn("the page is refused", format!("It answers {status}"))
        }
        (Content::Html(_), _) if evidence.facts_of(page).is_none() => {
            let outcome = if page.is_key {
                Outcome::Fail
            } else {
                Outcome::Warn
            };
            Seen {
                outcome,
                ..Seen::warn(
                    "a catch-all answers for the page",
                    "It answers like a made-up path: a catch-all stands in for it",
                )
            }
        }
        (Content::Login, _) if is_promised => {
            Seen::warn("a listed page needs a login", "It needs a login")
        }
        _ => return broken_spelling(evidence, page).or_else(|| listed_redirect(evidence, page)),
    };
    Some(seen.adding(named_by(page)))
}

fn broken_spelling(evidence: &Evidence, page: &Page) -> Option<Seen> {
    let (spelling, status, from) = page.broken_spelling.as_ref()?;
    let observation = format!(
        "{} links to it as {}, which answers {status}",
        quote(from),
        quote(spelling)
    );
    Some(
        Seen::fail("a link misspells the page", observation)
            .about(&evidence.scope.url_of(spelling)),
    )
}

fn listed_redirect(evidence: &Evidence, page: &Page) -> Option<Seen> {
    let to = page.visit.redirected_to.as_ref()?;
    let is_listed_so = page.listed_as.as_ref() == Some(&page.path) && *to != page.path;
    // Whether a directory's `/a` redirects to `/a/` is up to its host.
    let is_host_habit =
        evidence.directory.is_some() && page_path::key(to) == page_path::key(&page.path);
    let left_site = page.is_key && matches!(page.visit.content, Content::Redirect);
    (is_listed_so && !is_host_habit || left_site).then(|| {
        Seen::warn(
            "a listed page redirects",
            format!("It redirects to {}", quote(to)),
        )
        .adding(named_by(page))
    })
}

fn named_by(page: &Page) -> String {
    let linked = page
        .linked_from
        .as_ref()
        .map(|from| match page.linking_pages {
            0 | 1 => format!("{} links to it", quote(from)),
            many => format!(
                "{} and {} link to it",
                quote(from),
                count(many - 1, "other page")
            ),
        });
    let reasons = [
        linked,
        page.listed_as
            .as_ref()
            .map(|_| "The sitemap lists it".into()),
        page.is_key.then(|| "It is a key page".into()),
    ];
    reasons.into_iter().flatten().collect::<Vec<_>>().join(". ")
}

pub const CONTENT: Check = Check {
    id: "crawl/content",
    title: "Content is in the HTML",
    clause: "Each page's main content (`<main>`, else the body without navigation) has at least 40 characters before any script runs.",
    outcomes: "Fails for a thinner page that runs scripts. Warns for one that does not.",
    citation: "The Three Levels of an Agent-Ready Website, Level 1, criterion 1",
    remediation: "Put the page's text in its HTML: restore what was lost, or render it on the server or at build time. Most agents run no JavaScript.",
    show: Show::Matches("<(main|body)[ >].{0,400}"),
    judge: |evidence| {
        Judgement::of_pages(evidence, "each has content without scripts", |_, facts| {
            let size = || {
                format!(
                    "The main content has {}",
                    count(facts.content.characters as usize, "character")
                )
            };
            facts.is_thin().then(|| match facts.runs_scripts {
                true => Seen::fail(
                    "the content needs JavaScript",
                    format!("{}, and the page runs scripts", size()),
                ),
                false => Seen::warn("the page is nearly empty", size()),
            })
        })
    },
    ..Usual::LEVEL_1
};

pub const INDEXABLE: Check = Check {
    id: "crawl/indexable",
    title: "Pages may be indexed",
    clause: "The root, key pages and listed pages have no `noindex` or `none`, by header or meta tag.",
    outcomes: "Fails when one has. On a preview, a site-wide `X-Robots-Tag` is `skip`, as is a site-wide meta tag that `hidden_by` declares.",
    citation: "The Three Levels of an Agent-Ready Website, Level 1, criterion 1",
    remediation: "Remove the `noindex`, or take the page out of the sitemap if it is meant to be hidden.",
    show: Show::Matches("<meta[^>]*(noindex|none)[^>]*>"),
    judge: indexable,
    ..Usual::LEVEL_1
};

fn indexable(evidence: &Evidence) -> Judgement {
    let everywhere =
        |has: fn(&PageFacts) -> bool| evidence.html_pages().all(|(_, facts)| has(facts));
    let header_deferred =
        evidence.kind == Kind::Preview && everywhere(|facts| facts.header_noindex);
    let meta_everywhere = everywhere(|facts| facts.meta_noindex.is_some());
    let meta_deferred = evidence.wanted.hidden_by_meta && meta_everywhere;
    let hint = match evidence.kind == Kind::Preview && meta_everywhere {
        true => {
            "If previews are hidden this way on purpose, declare `hidden_by = [\"meta-noindex\"]` under `[preview]`"
        }
        false => "",
    };
    let mut judgement = Judgement::of_pages(
        evidence,
        "no key or listed page forbids indexing",
        |page, facts| {
            if !page.is_key && page.listed_as.is_none() {
                return None;
            }
            let by_header = facts.header_noindex && !header_deferred;
            let by_header = by_header.then(|| {
                Seen::fail(
                    "a header forbids indexing",
                    "`X-Robots-Tag` forbids indexing",
                )
                .showing(Show::Headers("x-robots-tag"))
            });
            let by_meta = |line| {
                Seen::fail(
                    "a meta tag forbids indexing",
                    format!("A robots meta tag at line {line} says `noindex`"),
                )
                .adding(hint)
                .at_line(line)
            };
            facts
                .meta_noindex
                .filter(|_| !meta_deferred)
                .map(by_meta)
                .or(by_header)
        },
    );
    if meta_deferred {
        judgement.site = Seen::skip(
            "Deferred to production: every page has the meta `noindex` that `hidden_by` declares",
        );
    } else if header_deferred {
        // The meta tags were still judged, so a new one is a regression.
        judgement.other_pages = Some(Outcome::Pass);
        judgement.site = Seen::skip(
            "Deferred to production: the host adds `X-Robots-Tag: noindex` to the whole preview",
        );
    }
    judgement
}

pub const ORPHANS: Check = Check {
    id: "crawl/orphans",
    title: "Important pages are linked",
    clause: "Every key or listed page has an internal link to it.",
    outcomes: "Fails for a key page with none, and warns for a listed one. `skip` unless the crawl was complete.",
    citation: "The Three Levels of an Agent-Ready Website, Level 1, criterion 4",
    remediation: "Link to the page with a plain `<a href>` from the navigation or a related page.",
    judge: |evidence| {
        if !evidence.sitemaps.all_read() {
            return Seen::skip(
                "Not every sitemap was read, so the pages are not all known; see `crawl/sitemap`",
            )
            .into();
        }
        if !evidence.crawl.complete {
            return Seen::skip("Not every page was read, so a link may be on one that was not; `--max-pages all` reads them all").into();
        }
        Judgement::of_pages(evidence, "each key or listed page is linked", |page, _| {
            let seen = match page {
                _ if page.linked_from.is_some() || page.path == evidence.root.path => return None,
                Page { is_key: true, .. } => Seen::fail(
                    "a key page has no link to it",
                    "No page links to this key page",
                ),
                Page {
                    listed_as: Some(_), ..
                } => Seen::warn(
                    "a listed page has no link to it",
                    "The sitemap lists it, and no page links to it",
                ),
                _ => return None,
            };
            Some(seen.showing(Show::LinksTo))
        })
    },
    ..Usual::LEVEL_1
};

pub const NOT_FOUND: Check = Check {
    id: "crawl/not-found",
    title: "Missing pages answer 404",
    scope: Scope::Site,
    clause: "A made-up path answers 404 or 410.",
    outcomes: "Warns for any other answer.",
    citation: "RFC 9110 §15.5.5; The Three Levels of an Agent-Ready Website, Level 1, criterion 1",
    remediation: "Answer unknown paths with 404. On a static host, add a `404.html` and narrow any `/*` rewrite.",
    judge: |evidence| {
        let seen = match &evidence.control.state {
            State::Found(status @ (404 | 410)) => {
                Seen::pass(format!("A made-up path answers {status}"))
            }
            State::Found(status @ 200..300) => Seen::warn(
                "a made-up path is not refused",
                format!("A made-up path answers {status}: a catch-all answers every path"),
            ),
            State::Found(status) => Seen::warn(
                "a made-up path is not refused",
                format!("A made-up path answers {status}"),
            ),
            State::Unknown(why) => {
                Seen::unknown(format!("A made-up path got no usable answer: {why}"))
            }
            _ => Seen::warn(
                "a made-up path is not refused",
                "A made-up path redirects away, or without end",
            ),
        };
        seen.about(&evidence.control.url).into()
    },
    ..Usual::LEVEL_1
};
