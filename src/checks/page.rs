//! Level 2: what makes each page understandable.

use super::entity::{SHOW_JSON_LD, unreadable_block};
use super::judgement::{Judgement, Seen};
use super::reproduce::Show;
use super::{Check, Usual};
use crate::collect::{Evidence, HeadingFault, Page, PageFacts, PriceFault};
use crate::common::schema_org;
use crate::common::text::{count, quote, some_of};
use crate::report::Standing;

pub const H1: Check = Check {
    id: "page/h1",
    title: "Each page has one H1",
    clause: "Each page has one H1 with text.",
    outcomes: "Fails when there is none. Warns when there are several.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 1",
    remediation: "Give the page one `<h1>` that says what it is about, and demote any others.",
    show: Show::Matches("<h1[ >].{0,120}"),
    judge: |evidence| {
        Judgement::of_pages(evidence, "each has one H1", |_, facts| {
            match facts.h1_lines[..] {
                [] => Some(Seen::fail("there is no H1", "The page has no H1 with text")),
                [_] => None,
                [_, second, ..] => Some(
                    Seen::warn(
                        "there are several H1s",
                        format!("The page has {} H1s", facts.h1_lines.len()),
                    )
                    .at_line(second),
                ),
            }
        })
    },
    ..Usual::LEVEL_2
};

pub const HEADINGS: Check = Check {
    id: "page/headings",
    title: "Headings name their sections",
    standing: Standing::Heuristic,
    clause: "Headings in the main content have text that names their section, and skip no rank.",
    outcomes: "Warns for an empty or generic heading, or a skipped rank.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 1",
    remediation: "Name what the section holds, such as \"Refund policy\", and go down one rank at a time.",
    show: Show::Matches("<h[1-6][ >].{0,80}"),
    judge: |evidence| {
        Judgement::of_pages(
            evidence,
            "no heading is empty, generic or out of rank",
            |_, facts| {
                Some(match facts.heading_fault.as_ref()? {
                    HeadingFault::Empty { line } => Seen::warn(
                        "a heading is empty",
                        format!("The heading at line {line} is empty"),
                    )
                    .at_line(*line),
                    HeadingFault::Generic { line, text } => Seen::warn(
                        "a heading is generic",
                        format!("The heading {} names nothing", quote(text)),
                    )
                    .at_line(*line),
                    HeadingFault::Skipped { line, from, to } => Seen::warn(
                        "a heading skips a rank",
                        format!("An H{to} follows an H{from} at line {line}"),
                    )
                    .at_line(*line),
                })
            },
        )
    },
    ..Usual::LEVEL_2
};

pub const SUMMARY: Check = Check {
    id: "page/summary",
    title: "Each page says what it is about",
    clause: "Each page has an opening paragraph or a meta description.",
    outcomes: "Fails when it has neither.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 2",
    remediation: "Open the page with a sentence on what it is and whom it is for, or add `<meta name=\"description\">`.",
    show: Show::Matches("<meta[^>]*description[^>]*>|<p[ >].{0,120}"),
    judge: |evidence| {
        Judgement::of_pages(
            evidence,
            "each has an opening paragraph or a description",
            |_, facts| {
                (!facts.has_summary).then(|| {
                    Seen::fail(
                        "there is no summary",
                        "The page has neither an opening paragraph nor a meta description",
                    )
                })
            },
        )
    },
    ..Usual::LEVEL_2
};

pub const TERMS: Check = Check {
    id: "page/terms",
    title: "Key terms are defined",
    clause: "Each of a page's `terms` appears, and a `dfn`, `dt`, `abbr`, heading or DefinedTerm defines it.",
    outcomes: "Fails when a term does not appear. Warns when nothing defines it. `info` when none is declared.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 3",
    remediation: "Define the term where it is first used, and mark it with `<dfn>`.",
    from_policy: true,
    judge: |evidence| {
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
                let declared = facts.declared.as_ref().filter(|_| has_terms(&page.path))?;
                let missing = lacking(&declared.missing_terms, |list| {
                    Seen::fail(
                        "a term does not appear",
                        format!("The page does not use {list}"),
                    )
                });
                let undefined = || {
                    lacking(&declared.undefined_terms, |list| {
                        Seen::warn(
                            "a term is not defined",
                            format!("Nothing on the page defines {list}"),
                        )
                    })
                };
                missing.or_else(undefined).or_else(|| Some(Seen::pass("")))
            },
        );
        judgement.with_missing_pages(evidence, has_terms)
    },
    ..Usual::LEVEL_2
};

/// A finding that lists the phrases, and whose command looks for the first.
fn lacking(phrases: &[String], seen: impl Fn(String) -> Seen) -> Option<Seen> {
    phrases.first().map(|first| {
        seen(some_of(phrases.iter().map(quote), 4)).showing(Show::Text(first.as_str().into()))
    })
}

