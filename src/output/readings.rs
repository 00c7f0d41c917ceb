//! The pages that read differently, in words: their counts, what a cause has lost, and the words that changed in a line.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::causes::Issue;
use crate::checks::content::parity::PARITY;
use crate::checks::{Part, find};
use crate::report::Explanation;
use crate::report::{DiffLine, Edit, ReadingChange, Target};
use crate::util::text::{count, excerpt, is_unspaced_script, quote, some_of};

const LINES_QUOTED: usize = 4;
const QUOTED_CHARACTERS: usize = 160;

pub fn of(target: &Target) -> &[ReadingChange] {
    target
        .verdict
        .comparison
        .as_ref()
        .map_or(&[], |comparison| &comparison.readings)
}

/// "2 pages read differently"
pub fn title(target: &Target) -> String {
    let pages = of(target).chunk_by(|a, b| a.path == b.path).count();
    format!(
        "{} read{} differently for agents",
        count(pages, "page"),
        if pages == 1 { "s" } else { "" }
    )
}

/// The title, with the first few of the pages.
pub fn sentence(target: &Target) -> Option<String> {
    let pages = of(target)
        .chunk_by(|a, b| a.path == b.path)
        .map(|same| quote(&same[0].path));
    (!of(target).is_empty()).then(|| format!("{}: {}.", title(target), some_of(pages, 3)))
}

/// "in its Markdown, 3 blocks removed and 1 added"
pub fn summary(change: &ReadingChange) -> String {
    let blocks = match (change.removed, change.added) {
        (0, 0) => "changed".to_owned(),
        (removed, 0) => format!("{} removed", count(removed, "block")),
        (0, added) => format!("{} added", count(added, "block")),
        (removed, added) => format!("{} removed and {added} added", count(removed, "block")),
    };
    let why = match change.explanation {
        Some(Explanation::Accident) => ", by accident",
        Some(Explanation::Unsure) => ", and still in the sources",
        Some(Explanation::Unknown) => ", not explained",
        Some(Explanation::Edit) => ", as edited",
        None => "",
    };
    format!(
        "{}{blocks}{why}",
        if change.of_markdown {
            "in its Markdown, "
        } else {
            ""
        }
    )
}

/// The first lines of the text that the cause's first page has lost.
pub fn lost_lines(target: &Target, issue: &Issue) -> Vec<String> {
    let finding = issue.first();
    let fault = find(issue.rule).and_then(|check| {
        check
            .faults
            .iter()
            .find(|fault| *fault.code == *finding.fault.code)
    });
    let is_about_text = fault.is_some_and(|fault| fault.part == Some(Part::Text))
        && finding.item.is_none()
        && !issue.id.is_empty();
    let is_its_own = |change: &&ReadingChange| {
        *change.path == *finding.page && change.of_markdown == (issue.rule == PARITY.id)
    };
    let Some(change) = of(target).iter().filter(|_| is_about_text).find(is_its_own) else {
        return Vec::new();
    };
    // A line that is only reworded is not lost, unless nothing else is.
    let mut removed: Vec<(&DiffLine, Marked)> = change
        .lines
        .iter()
        .zip(marked(change))
        .filter(|(line, _)| line.edit == Edit::Removed)
        .collect();
    if removed
        .iter()
        .any(|(_, marked)| marked.stretches.len() == 1)
    {
        removed.retain(|(_, marked)| marked.stretches.len() == 1);
    }
    let mut lines: Vec<String> = removed
        .iter()
        .take(LINES_QUOTED)
        .map(|(line, _)| excerpt(&line.text, QUOTED_CHARACTERS))
        .collect();
    if removed.len() > lines.len() {
        lines.push("…".into());
    }
    lines
}

/// A line of a diff in stretches, each with whether it differs from the line that replaces it or that it replaces.
pub struct Marked<'a> {
    pub edit: Edit,
    /// The name of the section that starts with this line.
    pub section: Option<&'a str>,
    pub stretches: Vec<(bool, &'a str)>,
}

pub fn marked(change: &ReadingChange) -> Vec<Marked<'_>> {
    let mut marked: Vec<Marked> = change
        .lines
        .iter()
        .map(|line| Marked {
            edit: line.edit,
            section: line.section.as_deref(),
            stretches: vec![(false, line.text.as_str())],
        })
        .collect();
    let runs: Vec<&[DiffLine]> = change.lines.chunk_by(|a, b| a.edit == b.edit).collect();
    let mut start = 0;
    for pair in runs.windows(2) {
        let (gone, come) = (pair[0], pair[1]);
        let replaced = gone
            .iter()
            .zip(come)
            .enumerate()
            .filter(|(_, (old, new))| (old.edit, new.edit) == (Edit::Removed, Edit::Added));
        for (place, (old, new)) in replaced {
            if let Some((old, new)) = word_by_word(&old.text, &new.text) {
                (
                    marked[start + place].stretches,
                    marked[start + gone.len() + place].stretches,
                ) = (old, new);
            }
        }
        start += gone.len();
    }
    marked
}

type Stretches<'a> = Vec<(bool, &'a str)>;

/// Nothing for two lines with little in common, where marks would only be noise.
fn word_by_word<'a>(old: &'a str, new: &'a str) -> Option<(Stretches<'a>, Stretches<'a>)> {
    const MOST_WORDS: usize = 1_500;
    let words = |text: &'a str| {
        text.split_inclusive(|c: char| c.is_whitespace() || is_unspaced_script(c))
            .collect::<Vec<&str>>()
    };
    let (old_words, new_words) = (words(old), words(new));
    if old_words.len().max(new_words.len()) > MOST_WORDS {
        return None;
    }
    let take = |rest: &mut &'a str, words: &[&str]| {
        let (taken, left) = rest.split_at(words.iter().map(|word| word.len()).sum());
        *rest = left;
        taken
    };
    let (mut rests, mut stretches, mut shared) = ((old, new), (Vec::new(), Vec::new()), 0);
    for op in capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
        let (tag, gone, come) = op.as_tag_tuple();
        let (before, now) = (
            take(&mut rests.0, &old_words[gone]),
            take(&mut rests.1, &new_words[come]),
        );
        shared += if tag == DiffTag::Equal { now.len() } else { 0 };
        stretches
            .0
            .extend((!before.is_empty()).then_some((tag != DiffTag::Equal, before)));
        stretches
            .1
            .extend((!now.is_empty()).then_some((tag != DiffTag::Equal, now)));
    }
    (shared * 2 >= old.len().min(new.len())).then_some(stretches)
}

/// The first lines of a page's diff, as a unified diff has them, with each stretch under its section's name.
pub fn unified(change: &ReadingChange, most: usize) -> String {
    let mut lines = Vec::new();
    for line in &change.lines {
        lines.extend(
            line.section
                .as_ref()
                .map(|section| format!("@@ {section} @@")),
        );
        let sign = match line.edit {
            Edit::Removed => '-',
            Edit::Added => '+',
            Edit::Kept | Edit::Skipped => continue,
        };
        lines.extend(line.text.lines().map(|text| {
            let start: String = text.chars().take(2 * QUOTED_CHARACTERS).collect();
            format!(
                "{sign} {start}{}",
                if start.len() < text.len() { "…" } else { "" }
            )
        }));
    }
    if lines.len() > most || change.is_partial {
        lines.truncate(most);
        lines.push("…".into());
    }
    lines.join("\n")
}
