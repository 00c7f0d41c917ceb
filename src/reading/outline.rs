//! What a report keeps of a reading: enough to find every loss that blocks, in about a kilobyte.
//!
//! A scan has a mark for every block. A stored report keeps a sample of a long page's, so a comparison asks the scan
//! about each block of the baseline's sample, and never the other way round.

use foldhash::{HashSet, HashSetExt};

use super::{Block, BlockKind, Fate, Mark, Parity, Reading, letters};
use crate::web::readers::{Form, LIMITS};

const SAMPLE: usize = 80;
/// They are always in the sample, so that it shows whether the page's start is within reach.
const FIRST_BLOCKS: usize = 4;
/// For the stored marks and words together.
const STORED_BYTES: usize = 720;
const HEADING_CHARACTERS: usize = 60;
const OPENING_CHARACTERS: std::ops::RangeInclusive<usize> = 32..=80;
/// Headings that are kept for saying where a mirror lacks something.
const HEADINGS_OVER_GAPS: usize = 50;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub letters: u32,
    pub code_blocks: u32,
    pub rows: u32,
}

impl Tally {
    pub fn of(reading: &Reading) -> Self {
        let count = |kind| {
            reading
                .blocks
                .iter()
                .filter(|block| block.kind() == kind)
                .count() as u32
        };
        Self {
            letters: reading.all_letters().len() as u32,
            code_blocks: count(BlockKind::Code),
            rows: count(BlockKind::Row),
        }
    }
}

crate::report::named_enum! {
    HoleKind { Mount = "mount", Panel = "panel", Cell = "cell" }
}

/// Empty elements of one sort, which a script may be meant to fill.
#[derive(Clone, Debug, PartialEq)]
pub struct Hole {
    pub kind: HoleKind,
    /// For a mount point, its tag with the attribute that a script would find it by.
    pub name: String,
    pub count: u32,
    /// How many blocks come before each.
    pub places: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MirrorOutline {
    pub digest: u32,
    pub tally: Tally,
    /// The letters that it has and the page has not.
    pub surplus: u32,
    /// The letters that the page has and it has not.
    pub lacking: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    /// Of all blocks.
    pub digest: u32,
    /// Of all but the headings.
    pub body_digest: u32,
    /// Its letters count those under `data-markdown-ignore` too, which agents that read HTML still get.
    pub tally: Tally,
    pub filled_cells: u32,
    /// Of the whole page as an agent's converter writes it.
    pub characters: u32,
    pub marks: Vec<Mark>,
    /// For a long page: its sample has the marks whose priority is below this.
    pub bar: Option<u32>,
    /// A line for each mark of the sample: a heading, the first words of another block, or nothing.
    pub words: String,
    pub holes: Vec<Hole>,
    pub mirror: Option<MirrorOutline>,
    /// The headings under which the mirror lacks something, each with its place among the marks.
    pub headings_over_gaps: Vec<(u32, String)>,
}

pub fn digest<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> u32 {
    let step = |digest: u64, block: &Block| letters::hash(&(digest ^ block.hash).to_le_bytes());
    blocks.into_iter().fold(0, step) as u32
}

impl Outline {
    /// `may_quote` is false for a site that is not public. Only headings are kept of that.
    pub fn of(reading: &Reading, parity: Option<&Parity>, may_quote: bool) -> Self {
        let marks: Vec<Mark> = reading
            .blocks
            .iter()
            .enumerate()
            .map(|(place, block)| mark(block, place, parity))
            .collect();
        let mut outline = Self {
            digest: digest(&reading.blocks),
            body_digest: digest(
                reading
                    .blocks
                    .iter()
                    .filter(|block| block.kind() != BlockKind::Heading),
            ),
            tally: Tally::of(reading),
            bar: bar(&marks),
            mirror: parity.map(|parity| parity.outline.clone()),
            headings_over_gaps: headings_over_gaps(reading, &marks),
            marks,
            ..Self::default()
        };
        let sampled: Vec<&Block> = outline
            .sample_of(&outline.marks)
            .into_iter()
            .map(|place| &reading.blocks[place])
            .collect();
        outline.words = words(reading, &sampled, may_quote);
        outline
    }

