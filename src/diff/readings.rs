//! Which pages read differently, and the diff of one, block by block.

use foldhash::HashSet;

use super::pairing::Sides;
use super::unsteady::{NoiseFilter, UnsteadyText};
use crate::reading::{Alignment, Block, BlockKind, Gap, Match, Reading, StoredText};
use crate::report::{DiffLine, Edit, ReadingChange};
use crate::snapshot::Snapshot;
use crate::util::limits::DIFFS;
use crate::util::text::with_thousands;

const LINES: usize = 120;
const LINE_CHARACTERS: usize = 1_500;

/// With no lines yet. A page is listed for its mirror only if that did not simply change along with it.
pub fn changed_readings(sides: &Sides) -> Vec<ReadingChange> {
    let mut changes = Vec::new();
    for (old, page) in sides.html_pairs() {
        let Some((old_text, text)) = old.content.as_ref().zip(page.content.as_ref()) else {
            continue;
        };
        let (before, now) = (old_text.summary(), text.summary());
        let page_differs = before.digest != now.digest || differs_in_signs(old_text, text);
        let mirror_differs =
            before
                .mirror_digest
                .zip(now.mirror_digest)
                .is_some_and(|(old, new)| {
                    let code_differs =
                        before.has_text && before.mirror_code_digest != now.mirror_code_digest;
                    (old != new || code_differs)
                        && (!page_differs || now.omissions.len() > before.omissions.len())
                });
        let forms = [(false, page_differs), (true, mirror_differs)]
            .into_iter()
            .filter(|(_, differs)| *differs);
        changes.extend(forms.map(|(of_markdown, _)| ReadingChange {
            path: page.path.clone(),
            old_path: (old.path != page.path).then(|| old.path.clone()),
            of_markdown,
            ..ReadingChange::default()
        }));
    }
    changes
}

/// For two pages whose blocks have the same keys.
fn differs_in_signs(before: &StoredText, now: &StoredText) -> bool {
    if !before.summary().has_text || before.summary().text_digest == now.summary().text_digest {
        return false;
    }
    let (before, now) = (before.load().reading, now.load().reading);
    before
        .blocks
        .iter()
        .zip(&now.blocks)
        .any(|(old, new)| !reads_the_same((&before, old), (&now, new)))
}

/// For two blocks with the same key. Only in code does white space count.
fn reads_the_same((before, old): (&Reading, &Block), (now, new): (&Reading, &Block)) -> bool {
    let signs = |reading: &Reading, block: &Block| match block.kind() {
        BlockKind::Code => reading.shown(block, usize::MAX),
        _ => reading.opening(block, usize::MAX).replace(' ', ""),
    };
    !before.has_text() || before.text(old) == now.text(new) || signs(before, old) == signs(now, new)
}

/// Puts the pages that block first and the unexplained next, gives the first ones their lines, and drops those that differ only in noise.
pub fn add_lines(
    changes: &mut Vec<ReadingChange>,
    blocking: &HashSet<&str>,
    [baseline, target]: [&Snapshot; 2],
    unsteady: &UnsteadyText,
) {
    changes.sort_by_key(|change| {
        (
            !blocking.contains(change.path.as_str()),
            change.explanation.is_none(),
            change.explanation,
        )
    });
    let (noise, mut shown) = (NoiseFilter::of([baseline, target], unsteady), 0);
    changes.retain_mut(|change| {
        if shown >= DIFFS && noise.is_none() {
            return true;
        }
        let version = |side: &Snapshot, path: &str| {
            let text = side.page(path)?.content.as_ref()?.load();
            let reading = if change.of_markdown {
                text.mirror?
            } else {
                text.reading
            };
            Some(Version {
                is_public: !side.site.access.has_credentials() && reading.has_text(),
                reading,
            })
        };
        let before = version(baseline, change.old_path.as_ref().unwrap_or(&change.path));
        let Some((before, now)) = before.zip(version(target, &change.path)) else {
            return true;
        };
        let mut gaps = differing(change.of_markdown, &before, &now);
        let all = gaps.len();
        if let Some(noise) = &noise {
            gaps.retain(|gap| !noise.covers(&change.path, [&before.reading, &now.reading], gap));
        }
        if gaps.is_empty() && all > 0 {
            return false;
        }
        if shown < DIFFS {
            write_lines(change, gaps, &before, &now);
        }
        shown += 1;
        true
    });
}

