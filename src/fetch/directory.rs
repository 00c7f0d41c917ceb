//! A built directory, answering as a static host would.

use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use percent_encoding::percent_decode_str;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION};
use url::Url;

use super::{Failure, Head, Network, Request, Response, body, compute};
use crate::limits::{PAGE_BYTES, STANDING_REDIRECTS, size_name};
use crate::parse::encoding;
use crate::parse::host_rules::{FILE_NAMES, HostRules};
use crate::parse::html::Document;
use crate::report::Reason;
use crate::web::page_path;

/// A directory's files and host rules, wherever it is mounted.
pub struct Directory {
    /// As the user typed it.
    pub path: PathBuf,
    /// With every symbolic link resolved.
    root: PathBuf,
    pub rules: HostRules,
    /// The host files that were read.
    pub host_files: Vec<PathBuf>,
    /// A Wrangler configuration shows that Cloudflare's reading of the rules applies.
    pub cloudflare: bool,
    /// Code beside the files may answer other paths.
    pub has_functions: bool,
}

/// What a path leads to, before any file is read.
enum Route {
    File(PathBuf, u16),
    Redirect(String, u16),
    /// A rewrite to another host.
    Proxy(Url),
    Missing,
}

impl Directory {
    /// Host files that the directory lacks are looked for in `fallback`.
    pub fn open(path: &Path, fallback: &Path) -> Result<Self> {
        let root = path
            .canonicalize()
            .with_context(|| format!("cannot open the directory {}", path.display()))?;
        let find = |name: &str| {
            [path, fallback]
                .into_iter()
                .map(|folder| folder.join(name))
                .find(|file| file.is_file())
        };
        let cloudflare = [
            "wrangler.toml",
            "wrangler.json",
            "wrangler.jsonc",
            "_worker.js",
        ]
        .iter()
        .any(|name| find(name).is_some());
        let mut directory = Self {
            path: path.to_owned(),
            root,
            rules: HostRules::default(),
            host_files: Vec::new(),
            cloudflare,
            has_functions: has_functions(path, fallback),
        };
        for (name, file) in FILE_NAMES
            .into_iter()
            .filter_map(|name| Some((name, find(name)?)))
        {
            directory
                .add_host_file(name, &file, fallback)
                .with_context(|| format!("cannot use {}", file.display()))?;
            directory.host_files.push(file);
        }
        Ok(directory)
    }

    fn add_host_file(&mut self, name: &str, file: &Path, fallback: &Path) -> Result<()> {
        let real = file.canonicalize()?;
        let inside = real.starts_with(&self.root)
            || fallback
                .join(".")
                .canonicalize()
                .is_ok_and(|fallback| real.starts_with(fallback));
        anyhow::ensure!(
            inside,
            "it is a symbolic link that leaves the directory; put a copy there"
        );
        anyhow::ensure!(
            real.metadata()?.len() <= PAGE_BYTES as u64,
            "it is beyond the limit of {}",
            size_name(PAGE_BYTES)
        );
        encoding::decode_exactly(&std::fs::read(real)?)
            .and_then(|text| self.rules.add_file(name, &text))
            .map_err(|why| anyhow!(why))
    }

    /// The paths of the small HTML files that hold a meta refresh, sorted. `is_page` spares those that were read as pages.
    pub fn refresh_stubs(&self, is_page: impl Fn(&Path) -> bool) -> Vec<String> {
        let walk = ignore::WalkBuilder::new(&self.path)
            .standard_filters(false)
            .hidden(true)
            .filter_entry(|entry| entry.file_name() != "node_modules")
            .build();
        let files = walk
            .flatten()
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
            .map(ignore::DirEntry::into_path);
        let stubs = files
            .filter(|file| is_html(file) && !is_page(file))
            .take(STANDING_REDIRECTS)
            .filter(|file| is_refresh_stub(file));
        let path_of = |file: PathBuf| {
            let segments = file
                .strip_prefix(&self.path)
                .ok()?
                .iter()
                .map(|segment| format!("/{}", segment.to_string_lossy()));
            let path: String = segments.collect();
            Some(
                path.strip_suffix("/index.html")
                    .map_or_else(|| path.clone(), |folder| format!("{folder}/")),
            )
        };
        let mut paths: Vec<String> = stubs.filter_map(path_of).collect();
        paths.sort();
        paths
    }

