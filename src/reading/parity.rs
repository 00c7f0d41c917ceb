//! Whether a mirror says what its page does.
//!
//! Most blocks are equal on both sides, and pair off by their hashes. Each of the rest is looked for in what is left of
//! the other side: first piece by piece, which sees through other wrapping and splitting, and then word by word.

use std::cell::LazyCell;
use std::sync::LazyLock;

use foldhash::{HashMap, HashMapExt, HashSet};
use regex::Regex;

use super::conflicts::{self, Conflict};
use super::figures::{self, Figure};
use super::outline::digest;
use super::search::shares_found;
use super::{Block, BlockKind, Fate, MirrorOutline, Reading, Tally, letters};
use crate::text::pattern;
use crate::web::readers::{Form, LIMITS};

/// A shorter paragraph is a label, a date or a button's word as often as it is content.
const SHORTEST_JUDGED: usize = 20;
/// A page with fewer letters besides its headings has nothing that a mirror could leave out.
const LEAST_BODY: usize = 40;
/// A message, or a page's description, has fewer letters.
const A_MESSAGE: usize = 300;
const A_THEMES_SENTENCE: usize = 160;
const BLOCKS_AT_EDGE: usize = 3;

static ERROR_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i)\b(?:40[0-9]|50[0-4]|not found|error|exception|traceback|failed|forbidden|unauthori[sz]ed|does not exist|went wrong|undefined)\b|\[object |^null$"#,
    )
});

/// A page's Markdown form.
#[derive(Debug, Default)]
pub struct Mirror {
    pub reading: Reading,
    /// What an agent sees and a renderer does not show: front matter, tags with their attributes, and names of code blocks.
    pub markup: String,
    /// The first component, import or template tag.
    pub component: Option<String>,
}

/// A way in which a mirror is of no use at all.
#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    Empty,
    ErrorText(String),
    /// With the first component.
    RawSource(String),
    OtherText,
}

#[derive(Clone, Debug, Default)]
pub struct Parity {
    pub flaw: Option<Flaw>,
    /// One for each block of the page, or none if the mirror holds them all.
    pub fates: Vec<Fate>,
    /// How many characters into a long mirror each block of the page starts.
    pub offsets: Vec<usize>,
    pub conflicts: Vec<Conflict>,
    /// Much of the page is there in other words.
    pub is_reworded: bool,
    /// The hash of its first heading, if that is not the page's and it leaves something out.
    pub foreign_title: Option<u64>,
    pub outline: MirrorOutline,
}

/// A block with no equal on the other side.
pub(super) struct Unpaired<'a> {
    pub block: &'a Block,
    pub place: usize,
    /// The hash of the last block before it that has an equal, or 0.
    pub after: u64,
    /// Most of its pieces are on the other side.
    is_found: bool,
    /// It has an equal, and that has been paired with an earlier copy.
    is_a_repeat: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Held,
    Reworded,
    Absent,
}

