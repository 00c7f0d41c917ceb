//! A few numbers that stand for a text, so that two texts can be compared without keeping either.
//!
//! Every run of about twenty letters has a hash, and the MinHash keeps the lowest. Texts that share passages share those.
//! Case, spacing and punctuation do not count, and no script needs to have words. Stored reports hold MinHashes, so the
//! hash of a run never changes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;

use crate::util::thresholds::is_half;
use crate::web::page_path::mix;

/// Enough to tell a half from a fifth, at under 200 bytes in a report.
const VALUES: usize = 32;
/// Each byte moves the hash up by this much, so a byte stops counting after 21 more.
const SHIFT: u32 = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String", into = "String")]
pub struct MinHash {
    /// Of the whole text, so that two MinHashes are equal only if their texts are.
    digest: u32,
    /// Sorted.
    lowest: Box<[u32]>,
}

impl MinHash {
    /// `letters` are folded, as a reading's are.
    pub fn of(letters: &[u8]) -> Self {
        let (mut hash, mut bar, mut lowest) = (0_u64, u32::MAX, BTreeSet::new());
        for &letter in letters {
            hash = (hash << SHIFT).wrapping_add(mix(letter.into()));
            let value = (hash >> 32) as u32;
            if value < bar && lowest.insert(value) && lowest.len() > VALUES {
                bar = lowest.pop_last().unwrap_or(bar);
            }
        }
        Self {
            digest: super::letters::hash(letters) as u32,
            lowest: lowest.into_iter().collect(),
        }
    }

    pub fn values(&self) -> &[u32] {
        &self.lowest
    }

    fn holds(&self, value: u32) -> bool {
        self.lowest.binary_search(&value).is_ok()
    }

    /// The text's values up to this one are all in the MinHash. Of higher ones it says nothing.
    pub fn reach(&self) -> u32 {
        self.lowest.get(VALUES - 1).copied().unwrap_or(u32::MAX)
    }

    /// How many passages two texts have in common, and how many either has.
    fn shared(&self, other: &Self) -> (usize, usize) {
        let reach = self.reach().min(other.reach());
        let within = |min_hash: &Self| min_hash.lowest.partition_point(|&value| value <= reach);
        let shared = self
            .lowest
            .iter()
            .filter(|&&value| other.holds(value))
            .count();
        (shared, (within(self) + within(other) - shared).max(1))
    }

    /// From 0 to 1.
    pub fn likeness(&self, other: &Self) -> f64 {
        let (shared, all) = self.shared(other);
        shared as f64 / all as f64
    }

    /// Whether they have half of their passages in common. One word in twenty changed leaves about that.
    pub fn is_like(&self, other: &Self) -> bool {
        let (shared, all) = self.shared(other);
        is_half(shared, all)
    }
}

impl From<MinHash> for String {
    fn from(hash: MinHash) -> Self {
        let numbers = [hash.digest].into_iter().chain(hash.lowest);
        BASE64.encode(numbers.flat_map(u32::to_be_bytes).collect::<Vec<u8>>())
    }
}

/// Text that is no MinHash gives an empty one, which is like nothing.
impl From<String> for MinHash {
    fn from(text: String) -> Self {
        let bytes = BASE64.decode(text).unwrap_or_default();
        let mut numbers = bytes
            .as_chunks()
            .0
            .iter()
            .map(|number| u32::from_be_bytes(*number));
        let digest = numbers.next().unwrap_or_default();
        let lowest: BTreeSet<u32> = numbers.take(VALUES).collect();
        Self {
            digest,
            lowest: lowest.into_iter().collect(),
        }
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// Letters that no other seed gives.
    pub fn letters(seed: u64, length: usize) -> String {
        let mut random = fastrand::Rng::with_seed(seed);
        (0..length).map(|_| random.lowercase()).collect()
    }

    fn of(text: &str) -> MinHash {
        MinHash::of(&crate::reading::letters::of(text.as_bytes()))
    }

    #[test]
    fn case_spacing_and_punctuation_do_not_count() {
        assert_eq!(
            of("Water the fern, once a week."),
            of("water the\n  FERN once a week")
        );
        assert_ne!(
            of("Water the fern, once a week."),
            of("Water the fern, once a year.")
        );
    }

    #[test]
    fn likeness_follows_the_share_of_common_text() {
        for seed in (0..60).step_by(2) {
            let (text, other) = (letters(seed, 4_000), letters(seed + 1, 4_000));
            let with_changed = |length: usize| {
                of(&text).likeness(&of(&format!("{}{}", &other[..length], &text[length..])))
            };
            assert!(
                with_changed(200) > 0.6 && with_changed(3_200) < 0.35 && with_changed(4_000) == 0.0,
                "{seed}"
            );
        }
    }

    #[test]
    fn a_sketch_is_stored_as_this_release_and_every_later_one_reads_it() {
        let min_hash = of("返品は三十日以内です");
        assert_eq!(MinHash::from(String::from(min_hash.clone())), min_hash);
        assert_eq!(String::from(of("ab")), "JNVzXGr02EGu/31L");
    }
}
