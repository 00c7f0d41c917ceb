//! A request, its response, and the ways in which it can fail.

use std::borrow::Cow;
use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use reqwest::Method;
use reqwest::header::{HeaderMap, HeaderName};
use tokio::sync::OwnedSemaphorePermit;
use url::Url;

use crate::parse::media_type::MediaType;
use crate::snapshot::Reason;
use crate::util::limits::{PAGE_BYTES, size_name};
use crate::web::status::CHALLENGE_HEADERS;

/// How much of a body is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Read {
    /// All of it, or fail beyond this size.
    Whole(usize),
    /// Up to this size, and drop the rest.
    Start(usize),
    /// All of it if it may be HTML, else nothing.
    HtmlOnly,
}

impl Read {
    /// The size to read up to for an answer, and whether more than that is an error.
    pub fn plan(self, status: u16, content_type: &str) -> (usize, bool) {
        const ERROR_PAGE_BYTES: usize = 256 * 1024;
        match self {
            _ if !(200..300).contains(&status) => (ERROR_PAGE_BYTES, false),
            Self::Whole(limit) => (limit, true),
            Self::Start(limit) => (limit, false),
            Self::HtmlOnly if content_type.to_ascii_lowercase().contains("html") => {
                (PAGE_BYTES, true)
            }
            Self::HtmlOnly if content_type.is_empty() => (ERROR_PAGE_BYTES, false),
            Self::HtmlOnly => (0, false),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub read: Read,
    /// Sent besides, or in place of, the usual headers.
    pub headers: Vec<(Cow<'static, str>, String)>,
    pub body: Option<String>,
    /// An action probe: it is sent once, even after the deadline, and sets its own `Authorization`.
    pub probe: bool,
    /// Of the user's headers, those that are left out.
    pub without: Vec<HeaderName>,
    /// A stream of events need not end. It is read until this says of some whole events that they are enough.
    pub until: Option<fn(&[u8]) -> bool>,
}

impl Request {
    pub fn get(url: Url, read: Read) -> Self {
        Self {
            method: Method::GET,
            url,
            read,
            headers: Vec::new(),
            body: None,
            probe: false,
            without: Vec::new(),
            until: None,
        }
    }

    pub fn page(url: Url, read: Read) -> Self {
        Self::get(url, read)
            .with_header("accept", "text/html,application/xhtml+xml;q=0.9,*/*;q=0.5")
    }

    pub fn accepts(&self) -> &str {
        let accept = self.headers.iter().find(|(name, _)| *name == "accept");
        accept.map_or("*/*", |(_, value)| value)
    }

    /// It only asks for a page or a file, so it can be sent at any time and means the same.
    pub fn is_plain(&self) -> bool {
        self.method == Method::GET
            && !self.probe
            && self.url.query().is_none()
            && self.without.is_empty()
            && self.headers.iter().all(|(name, _)| *name == "accept")
    }

    pub fn with_header(
        mut self,
        name: impl Into<Cow<'static, str>>,
        value: impl Into<String>,
    ) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Security {
    Plain,
    Tls12,
    Tls13,
    /// TLS of a version that cannot be read, as through a proxy.
    Unreadable,
}

/// All of an answer but its body.
#[derive(Clone, Debug)]
pub struct Head {
    pub url: Url,
    pub status: u16,
    pub headers: HeaderMap,
    /// The redirects that led here.
    pub hops: Vec<(Url, u16)>,
    /// Where a redirect led that was not followed.
    pub not_followed: Option<Url>,
    pub security: Security,
    pub private_address: bool,
    pub ttfb: Duration,
    /// The file that a directory answered with.
    pub file: Option<PathBuf>,
}

impl Head {
    pub fn new(url: Url, status: u16, headers: HeaderMap) -> Self {
        Self {
            url,
            status,
            headers,
            hops: Vec::new(),
            not_followed: None,
            security: Security::Plain,
            private_address: true,
            ttfb: Duration::ZERO,
            file: None,
        }
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Each field of that name. Bytes outside ASCII are common in `Link` titles and `Location`.
    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.headers.get_all(name).iter().map(|value| {
            value
                .as_bytes()
                .utf8_chunks()
                .next()
                .map_or("", |chunk| chunk.valid())
        })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    /// The vendor of a bot challenge or a block, where the headers show one.
    pub fn challenger(&self) -> Option<&'static str> {
        let known = CHALLENGE_HEADERS
            .iter()
            .find(|(name, _)| self.headers.contains_key(*name));
        known.map(|(_, vendor)| *vendor)
    }

    pub fn media_type(&self) -> MediaType {
        MediaType::parse(self.header("content-type").unwrap_or_default())
    }

    pub fn location(&self) -> Option<Url> {
        let mut target = self
            .url
            .join(
                self.header("location")
                    .filter(|_| matches!(self.status, 301..=303 | 307 | 308))?,
            )
            .ok()?;
        target.set_fragment(None);
        Some(target)
    }
}

#[derive(Debug)]
pub struct Response {
    pub head: Head,
    pub body: Bytes,
    /// The body went on beyond what was read.
    pub truncated: bool,
    /// Held while a large body is in memory.
    pub _room: Option<OwnedSemaphorePermit>,
}

impl Response {
    pub fn empty(head: Head) -> Self {
        Self {
            head,
            body: Bytes::new(),
            truncated: false,
            _room: None,
        }
    }

    /// Drops the body, and gives back the room that it took.
    pub fn into_head(self) -> Head {
        self.head
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub reason: Reason,
    pub detail: String,
    /// Asking again may work.
    pub transient: bool,
}

impl Failure {
    pub fn lasting(reason: Reason, detail: impl Into<String>) -> Self {
        Self {
            reason,
            detail: detail.into(),
            transient: false,
        }
    }

    pub fn transient(reason: Reason, detail: impl Into<String>) -> Self {
        Self {
            reason,
            detail: detail.into(),
            transient: true,
        }
    }

    pub fn too_large(limit: usize) -> Self {
        Self::lasting(
            Reason::TooLarge,
            format!("the body is beyond the limit of {}", size_name(limit)),
        )
    }
}
