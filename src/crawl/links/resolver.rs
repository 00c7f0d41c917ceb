//! Where the links of a page or a mirror lead. Building a URL for each would be most of the work of a scan, so a plain
//! path is read as it stands, and any other link that pages repeat is parsed once.

use std::borrow::Cow;
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;
use url::Url;

use super::misdirected::{Misdirection, misdirection};
use crate::crawl::Scope;
use crate::util::limits::URL_BYTES;

/// More than any menu has. They are all forgotten then, and a menu's are soon known again.
const LINKS_KEPT: usize = 8_192;
const LONGEST_KEPT: usize = 300;

/// The links of one site that have been parsed, by a spelling that means the same on every page.
#[derive(Default)]
pub struct KnownLinks(RwLock<HashMap<Box<str>, Arc<Parsed>>>);

#[derive(Debug, Default, PartialEq)]
struct Parsed {
    page: Option<String>,
    has_query: bool,
    fragment: Option<String>,
    misdirection: Option<(Misdirection, String)>,
}

/// Where a link leads.
#[derive(Debug, Default, PartialEq)]
pub struct Lead<'a> {
    /// None if it is not on the site.
    pub page: Option<&'a str>,
    pub has_query: bool,
    /// The element that it names.
    pub fragment: Option<&'a str>,
    pub misdirection: Option<&'a (Misdirection, String)>,
}

pub struct Resolver<'a> {
    base: Cow<'a, Url>,
    scope: &'a Scope,
    known: &'a KnownLinks,
    is_on_target: bool,
    /// What the last lead borrows from.
    rooted: String,
    parsed: Option<Arc<Parsed>>,
}

impl<'a> Resolver<'a> {
    pub fn new(base: &'a Url, scope: &'a Scope, known: &'a KnownLinks) -> Self {
        let base = bounded(base);
        Self {
            is_on_target: scope.is_on_target(&base),
            base,
            scope,
            known,
            rooted: String::new(),
            parsed: None,
        }
    }

    pub fn lead<'b>(&'b mut self, href: &'b str) -> Lead<'b> {
        let is_absolute = href.starts_with("https://") || href.starts_with("http://");
        let spelling = match href.as_bytes().first() {
            _ if is_absolute => Some(href),
            _ if !self.is_on_target => None,
            Some(b'/') => Some(href),
            _ => from_the_root(self.base.path(), href, &mut self.rooted),
        };
        if let Some(lead) = spelling.and_then(|path| plain(self.scope, path)) {
            return lead;
        }
        let parse = || Arc::new(Parsed::of(self.scope, &self.base, href));
        let parsed = self.parsed.insert(
            match spelling.filter(|spelling| spelling.len() <= LONGEST_KEPT) {
                Some(spelling) => self.known.get_or(spelling, parse),
                None => parse(),
            },
        );
        parsed.lead()
    }
}

impl KnownLinks {
    fn get_or(&self, spelling: &str, parse: impl FnOnce() -> Arc<Parsed>) -> Arc<Parsed> {
        if let Some(known) = self
            .0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(spelling)
        {
            return known.clone();
        }
        let parsed = parse();
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if known.len() >= LINKS_KEPT {
            known.clear();
        }
        known.insert(spelling.into(), parsed.clone());
        parsed
    }
}

impl Parsed {
    fn of(scope: &Scope, base: &Url, href: &str) -> Self {
        let Ok(url) = base.join(href) else {
            return Self::default();
        };
        Self {
            page: scope.page_at(&url).filter(|page| page.len() <= URL_BYTES),
            has_query: url.query().is_some(),
            fragment: url.fragment().and_then(element_named).map(Cow::into_owned),
            misdirection: misdirection(scope, &url),
        }
    }

    fn lead(&self) -> Lead<'_> {
        Lead {
            page: self.page.as_deref(),
            has_query: self.has_query,
            fragment: self.fragment.as_deref(),
            misdirection: self.misdirection.as_ref(),
        }
    }
}

/// Every relative link would repeat a long base. It is cut where those are beyond the limit of a link, as they were.
pub fn bounded(base: &Url) -> Cow<'_, Url> {
    if base.as_str().len() <= URL_BYTES {
        return Cow::Borrowed(base);
    }
    let mut folder = crate::fetch::without_credentials(base);
    let path = &base.path()[..base.path().rfind('/').map_or(0, |slash| slash + 1)];
    if path.len() > URL_BYTES {
        folder.set_path(&format!("/{}/", "x".repeat(URL_BYTES)));
    } else if base.path().len() > URL_BYTES {
        folder.set_path(path);
    }
    // What is still longer has it in its host, and no relative link leads to the site.
    let nowhere = || {
        Url::parse("about:blank")
            .ok()
            .filter(|_| folder.as_str().len() > 2 * URL_BYTES)
    };
    Cow::Owned(nowhere().unwrap_or(folder))
}

