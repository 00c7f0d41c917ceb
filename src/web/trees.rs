//! The versions and languages of a site. Each is a folder, and the pages that are in none make up the tree of the root.

use foldhash::{HashMap, HashSet};

use super::page_path::{is_edition, key};
use crate::util::thresholds::is_half;

#[derive(Clone, Debug, Default)]
pub struct Trees {
    /// With no final slash.
    folders: HashSet<String>,
}

/// The folders that a path lies in or names, the deepest first and without the root.
pub fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    let above = |folder: &&str| folder.rfind('/');
    std::iter::successors(Some(key(path)), move |folder| {
        Some(&folder[..above(folder)?])
    })
    .filter(|folder| folder.len() > 1)
}

pub fn is_named_as_an_edition(folder: &str) -> bool {
    let mut segments = key(folder).rsplit('/');
    let (name, above) = (
        segments.next().unwrap_or_default(),
        segments.next().unwrap_or_default(),
    );
    let is_a_number = |segment: &str| segment.parse::<u32>().is_ok();
    let is_a_date = is_a_number(name) && (name.len() == 4 || is_a_number(above));
    is_edition(name) && !is_a_date
}

impl Trees {
    pub fn new<'a>(folders: impl IntoIterator<Item = &'a str>) -> Self {
        Self {
            folders: folders
                .into_iter()
                .map(|folder| key(folder).to_owned())
                .collect(),
        }
    }

    /// The folders that are named as a version or a language is, and whose pages the site mostly has elsewhere too. That
    /// tells `/de/` and `/2.0/` from `/ai/` and `/2024/`.
    pub fn among<'a>(pages: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let (plain, mut by_name) = (Self::default(), HashMap::<String, Vec<&str>>::default());
        let pages: Vec<&str> = pages.collect();
        if !pages
            .iter()
            .any(|page| folders_of(page).skip(1).any(is_named_as_an_edition))
        {
            return Vec::new();
        }
        for page in pages
            .into_iter()
            .filter(|page| !is_named_as_an_edition(page))
        {
            by_name.entry(plain.name(page)).or_default().push(page);
        }
        let mut counts: HashMap<&str, (usize, usize)> = HashMap::default();
        for namesakes in by_name.values() {
            for page in namesakes {
                if let Some(folder) = folders_of(page).find(|folder| is_named_as_an_edition(folder))
                {
                    let (shared, all) = counts.entry(folder).or_default();
                    (*shared, *all) = (*shared + usize::from(namesakes.len() > 1), *all + 1);
                }
            }
        }
        counts
            .into_iter()
            .filter(|(_, (shared, all))| is_half(*shared, *all))
            .map(|(folder, _)| folder)
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }

    /// Each with a final slash, sorted.
    pub fn paths(&self) -> Vec<String> {
        let mut paths: Vec<String> = self
            .folders
            .iter()
            .map(|folder| format!("{folder}/"))
            .collect();
        paths.sort_unstable();
        paths
    }

    /// The folder of the tree that a path is in, with no final slash. It is empty for the tree of the root.
    pub fn of<'a>(&self, path: &'a str) -> &'a str {
        if self.is_empty() {
            return "";
        }
        folders_of(path)
            .find(|folder| self.folders.contains(*folder))
            .unwrap_or_default()
    }

    /// What a path is called in every version and language: `/guide` for `/de/2.0/guide/`.
    pub fn name(&self, path: &str) -> String {
        let path = key(path);
        let (mut name, mut end) = (String::new(), 0);
        for segment in path.split('/') {
            end += segment.len();
            if !segment.is_empty() && !is_edition(segment) && !self.folders.contains(&path[..end]) {
                name.extend(["/", segment]);
            }
            end += 1;
        }
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_has_pages_that_the_site_has_elsewhere_too() {
        let pages = "/ /guide /api /de/ /de/guide /de/neu /docs/1.0/a /docs/a /ai/ /ai/prompts /2024/01/fern /2025/01/moss /2024/01/ /2025/01/ /de/2024/01/fern /page/2/";
        let mut found = Trees::among(pages.split(' '));
        found.sort_unstable();
        assert_eq!(found, ["/de", "/docs/1.0"]);
    }

    #[test]
    fn a_page_is_in_the_deepest_tree_and_has_one_name_in_all() {
        let trees = Trees::new(["/de/", "/de/2.0/", "/classic/"]);
        let of = |path| (trees.of(path), trees.name(path));
        assert_eq!(of("/de/2.0/guide/index.html"), ("/de/2.0", "/guide".into()));
        assert_eq!(of("/classic/guide.html"), ("/classic", "/guide".into()));
        assert_eq!(of("/de/"), ("/de", String::new()));
        assert_eq!(of("/design"), ("", "/design".into()));
    }
}
