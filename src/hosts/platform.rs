//! Whatever serves a site: how it is recognised, and the syntax of its rules.

use std::path::PathBuf;

use reqwest::header::{HeaderMap, SERVER};
use url::Url;

use super::syntax::{Syntax, UnderscoreFiles};
use super::web_servers::{APACHE, CADDY, NGINX};
use super::{Folders, HOSTS, cloudflare, cloudflare_pages, github_pages, netlify, unnamed, vercel};

#[derive(Clone, Copy)]
pub struct Platform {
    /// Stored reports hold it.
    pub name: &'static str,
    /// A header that only it sends.
    pub(super) own_header: Option<&'static str>,
    /// How its `Server` header starts, in lower case.
    pub(super) servers: &'static [&'static str],
    pub syntax: &'static dyn Syntax,
}

/// A `_headers` file, which both read.
static NETLIFY_OR_CLOUDFLARE: Platform = Platform {
    name: "Netlify or Cloudflare",
    own_header: None,
    servers: &[],
    syntax: &UnderscoreFiles,
};

impl Platform {
    pub const NETLIFY: &'static Self = &netlify::PLATFORM;
    pub const CLOUDFLARE: &'static Self = &cloudflare::PLATFORM;
    pub const GITHUB_PAGES: &'static Self = &github_pages::PLATFORM;
    pub const CLOUDFLARE_PAGES: &'static Self = &cloudflare_pages::PLATFORM;
    pub const VERCEL: &'static Self = &vercel::PLATFORM;
    pub const UNKNOWN: &'static Self = &unnamed::PLATFORM;

    fn all() -> impl Iterator<Item = &'static Self> {
        let others = [
            Self::CLOUDFLARE,
            &NETLIFY_OR_CLOUDFLARE,
            &NGINX,
            &APACHE,
            &CADDY,
        ];
        HOSTS.into_iter().map(|host| host.platform()).chain(others)
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|platform| platform.name == name)
    }

    /// A platform's own headers come first, since a CDN in front of it replaces `Server`.
    pub fn from_headers(headers: &HeaderMap) -> Option<&'static Self> {
        let server = headers
            .get(SERVER)
            .map(|server| server.as_bytes().to_ascii_lowercase())
            .unwrap_or_default();
        let by_own = Self::all().find(|platform| {
            platform
                .own_header
                .is_some_and(|name| headers.contains_key(name))
        });
        by_own.or_else(|| {
            Self::all().find(|platform| {
                platform
                    .servers
                    .iter()
                    .any(|name| server.starts_with(name.as_bytes()))
            })
        })
    }

    /// A guess, for a directory whose host is not named.
    pub fn from_files(
        folders: &Folders,
        rule_files: &[PathBuf],
        mount: &Url,
    ) -> Option<&'static Self> {
        let has = |name: &str| {
            rule_files.iter().any(|file| file.ends_with(name))
                || !name.starts_with('_') && folders.directory.join(name).is_file()
        };
        let is_on_github = mount
            .host_str()
            .is_some_and(|host| host.ends_with(".github.io"));
        let signs = [
            (has(vercel::CONFIG), Self::VERCEL),
            (has(netlify::CONFIG), Self::NETLIFY),
            (unnamed::shows_cloudflare(folders), Self::CLOUDFLARE),
            (has("_headers") || has("_redirects"), &NETLIFY_OR_CLOUDFLARE),
            (has(".htaccess"), &APACHE),
            (has("CNAME") || is_on_github, &github_pages::PLATFORM),
        ];
        signs
            .into_iter()
            .find(|(is_seen, _)| *is_seen)
            .map(|(_, platform)| platform)
    }
}

impl PartialEq for Platform {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
