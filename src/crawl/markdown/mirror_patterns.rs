//! Where a site keeps its Markdown, learnt from a few pages so that each of the rest costs one request or none.

use foldhash::HashMap;
use url::Url;

use crate::crawl::Scope;
use crate::crawl::evidence::{Negotiation, PageFacts};
use crate::web::page_path::{key, page_of_mirror};

/// Pages on which every usual place is tried: in one round of the crawl, and in all.
const SCOUTS: (usize, usize) = (4, 6);
/// Looking for a file costs next to nothing.
const SCOUTS_IN_A_DIRECTORY: (usize, usize) = (20, 40);

/// How generators name the mirror of `/a/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// `/a.md`
    Sibling,
    /// `/a/index.md`
    InFolder,
    /// `/a/index.html.md`
    Appended,
}

impl Pattern {
    pub const ALL: [Self; 3] = [Self::Sibling, Self::InFolder, Self::Appended];

    pub fn url(self, page: &Url) -> Url {
        let mut url = page.clone();
        url.set_query(None);
        url.set_path(&self.path(page.path()));
        url
    }

    pub fn path(self, page: &str) -> String {
        let stem = key(page).trim_end_matches('/');
        let is_a_file = page.ends_with(".html") || page.ends_with(".htm");
        match self {
            Self::Sibling if stem.is_empty() => "/index.md".into(),
            Self::Sibling => format!("{stem}.md"),
            Self::InFolder if is_a_file => format!(
                "{}.md",
                page.rsplit_once('.').map_or(page, |(name, _)| name)
            ),
            Self::InFolder => format!("{stem}/index.md"),
            Self::Appended if is_a_file => format!("{page}.md"),
            Self::Appended if page.ends_with('/') => format!("{page}index.html.md"),
            Self::Appended => format!("{page}.html.md"),
        }
    }
}

/// How hard a page is asked for Markdown by `Accept`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Asking {
    #[default]
    Not,
    AsOneAgent,
    AsEveryAgent,
}

/// Where to look for one page's Markdown, if it advertises none.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// llms.txt or the baseline names it.
    pub named: Option<Url>,
    pub patterns: Vec<Pattern>,
    pub asking: Asking,
}

#[derive(Default)]
pub struct MirrorPatterns {
    /// The mirrors that llms.txt lists, by their pages' keys.
    listed: HashMap<String, Url>,
    patterns: Vec<Pattern>,
    negotiates: bool,
    scouts: usize,
}

impl MirrorPatterns {
    pub fn new(scope: &Scope, links_of_llms_txt: impl IntoIterator<Item = Url>) -> Self {
        let mut listed = HashMap::default();
        for url in links_of_llms_txt {
            let path = scope.page_at(&url).unwrap_or_default();
            if let Some(page) = page_of_mirror(&path).filter(|_| url.query().is_none()) {
                listed.entry(key(page).to_owned()).or_insert(url);
            }
        }
        Self {
            listed,
            ..Self::default()
        }
    }

    /// Another version may keep its Markdown elsewhere.
    pub fn scout_again(&mut self) {
        self.scouts = 0;
    }

    pub fn scouts_wanted(&self, is_a_directory: bool) -> usize {
        let (in_a_round, in_all) = if is_a_directory {
            SCOUTS_IN_A_DIRECTORY
        } else {
            SCOUTS
        };
        in_a_round.min(in_all.saturating_sub(self.scouts))
    }

    pub fn for_page(&self, path: &str) -> Hints {
        Hints {
            named: self.listed.get(key(path)).cloned(),
            patterns: self.patterns.clone(),
            asking: if self.negotiates {
                Asking::AsOneAgent
            } else {
                Asking::Not
            },
        }
    }

    pub fn for_scout(&mut self, path: &str) -> Hints {
        self.scouts += 1;
        // One generator in many uses the last pattern, so one try has to do.
        let tried = if self.scouts == 1 { 3 } else { 2 };
        let mut hints = self.for_page(path);
        hints.patterns.extend(&Pattern::ALL[..tried]);
        Hints {
            asking: Asking::AsEveryAgent,
            ..hints
        }
    }

    /// Takes in what a scout found. `page` is its address.
    pub fn learn(&mut self, page: &Url, facts: &PageFacts) {
        self.learn_negotiation(&facts.negotiation);
        let Some(mirror) = facts.working_mirror() else {
            return;
        };
        let fits = |pattern: &Pattern| pattern.url(page) == mirror.file.url;
        if !self.patterns.iter().any(fits) {
            self.patterns.extend(Pattern::ALL.into_iter().find(fits));
        }
    }

    pub fn are_all_in(&self, hints: &Hints) -> bool {
        self.patterns
            .iter()
            .all(|pattern| hints.patterns.contains(pattern))
    }

    pub fn learn_negotiation(&mut self, negotiation: &Negotiation) {
        self.negotiates |= matches!(
            negotiation,
            Negotiation::Offered(_) | Negotiation::Breaks(_)
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pattern_gives_a_mirror_that_leads_back_to_its_page() {
        for (page, mirrors) in [
            ("/a/", ["/a.md", "/a/index.md", "/a/index.html.md"]),
            ("/a", ["/a.md", "/a/index.md", "/a.html.md"]),
            ("/a.html", ["/a.md", "/a.md", "/a.html.md"]),
            (
                "/a/index.html",
                ["/a.md", "/a/index.md", "/a/index.html.md"],
            ),
            ("/", ["/index.md", "/index.md", "/index.html.md"]),
        ] {
            let url = Url::parse(&format!("https://example.com{page}")).unwrap();
            assert_eq!(
                Pattern::ALL.map(|pattern| pattern.url(&url).path().to_owned()),
                mirrors
            );
            assert!(
                mirrors
                    .iter()
                    .all(|mirror| page_of_mirror(mirror).map(key) == Some(key(page)))
            );
        }
    }
}
