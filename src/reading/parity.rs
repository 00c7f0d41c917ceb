//! Whether a mirror says what its page does, read from the alignment of the two.

use std::cell::LazyCell;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use super::conflicts::{self, Conflict};
use super::figures::{self, Figure};
use super::search::are_found;
use super::{Alignment, Block, BlockKind, Match, Presence, Reading, letters};
use crate::util::text::pattern;
use crate::util::thresholds::PARAGRAPH;
use crate::util::thresholds::{SENTENCE, is_half, is_most, is_nearly_all};
use crate::web::readers::FIRST_STOP;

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
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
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
    /// One for each block of the page.
    pub presence: Vec<Presence>,
    /// The place of the page's first block that a long mirror has only after agents stop reading.
    pub cutoff: Option<usize>,
    pub conflicts: Vec<Conflict>,
    /// Much of the page is there in other words.
    pub is_reworded: bool,
    /// The key of its first heading, if that is not the page's and it leaves something out.
    pub foreign_title: Option<u64>,
    /// The letters of the page that it ought to have, and has not.
    pub lacking: usize,
}

impl Parity {
    /// `source` is the mirror as it was served. A home page's mirror may be a summary or an index of the site.
    pub fn of(page: &Reading, mirror: &Mirror, source: &str, is_home: bool) -> Self {
        let alignment = Alignment::of(page, &mirror.reading);
        let both = Both {
            page,
            mirror,
            own: own_blocks(&mirror.reading, &alignment),
            alignment,
        };
        let cutoff = both.cutoff(source);
        if is_home && is_an_index(&mirror.reading) {
            let presence = |found: &Match| {
                if found.is_verbatim() {
                    Presence::Held
                } else {
                    Presence::Replaced
                }
            };
            return Self {
                presence: both.alignment.old.iter().map(presence).collect(),
                ..Self::default()
            };
        }
        let conflicts = conflicts::between(page, &mirror.reading, &both.alignment, source);
        // A figure that differs is told as a conflict, and not as a gap too.
        let mut presence = both.presence(source, conflicts.is_empty());
        let letters = Letters::of(page, &presence);
        let flaw = both
            .flaw(&letters)
            .filter(|flaw| !is_home || both.is_plain_on_a_home_page(flaw));
        // A mirror with a flaw has no other words for the page, whatever words it has.
        for one in presence
            .iter_mut()
            .filter(|one| flaw.is_some() && **one != Presence::Held)
        {
            *one = Presence::Absent;
        }
        Self {
            foreign_title: both
                .foreign_title(&presence)
                .filter(|_| letters.absent + letters.reworded > 0),
            conflicts: if flaw.is_none() {
                conflicts
            } else {
                Vec::new()
            },
            is_reworded: letters.reworded * 4 > letters.body,
            lacking: letters.absent,
            flaw,
            presence,
            cutoff,
        }
    }
}

/// The places of the mirror's blocks that have no equal, without its menus and its pointer to llms.txt.
fn own_blocks(mirror: &Reading, alignment: &Alignment) -> Vec<usize> {
    let is_own = |block: &Block| {
        !(block.is_links || block.size() < PARAGRAPH && mirror.text(block).contains("llms.txt"))
    };
    (0..mirror.blocks.len())
        .filter(|&place| alignment.new[place].equal().is_none() && is_own(&mirror.blocks[place]))
        .collect()
}

fn is_an_index(mirror: &Reading) -> bool {
    let body = || {
        mirror
            .blocks
            .iter()
            .filter(|block| block.kind() != BlockKind::Heading)
    };
    let entries = body()
        .filter(|block| block.kind() == BlockKind::Item && block.starts_with_link)
        .count();
    // Each entry may have a paragraph beside it.
    is_half(entries, body().count() - entries)
}

fn words<'a>(reading: &Reading, blocks: impl Iterator<Item = &'a Block>) -> HashSet<u64> {
    let mut words = HashSet::default();
    blocks.for_each(|block| words.extend(letters::words(&reading.text(block), false)));
    words
}

