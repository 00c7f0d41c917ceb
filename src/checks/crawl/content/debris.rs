//! What a broken build leaves in place of text. It counts only where the page had text there, and did not have it before.

use std::sync::LazyLock;

use encoding_rs::WINDOWS_1252;
use regex::Regex;

use crate::diff::page_diff::PageDiff;
use crate::reading::{Block, BlockKind, Gap, Match, differing_words};
use crate::util::text::{excerpt, pattern, quote};
use crate::util::thresholds::{SENTENCE, is_most};

/// The start of a block that is an include, a directive, a template's tag or a tool's error. Prose that explains one does not start so.
static UNRENDERED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^(?:\{\{|\{%|\{!|-+8<-+|–8<–|<<< |::: ?\w+\.\w|\.\. [\w:-]+::|include::|Unresolved directive in |Liquid (?:syntax )?error|System Message: |Macro (?:Rendering|Syntax) Error|Traceback \(most recent)"#,
    )
});
/// What a script prints for a value that it lacks.
static NO_VALUE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\[object \w+\]|<no value>|%!\w\(|^\W?(?:undefined|NaN|null)\W?$"));
/// A variable of a template. A reader's own placeholders, such as `<version>` and `$VERSION`, are none.
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|[^$])\{\{[^{}]{1,60}\}\}"));
/// AsciiDoc's, MDX's and reStructuredText's. In code these are a reader's as often.
static BARE_VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\W?v?(?:\{[\w.-]+\}|\|[\w-]+\||%[A-Z_]+%)\W?$"));

/// A sentence on the first sign. `gone` has the sorted places of the blocks that the page no longer has, and `is_edited` tells
/// whether its author took one of those out.
pub fn sign(diff: &PageDiff, gone: &[usize], is_edited: &dyn Fn(usize) -> bool) -> Option<String> {
    let gaps = diff.alignment.gaps();
    let in_gaps = || {
        gaps.iter().find_map(|gap| {
            in_place_of_text(diff, gap, gone).or_else(|| in_place_of_a_value(diff, gap, is_edited))
        })
    };
    diff.before
        .reading
        .has_text()
        .then(|| encoded_twice(diff).or_else(in_gaps))?
}

fn in_place_of_text(diff: &PageDiff, gap: &Gap, gone: &[usize]) -> Option<String> {
    let (before, now) = (&diff.before.reading, &diff.now.reading);
    let gone = &gone[gone.partition_point(|place| *place < gap.old.start)
        ..gone.partition_point(|place| *place < gap.old.end)];
    let lost = diff.old_blocks(gone).find(|block| block.is_substantial())?;
    let new: Vec<&Block> = gap
        .new
        .clone()
        .filter(|&place| diff.alignment.new[place] == Match::Unmatched)
        .map(|place| &now.blocks[place])
        .collect();
    let is_debris = |block: &&&Block| {
        let text = now.opening(block, 200);
        let is_all_that_is_new = new.iter().all(|other| other.size() < SENTENCE);
        let is_a_placeholder = is_all_that_is_new
            && text.to_lowercase().starts_with("loading")
            && block.kind() != BlockKind::Heading;
        // A sample may show a template, where an earlier sample stood. None shows only an include.
        let may_be_a_sample = block.kind() == BlockKind::Code
            && (text.starts_with(['{', 'T']) || now.text(block).trim().contains('\n'));
        let is_unrendered = UNRENDERED.is_match(&text)
            && !may_be_a_sample
            && !UNRENDERED.is_match(&before.opening(lost, 200));
        is_a_placeholder
            || is_unrendered
            || NO_VALUE
                .find(&text)
                .is_some_and(|found| is_most(found.len(), text.len()))
    };
    let debris = new.iter().find(is_debris)?;
    Some(format!(
        "{} stands where {} stood.",
        quote(now.opening(debris, 80)),
        quote(before.opening(lost, 60))
    ))
}

/// Two blocks that are the same, but that one has a variable or no value where the other had a value.
fn in_place_of_a_value(
    diff: &PageDiff,
    gap: &Gap,
    is_edited: &dyn Fn(usize) -> bool,
) -> Option<String> {
    let (before, now) = (&diff.before.reading, &diff.now.reading);
    gap.old
        .clone()
        .filter(|&place| diff.alignment.old[place].equal().is_none())
        .find_map(|place| {
            let in_step =
                (gap.old.len() == gap.new.len()).then(|| gap.new.start + place - gap.old.start);
            let new = &now.blocks[diff.alignment.old[place].partner().or(in_step)?];
            let (old_text, new_text) = (before.text(&before.blocks[place]), now.text(new));
            // Sentences are held against each other one by one, since a block may have several values.
            let sentences = old_text.split(['\n', ',']).zip(new_text.split(['\n', ',']));
            sentences.into_iter().find_map(|(old, text)| {
                let [value, stand_in] = differing_words(old, text);
                let is_code = new.kind() == BlockKind::Code;
                let has = |debris: &Regex| {
                    debris.is_match(&stand_in)
                        && !debris.is_match(&value)
                        && !debris.is_match(&old_text)
                };
                let variable = VARIABLE
                    .find(text)
                    .filter(|_| !VARIABLE.is_match(&old_text) && !(is_code && is_edited(place)));
                // Nothing but the variable differs, or its author has written about it.
                let is_a_variable = variable.is_some_and(|_| {
                    differing_words(old, &VARIABLE.replace_all(text, " "))[1]
                        .split_whitespace()
                        .count()
                        <= 1
                });
                let is_a_figure = value.contains(|c: char| c.is_ascii_digit());
                let is_debris = is_a_variable && (is_a_figure || !is_code)
                    || has(&NO_VALUE) && (is_a_figure && !is_code || stand_in.contains(['[', '<']))
                    || !is_code && is_a_figure && has(&BARE_VARIABLE);
                let shown = variable.map_or(stand_in.as_str(), |found| {
                    found.as_str().trim_start_matches(|c| c != '{')
                });
                (is_debris && !value.is_empty()).then(|| {
                    format!(
                        "{} stands where {} stood.",
                        quote(shown),
                        quote(excerpt(&value, 60))
                    )
                })
            })
        })
}

/// UTF-8 that was read as Windows-1252 and saved again, once or more. Undoing that gives characters that the page had.
fn encoded_twice(diff: &PageDiff) -> Option<String> {
    static NOT_ASCII: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^\x00-\x7F]{2,}|\u{FFFD}"));
    let [old, new] = diff.alignment.without_equals();
    let (before, now) = (&diff.before.reading, &diff.now.reading);
    let pairs = diff
        .equal_blocks()
        .filter(|(old, new)| before.text(old) != now.text(new));
    let (mut old_text, mut new_text): (String, String) = pairs
        .map(|(old, new)| (before.text(old), now.text(new)))
        .unzip();
    old_text.extend(diff.old_blocks(&old).map(|block| before.text(block)));
    new_text.extend(new.iter().map(|&place| now.text(&now.blocks[place])));
    let undone = |text: &String| {
        let (bytes, _, has_others) = WINDOWS_1252.encode(text);
        String::from_utf8(bytes.into_owned())
            .ok()
            .filter(|undone| !has_others && undone != text)
    };
    let mut tried = foldhash::HashSet::default();
    NOT_ASCII
        .find_iter(&new_text)
        .map(|run| run.as_str())
        .filter(|run| tried.insert(*run))
        .find_map(|run| {
            let meant = match run.contains(char::REPLACEMENT_CHARACTER) {
                true => old_text
                    .chars()
                    .find(|c| !c.is_ascii() && !new_text.contains(*c))
                    .map(String::from),
                false => std::iter::successors(undone(&run.to_owned()), undone)
                    .find(|meant| old_text.contains(meant)),
            };
            let meant = meant.filter(|meant| {
                !old_text.contains(run)
                    && new_text.matches(meant.as_str()).count()
                        < old_text.matches(meant.as_str()).count()
            })?;
            Some(format!(
                "It has {} where it had {}.",
                quote(excerpt(run, 20)),
                quote(excerpt(&meant, 20))
            ))
        })
}
