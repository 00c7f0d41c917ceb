//! Finds passages of a site in source files, by runs of three folded words, so that markup does not matter.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use crate::reading::letters;
use crate::util::text::{is_unspaced_script, pattern};
use crate::util::thresholds::is_half;

/// Runs that are taken of a passage, evenly spread. More would cost memory, and tell no more.
const RUNS: usize = 16;
/// How many words of markup, such as a link's address or a table's other cells, may stand between two runs of a passage.
const MARKUP_WORDS: usize = 40;

/// The words of these would break every run of a short sentence that has a link or two.
static INLINE_MARKUP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"</?(?:a|b|i|em|code|span|strong)(?: [^<>]*)?>|\]\([^ ()]*\)"));

/// A block, as far as it takes to find it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Passage {
    runs: Box<[u32]>,
    words: usize,
}

impl Passage {
    /// One of a single word has no runs, and is found nowhere.
    pub fn of(text: &str) -> Self {
        let (mut pairs, mut triples, mut words) = (Vec::new(), Vec::new(), 0);
        each_run(text, |_, pair, triple| {
            words += 1;
            pairs.extend((words == 2).then_some(pair));
            triples.extend((words > 2).then_some(triple));
        });
        let all = if triples.is_empty() { pairs } else { triples };
        let mut runs: Vec<u32> = all
            .iter()
            .copied()
            .step_by(all.len().div_ceil(RUNS).max(1))
            .collect();
        runs.sort_unstable();
        runs.dedup();
        Self {
            runs: runs.into(),
            words,
        }
    }
}

/// Calls with each word's offset, and the hashes of the two and the three words that end with it. In a script with no spaces,
/// each character is a word.
fn each_run(text: &str, mut take: impl FnMut(usize, u32, u32)) {
    let mut last = [0_u64; 2];
    let mut word = |start: usize, hash: u64| {
        let pair = (last[1].rotate_left(21) ^ hash).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let triple = (last[0].rotate_left(42) ^ pair).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        take(start, (pair >> 32) as u32, (triple >> 32) as u32);
        last = [last[1], hash];
    };
    let markup = INLINE_MARKUP.find_iter(text).map(|found| found.range());
    let mut at = 0;
    for markup in markup.chain(std::iter::once(text.len()..text.len())) {
        while at < markup.start {
            let byte = text.as_bytes()[at];
            if byte.is_ascii() && !byte.is_ascii_alphanumeric() {
                at += 1;
                continue;
            }
            let (length, hash) = first_word(&text[at..markup.start]);
            hash.into_iter().for_each(|hash| word(at, hash));
            at += length;
        }
        at = markup.end;
    }
}

/// The length and the hash of the word that a text starts with, or the length of the character that is none.
#[inline]
fn first_word(text: &str) -> (usize, Option<u64>) {
    let step = |hash: u64, byte: u8| (hash.rotate_left(7) ^ u64::from(byte)).wrapping_add(hash);
    // Every file of a repository may come through here, and nearly all of its words are ASCII.
    let (mut length, mut hash) = (0, 1);
    while let Some(byte) = text
        .as_bytes()
        .get(length)
        .filter(|byte| byte.is_ascii_alphanumeric())
    {
        (length, hash) = (length + 1, step(hash, byte | 0x20));
    }
    if text.as_bytes().get(length).is_none_or(u8::is_ascii) {
        return (length, Some(hash));
    }
    let goes_on = |c: char| !is_unspaced_script(c) && (c.is_alphanumeric() || is_combining_mark(c));
    let length = match text.chars().next() {
        Some(first) if is_unspaced_script(first) => first.len_utf8(),
        Some(first) if !goes_on(first) => return (first.len_utf8(), None),
        _ => text.find(|c| !goes_on(c)).unwrap_or(text.len()),
    };
    (
        length,
        Some(
            letters::of(&text.as_bytes()[..length])
                .into_iter()
                .fold(1, step),
        ),
    )
}

fn is_combining_mark(character: char) -> bool {
    !character.is_ascii() && unicode_normalization::char::is_combining_mark(character)
}

pub struct Matcher<'a> {
    passages: Vec<&'a Passage>,
    /// Each run with the number of its passage and its own number there, sorted.
    runs: Vec<(u32, u32, u8)>,
    /// Where each run's entries start.
    starts: HashMap<u32, u32>,
    /// By the last bits of a run, whether any passage may have it. That spares most lookups.
    is_possible: Vec<bool>,
}

