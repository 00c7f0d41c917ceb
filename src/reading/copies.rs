//! A file that repeats many pages, such as llms-full.txt: which stretch of it is which page, and where the two differ.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashSet;

use super::conflicts::{self, Conflict};
use super::{Alignment, Block, BlockKind, Builder, Match, PageText, Reading, StoredText, figures};
use crate::util::limits::{MIB, VALUES_PER_PAGE};

use crate::web::trees::Trees;

/// Of a file's blocks that no page has. A file with more is made from other text than the pages'.
const OWN_TEXT_BYTES: usize = 4 * MIB;

/// The pages that a file may repeat.
pub struct Originals<'a> {
    pages: Vec<(&'a str, &'a StoredText)>,
    trees: &'a Trees,
    /// They are all that the site has, and no sample.
    are_all: bool,
    /// Each short key with the place of a page that has it, sorted. A plain list of links never needs it.
    holders: OnceLock<Vec<(u32, u32)>>,
}

/// What one piece of a file has of the pages.
#[derive(Default)]
pub struct Piece {
    code: Vec<(String, usize)>,
    conflicts: Vec<(String, Conflict)>,
    own: Vec<(BlockKind, String)>,
}

#[derive(Default)]
pub struct Copied {
    /// Each page whose text the file holds, with the number of code blocks there.
    pub code: BTreeMap<String, usize>,
    /// Each with its page.
    pub conflicts: Vec<(String, Conflict)>,
    /// Its blocks that no page has.
    pub own: Option<StoredText>,
}

impl Copied {
    pub fn of(pieces: Vec<Piece>) -> Self {
        let (mut copied, mut own, mut bytes) = (Self::default(), Builder::default(), 0);
        for piece in pieces {
            for (page, code) in piece.code {
                *copied.code.entry(page).or_default() += code;
            }
            copied.conflicts.extend(piece.conflicts);
            for (kind, text) in piece.own {
                bytes += text.len();
                if bytes <= OWN_TEXT_BYTES {
                    own.add(kind, &text);
                }
            }
        }
        copied.conflicts.truncate(VALUES_PER_PAGE);
        let reading = own.finish();
        copied.own = (!reading.blocks.is_empty()).then(|| {
            StoredText::store(&PageText {
                reading,
                ..PageText::default()
            })
        });
        copied
    }
}

fn has(text: &StoredText, block: &Block) -> bool {
    text.summary()
        .keys
        .binary_search(&block.short_key())
        .is_ok()
}

impl<'a> Originals<'a> {
    pub fn new(pages: Vec<(&'a str, &'a StoredText)>, trees: &'a Trees, are_all: bool) -> Self {
        Self {
            pages,
            trees,
            are_all,
            holders: OnceLock::new(),
        }
    }

    /// The places of the pages that have a block.
    fn holders(&self, key: u32) -> impl Iterator<Item = usize> + Clone {
        let all = self.holders.get_or_init(|| {
            let pages = (0..).zip(&self.pages);
            let mut all: Vec<(u32, u32)> = pages
                .flat_map(|(place, (_, text))| {
                    text.summary().keys.iter().map(move |key| (*key, place))
                })
                .collect();
            all.sort_unstable();
            all
        });
        let from = &all[all.partition_point(|(other, _)| *other < key)..];
        from.iter()
            .take_while(move |(other, _)| *other == key)
            .map(|(_, place)| *place as usize)
    }

