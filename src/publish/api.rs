//! A JSON API with a token: pagination, rate limits, and errors in the service's own words.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use reqwest::Method;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;
use url::Url;

use crate::fetch::Network;
use crate::parse::link_header;
use crate::text::quote;

const ATTEMPTS: u32 = 4;
const TIMEOUT: Duration = Duration::from_secs(60);
/// A job is not held up for an hourly limit.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const PAGES: usize = 100;

pub struct Api {
    client: reqwest::Client,
    /// It may have a path, as on GitHub Enterprise Server.
    base: Url,
}

pub struct Reply {
    pub status: u16,
    pub json: Value,
    next: Option<Url>,
}

impl Reply {
    pub fn or_error(self) -> Result<Self> {
        let said = quote(
            self.json
                .get("message")
                .or(self.json.get("error"))
                .map(crate::parse::json::plain)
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
            client: network
                .client()
                .default_headers(headers)
                .timeout(TIMEOUT)
                .build()?,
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
        self.send_to(method, self.url(path)?, body).await
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        Ok(self.send(Method::GET, path, None).await?.or_error()?.json)
    }

    /// Every item of a list. The token follows a `next` link only within the API's origin.
    pub async fn list(&self, path: &str) -> Result<Vec<Value>> {
        let (mut items, mut url) = (Vec::new(), self.url(path)?);
        url.query_pairs_mut().append_pair("per_page", "100");
        for _ in 0..PAGES {
            let reply = self.send_to(Method::GET, url, None).await?.or_error()?;
            let Value::Array(page) = reply.json else {
                bail!("the API's answer is not a list")
            };
            items.extend(page);
            match reply.next {
                Some(next) if next.origin() == self.base.origin() => url = next,
                Some(_) => bail!("the API's next page is on another host"),
                None => return Ok(items),
            }
        }
        bail!("the list goes on beyond {PAGES} pages")
    }

    async fn send_to(&self, method: Method, url: Url, body: Option<&Value>) -> Result<Reply> {
        // A POST that failed on the way may have been carried out, and a second one would post twice.
        let may_repeat = method != Method::POST;
        let mut attempt = 0;
        loop {
            attempt += 1;
            let request = self.client.request(method.clone(), url.clone());
            let request = body.into_iter().fold(request, |request, body| {
                request
                    .header("content-type", "application/json")
                    .body(body.to_string())
            });
            let back_off =
                (may_repeat && attempt < ATTEMPTS).then(|| Duration::from_millis(250) * attempt);
            let wait = match request.send().await {
                Err(error) => back_off.ok_or_else(|| {
                    anyhow!(error.without_url()).context("the API could not be reached")
                })?,
                Ok(response) => {
                    let (status, headers) =
                        (response.status().as_u16(), response.headers().clone());
                    let json: Value =
                        serde_json::from_slice(&response.bytes().await.unwrap_or_default())
                            .unwrap_or_default();
                    match (rate_limit(status, &headers, &json), back_off) {
                        (Some(wait), _) if wait <= LONGEST_WAIT && attempt < ATTEMPTS => wait,
                        (Some(wait), _) => bail!(
                            "the API's rate limit is reached, for another {} s",
                            wait.as_secs()
                        ),
                        (None, Some(wait)) if status >= 500 => wait,
                        _ => {
                            let links = link_header::parse(
                                headers
                                    .get_all("link")
                                    .iter()
                                    .filter_map(|field| field.to_str().ok()),
                                &url,
                            )
                            .links;
                            return Ok(Reply {
                                status,
                                json,
                                next: links
                                    .into_iter()
                                    .find(|link| link.rel == "next")
                                    .map(|link| link.target),
                            });
                        }
                    }
                }
            };
            tokio::time::sleep(wait).await;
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
