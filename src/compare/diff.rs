//! Which pages read differently, and the diff of one, block by block.

use foldhash::HashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use super::pairing::Sides;
use crate::reading::{Block, BlockKind, Fate, Mark, Outline, Reading};
use crate::report::{DiffLine, Edit, Page, ReadingChange};
use crate::text::{is_unprintable, with_thousands};

const CONTEXT: usize = 1;
const LINES: usize = 120;
const LINE_CHARACTERS: usize = 1_500;
/// Blocks of each side that are compared, after those that both start and end with.
const BLOCKS: usize = 5_000;

/// With no lines yet. A page is listed for its mirror only if that did not simply change along with it.
pub fn changed_readings(sides: &Sides) -> Vec<ReadingChange> {
    let mut changes = Vec::new();
    for (old, page) in sides.html_pairs() {
        let Some((before, now)) = old.outline.as_deref().zip(page.outline.as_deref()) else {
            continue;
        };
        let page_differs = before.digest != now.digest;
        let mirrors = before.mirror.as_ref().zip(now.mirror.as_ref());
        let mirror_differs = mirrors.is_some_and(|(old, new)| {
            old.digest != new.digest && (!page_differs || new.lacking > old.lacking)
        });
        let forms = [(false, page_differs), (true, mirror_differs)]
            .into_iter()
            .filter(|(_, differs)| *differs);
        changes.extend(forms.map(|(of_markdown, _)| change(old, page, of_markdown)));
    }
    changes
}

fn change(old: &Page, page: &Page, of_markdown: bool) -> ReadingChange {
    ReadingChange {
        path: page.path.clone(),
        old_path: (old.path != page.path).then(|| old.path.clone()),
        of_markdown,
        ..ReadingChange::default()
    }
}

/// One side of a diff.
pub struct Version<'a> {
    pub outline: &'a Outline,
    /// The text, if it could be read again.
    pub reading: Option<&'a Reading>,
    /// Whether more than its headings may be shown.
    pub is_public: bool,
}

struct Line<'a> {
    mark: Mark,
    text: Text<'a>,
}

enum Text<'a> {
    Whole(&'a Reading, &'a Block),
    /// From an outline.
    Opening(&'a str),
    Withheld,
}

impl<'a> Version<'a> {
    fn lines(&self, of_markdown: bool) -> Vec<Line<'a>> {
        let Some(reading) = self.reading else {
            let mut words = self.outline.words.lines();
            let lines = self.outline.sample().into_iter().map(|mark| Line {
                mark,
                text: words
                    .next()
                    .filter(|line| !line.is_empty())
                    .map_or(Text::Withheld, Text::Opening),
            });
            return lines
                .filter(|line| !of_markdown || line.mark.fate() == Fate::Held)
                .collect();
        };
        let text = |block: &'a Block| {
            if self.is_public || block.kind() == BlockKind::Heading {
                Text::Whole(reading, block)
            } else {
                Text::Withheld
            }
        };
        reading
            .blocks
            .iter()
            .map(|block| Line {
                mark: Mark::of(block),
                text: text(block),
            })
            .collect()
    }
}

/// `page` is the target's page, which has the text of what its mirror has lost.
pub fn fill(change: &mut ReadingChange, before: &Version, now: &Version, page: Option<&Reading>) {
    let (mut old, mut new) = (
        before.lines(change.of_markdown),
        now.lines(change.of_markdown),
    );
    for sampled in [before, now]
        .into_iter()
        .filter(|side| side.reading.is_none() && side.outline.bar.is_some())
    {
        (old, new) = (
            in_sample(old, sampled.outline),
            in_sample(new, sampled.outline),
        );
        change.is_partial = true;
    }
    let of_page = page.into_iter().flat_map(|reading| {
        reading
            .blocks
            .iter()
            .map(move |block| (Mark::of(block).id(), (reading, block)))
    });
    let known: HashMap<u32, (&Reading, &Block)> = of_page.collect();
    for line in old
        .iter_mut()
        .filter(|line| !matches!(line.text, Text::Whole(..)))
    {
        if let Some(&(reading, block)) = known.get(&line.mark.id()) {
            line.text = Text::Whole(reading, block);
        }
    }
    write_lines(change, &old, &new);
}

