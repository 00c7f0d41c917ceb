//! Pairs removed pages with added ones by their text, in time that grows only with their number.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::reading::min_hash::MinHash;
use crate::snapshot::{Page, Snapshot};
use crate::util::thresholds::PAGES_OF_A_TEMPLATE;
use crate::web::page_path::{key, last_segment};

/// Fewer shared passages of a page's own may be chance, such as a colour that two products have. So may a
/// share of less than one in so many.
const LEAST_SHARED: usize = 3;
/// Added pages that are tried for one passage, name or text. The bound is what keeps pairing linear.
const TRIED: usize = 8;

/// How many of the baseline's pages hold each passage. Most comparisons never ask.
pub struct Passages<'a> {
    baseline: &'a Snapshot,
    counts: OnceCell<HashMap<u32, u8>>,
}

impl<'a> Passages<'a> {
    pub fn of(baseline: &'a Snapshot) -> Self {
        Self {
            baseline,
            counts: OnceCell::new(),
        }
    }

    fn counts(&self) -> &HashMap<u32, u8> {
        self.counts.get_or_init(|| {
            let mut counts = HashMap::default();
            for value in self
                .baseline
                .pages
                .iter()
                .flat_map(|page| page.min_hash().values())
            {
                counts
                    .entry(*value)
                    .and_modify(|count: &mut u8| *count = count.saturating_add(1))
                    .or_insert(1);
            }
            counts
        })
    }

    /// The passages of a text that no template accounts for.
    pub fn own(&self, text: &MinHash) -> Vec<u32> {
        let counts = self.counts();
        text.values()
            .iter()
            .copied()
            .filter(|value| {
                counts
                    .get(value)
                    .is_none_or(|count| usize::from(*count) < PAGES_OF_A_TEMPLATE)
            })
            .collect()
    }
}

/// A removed page and an added one, as their places in the two lists.
type Pair = (usize, usize);

/// Each page is in one pair at most. The surest ways go first, and take their pages from the later ones.
pub fn pair<'a>(
    gone: &[&'a Page],
    added: &[&'a Page],
    passages: &Passages,
) -> Vec<(&'a Page, &'a Page)> {
    let with_text = |pages: &[&'a Page]| -> Vec<&'a Page> {
        pages
            .iter()
            .copied()
            .filter(|page| !page.min_hash().values().is_empty())
            .collect()
    };
    let (mut gone, mut added, mut pairs) = (with_text(gone), with_text(added), Vec::new());
    for way in [same_text, shared_passages, same_name, same_name_and_title] {
        if gone.is_empty() || added.is_empty() {
            break;
        }
        let (mut old_is_free, mut new_is_free) = (vec![true; gone.len()], vec![true; added.len()]);
        for (old, new) in way(&gone, &added, passages) {
            if old_is_free[old] && new_is_free[new] {
                (old_is_free[old], new_is_free[new]) = (false, false);
                pairs.push((gone[old], added[new]));
            }
        }
        keep_free(&mut gone, old_is_free);
        keep_free(&mut added, new_is_free);
    }
    pairs
}

fn keep_free(pages: &mut Vec<&Page>, is_free: Vec<bool>) {
    let mut is_free = is_free.into_iter();
    pages.retain(|_| is_free.next() == Some(true));
}

fn index<'a, K: std::hash::Hash + Eq>(
    pages: &[&'a Page],
    key_of: impl Fn(&'a Page) -> K,
) -> HashMap<K, Vec<usize>> {
    let mut places: HashMap<K, Vec<usize>> = HashMap::default();
    for (place, page) in pages.iter().enumerate() {
        places.entry(key_of(page)).or_default().push(place);
    }
    places
}

/// Copies of one text, as in versions of a manual, are paired in the order of their paths read from the end.
fn same_text(gone: &[&Page], added: &[&Page], _: &Passages) -> Vec<Pair> {
    let from_the_end = |mut places: Vec<usize>, pages: &[&Page]| {
        places.sort_by(|&a, &b| {
            key(&pages[a].path)
                .rsplit('/')
                .cmp(key(&pages[b].path).rsplit('/'))
        });
        places
    };
    let mut added_by_text = index(added, |page| page.min_hash());
    let mut pairs = Vec::new();
    for (text, olds) in index(gone, |page| page.min_hash()) {
        let news = added_by_text.remove(text).unwrap_or_default();
        pairs.extend(
            from_the_end(olds, gone)
                .into_iter()
                .zip(from_the_end(news, added)),
        );
    }
    pairs
}

fn shared_passages(gone: &[&Page], added: &[&Page], passages: &Passages) -> Vec<Pair> {
    let mut holders: HashMap<u32, Vec<usize>> = HashMap::default();
    for (place, page) in added.iter().enumerate() {
        for value in passages.own(page.min_hash()) {
            holders.entry(value).or_default().push(place);
        }
    }
    let mut candidates = Vec::new();
    for (old, page) in gone.iter().enumerate() {
        let own = passages.own(page.min_hash());
        let mut votes: Vec<usize> = own
            .iter()
            .filter_map(|value| holders.get(value))
            .flat_map(|places| places.iter().take(TRIED))
            .copied()
            .collect();
        votes.sort_unstable();
        let is_enough =
            |same: &&[usize]| same.len() >= LEAST_SHARED.max(own.len().div_ceil(LEAST_SHARED));
        candidates.extend(
            votes
                .chunk_by(|a, b| a == b)
                .filter(is_enough)
                .map(|same| (old, same[0])),
        );
    }
    likest_first(candidates, gone, added)
}

/// For pages with too little text of their own to go by.
fn same_name(gone: &[&Page], added: &[&Page], passages: &Passages) -> Vec<Pair> {
    let added_by_name = index(added, |page| last_segment(&page.path));
    let mut candidates = Vec::new();
    for (old, page) in gone
        .iter()
        .enumerate()
        .filter(|(_, page)| passages.own(page.min_hash()).len() < LEAST_SHARED)
    {
        let namesakes = added_by_name
            .get(last_segment(&page.path))
            .into_iter()
            .flatten();
        candidates.extend(namesakes.take(TRIED).map(|&new| (old, new)));
    }
    likest_first(candidates, gone, added)
}

/// Those whose texts are much the same.
fn likest_first(candidates: Vec<Pair>, gone: &[&Page], added: &[&Page]) -> Vec<Pair> {
    let mut scored: Vec<(f64, Pair)> = candidates
        .into_iter()
        .map(|(old, new)| {
            (
                gone[old].min_hash().likeness(added[new].min_hash()),
                (old, new),
            )
        })
        .collect();
    scored.retain(|&(_, (old, new))| gone[old].min_hash().is_like(added[new].min_hash()));
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    scored.into_iter().map(|(_, pair)| pair).collect()
}

/// For a page that is rewritten as it moves. Several with one name and title cannot be told apart, and stay unpaired.
fn same_name_and_title(gone: &[&Page], added: &[&Page], _: &Passages) -> Vec<Pair> {
    fn name(page: &Page) -> (&str, Option<u64>) {
        (
            last_segment(&page.path),
            page.content
                .as_ref()
                .and_then(|content| content.summary().title_key),
        )
    }
    let added = index(added, name);
    let only =
        |(name, olds): ((&str, Option<u64>), Vec<usize>)| match (&olds[..], &added.get(&name)?[..])
        {
            (&[old], &[new]) => name.1.map(|_| (old, new)),
            _ => None,
        };
    index(gone, name).into_iter().filter_map(only).collect()
}
