//! Whether articles show a date and a source.

use crate::checks::prelude::*;

pub const FRESHNESS: Check = Check {
    id: "page/freshness",
    title: "Articles show dates and sources",
    clause: "A page that is marked up as an article shows a date and cites a source.",
    outcomes: "Warns when one does not. `info` when there are no articles.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 6",
    remediation: "Show the date in a `<time>` element, and link to the sources or mark them with `<cite>`.",
    show: Show::Matches("<(time|cite)[ >].{0,80}"),
    why: "Agents prefer what is recent, and what can be checked.",
    bad: "An article with no date and no links.",
    good: r#"`<time datetime="2026-03-03">3 March 2026</time>`, and a link to the source."#,
    faults: &[NO_DATE, NO_SOURCE, NO_LONGER_AN_ARTICLE],
    gone: Some(&NO_LONGER_AN_ARTICLE),
    judge: freshness,
    ..Usual::LEVEL_2
};

const NO_DATE: Fault = Fault {
    code: "no-date",
    sentence: "an article shows no date",
    effect: "Agents cannot tell how recent it is.",
    fix: "Show the date in a `<time>` element.",
    ..Fault::ADVICE
};

const NO_SOURCE: Fault = Fault {
    code: "no-source",
    sentence: "an article cites no source",
    effect: "Agents cannot check its claims.",
    fix: "Link to the sources, or mark them with `<cite>`.",
    ..Fault::ADVICE
};

const NO_LONGER_AN_ARTICLE: Fault = Fault {
    code: "gone",
    sentence: "a page is no longer marked up as an article",
    effect: "Agents no longer get its author and date as data.",
    fix: "Restore the page's `Article` JSON-LD.",
    part: Some(Part::JsonLd),
    show: Some(crate::checks::entity::SHOW_JSON_LD),
    ..Fault::ADVICE
};

fn freshness(evidence: &Evidence) -> Judgement {
    let healthy = "each article shows a date and cites a source";
    Judgement::of_some_pages(
        evidence,
        healthy,
        "No scanned page is an article",
        |_, facts| facts.json_ld.article.map(|_| faults(facts)),
    )
}

fn faults(facts: &PageFacts) -> Vec<Observation> {
    let undated = (!facts.shows_date).then(|| NO_DATE.seen("The article shows no date"));
    let unsourced = (!facts.cites_source)
        .then(|| NO_SOURCE.seen("The article has no link to another site, `<cite>` or `citation`"));
    undated.into_iter().chain(unsourced).collect()
}
