//! Links that are not crawled: those of llms.txt, its indexes and the mirrors, and the fragments of links.

use std::collections::HashSet;
use std::hash::Hash;

use foldhash::HashMap;
use futures_util::{StreamExt, stream};
use url::Url;

use crate::crawl::evidence::{Fetched, LinkSample, State};
use crate::crawl::session::{Expect, Session};
use crate::util::limits::{DISCOVERED_PAGES, LINKERS_TOLD_APART};
use crate::web::sample;

const AT_ONCE: usize = 32;

/// Asks for a stable sample of the site's own `urls`, apart from those that are known to be good.
pub async fn check(
    session: &Session,
    urls: impl IntoIterator<Item = Url>,
    size: usize,
    is_known_good: impl Fn(&Url) -> bool,
) -> LinkSample {
    let mut seen = HashSet::new();
    let urls = urls.into_iter().filter(|url| {
        url.query().is_none() && session.may_request(url) && seen.insert(url.clone())
    });
    let pages: Vec<(String, Url)> = urls
        .filter_map(|url| Some((session.scope.page_at(&url)?, url)))
        .filter(|(path, _)| !session.wanted.excludes(path))
        .collect();
    let sampled = sample::by_size(pages.iter().map(|(path, url)| (path.as_str(), url)), size);
    let in_sample: HashSet<&Url> = sampled.iter().copied().collect();
    let mut left_out: Vec<String> = pages
        .iter()
        .filter(|(_, url)| !in_sample.contains(url))
        .map(|(path, _)| path.clone())
        .collect();
    left_out.sort();
    let check = async |url: &Url| match is_known_good(url) {
        true => Fetched::new(url.clone(), State::Found(())),
        false => {
            session
                .presence(
                    url,
                    Expect {
                        keep: size == 1,
                        ..Expect::presence(url)
                    },
                )
                .await
        }
    };
    let asked = stream::iter(sampled)
        .map(check)
        .buffered(AT_ONCE)
        .collect()
        .await;
    LinkSample { asked, left_out }
}

/// For each thing that is linked to, the first pages to link there: one more than are told apart.
pub struct Referrers<K>(HashMap<K, Vec<u32>>);

impl<K> Default for Referrers<K> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Hash + Eq> Referrers<K> {
    /// `page` is a place in the frontier.
    pub fn add(&mut self, target: K, page: usize) {
        if self.0.len() >= DISCOVERED_PAGES && !self.0.contains_key(&target) {
            return;
        }
        let (pages, page) = (self.0.entry(target).or_default(), page as u32);
        if pages.len() <= LINKERS_TOLD_APART && pages.last() != Some(&page) {
            pages.push(page);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &[u32])> {
        self.0
            .iter()
            .map(|(target, pages)| (target, pages.as_slice()))
    }

    pub fn of(&self, target: &K) -> &[u32] {
        self.0.get(target).map_or(&[], Vec::as_slice)
    }
}