/// A relative path as one from the root, written into `rooted`. None for any other link.
fn from_the_root<'a>(page: &str, href: &str, rooted: &'a mut String) -> Option<&'a str> {
    let is_a_path = !href.is_empty()
        && !href.starts_with(['?', '#'])
        && !href
            .bytes()
            .any(|byte| byte <= b' ' || b":\\|".contains(&byte));
    let (mut folder, mut rest) = (page.rsplit_once('/').filter(|_| is_a_path)?.0, href);
    while let Some((dots @ ("." | ".."), after)) = rest
        .starts_with('.')
        .then(|| rest.split_once('/'))
        .flatten()
    {
        if dots == ".." {
            folder = folder.rsplit_once('/').map_or("", |(above, _)| above);
        }
        rest = after;
    }
    rooted.clear();
    rooted.extend([folder, "/", rest]);
    (!rooted.starts_with("//")).then_some(rooted)
}

/// It takes no branch, so the compiler looks at many bytes at once.
fn is_plain(text: &str) -> bool {
    let is_usual =
        |byte: u8| byte.is_ascii_alphanumeric() | (b'-'..=b'/').contains(&byte) | (byte == b'_');
    let follows_well = |last: u8, byte: u8| (last != b'/') | (byte != b'/') & (byte != b'.');
    let bytes = text.as_bytes();
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    bytes.first().is_none_or(|&first| is_usual(first))
        & pairs.fold(true, |is_so, (&last, &byte)| {
            is_so & is_usual(byte) & follows_well(last, byte)
        })
}

/// For a path below the site's base that a URL parser would leave as it is.
fn plain<'a>(scope: &Scope, href: &'a str) -> Option<Lead<'a>> {
    let (path, fragment) = match href.starts_with('/').then(|| is_plain(href))? {
        true => (href, None),
        false => href
            .split_once('#')
            .filter(|(path, fragment)| is_plain(path) && is_plain(fragment))
            .map(|(path, fragment)| (path, Some(fragment)))?,
    };
    Some(Lead {
        page: Some(
            scope
                .below_base(path)
                .filter(|page| page.len() <= URL_BYTES)?,
        ),
        fragment: fragment.filter(|fragment| element_named(fragment).is_some()),
        ..Lead::default()
    })
}

/// The id that a fragment names. None for the page's top, and for the routes and state that scripts keep there.
pub fn element_named(fragment: &str) -> Option<Cow<'_, str>> {
    let bytes = fragment.as_bytes();
    let is_for_a_script =
        fragment.starts_with(['!', '?', ':']) || memchr::memchr3(b'=', b'&', b'/', bytes).is_some();
    let id = match memchr::memchr(b'%', bytes) {
        Some(_) => percent_encoding::percent_decode(bytes).decode_utf8_lossy(),
        None => fragment.into(),
    };
    (!is_for_a_script && !id.is_empty() && !id.eq_ignore_ascii_case("top")).then_some(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_ways_lead_where_a_url_parser_does() {
        const PIECES: &str = "/|/|/|a|b|docs|../|./|.|..|#|#top|?|%2e|%20|é| |\t|\\|:|//|x.html|https://example.com|http://localhost|http:";
        let (mut random, pieces): (_, Vec<&str>) =
            (fastrand::Rng::with_seed(1), PIECES.split('|').collect());
        let url = |text: &str| Url::parse(text).unwrap();
        for site in ["http://127.0.0.1/", "http://127.0.0.1/docs/"] {
            let scope = Scope {
                base: url(site),
                production: Some(url("https://example.com/")),
                inferred: false,
                also_fetch: Vec::new(),
            };
            let bases = [
                "/",
                "/docs/a",
                "/docs/a/b/?q",
                "/.//a/",
                "https://other.example/a/",
            ]
            .map(|base| scope.base.join(base).unwrap());
            let known = KnownLinks::default();
            for _ in 0..30_000 {
                let href: String = (0..random.usize(..6))
                    .map(|_| pieces[random.usize(..pieces.len())])
                    .collect();
                let base = &bases[random.usize(..bases.len())];
                let wanted = Parsed::of(&scope, base, &href);
                assert_eq!(
                    Resolver::new(base, &scope, &known).lead(&href),
                    wanted.lead(),
                    "{href:?} on {base}"
                );
            }
        }
    }
}
