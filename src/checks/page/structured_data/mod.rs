//! The JSON-LD of each page.

mod losses;

use crate::checks::entity::{SHOW_JSON_LD, UNPARSABLE, bad_block};
use crate::checks::judgement::NO_PAGE;
use crate::checks::prelude::*;
use crate::web::schema_org;

pub const STRUCTURED_DATA: Check = Check {
    id: "page/structured-data",
    title: "Each page has structured data",
    clause: "Each page has JSON-LD that parses, with each of its `types` or a schema.org subtype. An article names its author and a date.",
    outcomes: "Fails when a block does not parse or a type is missing. Warns when there is no JSON-LD, or an article lacks author or dates.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 5",
    remediation: "Have the page's template write JSON-LD with its schema.org type, and for articles `author` and `datePublished`.",
    show: SHOW_JSON_LD,
    why: "It gives an agent a page's prices, dates and authors as data.",
    bad: "A product's page with no markup.",
    good: r#"`{"@type": "Product", "offers": {"@type": "Offer", "price": "45.00"}}`"#,
    faults: &[
        NONE,
        UNPARSABLE,
        MISSING_TYPE,
        BARE_ARTICLE,
        TYPE_LOST,
        NO_PAGE,
    ],
    judge: structured_data,
    compare: losses::compare,
    ..Usual::LEVEL_2
};

const NONE: Fault = Fault {
    code: "none",
    outcome: Warn,
    sentence: "there is no JSON-LD",
    effect: "Agents cannot read the page's facts as data.",
    fix: r#"Have the page's template write a `<script type="application/ld+json">` with its schema.org type."#,
    total: true,
    part: Some(Part::JsonLd),
    ..Fault::MISSING
};

const MISSING_TYPE: Fault = Fault {
    code: "missing-type",
    sentence: "a required type is missing",
    effect: "Agents do not get the data that the policy expects on this page.",
    fix: "Have the template write a node of this type, or take it out of `types`.",
    part: Some(Part::JsonLd),
    ..Fault::BROKEN
};

const BARE_ARTICLE: Fault = Fault {
    code: "bare-article",
    sentence: "an article lacks author or dates",
    effect: "Agents cannot say who wrote it, or when.",
    fix: "Add `author` and `datePublished` to the article's JSON-LD.",
    ..Fault::ADVICE
};

pub const TYPE_LOST: Fault = Fault {
    code: "type-lost",
    sentence: "a page has lost a type of its markup",
    effect: "Agents can no longer read these facts, such as a price, as data.",
    fix: "Restore the node in the page's JSON-LD. Look for a condition in the template that is no longer true.",
    part: Some(Part::JsonLd),
    ..Fault::LOST
};

fn structured_data(evidence: &Evidence) -> Judgement {
    let has_types = |path: &str| {
        evidence
            .wanted
            .for_page(path)
            .any(|wishes| !wishes.types.is_empty())
    };
    Judgement::of_pages(evidence, "each has JSON-LD that parses", |page, facts| {
        faults(evidence, page, facts)
    })
    .with_missing_pages(evidence, has_types)
}

fn faults(evidence: &Evidence, page: &Page, facts: &PageFacts) -> Vec<Observation> {
    let data = &facts.json_ld;
    let mut found: Vec<Observation> = data.unreadable.iter().map(bad_block).collect();
    // A block that was beyond a limit might have had what is missing.
    if found.iter().any(|seen| !seen.outcome.is_fault()) {
        return found;
    }
    let required = evidence
        .wanted
        .for_page(&page.path)
        .flat_map(|wishes| &wishes.types);
    for class in required.filter(|wanted| {
        !data
            .types
            .iter()
            .any(|class| schema_org::is_a(class, wanted))
    }) {
        found.push(
            MISSING_TYPE
                .seen(format!("No JSON-LD node is of the type {}", quote(class)))
                .item(class)
                .at_line(data.line),
        );
    }
    if data.blocks == 0 {
        found.push(NONE.seen("The page has no JSON-LD"));
    }
    if let Some(article) = data.article {
        let members = [
            (article.author, "author", "`author`"),
            (article.date, "date", "`datePublished` or `dateModified`"),
        ];
        for (_, item, names) in members.into_iter().filter(|(is_there, ..)| !is_there) {
            found.push(
                BARE_ARTICLE
                    .seen(format!("The article's JSON-LD has no {names}"))
                    .item(item)
                    .at_line(data.line),
            );
        }
    }
    found
}
