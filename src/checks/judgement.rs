//! What a judge returns, and the ways of building it.

use url::Url;

use super::reproduce::Show;
use super::snippets::Fix;
use crate::collect::{Content, Evidence, Fetched, Page, PageFacts};
use crate::common::text::count;
use crate::report::{Basis, Outcome};

/// One outcome, with what was seen.
#[derive(Clone)]
pub struct Seen {
    pub outcome: Outcome,
    /// The fault in a few fixed words, by which findings are grouped.
    pub cause: &'static str,
    pub observation: String,
    /// The file that it is about, when that is not the page.
    pub url: Option<Box<Url>>,
    pub line: Option<u32>,
    /// Replaces the check's usual way of showing a fault.
    pub show: Option<Show>,
}

impl Seen {
    fn new(outcome: Outcome, cause: &'static str, observation: impl Into<String>) -> Self {
        Self {
            outcome,
            cause,
            observation: observation.into(),
            url: None,
            line: None,
            show: None,
        }
    }

    pub fn pass(observation: impl Into<String>) -> Self {
        Self::new(Outcome::Pass, "", observation)
    }

    pub fn info(observation: impl Into<String>) -> Self {
        Self::new(Outcome::Info, "", observation)
    }

    pub fn skip(observation: impl Into<String>) -> Self {
        Self::new(Outcome::Skip, "", observation)
    }

    pub fn unknown(observation: impl Into<String>) -> Self {
        Self::new(Outcome::Unknown, "could not be measured", observation)
    }

    pub fn warn(cause: &'static str, observation: impl Into<String>) -> Self {
        Self::new(Outcome::Warn, cause, observation)
    }

    pub fn fail(cause: &'static str, observation: impl Into<String>) -> Self {
        Self::new(Outcome::Fail, cause, observation)
    }

    /// `unknown` for a file that could not be read, else a failure.
    pub fn unusable<T>(evidence: &Evidence, cause: &'static str, file: &Fetched<T>) -> Self {
        let observation = file.describe(&evidence.scope);
        let seen = if file.is_unknown() {
            Self::unknown(observation)
        } else {
            Self::fail(cause, observation)
        };
        seen.about(&file.url).showing(if file.is_malformed() {
            Show::Start
        } else {
            Show::Status
        })
    }

    pub fn about(self, url: &Url) -> Self {
        Self {
            url: Some(Box::new(url.clone())),
            ..self
        }
    }

    pub fn at_line(self, line: impl Into<Option<u32>>) -> Self {
        Self {
            line: line.into(),
            ..self
        }
    }

    pub fn showing(self, show: Show) -> Self {
        Self {
            show: Some(show),
            ..self
        }
    }

    /// Adds a sentence.
    pub fn adding(mut self, more: impl AsRef<str>) -> Self {
        if !more.as_ref().is_empty() {
            self.observation = format!("{}. {}", self.observation, more.as_ref());
        }
        self
    }

    pub fn is_finding(&self) -> bool {
        self.outcome < Outcome::Pass
    }

    /// The first of those with the worst outcome.
    pub fn worst(all: impl IntoIterator<Item = Self>) -> Option<Self> {
        all.into_iter().min_by_key(|seen| seen.outcome)
    }
}

pub struct Judgement {
    /// Of the site as a whole. A fault here is reported on the root.
    pub site: Seen,
    /// The pages that fail, warn or are unknown.
    pub pages: Vec<(String, Seen)>,
    pub judged: usize,
    pub passed_pages: Vec<String>,
    /// Set when it is not the site's own outcome.
    pub other_pages: Option<Outcome>,
    pub basis: Option<Basis>,
    pub fix: Option<Fix>,
}

impl From<Seen> for Judgement {
    fn from(site: Seen) -> Self {
        Self {
            site,
            pages: Vec::new(),
            judged: 0,
            passed_pages: Vec::new(),
            other_pages: None,
            basis: None,
            fix: None,
        }
    }
}

