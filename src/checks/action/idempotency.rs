//! Whether a request can be sent again without acting twice.

use super::offer::{Offer, SIGNING_IN, each_has, has_word};
use super::probe::{Judged, answered, created_id};
use super::{GONE, judge};
use crate::checks::prelude::*;
use crate::crawl::apis::actions::Played;
use crate::parse::openapi::Operation;

pub const IDEMPOTENCY: Check = Check {
    id: "action/idempotency",
    title: "A retry does not act twice",
    clause: "Declared: POST and PATCH take an idempotency key. Verified: the same request and `Idempotency-Key` twice give one id.",
    outcomes: "Fails when the retry makes a second record. Warns when it is refused without the first id, or no key is declared.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 4",
    remediation: "Store the answer under the request's `Idempotency-Key`, and return it again for a repeat.",
    why: "Agents retry when an answer is slow.",
    bad: "The same request twice places two orders.",
    good: "The same `Idempotency-Key` twice gives one order.",
    faults: &[NO_KEY, ACTS_TWICE, RETRY_REFUSED, OTHER_ANSWER, GONE],
    gone: Some(&GONE),
    judge: |evidence| judge(evidence, declared, verified),
    ..Usual::LEVEL_3
};

const NO_KEY: Fault = Fault {
    code: "no-key",
    outcome: Warn,
    sentence: "a mutation takes no idempotency key",
    effect: "Agents cannot retry it safely.",
    fix: "Declare and honour an `Idempotency-Key` header.",
    ..Fault::MISSING
};

const ACTS_TWICE: Fault = Fault {
    code: "acts-twice",
    sentence: "a retry acts twice",
    effect: "An agent that retries makes a second record.",
    fix: "Store the answer under the request's `Idempotency-Key`, and return it again for a repeat.",
    total: true,
    ..Fault::BROKEN
};

const RETRY_REFUSED: Fault = Fault {
    code: "retry-refused",
    sentence: "a retry is refused",
    effect: "An agent that retries cannot tell what happened.",
    fix: "Answer a repeat with the first answer, or at least its id.",
    ..Fault::ADVICE
};

const OTHER_ANSWER: Fault = Fault {
    code: "other-answer",
    sentence: "a retry does not give the first answer",
    effect: "An agent that retries loses track of what it made.",
    fix: "Answer a repeat with the first answer.",
    total: true,
    ..Fault::MISSING
};

fn declared(offer: &Offer) -> Option<Judgement> {
    // PUT and DELETE can be repeated by their nature.
    let may_act_twice = |operation: &&Operation| {
        matches!(operation.method.as_str(), "POST" | "PATCH")
            && !has_word(&operation.path, SIGNING_IN)
    };
    let operations = offer.mutations.iter().copied().filter(may_act_twice);
    each_has(
        operations,
        "an idempotency key",
        |operation| operation.takes_idempotency_key,
        &NO_KEY,
    )
}

fn verified(played: &Played) -> Judged {
    let again = answered("the repeated request", played.repeated.as_ref())?;
    let without_first = format!("the retry answers {} without the first id", again.status);
    // The ids themselves differ between scans, so they are only in the exchanges.
    Ok(match again.status {
        _ if again.id.as_deref() == created_id(played) => {
            Observation::pass("the same request and key twice give one id")
        }
        400..500 => RETRY_REFUSED.seen(format!(
            "{without_first}, so an agent cannot tell what happened"
        )),
        200..300 if again.id.is_some() => {
            ACTS_TWICE.seen("the same request and `Idempotency-Key` twice give two ids")
        }
        _ => OTHER_ANSWER.seen(without_first),
    })
}
