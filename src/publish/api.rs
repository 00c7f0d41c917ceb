//! A JSON API with a token: pagination, rate limits, and errors in the service's own words.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;
use url::Url;

use crate::fetch::{Network, read_up_to};
use crate::parse::link_header;
use crate::util::limits::{REPORT_BYTES, size_name};
use crate::util::text::quote;

const ATTEMPTS: u32 = 4;
const TIMEOUT: Duration = Duration::from_secs(60);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(600);
/// A job is not held up for an hourly limit.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const PAGES: usize = 100;

pub struct Api {
    client: reqwest::Client,
    /// With the token, which goes to the API's origin alone.
    headers: HeaderMap,
    /// It may have a path, as on GitHub Enterprise Server.
    base: Url,
}

pub struct Reply {
    pub status: u16,
    pub json: Value,
    next: Option<Url>,
    location: Option<Url>,
    body: Vec<u8>,
    limited_for: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Json,
    File,
}

impl Reply {
    async fn read(response: reqwest::Response, wanted: Wanted) -> reqwest::Result<Option<Self>> {
        let (url, status, headers) = (
            response.url().clone(),
            response.status(),
            response.headers().clone(),
        );
        let Some(body) = read_up_to(response, REPORT_BYTES).await? else {
            return Ok(None);
        };
        let json = match wanted {
            Wanted::File if status.is_success() => Value::Null,
            _ => serde_json::from_slice(&body).unwrap_or_default(),
        };
        let fields = headers
            .get_all("link")
            .iter()
            .filter_map(|field| field.to_str().ok());
        let next = link_header::parse(fields, &url)
            .links
            .into_iter()
            .find(|link| link.rel == "next");
        let location = headers.get("location").filter(|_| status.is_redirection());
        Ok(Some(Self {
            status: status.as_u16(),
            limited_for: rate_limit(status.as_u16(), &headers, &json),
            json,
            body,
            location: location.and_then(|to| url.join(to.to_str().ok()?).ok()),
            next: next.map(|link| link.target),
        }))
    }

    pub fn or_error(self) -> Result<Self> {
        let said = quote(
            self.json
                .get("message")
                .or(self.json.get("error"))
                .map(crate::util::json_value::plain)
                .unwrap_or_default(),
        );
        match self.status {
            200..300 => Ok(self),
            401 => bail!("the token was refused (401 {said})"),
            403 => bail!(
                "the token lacks permission, as the read-only token of a fork does (403 {said})"
            ),
            status => bail!("the API answered {status} {said}"),
        }
    }
}

pub fn encoded(text: &str) -> String {
    utf8_percent_encode(
        text,
        &const {
            NON_ALPHANUMERIC
                .remove(b'.')
                .remove(b'-')
                .remove(b'_')
                .remove(b'/')
        },
    )
    .to_string()
}

