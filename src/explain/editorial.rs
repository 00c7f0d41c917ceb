//! Pages that an editor changed in a CMS after the baseline was saved. The change under review is not to blame for those.

use foldhash::HashSet;
use rayon::prelude::*;

use super::Repository;
use crate::diff::pairing::Sides;
use crate::reading::letters;
use crate::snapshot::{Finding, Page};
use crate::util::thresholds::{PAGES_OF_A_TEMPLATE, SENTENCE, is_half};
use crate::web::page_path::{key, last_segment, page_of_mirror};
use crate::web::sample::section;

/// Their paths on both sides.
#[derive(Default)]
pub struct Editorial(HashSet<String>);

impl Editorial {
    /// `changed` are the baseline's pages that are gone, have moved or have lost text. Those of them are an editor's
    /// work that are in no file of the repository, if they leave their section and their kind standing.
    pub fn among(changed: &[&Page], sides: &Sides, repository: &Repository) -> Self {
        let is_widespread = |is_alike: &dyn Fn(&Page) -> bool| {
            is_half(
                changed.iter().filter(|page| is_alike(page)).count(),
                sides
                    .before
                    .target
                    .html_pages()
                    .filter(|page| is_alike(page))
                    .count(),
            )
        };
        let is_alone = |old: &&&Page| {
            !is_widespread(&|page| section(key(&page.path)) == section(key(&old.path)))
                && !is_widespread(&|page| page.main_types == old.main_types)
        };
        let editorial = changed
            .iter()
            .filter(is_alone)
            .filter(|old| !is_in(repository, &traces(old, sides)));
        let mut paths = HashSet::default();
        for old in editorial {
            let moved = sides
                .moves
                .iter()
                .filter(|moved| moved.old.path == old.path)
                .map(|moved| &moved.new.path);
            paths.extend(moved.chain([&old.path]).map(|path| key(path).to_owned()));
        }
        Self(paths)
    }

    pub fn covers(&self, finding: &Finding) -> bool {
        let is_one = |path: &str| self.0.contains(key(page_of_mirror(path).unwrap_or(path)));
        !self.0.is_empty()
            && [&finding.page]
                .into_iter()
                .chain(&finding.item)
                .chain(&finding.origin)
                .any(|path| is_one(path))
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.contains(key(path))
    }
}

/// The letters of its address's last part, and of the start of each sentence that is its own.
fn traces(old: &Page, sides: &Sides) -> Vec<Vec<u8>> {
    let reading = old
        .content
        .as_ref()
        .map(|text| text.load().reading)
        .unwrap_or_default();
    let is_own = |key: u32| sides.before.repetition().pages_with(key) < PAGES_OF_A_TEMPLATE;
    let own = reading
        .blocks
        .iter()
        .filter(|block| block.is_substantial() && is_own(block.short_key()));
    let openings = own.map(|block| {
        reading
            .letters(block)
            .iter()
            .take(SENTENCE)
            .copied()
            .collect::<Vec<u8>>()
    });
    let slug = letters::of(last_segment(key(&old.path)).as_bytes());
    openings
        .filter(|letters| !letters.is_empty())
        .take(20)
        .chain([slug])
        .collect()
}

/// In a file's name or its text, now or at the baseline's commit. The root has no name, and so is always found.
fn is_in(repository: &Repository, traces: &[Vec<u8>]) -> bool {
    let holds_any = |text: &str| {
        let letters = letters::of(text.as_bytes());
        traces
            .iter()
            .any(|trace| memchr::memmem::find(&letters, trace).is_some())
    };
    let mut files = repository.unchanged_files();
    files.extend(repository.changed_files().map(str::to_owned));
    files.retain(|file| !repository.is_a_report(file));
    files.iter().any(|file| holds_any(file))
        || files
            .par_iter()
            .any(|file| holds_any(&repository.text(file)) || holds_any(&repository.old_text(file)))
}
