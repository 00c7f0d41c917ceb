//! Text that has given way to an empty mount point, panel or cell.

use std::ops::Range;

use foldhash::HashSet;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use crate::reading::{BlockKind, Hole, HoleKind, Mark, Outline};
use crate::text::quote;

/// In letters: about a sentence.
const WORTH_A_SCRIPT: usize = 60;

/// A run of the baseline's blocks that the page no longer has.
struct Vanished {
    marks: Vec<Mark>,
    /// The page's blocks between the run's old neighbours.
    now: Range<usize>,
    heading: Option<String>,
}

impl Vanished {
    fn size(&self) -> usize {
        self.marks.iter().map(|mark| mark.size()).sum()
    }

    fn has(&self, kind: BlockKind) -> bool {
        self.marks.iter().any(|mark| mark.kind() == kind)
    }

    fn stood_at(&self, hole: &Hole) -> bool {
        hole.places
            .iter()
            .any(|&place| (self.now.start..=self.now.end).contains(&(place as usize)))
    }
}

/// A sentence on the first new hole that stands where text stood.
pub fn in_place_of_text(before: &Outline, now: &Outline) -> Option<String> {
    let count_before = |hole: &Hole| {
        before
            .holes
            .iter()
            .find(|old| (old.kind, &old.name) == (hole.kind, &hole.name))
            .map_or(0, |old| old.count)
    };
    let new_holes: Vec<&Hole> = now
        .holes
        .iter()
        .filter(|hole| hole.count > count_before(hole))
        .collect();
    new_holes.first()?;
    let runs = vanished(before, now);
    let (hole, heading) = new_holes.into_iter().find_map(|hole| {
        match runs
            .iter()
            .find(|run| run.stood_at(hole) && has_taken_its_place(hole.kind, run, before, now))
        {
            Some(run) => Some((hole, run.heading.as_ref())),
            None => (before.bar.is_some() && explains_a_fall(hole.kind, before, now))
                .then_some((hole, None)),
        }
    })?;
    let under = heading
        .map(|heading| format!(" under {}", quote(heading)))
        .unwrap_or_default();
    Some(match hole.kind {
        HoleKind::Mount => format!(
            "An empty {} stands where its text stood{under}.",
            quote(&hole.name)
        ),
        HoleKind::Panel => {
            format!("Tab panels or folds that had text{under} are now empty, or not in the HTML.")
        }
        HoleKind::Cell => format!("Table cells that had text{under} are now empty."),
    })
}

fn has_taken_its_place(kind: HoleKind, run: &Vanished, before: &Outline, now: &Outline) -> bool {
    let fall = before.tally.letters.saturating_sub(now.tally.letters) as usize;
    let in_its_place: usize = now.marks[run.now.clone()]
        .iter()
        .map(|mark| mark.size())
        .sum();
    let is_not_replaced = in_its_place * 2 <= run.size() || fall * 2 >= run.size();
    match kind {
        HoleKind::Cell => run.has(BlockKind::Row) && now.filled_cells < before.filled_cells,
        HoleKind::Panel => is_not_replaced,
        HoleKind::Mount => {
            is_not_replaced
                && (run.size() >= WORTH_A_SCRIPT
                    || run.has(BlockKind::Code)
                    || run.has(BlockKind::Row))
        }
    }
}

/// For a long page, whose sample may have none of the blocks that went.
fn explains_a_fall(kind: HoleKind, before: &Outline, now: &Outline) -> bool {
    let (old, new) = (before.tally, now.tally);
    match kind {
        HoleKind::Cell => now.filled_cells < before.filled_cells && new.letters < old.letters,
        HoleKind::Panel => new.letters < old.letters,
        HoleKind::Mount => {
            new.letters < old.letters && (new.code_blocks < old.code_blocks || new.rows < old.rows)
        }
    }
}

fn vanished(before: &Outline, now: &Outline) -> Vec<Vanished> {
    let old = before.sample();
    let ids = |marks: &[Mark]| marks.iter().map(|mark| mark.id()).collect::<Vec<u32>>();
    let (old_ids, present): (HashSet<u32>, HashSet<u32>) = (
        ids(&old).into_iter().collect(),
        ids(&now.marks).into_iter().collect(),
    );
    // Only the blocks that both have can be neighbours, and leaving out the rest keeps the diff small.
    let shared: Vec<usize> = (0..now.marks.len())
        .filter(|&place| old_ids.contains(&now.marks[place].id()))
        .collect();
    let shared_ids: Vec<u32> = shared.iter().map(|&place| now.marks[place].id()).collect();
    let words: Vec<&str> = before.words.lines().collect();
    let run = |op: DiffOp| {
        let (tag, gone, come) = op.as_tag_tuple();
        let marks: Vec<Mark> = old[gone.clone()]
            .iter()
            .copied()
            .filter(|mark| tag != DiffTag::Equal && !present.contains(&mark.id()))
            .collect();
        let start = come
            .start
            .checked_sub(1)
            .map_or(0, |previous| shared[previous] + 1);
        let heading = old[..gone.start]
            .iter()
            .rposition(|mark| mark.kind() == BlockKind::Heading)
            .filter(|_| before.bar.is_none());
        (!marks.is_empty()).then(|| Vanished {
            marks,
            now: start..shared.get(come.end).copied().unwrap_or(now.marks.len()),
            heading: heading
                .and_then(|place| words.get(place))
                .filter(|text| !text.is_empty())
                .map(|text| (*text).to_owned()),
        })
    };
    capture_diff_slices(Algorithm::Myers, &ids(&old), &shared_ids)
        .into_iter()
        .filter_map(run)
        .collect()
}
