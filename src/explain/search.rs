//! Looks for what is gone, in as few files as it takes: each page's own source, then the changed files, then all the rest.

use std::cell::{LazyCell, OnceCell};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::matcher::{Matcher, Passage};
use super::names;
use super::sources::Sources;
use super::{ExplainedPage, Gone, Reason, Repository};
use crate::diff::pairing::Sides;
use crate::reading::{BlockKind, StoredText};
use crate::snapshot::{Location, Page};
use crate::sources::is_prose;
use crate::util::encoding::line_at;
use crate::util::thresholds::SENTENCE;

/// Suspects that a finding can name.
const SUSPECTS: usize = 20;
/// Of one passage. Similar messages may come before the one that was taken out.
const PLACES_KEPT: usize = 8;

pub struct Search<'a> {
    pub sides: &'a Sides<'a>,
    pub sources: &'a Sources<'a>,
}

/// A place in the sources that has a passage.
#[derive(Clone)]
struct Standing {
    location: Location,
    /// The keys under which it stands, in data or front matter.
    keys: Vec<String>,
}

/// What some files have of one passage.
#[derive(Clone, Default)]
struct Found {
    /// How many more copies they had at the baseline's commit than now.
    removed: isize,
    /// In the order of the files. A few are enough to choose from.
    places: Vec<Standing>,
}

type Findings = HashMap<usize, Found>;

impl Search<'_> {
    /// Gives each block its reason.
    pub fn explain(&self, pages: &mut [ExplainedPage]) {
        let sources = self.sources;
        let own: Vec<Findings> = pages
            .par_iter_mut()
            .map(|page| self.in_own_source(page))
            .collect();
        let is_open = |gone: &Gone| gone.reason == Reason::Unknown && gone.is_substantial;
        if !pages.iter().flat_map(|page| &page.gone).any(is_open) {
            return;
        }
        let in_changed = in_files(
            sources.repository,
            unfound(pages, &own, |_| true),
            &sources.changed,
        );
        let is_not_removed = |gone: &Gone| {
            is_open(gone)
                && in_changed
                    .get(&gone.passage)
                    .is_none_or(|found| found.removed <= 0)
        };
        let in_the_rest = match unfound(pages, &own, is_not_removed) {
            none if none.is_empty() => HashMap::default(),
            passages => in_files(sources.repository, passages, &sources.unchanged()),
        };
        let (stems, mut verdicts) = (LazyCell::new(|| sources.stems()), HashMap::default());
        let mut is_dropped = |name: &str| {
            *verdicts.entry(name.to_owned()).or_insert_with(|| {
                sources
                    .names()
                    .drops_reference(name, |new| stems.contains(new))
            })
        };
        for (page, own) in pages.iter_mut().zip(&own) {
            let source = page.source.as_deref();
            let is_prose = |gone: &&Gone| gone.is_substantial && gone.kind != BlockKind::Code;
            let context = PageContext {
                sources,
                source,
                source_text: OnceCell::new(),
                has_gained_as_much: page.gained >= page.gone.iter().filter(is_prose).count(),
            };
            for (number, gone) in page
                .gone
                .iter_mut()
                .enumerate()
                .filter(|(_, gone)| gone.reason == Reason::Unknown)
            {
                let found = [
                    own.get(&number),
                    in_changed.get(&gone.passage),
                    in_the_rest.get(&gone.passage),
                ];
                gone.reason = context.reason(gone, found, &mut is_dropped);
            }
        }
        self.clear_what_is_elsewhere(pages);
    }

    /// What the diff removes from there is an edit. Gives what is still there.
    fn in_own_source(&self, page: &mut ExplainedPage) -> Findings {
        let matcher = Matcher::new(page.gone.iter().map(|gone| &gone.passage));
        let mut found = page
            .source
            .as_ref()
            .map(|file| in_file(self.sources.repository, &matcher, file))
            .unwrap_or_default();
        for (number, _) in found.extract_if(|_, found| found.removed > 0) {
            page.gone[number].reason = Reason::Edit;
        }
        found
    }

    /// A teaser, or a page that prints all the others, shows text that has a page of its own.
    fn clear_what_is_elsewhere(&self, pages: &mut [ExplainedPage]) {
        let mut borrowed: Vec<(&str, &mut Gone)> = Vec::new();
        for ExplainedPage {
            path, source, gone, ..
        } in pages
        {
            let is_borrowed = |gone: &&mut Gone| matches!(&gone.reason, Reason::Accident(at) | Reason::Unsure(at) if Some(&*at.file) != source.as_deref());
            borrowed.extend(
                gone.iter_mut()
                    .filter(is_borrowed)
                    .map(|gone| (path.as_str(), gone)),
            );
        }
        if borrowed.is_empty() {
            return;
        }
        let (sides, matcher) = (
            self.sides,
            Matcher::new(borrowed.iter().map(|(_, gone)| &gone.passage)),
        );
        let paired: HashSet<&str> = sides
            .html_pairs()
            .map(|(old, _)| old.path.as_str())
            .collect();
        let left = sides
            .before
            .target
            .html_pages()
            .filter(|old| !paired.contains(old.path.as_str()));
        let holders: Vec<&Page> = sides.now.target.html_pages().chain(left).collect();
        let trees = &sides.versions.trees;
        let on_page = |page: &&Page| {
            let reading = page
                .content
                .as_ref()
                .map(StoredText::load)
                .unwrap_or_default()
                .reading;
            let text: String = reading
                .blocks
                .iter()
                .map(|block| reading.text(block) + "\n")
                .collect();
            let found = matcher.find(&text).into_iter().map(|(number, _)| number);
            // Another line of the same page may well resemble a line of code.
            found
                .filter(|&number| borrowed[number].0 != page.path || !borrowed[number].1.is_partial)
                // Another version has its own copy of every text.
                .filter(|&number| trees.of(borrowed[number].0) == trees.of(&page.path))
                .collect::<Vec<_>>()
        };
        let elsewhere: Vec<usize> = holders.par_iter().flat_map_iter(on_page).collect();
        for number in elsewhere {
            borrowed[number].1.reason = Reason::Elsewhere;
        }
    }
}

