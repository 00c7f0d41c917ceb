//! Cloudflare Pages. With no `404.html`, it answers every unknown path with the root page.

use anyhow::Result;
use reqwest::header::{ACCESS_CONTROL_ALLOW_ORIGIN, HeaderMap, HeaderValue};

use super::cloudflare::{self, WrittenBlock, spelling};
use super::pattern::Pattern;
use super::rules::{Block, Redirect, Rules};
use super::server::first_file;
use super::{Asked, Folders, HasFile, Host, Platform, Route, RuleFiles, Server};

const NOT_UPLOADED: [&str; 4] = ["/_headers", "/_redirects", "/_routes.json", "/_worker.js"];

pub static PLATFORM: Platform = Platform {
    name: "Cloudflare Pages",
    servers: &[],
    ..cloudflare::PLATFORM
};

pub struct Pages;

impl Host for Pages {
    fn id(&self) -> &'static str {
        "cloudflare-pages"
    }

    fn platform(&self) -> &'static Platform {
        &PLATFORM
    }

    fn is_shown_by(&self, folders: &Folders) -> bool {
        !cloudflare::config_in(folders)["pages_build_output_dir"].is_null()
    }

    fn open(&self, files: &mut RuleFiles) -> Result<Box<dyn Server>> {
        Ok(Box::new(Site {
            headers: Rules::new(header_blocks(files)?),
            redirects: cloudflare::redirects(files)?,
            has_functions: files.folders.directory.join("_worker.js").exists()
                || files.folders.has_beside(&["functions"]),
        }))
    }
}

/// A second block for one path takes the place of the first.
fn header_blocks(files: &mut RuleFiles) -> Result<Vec<(Pattern, Block)>> {
    let Some(file) = files.in_directory("_headers")? else {
        return Ok(Vec::new());
    };
    let mut kept: Vec<WrittenBlock> = Vec::new();
    for written in cloudflare::header_blocks(files, &file) {
        let Some(first) = kept
            .iter_mut()
            .find(|first| first.pattern.source == written.pattern.source)
        else {
            kept.push(written);
            continue;
        };
        let why = "Cloudflare Pages keeps only the last block for a path; join the two";
        files.void_line(&file, (first.line, &first.pattern.source), why);
        *first = written;
    }
    Ok(kept
        .into_iter()
        .map(|written| (written.pattern, written.block))
        .collect())
}

struct Site {
    headers: Rules<Block>,
    redirects: Rules<Redirect>,
    has_functions: bool,
}

impl Server for Site {
    fn route(&self, asked: &Asked, has: HasFile) -> Route {
        let has = |file: &str| !NOT_UPLOADED.contains(&file) && has(file);
        match cloudflare::first_rule(&self.redirects, asked) {
            Some((to, 200)) => look_up(
                &has,
                &Asked {
                    path: to.split(['?', '#']).next().unwrap_or_default(),
                    ..*asked
                },
            ),
            Some((to, status)) => Route::Redirect(to, status),
            None => look_up(&has, asked),
        }
    }

    fn headers(&self, asked: &Asked, file: &str) -> HeaderMap {
        let defaults =
            HeaderMap::from_iter([(ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"))]);
        cloudflare::headers(&self.headers, asked, file, defaults)
    }

    fn redirects(&self) -> &Rules<Redirect> {
        &self.redirects
    }

    fn has_functions(&self) -> bool {
        self.has_functions
    }
}

fn look_up(has: HasFile, asked: &Asked) -> Route {
    let path = asked.decoded();
    let without =
        |ending: &str| Route::Respell(spelling(path.strip_suffix(ending).unwrap_or(&path)), 308);
    let page = |ending: &str| first_file(has, &path, &[ending]).map(|file| Route::File(file, 200));
    let found = match (path.strip_suffix('/'), path.strip_suffix(".html")) {
        (Some(stem), _) => page("index.html")
            .or_else(|| stem.ends_with("/index").then(|| without("index/")))
            .or_else(|| has(&format!("{stem}.html")).then(|| without("/"))),
        (_, Some(stem)) if has(&path) && stem.ends_with("/index") => Some(without("index.html")),
        (_, Some(stem)) if has(&path) && !has(stem) => Some(without(".html")),
        _ => page("")
            .or_else(|| path.ends_with("/index").then(|| without("index")))
            .or_else(|| page(".html"))
            .or_else(|| {
                has(&format!("{path}/index.html"))
                    .then(|| Route::Respell(spelling(&path) + "/", 308))
            }),
    };
    found
        .or_else(|| Some(Route::File(cloudflare::not_found_page(has, &path)?, 404)))
        .unwrap_or_else(|| Route::to_file(first_file(has, "/index.html", &[""])))
}