/// Prices, and the numbers of a table. Other words can say any other number, or do without it.
fn vital_figures(page: &Reading, block: &Block) -> Vec<Figure> {
    let is_a_row = block.kind() == BlockKind::Row;
    if !(is_a_row || block.has_price && block.kind() != BlockKind::Code) {
        return Vec::new();
    }
    figures::of(&figures::plainly(&page.text(block)))
        .filter(|figure| is_a_row || figure.is_money())
        .collect()
}

/// How many letters of the page, without its headings, the mirror has in each way.
#[derive(Default)]
struct Letters {
    /// Of all that belongs in a mirror.
    body: usize,
    reworded: usize,
    absent: usize,
    /// Of its links and labels, which a mirror need not have, those that it has.
    held_besides: usize,
}

impl Letters {
    fn of(page: &Reading, presence: &[Presence]) -> Self {
        let mut letters = Self::default();
        for (block, presence) in page
            .blocks
            .iter()
            .zip(presence)
            .filter(|(block, _)| block.kind() != BlockKind::Heading)
        {
            let belongs = block.belongs_in_a_mirror();
            letters.body += if belongs { block.size() } else { 0 };
            match (belongs, presence) {
                (true, Presence::Reworded | Presence::Replaced) => letters.reworded += block.size(),
                (true, Presence::Absent) => letters.absent += block.size(),
                (false, Presence::Held) => letters.held_besides += block.size(),
                _ => {}
            }
        }
        letters
    }
}

struct Both<'a> {
    page: &'a Reading,
    mirror: &'a Mirror,
    alignment: Alignment,
    own: Vec<usize>,
}

