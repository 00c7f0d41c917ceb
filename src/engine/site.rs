//! One site's way from its job to its verdict: scanned or taken from the cache, compared, gated, and redacted last.

use std::sync::Arc;

use anyhow::Result;
use tokio::time::Instant;

use super::baseline::{self, Baseline};
use super::cache::Cache;
use super::confirmation::Confirmation;
use super::scanner::{Job, Judged, Scanner};
use super::secrets::Secrets;
use crate::compare::compare;
use crate::crawl::{SavedSample, Viewer};
use crate::diff::readings;
use crate::gate::{self, Terms};
use crate::report::Target;
use crate::snapshot::{Kind, Snapshot};
use crate::sources::Finder;
use crate::util::text::quote;

const MOST_SCANS: usize = 3;

/// A site with its verdict. It still has to lose its secrets.
struct Gated {
    target: Target,
    viewer: Option<Viewer>,

    secrets: Vec<Secrets>,
    /// As it was before the gate.
    to_cache: Option<Snapshot>,
}

pub async fn scan_and_gate(
    scanner: &Scanner,
    mut job: Job,
    baseline: Option<Baseline<'_>>,
    cache: Option<&Cache>,
    terms: &Terms<'_>,
) -> Result<Target> {
    job.deadline = Some(Instant::now() + scanner.settings.time_allowed());
    let (saved, live) = match baseline {
        Some(Baseline::Saved(saved)) => (Some(saved), None),
        Some(Baseline::Live(live)) => (
            None,
            Some(Job {
                deadline: job.deadline,
                ..*live
            }),
        ),
        None => (None, None),
    };
    let cache = cache.filter(|_| live.is_none() && Cache::may_keep(&job, &scanner.settings));
    if let Some(cached) = cache.and_then(|cache| cache.get(&job.address.shown(), saved)) {
        return Ok(decide(
            Snapshot {
                name: job.name,
                ..cached
            },
            saved,
            terms,
        ));
    }
    let scan = async |doubts_any_error: bool| {
        let careful = |job: &Job| Job {
            doubts_any_error,
            ..job.clone()
        };
        match &live {
            Some(live) => against_live(scanner, careful(&job), careful(live), terms).await,
            None => against_saved(scanner, careful(&job), saved, cache.is_some(), terms).await,
        }
    };
    let mut gated = match job.extras.probes {
        // Action probes create records, so they are not played twice.
        Some(_) => scan(false).await?,
        None => until_steady(scan).await?,
    };
    if let Some((cache, target)) = cache.zip(gated.to_cache.take()) {
        cache.put(target);
    }
    Ok(gated.redacted())
}

/// Scans again for as long as the host takes back an answer that blocks. `scan` is told whether to doubt a 404 too.
async fn until_steady(scan: impl AsyncFn(bool) -> Result<Gated>) -> Result<Gated> {
    let (mut gated, mut look) = (scan(false).await?, Confirmation::default());
    for scans in 1.. {
        let Some(viewer) = &gated.viewer else { break };
        let Some(path) = look.unsteady_path(&gated.target, viewer).await else {
            break;
        };
        let unsteady = format!("The host gave two different answers for {}", quote(path));
        if scans == MOST_SCANS {
            if !gated
                .target
                .verdict
                .violations
                .iter()
                .any(|violation| look.confirms(violation))
            {
                gate::withhold(
                    &mut gated.target.verdict,
                    format!("{unsteady}, and no two of {scans} scans agreed on what blocks."),
                );
            }
            break;
        }
        look.remember(&gated.target);
        // The rest of the last scan is freed before the next begins.
        let Gated { secrets, .. } = { gated };
        gated = scan(true).await?;
        gated.secrets.extend(secrets);
        gated
            .target
            .snapshot
            .notes
            .push(format!("{unsteady}, so the site was scanned again."));
        gate::excuse_nothing(&mut gated.target.verdict);
    }
    Ok(gated)
}

impl Gated {
    fn redacted(self) -> Target {
        self.secrets.iter().fold(self.target, |target, secrets| {
            secrets.removed_from_target(target)
        })
    }
}

