//! What happens when an agent asks the root for Markdown.

use crate::checks::prelude::*;
use crate::crawl::Negotiation;

pub const NEGOTIATION: Check = Check {
    id: "content/negotiation",
    title: "Asking for Markdown is safe",
    clause: "`Accept: text/markdown` does not break the root, and a cacheable Markdown answer has `Vary: Accept`.",
    outcomes: "`info` when Markdown is not offered. `skip` for a directory, and where asking could poison a public cache.",
    citation: "RFC 9110 §12.5.5; draft-shah-agent-readiness-evaluation-00 §2.3",
    remediation: "Send `Vary: Accept` with both forms, and fall back to HTML where there is no Markdown.",
    show: Show::Negotiation,
    why: "Several agents ask every page for Markdown first, at its usual address.",
    bad: "With `Accept: text/markdown` the root answers 404.",
    good: "It answers with Markdown and `Vary: Accept`, or with the HTML.",
    faults: &[BREAKS, NO_VARY, GONE],
    gone: Some(&GONE),
    judge: negotiation,
    ..Usual::SITE
};

const BREAKS: Fault = Fault {
    code: "breaks",
    sentence: "asking for Markdown breaks the root",
    effect: "Agents that prefer Markdown get an error in place of the page.",
    fix: "Fall back to HTML where there is no Markdown.",
    total: true,
    part: Some(Part::Negotiation),
    ..Fault::BROKEN
};

const NO_VARY: Fault = Fault {
    code: "no-vary",
    sentence: "Vary: Accept is missing",
    effect: "A cache may give agents the HTML, and browsers the Markdown.",
    fix: "Send `Vary: Accept` with both forms.",
    part: Some(Part::Negotiation),
    ..Fault::BROKEN
};

const GONE: Fault = Fault {
    code: "gone",
    sentence: "the root no longer answers with Markdown",
    effect: "Agents that ask for Markdown now get HTML.",
    fix: "Restore the middleware or rewrite that answers `Accept: text/markdown`.",
    part: Some(Part::Negotiation),
    ..Fault::LOST
};

fn negotiation(evidence: &Evidence) -> Judgement {
    let seen = match &evidence.root_facts().negotiation {
        Negotiation::NotAsked(why) => Observation::skip(&**why),
        Negotiation::NotOffered | Negotiation::NotTried => Observation::info("The root does not answer `Accept: text/markdown` with Markdown"),
        Negotiation::Unknown(why) => Observation::unread("The request for Markdown got no answer", why).showing(Show::Negotiation),
        Negotiation::Breaks(status) => BREAKS.seen(format!("With `Accept: text/markdown` the root answers {status}")),
        Negotiation::Offered(offer) if !offer.is_kept_apart => {
            NO_VARY.seen("The Markdown answer is cacheable and lacks `Vary: Accept`, so a cache may give it to browsers")
        }
        Negotiation::Offered(_) => Observation::pass("The root answers `Accept: text/markdown` with Markdown that caches keep apart"),
    };
    Judgement::from(seen).at_edge(true)
}
