//! Which page of the baseline is which page of the target: by path, and then by redirect.

use std::collections::HashMap;

use super::side::Side;
use crate::report::{Page, PageKind, Target};
use crate::web::page_path::key;

pub struct Sides<'a> {
    pub before: Side<'a>,
    pub now: Side<'a>,
    /// For the key of each page that has a new path, its old self.
    former: HashMap<&'a str, &'a Page>,
}

impl<'a> Sides<'a> {
    pub fn new(baseline: &'a Target, target: &'a Target) -> Self {
        // A page that a saved baseline could not have found is like one that it found and did not fetch.
        let (before, now) = (
            Side::new(baseline, &target.site.beyond_horizon),
            Side::new(target, &[]),
        );
        let mut former = HashMap::new();
        for redirect in &target.pages {
            let old = before
                .page(&redirect.path)
                .filter(|old| old.kind == PageKind::Html);
            let new_path = redirect
                .redirects_to
                .as_deref()
                .filter(|to| before.place(to).is_none());
            former.extend(new_path.map(key).zip(old));
        }
        Self {
            before,
            now,
            former,
        }
    }

    /// The path that a page of the target had in the baseline.
    pub fn old_path<'b>(&'b self, path: &'b str) -> &'b str {
        self.former.get(key(path)).map_or(path, |old| &old.path)
    }

    /// Each page of the target that was an HTML page in the baseline, after its old self.
    pub fn pairs(&self) -> impl Iterator<Item = (&'a Page, &'a Page)> {
        let pairs = self
            .now
            .target
            .pages
            .iter()
            .filter_map(|page| Some((self.before.page(self.old_path(&page.path))?, page)));
        pairs.filter(|(old, _)| old.kind == PageKind::Html)
    }

    /// Those that are HTML pages still.
    pub fn html_pairs(&self) -> impl Iterator<Item = (&'a Page, &'a Page)> {
        self.pairs().filter(|(_, page)| page.kind == PageKind::Html)
    }
}
