//! Pages that have left the site although their sources are as they were. It may be meant, so it is only told.

use std::cell::LazyCell;
use std::collections::HashSet;

use crate::diff::pairing::Sides;
use crate::explain::Repository;
use crate::sources::{Finder, is_prose};
use crate::util::text::{code, count, some_of};
use crate::web::page_path::last_segment;

/// `removed` are paths of the baseline's pages.
pub fn sentence(
    sides: &Sides,
    removed: &[String],
    (repository, finder): (&Repository, &Finder),
) -> Option<String> {
    // Once a page's source is deleted, a file of the same name in another folder can pass for it.
    let deleted: LazyCell<HashSet<&str>, _> = LazyCell::new(|| {
        repository
            .changed_files()
            .filter(|file| !repository.has(file))
            .map(last_segment)
            .collect()
    });
    let is_untouched = |file: &String| {
        is_prose(file) && !repository.has_changed(file) && !deleted.contains(last_segment(file))
    };
    let sources: Vec<String> = removed
        .iter()
        .filter(|path| sides.now.page(path).is_none())
        .filter_map(|path| finder.source_of(sides.before.page(path)?))
        .filter(is_untouched)
        .collect();
    (!sources.is_empty()).then(|| {
        format!(
            "The build has left out {} whose source did not change: {}.",
            count(sources.len(), "page"),
            some_of(sources.iter().map(|file| code(file)), 5)
        )
    })
}
