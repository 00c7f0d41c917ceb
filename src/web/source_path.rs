//! How the path of a source file and the path of the page that is made from it resemble each other.

use std::collections::HashSet;

use super::page_path::{is_edition, key};

/// A file of one of these names is its folder's page.
const FOLDER_PAGES: [&str; 5] = ["index", "_index", "readme", "page", "+page"];

/// Each ending of a changed path is kept, so a path of many segments would take their square.
const SEGMENTS_COMPARED: usize = 16;

/// The segments of a source file's path, as generators turn them into a URL's.
pub fn of_file(file: &str) -> Vec<String> {
    let stem = match file.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains('/') => stem,
        _ => file,
    };
    // Hugo and others put a page's language before its extension.
    let stem = stem
        .rsplit_once('.')
        .filter(|(_, language)| language.len() == 2 && is_edition(language) && *language != "js")
        .map_or(stem, |(stem, _)| stem);
    // A folder in parentheses groups routes, and is in no URL.
    let mut segments: Vec<String> = stem
        .split('/')
        .filter(|part| !matches!(*part, "" | ".") && !part.starts_with('('))
        .map(slug)
        .collect();
    segments.pop_if(|last| FOLDER_PAGES.contains(&last.as_str()));
    segments
}

pub fn of_page(path: &str) -> Vec<String> {
    key(path)
        .split('/')
        .filter(|part| !part.is_empty())
        .map(slug)
        .collect()
}

/// In lower case, without the number or date that orders a file among its neighbours.
fn slug(segment: &str) -> String {
    let mut rest = segment;
    while let Some((number, after)) = rest.split_once(['-', '_']) {
        if number.is_empty()
            || after.is_empty()
            || !number.bytes().all(|byte| byte.is_ascii_digit())
        {
            break;
        }
        rest = after;
    }
    rest.to_lowercase().replace(' ', "-")
}

/// The source files that a change touches.
#[derive(Clone, Debug, Default)]
pub struct Changed {
    /// The last segment of each, the last two, and so on.
    endings: HashSet<Vec<String>>,
}

impl Changed {
    pub fn new<'a>(files: impl IntoIterator<Item = &'a str>) -> Self {
        let endings = files.into_iter().map(of_file).flat_map(|segments| {
            (segments.len().saturating_sub(SEGMENTS_COMPARED)..segments.len())
                .map(move |start| segments[start..].to_vec())
        });
        Self {
            endings: endings.collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.endings.is_empty()
    }

    /// How many last segments of the page's path a changed file's path ends with. More is a better match.
    pub fn fit(&self, page: &str) -> usize {
        let segments = of_page(page);
        (0..segments.len())
            .rev()
            .take_while(|&start| self.endings.contains(&segments[start..]))
            .count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_ends_as_its_page_does() {
        for (file, page) in [
            ("content/d/topic-7.mdx", "/d/topic-7"),
            ("docs/01-Guide/02-first steps.md", "/guide/first-steps/"),
            ("app/(shop)/pricing/page.tsx", "/pricing"),
            ("content/blog/_index.de.md", "/blog/index.html"),
            ("_posts/2026-03-01-spring.md", "/spring.html"),
            ("docs/tags/node.js.md", "/tags/node.js/"),
        ] {
            assert!(of_file(file).ends_with(&of_page(page)), "{file}");
        }
    }

    #[test]
    fn a_longer_common_ending_fits_better() {
        let changed = Changed::new(["content/d/topic-7.mdx"]);
        assert_eq!(
            ["/en/d/topic-7", "/e/topic-7", "/d/topic-70", "/"].map(|page| changed.fit(page)),
            [2, 1, 0, 0]
        );
    }
}
