//! The Markdown mirror of each page.

use crate::checks::prelude::*;

pub const MIRRORS: Check = Check {
    id: "content/mirrors",
    title: "Advertised Markdown is there",
    scope: Scope::Pages,
    clause: "On every page, an advertised Markdown alternate is there and is not HTML.",
    outcomes: "`info` for a page that advertises none. Fails when it is broken.",
    citation: "RFC 8288; RFC 7763",
    remediation: "Have the build write the Markdown file, or advertise it only on pages that have one.",
    why: "An agent that is promised Markdown reads that, and not the page.",
    bad: r#"`<link rel="alternate" type="text/markdown" href="/a.md">`, where `/a.md` answers 404."#,
    good: "The same link, and `/a.md` holds the page's text.",
    faults: &[DEAD, GONE],
    gone: Some(&GONE),
    judge: mirrors,
    ..Usual::SITE
};

const DEAD: Fault = Fault {
    code: "dead",
    sentence: "the Markdown alternate is broken",
    effect: "Agents that follow the page's link to its Markdown get nothing.",
    fix: "Have the build write the Markdown file, or advertise it only on pages that have one.",
    total: true,
    ..Fault::BROKEN
};

const GONE: Fault = Fault {
    code: "gone",
    sentence: "a page no longer offers its Markdown",
    effect: "Agents are no longer led to this page as Markdown.",
    fix: r#"Restore the page's `<link rel="alternate" type="text/markdown">`, and the file that it names."#,
    part: Some(Part::Mirror),
    show: Some(Show::Matches("<link[^>]*markdown[^>]*>")),
    ..Fault::LOST
};

fn mirrors(evidence: &Evidence) -> Judgement {
    Judgement::of_some_pages(
        evidence,
        "the advertised Markdown is there",
        "No page advertises a Markdown alternate",
        |_, facts| {
            let mirror = facts.mirror.as_ref()?.advertised()?;
            Some(
                (mirror.is_broken() || mirror.is_unknown()).then(|| DEAD.in_file(evidence, mirror)),
            )
        },
    )
}
