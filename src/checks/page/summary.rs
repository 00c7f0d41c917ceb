//! Whether a page says what it is about.

use crate::checks::prelude::*;

pub const SUMMARY: Check = Check {
    id: "page/summary",
    title: "Each page says what it is about",
    clause: "Each page has an opening paragraph or a meta description.",
    outcomes: "Fails when it has neither.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 2",
    remediation: "Open the page with a sentence on what it is and whom it is for, or add `<meta name=\"description\">`.",
    show: Show::Matches("<meta[^>]*description[^>]*>|<p[ >].{0,120}"),
    why: "An agent decides from the first lines whether to read on.",
    bad: "The page opens with a table, and has no description.",
    good: "`<p>You can return any plant within 30 days.</p>`",
    faults: &[NONE],
    judge: |evidence| {
        Judgement::of_pages(
            evidence,
            "each has an opening paragraph or a description",
            missing,
        )
    },
    ..Usual::LEVEL_2
};

const NONE: Fault = Fault {
    code: "none",
    sentence: "there is no summary",
    effect: "Agents cannot tell from its opening what the page is for.",
    fix: r#"Open the page with a sentence on what it is and whom it is for, or add `<meta name="description">`."#,
    blocks_by_breadth: true,
    ..Fault::MISSING
};

fn missing(page: &Page, facts: &PageFacts) -> Option<Observation> {
    // Nobody can write in a page that the generator adds.
    (!facts.has_summary && !crate::parse::html::is_generated_listing(&page.path)).then(|| {
        NONE.seen("The page has neither an opening paragraph nor a meta description")
            .caused_by_missing_text(page, facts)
    })
}