fn in_sample<'a>(lines: Vec<Line<'a>>, outline: &Outline) -> Vec<Line<'a>> {
    let marks: Vec<Mark> = lines.iter().map(|line| line.mark).collect();
    let mut places = outline.sample_of(&marks).into_iter().peekable();
    lines
        .into_iter()
        .enumerate()
        .filter(|(place, _)| places.next_if_eq(place).is_some())
        .map(|(_, line)| line)
        .collect()
}

fn write_lines(change: &mut ReadingChange, old: &[Line], new: &[Line]) {
    let is_same = |(a, b): &(&Line, &Line)| a.mark.id() == b.mark.id();
    let start = old.iter().zip(new).take_while(is_same).count();
    let end = old[start..]
        .iter()
        .rev()
        .zip(new[start..].iter().rev())
        .take_while(is_same)
        .count();
    let (start, end) = (start.saturating_sub(CONTEXT), end.saturating_sub(CONTEXT));
    let (old, new) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    change.is_partial |= old.len().max(new.len()) > BLOCKS;
    let ids = |lines: &[Line]| {
        lines
            .iter()
            .take(BLOCKS)
            .map(|line| line.mark.id())
            .collect::<Vec<u32>>()
    };
    for (number, hunk) in group_diff_ops(
        capture_diff_slices(Algorithm::Myers, &ids(old), &ids(new)),
        CONTEXT,
    )
    .iter()
    .enumerate()
    {
        if number > 0 && change.lines.len() < LINES {
            change.lines.push(DiffLine {
                edit: Edit::Skipped,
                text: String::new(),
            });
        }
        for (tag, gone, come) in hunk.iter().map(similar::DiffOp::as_tag_tuple) {
            if tag == DiffTag::Equal {
                let fuller = old[gone].iter().zip(&new[come]).map(|(old, new)| {
                    if matches!(new.text, Text::Whole(..)) {
                        new
                    } else {
                        old
                    }
                });
                add_lines(change, Edit::Kept, fuller);
            } else {
                (change.removed, change.added) =
                    (change.removed + gone.len(), change.added + come.len());
                add_lines(change, Edit::Removed, &old[gone]);
                add_lines(change, Edit::Added, &new[come]);
            }
        }
    }
}

fn add_lines<'a>(
    change: &mut ReadingChange,
    edit: Edit,
    lines: impl IntoIterator<Item = &'a Line<'a>>,
) {
    let mut lines = lines.into_iter();
    let room = LINES.saturating_sub(change.lines.len());
    change
        .lines
        .extend(lines.by_ref().take(room).map(|line| DiffLine {
            edit,
            text: shown(line),
        }));
    change.is_partial |= lines.next().is_some();
}

/// Much as Markdown would have it.
fn shown(line: &Line) -> String {
    let kind = line.mark.kind();
    let (text, rank) = match line.text {
        Text::Whole(reading, block) if kind == BlockKind::Code => (code(&reading.text(block)), 0),
        Text::Whole(reading, block) => (reading.opening(block, LINE_CHARACTERS), block.traits.rank),
        Text::Opening(words) => (words.to_owned(), 2),
        Text::Withheld => {
            return format!(
                "[{} of about {} letters]",
                noun(kind),
                with_thousands(line.mark.size())
            );
        }
    };
    match kind {
        BlockKind::Heading => format!("{} {text}", "#".repeat(rank.into())),
        BlockKind::Item => format!("• {text}"),
        BlockKind::Row => format!("| {text} |"),
        BlockKind::Paragraph | BlockKind::Code => text,
    }
}

fn code(text: &str) -> String {
    let mut characters = text
        .trim_start_matches(['\r', '\n'])
        .chars()
        .filter(|&c| c != '\r')
        .map(|c| {
            if c != '\n' && is_unprintable(c) {
                ' '
            } else {
                c
            }
        });
    let start: String = characters.by_ref().take(LINE_CHARACTERS).collect();
    if characters.next().is_some() {
        start + "…"
    } else {
        start
    }
}

fn noun(kind: BlockKind) -> &'static str {
    match kind {
        BlockKind::Heading => "a heading",
        BlockKind::Paragraph => "a paragraph",
        BlockKind::Item => "a list item",
        BlockKind::Row => "a table row",
        BlockKind::Code => "a code block",
    }
}
