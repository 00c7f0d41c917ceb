//! A parsed page with its headers, and where its links lead.

use url::Url;

use crate::crawl::links::misdirected::{MisdirectedLink, MisdirectedLinks};
use crate::crawl::links::page_links::QueryLink;
use crate::crawl::links::page_links::{PageLink, PageLinks};
use crate::crawl::links::resolver::bounded;
use crate::crawl::session::Session;
use crate::fetch::Head;
use crate::parse::html::Document;
use crate::parse::link_header::{self, Links};
use crate::parse::media_type::MediaType;
use crate::util::limits::ADVERTISED_FILES;
use crate::util::limits::URL_BYTES;
use crate::web::page_path::last_segment;

/// A parsed page with its headers.
pub struct Served<'a> {
    pub head: &'a Head,
    pub document: &'a Document,
    pub header_links: Links,
    /// What relative URLs in the page resolve against.
    pub base: Url,
}

impl<'a> Served<'a> {
    pub fn new(head: &'a Head, document: &'a Document) -> Self {
        let base = document
            .base
            .as_ref()
            .and_then(|base| Some(bounded(&head.url.join(base).ok()?).into_owned()))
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
            .take(ADVERTISED_FILES + 1)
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
        // The site's index is no mirror of a page that names it.
        let is_an_index = |url: &Url| {
            last_segment(url.path()).starts_with("llms") && url.path().ends_with(".txt")
        };
        self.markdown_alternates()
            .into_iter()
            .map(|(url, _)| url)
            .find(|url| !is_an_index(url))
    }

    /// Those to the site's pages, and those that may be meant for them.
    pub fn links(&self, session: &Session) -> (PageLinks, Vec<MisdirectedLink>) {
        let mut resolver = session.resolver(&self.base);
        let (mut links, mut misdirected_links) =
            (PageLinks::default(), MisdirectedLinks::new(&session.scope));
        for anchor in self.document.anchors.iter() {
            let lead = resolver.lead(anchor.href);
            misdirected_links.of_page(anchor, &lead);
            if let Some(path) = lead.page {
                let crawlable = !(anchor.nofollow || self.document.nofollow || lead.has_query);
                links.push(PageLink {
                    path,
                    crawlable,
                    fragment: lead.fragment,
                });
                if lead.has_query && !anchor.nofollow && !self.document.nofollow {
                    self.add_query(session, anchor.href, false, &mut links);
                }
            }
        }
        // A next page with no query is linked to like any other.
        self.document
            .marks
            .next
            .iter()
            .for_each(|href| self.add_query(session, href, true, &mut links));
        (links, misdirected_links.found)
    }

    fn add_query(&self, session: &Session, href: &str, is_next: bool, links: &mut PageLinks) {
        let url = self
            .base
            .join(href)
            .ok()
            .filter(|url| url.as_str().len() <= URL_BYTES);
        if let Some((path, query)) = url.as_ref().and_then(|url| {
            session
                .scope
                .page_at(url)
                .zip(url.query().filter(|query| !query.is_empty()))
        }) {
            links.push_query(QueryLink {
                path,
                query: query.to_owned(),
                is_next,
            });
        }
    }
}
