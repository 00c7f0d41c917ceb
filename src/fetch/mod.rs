//! One request, from a served site or a directory, with its redirects.

mod body;
mod credentials;
mod directory;
mod fence;
mod guard;
mod health;
mod http;
mod message;
mod network;
mod pace;
mod recording;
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
use self::recording::Recording;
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
    Http(Arc<HttpSource>, Arc<Mutex<Recording>>),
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
    ) -> Self {
        let credentials = Arc::new(credentials);
        let http = HttpSource::new(network.clone(), guard, credentials.clone(), deadline);
        let source = Source::Http(Arc::new(http), Arc::default());
        Self {
            network,
            credentials,
            source,
            deadline,
            deadline_reached: Arc::default(),
        }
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

    /// For a scan in which nothing can block, so that no answer has to be judged again.
    pub fn without_recording(self) -> Self {
        if let Source::Http(_, recording) = &self.source {
            locked(recording).is_off = true;
        }
        self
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
                Source::Http(http, recording) => {
                    if let Some(response) = locked(recording).replay(request) {
                        return Ok(response);
                    }
                    let response = Box::pin(retry::send(http, request, with_query, None)).await?;
                    locked(recording).record(request, &response);
                    Ok(response)
                }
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

    /// From now on, a request that was answered before gets that answer.
    pub fn start_replaying(&self) {
        if let Source::Http(_, recording) = &self.source {
            locked(recording).begin_replay();
        }
    }

    /// Repeats the requests that were made for `urls`, and `with_errors` those that got an error. Their answers replace the
    /// recorded ones. Tells whether any differs.
    ///
    /// It comes as a new visitor by way of `root`, since a cookie would hold it to one variant of a page.
    pub async fn ask_again(&self, root: &Url, urls: &[Url], with_errors: bool) -> bool {
        let Source::Http(http, recording) = &self.source else {
            return false;
        };
        let requests = locked(recording).requests(urls, with_errors);
        if !requests.is_empty() && self.credentials.forget_cookies() {
            let unrecorded = Self {
                source: Source::Http(http.clone(), Arc::default()),
                ..self.clone()
            };
            let within_the_site =
                |next: &Url| (next.origin() == root.origin()).then(|| next.clone());
            // If it fails, so do the requests after it.
            let _ = unrecorded
                .get(Request::page(root.clone(), Read::Start(0)), within_the_site)
                .await;
        }
        locked(recording).is_replaying = true;
        let again = requests.iter().map(async |(request, status)| {
            match self
                .in_time(Box::pin(retry::send(http, request, true, Some(*status))))
                .await
            {
                Ok(Ok(response)) => locked(recording).record(request, &response),
                Ok(Err(_)) => {
                    locked(recording).forget(request);
                    true
                }
                Err(_) => false,
            }
        });
        join_all(again).await.contains(&true)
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