/// Scans the site and gates it, against a saved baseline or none.
async fn against_saved(
    scanner: &Scanner,
    job: Job,
    saved: Option<&Snapshot>,
    is_cached: bool,
    terms: &Terms<'_>,
) -> Result<Gated> {
    let Judged {
        mut target,
        secrets,
        viewer,
        ..
    } = scan_beside(scanner, job, saved).await?;
    let to_cache = is_cached.then(|| secrets.removed_from(target.clone()));
    let baseline = saved.map(|saved| secrets.restored_in(saved, &mut target));
    Ok(Gated {
        target: decide(target, baseline.as_deref(), terms),
        viewer,

        secrets: vec![secrets],
        to_cache,
    })
}

/// Scans the site, and with it the pages that a saved baseline has.
async fn scan_beside(scanner: &Scanner, mut job: Job, saved: Option<&Snapshot>) -> Result<Judged> {
    job.extras.saved_sample = saved.and_then(SavedSample::of).map(Arc::new);
    let mut underway = scanner.begin(job).await?;
    if let Some(saved) = saved {
        baseline::cover_saved(&mut underway, saved).await;
    }
    let finished = underway.finish().await;
    finished.check_selectors()?;
    let mut judged = finished.into_judged();
    let was_widened = judged.was_widened || !judged.target.site.beyond_horizon.is_empty();
    judged.target.run.widened_for = saved.filter(|_| was_widened).map(baseline::reach);
    Ok(judged)
}

async fn against_live(
    scanner: &Scanner,
    job: Job,
    baseline: Job,
    terms: &Terms<'_>,
) -> Result<Gated> {
    let note = baseline::shared_host_file(&job, &baseline);
    let (mut now, before) = baseline::scan_both(scanner, job, baseline).await?;
    now.target.notes.extend(note);
    let target = decide(now.target, Some(&before.target), terms);
    Ok(Gated {
        target,
        viewer: now.viewer,

        secrets: vec![now.secrets, before.secrets],
        to_cache: None,
    })
}

fn decide(snapshot: Snapshot, baseline: Option<&Snapshot>, terms: &Terms) -> Target {
    let built = baseline.filter(|baseline| baseline.kind == Kind::Directory);
    let finder = Finder::new(
        &snapshot,
        built.map(|baseline| &*baseline.url),
        terms.wanted,
        terms.places,
    );
    let changes = baseline.map(|baseline| {
        compare(
            baseline,
            &snapshot,
            terms.wanted,
            terms.repository.map(|repository| (repository, &finder)),
        )
    });
    let mut verdict = gate::apply(&snapshot, changes, &finder, terms);
    verdict.gate.baseline_note = baseline.and_then(|baseline| baseline_note(baseline, &snapshot));
    if let Some((baseline, comparison)) = baseline.zip(verdict.comparison.as_mut()) {
        let blocking = verdict
            .violations
            .iter()
            .chain(&verdict.consequences)
            .filter_map(|violation| violation.page())
            .collect();
        readings::add_lines(&mut comparison.readings, &blocking, baseline, &snapshot);
    }
    Target { snapshot, verdict }
}

/// What the baseline could not show, for the verdict's line.
fn baseline_note(baseline: &Snapshot, target: &Snapshot) -> Option<String> {
    let note = if baseline
        .not_observed
        .as_ref()
        .is_some_and(|unseen| unseen.leads_away)
    {
        "The baseline's root led away from the site, so it had nothing to lose."
    } else if baseline.html_pages().any(|page| page.content.is_none()) {
        "The baseline holds no text, so only the sizes of pages were compared: save the baseline again."
    } else if baseline.texts().any(|(_, text)| !text.summary().has_text) {
        "The baseline was read with credentials and holds only fingerprints, so the layout of code and edits within a block were not compared."
    } else if baseline.not_observed.is_none() && baseline.site.reading != target.site.reading {
        "The baseline was read under another `[reading]`, which may account for differences: save the baseline again."
    } else {
        return None;
    };
    Some(note.into())
}
