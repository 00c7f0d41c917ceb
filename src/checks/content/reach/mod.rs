//! Whether a page's content comes before agents stop reading.

mod losses;

use crate::checks::prelude::*;
use crate::util::limits::MIB;
use crate::util::text::with_thousands;
use crate::web::readers::{FIRST_STOP, Form, LIMITS};

/// A fifth of what the first agents read.
const LATE_START: usize = FIRST_STOP / 5;

pub const REACH: Check = Check {
    id: "content/reach",
    effort: 3,
    title: "Content is within agents' reach",
    standing: Standing::Convention,
    scope: Scope::Pages,
    clause: "Each page's content, its declared `text` and its answers come within 50,000 characters of converted text, navigation included, and within 100 KB of HTML. Neither the page nor its Markdown is longer than `max_characters`.",
    outcomes: "Fails for declared text beyond a limit, and for a page over the budget. Warns for size alone, and for content that starts late.",
    citation: "The agents' own documentation and source, as docs/what-agents-read.md lists them",
    remediation: "Put the content before the navigation in the HTML, move inline styles and data to files, and split long pages.",
    show: Show::Size,
    why: "An agent reads the start of a page, and does not know what it has missed.",
    bad: "240 KB of navigation, and then the article.",
    good: "The article, and then the navigation.",
    faults: &[PUSHED_OUT, DECLARED_BEYOND, OVER_BUDGET, LONG, LATE, HEAVY],
    judge: |evidence| {
        Judgement::of_pages(
            evidence,
            "the content of each is within reach",
            |_, facts| faults(facts, evidence.wanted.max_characters),
        )
        .leaving_unread_pages_to_others(evidence)
    },
    compare: losses::compare,
    ..Usual::SITE
};

pub const PUSHED_OUT: Fault = Fault {
    code: "pushed-out",
    sentence: "the page's content now comes after agents stop reading",
    effect: "Agents no longer get to most of what they read before.",
    fix: "Move what was put in front, such as navigation, inline styles or new sections, after the content or to a page of its own.",
    part: Some(Part::Reach),
    ..Fault::LOST
};

const DECLARED_BEYOND: Fault = Fault {
    code: "declared-beyond",
    sentence: "declared text comes after agents stop reading",
    effect: "Agents do not get to it.",
    fix: "Move it towards the top of the page, or move what comes before it.",
    part: Some(Part::Reach),
    ..Fault::MISSING
};

pub const OVER_BUDGET: Fault = Fault {
    code: "over-budget",
    sentence: "the page is longer than the budget",
    effect: "Agents may stop before its end.",
    fix: "Split the page, or shorten the navigation on it.",
    part: Some(Part::Reach),
    ..Fault::MISSING
};

pub const LONG: Fault = Fault {
    code: "long",
    sentence: "the page is longer than some agents read",
    effect: "They never see its end.",
    fix: "Split the page, or put what matters most first.",
    part: Some(Part::Reach),
    ..Fault::ADVICE
};

pub const LATE: Fault = Fault {
    code: "late-start",
    sentence: "the page's content starts late",
    effect: "Agents spend much of what they read on what comes before it.",
    fix: "Put the content before the navigation in the HTML, and move inline styles and data to files.",
    part: Some(Part::Reach),
    ..Fault::ADVICE
};

const HEAVY: Fault = Fault {
    code: "heavy",
    sentence: "the page's HTML is over 1 MB",
    effect: "Agents wait for all of it, and some refuse a few times that.",
    fix: "Move inline data, styles and images to files of their own.",
    ..Fault::ADVICE
};

fn faults(facts: &PageFacts, budget: Option<usize>) -> Vec<Observation> {
    let declared = facts
        .declared
        .iter()
        .flat_map(|declared| &declared.beyond_reach)
        .map(|(phrase, limit)| {
            DECLARED_BEYOND
                .seen(format!(
                    "{} comes after the first {}",
                    quote(phrase),
                    limit.name
                ))
                .item(phrase)
                .with_phrase(phrase)
        });
    let html_bytes = facts.extent.html_bytes;
    let heavy = (html_bytes > MIB).then(|| {
        HEAVY.seen(format!(
            "It has {} KB of HTML",
            with_thousands(html_bytes / 1_000)
        ))
    });
    declared
        .chain(over_budget(facts, budget))
        .chain(late_start(facts).or_else(|| long(facts)))
        .chain(heavy)
        .collect()
}

fn over_budget(facts: &PageFacts, budget: Option<usize>) -> Option<Observation> {
    let (converted, markdown) = (
        facts.extent.converted_characters,
        facts
            .markdown
            .as_ref()
            .map_or(0, |markdown| markdown.characters),
    );
    let budget = budget.filter(|budget| converted.max(markdown) > *budget)?;
    let what = if converted >= markdown {
        "Converted with its navigation, it has about"
    } else {
        "Its Markdown has"
    };
    Some(OVER_BUDGET.seen(format!(
        "{what} {} characters, and the budget is {}",
        with_thousands(converted.max(markdown)),
        with_thousands(budget)
    )))
}

fn late_start(facts: &PageFacts) -> Option<Observation> {
    let start = facts.extent.content_start;
    if start > LATE_START && start * 2 > facts.extent.converted_characters || start > FIRST_STOP {
        return Some(LATE.seen(format!(
            "Converted with its navigation, its content starts after about {} characters",
            with_thousands(start)
        )));
    }
    let (limit, _) = LIMITS
        .iter()
        .zip(facts.extent.percent_beyond)
        .find(|(limit, percent)| limit.form != Form::Converted && *percent == 100)?;
    Some(LATE.seen(format!("Its content starts after the first {}", limit.name)))
}

/// What comes after the content costs an agent nothing.
fn long(facts: &PageFacts) -> Option<Observation> {
    let (limit, percent) = facts.extent.tightest_limit();
    let section = facts
        .extent
        .section_at_limit
        .as_ref()
        .map(|heading| format!(", from within the section {} on", quote(heading)))
        .unwrap_or_default();
    let bulk = facts
        .extent
        .bulk
        .as_ref()
        .map(|bulk| format!("Most of the page is {bulk}"))
        .unwrap_or_default();
    (percent > 0).then(|| {
        LONG.seen(format!(
            "About {percent}% of its content comes after the first {}{section}",
            LIMITS[limit].name
        ))
        .adding(bulk)
    })
}
