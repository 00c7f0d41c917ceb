//! Links that may be meant for the site's own pages, and name the build in their place.

use url::Url;

use super::resolver::Lead;
use crate::crawl::Scope;
use crate::crawl::scope::same_host;
use crate::parse::html::Anchor;
use crate::parse::markdown::Link;
use crate::web::address::{
    has_a_deployment_hash, is_loopback, names_one_deployment, names_private_host,
};
use crate::web::page_path::{page_of_mirror, readable};

/// How an address names the build and not the site.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub enum Misdirection {
    /// localhost, a private address, or one deployment's generated host.
    Host,
    /// `http` for a site that is `https`.
    Scheme,
    /// The site's host, without the path that the site lies below.
    Base,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct MisdirectedLink {
    pub how: Misdirection,
    pub href: String,
    /// The page that it stands for, if the site has one of this path.
    pub page: String,
    /// It is in a menu, a header or a footer, where no link is part of a lesson.
    pub in_navigation: bool,
    /// The page's Markdown, if the link is there.
    pub markdown: Option<Box<Url>>,
}

/// How a URL is misdirected, and the page that it would stand for. The target's own origin is sound.
pub fn misdirection(scope: &Scope, url: &Url) -> Option<(Misdirection, String)> {
    let path = || readable(url.path()).into_owned();
    let production = scope.production.as_ref().unwrap_or(&scope.base);
    let on_target = url.origin() == scope.base.origin();
    if !matches!(url.scheme(), "http" | "https") {
        None
    } else if on_target || same_host(url, production) {
        match scope.page_at(url) {
            None => Some((Misdirection::Base, path())),
            Some(page) => (!on_target && url.scheme() == "http" && production.scheme() == "https")
                .then_some((Misdirection::Scheme, page)),
        }
    } else {
        // `localhost` and 127.0.0.1 on one port are one server.
        let is_the_target =
            is_loopback(url) && is_loopback(&scope.base) && url.port() == scope.base.port();
        let below_base = || {
            url.path()
                .strip_prefix(production.path().trim_end_matches('/'))
                .filter(|rest| rest.starts_with('/'))
        };
        let names_the_build = !is_the_target
            && (names_private_host(url) || names_one_deployment(url) || has_a_deployment_hash(url));
        names_the_build.then(|| {
            (
                Misdirection::Host,
                below_base().map_or_else(path, |rest| readable(rest).into_owned()),
            )
        })
    }
}

/// Gathers those of one page or mirror.
pub struct MisdirectedLinks<'a> {
    scope: &'a Scope,
    pub found: Vec<MisdirectedLink>,
}

impl<'a> MisdirectedLinks<'a> {
    pub fn new(scope: &'a Scope) -> Self {
        Self {
            scope,
            found: Vec::new(),
        }
    }

    pub fn of_page(&mut self, anchor: Anchor, lead: &Lead) {
        if let Some((how, page)) = lead
            .misdirection
            .filter(|_| self.takes(anchor.href, anchor.shows_address))
        {
            self.found.push(MisdirectedLink {
                how: *how,
                href: anchor.href.into(),
                page: page.clone(),
                in_navigation: !anchor.in_content,
                markdown: None,
            });
        }
    }

    pub fn of_markdown(&mut self, link: &Link, lead: &Lead, file: &Url) {
        if let Some((how, path)) = lead
            .misdirection
            .filter(|_| self.takes(&link.href, link.shows_address))
        {
            self.found.push(MisdirectedLink {
                how: *how,
                href: link.href.clone(),
                page: page_of_mirror(path).unwrap_or(path).to_owned(),
                in_navigation: false,
                markdown: Some(Box::new(file.clone())),
            });
        }
    }

    /// A link that shows its address to the reader is about that address, as in "open http://localhost:3000". A relative
    /// one names no place by itself.
    fn takes(&self, href: &str, shows_address: bool) -> bool {
        let names_a_place = href.contains("//")
            || href.starts_with('/') && !href.starts_with(self.scope.base.path());
        names_a_place && !shows_address
    }
}