impl Parity {
    /// `source` is the mirror as it was served. A home page's mirror may be a summary or an index of the site.
    pub fn of(page: &Reading, mirror: &Mirror, source: &str, is_home: bool) -> Self {
        let (mut ours, mut theirs) = (
            unpaired(page, &mirror.reading),
            unpaired(&mirror.reading, page),
        );
        let mut parity = Self {
            offsets: offsets(page, &mirror.reading, source),
            outline: MirrorOutline {
                digest: digest(&mirror.reading.blocks),
                tally: Tally::of(&mirror.reading),
                ..MirrorOutline::default()
            },
            ..Self::default()
        };
        if ours.is_empty() && theirs.is_empty() || is_home && is_an_index(&mirror.reading) {
            return parity;
        }
        let conflicts = conflicts::between((page, &ours), (&mirror.reading, &theirs), source);
        // One copy of a block says all that two do.
        ours.retain(|one| !one.is_a_repeat);
        theirs.retain(|one| !one.is_a_repeat);
        let mut their_letters = letters_of(&mirror.reading, &theirs);
        letters::fold_into(mirror.markup.as_bytes(), &mut their_letters);
        // A page may show Markdown that was never rendered, with the addresses of its links as text.
        if ours.iter().any(|one| page.text(one.block).contains("](")) {
            letters::fold_into(source.as_bytes(), &mut their_letters);
        }
        look_for(&mirror.reading, &mut theirs, &letters_of(page, &ours));
        look_for(page, &mut ours, &their_letters);

        let left = Leftovers::new(page, &mirror.reading, &ours, &theirs);
        let amounts = LazyCell::new(|| amounts(mirror, &theirs));
        // A figure that differs is told as a conflict, and not as a gap too.
        let lacks_a_figure = |one: &Unpaired| {
            conflicts.is_empty()
                && is_judged(one.block)
                && vital_figures(page, one.block).any(|figure| !amounts.contains(figure.amount()))
        };
        let standings: Vec<Standing> = ours
            .iter()
            .map(|one| {
                if lacks_a_figure(one) {
                    Standing::Absent
                } else {
                    left.standing(one)
                }
            })
            .collect();
        let shares = Shares::of(page, &ours, &standings);
        parity.flaw = left
            .flaw(mirror, &shares)
            .filter(|flaw| !is_home || is_plain_on_a_home_page(flaw, &left));
        parity.fates = fates(page, &ours, &standings, parity.flaw.is_some());
        parity.is_reworded = shares.reworded * 4 > shares.body;
        parity.outline.surplus = left.own.iter().map(|block| block.size() as u32).sum();
        parity.outline.lacking = shares.absent as u32;
        if parity.flaw.is_none() {
            parity.conflicts = conflicts;
        }
        let is_title = |reading: &Reading, unpaired: &Unpaired| {
            reading
                .title()
                .is_some_and(|title| title.hash == unpaired.block.hash)
        };
        let titles_differ = ours.iter().any(|one| is_title(page, one) && !one.is_found)
            && theirs.iter().any(|one| is_title(&mirror.reading, one));
        let has_other_text = ours.iter().any(|one| is_body(one.block));
        parity.foreign_title = mirror
            .reading
            .title()
            .map(|title| title.hash)
            .filter(|_| titles_differ && has_other_text && !is_home);
        parity
    }
}

fn unpaired<'a>(reading: &'a Reading, other: &Reading) -> Vec<Unpaired<'a>> {
    // Most mirrors follow their page block for block, up to the theme's last words.
    let pairs = reading.blocks.iter().zip(&other.blocks);
    let in_step = pairs
        .take_while(|(ours, theirs)| ours.hash == theirs.hash)
        .count();
    let (paired, rest) = reading.blocks.split_at(in_step);
    if rest.is_empty() {
        return Vec::new();
    }
    let mut free: HashMap<u64, usize> = HashMap::with_capacity(other.blocks.len());
    free.extend(paired.iter().map(|block| (block.hash, 0)));
    for block in &other.blocks[in_step..] {
        *free.entry(block.hash).or_default() += 1;
    }
    let (mut unpaired, mut after) = (Vec::new(), paired.last().map_or(0, |block| block.hash));
    for (place, block) in (in_step..).zip(rest) {
        match free.get_mut(&block.hash) {
            Some(left @ 1..) => (*left, after) = (*left - 1, block.hash),
            left => unpaired.push(Unpaired {
                block,
                place,
                after,
                is_found: false,
                is_a_repeat: left.is_some(),
            }),
        }
    }
    unpaired
}

fn letters_of(reading: &Reading, unpaired: &[Unpaired]) -> Vec<u8> {
    unpaired
        .iter()
        .map(|one| reading.letters(one.block))
        .collect::<Vec<_>>()
        .concat()
}

fn look_for(reading: &Reading, unpaired: &mut [Unpaired], haystack: &[u8]) {
    let needles: Vec<&[u8]> = unpaired
        .iter()
        .map(|one| reading.letters(one.block))
        .collect();
    for (one, share) in unpaired.iter_mut().zip(shares_found(&needles, haystack)) {
        one.is_found = share >= 0.5;
    }
}

fn offsets(page: &Reading, mirror: &Reading, source: &str) -> Vec<usize> {
    if !LIMITS
        .iter()
        .any(|limit| limit.form == Form::Mirror && source.len() > limit.size)
    {
        return Vec::new();
    }
    let (mut starts, mut bytes, mut characters) = (HashMap::default(), 0, 0);
    for block in &mirror.blocks {
        characters += source
            .get(bytes..block.at.source)
            .map_or(0, |passed| passed.chars().count());
        bytes = bytes.max(block.at.source);
        starts.entry(block.hash).or_insert(characters);
    }
    page.blocks
        .iter()
        .map(|block| starts.get(&block.hash).copied().unwrap_or(0))
        .collect()
}

/// Prices, and the numbers of a table. Other words can say any other number, or do without it.
fn vital_figures(page: &Reading, block: &Block) -> impl Iterator<Item = Figure> {
    let is_a_row = block.kind() == BlockKind::Row;
    let text = if is_a_row || block.has_price && block.kind() != BlockKind::Code {
        figures::plainly(&page.text(block))
    } else {
        String::new()
    };
    figures::of(&text)
        .filter(|figure| is_a_row || figure.is_money())
        .collect::<Vec<_>>()
        .into_iter()
}

