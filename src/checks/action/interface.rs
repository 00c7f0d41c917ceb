//! Whether the site's actions are described, and a valid request works.

use super::judge;
use super::offer::{Offer, descriptions, each_has, operations};
use super::probe::{Judged, answered};
use crate::checks::prelude::*;
use crate::checks::protocol::web_mcp::SHOW_FORMS;
use crate::crawl::apis::actions::Played;
use crate::crawl::{ApiFile, State};
use crate::parse::openapi::NOT_OPENAPI;

pub const INTERFACE: Check = Check {
    id: "action/interface",
    title: "Actions have a documented interface",
    clause: "Declared: an OpenAPI description or WebMCP form documents its operations. Verified: a valid request succeeds, with no challenge in the way.",
    outcomes: "Fails when an advertised description is broken, or the request does not succeed. Warns for undocumented operations.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 1",
    remediation: "Publish an OpenAPI description with a `summary` for each operation, and exempt authenticated API calls from bot challenges.",
    why: "An agent can act only through what is described, and cannot solve a challenge.",
    bad: "An operation with no `summary`, behind a CAPTCHA.",
    good: "`summary: Place an order`, and a valid request answers 201.",
    faults: &[
        UNREADABLE,
        EMPTY,
        UNDOCUMENTED,
        UNDOCUMENTED_FORM,
        CHALLENGE,
        REFUSED,
        NO_EFFECT,
        GONE,
    ],
    gone: Some(&GONE),
    judge: |evidence| judge(evidence, declared, verified),
    ..Usual::LEVEL_3
};

const UNREADABLE: Fault = Fault {
    code: "unreadable",
    sentence: "an API description is broken",
    effect: "Agents cannot learn how to call the API.",
    fix: "Restore the file as valid OpenAPI, or remove the link to it.",
    total: true,
    ..Fault::BROKEN
};

const EMPTY: Fault = Fault {
    code: "empty",
    outcome: Warn,
    sentence: "the API description has no operations",
    effect: "Agents learn of nothing that they can call.",
    fix: "Generate the description after the routes are registered.",
    total: true,
    ..Fault::MISSING
};

const UNDOCUMENTED: Fault = Fault {
    code: "undocumented",
    sentence: "an operation is undocumented",
    effect: "Agents have only its name to go by.",
    fix: "Give the operation a `summary`.",
    ..Fault::ADVICE
};

const UNDOCUMENTED_FORM: Fault = Fault {
    code: "undocumented-form",
    sentence: "a WebMCP form is undocumented",
    effect: "Agents cannot tell what the form does.",
    fix: "Give the form both `toolname` and `tooldescription`.",
    ..Fault::ADVICE
};

const CHALLENGE: Fault = Fault {
    code: "challenge",
    sentence: "a challenge stops the action",
    effect: "Agents cannot carry out the action.",
    fix: "Exempt authenticated API calls from bot challenges.",
    ..Fault::BROKEN
};

const REFUSED: Fault = Fault {
    code: "refused",
    sentence: "a valid request is refused",
    effect: "Agents cannot carry out the action.",
    fix: "Mend the endpoint, or the action's `request` and token in the policy.",
    ..Fault::BROKEN
};

const NO_EFFECT: Fault = Fault {
    code: "no-effect",
    sentence: "a valid request has no effect",
    effect: "Agents are told of a success that did not happen.",
    fix: "Mend the endpoint, or the action's `done` in the policy.",
    ..Fault::BROKEN
};

const GONE: Fault = Fault {
    code: "gone",
    sentence: "the API description is gone",
    effect: "Agents no longer learn what they can do on the site.",
    fix: "Restore the OpenAPI file or the WebMCP forms, or the build step that wrote them.",
    show: Some(Show::Status),
    ..Fault::LOST
};

