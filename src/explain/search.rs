//! Looks for what is gone, in as few files as it takes: each page's own source, then the changed files, then all the rest.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::matcher::{Matcher, Passage};
use super::names::{self, Names};
use super::{ExplainedPage, Gone, Reason, Repository};
use crate::diff::pairing::Sides;
use crate::reading::{BlockKind, StoredText};
use crate::snapshot::{Location, Page};
use crate::sources::{Finder, is_prose};
use crate::util::encoding::line_at;
use crate::util::thresholds::SENTENCE;
use crate::web::page_path::extension;

/// Suspects that a finding can name.
const SUSPECTS: usize = 20;
/// Of one passage. Similar messages may come before the one that was taken out.
const PLACES_KEPT: usize = 8;

pub struct Search<'a> {
    sides: &'a Sides<'a>,
    repository: &'a Repository,
    finder: &'a Finder<'a>,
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

impl<'a> Search<'a> {
    pub fn new(sides: &'a Sides<'a>, repository: &'a Repository, finder: &'a Finder<'a>) -> Self {
        Self {
            sides,
            repository,
            finder,
        }
    }

    /// Gives each block its reason, and returns the suspects.
    pub fn explain(&self, pages: &mut [ExplainedPage]) -> Vec<Location> {
        let repository = self.repository;
        let is_a_source = self.is_a_source();
        for page in pages.iter_mut() {
            page.source = self
                .sides
                .now
                .page(&page.path)
                .and_then(|page| self.finder.source_of(page))
                .filter(|file| is_a_source(file));
        }
        let mut own: Vec<Findings> = pages
            .par_iter()
            .map(|page| {
                let matcher = Matcher::new(page.gone.iter().map(|gone| &gone.passage));
                page.source
                    .as_ref()
                    .map(|file| in_file(repository, &matcher, file))
                    .unwrap_or_default()
            })
            .collect();
        for (page, own) in pages.iter_mut().zip(&mut own) {
            for (number, _) in own.extract_if(|_, found| found.removed > 0) {
                page.gone[number].reason = Reason::Edit;
            }
        }
        if pages
            .iter()
            .flat_map(|page| &page.gone)
            .all(|gone| gone.reason == Reason::Edit || !gone.is_substantial)
        {
            return Vec::new();
        }
        let changed: Vec<&str> = repository
            .changed_files()
            .filter(|file| is_a_source(file))
            .collect();
        let unchanged = LazyCell::new(|| {
            repository
                .unchanged_files()
                .into_iter()
                .filter(|file| is_a_source(file))
                .collect::<Vec<_>>()
        });
        let open = |pages: &[ExplainedPage], is_open: &dyn Fn(&Gone) -> bool| -> Vec<Passage> {
            let all = pages.iter().zip(&own).flat_map(|(page, own)| {
                page.gone
                    .iter()
                    .enumerate()
                    .filter(|(number, _)| !own.contains_key(number))
            });
            let distinct: HashSet<&Passage> = all
                .filter(|(_, gone)| gone.reason != Reason::Edit && is_open(gone))
                .map(|(_, gone)| &gone.passage)
                .collect();
            distinct.into_iter().cloned().collect()
        };
        let in_changed = in_files(repository, open(pages, &|_| true), &changed);
        let is_not_removed = |gone: &Gone| {
            gone.is_substantial
                && in_changed
                    .get(&gone.passage)
                    .is_none_or(|found| found.removed <= 0)
        };
        let in_the_rest = match open(pages, &is_not_removed) {
            none if none.is_empty() => HashMap::default(),
            passages => in_files(
                repository,
                passages,
                &unchanged.iter().map(String::as_str).collect::<Vec<_>>(),
            ),
        };
        let names = LazyCell::new(|| {
            let of_file = |file: &&str| {
                Names::changed_in(file, &repository.old_text(file), &repository.text(file))
            };
            changed
                .par_iter()
                .filter(|file| !repository.is_new(file))
                .map(of_file)
                .reduce(Names::default, Names::and)
        });
        let stems = LazyCell::new(|| {
            unchanged
                .iter()
                .map(String::as_str)
                .chain(changed.iter().copied())
                .map(names::stem)
                .collect::<HashSet<_>>()
        });
        let mut verdicts: HashMap<String, bool> = HashMap::default();
        let mut is_dropped = |name: &str| {
            *verdicts
                .entry(name.to_owned())
                .or_insert_with(|| names.drops_reference(name, |new| stems.contains(new)))
        };
        for (page, own) in pages.iter_mut().zip(&own) {
            let (source, gained) = (page.source.as_deref(), page.gained);
            let source_text =
                LazyCell::new(|| source.map(|file| repository.text(file)).unwrap_or_default());
            let lost_prose = page
                .gone
                .iter()
                .filter(|gone| gone.is_substantial && gone.kind != BlockKind::Code)
                .count();
            for (number, gone) in page
                .gone
                .iter_mut()
                .enumerate()
                .filter(|(_, gone)| gone.reason != Reason::Edit)
            {
                let found = [
                    own.get(&number),
                    in_changed.get(&gone.passage),
                    in_the_rest.get(&gone.passage),
                ];
                if own.get(&number).is_none()
                    && found.iter().flatten().any(|found| found.removed > 0)
                {
                    gone.reason = Reason::Edit;
                    continue;
                }
                let is_named = |standing: &Standing| {
                    Some(&*standing.location.file) == source
                        || source_text.contains(names::stem(&standing.location.file))
                };
                // A few words, or some lines of a program's output, may stand in any file by chance.
                let is_telling = |standing: &&Standing| {
                    gone.size >= SENTENCE && !gone.is_partial || is_named(standing)
                };
                let places: Vec<&Standing> = found
                    .into_iter()
                    .flatten()
                    .flat_map(|found| &found.places)
                    .filter(is_telling)
                    .collect();
                let Some(location) = places
                    .iter()
                    .find(|standing| is_named(standing))
                    .or(places.first())
                    .map(|standing| standing.location.clone())
                else {
                    continue;
                };
                let is_taken_out = |standing: &&Standing| {
                    let file = Some(&*standing.location.file).filter(|file| Some(*file) != source);
                    file.map(names::stem)
                        .into_iter()
                        .chain(standing.keys.iter().map(String::as_str))
                        .any(&mut is_dropped)
                };
                let is_an_edit = places.iter().any(is_taken_out)
                    || Some(&*location.file) != source
                        && gone.symbols.iter().any(|name| names.drops_identifier(name));
                // A list of the latest entries drops an old one whenever its data gains a new one.
                let has_rolled = gone.kind != BlockKind::Code
                    && gained >= lost_prose
                    && repository.has_changed(&location.file);
                gone.reason =
                    match repository.has_changed(source.unwrap_or(&location.file)) || has_rolled {
                        _ if is_an_edit => Reason::Edit,
                        true => Reason::Unsure(location),
                        false => Reason::Accident(location),
                    };
            }
        }
        self.clear_what_is_elsewhere(pages);
        self.suspects(pages, &changed)
    }

