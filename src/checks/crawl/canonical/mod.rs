//! Whether each page's canonical URL names a page that stands for itself.

mod losses;

use std::collections::{HashMap, HashSet};

use crate::checks::prelude::*;
use crate::crawl::{Canonical, Content, Misdirection, misdirection};
use crate::util::thresholds::PAGES_OF_A_TEMPLATE;
use crate::web::address::{names_deployment_host, names_private_host};
use crate::web::page_path::{is_edition, key, last_segment};

pub const SHOW_CANONICAL: Show = Show::Matches("<link[^>]*canonical[^>]*>|</head>");

pub const CANONICAL: Check = Check {
    id: "crawl/canonical",
    title: "Canonical URLs resolve",
    clause: "Each page has one canonical in its `<head>`, whose target answers directly and is its own canonical. Relative and cross-site canonicals are legal.",
    outcomes: "Fails for a chain, a loop, a broken or redirecting target, conflicting tags, a private or deployment host, or three pages with different titles sharing one. Warns when it is missing or outside `<head>`.",
    citation: "RFC 6596; The Three Levels of an Agent-Ready Website, Level 1, criterion 5",
    remediation: "Give each page one `<link rel=\"canonical\">` in `<head>` with its own final production URL.",
    show: SHOW_CANONICAL,
    why: "Agents cite the canonical address, and index only the page that it names.",
    bad: r#"`<link rel="canonical" href="http://localhost:4321/a">`"#,
    good: r#"`<link rel="canonical" href="https://example.com/a">`"#,
    faults: &[
        NONE,
        OUTSIDE_HEAD,
        IN_BODY,
        CONFLICT,
        BUILD_ADDRESS,
        PLAIN_HTTP,
        LOST_BASE,
        SHARED,
        DEAD_TARGET,
        REDIRECTING_TARGET,
        CHAIN,
        LOOP,
        DEAD_TRANSLATION,
        TRANSLATIONS_GONE,
        ELSEWHERE,
    ],
    judge: canonical,
    compare: losses::compare,
    ..Usual::LEVEL_1
};

const NONE: Fault = Fault {
    code: "none",
    outcome: Warn,
    sentence: "the canonical is missing",
    effect: "Agents cannot tell which of the page's addresses to cite.",
    fix: r#"Have the template write `<link rel="canonical">` with the page's production URL. Most generators do so once their site URL is set."#,
    total: true,
    ..Fault::MISSING
};

const OUTSIDE_HEAD: Fault = Fault {
    code: "outside-head",
    sentence: "the canonical is outside the head",
    effect: "Crawlers ignore it.",
    fix: "Move it into `<head>`, ahead of any element that belongs in the body.",
    outcome: Warn,
    total: true,
    ..Fault::MISSING
};
const IN_BODY: Fault = Fault {
    code: "in-body",
    sentence: "the canonical is written into the body",
    effect: "Some crawlers ignore it.",
    fix: "Move it into `<head>`. Next.js streams metadata into the body for each agent that `htmlLimitedBots` does not name.",
    total: true,
    ..Fault::ADVICE
};

const CONFLICT: Fault = Fault {
    code: "conflict",
    sentence: "canonicals conflict",
    effect: "Crawlers ignore both.",
    fix: "Keep one. A theme and a plugin may each be writing their own.",
    ..Fault::BROKEN
};

const BUILD_ADDRESS: Fault = Fault {
    code: "build-address",
    sentence: "the canonical names a private or deployment host",
    effect: "Agents cite an address that their readers cannot open.",
    fix: "Set the generator's site URL to production's address.",
    part: Some(Part::SiteUrl),
    ..Fault::BROKEN
};

const PLAIN_HTTP: Fault = Fault {
    code: "plain-http",
    sentence: "the canonical uses http on an https site",
    effect: "Agents cite an insecure address, and crawlers get mixed signals.",
    fix: "Set the generator's site URL to `https://`. Behind a proxy, have the application trust `X-Forwarded-Proto`.",
    part: Some(Part::SiteUrl),
    ..Fault::BROKEN
};

const LOST_BASE: Fault = Fault {
    code: "lost-base",
    sentence: "the canonical leaves out the site's base path",
    effect: "Agents cite an address outside the site.",
    fix: "Put the base path into the generator's site URL.",
    part: Some(Part::SiteUrl),
    ..Fault::BROKEN
};

const TRANSLATIONS_GONE: Fault = Fault {
    code: "hreflang-gone",
    sentence: "no page names its translations any more",
    effect: "Agents have to find a page in their reader's language by other means.",
    fix: "Have the template write its `hreflang` links again.",
    show: Some(Show::Matches("<link[^>]*hreflang[^>]*>")),
    ..Fault::ADVICE
};
const DEAD_TRANSLATION: Fault = Fault {
    code: "dead-hreflang",
    sentence: "an hreflang link leads nowhere",
    effect: "Agents that look for this language get an error.",
    fix: "Write `hreflang` links only for the translations that exist.",
    show: Some(Show::Matches("<link[^>]*hreflang[^>]*>")),
    ..Fault::ADVICE
};

