//! Says which blocks of a page its mirror lacks: "3 of 4 code blocks, and the table under “Limits”".

use super::{BlockKind, Reading};
use crate::util::text::{count, quote, with_thousands};

/// `places` are those of the blocks that are lacking. Nothing if there are none.
pub fn describe(reading: &Reading, places: impl IntoIterator<Item = usize>) -> Option<String> {
    let mut gaps = Gaps {
        reading,
        gaps: vec![false; reading.blocks.len()],
    };
    places.into_iter().for_each(|place| gaps.gaps[place] = true);
    let mut parts: Vec<String> = [
        gaps.of_kind(BlockKind::Code, "code block"),
        gaps.tables(),
        gaps.of_kind(BlockKind::Paragraph, "paragraph"),
        gaps.tab_labels(),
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
    reading: &'a Reading,
    gaps: Vec<bool>,
}

impl Gaps<'_> {
    fn of_kind(&self, kind: BlockKind, noun: &str) -> Option<String> {
        let all: Vec<usize> = (0..self.gaps.len())
            .filter(|&place| {
                self.reading.blocks[place].kind() == kind
                    && !self.reading.blocks[place].traits.is_label
            })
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

    fn tab_labels(&self) -> Option<String> {
        let blocks = self.reading.blocks.iter().zip(&self.gaps);
        let lacking = blocks
            .filter(|(block, is_a_gap)| {
                **is_a_gap && block.traits.is_label && block.kind() != BlockKind::Row
            })
            .count();
        (lacking > 0).then(|| count(lacking, "tab label"))
    }

    fn tables(&self) -> Option<String> {
        let is_row = |place: &usize| self.reading.blocks[*place].kind() == BlockKind::Row;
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
        self.reading.heading_over(place).map(quote)
    }

    fn under(&self, place: usize) -> String {
        self.heading_over(place)
            .map(|heading| format!(" under {heading}"))
            .unwrap_or_default()
    }
}
