//! The stand-in for a host that is not named. It takes every host's rule files, and every usual spelling of a path.

use std::path::Path;

use anyhow::Result;
use reqwest::header::{CONTENT_TYPE, HeaderMap, LINK};

use super::pattern::Pattern;
use super::rule_files::RuleFile;
use super::rules::{Block, Only, Redirect, Rules};
use super::server::with_type;
use super::syntax::{Syntax, UnderscoreFiles};
use super::{
    Asked, Folders, HasFile, Host, NewHeader, Platform, Route, RuleFiles, RulePlace, Server,
    cloudflare, netlify, path_to_regexp, vercel,
};

pub static PLATFORM: Platform = Platform {
    name: "",
    own_header: None,
    servers: &[],
    syntax: &Unnamed,
};

pub struct Unnamed;

impl Host for Unnamed {
    fn id(&self) -> &'static str {
        ""
    }

    fn platform(&self) -> &'static Platform {
        &PLATFORM
    }

    fn is_shown_by(&self, _: &Folders) -> bool {
        false
    }

    fn open(&self, files: &mut RuleFiles) -> Result<Box<dyn Server>> {
        let mut written = netlify::Written {
            is_for_any_host: true,
            ..Default::default()
        };
        if let Some(file) = open_anywhere(files, "_headers")? {
            written.add_headers(files, &file);
        }
        if let Some(file) = open_anywhere(files, "_redirects")? {
            written.add_redirects(files, &file);
        }
        if let Some(file) = open_anywhere(files, netlify::CONFIG)? {
            written.add_config(files, &file)?;
        }
        let mut config = match open_anywhere(files, vercel::CONFIG)? {
            Some(file) => vercel::Config::read(files, &file, lenient_pattern)?,
            None => vercel::Config::default(),
        };
        super::vercel_files::add_build_output(files, &mut config)?;
        written.headers.extend(config.headers);
        written.redirects.extend(config.redirects);
        written
            .headers
            .retain(|(_, block)| asks_for_nothing(&block.only));
        written
            .redirects
            .retain(|(_, rule)| asks_for_nothing(&rule.only));
        Ok(Box::new(Site {
            headers: Rules::new(written.headers),
            redirects: Rules::new(written.redirects),
            is_like_cloudflare: shows_cloudflare(files.folders),
            has_functions: has_functions(files.folders),
        }))
    }
}

fn open_anywhere(files: &mut RuleFiles, name: &str) -> Result<Option<RuleFile>> {
    let beside = files.folders.checkout.join(name);
    match files.in_directory(name)? {
        None if beside.is_file() && !files.folders.is_the_directory(&files.folders.checkout) => {
            files.open(beside).map(Some)
        }
        found => Ok(found),
    }
}

fn lenient_pattern(source: &str) -> Result<Pattern, String> {
    path_to_regexp::pattern(source.trim_end_matches('/')).map(Pattern::ignoring_final_slash)
}

fn asks_for_nothing(only: &Only) -> bool {
    match only {
        Only::Any => true,
        Only::WithRole => false,
        Only::Meeting(conditions) => conditions.iter().all(|condition| !condition.must_hold),
    }
}

pub fn shows_cloudflare(folders: &Folders) -> bool {
    let names = cloudflare::CONFIGS.into_iter().chain(["_worker.js"]);
    names.into_iter().any(|name| {
        [&folders.directory, &folders.checkout]
            .iter()
            .any(|folder| folder.join(name).is_file())
    })
}

/// Any host's places for server code: in the project's folder, or a worker in the build itself.
fn has_functions(folders: &Folders) -> bool {
    let in_project = |project: &Path| {
        let has = |name: &str| project.join(name).exists();
        let of_vercel = has(vercel::CONFIG) && vercel::FUNCTIONS.into_iter().any(has);
        let of_others = netlify::FUNCTIONS
            .into_iter()
            .chain(["functions", "_worker.js"])
            .any(has);
        // A manual may well have a section that is named `functions`.
        !folders.is_the_directory(project) && (of_vercel || of_others)
    };
    let projects = [Some(folders.checkout.as_path()), folders.directory.parent()];
    folders.directory.join("_worker.js").exists() || projects.into_iter().flatten().any(in_project)
}

struct Site {
    headers: Rules<Block>,
    redirects: Rules<Redirect>,
    /// Redirects win over files, and headers are joined.
    is_like_cloudflare: bool,
    has_functions: bool,
}

impl Server for Site {
    fn route(&self, asked: &Asked, has: HasFile) -> Route {
        let find = |path: &str| netlify::find(has, path).filter(|file| file != "/vercel.json");
        let path = asked.decoded();
        let file = find(&path);
        let applies = |rule: &Redirect| {
            file.is_none() || rule.force || self.is_like_cloudflare && rule.status != 200
        };
        let matched = self
            .redirects
            .matching(asked.origin, &path)
            .filter(|(rule, _)| applies(rule))
            .map(|(rule, captured)| (captured.fill(&rule.to), rule.status))
            // A rule that only adds a slash also matches its own target.
            .find(|(to, _)| *to != path);
        match (matched, file) {
            (Some((to, status)), _) => Route::by_rule(to, status, find),
            (None, Some(file)) if netlify::lacks_its_slash(&path, &file) => {
                Route::Respell(format!("{}/", asked.path), 301)
            }
            (None, file) => Route::to_file(file),
        }
    }

    fn headers(&self, asked: &Asked, file: &str) -> HeaderMap {
        let mut headers = HeaderMap::new();
        for (block, captured) in self.headers.matching(asked.origin, &asked.decoded()) {
            let names = block.set.iter().map(|(name, _)| name);
            let replaced = names
                .filter(|name| *name == CONTENT_TYPE || !self.is_like_cloudflare && *name != LINK);
            for name in replaced.chain(&block.unset) {
                headers.remove(name);
            }
            for (name, value) in block.values(&captured) {
                headers.append(name, value);
            }
        }
        with_type(headers, file)
    }

    fn redirects(&self) -> &Rules<Redirect> {
        &self.redirects
    }

    fn has_functions(&self) -> bool {
        self.has_functions
    }

    fn guesses_spellings(&self) -> bool {
        true
    }
}

impl Syntax for Unnamed {
    fn place(&self) -> RulePlace {
        RulePlace::Directory
    }

    fn header_advice(&self) -> &'static str {
        UnderscoreFiles.header_advice()
    }

    fn header(&self, header: &NewHeader) -> Option<String> {
        UnderscoreFiles.header(header)
    }

    fn redirect_advice(&self) -> &'static str {
        "Add these to the generator's redirects plugin, or on Netlify and Cloudflare to `_redirects` in the published directory:"
    }

    fn redirect(&self, from: &str, to: &str) -> String {
        UnderscoreFiles.redirect(from, to)
    }
}
