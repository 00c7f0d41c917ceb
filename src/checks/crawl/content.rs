//! Whether a page's text is in its HTML.

use crate::checks::prelude::*;

pub const CONTENT: Check = Check {
    id: "crawl/content",
    title: "Content is in the HTML",
    clause: "Each page's main content (`<main>`, else the body without navigation) has at least 40 characters before any script runs.",
    outcomes: "Fails for a thinner page that runs scripts. Warns for one that does not.",
    citation: "The Three Levels of an Agent-Ready Website, Level 1, criterion 1",
    remediation: "Put the page's text in its HTML: restore what was lost, or render it on the server or at build time. Most agents run no JavaScript.",
    show: Show::Matches("<(main|body)[ >].{0,400}"),
    why: "Most agents run no JavaScript, so they get only what the HTML holds.",
    bad: r#"`<main><div id="app"></div></main>`, filled in by a script."#,
    good: "`<main><h1>Refunds</h1><p>You have 30 days…</p></main>`",
    faults: &[NEEDS_SCRIPTS, NEARLY_EMPTY, TEXT_LOST],
    judge: |evidence| {
        Judgement::of_pages(evidence, "each has content without scripts", |_, facts| {
            thinness(facts)
        })
    },
    ..Usual::LEVEL_1
};

const NEEDS_SCRIPTS: Fault = Fault {
    code: "needs-javascript",
    kind: Missing,
    outcome: Fail,
    sentence: "the content needs JavaScript",
    effect: "Agents run no scripts, and so get an empty page.",
    fix: "Render the page's text on the server or at build time.",
    total: true,
    ..Fault::USUAL
};

const NEARLY_EMPTY: Fault = Fault {
    code: "nearly-empty",
    kind: Advice,
    outcome: Warn,
    sentence: "the page is nearly empty",
    effect: "Agents get next to nothing from it.",
    fix: "Give the page some text, or mark it `noindex`.",
    total: true,
    ..Fault::USUAL
};

pub const TEXT_LOST: Fault = Fault {
    code: "text-lost",
    kind: Lost,
    outcome: Fail,
    sentence: "the page lost over 80% of its text",
    effect: "Agents can no longer read most of what the page said.",
    fix: "Restore the text. If it was not edited away, look for an include that failed, or a component that now renders in the browser.",
    ..Fault::USUAL
};

fn thinness(facts: &PageFacts) -> Option<Seen> {
    let size = || {
        format!(
            "The main content has {}",
            count(facts.content.characters as usize, "character")
        )
    };
    facts.is_thin().then(|| match facts.runs_scripts {
        true => NEEDS_SCRIPTS.seen(format!("{}, and the page runs scripts", size())),
        false => NEARLY_EMPTY.seen(size()),
    })
}
