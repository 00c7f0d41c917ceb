//! What robots.txt and the root's headers say that the content may be used for.

use crate::checks::discovery::robots::ROBOTS_DEFERRED;
use crate::checks::prelude::*;
use crate::parse::signals;

/// A real file has a few. The bound keeps the search for contradictions short.
const LINES_READ: usize = 100;

pub const SIGNALS: Check = Check {
    id: "content/signals",
    title: "Usage signals agree",
    standing: Standing::Convention,
    clause: "`Content-Signal` and `Content-Usage`, in robots.txt and in headers, do not contradict each other.",
    outcomes: "`info`, with what they say. Warns when one allows a use that another refuses.",
    citation: "contentsignals.org; draft-ietf-aipref-attach; draft-shah-agent-readiness-evaluation-00 §2.3",
    remediation: "Say the same in robots.txt and in the headers. A CDN may add signals of its own.",
    show: Show::Matches("^content-(signal|usage).*"),
    why: "An agent that is told both yes and no has to guess what the owner wants.",
    bad: "`Content-Signal: ai-train=no` in robots.txt, and the header `Content-Usage: train-ai=y`.",
    good: "Both say no, or only one speaks.",
    faults: &[CONTRADICTION],
    judge: signals,
    ..Usual::SITE
};

const CONTRADICTION: Fault = Fault {
    code: "contradiction",
    sentence: "usage signals contradict each other",
    effect: "Agents cannot tell which uses are allowed.",
    fix: "Say the same in robots.txt and in the headers. A CDN may add signals of its own.",
    ..Fault::ADVICE
};

/// One line or header that holds signals.
struct Source<'a> {
    place: String,
    value: &'a str,
    for_everyone: bool,
}

fn signals(evidence: &Evidence) -> Judgement {
    if evidence.robots_deferred {
        return Observation::skip(ROBOTS_DEFERRED).into();
    }
    let sources = sources(evidence);
    let declared = sources
        .iter()
        .map(|source| format!("{} in {}", quote(source.value), source.place));
    let summary = match some_of(declared, 4) {
        none if none.is_empty() => Observation::info("No usage signal is declared"),
        declared => Observation::info(format!("Declared: {declared}")),
    };
    let in_robots = |seen: Observation| seen.about(&evidence.robots.url);
    Judgement::of_site(
        contradictions(&sources).into_iter().map(in_robots),
        in_robots(summary),
    )
    .at_edge(evidence.robots.found().is_some_and(|robots| robots.managed))
}

fn sources(evidence: &Evidence) -> Vec<Source<'_>> {
    let lines = evidence
        .robots
        .found()
        .into_iter()
        .flat_map(|robots| &robots.signals)
        .take(LINES_READ);
    let in_robots = lines.map(|signal| Source {
        place: format!("`{}` at robots.txt line {}", signal.field, signal.line),
        value: &signal.value,
        for_everyone: signal.for_everyone,
    });
    let in_header = |name| {
        let values = evidence.root.head.all(name);
        values.map(move |value| Source {
            place: format!("the `{name}` header"),
            value,
            for_everyone: true,
        })
    };
    in_robots
        .chain(
            ["Content-Signal", "Content-Usage"]
                .into_iter()
                .flat_map(in_header),
        )
        .collect()
}

fn contradictions(sources: &[Source]) -> Vec<Observation> {
    let mut statements = Vec::new();
    for source in sources.iter().filter(|source| source.for_everyone) {
        statements.extend(
            signals::parse(source.value)
                .into_iter()
                .map(|(usage, allowed)| (usage, allowed, &source.place)),
        );
    }
    let allowances = statements.iter().filter(|(_, allowed, _)| *allowed);
    let refused = allowances.filter_map(|(usage, _, allowing)| {
        let (.., refusing) = statements
            .iter()
            .find(|(other, allowed, _)| other == usage && !allowed)?;
        Some(
            CONTRADICTION
                .seen(format!(
                    "`{usage}` is allowed by {allowing} and refused by {refusing}"
                ))
                .item(*usage),
        )
    });
    refused.collect()
}
