//! Whether an error tells an agent what to change.

use serde_json::Value;

use super::audit::is_time_key;
use super::offer::{Offer, each_has};
use super::probe::{Judged, answered, valid_request_works};
use super::{GONE, judge};
use crate::checks::prelude::*;
use crate::crawl::apis::actions::Played;
use crate::util::json_value::members;

/// These say no more than the status does.
const EMPTY_WORDS: &[&str] = &[
    "error",
    "bad request",
    "badrequest",
    "bad_request",
    "invalid",
    "fail",
    "failed",
    "failure",
    "about:blank",
    "unprocessable entity",
];

pub const ERRORS: Check = Check {
    id: "action/errors",
    title: "Errors say what is wrong",
    clause: "Declared: errors have a schema. Verified: a malformed body gets a 4xx whose structured body says what is wrong.",
    outcomes: "Fails when the probe gets anything else. Warns when operations declare no error schema.",
    citation: "RFC 9457; The Three Levels of an Agent-Ready Website, Level 3, criterion 5",
    remediation: "Answer bad input with 4xx and `application/problem+json` whose `detail` names the fault.",
    why: "An agent mends its request from what the error says.",
    bad: r#"`400`, with `{"error": "Bad Request"}`."#,
    good: r#"`400`, with `{"detail": "quantity must be a number"}`."#,
    faults: &[NO_SCHEMA, VAGUE, NOT_4XX, GONE],
    gone: Some(&GONE),
    judge: |evidence| judge(evidence, declared, verified),
    ..Usual::LEVEL_3
};

const NO_SCHEMA: Fault = Fault {
    code: "no-schema",
    sentence: "errors have no schema",
    effect: "Agents do not know where in an error to look.",
    fix: "Declare a 4xx response with a schema, such as `application/problem+json`.",
    ..Fault::ADVICE
};

const VAGUE: Fault = Fault {
    code: "vague",
    sentence: "errors do not say what is wrong",
    effect: "Agents cannot mend their request.",
    fix: "Answer with `application/problem+json` whose `detail` names the fault.",
    total: true,
    ..Fault::MISSING
};

const NOT_4XX: Fault = Fault {
    code: "not-4xx",
    sentence: "bad input is not refused with 4xx",
    effect: "Agents cannot tell their own mistake from the site's.",
    fix: "Answer a body that cannot be parsed with 400.",
    total: true,
    ..Fault::MISSING
};

fn declared(offer: &Offer) -> Option<Judgement> {
    let mut judgement = each_has(
        offer.mutations.iter().copied(),
        "an error schema",
        |operation| operation.has_error_schema,
        &NO_SCHEMA,
    )?;
    let uses_problem_json = offer
        .mutations
        .iter()
        .any(|operation| operation.has_problem_json);
    judgement.summary = judgement
        .summary
        .adding_if(uses_problem_json, "Errors use RFC 9457");
    Some(judgement)
}

fn verified(played: &Played) -> Judged {
    let answer = answered("the malformed request", Some(&played.malformed))?;
    if matches!(answer.status, 401 | 403 | 404 | 405) || answer.challenge.is_some() {
        valid_request_works(played)?;
    }
    let answers = format!("a malformed body answers {}", answer.status);
    Ok(match answer.status {
        400..500 if !answer.json.is_string() && explains(&answer.json) => {
            Observation::pass(format!("{answers} with JSON that says what is wrong"))
        }
        400..500 => VAGUE.seen(format!("{answers} with no JSON that says what is wrong")),
        _ => NOT_4XX.seen(answers),
    })
}

/// Whether some text says more than the status does.
fn explains(value: &Value) -> bool {
    match value {
        Value::String(text) => {
            text.contains(char::is_alphabetic)
                && !text.contains("://")
                && !text.starts_with('/')
                && !EMPTY_WORDS.contains(&text.trim().to_lowercase().as_str())
        }
        Value::Array(items) => items.iter().any(explains),
        _ => members(value).any(|(key, member)| {
            !is_time_key(key) && !key.to_lowercase().ends_with("id") && explains(member)
        }),
    }
}
