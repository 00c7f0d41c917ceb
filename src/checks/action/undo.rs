//! Whether what an agent creates can be taken back.

use super::offer::{
    CONFIRMING, Offer, SIGNING_IN, UNDOING, each_has, has_word, is_step, last_name, resource,
};
use super::probe::{Judged, answered, holds};
use super::{GONE, judge};
use crate::checks::prelude::*;
use crate::crawl::apis::actions::Played;
use crate::parse::openapi::Operation;

pub const UNDO: Check = Check {
    id: "action/undo",
    title: "Actions can be undone",
    clause: "Declared: creations have a cancel, delete or refund. Verified: after `undo`, `done` no longer holds.",
    outcomes: "Fails when a probed action has no `undo`, or it does not work. Warns when none is declared.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 7",
    remediation: "Offer a cancel, delete or refund operation for whatever an agent can create.",
    why: "Agents make mistakes, and should be able to take them back.",
    bad: "`POST /orders`, and nothing to cancel one.",
    good: "`DELETE /orders/{id}`",
    faults: &[UNDECLARED, NO_STEP, STEP_FAILS, GONE],
    gone: Some(&GONE),
    judge: |evidence| judge(evidence, declared, verified),
    ..Usual::LEVEL_3
};

const UNDECLARED: Fault = Fault {
    code: "undeclared",
    outcome: Warn,
    sentence: "a creation cannot be undone",
    effect: "Agents cannot take back what they create.",
    fix: "Offer a cancel, delete or refund operation for the resource.",
    ..Fault::MISSING
};

const NO_STEP: Fault = Fault {
    code: "no-step",
    sentence: "the action cannot be undone",
    effect: "Agents cannot take the action back.",
    fix: "Offer a step that undoes it, and name that as the action's `undo`.",
    total: true,
    ..Fault::MISSING
};

const STEP_FAILS: Fault = Fault {
    code: "step-fails",
    sentence: "undoing does not work",
    effect: "An agent that takes the action back leaves it standing.",
    fix: "Mend the undoing endpoint, or the action's `undo` and `done` in the policy.",
    ..Fault::BROKEN
};

fn declared(offer: &Offer) -> Option<Judgement> {
    let undoable = offer
        .resources_with(|operation| operation.method == "DELETE" || is_step(operation, UNDOING));
    let creations = offer.posts().filter(|operation| creates(operation));
    each_has(
        creations,
        "a cancel, delete or refund",
        |operation| undoable.contains(resource(&operation.path)),
        &UNDECLARED,
    )
}

fn creates(operation: &Operation) -> bool {
    let is_side_step = is_step(operation, UNDOING)
        || is_step(operation, CONFIRMING)
        || has_word(&operation.path, SIGNING_IN);
    let names_collection =
        last_name(operation).ends_with('s') && !resource(&operation.path).ends_with('}');
    !is_side_step
        && (operation.answers_created
            || has_word(&operation.id, &["create", "add", "place"])
            || names_collection)
}

fn verified(played: &Played) -> Judged {
    if played.action.undo.is_none() {
        return Ok(NO_STEP.seen("it has no `undo` step"));
    }
    let answer = answered("`undo`", played.undone.as_ref())?;
    let answers = format!("`undo` answers {}", answer.status);
    if !answer.succeeded() {
        Ok(STEP_FAILS.seen(answers))
    } else if holds(played.done_after_undo.as_ref())? {
        Ok(STEP_FAILS.seen(format!("{answers}, and `done` still holds")))
    } else if played.done != Some(Ok(true)) {
        Err("`done` never held, so the undo shows nothing".into())
    } else {
        Ok(Observation::pass("after `undo`, `done` no longer holds"))
    }
}
