//! Which trees have been given a newer version's pages, as when a version is published or `latest` moves.

use foldhash::{HashMap, HashSet};

use super::side::Side;
use crate::reading::StoredText;
use crate::snapshot::{Page, Snapshot};
use crate::util::thresholds::is_most;
use crate::web::page_path::key;
use crate::web::trees::Trees;

#[derive(Default)]
pub struct Versions<'a> {
    /// Those of both sides.
    pub trees: Trees,
    /// The folders of those in which the baseline had no page.
    new: HashSet<&'a str>,
    /// Those that stand beside a new one, or that have taken over the pages of another.
    renewed: HashSet<&'a str>,
    has_moved_its_root: bool,
    /// The target's pages, by their names.
    namesakes: Namesakes<'a>,
}

type Namesakes<'a> = HashMap<String, Vec<&'a Page>>;

fn by_name<'a>(site: &'a Snapshot, trees: &Trees) -> Namesakes<'a> {
    let mut pages = Namesakes::default();
    site.html_pages()
        .for_each(|page| pages.entry(trees.name(&page.path)).or_default().push(page));
    pages
}

fn digest(page: &Page) -> Option<u64> {
    Some(page.content.as_ref()?.summary().digest)
}

impl<'a> Versions<'a> {
    pub fn of(before: &Side<'a>, now: &Side<'a>) -> Self {
        let [baseline, target] = [before.target, now.target];
        let trees = Trees::new(
            baseline
                .site
                .trees
                .iter()
                .chain(&target.site.trees)
                .map(|tree| &*tree.path),
        );
        if trees.is_empty() {
            return Self::default();
        }
        let old: HashSet<&str> = baseline
            .discovered
            .iter()
            .map(|path| trees.of(path))
            .collect();
        let new: HashSet<&str> = target
            .site
            .trees
            .iter()
            .map(|tree| key(&tree.path))
            .filter(|tree| !old.contains(tree))
            .collect();
        let names: HashSet<String> = new.iter().map(|tree| trees.name(tree)).collect();
        let is_beside_a_new_one =
            |tree: &&str| tree.is_empty() && !names.is_empty() || names.contains(&trees.name(tree));
        let mut renewed: HashSet<&str> = old.iter().copied().filter(is_beside_a_new_one).collect();
        let (former, mut changes) = (
            by_name(baseline, &trees),
            HashMap::<&str, (usize, usize)>::default(),
        );
        for page in target
            .html_pages()
            .filter(|page| before.page(&page.path).and_then(digest) != digest(page))
        {
            let (copied, all) = changes.entry(trees.of(&page.path)).or_default();
            let is_copied = former
                .get(&trees.name(&page.path))
                .into_iter()
                .flatten()
                .any(|old| digest(old) == digest(page));
            (*copied, *all) = (*copied + usize::from(is_copied), *all + 1);
        }
        renewed.extend(
            changes
                .into_iter()
                .filter(|(_, (copied, all))| is_most(*copied, *all))
                .map(|(tree, _)| tree),
        );
        let default = |site: &'a Snapshot| {
            site.site
                .trees
                .iter()
                .find(|tree| tree.has_the_root)
                .map(|tree| &tree.path)
        };
        Self {
            has_moved_its_root: default(baseline) != default(target),
            namesakes: by_name(target, &trees),
            trees,
            new,
            renewed,
        }
    }

    pub fn is_new(&self, path: &str) -> bool {
        self.new.contains(self.trees.of(path))
    }

    pub fn is_renewed(&self, path: &str) -> bool {
        self.renewed.contains(self.trees.of(path))
    }

    /// Whether the root leads into another tree than before.
    pub fn has_a_new_default(&self) -> bool {
        self.has_moved_its_root
    }

    /// For a page of the baseline that a newer version has replaced, its text as another version still serves it.
    pub fn kept_elsewhere(&self, old: &Page) -> Option<&'a StoredText> {
        if !self.is_renewed(&old.path) {
            return None;
        }
        let namesakes = self.namesakes.get(&self.trees.name(&old.path))?.iter();
        let mut others = namesakes.filter(|page| key(&page.path) != key(&old.path));
        let kept = others.clone().find(|page| digest(page) == digest(old));
        kept.or_else(|| others.find(|page| page.min_hash().is_like(old.min_hash())))?
            .content
            .as_ref()
    }
}
