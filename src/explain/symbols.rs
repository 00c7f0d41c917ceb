//! Why each documented name is gone: its author took it out, or the build dropped it while the code still has it.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::names::is_a_typo;
use super::sources::Sources;
use super::{GoneSymbol, Reason};
use crate::snapshot::Location;
use crate::sources::is_prose;
use crate::util::encoding::line_at;
use crate::web::page_path::last_segment;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || c == '_'))
        .filter(|word| !word.is_empty())
}

/// `source_of` gives the file that a page is made from. `is_served` tells whether the page is still there.
/// Gives the words that the change takes out on purpose.
pub fn explain(
    sources: &Sources,
    gone: &mut [GoneSymbol],
    source_of: impl Fn(&str) -> Option<String>,
    is_served: impl Fn(&str) -> bool,
) -> HashSet<String> {
    let (mut touched, mistyped) = (words_on_removed_lines(sources), mistyped_words(sources));
    touched.retain(|word| !mistyped.contains(word));
    for of_page in gone.chunk_by_mut(|a, b| a.page == b.page) {
        let page = of_page[0].page.clone();
        let is_edited = source_of(&page).is_some_and(|file| sources.repository.has_changed(&file))
            || !is_served(&page) && words(last_segment(&page)).all(|word| touched.contains(word));
        for symbol in of_page
            .iter_mut()
            .filter(|symbol| symbol.reason == Reason::Unknown)
        {
            // The package's own name is on many a line.
            let parts: Vec<&str> = words(&symbol.name).collect();
            if parts.iter().any(|part| mistyped.contains(*part)) {
                continue;
            }
            if is_edited
                || parts
                    .iter()
                    .skip(usize::from(parts.len() > 1))
                    .any(|part| touched.contains(*part))
            {
                symbol.reason = Reason::Edit;
            }
        }
    }
    find_in_code(
        sources,
        gone.iter_mut()
            .filter(|symbol| symbol.reason == Reason::Unknown)
            .collect(),
    );
    touched
}

/// The words that a page's source now misspells in a line of a few words, as `.. autoclass:: Sesion` does. No code has the new spelling.
fn mistyped_words(sources: &Sources) -> HashSet<String> {
    const WORDS_OF_A_DIRECTIVE: usize = 6;
    let mut slips: Vec<(String, String)> = Vec::new();
    for file in sources.changed.iter().filter(|file| is_prose(file)) {
        let texts = [
            sources.repository.old_text(file),
            sources.repository.text(file),
        ];
        let [old, new] = texts.each_ref().map(|text| {
            let lines = text.lines().map(|line| words(line).collect::<Vec<_>>());
            lines
                .filter(|line| line.len() <= WORDS_OF_A_DIRECTIVE)
                .collect::<HashSet<_>>()
        });
        // Each line under each of its forms with one word left blank, so that two lines which differ in one word meet.
        let mut added: HashMap<Vec<&str>, Vec<&str>> = HashMap::default();
        for (form, word) in new.difference(&old).flat_map(|line| with_a_blank(line)) {
            added.entry(form).or_default().push(word);
        }
        for (form, word) in old.difference(&new).flat_map(|line| with_a_blank(line)) {
            let near = added
                .get(&form)
                .into_iter()
                .flatten()
                .find(|new| is_a_typo(new, word));
            slips.extend(near.map(|new| (word.to_owned(), (*new).to_owned())));
        }
    }
    if slips.is_empty() {
        return HashSet::default();
    }
    let spellings: HashSet<&str> = slips.iter().map(|(_, new)| &**new).collect();
    let in_file = |file: &&str| {
        words(&sources.repository.text(file))
            .filter_map(|word| spellings.get(word).copied())
            .collect::<Vec<_>>()
    };
    let in_code: HashSet<&str> = files_of_code(sources)
        .par_iter()
        .flat_map_iter(in_file)
        .collect();
    slips
        .iter()
        .filter(|(_, new)| !in_code.contains(&**new))
        .map(|(old, _)| old.clone())
        .collect()
}

fn with_a_blank<'a>(line: &[&'a str]) -> Vec<(Vec<&'a str>, &'a str)> {
    (0..line.len())
        .map(|place| {
            (
                [&line[..place], &[""], &line[place + 1..]].concat(),
                line[place],
            )
        })
        .collect()
}

/// The changed ones come first.
fn files_of_code<'a>(sources: &'a Sources) -> Vec<&'a str> {
    sources
        .changed
        .iter()
        .copied()
        .chain(sources.unchanged())
        .filter(|file| !is_prose(file))
        .collect()
}

/// A line that is changed counts as removed, as when an item is made private.
fn words_on_removed_lines(sources: &Sources) -> HashSet<String> {
    let of_file = |file: &&str| {
        let (old, new) = (
            sources.repository.old_text(file),
            sources.repository.text(file),
        );
        let mut kept: HashMap<&str, usize> = HashMap::default();
        new.lines()
            .for_each(|line| *kept.entry(line.trim()).or_default() += 1);
        let is_removed = |line: &&str| {
            kept.get_mut(line.trim())
                .filter(|copies| **copies > 0)
                .map(|copies| *copies -= 1)
                .is_none()
        };
        let path = words(file).filter(|_| !sources.repository.has(file));
        old.lines()
            .filter(is_removed)
            .flat_map(words)
            .chain(path)
            .map(str::to_owned)
            .collect::<HashSet<_>>()
    };
    sources.changed.par_iter().flat_map_iter(of_file).collect()
}

/// A name is still in the code where one file has its last part, and the part before that in its text or its path.
fn find_in_code(sources: &Sources, mut open: Vec<&mut GoneSymbol>) {
    let mut by_last_part: HashMap<&str, Vec<(usize, &str)>> = HashMap::default();
    for (number, symbol) in open.iter().enumerate() {
        if let [.., parent, last] = words(&symbol.name).collect::<Vec<_>>()[..] {
            by_last_part.entry(last).or_default().push((number, parent));
        }
    }
    if by_last_part.is_empty() {
        return;
    }
    let in_file = |file: &&str| {
        let text = sources.repository.text(file);
        let mut first: HashMap<&str, &str> = HashMap::default();
        words(&text)
            .filter(|word| by_last_part.contains_key(word))
            .for_each(|word| {
                first.entry(word).or_insert(word);
            });
        let all: HashSet<&str> = words(&text)
            .chain(words(file))
            .take_while(|_| !first.is_empty())
            .collect();
        let mut found = Vec::new();
        for word in first.into_values() {
            let line = line_at(text.as_bytes(), word.as_ptr().addr() - text.as_ptr().addr());
            let named = by_last_part[word]
                .iter()
                .filter(|(_, parent)| all.contains(parent));
            found.extend(named.map(|(number, _)| {
                (
                    *number,
                    Location {
                        file: (*file).into(),
                        line,
                    },
                )
            }));
        }
        found
    };
    let files = files_of_code(sources);
    let found: Vec<(usize, Location)> = files.par_iter().flat_map_iter(in_file).collect();
    // The changed files come first. An attribute or a comment that is added there may hide a name on purpose.
    for (number, location) in found {
        if open[number].reason == Reason::Unknown {
            open[number].reason = if sources.repository.has_changed(&location.file) {
                Reason::Unsure(location)
            } else {
                Reason::Accident(location)
            };
        }
    }
}
