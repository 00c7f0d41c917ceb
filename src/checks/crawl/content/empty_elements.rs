//! Text that has given way to an empty mount point, panel or cell.

use std::ops::Range;

use crate::diff::page_diff::PageDiff;
use crate::reading::{Block, BlockKind, EmptyElement, EmptyKind, Gap, Match};
use crate::util::text::quote;
use crate::util::thresholds::{SENTENCE, is_most};

/// A new empty element, and the text whose place it has taken.
pub struct Hollow {
    pub element: EmptyElement,
    pub letters: usize,
    pub observation: String,
}

/// `gone` has the sorted places of the blocks that the page no longer has.
pub fn in_place_of_text(diff: &PageDiff, gone: &[usize]) -> Vec<Hollow> {
    let in_gap = |gap: Gap| {
        let (before, now) = (
            within(&diff.before.empty_elements, &gap.old),
            within(&diff.now.empty_elements, &gap.new),
        );
        let gone = &gone[gone.partition_point(|place| *place < gap.old.start)
            ..gone.partition_point(|place| *place < gap.old.end)];
        [EmptyKind::MountPoint, EmptyKind::Panel, EmptyKind::Cell]
            .into_iter()
            .find_map(|kind| {
                let [before, now] =
                    [before, now].map(|all| all.iter().filter(move |element| element.kind == kind));
                let names: foldhash::HashSet<&str> = before
                    .clone()
                    .map(|element| element.name.as_str())
                    .collect();
                let element = now
                    .clone()
                    .min_by_key(|element| names.contains(element.name.as_str()))
                    .filter(|_| now.count() > before.count())?;
                let letters = letters_replaced(diff, &gap, gone, kind)?;
                let heading = diff
                    .before
                    .reading
                    .heading_over(gap.old.start.saturating_sub(1));
                Some(Hollow {
                    observation: observation(element, heading),
                    element: element.clone(),
                    letters,
                })
            })
    };
    diff.alignment
        .gaps()
        .into_iter()
        .filter_map(in_gap)
        .collect()
}

/// Those between the kept blocks on either side of a gap.
fn within<'a>(elements: &'a [EmptyElement], gap: &Range<usize>) -> &'a [EmptyElement] {
    let before = |place: usize| elements.partition_point(|element| element.place < place);
    elements
        .get(before(gap.start)..before(gap.end + 1))
        .unwrap_or_default()
}

/// Nothing if the gap has lost too little for a script to fill in, or if other text has taken its place.
fn letters_replaced(diff: &PageDiff, gap: &Gap, gone: &[usize], kind: EmptyKind) -> Option<usize> {
    let (old, new) = (
        &diff.before.reading.blocks[gap.old.clone()],
        &diff.now.reading.blocks[gap.new.clone()],
    );
    if kind == EmptyKind::Cell {
        let in_rows = |blocks: &[Block]| {
            blocks
                .iter()
                .filter(|block| block.kind() == BlockKind::Row)
                .map(Block::size)
                .sum::<usize>()
        };
        return in_rows(old)
            .checked_sub(in_rows(new))
            .filter(|letters| *letters > 0);
    }
    let gone = diff.old_blocks(gone).filter(|block| !block.is_links);
    let letters: usize = gone.clone().map(Block::size).sum();
    let added = new
        .iter()
        .zip(&diff.alignment.new[gap.new.clone()])
        .filter(|(_, found)| **found == Match::Unmatched);
    let in_its_place: usize = added
        .filter(|(block, _)| block.is_substantial())
        .map(|(block, _)| block.size())
        .sum();
    let is_enough =
        kind == EmptyKind::Panel || letters >= SENTENCE || gone.clone().any(Block::is_code_or_row);
    (is_enough && is_most(letters.saturating_sub(in_its_place), letters)).then_some(letters)
}

fn observation(element: &EmptyElement, heading: Option<String>) -> String {
    let under = heading
        .map(|heading| format!(" under {}", quote(heading)))
        .unwrap_or_default();
    match element.kind {
        EmptyKind::MountPoint => format!(
            "An empty {} stands where its text stood{under}.",
            quote(&element.name)
        ),
        EmptyKind::Panel => {
            format!("Tab panels or folds that had text{under} are now empty, or not in the HTML.")
        }
        EmptyKind::Cell => format!("Table cells that had text{under} are now empty."),
    }
}
