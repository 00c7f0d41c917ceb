//! Whether an agent that is stuck can reach a person.

use super::judge_declared;
use super::offer::{Offer, descriptions, has_word, operations};
use crate::checks::prelude::*;

const HELPING: &[&str] = &[
    "support",
    "contact",
    "handoff",
    "escalate",
    "escalation",
    "helpdesk",
];

pub const HANDOFF: Check = Check {
    id: "action/handoff",
    title: "A person can be reached",
    clause: "Declared: the API description or a page documents a way to reach a person.",
    outcomes: "Warns when neither does.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 7",
    remediation: "Put an email address or a support URL in the description's `info.contact`.",
    why: "When an agent cannot finish, its user needs someone to ask.",
    bad: "No address, form or phone number anywhere.",
    good: r#"`"contact": {"email": "help@example.com"}`"#,
    faults: &[NONE],
    judge: |evidence| judge_declared(evidence, declared),
    ..Usual::LEVEL_3
};

const NONE: Fault = Fault {
    code: "none",
    sentence: "no way to a person is documented",
    effect: "An agent that is stuck has nobody to hand over to.",
    fix: "Put an email address or a support URL in the description's `info.contact`.",
    ..Fault::ADVICE
};

fn declared(offer: &Offer) -> Option<Judgement> {
    offer
        .has_actions()
        .then(|| match way_to_a_person(offer.evidence) {
            Some(way) => Observation::pass(way).into(),
            None => NONE
                .seen("neither the API description nor a page gives a way to reach a person")
                .into(),
        })
}

fn way_to_a_person(evidence: &Evidence) -> Option<String> {
    if descriptions(evidence).any(|api| api.has_contact) {
        return Some("the API description has `info.contact`".into());
    }
    if let Some(operation) =
        operations(evidence).find(|operation| has_word(&operation.path, HELPING))
    {
        return Some(format!("there is {}", quote(operation.name())));
    }
    if evidence.html_pages().any(|(_, facts)| facts.offers_contact) {
        return Some("a page links to an email address or a phone number".into());
    }
    let page = evidence
        .crawl
        .discovered
        .iter()
        .find(|path| has_word(path, HELPING))?;
    Some(format!("there is the page {}", quote(page)))
}