/// A passage's number, and the part of a text by which it was known.
pub type Occurrence = (usize, std::ops::Range<usize>);

/// The runs of one passage that have come by, close to each other.
#[derive(Default)]
struct Progress {
    start: usize,
    last_word: usize,
    runs: u32,
    is_found: bool,
}

impl<'a> Matcher<'a> {
    pub fn new(passages: impl IntoIterator<Item = &'a Passage>) -> Self {
        let passages: Vec<&Passage> = passages.into_iter().collect();
        let mut runs: Vec<(u32, u32, u8)> = Vec::new();
        for (number, passage) in (0..).zip(&passages) {
            runs.extend(
                (0..)
                    .zip(&passage.runs)
                    .map(|(own, run)| (*run, number, own)),
            );
        }
        runs.sort_unstable();
        let starts = (0..runs.len() as u32)
            .rev()
            .map(|place| (runs[place as usize].0, place))
            .collect();
        let mut is_possible = vec![false; (runs.len() * 32).min(1 << 22).next_power_of_two()];
        let mask = is_possible.len() - 1;
        runs.iter()
            .for_each(|(run, ..)| is_possible[*run as usize & mask] = true);
        Self {
            passages,
            runs,
            starts,
            is_possible,
        }
    }

    /// Each place where half of a passage's runs stand together.
    pub fn find(&self, text: &str) -> Vec<Occurrence> {
        let (mut found, mut word) = (Vec::new(), 0);
        let mut under_way: HashMap<u32, Progress> = HashMap::default();
        each_run(text, |offset, pair, triple| {
            word += 1;
            for run in [pair, triple] {
                if !self.is_possible[run as usize & (self.is_possible.len() - 1)] {
                    continue;
                }
                let Some(&start) = self.starts.get(&run) else {
                    continue;
                };
                for &(_, number, own) in self.runs[start as usize..]
                    .iter()
                    .take_while(|entry| entry.0 == run)
                {
                    let (passage, progress) = (
                        self.passages[number as usize],
                        under_way.entry(number).or_default(),
                    );
                    let is_far = word - progress.last_word
                        > MARKUP_WORDS + passage.words / passage.runs.len() * 4;
                    let is_another_copy = progress.is_found && progress.runs >> own & 1 == 1;
                    if progress.runs == 0 || is_far || is_another_copy {
                        *progress = Progress {
                            start: offset,
                            ..Progress::default()
                        };
                    }
                    (progress.runs, progress.last_word) = (progress.runs | 1 << own, word);
                    // Half of two or three runs is too little to tell one line of code from the next.
                    let runs = progress.runs.count_ones() as usize;
                    if !progress.is_found
                        && is_half(runs, passage.runs.len())
                        && runs >= passage.runs.len().min(3)
                    {
                        progress.is_found = true;
                        found.push((number as usize, progress.start..offset));
                    }
                }
            }
        });
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times(passage: &str, source: &str) -> usize {
        Matcher::new([&Passage::of(passage)]).find(source).len()
    }

    #[test]
    fn markup_does_not_matter_and_other_text_is_not_found() {
        let text = "Water the café’s fern once a week, and see the guide for the rest of the year.";
        let source = "# Care\nWater the **cafe\u{301}'s** fern once\na week, and see [the guide](https://example.com/a/b) for the rest of the year.";
        assert_eq!(times(text, source), 1);
        let linked = r#"This is an <a href="/a">open project</a> made from the <a href="/b"><code>starter</code> repo</a>."#;
        assert_eq!(
            times(
                "This is an open project made from the starter repo.",
                linked
            ),
            1
        );
        assert_eq!(times(text, &format!("{source}\n\n{source}")), 2);
        assert_eq!(
            times(
                text,
                "Water the cactus once a month, and see how it does for the rest."
            ),
            0
        );
        assert_eq!(
            times(
                "冬の間は水やりの回数を減らします。",
                "- **冬の間は**水やりの回数を減らします"
            ),
            1
        );
        assert_eq!(
            (times("npm install", "$ npm install\n"), times("npm", "npm")),
            (1, 0)
        );
    }

    #[test]
    fn runs_that_are_far_apart_are_no_passage() {
        let parts = [
            "one two three four",
            "five six seven eight",
            "nine ten eleven twelve",
        ];
        assert_eq!(
            times(
                &parts.join(" "),
                &parts.join(&" other".repeat(100).replace("r", "r "))
            ),
            0
        );
    }
}
