//! `--run-actions`: plays each `[[action]]` against the target, and records what really happened.

mod filling;
mod player;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use reqwest::header::HeaderName;
use serde_json::Value;
use tokio::sync::RwLock;

use self::player::{Caller, Player};
use crate::crawl::challenges;
use crate::crawl::session::Session;
use crate::expectations::requests::{Action, PLACEHOLDER};
use crate::fetch::{Head, Read, Request};
use crate::snapshot::Exchange;

/// Lets Ctrl-C stop the probes, and wait until they have undone what they created.
#[derive(Default)]
pub struct Interrupt {
    requested: AtomicBool,
    /// Held for reading while an action may have something to undo.
    playing: RwLock<()>,
    left_behind: std::sync::Mutex<Vec<String>>,
}

impl Interrupt {
    /// Returns what could not be undone.
    pub async fn stop_and_wait(&self) -> Vec<String> {
        self.requested.store(true, Ordering::Relaxed);
        let _idle = self.playing.write().await;
        self.left_behind
            .lock()
            .map(|left| left.clone())
            .unwrap_or_default()
    }

    pub async fn until_idle(&self) {
        drop(self.playing.write().await);
    }

    fn is_requested(&self) -> bool {
        self.requested.load(Ordering::Relaxed)
    }
}

#[derive(Clone)]
pub struct Probes {
    /// The value of each token variable that the policy names.
    pub tokens: HashMap<String, String>,
    pub interrupt: Arc<Interrupt>,
}

/// The answer to one request of a probe.
#[derive(Clone, Debug)]
pub struct Answer {
    pub status: u16,
    /// Null when the body is not JSON.
    pub json: Value,
    pub id: Option<String>,
    pub challenge: Option<&'static str>,
    pub asks_to_sign_in: bool,
    pub has_next_page: bool,
}

impl Answer {
    pub fn succeeded(&self) -> bool {
        (200..300).contains(&self.status) && self.challenge.is_none()
    }
}

/// An answer, or why none came.
pub type Attempt = Result<Answer, String>;

/// What happened when an action was played. A step that was not reached is `None`.
pub struct Played {
    pub action: Action,
    pub without_token: Attempt,
    pub with_weak_token: Option<Attempt>,
    pub valid: Attempt,
    pub malformed: Attempt,
    pub repeated: Option<Attempt>,
    pub done_before_confirm: Option<Result<bool, String>>,
    pub confirmed: Option<Attempt>,
    pub done: Option<Result<bool, String>>,
    /// The log before the valid request; null if it was not read.
    pub earlier_log: Value,
    pub audit: Option<Attempt>,
    pub undone: Option<Attempt>,
    pub done_after_undo: Option<Result<bool, String>>,
    pub exchanges: Vec<Exchange>,
    pub not_undone: Vec<String>,
}

pub async fn play_all(session: &Session, probes: &Probes) -> Vec<Played> {
    probes
        .tokens
        .values()
        .for_each(|token| session.fetcher.credentials.add_secret(token));
    let _playing = probes.interrupt.playing.read().await;
    let (mut played, credentials) = (Vec::new(), application_credentials(session).await);
    for action in &session.wanted.actions {
        played.push(play(Player::new(session, probes, action, &credentials), action).await);
    }
    if let Ok(mut left_behind) = probes.interrupt.left_behind.lock() {
        left_behind.extend(played.iter().flat_map(|played| played.not_undone.clone()));
    }
    played
}

/// The user's headers without which the root still opens. The others are for a preview's wall, which every probe has to pass.
async fn application_credentials(session: &Session) -> Vec<HeaderName> {
    let mut spared = Vec::new();
    for name in session.fetcher.credentials.header_names() {
        let without = [&spared[..], std::slice::from_ref(name)].concat();
        let request = Request {
            without: without.clone(),
            ..Request::page(session.scope.base.clone(), Read::Start(0))
        };
        let root = session.get_on_target(request).await;
        let is_open = |head: &Head| head.is_success() && !challenges::looks_like_sign_in(&head.url);
        if root.is_ok_and(|root| is_open(&root.head)) {
            spared = without;
        }
    }
    spared
}

async fn play(mut player: Player<'_>, action: &Action) -> Played {
    let key = idempotency_key();
    let without_token = player
        .create("no token", Caller::Stranger, &idempotency_key(), true)
        .await;
    let with_weak_token = match action.weak_token_env {
        Some(_) => Some(
            player
                .create("weak token", Caller::Weak, &idempotency_key(), true)
                .await,
        ),
        None => None,
    };
    let malformed = player
        .create("malformed body", Caller::Owner, &idempotency_key(), false)
        .await;
    // An old entry may happen to hold the new id, above all where ids count from one.
    let earlier_log = match action
        .audit
        .as_ref()
        .filter(|path| !PLACEHOLDER.is_match(path))
    {
        Some(path) => player
            .read("audit log before", path, "")
            .await
            .map(|answer| answer.json)
            .unwrap_or_default(),
        None => Value::Null,
    };
    let valid = player
        .create("valid request", Caller::Owner, &key, true)
        .await;
    let id = valid
        .as_ref()
        .ok()
        .filter(|answer| answer.succeeded())
        .and_then(|answer| answer.id.clone());
    let mut played = Played {
        action: action.clone(),
        without_token,
        with_weak_token,
        valid,
        malformed,
        repeated: None,
        done_before_confirm: None,
        confirmed: None,
        done: None,
        earlier_log,
        audit: None,
        undone: None,
        done_after_undo: None,
        exchanges: Vec::new(),
        not_undone: Vec::new(),
    };
    if let Some(id) = &id {
        played.repeated = Some(
            player
                .create("same request again", Caller::Owner, &key, true)
                .await,
        );
        if let Some(confirm) = &action.confirm {
            played.done_before_confirm = player.is_done("done before confirm?", id).await;
            played.confirmed = Some(player.step("confirm", confirm, id).await);
        }
        played.done = player
            .settle(
                "done?",
                id,
                played.confirmed.as_ref().unwrap_or(&played.valid),
                true,
            )
            .await;
        if let Some(path) = &action.audit {
            played.audit = Some(player.read("audit log", path, id).await);
        }
        (played.undone, played.done_after_undo) = player.undo("undo", id).await;
    }
    (played.exchanges, played.not_undone) = player.clean_up().await;
    played
}

/// A version 4 UUID.
fn idempotency_key() -> String {
    let hex = format!("{:032x}", fastrand::u128(..));
    format!(
        "{}-{}-4{}-a{}-{}",
        &hex[..8],
        &hex[8..12],
        &hex[13..16],
        &hex[17..20],
        &hex[20..]
    )
}
