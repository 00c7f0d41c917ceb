//! Whether the pages that the site wants found forbid indexing.

mod losses;

use crate::checks::prelude::*;
use crate::snapshot::{CoverageState, Kind};

const DECLARE_HIDING: &str = "If previews are hidden this way on purpose, declare `hidden_by = [\"meta-noindex\"]` under `[preview]`";

pub const INDEXABLE: Check = Check {
    id: "crawl/indexable",
    title: "Pages may be indexed",
    clause: "The root, key pages and listed pages have no `noindex` or `none`, by header or meta tag.",
    outcomes: "Fails when one has. On a hosted preview, a site-wide `X-Robots-Tag` is `skip`, as is a site-wide meta tag that `hidden_by` declares.",
    citation: "The Three Levels of an Agent-Ready Website, Level 1, criterion 1",
    remediation: "Remove the `noindex`, or take the page out of the sitemap if it is meant to be hidden.",
    show: Show::Matches("<meta[^>]*(noindex|none)[^>]*>"),
    why: "Search agents leave a `noindex` page out of their answers.",
    bad: r#"The sitemap lists a page that has `<meta name="robots" content="noindex">`."#,
    good: "Listed pages have no such tag, and hidden ones are not listed.",
    faults: &[META_TAG, HEADER, HIDDEN],
    judge: indexable,
    compare: losses::compare,
    ..Usual::LEVEL_1
};

const META_TAG: Fault = Fault {
    code: "meta-noindex",
    sentence: "a meta tag forbids indexing",
    effect: "Search agents drop the page from their answers.",
    fix: "Remove the `noindex` tag, or take the page out of the sitemap if it is meant to be hidden.",
    ..Fault::MISSING
};

const HEADER: Fault = Fault {
    code: "header-noindex",
    sentence: "a header forbids indexing",
    effect: "Search agents drop the page from their answers.",
    fix: "Remove the `X-Robots-Tag` header, or narrow the rule that sets it.",
    show: Some(Show::Headers("x-robots-tag")),
    ..Fault::MISSING
};

pub const HIDDEN: Fault = Fault {
    code: "hidden",
    sentence: "pages across the site now forbid indexing",
    effect: "Search agents drop these pages from their answers.",
    fix: "Remove the `noindex` from the template or the header rule. It is often meant for previews alone.",
    ..Fault::LOST
};

/// How a preview hides all of its pages, which says nothing about production.
#[derive(Clone, Copy)]
struct Hiding {
    /// The host adds the header.
    by_header: bool,
    /// The policy declares the tag.
    by_meta: bool,
    /// Every page has the tag, and the policy does not declare it.
    undeclared: bool,
}

fn indexable(evidence: &Evidence) -> Judgement {
    let is_preview = evidence.kind == Kind::Preview;
    let meta_everywhere = evidence
        .html_pages()
        .all(|(_, facts)| facts.meta_noindex.is_some());
    let hiding = Hiding {
        by_header: is_preview
            && evidence.wanted.hidden_by_header
            && evidence.html_pages().all(|(_, facts)| facts.header_noindex),
        by_meta: evidence.wanted.hidden_by_meta && meta_everywhere,
        undeclared: is_preview && meta_everywhere,
    };
    let healthy = "no key or listed page forbids indexing";
    let mut judgement = Judgement::of_some_pages(evidence, healthy, healthy, |page, facts| {
        prohibitions(page, facts, hiding)
    });
    if hiding.by_meta {
        judgement.summary = Observation::skip(
            "Deferred to production: every page has the meta `noindex` that `hidden_by` declares",
        );
        (judgement.site, judgement.pages) = (CoverageState::Skipped, Vec::new());
    } else if hiding.by_header {
        // The meta tags were still judged, so a new one is a regression.
        judgement.summary = Observation::skip(
            "Deferred to production: the host adds `X-Robots-Tag: noindex` to the whole preview",
        );
    }
    judgement
}

/// Nothing for a page that is hidden and not listed, which is as it should be.
fn prohibitions(page: &Page, facts: &PageFacts, hiding: Hiding) -> Option<Vec<Observation>> {
    let mut found = Vec::new();
    if let Some(line) = facts.meta_noindex.filter(|_| !hiding.by_meta) {
        let seen = META_TAG.seen(format!("A robots meta tag at line {line} says `noindex`"));
        found.push(
            seen.adding_if(hiding.undeclared, DECLARE_HIDING)
                .at_line(line),
        );
    }
    if facts.header_noindex && !hiding.by_header {
        found.push(HEADER.seen("`X-Robots-Tag` forbids indexing"));
    }
    (page.is_key || page.listed_as.is_some() || found.is_empty()).then_some(found)
}
