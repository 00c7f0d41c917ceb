//! How much of each of many texts stands in another, in time that is linear in their sizes.

use foldhash::HashMap;

/// About three words, or five characters of Japanese.
const PIECE: usize = 16;

/// For each needle, the share of its pieces that are in the haystack, from 0 to 1.
pub fn shares_found(needles: &[&[u8]], haystack: &[u8]) -> Vec<f32> {
    if haystack.is_empty() {
        return vec![0.0; needles.len()];
    }
    let mut is_found: HashMap<u128, bool> = needles
        .iter()
        .flat_map(|needle| pieces(needle))
        .map(|piece| (piece, false))
        .collect();
    let mut lengths: Vec<usize> = needles
        .iter()
        .map(|needle| needle.len().clamp(1, PIECE))
        .collect();
    lengths.sort_unstable();
    lengths.dedup();
    for length in lengths {
        let (mask, mut window) = (u128::MAX >> (8 * (PIECE - length)), 0);
        for &byte in haystack {
            window = (window << 8 | u128::from(byte)) & mask;
            if let Some(found) = is_found.get_mut(&window) {
                *found = true;
            }
        }
    }
    let share = |needle: &&[u8]| {
        let found = pieces(needle).filter(|piece| is_found[piece]).count();
        found as f32 / needle.len().div_ceil(PIECE).max(1) as f32
    };
    needles.iter().map(share).collect()
}

/// The last one overlaps the one before, so that only a short needle has a short piece.
fn pieces(needle: &[u8]) -> impl Iterator<Item = u128> {
    (0..needle.len()).step_by(PIECE).map(|start| {
        let end = (start + PIECE).min(needle.len());
        needle[end.saturating_sub(PIECE)..end]
            .iter()
            .fold(0, |piece, &byte| piece << 8 | u128::from(byte))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_stretch_of_the_haystack_is_found_whole_and_other_text_is_not() {
        let mut random = fastrand::Rng::with_seed(13);
        let haystack: Vec<u8> = (0..2_000).map(|_| random.u8(b'a'..=b'y')).collect();
        for _ in 0..200 {
            let (start, length) = (random.usize(..1_900), random.usize(1..100));
            let inside = &haystack[start..start + length];
            let spoilt = [inside, b"z"].concat();
            let shares = shares_found(&[inside, &spoilt, b"zzz"], &haystack);
            assert!(
                shares[0] == 1.0 && shares[1] < 1.0 && shares[2] == 0.0,
                "{shares:?}"
            );
        }
    }
}
