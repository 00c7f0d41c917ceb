//! A built directory, whose files are read as its host would serve them.

use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use reqwest::header::{HeaderMap, HeaderValue, LOCATION};
use url::Url;

use super::fence::{Case, Fence};
use super::{Failure, Head, Network, Request, Response, body, compute};
use crate::hosts::{Asked, Folders, Host, Hosting, Route, is_html};
use crate::parse::html::Document;
use crate::snapshot::Reason;
use crate::util::encoding;
use crate::util::limits::{PAGE_BYTES, URL_BYTES};
use crate::util::text::{quote, some_of};

/// Changes that are not made yet, and are served as if they were. Each file is named by its path with a leading slash.
pub trait Overlay: Send + Sync {
    /// False for a file that it takes away, and nothing for one that it leaves alone.
    fn has(&self, file: &str) -> Option<bool>;

    fn read(&self, file: &str) -> std::io::Result<Vec<u8>>;

    /// Whether it takes away all of the folder's own HTML files, so that they need not be looked for.
    fn hides_every_page(&self) -> bool {
        false
    }
}

/// A directory's files and host rules, wherever it is mounted.
pub struct Directory {
    pub folders: Folders,
    fence: Arc<Fence>,
    pub hosting: Hosting,
    /// The topmost first.
    overlays: Vec<Arc<dyn Overlay>>,
}

impl Directory {
    pub fn open(folders: Folders, host: Option<&'static dyn Host>) -> Result<Self> {
        let path = &folders.directory;
        Ok(Self {
            fence: Fence::around(path)
                .with_context(|| format!("cannot open the directory {}", path.display()))?
                .into(),
            hosting: Hosting::open(host, &folders, &|_| None)?,
            folders,
            overlays: Vec::new(),
        })
    }

    pub fn overlaid(&self, overlay: Arc<dyn Overlay>) -> Result<Self> {
        let overlays = [&[overlay], &self.overlays[..]].concat();
        Ok(Self {
            hosting: Hosting::open(self.hosting.host, &self.folders, &|name| {
                planned(&overlays, name)
            })?,
            folders: self.folders.clone(),
            fence: self.fence.clone(),
            overlays,
        })
    }

    /// Its rules as a host reads them. `changed` is a rule file's name with another text for it.
    pub fn hosted_by(
        &self,
        host: Option<&'static dyn Host>,
        changed: Option<(&str, &[u8])>,
    ) -> Result<Hosting> {
        Hosting::open(host, &self.folders, &|name| match changed {
            Some((file, text)) if file == name => {
                Some(Some(String::from_utf8_lossy(text).into_owned()))
            }
            _ => planned(&self.overlays, name),
        })
    }

    pub fn content(&self, file: &str) -> std::io::Result<Vec<u8>> {
        match self.overlay_for(file) {
            Some((overlay, file, _)) => overlay.read(&file),
            None => std::fs::read(self.path_of(file)),
        }
    }

    /// As the user typed it.
    pub fn path(&self) -> &Path {
        &self.folders.directory
    }

    /// Every HTML file, but for hidden ones.
    pub fn html_files(&self) -> impl Iterator<Item = PathBuf> {
        let are_hidden = self
            .overlays
            .iter()
            .any(|overlay| overlay.hides_every_page());
        let files = (!are_hidden)
            .then(|| self.fence.files(is_html))
            .into_iter()
            .flatten();
        files.map(|file| self.path().join(file)).filter(|file| {
            self.overlays.is_empty() || self.name_of(file).is_some_and(|name| self.has(&name))
        })
    }

    /// A file's path from the directory's top, with a leading slash.
    pub fn name_of(&self, file: &Path) -> Option<String> {
        let segments = file.strip_prefix(self.path()).ok()?.iter();
        Some(
            segments
                .map(|segment| format!("/{}", segment.to_string_lossy()))
                .collect(),
        )
    }

    /// The paths at which its HTML files are served, sorted.
    pub fn html_paths(&self) -> Vec<String> {
        let as_path = |name: String| {
            name.strip_suffix("/index.html")
                .map_or_else(|| name.clone(), |folder| format!("{folder}/"))
        };
        let mut paths: Vec<String> = self
            .html_files()
            .filter_map(|file| self.name_of(&file))
            .map(as_path)
            .collect();
        paths.sort_unstable();
        paths
    }

