//! Content is not code: sets apart the few pages that changed with no change in the repository.

use foldhash::HashSet;

use crate::checks::changes::Changes;
use crate::checks::crawl::content::{CONTENT, NEEDS_SCRIPTS, TEXT_LOST};
use crate::checks::loss::pages_named;
use crate::diff::pairing::Sides;
use crate::explain::{Editorial, Repository};
use crate::snapshot::{FaultKind, Page};
use crate::util::thresholds::PAGES_OF_A_TEMPLATE;

pub fn set_apart(sides: &Sides, repository: &Repository, changes: &mut Changes) {
    if changes
        .new
        .iter()
        .all(|new| new.finding.fault.kind == FaultKind::Advice)
    {
        return;
    }
    let losses = changes
        .new
        .iter()
        .filter(|new| *new.check == *CONTENT.id && *new.finding.fault.code == *TEXT_LOST.code);
    let moved = sides.moves.iter().map(|moved| &*moved.old.path);
    // An editor empties a page, and only code turns it into a script's shell.
    let is_a_shell = |path: &str| {
        changes.new.iter().any(|new| {
            *new.check == *CONTENT.id
                && *new.finding.fault.code == *NEEDS_SCRIPTS.code
                && *new.finding.page == *path
        })
    };

    let touched: HashSet<&str> = losses
        .map(|new| sides.old_path(&new.finding.page))
        .chain(moved)
        .collect();
    // A server error is never an editor's work.
    let is_gone = |old: &Page| {
        sides.now.found_gone(&old.path)
            && !sides.now.page(&old.path).is_some_and(Page::is_server_error)
    };
    let changed: Vec<&Page> = sides
        .before
        .target
        .html_pages()
        .filter(|old| touched.contains(&*old.path) || is_gone(old))
        .collect();
    if changed.len() <= PAGES_OF_A_TEMPLATE && !changed.iter().any(|old| is_a_shell(&old.path)) {
        changes.editorial = Editorial::among(&changed, sides, repository);
    }
    let pages: Vec<&str> = changed
        .iter()
        .map(|old| &*old.path)
        .filter(|path| changes.editorial.has(path))
        .collect();
    if !pages.is_empty() {
        let sentence = format!(
            "{} changed outside the repository, which has neither the text nor the address. This change is not blamed for it.",
            pages_named(&pages)
        );
        changes.sentences.insert(0, sentence);
    }
}