    /// What is built is no source, even where it is committed. If the site is the repository itself, that is its pages and their copies.
    fn is_a_source(&self) -> impl Fn(&str) -> bool {
        let builds = self.finder.builds();
        let is_its_own_build = builds.iter().any(String::is_empty);
        let (site, reports) = (self.sides.now.target, &self.repository.reports);
        let served = site
            .pages
            .iter()
            .filter_map(|page| page.mirror.as_deref())
            .chain(site.site.agent_files.iter().map(|file| &*file.path));
        let served: HashSet<&str> = served
            .filter(|_| is_its_own_build)
            .map(|path| path.trim_start_matches('/'))
            .collect();
        move |file: &str| {
            let is_built = builds.iter().any(|build| {
                file.strip_prefix(build.as_str())
                    .is_some_and(|rest| rest.starts_with('/'))
            });
            !(is_built
                || served.contains(file)
                || is_its_own_build && matches!(&*extension(file), "html" | "htm" | "xml")
                || reports.iter().any(|report| report == file))
        }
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
                .collect::<Vec<_>>()
        };
        let elsewhere: Vec<usize> = holders.par_iter().flat_map_iter(on_page).collect();
        for number in elsewhere {
            borrowed[number].1.reason = Reason::Elsewhere;
        }
    }

    /// Files that hold lost text come first, and the prose of other pages last. Of the rest, those near the sources lead.
    fn suspects(&self, pages: &[ExplainedPage], changed: &[&str]) -> Vec<Location> {
        let accidents =
            pages
                .iter()
                .flat_map(|page| &page.gone)
                .filter_map(|gone| match &gone.reason {
                    Reason::Accident(location) => Some(&*location.file),
                    _ => None,
                });
        let holders: HashSet<&str> = accidents.collect();
        let Some(near) = holders.iter().min() else {
            return Vec::new();
        };
        let shared_folders = |file: &str| {
            file.split('/')
                .zip(near.split('/'))
                .take_while(|(a, b)| a == b)
                .count()
        };
        let mut suspects = changed.to_vec();
        suspects.sort_by_key(|file| {
            (
                !holders.contains(file),
                is_prose(file),
                self.repository.is_new(file),
                std::cmp::Reverse(shared_folders(file)),
            )
        });
        let at_first_change = |file: &str| {
            let (old, new) = (self.repository.old_text(file), self.repository.text(file));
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
