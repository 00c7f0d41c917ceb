//! Cloudflare Workers' static assets, with Wrangler's `html_handling` and `not_found_handling`.

use std::collections::BTreeMap;

use anyhow::Result;
use ignore::gitignore::Gitignore;
use reqwest::header::HeaderMap;

use super::cloudflare::{self, spelling};
use super::pattern::Pattern;
use super::rules::{Block, Redirect, Rules};
use super::server::first_file;
use super::{Asked, Folders, HasFile, Host, Platform, Route, RuleFiles, Server};

const NOT_UPLOADED: [&str; 3] = ["/_headers", "/_redirects", "/.assetsignore"];

pub static PLATFORM: Platform = Platform {
    name: "Cloudflare Workers",
    servers: &[],
    ..cloudflare::PLATFORM
};

pub struct Workers;

impl Host for Workers {
    fn id(&self) -> &'static str {
        "cloudflare-workers"
    }

    fn platform(&self) -> &'static Platform {
        &PLATFORM
    }

    fn is_shown_by(&self, folders: &Folders) -> bool {
        !cloudflare::config_in(folders)["assets"].is_null()
    }

    fn open(&self, files: &mut RuleFiles) -> Result<Box<dyn Server>> {
        let config = cloudflare::config(files)?;
        let slashes = match config["assets"]["html_handling"].as_str() {
            Some("force-trailing-slash") => Slashes::Always,
            Some("drop-trailing-slash") => Slashes::Never,
            Some("none") => Slashes::Untouched,
            _ => Slashes::ForFolders,
        };
        let unknown = match config["assets"]["not_found_handling"].as_str() {
            Some("single-page-application") => Unknown::RootPage,
            Some("404-page") => Unknown::NotFoundPage,
            _ => Unknown::Refused,
        };
        Ok(Box::new(Site {
            headers: Rules::new(header_blocks(files)?),
            redirects: cloudflare::redirects(files)?,
            slashes,
            unknown,
            ignored: Gitignore::new(files.folders.directory.join(".assetsignore")).0,
            has_functions: !config["main"].is_null(),
        }))
    }
}

/// Blocks for one path are merged, and apply in the order of their paths.
fn header_blocks(files: &mut RuleFiles) -> Result<Vec<(Pattern, Block)>> {
    let Some(file) = files.in_directory("_headers")? else {
        return Ok(Vec::new());
    };
    let mut by_path: BTreeMap<String, (Pattern, Block)> = BTreeMap::new();
    for written in cloudflare::header_blocks(files, &file) {
        let (_, merged) = by_path
            .entry(cloudflare::encoded(&written.pattern.source))
            .or_insert((written.pattern, Block::default()));
        merged.unset.extend(written.block.unset);
        for (name, value) in written.block.set {
            merged.join(name, &value);
        }
    }
    Ok(by_path.into_values().collect())
}

/// `html_handling`: which pages' addresses end in a slash.
#[derive(Clone, Copy, PartialEq)]
enum Slashes {
    ForFolders,
    Always,
    Never,
    /// Only a file's whole name finds it.
    Untouched,
}

/// `not_found_handling`.
enum Unknown {
    Refused,
    NotFoundPage,
    RootPage,
}

struct Site {
    headers: Rules<Block>,
    redirects: Rules<Redirect>,
    slashes: Slashes,
    unknown: Unknown,
    ignored: Gitignore,
    has_functions: bool,
}

impl Server for Site {
    fn route(&self, asked: &Asked, has: HasFile) -> Route {
        let is_ignored = |file: &str| {
            self.ignored
                .matched_path_or_any_parents(file.trim_start_matches('/'), false)
                .is_ignore()
        };
        let has = |file: &str| !NOT_UPLOADED.contains(&file) && has(file) && !is_ignored(file);
        match cloudflare::first_rule(&self.redirects, asked) {
            Some((to, 200)) => self.look_up(
                &has,
                &Asked {
                    path: to.split(['?', '#']).next().unwrap_or_default(),
                    ..*asked
                },
            ),
            Some((to, status)) => Route::Redirect(to, status),
            None => self.look_up(&has, asked),
        }
    }

    fn headers(&self, asked: &Asked, file: &str) -> HeaderMap {
        cloudflare::headers(&self.headers, asked, file, HeaderMap::new())
    }

    fn redirects(&self) -> &Rules<Redirect> {
        &self.redirects
    }

    fn has_functions(&self) -> bool {
        self.has_functions
    }
}

impl Site {
    fn look_up(&self, has: HasFile, asked: &Asked) -> Route {
        let mut path = asked.decoded().into_owned();
        while path.contains("//") {
            path = path.replace("//", "/");
        }

        if let Some(address) = self.proper_address(has, &path) {
            return Route::Respell(spelling(&address), 307);
        }
        let found = self
            .served_at(has, &path)
            .map(|file| (file, 200))
            .or_else(|| match self.unknown {
                Unknown::Refused => None,
                Unknown::NotFoundPage => Some((cloudflare::not_found_page(has, &path)?, 404)),
                Unknown::RootPage => Some((first_file(has, "/index.html", &[""])?, 200)),
            });
        match found {
            Some(_) if spelling(&path) != asked.path => Route::Respell(spelling(&path), 307),
            Some((file, status)) => Route::File(file, status),
            None => Route::Missing,
        }
    }

    /// The file that an address gives when it is not redirected.
    fn served_at(&self, has: HasFile, path: &str) -> Option<String> {
        let stem = path.strip_suffix('/');
        let endings: &[&str] = match (self.slashes, stem) {
            (Slashes::Untouched, Some(_)) => &[],
            (Slashes::Untouched | Slashes::Always, None) => &[""],
            (Slashes::Always, Some(_)) => &["/index.html", ".html"],
            (Slashes::ForFolders, Some(_)) | (Slashes::Never, Some("")) => &["/index.html"],
            (Slashes::ForFolders, None) => &["", ".html"],
            (Slashes::Never, Some(_)) => &[],
            (Slashes::Never, None) => &["", ".html", "/index.html"],
        };
        first_file(has, stem.unwrap_or(path), endings)
    }

    /// Where another spelling of a page's address is sent. It is sent only to one that gives that very page.
    fn proper_address(&self, has: HasFile, path: &str) -> Option<String> {
        let names_a_file = path.ends_with(".html") || path.ends_with("/index") && !has(path);
        if self.slashes == Slashes::Untouched
            || !names_a_file && self.served_at(has, path).is_some()
        {
            return None;
        }
        let endings = ["/index.html", "/index", ".html", "/"];
        let stem = endings
            .iter()
            .find_map(|ending| path.strip_suffix(ending))
            .unwrap_or(path);
        let address = |has_slash: bool| {
            format!(
                "{stem}{}",
                if has_slash || stem.is_empty() {
                    "/"
                } else {
                    ""
                }
            )
        };
        let pages = [
            (
                format!("{stem}/index.html"),
                address(self.slashes != Slashes::Never),
            ),
            (
                format!("{stem}.html"),
                address(self.slashes == Slashes::Always),
            ),
        ];
        let is_meant = |file: &str| !has(path) || file == path;
        let leads_there = |(file, address): &(String, String)| {
            is_meant(file) && self.served_at(has, address).as_ref() == Some(file)
        };
        pages
            .into_iter()
            .find(leads_there)
            .map(|(_, address)| address)
    }
}
