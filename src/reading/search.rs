//! How much of each of many texts stands in another, in time that is linear in their sizes.

use foldhash::HashMap;

use crate::util::thresholds::is_half;

/// About three words, or five characters of Japanese.
const PIECE: usize = 16;

/// A shorter needle is looked for only where this many of its last letters stand.
const ENDING: usize = 4;

/// Rules out most places in a haystack for the cost of one multiplication.
struct Filter {
    bits: Vec<u64>,
    shift: u32,
}

impl Filter {
    fn new(entries: usize) -> Self {
        let bits = (entries * 32).next_power_of_two().max(1 << 10);
        Self {
            bits: vec![0; bits / 64],
            shift: 64 - bits.ilog2(),
        }
    }

    fn place(&self, piece: u128) -> (usize, u64) {
        let bit = (piece as u64 ^ ((piece >> 64) as u64).rotate_left(29))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            >> self.shift;
        (bit as usize / 64, 1 << (bit % 64))
    }

    fn add(&mut self, piece: u128) {
        let (word, bit) = self.place(piece);
        self.bits[word] |= bit;
    }

    fn may_have(&self, piece: u128) -> bool {
        let (word, bit) = self.place(piece);
        self.bits[word] & bit != 0
    }
}

fn last(bytes: usize, window: u128) -> u128 {
    window & u128::MAX >> (8 * (PIECE - bytes))
}

/// For each needle, whether at least half of its pieces are in the haystack.
pub fn are_found(needles: &[&[u8]], haystack: &[u8]) -> impl Iterator<Item = bool> + use<> {
    shares_found(needles, haystack)
        .into_iter()
        .map(|(found, all)| is_half(found, all))
}

/// For each needle, how many of its pieces are in the haystack, and how many it has.
fn shares_found(needles: &[&[u8]], haystack: &[u8]) -> Vec<(usize, usize)> {
    if haystack.is_empty() || needles.is_empty() {
        return vec![(0, 1); needles.len()];
    }
    let mut is_found: HashMap<u128, bool> = needles
        .iter()
        .flat_map(|needle| pieces(needle))
        .map(|piece| (piece, false))
        .collect();
    let (mut whole, mut endings) = (Filter::new(is_found.len()), Filter::new(needles.len()));
    let mut short_lengths = Vec::new();
    for needle in needles {
        match needle.len() {
            PIECE.. => pieces(needle).for_each(|piece| whole.add(piece)),
            ENDING.. => pieces(needle).for_each(|piece| endings.add(last(ENDING, piece))),
            _ => {}
        }
        short_lengths.extend(Some(needle.len()).filter(|length| (1..PIECE).contains(length)));
    }
    short_lengths.sort_unstable();
    short_lengths.dedup();
    let (tiny, short) =
        short_lengths.split_at(short_lengths.partition_point(|length| *length < ENDING));

    let mut look_up = |piece| {
        is_found
            .get_mut(&piece)
            .into_iter()
            .for_each(|found| *found = true)
    };
    let mut window = 0;
    for &byte in haystack {
        window = window << 8 | u128::from(byte);
        if whole.may_have(window) {
            look_up(window);
        }
        if endings.may_have(last(ENDING, window)) {
            short
                .iter()
                .for_each(|&length| look_up(last(length, window)));
        }
        tiny.iter()
            .for_each(|&length| look_up(last(length, window)));
    }
    let share = |needle: &&[u8]| {
        let found = pieces(needle).filter(|piece| is_found[piece]).count();
        (found, needle.len().div_ceil(PIECE).max(1))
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
                shares[0].0 == shares[0].1 && shares[1].0 < shares[1].1 && shares[2].0 == 0,
                "{shares:?}"
            );
        }
    }
}
