//! Says which blocks of a page its mirror lacks: "3 of 4 code blocks, and the table under “Limits”".

use foldhash::{HashMap, HashSet};

use super::{BlockKind, Fate, Mark, Outline};
use crate::text::{count, quote, with_thousands};

/// The short texts that most pages have at their edge and most mirrors leave out, such as "Was this page helpful?".
pub struct ThemeWords(HashSet<u32>);

impl ThemeWords {
    pub fn of<'a>(outlines: impl IntoIterator<Item = &'a Outline>) -> Self {
        let (mut pages_with, mut pages) = (HashMap::<u32, usize>::default(), 0);
        for outline in outlines
            .into_iter()
            .filter(|outline| outline.mirror.is_some())
        {
            pages += 1;
            for mark in outline
                .marks
                .iter()
                .filter(|mark| mark.fate() == Fate::LackingAtEdge)
            {
                *pages_with.entry(mark.id()).or_default() += 1;
            }
        }
        // A blog and a manual have other themes, so a few pages are enough on a large site.
        let is_common = |&(_, with): &(u32, usize)| with >= 2 && (with * 2 > pages || with >= 5);
        Self(
            pages_with
                .into_iter()
                .filter(is_common)
                .map(|(id, _)| id)
                .collect(),
        )
    }

    /// Whether the mirror lacks the block, and it is the page's own.
    pub fn is_a_gap(&self, mark: Mark) -> bool {
        mark.fate() == Fate::Lacking
            || mark.fate() == Fate::LackingAtEdge && !self.0.contains(&mark.id())
    }
}

/// Nothing if there is no gap.
pub fn describe(outline: &Outline, is_a_gap: impl Fn(Mark) -> bool) -> Option<String> {
    outline.marks.iter().find(|mark| is_a_gap(**mark))?;
    let gaps: Vec<bool> = outline.marks.iter().map(|&mark| is_a_gap(mark)).collect();
    let gaps = Gaps { outline, gaps };
    let mut parts: Vec<String> = [
        gaps.of_kind(BlockKind::Code, "code block"),
        gaps.tables(),
        gaps.of_kind(BlockKind::Paragraph, "paragraph"),
        gaps.of_kind(BlockKind::Item, "list item"),
        gaps.of_kind(BlockKind::Heading, "heading"),
    ]
    .into_iter()
    .flatten()
    .collect();
    let last = parts.pop()?;
    Some(if parts.is_empty() {
        last
    } else {
        format!("{}, and {last}", parts.join(", "))
    })
}

struct Gaps<'a> {
    outline: &'a Outline,
    gaps: Vec<bool>,
}

impl Gaps<'_> {
    fn of_kind(&self, kind: BlockKind, noun: &str) -> Option<String> {
        let all: Vec<usize> = (0..self.gaps.len())
            .filter(|&place| self.outline.marks[place].kind() == kind)
            .collect();
        let lacking: Vec<usize> = all
            .iter()
            .copied()
            .filter(|&place| self.gaps[place])
            .collect();
        Some(match lacking[..] {
            [] => return None,
            [only] if kind == BlockKind::Heading => format!(
                "the heading {}",
                self.heading_over(only).unwrap_or_default()
            )
            .trim_end()
            .to_owned(),
            [only] => format!(
                "{} {noun}{}",
                if all.len() == 1 { "the" } else { "a" },
                self.under(only)
            ),
            _ => format!(
                "{} of {} {noun}s",
                with_thousands(lacking.len()),
                with_thousands(all.len())
            ),
        })
    }

    fn tables(&self) -> Option<String> {
        let is_row = |place: &usize| self.outline.marks[*place].kind() == BlockKind::Row;
        let rows: Vec<usize> = (0..self.gaps.len()).filter(is_row).collect();
        let tables: Vec<&[usize]> = rows.chunk_by(|a, b| a + 1 == *b).collect();
        let lacking = |table: &[usize]| table.iter().filter(|&&place| self.gaps[place]).count();
        // Its row of column names is never a gap.
        let is_whole = |table: &[usize]| lacking(table) + 1 >= table.len();
        let hit: Vec<&[usize]> = tables
            .iter()
            .copied()
            .filter(|table| lacking(table) > 0)
            .collect();
        Some(match hit[..] {
            [] => return None,
            [table] if is_whole(table) => format!("the table{}", self.under(table[0])),
            [table] => format!(
                "{} of the table{}",
                count(lacking(table), "row"),
                self.under(table[0])
            ),
            _ if hit.iter().all(|table| is_whole(table)) => {
                format!("{} of {} tables", hit.len(), tables.len())
            }
            _ => format!("rows of {} tables", hit.len()),
        })
    }

    fn heading_over(&self, place: usize) -> Option<String> {
        let heading = self.outline.marks[..=place]
            .iter()
            .rposition(|mark| mark.kind() == BlockKind::Heading)?;
        let (_, text) = self
            .outline
            .headings_over_gaps
            .iter()
            .find(|(at, _)| *at as usize == heading)?;
        Some(quote(text))
    }

    fn under(&self, place: usize) -> String {
        self.heading_over(place)
            .map(|heading| format!(" under {heading}"))
            .unwrap_or_default()
    }
}
