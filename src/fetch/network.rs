//! What all scans of one run share: trust roots, what is known of each origin, and the bound on large bodies.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use url::{Origin, Url};

use super::health::Health;
use super::pace::Pacer;
use crate::util::lock::locked;
use crate::util::product::USER_AGENT;

const PUBLIC_CONCURRENCY: usize = 6;
const PUBLIC_RATE: f64 = 10.0;
const PRIVATE_CONCURRENCY: usize = 16;
const LARGE_BODIES: usize = 2;

#[derive(Clone, Debug)]
pub struct Options {
    pub timeout: Duration,
    pub retries: u32,
    pub concurrency: Option<usize>,
    pub rate: Option<f64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(15),
            retries: 2,
            concurrency: None,
            rate: None,
        }
    }
}

pub struct Network {
    pub options: Options,
    /// It trusts nobody, and serves where nothing is encrypted.
    no_tls: rustls::ClientConfig,
    /// Reading the system's roots takes time, and neither a directory nor a local server needs them.
    tls: LazyLock<rustls::ClientConfig, Box<dyn FnOnce() -> rustls::ClientConfig + Send>>,
    hosts: Mutex<HashMap<Origin, Arc<Host>>>,
    large_bodies: Arc<Semaphore>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Transport {
    ThroughAnyProxy,
    Direct,
    DirectAndPlain,
}

impl Transport {
    pub fn to(url: &Url) -> Self {
        match url.scheme() {
            _ if crate::web::address::may_go_through_a_proxy(url) => Self::ThroughAnyProxy,
            "http" => Self::DirectAndPlain,
            _ => Self::Direct,
        }
    }
}

pub struct Host {
    pub pacer: Pacer,
    pub health: Health,
}

/// The certificates of a PEM or DER file.
pub fn read_certificates(file: &[u8]) -> Result<Vec<CertificateDer<'static>>> {
    let certificates = match file {
        [0x30, 0x81..=0x83, ..] => vec![CertificateDer::from(file.to_vec())],
        pem => CertificateDer::pem_slice_iter(pem)
            .collect::<Result<_, _>>()
            .context("it is not a PEM file")?,
    };
    ensure!(
        !certificates.is_empty(),
        "it holds no certificate; give a PEM file with `-----BEGIN CERTIFICATE-----`"
    );
    Ok(certificates)
}

impl Network {
    pub fn new(options: Options, extra_roots: Vec<CertificateDer<'static>>) -> Result<Arc<Self>> {
        let mut roots = rustls::RootCertStore {
            roots: webpki_roots::TLS_SERVER_ROOTS.to_vec(),
        };
        for root in extra_roots {
            roots
                .add(root)
                .context("`--ca-cert` holds a certificate that cannot be used as a root")?;
        }
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let builder = rustls::ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?;
        let no_tls = builder
            .clone()
            .with_root_certificates(rustls::RootCertStore::empty())
            .with_no_client_auth();
        let configure = move || {
            // A machine with no store, or a broken one, still has the bundled roots.
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            let mut tls = builder.with_root_certificates(roots).with_no_client_auth();
            tls.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
            tls
        };
        let tls = LazyLock::new(Box::new(configure) as _);
        Ok(Arc::new(Self {
            options,
            no_tls,
            tls,
            hosts: Mutex::default(),
            large_bodies: Arc::new(Semaphore::new(LARGE_BODIES)),
        }))
    }

    /// A client that trusts this run's roots, and neither follows a redirect nor repeats a request by itself.
    pub(super) fn client(&self, transport: Transport) -> reqwest::ClientBuilder {
        let tls = if transport == Transport::DirectAndPlain {
            &self.no_tls
        } else {
            &*self.tls
        };
        let client = reqwest::Client::builder()
            .tls_backend_preconfigured(tls.clone())
            .user_agent(USER_AGENT)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never());
        if transport == Transport::ThroughAnyProxy {
            client
        } else {
            client.no_proxy()
        }
    }

    /// The same for a service at this address, which may send us on to an encrypted one.
    pub fn client_for(&self, url: &Url) -> reqwest::ClientBuilder {
        self.client(match Transport::to(url) {
            Transport::DirectAndPlain => Transport::Direct,
            other => other,
        })
    }

    pub(super) fn host(&self, url: &Url, private: bool) -> Arc<Host> {
        let concurrency = self.options.concurrency.unwrap_or(if private {
            PRIVATE_CONCURRENCY
        } else {
            PUBLIC_CONCURRENCY
        });
        let rate = self.options.rate.or((!private).then_some(PUBLIC_RATE));
        let new = || {
            Arc::new(Host {
                pacer: Pacer::new(concurrency, rate),
                health: Health::default(),
            })
        };
        locked(&self.hosts)
            .entry(url.origin())
            .or_insert_with(new)
            .clone()
    }

    pub(super) async fn room_for_large_body(&self) -> Option<OwnedSemaphorePermit> {
        self.large_bodies.clone().acquire_owned().await.ok()
    }
}
