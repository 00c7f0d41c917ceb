//! The address guard: a host is resolved once, every address is checked, and only those are connected to.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use hyper_util::client::proxy::matcher::Matcher;
use tokio::sync::Mutex;
use url::{Host, Url};

use super::Failure;
use crate::snapshot::Reason;
use crate::util::text::quote;
use crate::web::address::{Reach, reach};

type Lookup = dyn Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync;

#[derive(Clone)]
pub struct Guard(Arc<Inner>);

struct Inner {
    /// Hosts that may be loopback or private.
    exempt: Vec<String>,
    proxies: Matcher,
    lookup: Arc<Lookup>,
    /// The addresses that passed, by host name. Empty for a name that only the proxy can resolve.
    pinned: Mutex<HashMap<String, Vec<IpAddr>>>,
    /// The addresses of the user's proxies, which are trusted.
    proxy_addresses: Mutex<HashMap<String, Vec<IpAddr>>>,
}

impl Guard {
    pub fn new(exempt: Vec<String>) -> Self {
        Self::with_lookup(
            exempt,
            Matcher::from_env(),
            Arc::new(|host| {
                Ok((host, 0)
                    .to_socket_addrs()?
                    .map(|address| address.ip())
                    .collect())
            }),
        )
    }

    fn with_lookup(exempt: Vec<String>, proxies: Matcher, lookup: Arc<Lookup>) -> Self {
        Self(Arc::new(Inner {
            exempt,
            proxies,
            lookup,
            pinned: Mutex::default(),
            proxy_addresses: Mutex::default(),
        }))
    }

    /// Admits a URL or refuses it, and says whether its host is private.
    pub async fn admit(&self, url: &Url) -> Result<bool, Failure> {
        let name = match url
            .host()
            .filter(|_| matches!(url.scheme(), "http" | "https"))
        {
            Some(Host::Domain(name)) => name,
            Some(Host::Ipv4(address)) => return self.admit_literal(url, address.into()).await,
            Some(Host::Ipv6(address)) => return self.admit_literal(url, address.into()).await,
            None => {
                return Err(Failure::lasting(
                    Reason::Address,
                    format!("{} is not an http or https URL", quote(url)),
                ));
            }
        };
        let proxied = self.pin_proxy(url).await?;
        let mut pinned = self.0.pinned.lock().await;
        if let Some(addresses) = pinned
            .get(name)
            .filter(|addresses| proxied || !addresses.is_empty())
        {
            return self.check(name, addresses);
        }
        let addresses = match self.look_up(name).await {
            Err(_) if proxied => Vec::new(),
            other => other?,
        };
        let private = self.check(name, &addresses)?;
        pinned.insert(name.to_owned(), addresses);
        Ok(private)
    }

    async fn admit_literal(&self, url: &Url, address: IpAddr) -> Result<bool, Failure> {
        let private = self.check(url.host_str().unwrap_or_default(), &[address])?;
        self.pin_proxy(url).await.map(|_| private)
    }

    /// Resolves the proxy that the URL goes through, and says whether there is one.
    async fn pin_proxy(&self, url: &Url) -> Result<bool, Failure> {
        let Some(proxy) = url[..url::Position::BeforePath]
            .parse()
            .ok()
            .filter(|_| crate::web::address::may_go_through_a_proxy(url))
            .and_then(|uri| self.0.proxies.intercept(&uri))
        else {
            return Ok(false);
        };
        let name = proxy.uri().host().unwrap_or_default();
        let mut known = self.0.proxy_addresses.lock().await;
        if !known.contains_key(name) && !name.starts_with('[') {
            known.insert(name.to_owned(), self.look_up(name).await?);
        }
        Ok(true)
    }

    async fn look_up(&self, name: &str) -> Result<Vec<IpAddr>, Failure> {
        let (lookup, host) = (self.0.lookup.clone(), name.to_owned());
        match tokio::task::spawn_blocking(move || lookup(&host)).await {
            Ok(Ok(addresses)) if !addresses.is_empty() => Ok(addresses),
            _ => Err(Failure::transient(
                Reason::Dns,
                format!(
                    "the name {} does not resolve; check its spelling and its DNS records",
                    quote(name)
                ),
            )),
        }
    }

