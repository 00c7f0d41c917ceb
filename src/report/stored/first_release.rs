//! Reports from before faults had codes. They keep one finding for each check and page, and no coverage.

use std::collections::HashSet;

use crate::report::{
    Coverage, Finding, Items, LookedFor, Outcome, Page, PageKind, PageSummary, Scope, Sight,
    Subject,
};

/// Gives the findings their subjects, and works out what the check looked at.
pub fn migrate(
    scope: Scope,
    summary: PageSummary,
    findings: &mut [Finding],
    pages: &[Page],
    root: &str,
) -> Coverage {
    for finding in findings.iter_mut() {
        // Such a report does not say whether a gap would last. Taken so, it changes no verdict on an unchanged site.
        finding.lasting = finding.outcome == Outcome::Unknown;
        if scope != Scope::Site {
            finding.subject = Subject::page(&finding.page);
        } else if *finding.page != *root {
            finding.item = Some(finding.page.clone());
        }
    }

    let with_findings = findings.iter().map(|finding| &*finding.page);
    let named: HashSet<&str> = with_findings
        .chain(summary.passed_pages.iter().map(String::as_str))
        .collect();
    let sight_of = |path: &str| match summary.other_pages {
        _ if named.contains(path) => Sight::Judged,
        Outcome::Info => Sight::Absent,
        Outcome::Skip => Sight::Skipped,
        _ => Sight::Judged,
    };
    let sight_of_page = |page: &Page| match (scope, page.kind) {
        (Scope::Paths, _) | (_, PageKind::Html | PageKind::Unknown) => sight_of(&page.path),
        _ if named.contains(page.path.as_str()) => Sight::Judged,
        _ => Sight::Skipped,
    };
    let took_a_sample = scope == Scope::Site
        && summary.other_pages == Outcome::Skip
        && !summary.passed_pages.is_empty();
    let items = if took_a_sample {
        let mut judged: Vec<String> = named.iter().map(|path| (*path).to_owned()).collect();
        judged.sort();
        Items::Only(judged)
    } else {
        Items::default()
    };

    Coverage {
        site: sight_of(root),
        pages: if scope == Scope::Site {
            Vec::new()
        } else {
            pages.iter().map(sight_of_page).collect()
        },
        others: Vec::new(),
        items,
        file: None,
        unread: Vec::new(),
        faults: LookedFor::FirstRelease(summary),
    }
}
