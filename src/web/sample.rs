//! Which pages a scan takes when it cannot take all. The choice depends on their paths alone, and not on their order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::page_path::{is_edition, key, stable_hash};

/// For each section, its items with the lowest hash last.
type Sections<'a, T> = BTreeMap<(u64, &'a str), Vec<T>>;

fn sections<'a, T>(candidates: impl IntoIterator<Item = (&'a str, T)>) -> Sections<'a, T> {
    let mut by_hash: Vec<_> = candidates
        .into_iter()
        .map(|(path, item)| (stable_hash(key(path).as_bytes()), key(path), item))
        .collect();
    by_hash.sort_unstable_by_key(|&(hash, key, _)| Reverse((hash, key)));
    let mut sections = Sections::new();
    for (_, key, item) in by_hash {
        let section = section(key);
        sections
            .entry((stable_hash(section.as_bytes()), section))
            .or_default()
            .push(item);
    }
    sections
}

/// The first folder that is no language and no version.
pub fn section(key: &str) -> &str {
    let folders = key.rsplit_once('/').map_or("", |(folders, _)| folders);
    folders
        .split('/')
        .find(|folder| !folder.is_empty() && !is_edition(folder))
        .unwrap_or_default()
}

/// Every section gets some, and large ones more.
pub fn by_size<'a, T>(candidates: impl IntoIterator<Item = (&'a str, T)>, size: usize) -> Vec<T> {
    let mut sections: Vec<Vec<T>> = sections(candidates).into_values().collect();
    sections.sort_by_key(|section| Reverse(section.len()));
    let sizes: Vec<usize> = sections.iter().map(Vec::len).collect();
    // With more sections than places, one each would leave a section with most of the site a single page.
    let first_picks = if sections.len() <= size {
        sections.len()
    } else {
        size.div_ceil(2)
    };
    let mut taken: Vec<T> = sections
        .iter_mut()
        .take(first_picks)
        .filter_map(Vec::pop)
        .collect();

    // The rest go by Sainte-Laguë's method, on the square roots of the sizes. Squaring both sides keeps it whole.
    let claim = |place: usize, left: usize| {
        let divisor = 2 * (sizes[place] - left) as u64 + 1;
        (
            ((sizes[place] as u64) << 40) / divisor.pow(2),
            Reverse(place),
        )
    };
    let mut claims: BinaryHeap<_> = sections
        .iter()
        .enumerate()
        .map(|(place, section)| claim(place, section.len()))
        .collect();
    while taken.len() < size {
        let Some((_, Reverse(place))) = claims.pop() else {
            break;
        };
        if let Some(item) = sections[place].pop() {
            taken.push(item);
            claims.push(claim(place, sections[place].len()));
        }
    }
    taken
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pick(paths: &[String], size: usize) -> Vec<String> {
        by_size(paths.iter().map(|path| (path.as_str(), path.clone())), size)
    }

    fn site(sections: impl IntoIterator<Item = (String, usize)>) -> Vec<String> {
        sections
            .into_iter()
            .flat_map(|(name, pages)| (0..pages).map(move |page| format!("{name}/p{page}")))
            .collect()
    }

    #[test]
    fn one_more_page_displaces_few_whatever_the_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut paths: Vec<String> = (0..random.usize(2..80))
                .map(|n| format!("/d{}/p{n}", random.u8(0..9)))
                .collect();
            let size = random.usize(10..30);
            let (before, after) = (pick(&paths[1..], size), pick(&paths, size));
            assert_eq!(after.len(), size.min(paths.len()));
            assert!(before.iter().filter(|path| !after.contains(path)).count() <= 2);
            random.shuffle(&mut paths);
            assert_eq!(pick(&paths, size), after);
        }
    }

    #[test]
    fn a_language_or_version_is_no_section() {
        let sizes = [10, 20, 40, 80, 150, 300, 900];
        let paths = site(sizes.map(|pages| (format!("/pt-BR/v2.1/s{pages}"), pages)));
        let taken = pick(&paths, 30);
        let shares = sizes.map(|pages| {
            taken
                .iter()
                .filter(|path| path.contains(&format!("/s{pages}/")))
                .count()
        });
        assert!(
            shares[0] > 0 && shares.is_sorted() && shares[6] > 3 * shares[0],
            "{shares:?}"
        );
    }

    #[test]
    fn a_large_section_is_not_crowded_out_by_small_ones() {
        let paths = site(
            (0..200)
                .map(|n| (format!("/small{n}"), 1))
                .chain([("/large".into(), 1_800)]),
        );
        let large = pick(&paths, 50)
            .iter()
            .filter(|path| path.starts_with("/large/"))
            .count();
        assert!((15..=30).contains(&large), "{large}");
    }
}
