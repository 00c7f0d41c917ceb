//! What real agents get when they ask a page for Markdown at its own address.

use crate::checks::prelude::*;
use crate::crawl::{Negotiation, Offer};
use crate::snapshot::CoverageState;

pub const PAGE_NEGOTIATION: Check = Check {
    id: "content/page-negotiation",
    title: "Agents that ask a page for Markdown get it",
    scope: Scope::Pages,
    clause: "On a site that negotiates, each page below the root answers the `Accept` value of Claude Code without an error, and with `Vary: Accept` on a cacheable Markdown answer. Claude Code, Cursor and OpenCode get Markdown where `Accept: text/markdown` does.",
    outcomes: "`info` for a page that offers no Markdown. Fails for an error, a missing `Vary` and an agent that gets HTML. Warns when `q=0` is ignored. `skip` for a directory, and where asking could poison a public cache.",
    citation: "RFC 9110 §12.4.2, §12.5.1 and §12.5.5",
    remediation: "Answer with Markdown when `Accept` lists `text/markdown` with a weight no lower than that of `text/html`, send `Vary: Accept`, and fall back to HTML.",
    show: Show::Negotiation,
    why: "No agent sends a bare `text/markdown`, so a rule that matches only that serves none of them.",
    bad: "`Accept: text/markdown, text/html, */*` gets HTML.",
    good: "It gets Markdown, on every page that has some.",
    faults: &[BREAKS, NO_VARY, AGENT_GETS_HTML, IGNORES_REFUSAL, GONE],
    gone: Some(&GONE),
    judge: page_negotiation,
    ..Usual::SITE
};

const BREAKS: Fault = Fault {
    code: "breaks",
    sentence: "asking for Markdown breaks a page",
    effect: "Agents that prefer Markdown get an error in place of the page.",
    fix: "Fall back to HTML where there is no Markdown.",
    total: true,
    part: Some(Part::Negotiation),
    show: Some(Show::Negotiated),
    ..Fault::BROKEN
};

const NO_VARY: Fault = Fault {
    code: "no-vary",
    sentence: "a page's Markdown lacks Vary: Accept",
    effect: "A cache may give agents the HTML, and browsers the Markdown.",
    fix: "Send `Vary: Accept` with both forms.",
    part: Some(Part::Negotiation),
    ..Fault::BROKEN
};

const AGENT_GETS_HTML: Fault = Fault {
    code: "agent-gets-html",
    sentence: "an agent that asks for Markdown does not get it",
    effect: "It gets HTML, although the page has Markdown for others.",
    fix: "Choose Markdown whenever `Accept` lists `text/markdown` with a weight no lower than that of `text/html`.",
    part: Some(Part::Negotiation),
    show: Some(Show::Accepting),
    ..Fault::MISSING
};

const IGNORES_REFUSAL: Fault = Fault {
    code: "ignores-refusal",
    sentence: "a client that refuses Markdown gets it",
    effect: "A client that sends `q=0` for Markdown cannot get the HTML.",
    fix: "Read the weights of `Accept`, and do not only look for `text/markdown` in it.",
    show: Some(Show::Accepting),
    ..Fault::ADVICE
};

const GONE: Fault = Fault {
    code: "gone",
    sentence: "a page no longer answers with Markdown",
    effect: "Agents that ask for Markdown now get HTML.",
    fix: "Restore the middleware or rewrite that answers `Accept: text/markdown`, for these paths too.",
    part: Some(Part::Negotiation),
    ..Fault::LOST
};

fn page_negotiation(evidence: &Evidence) -> Judgement {
    if let Negotiation::NotAsked(why) = &evidence.root_facts().negotiation
        && evidence.html_pages().all(|(_, facts)| is_unasked(facts))
    {
        return Judgement::from(Observation::skip(&**why)).at_edge(true);
    }
    let is_root = |page: &Page| page.path == evidence.root.path;
    let absent = "No page that was asked answers `Accept` with Markdown";
    let mut judgement = Judgement::of_some_pages(
        evidence,
        "each answers agents with Markdown",
        absent,
        |page, facts| match &facts.negotiation {
            Negotiation::Offered(offer) => Some(without_vary(offer).filter(|_| !is_root(page))),
            // `content/negotiation` has the root's own faults.
            _ if is_root(page) => None,
            Negotiation::Breaks(status) => Some(Some(
                BREAKS.seen(format!("Asked as Claude Code asks, it answers {status}")),
            )),
            Negotiation::Unknown(why) => Some(Some(Observation::unread(
                "The request for Markdown got no answer",
                why,
            ))),
            Negotiation::NotAsked(_) | Negotiation::NotTried | Negotiation::NotOffered => None,
        },
    );
    for (page, coverage_state) in evidence.crawl.pages.iter().zip(&mut judgement.pages) {
        if is_root(page) || page.facts().is_some_and(is_unasked) {
            *coverage_state = CoverageState::Skipped;
        }
    }
    judgement
        .leaving_unread_pages_to_others(evidence)
        .and(of_the_site(evidence))
        .at_edge(true)
}

fn is_unasked(facts: &PageFacts) -> bool {
    matches!(facts.negotiation, Negotiation::NotAsked(_))
}

fn without_vary(offer: &Offer) -> Option<Observation> {
    (!offer.is_kept_apart)
        .then(|| NO_VARY.seen("Its Markdown answer is cacheable and lacks `Vary: Accept`"))
}

/// One rule decides these for all pages, and only some pages are asked as every agent. Each is kept once.
fn of_the_site(evidence: &Evidence) -> Vec<Observation> {
    let mut found = Vec::new();
    for (page, facts) in evidence.html_pages() {
        let Negotiation::Offered(offer) = &facts.negotiation else {
            continue;
        };
        let refused = offer.refused_to.iter().map(|reader| {
            let observation = format!(
                "{} sends `Accept: {}`, and gets no Markdown for {}",
                reader.name,
                reader.accept,
                quote(&page.path)
            );
            AGENT_GETS_HTML
                .seen(observation)
                .item(reader.name)
                .with_phrase(reader.accept)
        });
        let ignored = offer.ignores_refusal.then(|| {
            let accept = crate::web::readers::REFUSING_MARKDOWN;
            IGNORES_REFUSAL
                .seen(format!(
                    "{} answers `Accept: {accept}` with Markdown",
                    quote(&page.path)
                ))
                .with_phrase(accept)
        });
        let unread = offer
            .unread
            .as_ref()
            .map(|why| Observation::unread("An agent's request for Markdown got no answer", why));
        found.extend(
            refused
                .chain(ignored)
                .chain(unread)
                .map(|seen| seen.about(&evidence.scope.url_of(&page.path))),
        );
    }
    found
}
