//! A certificate authority for loopback servers.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::SupportedProtocolVersion;

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new() -> Self {
        let mut parameters = CertificateParams::default();
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        parameters
            .distinguished_name
            .push(DnType::CommonName, "Test root");
        Self(CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap())
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    pub fn issue(&self, name: &str, last_year: i32) -> (rcgen::Certificate, KeyPair) {
        let (mut parameters, key) = (
            CertificateParams::new([name.to_owned()]).unwrap(),
            KeyPair::generate().unwrap(),
        );
        parameters.not_after = rcgen::date_time_ymd(last_year, 1, 1);
        (parameters.signed_by(&key, &self.0).unwrap(), key)
    }

    pub fn server(
        &self,
        name: &str,
        last_year: i32,
        version: &'static SupportedProtocolVersion,
    ) -> Arc<rustls::ServerConfig> {
        let (certificate, key) = self.issue(name, last_year);
        let builder = rustls::ServerConfig::builder_with_provider(Arc::new(
            rustls::crypto::aws_lc_rs::default_provider(),
        ))
        .with_protocol_versions(&[version])
        .unwrap()
        .with_no_client_auth();
        Arc::new(
            builder
                .with_single_cert(
                    vec![certificate.der().clone()],
                    key.serialize_der().try_into().unwrap(),
                )
                .unwrap(),
        )
    }
}
