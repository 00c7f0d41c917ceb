//! The links inside pages' Markdown.

use crate::checks::links::{is_dead, on_each_source};
use crate::checks::prelude::*;
use crate::crawl::{Content, Fetched, Linkers};
use crate::snapshot::Items;
use crate::web::page_path::{key, page_of_mirror};

pub const MIRROR_LINKS: Check = Check {
    id: "content/mirror-links",
    title: "Links in Markdown work",
    standing: Standing::Convention,
    scope: Scope::Pages,
    clause: "The links to the site in each page's Markdown lead to something, when they are resolved against the Markdown's own address.",
    outcomes: "`info` for a page with no Markdown. Fails for a dead link that the page itself does not have. Warns for a link to Markdown that its page lacks, and once for links that are relative to a folder.",
    citation: "RFC 3986 §5",
    remediation: "Have the step that writes the Markdown make each link absolute.",
    why: "An agent that reads Markdown follows the Markdown's links, and not the page's.",
    bad: "`/guide/setup.md` has `[Limits](../limits/)`, which was written for `/guide/setup/`.",
    good: "`[Limits](https://example.com/guide/limits/)`",
    faults: &[DEAD_LINK, NO_MARKDOWN, RELATIVE],
    judge: mirror_links,
    ..Usual::SITE
};

const DEAD_LINK: Fault = Fault {
    code: "dead-link",
    sentence: "a link in a page's Markdown leads nowhere",
    effect: "Agents that follow the link get an error.",
    fix: "Correct the link. If it works on the page, have the step that writes the Markdown make its links absolute.",
    links: true,
    ..Fault::BROKEN
};

const NO_MARKDOWN: Fault = Fault {
    code: "no-markdown",
    sentence: "a page's Markdown links to Markdown that is not there",
    effect: "Agents get an error, and have to guess the page's own address.",
    fix: "Have the build write Markdown for that page too, or link to the page itself.",
    links: true,
    ..Fault::ADVICE
};

const RELATIVE: Fault = Fault {
    code: "relative",
    sentence: "links in Markdown are relative",
    effect: "Agents that keep the text without its address cannot follow them.",
    fix: "Have the step that writes the Markdown make its links absolute.",
    show: Some(Show::Phrase),
    ..Fault::ADVICE
};

fn mirror_links(evidence: &Evidence) -> Judgement {
    let judgement = Judgement::of_some_pages(
        evidence,
        "the links in their Markdown work",
        "No page has Markdown",
        |_, facts| facts.markdown.as_ref().map(|_| None),
    );
    let links = &evidence.crawl.mirror_links;
    let failing = links
        .failing
        .iter()
        .flat_map(|(link, sources)| failing_link(evidence, link, sources));
    Judgement {
        items: Items::AllBut(links.left_out.clone()),
        ..judgement
            .leaving_unread_pages_to_others(evidence)
            .and(failing)
            .and(relative(evidence))
    }
}

fn failing_link(evidence: &Evidence, link: &Fetched<()>, sources: &[String]) -> Vec<Observation> {
    let path = evidence.name_of(&link.url);
    let page_key = key(page_of_mirror(&path).unwrap_or(&path));
    let spellings = [
        page_key.to_owned(),
        format!("{}/", page_key.trim_end_matches('/')),
        format!("{page_key}.html"),
        path.clone(),
    ];
    let page = spellings
        .iter()
        .find_map(|spelling| evidence.page(spelling));
    let trees = &evidence.crawl.trees;
    // `crawl/status` has the link that the page itself has.
    let is_told = |source: &String| {
        page.filter(|page| matches!(page.visit.content, Content::Broken(_)))
            .is_some_and(|page| match &page.linkers {
                // An alias such as `latest` shares its Markdown with the version that it stands for.
                Linkers::Few(linkers) => linkers.iter().any(|linker| {
                    linker == source
                        || !trees.is_empty() && trees.name(linker) == trees.name(source)
                }),
                Linkers::Many => true,
            })
    };
    let sources: Vec<String> = sources
        .iter()
        .filter(|source| !is_told(source))
        .cloned()
        .collect();
    let is_a_page = page_of_mirror(&path).is_some()
        && page.is_some_and(|page| evidence.facts_of(page).is_some());
    let fault = if is_a_page { &NO_MARKDOWN } else { &DEAD_LINK };
    if !is_dead(evidence, link) && !link.is_unknown() {
        return Vec::new();
    }
    let seen = fault
        .in_file(evidence, link)
        .after("Its Markdown has a link, and ")
        .with_phrase(&path)
        .item(path);
    on_each_source(&sources, &seen)
}

/// One finding for the site, since the step that writes the Markdown decides it.
fn relative(evidence: &Evidence) -> Option<Observation> {
    let mut pages = evidence.html_pages().filter_map(|(_, facts)| {
        Some((
            &facts.mirror.as_ref()?.file.url,
            facts.markdown.as_ref()?.relative_link.as_ref()?,
        ))
    });
    let (url, href) = pages.next()?;
    let others = match pages.count() {
        0 => String::new(),
        more => format!(", and {} have such links", count(more, "other file")),
    };
    Some(
        RELATIVE
            .seen(format!(
                "{} links to {}{others}",
                quote(evidence.name_of(url)),
                quote(href)
            ))
            .about(url)
            .with_phrase(href),
    )
}
