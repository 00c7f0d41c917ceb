//! A redirect, written in the configuration language of the site's host.

use url::Url;

use crate::hosts::{Platform, RulePlace};
use crate::snapshot::Snapshot;

pub struct RedirectLines {
    host: &'static Platform,
    /// A server's rules name whole paths. A static host's name them from the directory's top.
    prefix: String,
}

impl RedirectLines {
    pub fn for_site(target: &Snapshot) -> Self {
        let host = target
            .site
            .host
            .as_deref()
            .and_then(Platform::named)
            .unwrap_or(Platform::UNKNOWN);
        let base = target
            .site
            .base
            .as_ref()
            .and_then(|base| Url::parse(base).ok());
        let base = base.filter(|_| host.syntax.place() == RulePlace::Server);
        Self {
            host,
            prefix: base
                .map(|base| base.path().trim_end_matches('/').to_owned())
                .unwrap_or_default(),
        }
    }

    /// Where the lines go.
    pub fn advice(&self) -> &'static str {
        self.host.syntax.redirect_advice()
    }

    /// The host has no redirect rules.
    pub fn have_no_place(&self) -> bool {
        self.host.syntax.place() == RulePlace::Nowhere
    }

    pub fn line(&self, from: &str, to: &str) -> String {
        let [from, to] = [from, to].map(|path| format!("{}{path}", self.prefix));
        self.host.syntax.redirect(&from, &to)
    }
}
