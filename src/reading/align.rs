//! The one aligner: which block of one text is which block of another. It serves old against new, and page against mirror.
//!
//! Blocks with equal keys pair off first, as in a patience diff. What is left is paired by its words, and looked for
//! piece by piece, which sees through splitting and joining. The time is near linear in the size of the texts.

use std::ops::Range;

use foldhash::HashMap;

use super::search::are_found;
use super::{BlockKind, Reading, letters};
use crate::util::thresholds::is_half;

/// A word that more blocks have does not point at any of them. The bound is what keeps pairing by words linear.
const HOLDERS_OF_A_RARE_WORD: usize = 4;

/// What one block is on the other side. Each place is that of its partner there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    /// The same key, in the same order.
    Kept(usize),
    Moved(usize),
    /// Its text is there in other words, or split or joined otherwise.
    Edited {
        partner: Option<usize>,
        /// At least half of it is there letter for letter.
        is_verbatim: bool,
    },
    /// Gone, for an old block, and new for a new one.
    Unmatched,
}

impl Match {
    /// The partner that has the same key.
    pub fn equal(self) -> Option<usize> {
        match self {
            Self::Kept(place) | Self::Moved(place) => Some(place),
            _ => None,
        }
    }

    pub fn partner(self) -> Option<usize> {
        match self {
            Self::Edited { partner, .. } => partner,
            other => other.equal(),
        }
    }

    pub fn is_verbatim(self) -> bool {
        self.equal().is_some()
            || matches!(
                self,
                Self::Edited {
                    is_verbatim: true,
                    ..
                }
            )
    }
}

/// One match for each block of each side.
#[derive(Debug)]
pub struct Alignment {
    pub old: Vec<Match>,
    pub new: Vec<Match>,
}

/// The blocks of each side between two that are kept.
#[derive(Clone, Debug)]
pub struct Gap {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

type Pair = (usize, usize);

impl Alignment {
    pub fn of(old: &Reading, new: &Reading) -> Self {
        let mut alignment = Self::by_keys(old, new);
        alignment.find_edits(old, new);
        alignment
    }

    /// With no block taken for an edit of another.
    pub fn by_keys(old: &Reading, new: &Reading) -> Self {
        let keys = [old, new].map(|side| {
            side.blocks
                .iter()
                .map(|block| block.key)
                .collect::<Vec<_>>()
        });
        let [old, new] = keys
            .each_ref()
            .map(|keys| vec![Match::Unmatched; keys.len()]);
        let mut alignment = Self { old, new };
        // Keys that each side has once go first, so that a repeated heading cannot pull the rest out of step.
        for only_unique in [true, false] {
            for gap in alignment.gaps() {
                let Gap { old, new } = alignment.keep_equal_ends(&keys, gap);
                alignment.link(
                    in_order(&equal_keys(&keys, old, new, only_unique)),
                    Match::Kept,
                );
            }
        }
        let [old, new] = alignment.without_equals();
        alignment.link(
            equal_keys(&keys, old.into_iter(), new.into_iter(), false),
            Match::Moved,
        );
        alignment
    }

    /// In order. None is empty on both sides.
    pub fn gaps(&self) -> Vec<Gap> {
        let kept = self
            .old
            .iter()
            .enumerate()
            .filter_map(|(old, found)| match found {
                Match::Kept(new) => Some((old, *new)),
                _ => None,
            });
        let (mut gaps, mut start) = (Vec::new(), (0, 0));
        for end in kept.chain([(self.old.len(), self.new.len())]) {
            gaps.extend((start != end).then_some(Gap {
                old: start.0..end.0,
                new: start.1..end.1,
            }));
            start = (end.0 + 1, end.1 + 1);
        }
        gaps
    }

    /// The places of each side's blocks whose key has no partner.
    pub fn without_equals(&self) -> [Vec<usize>; 2] {
        [&self.old, &self.new].map(|side| {
            (0..side.len())
                .filter(|&place| side[place].equal().is_none())
                .collect()
        })
    }

    fn link(&mut self, pairs: impl IntoIterator<Item = Pair>, how: fn(usize) -> Match) {
        for (old, new) in pairs {
            (self.old[old], self.new[new]) = (how(new), how(old));
        }
    }

