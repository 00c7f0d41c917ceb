//! Links between the site's pages that name the build: its host, its scheme, or its path without the site's base.

mod losses;

use std::collections::{BTreeMap, HashSet};

use url::Url;

use crate::checks::prelude::*;
use crate::crawl::{MisdirectedLink, Misdirection, misdirection};
use crate::parse::llms_txt::LlmsTxt;
use crate::util::limits::LINKERS_TOLD_APART;
use crate::web::page_path::{key, page_of_mirror};

pub const ADDRESSES: Check = Check {
    id: "crawl/addresses",
    title: "Links name the site, and not its build",
    scope: Scope::Pages,
    clause: "Links to the site's own pages, in its pages, their JSON-LD, their Markdown and llms.txt, do not name localhost, a private address or one deployment's host, use `http` on an `https` site, or leave out the site's base path.",
    outcomes: "Fails for each that does. The target's own origin is sound, and a link that shows its address as its text is part of the prose.",
    citation: "RFC 3986 §5; RFC 6761 §6.3",
    remediation: "Write links to the site's own pages without a host, and set the generator's site URL to production's address.",
    why: "A link that works on the author's machine leads an agent nowhere.",
    bad: r#"`<a href="http://localhost:4321/pricing">Pricing</a>`"#,
    good: r#"`<a href="/pricing">Pricing</a>`"#,
    faults: &[
        BUILD_HOST,
        PLAIN_HTTP,
        LOST_BASE,
        IN_JSON_LD,
        SITE_URL_CHANGED,
    ],
    show: Show::Phrase,
    judge: addresses,
    compare: losses::compare,
    ..Usual::SITE
};

const BUILD_HOST: Fault = Fault {
    code: "build-host",
    sentence: "a link to the site names the build's host",
    effect: "Agents cannot follow it: that host is not on the public web.",
    fix: "Write the link without its host, or set the generator's site URL to production's address.",
    links: true,
    ..Fault::BROKEN
};

const PLAIN_HTTP: Fault = Fault {
    code: "plain-http",
    sentence: "a link to the site uses http",
    effect: "Agents that insist on HTTPS do not follow it.",
    fix: "Write the link with `https://`, or without its host.",
    links: true,
    blocks_by_breadth: true,
    ..Fault::BROKEN
};

const LOST_BASE: Fault = Fault {
    code: "lost-base",
    sentence: "a link leaves out the site's base path",
    effect: "Agents that follow it leave the site, and get an error.",
    fix: "Make the link relative, or set the generator's base path.",
    links: true,
    ..Fault::BROKEN
};

const IN_JSON_LD: Fault = Fault {
    code: "json-ld-host",
    sentence: "JSON-LD names the build's host",
    effect: "Agents cite an address that their readers cannot open.",
    fix: "Set the generator's site URL to production's address.",
    links: false,
    part: Some(Part::SiteUrl),
    ..BUILD_HOST
};

pub const SITE_URL_CHANGED: Fault = Fault {
    code: "site-url",
    sentence: "the site now gives itself a worse address",
    effect: "Agents cite and fetch addresses at which the site is not served.",
    fix: "Restore the generator's site URL. If the site really moves, set `production_url` in the policy.",
    show: Some(super::canonical::SHOW_CANONICAL),
    ..Fault::LOST
};

fn addresses(evidence: &Evidence) -> Judgement {
    let crawl = &evidence.crawl;
    let pages = crawl
        .discovered
        .iter()
        .chain(evidence.html_pages().map(|(page, _)| &page.path));
    let own_pages: HashSet<&str> = pages.map(|path| key(path)).collect();

    let mut sources: BTreeMap<(Misdirection, &str), Vec<(&Page, &MisdirectedLink)>> =
        BTreeMap::new();
    for (page, facts) in evidence.html_pages() {
        let in_markdown = facts
            .markdown
            .iter()
            .flat_map(|markdown| &markdown.misdirected_links);
        for misdirected in facts
            .misdirected_links
            .iter()
            .chain(in_markdown)
            .filter(|misdirected| stands_for_a_page(misdirected, facts, &own_pages))
        {
            sources
                .entry((misdirected.how, key(&misdirected.page)))
                .or_default()
                .push((page, misdirected));
        }
    }
    let judgement = Judgement::of_pages(evidence, "no link names the build", |_, facts| {
        in_json_ld(evidence, facts)
    })
    .leaving_unread_pages_to_others(evidence);
    let mut judgement = judgement.and(sources.values().flat_map(|links| findings(links)));
    for (url, index) in evidence.llms_indexes() {
        let subject = Subject::new(SubjectKind::File, &evidence.name_of(url));
        judgement.others.push(subject.clone());
        judgement = judgement.and(in_llms_txt(evidence, (url, index), &subject, &own_pages));
    }
    judgement
}