/// The passages of the blocks that have no reason yet, and that their pages' own sources lack.
fn unfound(
    pages: &[ExplainedPage],
    own: &[Findings],
    is_wanted: impl Fn(&Gone) -> bool,
) -> Vec<Passage> {
    let all = pages.iter().zip(own).flat_map(|(page, own)| {
        page.gone
            .iter()
            .enumerate()
            .filter(|(number, _)| !own.contains_key(number))
    });
    let distinct: HashSet<&Passage> = all
        .filter(|(_, gone)| gone.reason == Reason::Unknown && is_wanted(gone))
        .map(|(_, gone)| &gone.passage)
        .collect();
    distinct.into_iter().cloned().collect()
}

/// What the reasons of one page's blocks rest on.
struct PageContext<'a> {
    sources: &'a Sources<'a>,
    source: Option<&'a str>,
    source_text: OnceCell<String>,
    /// It has as many new blocks of prose as it has lost.
    has_gained_as_much: bool,
}

impl PageContext<'_> {
    fn source_text(&self) -> &str {
        self.source_text.get_or_init(|| {
            self.source
                .map(|file| self.sources.repository.text(file))
                .unwrap_or_default()
        })
    }

    /// `found` is what the page's own source, the changed files and the other files have of the block.
    fn reason(
        &self,
        gone: &Gone,
        found: [Option<&Found>; 3],
        is_dropped: &mut dyn FnMut(&str) -> bool,
    ) -> Reason {
        let (repository, source) = (self.sources.repository, self.source);
        if found[0].is_none() && found.iter().flatten().any(|found| found.removed > 0) {
            return Reason::Edit;
        }
        let is_named = |standing: &Standing| {
            Some(&*standing.location.file) == source
                || self
                    .source_text()
                    .contains(names::stem(&standing.location.file))
        };
        // A few words, or some lines of a program's output, may stand in any file by chance.
        let is_telling =
            |standing: &&Standing| gone.size >= SENTENCE && !gone.is_partial || is_named(standing);
        let places: Vec<&Standing> = found
            .into_iter()
            .flatten()
            .flat_map(|found| &found.places)
            .filter(is_telling)
            .collect();
        let Some(Standing { location, .. }) = places
            .iter()
            .find(|standing| is_named(standing))
            .or(places.first())
        else {
            return Reason::Unknown;
        };
        let is_taken_out = |standing: &&Standing| {
            let file = Some(&*standing.location.file).filter(|file| Some(*file) != source);
            file.map(names::stem)
                .into_iter()
                .chain(standing.keys.iter().map(String::as_str))
                .any(&mut *is_dropped)
        };
        let names = self.sources.names();
        if places.iter().any(is_taken_out)
            || Some(&*location.file) != source
                && gone.symbols.iter().any(|name| names.drops_identifier(name))
        {
            return Reason::Edit;
        }
        // A list of the latest entries drops an old one whenever its data gains a new one.
        let has_rolled = gone.kind != BlockKind::Code
            && self.has_gained_as_much
            && repository.has_changed(&location.file);
        match has_rolled
            || repository.has_changed(source.unwrap_or(&location.file))
            || names.empties_a_template_of(self.source_text())
        {
            true => Reason::Unsure(location.clone()),
            false => Reason::Accident(location.clone()),
        }
    }
}

