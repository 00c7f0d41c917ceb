//! The requests of one action, and the list of what they created.

use std::collections::HashMap;
use std::time::Duration;

use reqwest::header::HeaderName;
use serde_json::Value;

use super::filling::{Values, with_token};
use super::{Answer, Attempt, Probes, idempotency_key};
use crate::crawl::challenges;
use crate::crawl::session::Session;
use crate::expectations::requests::{Action, Step, TokenPlace};
use crate::fetch::Request;
use crate::parse::html::Document;
use crate::parse::{json, link_header};
use crate::snapshot::Exchange;
use crate::util::json_value;
use crate::util::text::quote;

const ACCEPTED: u16 = 202;
const PAYMENT_REQUIRED: u16 = 402;
const FIRST_POLL: Duration = Duration::from_millis(100);

/// Whose credentials a request has.
#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    Stranger,
    Weak,
    Owner,
}

pub struct Player<'a> {
    session: &'a Session,
    probes: &'a Probes,
    action: &'a Action,
    /// The user's headers that are the application's credentials, and no preview wall's.
    credentials: &'a [HeaderName],
    /// Of each record, by its id.
    values: HashMap<String, Values>,
    /// Ids that no undo has been sent for.
    created: Vec<String>,
    undoing: bool,
    /// Ids for which the site has accepted work and not finished it.
    pending: Vec<String>,
    exchanges: Vec<Exchange>,
    not_undone: Vec<String>,
}

impl<'a> Player<'a> {
    pub fn new(
        session: &'a Session,
        probes: &'a Probes,
        action: &'a Action,
        credentials: &'a [HeaderName],
    ) -> Self {
        Self {
            credentials,
            values: HashMap::new(),
            session,
            probes,
            action,
            created: Vec::new(),
            undoing: false,
            pending: Vec::new(),
            exchanges: Vec::new(),
            not_undone: Vec::new(),
        }
    }

