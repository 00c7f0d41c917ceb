//! Whether actions need credentials, and those have scopes.

use super::offer::{Offer, SIGNING_IN, each_has, has_word};
use super::probe::{Judged, answered, valid_request_works};
use super::{GONE, judge};
use crate::checks::prelude::*;
use crate::crawl::apis::actions::Played;

pub const AUTH: Check = Check {
    id: "action/auth",
    title: "Actions need scoped credentials",
    clause: "Declared: mutations need credentials, and scopes exist. Verified: no token and the weak token are both refused.",
    outcomes: "Fails when a probe is let through. Warns when the description says otherwise, or no weak token was given.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 2",
    remediation: "Require a token for every mutation, check its scope, and declare both in the API description.",
    why: "A person can lend an agent a narrow token only if the site checks it.",
    bad: "`POST /orders` works with no token.",
    good: "It answers 401 with no token, and 403 with a read-only one.",
    faults: &[
        PUBLIC,
        UNSCOPED,
        NO_TOKEN,
        SCOPE_UNCHECKED,
        REFUSAL_IS_ERROR,
        SCOPES_UNPROBED,
        GONE,
    ],
    gone: Some(&GONE),
    judge: |evidence| judge(evidence, declared, verified),
    ..Usual::LEVEL_3
};

const PUBLIC: Fault = Fault {
    code: "public",
    outcome: Warn,
    sentence: "a mutation needs no credentials",
    effect: "Anyone's agent may change this state.",
    fix: "Give the operation a `security` requirement, and enforce it.",
    ..Fault::MISSING
};

const UNSCOPED: Fault = Fault {
    code: "unscoped",
    sentence: "credentials have no scopes",
    effect: "A person cannot lend an agent less than full access.",
    fix: "Name the scope that each mutation needs.",
    ..Fault::ADVICE
};

const NO_TOKEN: Fault = Fault {
    code: "no-token",
    sentence: "the action needs no token",
    effect: "Anyone's agent can carry out the action.",
    fix: "Require a token on this endpoint.",
    ..Fault::BROKEN
};

const SCOPE_UNCHECKED: Fault = Fault {
    code: "scope-unchecked",
    sentence: "the token's scope is not checked",
    effect: "An agent with a narrow token can carry out the action.",
    fix: "Check the token's scope on this endpoint.",
    ..Fault::BROKEN
};

const REFUSAL_IS_ERROR: Fault = Fault {
    code: "refusal-is-error",
    sentence: "a refusal is a server error",
    effect: "Agents retry in place of signing in.",
    fix: "Answer a missing token with 401, and a narrow one with 403.",
    ..Fault::ADVICE
};

const SCOPES_UNPROBED: Fault = Fault {
    code: "scopes-unprobed",
    sentence: "scopes were not probed",
    effect: "It is not known whether a narrow token is refused.",
    fix: "Set the action's `weak_token_env`.",
    ..Fault::ADVICE
};

fn declared(offer: &Offer) -> Option<Judgement> {
    // Signing in cannot itself need credentials.
    let guarded =
        offer.mutations.iter().copied().filter(|operation| {
            operation.needs_credentials || !has_word(&operation.path, SIGNING_IN)
        });
    let judgement = each_has(
        guarded,
        "required credentials",
        |operation| operation.needs_credentials,
        &PUBLIC,
    )?;
    let has_credentials = offer
        .mutations
        .iter()
        .any(|operation| operation.needs_credentials);
    let lacks_scopes = has_credentials && !offer.mutations.iter().any(|operation| operation.scoped);
    Some(judgement.and(
        lacks_scopes.then(|| UNSCOPED.seen("mutations need credentials, and none names a scope")),
    ))
}

fn verified(played: &Played) -> Judged {
    let without = answered("the request with no token", Some(&played.without_token))?;
    if without.succeeded() {
        return Ok(NO_TOKEN.seen(format!(
            "a request with no token answers {}",
            without.status
        )));
    }
    let weak = played
        .with_weak_token
        .as_ref()
        .map(|attempt| answered("the request with the weak token", Some(attempt)))
        .transpose()?;
    if let Some(weak) = weak.filter(|weak| weak.succeeded()) {
        return Ok(SCOPE_UNCHECKED.seen(format!(
            "a request with the weak token answers {}",
            weak.status
        )));
    }
    valid_request_works(played)?;
    Ok(match weak {
        _ if without.status >= 500 || weak.is_some_and(|weak| weak.status >= 500) => {
            REFUSAL_IS_ERROR
                .seen("a request without the right token gets a server error, not 401 or 403")
        }
        Some(weak) => Observation::pass(format!(
            "no token answers {}, and the weak token {}",
            without.status, weak.status
        )),
        None => SCOPES_UNPROBED.seen(format!(
            "no token answers {}; set `weak_token_env` to probe scopes",
            without.status
        )),
    })
}
