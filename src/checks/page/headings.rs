//! A page's H1, and the headings below it.

use crate::checks::prelude::*;
use crate::crawl::HeadingFault;

pub const H1: Check = Check {
    id: "page/h1",
    title: "Each page has one H1",
    clause: "Each page has one H1 with text.",
    outcomes: "Fails when there is none. Warns when there are several.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 1",
    remediation: "Give the page one `<h1>` that says what it is about, and demote any others.",
    show: Show::Matches("<h1[ >].{0,120}"),
    why: "An agent takes the H1 as the name of what it is reading.",
    bad: r#"`<div class="title">Refunds</div>`"#,
    good: "`<h1>Refunds</h1>`",
    faults: &[NONE, SEVERAL],
    judge: |evidence| Judgement::of_pages(evidence, "each has one H1", h1_fault),
    ..Usual::LEVEL_2
};

const NONE: Fault = Fault {
    code: "none",
    sentence: "there is no H1",
    effect: "Agents cannot tell from its text what the page is about.",
    fix: "Give the page one `<h1>` that says what it is about. In Markdown that is a line that starts with `# `.",
    total: true,
    ..Fault::MISSING
};

const SEVERAL: Fault = Fault {
    code: "several",
    sentence: "there are several H1s",
    effect: "Agents have to guess which one names the page.",
    fix: "Keep the first, and make the others `<h2>`.",
    ..Fault::ADVICE
};

fn h1_fault(page: &Page, facts: &PageFacts) -> Option<Observation> {
    match facts.h1_lines[..] {
        [] => Some(
            NONE.seen("The page has no H1 with text")
                .caused_by_missing_text(page, facts),
        ),
        [_] => None,
        [_, second, ..] => Some(
            SEVERAL
                .seen(format!("The page has {} H1s", facts.h1_lines.len()))
                .at_line(second)
                .with_phrase(facts.second_h1.as_deref().unwrap_or_default()),
        ),
    }
}

pub const HEADINGS: Check = Check {
    id: "page/headings",
    title: "Headings name their sections",
    standing: Standing::Heuristic,
    clause: "Headings in the main content have text that names their section, and skip no rank.",
    outcomes: "Warns for an empty or generic heading, or a skipped rank.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 1",
    remediation: "Name what the section holds, such as \"Refund policy\", and go down one rank at a time.",
    show: Show::Matches("<h[1-6][ >].{0,80}"),
    why: "Agents cut a long page at its headings, and keep the parts whose names fit the question.",
    bad: "`<h2>Details</h2>`",
    good: "`<h2>Refund policy</h2>`",
    faults: &[EMPTY, GENERIC, SKIPPED_RANK, SAME_IN_TABS],
    judge: headings,
    ..Usual::LEVEL_2
};

const EMPTY: Fault = Fault {
    code: "empty",
    sentence: "a heading is empty",
    effect: "Its section has no name.",
    fix: "Give the heading text, or remove it.",
    ..Fault::ADVICE
};

const GENERIC: Fault = Fault {
    code: "generic",
    sentence: "a heading is generic",
    effect: "Its section cannot be found by its name.",
    fix: r#"Name what the section holds, such as "Refund policy"."#,
    ..Fault::ADVICE
};

const SAME_IN_TABS: Fault = Fault {
    code: "same-in-tabs",
    sentence: "tabs have the same heading",
    effect: "Agents read all tabs in a row, and cannot tell which one a section is of.",
    fix: r#"Name the tab in its headings, as in "Install on Linux"."#,
    ..Fault::ADVICE
};

const SKIPPED_RANK: Fault = Fault {
    code: "skipped-rank",
    sentence: "a heading skips a rank",
    effect: "The page's outline has a gap.",
    fix: "Go down one rank at a time.",
    ..Fault::ADVICE
};

fn headings(evidence: &Evidence) -> Judgement {
    Judgement::of_pages(
        evidence,
        "no heading is empty, generic or out of rank",
        |_, facts| {
            facts
                .heading_faults
                .iter()
                .map(heading_fault)
                .collect::<Vec<_>>()
        },
    )
}

fn heading_fault(fault: &HeadingFault) -> Observation {
    match fault {
        HeadingFault::Empty { line } => EMPTY
            .seen(format!("The heading at line {line} is empty"))
            .at_line(*line),
        HeadingFault::Generic { line, text } => GENERIC
            .seen(format!("The heading {} names nothing", quote(text)))
            .item(text)
            .at_line(*line),
        HeadingFault::SameInTabs { text } => SAME_IN_TABS
            .seen(format!("Several tabs have the heading {}", quote(text)))
            .with_phrase(text),
        HeadingFault::Skipped {
            line,
            text,
            from,
            to,
        } => SKIPPED_RANK
            .seen(format!("An H{to} follows an H{from} at line {line}"))
            .item(text)
            .at_line(*line),
    }
}
