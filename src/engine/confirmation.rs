//! What blocks is asked for once more, since a host may give a wrong answer in passing: a 404, or half a page.

use std::collections::{HashMap, HashSet};

use url::Url;

use crate::crawl::{MirrorPattern, Viewer};
use crate::report::{Target, Violation};
use crate::snapshot::{Finding, Kind, SubjectKind};
use crate::util::limits::ASKED_AGAIN;

/// It is kept from one scan of a site to the next, since what two scans have found needs no more asking.
#[derive(Default)]
pub struct Confirmation {
    found_before: HashSet<String>,
}

impl Confirmation {
    /// A path that a violation rests on, and that the host answers otherwise now.
    pub async fn unsteady_path(&self, target: &Target, viewer: &Viewer) -> Option<String> {
        if target.snapshot.kind == Kind::Directory {
            return None;
        }
        let (scope, fetcher) = viewer.scope_and_fetcher();
        let findings = self.unconfirmed(target);
        let paths = findings
            .iter()
            .flat_map(|finding| paths_behind(finding, target));
        let urls: Vec<Url> = paths.map(|path| scope.url_of(&path)).collect();
        // A file that was not found leaves no path in a finding about the site or an API.
        let may_lack_a_file = findings.iter().any(|finding| {
            !matches!(
                finding.subject.kind,
                SubjectKind::Page | SubjectKind::ManyPages
            )
        });
        let mut url = fetcher
            .first_to_answer_otherwise(&urls, may_lack_a_file)
            .await?;
        url.set_query(None);
        Some(scope.label(&url))
    }

    pub fn remember(&mut self, target: &Target) {
        self.found_before
            .extend(target.verdict.violations.iter().map(id));
    }

    pub fn confirms(&self, violation: &Violation) -> bool {
        !self.found_before.is_empty() && self.found_before.contains(&id(violation))
    }

    /// The first of each cause, then the second of each, and so on.
    fn unconfirmed<'a>(&self, target: &'a Target) -> Vec<&'a Finding> {
        let mut counts = HashMap::new();
        let mut ranked: Vec<(usize, &Finding)> = Vec::new();
        for violation in target
            .verdict
            .violations
            .iter()
            .filter(|violation| !self.confirms(violation))
        {
            let rank = counts
                .entry(violation.cause())
                .and_modify(|count| *count += 1)
                .or_insert(0);
            ranked.push((*rank, &violation.finding));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked
            .into_iter()
            .take(ASKED_AGAIN)
            .map(|(_, finding)| finding)
            .collect()
    }
}

fn id(violation: &Violation) -> String {
    violation.finding.id(&violation.rule)
}

/// With the places where their mirrors may be. Those that the scan never asked for are passed over later.
fn paths_behind(finding: &Finding, target: &Target) -> Vec<String> {
    let spot = finding.spot.as_ref().map(|spot| &spot.path);
    let named = [&finding.page, &finding.subject.name]
        .into_iter()
        .chain(&finding.item)
        .chain(&finding.origin)
        .chain(spot);
    let mut paths = Vec::new();
    for path in named.filter(|text| text.starts_with('/')) {
        paths.push(path.to_string());
        paths.extend(
            target
                .snapshot
                .page(path)
                .and_then(|page| page.mirror.clone()),
        );
        paths.extend(MirrorPattern::ALL.map(|pattern| pattern.path(path)));
    }
    paths
}
