//! The links from one page to the site's pages. A menu has hundreds, so their text is kept in one piece.

use crate::util::limits::{PAGE_BYTES, QUERIES_TRIED, first_reached};

#[derive(Default)]
pub struct PageLinks {
    text: String,
    links: Vec<Stored>,
    /// One of each kind.
    pub queries: Vec<QueryLink>,
}

/// A link with a query that a crawler may follow.
#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct QueryLink {
    pub path: String,
    pub query: String,
    /// It has `rel="next"`.
    pub is_next: bool,
}

impl QueryLink {
    pub fn address(&self) -> String {
        format!("{}?{}", self.path, self.query)
    }

    /// Its path and the names in its query, without their values.
    pub fn kind(&self) -> String {
        let names: std::collections::BTreeSet<&str> = self
            .query
            .split('&')
            .map(|pair| pair.split_once('=').map_or("", |(name, _)| name))
            .collect();
        format!("{}?{}", self.path, Vec::from_iter(names).join("&"))
    }
}

/// Its path starts where the link before it ends.
struct Stored {
    path_end: u32,
    fragment_end: u32,
    crawlable: bool,
}

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct PageLink<'a> {
    pub path: &'a str,
    /// It has no query and no `nofollow`.
    pub crawlable: bool,
    /// The element that it names on that page.
    #[serde(borrow)]
    pub fragment: Option<&'a str>,
}

impl PageLinks {
    pub fn to(path: &str) -> Self {
        let mut links = Self::default();
        links.push(PageLink {
            path,
            crawlable: true,
            fragment: None,
        });
        links
    }

    /// Short links below a long base could take many times the page's size, and are dropped beyond the limit of a page.
    pub fn push(&mut self, link: PageLink) {
        if self.text.len() > PAGE_BYTES {
            return;
        }
        self.text.push_str(link.path);
        let path_end = self.text.len() as u32;
        self.text.push_str(link.fragment.unwrap_or_default());
        self.links.push(Stored {
            path_end,
            fragment_end: self.text.len() as u32,
            crawlable: link.crawlable,
        });
    }

    pub fn push_query(&mut self, link: QueryLink) {
        let kind = link.kind();
        match self.queries.iter().position(|known| {
            known.is_next == link.is_next && known.path == link.path && known.kind() == kind
        }) {
            Some(place) if link.query < self.queries[place].query => self.queries[place] = link,
            None if link.is_next || self.queries.len() < QUERIES_TRIED => self.queries.push(link),
            _ => {}
        }
    }

    pub fn beyond_limit(&self) -> Option<String> {
        first_reached([(self.text.len(), PAGE_BYTES, "bytes of links")])
    }

    pub fn is_empty(&self) -> bool {
        self.links.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.text.capacity() + self.links.capacity() * size_of::<Stored>()
    }

    pub fn iter(&self) -> impl Iterator<Item = PageLink<'_>> {
        let mut end = 0;
        self.links.iter().map(move |link| {
            let (start, path_end) = (end, link.path_end as usize);
            end = link.fragment_end as usize;
            PageLink {
                path: &self.text[start..path_end],
                crawlable: link.crawlable,
                fragment: (end > path_end).then(|| &self.text[path_end..end]),
            }
        })
    }

    /// Takes the pages that are crawled from here out of `paths`, which is sorted.
    pub fn drop_crawled(&self, paths: &mut Vec<String>) {
        if paths.is_empty() {
            return;
        }
        let mut is_crawled = vec![false; paths.len()];
        for link in self.iter().filter(|link| link.crawlable) {
            if let Ok(place) = paths.binary_search_by(|path| path.as_str().cmp(link.path)) {
                is_crawled[place] = true;
            }
        }
        let mut is_crawled = is_crawled.into_iter();
        paths.retain(|_| is_crawled.next() == Some(false));
    }
}
