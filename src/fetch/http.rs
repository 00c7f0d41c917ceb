//! One exchange over HTTP, with pacing, retries and time limits.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use reqwest::header::{ACCEPT, ACCEPT_ENCODING, AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use tokio::time::{Instant, timeout};

use super::guard::Guard;
use super::{Credentials, Failure, Head, Network, Request, Response, Security, body};
use crate::report::Reason;
use crate::text::quote;

const FIRST_BACK_OFF: Duration = Duration::from_millis(200);

pub struct HttpSource {
    network: Arc<Network>,
    client: reqwest::Client,
    /// It knows no proxy.
    loopback_client: reqwest::Client,
    guard: Guard,
    credentials: Arc<Credentials>,
    deadline: Instant,
    pub requests: AtomicU64,
}

impl HttpSource {
    pub fn new(
        network: Arc<Network>,
        guard: Guard,
        credentials: Arc<Credentials>,
        deadline: Instant,
    ) -> reqwest::Result<Self> {
        let build = |client: reqwest::ClientBuilder| {
            client
                .dns_resolver(guard.clone())
                .tls_info(true)
                .http1_max_headers(500)
                .http1_allow_obsolete_multiline_headers_in_responses(true)
                .http1_ignore_invalid_headers_in_responses(true)
                .http2_max_header_list_size(256 * 1024)
                .build()
        };
        Ok(Self {
            client: build(network.client())?,
            loopback_client: build(network.client().no_proxy())?,
            network,
            guard,
            credentials,
            deadline,
            requests: 0.into(),
        })
    }

    /// A source that ignores the machine's proxy variables.
    #[cfg(test)]
    pub fn direct(network: Arc<Network>, guard: Guard) -> Self {
        let client = network
            .client()
            .no_proxy()
            .dns_resolver(guard.clone())
            .build()
            .unwrap();
        let credentials = Arc::new(Credentials::new(
            &"http://unused.example".parse().unwrap(),
            &[],
        ));
        Self {
            client,
            ..Self::new(
                network,
                guard,
                credentials,
                Instant::now() + Duration::from_secs(60),
            )
            .unwrap()
        }
    }

    fn client_for(&self, url: &url::Url) -> &reqwest::Client {
        if crate::web::address::is_loopback(url) {
            &self.loopback_client
        } else {
            &self.client
        }
    }

    pub async fn send(&self, request: &Request, with_query: bool) -> Result<Response, Failure> {
        let retries = if request.probe {
            0
        } else {
            self.network.options.retries
        };
        let mut attempt = 0;
        loop {
            let outcome = self.attempt(request, with_query).await;
            let again = outcome.as_ref().map_or_else(
                |failure| failure.transient,
                |response| is_transient(&response.head),
            );
            if !again || attempt >= retries {
                return outcome;
            }
            let asked = outcome
                .as_ref()
                .ok()
                .and_then(|response| retry_after(&response.head));
            let resume = Instant::now()
                .checked_add(asked.unwrap_or(FIRST_BACK_OFF * 2_u32.pow(attempt.min(6))));
            let Some(resume) = resume.filter(|&resume| resume < self.deadline) else {
                return outcome;
            };
            if let (Ok(response), Some(_)) = (outcome, asked) {
                self.network
                    .pacer(&request.url, response.head.private_address)
                    .pause_until(resume)
                    .await;
            }
            tokio::time::sleep_until(resume).await;
            attempt += 1;
        }
    }

    async fn attempt(&self, request: &Request, with_query: bool) -> Result<Response, Failure> {
        let allowed = self.network.options.timeout;
        let private_address = timeout(allowed, self.guard.admit(&request.url))
            .await
            .map_err(|_| timed_out(&self.network))??;
        let pacer = self.network.pacer(&request.url, private_address);
        let _turn = pacer.turn().await;
        self.requests.fetch_add(1, Ordering::Relaxed);

        let started = Instant::now();
        let mut answer = timeout(allowed, self.build(request, with_query).send())
            .await
            .map_err(|_| timed_out(&self.network))?
            .map_err(|error| explain(&error))?;
        let version = answer
            .extensions()
            .get::<reqwest::tls::TlsInfo>()
            .and_then(reqwest::tls::TlsInfo::version);
        let security = match version {
            _ if request.url.scheme() == "http" => Security::Plain,
            Some(reqwest::tls::Version::TLS_1_3) => Security::Tls13,
            Some(reqwest::tls::Version::TLS_1_2) => Security::Tls12,
            _ => Security::Unreadable,
        };
        let head = Head::new(
            request.url.clone(),
            answer.status().as_u16(),
            std::mem::take(answer.headers_mut()),
        );
        let head = Head {
            security,
            private_address,
            ttfb: started.elapsed(),
            ..head
        };
        if !request.probe {
            self.credentials.keep_cookies(&head);
        }

        body::read(
            &self.network,
            answer,
            head,
            request,
            allowed.saturating_sub(started.elapsed()),
        )
        .await
    }

