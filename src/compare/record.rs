//! One side's result of one check, indexed so that it can say what it knows of any subject.

use foldhash::{HashMap, HashSet};

use crate::checks::changes::Before;
use crate::diff::side::Side;
use crate::snapshot::{CheckResult, CoverageState, Finding, Outcome, PageKind, Scope, SubjectKind};
use crate::util::thresholds::is_most;
use crate::web::page_path::key;

/// A subject as one side names it.
pub type Place<'a> = (SubjectKind, &'a str);

pub const SITE: Place = (SubjectKind::Site, "");

/// A finding's fault, subject and item.
pub type Identity<'a> = (&'a str, Place<'a>, &'a str);

pub fn place_of(finding: &Finding) -> Place<'_> {
    (finding.subject.kind, finding.subject.key())
}

pub struct Record<'a> {
    pub check: &'a CheckResult,
    side: &'a Side<'a>,
    pub findings: HashMap<Identity<'a>, &'a Finding>,
    /// The worst outcome that is filed under each page.
    pub worst: HashMap<&'a str, Outcome>,
    unusable: HashSet<Place<'a>>,
    gaps: HashMap<(Place<'a>, &'a str), &'a Finding>,
    others: HashSet<Place<'a>>,
    pub most_pages_pass: bool,
    /// For each fault and item, how many pages have it.
    pages_with: HashMap<(&'a str, &'a str), usize>,
}

impl<'a> Record<'a> {
    pub fn new(check: &'a CheckResult, side: &'a Side<'a>) -> Self {
        let (findings, coverage) = (check.findings.iter(), &check.coverage);
        let (mut worst, mut pages_with) = (HashMap::default(), HashMap::default());
        for finding in &check.findings {
            if finding.item.is_some() && finding.subject.kind == SubjectKind::Page {
                *pages_with
                    .entry((&*finding.fault.code, finding.item_key()))
                    .or_default() += 1;
            }
            let outcome = worst.entry(key(&finding.page)).or_insert(finding.outcome);
            *outcome = finding.outcome.min(*outcome);
        }
        let looked_at = || {
            side.target
                .pages
                .iter()
                .zip(&coverage.pages)
                .filter(|(_, coverage_state)| **coverage_state != CoverageState::Skipped)
        };
        let passing = looked_at().filter(|(page, coverage_state)| {
            **coverage_state == CoverageState::Judged && !worst.contains_key(key(&page.path))
        });
        Self {
            check,
            side,
            findings: findings
                .clone()
                .map(|finding| {
                    (
                        (&*finding.fault.code, place_of(finding), finding.item_key()),
                        finding,
                    )
                })
                .collect(),
            unusable: findings
                .filter(|finding| finding.fault.total)
                .map(place_of)
                .collect(),
            gaps: coverage
                .unread
                .iter()
                .map(|gap| ((place_of(gap), key_of_item(gap)), gap))
                .collect(),
            others: coverage
                .others
                .iter()
                .map(|subject| (subject.kind, subject.key()))
                .collect(),
            most_pages_pass: is_most(passing.count(), looked_at().count()),
            worst,
            pages_with,
        }
    }

    /// Or on the only one.
    pub fn is_on_several_pages(&self, fault: &'a str, item: &'a str) -> bool {
        self.pages_with
            .get(&(fault, item))
            .is_some_and(|&pages| pages > 1 || self.side.target.html_pages().nth(1).is_none())
    }

    pub fn looked_for(&self, finding: &Finding) -> bool {
        finding.outcome == Outcome::Unknown
            || self.check.coverage.looked_for.contains(&finding.fault.code)
    }

    /// What kept this side from reading the subject, or this item of it.
    pub fn gap(&self, place: Place, item: &str) -> Option<&'a Finding> {
        if self.gaps.is_empty() {
            return None;
        }
        let on = |place: Place, item: &str| self.gaps.get(&(place, item)).copied();
        let on_site = || on(SITE, "").filter(|_| !self.judges_apart(place));
        let on_linked_page = || on((SubjectKind::Page, key(item)), "").filter(|_| !item.is_empty());
        on(place, key(item))
            .or_else(|| on(place, ""))
            .or_else(on_site)
            .or_else(on_linked_page)
    }

    /// Whether the subject has a result that does not rest on the site's.
    fn judges_apart(&self, (kind, _): Place) -> bool {
        matches!(kind, SubjectKind::Action | SubjectKind::Call)
            || matches!(kind, SubjectKind::Page | SubjectKind::ManyPages)
                && !self.check.coverage.pages.is_empty()
    }

    /// What this side had on a subject. Nothing if it did not look.
    pub fn state(&self, place: Place) -> Option<Before> {
        let of_site = || self.by_coverage(SITE, self.check.coverage.site);
        match place.0 {
            SubjectKind::Site => of_site(),
            SubjectKind::Page if self.judges_apart(place) => self.state_of_page(place),
            SubjectKind::Page | SubjectKind::ManyPages => of_site(),
            _ if self.others.contains(&place) => self.by_coverage(place, CoverageState::Judged),
            SubjectKind::Action | SubjectKind::Call => Some(Before::NoSubject { as_usual: true }),
            SubjectKind::File
            | SubjectKind::Operation
            | SubjectKind::Schema
            | SubjectKind::Tool => {
                let passed = of_site()? == Before::Sound && self.check.findings.is_empty();
                Some(Before::NoSubject { as_usual: !passed })
            }
        }
    }

    fn state_of_page(&self, place: Place) -> Option<Before> {
        let is_new = Some(Before::NoSubject {
            as_usual: !self.most_pages_pass,
        });
        let Some(number) = self.side.place(place.1) else {
            return is_new.filter(|_| !self.side.names(place.1));
        };
        let page = &self.side.target.pages[number];
        match self.check.coverage.of_page(number) {
            // What lay behind the error is not known.
            _ if page.is_server_error() => None,
            CoverageState::Skipped if page.kind != PageKind::Html => is_new,
            coverage_state => self.by_coverage(place, coverage_state),
        }
    }

    fn by_coverage(&self, place: Place, coverage_state: CoverageState) -> Option<Before> {
        match coverage_state {
            CoverageState::Judged if self.unusable.contains(&place) => Some(Before::Unusable),
            CoverageState::Judged => Some(Before::Sound),
            CoverageState::Absent => Some(Before::Absent),
            CoverageState::Elsewhere | CoverageState::Skipped => None,
        }
    }

    /// The same for a link, which rests on its target as well as on its source.
    pub fn state_of_link(&self, source: Place, target: &str) -> Option<Before> {
        let of_source = self.state(source);
        if matches!(of_source, Some(Before::NoSubject { .. })) {
            return of_source;
        }
        let judges_targets = self.check.scope == Scope::Paths;
        if !self.check.coverage.items.includes(target)
            || judges_targets && self.side.left_out(target)
        {
            return None;
        }
        let target_worked = judges_targets
            && self
                .side
                .page(target)
                .is_some_and(|page| page.kind != PageKind::Broken);
        if target_worked {
            Some(Before::Sound)
        } else {
            of_source
        }
    }
}

/// A gap has no fault to say whether its item is a page, so it is always taken for one.
fn key_of_item(gap: &Finding) -> &str {
    gap.item.as_deref().map_or("", key)
}