/// Those in the mirror's markup and in its blocks that have no equal.
fn amounts(mirror: &Mirror, unpaired: &[Unpaired]) -> HashSet<String> {
    let texts = unpaired
        .iter()
        .map(|one| mirror.reading.text(one.block))
        .chain([mirror.markup.as_str().into()]);
    texts
        .flat_map(|text| {
            figures::of(&figures::plainly(&text))
                .map(|figure| figure.amount().to_owned())
                .collect::<Vec<_>>()
        })
        .collect()
}

/// Whether a mirror ought to have it.
fn is_judged(block: &Block) -> bool {
    let is_prose = matches!(block.kind(), BlockKind::Paragraph | BlockKind::Item);
    let least = if is_prose && !block.traits.in_tab {
        SHORTEST_JUDGED
    } else {
        4
    };
    (block.size() >= least || block.has_price) && !block.is_links && !block.traits.is_label
}

fn is_body(block: &Block) -> bool {
    block.kind() != BlockKind::Heading && is_judged(block)
}

fn is_an_index(mirror: &Reading) -> bool {
    let items = mirror
        .blocks
        .iter()
        .filter(|block| block.kind() == BlockKind::Item);
    let entries = items.filter(|item| item.starts_with_link).count();
    entries > 0
        && entries * 3
            >= mirror
                .blocks
                .iter()
                .filter(|block| block.kind() != BlockKind::Heading)
                .count()
}

fn is_plain_on_a_home_page(flaw: &Flaw, left: &Leftovers) -> bool {
    match flaw {
        Flaw::Empty => left
            .own
            .iter()
            .all(|block| block.kind() == BlockKind::Heading),
        Flaw::OtherText => false,
        Flaw::ErrorText(_) | Flaw::RawSource(_) => true,
    }
}

/// In letters of the page, without its headings.
struct Shares {
    body: usize,
    reworded: usize,
    absent: usize,
    /// Of its links and labels, which a mirror need not have, those that it has.
    held_besides: usize,
}

impl Shares {
    fn of(page: &Reading, ours: &[Unpaired], standings: &[Standing]) -> Self {
        let size = |wanted: Standing| {
            let blocks = ours
                .iter()
                .zip(standings)
                .filter(|(one, standing)| **standing == wanted && is_body(one.block));
            blocks.map(|(one, _)| one.block.size()).sum()
        };
        let is_besides = |block: &&Block| block.kind() != BlockKind::Heading && !is_judged(block);
        let all_besides: usize = page.blocks.iter().filter(is_besides).map(Block::size).sum();
        let not_held: usize = ours
            .iter()
            .filter(|one| !one.is_found)
            .map(|one| one.block)
            .filter(is_besides)
            .map(Block::size)
            .sum();
        Self {
            held_besides: all_besides - not_held,
            body: page
                .blocks
                .iter()
                .filter(|block| is_body(block))
                .map(Block::size)
                .sum(),
            reworded: size(Standing::Reworded),
            absent: size(Standing::Absent),
        }
    }
}

/// What each side has that was not found on the other.
struct Leftovers<'a> {
    page: &'a Reading,
    mirror: &'a Reading,
    /// The mirror's own blocks, without its menus and its pointer to llms.txt.
    own: Vec<&'a Block>,
    own_words: HashSet<u64>,
    /// After each paired block, how many letters of prose only the page has, and how many only the mirror.
    sizes_after: HashMap<u64, (usize, usize)>,
}

