//! Links to a place on a page.

use crate::checks::links::on_each_source;
use crate::checks::prelude::*;
use crate::util::text::nearest;

/// Looking for the likely id takes time with every heading of the page, so only this many findings get one.
const SUGGESTIONS: usize = 500;

pub const ANCHORS: Check = Check {
    id: "crawl/anchors",
    effort: 1,
    title: "Links to a place on a page find it",
    scope: Scope::Pages,
    clause: "The fragment of each link to a page that was read is the id of an element there.",
    outcomes: "Warns for each that is not, and names the nearest id.",
    citation: "HTML Standard §7.4.6.4",
    remediation: "Correct the link, or give the heading its old id as well.",
    show: Show::Phrase,
    why: "An agent that is sent to a section has to search the whole page for it.",
    bad: "`<a href=\"/setup#install\">`, after that heading became `Installation`.",
    good: "`<a href=\"/setup#installation\">`",
    faults: &[DEAD],
    judge: anchors,
    ..Usual::SITE
};

const DEAD: Fault = Fault {
    code: "dead",
    sentence: "a link's anchor is not on its page",
    effect: "Agents get the page, and not the place that was meant.",
    fix: "Correct the link, or give the heading its old id as well.",
    ..Fault::ADVICE
};

fn anchors(evidence: &Evidence) -> Judgement {
    let mut suggestions_left = SUGGESTIONS;
    let mut dead = |page: &str, fragment: &str| {
        let ids = evidence
            .page(page)
            .and_then(Page::facts)
            .filter(|_| suggestions_left > 0)
            .map(|facts| facts.targets.of_headings.lines());
        suggestions_left = suggestions_left.saturating_sub(1);
        let likely = ids
            .and_then(|ids| nearest(fragment, ids))
            .filter(|id| fits(fragment, id))
            .map(|id| format!("The nearest is {}", quote(format!("#{id}"))));
        let anchor = format!("#{fragment}");
        let seen = DEAD.seen(format!(
            "It links to {} on {}, which has no such id",
            quote(&anchor),
            quote(page)
        ));
        seen.adding(likely.unwrap_or_default())
            .item(format!("{}{anchor}", crate::web::page_path::key(page)))
            .with_phrase(&anchor)
    };
    let mut found = Vec::new();
    for anchor in &evidence.crawl.dead_anchors {
        found.extend(on_each_source(
            &anchor.sources,
            &dead(&anchor.page, &anchor.fragment),
        ));
    }
    for (page, facts) in evidence.html_pages().filter(|(_, facts)| !facts.is_thin()) {
        // With no page in its item, it stays the same finding when its page moves.
        let own = facts
            .dead_fragments
            .iter()
            .map(|fragment| dead(&page.path, fragment).item(format!("#{fragment}")));
        found.extend(own.map(|seen| seen.on(Subject::page(&page.path))));
    }
    Judgement::of_pages(
        evidence,
        "each anchor that they link to is there",
        |_, _| None,
    )
    .leaving_unread_pages_to_others(evidence)
    .and(found)
}

/// Whether one holds the other, or they have half of their letters in common. The nearest of unrelated ids would mislead.
fn fits(fragment: &str, id: &str) -> bool {
    let (fragment, id) = (fragment.to_lowercase(), id.to_lowercase());
    id.contains(&fragment)
        || fragment.contains(&id)
        || strsim::normalized_damerau_levenshtein(&fragment, &id) >= 0.5
}