    /// Answers a request as if the directory were served at `mount`.
    pub async fn send(
        self: &Arc<Self>,
        network: &Network,
        mount: &Url,
        request: &Request,
    ) -> Result<Response, Failure> {
        if let Some(response) = self.answer(mount, request, false)? {
            return Ok(response);
        }
        let room = network.room_for_large_body().await;
        let (directory, mount, request) = (self.clone(), mount.clone(), request.clone());
        compute(move || directory.answer(&mount, &request, true))
            .await?
            .map(|response| Response {
                _room: room,
                ..response
            })
            .ok_or_else(|| Failure::too_large(PAGE_BYTES))
    }

    /// Gives nothing for a large file unless `large` is set.
    fn answer(
        &self,
        mount: &Url,
        request: &Request,
        large: bool,
    ) -> Result<Option<Response>, Failure> {
        let mut head = Head::new(request.url.clone(), 404, HeaderMap::new());
        let below = request
            .url
            .path()
            .strip_prefix(mount.path().trim_end_matches('/'))
            .filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let Some(path) = below
            .filter(|_| request.url.origin() == mount.origin())
            .map(|path| percent_decode_str(path).decode_utf8_lossy())
        else {
            return Ok(Some(Response::empty(head)));
        };
        let origin = mount.origin().ascii_serialization();
        match self.route(mount, &origin, &path) {
            Route::File(file, status) => {
                head.status = status;
                head.headers = self.headers(&origin, &path, &file);
                return self.read(head, &file, request, large);
            }
            Route::Redirect(to, status) => {
                head.status = status;
                head.headers.extend(
                    HeaderValue::from_bytes(to.as_bytes())
                        .ok()
                        .map(|to| (LOCATION, to)),
                );
            }
            Route::Proxy(to) => (head.status, head.not_followed) = (307, Some(to)),
            Route::Missing => {}
        }
        Ok(Some(Response::empty(head)))
    }

    fn route(&self, mount: &Url, origin: &str, path: &str) -> Route {
        let file = self.find(path);
        let prefix = mount.path().trim_end_matches('/');
        let mut applicable =
            self.rules.redirects.iter().filter(|rule| {
                file.is_none() || rule.force || self.cloudflare && rule.status != 200
            });
        let matched = applicable.find_map(|rule| {
            let to = rule.pattern.capture(origin, path)?.fill(&rule.to);
            // A rule that only adds a slash also matches its own target.
            (to != path).then_some((to, rule.status))
        });
        match (matched, file) {
            (Some((to, status @ 300..400)), _)
                if to.starts_with('/') && !to.starts_with(mount.path()) =>
            {
                Route::Redirect(format!("{prefix}{to}"), status)
            }
            (Some((to, status @ 300..400)), _) => Route::Redirect(to, status),
            (Some((to, status)), _) => match Url::parse(&to) {
                Ok(elsewhere) => Route::Proxy(elsewhere),
                Err(_) => self
                    .find(to.split('?').next().unwrap_or_default())
                    .map_or(Route::Missing, |file| Route::File(file, status)),
            },
            // Relative links in an index page work only below the slash.
            (None, Some(file))
                if !path.ends_with('/')
                    && file.file_stem().is_some_and(|stem| stem == "index")
                    && page_path::key(path) == path
                    && !path.ends_with("/index")
                    && is_html(&file) =>
            {
                Route::Redirect(
                    format!(
                        "{prefix}{}/",
                        path.replace('%', "%25")
                            .replace('?', "%3F")
                            .replace('#', "%23")
                    ),
                    301,
                )
            }
            (None, file) => file.map_or(Route::Missing, |file| Route::File(file, 200)),
        }
    }

    /// The file for a path, relative to the root, if one lies inside it.
    fn find(&self, path: &str) -> Option<PathBuf> {
        let name = path.trim_matches('/');
        if name.split(['/', '\\']).any(|segment| segment == "..") || FILE_NAMES.contains(&name) {
            return None;
        }
        let suffixes: &[&str] = if path.ends_with('/') || name.is_empty() {
            &["/index.html", "/index.htm", ".html"]
        } else {
            &["", ".html", ".htm", "/index.html", "/index.htm"]
        };
        suffixes
            .iter()
            .map(|suffix| PathBuf::from(format!("{name}{suffix}").trim_start_matches('/')))
            .find(|relative| {
                let file = self.root.join(relative);
                file.is_file()
                    && file
                        .canonicalize()
                        .is_ok_and(|real| real.starts_with(&self.root))
            })
    }

