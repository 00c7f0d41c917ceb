//! One site's way from its job to its verdict: scanned or taken from the cache, compared, gated, and redacted last.

use std::sync::Arc;

use anyhow::Result;

use super::baseline::{self, Baseline};
use super::cache::Cache;
use super::diffs;
use super::scanner::{Job, Judged, Scanner};
use crate::collect::Horizon;
use crate::compare::compare;
use crate::gate::{self, Terms};
use crate::report::Target;

pub async fn scan_and_gate(
    scanner: &Scanner,
    job: Job,
    baseline: Option<Baseline<'_>>,
    cache: Option<&Cache>,
    terms: &Terms<'_>,
) -> Result<Target> {
    let saved = match baseline {
        Some(Baseline::Live(baseline)) => {
            return against_live(scanner, job, *baseline, terms).await;
        }
        Some(Baseline::Saved(saved)) => Some(saved),
        None => None,
    };
    let cache = cache.filter(|_| Cache::may_keep(&job, &scanner.settings));
    if let Some(cached) = cache.and_then(|cache| cache.get(&job.address.shown(), saved)) {
        let mut target = decide(
            Target {
                name: job.name.clone(),
                ..cached
            },
            saved,
            terms,
        );
        // The cache holds no text, so a page that reads differently is asked for all the same.
        if let Some(saved) = saved.filter(|_| diffs::are_wanted(&target)) {
            let viewer = scanner.viewer(&job).await?.0.ok();
            diffs::add(
                &mut target,
                viewer.as_ref(),
                diffs::Side {
                    target: saved,
                    viewer: None,
                },
            )
            .await;
        }
        return Ok(target);
    }

    let Judged {
        mut target,
        secrets,
        viewer,
        ..
    } = scan_beside(scanner, job, saved).await?;
    if let Some(cache) = cache {
        cache.put(secrets.removed_from(target.clone()));
    }
    let saved = saved.map(|saved| secrets.restored_in(saved, &mut target));
    let mut target = decide(target, saved.as_deref(), terms);
    if let Some(saved) = &saved {
        diffs::add(
            &mut target,
            viewer.as_ref(),
            diffs::Side {
                target: saved,
                viewer: None,
            },
        )
        .await;
    }
    Ok(secrets.removed_from(target))
}

/// Scans the site, and with it the pages that a saved baseline has.
async fn scan_beside(scanner: &Scanner, mut job: Job, saved: Option<&Target>) -> Result<Judged> {
    job.extras.horizon = saved.and_then(Horizon::of).map(Arc::new);
    let mut underway = scanner.begin(job).await?;
    if let Some(saved) = saved {
        baseline::cover_saved(&mut underway, saved).await;
    }
    let mut judged = underway.finish().await.into_judged();
    let was_widened = judged.was_widened || !judged.target.site.beyond_horizon.is_empty();
    judged.target.run.widened_for = saved.filter(|_| was_widened).map(baseline::reach);
    Ok(judged)
}

async fn against_live(
    scanner: &Scanner,
    job: Job,
    baseline: Job,
    terms: &Terms<'_>,
) -> Result<Target> {
    let note = baseline::shared_host_file(&job, &baseline);
    let (now, before) = baseline::scan_both(scanner, job, baseline).await?;
    let mut target = decide(now.target, Some(&before.target), terms);
    diffs::add(
        &mut target,
        now.viewer.as_ref(),
        diffs::Side {
            target: &before.target,
            viewer: before.viewer.as_ref(),
        },
    )
    .await;
    target.notes.extend(note);
    Ok(before
        .secrets
        .removed_from(now.secrets.removed_from(target)))
}

fn decide(mut target: Target, baseline: Option<&Target>, terms: &Terms) -> Target {
    let changes = baseline.map(|baseline| compare(baseline, &target, &terms.wanted.agents));
    gate::apply(&mut target, changes, terms);
    target.abridge();
    target
}
