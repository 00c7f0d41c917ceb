//! Whether actions leave a record of who did them, and when.

use serde_json::Value;

use super::offer::{ONLY_READING, Offer, has_word, last_name, operations};
use super::probe::{Judged, answered, created_id};
use super::{GONE, judge};
use crate::checks::prelude::*;
use crate::crawl::apis::actions::Played;
use crate::parse::openapi::Operation;
use crate::util::json_value::{filled, members, plain};

const LOGGING: &[&str] = &[
    "audit",
    "auditlog",
    "log",
    "activity",
    "activitie",
    "history",
];

const ACTOR_KEYS: &[&str] = &[
    "actor",
    "user",
    "who",
    "by",
    "principal",
    "subject",
    "agent",
    "client",
    "author",
    "initiator",
    "email",
];

const TIME_KEYS: &[&str] = &["time", "when", "date", "created", "occurred"];

pub const AUDIT: Check = Check {
    id: "action/audit",
    title: "Actions are logged",
    clause: "Declared: an audit or event endpoint exists. Verified: the log shows this id, an actor and a time.",
    outcomes: "Fails when a probed action has no `audit`, or the log lacks the entry. Warns when no endpoint is declared.",
    citation: "The Three Levels of an Agent-Ready Website, Level 3, criterion 6",
    remediation: "Offer an endpoint that lists each action with its id, who did it and when.",
    why: "A person needs to see what their agent did.",
    bad: "An order leaves no trace but itself.",
    good: r#"`GET /audit` lists `{"id": "o1", "actor": "agent-7", "at": "…"}`."#,
    faults: &[NO_ENDPOINT, UNLOGGED, GONE],
    gone: Some(&GONE),
    judge: |evidence| judge(evidence, declared, verified),
    ..Usual::LEVEL_3
};

const NO_ENDPOINT: Fault = Fault {
    code: "no-endpoint",
    outcome: Warn,
    sentence: "there is no audit endpoint",
    effect: "Nobody can list what agents have done.",
    fix: "Offer an operation that lists each action.",
    ..Fault::MISSING
};

const UNLOGGED: Fault = Fault {
    code: "unlogged",
    sentence: "the action is not logged",
    effect: "Nobody can see that an agent did it.",
    fix: "Log the action with its id, who did it and when, and name the log as the action's `audit`.",
    ..Fault::MISSING
};

fn declared(offer: &Offer) -> Option<Judgement> {
    offer.mutations.first()?;
    let seen = match operations(offer.evidence).find(|operation| is_log(operation)) {
        Some(log) => Observation::pass(format!(
            "{} is an audit or event endpoint",
            quote(log.name())
        )),
        None => NO_ENDPOINT.seen("no operation lists audit entries or events"),
    };
    Some(seen.into())
}

/// `/events` is a log, and `/special-events` is not.
fn is_log(operation: &Operation) -> bool {
    let only_reads = operation.method == "GET" || has_word(last_name(operation), ONLY_READING);
    only_reads
        && (has_word(&operation.path, LOGGING)
            || operation.path.split('/').any(|segment| segment == "events"))
}

fn verified(played: &Played) -> Judged {
    if played.action.audit.is_none() {
        return Ok(UNLOGGED.seen("it has no `audit` endpoint"));
    }
    let log = answered("`audit`", played.audit.as_ref())?;
    let id = created_id(played).unwrap_or_default();
    let earlier = entries(&played.earlier_log, id);
    if !log.succeeded() {
        Ok(UNLOGGED.seen(format!("`audit` answers {}", log.status)))
    } else if entries(&log.json, id)
        .iter()
        .any(|entry| !earlier.contains(entry))
    {
        Ok(Observation::pass(
            "the log has a new entry with the id, an actor and a time",
        ))
    } else if log.has_next_page {
        Err("the log's first page has no entry with the id; put `{id}` or a sort order in `audit.path`".into())
    } else if earlier.is_empty() && names_id(&log.json, id) {
        Ok(UNLOGGED.seen("the log's entry for the id lacks an actor or a time"))
    } else {
        Ok(UNLOGGED.seen("the log has no new JSON entry with the id"))
    }
}

pub fn is_time_key(key: &str) -> bool {
    key == "at"
        || key == "ts"
        || key.ends_with("_at")
        || key.ends_with("At")
        || TIME_KEYS
            .iter()
            .any(|word| key.to_lowercase().contains(word))
}

fn is_actor_key(key: &str) -> bool {
    let key = key.to_lowercase().replace(['_', '-'], "");
    key != "useragent" && ACTOR_KEYS.iter().any(|word| key.contains(word))
}

fn has_member(value: &Value, fits: impl Fn(&str) -> bool) -> bool {
    members(value).any(|(key, member)| {
        fits(key) && (filled(member).is_some() || member.is_number() || member.is_object())
    })
}

/// The innermost objects that have the id, an actor and a time.
fn entries<'a>(value: &'a Value, id: &str) -> Vec<&'a Value> {
    let has_time = has_member(value, |key| is_time_key(key) && !is_actor_key(key));
    let is_entry = has_time && has_member(value, is_actor_key) && names_id(value, id);
    let inner: Vec<&Value> = children(value)
        .flat_map(|child| entries(child, id))
        .collect();
    if inner.is_empty() && is_entry {
        vec![value]
    } else {
        inner
    }
}

fn names_id(value: &Value, id: &str) -> bool {
    let is_part = |text: &str| {
        text == id
            || text
                .split(|c: char| c.is_whitespace() || "/#,\"'()".contains(c))
                .any(|part| part == id)
    };
    if value.is_string() || value.is_number() {
        is_part(&plain(value))
    } else {
        children(value).any(|child| names_id(child, id))
    }
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    value
        .as_array()
        .into_iter()
        .flatten()
        .chain(members(value).map(|(_, member)| member))
}
