//! A host with its rules read, and the words in which it answers.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use url::Url;

use super::rules::{Only, Redirect, Rules};
use crate::web::page_path::extension;

/// Whether the directory has a file, by its decoded path with a leading slash.
pub type HasFile<'a> = &'a dyn Fn(&str) -> bool;

pub trait Server: Send + Sync {
    fn route(&self, asked: &Asked, has: HasFile) -> Route;

    /// For the file that `route` chose.
    fn headers(&self, asked: &Asked, file: &str) -> HeaderMap;

    fn redirects(&self) -> &Rules<Redirect>;

    /// The rules among which its rewrites are.
    fn rewrites(&self) -> &Rules<Redirect> {
        self.redirects()
    }

    /// Whether a rule gives the path only to visitors who have signed in.
    fn needs_a_role(&self, asked: &Asked) -> bool {
        let path = asked.decoded();
        let mut rules = self.redirects().matching(asked.origin, &path);
        rules.any(|(rule, _)| matches!(rule.only, Only::WithRole))
    }

    /// Code, or rules that could not be read, may answer a path that is no file.
    fn has_functions(&self) -> bool {
        false
    }

    /// Whether `/FAQ` finds the file `faq.html`.
    fn ignores_case(&self) -> bool {
        false
    }

    /// Whether `/a` redirects to `/a/`, and the like, is a guess.
    fn guesses_spellings(&self) -> bool {
        false
    }
}

/// A plain GET.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    /// Production's. None if that is not known.
    pub origin: Option<&'a str>,
    /// From the directory's top, as it is sent.
    pub path: &'a str,
    pub accept: &'a str,
}

/// Where a directory is mounted while production's URL is not known.
pub const PLACEHOLDER_URL: &str = "https://site.invalid/";

impl<'a> Asked<'a> {
    pub fn on(mount: &'a Url, path: &'a str) -> Self {
        let origin =
            (mount.as_str() != PLACEHOLDER_URL).then(|| &mount[..url::Position::BeforePath]);
        Self {
            origin,
            path,
            accept: "*/*",
        }
    }

    pub fn decoded(&self) -> Cow<'_, str> {
        percent_decode_str(self.path).decode_utf8_lossy()
    }
}

/// What a path leads to, before any file is read.
#[derive(Debug, PartialEq)]
pub enum Route {
    File(String, u16),
    /// To where a rule says.
    Redirect(String, u16),
    /// To another spelling of the path.
    Respell(String, u16),
    /// A rewrite to another host.
    Proxy(Url),
    Missing,
}

impl Route {
    pub(super) fn to_file(file: Option<String>) -> Self {
        file.map_or(Self::Missing, |file| Self::File(file, 200))
    }

    /// What a rule's filled target leads to. `find` gives the file for a decoded path.
    pub(super) fn by_rule(to: String, status: u16, find: impl Fn(&str) -> Option<String>) -> Self {
        if (300..400).contains(&status) {
            return Self::Redirect(to, status);
        }
        if let Ok(elsewhere) = Url::parse(&to) {
            return Self::Proxy(elsewhere);
        }
        let path = to.split('?').next().unwrap_or_default();
        find(&percent_decode_str(path).decode_utf8_lossy())
            .map_or(Self::Missing, |file| Self::File(file, status))
    }
}

/// The first file that is the stem with one of the endings.
pub fn first_file(has: HasFile, stem: &str, endings: &[&str]) -> Option<String> {
    endings
        .iter()
        .map(|ending| format!("{stem}{ending}"))
        .find(|file| has(file))
}

/// What Netlify, Cloudflare and Vercel send unless a rule says otherwise.
pub const REVALIDATE: &str = "public, max-age=0, must-revalidate";

/// Adds the type that the file's extension gives, unless a rule gave one.
pub fn with_type(mut headers: HeaderMap, file: &str) -> HeaderMap {
    headers
        .entry(CONTENT_TYPE)
        .or_insert(HeaderValue::from_static(type_by_extension(file)));
    headers
}

pub fn is_html(file: &str) -> bool {
    type_by_extension(file) == "text/html"
}

pub fn type_by_extension(file: &str) -> &'static str {
    match extension(file).as_str() {
        "html" | "htm" => "text/html",
        "xhtml" => "application/xhtml+xml",
        "md" | "markdown" => "text/markdown; charset=utf-8",
        "txt" => "text/plain; charset=utf-8",
        "json" => "application/json",
        "jsonld" => "application/ld+json",
        "xml" | "rss" | "atom" => "application/xml",
        "yaml" | "yml" => "application/yaml",
        "gz" => "application/gzip",
        "pdf" => "application/pdf",
        _ => "application/octet-stream",
    }
}