    /// The places of the marks, its own or another outline's, that this one's sample would take.
    pub fn sample_of(&self, marks: &[Mark]) -> Vec<usize> {
        let Some(bar) = self.bar else {
            return (0..marks.len()).collect();
        };
        let mut taken = HashSet::with_capacity(2 * SAMPLE);
        let is_taken = |&place: &usize| {
            place < FIRST_BLOCKS || marks[place].priority() < bar && taken.insert(marks[place].id())
        };
        (0..marks.len()).filter(is_taken).collect()
    }

    /// All that a comparison may read of a baseline's marks, since a stored one has no more.
    pub fn sample(&self) -> Vec<Mark> {
        self.sample_of(&self.marks)
            .into_iter()
            .map(|place| self.marks[place])
            .collect()
    }

    /// Drops what only the newer side of a comparison needs.
    pub fn abridge(&mut self) {
        self.marks = self.sample();
        self.headings_over_gaps = Vec::new();
        self.holes
            .iter_mut()
            .for_each(|hole| hole.places = Vec::new());
    }
}

fn mark(block: &Block, place: usize, parity: Option<&Parity>) -> Mark {
    let offset = |form| match form {
        Form::Converted => block.at.converted,
        Form::Html => block.at.source,
        Form::Mirror => parity
            .and_then(|parity| parity.offsets.get(place))
            .copied()
            .unwrap_or(0),
    };
    let fate = parity
        .and_then(|parity| parity.fates.get(place))
        .copied()
        .unwrap_or_default();
    let passed = LIMITS
        .iter()
        .enumerate()
        .filter(|(_, limit)| offset(limit.form) >= limit.size);
    passed.fold(Mark::of(block).with_fate(fate), |mark, (limit, _)| {
        mark.beyond(limit)
    })
}

fn bar(marks: &[Mark]) -> Option<u32> {
    if marks.len() <= SAMPLE {
        return None;
    }
    let mut distinct: Vec<u64> = marks
        .iter()
        .map(|mark| u64::from(mark.priority()) << 32 | u64::from(mark.id()))
        .collect();
    distinct.sort_unstable();
    distinct.dedup();
    Some(
        distinct
            .get(SAMPLE - FIRST_BLOCKS)
            .map_or(u32::MAX, |key| (key >> 32) as u32),
    )
}

fn headings_over_gaps(reading: &Reading, marks: &[Mark]) -> Vec<(u32, String)> {
    let (mut headings, mut untold) = (Vec::new(), None);
    for (place, (block, mark)) in (0..).zip(reading.blocks.iter().zip(marks)) {
        if block.kind() == BlockKind::Heading {
            untold = Some((place, block));
        }
        if mark.fate() != Fate::Held && headings.len() < HEADINGS_OVER_GAPS {
            headings.extend(
                untold
                    .take()
                    .map(|(place, heading)| (place, reading.opening(heading, HEADING_CHARACTERS))),
            );
        }
    }
    headings
}

/// Headings come first. The other blocks share the room that is left.
fn words(reading: &Reading, sampled: &[&Block], may_quote: bool) -> String {
    // In JSON a mark takes under six bytes, and the end of its line two.
    let mut room = STORED_BYTES
        .saturating_sub(sampled.len() * 6)
        .max(STORED_BYTES / 3);
    let mut lines = vec![String::new(); sampled.len()];
    let (headings, others): (Vec<usize>, Vec<usize>) =
        (0..sampled.len()).partition(|&place| sampled[place].kind() == BlockKind::Heading);
    let mut fill = |places: &[usize], length: &dyn Fn(usize) -> usize| {
        let characters = length(room);
        for &place in places {
            let line = reading.opening(sampled[place], characters);
            let Some(left) = room.checked_sub(line.len()) else {
                break;
            };
            (room, lines[place]) = (left, line);
        }
    };
    fill(&headings, &|_| HEADING_CHARACTERS);
    if may_quote {
        fill(&others, &|room| {
            (room / others.len().max(1))
                .clamp(*OPENING_CHARACTERS.start(), *OPENING_CHARACTERS.end())
        });
    }
    lines.join("\n").trim_end().to_owned()
}
