//! New, known and fixed findings: the set difference of two scans, where both had coverage.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use super::record::{Identity, Place, Record, SITE, place_of};
use crate::checks::changes::{Before, Changes, InconclusiveReason, New};
use crate::checks::content::parity::PARITY;
use crate::checks::crawl::coverage::COVERAGE;
use crate::checks::loss::Loss;
use crate::checks::{self, Fault, Part};
use crate::diff::pairing::{Sides, comparable};
use crate::report::Difference;
use crate::snapshot::{CoverageState, Finding, PageKind, Scope, SubjectKind, Text};
use crate::util::text::quote;
use crate::web::page_path::key;

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let (baseline, target) = (sides.before.target, sides.now.target);
    for (number, check) in target.checks.iter().enumerate() {
        // It finds nothing, and its gaps are weighed with all else that was not compared.
        let Some(old) = comparable(baseline, target, check).filter(|_| *check.id != *COVERAGE.id)
        else {
            continue;
        };
        let both = Both {
            sides,
            before: Record::new(old, &sides.before),
            now: Record::new(check, &sides.now),
            known_by_name: OnceCell::new(),
        };
        both.new_and_known(number, changes);
        both.gone(changes);
        both.unread(changes);
        changes.fixed.extend(both.fixed());
    }
}

/// One check on both sides.
struct Both<'a> {
    sides: &'a Sides<'a>,
    before: Record<'a>,
    now: Record<'a>,
    /// The fault, subject and item of the baseline's findings, as they are called in every version.
    known_by_name: OnceCell<HashSet<(Text, [String; 2])>>,
}

impl<'a> Both<'a> {
    fn id(&self) -> &Text {
        &self.now.check.id
    }