    /// The file behind one of [`Self::html_paths`].
    pub fn html_file_at(&self, path: &str) -> PathBuf {
        let file = self.path_of(path);
        if path.ends_with('/') {
            file.join("index.html")
        } else {
            file
        }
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
    pub fn answer(
        &self,
        mount: &Url,
        request: &Request,
        large: bool,
    ) -> Result<Option<Response>, Failure> {
        let mut head = Head::new(request.url.clone(), 404, HeaderMap::new());
        let prefix = mount.path().trim_end_matches('/');
        let below = request
            .url
            .path()
            .strip_prefix(prefix)
            .filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let Some(path) = below.filter(|_| request.url.origin() == mount.origin()) else {
            return Ok(Some(Response::empty(head)));
        };

        let asked = Asked {
            accept: request.accepts(),
            ..Asked::on(mount, path)
        };
        let server = &self.hosting.server;
        let route = match path {
            "" => Route::Respell("/".into(), 301),
            _ => self.route_of(&asked),
        };
        match route {
            Route::File(file, status) => {
                (head.status, head.headers) = (status, server.headers(&asked, &file));
                return self.read(head, &file, request, large);
            }
            // A rule's target may or may not be written with the base path.
            Route::Redirect(to, status) if !to.starts_with('/') || to.starts_with(mount.path()) => {
                redirect(&mut head, &to, status)
            }
            Route::Redirect(to, status) | Route::Respell(to, status) => {
                redirect(&mut head, &format!("{prefix}{to}"), status)
            }
            Route::Proxy(to) => (head.status, head.not_followed) = (307, Some(to)),
            Route::Missing => {}
        }
        Ok(Some(Response::empty(head)))
    }

    /// What a path from the directory's top leads to on production.
    pub fn route(&self, mount: &Url, path: &str) -> Route {
        let mut url = mount.clone();
        url.set_path(path);
        self.route_of(&Asked::on(mount, url.path()))
    }

    fn route_of(&self, asked: &Asked) -> Route {
        let server = &self.hosting.server;
        if !server.ignores_case() {
            return server.route(asked, &|file| self.has(file));
        }
        let respelled = |file: &str| {
            self.fence
                .find(file, Case::Ignored)
                .filter(|own| self.has(own))
        };
        let route = server.route(asked, &|file| self.has(file) || respelled(file).is_some());
        let Route::File(file, status) = &route else {
            return route;
        };
        let Some(own) = (!self.has(file)).then(|| respelled(file)).flatten() else {
            return route;
        };
        // A page keeps one address, which is the one that its file has.
        let path = asked.decoded();
        match own
            .get(..path.len())
            .filter(|start| is_html(&own) && *start != path && start.eq_ignore_ascii_case(&path))
        {
            Some(start) => Route::Respell(start.to_owned(), 301),
            None => Route::File(own, *status),
        }
    }

    /// Whether it is reached through no symbolic link, so that writing it changes that file and no other.
    pub fn may_write(&self, file: &str) -> bool {
        let is_a_name = |segment: &str| {
            !matches!(segment, "" | "." | "..")
                && !segment.contains(['\\', '\0'])
                && segment.len() < 256
        };
        let Some(relative) = file
            .strip_prefix('/')
            .filter(|relative| relative.split('/').all(is_a_name))
        else {
            return false;
        };
        let is_sound =
            |(depth, path): (usize, &Path)| match self.fence.root.join(path).symlink_metadata() {
                Ok(found) if depth == 0 => found.is_file(),
                Ok(found) => found.is_dir(),
                Err(error) => error.kind() == std::io::ErrorKind::NotFound,
            };
        Path::new(relative).ancestors().enumerate().all(is_sound)
    }

    pub fn path_of(&self, file: &str) -> PathBuf {
        self.path().join(file.trim_start_matches('/'))
    }

    /// Whether it is a file that lies inside the directory.
    pub fn has(&self, file: &str) -> bool {
        // No file system takes a longer path, and each of its folders would be looked up.
        let is_a_path = file.len() <= 2 * URL_BYTES
            && !file.ends_with('/')
            && !file.split(['/', '\\']).any(|segment| segment == "..");
        is_a_path
            && self.overlay_for(file).map_or_else(
                || self.fence.find(file, Case::Exact).is_some(),
                |(.., has_it)| has_it,
            )
    }

    /// A sentence, without its full stop, on the symbolic links that kept files from being read.
    pub fn links_out(&self) -> Option<String> {
        let links = self.fence.links_out();
        let names = some_of(links.iter().map(|link| quote(link.to_string_lossy())), 3);
        let what = match links.len() {
            0 => return None,
            1 => "is a symbolic link that leads",
            _ => "are symbolic links that lead",
        };
        Some(format!(
            "{names} {what} out of the directory, where nothing is read; scan a copy that `cp -RL` makes"
        ))
    }

    /// The overlay that decides on a file, with the file's own name if a symbolic link leads to it, and whether it has it.
    fn overlay_for(&self, file: &str) -> Option<(&dyn Overlay, String, bool)> {
        let named = |name: String| {
            topmost(&self.overlays, &name).map(|(overlay, has_it)| (overlay, name, has_it))
        };
        self.overlays.first()?;
        named(file.to_owned()).or_else(|| named(self.fence.name_behind_links(file)?))
    }

    fn read(
        &self,
        mut head: Head,
        file: &str,
        request: &Request,
        large: bool,
    ) -> Result<Option<Response>, Failure> {
        let unreadable = |error: std::io::Error| {
            Failure::lasting(Reason::Connect, format!("the file cannot be read: {error}"))
        };
        let (limit, must_fit) = request
            .read
            .plan(head.status, head.header("content-type").unwrap_or_default());
        let relative = file.trim_start_matches('/');
        let (size, content) = match self.overlay_for(file) {
            Some((overlay, file, _)) => overlay.read(&file).map(in_memory),
            None => on_disk(&self.fence.root.join(relative)),
        }
        .map_err(unreadable)?;
        if size > limit && must_fit {
            return Err(Failure::too_large(limit));
        }
        if size.min(limit) > body::LARGE && !large {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(size.min(limit) + 1);
        // Its size is known, which spares the read that would find its end.
        content
            .take(size.min(limit) as u64)
            .read_to_end(&mut bytes)
            .map_err(unreadable)?;
        head.file = Some(self.path_of(file));
        Ok(Some(Response {
            body: bytes.into(),
            truncated: size > limit,
            ..Response::empty(head)
        }))
    }
}

/// The overlay that decides on a file, and whether it has it.
fn topmost<'a>(overlays: &'a [Arc<dyn Overlay>], file: &str) -> Option<(&'a dyn Overlay, bool)> {
    overlays
        .iter()
        .find_map(|overlay| Some((&**overlay, overlay.has(file)?)))
}

fn planned(overlays: &[Arc<dyn Overlay>], name: &str) -> Option<Option<String>> {
    let file = format!("/{name}");
    match topmost(overlays, &file)? {
        (overlay, true) => encoding::decode_exactly(&overlay.read(&file).ok()?)
            .ok()
            .map(Some),
        (_, false) => Some(None),
    }
}

/// A size, and that many bytes.
type Content = (usize, Box<dyn std::io::Read>);

fn in_memory(bytes: Vec<u8>) -> Content {
    (bytes.len(), Box::new(std::io::Cursor::new(bytes)))
}

fn on_disk(path: &Path) -> std::io::Result<Content> {
    let file = std::fs::File::open(path)?;
    Ok((
        usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX),
        Box::new(file),
    ))
}

fn redirect(head: &mut Head, to: &str, status: u16) {
    head.status = status;
    head.headers.extend(
        HeaderValue::from_bytes(to.as_bytes())
            .ok()
            .map(|to| (LOCATION, to)),
    );
}

pub fn is_refresh_stub(file: &Path) -> bool {
    /// Generators' stubs have well under this. A larger file is a page that nothing links to.
    const STUB_BYTES: u64 = 8 * 1024;
    let is_small = file.metadata().is_ok_and(|found| found.len() <= STUB_BYTES);
    is_small
        && std::fs::read(file)
            .is_ok_and(|bytes| Document::parse(&bytes, None).redirect_stub().is_some())
}