impl<'a> Leftovers<'a> {
    fn new(
        page: &'a Reading,
        mirror: &'a Reading,
        ours: &[Unpaired],
        theirs: &[Unpaired<'a>],
    ) -> Self {
        let needs_words = ours.iter().any(|one| !one.is_found && is_judged(one.block));
        let is_pointer =
            |block: &Block| block.size() < A_MESSAGE && mirror.text(block).contains("llms.txt");
        let mut left = Self {
            page,
            mirror,
            own: Vec::new(),
            own_words: HashSet::default(),
            sizes_after: HashMap::default(),
        };
        for one in theirs
            .iter()
            .filter(|one| !one.block.is_links && !is_pointer(one.block))
        {
            // A block that is found may still hold, in other words, one that stood beside it.
            if needs_words {
                left.own_words
                    .extend(letters::words(&mirror.text(one.block)));
            }
            if !one.is_found {
                left.own.push(one.block);
                left.sizes_after.entry(one.after).or_default().1 += one.block.size();
            }
        }
        for one in ours.iter().filter(|one| {
            !one.is_found && is_judged(one.block) && one.block.kind() != BlockKind::Code
        }) {
            left.sizes_after.entry(one.after).or_default().0 += one.block.size();
        }
        left
    }

    fn standing(&self, one: &Unpaired) -> Standing {
        if one.is_found || !is_judged(one.block) {
            return Standing::Held;
        }
        let shared = self.share_of_words(one.block);
        let (on_page, in_mirror) = self
            .sizes_after
            .get(&one.after)
            .copied()
            .unwrap_or_default();
        let is_reworded = match one.block.kind() {
            BlockKind::Code => shared >= 0.8,
            BlockKind::Row => shared >= 0.6,
            _ => {
                shared >= 0.5
                    || shared >= 0.15 && in_mirror * 3 >= on_page
                    || in_mirror * 3 >= on_page * 2
            }
        };
        if is_reworded {
            Standing::Reworded
        } else {
            Standing::Absent
        }
    }

    fn share_of_words(&self, block: &Block) -> f32 {
        if self.own_words.is_empty() {
            return 0.0;
        }
        let count = |(all, shared): (u32, u32), word| {
            (all + 1, shared + u32::from(self.own_words.contains(&word)))
        };
        let (all, shared) = letters::words(&self.page.text(block)).fold((0, 0), count);
        shared as f32 / all.max(1) as f32
    }

    fn flaw(&self, mirror: &Mirror, shares: &Shares) -> Option<Flaw> {
        if shares.body < LEAST_BODY {
            return None;
        }
        if let Some(component) = mirror
            .component
            .as_ref()
            .filter(|_| shares.absent * 2 > shares.body)
        {
            return Some(Flaw::RawSource(component.clone()));
        }
        let holds_next_to_nothing =
            (shares.absent + shares.reworded) * 10 > (shares.body + shares.held_besides) * 9;
        if !holds_next_to_nothing {
            return None;
        }
        let is_short = self.mirror.all_letters().len() < A_MESSAGE;
        let page_words: HashSet<u64> = self
            .page
            .blocks
            .iter()
            .flat_map(|block| letters::words(&self.page.text(block)).collect::<Vec<_>>())
            .collect();
        let known = self
            .own_words
            .iter()
            .filter(|word| page_words.contains(word))
            .count();
        let is_akin = |percent: usize| known * 100 >= self.own_words.len() * percent;
        let error = self
            .own
            .iter()
            .map(|block| self.mirror.opening(block, 120))
            .find(|text| ERROR_WORDS.is_match(text));
        let has_the_title = self
            .page
            .title()
            .zip(self.mirror.title())
            .is_none_or(|(ours, theirs)| ours.hash == theirs.hash);
        let has_a_body = self
            .mirror
            .blocks
            .iter()
            .any(|block| block.kind() != BlockKind::Heading && !block.is_links);
        match error {
            Some(text) if is_short && !is_akin(50) => Some(Flaw::ErrorText(text)),
            _ if !has_a_body || is_short && shares.absent == shares.body && has_the_title => {
                Some(Flaw::Empty)
            }
            _ if !is_akin(if has_the_title { 12 } else { 30 }) => Some(Flaw::OtherText),
            _ => None,
        }
    }
}

/// A mirror with a flaw has no other words for the page, whatever words it has.
fn fates(page: &Reading, ours: &[Unpaired], standings: &[Standing], has_flaw: bool) -> Vec<Fate> {
    let title = page
        .blocks
        .iter()
        .position(|block| block.kind() == BlockKind::Heading)
        .unwrap_or(0);
    let mut fates = vec![Fate::Held; page.blocks.len()];
    for (Unpaired { block, place, .. }, standing) in ours.iter().zip(standings) {
        let is_at_edge = block.traits.is_marginal
            || *place <= title + 1
            || place + BLOCKS_AT_EDGE >= fates.len();
        let is_prose = !matches!(block.kind(), BlockKind::Code | BlockKind::Row)
            && !block.traits.in_tab
            && !block.has_price;
        fates[*place] = match standing {
            Standing::Held => Fate::Held,
            Standing::Reworded if !has_flaw => Fate::Held,
            _ if is_at_edge && is_prose && block.size() < A_THEMES_SENTENCE => Fate::LackingAtEdge,
            _ => Fate::Lacking,
        };
    }
    fates
}