/// One side of a diff.
struct Version {
    reading: Reading,
    /// Whether its text may stand in a report.
    is_public: bool,
}

impl Version {
    fn shown(&self, place: usize) -> String {
        let block = &self.reading.blocks[place];
        let noun = match block.kind() {
            _ if self.is_public => return self.reading.shown(block, LINE_CHARACTERS),
            BlockKind::Heading => "a heading",
            BlockKind::Paragraph => "a paragraph",
            BlockKind::Item => "a list item",
            BlockKind::Row => "a table row",
            BlockKind::Code => "a code block",
        };
        format!("[{noun} of about {} letters]", with_thousands(block.size()))
    }
}

fn differing(of_markdown: bool, before: &Version, now: &Version) -> Vec<Gap> {
    let mut alignment = Alignment::by_keys(&before.reading, &now.reading);
    for (old, found) in alignment.old.iter_mut().enumerate() {
        let Match::Kept(new) = *found else { continue };
        let (old, new) = (&before.reading.blocks[old], &now.reading.blocks[new]);
        // A mirror's prose is stored as the page has it, where the two have one key.
        let is_exact = !of_markdown || new.kind() == BlockKind::Code;
        if is_exact && !reads_the_same((&before.reading, old), (&now.reading, new)) {
            *found = Match::Unmatched;
        }
    }
    alignment.gaps()
}

/// Each stretch that differs, with one kept block on either side.
fn write_lines(change: &mut ReadingChange, gaps: Vec<Gap>, before: &Version, now: &Version) {
    let kept = |old: usize, new: usize| {
        if before.is_public && !now.is_public {
            (Edit::Kept, before, old)
        } else {
            (Edit::Kept, now, new)
        }
    };
    let (mut lines, mut shown_to, mut sections) = (Vec::new(), 0, foldhash::HashMap::default());
    for gap in gaps {
        if lines.len() < LINES && (lines.is_empty() || gap.old.start > shown_to) && before.is_public
        {
            let first =
                lines.len() + usize::from(!lines.is_empty() && gap.old.start > shown_to + 1);
            sections.extend(
                gap.old
                    .start
                    .checked_sub(1)
                    .and_then(|place| before.reading.heading_over(place))
                    .map(|heading| (first, heading)),
            );
        }
        if gap.old.start > shown_to {
            lines.extend(
                (!lines.is_empty() && gap.old.start > shown_to + 1).then_some((
                    Edit::Skipped,
                    now,
                    0,
                )),
            );
            lines.push(kept(gap.old.start - 1, gap.new.start - 1));
        }
        (change.removed, change.added) =
            (change.removed + gap.old.len(), change.added + gap.new.len());
        lines.extend(gap.old.clone().map(|place| (Edit::Removed, before, place)));
        lines.extend(gap.new.clone().map(|place| (Edit::Added, now, place)));
        lines.extend(
            (gap.old.end < before.reading.blocks.len()).then(|| kept(gap.old.end, gap.new.end)),
        );
        shown_to = gap.old.end + 1;
    }
    change.is_partial = lines.len() > LINES;
    let line = |(number, (edit, side, place)): (usize, (Edit, &Version, usize))| DiffLine {
        edit,
        section: sections.remove(&number),
        text: if edit == Edit::Skipped {
            String::new()
        } else {
            side.shown(place)
        },
    };
    change.lines = lines
        .into_iter()
        .take(LINES)
        .enumerate()
        .map(line)
        .collect();
}
