//! Which URLs belong to the site, and how production's URLs map onto the target.

use url::Url;

use crate::web::page_path;

#[derive(Clone, Debug)]
pub struct Scope {
    /// The origin and directory that pages lie below.
    pub base: Url,
    pub production: Option<Url>,
    /// The production URL was read from the site and not given.
    pub inferred: bool,
    pub also_fetch: Vec<String>,
}

/// A URL that names a directory, as a base must.
pub fn as_directory(url: &Url) -> Url {
    let mut directory = crate::fetch::without_credentials(url);
    if !directory.path().ends_with('/') {
        directory.set_path(&format!("{}/", url.path()));
    }
    directory
}

/// Without `www.`.
pub fn bare_host(url: &Url) -> Option<&str> {
    url.host_str()
        .map(|host| host.strip_prefix("www.").unwrap_or(host))
}

/// Whether two URLs are on one host, whatever their schemes and with or without `www.`.
pub fn same_host(a: &Url, b: &Url) -> bool {
    matches!(a.scheme(), "http" | "https") && a.port() == b.port() && bare_host(a) == bare_host(b)
}

/// The part of `path` below `directory`, starting with a slash.
fn below<'a>(directory: &Url, path: &'a str) -> Option<&'a str> {
    match path.strip_prefix(directory.path().trim_end_matches('/'))? {
        "" => Some("/"),
        rest => rest.starts_with('/').then_some(rest),
    }
}

impl Scope {
    /// Whether it has the target's origin. `Url::origin` would copy both hosts, for every link of every page.
    pub fn is_on_target(&self, url: &Url) -> bool {
        url.host_str() == self.base.host_str()
            && url.port() == self.base.port()
            && url.scheme() == self.base.scheme()
    }

    /// The URL to request for one that the site names; none if it is on a host that is not contacted.
    pub fn locate(&self, named: &Url) -> Option<Url> {
        let on_target = self.is_on_target(named);
        let production = self
            .production
            .as_ref()
            .filter(|production| same_host(named, production));
        let mut url = match production.and_then(|production| below(production, named.path())) {
            _ if on_target && below(&self.base, named.path()).is_some() => named.clone(),
            Some(rest) => self.with_path(&format!("{}{}", self.base.path(), &rest[1..])),
            None if on_target => named.clone(),
            None if self.is_plain_twin(named) => self.with_path(named.path()),
            None if production.is_none()
                && self
                    .also_fetch
                    .iter()
                    .any(|host| named.host_str() == Some(host)) =>
            {
                named.clone()
            }
            None => return None,
        };
        url.set_query(named.query());
        url.set_fragment(None);
        Some(url)
    }

    /// The same, with a URL on another host left as it is: one spelling for all that name a file.
    pub fn locate_or_keep(&self, named: &Url) -> Url {
        self.locate(named).unwrap_or_else(|| named.clone())
    }

    /// The `http://` spelling of a site that is served over HTTPS.
    fn is_plain_twin(&self, url: &Url) -> bool {
        url.scheme() == "http"
            && url.port().is_none()
            && self.base.port().is_none()
            && url.host() == self.base.host()
    }

    /// A path on the target's origin, whatever it holds.
    pub fn with_path(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(path);
        url
    }

    /// For a path below the base that may end in a query.
    pub fn with_query(&self, path: &str) -> Url {
        let (page, query) = path
            .split_once('?')
            .map_or((path, None), |(page, query)| (page, Some(query)));
        let mut url = self.url_of(page);
        url.set_query(query);
        url
    }

    pub fn url_of(&self, page: &str) -> Url {
        self.with_path(&format!(
            "{}{}",
            self.base.path(),
            page.strip_prefix('/').unwrap_or(page)
        ))
    }

    /// The name of the page at a URL that the site names, if it is one of the site's.
    pub fn page_at(&self, named: &Url) -> Option<String> {
        let url = self.locate(named).filter(|url| self.is_on_target(url))?;
        self.page_at_path(url.path())
    }

    pub fn page_at_path(&self, path: &str) -> Option<String> {
        self.below_base(path)
            .map(|rest| page_path::readable(rest).into_owned())
    }

    pub fn below_base<'a>(&self, path: &'a str) -> Option<&'a str> {
        below(&self.base, path)
    }

    pub fn is_under_sub_path(&self) -> bool {
        self.base.path() != "/"
    }

    /// Whether the files at the origin's root belong to someone else, here or in production.
    pub fn shares_its_origin(&self) -> bool {
        self.is_under_sub_path()
            || self
                .production
                .as_ref()
                .is_some_and(|production| production.path() != "/")
    }

    /// Whether canonicals and sitemaps may name this URL's host.
    pub fn is_rightful_host(&self, url: &Url) -> bool {
        let is_target = self.is_on_target(url) || self.is_plain_twin(url);
        self.production.as_ref().map_or(is_target, |production| {
            same_host(url, production) || self.inferred && is_target
        })
    }

    /// How a message names a URL: by its path when it is the target's, so that no preview's host shows.
    pub fn label(&self, url: &Url) -> String {
        if url.origin() == self.base.origin() {
            page_path::readable(url.path()).into_owned()
        } else {
            url.to_string()
        }
    }
}