    /// Gives what is left between them.
    fn keep_equal_ends(&mut self, keys: &[Vec<u64>; 2], Gap { old, new }: Gap) -> Gap {
        let is_equal = |&(old, new): &Pair| keys[0][old] == keys[1][new];
        let forwards = old.clone().zip(new.clone());
        let start = forwards.clone().take_while(is_equal).count();
        let backwards = (old.start + start..old.end)
            .rev()
            .zip((new.start + start..new.end).rev());
        let end = backwards.clone().take_while(is_equal).count();
        self.link(forwards.take(start).chain(backwards.take(end)), Match::Kept);
        Gap {
            old: old.start + start..old.end - end,
            new: new.start + start..new.end - end,
        }
    }

    fn find_edits(&mut self, old: &Reading, new: &Reading) {
        let [gone, come] = self.without_equals();
        if gone.is_empty() || come.is_empty() {
            return;
        }
        let pairs = self.alike(old, new, &come);
        self.link(pairs, |place| Match::Edited {
            partner: Some(place),
            is_verbatim: false,
        });
        let [gone_letters, come_letters] = [(old, &gone), (new, &come)].map(|(side, places)| {
            places
                .iter()
                .map(|&place| side.letters(&side.blocks[place]))
                .collect::<Vec<_>>()
        });
        for (matches, places, own, other) in [
            (&mut self.old, &gone, &gone_letters, &come_letters),
            (&mut self.new, &come, &come_letters, &gone_letters),
        ] {
            let found = places.iter().zip(are_found(own, &other.concat()));
            for (&place, _) in found.filter(|(_, is_found)| *is_found) {
                matches[place] = Match::Edited {
                    partner: matches[place].partner(),
                    is_verbatim: true,
                };
            }
        }
    }

    /// Unmatched blocks that have half of their words in common. Each is tried against the blocks that stand in its place,
    /// and against those with its rarest word.
    fn alike(&self, old: &Reading, new: &Reading, come: &[usize]) -> Vec<Pair> {
        let mut free: HashMap<usize, Vec<u64>> = come
            .iter()
            .map(|&place| (place, distinct_words(new, place)))
            .collect();
        let mut holders: HashMap<u64, Vec<usize>> = HashMap::default();
        for place in come {
            for word in &free[place] {
                let holders = holders.entry(*word).or_default();
                holders.extend((holders.len() <= HOLDERS_OF_A_RARE_WORD).then_some(place));
            }
        }
        let mut pairs = Vec::new();
        for gap in self.gaps() {
            let mut next = gap.new.start;
            for place in gap.old.filter(|&place| self.old[place] == Match::Unmatched) {
                let words = distinct_words(old, place);
                let rarest = words
                    .iter()
                    .filter_map(|word| holders.get(word))
                    .min_by_key(|holders| holders.len());
                let candidates = (next..next + 2).chain(rarest.into_iter().flatten().copied());
                let scored = candidates
                    .filter_map(|other| Some((likeness(&words, free.get(&other)?)?, other)));
                if let Some((_, other)) =
                    scored.min_by_key(|(likeness, _)| std::cmp::Reverse(*likeness))
                {
                    free.remove(&other);
                    pairs.push((place, other));
                    next = other + 1;
                }
            }
        }
        pairs
    }
}

/// The first of a key's old places goes with the first of its new ones, and so on.
fn equal_keys(
    keys: &[Vec<u64>; 2],
    old: impl Iterator<Item = usize>,
    new: impl Iterator<Item = usize>,
    only_unique: bool,
) -> Vec<Pair> {
    let mut all: Vec<(u64, bool, usize)> =
        old.map(|place| (keys[0][place], false, place)).collect();
    all.extend(new.map(|place| (keys[1][place], true, place)));
    all.sort_unstable();
    let mut pairs = Vec::new();
    for same in all
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|same| !only_unique || same.len() == 2)
    {
        let (old, new) = same.split_at(same.partition_point(|(_, is_new, _)| !is_new));
        pairs.extend(old.iter().zip(new).map(|(old, new)| (old.2, new.2)));
    }
    pairs.sort_unstable();
    pairs
}

/// The longest run of the pairs whose new places rise as their old ones do.
fn in_order(pairs: &[Pair]) -> Vec<Pair> {
    let (mut ends, mut previous): (Vec<usize>, Vec<Option<usize>>) = (Vec::new(), Vec::new());
    for (number, (_, new)) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].1 < *new);
        previous.push(ends[..length].last().copied());
        match ends.get_mut(length) {
            Some(end) => *end = number,
            None => ends.push(number),
        }
    }
    std::iter::successors(ends.last().copied(), |&number| previous[number])
        .map(|number| pairs[number])
        .collect()
}