    fn headers(&self, origin: &str, path: &str, file: &Path) -> HeaderMap {
        let mut headers = HeaderMap::new();
        for (rule, captured) in self
            .rules
            .headers
            .iter()
            .filter_map(|rule| Some((rule, rule.pattern.capture(origin, path)?)))
        {
            let named = || {
                rule.headers
                    .iter()
                    .filter_map(|(name, value)| Some((HeaderName::try_from(name).ok()?, value)))
            };
            // A later block replaces an earlier one's value, except on Cloudflare, which joins them.
            for (name, _) in named().filter(|(name, value)| {
                value.is_none() || *name == CONTENT_TYPE || !self.cloudflare && *name != "link"
            }) {
                headers.remove(name);
            }
            for (name, value) in named().filter_map(|(name, value)| {
                Some((
                    name,
                    HeaderValue::from_bytes(captured.fill(value.as_ref()?).as_bytes()).ok()?,
                ))
            }) {
                headers.append(name, value);
            }
        }
        headers
            .entry(CONTENT_TYPE)
            .or_insert(HeaderValue::from_static(type_by_extension(file)));
        headers
    }

    fn read(
        &self,
        mut head: Head,
        file: &Path,
        request: &Request,
        large: bool,
    ) -> Result<Option<Response>, Failure> {
        let unreadable = |error: std::io::Error| {
            Failure::lasting(Reason::Connect, format!("the file cannot be read: {error}"))
        };
        let (limit, must_fit) = request
            .read
            .plan(head.status, head.header("content-type").unwrap_or_default());
        let opened = std::fs::File::open(self.root.join(file)).map_err(unreadable)?;
        let size =
            usize::try_from(opened.metadata().map_err(unreadable)?.len()).unwrap_or(usize::MAX);
        if size > limit && must_fit {
            return Err(Failure::too_large(limit));
        }
        if size.min(limit) > body::LARGE && !large {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(size.min(limit) + 1);
        opened
            .take(limit as u64)
            .read_to_end(&mut bytes)
            .map_err(unreadable)?;
        head.file = Some(self.path.join(file));
        Ok(Some(Response {
            body: bytes.into(),
            truncated: size > limit,
            ..Response::empty(head)
        }))
    }
}

fn is_refresh_stub(file: &Path) -> bool {
    /// Generators' stubs have well under this. A larger file is a page that nothing links to.
    const STUB_BYTES: u64 = 8 * 1024;
    let is_small = file.metadata().is_ok_and(|found| found.len() <= STUB_BYTES);
    is_small
        && std::fs::read(file)
            .is_ok_and(|bytes| Document::parse(&bytes, None).redirect_stub().is_some())
}

/// Cloudflare's, Netlify's and Vercel's places for server code: in the project's folder, or a worker in the build itself.
fn has_functions(directory: &Path, project: &Path) -> bool {
    let real = |folder: &Path| folder.join(".").canonicalize().ok();
    let in_project = |project: &Path| {
        let has = |name: &str| project.join(name).exists();
        let of_vercel = has("vercel.json")
            && ["api", "middleware.js", "middleware.ts"]
                .into_iter()
                .any(has);
        // A manual may well have a section that is named `functions`.
        real(project) != real(directory)
            && (of_vercel
                || [
                    "functions",
                    "netlify/functions",
                    "netlify/edge-functions",
                    "_worker.js",
                ]
                .into_iter()
                .any(has))
    };
    directory.join("_worker.js").exists()
        || [Some(project), directory.parent()]
            .into_iter()
            .flatten()
            .any(in_project)
}

fn is_html(file: &Path) -> bool {
    type_by_extension(file) == "text/html"
}

fn type_by_extension(file: &Path) -> &'static str {
    match file
        .extension()
        .unwrap_or_default()
        .to_ascii_lowercase()
        .to_str()
        .unwrap_or_default()
    {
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
