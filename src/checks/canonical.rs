//! Level 1: canonical URLs.

use std::collections::{HashMap, HashSet};

use super::judgement::{Judgement, Seen};
use super::reproduce::Show;
use super::{Check, Usual};
use crate::collect::{Canonical, Content, Evidence, Page, PageFacts};
use crate::common::address::{names_deployment_host, names_private_host};
use crate::common::page_path::key;
use crate::common::text::quote;

pub const SHOW_CANONICAL: Show = Show::Matches("<link[^>]*canonical[^>]*>|</head>");
/// Two pages may be versions of each other. This many different ones with one canonical is a template's mistake.
const SHARING_TITLES: usize = 3;

pub const CANONICAL: Check = Check {
    id: "crawl/canonical",
    title: "Canonical URLs resolve",
    clause: "Each page has one canonical in its `<head>`, whose target answers directly and is its own canonical. Relative and cross-site canonicals are legal.",
    outcomes: "Fails for a chain, a loop, a broken or redirecting target, conflicting tags, a private or deployment host, or three pages with different titles sharing one. Warns when it is missing or outside `<head>`.",
    citation: "RFC 6596; The Three Levels of an Agent-Ready Website, Level 1, criterion 5",
    remediation: "Give each page one `<link rel=\"canonical\">` in `<head>` with its own final production URL.",
    show: SHOW_CANONICAL,
    judge: |evidence| {
        let mut titles: HashMap<&str, HashSet<&str>> = HashMap::new();
        for (_, facts) in evidence.html_pages() {
            if let Some(canonical) = facts.canonicals.first() {
                titles
                    .entry(canonical.url.as_str())
                    .or_default()
                    .insert(&facts.title);
            }
        }
        Judgement::of_pages(
            evidence,
            "each canonical resolves",
            |page, facts| match facts.canonicals.first() {
                // A page that is kept out of indexes on purpose needs none.
                None if facts.meta_noindex.is_some()
                    && evidence.root_facts().meta_noindex.is_none() =>
                {
                    None
                }
                None => Some(Seen::warn(
                    "the canonical is missing",
                    "The page has no canonical",
                )),
                Some(canonical) => {
                    let sharing = titles.get(canonical.url.as_str()).map_or(0, HashSet::len);
                    fault(evidence, page, facts, canonical, sharing).map(|seen| {
                        if seen.url.is_some() {
                            seen
                        } else {
                            seen.at_line(canonical.line)
                        }
                    })
                }
            },
        )
    },
    ..Usual::LEVEL_1
};

fn fault(
    evidence: &Evidence,
    page: &Page,
    facts: &PageFacts,
    canonical: &Canonical,
    sharing: usize,
) -> Option<Seen> {
    let (scope, url) = (&evidence.scope, &canonical.url);
    let named = || quote(canonical.written(scope));
    let place = |canonical: &Canonical| scope.locate_or_keep(&canonical.url);
    if let Some(other) = facts.canonicals[1..]
        .iter()
        .find(|other| place(other) != place(canonical))
    {
        return Some(Seen::fail(
            "canonicals conflict",
            format!(
                "The page names both {} and {} as its canonical",
                named(),
                quote(other.written(scope))
            ),
        ));
    }
    if !canonical.is_relative
        && !scope.is_rightful_host(url)
        && (names_private_host(url) || names_deployment_host(url))
    {
        return Some(Seen::fail(
            "the canonical names a private or deployment host",
            format!("The canonical is {}", named()),
        ));
    }
    let (target, served_at) = (
        scope.page_at(url),
        page.visit.redirected_to.as_ref().unwrap_or(&page.path),
    );
    if let Some(seen) = target
        .as_ref()
        .filter(|target| *target != served_at)
        .and_then(|target| target_fault(evidence, served_at, target))
    {
        return Some(Seen {
            observation: format!("The canonical is {}, which {}", named(), seen.observation),
            ..seen
        });
    }
    if sharing >= SHARING_TITLES && target.is_none_or(|target| key(&target) != key(served_at)) {
        return Some(Seen::fail(
            "different pages share one canonical",
            format!(
                "Pages with {sharing} different titles name {} as their canonical",
                named()
            ),
        ));
    }
    let in_head = facts.canonicals.iter().any(|canonical| canonical.in_head);
    (!in_head).then(|| {
        Seen::warn(
            "the canonical is outside the head",
            "The canonical is outside `<head>`, where crawlers ignore it",
        )
    })
}

/// Its observation continues "The canonical is …, which".
fn target_fault(evidence: &Evidence, page: &str, target: &str) -> Option<Seen> {
    const BROKEN: &str = "the canonical's target is broken";
    let visit = evidence.crawl.canonical_targets.get(target)?;
    // Whether a directory's `/a` redirects to `/a/` is up to its host.
    let moved = visit
        .redirected_to
        .as_ref()
        .filter(|to| *to != target && (evidence.directory.is_none() || key(to) != key(target)));
    let seen = match (&visit.content, moved) {
        (Content::Unknown(why), _) => Seen::unknown(format!("could not be read: {why}")),
        (Content::Broken(_), _) => Seen::fail(
            BROKEN,
            visit
                .status
                .map_or("redirects without end".into(), |status| {
                    format!("answers {status}")
                }),
        ),
        (_, Some(to)) => Seen::fail(
            "the canonical's target redirects",
            format!("redirects to {}", quote(to)),
        ),
        (Content::Html(facts), _)
            if facts.like_control
                && !facts.is_thin()
                && key(target) != key(&evidence.root.path) =>
        {
            Seen::fail(BROKEN, "a catch-all answers")
        }
        (Content::Html(facts), _) => {
            let next = facts.canonicals.first()?;
            return match evidence.scope.page_at(&next.url) {
                Some(next) if key(&next) == key(target) => None,
                Some(next) if key(&next) == key(page) => Some(Seen::fail(
                    "canonicals form a loop",
                    "names this page as its own canonical: a loop",
                )),
                _ => Some(Seen::fail(
                    "canonicals form a chain",
                    format!(
                        "names {} in its turn: a chain",
                        quote(next.written(&evidence.scope))
                    ),
                )),
            };
        }
        _ => return None,
    };
    Some(
        seen.about(&evidence.scope.url_of(target))
            .showing(Show::Status),
    )
}
