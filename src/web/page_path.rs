//! How pages are named, compared and ordered for sampling.

use std::borrow::Cow;
use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use crate::text::is_unprintable;

/// The name under which `/a`, `/a/`, `/a.html` and `/a/index.html` are one page.
pub fn key(path: &str) -> &str {
    let stem = [".html", ".htm"]
        .iter()
        .find_map(|extension| path.strip_suffix(extension));
    let stem = stem.map_or(path, |stem| stem.strip_suffix("/index").unwrap_or(stem));
    match stem.strip_suffix('/').unwrap_or(stem) {
        "" => "/",
        key => key,
    }
}

/// A URL path as people write it. Escapes stay when decoding would change the path's meaning.
pub fn readable(encoded: &str) -> Cow<'_, str> {
    let slashes = |text: &str| text.matches('/').count();
    match percent_decode_str(encoded).decode_utf8() {
        Ok(Cow::Owned(decoded))
            if slashes(&decoded) == slashes(encoded)
                && !decoded.ends_with(' ')
                && !decoded
                    .contains(|c| matches!(c, '%' | '?' | '#' | '\\') || is_unprintable(c)) =>
        {
            Cow::Owned(decoded)
        }
        _ => Cow::Borrowed(encoded),
    }
}

/// The lower-case extension of the last segment, or nothing.
pub fn extension(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.rsplit_once('.')
        .map(|(_, extension)| extension.to_ascii_lowercase())
        .unwrap_or_default()
}

/// FNV-1a (64 bits) followed by the SplitMix64 finaliser. Changing it would change every sample.
pub fn stable_hash(bytes: &[u8]) -> u64 {
    let mut hash = bytes.iter().fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    hash = (hash ^ (hash >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    hash = (hash ^ (hash >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ (hash >> 31)
}

/// Up to `size` items: the lowest hashes of each top-level directory, the directories taking turns.
///
/// Turns go by the directory's hash and not the page's, so one more page displaces at most one other.
pub fn sample<'a, T: Copy>(
    candidates: impl IntoIterator<Item = (&'a str, T)>,
    size: usize,
) -> Vec<T> {
    let mut by_hash: Vec<_> = candidates
        .into_iter()
        .map(|(path, item)| (stable_hash(key(path).as_bytes()), key(path), item))
        .collect();
    by_hash.sort_unstable_by_key(|&(hash, key, _)| (hash, key));
    let mut taken: HashMap<&str, usize> = HashMap::new();
    let mut by_turn: Vec<_> = by_hash
        .into_iter()
        .map(|(_, key, item)| {
            let directory = key
                .trim_start_matches('/')
                .split_once('/')
                .map_or("", |(top, _)| top);
            let turn = taken.entry(directory).or_default();
            *turn += 1;
            ((*turn, stable_hash(directory.as_bytes()), directory), item)
        })
        .collect();
    by_turn.sort_unstable_by_key(|&(order, _)| order);
    by_turn
        .into_iter()
        .take(size)
        .map(|(_, item)| item)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_page_share_a_key() {
        assert_eq!(
            ["/a", "/a/", "/a.html", "/a/index.html"].map(key),
            ["/a"; 4]
        );
        assert_eq!(
            ["/", "/index.html", "/index", "/reindex.html"].map(key),
            ["/", "/", "/index", "/reindex"]
        );
    }

    #[test]
    fn one_more_page_displaces_at_most_one_whatever_the_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut paths: Vec<String> = (0..random.usize(2..80))
                .map(|n| format!("/d{}/p{n}", random.u8(0..9)))
                .collect();
            let size = random.usize(1..30);
            let pick = |paths: &[String]| -> Vec<String> {
                sample(paths.iter().map(|p| (p.as_str(), p)), size)
                    .into_iter()
                    .cloned()
                    .collect()
            };
            let (before, after) = (pick(&paths[1..]), pick(&paths));
            assert!(before.iter().filter(|path| !after.contains(path)).count() <= 1);
            random.shuffle(&mut paths);
            assert_eq!(pick(&paths), after);
        }
    }
}