    fn token_of(&self, caller: Caller) -> Option<&'a str> {
        let variable = match caller {
            Caller::Stranger => &None,
            Caller::Weak => &self.action.weak_token_env,
            Caller::Owner => &self.action.token_env,
        };
        self.probes
            .tokens
            .get(variable.as_ref()?)
            .map(String::as_str)
    }

    /// Sends the action's own request, and notes what it may have created.
    pub async fn create(
        &mut self,
        step: &str,
        caller: Caller,
        key: &str,
        is_whole: bool,
    ) -> Attempt {
        let (action, sent_before) = (self.action, self.exchanges.len());
        let mut request = Values::default()
            .request(&self.session.scope, &action.request)?
            .with_header("idempotency-key", key.to_owned());
        if !is_whole {
            // A form cannot be cut short, so it has none of its fields.
            request = match action.request.form {
                Some(_) => Request {
                    body: Some("readygate=".into()),
                    ..request
                },
                None => Request {
                    body: Some("{\"readygate\":".into()),
                    ..request.with_header("content-type", "application/json")
                },
            };
        }
        let attempt = self.send(step, &action.request.path, request, caller).await;
        if let Ok(Answer {
            id: Some(id), json, ..
        }) = &attempt
        {
            self.values.entry(id.clone()).or_insert_with(|| {
                let mut values = Values::with_id(id);
                values.capture(&action.request, json);
                action
                    .confirm
                    .iter()
                    .for_each(|confirm| values.capture(confirm, &Value::Null));
                values
            });
        }
        let is_sound = (caller == Caller::Owner
            || self.action.token_env.is_none() && self.credentials.is_empty())
            && is_whole;
        let may_have_created = match &attempt {
            Ok(answer) if answer.challenge.is_some() || answer.asks_to_sign_in && !is_sound => {
                false
            }
            // The id in a refusal, as in 409, may be of a record that was there before.
            Ok(Answer {
                status: status @ 400..500,
                id,
                ..
            }) => *status == PAYMENT_REQUIRED && id.is_some(),
            Ok(Answer {
                status: 500 | 501,
                id: None,
                ..
            }) => is_sound,
            Ok(_) => true,
            Err(_) => self.exchanges.len() > sent_before,
        };
        match attempt.as_ref().ok().and_then(|answer| answer.id.as_ref()) {
            _ if !may_have_created => {}
            Some(id) if self.created.contains(id) => {}
            // The id of a server error may be the error's own, so nothing is deleted by it.
            Some(id) if attempt.as_ref().is_ok_and(|answer| answer.status >= 500) => {
                self.not_undone.push(format!(
                    "{}: {}, which came with a server error",
                    self.action.name,
                    quote(id)
                ));
            }
            Some(id) => self.created.push(id.clone()),
            None => self.not_undone.push(format!(
                "{}: whatever the request with the Idempotency-Key {key} created; no id came back",
                self.action.name
            )),
        }
        attempt
    }

    pub async fn step(&mut self, name: &str, step: &Step, id: &str) -> Attempt {
        let mut values = self.values.get(id).cloned().unwrap_or_default();
        let (path, mut request) = (
            values.path(step)?,
            values.request(&self.session.scope, step)?,
        );
        if step.method != "GET" {
            request = request.with_header("idempotency-key", idempotency_key());
        }
        let answer = self.send(name, &path, request, Caller::Owner).await?;
        values.capture(step, &answer.json);
        self.values.insert(id.to_owned(), values);
        Ok(answer)
    }

    /// With the headers of the action's own request, which may name a tenant or a version.
    pub async fn read(&mut self, name: &str, path: &str, id: &str) -> Attempt {
        let step = Step {
            method: "GET".into(),
            path: path.into(),
            headers: self.action.request.headers.clone(),
            ..Step::default()
        };
        self.step(name, &step, id).await
    }

    pub async fn is_done(&mut self, step: &str, id: &str) -> Option<Result<bool, String>> {
        let done = self.action.done.as_ref()?;
        Some(
            self.read(step, &done.path, id)
                .await
                .and_then(|answer| match answer.status {
                    200..300 | 404 | 410 => Ok(answer.succeeded()
                        && answer.json.pointer(&done.pointer) == Some(&done.equals)),
                    status => Err(format!("the `done` request answered {status}")),
                }),
        )
    }

    /// Reads `done` after `cause`. If that was only accepted, it waits up to `--timeout` for `done` to become `wanted`.
    pub async fn settle(
        &mut self,
        step: &str,
        id: &str,
        cause: &Attempt,
        wanted: bool,
    ) -> Option<Result<bool, String>> {
        let mut done = self.is_done(step, id).await?;
        if !cause.as_ref().is_ok_and(|answer| answer.status == ACCEPTED) {
            return Some(done);
        }
        let (mut pause, patience) = (FIRST_POLL, self.session.fetcher.network.options.timeout);
        // The pauses double, so together they are about as long as the next.
        while done == Ok(!wanted) && pause < patience {
            tokio::time::sleep(pause).await;
            (pause, done) = (pause * 2, self.is_done(step, id).await?);
        }
        if done != Ok(wanted) {
            self.pending.push(id.to_owned());
            return Some(done.and(Err(
                "the site answered 202, and had not finished within `--timeout`".into(),
            )));
        }
        Some(done)
    }

    /// The answer to the undo request, and whether the action is still done afterwards.
    pub async fn undo(
        &mut self,
        step: &str,
        id: &str,
    ) -> (Option<Attempt>, Option<Result<bool, String>>) {
        self.undoing = true;
        self.created.retain(|created| created != id);
        let (answer, still_done) = match &self.action.undo {
            Some(undo) => {
                let answer = self.step(step, undo, id).await;
                let still_done = self.settle("done after undo?", id, &answer, false).await;
                (Some(answer), still_done)
            }
            None => (None, None),
        };
        let accepted = matches!(&answer, Some(Ok(answer)) if answer.succeeded());
        if !accepted
            || still_done == Some(Ok(true))
            || self.pending.iter().any(|pending| pending == id)
        {
            self.not_undone
                .push(format!("{}: {}", self.action.name, quote(id)));
        }
        (answer, still_done)
    }

    /// Undoes the rest, and returns every exchange and what is left.
    pub async fn clean_up(mut self) -> (Vec<Exchange>, Vec<String>) {
        while let Some(id) = self.created.pop() {
            self.undo("clean up", &id).await;
        }
        (self.exchanges, self.not_undone)
    }

    async fn send(
        &mut self,
        step: &str,
        path: &str,
        mut request: Request,
        caller: Caller,
    ) -> Attempt {
        let fetcher = &self.session.fetcher;
        if !self.undoing
            && (self.probes.interrupt.is_requested()
                || tokio::time::Instant::now() >= fetcher.deadline())
        {
            return Err("the scan was stopped before this step".into());
        }
        let method = request.method.clone();
        if caller != Caller::Owner {
            request.without = self.credentials.to_vec();
            if let TokenPlace::Header(name) = &self.action.token_place {
                request.without.extend(HeaderName::try_from(name));
            }
        }
        if let Some(token) = self.token_of(caller) {
            request = with_token(request, &self.action.token_place, token);
        }

        let outcome = fetcher.send(&request).await;
        self.exchanges.push(Exchange {
            action: self.action.name.clone(),
            step: step.to_owned(),
            request: format!("{method} {path}"),
            status: outcome.as_ref().ok().map(|response| response.head.status),
            answer: outcome.as_ref().map_or_else(
                |failure| failure.detail.clone(),
                |response| match response.head.is_success()
                    && request.method == reqwest::Method::GET
                {
                    // A log or a list has other people's records too.
                    true => format!("{} bytes", response.body.len()),
                    false => quote(String::from_utf8_lossy(&response.body)),
                },
            ),
        });
        let response = outcome.map_err(|failure| failure.detail)?;
        let json = json::from_bytes(&response.body).unwrap_or_default();
        let id = json
            .pointer(&self.action.id)
            .filter(|id| id.is_string() || id.is_number())
            .map(json_value::plain);
        let document = if json.is_null() {
            Document::parse(&response.body, None)
        } else {
            Document::default()
        };
        let challenge = challenges::challenge(
            &response.head,
            if json.is_null() { &response.body } else { b"" },
            &document,
        );
        // An empty id or a dot segment would turn an undo into a request for the whole collection.
        let id = id.filter(|id| !id.trim_matches('.').is_empty() && id.len() <= 200);
        let head = &response.head;
        let asks_to_sign_in = head
            .location()
            .is_some_and(|to| challenges::looks_like_sign_in(&to));
        let has_next_page = link_header::parse(head.all("link"), &head.url)
            .links
            .iter()
            .any(|link| link.rel == "next")
            || json["has_more"] == true
            || ["next", "next_cursor"]
                .iter()
                .any(|key| json_value::filled(&json[key]).is_some());
        Ok(Answer {
            status: head.status,
            json,
            id,
            challenge,
            asks_to_sign_in,
            has_next_page,
        })
    }
}
