//! What a path that does not exist answers.

use crate::checks::prelude::*;
use crate::crawl::State;

pub const NOT_FOUND: Check = Check {
    id: "crawl/not-found",
    title: "Missing pages answer 404",
    scope: Scope::Site,
    clause: "A made-up path answers 404 or 410.",
    outcomes: "Warns for any other answer.",
    citation: "RFC 9110 §15.5.5; The Three Levels of an Agent-Ready Website, Level 1, criterion 1",
    remediation: "Answer unknown paths with 404. On a static host, add a `404.html` and narrow any `/*` rewrite.",
    why: "Agents guess addresses. Only the status tells them that a guess was wrong.",
    bad: "`/no-such-page` answers 200, with the home page.",
    good: "`/no-such-page` answers 404.",
    faults: &[NOT_REFUSED],
    judge: not_found,
    ..Usual::LEVEL_1
};

const NOT_REFUSED: Fault = Fault {
    code: "not-refused",
    outcome: Warn,
    sentence: "a made-up path is not refused",
    effect: "Agents cannot tell a wrong address from a real page.",
    fix: "Answer unknown paths with 404. On a static host, add a `404.html` and narrow any `/*` rewrite.",
    ..Fault::MISSING
};

fn not_found(evidence: &Evidence) -> Judgement {
    let seen = match &evidence.control.state {
        State::Found(status @ (404 | 410)) => {
            Observation::pass(format!("A made-up path answers {status}"))
        }
        State::Found(status @ 200..300) => NOT_REFUSED.seen(format!(
            "A made-up path answers {status}: a catch-all answers every path"
        )),
        State::Found(status) => NOT_REFUSED.seen(format!("A made-up path answers {status}")),
        State::Unknown(why) => Observation::unread("A made-up path got no usable answer", why),
        _ => NOT_REFUSED.seen("A made-up path redirects away, or without end"),
    };
    seen.about(&evidence.control.url).into()
}
