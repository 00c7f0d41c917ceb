//! Links that may be meant for the site's own pages, and name the build in their place.

use url::Url;

use super::Scope;
use super::scope::same_host;
use super::served::Served;
use crate::parse::html::Anchor;
use crate::parse::markdown::Link;
use crate::web::address::{
    has_a_deployment_hash, is_loopback, names_one_deployment, names_private_host,
};
use crate::web::page_path::{page_of_mirror, readable};

/// A page with more has the fault in its template, and these show it.
const STRAYS_KEPT: usize = 30;

/// How an address names the build and not the site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Astray {
    /// localhost, a private address, or one deployment's generated host.
    Host,
    /// `http` for a site that is `https`.
    Scheme,
    /// The site's host, without the path that the site lies below.
    Base,
}

#[derive(Clone, Debug)]
pub struct Stray {
    pub how: Astray,
    pub href: String,
    /// The page that it stands for, if the site has one of this path.
    pub page: String,
    /// It is in a menu, a header or a footer, where no link is part of a lesson.
    pub in_navigation: bool,
    /// The page's Markdown, if the link is there.
    pub markdown: Option<Box<Url>>,
}

/// How a URL goes astray, and the page that it would stand for. The target's own origin is sound.
pub fn astray(scope: &Scope, url: &Url) -> Option<(Astray, String)> {
    let path = || readable(url.path()).into_owned();
    let production = scope.production.as_ref().unwrap_or(&scope.base);
    let on_target = url.origin() == scope.base.origin();
    if !matches!(url.scheme(), "http" | "https") {
        None
    } else if on_target || same_host(url, production) {
        match scope.page_at(url) {
            None => Some((Astray::Base, path())),
            Some(page) => (!on_target && url.scheme() == "http" && production.scheme() == "https")
                .then_some((Astray::Scheme, page)),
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
                Astray::Host,
                below_base().map_or_else(path, |rest| readable(rest).into_owned()),
            )
        })
    }
}

pub fn of(page: &Served, scope: &Scope) -> Vec<Stray> {
    let stray = |anchor: &Anchor| {
        let (how, page) = astray(scope, &page.base.join(&anchor.href).ok()?)?;
        Some(Stray {
            how,
            href: anchor.href.clone(),
            page,
            in_navigation: !anchor.in_content,
            markdown: None,
        })
    };
    // A link that shows its address to the reader is about that address, as in "open http://localhost:3000".
    let anchors = page
        .document
        .anchors
        .iter()
        .filter(|anchor| may_stray(scope, &anchor.href) && !anchor.shows_address);
    anchors.filter_map(stray).take(STRAYS_KEPT).collect()
}

pub fn in_markdown(links: &[Link], base: &Url, scope: &Scope) -> Vec<Stray> {
    let stray = |link: &Link| {
        let (how, path) = astray(scope, &base.join(&link.href).ok()?)?;
        let page = page_of_mirror(&path).unwrap_or(&path).to_owned();
        Some(Stray {
            how,
            href: link.href.clone(),
            page,
            in_navigation: false,
            markdown: Some(Box::new(base.clone())),
        })
    };
    let links = links
        .iter()
        .filter(|link| may_stray(scope, &link.href) && !link.shows_address);
    links.filter_map(stray).take(STRAYS_KEPT).collect()
}

/// Building a URL for every link would be most of the work of a scan.
fn may_stray(scope: &Scope, href: &str) -> bool {
    href.contains("//") || href.starts_with('/') && !href.starts_with(scope.base.path())
}
