//! One request, from a served site or a directory, with its redirects.

mod body;
mod credentials;
mod directory;
mod fence;
mod guard;
mod health;
mod http;
mod ledger;
mod message;
mod network;
mod pace;
mod retry;
mod tasks;

pub use body::read_up_to;
pub use credentials::{Credentials, SecretHeader, without_credentials};
pub use directory::{Directory, Overlay, is_refresh_stub};
pub use guard::Guard;
pub use health::DOWN_NOTE;
pub use message::{Failure, Head, Read, Request, Response, Security};
pub use network::{Network, Options, read_certificates};
pub use tasks::{compute, joined};

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use tokio::time::Instant;
use url::Url;

use self::http::HttpSource;
use self::ledger::Ledger;
use crate::snapshot::Reason;
use crate::util::limits::{REDIRECTS, URL_BYTES, size_name};
use crate::util::lock::locked;
use crate::util::text::quote;

#[derive(Clone)]
pub struct Fetcher {
    pub network: Arc<Network>,
    pub credentials: Arc<Credentials>,
    source: Source,
    deadline: Instant,
    deadline_reached: Arc<AtomicBool>,
}

#[derive(Clone)]
enum Source {
    Http(Arc<HttpSource>, Arc<Mutex<Ledger>>),
    Directory {
        directory: Arc<Directory>,
        mount: Url,
    },
}

impl Fetcher {
    pub fn http(
        network: Arc<Network>,
        guard: Guard,
        credentials: Credentials,
        deadline: Instant,
        doubts_any_error: bool,
    ) -> reqwest::Result<Self> {
        let credentials = Arc::new(credentials);
        let mut http = HttpSource::new(network.clone(), guard, credentials.clone(), deadline)?;
        http.doubts_any_error = doubts_any_error;
        let source = Source::Http(Arc::new(http), Arc::default());
        Ok(Self {
            network,
            credentials,
            source,
            deadline,
            deadline_reached: Arc::default(),
        })
    }

    pub fn directory(
        network: Arc<Network>,
        directory: Arc<Directory>,
        mount: Url,
        deadline: Instant,
    ) -> Self {
        let credentials = Arc::new(Credentials::new(&mount, &[]));
        Self {
            network,
            credentials,
            source: Source::Directory { directory, mount },
            deadline,
            deadline_reached: Arc::default(),
        }
    }

    /// The same directory, served at another URL.
    pub fn mounted_at(mut self, url: &Url) -> Self {
        if let Source::Directory { mount, .. } = &mut self.source {
            mount.clone_from(url);
        }
        self
    }

    pub fn served_directory(&self) -> Option<&Arc<Directory>> {
        match &self.source {
            Source::Directory { directory, .. } => Some(directory),
            Source::Http(..) => None,
        }
    }

    pub fn requests(&self) -> u64 {
        match &self.source {
            Source::Http(http, _) => http.requests.load(Ordering::Relaxed),
            Source::Directory { .. } => 0,
        }
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    /// Whether the deadline has stopped a request.
    pub fn deadline_reached(&self) -> bool {
        self.deadline_reached.load(Ordering::Relaxed)
    }

    /// Whether the host of `url` has been down since this was last asked.
    pub fn take_outage(&self, url: &Url) -> bool {
        match &self.source {
            Source::Http(http, _) => locked(&http.lost).remove(&url.origin()),
            Source::Directory { .. } => false,
        }
    }

    /// One exchange. A redirect is returned, not followed.
    pub async fn send(&self, request: &Request) -> Result<Response, Failure> {
        self.exchange(request, true).await
    }

    async fn exchange(&self, request: &Request, with_query: bool) -> Result<Response, Failure> {
        let answer = async {
            match &self.source {
                Source::Http(http, ledger) => Box::pin(retry::send(http, request, with_query))
                    .await
                    .inspect(|response| locked(ledger).enter(request, response)),
                Source::Directory { directory, mount } => {
                    directory.send(&self.network, mount, request).await
                }
            }
        };
        if request.probe {
            return answer.await;
        }
        self.in_time(answer).await?
    }

    /// Work on what was fetched, which the deadline does not wait for. Work on few bytes is done in place: it holds up
    /// no socket for long, and the bytes are still in this core's cache.
    pub async fn compute<T: Send + 'static>(
        &self,
        bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Failure> {
        const FEW: usize = 256 * 1024;
        if bytes <= FEW {
            Ok(work())
        } else {
            self.in_time(compute(work)).await
        }
    }

    pub async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T, Failure> {
        if Instant::now() < self.deadline
            && let Ok(outcome) = tokio::time::timeout_at(self.deadline, work).await
        {
            return Ok(outcome);
        }
        self.deadline_reached.store(true, Ordering::Relaxed);
        Err(Failure::lasting(
            Reason::Timeout,
            "the scan reached its deadline; raise `--deadline` or lower `--max-pages`",
        ))
    }

    /// Asks again for those of `urls` that it has asked for, and `with_errors` for what answered with an error.
    /// Gives one whose answer the host does not repeat. Past the deadline, every answer stands.
    pub async fn first_to_answer_otherwise(&self, urls: &[Url], with_errors: bool) -> Option<Url> {
        let Source::Http(_, ledger) = &self.source else {
            return None;
        };
        let questions = locked(ledger).questions(urls, with_errors);
        let again = questions.into_iter().map(async |question| {
            let differs = match self.send(&question.request).await {
                Ok(response) => question.was_answered_unlike(&response),
                Err(_) => !self.deadline_reached(),
            };
            differs.then_some(question.request.url)
        });
        join_all(again).await.into_iter().flatten().next()
    }

    /// Follows redirects to wherever `route` sends them. One that it declines ends the chain, as `not_followed`.
    pub async fn get(
        &self,
        mut request: Request,
        route: impl Fn(&Url) -> Option<Url>,
    ) -> Result<Response, Failure> {
        let (mut hops, mut with_query) = (Vec::new(), true);
        for _ in 0..=REDIRECTS {
            let mut response = Box::pin(self.exchange(&request, with_query)).await?;
            let mut location = response.head.location();
            location
                .iter_mut()
                .for_each(|location| self.credentials.strip_query(location));
            let Some(next) = location.as_ref().and_then(&route) else {
                response.head.not_followed = response.head.not_followed.or(location);
                response.head.hops = hops;
                return Ok(response);
            };
            // Each relative link of the page would be as long.
            if next.path().len() > URL_BYTES {
                let limit = size_name(URL_BYTES);
                return Err(Failure::lasting(
                    Reason::TooLarge,
                    format!("it redirects to a path beyond the limit of {limit}"),
                ));
            }
            let sets_cookie = response.head.headers.contains_key("set-cookie");
            if next == request.url && sets_cookie && with_query {
                // The site took the query token for a cookie, and sends us back without it.
                with_query = false;
                self.credentials.spend_query();
                continue;
            }
            with_query &= !sets_cookie;
            if let Source::Http(_, ledger) = &self.source {
                locked(ledger).enter_redirect(&request.url, &next);
            }
            hops.push((
                std::mem::replace(&mut request.url, next),
                response.head.status,
            ));
        }
        let last = quote(without_credentials(&request.url).path());
        let how = if hops.iter().any(|(url, _)| *url == request.url) {
            "loop".into()
        } else {
            format!("go on beyond the limit of {REDIRECTS}")
        };
        Err(Failure::lasting(
            Reason::Redirect,
            format!("the redirects {how}, through {last}; fix the redirect rules"),
        ))
    }
}