    /// `path` is the file's. One in a version or a language repeats that tree's pages alone.
    pub fn copied_in(&self, path: &str, file: &Reading) -> Piece {
        let keys = LazyCell::new(|| {
            file.blocks
                .iter()
                .map(|block| block.key)
                .collect::<HashSet<u64>>()
        });
        let is_an_entry = |block: &Block| block.starts_with_link && block.kind() == BlockKind::Item;
        let is_a_list = file
            .blocks
            .iter()
            .all(|block| is_an_entry(block) || !block.is_substantial());
        let tree = self.trees.of(path);
        let holders = |block: &Block| {
            self.holders(block.short_key())
                .filter(move |&page| tree.is_empty() || self.trees.of(self.pages[page].0) == tree)
        };
        let mut is_own: Vec<bool> = file
            .blocks
            .iter()
            .map(|block| is_a_list || holders(block).next().is_none())
            .collect();
        // A block shows whose text this is only if one page has it, in however many versions.
        let owner = |(place, block): (usize, &Block)| {
            let mut holders = (!is_own[place]
                && (block.is_substantial() || block.kind() == BlockKind::Heading))
                .then(|| holders(block))?;
            let first = holders.next()?;
            let name = |page: usize| self.trees.name(self.pages[page].0);
            holders
                .all(|other| !self.trees.is_empty() && name(other) == name(first))
                .then(|| (place, name(first)))
        };
        let owners: Vec<(usize, String)> =
            file.blocks.iter().enumerate().filter_map(owner).collect();
        let runs: Vec<Range<usize>> = owners
            .chunk_by(|a, b| a.1 == b.1)
            .map(|run| run[0].0..run[run.len() - 1].0 + 1)
            .collect();
        let (mut piece, mut is_in_a_part, mut taken) =
            (Piece::default(), vec![false; file.blocks.len()], 0);
        for (number, run) in runs.iter().enumerate() {
            let shared = |&page: &usize| {
                file.blocks[run.clone()]
                    .iter()
                    .filter(|block| has(self.pages[page].1, block))
                    .count()
            };
            let Some(page) =
                holders(&file.blocks[run.start]).min_by_key(|page| std::cmp::Reverse(shared(page)))
            else {
                continue;
            };
            let (path, text) = self.pages[page];
            let part = with_its_ends(
                file,
                run,
                taken
                    ..runs
                        .get(number + 1)
                        .map_or(file.blocks.len(), |next| next.start),
                text,
            );
            taken = part.end;
            is_in_a_part[part.clone()].fill(true);
            let blocks = &file.blocks[part.clone()];
            if file.blocks[run.clone()].iter().any(Block::is_substantial) {
                piece.code.push((
                    path.to_owned(),
                    blocks
                        .iter()
                        .filter(|block| block.kind() == BlockKind::Code)
                        .count(),
                ));
            }
            let may_differ = |place: usize| is_own[place] && !file.blocks[place].is_links;
            if part.clone().any(may_differ) {
                piece.conflicts.extend(
                    conflicts_with(text, &file.part(part.clone()), &is_own[part], &keys)
                        .into_iter()
                        .map(|conflict| (path.to_owned(), conflict)),
                );
            }
        }
        // Beside a sample, the rest of a bundle is the text of pages that were not read.
        if !self.are_all && !runs.is_empty() {
            is_own
                .iter_mut()
                .zip(is_in_a_part)
                .for_each(|(is_own, is_in_a_part)| *is_own &= is_in_a_part);
        }
        let own = file
            .blocks
            .iter()
            .zip(is_own)
            .filter(|(block, is_own)| *is_own && !block.is_links);
        piece.own = own
            .map(|(block, _)| (block.kind(), file.text(block).into_owned()))
            .collect();
        piece
    }
}

/// A run of one page's blocks, from the heading before it up to the next heading that the page lacks. It stays within `free`.
fn with_its_ends(
    file: &Reading,
    run: &Range<usize>,
    free: Range<usize>,
    page: &StoredText,
) -> Range<usize> {
    let is_a_heading = |place: &usize| file.blocks[*place].kind() == BlockKind::Heading;
    let start = (free.start..=run.start)
        .rfind(is_a_heading)
        .unwrap_or(run.start);
    let end =
        (run.end..free.end).find(|place| is_a_heading(place) && !has(page, &file.blocks[*place]));
    start..end.unwrap_or(free.end)
}

