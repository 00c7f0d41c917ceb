//! A parsed page with its headers, and where its links lead.

use url::Url;

use super::Scope;
use crate::fetch::Head;
use crate::parse::html::Document;
use crate::parse::link_header::{self, Links};
use crate::parse::media_type::MediaType;

/// Targets of one relation that are looked at. A sound page has one or two.
const MAX_KEPT: usize = 50;

/// A parsed page with its headers.
pub struct Served<'a> {
    pub head: &'a Head,
    pub document: &'a Document,
    pub header_links: Links,
    /// What relative URLs in the page resolve against.
    pub base: Url,
}

/// A link to one of the site's pages.
pub struct PageLink {
    pub path: String,
    /// It has no query and no `nofollow`.
    pub crawlable: bool,
    /// The element that it names on that page.
    pub fragment: Option<String>,
}

impl<'a> Served<'a> {
    pub fn new(head: &'a Head, document: &'a Document) -> Self {
        let base = document
            .base
            .as_ref()
            .and_then(|base| head.url.join(base).ok())
            .unwrap_or_else(|| head.url.clone());
        Self {
            head,
            document,
            header_links: link_header::parse(head.all("link"), &head.url),
            base,
        }
    }

    /// The targets of a relation, those in the header first and marked so.
    pub fn advertised(
        &self,
        rel: &str,
        wanted_type: impl Fn(&MediaType) -> bool,
    ) -> Vec<(Url, bool)> {
        let fits = |media_type: Option<&str>| {
            wanted_type(&MediaType::parse(media_type.unwrap_or_default()))
        };
        // An `anchor` makes the link one about another resource.
        let about_this = |link: &&link_header::Link| {
            link.param("anchor").is_none_or(|anchor| {
                self.head
                    .url
                    .join(anchor)
                    .is_ok_and(|url| url == self.head.url)
            })
        };
        let in_header = self
            .header_links
            .links
            .iter()
            .filter(|link| link.rel == rel && fits(link.param("type")))
            .filter(about_this);
        let in_page = self
            .document
            .links_with(rel)
            .filter(|link| fits(link.media_type.as_deref()))
            .filter_map(|link| self.base.join(&link.href).ok());
        let mut targets: Vec<(Url, bool)> = Vec::new();
        for (url, from_header) in in_header
            .map(|link| (link.target.clone(), true))
            .chain(in_page.map(|url| (url, false)))
            .take(MAX_KEPT)
        {
            if !targets.iter().any(|(known, _)| *known == url) {
                targets.push((url, from_header));
            }
        }
        targets
    }

    pub fn markdown_alternates(&self) -> Vec<(Url, bool)> {
        self.advertised("alternate", MediaType::is_markdown)
    }

    /// Of several Markdown alternates, the first is the page's mirror.
    pub fn advertised_mirror(&self) -> Option<Url> {
        let (url, _) = self.markdown_alternates().into_iter().next()?;
        Some(url)
    }

    pub fn page_links(&self, scope: &Scope) -> Vec<PageLink> {
        let on_target = scope.is_on_target(&self.base);
        let link = |href: &str, nofollow: bool| {
            // Most links are plain paths, for which building a URL would be most of the work of a scan.
            let is_plain = |byte: u8| {
                byte.is_ascii_alphanumeric() || matches!(byte, b'/' | b'-' | b'_' | b'.')
            };
            let plain = (on_target
                && href.starts_with('/')
                && href.bytes().all(is_plain)
                && !href.starts_with("//")
                && !href.contains("/."))
            .then(|| scope.page_at_path(href));
            if let Some(Some(path)) = plain {
                return Some(PageLink {
                    path,
                    crawlable: !nofollow,
                    fragment: None,
                });
            }
            let url = self.base.join(href).ok()?;
            Some(PageLink {
                path: scope.page_at(&url)?,
                crawlable: !nofollow && url.query().is_none(),
                fragment: url.fragment().and_then(element_named),
            })
        };
        self.document
            .anchors
            .iter()
            .filter_map(|anchor| link(&anchor.href, anchor.nofollow || self.document.nofollow))
            .collect()
    }
}

/// The id that a fragment names. None for the page's top, and for the routes and state that scripts keep there.
pub fn element_named(fragment: &str) -> Option<String> {
    let is_for_a_script =
        fragment.starts_with(['/', '!', '?', ':']) || fragment.contains(['=', '&', '/']);
    let id = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
    (!is_for_a_script && !id.is_empty() && !id.eq_ignore_ascii_case("top")).then(|| id.into_owned())
}