fn declared(offer: &Offer) -> Option<Judgement> {
    let evidence = offer.evidence;
    let broken: Vec<Observation> = evidence
        .apis
        .iter()
        .filter(|api| is_at_fault(api))
        .map(|api| unreadable(evidence, api))
        .collect();
    let of_broken =
        || (!broken.is_empty()).then(|| Observation::pass("an API description is named").into());
    let mut judgement = of_operations(evidence)
        .or_else(|| of_forms(offer))
        .or_else(of_broken)
        .or_else(|| elsewhere(evidence))?;

    let unread_files: usize = descriptions(evidence).map(|api| api.unread_files).sum();
    judgement.summary = judgement.summary.adding_if(
        unread_files > 0,
        format!(
            "{} named by `$ref` not followed",
            count(unread_files, "file")
        ),
    );
    let has_bare_form = offer
        .forms
        .iter()
        .any(|form| !form.described || form.name.is_none());
    let bare_form = has_bare_form.then(|| {
        UNDOCUMENTED_FORM
            .seen("a WebMCP form lacks its name or description")
            .showing(SHOW_FORMS)
    });
    Some(judgement.and(broken).and(bare_form))
}

fn of_operations(evidence: &Evidence) -> Option<Judgement> {
    let Some(mut judgement) = each_has(
        operations(evidence),
        "a summary or description",
        |operation| operation.documented,
        &UNDOCUMENTED,
    ) else {
        let is_empty = descriptions(evidence).any(|api| !api.has_webhooks && api.unread_files == 0);
        return is_empty.then(|| EMPTY.seen("the API description has no operations").into());
    };
    let versions = some_of(descriptions(evidence).map(|api| quote(&api.version)), 3);
    judgement.summary = judgement
        .summary
        .adding(format!("OpenAPI version: {versions}"));
    Some(judgement)
}

fn of_forms(offer: &Offer) -> Option<Judgement> {
    offer.forms.first()?;
    Some(
        Observation::pass(format!(
            "{}, each with a name and a description",
            count(offer.forms.len(), "WebMCP form")
        ))
        .into(),
    )
}

fn elsewhere(evidence: &Evidence) -> Option<Judgement> {
    let api = evidence
        .apis
        .iter()
        .find(|api| api.advertised && api.fetched.is_elsewhere())?;
    Some(
        Observation::elsewhere(format!(
            "{}; `--also-fetch` reads it",
            api.fetched.describe(&evidence.scope)
        ))
        .into(),
    )
}

/// A file that was only guessed at may be something else of the same name.
fn unreadable(evidence: &Evidence, api: &ApiFile) -> Observation {
    let seen = UNREADABLE
        .in_file(evidence, &api.fetched)
        .only_a_warning_if(!api.advertised);
    if seen.outcome.is_fault() {
        seen.item(evidence.name_of(&api.fetched.url))
    } else {
        seen
    }
}

/// `service-desc` may rightly name a description in another format, such as AsyncAPI.
fn is_at_fault(api: &ApiFile) -> bool {
    let claims_openapi = ["openapi", "swagger"].iter().any(|name| {
        api.fetched.url.path().contains(name) || api.fetched.media.essence.contains(name)
    });
    match &api.fetched.state {
        State::Malformed(why) => claims_openapi || why != NOT_OPENAPI,
        State::Missing(_) => api.advertised,
        State::Unknown(_) => true,
        State::Found(_) | State::Elsewhere => false,
    }
}

fn verified(played: &Played) -> Judged {
    let answer = answered("the valid request", Some(&played.valid))?;
    let answers = format!("the valid request answers {}", answer.status);
    let acts_at_once = played.action.confirm.is_none() && !played.action.risky;
    Ok(match answer.challenge {
        Some(vendor) => CHALLENGE.seen(format!(
            "a bot challenge ({vendor}) answers the valid request"
        )),
        None if !answer.succeeded() => REFUSED.seen(answers),
        None if acts_at_once && played.done == Some(Ok(false)) => {
            NO_EFFECT.seen(format!("{answers}, and `done` does not hold"))
        }
        None => Observation::pass(answers),
    })
}
