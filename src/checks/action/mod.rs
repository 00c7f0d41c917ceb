//! Level 3: whether an agent can act safely. Each check has a declared form and a verified one.

mod declared;
mod verified;

pub use declared::operations;

use self::declared::Offer;
use super::judgement::{Judgement, Seen};
use super::reproduce::Show;
use super::{Check, Usual};
use crate::collect::Evidence;
use crate::collect::actions::Played;
use crate::common::text::{count, quote};
use crate::report::{Basis, Outcome};

/// What the probes saw, if they ran; else what the site declares.
fn judge(
    evidence: &Evidence,
    declared: fn(&Offer) -> Option<Seen>,
    verified: fn(&Played) -> Seen,
) -> Judgement {
    let seen = match &evidence.actions {
        None => return judge_declared(evidence, declared),
        Some(Err(why)) => Seen::unknown(format!("The actions were not probed: {why}")),
        Some(Ok(played)) => {
            let named = |played: &Played| {
                let seen = verified(played);
                Seen {
                    observation: format!(
                        "Verified for {}: {}",
                        quote(&played.action.name),
                        seen.observation
                    ),
                    ..seen
                }
            };
            let others = if played.len() > 1 {
                format!("{} probed", count(played.len(), "action"))
            } else {
                String::new()
            };
            Seen::worst(played.iter().map(named))
                .unwrap_or_else(|| Seen::skip("The policy has no `[[action]]`"))
                .adding(others)
        }
    };
    Judgement {
        basis: Some(Basis::Verified),
        ..seen.showing(Show::Probes).into()
    }
}

/// `declared` gives nothing when the offer holds nothing for it to judge.
fn judge_declared(evidence: &Evidence, declared: fn(&Offer) -> Option<Seen>) -> Judgement {
    let offer = Offer::new(evidence);
    let mut seen = match (
        declared(&offer),
        evidence.apis.iter().find(|api| api.fetched.is_unknown()),
    ) {
        (Some(seen), _) => Seen {
            observation: format!("Declared: {}", seen.observation),
            ..seen
        },
        (None, Some(unread)) => Seen::unusable(evidence, "", &unread.fetched),
        _ if !evidence.wanted.actions.is_empty() => Seen::skip(
            "No description covers this; `--run-actions` verifies the policy's `[[action]]`",
        ),
        _ if offer.has_actions() => Seen::info("Nothing that the site declares calls for this"),
        _ => Seen::info("The site offers no actions"),
    };
    if let Some(api) = evidence
        .apis
        .iter()
        .find(|api| api.fetched.found().is_some())
        .filter(|_| seen.url.is_none() && seen.show.is_none())
    {
        seen = seen.about(&api.fetched.url).at_line(1).showing(Show::Start);
    }
    Judgement {
        basis: (offer.has_actions() && seen.outcome != Outcome::Info).then_some(Basis::Declared),
        ..seen.into()
    }
}

pub const INTERFACE: Check = Check {
    id: "action/interface",
    title: "Actions have a documented interface",
    clause: "Declared: an OpenAPI description or WebMCP form documents its operations. Verified: a valid request succeeds, with no challenge in the way.",
    outcomes: "Fails when an advertised description is broken, or the request does not succeed. Warns for undocumented operations.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 1",
    remediation: "Publish an OpenAPI description with a `summary` for each operation, and exempt authenticated API calls from bot challenges.",
    judge: |evidence| {
        let judgement = judge(evidence, declared::interface, verified::interface);
        if evidence.actions.is_none() || judgement.site.outcome == Outcome::Fail {
            return judgement;
        }
        // An interface that works and cannot be found is still broken for an agent.
        match declared::interface(&Offer::new(evidence))
            .filter(|seen| seen.outcome == Outcome::Fail)
        {
            Some(broken) => Judgement {
                site: broken,
                ..judgement
            },
            None => judgement,
        }
    },
    ..Usual::LEVEL_3
};

pub const AUTH: Check = Check {
    id: "action/auth",
    title: "Actions need scoped credentials",
    clause: "Declared: mutations need credentials, and scopes exist. Verified: no token and the weak token are both refused.",
    outcomes: "Fails when a probe is let through. Warns when the description says otherwise, or no weak token was given.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 2",
    remediation: "Require a token for every mutation, check its scope, and declare both in the API description.",
    judge: |evidence| judge(evidence, declared::auth, verified::auth),
    ..Usual::LEVEL_3
};

pub const CONFIRMATION: Check = Check {
    id: "action/confirmation",
    title: "Risky actions need confirming",
    clause: "Declared: risky operations have a confirm, quote or dry-run step. Verified: a `risky` action is not `done` before `confirm`, and is after it.",
    outcomes: "Fails when a probed risky action has no `confirm`, or takes effect without it. Warns when none is declared.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 3",
    remediation: "Have the first request return a pending record with the full total, and act only on a second one that confirms it.",
    judge: |evidence| judge(evidence, declared::confirmation, verified::confirmation),
    ..Usual::LEVEL_3
};

pub const IDEMPOTENCY: Check = Check {
    id: "action/idempotency",
    title: "A retry does not act twice",
    clause: "Declared: POST and PATCH take an idempotency key. Verified: the same request and `Idempotency-Key` twice give one id.",
    outcomes: "Fails when the retry makes a second record. Warns when it is refused without the first id, or no key is declared.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 4",
    remediation: "Store the answer under the request's `Idempotency-Key`, and return it again for a repeat.",
    judge: |evidence| judge(evidence, declared::idempotency, verified::idempotency),
    ..Usual::LEVEL_3
};

pub const ERRORS: Check = Check {
    id: "action/errors",
    title: "Errors say what is wrong",
    clause: "Declared: errors have a schema. Verified: a malformed body gets a 4xx whose structured body says what is wrong.",
    outcomes: "Fails when the probe gets anything else. Warns when operations declare no error schema.",
    citation: "RFC 9457; The Three Levels of an Agent-Ready Website, Level 3, criterion 5",
    remediation: "Answer bad input with 4xx and `application/problem+json` whose `detail` names the fault.",
    judge: |evidence| judge(evidence, declared::errors, verified::errors),
    ..Usual::LEVEL_3
};

pub const AUDIT: Check = Check {
    id: "action/audit",
    title: "Actions are logged",
    clause: "Declared: an audit or event endpoint exists. Verified: the log shows this id, an actor and a time.",
    outcomes: "Fails when a probed action has no `audit`, or the log lacks the entry. Warns when no endpoint is declared.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 6",
    remediation: "Offer an endpoint that lists each action with its id, who did it and when.",
    judge: |evidence| judge(evidence, declared::audit, verified::audit),
    ..Usual::LEVEL_3
};

pub const UNDO: Check = Check {
    id: "action/undo",
    title: "Actions can be undone",
    clause: "Declared: creations have a cancel, delete or refund. Verified: after `undo`, `done` no longer holds.",
    outcomes: "Fails when a probed action has no `undo`, or it does not work. Warns when none is declared.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 7",
    remediation: "Offer a cancel, delete or refund operation for whatever an agent can create.",
    judge: |evidence| judge(evidence, declared::undo, verified::undo),
    ..Usual::LEVEL_3
};

pub const HANDOFF: Check = Check {
    id: "action/handoff",
    title: "A person can be reached",
    clause: "Declared: the API description or a page documents a way to reach a person.",
    outcomes: "Warns when neither does.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 7",
    remediation: "Put an email address or a support URL in the description's `info.contact`.",
    judge: |evidence| judge_declared(evidence, declared::handoff),
    ..Usual::LEVEL_3
};
