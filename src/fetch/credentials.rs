//! Credentials for the one origin that the user named, and the secrets among them.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cookie_store::CookieStore;
use percent_encoding::percent_decode_str;
use reqwest::header::{AUTHORIZATION, COOKIE, HeaderMap, HeaderName, HeaderValue};
use url::{Origin, Url};

use super::Head;
use crate::util::lock::locked;
use crate::util::redaction::{Redactor, SHORTEST_SECRET};

/// A shorter one is a setting, such as `dark`.
const SHORTEST_COOKIE: usize = 8;

#[derive(Clone, Debug)]
pub struct SecretHeader {
    pub name: HeaderName,
    pub value: HeaderValue,
    /// The environment variable that it came from.
    pub variable: Option<String>,
}

pub struct Credentials {
    origin: Origin,
    headers: HeaderMap,
    query: Option<String>,
    /// The site took the query token in exchange for a cookie.
    query_spent: AtomicBool,
    cookies: Mutex<CookieStore>,
    secrets: Mutex<Vec<String>>,
}

/// A URL without its user info, query and fragment.
pub fn without_credentials(url: &Url) -> Url {
    let mut plain = url.clone();
    // These fail only for URLs that have no user info to remove.
    let _ = (plain.set_username(""), plain.set_password(None));
    plain.set_query(None);
    plain.set_fragment(None);
    plain
}

impl Credentials {
    pub fn new(typed: &Url, given: &[SecretHeader]) -> Self {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut headers = HeaderMap::new();
        if !typed.username().is_empty() || typed.password().is_some() {
            let pair = format!(
                "{}:{}",
                decoded(typed.username()),
                decoded(typed.password().unwrap_or_default())
            );
            headers.extend(
                HeaderValue::try_from(format!("Basic {}", STANDARD.encode(pair)))
                    .ok()
                    .map(|value| (AUTHORIZATION, value)),
            );
        }
        for header in given {
            headers.append(header.name.clone(), header.value.clone());
        }
        let query = typed
            .query()
            .filter(|query| !query.is_empty())
            .map(str::to_owned);
        let mut secrets = Vec::new();
        for (name, value) in &headers {
            let value = String::from_utf8_lossy(value.as_bytes()).into_owned();
            if name == COOKIE {
                secrets.extend(
                    value
                        .split(';')
                        .filter_map(|cookie| Some(cookie.split_once('=')?.1.trim().to_owned())),
                );
            } else if let Some((_, token)) = value.split_once(' ').filter(|_| name == AUTHORIZATION)
            {
                let pair = STANDARD
                    .decode(token)
                    .ok()
                    .and_then(|bytes| String::from_utf8(bytes).ok())
                    .unwrap_or_default();
                let alone = pair
                    .split_once(':')
                    .map(|(user, password)| if password.is_empty() { user } else { password });
                secrets.extend(
                    [token, pair.as_str()]
                        .into_iter()
                        .chain(alone)
                        .map(str::to_owned),
                );
            }
            secrets.push(value);
        }
        for pair in query.iter().flat_map(|query| query.split('&')) {
            let value = pair.split_once('=').map_or(pair, |(_, value)| value);
            secrets.extend([pair.to_owned(), value.to_owned(), decoded(value)]);
        }
        let credentials = Self {
            origin: typed.origin(),
            headers,
            query,
            query_spent: false.into(),
            cookies: Mutex::default(),
            secrets: Mutex::default(),
        };
        secrets
            .iter()
            .for_each(|secret| credentials.add_secret(secret));
        credentials
    }

    /// Has a value removed from the report.
    pub fn add_secret(&self, secret: &str) {
        let mut secrets = locked(&self.secrets);
        if secret.len() >= SHORTEST_SECRET && !secrets.iter().any(|known| known == secret) {
            secrets.push(secret.to_owned());
        }
    }