    /// The subject of one of the target's findings, as the baseline names it.
    fn old_place(&self, finding: &'a Finding) -> Place<'a> {
        match place_of(finding) {
            (SubjectKind::Page, path) => (SubjectKind::Page, key(self.sides.old_path(path))),
            other => other,
        }
    }

    fn old_identity(&self, finding: &'a Finding) -> Identity<'a> {
        (
            &finding.fault.code,
            self.old_place(finding),
            finding.item_key(),
        )
    }

    /// A finding that has turned from a warning into a failure is not the known one.
    fn is_known(&self, finding: &'a Finding) -> bool {
        if self.before.check.coverage.has_only_the_worst {
            return self.before.looked_for(finding)
                && self
                    .before
                    .worst
                    .get(key(self.sides.old_path(&finding.page)))
                    .is_some_and(|old| *old <= finding.outcome);
        }
        let (fault, place, item) = self.old_identity(finding);
        let on = |place: Place| {
            let old = self.before.findings.get(&(fault, place, item));
            old.is_some_and(|old| old.outcome <= finding.outcome)
        };
        // A larger sample finds more pages with a dead link that was there all along.
        let only_outgrew =
            place.0 == SubjectKind::ManyPages && self.sides.before.target.site.unsampled_pages > 0;
        // A new page has the theme's old faults too.
        let is_inherited = || {
            !item.is_empty()
                && self.before.is_on_several_pages(fault, item)
                && place.0 == SubjectKind::Page
                && self
                    .sides
                    .before
                    .page(place.1)
                    .is_none_or(|old| matches!(old.kind, PageKind::Broken | PageKind::Unlinked))
        };
        on(place)
            || is_inherited()
            || self.is_known_in_another_version(finding)
            || on((SubjectKind::ManyPages, ""))
            || only_outgrew && self.before.worst.contains_key(item)
    }

    /// A new version starts with the faults of the one that it was copied from.
    fn is_known_in_another_version(&self, finding: &Finding) -> bool {
        let versions = &self.sides.versions;
        let paths = [finding.subject.key(), finding.item_key()];
        let by_name = |finding: &Finding| {
            (
                finding.fault.code.clone(),
                [finding.subject.key(), finding.item_key()].map(|path| versions.trees.name(path)),
            )
        };
        let known = || {
            self.known_by_name
                .get_or_init(|| self.before.check.findings.iter().map(by_name).collect())
        };
        paths.iter().any(|path| {
            path.starts_with('/') && (versions.is_new(path) || versions.is_renewed(path))
        }) && known().contains(&by_name(finding))
    }

    /// What the baseline had where the target has this finding or gap. Nothing if it did not look there.
    fn before(&self, finding: &'a Finding) -> Option<Before> {
        let (place, item) = (
            self.old_place(finding),
            finding.item.as_deref().unwrap_or_default(),
        );
        if !self.before.looked_for(finding) {
            None
        } else if let Some(gap) = self.before.gap(place, item) {
            Some(Before::Unread(gap.message().into()))
        } else if self.now.check.scope == Scope::Paths && self.has_left_the_sitemap(&finding.page) {
            Some(Before::Sound)
        } else if finding.fault.links {
            self.before.state_of_link(place, item)
        } else {
            self.before
                .state(place)
                .or_else(|| self.changed_and_unread(place))
        }
    }

    /// The change touches a page that the baseline's sample left out. What is wrong there may be its doing, unless most pages have it.
    fn changed_and_unread(&self, (kind, path): Place) -> Option<Before> {
        let Sides { before, now, .. } = self.sides;
        let is_changed =
            kind == SubjectKind::Page && now.page(path).is_some_and(|page| page.is_changed);
        (is_changed && before.left_out(path) && self.before.most_pages_pass).then(|| {
            Before::Unread("Its sample left out this changed page. Save it with `max_pages = \"all\"` under `[site]`, or use a URL or a directory.".into())
        })
    }

    /// The baseline did not read the page, and its sitemap vouched for it. That this one does not shows that it was removed.
    fn has_left_the_sitemap(&self, path: &str) -> bool {
        let Sides { before, now, .. } = self.sides;
        before.left_out(path) && before.lists(path) && !now.lists(path) && now.found_gone(path)
    }

    fn new_and_known(&self, check_number: usize, changes: &mut Changes) {
        for (number, finding) in self.now.check.findings.iter().enumerate() {
            if self.is_known(finding) {
                changes.known.push((check_number, number));
            } else if let Some(before) = self.before(finding) {
                changes.new.push(New {
                    check: self.id().clone(),
                    finding: finding.clone(),
                    before,
                });
            }
        }
    }

    /// What the baseline had on a subject that now has nothing to judge, if that may be a loss.
    fn had(&self, place: Place) -> Option<Before> {
        match self.before.gap(place, "") {
            Some(gap) => (!gap.lasting).then(|| Before::Unread(gap.message().into())),
            None => self
                .before
                .state(place)
                .filter(|before| *before == Before::Sound),
        }
    }

    /// Subjects on which the check had something to judge, and now has nothing.
    fn gone(&self, changes: &mut Changes) {
        let Some((check, fault)) =
            checks::find(self.id()).and_then(|check| Some((check, check.gone?)))
        else {
            return;
        };
        let (old, now) = (self.before.check, self.now.check);
        let loss = Loss::new(check, fault, &self.sides.now);
        let mut report = |finding, before| {
            changes.new.push(New {
                check: now.id.clone(),
                finding,
                before,
            })
        };

        if now.scope == Scope::Site {
            if let Some(before) = self.had(SITE).filter(|_| {
                now.coverage.site == CoverageState::Absent && self.now.gap(SITE, "").is_none()
            }) {
                let file = old
                    .coverage
                    .file
                    .as_deref()
                    .or(now.coverage.file.as_deref());
                let observation = format!(
                    "{} Before this change: {}",
                    now.observation, old.observation
                );
                let finding = loss.on_site(file.unwrap_or(self.sides.now.root()), &observation);
                let reproduce = if file.is_some() {
                    finding.reproduce.clone()
                } else {
                    now.reproduce.as_str().into()
                };
                report(
                    Finding {
                        origin: fault
                            .part
                            .and_then(|part| part.origin("", None))
                            .or(file.map(Into::into))
                            .map(Into::into),
                        reproduce,
                        ..finding
                    },
                    before,
                );
            }
            return;
        }
        let pages = self.sides.now.target.pages.iter().zip(&now.coverage.pages);
        for (page, _) in
            pages.filter(|(_, coverage_state)| **coverage_state == CoverageState::Absent)
        {
            let old_path = self.sides.old_path(&page.path);
            let Some(before) = self.had((SubjectKind::Page, key(old_path))) else {
                continue;
            };
            let mirror = self
                .sides
                .before
                .page(old_path)
                .and_then(|old| old.mirror.as_deref());
            report(
                self.gone_from_page(&loss, fault, &page.path, mirror),
                before,
            );
        }
    }

    /// `mirror` is the path of the Markdown that the page had.
    fn gone_from_page(
        &self,
        loss: &Loss,
        fault: &Fault,
        path: &str,
        mirror: Option<&str>,
    ) -> Finding {
        let finding = loss.on_page(path, "The page had it before this change.");
        let origin = match (fault.part, mirror) {
            // Markdown that was no file was negotiated.
            (Some(Part::Mirror), None) => Part::Negotiation.origin(path, None),
            (part, _) => part.and_then(|part| part.origin(path, mirror)),
        };
        let finding = match mirror.filter(|_| **self.id() == *PARITY.id) {
            Some(mirror) => Finding {
                reproduce: loss.on_site(mirror, "").reproduce,
                observation: format!("{} is no longer served.", quote(mirror)).into(),
                ..finding
            },
            None => finding,
        };
        Finding {
            origin: origin.map(Into::into),
            ..finding
        }
    }

    /// What the target could not read, where that might hide a loss.
    fn unread(&self, changes: &mut Changes) {
        for gap in self
            .now
            .check
            .coverage
            .unread
            .iter()
            .filter(|gap| self.might_decide(gap))
        {
            changes
                .doubts
                .push(InconclusiveReason::about(self.id(), gap));
        }
        if self.now.check.coverage.site == CoverageState::Elsewhere && self.had(SITE).is_some() {
            let message = format!(
                "It was read in the baseline, and cannot be now. {}",
                self.now.check.observation
            );
            changes
                .doubts
                .push(InconclusiveReason::lasting(self.id(), message));
        }
    }

    fn might_decide(&self, gap: &'a Finding) -> bool {
        let (place, item) = (self.old_place(gap), gap.item.as_deref().unwrap_or_default());
        if let Some(old) = self.before.gap(place, item) {
            // What agents could not reach cannot be lost. Two passing faults show nothing of either side.
            return !old.lasting;
        }
        let was_dead = !item.is_empty() && self.before.worst.contains_key(key(item));
        match self
            .before
            .looked_for(gap)
            .then(|| self.before.state(place))
            .flatten()
        {
            _ if was_dead => false,
            Some(Before::Sound) => {
                item.is_empty() || self.before.check.coverage.items.includes(item)
            }
            Some(Before::NoSubject { .. }) => place.0 == SubjectKind::Page || !gap.lasting,
            Some(Before::Absent) => place.0 == SubjectKind::Page && !gap.lasting,
            Some(Before::Unusable | Before::Unread(_)) | None => false,
        }
    }

    /// The pages under which the baseline has a finding that the target looked for, and does not have.
    fn fixed(&self) -> Option<Difference> {
        self.before.check.findings.first()?;
        let remaining: HashSet<Identity> = self
            .now
            .check
            .findings
            .iter()
            .map(|finding| self.old_identity(finding))
            .collect();
        let can_vanish = checks::find(self.id()).is_some_and(|check| check.gone.is_some());
        let is_fixed = |old: &&Finding| {
            let (place, item) = (place_of(old), old.item.as_deref().unwrap_or_default());
            let remains = match self.before.check.coverage.has_only_the_worst {
                false => remaining.contains(&(&*old.fault.code, place, old.item_key())),
                true => self.now.worst.contains_key(key(&old.page)),
            };
            let state = if old.fault.links {
                self.now.state_of_link(place, item)
            } else {
                self.now.state(place)
            };
            let was_judged =
                state == Some(Before::Sound) || state == Some(Before::Absent) && !can_vanish;
            !remains && was_judged && self.now.gap(place, item).is_none()
        };
        let pages: BTreeSet<&str> = self
            .before
            .check
            .findings
            .iter()
            .filter(is_fixed)
            .map(|old| &*old.page)
            .collect();
        (!pages.is_empty()).then(|| Difference {
            check: self.id().to_string(),
            pages: pages.into_iter().map(str::to_owned).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::checks::changes::{Before, Changes};
    use crate::compare::compare;
    use crate::compare::testing::{finding, judged, page, scan};
    use crate::snapshot::{Finding, Snapshot};

    fn site(check: &str, found: &[Finding]) -> Snapshot {
        judged(scan(["/", "/a"].map(page)), check, found.iter().cloned())
    }

    fn changes(before: &Snapshot, now: &Snapshot) -> Changes {
        compare(before, now, &Default::default(), None)
    }

    fn befores(before: &Snapshot, now: &Snapshot) -> Vec<Before> {
        changes(before, now)
            .new
            .into_iter()
            .map(|new| new.before)
            .collect()
    }

    #[test]
    fn findings_are_new_known_or_fixed_by_their_items() {
        let image = |name| finding("page/claims:no-alt", "/a", Some(name));
        let found = changes(
            &site("page/claims", &[image("x"), image("y")]),
            &site("page/claims", &[image("y"), image("z")]),
        );
        assert_eq!(
            (
                found.new.len(),
                found.new[0].finding.item.as_deref(),
                &found.known[..]
            ),
            (1, Some("z"), &[(0, 0)][..])
        );
        assert_eq!(found.summary.unwrap().fixed[0].pages, ["/a"]);
    }

    #[test]
    fn a_new_finding_says_what_the_baseline_had() {
        let now = site("page/h1", &[finding("page/h1:several", "/a", None)]);
        assert_eq!(befores(&site("page/h1", &[]), &now), [Before::Sound]);
        assert_eq!(
            befores(
                &site("page/h1", &[finding("page/h1:none", "/a", None)]),
                &now
            ),
            [Before::Unusable]
        );
        assert_eq!(
            befores(&judged(scan([page("/")]), "page/h1", []), &now),
            [Before::NoSubject { as_usual: false }]
        );
        assert!(matches!(
            befores(
                &site("page/h1", &[finding("page/h1:unread", "/a", None)]),
                &now
            )[..],
            [Before::Unread(_)]
        ));
    }

    #[test]
    fn nothing_is_new_where_the_baseline_did_not_look() {
        let now = site("page/h1", &[finding("page/h1:none", "/a", None)]);
        let mut sampled = judged(scan([page("/")]), "page/h1", []);
        sampled.discovered.push("/a/".into());
        assert_eq!(befores(&sampled, &now), []);
        let mut older = site("page/h1", &[]);
        older.checks[0].coverage.looked_for = vec!["several".into()];
        assert_eq!(befores(&older, &now), []);
    }

    #[test]
    fn a_gap_is_a_doubt_unless_it_always_was_one() {
        let gap = |lasting| {
            site(
                "page/h1",
                &[Finding {
                    lasting,
                    ..finding("page/h1:unread", "/a", None)
                }],
            )
        };
        let doubts = |before: &Snapshot| changes(before, &gap(true)).doubts.len();
        assert_eq!(
            [
                doubts(&site("page/h1", &[])),
                doubts(&gap(false)),
                doubts(&gap(true))
            ],
            [1, 1, 0]
        );
    }
}
