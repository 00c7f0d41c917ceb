//! Before a finding on a served site blocks, what it rests on is fetched again, and every rule is run again.
//!
//! All other answers are replayed from the first scan's recording, so this costs requests only for what would block.

use anyhow::Result;
use url::Url;

use crate::crawl::{MirrorPattern, Viewer};
use crate::diff::page_diff::PageDiff;
use crate::diff::unsteady::UnsteadyText;
use crate::gate::{Noise, rests_on_other_pages_links};
use crate::report::{Target, Violation};
use crate::snapshot::{Finding, Kind, Page, Snapshot, SubjectKind};
use crate::util::escape::{Piece, pieces};
use crate::util::limits::{ASKED_AGAIN, CONFIRMING_REQUESTS, CONFIRMING_ROUNDS};

/// A scan with its verdict, from which no noise has been left out.
pub trait Look {
    fn target(&self) -> &Target;
    fn viewer(&self) -> Option<&Viewer>;
    fn baseline(&self) -> Option<&Snapshot>;
}

#[derive(Default)]
pub struct Confirmation {
    pub noise: Noise,
    pub unsteady_text: UnsteadyText,
    /// The host answered otherwise at least once.
    pub was_judged_again: bool,
    /// The rounds or the requests ran out with nothing confirmed, and something still in question.
    pub is_undecided: bool,
}

/// Gives the last look. `look_again` judges the recorded answers anew. With `asks_for_the_root`, each round shows whether
/// another deployment has taken this one's place.
pub async fn confirm<L: Look>(
    mut look: L,
    asks_for_the_root: bool,
    look_again: impl AsyncFn(L) -> Result<L>,
) -> Result<(L, Confirmation)> {
    let mut found = Confirmation::default();
    let is_served = look.target().snapshot.kind != Kind::Directory;
    let Some(viewer) = look.viewer().filter(|_| is_served).cloned() else {
        return Ok((look, found));
    };
    let (scope, fetcher) = viewer.scope_and_fetcher();
    let (root, most_requests) = (
        scope.url_of(&look.target().snapshot.site.root),
        fetcher.requests() + CONFIRMING_REQUESTS,
    );
    let mut spent_on_replays = 0;
    found.noise.observe(look.target(), &[]);
    for round in 0.. {
        let asked = found.noise.unconfirmed(&look.target().verdict);
        if asked.is_empty() || look.viewer().is_none() {
            break;
        }
        if round == CONFIRMING_ROUNDS
            || fetcher.requests() >= most_requests + spent_on_replays
            || fetcher.deadline_reached()
        {
            found.is_undecided = found.noise.leaves_undecided(&look.target().verdict);
            break;
        }
        let paths = asked
            .iter()
            .flat_map(|violation| paths_behind(&violation.finding, look.target()));
        let lacks_a_link = asked
            .iter()
            .any(|violation| rests_on_other_pages_links(&violation.rule, &violation.finding));
        let linking = if lacks_a_link {
            changed_pages(&look)
        } else {
            Vec::new()
        };
        let urls: Vec<Url> = paths
            .chain(linking)
            .map(|path| scope.url_of(&path))
            .chain(asks_for_the_root.then(|| root.clone()))
            .collect();
        if fetcher
            .ask_again(&root, &urls, asked.iter().any(may_lack_a_file))
            .await
            && !fetcher.deadline_reached()
        {
            let Snapshot {
                pages, discovered, ..
            } = &look.target().snapshot;
            let (pages, discovered, requests) =
                (pages.clone(), discovered.clone(), fetcher.requests());
            look = look_again(look).await?;
            // Only the first has to fetch what was too much to record.
            if !std::mem::replace(&mut found.was_judged_again, true) {
                spent_on_replays = fetcher.requests() - requests;
            }
            found.unsteady_text.learn(&pages, &look.target().snapshot);
            found.noise.links_rotate |=
                have_swapped(&discovered, &look.target().snapshot.discovered);
        }
        if !fetcher.deadline_reached() && look.target().snapshot.cut_short.is_none() {
            found.noise.observe(look.target(), &asked);
        }
    }
    Ok((look, found))
}

/// One of the pages that read differently from the baseline had the link that is gone.
fn changed_pages(look: &impl Look) -> Vec<String> {
    let has_changed = |page: &&Page| {
        look.baseline()
            .and_then(|baseline| baseline.page(&page.path))
            .is_some_and(|old| {
                PageDiff::differs(old, page, |before, now| before.digest != now.digest)
            })
    };
    let snapshot = &look.target().snapshot;
    snapshot
        .html_pages()
        .filter(has_changed)
        .take(ASKED_AGAIN)
        .map(|page| page.path.clone())
        .chain([snapshot.site.root.clone()])
        .collect()
}

/// Each has a path that the other lacks. A passing error only takes some away.
fn have_swapped(before: &[String], now: &[String]) -> bool {
    let [before, now] = [before, now].map(foldhash::HashSet::from_iter);
    !before.is_subset(&now) && !now.is_subset(&before)
}

/// A file that was not found leaves no path in a finding about the site or an API.
fn may_lack_a_file(violation: &Violation) -> bool {
    !matches!(
        violation.finding.subject.kind,
        SubjectKind::Page | SubjectKind::ManyPages | SubjectKind::File
    )
}

/// Every path that it names, with the places where their mirrors may be. Those that the scan never asked for are passed over later.
fn paths_behind(finding: &Finding, target: &Target) -> Vec<String> {
    let quoted = pieces(&finding.observation)
        .into_iter()
        .filter_map(|piece| match piece {
            Piece::Quoted(text) => Some(text),
            _ => None,
        });
    let fields = [&finding.page, &finding.subject.name]
        .into_iter()
        .chain(&finding.item)
        .chain(&finding.origin)
        .chain(finding.spot.as_ref().map(|spot| &spot.path));
    let mut paths = Vec::new();
    for named in fields
        .map(|text| &**text)
        .chain(quoted)
        .filter(|text| text.starts_with('/'))
    {
        let path = named.split(['?', '#']).next().unwrap_or(named);
        paths.push(path.to_owned());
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
