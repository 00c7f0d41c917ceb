//! What blocks is asked for once more, since a host may give a wrong answer in passing: a 404, or half a page.

use crate::collect::{MirrorPattern, Viewer};
use crate::limits::ASKED_AGAIN;
use crate::report::{Finding, Kind, SubjectKind, Target};

/// A path that a violation rests on, and that the host answers otherwise now.
pub async fn unsteady_path(target: &Target, viewer: &Viewer) -> Option<String> {
    if target.kind == Kind::Directory {
        return None;
    }
    let findings = || target.violations.iter().map(|violation| &violation.finding);
    let paths: Vec<String> = findings()
        .take(ASKED_AGAIN)
        .flat_map(|finding| paths_behind(finding, target))
        .collect();
    // A file that was not found leaves no path in a finding about the site or an API.
    let may_lack_a_file = findings().any(|finding| {
        !matches!(
            finding.subject.kind,
            SubjectKind::Page | SubjectKind::ManyPages
        )
    });
    viewer
        .first_to_answer_otherwise(&paths, may_lack_a_file)
        .await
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
        paths.extend(target.page(path).and_then(|page| page.mirror.clone()));
        paths.extend(MirrorPattern::ALL.map(|pattern| pattern.path(path)));
    }
    paths
}
