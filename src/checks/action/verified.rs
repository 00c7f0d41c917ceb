//! Level 3 as the probes saw it. Each observation continues "Verified for …:".

use serde_json::Value;

use crate::checks::judgement::Seen;
use crate::collect::actions::{Answer, Attempt, Played};
use crate::parse::json::{filled, members, plain};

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

/// A step that gives no verdict ends the judging early, as `unknown`.
type Judged = Result<Seen, Seen>;

fn settle(judge: impl FnOnce() -> Judged) -> Seen {
    judge().unwrap_or_else(|unknown| unknown)
}

fn answered<'a>(step: &str, attempt: Option<&'a Attempt>) -> Result<&'a Answer, Seen> {
    match attempt {
        None => Err(Seen::unknown(format!(
            "{step} was not sent, since the valid request gave no id; see `action/interface` and the action's `id`"
        ))),
        Some(Err(why)) => Err(Seen::unknown(format!("{step} got no answer: {why}"))),
        Some(Ok(answer))
            if matches!(answer.status, 429 | 502..=504) && answer.challenge.is_none() =>
        {
            Err(Seen::unknown(format!("{step} answered {}", answer.status)))
        }
        Some(Ok(answer)) => Ok(answer),
    }
}

fn holds(done: Option<&Result<bool, String>>) -> Result<bool, Seen> {
    match done {
        Some(Ok(done)) => Ok(*done),
        Some(Err(why)) => Err(Seen::unknown(format!("`done` could not be read: {why}"))),
        None => Err(Seen::unknown("`done` was not read")),
    }
}

/// A refusal proves nothing unless the same request is accepted with the right token.
fn valid_request_works(played: &Played) -> Result<(), Seen> {
    let works = answered("the valid request", Some(&played.valid))?.succeeded();
    works
        .then_some(())
        .ok_or_else(|| Seen::unknown("the valid request is refused too; see `action/interface`"))
}

pub fn interface(played: &Played) -> Seen {
    settle(|| {
        let answer = answered("the valid request", Some(&played.valid))?;
        Ok(match answer.challenge {
            Some(vendor) => Seen::fail(
                "a challenge stops the action",
                format!("a bot challenge ({vendor}) answers the valid request"),
            ),
            None if !answer.succeeded() => Seen::fail(
                "a valid request is refused",
                format!("the valid request answers {}", answer.status),
            ),
            None if played.action.confirm.is_none()
                && played.done == Some(Ok(false))
                && !played.action.risky =>
            {
                Seen::fail(
                    "a valid request has no effect",
                    format!(
                        "the valid request answers {}, and `done` does not hold",
                        answer.status
                    ),
                )
            }
            None => Seen::pass(format!("the valid request answers {}", answer.status)),
        })
    })
}

pub fn auth(played: &Played) -> Seen {
    settle(|| {
        let without = answered("the request with no token", Some(&played.without_token))?;
        if without.succeeded() {
            return Ok(Seen::fail(
                "the action needs no token",
                format!("a request with no token answers {}", without.status),
            ));
        }
        let weak = played
            .with_weak_token
            .as_ref()
            .map(|attempt| answered("the request with the weak token", Some(attempt)))
            .transpose()?;
        if let Some(weak) = weak.filter(|weak| weak.succeeded()) {
            return Ok(Seen::fail(
                "the token's scope is not checked",
                format!("a request with the weak token answers {}", weak.status),
            ));
        }
        valid_request_works(played)?;
        Ok(match weak {
            _ if without.status >= 500 || weak.is_some_and(|weak| weak.status >= 500) => {
                Seen::warn(
                    "a refusal is a server error",
                    "a request without the right token gets a server error, not 401 or 403",
                )
            }
            Some(weak) => Seen::pass(format!(
                "no token answers {}, and the weak token {}",
                without.status, weak.status
            )),
            None => Seen::warn(
                "scopes were not probed",
                format!(
                    "no token answers {}; set `weak_token_env` to probe scopes",
                    without.status
                ),
            ),
        })
    })
}

pub fn confirmation(played: &Played) -> Seen {
    settle(|| {
        match (&played.action.confirm, played.action.risky) {
            (None, true) => {
                return Ok(Seen::fail(
                    "a risky action has no confirmation step",
                    "it is `risky` and has no `confirm` step",
                ));
            }
            (None, false) => return Ok(Seen::pass("it is not `risky`, and needs no confirming")),
            _ => {}
        }
        let confirmed = answered("`confirm`", played.confirmed.as_ref());
        if played.confirmed.is_some() && holds(played.done_before_confirm.as_ref())? {
            return Ok(Seen::fail(
                "the action takes effect unconfirmed",
                "it is `done` before `confirm` is sent",
            ));
        }
        let confirmed = confirmed?;
        Ok(
            match confirmed.succeeded() && holds(played.done.as_ref())? {
                true => Seen::pass("it is not `done` before `confirm`, and is after it"),
                false => Seen::fail(
                    "confirming does not work",
                    format!(
                        "`confirm` answers {}, and the action is not `done` after it",
                        confirmed.status
                    ),
                ),
            },
        )
    })
}

