//! Level 3: whether an agent can act safely. Each check has a declared form and a verified one.
//!
//! A declaration can warn, but proves no failure. Where probes ran, they alone decide the outcome. What the site declares
//! is still reported, so that it can be compared with a baseline that was not probed.

pub mod audit;
pub mod auth;
pub mod calls;
pub mod confirmation;
pub mod errors;
pub mod handoff;
pub mod idempotency;
pub mod interface;
pub mod offer;
mod probe;
pub mod undo;

use self::offer::Offer;
use self::probe::Judged;
use super::prelude::*;
use crate::crawl::apis::actions::Played;
use crate::snapshot::{Basis, CoverageState};

const GONE: Fault = Fault {
    code: "gone",
    sentence: "the API no longer declares what it did",
    effect: "Agents no longer learn from the site how to do this.",
    fix: "Restore the API description, or the operations that have left it.",
    show: Some(Show::Status),
    ..Fault::LOST
};

/// Gives nothing when the offer holds nothing for it to judge.
type Declared = fn(&Offer) -> Option<Judgement>;
type Verified = fn(&Played) -> Judged;

fn judge(evidence: &Evidence, declared: Declared, verified: Verified) -> Judgement {
    let mut judgement = judge_declared(evidence, declared);
    let Some(probed) = &evidence.actions else {
        return judgement;
    };
    for seen in &mut judgement.found {
        // An interface that works and cannot be found is still broken for an agent.
        seen.counted = seen.outcome == Fail;
    }
    let played = probed.as_deref().unwrap_or_default();
    let mut results: Vec<Observation> = played
        .iter()
        .map(|played| verify(played, verified))
        .collect();
    if let Err(why) = probed {
        results.push(
            Observation::unknown(format!("The actions were not probed: {why}"))
                .showing(Show::Probes),
        );
    }
    let passed = results.iter().find(|seen| seen.fault.is_none()).cloned();
    let summary = passed.unwrap_or_else(|| Observation::skip("The policy has no `[[action]]`"));
    judgement.summary = summary.adding_if(
        played.len() > 1,
        format!("{} probed", count(played.len(), "action")),
    );
    judgement.others.extend(played.iter().map(subject_of));
    judgement.found.extend(results);
    Judgement {
        basis: Some(Basis::Verified),
        ..judgement
    }
}

fn subject_of(played: &Played) -> Subject {
    Subject::new(SubjectKind::Action, &played.action.name)
}

fn verify(played: &Played, verified: Verified) -> Observation {
    let seen = verified(played).unwrap_or_else(Observation::unknown);
    seen.after(&format!("Verified for {}: ", quote(&played.action.name)))
        .on(subject_of(played))
        .showing(Show::Probes)
}

fn judge_declared(evidence: &Evidence, declared: Declared) -> Judgement {
    let offer = Offer::new(evidence);
    let description = evidence
        .apis
        .iter()
        .map(|api| &api.fetched)
        .find(|file| file.found().is_some());
    let (mut judgement, opening) = match declared(&offer) {
        Some(judgement) => (judgement, "Declared: "),
        None => (nothing_declared(&offer), ""),
    };
    for seen in judgement.found.iter_mut().chain([&mut judgement.summary]) {
        seen.observation.insert_str(0, opening);
        if let Some(file) = description.filter(|_| seen.url.is_none() && seen.show.is_none()) {
            *seen = seen
                .clone()
                .about(&file.url)
                .at_line(1)
                .showing(Show::Start);
        }
    }
    let has_basis =
        offer.has_actions() && judgement.summary.outcome != crate::snapshot::Outcome::Info;
    Judgement {
        basis: has_basis.then_some(Basis::Declared),
        ..judgement.resting_on(description.map(|file| evidence.name_of(&file.url)))
    }
}

fn nothing_declared(offer: &Offer) -> Judgement {
    let evidence = offer.evidence;
    if let Some(unread) = evidence
        .apis
        .iter()
        .find_map(|api| Observation::unread_file(evidence, &api.fetched))
    {
        return unread.into();
    }
    let summary = if !evidence.wanted.actions.is_empty() {
        Observation::skip(
            "No description covers this; `--run-actions` verifies the policy's `[[action]]`",
        )
    } else if offer.has_actions() {
        Observation::info("Nothing that the site declares calls for this")
    } else {
        Observation::info("The site offers no actions")
    };
    Judgement {
        site: CoverageState::Absent,
        ..summary.into()
    }
}
