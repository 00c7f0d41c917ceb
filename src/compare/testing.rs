//! Small scans, built by hand for the unit tests of comparing and gating.

use crate::checks::{self, Fault};
use crate::snapshot::{
    CheckResult, Coverage, CoverageState, Finding, Kind, Outcome, Page, PageKind, Snapshot, Subject,
};

pub fn page(path: &str) -> Page {
    Page {
        path: path.into(),
        kind: PageKind::Html,
        status: Some(200),
        words: 200,
        characters: 1_000,
        ..Page::default()
    }
}

/// A whole crawl of these pages, with no checks.
pub fn scan(pages: impl IntoIterator<Item = Page>) -> Snapshot {
    let mut target = Snapshot {
        kind: Kind::Directory,
        ..Snapshot::default()
    };
    target.pages = pages.into_iter().collect();
    target.discovered = target
        .pages
        .iter()
        .filter(|page| !page.extra)
        .map(|page| page.path.clone())
        .collect();
    (target.site.root, target.site.crawl_complete) = ("/".into(), true);
    target
}

/// `name` is a check and a fault, as in `page/h1:none`.
pub fn finding(name: &str, path: &str, item: Option<&str>) -> Finding {
    let (id, code) = name.split_once(':').unwrap();
    let fault = checks::find(id)
        .unwrap()
        .faults
        .iter()
        .find(|fault| fault.code == code)
        .unwrap_or(&Fault::UNREAD);
    Finding {
        subject: Subject::page(path),
        item: item.map(Into::into),
        outcome: fault.outcome,
        ..Finding::new(fault.describe(), path, "Seen.")
    }
}

/// Adds a check that judged every page.
pub fn judged(
    mut target: Snapshot,
    id: &str,
    found: impl IntoIterator<Item = Finding>,
) -> Snapshot {
    let check = checks::find(id).unwrap();
    let (unread, findings): (Vec<Finding>, Vec<Finding>) = found
        .into_iter()
        .partition(|finding| finding.outcome == Outcome::Unknown);
    let coverage = Coverage {
        looked_for: check.faults.iter().map(|fault| fault.code.into()).collect(),

        site: CoverageState::Judged,
        pages: vec![CoverageState::Judged; target.pages.len()],
        unread,
        ..Coverage::default()
    };
    target.checks.push(CheckResult {
        id: id.into(),

        outcome: findings
            .iter()
            .map(|finding| finding.outcome)
            .min()
            .unwrap_or(Outcome::Pass),
        standing: check.standing,
        scope: check.scope,
        level: check.level,
        findings,
        coverage,
        ..CheckResult::default()
    });
    target
}
