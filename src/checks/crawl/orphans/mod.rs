//! Whether links lead to the pages.

mod losses;

use crate::checks::prelude::*;
use crate::web::page_path::last_segment;

pub const ORPHANS: Check = Check {
    id: "crawl/orphans",
    title: "Important pages are linked",
    clause: "Every key or listed page has an internal link to it.",
    outcomes: "Fails for a key page with none, and warns for a listed one. `skip` unless the crawl was complete.",
    citation: "The Three Levels of an Agent-Ready Website, Level 1, criterion 4",
    remediation: "Link to the page with a plain `<a href>` from the navigation or a related page.",
    why: "An agent that browses finds only what a link leads to.",
    bad: r#"`<div onclick="go('/pricing')">Pricing</div>`"#,
    good: r#"`<a href="/pricing">Pricing</a>`"#,
    faults: &[KEY_PAGE, LISTED_PAGE, ERROR_PAGE, UNREACHABLE],
    judge: orphans,
    compare: losses::compare,
    ..Usual::LEVEL_1
};

const KEY_PAGE: Fault = Fault {
    code: "key-page",
    sentence: "a key page has no link to it",
    effect: "Agents that browse the site do not find it.",
    fix: "Link to the page with a plain `<a href>` from the navigation or a related page.",
    show: Some(Show::LinksTo),
    follows_from_wrong_links: true,
    ..Fault::MISSING
};

const LISTED_PAGE: Fault = Fault {
    code: "listed-page",
    sentence: "a listed page has no link to it",
    effect: "Only agents that read the sitemap find it.",
    fix: "Link to the page from the navigation or a related page.",
    show: Some(Show::LinksTo),
    follows_from_wrong_links: true,
    blocks_by_breadth: true,
    ..Fault::ADVICE
};

const ERROR_PAGE: Fault = Fault {
    code: "error-page",
    sentence: "the sitemap lists the error page",
    effect: r#"Crawlers index a page that only says "not found"."#,
    fix: "Drop it from the sitemap.",
    show: Some(Show::Status),
    ..Fault::ADVICE
};

pub const UNREACHABLE: Fault = Fault {
    code: "unreachable",
    sentence: "a page can no longer be found",
    effect: "No link or sitemap leads agents to the page, although it is still served.",
    fix: "Link to it again with a plain `<a href>`, or list it in the sitemap. If it was meant to go, delete it.",
    show: Some(Show::LinksTo),
    follows_from_wrong_links: true,
    ..Fault::LOST
};

fn orphans(evidence: &Evidence) -> Judgement {
    if !evidence.sitemaps.all_read() {
        return Observation::skip(
            "Not every sitemap was read, so the pages are not all known; see `crawl/sitemap`",
        )
        .into();
    }
    if !evidence.crawl.complete {
        return Observation::skip("Not every page was read, so a link may be on one that was not; `--max-pages all` reads them all").into();
    }
    Judgement::of_pages(evidence, "each key or listed page is linked", |page, _| {
        unlinked(evidence, page)
    })
}

fn unlinked(evidence: &Evidence, page: &Page) -> Option<Observation> {
    if page.linked_from.is_some() || page.path == evidence.root.path {
        None
    } else if page.is_key {
        Some(KEY_PAGE.seen("No page links to this key page"))
    } else if matches!(
        last_segment(&page.path),
        "404" | "500" | "not-found" | "_not-found"
    ) {
        page.listed_as.as_ref().map(|_| {
            ERROR_PAGE
                .seen("It is the page for errors, and should be dropped from the sitemap")
                .within("/sitemap.xml")
                .with_phrase(&page.path)
        })
    } else {
        page.listed_as
            .as_ref()
            .map(|_| LISTED_PAGE.seen("The sitemap lists it, and no page links to it"))
    }
}