/// The changed files that could have caused the accidents. Those that hold lost text come first, and the prose of other pages
/// last. Of the rest, those near the sources lead.
pub fn suspects<'a>(sources: &Sources, reasons: impl Iterator<Item = &'a Reason>) -> Vec<Location> {
    let repository = sources.repository;
    let holders: HashSet<&str> = reasons
        .filter_map(|reason| match reason {
            Reason::Accident(location) => Some(&*location.file),
            _ => None,
        })
        .collect();
    let Some(near) = holders.iter().min() else {
        return Vec::new();
    };
    let shared_folders = |file: &str| {
        file.split('/')
            .zip(near.split('/'))
            .take_while(|(a, b)| a == b)
            .count()
    };
    let mut suspects = sources.changed.clone();
    suspects.sort_by_key(|file| {
        (
            !holders.contains(file),
            is_prose(file),
            repository.is_new(file),
            std::cmp::Reverse(shared_folders(file)),
        )
    });
    let at_first_change = |file: &str| {
        let (old, new) = (repository.old_text(file), repository.text(file));
        let same = old
            .lines()
            .zip(new.lines())
            .take_while(|(old, new)| old == new)
            .count();
        Location {
            file: file.into(),
            line: (same + 1).min(new.lines().count()).max(1) as u32,
        }
    };
    suspects
        .into_iter()
        .take(SUSPECTS)
        .map(at_first_change)
        .collect()
}

fn in_file(repository: &Repository, matcher: &Matcher, file: &str) -> Findings {
    let (text, mut findings) = (repository.text(file), Findings::default());
    let is_changed = repository.has_changed(file);
    let (mut counted_to, mut line) = (0, 1);
    let mut occurrences = matcher.find(&text);
    occurrences.sort_unstable_by_key(|(_, span)| span.start);
    for (number, span) in occurrences {
        let offset = span.start;
        line += line_at(&text.as_bytes()[counted_to..], offset - counted_to) - 1;
        counted_to = offset;
        let found = findings.entry(number).or_default();
        found.removed -= isize::from(is_changed);
        if found.places.len() < PLACES_KEPT {
            found.places.push(Standing {
                location: Location {
                    file: file.into(),
                    line,
                },
                keys: names::keys_of(&text, span),
            });
        }
    }
    for (number, _) in matcher.find(&repository.old_text(file)) {
        findings.entry(number).or_default().removed += 1;
    }
    findings
}

fn in_files(
    repository: &Repository,
    passages: Vec<Passage>,
    files: &[&str],
) -> HashMap<Passage, Found> {
    let matcher = Matcher::new(&passages);
    let merged = |mut all: Findings, more: Findings| {
        for (number, found) in more {
            let known = all.entry(number).or_default();
            known.removed += found.removed;
            known.places.extend(found.places);
            known.places.truncate(PLACES_KEPT);
        }
        all
    };
    let files = files.par_iter().filter(|_| !passages.is_empty());
    let findings = files
        .map(|file| in_file(repository, &matcher, file))
        .reduce(Findings::default, merged);
    findings
        .into_iter()
        .map(|(number, found)| (passages[number].clone(), found))
        .collect()
}