    fn build(&self, request: &Request, with_query: bool) -> reqwest::RequestBuilder {
        let (mut url, mut headers) = (request.url.clone(), HeaderMap::new());
        // The client would turn user info that a site put in a link into a header.
        let _ = (url.set_username(""), url.set_password(None));
        headers.insert(ACCEPT, HeaderValue::from_static("*/*"));
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip, br"));
        self.credentials.attach(&mut url, &mut headers, with_query);
        // Basic auth opens a preview's wall. Any other scheme would stand in for the token that a probe leaves out.
        if request.probe
            && headers
                .get(AUTHORIZATION)
                .is_some_and(|value| !value.as_bytes().starts_with(b"Basic "))
        {
            headers.remove(AUTHORIZATION);
        }
        for name in &request.without {
            headers.remove(name);
        }
        for (name, value) in &request.headers {
            if let (Ok(name), Ok(value)) =
                (HeaderName::try_from(&**name), HeaderValue::try_from(value))
            {
                headers.insert(name, value);
            }
        }
        let builder = self
            .client_for(&request.url)
            .request(request.method.clone(), url)
            .headers(headers);
        match &request.body {
            Some(body) => builder.body(body.clone()),
            None => builder,
        }
    }
}

/// A challenge is not retried: no wait clears it.
fn is_transient(head: &Head) -> bool {
    matches!(head.status, 429 | 502..=504)
        && !["cf-mitigated", "x-vercel-mitigated"]
            .iter()
            .any(|name| head.headers.contains_key(*name))
}

fn retry_after(head: &Head) -> Option<Duration> {
    let value = head.header("retry-after")?.trim();
    let until_date = || {
        Some(
            httpdate::parse_http_date(value)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    value
        .parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(until_date)
}

pub fn timed_out(network: &Network) -> Failure {
    Failure::transient(
        Reason::Timeout,
        format!(
            "no whole answer came within {} s; raise `--timeout` if the site is that slow",
            network.options.timeout.as_secs_f64()
        ),
    )
}

/// Names the cause in words that are the same on every run. The client's own message holds the URL, token included.
fn explain(error: &reqwest::Error) -> Failure {
    let mut cause: &(dyn Error + 'static) = error;
    loop {
        if let Some(tls) = cause.downcast_ref::<rustls::Error>() {
            return Failure::lasting(Reason::Tls, explain_tls(tls));
        }
        let wrapped = cause
            .downcast_ref::<std::io::Error>()
            .and_then(std::io::Error::get_ref)
            .map(|inner| inner as &(dyn Error + 'static));
        match wrapped.or_else(|| cause.source()) {
            Some(inner) => cause = inner,
            None => break,
        }
    }
    let message = cause.to_string();
    if cause
        .downcast_ref::<std::io::Error>()
        .is_some_and(|io| io.kind() == std::io::ErrorKind::ConnectionRefused)
    {
        Failure::transient(
            Reason::Connect,
            "the connection was refused; check the port, and pass `--wait` if the server is still starting",
        )
    } else if message.contains("too large") {
        Failure::lasting(
            Reason::TooLarge,
            "the response headers are beyond the limit of 500 fields or 400 KiB",
        )
    } else if error.is_connect() && !message.to_lowercase().contains("reset") {
        Failure::transient(
            Reason::Connect,
            format!(
                "no connection could be made: {}; check the address and any proxy variables",
                quote(message)
            ),
        )
    } else {
        Failure::transient(
            Reason::Connect,
            "the connection was reset, or the answer was not HTTP; check the server's logs",
        )
    }
}

fn explain_tls(error: &rustls::Error) -> String {
    use rustls::CertificateError::{
        Expired, ExpiredContext, NotValidForName, NotValidForNameContext, UnknownIssuer,
    };
    match error {
        rustls::Error::InvalidCertificate(Expired | ExpiredContext { .. }) => "the certificate has expired; renew it".into(),
        rustls::Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }) => {
            "the certificate is for another name; issue one that covers this host".into()
        }
        rustls::Error::InvalidCertificate(UnknownIssuer) => {
            "the certificate's issuer is not trusted; serve the whole chain, or pass your own root with `--ca-cert`".into()
        }
        rustls::Error::InvalidMessage(_) => "the server does not speak TLS on this port; try `http://`".into(),
        other => {
            format!("the TLS handshake failed: {}; the server must offer TLS 1.2 or 1.3 with a sound certificate", quote(other.to_string()))
        }
    }
}
