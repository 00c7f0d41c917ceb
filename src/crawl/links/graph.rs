//! Which page links to which. Only `fix` asks for it, since a large site's takes much memory.

use foldhash::{HashMap, HashSet};

use crate::web::page_path::key;

#[derive(Default)]
pub struct LinkGraph {
    pub pages: Vec<Node>,
}

pub struct Node {
    pub path: String,
    /// The root, a key page, one that a sitemap lists, or the index of a version or a language.
    pub is_an_entrance: bool,
    /// By their places in the graph.
    pub links: Vec<u32>,
}

impl LinkGraph {
    /// A rank for each page, in the order of the site's navigation. A page that its folder's own page links to follows that page,
    /// in the order of those links. The others stand as links lead to them from the root, which is the first page.
    pub fn navigation_order(&self) -> HashMap<&str, (usize, usize)> {
        let (mut found, mut seen) = (vec![0], HashSet::from_iter([0]));
        let mut ranks: HashMap<&str, (usize, usize)> = HashMap::default();
        let mut next = 0;
        let mut entrances = (0..)
            .zip(&self.pages)
            .filter(|(_, page)| page.is_an_entrance)
            .map(|(place, _)| place);
        loop {
            if next == found.len() {
                found.extend(entrances.find(|place| seen.insert(*place)));
            }
            let Some(page) = found
                .get(next)
                .and_then(|&place| self.pages.get(place as usize))
            else {
                break;
            };
            ranks.entry(&page.path).or_insert((next, 0));
            for (position, &link) in (1..).zip(&page.links) {
                let linked = &self.pages[link as usize].path;
                let folder = key(linked).rsplit_once('/').map(|(folder, _)| folder);
                let rank = ranks
                    .get(linked.as_str())
                    .filter(|(_, position)| *position > 0);
                if folder == Some(key(&page.path)) && rank.is_none() {
                    ranks.insert(linked, (next, position));
                }
                found.extend(seen.insert(link).then_some(link));
            }
            next += 1;
        }
        ranks
    }

    /// The pages that links lead to from an entrance, through open pages alone. `is_known` names further entrances.
    pub fn reached(
        &self,
        is_known: impl Fn(&str) -> bool,
        is_open: impl Fn(&str) -> bool,
    ) -> HashSet<&str> {
        let mut waiting: Vec<&Node> = self
            .pages
            .iter()
            .filter(|page| page.is_an_entrance || is_known(&page.path))
            .collect();
        let mut reached: HashSet<&str> = waiting.iter().map(|page| page.path.as_str()).collect();
        while let Some(page) = waiting.pop() {
            if is_open(&page.path) {
                let linked = page.links.iter().map(|&place| &self.pages[place as usize]);
                waiting.extend(linked.filter(|next| reached.insert(&next.path)));
            }
        }
        reached
    }
}
