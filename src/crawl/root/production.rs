//! Inferring production's URL for a preview or a directory, from the root's canonical or the sitemap.

use url::Url;

use crate::crawl::Scope;
use crate::crawl::scope::as_directory;
use crate::fetch::{Fetcher, Read, Request, Response};
use crate::parse::html::Document;
use crate::parse::robots::Robots;
use crate::parse::sitemap::{self, Format};
use crate::util::limits::{PAGE_BYTES, SITEMAP_BYTES};
use crate::web::address::{names_one_deployment, names_private_host};
use crate::web::page_path;
use crate::web::robots_rules::AgentRules;

pub async fn infer(
    fetcher: &Fetcher,
    scope: &Scope,
    rules: &AgentRules,
    root: &Document,
    robots: Option<&Robots>,
) -> Option<Url> {
    let reader = Reader {
        fetcher,
        scope,
        rules,
    };
    let named = match canonical(root).filter(|url| reader.could_be_production(url)) {
        Some(canonical) => reader.with_its_real_scheme(canonical, robots).await,
        None => reader
            .front_page_in_sitemap(robots)
            .await
            .filter(|url| reader.could_be_production(url))?,
    };
    let mut base = if page_path::extension(named.path()).starts_with("htm") {
        named.join(".").ok()?
    } else {
        as_directory(&named)
    };
    // The root may stand for a page below it, such as `/en/`. That page is then in this build too.
    let segments: Vec<&str> = named
        .path()
        .split('/')
        .filter(|segment| !segment.is_empty())
        .collect();
    for start in (0..segments.len())
        .rev()
        .take(4)
        .filter(|_| base.path() != scope.base.path())
        .collect::<Vec<_>>()
    {
        let page = reader
            .page(&format!("/{}", segments[start..].join("/")))
            .await;
        let is_itself = |page: &Document| {
            canonical(page)
                .is_none_or(|url| page_path::key(url.path()) == page_path::key(named.path()))
        };
        if page.is_some_and(|page| is_itself(&page))
            && reader.page("/readygate-no-such-page").await.is_none()
        {
            base.set_path(
                &segments[..start]
                    .iter()
                    .map(|segment| format!("{segment}/"))
                    .collect::<String>(),
            );
            break;
        }
    }
    Some(base)
}

/// For a directory, which has to be mounted before it can be scanned.
pub async fn infer_for_directory(
    fetcher: &Fetcher,
    scope: &Scope,
    robots: Option<&Robots>,
) -> Option<Url> {
    let rules = AgentRules::default();
    let reader = Reader {
        fetcher,
        scope,
        rules: &rules,
    };
    let mut root = reader.page("/").await.unwrap_or_default();
    // A root that only leads to a version has no canonical of its own.
    let leads_to = root
        .redirect_stub()
        .and_then(|target| scope.page_at(&scope.base.join(target).ok()?));
    if let Some(page) = leads_to.filter(|_| canonical(&root).is_none()) {
        root = reader.page(&page).await.unwrap_or_default();
    }
    infer(fetcher, scope, &rules, &root, robots).await
}

fn canonical(document: &Document) -> Option<Url> {
    document
        .links_with("canonical")
        .find_map(|link| Url::parse(&link.href).ok())
}

struct Reader<'a> {
    fetcher: &'a Fetcher,
    scope: &'a Scope,
    rules: &'a AgentRules,
}

impl Reader<'_> {
    /// A build that names `localhost` or one deployment has a fault, which must not be taken for its address.
    fn could_be_production(&self, url: &Url) -> bool {
        let is_local_pair =
            self.fetcher.served_directory().is_none() && names_private_host(&self.scope.base);
        matches!(url.scheme(), "http" | "https")
            && url.origin() != self.scope.base.origin()
            && !names_one_deployment(url)
            && (is_local_pair || !names_private_host(url))
    }

    /// Canonicals that say `http` where the sitemap says `https` are at fault, and must not make the sitemap look so.
    async fn with_its_real_scheme(&self, mut canonical: Url, robots: Option<&Robots>) -> Url {
        if canonical.scheme() == "http" {
            let listed = self.front_page_in_sitemap(robots).await;
            if listed.is_some_and(|listed| {
                listed.scheme() == "https" && listed.host() == canonical.host()
            }) {
                let _ = canonical.set_scheme("https");
            }
        }
        canonical
    }

    async fn get(&self, page: &str, limit: usize) -> Option<Response> {
        let allowed = |url: &Url| {
            self.scope
                .locate(url)
                .filter(|url| self.rules.allows(url.path()))
        };
        let request = Request::get(allowed(&self.scope.url_of(page))?, Read::Whole(limit));
        self.fetcher
            .get(request, allowed)
            .await
            .ok()
            .filter(|response| response.head.is_success())
    }

    async fn page(&self, page: &str) -> Option<Document> {
        self.get(page, PAGE_BYTES)
            .await
            .map(|response| Document::parse(&response.body, None))
    }

    /// The deepest directory that holds every URL of the sitemap.
    async fn front_page_in_sitemap(&self, robots: Option<&Robots>) -> Option<Url> {
        if let Some(named) = robots
            .and_then(|robots| Url::parse(robots.sitemaps.first()?).ok())
            .filter(|url| self.could_be_production(url))
        {
            return named.join(".").ok();
        }
        let sitemap = sitemap::parse(&self.get("/sitemap.xml", SITEMAP_BYTES).await?.body).ok()?;
        let first = Url::parse(sitemap.urls.first()?).ok()?;
        let mut directory = first.join(".").ok()?;
        while sitemap.format != Format::Index
            && directory.path() != "/"
            && !sitemap
                .urls
                .iter()
                .all(|url| format!("{url}/").starts_with(directory.as_str()))
        {
            directory = directory.join("..").ok()?;
        }
        let lists_it = sitemap.format == Format::Index
            || sitemap
                .urls
                .iter()
                .any(|url| page_path::key(url) == page_path::key(directory.as_str()));
        if lists_it {
            Some(directory)
        } else {
            first.join("/").ok()
        }
    }
}
