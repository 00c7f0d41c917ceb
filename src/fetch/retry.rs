//! When a request is sent again, and how long a host that is away is waited for.

use std::time::{Duration, SystemTime};

use tokio::time::{Instant, sleep};

use super::http::{HttpSource, Route};
use super::pace::Refusal;
use super::{Failure, Head, Request, Response, health};
use crate::snapshot::Reason;
use crate::util::lock::locked;
use crate::web::status::is_about_the_host;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// Up to half as much again, so that requests that failed together do not come back together.
const LATER_PAUSE: Duration = Duration::from_secs(2);
/// Tries beyond `--retries`, for a request that the pace is probably to blame for.
const EXCUSED_TRIES: u32 = 6;
/// How long a host may answer nothing before it is down.
const PATIENCE: Duration = Duration::from_secs(8);
/// Many limits are counted by the minute.
const PATIENCE_WITH_A_LIMIT: Duration = Duration::from_secs(70);
const POLL: Duration = Duration::from_secs(1);

type Outcome = Result<Response, Failure>;

/// A way of failing that may pass.
#[derive(Clone, Copy, PartialEq)]
enum Setback {
    Limited,
    /// The host or its gateway says that it cannot take the request.
    Busy,
    Dropped,
    TimedOut,
    /// The page's own, if it lasts.
    Error,
}

#[derive(PartialEq)]
enum Next {
    TryAgain,
    GiveUp,
}

impl Setback {
    fn of(outcome: &Outcome) -> Option<Self> {
        let head = match outcome {
            Ok(response) => &response.head,
            Err(failure) if !failure.transient => return None,
            Err(failure) if failure.reason == Reason::Timeout => return Some(Self::TimedOut),
            Err(_) => return Some(Self::Dropped),
        };

        match head.status {
            ..400 | 501 => None,
            // No wait clears it.
            _ if head.challenger().is_some() => None,
            429 => Some(Self::Limited),
            status if is_about_the_host(status) => Some(Self::Busy),
            500.. => Some(Self::Error),
            _ => None,
        }
    }

    /// Hosts give these to a client that asks too often.
    fn may_be_a_limit(self) -> bool {
        matches!(self, Self::Limited | Self::Busy | Self::Dropped)
    }
}

/// One request on its way through its tries.
struct Attempts<'a> {
    source: &'a HttpSource,
    route: Route,
    request: &'a Request,
    known_error: Option<u16>,
    tries: u32,
    excused: u32,
    was_refused: bool,
}

/// `earlier` is the status that it has had before. A page's own error that comes again is not tried any further.
pub async fn send(
    source: &HttpSource,
    request: &Request,
    with_query: bool,
    earlier: Option<u16>,
) -> Outcome {
    let route = find_route(source, request, with_query).await?;
    let host = route.host.clone();
    // A probe may create something, so it is sent once, and whatever became of other requests.
    if request.probe {
        let _turn = host.pacer.turn().await;
        return source.attempt(&route, request).await;
    }
    let attempts = Attempts {
        source,
        route,
        request,
        known_error: earlier.filter(|status| *status >= 500 && !is_about_the_host(*status)),
        tries: 0,
        excused: 0,
        was_refused: false,
    };
    let outcome = host.health.unless_down(attempts.run()).await;
    if outcome.is_err() && host.health.is_down() {
        locked(&source.lost).insert(request.url.origin());
    }
    outcome
}

/// A name lookup may fail in passing too.
async fn find_route(
    source: &HttpSource,
    request: &Request,
    with_query: bool,
) -> Result<Route, Failure> {
    for _ in 0..source.retries() {
        match source.route(&request.url, with_query).await {
            Err(failure) if failure.transient => sleep(FIRST_PAUSE).await,
            settled => return settled,
        }
    }
    source.route(&request.url, with_query).await
}

