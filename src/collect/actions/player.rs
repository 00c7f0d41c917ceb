//! The requests of one action, and the list of what they created.

use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde_json::Value;

use super::{Answer, Attempt, Probes, idempotency_key};
use crate::collect::session::Session;
use crate::collect::walls;
use crate::expectations::{Action, Step};
use crate::fetch::{Read, Request};
use crate::limits::PAGE_BYTES;
use crate::parse::html::Document;
use crate::parse::{json, link_header};
use crate::report::Exchange;
use crate::text::quote;

/// An id comes from the site, and must stay one path segment.
const ID_ESCAPES: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

const ACCEPTED: u16 = 202;
const PAYMENT_REQUIRED: u16 = 402;
const FIRST_POLL: Duration = Duration::from_millis(100);

pub struct Player<'a> {
    session: &'a Session,
    probes: &'a Probes,
    action: &'a Action,
    /// Ids that no undo has been sent for.
    created: Vec<String>,
    undoing: bool,
    /// Ids for which the site has accepted work and not finished it.
    pending: Vec<String>,
    exchanges: Vec<Exchange>,
    not_undone: Vec<String>,
}

impl<'a> Player<'a> {
    pub fn new(session: &'a Session, probes: &'a Probes, action: &'a Action) -> Self {
        Self {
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

    pub fn token(&self, variable: &Option<String>) -> Option<&'a str> {
        self.probes
            .tokens
            .get(variable.as_ref()?)
            .map(String::as_str)
    }

    /// Sends the action's own request, and notes what it may have created.
    pub async fn create(
        &mut self,
        step: &str,
        token: Option<&str>,
        key: &str,
        body: Option<String>,
    ) -> Attempt {
        let (request, sent_before) = (&self.action.request, self.exchanges.len());
        let is_whole = body == request.json.as_ref().map(Value::to_string);
        let attempt = self
            .send(step, &request.method, &request.path, token, Some(key), body)
            .await;
        let is_sound = token == self.token(&self.action.token_env) && is_whole;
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
        let in_json = Value::from(id).to_string();
        let body = step.json.as_ref().map(|json| {
            json.to_string()
                .replace("{id}", &in_json[1..in_json.len() - 1])
        });
        self.send(
            name,
            &step.method,
            &fill(&step.path, id),
            self.token(&self.action.token_env),
            Some(&idempotency_key()),
            body,
        )
        .await
    }

    pub async fn read(&mut self, step: &str, path: &str, id: &str) -> Attempt {
        self.send(
            step,
            "GET",
            &fill(path, id),
            self.token(&self.action.token_env),
            None,
            None,
        )
        .await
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
        method: &str,
        path: &str,
        token: Option<&str>,
        key: Option<&str>,
        body: Option<String>,
    ) -> Attempt {
        let fetcher = &self.session.fetcher;
        if !self.undoing
            && (self.probes.interrupt.is_requested()
                || tokio::time::Instant::now() >= fetcher.deadline())
        {
            return Err("the scan was stopped before this step".into());
        }
        let (page, query) = path
            .split_once('?')
            .map_or((path, None), |(page, query)| (page, Some(query)));
        let mut url = self.session.scope.url_of(page);
        url.set_query(query);
        let mut request = Request {
            method: Method::from_bytes(method.as_bytes()).unwrap_or_default(),
            probe: true,
            ..Request::get(url, Read::Whole(PAGE_BYTES))
        };
        request.headers.push((
            "accept",
            "application/json, application/problem+json".into(),
        ));
        request
            .headers
            .extend(token.map(|token| ("authorization", format!("Bearer {token}"))));
        request
            .headers
            .extend(key.map(|key| ("idempotency-key", key.to_owned())));
        request.headers.extend(
            body.as_ref()
                .map(|_| ("content-type", "application/json".into())),
        );
        request.body = body;

        let outcome = fetcher.send(&request).await;
        self.exchanges.push(Exchange {
            action: self.action.name.clone(),
            step: step.to_owned(),
            request: format!("{method} {path}"),
            status: outcome.as_ref().ok().map(|response| response.head.status),
            answer: outcome.as_ref().map_or_else(
                |failure| failure.detail.clone(),
                |response| quote(String::from_utf8_lossy(&response.body)),
            ),
        });
        let response = outcome.map_err(|failure| failure.detail)?;
        let json = json::from_bytes(&response.body).unwrap_or_default();
        let id = json
            .pointer(&self.action.id)
            .filter(|id| id.is_string() || id.is_number())
            .map(json::plain);
        let document = if json.is_null() {
            Document::parse(&response.body, None)
        } else {
            Document::default()
        };
        let challenge = walls::challenge(
            &response.head,
            if json.is_null() { &response.body } else { b"" },
            &document,
        );
        // An empty id or a dot segment would turn an undo into a request for the whole collection.
        let id = id.filter(|id| !id.trim_matches('.').is_empty() && id.len() <= 200);
        let head = &response.head;
        let asks_to_sign_in = head
            .location()
            .is_some_and(|to| walls::looks_like_sign_in(&to));
        let has_next_page = link_header::parse(head.all("link"), &head.url)
            .links
            .iter()
            .any(|link| link.rel == "next")
            || json["has_more"] == true
            || ["next", "next_cursor"]
                .iter()
                .any(|key| json::filled(&json[key]).is_some());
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

fn fill(path: &str, id: &str) -> String {
    path.replace("{id}", &utf8_percent_encode(id, ID_ESCAPES).to_string())
}