impl Both<'_> {
    fn own_blocks(&self) -> impl Iterator<Item = &Block> {
        self.own
            .iter()
            .map(|&place| &self.mirror.reading.blocks[place])
    }

    fn cutoff(&self, source: &str) -> Option<usize> {
        let (stop, _) =
            (source.len() > FIRST_STOP).then(|| source.char_indices().nth(FIRST_STOP))??;
        let is_beyond = |found: &Match| matches!(found, Match::Kept(place) if self.mirror.reading.blocks[*place].at.source >= stop);
        self.alignment.old.iter().position(is_beyond)
    }

    fn presence(&self, source: &str, needs_its_figures: bool) -> Vec<Presence> {
        let (page, mirror) = (self.page, &self.mirror.reading);
        let mut presence = vec![Presence::Held; page.blocks.len()];
        let [mut unpaired, _] = self.alignment.without_equals();
        // One copy of a block says all that two do.
        unpaired.retain({
            let mut keys: Vec<u64> = mirror.blocks.iter().map(|block| block.key).collect();
            keys.sort_unstable();
            move |&place| keys.binary_search(&page.blocks[place].key).is_err()
        });
        let own_words = LazyCell::new(|| words(mirror, self.own_blocks()));
        let amounts = LazyCell::new(|| self.amounts());
        for (&place, is_in_markup) in unpaired.iter().zip(self.in_markup(&unpaired, source)) {
            let block = &page.blocks[place];
            let is_reworded = || {
                let words = words(page, [block].into_iter());
                is_half(
                    words.iter().filter(|word| own_words.contains(word)).count(),
                    words.len(),
                )
            };
            presence[place] = match self.alignment.old[place] {
                _ if needs_its_figures
                    && vital_figures(page, block)
                        .iter()
                        .any(|figure| !amounts.contains(figure.amount())) =>
                {
                    Presence::Absent
                }
                found if found.is_verbatim() || is_in_markup => Presence::Held,
                Match::Edited { .. } => Presence::Reworded,
                _ if is_reworded() => Presence::Reworded,
                _ if block.is_code_or_row() => Presence::Absent,
                _ => Presence::Replaced,
            };
        }
        self.keep_only_true_replacements(&mut presence);
        presence
    }

    /// Prose is replaced only where the mirror has at least half as much text of its own in its place.
    fn keep_only_true_replacements(&self, presence: &mut [Presence]) {
        let is_own = |&place: &usize| {
            !self.alignment.new[place].is_verbatim() && self.own.binary_search(&place).is_ok()
        };
        for gap in self.alignment.gaps() {
            let in_mirror = gap
                .new
                .filter(is_own)
                .map(|place| self.mirror.reading.blocks[place].size())
                .sum();
            let unheld = gap
                .old
                .clone()
                .filter(|&place| presence[place] != Presence::Held)
                .map(|place| &self.page.blocks[place]);
            if !is_half(
                in_mirror,
                unheld
                    .filter(|block| block.belongs_in_a_mirror() && block.kind() != BlockKind::Code)
                    .map(Block::size)
                    .sum(),
            ) {
                presence[gap.old]
                    .iter_mut()
                    .filter(|one| **one == Presence::Replaced)
                    .for_each(|one| *one = Presence::Absent);
            }
        }
    }

    fn in_markup(&self, places: &[usize], source: &str) -> impl Iterator<Item = bool> {
        let blocks = || places.iter().map(|&place| &self.page.blocks[place]);
        // A page may show Markdown that was never rendered, with the addresses of its links as text.
        let shows_source = blocks().any(|block| self.page.text(block).contains("]("));
        let markup = letters::of(
            if shows_source {
                source
            } else {
                &self.mirror.markup
            }
            .as_bytes(),
        );
        are_found(
            &blocks()
                .map(|block| self.page.letters(block))
                .collect::<Vec<_>>(),
            &markup,
        )
    }

    /// Those in the mirror's markup and in its blocks that have no equal.
    fn amounts(&self) -> HashSet<String> {
        let ([_, unpaired], reading) = (self.alignment.without_equals(), &self.mirror.reading);
        let texts = unpaired
            .iter()
            .map(|&place| reading.text(&reading.blocks[place]));
        let mut amounts = HashSet::default();
        for text in texts.chain([self.mirror.markup.as_str().into()]) {
            amounts.extend(
                figures::of(&figures::plainly(&text)).map(|figure| figure.amount().to_owned()),
            );
        }
        amounts
    }

    fn foreign_title(&self, presence: &[Presence]) -> Option<u64> {
        let title = |reading: &Reading| {
            reading
                .blocks
                .iter()
                .position(|block| block.kind() == BlockKind::Heading)
        };
        let (ours, theirs) = title(self.page).zip(title(&self.mirror.reading))?;
        let differ =
            presence[ours] != Presence::Held && self.alignment.new[theirs].equal().is_none();
        differ.then(|| self.mirror.reading.blocks[theirs].key)
    }

    fn flaw(&self, letters: &Letters) -> Option<Flaw> {
        let (page, mirror) = (self.page, &self.mirror.reading);
        // A page with less than a sentence has nothing that a mirror could leave out.
        if letters.body < SENTENCE {
            return None;
        }
        if let Some(component) = self
            .mirror
            .component
            .as_ref()
            .filter(|_| is_most(letters.absent, letters.body))
        {
            return Some(Flaw::RawSource(component.clone()));
        }
        if !is_nearly_all(
            letters.absent + letters.reworded,
            letters.body + letters.held_besides,
        ) {
            return None;
        }
        let own_words = words(mirror, self.own_blocks());
        let foreign_words = own_words
            .difference(&words(page, page.blocks.iter()))
            .count();
        let is_a_message = mirror.size() < PARAGRAPH;
        let error = self
            .own_blocks()
            .map(|block| mirror.opening(block, 120))
            .find(|text| ERROR_WORDS.is_match(text));
        let has_the_title = page
            .title()
            .zip(mirror.title())
            .is_none_or(|(ours, theirs)| ours.key == theirs.key);
        let has_a_body = mirror
            .blocks
            .iter()
            .any(|block| block.kind() != BlockKind::Heading && !block.is_links);
        match error {
            Some(text) if is_a_message && is_most(foreign_words, own_words.len()) => {
                Some(Flaw::ErrorText(text))
            }
            _ if !has_a_body || is_a_message && letters.absent == letters.body && has_the_title => {
                Some(Flaw::Empty)
            }
            _ => is_nearly_all(foreign_words, own_words.len()).then_some(Flaw::OtherText),
        }
    }

    fn is_plain_on_a_home_page(&self, flaw: &Flaw) -> bool {
        match flaw {
            Flaw::Empty => self
                .own_blocks()
                .all(|block| block.kind() == BlockKind::Heading),
            Flaw::OtherText => false,
            Flaw::ErrorText(_) | Flaw::RawSource(_) => true,
        }
    }
}
