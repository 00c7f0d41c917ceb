//! GitHub Pages: files and nothing else. It has no rules.

use anyhow::Result;
use reqwest::header::HeaderMap;

use super::rules::{Redirect, Rules};
use super::server::{first_file, with_type};
use super::syntax::{Syntax, UnderscoreFiles};
use super::{
    Asked, Folders, HasFile, Host, NewHeader, Platform, RemarkKind, Route, RuleFiles, RulePlace,
    Server,
};

/// A workflow with one of these deploys to it.
const DEPLOY_STEPS: [&str; 4] = [
    "actions/deploy-pages",
    "actions-gh-pages",
    "github-pages-deploy-action",
    "mkdocs gh-deploy",
];

pub static PLATFORM: Platform = Platform {
    name: "GitHub Pages",
    own_header: Some("x-github-request-id"),
    servers: &["github.com"],
    syntax: &GitHubPages,
};

pub struct GitHubPages;

impl Host for GitHubPages {
    fn id(&self) -> &'static str {
        "github-pages"
    }

    fn platform(&self) -> &'static Platform {
        &PLATFORM
    }

    fn is_shown_by(&self, folders: &Folders) -> bool {
        let workflows = std::fs::read_dir(folders.checkout.join(".github/workflows"))
            .into_iter()
            .flatten()
            .flatten();
        let mut texts = workflows.filter_map(|entry| {
            crate::util::files::read_text(&entry.path(), crate::util::limits::POLICY_BYTES).ok()
        });
        folders.directory.join("CNAME").is_file()
            || texts.any(|text| DEPLOY_STEPS.iter().any(|step| text.contains(step)))
    }

    fn open(&self, files: &mut RuleFiles) -> Result<Box<dyn Server>> {
        let well_known = files.folders.directory.join(".well-known");
        if well_known.is_dir() {
            let says = "reaches GitHub Pages only if `actions/upload-pages-artifact` has `include-hidden-files: true`, or a branch that is deployed has a `.nojekyll` file";
            files.remark(RemarkKind::Note, &well_known, says);
        }
        Ok(Box::new(Site(Rules::default())))
    }
}

struct Site(Rules<Redirect>);

impl Server for Site {
    fn route(&self, asked: &Asked, has: HasFile) -> Route {
        let path = asked.decoded();
        if path.ends_with('/') {
            return Route::to_file(first_file(has, &path, &["index.html"]));
        }
        match first_file(has, &path, &["", ".html"]) {
            None if has(&format!("{path}/index.html")) => {
                Route::Respell(format!("{}/", asked.path), 301)
            }
            file => Route::to_file(file),
        }
    }

    fn headers(&self, _: &Asked, file: &str) -> HeaderMap {
        with_type(HeaderMap::new(), file)
    }

    fn redirects(&self) -> &Rules<Redirect> {
        &self.0
    }
}

impl Syntax for GitHubPages {
    fn place(&self) -> RulePlace {
        RulePlace::Nowhere
    }

    fn header_advice(&self) -> &'static str {
        "GitHub Pages cannot set response headers or content types. Put a CDN in front of it, or `ignore` this check."
    }

    fn header(&self, _: &NewHeader) -> Option<String> {
        None
    }

    fn redirect_advice(&self) -> &'static str {
        "GitHub Pages has no redirect rules. Give these to the generator's redirects plugin, which writes a small page for each:"
    }

    fn redirect(&self, from: &str, to: &str) -> String {
        UnderscoreFiles.redirect(from, to)
    }
}