pub const CLAIMS: Check = Check {
    id: "page/claims",
    title: "Claims appear as text",
    clause: "Each `text` entry is in the page's visible text, a marked-up price is a plain number that the page also shows, and content images have `alt`.",
    outcomes: "Fails for missing text, or a malformed or unshown price; of a product's variants, one shown is enough. Warns for images with no `alt`.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 4; schema.org/price",
    remediation: "Write the claim as text in the HTML, and generate markup from the same value: `\"price\": \"1299.00\"`, with no sign or separator.",
    show: Show::Matches("<img[^>]*>"),
    judge: |evidence| {
        let judgement = Judgement::of_pages(
            evidence,
            "no declared text is missing, and no price contradicts its page",
            |_, facts| claim_fault(facts),
        );
        judgement.with_missing_pages(evidence, |path| {
            evidence
                .wanted
                .for_page(path)
                .any(|wishes| !wishes.text.is_empty())
        })
    },
    ..Usual::LEVEL_2
};

fn claim_fault(facts: &PageFacts) -> Option<Seen> {
    let missing = facts
        .declared
        .as_ref()
        .map_or(&[][..], |declared| &declared.missing_text);
    let text = lacking(missing, |list| {
        Seen::fail(
            "declared text is missing",
            format!("The visible text does not hold {list}"),
        )
    });
    let price = facts.price_fault.as_ref().map(|fault| {
        let seen = match fault {
            PriceFault::Malformed(price) => Seen::fail(
                "a marked-up price is malformed",
                format!("The marked-up price {} is not a plain number", quote(price)),
            ),
            PriceFault::NotShown { marked_up, shown } => {
                let shown = if shown.is_empty() {
                    "no price".into()
                } else {
                    some_of(shown.iter().map(quote), 5)
                };
                Seen::fail(
                    "a marked-up price is not shown",
                    format!(
                        "The marked-up price is {}, and the page shows {shown}",
                        quote(marked_up)
                    ),
                )
            }
        };
        seen.at_line(facts.json_ld.line)
            .showing(Show::Matches(r#"price"?[^,}>]{0,40}"#))
    });
    text.or(price).or_else(|| {
        let (number, line, source) = facts.undescribed_images.as_ref()?;
        Some(
            Seen::warn(
                "an image has no alt text",
                format!(
                    "No `alt` on {}, such as {}",
                    count(*number, "content image"),
                    quote(source)
                ),
            )
            .at_line(*line),
        )
    })
}

pub const STRUCTURED_DATA: Check = Check {
    id: "page/structured-data",
    title: "Each page has structured data",
    clause: "Each page has JSON-LD that parses, with each of its `types` or a schema.org subtype. An article names its author and a date.",
    outcomes: "Fails when a block does not parse or a type is missing. Warns when there is no JSON-LD, or an article lacks author or dates.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 5",
    remediation: "Have the page's template write JSON-LD with its schema.org type, and for articles `author` and `datePublished`.",
    show: SHOW_JSON_LD,
    judge: |evidence| {
        let judgement =
            Judgement::of_pages(evidence, "each has JSON-LD that parses", |page, facts| {
                structured_data_fault(evidence, page, facts)
            });
        judgement.with_missing_pages(evidence, |path| {
            evidence
                .wanted
                .for_page(path)
                .any(|wishes| !wishes.types.is_empty())
        })
    },
    ..Usual::LEVEL_2
};

fn structured_data_fault(evidence: &Evidence, page: &Page, facts: &PageFacts) -> Option<Seen> {
    let data = &facts.json_ld;
    let required = evidence
        .wanted
        .for_page(&page.path)
        .flat_map(|wishes| &wishes.types);
    let missing: Vec<_> = required
        .filter(|wanted| {
            !data
                .types
                .iter()
                .any(|class| schema_org::is_a(class, wanted))
        })
        .map(quote)
        .collect();
    let seen = match (unreadable_block(data), data.article) {
        (Some(seen), _) => return Some(seen),
        _ if !missing.is_empty() => Seen::fail(
            "a required type is missing",
            format!("No JSON-LD node is of the type {}", missing.join(", ")),
        ),
        _ if data.blocks == 0 => Seen::warn("there is no JSON-LD", "The page has no JSON-LD"),
        (_, Some(article)) if !article.author => Seen::warn(
            "an article lacks author or dates",
            "The article's JSON-LD has no `author`",
        ),
        (_, Some(article)) if !article.date => Seen::warn(
            "an article lacks author or dates",
            "The article's JSON-LD has no `datePublished` or `dateModified`",
        ),
        _ => return None,
    };
    Some(seen.at_line(data.line))
}

pub const FRESHNESS: Check = Check {
    id: "page/freshness",
    title: "Articles show dates and sources",
    clause: "A page that is marked up as an article shows a date and cites a source.",
    outcomes: "Warns when one does not. `info` when there are no articles.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 6",
    remediation: "Show the date in a `<time>` element, and link to the sources or mark them with `<cite>`.",
    show: Show::Matches("<(time|cite)[ >].{0,80}"),
    judge: |evidence| {
        Judgement::of_some_pages(
            evidence,
            "each article shows a date and cites a source",
            "No scanned page is an article",
            |_, facts| {
                facts
                    .json_ld
                    .article
                    .map(|_| match (facts.shows_date, facts.cites_source) {
                        (false, _) => {
                            Seen::warn("an article shows no date", "The article shows no date")
                        }
                        (_, false) => Seen::warn(
                            "an article cites no source",
                            "The article has no link to another site, `<cite>` or `citation`",
                        ),
                        _ => Seen::pass(""),
                    })
            },
        )
    },
    ..Usual::LEVEL_2
};
