//! Which page links to which. Only `fix` asks for it, since a large site's takes much memory.

use foldhash::HashSet;

#[derive(Default)]
pub struct LinkGraph {
    pub pages: Vec<Node>,
}

pub struct Node {
    pub path: String,
    /// The root, a key page, or one that a sitemap lists.
    pub is_an_entrance: bool,
    /// By their places in the graph.
    pub links: Vec<u32>,
}

impl LinkGraph {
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