const SHARED: Fault = Fault {
    code: "shared",
    sentence: "different pages share one canonical",
    effect: "Search agents keep one of these pages and drop the rest.",
    fix: "Have the template write each page's own URL.",
    ..Fault::BROKEN
};

const DEAD_TARGET: Fault = Fault {
    code: "dead-target",
    sentence: "the canonical's target is broken",
    effect: "Agents cite an address that gives an error.",
    fix: "Name the address at which the page is served.",
    ..Fault::BROKEN
};

const REDIRECTING_TARGET: Fault = Fault {
    code: "redirecting-target",
    outcome: Fail,
    sentence: "the canonical's target redirects",
    effect: "Agents cite an address that is one redirect away from the page.",
    fix: "Name the address that the redirect ends at.",
    ..Fault::ADVICE
};

const CHAIN: Fault = Fault {
    code: "chain",
    outcome: Fail,
    sentence: "canonicals form a chain",
    effect: "Crawlers may not follow it to its end.",
    fix: "Name the last page of the chain.",
    ..Fault::ADVICE
};

const LOOP: Fault = Fault {
    code: "loop",
    sentence: "canonicals form a loop",
    effect: "Crawlers cannot tell which page to keep.",
    fix: "Make one of the two pages its own canonical.",
    ..Fault::BROKEN
};

pub const ELSEWHERE: Fault = Fault {
    code: "elsewhere",
    sentence: "canonicals across the site now name another host",
    effect: "Search agents drop these pages, and cite that host.",
    fix: "Restore the generator's site URL. If the site really moves, set `production_url` in the policy.",
    part: Some(Part::SiteUrl),
    ..Fault::LOST
};

fn canonical(evidence: &Evidence) -> Judgement {
    let mut titles: HashMap<&str, HashSet<&str>> = HashMap::new();
    for (page, facts) in evidence.html_pages() {
        if let Some(canonical) = facts
            .canonicals
            .first()
            .filter(|canonical| !is_a_version(evidence, page, facts, canonical))
        {
            titles
                .entry(canonical.url.as_str())
                .or_default()
                .insert(&facts.title);
        }
    }
    let site_is_hidden = evidence.root_facts().meta_noindex.is_some();
    let healthy = "each canonical resolves";
    Judgement::of_some_pages(evidence, healthy, healthy, |page, facts| {
        let found = match facts.canonicals.first() {
            // A page that is kept out of indexes on purpose needs none.
            None if facts.meta_noindex.is_some() && !site_is_hidden => return None,
            None => vec![NONE.seen("The page has no canonical")],
            Some(first) => faults(
                evidence,
                page,
                facts,
                titles.get(first.url.as_str()).map_or(0, HashSet::len),
            ),
        };
        Some(found.into_iter().chain(dead_translations(evidence, facts)))
    })
}

/// An old version or a translation rightly names the latest as its canonical, whatever its title says.
fn is_a_version(
    evidence: &Evidence,
    page: &Page,
    facts: &PageFacts,
    canonical: &Canonical,
) -> bool {
    let Some(target) = evidence
        .scope
        .page_at(&canonical.url)
        .filter(|target| key(target) != key(&page.path))
    else {
        return false;
    };
    let without_editions = |path: &str| -> Vec<String> {
        key(path)
            .split(['/', '-', '_'])
            .filter(|word| !word.is_empty() && !is_edition(word))
            .map(str::to_owned)
            .collect()
    };
    let has_its_name = without_editions(&page.path) == without_editions(&target)
        || last_segment(&page.path) == last_segment(&target);
    let has_its_text = || {
        evidence
            .page(&target)
            .and_then(Page::facts)
            .is_some_and(|latest| latest.text.min_hash().is_like(facts.text.min_hash()))
    };
    has_its_name || key(&target) != key(&evidence.root.path) && has_its_text()
}

fn dead_translations(evidence: &Evidence, facts: &PageFacts) -> Vec<Observation> {
    let visit_of = |path: &String| {
        evidence
            .page(path)
            .map(|page| &page.visit)
            .or_else(|| evidence.crawl.canonical_targets.get(path))
    };
    let dead = facts
        .translations
        .iter()
        .filter(|path| visit_of(path).is_some_and(|visit| matches!(visit.status, Some(404 | 410))));
    dead.map(|path| {
        DEAD_TRANSLATION
            .seen(format!(
                "It names {} as a translation, which is not there",
                quote(path)
            ))
            .item(path)
    })
    .collect()
}