    /// Adds what the named origin gets to a request for `url`, and nothing for any other origin.
    pub fn attach(&self, url: &mut Url, headers: &mut HeaderMap, with_query: bool) {
        if url.origin() != self.origin {
            return;
        }
        headers.extend(self.headers.clone());
        let jar = locked(&self.cookies);
        let given = self
            .headers
            .get_all(COOKIE)
            .iter()
            .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
        let cookies: Vec<String> = given
            .chain(
                jar.get_request_values(url)
                    .map(|(name, value)| format!("{name}={value}")),
            )
            .collect();
        if let Some(value) = HeaderValue::try_from(cookies.join("; "))
            .ok()
            .filter(|_| !cookies.is_empty())
        {
            headers.insert(COOKIE, value);
        }
        if let Some(token) = self
            .query
            .as_deref()
            .filter(|_| with_query && !self.query_spent.load(Ordering::Relaxed))
        {
            let query = url
                .query()
                .map_or_else(|| token.to_owned(), |own| format!("{own}&{token}"));
            url.set_query(Some(&query));
        }
    }

    /// Takes the query token out of a URL that the site sent back.
    pub fn strip_query(&self, url: &mut Url) {
        let Some((token, query)) = self.query.as_deref().zip(url.query()) else {
            return;
        };
        let rest = query
            .split('&')
            .filter(|pair| !token.split('&').any(|secret| secret == *pair))
            .collect::<Vec<_>>()
            .join("&");
        url.set_query(Some(rest.as_str()).filter(|rest| !rest.is_empty()));
    }

    /// Stops sending the query token, which would set the cookie and redirect every time.
    pub fn spend_query(&self) {
        self.query_spent.store(true, Ordering::Relaxed);
    }

    pub fn header_names(&self) -> impl Iterator<Item = &HeaderName> {
        self.headers.keys()
    }

    pub fn were_given(&self) -> bool {
        !self.headers.is_empty() || self.query.is_some()
    }

    /// Tells whether there were any.
    pub fn forget_cookies(&self) -> bool {
        let had_any = self.has_cookies();
        locked(&self.cookies).clear();
        self.query_spent.store(false, Ordering::Relaxed);
        had_any
    }

    pub fn has_cookies(&self) -> bool {
        locked(&self.cookies).iter_any().next().is_some()
    }

    pub fn keep_cookies(&self, head: &Head) {
        const MAX_COOKIES: usize = 50;
        const MAX_SECRETS: usize = 1_000;
        for field in head
            .all("set-cookie")
            .filter(|_| head.url.origin() == self.origin)
        {
            let mut jar = locked(&self.cookies);
            // Each value has to be redacted, so a site that sets a new one on every page is not kept up with.
            let has_room =
                jar.iter_any().count() < MAX_COOKIES && locked(&self.secrets).len() < MAX_SECRETS;
            if has_room && jar.parse(field, &head.url).is_ok() {
                let value = field
                    .split(';')
                    .next()
                    .and_then(|pair| pair.split_once('='))
                    .map(|(_, value)| value.trim());
                value
                    .filter(|value| could_be_a_token(value))
                    .into_iter()
                    .for_each(|value| self.add_secret(value));
            }
        }
    }

    /// None if there are no secrets.
    pub fn redactor(&self) -> Option<Redactor> {
        Redactor::new(&locked(&self.secrets))
    }
}

/// Sites also keep a path, a host or a word in a cookie. Removing that would garble the report and protect nothing.
fn could_be_a_token(cookie: &str) -> bool {
    let value = percent_decode_str(cookie.trim_matches('"')).decode_utf8_lossy();
    let is_base64 =
        value.len() >= 20 && value.contains(char::is_uppercase) && value.contains(char::is_numeric);
    let is_address = value.starts_with('/') && !is_base64
        || value.starts_with("http://")
        || value.starts_with("https://");
    let is_name = value.len() < 16
        && value
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'.');
    cookie.len() >= SHORTEST_COOKIE && !is_address && !is_name
}
