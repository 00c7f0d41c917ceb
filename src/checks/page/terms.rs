//! Whether a page defines the terms that the policy lists for it.

use crate::checks::judgement::NO_PAGE;
use crate::checks::prelude::*;
use crate::crawl::DeclaredFacts;

pub const TERMS: Check = Check {
    id: "page/terms",
    title: "Key terms are defined",
    clause: "Each of a page's `terms` appears, and a `dfn`, `dt`, `abbr`, heading or DefinedTerm defines it.",
    outcomes: "Fails when a term does not appear. Warns when nothing defines it. `info` when none is declared.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 3",
    remediation: "Define the term where it is first used, and mark it with `<dfn>`.",
    from_policy: true,
    why: "An agent that meets an undefined term makes up a meaning for it.",
    bad: "`$45 per seat`",
    good: "`A <dfn>seat</dfn> is one named user.`",
    faults: &[ABSENT, UNDEFINED, NO_PAGE],
    judge: terms,
    ..Usual::LEVEL_2
};

const ABSENT: Fault = Fault {
    code: "absent",
    sentence: "a term does not appear",
    effect: "Agents do not meet a term that the policy expects here.",
    fix: "Use the term in the page's text, or take it out of `terms`.",
    total: true,
    show: Some(Show::Phrase),
    ..Fault::BROKEN
};

const UNDEFINED: Fault = Fault {
    code: "undefined",
    outcome: Warn,
    sentence: "a term is not defined",
    effect: "Agents have to guess what the term means.",
    fix: "Define the term where it is first used, and mark it with `<dfn>`.",
    show: Some(Show::Phrase),
    ..Fault::MISSING
};

fn terms(evidence: &Evidence) -> Judgement {
    let has_terms = |path: &str| {
        evidence
            .wanted
            .for_page(path)
            .any(|wishes| !wishes.terms.is_empty())
    };
    let judgement = Judgement::of_some_pages(
        evidence,
        "each term is defined",
        "No scanned page has `terms` in the policy",
        |page, facts| {
            facts
                .declared
                .as_deref()
                .filter(|_| has_terms(&page.path))
                .map(faults)
        },
    );
    judgement.with_missing_pages(evidence, has_terms)
}

fn faults(declared: &DeclaredFacts) -> Vec<Observation> {
    let about = |fault: &'static Fault, words: &str, term: &String| {
        fault
            .seen(format!("{words} {}", quote(term)))
            .item(term)
            .with_phrase(term)
    };
    let absent = declared
        .missing_terms
        .iter()
        .map(|term| about(&ABSENT, "The page does not use", term));
    let undefined = declared
        .undefined_terms
        .iter()
        .map(|term| about(&UNDEFINED, "Nothing on the page defines", term));
    absent.chain(undefined).collect()
}
