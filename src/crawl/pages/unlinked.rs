//! What no link leads to in a directory: versions and languages behind a script's menu, and stray files.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::crawler::Crawler;
use super::frontier::{Entry, Progress, ROOT};
use crate::crawl::evidence::{Content, Page, Visit};
use crate::util::limits::DISCOVERED_PAGES;
use crate::util::thresholds::PAGES_OF_A_TEMPLATE;
use crate::web::page_path::{is_an_error_page, key};
use crate::web::trees::{Trees, folders_of, is_named_as_an_edition};

/// Of the pages that a folder's index links to, this many are read to see whether they link to each other.
const PAGES_TRIED: usize = 8;

fn is_below(path: &str, folder: &str) -> bool {
    folders_of(path).any(|above| above == key(folder))
}

impl Crawler {
    /// The paths of a directory's HTML files that the crawl has not come to. A sample leaves them out.
    fn unread_files(&self) -> Vec<String> {
        let is_unread = |path: &&String| {
            self.frontier.find(path).is_none()
                && !is_an_error_page(path)
                && !self.session.wanted.excludes(path)
        };
        let is_whole = self.max_pages == usize::MAX && self.cut_short.is_none();
        self.html_files
            .iter()
            .filter(|_| is_whole)
            .filter(is_unread)
            .cloned()
            .collect()
    }

    /// Crawls each folder that no link leads to, and that has an index page and pages that link to each other.
    pub async fn enter_unlinked_trees(&mut self) {
        let unread = self.unread_files();
        let mut sizes: HashMap<&str, usize> = HashMap::default();
        for folder in unread.iter().flat_map(|path| folders_of(path)) {
            *sizes.entry(folder).or_default() += 1;
        }
        let mut by_depth: BTreeMap<usize, Vec<&String>> = BTreeMap::new();
        for index in unread.iter().filter(|path| path.ends_with('/')) {
            let least = if is_named_as_an_edition(index) {
                2
            } else {
                PAGES_OF_A_TEMPLATE
            };
            if sizes.get(key(index)) >= Some(&least) {
                by_depth
                    .entry(index.matches('/').count())
                    .or_default()
                    .push(index);
            }
        }
        let linked = self.frontier.entries.len();
        for indexes in by_depth.into_values() {
            for index in indexes {
                if self.frontier.find(index).is_none() && self.has_pages_that_link(index).await {
                    self.frontier.add_tree(index);
                    self.mirror_patterns.scout_again();
                }
            }
            self.visit_waiting().await;
        }
        for entry in &mut self.frontier.entries[linked..] {
            entry.in_unlinked_tree = true;
        }
    }

    async fn has_pages_that_link(&self, index: &str) -> bool {
        let links_within = async |paths: Vec<String>| {
            let mut within = BTreeSet::new();
            for (path, visited) in self.look_up_with_links(paths).await {
                let links = visited
                    .links
                    .iter()
                    .filter(|_| visited.visit.facts().is_some());
                let links = links.filter(|link| {
                    link.crawlable && is_below(link.path, index) && key(link.path) != key(&path)
                });
                within.extend(links.map(|link| link.path.to_owned()));
            }
            Vec::from_iter(within.into_iter().take(PAGES_TRIED))
        };
        let pages = links_within(vec![index.to_owned()]).await;
        let is_an_edition = is_named_as_an_edition(index) && !pages.is_empty();
        is_an_edition || !links_within(pages).await.is_empty()
    }

    /// Those that are still unread when the crawl ends. Their links are not followed, and no check judges them.
    pub async fn stray_files(&self) -> Vec<Page> {
        let redirects = self.redirect_sources();
        let redirects: HashSet<&str> = redirects.iter().map(|source| key(source)).collect();
        let mut paths = self.unread_files();
        paths.retain(|path| !redirects.contains(key(path)));
        self.session.cut(
            &mut paths,
            DISCOVERED_PAGES,
            &self.session.scope.base,
            "unlinked files",
        );
        let stray = |(path, visit): (String, Visit)| {
            let content =
                Content::Unlinked(visit.facts().filter(|_| visit.file.is_some())?.content);
            Some(Page::unnamed(path, Visit { content, ..visit }))
        };
        self.look_up(paths)
            .await
            .into_iter()
            .filter_map(stray)
            .collect()
    }

    /// Every version and language that has pages, whether links lead to it or not.
    pub fn trees(&self) -> Trees {
        let is_a_page = |entry: &&Entry| match &entry.progress {
            Progress::Visited(visit) => visit.facts().is_some_and(|facts| !facts.like_control),
            _ => entry.is_named(),
        };
        let pages = || self.frontier.entries.iter().filter(is_a_page);
        let root = self.frontier.entries[ROOT]
            .visit()
            .and_then(|visit| visit.redirected_to.as_deref());
        let translations = pages()
            .filter_map(|entry| entry.visit()?.facts())
            .flat_map(|facts| &facts.translations);
        let shown = root.into_iter().chain(translations.map(String::as_str));
        let shown =
            shown.filter_map(|path| folders_of(path).find(|folder| is_named_as_an_edition(folder)));
        let entered = pages()
            .filter(|entry| entry.opens_a_tree)
            .map(|entry| entry.path.as_str());
        let parallel = Trees::among(pages().map(|entry| entry.path.as_str()));
        let all = Trees::new(
            shown
                .chain(entered)
                .chain(parallel)
                .chain(self.former_trees.iter().map(String::as_str)),
        );
        let with_pages = pages().map(|entry| (all.of(&entry.path), key(&entry.path)));
        Trees::new(
            with_pages
                .filter(|(tree, page)| !tree.is_empty() && tree != page)
                .map(|(tree, _)| tree)
                .collect::<HashSet<_>>(),
        )
    }
}
