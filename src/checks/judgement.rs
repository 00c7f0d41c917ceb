//! What a judge returns: all that it found, and apart from that what it looked at.

use super::check::Fault;
use super::observation::Observation;
use super::reproduce::Show;
use super::snippets::Fix;
use crate::crawl::{Content, Evidence, Page, PageFacts};
use crate::snapshot::Outcome::{self};
use crate::snapshot::{Basis, CoverageState, Items, Subject};
use crate::util::text::count;

pub const NO_PAGE: Fault = Fault {
    code: "no-page",
    sentence: "the page is not there",
    effect: "Agents cannot read what the policy expects on this page.",
    fix: "Restore the page, or change its `path` in the policy.",
    total: true,
    show: Some(Show::Status),
    ..Fault::BROKEN
};

#[derive(Default)]
pub struct Judgement {
    /// What is said when nothing is found.
    pub summary: Observation,
    /// The faults, and what could not be read.
    pub found: Vec<Observation>,
    pub site: CoverageState,
    /// One for each page of the crawl; empty for a check of the site alone.
    pub pages: Vec<CoverageState>,
    pub others: Vec<Subject>,
    pub items: Items,
    /// The file that the site's result rests on.
    pub file: Option<String>,
    pub basis: Option<Basis>,
    pub fix: Option<Fix>,
}

/// Of the site as a whole.
impl From<Observation> for Judgement {
    fn from(seen: Observation) -> Self {
        let site = match seen.outcome {
            Outcome::Info => CoverageState::Absent,
            Outcome::Skip if seen.elsewhere => CoverageState::Elsewhere,
            Outcome::Skip => CoverageState::Skipped,
            _ => CoverageState::Judged,
        };
        let (summary, found) = match seen.fault {
            Some(_) => (Observation::pass("Nothing else was found"), vec![seen]),
            None => (seen, Vec::new()),
        };
        Self {
            summary,
            found,
            site,
            ..Self::default()
        }
    }
}

impl Judgement {
    /// Of the site, with `otherwise` for when nothing is found.
    pub fn of_site(found: impl IntoIterator<Item = Observation>, otherwise: Observation) -> Self {
        Self::from(otherwise).and(found)
    }

    /// Judges every HTML page. `healthy` completes "N pages read: …".
    pub fn of_pages<Found: IntoIterator<Item = Observation>>(
        evidence: &Evidence,
        healthy: &str,
        judge: impl Fn(&Page, &PageFacts) -> Found,
    ) -> Self {
        Self::of_some_pages(evidence, healthy, healthy, |page, facts| {
            Some(judge(page, facts))
        })
    }

    /// For something that not every page has. `judge` gives nothing for a page without it, and `absent` is said if none has it.
    pub fn of_some_pages<Found: IntoIterator<Item = Observation>>(
        evidence: &Evidence,
        healthy: &str,
        absent: &str,
        judge: impl Fn(&Page, &PageFacts) -> Option<Found>,
    ) -> Self {
        let (mut found, mut pages) = (Vec::new(), Vec::new());
        for page in &evidence.crawl.pages {
            let on_page = |seen: Observation| seen.on(Subject::page(&page.path));
            pages.push(
                match (
                    evidence.facts_of(page).map(|facts| judge(page, facts)),
                    &page.visit.content,
                ) {
                    (Some(Some(faults)), _) => {
                        found.extend(faults.into_iter().map(on_page));
                        CoverageState::Judged
                    }
                    (Some(None), _) => CoverageState::Absent,
                    (None, Content::Unknown(why)) => {
                        found.push(on_page(Observation::unread(
                            "The page could not be read",
                            why,
                        )));
                        CoverageState::Skipped
                    }
                    (None, _) => CoverageState::Skipped,
                },
            );
        }
        let summary = match pages
            .iter()
            .filter(|coverage_state| **coverage_state == CoverageState::Judged)
            .count()
        {
            0 if healthy != absent => Observation::info(absent),
            judged => Observation::pass(format!("{} read: {healthy}", count(judged, "page"))),
        };
        Self {
            found,
            pages,
            ..summary.into()
        }
    }

    /// Adds what was found. A fault shows that there was something to judge.
    pub fn and(mut self, found: impl IntoIterator<Item = Observation>) -> Self {
        self.found
            .extend(found.into_iter().filter(|seen| seen.fault.is_some()));
        if self.site == CoverageState::Absent
            && self.found.iter().any(|seen| seen.outcome.is_fault())
        {
            self.site = CoverageState::Judged;
        }
        self
    }

    /// Fails each key page that the policy `expects` something of, and that is no page at all.
    pub fn with_missing_pages(
        mut self,
        evidence: &Evidence,
        expects: impl Fn(&str) -> bool,
    ) -> Self {
        for (page, coverage_state) in evidence.crawl.pages.iter().zip(&mut self.pages) {
            let is_missing = evidence.facts_of(page).is_none()
                && !matches!(page.visit.content, Content::Unknown(_));
            if page.is_key && is_missing && expects(&page.path) {
                let status = page
                    .visit
                    .status
                    .map(|status| format!(" (status {status})"))
                    .unwrap_or_default();
                let seen = NO_PAGE.seen(format!(
                    "The policy expects content here, and no HTML page of its own is served{status}"
                ));
                self.found
                    .push(seen.on(Subject::page(&page.path)).because_of(&page.path));
                *coverage_state = CoverageState::Judged;
            }
        }
        self
    }

    /// `crawl/status` says which pages could not be read, and a check that adds nothing to that need not repeat it.
    pub fn leaving_unread_pages_to_others(mut self, evidence: &Evidence) -> Self {
        let is_on_an_unread_page = |seen: &Observation| {
            seen.subject
                .as_ref()
                .and_then(|subject| evidence.page(&subject.name))
                .is_some_and(|page| page.facts().is_none())
        };
        self.found.retain(|seen| !is_on_an_unread_page(seen));
        self
    }

    pub fn resting_on(mut self, file: impl Into<Option<String>>) -> Self {
        self.file = file.into();
        self
    }

    /// Marks a result that only production's edge may supply.
    pub fn at_edge(mut self, is_edge: bool) -> Self {
        self.basis = is_edge.then_some(Basis::Edge);
        self
    }

    pub fn fixed_by(mut self, fix: impl Into<Option<Fix>>) -> Self {
        self.fix = fix.into();
        self
    }
}
