//! Code that has the same letters as before, and has lost its layout.

use crate::reading::{Block, BlockKind, Reading};

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    LineBreaks,
    Indentation,
}

impl Layout {
    pub fn name(self) -> &'static str {
        match self {
            Self::LineBreaks => "line breaks",
            Self::Indentation => "indentation",
        }
    }

    /// Indentation that every line has is no part of the code.
    pub fn is_in(self, reading: &Reading, block: &Block) -> bool {
        let text = reading.text(block);
        let mut indents = text
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| line.len() - line.trim_start().len());
        let first = indents.next();
        block.kind() == BlockKind::Code
            && indents.any(|indent| self == Self::LineBreaks || Some(indent) != first)
    }

    pub fn is_anywhere_in(self, reading: &Reading) -> bool {
        reading
            .blocks
            .iter()
            .any(|block| block.kind() == BlockKind::Code && self.is_in(reading, block))
    }
}

/// What blocks with equal keys have lost, and how many of them have. A tool does that to all code, so one block that still
/// has its layout shows that an author joined the others.
pub fn lost_layout<'a>(
    before: &Reading,
    now: &Reading,
    equal: impl Iterator<Item = (&'a Block, &'a Block)>,
) -> Option<(Layout, usize)> {
    let code: Vec<&Block> = equal
        .filter(|(old, new)| old.kind() == BlockKind::Code && new.kind() == BlockKind::Code)
        .map(|(old, _)| old)
        .collect();
    [Layout::LineBreaks, Layout::Indentation]
        .into_iter()
        .find_map(|layout| {
            let had_it = code
                .iter()
                .filter(|block| layout.is_in(before, block))
                .count();
            (had_it > 0 && now.has_text() && !layout.is_anywhere_in(now))
                .then_some((layout, had_it))
        })
}