    fn check(&self, host: &str, addresses: &[IpAddr]) -> Result<bool, Failure> {
        let exempt = self.0.exempt.iter().any(|named| named == host);
        for &address in addresses {
            let why = match reach(address) {
                Reach::Public => continue,
                Reach::Private if exempt => continue,
                Reach::Private if self.0.exempt.is_empty() => {
                    "is loopback or private; pass `--allow-private` if the site is yours"
                }
                Reach::Private => {
                    "is loopback or private, and `--allow-private` covers only the hosts named on the command line"
                }
                Reach::Never => {
                    "is link-local or reserved, which even `--allow-private` does not open"
                }
            };
            return Err(Failure::lasting(
                Reason::Address,
                if host.trim_matches(['[', ']']) == address.to_string() {
                    format!("{} {why}", quote(host))
                } else {
                    format!("{} has the address {address}, which {why}", quote(host))
                },
            ));
        }
        Ok(!addresses.is_empty()
            && addresses
                .iter()
                .all(|&address| reach(address) == Reach::Private))
    }
}

impl reqwest::dns::Resolve for Guard {
    fn resolve(&self, name: reqwest::dns::Name) -> reqwest::dns::Resolving {
        let guard = self.0.clone();
        Box::pin(async move {
            let of_proxy = guard
                .proxy_addresses
                .lock()
                .await
                .get(name.as_str())
                .cloned();
            let addresses = guard
                .pinned
                .lock()
                .await
                .get(name.as_str())
                .cloned()
                .or(of_proxy)
                .ok_or("the address guard has not admitted this host")?;
            let addresses: reqwest::dns::Addrs = Box::new(
                addresses
                    .into_iter()
                    .map(|address| SocketAddr::new(address, 0)),
            );
            Ok(addresses)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::sync::atomic::{AtomicU8, Ordering};

    use super::*;
    use crate::fetch::Read as ReadPlan;
    use crate::fetch::http::HttpSource;
    use crate::fetch::{Network, Options, Request, retry};

    fn guard(
        exempt: &str,
        lookup: impl Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync + 'static,
    ) -> Guard {
        Guard::with_lookup(
            vec![exempt.into()],
            Matcher::builder().build(),
            Arc::new(lookup),
        )
    }

    #[tokio::test]
    async fn a_second_answer_of_the_resolver_is_never_used() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = Url::parse(&format!(
            "http://rebinding.example:{}/",
            listener.local_addr().unwrap().port()
        ))
        .unwrap();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let _ = stream.read(&mut [0; 2048]);
                stream
                    .write_all(
                        b"HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 5\r\n\r\nfirst",
                    )
                    .unwrap();
            }
        });
        let answers = Arc::new(AtomicU8::new(1));
        let next = answers.clone();
        let guard = guard("rebinding.example", move |_| {
            Ok(vec![
                [127, 0, 0, next.fetch_add(1, Ordering::SeqCst)].into(),
            ])
        });
        let network = Network::new(Options::default(), Vec::new()).unwrap();
        let source = HttpSource::direct(network, guard);
        for _ in 0..3 {
            assert_eq!(
                retry::send(
                    &source,
                    &Request::get(url.clone(), ReadPlan::Whole(100)),
                    false,
                    None
                )
                .await
                .unwrap()
                .body,
                "first"
            );
        }
        assert_eq!(answers.load(Ordering::SeqCst), 2);
    }

    #[tokio::test]
    async fn only_the_named_host_may_be_private() {
        let guard = guard("mine.example", |_| Ok(vec![[127, 0, 0, 1].into()]));
        assert!(
            guard
                .admit(&Url::parse("http://mine.example:81/").unwrap())
                .await
                .unwrap()
        );
        for refused in [
            "http://other.example/",
            "http://2130706433/",
            "http://[::ffff:127.0.0.1]/",
            "file:///x",
        ] {
            assert_eq!(
                guard
                    .admit(&Url::parse(refused).unwrap())
                    .await
                    .unwrap_err()
                    .reason,
                Reason::Address,
                "{refused}"
            );
        }
    }
}