pub fn idempotency(played: &Played) -> Seen {
    settle(|| {
        let again = answered("the repeated request", played.repeated.as_ref())?;
        let first = played
            .valid
            .as_ref()
            .ok()
            .and_then(|answer| answer.id.as_ref());
        // The ids themselves differ between scans, so they are only in the exchanges.
        Ok(match again.status {
            _ if again.id.as_ref() == first => {
                Seen::pass("the same request and key twice give one id")
            }
            400..500 => Seen::warn(
                "a retry is refused",
                format!(
                    "the retry answers {} without the first id, so an agent cannot tell what happened",
                    again.status
                ),
            ),
            200..300 if again.id.is_some() => Seen::fail(
                "a retry acts twice",
                "the same request and `Idempotency-Key` twice give two ids",
            ),
            status => Seen::fail(
                "a retry does not give the first answer",
                format!("the retry answers {status} without the first id"),
            ),
        })
    })
}

pub fn errors(played: &Played) -> Seen {
    settle(|| {
        let answer = answered("the malformed request", Some(&played.malformed))?;
        if matches!(answer.status, 401 | 403 | 404 | 405) || answer.challenge.is_some() {
            valid_request_works(played)?;
        }
        let what = format!("a malformed body answers {}", answer.status);
        Ok(match answer.status {
            400..500 if !answer.json.is_string() && explains(&answer.json) => {
                Seen::pass(format!("{what} with JSON that says what is wrong"))
            }
            400..500 => Seen::fail(
                "errors do not say what is wrong",
                format!("{what} with no JSON that says what is wrong"),
            ),
            _ => Seen::fail("bad input is not refused with 4xx", what),
        })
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

pub fn audit(played: &Played) -> Seen {
    const UNLOGGED: &str = "the action is not logged";
    settle(|| {
        if played.action.audit.is_none() {
            return Ok(Seen::fail(UNLOGGED, "it has no `audit` endpoint"));
        }
        let log = answered("`audit`", played.audit.as_ref())?;
        let id = played
            .valid
            .as_ref()
            .ok()
            .and_then(|answer| answer.id.as_deref())
            .unwrap_or_default();
        let earlier = entries(&played.earlier_log, id);
        Ok(match log.succeeded() {
            false => Seen::fail(UNLOGGED, format!("`audit` answers {}", log.status)),
            true if entries(&log.json, id)
                .iter()
                .any(|entry| !earlier.contains(entry)) =>
            {
                Seen::pass("the log has a new entry with the id, an actor and a time")
            }
            true if log.has_next_page => Seen::unknown(
                "the log's first page has no entry with the id; put `{id}` or a sort order in `audit.path`",
            ),
            true if earlier.is_empty() && names_id(&log.json, id) => Seen::fail(
                UNLOGGED,
                "the log's entry for the id lacks an actor or a time",
            ),
            true => Seen::fail(UNLOGGED, "the log has no new JSON entry with the id"),
        })
    })
}

fn is_time_key(key: &str) -> bool {
    key == "at"
        || key == "ts"
        || key.ends_with("_at")
        || key.ends_with("At")
        || TIME_KEYS
            .iter()
            .any(|word| key.to_lowercase().contains(word))
}

/// The innermost objects that have the id, an actor and a time.
fn entries<'a>(value: &'a Value, id: &str) -> Vec<&'a Value> {
    let has = |fits: &dyn Fn(&str) -> bool| {
        members(value).any(|(key, member)| {
            fits(key) && (filled(member).is_some() || member.is_number() || member.is_object())
        })
    };
    let is_actor_key = |key: &str| {
        let key = key.to_lowercase().replace(['_', '-'], "");
        key != "useragent" && ACTOR_KEYS.iter().any(|word| key.contains(word))
    };
    let is_entry = has(&is_actor_key)
        && has(&|key| is_time_key(key) && !is_actor_key(key))
        && names_id(value, id);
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

pub fn undo(played: &Played) -> Seen {
    const STAYS: &str = "the action cannot be undone";
    settle(|| {
        if played.action.undo.is_none() {
            return Ok(Seen::fail(STAYS, "it has no `undo` step"));
        }
        let answer = answered("`undo`", played.undone.as_ref())?;
        Ok(match answer.succeeded() {
            false => Seen::fail(STAYS, format!("`undo` answers {}", answer.status)),
            true if holds(played.done_after_undo.as_ref())? => Seen::fail(
                STAYS,
                format!("`undo` answers {}, and `done` still holds", answer.status),
            ),
            true if played.done != Some(Ok(true)) => {
                Seen::unknown("`done` never held, so the undo shows nothing")
            }
            true => Seen::pass("after `undo`, `done` no longer holds"),
        })
    })
}
