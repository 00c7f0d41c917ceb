//! Which page of the baseline is which page of the target: by path, then by redirect, then by text.

use foldhash::{HashMap, HashSet};

use super::likeness::{self, Passages};
use super::side::Side;
use super::versions::Versions;
use crate::expectations::AgentWishes;
use crate::snapshot::{Basis, CheckResult, Page, PageKind, Snapshot};
use crate::util::thresholds::is_most;
use crate::web::page_path::{is_an_error_page, key};

pub struct Sides<'a> {
    pub before: Side<'a>,
    pub now: Side<'a>,
    pub versions: Versions<'a>,
    /// What the policy asks of robots.txt, which tells a change that is meant from one that is not.
    pub wishes: AgentWishes,

    /// The pages that have a new path, in the order of their old ones.
    pub moves: Vec<Move<'a>>,
    /// For the key of each of those, its old self.
    former: HashMap<&'a str, &'a Page>,
}

pub struct Move<'a> {
    pub old: &'a Page,
    pub new: &'a Page,
    pub is_redirected: bool,
}

impl<'a> Sides<'a> {
    pub fn new(baseline: &'a Snapshot, target: &'a Snapshot) -> Self {
        // A page that a saved baseline could not have found is like one that it found and did not fetch.
        let (before, now) = (
            Side::new(baseline, &target.site.beyond_horizon),
            Side::new(target, &[]),
        );
        let versions = Versions::of(&before, &now);
        let is_added = |page: &&Page| {
            page.kind == PageKind::Html
                && before
                    .page(&page.path)
                    .is_none_or(|old| old.kind != PageKind::Html)
        };

        let (mut moves, mut taken) = (Vec::new(), HashSet::default());
        for old in baseline.html_pages() {
            let end = now
                .page(&old.path)
                .and_then(|page| page.redirects_to.as_deref());
            let new = end
                .filter(|to| !is_an_error_page(to))
                .and_then(|to| now.page(to))
                .filter(is_added)
                .filter(|new| taken.insert(key(&new.path)));
            moves.extend(new.map(|new| Move {
                old,
                new,
                is_redirected: true,
            }));
            let respelt = now.page(&old.path).filter(|new| {
                new.kind == PageKind::Html && new.path != old.path && now.misses_spelling(&old.path)
            });
            moves.extend(respelt.map(|new| Move {
                old,
                new,
                is_redirected: false,
            }));
        }

        let passages = Passages::of(baseline);
        let gone: Vec<&Page> = baseline
            .html_pages()
            .filter(|old| now.found_gone(&old.path) && versions.kept_elsewhere(old).is_none())
            .collect();
        let is_free = |new: &&Page| !taken.contains(key(&new.path)) && !before.left_out(&new.path);
        let added: Vec<&Page> = target
            .pages
            .iter()
            .filter(is_added)
            .filter(is_free)
            .collect();
        moves.extend(
            likeness::pair(&gone, &added, &passages)
                .into_iter()
                .map(|(old, new)| Move {
                    old,
                    new,
                    is_redirected: false,
                }),
        );
        moves.sort_by_key(|moved| &moved.old.path);

        let former = moves
            .iter()
            .map(|moved| (key(&moved.new.path), moved.old))
            .collect();
        Self {
            before,
            now,
            versions,
            wishes: AgentWishes::default(),
            moves,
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

    /// Whether so many are several, and most of the pages that both sides asked for.
    pub fn are_most_pages(&self, pages: usize) -> bool {
        pages > 1 && is_most(pages, self.pairs().count())
    }

    pub fn baseline_looked_for(&self, check: &str, fault: &str) -> bool {
        let old = self.before.target.check(check);
        old.is_some_and(|old| old.coverage.looked_for.iter().any(|code| **code == *fault))
    }
}

/// Each HTML page of the baseline that the target still has, with its new self.
pub fn pairs<'a>(baseline: &'a Snapshot, target: &'a Snapshot) -> Vec<(&'a Page, &'a Page)> {
    Sides::new(baseline, target).html_pairs().collect()
}

/// The baseline's result for a check, if the two can be compared.
pub fn comparable<'a>(
    baseline: &'a Snapshot,
    target: &Snapshot,
    check: &CheckResult,
) -> Option<&'a CheckResult> {
    let old = baseline.check(&check.id)?;
    let differs_at_edge =
        target.kind != baseline.kind && [old.basis, check.basis].contains(&Some(Basis::Edge));
    (!differs_at_edge).then_some(old)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::testing::{page, scan};
    use crate::reading::min_hash::MinHash;
    use crate::reading::min_hash::tests::letters;

    fn saying(path: &str, text: &str) -> Page {
        Page {
            text: MinHash::of(text.as_bytes()),
            ..page(path)
        }
    }

    /// Every old page that is not among the new ones was found gone.
    fn moves(before: Vec<Page>, now: Vec<Page>) -> Vec<String> {
        let (baseline, mut target) = (scan(before), scan(now));
        target.site.gone = baseline
            .discovered
            .iter()
            .filter(|path| !target.discovered.contains(path))
            .cloned()
            .collect();
        Sides::new(&baseline, &target)
            .moves
            .iter()
            .map(|moved| format!("{} {}", moved.old.path, moved.new.path))
            .collect()
    }

    #[test]
    fn a_page_is_paired_with_the_one_that_has_its_text_and_with_no_other() {
        let (first, second) = (letters(1, 2_000), letters(2, 2_000));
        let before = vec![saying("/a", &first), saying("/b", &second)];
        let now = vec![
            saying("/x/b", &letters(3, 2_000)),
            saying("/y", &format!("{first}{}", letters(4, 200))),
        ];
        assert_eq!(moves(before, now), ["/a /y"]);
    }

    #[test]
    fn text_that_a_template_gives_every_page_pairs_nothing() {
        let product =
            |path: &str, seed| saying(path, &format!("{}{}", letters(seed, 40), letters(0, 3_000)));
        let kept = || vec![product("/a", 1), product("/b", 2)];
        let with = |page| [kept(), vec![page]].concat();
        assert_eq!(
            moves(with(product("/c", 3)), with(product("/d", 4))),
            [""; 0]
        );
        assert_eq!(
            moves(with(product("/c", 3)), with(product("/d", 3))),
            ["/c /d"]
        );
    }

    #[test]
    fn copies_of_one_page_keep_their_own_names() {
        let versions = |top: &str| {
            (1..=4)
                .map(|version| saying(&format!("/{top}/v{version}/install"), &letters(1, 900)))
                .collect()
        };
        let paired = moves(versions("docs"), versions("manual"));
        assert_eq!(
            paired,
            (1..=4)
                .map(|version| format!("/docs/v{version}/install /manual/v{version}/install"))
                .collect::<Vec<_>>()
        );
    }
}