/// Only a block that is the old form of one of the page's can conflict with it: it stands in that one's place, no page has it, and
/// the file lacks the page's. The part may be a scrap of the page, so no other two blocks are held against each other.
fn conflicts_with(
    page: &StoredText,
    part: &Reading,
    is_own: &[bool],
    keys: &HashSet<u64>,
) -> Vec<Conflict> {
    let page = page.load().reading;
    let alignment = Alignment::of(&page, part);
    let mut conflicts = Vec::new();
    for gap in alignment.gaps() {
        for place in gap
            .old
            .clone()
            .filter(|&place| !keys.contains(&page.blocks[place].key))
        {
            let in_step = (gap.old.len() == gap.new.len()
                && alignment.old[place] == Match::Unmatched)
                .then(|| gap.new.start + place - gap.old.start);
            let partner = alignment.old[place]
                .partner()
                .or(in_step)
                .filter(|other| gap.new.contains(other) && is_own[*other]);
            let is_code = |block: &Block| block.kind() == BlockKind::Code;
            if let Some(other) = partner
                .filter(|&other| is_code(&part.blocks[other]) == is_code(&page.blocks[place]))
            {
                let (ours, theirs) = (page.part(place..place + 1), part.part(other..other + 1));
                let pair = Alignment::of(&ours, &theirs);
                let is_alike = pair.old[0] != Match::Unmatched
                    || ours.blocks[0].has_price && theirs.blocks[0].has_price;
                conflicts.extend(
                    conflicts::between(&ours, &theirs, &pair, "")
                        .into_iter()
                        .filter(|_| is_alike),
                );
            }
        }
    }
    conflicts
}

/// A fact that a page has changed, and that a file still states in its old form.
pub struct Stale {
    pub conflict: Conflict,
    /// The file has it in much the same words as the page had. If not, it is a price, a size or a time that the file names somewhere.
    pub is_copied: bool,
}

/// The figures and lines of code that a page has changed. The old form of each stands where a mirror's would.
pub fn changed_facts(before: &Reading, now: &Reading, alignment: &Alignment) -> Vec<Conflict> {
    let turned = Alignment {
        old: alignment.new.clone(),
        new: alignment.old.clone(),
    };
    conflicts::between(now, before, &turned, "")
}

/// `own` has the blocks of a file that no page has.
pub fn stale_copies(changed: &[Conflict], before: &Reading, own: &Reading) -> Vec<Stale> {
    let copies = own
        .blocks
        .iter()
        .zip(Alignment::of(own, before).old)
        .filter(|(_, found)| *found != Match::Unmatched);
    let copies: Vec<(&Block, Match)> = copies.collect();
    let stale = |conflict: Conflict| {
        let is_stale = |block: &&Block| {
            let text = own.text(block);
            conflict.is_stated_in(&text, &conflict.in_mirror)
                && !conflict.is_stated_in(&text, &conflict.on_page)
        };
        // A number that counts nothing may be any other, so it has to stand in a copy of the very block that had it.
        let counts_nothing = !conflict.is_code
            && figures::of(&conflict.in_mirror).all(|figure| figure.unit.is_empty());
        let had_it = |place: usize| {
            conflict.is_stated_in(&before.text(&before.blocks[place]), &conflict.in_mirror)
        };
        let is_copied = copies.iter().any(|(block, original)| {
            is_stale(block) && (!counts_nothing || original.partner().is_none_or(had_it))
        });
        let is_a_quantity = || {
            !conflict.is_code
                && figures::of(&conflict.in_mirror)
                    .any(|figure| figure.is_money() || !figure.quantity().1.is_empty())
        };
        (is_copied || is_a_quantity() && own.blocks.iter().any(|block| is_stale(&block))).then_some(
            Stale {
                conflict,
                is_copied,
            },
        )
    };
    changed.iter().cloned().filter_map(stale).collect()
}