impl Judgement {
    /// Judges every HTML page; `judge` gives a page's fault. `healthy` completes "N pages: …".
    pub fn of_pages(
        evidence: &Evidence,
        healthy: &str,
        judge: impl Fn(&Page, &PageFacts) -> Option<Seen>,
    ) -> Self {
        let mut judgement = Self::from(Seen::pass(""));
        for page in &evidence.crawl.pages {
            let seen = match (&page.visit.content, evidence.facts_of(page)) {
                (_, Some(facts)) => judge(page, facts),
                (Content::Unknown(why), _) => Some(unread(why)),
                _ => continue,
            };
            judgement.judged += 1;
            judgement
                .pages
                .extend(seen.map(|seen| (page.path.clone(), seen)));
        }
        judgement.site.observation = format!("{} read: {healthy}", count(judgement.judged, "page"));
        judgement
    }

    /// For something that few pages have; `judge` gives nothing for a page without it.
    pub fn of_some_pages(
        evidence: &Evidence,
        healthy: &str,
        absent: &str,
        judge: impl Fn(&Page, &PageFacts) -> Option<Seen>,
    ) -> Self {
        let mut judgement = Self::of_pages(evidence, "", judge);
        let (passed, faults): (Vec<_>, _) = judgement
            .pages
            .into_iter()
            .partition(|(_, seen)| seen.outcome == Outcome::Pass);
        judgement.pages = faults;
        judgement.site = if passed.is_empty() {
            Seen::info(absent)
        } else {
            Seen::pass(format!("{}: {healthy}", count(passed.len(), "page")))
        };
        if passed.len() + judgement.pages.len() < judgement.judged || passed.is_empty() {
            judgement.other_pages = Some(Outcome::Info);
            judgement.passed_pages = passed.into_iter().map(|(page, _)| page).collect();
        }
        judgement
    }

    /// Fails each key page that the policy `expects` something of, and that is no page at all.
    pub fn with_missing_pages(
        mut self,
        evidence: &Evidence,
        expects: impl Fn(&str) -> bool,
    ) -> Self {
        let is_missing = |page: &&Page| {
            evidence.facts_of(page).is_none() && !matches!(page.visit.content, Content::Unknown(_))
        };
        for page in evidence
            .crawl
            .pages
            .iter()
            .filter(|page| page.is_key && expects(&page.path))
            .filter(is_missing)
        {
            let status = page
                .visit
                .status
                .map(|status| format!(" (status {status})"))
                .unwrap_or_default();
            let seen = Seen::fail(
                "the page is not there",
                format!(
                    "The policy expects content here, and no HTML page of its own is served{status}"
                ),
            );
            self.pages
                .push((page.path.clone(), seen.showing(Show::Status)));
        }
        self
    }

    /// The worst finding of each page, by path. The site's own is the root's.
    pub fn findings<'a>(&'a self, root: &'a str) -> Vec<(&'a str, &'a Seen)> {
        let of_site = self.site.is_finding().then_some((root, &self.site));
        let mut findings: Vec<_> = of_site
            .into_iter()
            .chain(self.pages.iter().map(|(page, seen)| (page.as_str(), seen)))
            .collect();
        findings.sort_by_key(|(page, seen)| (*page, seen.outcome));
        findings.dedup_by_key(|(page, _)| *page);
        findings
    }

    /// Marks a result that only production's edge may supply.
    pub fn at_edge(self, is_edge: bool) -> Self {
        Self {
            basis: is_edge.then_some(Basis::Edge),
            ..self
        }
    }

    pub fn fixed_by(self, fix: impl Into<Option<Fix>>) -> Self {
        Self {
            fix: fix.into(),
            ..self
        }
    }
}

pub fn unread(why: &str) -> Seen {
    Seen::unknown(format!("The page could not be read: {why}")).showing(Show::Status)
}
