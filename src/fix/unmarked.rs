//! Files that `fix` wrote and that no manifest lists, known by their form. A manifest is easily left behind in a copy.
//!
//! A form is no proof, so such a file is never replaced or removed. It is taken over if it is up to date, and refused if not.

use std::collections::BTreeSet;

use foldhash::HashSet;
use url::Url;

use super::llms::{ABOUT_THE_BUNDLE, BEFORE_A_PAGE, LLMS_TXT};
use super::site::decoded;
use super::{robots, sitemap};
use crate::crawl::{MirrorPattern, USUAL_BUNDLE};
use crate::fetch::Directory;
use crate::parse;

pub fn files(directory: &Directory) -> BTreeSet<String> {
    let text = |file: &str| {
        directory
            .has(file)
            .then(|| String::from_utf8(directory.content(file).ok()?).ok())
            .flatten()
    };
    let mut found = BTreeSet::new();
    if let Some(bundle) = text(USUAL_BUNDLE) {
        let mut parts = bundle.split(BEFORE_A_PAGE);
        let has_its_opening = parts
            .next()
            .is_some_and(|opening| opening.starts_with("# ") && opening.lines().count() <= 3);
        let pages: Vec<(Url, &str)> = parts
            .filter_map(|part| {
                let (address, markdown) = part.split_once(">\n\n")?;
                Some((Url::parse(address).ok()?, markdown))
            })
            .collect();
        if has_its_opening && !pages.is_empty() {
            let markdown: HashSet<&str> = pages.iter().map(|(_, markdown)| *markdown).collect();
            let paths = pages
                .iter()
                .flat_map(|(url, _)| MirrorPattern::ALL.map(|pattern| pattern.path(url.path())));
            let mirrors = paths.filter_map(|path| file_at(directory, &path));
            found
                .extend(mirrors.filter(|file| {
                    text(file).is_some_and(|text| markdown.contains(text.as_str()))
                }));
            found.insert(USUAL_BUNDLE.to_owned());
        }
    }
    if let Some(index) = text(LLMS_TXT)
        .filter(|index| index.ends_with(&format!("{USUAL_BUNDLE}): {ABOUT_THE_BUNDLE}\n")))
    {
        let links = parse::llms_txt::parse(&index).links;
        let urls = links.iter().filter_map(|link| Url::parse(link).ok());
        found.extend(
            urls.filter(|url| url.path().ends_with(LLMS_TXT))
                .filter_map(|url| file_at(directory, url.path())),
        );
        found.insert(LLMS_TXT.to_owned());
    }
    // These are too plain to be told from the owner's by themselves.
    if !found.is_empty() {
        let sitemaps = sitemap::STEMS.map(|stem| format!("{stem}.xml"));
        found.extend(
            sitemaps
                .into_iter()
                .filter(|file| text(file).is_some_and(|text| sitemap::has_its_form(&text))),
        );
        found.extend(
            text(robots::FILE)
                .filter(|text| robots::has_its_form(text))
                .map(|_| robots::FILE.to_owned()),
        );
    }
    found
}

/// The site's base path is not known yet, so folders are dropped from the start until a file fits.
fn file_at(directory: &Directory, path: &str) -> Option<String> {
    let path = decoded(path);
    let mut endings = path.match_indices('/').map(|(at, _)| &path[at..]);
    endings.find(|file| directory.has(file)).map(str::to_owned)
}
