//! The documented names that came and went, in each version and language by itself.

use foldhash::{HashMap, HashSet};

use super::pairing::Sides;
use crate::snapshot::{Snapshot, Symbols};
use crate::web::page_path::key;

#[derive(Default)]
pub struct SymbolDiff<'a> {
    /// Each after the baseline's page that had it, in the order of those.
    pub gone: Vec<(&'a str, &'a str)>,
    pub added: Vec<&'a str>,
}

impl<'a> SymbolDiff<'a> {
    pub fn of(sides: &Sides<'a>) -> Self {
        let (baseline, target, trees) =
            (sides.before.target, sides.now.target, &sides.versions.trees);
        let names = |site: &'a Snapshot| -> HashSet<(&str, &str)> {
            site.site
                .symbols
                .iter()
                .flat_map(|symbols| {
                    let tree = trees.of(&symbols.page);
                    symbols.names.lines().map(move |name| (tree, name))
                })
                .collect()
        };
        let (mut before, mut now) = (names(baseline), names(target));
        let mut diff = Self::default();
        let lookup = |site: &'a Snapshot| {
            site.site
                .symbols
                .iter()
                .map(|symbols| (key(&symbols.page), symbols))
                .collect()
        };
        let (old_pages, new_pages) = (lookup(baseline), lookup(target));
        for symbols in baseline
            .site
            .symbols
            .iter()
            .filter(|symbols| is_comparable(symbols, target, &new_pages))
        {
            let tree = trees.of(&symbols.page);
            diff.gone.extend(
                symbols
                    .names
                    .lines()
                    .filter(|name| now.insert((tree, name)))
                    .map(|name| (&*symbols.page, name)),
            );
        }
        let is_told = |symbols: &&Symbols| {
            !before.is_empty()
                && !sides.versions.is_new(&symbols.page)
                && is_comparable(symbols, baseline, &old_pages)
        };
        for symbols in target
            .site
            .symbols
            .iter()
            .filter(is_told)
            .collect::<Vec<_>>()
        {
            let tree = trees.of(&symbols.page);
            diff.added.extend(
                symbols
                    .names
                    .lines()
                    .filter(|name| before.insert((tree, name))),
            );
        }
        diff
    }
}

/// Whether the other side would have these names if it documented them. An inventory and anchors may spell one name in two ways.
fn is_comparable(symbols: &Symbols, other: &Snapshot, its_pages: &HashMap<&str, &Symbols>) -> bool {
    let is_whole = other.site.unsampled_pages == 0
        && other
            .page(&symbols.page)
            .is_none_or(|page| page.unread.is_none());
    match (&symbols.inventory, its_pages.get(key(&symbols.page))) {
        (Some(file), _) if other.site.inventories.contains(file) => other
            .page(&symbols.page)
            .is_none_or(|page| page.unread.is_none()),
        (inventory, Some(theirs)) => is_whole && inventory.is_none() && theirs.inventory.is_none(),
        (_, None) => is_whole,
    }
}
