//! What a broken build leaves in place of text. It counts only where the page had text there, and did not have it before.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use encoding_rs::WINDOWS_1252;
use regex::Regex;

use crate::diff::page_diff::PageDiff;
use crate::reading::{Block, BlockKind, Gap, Match, differing_words};
use crate::util::text::{excerpt, pattern, quote};
use crate::util::thresholds::{SENTENCE, is_most};

/// The start of a block that is an include, a directive, a template's tag or a tool's error. Prose that explains one does not start so.
pub static UNRENDERED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^(?:\{\{|\{%|\{!|-+8<-+|–8<–|<<< |::: ?\w+\.\w|\.\. [\w:-]+::|include::|Unresolved directive in |Liquid (?:syntax )?error|System Message: |Macro (?:Rendering|Syntax) Error|Traceback \(most recent)"#,
    )
});
/// What a script prints for a value that it lacks.
pub static NO_VALUE: LazyLock<Regex> =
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
                    .filter(|_| !(VARIABLE.is_match(&old_text) || is_code && is_edited(place)));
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

/// A character has become rarer, and the page now has what it turns into when UTF-8 is read as Windows-1252 or Latin-1.
fn encoded_twice(diff: &PageDiff) -> Option<String> {
    const CHARACTERS_TRIED: usize = 50;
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
    let mut surplus: BTreeMap<char, isize> = BTreeMap::new();
    for (text, step) in [(&old_text, 1), (&new_text, -1)] {
        text.chars()
            .filter(|character| !character.is_ascii())
            .for_each(|character| *surplus.entry(character).or_default() += step);
    }
    surplus.retain(|_, surplus| *surplus > 0);
    let [old_text, new_text] = [old_text, new_text].map(|text| visible(&text));
    let has_newly = |form: &String| new_text.contains(form) && !old_text.contains(form);
    surplus
        .into_keys()
        .take(CHARACTERS_TRIED)
        .find_map(|meant| {
            let form = garbled_forms(meant).find(has_newly)?;
            Some(format!(
                "It has {} where it had {}.",
                quote(form),
                quote(meant.to_string())
            ))
        })
}

/// A page's text has spaces for control characters, so neither can be compared.
fn visible(text: &str) -> String {
    text.replace(
        |character: char| character.is_control() || character.is_whitespace(),
        "",
    )
}

/// After up to three wrong readings.
fn garbled_forms(character: char) -> impl Iterator<Item = String> {
    let readings: [fn(&String) -> Option<String>; 2] = [
        |text| {
            Some(
                WINDOWS_1252
                    .decode_without_bom_handling(text.as_bytes())
                    .0
                    .into_owned(),
            )
        },
        |text| Some(text.bytes().map(char::from).collect()),
    ];
    readings
        .into_iter()
        .flat_map(move |misread| {
            std::iter::successors(Some(character.to_string()), misread)
                .skip(1)
                .take(3)
        })
        .map(|form| visible(&form))
        .filter(|form| form.chars().count() > 1)
        .chain([char::REPLACEMENT_CHARACTER.to_string()])
}