/// How the canonical names this very page at an address that is not the site's.
pub fn own_address_fault(
    evidence: &Evidence,
    page: &Page,
    canonical: &Canonical,
) -> Option<&'static Fault> {
    match misdirection(&evidence.scope, &canonical.url)? {
        (Misdirection::Scheme, _) => Some(&PLAIN_HTTP),
        (Misdirection::Base, path) if key(&path) == key(&page.path) => Some(&LOST_BASE),
        _ => None,
    }
}

/// `sharing` is how many different titles have this page's canonical.
fn faults(evidence: &Evidence, page: &Page, facts: &PageFacts, sharing: usize) -> Vec<Observation> {
    let [canonical, others @ ..] = &facts.canonicals[..] else {
        return Vec::new();
    };
    let scope = &evidence.scope;
    let named = || quote(canonical.written(scope));
    let served_at = page.visit.redirected_to.as_ref().unwrap_or(&page.path);
    let target = scope.page_at(&canonical.url);
    let mut found = Vec::new();

    if let Some(other) = others
        .iter()
        .find(|other| scope.locate_or_keep(&other.url) != scope.locate_or_keep(&canonical.url))
    {
        found.push(CONFLICT.seen(format!(
            "The page names both {} and {} as its canonical",
            named(),
            quote(other.written(scope))
        )));
    }
    if names_the_build(evidence, canonical) || canonical.url.scheme() == "file" {
        found.push(BUILD_ADDRESS.seen(format!("The canonical is {}", named())));
    } else if let Some(target) = target.as_ref().filter(|target| *target != served_at) {
        found.extend(
            target_fault(evidence, served_at, target)
                .map(|seen| seen.after(&format!("The canonical is {}, which ", named()))),
        );
    }
    found.extend(
        own_address_fault(evidence, page, canonical)
            .map(|fault| fault.seen(format!("The canonical is {}", named()))),
    );
    if sharing >= PAGES_OF_A_TEMPLATE
        && !is_a_version(evidence, page, facts, canonical)
        && target.is_none_or(|target| key(&target) != key(served_at))
    {
        found.push(SHARED.seen(format!(
            "Pages with {sharing} different titles name {} as their canonical",
            named()
        )));
    }
    if !facts.canonicals.iter().any(|canonical| canonical.in_head) {
        let fault = if canonical.among_the_content {
            &IN_BODY
        } else {
            &OUTSIDE_HEAD
        };
        found.push(fault.seen("The canonical is outside `<head>`, where crawlers ignore it"));
    }
    for seen in found.iter_mut().filter(|seen| seen.url.is_none()) {
        seen.line = canonical.line;
    }
    found
}

fn names_the_build(evidence: &Evidence, canonical: &Canonical) -> bool {
    let url = &canonical.url;
    !canonical.is_relative
        && !evidence.scope.is_rightful_host(url)
        && (names_private_host(url) || names_deployment_host(url))
}

/// Its observation continues "The canonical is …, which".
fn target_fault(evidence: &Evidence, page: &str, target: &str) -> Option<Observation> {
    let visit = evidence.crawl.canonical_targets.get(target)?;
    let moved = visit
        .redirected_to
        .as_ref()
        .filter(|to| *to != target && !evidence.is_guessed_redirect(target, to));
    let seen = match (&visit.content, moved) {
        (Content::Unknown(why), _) => Observation::unread("could not be read", why),
        (Content::Broken(_), _) => {
            let answer = visit
                .status
                .map_or("redirects without end".into(), |status| {
                    format!("answers {status}")
                });
            DEAD_TARGET.seen(answer).because_of(target)
        }
        (_, Some(to)) => REDIRECTING_TARGET.seen(format!("redirects to {}", quote(to))),
        (Content::Html(facts), _)
            if facts.like_control
                && !facts.is_thin()
                && key(target) != key(&evidence.root.path) =>
        {
            DEAD_TARGET.seen("a catch-all answers").because_of(target)
        }
        (Content::Html(facts), _) => {
            return onward_fault(evidence, page, target, facts.canonicals.first()?);
        }
        _ => return None,
    };
    Some(
        seen.about(&evidence.scope.url_of(target))
            .showing(Show::Status),
    )
}

/// Judges `next`, the canonical of the page's canonical.
fn onward_fault(
    evidence: &Evidence,
    page: &str,
    target: &str,
    next: &Canonical,
) -> Option<Observation> {
    match evidence.scope.page_at(&next.url) {
        Some(next) if key(&next) == key(target) => None,
        Some(next) if key(&next) == key(page) => {
            Some(LOOP.seen("names this page as its own canonical: a loop"))
        }
        _ => Some(CHAIN.seen(format!(
            "names {} in its turn: a chain",
            quote(next.written(&evidence.scope))
        ))),
    }
}
