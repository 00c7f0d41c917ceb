//! One request, from a served site or a directory, with its redirects.

mod body;
mod credentials;
mod directory;
mod guard;
mod http;
mod message;
mod network;
mod pace;
mod tasks;

pub use credentials::{Credentials, SecretHeader, without_credentials};
pub use directory::{Directory, Overlay};
pub use guard::Guard;
pub use message::{Failure, Head, Read, Request, Response, Security};
pub use network::{Network, Options, read_certificates};
pub use tasks::{compute, compute_on, joined};

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::time::Instant;
use url::Url;

use self::http::HttpSource;
use crate::limits::REDIRECTS;
use crate::report::Reason;
use crate::text::quote;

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
    Http(Arc<HttpSource>),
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
    ) -> reqwest::Result<Self> {
        let credentials = Arc::new(credentials);
        let source = Source::Http(Arc::new(HttpSource::new(
            network.clone(),
            guard,
            credentials.clone(),
            deadline,
        )?));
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
            Source::Http(_) => None,
        }
    }

    pub fn requests(&self) -> u64 {
        match &self.source {
            Source::Http(http) => http.requests.load(Ordering::Relaxed),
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

    /// One exchange. A redirect is returned, not followed.
    pub async fn send(&self, request: &Request) -> Result<Response, Failure> {
        self.exchange(request, true).await
    }

    async fn exchange(&self, request: &Request, with_query: bool) -> Result<Response, Failure> {
        let answer = async {
            match &self.source {
                Source::Http(http) => http.send(request, with_query).await,
                Source::Directory { directory, mount } => {
                    directory.send(&self.network, mount, request).await
                }
            }
        };
        if request.probe {
            return answer.await;
        }
        if Instant::now() < self.deadline
            && let Ok(outcome) = tokio::time::timeout_at(self.deadline, answer).await
        {
            return outcome;
        }
        self.deadline_reached.store(true, Ordering::Relaxed);
        Err(Failure::lasting(
            Reason::Timeout,
            "the scan reached its deadline; raise `--deadline` or lower `--max-pages`",
        ))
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
