//! Whether a risky action waits to be confirmed.

use super::offer::{CONFIRMING, Offer, UNDOING, each_has, has_word, is_step, last_name, resource};
use super::probe::{Judged, answered, holds};
use super::{GONE, judge};
use crate::checks::prelude::*;
use crate::checks::protocol::web_mcp::SHOW_FORMS;
use crate::crawl::apis::actions::Played;
use crate::parse::openapi::Operation;

/// Names of what spends money or binds a person.
const RISKY: &[&str] = &[
    "order",
    "checkout",
    "purchase",
    "buy",
    "pay",
    "payment",
    "charge",
    "transfer",
    "payout",
    "withdrawal",
    "withdraw",
    "booking",
    "book",
    "reservation",
    "reserve",
    "subscription",
    "subscribe",
];

pub const CONFIRMATION: Check = Check {
    id: "action/confirmation",
    title: "Risky actions need confirming",
    clause: "Declared: risky operations have a confirm, quote or dry-run step. Verified: a `risky` action is not `done` before `confirm`, and is after it.",
    outcomes: "Fails when a probed risky action has no `confirm`, or takes effect without it. Warns when none is declared.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 3",
    remediation: "Have the first request return a pending record with the full total, and act only on a second one that confirms it.",
    why: "An agent should show its user the total before money is spent.",
    bad: "`POST /orders` charges the card at once.",
    good: "It gives a pending order, and `POST /orders/{id}/confirm` charges.",
    faults: &[
        UNDECLARED,
        SELF_SUBMITTING_FORM,
        NO_STEP,
        ACTS_UNCONFIRMED,
        STEP_FAILS,
        GONE,
    ],
    gone: Some(&GONE),
    judge: |evidence| judge(evidence, declared, verified),
    ..Usual::LEVEL_3
};

const UNDECLARED: Fault = Fault {
    code: "undeclared",
    outcome: Warn,
    sentence: "a risky operation has no confirmation step",
    effect: "Agents cannot let a person approve it first.",
    fix: "Add a confirm or quote operation for the resource, or a `dry_run` parameter.",
    ..Fault::MISSING
};

const SELF_SUBMITTING_FORM: Fault = Fault {
    code: "self-submitting-form",
    outcome: Warn,
    sentence: "a risky form submits itself",
    effect: "Agents send it with nobody's approval.",
    fix: "Remove `toolautosubmit` from the form.",
    ..Fault::MISSING
};

const NO_STEP: Fault = Fault {
    code: "no-step",
    sentence: "a risky action has no confirmation step",
    effect: "Agents cannot let a person approve it first.",
    fix: "Offer a step that confirms it, and name that as the action's `confirm`.",
    total: true,
    ..Fault::MISSING
};

const ACTS_UNCONFIRMED: Fault = Fault {
    code: "acts-unconfirmed",
    sentence: "the action takes effect unconfirmed",
    effect: "An agent's first request binds its user.",
    fix: "Have the first request make a pending record, and act only on the one that confirms it.",
    ..Fault::BROKEN
};

const STEP_FAILS: Fault = Fault {
    code: "step-fails",
    sentence: "confirming does not work",
    effect: "Agents cannot finish the action.",
    fix: "Mend the confirming endpoint, or the action's `confirm` and `done` in the policy.",
    ..Fault::BROKEN
};

fn declared(offer: &Offer) -> Option<Judgement> {
    let confirmed = offer.resources_with(|operation| is_step(operation, CONFIRMING));
    let has_step = |operation: &Operation| {
        operation.has_dry_run || confirmed.contains(resource(&operation.path))
    };
    let of_api = each_has(
        offer.posts().filter(|operation| is_risky(operation)),
        "a confirm, quote or dry-run step",
        has_step,
        &UNDECLARED,
    );

    let named_forms = offer
        .forms
        .iter()
        .filter_map(|form| Some((form.name.as_ref()?, form.auto_submit)));
    let risky_forms: Vec<(&String, bool)> = named_forms
        .filter(|(name, _)| has_word(name, RISKY))
        .collect();
    let of_forms = || {
        risky_forms
            .first()
            .map(|_| Observation::pass("a person submits each risky WebMCP form").into())
    };
    let self_submitting = risky_forms
        .iter()
        .filter(|(_, submits_itself)| *submits_itself)
        .map(|(name, _)| {
            let seen = SELF_SUBMITTING_FORM.seen(format!(
                "the form {} has `toolautosubmit`, so nobody confirms it",
                quote(name)
            ));
            seen.item(*name).showing(SHOW_FORMS)
        });
    Some(of_api.or_else(of_forms)?.and(self_submitting))
}

fn is_risky(operation: &Operation) -> bool {
    has_word(last_name(operation), RISKY)
        && !is_step(operation, CONFIRMING)
        && !is_step(operation, UNDOING)
}

fn verified(played: &Played) -> Judged {
    match (&played.action.confirm, played.action.risky) {
        (None, true) => return Ok(NO_STEP.seen("it is `risky` and has no `confirm` step")),
        (None, false) => {
            return Ok(Observation::pass(
                "it is not `risky`, and needs no confirming",
            ));
        }
        (Some(_), _) => {}
    }
    if played.confirmed.is_some() && holds(played.done_before_confirm.as_ref())? {
        return Ok(ACTS_UNCONFIRMED.seen("it is `done` before `confirm` is sent"));
    }
    let confirmed = answered("`confirm`", played.confirmed.as_ref())?;
    Ok(
        match confirmed.succeeded() && holds(played.done.as_ref())? {
            true => Observation::pass("it is not `done` before `confirm`, and is after it"),
            false => STEP_FAILS.seen(format!(
                "`confirm` answers {}, and the action is not `done` after it",
                confirmed.status
            )),
        },
    )
}
