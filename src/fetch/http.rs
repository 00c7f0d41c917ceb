//! One try of a request over HTTP, within its time limit.

use std::collections::{HashMap, HashSet, hash_map::Entry};
use std::error::Error;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use reqwest::header::{ACCEPT, ACCEPT_ENCODING, AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use tokio::time::{Instant, timeout};

use super::guard::Guard;
use super::network::{Host, Transport};
use super::{Credentials, Failure, Head, Network, Request, Response, Security, body};
use crate::snapshot::Reason;
use crate::util::lock::locked;
use crate::util::text::quote;

pub struct HttpSource {
    network: Arc<Network>,
    /// One for each [`Transport`], made when it is first needed.
    clients: Mutex<HashMap<Transport, reqwest::Client>>,
    guard: Guard,
    credentials: Arc<Credentials>,
    pub deadline: Instant,

    pub requests: AtomicU64,
    /// The origins that were found to be down.
    pub lost: Mutex<HashSet<url::Origin>>,
}

/// The way to one origin, which the guard has admitted.
pub struct Route {
    pub host: Arc<Host>,
    client: reqwest::Client,
    is_private: bool,
    with_query: bool,
}

impl HttpSource {
    pub fn new(
        network: Arc<Network>,
        guard: Guard,
        credentials: Arc<Credentials>,
        deadline: Instant,
    ) -> Self {
        Self {
            network,
            clients: Mutex::default(),
            guard,
            credentials,
            deadline,
            requests: 0.into(),
            lost: Mutex::default(),
        }
    }

    /// A source that ignores the machine's proxy variables.
    #[cfg(test)]
    pub fn direct(network: Arc<Network>, guard: Guard) -> Self {
        let client = network
            .client(Transport::Direct)
            .dns_resolver(guard.clone())
            .build()
            .unwrap();
        let credentials = Arc::new(Credentials::new(
            &"http://unused.example".parse().unwrap(),
            &[],
        ));
        let deadline = Instant::now() + std::time::Duration::from_secs(60);
        Self {
            clients: Mutex::new([(Transport::ThroughAnyProxy, client)].into()),
            ..Self::new(network, guard, credentials, deadline)
        }
    }

    fn client(&self, transport: Transport) -> reqwest::Result<reqwest::Client> {
        let build = || {
            self.network
                .client(transport)
                .dns_resolver(self.guard.clone())
                .tls_info(true)
                .http1_max_headers(500)
                .http1_allow_obsolete_multiline_headers_in_responses(true)
                .http1_ignore_invalid_headers_in_responses(true)
                .http2_max_header_list_size(256 * 1024)
                .build()
        };
        Ok(match locked(&self.clients).entry(transport) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(room) => room.insert(build()?).clone(),
        })
    }

    pub fn retries(&self) -> u32 {
        self.network.options.retries
    }

    pub async fn route(&self, url: &url::Url, with_query: bool) -> Result<Route, Failure> {
        let is_private = timeout(self.network.options.timeout, self.guard.admit(url))
            .await
            .map_err(|_| timed_out(&self.network))??;
        Ok(Route {
            host: self.network.host(url, is_private),
            client: self
                .client(Transport::to(url))
                .map_err(|error| explain(&error))?,
            is_private,
            with_query,
        })
    }

    pub async fn attempt(&self, route: &Route, request: &Request) -> Result<Response, Failure> {
        let allowed = self.network.options.timeout;
        self.requests.fetch_add(1, Ordering::Relaxed);

        let started = Instant::now();
        let mut answer = timeout(allowed, self.build(route, request).send())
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
            private_address: route.is_private,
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

    fn build(&self, route: &Route, request: &Request) -> reqwest::RequestBuilder {
        let (mut url, mut headers) = (request.url.clone(), HeaderMap::new());
        // The client would turn user info that a site put in a link into a header.
        let _ = (url.set_username(""), url.set_password(None));
        headers.insert(ACCEPT, HeaderValue::from_static("*/*"));
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip, br"));
        self.credentials
            .attach(&mut url, &mut headers, route.with_query);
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
        let builder = route
            .client
            .request(request.method.clone(), url)
            .headers(headers);
        match &request.body {
            Some(body) => builder.body(body.clone()),
            None => builder,
        }
    }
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
    } else if message.contains("tls handshake eof") {
        Failure::transient(
            Reason::Tls,
            "the server hung up during the TLS handshake; if it speaks plain HTTP, try `http://`",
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