fn in_json_ld(evidence: &Evidence, facts: &PageFacts) -> Option<Observation> {
    let written = facts.json_ld.build_address.as_ref()?;
    misdirection(&evidence.scope, &Url::parse(written).ok()?)
        .filter(|(how, _)| *how == Misdirection::Host)?;
    Some(
        IN_JSON_LD
            .seen(format!("Its JSON-LD names {}", quote(written)))
            .with_phrase(written),
    )
}

/// llms.txt is no tutorial, so any of its links that has the path of a page, or of its Markdown, is meant for that.
fn in_llms_txt(
    evidence: &Evidence,
    (url, index): (&Url, &LlmsTxt),
    subject: &Subject,
    own_pages: &HashSet<&str>,
) -> Vec<Observation> {
    let mut misdirected_links = BTreeMap::new();
    for link in &index.links {
        let misdirected = url
            .join(link)
            .ok()
            .and_then(|url| misdirection(&evidence.scope, &url));
        misdirected_links.extend(misdirected.map(|misdirected| (misdirected, link)));
    }
    let is_own = |how: Misdirection, path: &str| {
        let page = key(page_of_mirror(path).unwrap_or(path));
        // The root of the host is another site than the one below a base.
        (own_pages.contains(page) || page.contains("/llms"))
            && (how != Misdirection::Base || page != "/")
    };
    misdirected_links.retain(|(how, path), _| is_own(*how, path));
    let name = if *url == evidence.files.llms_txt.url {
        "llms.txt".into()
    } else {
        quote(&subject.name)
    };
    let seen = |((how, path), link): ((Misdirection, String), &String)| {
        let seen = fault_of(how).seen(format!(
            "{} links to {} as {}",
            name,
            quote(&path),
            quote(link)
        ));
        let seen = Observation {
            origin: Part::SiteUrl.origin("", None),
            ..seen
        };
        seen.item(key(&path))
            .with_phrase(link)
            .on(subject.clone())
            .within(&subject.name)
            .about(url)
    };
    misdirected_links.into_iter().map(seen).collect()
}

fn fault_of(how: Misdirection) -> &'static Fault {
    match how {
        Misdirection::Host => &BUILD_HOST,
        Misdirection::Scheme => &PLAIN_HTTP,
        Misdirection::Base => &LOST_BASE,
    }
}

fn stands_for_a_page(
    misdirected: &MisdirectedLink,
    source: &PageFacts,
    own_pages: &HashSet<&str>,
) -> bool {
    let path = key(&misdirected.page);
    let depth = if path == "/" {
        0
    } else {
        path.matches('/').count()
    };
    own_pages.contains(path)
        && match misdirected.how {
            // Every tutorial sends its reader to the root of their own localhost.
            Misdirection::Host => misdirected.in_navigation || depth > 0,
            Misdirection::Scheme => true,
            // The host's other site may well have a `/blog` too. A deeper path is no coincidence.
            Misdirection::Base => depth > 1 || depth == 1 && !source.links_within_the_site,
        }
}

/// For the links that are misdirected in one way to one page.
fn findings(links: &[(&Page, &MisdirectedLink)]) -> Vec<Observation> {
    let seen = |misdirected: &MisdirectedLink, opening: &str| {
        let observation = format!(
            "{opening} to {} as {}",
            quote(&misdirected.page),
            quote(&misdirected.href)
        );
        let seen = fault_of(misdirected.how)
            .seen(observation)
            .item(key(&misdirected.page))
            .with_phrase(&misdirected.href);
        match &misdirected.markdown {
            // A generator makes the links of its Markdown absolute, with the site URL that it was given.
            Some(url) => Observation {
                origin: Part::SiteUrl.origin("", None),
                ..seen.after("In its Markdown: ").about(url)
            },
            None => seen,
        }
    };
    match links {
        [(first, misdirected), ..] if links.len() > LINKERS_TOLD_APART => {
            let many = seen(
                misdirected,
                &format!("It and {} link", count(links.len() - 1, "other page")),
            );
            vec![
                many.on(Subject::new(SubjectKind::ManyPages, ""))
                    .filed_under(&first.path)
                    .within(&first.path),
            ]
        }
        _ => links
            .iter()
            .map(|(page, misdirected)| seen(misdirected, "It links").on(Subject::page(&page.path)))
            .collect(),
    }
}
