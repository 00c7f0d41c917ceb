//! A redirect, written in the configuration language of the site's host, or else of its generator.

use url::Url;

use super::generator_lines;
use crate::generators::Redirects;
use crate::hosts::{Platform, RulePlace};
use crate::snapshot::Snapshot;
use crate::web::page_path::page_of_mirror;

pub struct RedirectLines<'a> {
    site: &'a Snapshot,
    host: &'static Platform,
    /// A host's rule is a true redirect, and covers Markdown too, so it comes first where there can be one.
    generator: Option<&'static Redirects>,
    /// The path of the site's base, with no final slash.
    base: String,
}

impl<'a> RedirectLines<'a> {
    pub fn for_site(site: &'a Snapshot) -> Self {
        let named = site.site.host.as_deref().and_then(Platform::named);
        let has_rules = named.is_some_and(|host| host.syntax.place() != RulePlace::Nowhere);
        let base = site
            .site
            .base
            .as_ref()
            .and_then(|base| Url::parse(base).ok());
        Self {
            site,
            host: named.unwrap_or(Platform::UNKNOWN),
            generator: generator_lines::redirects_of(site)
                .filter(|setting| !has_rules || setting.need_a_server),
            base: base
                .map(|base| base.path().trim_end_matches('/').to_owned())
                .unwrap_or_default(),
        }
    }

    /// Where the lines go.
    pub fn advice(&self) -> &'static str {
        self.generator.map_or_else(
            || self.host.syntax.redirect_advice(),
            |setting| setting.advice,
        )
    }

    /// The host has no redirect rules.
    pub fn have_no_place(&self) -> bool {
        self.host.syntax.place() == RulePlace::Nowhere
    }

    /// Nothing for Markdown that the generator cannot redirect.
    pub fn line(&self, from: &str, to: &str) -> Option<String> {
        if let Some(setting) = self.generator {
            return (setting.need_a_server || page_of_mirror(from).is_none())
                .then(|| generator_lines::line(setting, self.site, &self.base, from, to));
        }
        // A server's rules name whole paths. A static host's name them from the directory's top.
        let prefix = if self.host.syntax.place() == RulePlace::Server {
            &self.base
        } else {
            ""
        };
        Some(
            self.host
                .syntax
                .redirect(&format!("{prefix}{from}"), &format!("{prefix}{to}")),
        )
    }
}