/// Sorted.
fn distinct_words(reading: &Reading, place: usize) -> Vec<u64> {
    let block = &reading.blocks[place];
    let mut words: Vec<u64> =
        letters::words(&reading.text(block), block.kind() == BlockKind::Code).collect();
    words.sort_unstable();
    words.dedup();
    words
}

/// The share of their words that two blocks have in common, in percent, if it is at least half.
fn likeness(ours: &[u64], theirs: &[u64]) -> Option<usize> {
    let shared = 2 * ours
        .iter()
        .filter(|word| theirs.binary_search(word).is_ok())
        .count();
    let all = ours.len() + theirs.len();
    is_half(shared, all).then(|| shared * 100 / all)
}

#[cfg(test)]
mod tests {
    use super::Match::{Edited, Kept, Moved, Unmatched};
    use super::*;

    fn aligned(old: &[&str], new: &[&str]) -> Alignment {
        Alignment::of(
            &Reading::of_blocks(BlockKind::Paragraph, old),
            &Reading::of_blocks(BlockKind::Paragraph, new),
        )
    }

    #[test]
    fn a_block_is_kept_edited_moved_gone_or_new() {
        let alignment = aligned(
            &[
                "Last",
                "Title",
                "Water the fern weekly",
                "Mist often",
                "End",
            ],
            &[
                "Title",
                "Water the fern daily",
                "Repot in spring",
                "End",
                "Last",
            ],
        );
        assert!(matches!(
            alignment.old[..],
            [
                Moved(4),
                Kept(0),
                Edited {
                    partner: Some(1),
                    ..
                },
                Unmatched,
                Kept(3)
            ]
        ));
        assert_eq!(alignment.new[2], Unmatched);
    }

    #[test]
    fn a_paragraph_that_is_split_has_lost_nothing() {
        let parts = [
            "Ferns like shade and damp air.",
            "Cacti want sun and dry soil.",
            "Ivy climbs on any wall at all.",
        ];
        let alignment = aligned(&[&parts.join(" ")], &parts);
        assert!(
            alignment
                .old
                .iter()
                .chain(&alignment.new)
                .all(|found| found.is_verbatim())
        );
    }

    #[test]
    fn the_copy_of_a_repeated_block_that_went_is_the_one_that_is_gone() {
        let alignment = aligned(
            &["x", "a", "Usage", "b", "Usage", "c", "y"],
            &["z", "a", "b", "Usage", "c", "w"],
        );
        assert_eq!(
            alignment.old[1..6],
            [Kept(1), Unmatched, Kept(2), Kept(3), Kept(4)]
        );
    }

    #[test]
    fn every_block_is_accounted_for_exactly_once() {
        let mut random = fastrand::Rng::with_seed(7);
        let words = ["fern", "moss", "water", "light", "soil", "12", "葉"];
        for _ in 0..500 {
            let [old, new] = [(); 2].map(|()| {
                let block = |random: &mut fastrand::Rng| {
                    (0..random.usize(1..4))
                        .map(|_| words[random.usize(..words.len())])
                        .collect::<Vec<_>>()
                        .join(" ")
                };
                let blocks: Vec<String> = (0..random.usize(..40))
                    .map(|_| block(&mut random))
                    .collect();
                Reading::of_blocks(BlockKind::Paragraph, &blocks)
            });
            let alignment = Alignment::of(&old, &new);
            assert_eq!(
                (alignment.old.len(), alignment.new.len()),
                (old.blocks.len(), new.blocks.len())
            );
            for (own, other) in [
                (&alignment.old, &alignment.new),
                (&alignment.new, &alignment.old),
            ] {
                for (place, found) in own.iter().enumerate() {
                    assert!(
                        found
                            .partner()
                            .is_none_or(|partner| other[partner].partner() == Some(place))
                    );
                }
            }
            let kept = alignment
                .old
                .iter()
                .filter(|found| matches!(found, Kept(_)));
            assert!(kept.clone().map(|found| found.equal()).is_sorted());
            let in_gaps: usize = alignment.gaps().iter().map(|gap| gap.new.len()).sum();
            assert_eq!(kept.count() + in_gaps, new.blocks.len());
            let [gone, come] = alignment.without_equals();
            assert!(
                gone.iter()
                    .all(|&a| come.iter().all(|&b| old.blocks[a].key != new.blocks[b].key))
            );
        }
    }
}