impl Attempts<'_> {
    async fn run(mut self) -> Outcome {
        let host = self.route.host.clone();
        loop {
            let turn = host.pacer.turn().await;
            let sent = Instant::now();
            let outcome = self.source.attempt(&self.route, self.request).await;
            drop(turn);
            if outcome
                .as_ref()
                .is_ok_and(|response| Some(response.head.status) == self.known_error)
            {
                return outcome;
            }
            let Some(setback) = Setback::of(&outcome) else {
                if let Ok(response) = &outcome {
                    host.pacer.answered(self.was_refused);
                    host.health.answered(self.request, sent, &response.head);
                }
                return outcome;
            };
            let asked_pause = outcome
                .as_ref()
                .ok()
                .and_then(|response| retry_after(&response.head));
            if !self.may_try_again(setback, sent)
                || Box::pin(self.wait(setback, asked_pause)).await? == Next::GiveUp
            {
                return outcome;
            }
        }
    }

    fn may_try_again(&mut self, setback: Setback, sent: Instant) -> bool {
        let (host, retries) = (&self.route.host, self.source.retries());
        self.tries += 1;

        if setback.may_be_a_limit() {
            self.was_refused = true;
            let refusal = Refusal {
                sent,
                try_number: self.tries,
                names_a_limit: setback == Setback::Limited,
            };
            let is_excused = host.pacer.refused(refusal) && self.excused < EXCUSED_TRIES;
            self.excused += u32::from(is_excused);
        }
        let has_tries_left = self.tries <= retries + self.excused;
        if !has_tries_left {
            host.health.gave_up();
            if setback.may_be_a_limit() {
                host.pacer.gave_up();
            }
        }
        has_tries_left
    }

    /// Waits until another try makes sense. The error is that the host is down.
    async fn wait(&self, setback: Setback, asked_pause: Option<Duration>) -> Result<Next, Failure> {
        let (host, failed_at) = (&self.route.host, Instant::now());

        match asked_pause.map(|pause| self.end_of(pause, setback)) {
            Some(Some(resume)) => host.pacer.pause_until(resume),
            Some(None) if setback != Setback::Error => {
                // If the whole host is closed for that long, nothing more is asked of it.
                if host.health.witness().is_some() {
                    self.until_the_host_is_up(setback, failed_at).await?;
                }
                return Ok(Next::GiveUp);
            }
            _ => {}
        }
        let pauses = setback == Setback::Limited || !host.health.faults_tend_to_last();
        if pauses {
            sleep(FIRST_PAUSE).await;
        }
        // One failure is nothing unusual. After more, or a costly one, no try is spent on a host that is away.
        let is_suspect = self.tries >= self.source.retries().min(2) || setback == Setback::TimedOut;
        if is_suspect && self.until_the_host_is_up(setback, failed_at).await? == Next::GiveUp {
            return Ok(Next::GiveUp);
        }
        if pauses && self.tries > 1 {
            sleep(LATER_PAUSE.mul_f64(1.0 + fastrand::f64() / 2.0)).await;
        }
        Ok(Next::TryAgain)
    }

    /// None if the pause that the host asks for is not worth waiting out.
    fn end_of(&self, pause: Duration, setback: Setback) -> Option<Instant> {
        let is_closed_for_long = setback != Setback::Limited && pause > PATIENCE_WITH_A_LIMIT;
        Instant::now()
            .checked_add(pause)
            .filter(|&end| end < self.source.deadline && !is_closed_for_long)
    }

    /// Asks for something that the host has answered before, until it does so again. If it never does, it is down.
    /// Of a host that has answered nothing yet, the request itself is asked.
    async fn until_the_host_is_up(
        &self,
        setback: Setback,
        failed_at: Instant,
    ) -> Result<Next, Failure> {
        let host = &self.route.host;
        let _watch = host.health.watch.lock().await;
        let witness = host.health.witness();
        if witness.is_none() && !matches!(setback, Setback::Limited | Setback::Busy) {
            return Ok(Next::TryAgain);
        }
        let question = witness.as_ref().unwrap_or(self.request);
        while !host.health.has_answered_since(failed_at) {
            host.pacer.start().await;
            let sent = Instant::now();
            let outcome = self.source.attempt(&self.route, question).await;
            let head = outcome.as_ref().ok().map(|answer| &answer.head);
            let Some(setback) = Setback::of(&outcome) else {
                head.into_iter()
                    .for_each(|head| host.health.answered(question, sent, head));
                break;
            };
            let patience = match setback {
                Setback::Limited if witness.is_some() => PATIENCE_WITH_A_LIMIT,
                _ => PATIENCE,
            };
            let asked_pause = head.and_then(retry_after);
            let is_closed = asked_pause.is_some_and(|pause| self.end_of(pause, setback).is_none());
            if host.health.has_answered_since(failed_at) {
                break;
            } else if failed_at.elapsed() < patience && !is_closed {
                sleep(asked_pause.unwrap_or(POLL).clamp(POLL, patience)).await;
            } else if witness.is_some() {
                host.health.declare_down();
                return Err(health::down());
            } else {
                return Ok(Next::GiveUp);
            }
        }
        Ok(Next::TryAgain)
    }
}

fn retry_after(head: &Head) -> Option<Duration> {
    let value = head.header("retry-after")?.trim();
    let until_date = || {
        let date = httpdate::parse_http_date(value).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    };
    value
        .parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(until_date)
}
