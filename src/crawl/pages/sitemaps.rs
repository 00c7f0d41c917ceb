//! Finding the sitemaps and reading them, indexes included.

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use url::Url;

use crate::crawl::evidence::{BadEntries, SitemapFile, Sitemaps, State};
use crate::crawl::links::misdirected::{Misdirection, misdirection};
use crate::crawl::session::{Expect, Session};
use crate::parse::robots::Robots;
use crate::parse::sitemap::{self, Format};
use crate::util::limits::{DISCOVERED_PAGES, SITEMAP_BYTES, SITEMAP_FILES};

const USUAL_PATHS: [&str; 4] = [
    "/sitemap.xml",
    "/sitemap_index.xml",
    "/sitemap-index.xml",
    "/sitemap.txt",
];
const AT_ONCE: usize = 4;

/// Each listed page of the site, with the origin that it is listed under.
pub type Listed = Vec<(String, Arc<str>)>;

struct Reader<'a> {
    session: &'a Session,
    found: Sitemaps,
    listed: Listed,
    seen: HashSet<Url>,
    files_left: usize,
}

/// `linked` are the root's `rel="sitemap"` links. A one-page scan reads two files, to keep to its few requests.
pub async fn read(
    session: &Session,
    robots: Option<&Robots>,
    linked: Vec<Url>,
    one_page: bool,
) -> (Sitemaps, Listed) {
    let named: Vec<Url> = robots
        .iter()
        .flat_map(|robots| &robots.sitemaps)
        .filter_map(|url| session.scope.with_path("/").join(url).ok())
        .collect();
    let found = Sitemaps {
        named_in_robots: !named.is_empty(),
        ..Sitemaps::default()
    };
    let mut reader = Reader {
        session,
        found,
        listed: Vec::new(),
        seen: HashSet::new(),
        files_left: if one_page { 2 } else { SITEMAP_FILES },
    };
    // Under a sub-path, the origin's robots.txt also names the sitemaps of other sites.
    let is_ours =
        |url: &Url| !session.scope.is_under_sub_path() || session.scope.page_at(url).is_some();
    let (ours, others): (Vec<Url>, Vec<Url>) = named.into_iter().partition(is_ours);
    reader
        .read_tree(if ours.is_empty() { linked } else { ours }, true)
        .await;
    for path in USUAL_PATHS {
        if reader
            .found
            .files
            .iter()
            .all(|file| file.fetched.is_missing() || file.fetched.is_elsewhere())
            && reader.files_left > 0
        {
            reader
                .read_tree(vec![session.scope.url_of(path)], false)
                .await;
        }
    }
    if reader.listed.is_empty() && reader.files_left > 0 {
        reader.read_tree(others, true).await;
    }
    if let Some(first) = reader
        .found
        .files
        .first()
        .filter(|_| reader.found.unread > 0 && !one_page)
    {
        session.note_limit(
            &first.fetched.url,
            format!("it leads to more than the limit of {SITEMAP_FILES} sitemaps"),
        );
    }
    (reader.found, reader.listed)
}

impl Reader<'_> {
    async fn read_tree(&mut self, mut urls: Vec<Url>, mut advertised: bool) {
        let session = self.session;
        while !urls.is_empty() {
            urls.retain(|url| self.seen.insert(session.scope.locate_or_keep(url)));
            self.found.unread += urls.len().saturating_sub(self.files_left);
            urls.truncate(self.files_left);
            self.files_left -= urls.len();
            let read = |url: Url| async move {
                session
                    .file(&url, Expect::large(SITEMAP_BYTES), |bytes, _| {
                        sitemap::parse(bytes)
                    })
                    .await
            };
            let mut files = std::pin::pin!(
                stream::iter(std::mem::take(&mut urls))
                    .map(read)
                    .buffered(AT_ONCE)
            );
            while let Some(file) = files.next().await {
                let base = file.url.clone();
                let fetched = file.and_then(|sitemap| {
                    match sitemap.format {
                        Format::Index => urls.extend(self.files_of_index(&base, &sitemap.urls)),
                        _ => self.add_pages(&base, sitemap.urls),
                    }
                    self.found.bad_date = self.found.bad_date.take().or(sitemap.bad_date);
                    State::Found(sitemap.fault)
                });
                self.found.files.push(SitemapFile {
                    fetched,
                    advertised,
                });
            }
            advertised = true;
        }
    }

    /// Unlike robots.txt, an index may name only its own site's files.
    fn files_of_index(&mut self, index: &Url, written: &[String]) -> Vec<Url> {
        let scope = &self.session.scope;
        let files: Vec<Url> = written
            .iter()
            .filter_map(|url| index.join(url).ok())
            .take(2 * SITEMAP_FILES)
            .collect();
        for file in files
            .iter()
            .filter(|file| scope.locate(file).is_none() && !scope.is_rightful_host(file))
        {
            self.found.add_wrong_host(file, file.as_str());
        }
        files
    }

    fn add_pages(&mut self, sitemap: &Url, urls: Vec<String>) {
        let mut origin: Arc<str> = Arc::from("");
        self.found.listed += urls.len();
        for written in urls {
            let url = Url::parse(&written).or_else(|_| {
                BadEntries::add(&mut self.found.relative, &written);
                sitemap.join(&written)
            });
            let Ok(url) = url else { continue };
            if written.contains("://") && !self.session.scope.is_rightful_host(&url) {
                self.found.add_wrong_host(&url, &written);
            }
            let scope = &self.session.scope;
            // Most entries are sound, and start with the site's own address.
            let is_sound =
                written.starts_with(scope.production.as_ref().unwrap_or(&scope.base).as_str());
            match (!is_sound).then(|| misdirection(scope, &url)).flatten() {
                Some((Misdirection::Scheme, _)) => {
                    BadEntries::add(&mut self.found.plain_http, &written);
                }
                Some((Misdirection::Base, _)) => {
                    BadEntries::add(&mut self.found.outside_base, &written);
                }
                Some((Misdirection::Host, _)) | None => {}
            }
            if *origin != url[..url::Position::BeforePath] {
                origin = url[..url::Position::BeforePath].into();
            }
            // An entry that is no address, or names a place on a page, is no page whose loss could be missed.
            self.found.pages += usize::from(written.contains('/') && url.fragment().is_none());
            // One more than the limit, so that the crawl notices that it was passed.
            if url.query().is_none() && self.listed.len() <= DISCOVERED_PAGES {
                self.listed.extend(
                    self.session
                        .scope
                        .page_at(&url)
                        .map(|path| (path, origin.clone())),
                );
            }
        }
    }
}
