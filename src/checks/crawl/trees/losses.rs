//! Versions and languages that are gone or new, and stray files that have lost their text.

use super::{GONE, LLMS_TXT_GONE, TREES};
use crate::checks::loss_prelude::*;
use crate::snapshot::{Subject, SubjectKind, Tree};
use crate::util::text::some_of;

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let now = &sides.now.target.site.trees;
    for old in &sides.before.target.site.trees {
        let new = now.iter().find(|tree| tree.path == old.path);
        let lost = gone(sides, old).or_else(|| lost_llms_txt(sides, old, new?));
        lost.into_iter()
            .for_each(|finding| changes.lost(TREES.id, finding));
    }
    for tree in now.iter().filter(|tree| sides.versions.is_new(&tree.path)) {
        changes.tell(format!(
            "{} is a new version or language, with {}.",
            quote(&tree.path),
            count(tree.pages, "page")
        ));
    }
    stray_files(sides, changes);
}

fn gone(sides: &Sides, tree: &Tree) -> Option<Finding> {
    let pages = sides
        .before
        .target
        .html_pages()
        .filter(|page| sides.versions.trees.of(&page.path) == key(&tree.path));
    let (gone, kept): (Vec<&Page>, Vec<&Page>) =
        pages.partition(|page| sides.now.found_gone(&page.path));
    let observation = format!(
        "{} had {}, and {} of them now give an error.",
        quote(&tree.path),
        count(gone.len() + kept.len(), "page"),
        if kept.is_empty() {
            "all".into()
        } else {
            gone.len().to_string()
        }
    );
    // A redirect for the index page alone leaves every other address broken.
    let others = kept
        .iter()
        .filter(|page| key(&page.path) != key(&tree.path))
        .count();
    is_nearly_all(gone.len(), gone.len() + others)
        .then(|| about(sides, &GONE, &tree.path, &observation))
}

fn lost_llms_txt(sides: &Sides, old: &Tree, new: &Tree) -> Option<Finding> {
    let file = format!("{}llms.txt", old.path);
    let was_asked_for = sides.now.target.site.gone.contains(&file);
    let observation = format!("{} is no longer there.", quote(&file));
    (old.has_llms_txt && !new.has_llms_txt && was_asked_for)
        .then(|| about(sides, &LLMS_TXT_GONE, &file, &observation))
}

fn about(sides: &Sides, fault: &'static Fault, path: &str, observation: &str) -> Finding {
    Finding {
        subject: Subject::new(SubjectKind::File, path),
        origin: Some(path.into()),
        ..Loss::new(&TREES, fault, &sides.now).on_site(path, observation)
    }
}

fn stray_files(sides: &Sides, changes: &mut Changes) {
    let has_shrunk = |page: &&Page| {
        let before = sides
            .before
            .page(&page.path)
            .map_or(0, |old| old.words as usize);
        page.kind == PageKind::Unlinked
            && is_most(before.saturating_sub(page.words as usize), before)
    };
    match some_of(
        sides
            .now
            .target
            .pages
            .iter()
            .filter(has_shrunk)
            .map(|page| quote(&page.path)),
        3,
    ) {
        none if none.is_empty() => {}
        files => changes.tell(format!(
            "Over half of the text has left {files}, which no link or sitemap leads to."
        )),
    }
}