impl Api {
    pub fn new(network: &Network, base: &str, headers: &[(&'static str, &str)]) -> Result<Self> {
        let header = |(name, value): &(&'static str, &str)| {
            Some((
                HeaderName::from_static(name),
                HeaderValue::try_from(*value).ok()?,
            ))
        };
        let headers: HeaderMap = headers
            .iter()
            .map(header)
            .collect::<Option<_>>()
            .context("the token holds characters that a header cannot")?;
        let base = Url::parse(base)
            .with_context(|| format!("the API address {} is not a URL", quote(base)))?;
        Ok(Self {
            client: network.client_for(&base).read_timeout(TIMEOUT).build()?,
            headers,
            base,
        })
    }

    fn url(&self, path: &str) -> Result<Url> {
        Ok(Url::parse(&format!(
            "{}{path}",
            self.base.as_str().trim_end_matches('/')
        ))?)
    }

    pub async fn send(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Reply> {
        self.send_to(method, self.url(path)?, body, Wanted::Json)
            .await
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        Ok(self.send(Method::GET, path, None).await?.or_error()?.json)
    }

    /// Every item of a list.
    pub async fn list(&self, path: &str) -> Result<Vec<Value>> {
        let (items, is_whole) = self.pages(path, "", PAGES).await?;
        anyhow::ensure!(is_whole, "the list goes on beyond {PAGES} pages");
        Ok(items)
    }

    /// The items of its first pages. `pointer` is where a page has them.
    pub async fn list_start(&self, path: &str, pointer: &str, pages: usize) -> Result<Vec<Value>> {
        Ok(self.pages(path, pointer, pages).await?.0)
    }

    /// Also says whether those are all.
    async fn pages(&self, path: &str, pointer: &str, pages: usize) -> Result<(Vec<Value>, bool)> {
        let (mut items, mut url) = (Vec::new(), self.url(path)?);
        url.query_pairs_mut().append_pair("per_page", "100");
        for _ in 0..pages {
            let mut reply = self
                .send_to(Method::GET, url, None, Wanted::Json)
                .await?
                .or_error()?;
            let Some(Value::Array(page)) = reply.json.pointer_mut(pointer) else {
                bail!("the API's answer is not a list")
            };
            items.append(page);
            match reply.next {
                Some(next) if next.origin() == self.base.origin() => url = next,
                Some(_) => bail!("the API's next page is on another host"),
                None => return Ok((items, true)),
            }
        }
        Ok((items, false))
    }

    /// A file, from the store that the API may redirect to. None if it is gone.
    pub async fn download(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let mut reply = self
            .send_to(Method::GET, self.url(path)?, None, Wanted::File)
            .await?;
        if let Some(store) = reply.location.take() {
            reply = self.send_to(Method::GET, store, None, Wanted::File).await?;
        }
        match reply.status {
            404 | 410 => Ok(None),
            _ => Ok(Some(reply.or_error()?.body)),
        }
    }

    async fn send_to(
        &self,
        method: Method,
        url: Url,
        body: Option<&Value>,
        wanted: Wanted,
    ) -> Result<Reply> {
        // A POST that failed on the way may have been carried out, and a second one would post twice.
        let may_repeat = method != Method::POST;
        let mut attempt = 0;
        loop {
            attempt += 1;
            let back_off =
                (may_repeat && attempt < ATTEMPTS).then(|| Duration::from_millis(250) * attempt);
            let request = self.request(method.clone(), url.clone(), body, wanted);
            let wait = match async { Reply::read(request.send().await?, wanted).await }.await {
                Err(error) => back_off.ok_or_else(|| {
                    anyhow!(error.without_url()).context("the API could not be reached")
                })?,
                Ok(None) => bail!(
                    "the API's answer is beyond the limit of {}",
                    size_name(REPORT_BYTES)
                ),
                Ok(Some(reply)) => match (reply.limited_for, back_off) {
                    (Some(wait), _) if wait <= LONGEST_WAIT && attempt < ATTEMPTS => wait,
                    (Some(wait), _) => bail!(
                        "the API's rate limit is reached, for another {} s",
                        wait.as_secs()
                    ),
                    (None, Some(wait)) if reply.status >= 500 => wait,
                    _ => return Ok(reply),
                },
            };
            tokio::time::sleep(wait).await;
        }
    }

    fn request(
        &self,
        method: Method,
        url: Url,
        body: Option<&Value>,
        wanted: Wanted,
    ) -> reqwest::RequestBuilder {
        let is_the_api = url.origin() == self.base.origin();
        let request = self
            .client
            .request(method, url)
            .headers(if is_the_api {
                self.headers.clone()
            } else {
                HeaderMap::new()
            })
            .timeout(if wanted == Wanted::File {
                DOWNLOAD_TIMEOUT
            } else {
                TIMEOUT
            });
        match body {
            Some(body) => request
                .header("content-type", "application/json")
                .body(body.to_string()),
            None => request,
        }
    }
}

/// How long to wait, if this answer is a rate limit. GitHub sends those as 403 too.
fn rate_limit(status: u16, headers: &HeaderMap, json: &Value) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.trim().parse::<u64>().ok();
    let until_reset = || {
        number("x-ratelimit-reset")?
            .checked_add(1)
            .map(|reset| reset.saturating_sub(jiff::Timestamp::now().as_second().unsigned_abs()))
    };
    let says_so = status == 429
        || json["message"]
            .as_str()
            .is_some_and(|message| message.contains("rate limit"));
    let seconds = number("retry-after")
        .or_else(|| until_reset().filter(|_| number("x-ratelimit-remaining") == Some(0)))
        .or(says_so.then_some(60));
    seconds
        .filter(|_| matches!(status, 403 | 429))
        .map(Duration::from_secs)
}
